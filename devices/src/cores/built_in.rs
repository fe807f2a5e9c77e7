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

/// Returns the ports that all of our cores have, with a preset's `parameters`. They are read from the
/// header's text, so that packaging our cores needs no Verilator.
pub(crate) fn ports(parameters: &[(String, String)]) -> Option<Vec<Port>> {
    let width =
        |parameter: &str, default| match parameters.iter().find(|(name, _)| name == parameter) {
            Some((_, value)) => value.parse().ok(),
            None => Some(default),
        };
    let control_width = width("ControlWidth", CONTROL_WIDTH)?;
    let master_width = width("DataWidth", MASTER_WIDTH)?;
    let header = files().filter(|(path, _)| *path == PORTS_HEADER);
    let lines = header.flat_map(|(_, text)| text.lines());
    Some(lines.filter_map(|line| declared_port(line, control_width, master_width)).collect())
}

/// Reads a line of the header such as `input logic [11:0] s_axi_awaddr, \`.
fn declared_port(line: &str, control_width: u32, master_width: u32) -> Option<Port> {
    let words: Vec<&str> = line.trim_end_matches([',', ' ', '\\']).split_whitespace().collect();
    let (direction, range, name) = match words[..] {
        [direction @ ("input" | "output"), "logic", name] => (direction, "[0:0]", name),
        [direction @ ("input" | "output"), "logic", range, name] => (direction, range, name),
        _ => return None,
    };
    let width = if name.starts_with(MASTER_PLACEHOLDER) { master_width } else { control_width };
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
