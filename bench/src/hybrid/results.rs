//! What the hybrid workload finds. The field names are the keys of its JSON.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Figure, Host, microseconds, significant};

#[derive(Serialize, Deserialize)]
pub struct Hybrid {
    pub schema: u32,
    pub device: String,
    pub host: Host,
    pub commit: Option<String>,
    pub scheme: String,
    pub calling: String,
    pub link: String,
    /// The libraries, and the code that they run.
    pub software: String,
    pub hybrid: Vec<Passage>,
}

/// One input, from the sender to the receiver.
#[derive(Serialize, Deserialize)]
pub struct Passage {
    pub input: String,
    pub bytes: u64,
    pub pes: Speed,
    pub software: Speed,
    /// What the link and the path to memory allow, with PEs that take no time.
    pub ceiling: Speed,
    /// Of sealing and opening together, where the device counts them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles_per_byte: Option<Figure>,
}

#[derive(Serialize, Deserialize)]
pub struct Speed {
    /// Key generation, encapsulation and decapsulation.
    pub set_up_ns: Figure,
    /// Sealed and opened.
    pub bytes_per_s: Figure,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames_per_s: Option<Figure>,
    /// From this size on, the set-up is less than a tenth of the time.
    pub amortised_bytes: Figure,
}

impl Speed {
    pub(super) fn new(set_up_ns: Figure, bytes_per_s: f64, frame_bytes: Option<usize>) -> Self {
        let figure = |value| Figure::single(value, set_up_ns.source);
        Self {
            set_up_ns,
            bytes_per_s: figure(bytes_per_s),
            frames_per_s: frame_bytes.map(|bytes| figure(bytes_per_s / bytes as f64)),
            amortised_bytes: figure(9.0 * set_up_ns.value / 1e9 * bytes_per_s),
        }
    }
}

impl Hybrid {
    pub const SCHEMA: u32 = 1;

    pub fn speeds<'a>(&self, passage: &'a Passage) -> [(String, &'a Speed); 3] {
        [
            (format!("PEs on {}", self.device), &passage.pes),
            ("software".into(), &passage.software),
            (format!("ceiling of {}", self.link), &passage.ceiling),
        ]
    }
}

impl fmt::Display for Hybrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} and AES-256-GCM ({}), on {}", self.scheme, self.calling, self.host.cpu)?;
        writeln!(f, "Software is {}, on one core.", self.software)?;
        for it in &self.hybrid {
            writeln!(
                f,
                "\n{}: {} bytes came back intact",
                pqcha_system::printable(&it.input),
                it.bytes
            )?;
            writeln!(
                f,
                "  {:<20}{:>12}{:>10}{:>10}{:>25}  source",
                "", "set-up, us", "MB/s", "frames/s", "set-up below 10% from kB"
            )?;
            for (name, it) in self.speeds(it) {
                writeln!(
                    f,
                    "  {name:<20}{:>12}{:>10}{:>10}{:>25}  {}",
                    microseconds(it.set_up_ns.value),
                    significant(it.bytes_per_s.value / 1e6),
                    it.frames_per_s.map_or("-".into(), |it| significant(it.value)),
                    significant(it.amortised_bytes.value / 1e3),
                    it.bytes_per_s.source
                )?;
            }
            if let Some(cycles) = it.cycles_per_byte {
                writeln!(
                    f,
                    "  {} cycles a byte, to seal and to open ({})",
                    significant(cycles.value),
                    cycles.source
                )?;
            }
        }
        Ok(())
    }
}
