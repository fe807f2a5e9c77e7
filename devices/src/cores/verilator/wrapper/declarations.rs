//! Reads which ports a module's header declares as interfaces, and whether any has a named type.

use crate::cores::declared::is_word_letter;

/// The keywords that may stand before a port's name.
const DIRECTIONS: [&str; 4] = ["input", "output", "inout", "ref"];
const PLAIN_TYPES: [&str; 13] = [
    "wire", "reg", "logic", "bit", "var", "tri", "signed", "unsigned", "byte", "shortint", "int",
    "longint", "integer",
];

/// A port that is an interface.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct InterfacePort {
    pub name: String,
    /// The name of the interface. It is the keyword `interface` for a port that takes any.
    pub interface: String,
    pub modport: Option<String>,
    pub is_array: bool,
}

/// What a module's header tells of its ports.
#[derive(Default)]
pub(super) struct Declarations {
    pub interfaces: Vec<InterfacePort>,
    /// Whether a port has a type that may be a struct.
    pub has_named_types: bool,
}

impl Declarations {
    /// Reads the header of `module`, if the preprocessed `tokens` define it.
    pub fn of(module: &str, tokens: &[&str]) -> Option<Self> {
        let start = tokens.windows(2).position(|pair| pair == ["module", module])?;
        let mut declarations = Self::default();
        // A port that is only a name is of the same kind as the one before it.
        let mut previous: Option<InterfacePort> = None;
        for port in outside_brackets(port_list(&tokens[start + 2..])).split(|&token| token == ",") {
            let is_array = port.last() == Some(&"[");
            let words: Vec<_> = port.iter().copied().filter(|&token| token != "[").collect();
            let interface_port =
                |interface: &str, modport: Option<&str>, name: &str| InterfacePort {
                    name: name.into(),
                    interface: interface.into(),
                    modport: modport.map(String::from),
                    is_array,
                };
            previous = match words[..] {
                [name] => {
                    previous.map(|last| InterfacePort { name: name.into(), is_array, ..last })
                }
                [interface, ".", modport, name] => {
                    Some(interface_port(interface, Some(modport), name))
                }
                [interface, name] if is_interface(interface, tokens) => {
                    Some(interface_port(interface, None, name))
                }
                _ => {
                    declarations.has_named_types |= has_named_type(&words);
                    None
                }
            };
            declarations.interfaces.extend(previous.clone());
        }
        Some(declarations)
    }
}

/// Tells whether `word`, which stands before a port's name and has no direction, is an interface.
/// The interface's own file may not have been read, so it is one unless it is a type.
fn is_interface(word: &str, tokens: &[&str]) -> bool {
    let declares_type = |pair: &[&str]| pair == [word, ";"] || pair == ["type", word];
    let is_declared = tokens.windows(2).any(|pair| pair == ["interface", word]);
    is_declared || (!is_keyword(word) && !tokens.windows(2).any(declares_type))
}

fn is_keyword(word: &str) -> bool {
    DIRECTIONS.contains(&word) || PLAIN_TYPES.contains(&word)
}

/// Tells whether the declaration of a port has a name beside the port's own.
fn has_named_type(words: &[&str]) -> bool {
    let before_default = words.iter().take_while(|&&word| word != "=");
    before_default.filter(|word| word.starts_with(is_word_letter) && !is_keyword(word)).count() > 1
}

/// Gives the tokens from the first one within the list of ports. `header` follows a module's name.
fn port_list<'a>(mut header: &'a [&'a str]) -> &'a [&'a str] {
    loop {
        header = match header {
            ["import", rest @ ..] => {
                rest.splitn(2, |&token| token == ";").nth(1).unwrap_or_default()
            }
            ["#", "(", rest @ ..] => after_bracket(rest),
            ["(", rest @ ..] => return rest,
            _ => return &[],
        };
    }
}

/// Gives the tokens after the bracket that closes the one which was opened before `tokens`.
fn after_bracket<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate() {
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" if depth == 0 => return &tokens[index + 1..],
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
    }
    &[]
}

/// Lists the tokens up to the end of a list, without all that is in brackets. A range leaves its `[`.
fn outside_brackets<'a>(mut rest: &'a [&'a str]) -> Vec<&'a str> {
    let mut kept = Vec::new();
    while let [token, after @ ..] = rest
        && *token != ")"
    {
        rest = if ["(", "[", "{"].contains(token) { after_bracket(after) } else { after };
        if !["(", "{"].contains(token) {
            kept.push(*token);
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cores::declared::tokens;

    fn of_top(text: &str) -> Declarations {
        Declarations::of("top", &tokens(text)).unwrap()
    }

    #[test]
    fn interfaces_are_told_from_other_ports() {
        let found = of_top(
            "typedef logic word; module top import p::*; #(parameter N = f(1, 2)) ((* keep *) input
             clk, bus.slave a, b [N], wires c, output logic [N-1:0] d, e, word f); endmodule",
        );
        let describe = |port: &InterfacePort| {
            format!("{} {} {:?} {}", port.name, port.interface, port.modport, port.is_array)
        };
        let expected =
            ["a bus Some(\"slave\") false", "b bus Some(\"slave\") true", "c wires None false"];
        assert_eq!(found.interfaces.iter().map(describe).collect::<Vec<_>>(), expected);
        assert!(found.has_named_types);
    }

    #[test]
    fn plain_ports_have_no_named_type() {
        for text in ["module top (input wire [W:0] a, b, output reg c = 0);", "module top (a, b);"]
        {
            let found = of_top(text);
            assert!(found.interfaces.is_empty() && !found.has_named_types, "{text}");
        }
    }
}
