//! Works out the instances that a wrapper holds, and which interfaces join them.

use pqcha_system::FileError;

use super::declarations::{Declarations, InterfacePort};
use crate::cores::declared::tokens;
use crate::cores::manifest::{Beside, Configured, Design, Manifest};
use crate::cores::sources::without_comments;
use crate::cores::verilator::preprocessed::Preprocessed;

/// The name of the top module's instance.
const TOP_INSTANCE: &str = "pqcha_top";

/// Returns what the Verilog calls the instance `name`. Under that very name, its signals would collide
/// with the ports `name.signal` once Yosys has flattened the wrapper.
pub(super) fn label(name: &str) -> String {
    format!("u_{name}")
}

/// An instance of a module or an interface.
pub(super) struct Instance {
    pub module: String,
    pub name: String,
    /// The name of each parameter that is set, and its value as Verilog text.
    pub parameters: Vec<(String, String)>,
    /// The module's interface ports. Each is connected to the interface of the same name.
    pub interface_ports: Vec<InterfacePort>,
}

/// All instances of a wrapper.
pub(super) struct Plan {
    pub top: Instance,
    pub beside: Vec<Instance>,
    pub interfaces: Vec<Instance>,
    /// Whether a port of the top module has a type that may be a struct.
    pub has_named_types: bool,
}

impl Plan {
    /// Makes the plan for `design`, whose preprocessed text is `text`. Returns `None` if that lacks the
    /// top module.
    pub fn new(
        manifest: &Manifest,
        design: &Design,
        text: &Preprocessed,
        beside: &[Beside],
        configured_interfaces: &[Configured],
    ) -> Result<Option<Self>, FileError> {
        let lines: Vec<_> = text.lines.iter().map(|line| line.text).collect();
        let code = without_comments(&lines.join("\n"));
        let tokens = tokens(&code);
        let Some(declared) = Declarations::of(&design.top, &tokens) else { return Ok(None) };
        let mut plan = Self {
            top: Instance {
                module: design.top.clone(),
                name: TOP_INSTANCE.into(),
                parameters: design.parameters.clone(),
                interface_ports: declared.interfaces,
            },
            beside: Vec::new(),
            interfaces: Vec::new(),
            has_named_types: declared.has_named_types,
        };
        for module in beside {
            let span = Some(module.instance.span.clone());
            plan.add_beside(module, &tokens).map_err(|cause| manifest.error(span, cause))?;
        }
        plan.interfaces = plan.needed_interfaces().map_err(|cause| manifest.error(None, cause))?;

        for Configured { name, parameters, span } in configured_interfaces {
            let Some(interface) = plan.interfaces.iter_mut().find(|known| known.name == *name)
            else {
                let cause = format!("{} has no interface port `{name}`", design.top);
                return Err(manifest.error(Some(span.clone()), cause));
            };
            interface.parameters.clone_from(parameters);
        }
        Ok(Some(plan))
    }

    /// Tells whether a wrapper is needed, whatever the types of the ports turn out to be.
    pub fn is_certain(&self) -> bool {
        !self.interfaces.is_empty()
    }

    /// Lists the top module, and then those beside it.
    pub fn modules(&self) -> impl Iterator<Item = &Instance> {
        std::iter::once(&self.top).chain(&self.beside)
    }

    /// Lists the ports that are connected to the interface called `name`.
    pub fn ports_on(&self, name: &str) -> Vec<&InterfacePort> {
        let ports = self.modules().flat_map(|module| &module.interface_ports);
        ports.filter(|port| port.name == name).collect()
    }

    fn add_beside(&mut self, beside: &Beside, tokens: &[&str]) -> Result<(), String> {
        let module = &beside.module;
        let Some(declared) = Declarations::of(module, tokens) else {
            return Err(format!("the sources have no module `{module}`"));
        };
        let is_shared = |port: &InterfacePort| {
            self.top.interface_ports.iter().any(|of_top| of_top.name == port.name)
        };
        if !declared.interfaces.iter().any(is_shared) {
            let top = &self.top.module;
            return Err(format!("{module} and {top} have no interface port of the same name"));
        }
        self.beside.push(Instance {
            module: module.clone(),
            name: beside.instance.name.clone(),
            parameters: beside.instance.parameters.clone(),
            interface_ports: declared.interfaces,
        });
        Ok(())
    }

    /// Lists one interface for each name of an interface port.
    fn needed_interfaces(&self) -> Result<Vec<Instance>, String> {
        let mut interfaces: Vec<Instance> = Vec::new();
        for port in self.modules().flat_map(|module| &module.interface_ports) {
            let InterfacePort { name, interface, .. } = port;
            if port.is_array || interface == "interface" {
                return Err(format!(
                    "the port `{name}` is an array of interfaces or a generic one, which needs a \
                     wrapper of your own"
                ));
            }
            if interfaces.iter().all(|known| known.name != *name) {
                interfaces.push(Instance {
                    module: interface.clone(),
                    name: name.clone(),
                    parameters: Vec::new(),
                    interface_ports: Vec::new(),
                });
            }
        }
        Ok(interfaces)
    }
}
