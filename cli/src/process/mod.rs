//! What belongs to the process as a whole, whichever command it runs.
//!
//! | Module | Job |
//! |---|---|
//! | `exit` | The exit codes, and which error gives which |
//! | `terminal` | Standard output, standard error, their colours, and the progress line |
//! | `provenance` | The commit that goes into each result |
//! | `signals` | Ctrl-C, SIGTERM and SIGHUP |
//! | `last_resort` | An orderly end when memory or threads run out |
//! | `waveform` | The VCD file, which is finished however the command ends |
//!
//! It may use the library crates, and no other part of this one.

pub mod exit;
pub mod last_resort;
pub mod provenance;
pub mod signals;
pub mod terminal;
pub mod waveform;
