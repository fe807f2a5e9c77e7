//! Gives every register the power-up value that a run asks for.
//!
//! Where an output register is connected to more than a plain wire, Verilator keeps it in a variable of
//! its own, named `__Vcellout__`, and newer releases start that at zero. A missing reset would stay hidden.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use crate::cores::sources::files_below;

const MARK: &str = "__Vcellout__";

/// Rewrites the constructors that Verilator has left in `folder`.
pub(super) fn mend(folder: &Path) -> io::Result<()> {
    let mut widths = HashMap::new();
    for header in files_below(folder, &[".h"]) {
        widths.extend(fs::read_to_string(header)?.lines().filter_map(declaration));
    }
    for path in files_below(folder, &["slow.cpp"]) {
        let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
        if text.contains(MARK) && text.contains("VL_SCOPED_RAND_RESET") {
            let lines = text
                .lines()
                .zip(1..)
                .map(|(line, salt)| mended(line, salt, &widths).unwrap_or(line.into()));
            fs::write(path, lines.collect::<Vec<_>>().join("\n") + "\n")?;
        }
    }
    Ok(())
}

/// The name and the width in a line like `CData/*4:0*/ name;`.
fn declaration(line: &str) -> Option<(String, u32)> {
    let (range, name) =
        line.split_once("Data/*").filter(|_| line.contains(MARK))?.1.split_once("*/ ")?;
    let (high, low) = range.split_once(':')?;
    Some((
        name.strip_suffix(';')?.into(),
        high.parse::<i32>().ok()?.abs_diff(low.parse().ok()?) + 1,
    ))
}

fn mended(line: &str, salt: u64, widths: &HashMap<String, u32>) -> Option<String> {
    let line = Some(line.trim()).filter(|line| line.contains(MARK))?;
    if let Some(arguments) =
        line.strip_prefix("VL_ZERO_RESET_W(").and_then(|it| it.strip_suffix(");"))
    {
        return Some(format!("VL_SCOPED_RAND_RESET_W({arguments}, 1, {salt});"));
    }
    let name = line.strip_prefix("vlSelf->")?.strip_suffix(" = 0;")?;
    let bits = widths.get(name)?;
    Some(format!(
        "vlSelf->{name} = VL_SCOPED_RAND_RESET_{}({bits}, 1, {salt});",
        if *bits > 32 { 'Q' } else { 'I' }
    ))
}
