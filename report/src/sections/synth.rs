//! The section of a synthesis: a core's area, its logic delay, and its routed clock if it has one.

use pqcha_results::route::Route;
use pqcha_results::synth::SynthResult;
use pqcha_results::{Document, significant, whole};

use crate::input::Input;
use crate::section::{Group, Section, Verdict};

pub(super) fn section(input: &Input, synth: &SynthResult) -> (Section, Verdict) {
    let area = synth.estimate.area;
    let [lut, ff, dsp] = [area.lut, area.ff, area.dsp].map(|count| whole(count.value));
    let bram = area.bram36.value;
    let delay = significant(synth.estimate.logic_delay_ns.value);
    let core = if input.has_core() { &input.design } else { &synth.core };
    let answer = format!(
        "On the 7 series, {core} takes {lut} LUTs, {ff} flip-flops, {dsp} DSPs and {bram} BRAM36, and \
         its slowest path {delay} ns without routing ({}).",
        area.lut.source
    );
    let mut facts = Vec::new();
    if !input.has_core() {
        let parameters = synth.parameters.iter().map(|(name, value)| format!(" {name}={value}"));
        facts.push(("Core", format!("{}{}", synth.core, parameters.collect::<String>())));
        facts.push(("Tools", synth.tool.clone()));
    }
    let mut section = Section {
        title: input.title("Synthesis", None),
        answers: vec![answer],
        facts,
        groups: vec![Group::open("Area and delay").with_tables(synth.tables())],
    };
    let finding = format!("{lut} LUTs, {dsp} DSPs, {bram} BRAM36; {delay} ns of logic");
    let mut verdict = Verdict::neutral(finding, [area.lut.source]);
    if let Some(route) = &synth.route {
        add_route(route, &mut section, &mut verdict);
    }
    (section, verdict)
}

fn add_route(route: &Route, section: &mut Section, verdict: &mut Verdict) {
    let Some(best) = route.best() else { return };
    let part = &route.part;
    let mhz = best.fmax_mhz.value;
    let source = best.fmax_mhz.source;
    section.answers.push(format!(
        "On an {part}, it reaches {mhz:.1} MHz with its ports registered ({source}; {}). That is \
         not the clock of a card.",
        route.choice()
    ));
    let path = &best.slowest_path;
    let ends = format!("from {} to {}: {}", path.from, path.to, path.delays());
    section.facts.push(("Slowest path", ends));
    section.facts.extend(route.warnings().into_iter().map(|warning| ("Warning", warning)));
    verdict.finding += &format!("; {mhz:.1} MHz on an {part}");
    verdict.sources.push(source);
}
