//! The HLS compilers, and the steps in which they differ.

use std::path::Path;
use std::process::Command;

use pqcha_devices::kernel::Description;
use pqcha_system::tool::Program;

use super::product::Product;
use super::target::HlsTarget;
use super::{bambu, vitis};
use crate::error::ToolError;
use crate::tools::table::BAMBU;
use crate::tools::version::VersionedProgram;
use crate::tools::work_folder::WorkFolder;

/// An HLS compiler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compiler {
    /// Bambu, the open compiler of Politecnico di Milano.
    Bambu,
    /// AMD's Vitis HLS.
    Vitis,
}

impl Compiler {
    /// Finds the compiler's program. The error says how to get it.
    pub(super) fn find(self) -> Result<VersionedProgram, ToolError> {
        match self {
            Self::Bambu => Ok(VersionedProgram::find(&BAMBU)?),
            Self::Vitis => vitis::find(),
        }
    }

    /// Lists all that decides the result, apart from the kernel and the compiler's version.
    pub(super) fn options(self, target: HlsTarget) -> Vec<String> {
        match self {
            Self::Bambu => bambu::options(target),
            Self::Vitis => vitis::options(target),
        }
    }

    /// Writes what the compiler needs beside the sources in `folder`, and returns the command.
    pub(super) fn command(
        self,
        program: &Program,
        kernel: &Description,
        target: HlsTarget,
        folder: &Path,
    ) -> Result<Command, ToolError> {
        match self {
            Self::Bambu => bambu::command(program, kernel, target, folder),
            Self::Vitis => vitis::command(program, kernel, target, folder),
        }
    }

    /// Reads what the compiler has left in `work`. Fails unless that makes a TaPaSCo PE.
    pub(super) fn read_product(
        self,
        kernel: &Description,
        work: &WorkFolder,
    ) -> Result<Product, ToolError> {
        match self {
            Self::Bambu => bambu::read_product(kernel, work),
            Self::Vitis => vitis::read_product(kernel, work),
        }
    }
}
