//! Gives a function with steps its arguments and its return values, and adds what the host does for
//! every such function.

use pqcha_runtime::spec::{Function, Kind, Meaning, register};
use pqcha_runtime::{Op, Refusal};

use super::expression::{Expression, Operator};
use super::limits::limits_of;
use super::names::{BYTES_BEFORE_CONTEXT, Names};
use super::step::{Action, Program, Step};
use crate::cores::manifest::function::OPTIONAL_ARGUMENTS;

/// What a function of the user's own returns when it refuses a call.
const OWN_REFUSAL: i32 = -2;

/// The return value of the first requirement that a call can miss. Each further one is 1 less.
const FIRST_UNMET_REQUIREMENT: i32 = -6;

/// Completes `program`, whose steps have been read with `names`, and returns the function that the
/// executor calls. `only_if` is the manifest's own requirement, with its text.
pub(super) fn complete(
    program: &mut Program,
    names: &mut Names<'_>,
    is_known: bool,
    only_if: Option<(Expression, &str)>,
) -> Result<Function, String> {
    let mut function = used_interface(names);
    function.returns = vec![(0, Meaning::Done)];
    let has =
        |is_meant: fn(&Action) -> bool| program.all_steps().any(|step| is_meant(&step.action));
    let returns_a_value = has(|action| matches!(action, Action::Return(_)));
    let can_refuse = has(|action| matches!(action, Action::RefuseIf(_)));

    if returns_a_value {
        if is_known || can_refuse || only_if.is_some() {
            return Err(
                "only a function of your own with no `refuse_if` or `only_if` can `return`".into(),
            );
        }
        function.returns.clear();
    }
    let usual =
        names.function.returns.iter().find(|(_, meaning)| matches!(meaning, Meaning::Refused(_)));
    match (can_refuse, usual.cloned()) {
        (true, None) if is_known => {
            return Err("it has no input to refuse, and so no `refuse_if`".into());
        }
        (true, usual) => {
            let (value, meaning) = usual.unwrap_or((OWN_REFUSAL, Meaning::Refused(Refusal::Key)));
            program.refusal = value;
            function.returns.push((value, meaning));
        }
        (false, Some((_, Meaning::Refused(Refusal::Signature | Refusal::Tag)))) => {
            return Err("it needs a step `refuse_if`, or it would accept every input".into());
        }
        (false, _) => {}
    }

    if let Some((condition, _)) = &only_if {
        function.limits = limits_of(condition, &function);
    }
    let mut requirements = usual_requirements(names);
    requirements.extend(only_if.map(|(condition, text)| (condition, format!("only if `{text}`"))));
    for (index, (condition, when)) in requirements.into_iter().enumerate() {
        let value = FIRST_UNMET_REQUIREMENT - index as i32;
        program.requirements.push((condition, value));
        function.returns.push((value, Meaning::Unsupported(format!("takes a call {when}"))));
    }
    program.steps.extend(copy_of_message(names));
    Ok(function)
}

fn is_optional(name: &str, function: &Function) -> bool {
    function.scheme.is_some() && (OPTIONAL_ARGUMENTS.contains(&name) || name.starts_with("prefix"))
}

/// Fails if the steps leave out an input that the function needs.
pub(super) fn check_inputs_are_used(names: &Names<'_>) -> Result<(), String> {
    for argument in &names.function.arguments {
        let name = &argument.name;
        let is_needed =
            matches!(argument.kind, Kind::Input(_)) && !is_optional(name, names.function);
        if is_needed && !names.used_arguments.contains(name) {
            return Err(format!("no step uses `{}`", if name == "buf" { "coins" } else { name }));
        }
    }
    Ok(())
}

/// Returns the function with only those arguments that it needs, in TaPaSCo's registers.
fn used_interface(names: &Names<'_>) -> Function {
    let is_used = |name: &str| match name {
        "prefix" | "prefixlen" => {
            names.used_arguments.iter().any(|used| used.starts_with("prefix"))
        }
        _ => names.used_arguments.contains(name),
    };
    let mut function = names.function.clone();
    function.arguments.retain(|argument| match argument.kind {
        Kind::Input(_) | Kind::Output(_) | Kind::InOut(_) | Kind::Scalar => {
            !is_optional(&argument.name, names.function) || is_used(&argument.name)
        }
        _ => false,
    });
    for (index, argument) in function.arguments.iter_mut().enumerate() {
        argument.register = register(index);
    }
    function
}

/// Lists what a call must meet for the names in the steps to mean anything, each with its words.
fn usual_requirements(names: &mut Names<'_>) -> Vec<(Expression, String)> {
    let mut requirements = Vec::new();
    if names.is_op(Op::Verify)
        && let Some([signature, _]) = names.signed_message()
    {
        let is_whole = Expression::Scalar("smlen".into()).join(Operator::AtLeast, signature.length);
        requirements.push((is_whole, "only with a whole signature".into()));
    }
    if names.uses_context
        && let Some(prefix) = names.buffer("prefix")
    {
        // Pure ML-DSA has the bytes 0 and the context's length there.
        let context_bytes = prefix.length.clone().join(Operator::Minus, BYTES_BEFORE_CONTEXT);
        let has_header = prefix.length.clone().join(Operator::AtLeast, BYTES_BEFORE_CONTEXT);
        let header = Expression::Value(prefix.part(0, BYTES_BEFORE_CONTEXT).into());
        let is_pure = header.join(Operator::Equal, context_bytes.join(Operator::ShiftLeft, 8));
        let mut condition = has_header.join(Operator::And, is_pure);
        if names.used_arguments.contains("mode") {
            condition = Expression::Scalar("mode".into()).join(Operator::Or, condition);
        }
        requirements.push((
            condition,
            "only with a context: not a pre-hash, nor the internal interface".into(),
        ));
    }
    requirements
}

/// Makes the step that adds the message to a signature, or gives it back after a verification.
fn copy_of_message(names: &mut Names<'_>) -> Option<Step> {
    let [_, in_signed_message] = names.signed_message()?;
    let message = names.buffer("m")?;
    let action = if names.is_op(Op::Verify) {
        Action::Copy { from: vec![in_signed_message], to: message }
    } else {
        Action::Copy { from: vec![message], to: in_signed_message }
    };
    Some(Step { action, condition: 1.into(), span: names.span.clone() })
}
