//! `pqcha core` has the commands for working on one Verilog core.
//!
//! `init` drafts the core's manifest, and `run` makes one call of any of its functions. They may use
//! `options`, `process`, and the kinds of file in `single_call::outputs`.

mod init;
mod run;

use crate::process::exit::{CommandError, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draft a manifest from a folder of Verilog, an IP zip or a Vitis .xo
    Init(init::Args),
    /// Make one call of any function of a core
    Run(run::Args),
}

impl Command {
    pub fn run(self) -> Result<Exit, CommandError> {
        match self {
            Self::Init(args) => init::run(&args),
            Self::Run(args) => run::run(&args),
        }
    }
}
