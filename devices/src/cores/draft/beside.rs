//! Finds the modules that belong beside the top, such as memories behind an interface port.

use super::hierarchy::{is_testbench, reached_from};
use crate::cores::sources::{Source, listed_ports};

/// A module that the top does not use, and that has an interface port like one of the top's.
pub(super) struct Beside {
    pub module: String,
    /// The index of its source among those in which it was found.
    pub source: usize,
}

impl Beside {
    /// Finds the module for each interface port of `top` that has just one. `top_index` is the index of
    /// the top's source.
    pub fn find(sources: &[Source], top: &str, top_index: usize) -> Vec<Self> {
        let mut ports = listed_ports(&sources[top_index].text, top);
        ports.retain(|port| port.interface.is_some());
        if ports.is_empty() {
            return Vec::new();
        }
        let below_top = reached_from(sources, vec![top_index]);
        let mut spare = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            // A module that uses the top is a wrapper, which passes the port on.
            if !below_top.contains(&index) && !is_testbench(source) && !source.words.contains(top) {
                spare.extend(source.modules.iter().map(|module| (index, module)));
            }
        }

        let mut found: Vec<Self> = Vec::new();
        for port in &ports {
            let has_port = |(index, module): &&(usize, &String)| {
                listed_ports(&sources[*index].text, module).contains(port)
            };
            if let [&(source, module)] = spare.iter().filter(has_port).collect::<Vec<_>>()[..]
                && found.iter().all(|known| known.module != *module)
            {
                found.push(Self { module: module.clone(), source });
            }
        }
        found
    }
}
