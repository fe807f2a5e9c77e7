//! Bambu, the open HLS compiler of Politecnico di Milano: its command, and what it leaves.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use pqcha_devices::kernel::Description;
use pqcha_results::{Figure, PartialArea};
use pqcha_system::tool::Program;
use pqcha_system::{FileError, cannot_read};

use super::prepare::prepare;
use super::product::{Product, read_file};
use super::target::{HlsTarget, period_ns};
use super::wrapper::{self, BLOCKS, OVERREAD};
use crate::error::ToolError;
use crate::tools::work_folder::WorkFolder;

/// No real estimate reaches this. For very wide multiplexers Bambu prints the largest `double`.
const ABSURD_ESTIMATE: f64 = 1e9;

/// Lists Bambu's options, apart from the kernel's own files and flags.
pub(super) fn options(target: HlsTarget) -> Vec<String> {
    vec![
        "--compiler=I386_CLANG16".into(),
        "-m64".into(),
        "--generate-interface=INFER".into(),
        // The wrapper resets the module after each call, and with this that clears its datapath too.
        "--reset-type=sync".into(),
        "-v2".into(),
        format!("--device-name={}", target.board.bambu_part),
        format!("--clock-period={}", period_ns(target.mhz)),
    ]
}

/// Gets the sources in `folder` ready, and returns the command.
pub(super) fn command(
    program: &Program,
    kernel: &Description,
    target: HlsTarget,
    folder: &Path,
) -> Result<Command, ToolError> {
    let files = prepare(kernel, folder)?;
    let mut command = program.command();
    command.args(options(target));
    command.arg(format!("--top-fname={}", kernel.top_function));
    // The preprocessor has had the other flags.
    command.args(kernel.flags().filter(|flag| flag.starts_with("-std=")));
    command.args(files);
    Ok(command)
}

/// Reads Bambu's module and its ROM files, and wraps the module as a PE.
pub(super) fn read_product(kernel: &Description, work: &WorkFolder) -> Result<Product, ToolError> {
    let function = &kernel.top_function;
    let file_name = format!("{function}.v");
    let path = work.path().join(&file_name);
    let verilog =
        fs::read(&path).map_err(|_| work.failure(&format!("bambu has written no {file_name}")))?;
    let wrapper = wrapper::wrap(kernel, &String::from_utf8_lossy(&verilog)).map_err(|cause| {
        ToolError::Tool(format!(
            "{function} cannot be made a PE: {cause}\n  see {}",
            path.display()
        ))
    })?;

    let top = wrapper::module_name(kernel);
    let mut files = rom_files(work.path())?;
    files.insert(file_name, verilog);
    files.insert(format!("{top}.sv"), wrapper.into_bytes());
    for (path, text) in pqcha_kernels::SOURCES {
        if BLOCKS.contains(path) {
            let name = path.rsplit('/').next().unwrap_or(path);
            files.insert(name.into(), text.as_bytes().into());
        }
    }
    Ok(Product {
        top,
        files,
        manifest_lines: vec![format!("overread = {OVERREAD}")],
        estimate: estimate(&work.read_log()),
    })
}

fn rom_files(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>, FileError> {
    let entries = fs::read_dir(folder).map_err(|error| cannot_read(folder, &error))?;
    entries
        .flatten()
        .filter(|entry| entry.path().extension().is_some_and(|ending| ending == "mem"))
        .map(|entry| read_file(&entry))
        .collect()
}

/// Reads the area from Bambu's `log`, which has figures for each function.
///
/// A function's area includes those that it calls, and the top comes last. Flip-flops and DSPs are
/// each function's own, so they are added up.
fn estimate(log: &str) -> PartialArea {
    let lut = numbers_after(log, "Total estimated area:").pop().flatten();
    let ff = sum(numbers_after(log, "Total number of flip-flops in"));
    let dsp = sum(numbers_after(log, "Estimated number of DSPs:"));
    let figure = |count: f64| Figure::estimated(count.round());
    PartialArea {
        lut: lut.map(figure),
        ff: ff.map(figure),
        dsp: dsp.map(figure),
        bram36: None,
        uram: None,
    }
}

/// Lists the number that ends each line with `label`. It is `None` where Bambu could not work it out.
fn numbers_after(log: &str, label: &str) -> Vec<Option<f64>> {
    let last_number = |line: &str| {
        let number: f64 = line.rsplit(' ').next()?.parse().ok()?;
        (number < ABSURD_ESTIMATE).then_some(number)
    };
    log.lines().filter(|line| line.contains(label)).map(last_number).collect()
}

/// Adds up `numbers`. Returns `None` if there are none, or if one is unknown.
fn sum(numbers: Vec<Option<f64>>) -> Option<f64> {
    if numbers.is_empty() { None } else { numbers.into_iter().sum() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_area_is_the_tops_which_holds_the_others() {
        let log = "Total estimated area: 35\nTotal estimated area: 120.4\n";
        assert_eq!(estimate(log).lut, Some(Figure::estimated(120.0)));
    }

    #[test]
    fn an_area_that_bambu_could_not_work_out_is_absent() {
        let log = "Total estimated area: 35\nEstimated number of DSPs: 10\n\
                   Total estimated area: 1.7976931348623157e+308\nEstimated number of DSPs: 4\n";
        let PartialArea { lut, ff, dsp, .. } = estimate(log);
        assert_eq!((lut, ff, dsp), (None, None, Some(Figure::estimated(14.0))));
    }
}
