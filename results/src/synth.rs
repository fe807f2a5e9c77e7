//! The result of `pqcha synth`: a core's area and logic delay, as Yosys estimates them, and perhaps
//! its Fmax after place and route.

use std::collections::BTreeMap;
use std::fmt;

use pqcha_system::printable;
use serde::{Deserialize, Serialize};

use crate::route::Route;
use crate::{Area, Cell, Column, Document, Figure, Table, TitledTable};

/// One synthesis of one core, for Xilinx's 7 series. It displays as a table for a terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SynthResult {
    /// The core's name.
    pub core: String,
    /// What Yosys has found.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Yosys, with its version.
    pub tool: String,
    /// The parameters that the manifest, a preset or the command line sets, as Verilog text.
    pub parameters: BTreeMap<String, String>,
    /// The folder that holds the log and the slowest path.
    pub folder: String,
    /// Whether the figures are those of an earlier synthesis of the same content.
    pub cached: bool,
    /// The Fmax of the best route, if the core was routed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fmax_mhz: Option<Figure>,
    /// The part that this Fmax holds for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
    /// By how many percent the slowest route is below the best, if there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fmax_spread_percent: Option<f64>,
    /// The routes of all seeds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
}

impl SynthResult {
    /// Adds the routes of the same core.
    pub fn with_route(self, route: Route) -> Self {
        Self {
            fmax_mhz: route.fmax_mhz(),
            part: Some(route.part.clone()),
            fmax_spread_percent: route.spread_percent(),
            route: Some(route),
            ..self
        }
    }
}

/// The figures of a synthesis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The core's area. Its LUTs are Yosys's estimated logic cells, and the LUTs that are memory.
    #[serde(flatten)]
    pub area: Area,
    /// The delay of the cells on the slowest path, with no routing and no setup time.
    pub logic_delay_ns: Figure,
}

impl Estimate {
    fn table(&self) -> Table {
        let mut table = Table::new([
            Column::left("Figure").gap(2).width(16),
            Column::right("Value").width(7),
            Column::left("Source"),
        ]);
        for (name, figure) in [
            ("LUT", self.area.lut),
            ("FF", self.area.ff),
            ("DSP", self.area.dsp),
            ("BRAM36", self.area.bram36),
            ("logic delay, ns", self.logic_delay_ns),
        ] {
            table.push([Cell::text(name), Cell::exact_figure(figure), Cell::text(figure.source)]);
        }
        table
    }
}

impl Document for SynthResult {
    const KIND: &'static str = "synth";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        let table = TitledTable::new("synth", "Area and logic delay", self.estimate.table());
        let mut tables = vec![table.with_caption(DELAY_CAVEAT)];
        tables.extend(self.route.iter().flat_map(Route::tables));
        tables
    }
}

const DELAY_CAVEAT: &str =
    "The delay has no routing: it compares designs, and is no clock to claim.";

impl fmt::Display for SynthResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut heading = self.core.clone();
        for (name, value) in &self.parameters {
            heading += &format!(" {name}={value}");
        }
        heading += &format!(", for the 7 series, by {}", self.tool);
        if self.cached {
            heading += " (from the cache)";
        }
        writeln!(f, "{}", printable(&heading))?;
        for line in self.estimate.table().lines_without_heads() {
            writeln!(f, "{line}")?;
        }
        writeln!(f, "{DELAY_CAVEAT}")?;
        writeln!(f, "The log and the slowest path are in {}", printable(&self.folder))?;
        match &self.route {
            Some(route) => write!(f, "\n{route}"),
            None => Ok(()),
        }
    }
}
