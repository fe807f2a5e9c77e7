//! The parameters of a module that is generated for one value of each.
//!
//! The module declares them, so that it is set up like any other, and refuses every other value.

/// Writes the list that follows a module's name, which is nothing if there are no `parameters`.
pub(super) fn declaration(parameters: &[(String, String)]) -> String {
    let declared: Vec<_> =
        parameters.iter().map(|(name, value)| format!("parameter {name} = {value}")).collect();
    if declared.is_empty() { String::new() } else { format!(" #({})", declared.join(", ")) }
}

/// Writes the lines of the body of `module` that stop Verilator at another value.
pub(super) fn guard(module: &str, parameters: &[(String, String)]) -> String {
    let mut lines = String::new();
    for (name, value) in parameters {
        let message = format!("pqcha has generated {module} for another value of {name}");
        lines += &format!("  if ({name} != {value}) $error(\"{message}\");\n");
    }
    if lines.is_empty() { lines } else { format!("`ifdef VERILATOR\n{lines}`endif\n") }
}
