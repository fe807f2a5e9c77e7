//! The functions whose arguments pqcha knows, and what a manifest may call those arguments.

use pqcha_runtime::spec::{Argument, Function, Kind};
use pqcha_runtime::{Op, Scheme, builtin_pes};
use pqcha_software::functions::StandardFunction;
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};

use super::block::read_block;
use crate::cores::manifest::keys::FunctionTable;

/// The arguments that a core need not have. A record that needs one of them is then skipped.
pub(crate) const OPTIONAL_ARGUMENTS: [&str; 2] = ["mode", "rnd"];

/// Two optional arguments of which a core has both or neither.
const OPTIONAL_PAIR: [&str; 2] = ["prefix", "prefixlen"];

/// Lists the functions of all our PEs.
pub(super) fn built_in_functions() -> impl Iterator<Item = &'static Function> {
    builtin_pes().iter().flat_map(|pe| &pe.functions)
}

/// Finds the NIST call that the table `[scheme.<scheme>.<op>]` describes.
pub(crate) fn nist_call(
    text: &Settings,
    scheme: &Spanned<String>,
    op: &Spanned<String>,
) -> Result<&'static Function, FileError> {
    let scheme = match scheme.get_ref().parse::<Scheme>() {
        Ok(parsed) => parsed,
        Err(error) => return Err(text.error(scheme.span(), error.to_string())),
    };
    let calls: Vec<_> = built_in_functions().filter(|call| call.scheme == Some(scheme)).collect();
    if let Ok(wanted) = op.get_ref().parse::<Op>()
        && let Some(call) = calls.iter().find(|call| call.name == wanted.name())
    {
        return Ok(call);
    }
    let names: Vec<_> = calls.iter().map(|call| call.name.as_str()).collect();
    Err(text.error(op.span(), format!("{scheme} has {}, and no `{op}`", names.join(", "))))
}

/// Describes the function of the table `[function.<name>]`, if pqcha knows it.
pub(crate) fn standard_function(
    text: &Settings,
    name: &Spanned<String>,
    table: &FunctionTable,
) -> Result<Option<Function>, FileError> {
    match StandardFunction::named(name.get_ref()) {
        Some(StandardFunction::Block(block)) => read_block(text, name, block, table).map(Some),
        other => Ok(other.map(StandardFunction::interface)),
    }
}

/// Finds the argument of the function `known` that a user calls `name`.
pub(crate) fn known_argument<'a>(known: &'a Function, name: &str) -> Option<&'a Argument> {
    match known.argument(name) {
        // PQC-HA calls the randomness of an encapsulation `buf`.
        None if name == "coins" => known.argument("buf"),
        found => found,
    }
}

/// Finds the first argument of `known` that `function` lacks and cannot do without.
pub(super) fn missing_argument<'a>(function: &Function, known: &'a Function) -> Option<&'a str> {
    let has = |name: &str| function.argument(name).is_some();
    for argument in &known.arguments {
        let name = argument.name.as_str();
        let is_needed = match argument.kind {
            Kind::LengthOf(_) | Kind::Constant(_) => false,
            _ if OPTIONAL_PAIR.contains(&name) => OPTIONAL_PAIR.into_iter().any(has),
            _ => !OPTIONAL_ARGUMENTS.contains(&name),
        };
        if is_needed && !has(name) {
            return Some(name);
        }
    }
    None
}
