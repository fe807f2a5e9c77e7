//! The core that an adapter is generated for, with its channels, its pins and its steps.

use std::collections::BTreeMap;
use std::ops::Range;

use pqcha_runtime::spec::Function;
use pqcha_system::FileError;

use super::registers;
use crate::cores::manifest::Manifest;
use crate::cores::manifest::steps::{ChannelSpec, PinName, Program};
use crate::cores::port::Port;
use crate::cores::wiring::{ChannelWiring, Wiring};
use crate::ports::Wire;

pub(super) struct Subject<'a> {
    pub manifest: &'a Manifest,
    pub ports: &'a [Port],
    pub wiring: &'a Wiring,
    pub channels: Vec<(ChannelSpec, ChannelWiring)>,
    /// The pins that steps name.
    pub pins: BTreeMap<PinName, Wire>,
    /// The functions that the adapter offers, in the order of its selector.
    pub functions: Vec<(&'a Function, Program)>,
}

impl<'a> Subject<'a> {
    pub fn new(manifest: &'a Manifest, ports: &'a [Port], wiring: &'a Wiring) -> Self {
        let mut subject = Self {
            manifest,
            ports,
            wiring,
            channels: Vec::new(),
            pins: BTreeMap::new(),
            functions: Vec::new(),
        };
        if let Some(script) = &manifest.script {
            subject.channels =
                script.channels.iter().cloned().zip(wiring.script.channels.clone()).collect();
            subject.pins = wiring.script.pins.clone();
            for (index, function) in manifest.adapted_functions() {
                subject.functions.push((function, script.programs[index].clone()));
            }
        } else {
            let kernel = registers::Kernel::new(&manifest.control, ports, wiring);
            for (_, function) in manifest.adapted_functions() {
                subject.functions.push((function, kernel.program(function)));
            }
            subject.pins.extend(kernel.interrupt);
            subject.channels.push(kernel.channel);
        }
        subject
    }

    /// Makes an error on the line of `span`. A step that no manifest has written has an empty span.
    pub fn error(&self, span: &Range<usize>, cause: impl Into<String>) -> FileError {
        self.manifest.error(Some(span.clone()).filter(|span| !span.is_empty()), cause)
    }
}
