//! What Yosys is told to do.

use std::path::Path;

use pqcha_cores::manifest::Design;

use super::figures::{CELLS, TIMING};
use super::links::folder_link;

pub(super) const NAME: &str = "pqcha.ys";

#[derive(Clone, Copy)]
pub(super) enum Reader {
    Slang,
    Verilog,
}

/// The script and the files that it needs, by name. The error is a name or value that it cannot hold.
pub(super) fn files(
    design: &Design,
    reader: Reader,
) -> Result<Vec<(&'static str, String)>, String> {
    let plain = |text: &str| match text.contains(|c: char| c.is_control() || ";#\\".contains(c)) {
        true => Err(format!("Yosys cannot be given `{text}`")),
        false => Ok(text.to_owned()),
    };
    let linked = |file: &Path| {
        let index = design.search.iter().position(|folder| Some(&**folder) == file.parent());
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        plain(&format!("{}/{name}", folder_link(index.unwrap_or_default()))).map(|it| quoted(&it))
    };
    let sources =
        design.files.iter().map(|it| linked(it)).collect::<Result<Vec<_>, _>>()?.join(" ");
    let folders: String =
        (0..design.search.len()).map(|it| format!("-I{} ", folder_link(it))).collect();
    let each = |pairs: &[(String, String)], line: &dyn Fn(&str, &str) -> String| {
        pairs
            .iter()
            .map(|(name, value)| Ok(line(&plain(name)?, &plain(value)?)))
            .collect::<Result<String, String>>()
    };
    let top = &design.top;
    let (options, reading) = match reader {
        Reader::Slang => {
            let option = |flag| {
                move |name: &str, value: &str| {
                    format!("{flag} {}\n", quoted(&format!("{name}={value}")))
                }
            };
            let (defines, parameters) =
                (each(&design.defines, &option("-D"))?, each(&design.parameters, &option("-G"))?);
            let fixed = "--single-unit --ignore-assertions --ignore-timing --allow-use-before-declare --timescale 1ns/1ps";
            (
                format!("{defines}{parameters}{folders}\n{sources}\n"),
                format!("read_slang {fixed} --top {top} -f pqcha.options"),
            )
        }
        Reader::Verilog => {
            let parameters =
                each(&design.parameters, &|name, value| format!(" -chparam {name} {value}"))?;
            (
                each(&design.defines, &|name, value| format!("`define {name} {value}\n"))?,
                format!(
                    "read_verilog -sv -defer {folders}pqcha.options {sources}\nhierarchy -check -top {top}{parameters}"
                ),
            )
        }
    };
    // The synthesis drops the cells' delays, so their library is read again.
    let script = format!(
        "{reading}\nsynth_xilinx -family xc7 -abc9 -flatten -noiopad -noclkbuf\n\
         tee -o {CELLS} stat -tech xilinx\n\
         techmap -map pqcha.v\n\
         read_verilog -overwrite -lib -specify +/xilinx/cells_sim.v\ntee -o {TIMING} sta\n"
    );
    Ok(vec![
        (NAME, script),
        ("pqcha.options", options),
        ("pqcha.v", include_str!("timed_rams.v").into()),
    ])
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\\\""))
}
