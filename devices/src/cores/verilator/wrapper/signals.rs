//! Reads the ports of the probe's instances from its tree, and takes each struct apart.

use std::collections::HashMap;

use super::plan::label;
use crate::cores::port::Port;
use crate::cores::verilator::header::{verilog_name, width};
use crate::cores::verilator::tree::{Node, Tree};

/// The kinds of type that only give another name to a type.
const ALIASES: [&str; 4] = ["REFDTYPE", "PARAMTYPEDTYPE", "MEMBERDTYPE", "CONSTDTYPE"];

/// A port of an instance, or a signal of a modport.
pub(super) struct Signal {
    pub name: String,
    pub is_input: bool,
    /// The plain ports that make up the signal, from its highest bits down. Unless the signal is a
    /// struct, there is only one.
    pub fields: Vec<Port>,
    /// The signal's type, if that is an enum, to which a vector has to be cast.
    pub enum_type: Option<String>,
}

/// The elaborated probe.
pub(super) struct Signals<'a> {
    /// Every node, by its `addr`.
    nodes: HashMap<&'a str, Node<'a>>,
    /// The probe's own module.
    probe: Option<Node<'a>>,
}

impl<'a> Signals<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self {
            nodes: tree.nodes().map(|node| (node.fields.addr.as_str(), node)).collect(),
            // Verilator lists the top module first.
            probe: tree.root().operand("modulesp"),
        }
    }

    /// Tells whether a port of `instance` is a packed struct.
    pub fn has_struct_port(&self, instance: &str) -> bool {
        let mut types = self.port_nodes(instance).filter_map(|port| self.type_of(port));
        types.any(is_packed_struct)
    }

    /// Lists the ports of `instance` that are no interfaces. Their fields' names begin with `prefix`.
    pub fn ports(&self, instance: &str, prefix: &str) -> Result<Vec<Signal>, String> {
        let signal = |port: Node<'a>| self.signal(port, &port.fields.direction, prefix);
        self.port_nodes(instance).map(signal).collect()
    }

    /// Lists the signals of `modport` of the interface `instance`, without the interface's own ports.
    pub fn modport(&self, instance: &str, modport: &str) -> Result<Vec<Signal>, String> {
        let is_meant = |node: &Node| node.kind() == "MODPORT" && node.fields.name == modport;
        let mut signals = Vec::new();
        for listed in self.members(instance).filter(is_meant).flat_map(Node::children) {
            if listed.kind() != "MODPORTVARREF" {
                continue;
            }
            let Some(&variable) = self.nodes.get(listed.fields.target.as_str()) else {
                let name = &listed.fields.name;
                return Err(format!("`{instance}.{name}` is an expression in its modport"));
            };
            if !is_port(variable) {
                let prefix = format!("{instance}.");
                signals.push(self.signal(variable, &listed.fields.direction, &prefix)?);
            }
        }
        Ok(signals)
    }

    /// Lists what the module or the interface of `instance` declares.
    fn members(&self, instance: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let is_meant = |node: &Node| {
            node.kind() == "CELL" && verilog_name(&node.fields.name) == label(instance)
        };
        let cell = self.probe.and_then(|probe| probe.children().find(is_meant));
        let module = cell.and_then(|cell| self.nodes.get(cell.fields.module.as_str()).copied());
        module.into_iter().flat_map(Node::children)
    }

    fn port_nodes(&self, instance: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.members(instance).filter(|&node| is_port(node))
    }

    fn signal(&self, variable: Node<'a>, direction: &str, prefix: &str) -> Result<Signal, String> {
        let name = verilog_name(&variable.fields.name);
        let is_input = direction == "INPUT";
        let Some(fields) = self.fields(variable, format!("{prefix}{name}"), is_input) else {
            return Err(format!(
                "the port `{prefix}{name}` is of no packed type, which needs a wrapper of your own"
            ));
        };
        let enum_node = self.type_of(variable).filter(|node| node.kind() == "ENUMDTYPE");
        let enum_type = enum_node.map(|node| verilog_name(&node.fields.name));
        Ok(Signal { name, is_input, fields, enum_type })
    }

    /// Lists the plain ports for a variable or a struct's member, unless it is unpacked.
    fn fields(&self, variable: Node<'a>, name: String, is_input: bool) -> Option<Vec<Port>> {
        let data_type = self.type_of(variable)?;
        if !is_packed_struct(data_type) {
            return Some(vec![Port { name, bits: self.bits(data_type)?, is_input }]);
        }
        let mut fields = Vec::new();
        for member in data_type.operands("membersp") {
            let name = format!("{name}.{}", verilog_name(&member.fields.name));
            fields.extend(self.fields(member, name, is_input)?);
        }
        Some(fields)
    }

    /// Counts the bits of a packed type.
    fn bits(&self, data_type: Node<'a>) -> Option<u32> {
        let fields = data_type.fields;
        let length = match fields.range.trim_matches(['[', ']']).split_once(':') {
            Some((high, low)) => width(high, low)?,
            None => 1,
        };
        let mut members =
            data_type.operands("membersp").map(|member| self.bits(self.type_of(member)?));
        match data_type.kind() {
            "BASICDTYPE" if !["real", "string"].contains(&fields.name.as_str()) => Some(length),
            "PACKARRAYDTYPE" | "ENUMDTYPE" => {
                length.checked_mul(self.bits(self.resolve(&fields.element_type)?)?)
            }
            "STRUCTDTYPE" if fields.packed => members.sum(),
            // All members of a packed union have the same width.
            "UNIONDTYPE" if fields.packed => members.next()?,
            _ => None,
        }
    }

    fn type_of(&self, variable: Node<'a>) -> Option<Node<'a>> {
        self.resolve(&variable.fields.data_type)
    }

    /// Finds the type at `address`, and follows its aliases.
    fn resolve(&self, address: &str) -> Option<Node<'a>> {
        let node = *self.nodes.get(address)?;
        let is_alias = ALIASES.contains(&node.kind()) && node.fields.data_type != address;
        if is_alias { self.type_of(node) } else { Some(node) }
    }
}

fn is_port(node: Node<'_>) -> bool {
    node.kind() == "VAR" && !["", "NONE"].contains(&node.fields.direction.as_str())
}

fn is_packed_struct(data_type: Node<'_>) -> bool {
    data_type.kind() == "STRUCTDTYPE" && data_type.fields.packed
}
