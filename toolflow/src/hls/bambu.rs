//! Bambu, the open HLS compiler of Politecnico di Milano.

use std::fs;
use std::path::Path;
use std::process::Command;

use pqcha_devices::kernel::Description;
use pqcha_results::{Figure, PartialArea};
use pqcha_system::cannot_read;

use super::prepare::prepare;
use super::product::Product;
use super::target::Aim;
use super::wrapper::{self, BLOCKS, OVERREAD};
use crate::tools::work_folder::{Program, ToolError, complaint, read_log};

pub(super) const MISSING: &str = "bambu is not on the PATH\n  build release 2024.10 of github.com/ferrandi/PandA-bambu \
                                  with clang 16, as its INSTALL file says, or get its AppImage and name that `bambu`";

pub(super) fn find() -> Option<Program> {
    Program::find("bambu", "--version")
}

/// All but the kernel's own files and flags.
pub(super) fn options(aim: Aim) -> Vec<String> {
    let device = aim.board.bambu_part;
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
) -> Result<Command, ToolError> {
    let files = prepare(kernel, folder).map_err(ToolError::Tool)?;
    let mut command = Command::new(&program.path);
    command.args(options(aim)).arg(format!("--top-fname={}", kernel.top_function));
    // The preprocessor has had the others.
    command.args(kernel.flags().filter(|flag| flag.starts_with("-std="))).args(files);
    Ok(command)
}

pub(super) fn product(kernel: &Description, folder: &Path) -> Result<Product, ToolError> {
    let (top, name) = (&kernel.top_function, format!("{}.v", kernel.top_function));
    let verilog = fs::read(folder.join(&name))
        .map_err(|_| complaint(folder, &format!("bambu has written no {name}")))?;
    let wrapper = wrapper::wrap(kernel, &String::from_utf8_lossy(&verilog)).map_err(|cause| {
        ToolError::Tool(format!(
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
    Ok(Product { top: module, files, settings, estimate: estimate(&read_log(folder)) })
}

/// A function's area includes those that it calls, and the top comes last; flip-flops and DSPs are each
/// function's own. For very wide multiplexers Bambu prints the largest `double`, and then there is no area.
fn estimate(log: &str) -> PartialArea {
    let number = |line: &str| line.rsplit(' ').next()?.parse().ok().filter(|it: &f64| *it < 1e9);
    let figures = |label| log.lines().filter(move |line| line.contains::<&str>(label)).map(number);
    let sum = |label| figures(label).reduce(|a, b| Some(a? + b?));
    let [lut, ff, dsp] = [
        figures("Total estimated area:").next_back(),
        sum("Total number of flip-flops in"),
        sum("Estimated number of DSPs:"),
    ]
    .map(|it| it.flatten().map(|it| Figure::estimated(it.round())));
    PartialArea { lut, ff, dsp, bram36: None, uram: None }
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
