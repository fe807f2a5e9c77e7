//! A function's key `returns`, which says what the values of the return register mean.

use pqcha_runtime::Refusal;
use pqcha_runtime::spec::Meaning;
use toml::{Table, Value};

use super::known::built_in_functions;

/// Reads `returns` of the function called `function`. It is a table like
/// `{ 0 = "done", 1 = "refused", 2 = "why it failed" }`, or `"any"`, which gives an empty list.
pub(super) fn parse_returns(value: &Value, function: &str) -> Result<Vec<(i32, Meaning)>, String> {
    let meanings = match value {
        Value::String(text) if text == "any" => Some(Vec::new()),
        Value::Table(table) => parse_meanings(table, refusal_of(function)),
        _ => None,
    };
    meanings.ok_or_else(|| {
        "`returns` is \"any\", or a table like { 0 = \"done\", -1 = \"refused\" }".into()
    })
}

/// Writes `meanings` as [`parse_returns`] reads them.
pub(crate) fn written_returns(meanings: &[(i32, Meaning)]) -> Value {
    if meanings.is_empty() {
        return "any".into();
    }
    let mut table = Table::new();
    for (number, meaning) in meanings {
        let written = match meaning {
            Meaning::Refused(_) => "refused".into(),
            Meaning::Failed(reason) => reason.as_str().into(),
            Meaning::Unsupported(reason) => {
                Table::from_iter([("skipped".into(), reason.as_str().into())]).into()
            }
            _ => "done".into(),
        };
        table.insert(number.to_string(), written);
    }
    table.into()
}

/// Reads a table of numbers and their meanings, of which one must be "done".
fn parse_meanings(table: &Table, refusal: Refusal) -> Option<Vec<(i32, Meaning)>> {
    let mut meanings = Vec::new();
    for (number, text) in table {
        let meaning = match text.as_str() {
            Some("done") => Meaning::Done,
            Some("refused") => Meaning::Refused(refusal),
            Some(reason) => Meaning::Failed(reason.into()),
            None => Meaning::Unsupported(text.get("skipped")?.as_str()?.into()),
        };
        meanings.push((number.parse().ok()?, meaning));
    }
    let can_succeed = meanings.iter().any(|(_, meaning)| *meaning == Meaning::Done);
    if can_succeed { Some(meanings) } else { None }
}

/// Tells what a function called `name` turns down when it refuses: the same as our PEs' functions
/// of that name, or else a key.
fn refusal_of(name: &str) -> Refusal {
    for function in built_in_functions().filter(|function| function.name == name) {
        for (_, meaning) in &function.returns {
            if let Meaning::Refused(refusal) = meaning {
                return *refusal;
            }
        }
    }
    Refusal::Key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_refuses_what_ours_of_its_name_do_or_else_a_key() {
        assert_eq!(refusal_of("verify"), Refusal::Signature);
        assert_eq!(refusal_of("aes-256-gcm-open"), Refusal::Tag);
        for name in ["keygen", "encaps", "decaps", "sign", "aes-256-gcm-seal", "mine"] {
            assert_eq!(refusal_of(name), Refusal::Key, "{name}");
        }
    }
}
