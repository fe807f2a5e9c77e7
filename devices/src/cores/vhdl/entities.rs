//! Finds the entities that VHDL declares, and their generics. It goes by words, and is no parser.

use crate::cores::declared::tokens;
use crate::cores::sources::without_vhdl_comments;

/// An entity. All its names are in lower case.
#[derive(Debug, PartialEq)]
pub(super) struct Entity {
    pub name: String,
    /// The name of each generic, and that of its type.
    generics: Vec<(String, String)>,
}

impl Entity {
    /// Names the type of `generic`, if the entity has such a generic.
    pub fn type_of(&self, generic: &str) -> Option<&str> {
        let found = self.generics.iter().find(|(name, _)| name.eq_ignore_ascii_case(generic));
        found.map(|(_, type_name)| type_name.as_str())
    }
}

/// Lists the entities that `text` declares.
pub(super) fn entities(text: &str) -> Vec<Entity> {
    let code = without_vhdl_comments(text).to_ascii_lowercase();
    let tokens = tokens(&code);
    let mut entities = Vec::new();
    for start in 0..tokens.len() {
        if let ["entity", name, "is", body @ ..] = &tokens[start..] {
            let generics = match body {
                ["generic", "(", list @ ..] => generics(list),
                _ => Vec::new(),
            };
            entities.push(Entity { name: (*name).into(), generics });
        }
    }
    entities
}

/// Reads declarations like `a, b : integer := 1;`, up to the bracket that closes their list.
fn generics(tokens: &[&str]) -> Vec<(String, String)> {
    let mut outside_brackets = Vec::new();
    let mut depth = 0;
    for &token in tokens {
        match token {
            "(" => depth += 1,
            ")" if depth == 0 => break,
            ")" => depth -= 1,
            "constant" | "in" | "," => {}
            _ if depth == 0 => outside_brackets.push(token),
            _ => {}
        }
    }

    let mut generics = Vec::new();
    for declaration in outside_brackets.split(|&token| token == ";") {
        let mut parts = declaration.split(|&token| token == ":");
        if let (Some(names), Some([type_name, ..])) = (parts.next(), parts.next()) {
            generics.extend(names.iter().map(|&name| (name.into(), (*type_name).into())));
        }
    }
    generics
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entity_has_its_generics_whatever_their_case() {
        let text = "-- entity old is\nENTITY Adder IS GENERIC (A, b : Integer := f(1, 2);
            S : string := \"x; y : z\"; constant V : in unsigned(7 downto 0)); port (p : in bit);
            end entity Adder; architecture r of Adder is begin u : entity work.sub; end;";
        let found = entities(text);
        assert_eq!(found.len(), 1);
        assert_eq!(found[0].name, "adder");
        let types =
            ["a", "B", "s", "v", "y", "p"].map(|name| found[0].type_of(name).unwrap_or("-"));
        assert_eq!(types, ["integer", "integer", "string", "unsigned", "-", "-"]);
    }
}
