//! The result of `pqcha hls`: the kernels that have become Verilog, and those that have not.

use std::fmt;

use pqcha_system::{printable, shell_word};
use serde::{Deserialize, Serialize};

use crate::{Cell, Column, CoreIdentity, Document, PartialArea, Provenance, Table, TitledTable};

/// One run of an HLS compiler over some kernels. It displays as a table for a terminal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HlsResult {
    /// The kernels that have become Verilog.
    pub kernels: Vec<SynthesisedKernel>,
    /// The kernels that have not become Verilog. The table for a terminal leaves them out.
    pub failures: Vec<FailedKernel>,
}

/// A kernel that has become Verilog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SynthesisedKernel {
    /// How the Verilog was made.
    #[serde(flatten)]
    pub record: HlsRecord,
    /// The digest of the kernel's sources, as in a provenance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// The folder with the Verilog and its manifest.
    pub folder: String,
    /// Whether the Verilog is that of an earlier synthesis of the same content.
    pub cached: bool,
}

/// How a kernel's Verilog was made. The file `hls.json` in the kernel's folder holds this too.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HlsRecord {
    /// The kernel's name.
    pub pe: String,
    /// The compiler, with its version.
    pub tool: String,
    /// The name of the board whose FPGA the Verilog is for.
    pub board: String,
    /// The clock that the kernel was scheduled for.
    pub mhz: u32,
    /// The compiler's own guess at the area, before any logic synthesis.
    #[serde(flatten)]
    pub area: PartialArea,
    /// The SHA-256 of the manifest as it was written.
    pub manifest: String,
}

/// A kernel that has not become Verilog.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FailedKernel {
    /// The kernel's name.
    pub pe: String,
    /// What went wrong.
    pub message: String,
}

impl HlsResult {
    /// Names the kernels that have become Verilog, and the compiler, for a result of this process.
    pub fn provenance(&self) -> Provenance {
        let mut provenance = Provenance::of_this_process();
        for SynthesisedKernel { record, digest, .. } in &self.kernels {
            let name = record.pe.clone();
            let digest = digest.clone().unwrap_or_default();
            provenance.add_core(CoreIdentity { name, digest, ..CoreIdentity::default() });
            provenance.add_tool("hls", &record.tool);
        }
        provenance
    }

    fn table(&self) -> Table {
        let mut table = Table::new([
            Column::left("kernel").width(20),
            Column::right("LUT").width(6),
            Column::right("FF").width(6),
            Column::right("DSP").width(4),
            Column::right("BRAM36"),
            Column::left("folder"),
        ]);
        for SynthesisedKernel { record, folder, cached, .. } in &self.kernels {
            let counts = [record.area.lut, record.area.ff, record.area.dsp, record.area.bram36];
            let origin = if *cached { " (from the cache)" } else { "" };
            let mut row = vec![Cell::text(&record.pe)];
            row.extend(counts.map(|count| Cell::exact_figure(count).or_dash()));
            row.push(Cell::text(format!("{folder}{origin}")));
            table.push(row);
        }
        table
    }
}

impl Document for HlsResult {
    const KIND: &'static str = "hls";
    const SCHEMA: u32 = 1;

    fn tables(&self) -> Vec<TitledTable> {
        let failures = self.failures.iter().map(|failure| {
            [("kernel", Cell::text(&failure.pe)), ("message", Cell::text(&failure.message))]
        });
        vec![
            TitledTable::new("hls", "Kernels", self.table())
                .with_caption("Area is estimated by the HLS compiler, before any logic synthesis."),
            TitledTable::new("hls-failures", "Kernels that failed", Table::from_rows(failures)),
        ]
    }
}

impl fmt::Display for HlsResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(first) = self.kernels.first() else { return Ok(()) };
        let HlsRecord { board, mhz, tool, .. } = &first.record;
        writeln!(f, "{}", self.table())?;
        writeln!(f, "Area is estimated, for {board} at {mhz} MHz, by {}.", printable(tool))?;
        writeln!(f, "Nothing is tested yet: pqcha kat --core {}", shell_word(&first.folder))
    }
}
