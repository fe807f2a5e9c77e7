//! Reads an IP's `component.xml`, which is IP-XACT. Tags count whatever their namespace.

use roxmltree::Node;

use super::{Access, DATA_SIGNAL_OF, Exported, Register, WORD_BITS, add_register, parse_number};

pub(super) const FILE_NAME: &str = "component.xml";

/// Notes the IP's name, top module and protocol in `exported`, and returns its registers.
pub(super) fn read(component: Node, exported: &mut Exported) -> Vec<Register> {
    let elements = |tag| component.descendants().filter(move |node| node.tag_name().name() == tag);
    exported.name = child_text(component, "name").map(String::from);
    exported.top =
        elements("view").find_map(|view| child_text(view, "modelName")).map(String::from);
    let mut field_names = elements("field").filter_map(|field| child_text(field, "name"));
    exported.continues = field_names.any(|name| name.eq_ignore_ascii_case("ap_continue"));

    let mut registers = Vec::new();
    for word in elements("register") {
        let Some(word_name) = child_text(word, "name") else { continue };
        let Some(offset) = child_text(word, "addressOffset").and_then(parse_number) else {
            continue;
        };
        // Vitis lists the halves of `a` as `a_1` and `a_2`, each described as a data signal of `a`.
        let description = child_text(word, "description").unwrap_or_default();
        let name = description.strip_prefix(DATA_SIGNAL_OF).unwrap_or(word_name);
        let bits = child_text(word, "size").and_then(parse_number).unwrap_or(WORD_BITS);
        let is_read_only = child_text(word, "access") == Some("read-only");
        let access = if is_read_only { Access::Read } else { Access::Written };
        add_register(&mut registers, Register { access, ..Register::new(name, offset, bits) });
    }
    registers
}

/// Returns the text of the first child of `node` that has `tag`.
fn child_text<'a>(node: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    let child = node.children().find(|child| child.tag_name().name() == tag)?;
    Some(child.text()?.trim())
}
