//! Which of the calls that pqcha can test a kernel makes. A `kernel.json` has no key for that.

use pqcha_runtime::builtin_pes;
use pqcha_runtime::spec::{Function, PeSpec, register};
use pqcha_system::FileError;

use crate::cores::name::plain;
use crate::kernel::description::Described;

/// The kernel as a PE. It stands for our PE `mapped`, or else for the one whose name is within its
/// own, or else for the one with its id. `None` if there is no such PE.
pub fn describe(kernel: &Described, mapped: Option<&str>) -> Result<Option<PeSpec>, FileError> {
    let description = &kernel.description;
    let ours = builtin_pes();
    let by_mapping = ours.iter().find(|pe| Some(pe.name.as_str()) == mapped);
    let by_name = || ours.iter().find(|pe| plain(&description.name).contains(&plain(&pe.name)));
    let by_id = || ours.iter().find(|pe| pe.id == description.id);
    let Some(model) = by_mapping.or_else(by_name).or_else(by_id) else { return Ok(None) };

    let arguments: Vec<_> = description.arguments().collect();
    let function = with_registers_of(&model.functions[0], &arguments).ok_or_else(|| {
        let expected = model.functions[0].arguments.iter().map(|argument| {
            let mark = if argument.kind.buffer().is_some() { "*" } else { "" };
            format!("{mark}{}", argument.name)
        });
        let cause = format!("its `Arguments` are not those of `{}`", model.name);
        kernel.error("Arguments", cause).advise(format!(
            "those are {}, where * is by reference",
            Vec::from_iter(expected).join(", ")
        ))
    })?;
    Ok(Some(PeSpec::new(&description.name, description.id, vec![function])))
}

/// `model` for a kernel with `arguments`, each a name and whether it is a pointer. They have the
/// model's names in any order, or else the model's order.
fn with_registers_of(model: &Function, arguments: &[(&str, bool)]) -> Option<Function> {
    if arguments.len() != model.arguments.len() {
        return None;
    }
    let place_of = |name: &str| arguments.iter().position(|(given, _)| *given == name);
    let has_all_names = model.arguments.iter().all(|argument| place_of(&argument.name).is_some());
    let mut function = model.clone();
    for (index, argument) in function.arguments.iter_mut().enumerate() {
        let place = if has_all_names { place_of(&argument.name)? } else { index };
        let (_, is_pointer) = arguments[place];
        if is_pointer != argument.kind.buffer().is_some() {
            return None;
        }
        argument.register = register(place);
    }
    function.arguments.sort_by_key(|argument| argument.register);
    Some(function)
}
