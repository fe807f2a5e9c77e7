//! Tells Bambu which arguments are AXI masters, as TaPaSCo tells Vitis.
//!
//! Bambu takes that only from pragmas in the function, so they are put into our copy of the source. Macros
//! often hide the function's name, so the preprocessor finds the place.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::kernel::Description;

/// Adds the pragmas to the sources of `kernel`, on the line of its top function's `{`.
pub(super) fn declare_masters(kernel: &Description, folder: &Path) -> Result<(), String> {
    let top = &kernel.top_function;
    let mut place = None;
    for file in &kernel.files {
        let mut command = Command::new("cc");
        command
            .args(["-E", "-w"])
            .args(kernel.flags())
            .arg(file)
            .current_dir(folder)
            .stdin(Stdio::null());
        let output = command.output().map_err(|error| format!("cc cannot be started: {error}"))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(said
                .lines()
                .find(|line| line.contains("error"))
                .unwrap_or("the preprocessor has failed")
                .into());
        }
        place = place.or(body(&String::from_utf8_lossy(&output.stdout), top));
    }
    let (file, line) = place.ok_or(format!("no file of the kernel defines `{top}`"))?;

    let pragma = |name| {
        format!(" _Pragma(\"HLS INTERFACE port={name} mode=m_axi offset=direct bundle={name}\")")
    };
    let pragmas: String = kernel.arguments().filter(|it| it.1).map(|it| pragma(it.0)).collect();
    let path = folder.join(&file);
    let mut bytes = fs::read(&path).map_err(|error| format!("{}: {error}", file.display()))?;
    let start: usize =
        bytes.split_inclusive(|&it| it == b'\n').take(line - 1).map(<[u8]>::len).sum();
    let brace = bytes[start..].iter().take_while(|&&it| it != b'\n').position(|&it| it == b'{');
    let after = start
        + 1
        + brace.ok_or(format!(
            "{}:{line}: the `{{` of `{top}` is hidden in a macro",
            file.display()
        ))?;
    bytes.splice(after..after, pragmas.bytes());
    fs::write(&path, bytes).map_err(|error| format!("{}: {error}", file.display()))
}

/// The file and the line of the `{` that follows `top(...)` in preprocessed `code`.
fn body(code: &str, top: &str) -> Option<(PathBuf, usize)> {
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let (mut file, mut number) = ("", 0);
    // Within `top`'s declarator: how deep in parentheses.
    let mut depth = None;
    for line in code.lines() {
        number += 1;
        if let Some(directive) = line.strip_prefix('#') {
            // `# 12 "file.c"` says where the next line is from.
            let mut parts = directive.split('"');
            if let Some(next) = parts.next().and_then(|it| it.trim().parse::<usize>().ok()) {
                (file, number) = (parts.next()?, next.saturating_sub(1));
            }
            continue;
        }
        for piece in line.split_inclusive(|c| !is_of_name(c)) {
            let word = piece.trim_end_matches(|c| !is_of_name(c));
            depth = match (depth.or((word == top).then_some(0)), &piece[word.len()..]) {
                (Some(0), "{") => return Some((file.into(), number.max(1))),
                (Some(open), "(") => Some(open + 1),
                (Some(open @ 1..), ")") => Some(open - 1),
                (Some(0), mark) if !mark.trim().is_empty() => None,
                (depth, _) => depth,
            };
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_told_from_declarations_and_calls() {
        let code = "# 1 \"a.h\"\nint top(int *);\nint top2(void) { if (top(0)) { } }\n\
                    # 40 \"a.c\" 2\nint top(int a[(4)],\n#pragma x\n int b)\n{\n";
        assert_eq!(body(code, "top"), Some(("a.c".into(), 43)));
        assert_eq!(body(code, "top2"), Some(("a.h".into(), 2)));
        assert_eq!(body(code, "to"), None);
    }
}
