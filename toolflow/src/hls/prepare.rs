//! Gets a kernel's C ready for Bambu.
//!
//! Bambu takes the interface only from pragmas in the top function, and takes no pragma that a macro
//! has made. So the preprocessor runs first, which also finds a top function whose name a macro
//! hides. System headers stay `#include` lines, because Bambu's compiler has its own.

use std::fs;
use std::path::Path;

use pqcha_devices::kernel::Description;
use pqcha_devices::kernel::host::FunctionDefinition;
use pqcha_system::tool::{BUILD_DEADLINE, Run};

use super::kernel::pointer_names;
use crate::error::ToolError;
use crate::tools::table::CC;

/// Writes a prepared file into `folder` for each of the kernel's, and returns their names.
pub(super) fn prepare(kernel: &Description, folder: &Path) -> Result<Vec<String>, ToolError> {
    let function = &kernel.top_function;
    let mut names = Vec::new();
    let mut is_top_defined = false;
    for (index, file) in kernel.files.iter().enumerate() {
        let mut code = without_system_headers(&preprocess(kernel, file, folder)?);
        if let Some(offset) = body_start(&code, function) {
            code.insert_str(offset, &interface_pragmas(kernel));
            is_top_defined = true;
        }
        let name = format!("k{index}_{}", file.file_name().unwrap_or_default().display());
        fs::write(folder.join(&name), code)
            .map_err(|error| ToolError::Tool(format!("{name} cannot be written: {error}")))?;
        names.push(name);
    }
    if !is_top_defined {
        return Err(ToolError::Tool(format!("no file of the kernel defines `{function}`")));
    }
    Ok(names)
}

/// Runs the preprocessor on `file`. With `-dI`, it also prints each `#include` line that it follows.
fn preprocess(kernel: &Description, file: &Path, folder: &Path) -> Result<String, ToolError> {
    let mut command = CC.find()?.command();
    command.args(["-E", "-dI", "-w", "-D__BAMBU__"]).args(kernel.flags()).arg(file);
    command.current_dir(folder);
    let finished = Run::new(command, BUILD_DEADLINE).finish()?;
    if finished.status.success() {
        return Ok(finished.stdout);
    }
    let first_error = finished.stderr.lines().find(|line| line.contains("error"));
    Err(ToolError::Tool(first_error.unwrap_or("the preprocessor has failed").into()))
}

/// Returns the offset after the `{` that opens the body of `function`, if `code` defines it.
fn body_start(code: &str, function: &str) -> Option<usize> {
    FunctionDefinition::find(code, function).map(|definition| definition.body_start)
}

/// Returns the lines that give each pointer an AXI master of its own.
fn interface_pragmas(kernel: &Description) -> String {
    let mut pragmas = String::from("\n");
    for name in pointer_names(kernel) {
        pragmas +=
            &format!("#pragma HLS INTERFACE port={name} mode=m_axi offset=direct bundle={name}\n");
    }
    pragmas
}

/// Replaces the text of each system header in `preprocessed` by the line that included it.
fn without_system_headers(preprocessed: &str) -> String {
    let mut code = String::new();
    let mut is_in_kernel = true;
    // The kernel's latest line, if that is an `#include`.
    let mut include_line = None;
    for line in preprocessed.lines() {
        if let Some(marker) = LineMarker::parse(line) {
            is_in_kernel = marker.is_in_kernel();
            if marker.enters_file
                && let Some(include) = include_line.take()
                && !is_in_kernel
            {
                code += &format!("{include}\n");
            }
            if is_in_kernel {
                code += &format!("#line {} \"{}\"\n", marker.number, marker.file);
            }
        } else if is_in_kernel && line.starts_with("#include") {
            include_line = Some(line);
            code.push('\n');
        } else if is_in_kernel {
            include_line = None;
            code += line;
            code.push('\n');
        }
    }
    code
}

/// A line such as `# 12 "file.c" 1`, by which the preprocessor says where the next line is from.
struct LineMarker<'a> {
    /// The number of the next line. It is at least 1, as `#line` demands.
    number: u32,
    file: &'a str,
    /// Whether `file` has just been included.
    enters_file: bool,
}

impl<'a> LineMarker<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (number, rest) = line.strip_prefix("# ")?.split_once(" \"")?;
        let (file, flags) = rest.split_once('"')?;
        let number = number.parse().unwrap_or(1).max(1);
        Some(Self { number, file, enters_file: flags.starts_with(" 1") })
    }

    /// Tells whether the file is one of the kernel's own, which have relative paths.
    fn is_in_kernel(&self) -> bool {
        !self.file.starts_with(['/', '<'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_told_from_declarations_and_calls() {
        let code = "int top(int *);\nint top2(void) { if (top(0)) { } }\n\
                    int top(int a[(4)],\n#line 3 \"(\"\n int b)\n{ here";
        assert_eq!(body_start(code, "top").map(|offset| &code[offset..]), Some(" here"));
        assert!(code[body_start(code, "top2").unwrap()..].starts_with(" if"));
        assert_eq!(body_start(code, "to"), None);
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
