//! The section of the hybrid workload.

use pqcha_results::hybrid::{Hybrid, Speed, Transmission};
use pqcha_results::{Document, significant};

use crate::section::{Group, Section};

pub(super) fn section(name: &str, hybrid: &Hybrid) -> Section {
    let transmissions = hybrid.transmissions.iter();
    Section {
        title: format!("{} and AES-256-GCM: {name}", hybrid.scheme),
        answers: transmissions.map(|transmission| answer(&hybrid.device, transmission)).collect(),
        facts: vec![
            ("Host", hybrid.host.cpu.clone()),
            ("Software", hybrid.software.clone()),
            ("Calls", hybrid.calling.clone()),
        ],
        groups: vec![Group::open("Speed").with_tables(hybrid.tables())],
    }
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
