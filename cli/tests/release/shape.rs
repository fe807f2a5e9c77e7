//! Holds a JSON document against the part of it that is expected.

use serde_json::{Value, json};

/// In an expected document, these stand for any value of their type.
pub const NUMBER: &str = "<number>";
pub const TEXT: &str = "<text>";
pub const BOOLEAN: &str = "<boolean>";

/// Any figure with this label.
pub fn figure(source: &str) -> Value {
    json!({"value": NUMBER, "source": source})
}

/// Any figure with this label that is the median of samples.
pub fn sampled(source: &str) -> Value {
    json!({"value": NUMBER, "source": source, "p5": NUMBER, "p95": NUMBER, "mean": NUMBER, "n": NUMBER})
}

pub fn exactly(value: impl Into<f64>, source: &str) -> Value {
    json!({"value": value.into(), "source": source})
}

/// Asserts that `actual` has every key of `expected`, at any depth, with the same value.
///
/// It may have further keys. Each expected item of a list must match some item of the actual list.
#[track_caller]
pub fn assert_holds(actual: &Value, expected: &Value) {
    if let Err(difference) = compare(actual, expected, "") {
        panic!("{difference}");
    }
}

fn compare(actual: &Value, expected: &Value, path: &str) -> Result<(), String> {
    let is_equal = match (actual, expected) {
        (Value::Object(members), Value::Object(expected_members)) => {
            for (key, expected_member) in expected_members {
                let path = format!("{path}.{key}");
                let member = members.get(key).ok_or(format!("{path} is missing"))?;
                compare(member, expected_member, &path)?;
            }
            true
        }
        (Value::Array(items), Value::Array(expected_items)) => {
            for expected_item in expected_items {
                find(items, expected_item, path)?;
            }
            true
        }
        (Value::Number(number), Value::Number(other)) => number.as_f64() == other.as_f64(),
        _ if expected == NUMBER => actual.is_number(),
        _ if expected == TEXT => actual.is_string(),
        _ if expected == BOOLEAN => actual.is_boolean(),
        _ => actual == expected,
    };
    if is_equal { Ok(()) } else { Err(format!("{path} is {actual}, and should be {expected}")) }
}

fn find(items: &[Value], expected: &Value, path: &str) -> Result<(), String> {
    let mut differences = vec![format!("no item of {path} fits:")];
    for (index, item) in items.iter().enumerate() {
        match compare(item, expected, &format!("{path}[{index}]")) {
            Ok(()) => return Ok(()),
            Err(difference) => differences.push(difference),
        }
    }
    Err(differences.join("\n"))
}

#[test]
fn an_addition_fits_and_a_loss_or_a_change_does_not() {
    let expected = json!({"list": [{"count": NUMBER, "name": "a", "hint": null}]});
    let fits = |item: Value| compare(&json!({"new": 1, "list": [0, item]}), &expected, "").is_ok();
    assert!(fits(json!({"count": 1, "name": "a", "hint": null, "new": 2})));
    assert!(!fits(json!({"count": 1, "name": "a"})));
    assert!(!fits(json!({"count": "1", "name": "a", "hint": null})));
    assert!(!fits(json!({"count": 1, "name": "b", "hint": null})));
}
