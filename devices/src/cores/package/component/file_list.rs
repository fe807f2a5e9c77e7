//! The files that an IP lists for synthesis and for simulation.

use std::ffi::OsStr;
use std::path::Path;

use serde::Serialize;

use crate::cores::package::flat::Flat;

/// One `file` of the template.
#[derive(Serialize)]
pub(super) struct ListedFile {
    /// The path in the IP, as [`parts_of`] gives it.
    path: Vec<String>,
    /// IP-XACT's name for the file's language. A data file has none.
    file_type: Option<&'static str>,
    /// Whether the file is compiled by itself. Other Verilog is only included.
    is_source: bool,
}

/// Lists the headers and the data of `flat`, and then its sources in the order of compilation.
pub(super) fn of(flat: &Flat) -> Vec<ListedFile> {
    let others = flat.files.keys().filter(|path| !flat.sources.contains(path));
    let mut files = Vec::new();
    for path in others.chain(&flat.sources) {
        let is_source = flat.sources.contains(path);
        let file_type = match path.extension().and_then(OsStr::to_str) {
            Some("sv" | "svh") => Some("systemVerilogSource"),
            Some("v" | "vh" | "h" | "inc") => Some("verilogSource"),
            _ if is_source => Some("verilogSource"),
            _ => None,
        };
        files.push(ListedFile { path: parts_of(path), file_type, is_source });
    }
    files
}

/// Splits `path` into its folders and its name. The template joins them itself, since its escaping
/// would turn each `/` of a value into a character reference.
pub(super) fn parts_of(path: &Path) -> Vec<String> {
    path.iter().map(|part| part.to_string_lossy().into_owned()).collect()
}
