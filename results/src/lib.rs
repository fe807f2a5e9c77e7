//! The results of pqcha, as types that writers and readers share.
//!
//! | Part | Holds |
//! |---|---|
//! | [`Figure`], [`Area`], [`Host`], [`Simulation`] | Numbers with their [`Source`], and where they were taken |
//! | [`units`] | Conversions between units of time |
//! | [`Board`] | The one table of FPGA boards |
//! | [`published`] | Figures from papers, as tables of data |
//! | [`Table`] | One table model, which prints as text, Markdown, CSV, LaTeX and HTML |
//! | [`Document`], [`ResultFile`] | What all JSON results share, and the way to open any of them |
//! | [`Provenance`], [`StoredResult`] | What a result is of and what has made it; a result together with that |
//! | [`indicators`] | What a comparison shows of each kind of result |
//! | [`bench`](mod@bench), [`kat`], [`sweep`] and the other modules | One kind of result each |
//!
//! To add a kind of result, implement [`Document`] and [`indicators::Comparable`] for its type, and
//! add a row to the table in `kinds.rs`.
//!
//! The names of fields and variants are the keys and tags of stored files, so renaming one needs a
//! `#[serde(rename)]`. This crate uses only `pqcha-runtime` and `pqcha-system`. Outside the tables in
//! [`published`], nothing in it depends on which scheme a result is about.

mod area;
pub mod bench;
mod board;
pub mod comparison;
pub mod core_run;
mod document;
mod figure;
pub mod hls;
mod host;
pub mod hybrid;
pub mod indicators;
pub mod kat;
mod kinds;
pub mod leak;
pub mod link;
pub mod mutate;
mod numbers;
mod paragraph;
pub mod partition;
mod provenance;
pub mod published;
pub mod route;
mod simulation;
pub mod status;
mod stored;
pub mod sweep;
pub mod synth;
mod table;
mod tone;
pub mod trace;
pub mod units;

pub use area::{Area, AreaFigure, PartialArea};
pub use board::{Board, LinkBenchmark, MOST_MASTERS, MOST_MHZ, SLOTS};
pub use document::{Document, TitledTable};
pub use figure::{Distribution, Figure, Source, Spread};
pub use host::Host;
pub use kinds::{AnyDocument, ResultFile};
pub use numbers::{counted, microseconds, significant, whole};
pub use provenance::{CoreIdentity, Provenance};
pub use simulation::Simulation;
pub use stored::{SWEEP_RESULTS, StoredResult, design_names, is_folder_of_results};
pub use table::{Cell, Column, LatexCaption, Table, latex_prose, wrap_text};
pub use tone::{Tone, in_colour};
