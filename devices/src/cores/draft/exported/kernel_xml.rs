//! Reads the `kernel.xml` of a Vitis kernel.

use roxmltree::Node;

use super::{Declared, Exported, Register, parse_number};
use crate::cores::draft::argument::Flow;

pub(super) const FILE_NAME: &str = "kernel.xml";

/// The `addressQualifier` of a number. Those of pointers into memory are 1 and 2.
const SCALAR: &str = "0";
/// The `addressQualifier` of a stream, which has no register.
const STREAM: &str = "4";

/// Notes the kernel's name, protocol and arguments in `exported`, and returns their registers.
pub(super) fn read(root: Node, exported: &mut Exported) -> Vec<Register> {
    let Some(kernel) = root.descendants().find(|node| node.has_tag_name("kernel")) else {
        return Vec::new();
    };
    exported.name = kernel.attribute("name").map(String::from);
    if kernel.attribute("hwControlProtocol") == Some("ap_ctrl_chain") {
        exported.continues = true;
    }
    let arguments = || kernel.descendants().filter(|node| node.has_tag_name("arg"));
    exported.declared = arguments().filter_map(declared).collect();
    arguments().filter_map(register_of).collect()
}

fn declared(argument: Node) -> Option<Declared> {
    let qualifier = argument.attribute("addressQualifier");
    Some(Declared {
        name: argument.attribute("name")?.into(),
        flow: argument.attribute("type").and_then(Flow::of_c_type),
        is_pointer: qualifier.map(|qualifier| qualifier != SCALAR && qualifier != STREAM),
    })
}

/// Returns the register of `argument`, unless that is a stream or lacks an attribute.
fn register_of(argument: Node) -> Option<Register> {
    if argument.attribute("addressQualifier")? == STREAM {
        return None;
    }
    let offset = parse_number(argument.attribute("offset")?)?;
    let bytes = parse_number(argument.attribute("size")?)?;
    Some(Register::new(argument.attribute("name")?, offset, bytes.saturating_mul(8)))
}
