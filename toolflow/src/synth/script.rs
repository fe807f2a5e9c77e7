//! What Yosys is told to do.

use std::path::Path;

use pqcha_devices::cores::manifest::Design;

use super::figures::{CELLS, TIMING};
use super::links::folder_link;

pub(super) const NAME: &str = "pqcha.ys";
const DEFINES: &str = "pqcha.defines.v";

#[derive(Clone, Copy)]
pub(super) enum Reader {
    Slang,
    Verilog,
}

/// The script and the files that it needs, by name.
pub(super) type Script = Vec<(&'static str, String)>;

/// The error names a file that Yosys cannot be given.
pub(super) fn files(design: &Design, reader: Reader) -> Result<Script, String> {
    // Macros stand in a Verilog file, which needs no quoting.
    let mut sources = vec![DEFINES.to_owned()];
    for file in &design.files {
        sources.push(linked(design, file)?);
    }
    let sources = sources.join(" ");
    let defines: String =
        design.defines.iter().map(|(name, value)| format!("`define {name} {value}\n")).collect();
    let folders: String =
        (0..design.search.len()).map(|index| format!("-I{} ", folder_link(index))).collect();
    let top = &design.top;
    let mut options = String::new();
    let reading = match reader {
        Reader::Slang => {
            for (name, value) in &design.parameters {
                options += &format!("-G {}\n", quoted(&format!("{name}={}", with_escapes(value))));
            }
            options += &format!("{folders}\n{sources}\n");
            let fixed = "--single-unit --ignore-assertions --ignore-timing --allow-use-before-declare --timescale 1ns/1ps";
            format!("read_slang {fixed} --top {top} -f pqcha.options")
        }
        Reader::Verilog => {
            let parameters = design.parameters.iter();
            let parameters: String =
                parameters.map(|(name, value)| format!(" -chparam {name} {value}")).collect();
            format!(
                "read_verilog -sv -defer {folders}{sources}\nhierarchy -check -top {top}{parameters}"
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
        (DEFINES, defines),
        ("pqcha.options", options),
        ("pqcha.v", include_str!("timed_rams.v").into()),
    ])
}

/// `file` through the link to its folder. Both front ends take wildcards in a name for a pattern.
fn linked(design: &Design, file: &Path) -> Result<String, String> {
    let index = design.search.iter().position(|folder| Some(&**folder) == file.parent());
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if name.contains([';', '#', '*', '?', '\\', '$', '"']) {
        return Err(format!("Yosys cannot be given a file called `{name}`"));
    }
    Ok(quoted(&format!("{}/{name}", folder_link(index.unwrap_or_default()))))
}

/// In a file of options, `$NAME` is a variable of the environment even within quotes. So a string
/// gets Verilog's escape for the `$`.
fn with_escapes(value: &str) -> String {
    value.replace('$', "\\044")
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
