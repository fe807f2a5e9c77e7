//! The section of a synthesis: a core's area and its logic delay.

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
    let section = Section {
        title: input.title("Synthesis", None),
        answers: vec![answer],
        facts,
        groups: vec![Group::open("Area and delay").with_tables(synth.tables())],
    };
    let finding = format!("{lut} LUTs, {dsp} DSPs, {bram} BRAM36; {delay} ns of logic");
    (section, Verdict::neutral(finding, [area.lut.source]))
}
