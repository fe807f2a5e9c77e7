//! Reads the `kernel.xml` of a Vitis kernel.

use roxmltree::Node;

use super::{Exported, Register, parse_number};

pub(super) const FILE_NAME: &str = "kernel.xml";

/// The `addressQualifier` of a number. Those of pointers into memory are 1 and 2.
const SCALAR: &str = "0";
/// The `addressQualifier` of a stream, which has no register.
const STREAM: &str = "4";

/// Notes the kernel's name and protocol in `exported`, and returns the registers of its arguments.
pub(super) fn read(root: Node, exported: &mut Exported) -> Vec<Register> {
    let Some(kernel) = root.descendants().find(|node| node.has_tag_name("kernel")) else {
        return Vec::new();
    };
    exported.name = kernel.attribute("name").map(String::from);
    if kernel.attribute("hwControlProtocol") == Some("ap_ctrl_chain") {
        exported.continues = true;
    }
    kernel.descendants().filter(|node| node.has_tag_name("arg")).filter_map(register_of).collect()
}

/// Returns the register of `argument`, unless that is a stream or lacks an attribute.
fn register_of(argument: Node) -> Option<Register> {
    let qualifier = argument.attribute("addressQualifier")?;
    if qualifier == STREAM {
        return None;
    }
    let bytes = parse_number(argument.attribute("size")?)?;
    Some(Register {
        name: argument.attribute("name")?.into(),
        offset: parse_number(argument.attribute("offset")?)?,
        bits: bytes.saturating_mul(8),
        is_pointer: Some(qualifier != SCALAR),
        is_const: argument.attribute("type").is_some_and(|c_type| c_type.contains("const")),
    })
}
