//! Finds the ports that belong to no bus: clocks, resets, the interrupt, the profile, the ties and the
//! random inputs.

use std::collections::BTreeSet;

use pqcha_system::FileError;
use pqcha_system::settings::{Spanned, suggestion};

use super::names::{is_active_high_reset, is_clock, is_interrupt, is_reset};
use crate::cores::manifest::{Level, Manifest};
use crate::cores::port::Port;

/// A kind of one-bit port that is known by its name.
struct PinKind {
    /// The key of `[ports]` that names such a port. Messages call it by the same word.
    key: &'static str,
    direction: Direction,
    /// Tells whether a port's name is a usual one for this kind.
    is_usual_name: fn(&str) -> bool,
    /// What ends the advice for a core that has no such port.
    further_advice: &'static str,
}

const CLOCK: PinKind = PinKind {
    key: "clock",
    direction: Direction::Input,
    is_usual_name: is_clock,
    further_advice: "",
};

const RESET: PinKind = PinKind {
    key: "reset",
    direction: Direction::Input,
    is_usual_name: is_reset,
    further_advice: "",
};

const INTERRUPT: PinKind = PinKind {
    key: "interrupt",
    direction: Direction::Output,
    is_usual_name: is_interrupt,
    further_advice: ", or set `poll = true` if there is none",
};

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Input,
    Output,
}

impl Direction {
    fn of(port: &Port) -> Self {
        if port.is_input { Self::Input } else { Self::Output }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
        }
    }
}

/// Hands out the ports of a top module by their indices. A port that has been taken for one purpose
/// is not found by its name for another.
pub(super) struct PinFinder<'a> {
    ports: &'a [Port],
    manifest: &'a Manifest,
    taken: BTreeSet<usize>,
}

impl<'a> PinFinder<'a> {
    pub fn new(ports: &'a [Port], manifest: &'a Manifest, taken: BTreeSet<usize>) -> Self {
        Self { ports, manifest, taken }
    }

    /// Finds the output that the manifest's profile names, which must have one bit for each unit.
    pub fn profile(&self) -> Result<Option<usize>, FileError> {
        let Some(profile) = &self.manifest.profile else { return Ok(None) };
        let name = &profile.port;
        let port = self.named_port(name, Direction::Output)?;
        let bits = self.ports[port].bits;
        let units = profile.units.len();
        if bits as usize != units {
            let cause = format!("`{name}` has {bits} bits, and the profile names {units} units");
            return Err(self.manifest.error(Some(name.span()), cause));
        }
        Ok(Some(port))
    }

    /// Takes each input that the manifest ties to a constant, with that constant.
    pub fn take_ties(&mut self) -> Result<Vec<(usize, u64)>, FileError> {
        let mut ties = Vec::new();
        for (name, &value) in &self.manifest.ports().tie {
            let port = self.named_port(name, Direction::Input)?;
            self.taken.insert(port);
            ties.push((port, value));
        }
        Ok(ties)
    }

    /// Takes each input that the manifest feeds with random bits. Nothing else may drive it.
    pub fn take_random_inputs(&mut self) -> Result<Vec<usize>, FileError> {
        let mut inputs = Vec::new();
        for name in &self.manifest.ports().random {
            let port = self.named_port(name, Direction::Input)?;
            if !self.taken.insert(port) {
                let cause = format!("`{name}` cannot be random, since something else drives it");
                return Err(self.manifest.error(Some(name.span()), cause));
            }
            inputs.push(port);
        }
        Ok(inputs)
    }

    /// Takes the clocks, of which there must be at least one.
    pub fn take_clocks(&mut self) -> Result<Vec<usize>, FileError> {
        self.take(&CLOCK, self.manifest.ports().clock.as_ref())
    }

    /// Takes the resets, each with whether it is active high. Only a core with steps may have none.
    /// A reset is active low if neither the manifest nor its name tells its level.
    pub fn take_resets(&mut self) -> Result<Vec<(usize, bool)>, FileError> {
        let keys = self.manifest.ports();
        let mut resets = Vec::new();
        let has_usual_name =
            self.free_ports(Direction::Input).any(|(_, port)| is_reset(&port.name));
        if self.manifest.script.is_some() && keys.reset.is_none() && !has_usual_name {
            return Ok(resets);
        }
        for port in self.take(&RESET, keys.reset.as_ref())? {
            let is_active_high = match keys.reset_active {
                Some(level) => level == Level::High,
                None => is_active_high_reset(&self.ports[port].name).unwrap_or(false),
            };
            resets.push((port, is_active_high));
        }
        Ok(resets)
    }

    /// Takes the one interrupt, unless the core is polled or has steps.
    pub fn take_interrupt(&mut self) -> Result<Option<usize>, FileError> {
        if self.manifest.control.polls || self.manifest.script.is_some() {
            return Ok(None);
        }
        let found = self.take(&INTERRUPT, self.manifest.ports().interrupt.as_ref())?;
        if let [first, second, ..] = found[..] {
            let first = &self.ports[first].name;
            let second = &self.ports[second].name;
            let cause = format!("both `{first}` and `{second}` look like the interrupt");
            let advice = "name it with `interrupt = \"...\"` in [ports]";
            return Err(self.manifest.error(None, cause).advise(advice));
        }
        Ok(found.first().copied())
    }

    /// Lists the names of the inputs that have not been taken.
    pub fn remaining_inputs(&self) -> Vec<String> {
        self.free_ports(Direction::Input).map(|(_, port)| port.name.clone()).collect()
    }

    /// Takes the port that the manifest has `named`, or else every free one-bit port whose name is
    /// usual for `kind`. Fails if there is none.
    fn take(
        &mut self,
        kind: &PinKind,
        named: Option<&Spanned<String>>,
    ) -> Result<Vec<usize>, FileError> {
        let found = match named {
            Some(name) => vec![self.named_port(name, kind.direction)?],
            None => self
                .free_ports(kind.direction)
                .filter(|(_, port)| port.bits == 1 && (kind.is_usual_name)(&port.name))
                .map(|(index, _)| index)
                .collect(),
        };
        if found.is_empty() {
            let PinKind { key, further_advice, .. } = kind;
            let cause = format!("no port of the top module looks like its {key}");
            let advice = format!("name it with `{key} = \"...\"` in [ports]{further_advice}");
            return Err(self.manifest.error(None, cause).advise(advice));
        }
        self.taken.extend(&found);
        Ok(found)
    }

    /// Finds the port that the manifest calls `name`, whether or not it has been taken.
    fn named_port(&self, name: &Spanned<String>, direction: Direction) -> Result<usize, FileError> {
        for (index, port) in self.ports_of(direction) {
            if port.name == *name.get_ref() {
                return Ok(index);
            }
        }
        let cause = format!("the top module has no {} `{name}`", direction.name());
        let mut error = self.manifest.error(Some(name.span()), cause);
        let known_names = self.ports_of(direction).map(|(_, port)| port.name.as_str());
        error.hint = suggestion(name.get_ref(), known_names);
        Err(error)
    }

    fn ports_of(&self, direction: Direction) -> impl Iterator<Item = (usize, &Port)> {
        self.ports.iter().enumerate().filter(move |(_, port)| Direction::of(port) == direction)
    }

    fn free_ports(&self, direction: Direction) -> impl Iterator<Item = (usize, &Port)> {
        self.ports_of(direction).filter(|(index, _)| !self.taken.contains(index))
    }
}
