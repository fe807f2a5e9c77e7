//! Writes a Verilog value as GHDL takes it for a generic.

const BIT_TYPES: [&str; 3] = ["bit", "std_logic", "std_ulogic"];
const VECTOR_TYPES: [&str; 5] =
    ["bit_vector", "std_logic_vector", "std_ulogic_vector", "signed", "unsigned"];

/// Writes `verilog` for a generic of the type `type_name`. A value that does not suit the type stays
/// as it is, for GHDL to refuse.
pub(super) fn value_for(type_name: &str, verilog: &str) -> String {
    if verilog.starts_with('"') {
        return verilog.trim_matches('"').into();
    }
    match (number(verilog), type_name) {
        (Some((0, _)), "boolean") => "false".into(),
        (Some((1, _)), "boolean") => "true".into(),
        (Some((value, _)), _) if BIT_TYPES.contains(&type_name) => format!("'{value}'"),
        (Some((value, Some(bits))), _) if VECTOR_TYPES.contains(&type_name) => {
            format!("{value:0bits$b}", bits = usize::from(bits))
        }
        (Some((value, _)), _) => value.to_string(),
        (None, _) => verilog.into(),
    }
}

/// Reads a number like `12` or `8'hff`. Gives its value, and its width if it has one.
fn number(verilog: &str) -> Option<(u128, Option<u16>)> {
    let text = verilog.replace('_', "").to_ascii_lowercase();
    let Some((width, based)) = text.split_once('\'') else {
        return Some((text.parse().ok()?, None));
    };
    let (base, digits) = based.trim_start_matches('s').split_at_checked(1)?;
    let radix = match base {
        "b" => 2,
        "o" => 8,
        "d" => 10,
        "h" => 16,
        _ => return None,
    };
    Some((u128::from_str_radix(digits, radix).ok()?, width.parse().ok()))
}
