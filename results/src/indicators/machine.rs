//! What a comparison shows of a machine: its link to a card, and its devices and tools.

use super::{Better, Comparable, Indicators, Repeatability, in_microseconds};
use crate::link::LinkFile;
use crate::status::StatusResult;
use crate::{Figure, Source, counted};

const MEBIBYTE: f64 = 1024.0 * 1024.0;

impl Comparable for LinkFile {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        let link = &self.link;
        let transfers = &link.transfer_ns;
        let cold = &link.cold_fixed_ns;
        let launch = &link.launch_ns;
        let times = [
            ("smallest transfer in", transfers.value.to_card.least(), transfers.source),
            ("smallest transfer out", transfers.value.from_card.least(), transfers.source),
            ("1 MiB in", transfers.value.to_card.growing(MEBIBYTE), transfers.source),
            ("1 MiB out", transfers.value.from_card.growing(MEBIBYTE), transfers.source),
            ("cold transfer in", cold.value.to_card, cold.source),
            ("cold transfer out", cold.value.from_card, cold.source),
            ("short launch", launch.value.at(0.0), launch.source),
        ];
        for (subject, ns, source) in times {
            let time = in_microseconds(Figure::single(ns, source));
            found.add(subject, "time, us", time, Better::Lower, repeatability_of(source));
        }
        let starts = Figure::single(link.starts_per_s.value, link.starts_per_s.source);
        found.add(
            "all threads",
            "starts/s",
            starts,
            Better::Higher,
            repeatability_of(starts.source),
        );
        found
    }
}

fn repeatability_of(source: Source) -> Repeatability {
    match source {
        Source::Measured | Source::Emulated => Repeatability::Noisy { yardstick_ns: None },
        _ => Repeatability::Exact,
    }
}

impl Comparable for StatusResult {
    fn indicators(&self) -> Indicators {
        let mut found = Indicators::default();
        for device in &self.devices {
            let subject = format!("device {}", device.name);
            match &device.offer {
                Some(offer) => found.state(&subject, counted(offer.pes.len(), "PE")),
                None => found.state(&subject, "not available"),
            }
        }
        for tool in &self.tools {
            let version = tool.version.as_deref().unwrap_or("version unknown");
            found.state(&tool.name, if tool.path.is_some() { version } else { "not found" });
        }
        found
    }
}
