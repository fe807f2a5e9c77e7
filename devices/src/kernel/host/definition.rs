//! Finds the definition of a function in preprocessed C or C++.

use crate::cores::declared::tokens;

/// The definition of a C function, as opposed to a declaration or a call of it.
#[derive(Debug)]
pub struct FunctionDefinition<'a> {
    /// Whether the return type is `void`.
    pub returns_nothing: bool,
    /// The tokens of each parameter's declaration.
    pub parameters: Vec<Vec<&'a str>>,
    /// The offset in the code of the byte after the `{` that opens the body.
    pub body_start: usize,
}

impl<'a> FunctionDefinition<'a> {
    /// Finds the definition of the function `name`. `code` must have been preprocessed, so that it has
    /// no comments. Lines that begin with `#` are skipped.
    pub fn find(code: &'a str, name: &str) -> Option<Self> {
        let lines = code.lines().filter(|line| !line.trim_start().starts_with('#'));
        let tokens: Vec<_> = lines.flat_map(tokens).collect();
        for start in 0..tokens.len() {
            if let [return_type, candidate, "(", ref rest @ ..] = tokens[start..]
                && candidate == name
                && let Some(list) = ParameterList::parse(rest)
                && let [brace @ "{", ..] = after_specifiers(&rest[list.token_count..])
            {
                // Each token is a slice of `code`, so its address tells its offset.
                let brace_offset = brace.as_ptr().addr() - code.as_ptr().addr();
                return Some(Self {
                    returns_nothing: return_type == "void",
                    parameters: list.parameters,
                    body_start: brace_offset + brace.len(),
                });
            }
        }
        None
    }
}

/// Skips what may stand between a function's parameters and its body: words such as `noexcept`, each
/// with or without brackets, as in `__attribute__((noinline))`.
fn after_specifiers<'t, 'a>(mut tokens: &'t [&'a str]) -> &'t [&'a str] {
    let is_word =
        |token: &str| token.starts_with(|first: char| first.is_alphabetic() || first == '_');
    while let [word, rest @ ..] = tokens
        && is_word(word)
    {
        tokens = rest;
        if let ["(", inside @ ..] = tokens
            && let Some(list) = ParameterList::parse(inside)
        {
            tokens = &inside[list.token_count..];
        }
    }
    tokens
}

/// What stands between the brackets after a function's name.
struct ParameterList<'a> {
    /// The tokens of each parameter. `()` and `(void)` have no parameters.
    parameters: Vec<Vec<&'a str>>,
    /// How many tokens the list has, with its closing bracket.
    token_count: usize,
}

impl<'a> ParameterList<'a> {
    /// Reads the list from the `tokens` that follow its opening bracket.
    fn parse(tokens: &[&'a str]) -> Option<Self> {
        let mut parameters = Vec::new();
        let mut start = 0;
        let mut depth = 0;
        for (index, &token) in tokens.iter().enumerate() {
            match token {
                "," | ")" if depth == 0 => {
                    let parameter = &tokens[start..index];
                    if !matches!(parameter, [] | ["void"]) {
                        parameters.push(parameter.to_vec());
                    }
                    if token == ")" {
                        return Some(Self { parameters, token_count: index + 1 });
                    }
                    start = index + 1;
                }
                "(" | "[" => depth += 1,
                ")" | "]" => depth -= 1,
                _ => {}
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "int top(int *);\nvoid other(void) { if (top(0)) { } }\n\
                        int top(int a[(2, 4)],\n#pragma (\n const char *b)\n{ here }";

    #[test]
    fn the_definition_is_told_from_declarations_and_calls() {
        let top = FunctionDefinition::find(CODE, "top").unwrap();
        let parameters: Vec<_> = top.parameters.iter().map(|tokens| tokens.concat()).collect();
        assert_eq!(parameters, ["inta[(2,4)]", "constchar*b"]);
        assert!(!top.returns_nothing);
        let other = FunctionDefinition::find(CODE, "other").unwrap();
        assert!(other.returns_nothing && other.parameters.is_empty());
        assert!(FunctionDefinition::find(CODE, "to").is_none());
    }

    #[test]
    fn specifiers_may_stand_before_the_body() {
        let code =
            "int top(int a) noexcept;\nint top(int b) noexcept __attribute__((cold)) { here }";
        let top = FunctionDefinition::find(code, "top").unwrap();
        assert_eq!(top.parameters, [["int", "b"]]);
        assert_eq!(&code[top.body_start..], " here }");
    }

    #[test]
    fn the_body_starts_after_its_brace() {
        let body = |name| &CODE[FunctionDefinition::find(CODE, name).unwrap().body_start..];
        assert_eq!(body("top"), " here }");
        assert!(body("other").starts_with(" if"));
    }
}
