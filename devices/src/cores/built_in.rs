//! The cores of `kernels/rtl/`, which the binary carries as text.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_system::{FileError, write_whole};
use sha2::{Digest, Sha256};

use crate::cores::port::Port;

/// The header whose macros declare the ports of each of our top modules.
const PORTS_HEADER: &str = "rtl/lib/include/pqcha_axi.svh";

/// How that header begins the name of a master's port, and how our top modules do.
const MASTER_PLACEHOLDER: &str = "NAME``";
const MASTER_NAME: &str = "m_axi";

/// The data bits of the two buses, unless a parameter sets them.
const CONTROL_WIDTH: u32 = 32;
const MASTER_WIDTH: u32 = 64;

/// Returns the path and the text of each file below `rtl/`.
pub(crate) fn files() -> impl Iterator<Item = (&'static str, &'static str)> {
    pqcha_kernels::SOURCES.iter().copied().filter(|(path, _)| path.starts_with("rtl/"))
}

/// Returns the path and the text of each core's manifest.
pub(crate) fn manifests() -> impl Iterator<Item = (&'static str, &'static str)> {
    files().filter(|(path, _)| path.ends_with("/core.toml"))
}

/// Returns the ports that all of our cores have at their default widths. They are read from the
/// header's text, so that packaging our cores needs no Verilator.
pub(crate) fn ports() -> impl Iterator<Item = Port> {
    let header = files().filter(|(path, _)| *path == PORTS_HEADER);
    header.flat_map(|(_, text)| text.lines()).filter_map(declared_port)
}

/// Reads a line of the header such as `input logic [11:0] s_axi_awaddr, \`.
fn declared_port(line: &str) -> Option<Port> {
    let words: Vec<&str> = line.trim_end_matches([',', ' ', '\\']).split_whitespace().collect();
    let (direction, range, name) = match words[..] {
        [direction @ ("input" | "output"), "logic", name] => (direction, "[0:0]", name),
        [direction @ ("input" | "output"), "logic", range, name] => (direction, range, name),
        _ => return None,
    };
    let width = if name.starts_with(MASTER_PLACEHOLDER) { MASTER_WIDTH } else { CONTROL_WIDTH };
    let bits = match range.strip_prefix('[')?.strip_suffix(":0]")? {
        "(WIDTH)-1" => width,
        "(WIDTH)/8-1" => width / 8,
        highest_bit => highest_bit.parse::<u32>().ok()? + 1,
    };
    Some(Port {
        name: name.replace(MASTER_PLACEHOLDER, MASTER_NAME),
        bits,
        is_input: direction == "input",
    })
}

/// Writes all files into a folder below `cache`, unless they are there already. Returns that folder.
pub(crate) fn unpack(cache: &Path) -> Result<PathBuf, FileError> {
    let mut digest = Sha256::new();
    for (path, text) in files() {
        digest.update(path);
        digest.update(text);
    }
    let folder = cache.join(format!("sources-{}", hex::encode(&digest.finalize()[..8])));

    for (path, text) in files() {
        let path = folder.join(path);
        let is_there = fs::read(&path).is_ok_and(|content| content == text.as_bytes());
        if !is_there {
            write_whole(&path, text.as_bytes())?;
        }
    }
    Ok(folder)
}
