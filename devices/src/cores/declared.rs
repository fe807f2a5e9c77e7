//! The parameters that a module declares, read from its text. It serves where Verilator, which
//! would tell them too, is not needed for anything else.

use crate::cores::sources::without_comments;

/// The parameters of the module `name` in `text` that can be set from outside. `None` if it is not
/// declared there, or if a macro or a header may add some.
pub(crate) fn parameters(text: &str, name: &str) -> Option<Vec<String>> {
    let code = without_comments(text);
    let tokens = tokens(&code);
    let head = tokens.windows(2).position(|pair| pair == ["module", name])?;
    let module: Vec<_> =
        tokens[head + 2..].iter().copied().take_while(|token| *token != "endmodule").collect();

    // With a list in `#( )`, those of the body are local (IEEE 1800-2017, 6.20.1).
    let first_bracket = module.iter().position(|token| *token == "(");
    match first_bracket.filter(|&at| at > 0 && module[at - 1] == "#" && is_head(&module[..at])) {
        Some(at) => names(&module[at + 1..], true),
        None => names(&module, false),
    }
}

/// Whether `tokens`, which follow the module's name, end before its body begins.
fn is_head(tokens: &[&str]) -> bool {
    let mut statements = tokens.split_inclusive(|token| *token == ";");
    statements.all(|statement| statement.last() != Some(&";") || statement[0] == "import")
}

/// Words, and each other character by itself.
pub(crate) fn tokens(code: &str) -> Vec<&str> {
    let is_of_word = |letter: char| letter.is_ascii_alphanumeric() || "_$".contains(letter);
    let mut tokens = Vec::new();
    for piece in code.split_inclusive(|letter| !is_of_word(letter)) {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|last| !is_of_word(last)).len());
        tokens.extend([word, mark.trim()]);
    }
    tokens.retain(|token| !["", "automatic", "static"].contains(token));
    tokens
}

/// The names that `tokens` declare as parameters, up to the bracket that closes their list.
fn names(tokens: &[&str], mut is_parameter: bool) -> Option<Vec<String>> {
    let mut names = Vec::new();
    let mut depth = 0;
    let mut last_word = None;
    let mut is_in_value = false;
    for &token in tokens {
        match token {
            "`" if depth == 0 && !is_in_value => return None,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            "parameter" | "localparam" => is_parameter = token == "parameter",
            "=" | "," | ";" | ")" => {
                let name = last_word.take().filter(|_| is_parameter && !is_in_value);
                names.extend(name.map(String::from));
                is_in_value = token == "=";
                is_parameter &= token != ";";
                if token == ")" {
                    break;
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

    fn of_top(text: &str) -> Option<String> {
        parameters(text, "top").map(|names| names.join(" "))
    }

    #[test]
    fn a_list_has_its_parameters_and_no_local_one() {
        let text = "module sub #(parameter S = 1); endmodule
            module top import p::*; #(int A = f(1, 2), B = `MACRO, // parameter C = 3
              localparam L = 2, M = 3, parameter logic [A-1:0] D [2] = '{1, 2}, parameter E)
              (input clk); parameter InBody = 1; endmodule";
        assert_eq!(of_top(text).as_deref(), Some("A B D E"));
    }

    #[test]
    fn without_a_list_those_of_the_body_count() {
        let text = "module top; sub #(.S(2)) s(); parameter A = 1, B = \"x\"; localparam L = 2;
            wire w = 1; endmodule module after; parameter Z = 1; endmodule";
        assert_eq!(of_top(text).as_deref(), Some("A B"));
    }

    #[test]
    fn a_header_in_the_list_leaves_them_unknown() {
        assert_eq!(of_top("module top #(A = 1, `include \"more.vh\") (); endmodule"), None);
        assert_eq!(of_top("module other; endmodule"), None);
    }
}
