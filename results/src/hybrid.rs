//! The result of `pqcha bench --workload hybrid`: a key exchange, and then data under AES-256-GCM.

use std::fmt;

use pqcha_system::printable;
use serde::{Deserialize, Serialize};

use crate::paragraph::{wrapped, wrapped_warning};
use crate::units::NS_PER_S;
use crate::{Cell, Column, Document, Figure, Host, Table, TitledTable, microseconds, significant};

/// One run of the hybrid workload. It displays as tables for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hybrid {
    /// The name of the device that ran the workload.
    pub device: String,
    /// The machine that called the device.
    pub host: Host,
    /// The commit that pqcha was built from, if it was built in a checkout.
    pub commit: Option<String>,
    /// The name of the KEM.
    pub scheme: String,
    /// The way to call the PEs, in words.
    pub calling: String,
    /// The name of the link that the ceiling is for.
    pub link: String,
    /// The libraries that the PEs are compared with, and the code that they run.
    pub software: String,
    /// Why the measured speeds are not to be compared with each other.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// One entry for each input.
    #[serde(rename = "hybrid")]
    pub transmissions: Vec<Transmission>,
}

/// One input on its way from the sender to the receiver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transmission {
    /// The input's name.
    pub input: String,
    /// The input's length.
    pub bytes: u64,
    /// The speed of the PEs.
    pub pes: Speed,
    /// The speed of software on one core.
    pub software: Speed,
    /// The speed that the link and the path to memory allow, with PEs that take no time.
    pub ceiling: Speed,
    /// The cycles to seal a byte and to open it, if the device counts cycles.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycles_per_byte: Option<Figure>,
}

/// How fast a key is agreed, and data is sent under it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speed {
    /// The time of key generation, encapsulation and decapsulation together.
    pub set_up_ns: Figure,
    /// The bytes that are sealed and opened in a second.
    pub bytes_per_s: Figure,
    /// The frames that are sealed and opened in a second, if the input has frames.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frames_per_s: Option<Figure>,
    /// The length of input from which the set-up is less than a tenth of the whole time.
    pub amortised_bytes: Figure,
}

impl Speed {
    /// Works out the other figures from the set-up and the rate. All get the source of `set_up_ns`.
    pub fn new(set_up_ns: Figure, bytes_per_s: f64, frame_bytes: Option<usize>) -> Self {
        let figure = |value| Figure::single(value, set_up_ns.source);
        // The set-up is a tenth of the whole once the data takes nine times as long.
        let amortising_seconds = 9.0 * set_up_ns.value / NS_PER_S;
        Self {
            set_up_ns,
            bytes_per_s: figure(bytes_per_s),
            frames_per_s: frame_bytes.map(|bytes| figure(bytes_per_s / bytes as f64)),
            amortised_bytes: figure(amortising_seconds * bytes_per_s),
        }
    }

    /// Returns the rate in MB/s.
    pub fn megabytes_per_s(&self) -> f64 {
        self.bytes_per_s.value / 1e6
    }

    fn amortised_kilobytes(&self) -> f64 {
        self.amortised_bytes.value / 1e3
    }
}

impl Hybrid {
    fn labelled_speeds<'a>(&self, transmission: &'a Transmission) -> [(String, &'a Speed); 3] {
        [
            (format!("PEs on {}", self.device), &transmission.pes),
            ("software".into(), &transmission.software),
            (format!("ceiling of {}", self.link), &transmission.ceiling),
        ]
    }

    fn terminal_table(&self, transmission: &Transmission) -> Table {
        let mut table = Table::new([
            Column::left("").gap(2).width(20),
            Column::right("set-up, us").width(10),
            Column::right("MB/s").width(8),
            Column::right("frames/s"),
            Column::right("set-up below 10% from kB").gap(1),
            Column::left("source"),
        ]);
        // The speed of a simulated PE is the simulator's. Its cycles stand below the table instead.
        let simulated_rows = usize::from(transmission.cycles_per_byte.is_some());
        for (label, speed) in self.labelled_speeds(transmission).into_iter().skip(simulated_rows) {
            table.push([
                Cell::text(label),
                Cell::text(microseconds(speed.set_up_ns.value)),
                Cell::rounded(speed.megabytes_per_s()),
                Cell::rounded_figure(speed.frames_per_s).or_dash(),
                Cell::rounded(speed.amortised_kilobytes()),
                Cell::text(speed.bytes_per_s.source),
            ]);
        }
        table
    }
}

impl Document for Hybrid {
    const KIND: &'static str = "hybrid";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        let mut rows = Vec::new();
        for transmission in &self.transmissions {
            for (label, speed) in self.labelled_speeds(transmission) {
                rows.push([
                    ("Input", Cell::text(&transmission.input)),
                    ("By", Cell::text(label)),
                    ("Set-up, µs", Cell::microseconds(speed.set_up_ns)),
                    ("MB/s", Cell::rounded(speed.megabytes_per_s())),
                    ("Frames/s", Cell::rounded_figure(speed.frames_per_s)),
                    ("Set-up below 10% from kB", Cell::rounded(speed.amortised_kilobytes())),
                    ("Source", Cell::text(speed.bytes_per_s.source)),
                ]);
            }
        }
        let titled = TitledTable::new("hybrid", "Sealed and opened", Table::from_rows(rows));
        if self.warnings.is_empty() {
            return vec![titled];
        }
        vec![titled.with_caption("The host was disturbed, so the measured speeds are too low.")]
    }
}

impl fmt::Display for Hybrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scheme, calling, host, software, .. } = self;
        f.write_str(&wrapped(
            "",
            &format!("{scheme} and AES-256-GCM ({calling}), on {}", host.cpu),
        ))?;
        f.write_str(&wrapped("", &format!("Software is {software}, on one core.")))?;
        for transmission in &self.transmissions {
            let input = printable(&transmission.input);
            writeln!(f, "\n{input}: {} bytes came back intact", transmission.bytes)?;
            write!(f, "{}", self.terminal_table(transmission))?;
            if let Some(cycles) = transmission.cycles_per_byte {
                let count = significant(cycles.value);
                writeln!(f, "  {count} cycles a byte, to seal and to open ({})", cycles.source)?;
            }
        }
        for warning in &self.warnings {
            write!(f, "\n{}", wrapped_warning(warning))?;
        }
        Ok(())
    }
}
