//! Tells which of the calls that pqcha can test a kernel makes. A `kernel.json` has no key for that.

use pqcha_runtime::spec::{Function, PeSpec, register};
use pqcha_runtime::{builtin_pes, fold_name};
use pqcha_system::FileError;

use crate::kernel::description::{Description, KernelFile};

/// Describes the kernel as a PE. It stands for our PE `mapped`, or else for the one whose name is
/// within its own, or else for the one with its id. Gives `None` if there is no such PE.
pub fn describe(kernel: &KernelFile, mapped: Option<&str>) -> Result<Option<PeSpec>, FileError> {
    let description = &kernel.description;
    let Some(our_pe) = our_pe_for(description, mapped) else { return Ok(None) };
    let our_function = &our_pe.functions[0];
    match with_registers_of(description, our_function) {
        Some(function) => Ok(Some(PeSpec::new(&description.name, description.id, vec![function]))),
        None => {
            let cause = format!("its `Arguments` are not those of `{}`", our_pe.name);
            let expected = argument_list(our_function);
            let advice = format!("those are {expected}, where * is by reference");
            Err(kernel.error("Arguments", cause).advise(advice))
        }
    }
}

fn our_pe_for(kernel: &Description, mapped: Option<&str>) -> Option<&'static PeSpec> {
    let ours = builtin_pes();
    let kernel_name = fold_name(&kernel.name);
    let by_mapping = ours.iter().find(|pe| Some(pe.name.as_str()) == mapped);
    let by_name = ours.iter().find(|pe| kernel_name.contains(&fold_name(&pe.name)));
    let by_id = ours.iter().find(|pe| pe.id == kernel.id);
    by_mapping.or(by_name).or(by_id)
}

/// Lists the names of the arguments of `function`, with a `*` before that of each buffer.
fn argument_list(function: &Function) -> String {
    let mut names = Vec::new();
    for argument in &function.arguments {
        let star = if argument.kind.buffer().is_some() { "*" } else { "" };
        names.push(format!("{star}{}", argument.name));
    }
    names.join(", ")
}

/// Gives our function with each argument in the register where `kernel` has it. The kernel's arguments
/// must have our names in any order, or else be in our order.
fn with_registers_of(kernel: &Description, ours: &Function) -> Option<Function> {
    let given: Vec<_> = kernel.arguments().collect();
    if given.len() != ours.arguments.len() {
        return None;
    }
    let place_of = |name: &str| given.iter().position(|&(given_name, _)| given_name == name);
    let has_our_names = ours.arguments.iter().all(|argument| place_of(&argument.name).is_some());
    let mut function = ours.clone();
    for (index, argument) in function.arguments.iter_mut().enumerate() {
        let place = if has_our_names { place_of(&argument.name)? } else { index };
        let (_, is_by_reference) = given[place];
        if is_by_reference != argument.kind.buffer().is_some() {
            return None;
        }
        argument.register = register(place);
    }
    function.arguments.sort_by_key(|argument| argument.register);
    Some(function)
}
