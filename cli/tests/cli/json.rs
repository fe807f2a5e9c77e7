//! Reads parts of the JSON that pqcha prints. Each function panics if the part has another type.

use serde_json::Value;

#[track_caller]
pub fn array(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("no array: {value}"))
}

#[track_caller]
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("no string: {value}"))
}

/// Returns the number of a figure, which is an object with a `value` and a `source`.
#[track_caller]
pub fn figure(value: &Value) -> f64 {
    value["value"].as_f64().unwrap_or_else(|| panic!("no figure: {value}"))
}

/// Returns an array with what `pointer` leads to in each point of a sweep's result, or null.
pub fn column(result: &Value, pointer: &str) -> Value {
    let points = array(&result["points"]).iter();
    points.map(|point| point.pointer(pointer).cloned().unwrap_or_default()).collect()
}
