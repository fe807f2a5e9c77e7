//! The parameters of a kernel's top function, read from its preprocessed source.
//!
//! TaPaSCo gives each register to the parameter of the same name, whatever their order in the C.

use pqcha_system::FileError;

use crate::cores::declared::tokens;
use crate::kernel::description::Described;

/// In C++, `void *` does not turn into other pointers by itself.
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

pub(super) struct Signature {
    returns_nothing: bool,
    /// The tokens of each parameter's declaration.
    parameters: Vec<Vec<String>>,
}

impl Signature {
    /// That of the function `top`, if `code` defines it.
    pub fn find(code: &str, top: &str) -> Option<Self> {
        let lines: Vec<_> = code.lines().filter(|line| !line.trim().starts_with('#')).collect();
        let code = lines.join("\n");
        let tokens = tokens(&code);
        let mut calls = (1..tokens.len()).filter(|&at| tokens[at..].starts_with(&[top, "("]));
        calls.find_map(|at| {
            let parameters = parameters_before_body(&tokens[at + 2..])?;
            Some(Self { returns_nothing: tokens[at - 1] == "void", parameters })
        })
    }

    /// The C of `pqcha_entry`, which calls the function with the registers of `kernel`.
    pub fn entry(&self, kernel: &Described) -> Result<String, FileError> {
        let top = &kernel.description.top_function;
        let arguments: Vec<_> = kernel.description.arguments().collect();
        let mut values = Vec::new();
        for parameter in &self.parameters {
            let declarator: Vec<_> = parameter.iter().take_while(|token| *token != "[").collect();
            let is_named = |(name, _): &(&str, bool)| declarator.iter().any(|token| *token == name);
            let Some(index) = arguments.iter().position(is_named) else {
                let cause = format!("`Arguments` lacks `{}` of `{top}`", parameter.join(" "));
                return Err(kernel.error("Arguments", cause));
            };
            let (name, is_by_reference) = arguments[index];
            let is_pointer = parameter.iter().any(|token| token == "*" || token == "[");
            if is_pointer && !is_by_reference {
                let cause = format!("`{name}` is a pointer in `{top}`, and is passed by value");
                return Err(kernel.error(name, cause));
            }
            let register = format!("pqcha_registers[{index}]");
            values.push(if is_by_reference {
                format!("PQCHA_POINTER({register})")
            } else {
                register
            });
        }
        let is_missing = |name: &&str| !self.parameters.iter().flatten().any(|token| token == name);
        if let Some(name) = arguments.iter().map(|(name, _)| *name).find(is_missing) {
            return Err(kernel.error(name, format!("`{top}` has no parameter `{name}`")));
        }

        let call = format!("{top}({})", values.join(", "));
        let result = if self.returns_nothing { format!("{call}, 0") } else { call };
        Ok(format!("{ENTRY_HEAD} {{ return (uint64_t)({result}); }}\n"))
    }
}

/// The parameters that `tokens` begin with, if a body follows their closing bracket.
fn parameters_before_body(tokens: &[&str]) -> Option<Vec<Vec<String>>> {
    let mut parameters = vec![Vec::new()];
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate() {
        match token {
            ")" if depth == 0 => {
                parameters.retain(|parameter| !parameter.is_empty() && *parameter != ["void"]);
                return (tokens.get(index + 1) == Some(&"{")).then_some(parameters);
            }
            "," if depth == 0 => {
                parameters.push(Vec::new());
                continue;
            }
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            _ => {}
        }
        parameters.last_mut()?.push(token.to_owned());
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definition_is_told_from_declarations_and_calls() {
        let code = "int top(int *);\nvoid other(void) { if (top(0)) { } }\n\
                    int top(int a[(2, 4)],\n#pragma (\n const char *b)\n{ }";
        let top = Signature::find(code, "top").unwrap();
        let parameters: Vec<_> = top.parameters.iter().map(|tokens| tokens.concat()).collect();
        assert_eq!(parameters, ["inta[(2,4)]", "constchar*b"]);
        assert!(!top.returns_nothing);
        let other = Signature::find(code, "other").unwrap();
        assert!(other.returns_nothing && other.parameters.is_empty());
        assert!(Signature::find(code, "to").is_none());
    }
}
