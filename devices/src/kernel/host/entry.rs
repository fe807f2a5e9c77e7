//! Writes `pqcha_entry`, the C function through which the harness calls a kernel's top function.
//!
//! TaPaSCo gives each register to the parameter of the same name, whatever their order in the C.

use pqcha_system::FileError;

use super::definition::FunctionDefinition;
use crate::kernel::description::KernelFile;

/// The entry up to its body. In C++, `void *` does not turn into other pointers by itself.
const ENTRY_HEAD: &str = r#"
#include <stdint.h>
#ifdef __cplusplus
struct pqcha_pointer {
    uint64_t address;
    template <class T> operator T *() const { return (T *)(uintptr_t)address; }
};
#define PQCHA_POINTER(address) pqcha_pointer{address}
extern "C"
#else
#define PQCHA_POINTER(address) (void *)(uintptr_t)(address)
#endif
uint64_t pqcha_entry(const uint64_t *pqcha_registers)"#;

/// Gives the C of the entry. It fails if the `Arguments` of `kernel` are not the parameters of its
/// top function, whose `definition` is given.
pub(super) fn entry_function(
    kernel: &KernelFile,
    definition: &FunctionDefinition,
) -> Result<String, FileError> {
    let top = &kernel.description.top_function;
    let mut values = Vec::new();
    for parameter in &definition.parameters {
        values.push(value_for(kernel, parameter)?);
    }
    for (name, _) in kernel.description.arguments() {
        if !definition.parameters.iter().any(|parameter| parameter.contains(&name)) {
            return Err(kernel.error(name, format!("`{top}` has no parameter `{name}`")));
        }
    }

    let call = format!("{top}({})", values.join(", "));
    let result = if definition.returns_nothing { format!("{call}, 0") } else { call };
    Ok(format!("{ENTRY_HEAD} {{ return (uint64_t)({result}); }}\n"))
}

/// Gives the C expression that is passed for the `parameter` with these tokens.
fn value_for(kernel: &KernelFile, parameter: &[&str]) -> Result<String, FileError> {
    let top = &kernel.description.top_function;
    // The length of an array may name another parameter.
    let before_length = parameter.split(|&token| token == "[").next().unwrap_or_default();
    let is_pointer = parameter.contains(&"*") || parameter.contains(&"[");
    for (index, (name, is_by_reference)) in kernel.description.arguments().enumerate() {
        if !before_length.contains(&name) {
            continue;
        }
        let register = format!("pqcha_registers[{index}]");
        if is_by_reference {
            return Ok(format!("PQCHA_POINTER({register})"));
        }
        if is_pointer {
            let cause = format!("`{name}` is a pointer in `{top}`, and is passed by value");
            return Err(kernel.error(name, cause));
        }
        return Ok(register);
    }
    let cause = format!("`Arguments` lacks `{}` of `{top}`", parameter.join(" "));
    Err(kernel.error("Arguments", cause))
}
