//! Gives every register the power-up value that a run asks for.
//!
//! Where an output register is connected to more than a plain wire, Verilator keeps it in a variable of
//! its own, named `__Vcellout__`, and newer releases start that at zero. A missing reset would stay hidden.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use super::header::width;
use crate::cores::sources::files_below;

/// What the name of each such variable contains.
const CELL_OUTPUT: &str = "__Vcellout__";

/// The width in bits of each such variable, by its name.
type Widths = HashMap<String, u32>;

/// Rewrites the constructors that Verilator has left in `folder`.
pub(super) fn mend(folder: &Path) -> io::Result<()> {
    let mut widths = Widths::new();
    for header in files_below(folder, &[".h"]) {
        widths.extend(fs::read_to_string(header)?.lines().filter_map(name_and_width));
    }
    for path in files_below(folder, &["slow.cpp"]) {
        let source = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        if source.contains(CELL_OUTPUT) && source.contains("VL_SCOPED_RAND_RESET") {
            fs::write(path, mended(&source, &widths))?;
        }
    }
    Ok(())
}

/// Reads the declaration of such a variable, which is a line like `CData/*4:0*/ name;`.
fn name_and_width(line: &str) -> Option<(String, u32)> {
    if !line.contains(CELL_OUTPUT) {
        return None;
    }
    let (_, after_type) = line.split_once("Data/*")?;
    let (range, name) = after_type.split_once("*/ ")?;
    let (high, low) = range.split_once(':')?;
    Some((name.strip_suffix(';')?.into(), width(high, low)?))
}

fn mended(source: &str, widths: &Widths) -> String {
    let mut mended = String::new();
    // The number of its line is the salt that gives each variable its own random value.
    for (line, salt) in source.lines().zip(1..) {
        match random_reset(line.trim(), salt, widths) {
            Some(statement) => mended += &statement,
            None => mended += line,
        }
        mended.push('\n');
    }
    mended
}

/// Gives what stands in the place of `statement`, if that sets such a variable to zero.
fn random_reset(statement: &str, salt: u64, widths: &Widths) -> Option<String> {
    if !statement.contains(CELL_OUTPUT) {
        return None;
    }
    if let Some(call) = statement.strip_prefix("VL_ZERO_RESET_W(") {
        let arguments = call.strip_suffix(");")?;
        return Some(format!("VL_SCOPED_RAND_RESET_W({arguments}, 1, {salt});"));
    }
    let name = statement.strip_prefix("vlSelf->")?.strip_suffix(" = 0;")?;
    let bits = *widths.get(name)?;
    // Verilator has one function for up to 32 bits, and one for up to 64.
    let size = if bits > u32::BITS { 'Q' } else { 'I' };
    Some(format!("vlSelf->{name} = VL_SCOPED_RAND_RESET_{size}({bits}, 1, {salt});"))
}
