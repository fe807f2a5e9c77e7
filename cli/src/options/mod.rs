//! The groups of options that several commands share. A command takes a group with
//! `#[command(flatten)]`. The doc comment of an option is its help text.
//!
//! | Module | Options |
//! |---|---|
//! | `target` | `--core` and `--map`, with all of `device` |
//! | `device` | `--device` and `--deadline`, with all of `simulation` and `force` |
//! | `simulation` | The options of the `rtl` device, such as `--latency` and `--waveform` |
//! | `parameters` | `--preset` and `--parameter` |
//! | `calling` | `--transfer`, `--batch` and `--pes` |
//! | `selection` | `--scheme` and `--op` |
//! | `result` | `--json` and `--output` of the commands that measure |
//! | `force` | `--force` |
//! | `values` | Values that several options take, such as `NAME=VALUE` |
//! | `heading` | The headings of these groups in the help |
//!
//! It may use `process` and the library crates.

pub mod calling;
pub mod device;
pub mod force;
pub mod heading;
pub mod parameters;
pub mod result;
pub mod selection;
pub mod simulation;
pub mod target;
pub mod values;
