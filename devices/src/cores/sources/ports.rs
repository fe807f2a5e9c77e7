//! The ports that a module's header lists, read from its text.

use super::comments::without_comments;
use crate::cores::declared::{is_word_letter, tokens};

/// One port of a module, as far as its text tells.
#[derive(Debug, PartialEq)]
pub(crate) struct ListedPort {
    pub name: String,
    /// The name of its interface, if it is declared with a modport, as in `bus_if.slave bus`.
    pub interface: Option<String>,
}

/// Lists the ports of `module` in the Verilog `text`. It leaves out those that stand beside a macro or
/// a directive, and so may not exist.
pub(crate) fn listed_ports(text: &str, module: &str) -> Vec<ListedPort> {
    let code = without_comments(text);
    let tokens = tokens(&code);
    let Some(start) = tokens.windows(2).position(|pair| pair == ["module", module]) else {
        return Vec::new();
    };
    let list = port_list(&tokens[start + 2..]);
    let mut ports = Vec::new();
    let mut open_conditions = 0;
    for declaration in list.split(|&token| token == ",") {
        let mut words = Vec::new();
        let mut tokens = declaration.iter().copied().take_while(|&token| token != "=");
        while let Some(token) = tokens.next() {
            if token != "`" {
                words.extend((open_conditions == 0).then_some(token));
                continue;
            }
            match tokens.next() {
                Some("ifdef" | "ifndef") => open_conditions += 1,
                Some("endif") => open_conditions -= 1,
                _ => {}
            }
        }
        let interface = match words[..] {
            [interface, ".", _modport, _name] => Some(interface.to_owned()),
            _ => None,
        };
        if let Some(name) = words.last().filter(|name| name.starts_with(is_word_letter)) {
            ports.push(ListedPort { name: (*name).into(), interface });
        }
    }
    ports
}

/// Gives the tokens of the list of ports, without those in further brackets. `header` follows a
/// module's name.
fn port_list<'a>(header: &[&'a str]) -> Vec<&'a str> {
    let mut list = Vec::new();
    let mut depth = 0;
    let mut is_in_import = false;
    let mut is_in_parameters = false;
    for &token in header {
        match token {
            "import" if depth == 0 => is_in_import = true,
            ";" if depth == 0 && is_in_import => is_in_import = false,
            ";" if depth == 0 => break,
            "#" if depth == 0 => is_in_parameters = true,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => {
                depth -= 1;
                is_in_parameters &= depth > 0;
            }
            _ if depth == 1 && !is_in_parameters => list.push(token),
            _ => {}
        }
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_ports_that_are_certain_are_listed() {
        let text = "module top import p::*; #(parameter W = f(1, 2)) (input [W-1:0] a, b [2],
            `ifdef DEBUG output trace, `endif output reg c = 0, `MORE_PORTS(x, y), bus_if.slave bus);
            wire d; endmodule";
        let ports = listed_ports(text, "top");
        let names: Vec<_> = ports.iter().map(|port| port.name.as_str()).collect();
        assert_eq!(names, ["a", "b", "c", "bus"]);
        assert_eq!(ports[3].interface.as_deref(), Some("bus_if"));
    }
}
