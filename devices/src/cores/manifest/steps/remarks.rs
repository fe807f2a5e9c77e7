//! Finds what a function's steps leave out, and may be meant to. The user is told before any build.

use pqcha_runtime::spec::Kind;

use super::names::Names;
use crate::cores::manifest::function::known_argument;

/// Lists the remarks on the steps that have been read with `names`. Each is a sentence.
pub(super) fn remarks(names: &Names<'_>) -> Vec<String> {
    let op = &names.function.name;
    let mut remarks = Vec::new();
    let unused = unused_parts(names);
    if !unused.is_empty() {
        remarks.push(format!("no step of {op} uses {}", unused.join(", ")));
    }
    let has_contexts =
        names.function.scheme.is_some() && names.function.argument("prefix").is_some();
    if has_contexts && !names.used_arguments.iter().any(|used| used.starts_with("prefix")) {
        remarks.push(format!(
            "the steps of {op} give the core `m` as M', so the official records and most checks are \
             skipped; `prefix ++ m` gives it the M' of every call"
        ));
    }
    remarks
}

/// Lists the parts that no step names, of the inputs that no step names as a whole.
fn unused_parts(names: &Names<'_>) -> Vec<String> {
    let mut unused = Vec::new();
    for (value, argument) in
        [("pk", "pk"), ("sk", "sk"), ("ct", "ct"), ("sig", "sm"), ("coins", "coins")]
    {
        let is_input = known_argument(names.function, argument)
            .is_some_and(|argument| matches!(argument.kind, Kind::Input(_)));
        if is_input && !names.named.contains(value) && !names.named.contains(argument) {
            let parts = names
                .parts_of(value)
                .fields()
                .into_iter()
                .map(|part| format!("{value}.{}", part.name));
            unused.extend(
                parts.filter(|part| !names.named.contains(part)).map(|part| format!("`{part}`")),
            );
        }
    }
    unused
}
