//! Bambu, the open HLS compiler of Politecnico di Milano.

use std::fs;
use std::path::Path;
use std::process::Command;

use pqcha_files::cannot_read;

use super::compiler::{Aim, Board, HlsError, Program, complaint, read_log};
use super::prepare::prepare;
use super::product::{Estimate, Product};
use super::wrapper::{self, BLOCKS, OVERREAD};
use crate::findings::estimated;
use crate::kernel::Description;

pub(super) const MISSING: &str = "bambu is not on the PATH\n  build release 2024.10 of github.com/ferrandi/PandA-bambu \
                                  with clang 16, as its INSTALL file says, or get its AppImage and name that `bambu`";

pub(super) fn find() -> Option<Program> {
    Program::find("bambu", "--version")
}

/// All but the kernel's own files and flags.
pub(super) fn options(aim: Aim) -> Vec<String> {
    // Bambu knows the VC709's FPGA only in another package and speed grade.
    let device = match aim.board {
        Board::Vc709 => "xc7vx690t-3ffg1930-VVD",
        Board::Au280 => "xcu280-2Lfsvh2892-VVD",
    };
    let fixed = "--compiler=I386_CLANG16 -m64 --generate-interface=INFER -v2";
    let chosen = [format!("--device-name={device}"), format!("--clock-period={}", aim.period_ns())];
    fixed.split(' ').map(String::from).chain(chosen).collect()
}

/// Gets the sources in `folder` ready, and gives the command.
pub(super) fn command(
    program: &Program,
    kernel: &Description,
    aim: Aim,
    folder: &Path,
) -> Result<Command, HlsError> {
    let files = prepare(kernel, folder).map_err(HlsError::Tool)?;
    let mut command = Command::new(&program.path);
    command.args(options(aim)).arg(format!("--top-fname={}", kernel.top_function));
    // The preprocessor has had the others.
    command.args(kernel.flags().filter(|flag| flag.starts_with("-std="))).args(files);
    Ok(command)
}

pub(super) fn product(kernel: &Description, folder: &Path) -> Result<Product, HlsError> {
    let (top, name) = (&kernel.top_function, format!("{}.v", kernel.top_function));
    let verilog = fs::read(folder.join(&name))
        .map_err(|_| complaint(folder, &format!("bambu has written no {name}")))?;
    let wrapper = wrapper::wrap(kernel, &String::from_utf8_lossy(&verilog)).map_err(|cause| {
        HlsError::Tool(format!(
            "{top} cannot be made a PE: {cause}\n  see {}",
            folder.join(&name).display()
        ))
    })?;

    let module = wrapper::module_name(kernel);
    let mut files = vec![(name, verilog), (format!("{module}.sv"), wrapper.into_bytes())];
    for (path, text) in pqcha_kernels::SOURCES.iter().filter(|it| BLOCKS.contains(&it.0)) {
        files.push((path.rsplit('/').next().unwrap_or(path).into(), text.as_bytes().into()));
    }
    for entry in fs::read_dir(folder).map_err(|error| cannot_read(folder, &error))?.flatten() {
        if entry.path().extension().is_some_and(|it| it == "mem") {
            let content =
                fs::read(entry.path()).map_err(|error| cannot_read(&entry.path(), &error))?;
            files.push((entry.file_name().display().to_string(), content));
        }
    }
    let settings = vec![format!("overread = {OVERREAD}")];
    Ok(Product { top: module, files, settings, estimate: estimate(&read_log(folder), top) })
}

/// Bambu reports each function after those that it calls, and counts them in.
fn estimate(log: &str, top: &str) -> Estimate {
    let number = |line: &str| line.rsplit(' ').next()?.parse::<f64>().ok();
    let of_top = |label: &str| {
        let mut section = log.lines().skip_while(|line| {
            !line.contains(&format!("Module binding information for function {top}:"))
        });
        section.find(|line| line.contains(label)).and_then(number).map(estimated)
    };
    let flip_flops =
        log.lines().filter(|line| line.contains("Total number of flip-flops in function"));
    let ff = flip_flops.map(number).reduce(|a, b| Some(a? + b?)).flatten().map(estimated);
    Estimate {
        lut: of_top("Total estimated area:"),
        dsp: of_top("Estimated number of DSPs:"),
        ff,
        bram36: None,
    }
}
