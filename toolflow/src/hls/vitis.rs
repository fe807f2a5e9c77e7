//! Vitis HLS, through `vitis_hls` or, from 2025.1, `vitis-run`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use pqcha_devices::cores::draft;
use pqcha_devices::kernel::Description;
use pqcha_results::Area;
use pqcha_runtime::spec::register;
use pqcha_system::{cannot_read, write_whole};

use super::product::Product;
use super::target::Aim;
use crate::reports::HlsEstimate;
use crate::tools::work_folder::{Program, ToolError, complaint};

pub(super) const MISSING: &str = "neither vitis_hls nor vitis-run is on the PATH\n  install Vitis from AMD, \
                                  and source its settings64.sh; or use --tool bambu";

const SCRIPT: &str = include_str!("vitis.tcl");

/// Where TaPaSCo reads the return value.
const RETURN: u32 = 0x10;

pub(super) fn find() -> Option<Program> {
    Program::find("vitis_hls", "-version").or_else(|| Program::find("vitis-run", "--version"))
}

pub(super) fn options(aim: Aim) -> Vec<String> {
    vec![aim.board.part.into(), aim.period_ns(), SCRIPT.into()]
}

/// Writes the script into `folder`, and gives the command.
pub(super) fn command(
    program: &Program,
    kernel: &Description,
    aim: Aim,
    folder: &Path,
) -> Result<Command, ToolError> {
    write_whole(&folder.join("hls.tcl"), SCRIPT.as_bytes())?;
    let mut command = Command::new(&program.path);
    let is_new = program.path.ends_with("vitis-run");
    command.args(if is_new {
        &["--mode", "hls", "--tcl", "hls.tcl"][..]
    } else {
        &["-f", "hls.tcl"]
    });
    let paths = |paths: &[PathBuf]| paths.iter().map(|it| it.display().to_string()).collect();
    let names = |only_pointers: bool| {
        kernel.arguments().filter(|it| it.1 || !only_pointers).map(|it| it.0.into()).collect()
    };
    let lists: [(_, Vec<String>); _] = [
        ("TOP", vec![kernel.top_function.clone()]),
        ("PART", vec![aim.board.part.into()]),
        ("PERIOD", vec![aim.period_ns()]),
        ("FILES", paths(&kernel.files)),
        ("FLAGS", kernel.flags().map(String::from).collect()),
        ("DIRECTIVES", paths(kernel.other_directives.as_slice())),
        ("ARGUMENTS", names(false)),
        ("POINTERS", names(true)),
    ];
    command.envs(lists.map(|(name, items)| (format!("PQCHA_{name}"), items.join("\n"))));
    Ok(command)
}

pub(super) fn product(kernel: &Description, folder: &Path) -> Result<Product, ToolError> {
    let (top, solution) = (&kernel.top_function, folder.join("project/solution/syn"));
    let verilog = solution.join("verilog");
    let entries =
        fs::read_dir(&verilog).map_err(|_| complaint(folder, "Vitis has written no Verilog"))?;
    let mut files = Vec::new();
    for path in entries.flatten().map(|entry| entry.path()).filter(|path| path.is_file()) {
        let content = fs::read(&path).map_err(|error| cannot_read(&path, &error))?;
        files.push((path.file_name().unwrap_or_default().display().to_string(), content));
    }

    let (exported, continues) = draft::exported_registers(&verilog)?;
    let offset_of = |name: &str| {
        // Vitis adds `_r` to a name that Verilog or VHDL has taken.
        let find = |name: &str| exported.iter().find(|it| it.0 == name).map(|it| it.1);
        find(name)
            .or_else(|| find(&format!("{name}_r")))
            .or_else(|| find(&format!("{name}_offset")))
    };
    let wanted = kernel.arguments().enumerate().map(|(index, (name, _))| (name, register(index)));
    let returned = offset_of("ap_return").map(|_| ("ap_return", RETURN));
    let stray = wanted
        .chain(returned)
        .filter(|&(name, offset)| offset_of(name) != Some(offset))
        .map(|(name, offset)| {
            let found = offset_of(name)
                .map_or("has no register".into(), |found| format!("is at {found:#x}"));
            format!("`{name}` {found}, and TaPaSCo has it at {offset:#x}")
        });
    let stray: Vec<_> = stray
        .chain(continues.then(|| "it needs ap_continue, which TaPaSCo never writes".into()))
        .collect();
    if !stray.is_empty() {
        let (causes, verilog) = (stray.join("\n  "), verilog.display());
        return Err(ToolError::Tool(format!(
            "the registers that Vitis gave {top} are not TaPaSCo's\n  {causes}\n  see {verilog}"
        )));
    }

    let used = HlsEstimate::read(&solution.join(format!("report/{top}_csynth.xml")))?.used;
    // The record of a synthesis has the four counts that every part has.
    let estimate = Area { uram: None, ..used }.into();
    let settings = returned.is_none().then(|| "return = false".into()).into_iter().collect();
    Ok(Product { top: top.clone(), files, settings, estimate })
}
