//! Writes a Verilog value as GHDL takes it for a generic.

use crate::cores::sources::VerilogNumber;

const BIT_TYPES: [&str; 3] = ["bit", "std_logic", "std_ulogic"];
const VECTOR_TYPES: [&str; 5] =
    ["bit_vector", "std_logic_vector", "std_ulogic_vector", "signed", "unsigned"];

/// Writes `verilog` for a generic of the type `type_name`. A value that does not suit the type stays
/// as it is, for GHDL to refuse.
pub(super) fn value_for(type_name: &str, verilog: &str) -> String {
    if verilog.starts_with('"') {
        return verilog.trim_matches('"').into();
    }
    let Some(VerilogNumber { value, bits }) = VerilogNumber::parse(verilog) else {
        return verilog.into();
    };
    match (value, bits) {
        (0, _) if type_name == "boolean" => "false".into(),
        (1, _) if type_name == "boolean" => "true".into(),
        _ if BIT_TYPES.contains(&type_name) => format!("'{value}'"),
        (_, Some(bits)) if VECTOR_TYPES.contains(&type_name) => {
            format!("{value:0bits$b}", bits = usize::from(bits))
        }
        _ => value.to_string(),
    }
}
