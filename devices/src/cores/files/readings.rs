//! Has Verilator read a core as each tool would, since `ifdef` can give each tool other files.

use crate::cores::error::BuildError;
use crate::cores::manifest::{Design, Manifest};
use crate::cores::verilator::{Reading, Verilator, View, read};

/// The macros by which sources tell a simulation from a synthesis.
const SIMULATION_OR_SYNTHESIS_MACROS: [&str; 3] = ["SYNTHESIS", "VERILATOR", "verilator"];

/// The macros by which Yosys's two front ends make themselves known.
const YOSYS_MACROS: [&str; 2] = ["__slang__", "YOSYS"];

/// What each tool reads of one design.
pub(super) struct Readings {
    /// What a simulation reads.
    simulation: Reading,
    /// What any synthesis reads, and then what each front end of Yosys reads that the sources name.
    pub syntheses: Vec<Reading>,
}

impl Readings {
    /// Reads `design` as a simulation, and again for each tool whose macro the sources mention.
    pub fn of(manifest: &Manifest, design: &Design) -> Result<Self, BuildError> {
        let verilator = Verilator::find().map_err(BuildError::Tool)?;
        let read_as = |view| read(&verilator, manifest, design, view);
        let mut readings = Self { simulation: read_as(View::Simulation)?, syntheses: Vec::new() };

        let synthesis_may_differ =
            SIMULATION_OR_SYNTHESIS_MACROS.iter().any(|name| readings.mention(name, design));
        let synthesis = if synthesis_may_differ {
            read_as(View::Synthesis(None))?
        } else {
            readings.simulation.clone()
        };
        readings.syntheses.push(synthesis);

        for name in YOSYS_MACROS {
            if readings.mention(name, design) {
                readings.syntheses.push(read_as(View::Synthesis(Some(name)))?);
            }
        }
        Ok(readings)
    }

    /// Lists the simulation's reading, and then those of the syntheses.
    pub fn all(&self) -> impl Iterator<Item = &Reading> {
        std::iter::once(&self.simulation).chain(&self.syntheses)
    }

    /// Tells whether `word` stands anywhere in the design's sources or in a file read so far.
    fn mention(&self, word: &str, design: &Design) -> bool {
        let found = self.all().flat_map(|reading| reading.modules.iter().chain(&reading.headers));
        design.files.iter().chain(found).any(|file| design.text_of(file).contains(word))
    }
}
