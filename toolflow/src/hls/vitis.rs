//! Vitis HLS, through `vitis_hls` or, from 2025.1, `vitis-run`: its command, and what it leaves.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pqcha_devices::cores::draft;
use pqcha_devices::kernel::Description;
use pqcha_results::Area;
use pqcha_runtime::spec::register;
use pqcha_system::tool::Program;
use pqcha_system::{FileError, write_whole};

use super::kernel::pointer_names;
use super::product::{Product, read_file};
use super::target::{HlsTarget, period_ns};
use crate::error::ToolError;
use crate::reports::HlsEstimate;
use crate::tools::table::{VITIS_HLS, VITIS_RUN};
use crate::tools::version::VersionedProgram;
use crate::tools::work_folder::WorkFolder;

const MISSING: &str = "neither vitis_hls nor vitis-run is on the PATH\n  install Vitis from AMD, \
                       and source its settings64.sh; or use --tool bambu";

/// The script is the same for every kernel. It takes its values from the environment.
const SCRIPT: &str = include_str!("vitis.tcl");
const SCRIPT_NAME: &str = "hls.tcl";

/// Vitis's name for the register of the return value, and the offset at which TaPaSCo reads it.
const RETURN_NAME: &str = "ap_return";
const RETURN_OFFSET: u32 = 0x10;

pub(super) fn find() -> Result<VersionedProgram, ToolError> {
    VersionedProgram::find(&VITIS_HLS)
        .or_else(|_| VersionedProgram::find(&VITIS_RUN))
        .map_err(|_| ToolError::Tool(MISSING.into()))
}

/// Lists what Vitis is given, apart from the kernel.
pub(super) fn options(target: HlsTarget) -> Vec<String> {
    vec![target.board.part.into(), period_ns(target.mhz), SCRIPT.into()]
}

/// Writes the script into `folder`, and returns the command.
pub(super) fn command(
    program: &Program,
    kernel: &Description,
    target: HlsTarget,
    folder: &Path,
) -> Result<Command, ToolError> {
    write_whole(&folder.join(SCRIPT_NAME), SCRIPT.as_bytes())?;
    let mut command = program.command();
    if program.path().ends_with(VITIS_RUN.name()) {
        command.args(["--mode", "hls", "--tcl", SCRIPT_NAME]);
    } else {
        command.args(["-f", SCRIPT_NAME]);
    }
    command
        .env("PQCHA_TOP", &kernel.top_function)
        .env("PQCHA_PART", target.board.part)
        .env("PQCHA_PERIOD", period_ns(target.mhz))
        .env("PQCHA_FILES", path_lines(&kernel.files))
        .env("PQCHA_FLAGS", lines(kernel.flags()))
        .env("PQCHA_DIRECTIVES", path_lines(kernel.other_directives.as_slice()))
        .env("PQCHA_ARGUMENTS", lines(kernel.arguments().map(|(name, _)| name)))
        .env("PQCHA_POINTERS", lines(pointer_names(kernel)));
    Ok(command)
}

/// Writes a list as the script reads it: one item a line.
fn lines(items: impl Iterator<Item = impl ToString>) -> String {
    let items: Vec<_> = items.map(|item| item.to_string()).collect();
    items.join("\n")
}

fn path_lines(paths: &[PathBuf]) -> String {
    lines(paths.iter().map(|path| path.display()))
}

/// Reads the Verilog and the report. Fails unless the registers are where TaPaSCo has them.
pub(super) fn read_product(kernel: &Description, work: &WorkFolder) -> Result<Product, ToolError> {
    let top = &kernel.top_function;
    let results = work.path().join("project/solution/syn");
    let verilog = results.join("verilog");
    let entries =
        fs::read_dir(&verilog).map_err(|_| work.failure("Vitis has written no Verilog"))?;
    let files = entries
        .flatten()
        .filter(|entry| entry.path().is_file())
        .map(|entry| read_file(&entry))
        .collect::<Result<_, _>>()?;

    let registers = Registers::read(&verilog)?;
    let differences = registers.differences_from_tapasco(kernel);
    if !differences.is_empty() {
        return Err(ToolError::Tool(format!(
            "the registers that Vitis gave {top} are not TaPaSCo's\n  {}\n  see {}",
            differences.join("\n  "),
            verilog.display()
        )));
    }
    let mut manifest_lines = Vec::new();
    if !registers.has_return_value() {
        manifest_lines.push("return = false".into());
    }

    let report = HlsEstimate::read(&results.join(format!("report/{top}_csynth.xml")))?;
    // The record of a synthesis has only the four counts that every FPGA has.
    let estimate = Area { uram: None, ..report.used }.into();
    Ok(Product { top: top.clone(), files, manifest_lines, estimate })
}

/// The control registers that Vitis has given a kernel.
struct Registers {
    /// The name and the offset of each register.
    offsets: Vec<(String, u32)>,
    needs_ap_continue: bool,
}

impl Registers {
    fn read(verilog_folder: &Path) -> Result<Self, FileError> {
        let (offsets, needs_ap_continue) = draft::exported_registers(verilog_folder)?;
        Ok(Self { offsets, needs_ap_continue })
    }

    /// Finds the register of `argument`. Vitis adds `_r` to a name that Verilog or VHDL has taken,
    /// and may add `_offset` to that of a pointer.
    fn offset_of(&self, argument: &str) -> Option<u32> {
        ["", "_r", "_offset"].into_iter().find_map(|suffix| {
            let wanted = format!("{argument}{suffix}");
            let (_, offset) = self.offsets.iter().find(|(name, _)| *name == wanted)?;
            Some(*offset)
        })
    }

    fn has_return_value(&self) -> bool {
        self.offset_of(RETURN_NAME).is_some()
    }

    /// Returns a sentence for each way in which TaPaSCo could not drive these registers.
    fn differences_from_tapasco(&self, kernel: &Description) -> Vec<String> {
        let mut expected = Vec::new();
        for (index, (argument, _)) in kernel.arguments().enumerate() {
            expected.push((argument, register(index)));
        }
        if self.has_return_value() {
            expected.push((RETURN_NAME, RETURN_OFFSET));
        }

        let mut differences = Vec::new();
        for (name, offset) in expected {
            let finding = match self.offset_of(name) {
                Some(found) if found == offset => continue,
                Some(found) => format!("is at {found:#x}"),
                None => "has no register".into(),
            };
            differences.push(format!("`{name}` {finding}, and TaPaSCo has it at {offset:#x}"));
        }
        if self.needs_ap_continue {
            differences.push("it needs ap_continue, which TaPaSCo never writes".into());
        }
        differences
    }
}
