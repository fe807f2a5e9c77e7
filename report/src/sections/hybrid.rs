//! The section of the hybrid workload.

use pqcha_results::hybrid::{Hybrid, Speed, Transmission};
use pqcha_results::{Document, significant};

use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

pub(super) fn section(input: &Input, hybrid: &Hybrid) -> (Section, Verdict) {
    let transmissions = hybrid.transmissions.iter();
    let mut facts = vec![
        ("Host", hybrid.host.cpu.clone()),
        ("Software", hybrid.software.clone()),
        ("Calls", hybrid.calling.clone()),
    ];
    facts.extend(hybrid.warnings.iter().map(|warning| ("Warning", warning.clone())));
    let section = Section {
        title: input.title(&format!("{} and AES-256-GCM", hybrid.scheme), Some(&hybrid.device)),
        answers: transmissions.map(|transmission| answer(&hybrid.device, transmission)).collect(),
        facts,
        groups: vec![Group::open("Speed").with_tables(hybrid.tables())],
    };
    (section, verdict(hybrid))
}

fn verdict(hybrid: &Hybrid) -> Verdict {
    let Some(Transmission { input, pes, .. }) = hybrid.transmissions.first() else {
        return Verdict::new(Standing::Doubt, "not run", "nothing was sent".into(), None);
    };
    if !hybrid.warnings.is_empty() {
        let finding = format!("{input}; the host was disturbed, so the speeds are too low");
        return Verdict::new(Standing::Doubt, "intact", finding, None);
    }
    let finding = format!("{input} at {} MB/s", significant(pes.megabytes_per_s()));
    Verdict::new(Standing::Pass, "intact", finding, [pes.bytes_per_s.source])
}

fn answer(device: &str, transmission: &Transmission) -> String {
    format!(
        "On {device}, {} came back intact at {}; software does {}, and the link allows {}.",
        transmission.input,
        rate(&transmission.pes),
        rate(&transmission.software),
        rate(&transmission.ceiling),
    )
}

fn rate(speed: &Speed) -> String {
    format!("{} MB/s ({})", significant(speed.megabytes_per_s()), speed.bytes_per_s.source)
}
