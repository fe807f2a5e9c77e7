//! Gets a kernel's C ready for Bambu.
//!
//! Bambu takes the interface only from pragmas in the top function, and no pragma that a macro has made. So
//! the preprocessor runs first, which also finds a top function whose name a macro hides. System headers stay
//! `#include` lines, because Bambu's compiler has its own.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use pqcha_devices::kernel::Description;

/// Writes a file into `folder` for each of the kernel's, and gives their names.
pub(super) fn prepare(kernel: &Description, folder: &Path) -> Result<Vec<String>, String> {
    let pragma = |name| {
        format!("#pragma HLS INTERFACE port={name} mode=m_axi offset=direct bundle={name}\n")
    };
    let pragmas: String = kernel.arguments().filter(|it| it.1).map(|it| pragma(it.0)).collect();
    let (mut names, mut has_top) = (Vec::new(), false);
    for (index, file) in kernel.files.iter().enumerate() {
        let mut command = Command::new("cc");
        command.args(["-E", "-dI", "-w", "-D__BAMBU__"]).args(kernel.flags()).arg(file);
        let output = command.current_dir(folder).stdin(Stdio::null()).output();
        let output = output.map_err(|error| format!("cc cannot be started: {error}"))?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(said
                .lines()
                .find(|line| line.contains("error"))
                .unwrap_or("the preprocessor has failed")
                .into());
        }
        let mut code = without_system_headers(&String::from_utf8_lossy(&output.stdout));
        if let Some(at) = body(&code, &kernel.top_function) {
            code.insert_str(at, &format!("\n{pragmas}"));
            has_top = true;
        }
        let name = format!("k{index}_{}", file.file_name().unwrap_or_default().display());
        fs::write(folder.join(&name), code)
            .map_err(|error| format!("{name} cannot be written: {error}"))?;
        names.push(name);
    }
    has_top
        .then_some(names)
        .ok_or(format!("no file of the kernel defines `{}`", kernel.top_function))
}

/// The kernel's own files have relative paths. A line like `# 12 "file.c" 1` says where the next is from.
fn without_system_headers(preprocessed: &str) -> String {
    let (mut code, mut is_ours, mut include) = (String::new(), true, None);
    for line in preprocessed.lines() {
        let marker = line
            .strip_prefix("# ")
            .and_then(|it| it.split_once(" \""))
            .and_then(|it| Some((it.0, it.1.split_once('"')?)));
        if let Some((number, (file, flags))) = marker {
            is_ours = !file.starts_with(['/', '<']);
            if flags.starts_with(" 1") {
                code.extend(include.take().filter(|_| !is_ours).map(|line| format!("{line}\n")));
            }
            code.extend(
                is_ours
                    .then(|| format!("#line {} \"{file}\"\n", number.parse().unwrap_or(1).max(1))),
            );
        } else if is_ours {
            include = Some(line).filter(|line| line.starts_with("#include"));
            code.extend([if include.is_some() { "" } else { line }, "\n"]);
        }
    }
    code
}

/// The place after the `{` that follows `top(...)`.
fn body(code: &str, top: &str) -> Option<usize> {
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    // Within `top`'s declarator: how deep in parentheses.
    let (mut depth, mut at) = (None, 0);
    for line in code.split_inclusive('\n') {
        if line.starts_with('#') {
            at += line.len();
            continue;
        }
        for piece in line.split_inclusive(|c| !is_of_name(c)) {
            at += piece.len();
            let word = piece.trim_end_matches(|c| !is_of_name(c));
            depth = match (depth.or((word == top).then_some(0)), &piece[word.len()..]) {
                (Some(0), "{") => return Some(at),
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
        let code = "int top(int *);\nint top2(void) { if (top(0)) { } }\nint top(int a[(4)],\n#line 3 \"(\"\n int b)\n{ here";
        assert_eq!(body(code, "top").map(|at| &code[at..]), Some(" here"));
        assert!(code[body(code, "top2").unwrap()..].starts_with(" if"));
        assert_eq!(body(code, "to"), None);
    }

    #[test]
    fn only_the_systems_headers_stay_include_lines() {
        let preprocessed = "# 1 \"a.c\"\n#include <stdint.h>\n# 1 \"a.c\"\n# 1 \"/usr/include/stdint.h\" 1 3\ntypedef int t;\n\
                            # 2 \"a.c\" 2\n#include \"b.h\"\n# 1 \"b.h\" 1\nint b;\n";
        let code = without_system_headers(preprocessed);
        let lines: Vec<_> =
            code.lines().filter(|line| !line.is_empty() && !line.starts_with("#line")).collect();
        assert_eq!(lines, ["#include <stdint.h>", "int b;"]);
    }
}
