//! The parameters that a module declares, read from its text.
//!
//! Verilator would tell them too. This serves where it is not needed for anything else.

use super::comments::without_comments;
use crate::cores::declared::tokens;

/// Lists the parameters of `module` in `text` that can be set from outside.
///
/// Returns `None` if `text` does not declare the module, or if a macro or a header may add some.
pub(crate) fn declared_parameters(text: &str, module: &str) -> Option<Vec<String>> {
    let code = without_comments(text);
    let tokens = tokens(&code);
    let start = tokens.windows(2).position(|pair| pair == ["module", module])?;
    let after_name = &tokens[start + 2..];
    let end = after_name.iter().position(|&token| token == "endmodule").unwrap_or(after_name.len());
    let declaration = &after_name[..end];

    // With a list in `#( )`, the parameters of the body are local (IEEE 1800-2017, 6.20.1).
    match parameter_list_start(declaration) {
        Some(list) => parameter_names(&declaration[list..], Scope::ParameterList),
        None => parameter_names(declaration, Scope::Body),
    }
}

/// Finds the first token within the `#( )` of a module's header. `declaration` is all that follows
/// the module's name.
fn parameter_list_start(declaration: &[&str]) -> Option<usize> {
    let bracket = declaration.iter().position(|&token| token == "(")?;
    let before = &declaration[..bracket];
    if before.last() == Some(&"#") && is_within_header(before) { Some(bracket + 1) } else { None }
}

/// Tells whether `tokens`, which follow a module's name, end before its body begins. The only whole
/// statements that a header can have are imports.
fn is_within_header(tokens: &[&str]) -> bool {
    let mut statements = tokens.split_inclusive(|&token| token == ";");
    statements.all(|statement| statement.last() != Some(&";") || statement[0] == "import")
}

/// Where in a module parameters are declared.
#[derive(PartialEq)]
enum Scope {
    /// In the header's `#( )`, where the first name is a parameter even without the keyword.
    ParameterList,
    /// Among the statements of the body.
    Body,
}

/// Lists the names that `tokens` declare as parameters, up to a bracket that closes their list.
/// Returns `None` at a macro or a directive that stands where a declaration could.
fn parameter_names(tokens: &[&str], scope: Scope) -> Option<Vec<String>> {
    let mut names = Vec::new();
    let mut bracket_depth = 0;
    let mut declares_parameters = scope == Scope::ParameterList;
    let mut is_in_value = false;
    let mut last_word = None;
    for &token in tokens {
        match token {
            "`" if bracket_depth == 0 && !is_in_value => return None,
            "(" | "[" | "{" => bracket_depth += 1,
            ")" | "]" | "}" if bracket_depth > 0 => bracket_depth -= 1,
            _ if bracket_depth > 0 => {}
            "parameter" => declares_parameters = true,
            "localparam" => declares_parameters = false,
            // The name that is declared is the last word before one of these.
            "=" | "," | ";" | ")" => {
                if let Some(name) = last_word.take()
                    && declares_parameters
                    && !is_in_value
                {
                    names.push(String::from(name));
                }
                is_in_value = token == "=";
                match token {
                    ";" => declares_parameters = false,
                    ")" => break,
                    _ => {}
                }
            }
            word => last_word = Some(word),
        }
    }
    Some(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameters_of_top(text: &str) -> Option<String> {
        declared_parameters(text, "top").map(|names| names.join(" "))
    }

    #[test]
    fn a_list_has_its_parameters_and_no_local_one() {
        let text = "module sub #(parameter S = 1); endmodule
            module top import p::*; #(int A = f(1, 2), B = `MACRO, // parameter C = 3
              localparam L = 2, M = 3, parameter logic [A-1:0] D [2] = '{1, 2}, parameter E)
              (input clk); parameter InBody = 1; endmodule";
        assert_eq!(parameters_of_top(text).as_deref(), Some("A B D E"));
    }

    #[test]
    fn without_a_list_those_of_the_body_count() {
        let text = "module top; sub #(.S(2)) s(); parameter A = 1, B = \"x\"; localparam L = 2;
            wire w = 1; endmodule module after; parameter Z = 1; endmodule";
        assert_eq!(parameters_of_top(text).as_deref(), Some("A B"));
    }

    #[test]
    fn a_header_in_the_list_leaves_them_unknown() {
        let with_header = "module top #(A = 1, `include \"more.vh\") (); endmodule";
        assert_eq!(parameters_of_top(with_header), None);
        assert_eq!(parameters_of_top("module other; endmodule"), None);
    }
}
