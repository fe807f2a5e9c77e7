//! The PEs of a virtual card that stands in for a bitstream.

use std::str::FromStr;
use std::sync::Arc;

use crate::card::{Builder, Card, CompiledKernel, Ending, HostedKernel, Memory};
use crate::cores::package::{self, ip_name};
use crate::cores::verilator::Tools;
use crate::driver::Driver;
use crate::kernel::host::HostProgram;
use crate::simulation::{Conditions, Core};
use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Error, Scheme, builtin_pes};

use crate::target::name::{BadName, builtin};
use crate::target::open::{OpenError, Setup};

/// `NAME[:COUNT][@ID]`: instances of a built-in PE, or of each PE of a scheme. An id replaces the PE's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pes: Vec<&'static PeSpec>,
    count: u16,
    id: Option<u32>,
}

impl FromStr for Placement {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        fn split<T: FromStr + PartialOrd + Default>(
            text: &str,
            mark: char,
        ) -> Result<(&str, Option<T>), BadName> {
            let Some((rest, number)) = text.rsplit_once(mark) else { return Ok((text, None)) };
            let bad =
                || BadName(format!("{number:?} is no count or id; expected NAME[:COUNT][@ID]"));
            Ok((
                rest,
                Some(number.parse().ok().filter(|number| *number > T::default()).ok_or_else(bad)?),
            ))
        }
        let (rest, id) = split(text, '@')?;
        let (name, count) = split(rest, ':')?;
        let pes = match name.parse::<Scheme>() {
            Ok(_) if id.is_some() => {
                return Err(BadName("an id is for one PE, not for a scheme".into()));
            }
            Ok(scheme) => {
                builtin_pes().iter().filter(|pe| pe.functions[0].scheme == Some(scheme)).collect()
            }
            Err(_) => vec![builtin(name)?],
        };
        Ok(Self { pes, count: count.unwrap_or(1), id })
    }
}

/// What the card holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Composition {
    /// With none, two instances of each built-in PE.
    pub placements: Vec<Placement>,
    /// Names of PEs that never interrupt, to try a program's deadlines.
    pub hanging: Vec<String>,
}

impl Composition {
    /// Serves the card behind TaPaSCo's driver calls. `report` hears of faults.
    pub fn serve(&self, report: fn(&str)) -> Result<Driver, Error> {
        let all = [Placement { pes: builtin_pes().iter().collect(), count: 2, id: None }];
        let placements = if self.placements.is_empty() { &all } else { &self.placements[..] };
        self.start(placed(placements), report)
    }

    /// The same with `instances` of each core and kernel of `setup`, and only those of our PEs that
    /// are placed.
    #[doc(hidden)]
    pub fn serve_with(
        &self,
        setup: &Setup,
        instances: usize,
        report: fn(&str),
    ) -> Result<Driver, OpenError> {
        let mut slots = placed(&self.placements);
        let (kernels, cores) = setup.split();
        let has_options = setup.preset.is_some()
            || !setup.parameters.is_empty()
            || setup.conditions != Conditions::default();
        if has_options && cores.cores.is_empty() {
            let cause = "--preset, --parameter and --stalls need a Verilog core";
            return Err(OpenError::Input(cause.into()));
        }
        let mut add = |pe: &PeSpec, content| {
            slots.push(Slot { id: pe.id, name: pe.name.clone(), count: instances, content });
        };
        for program in HostProgram::compile_all(kernels.kernels()?)?.into_iter().map(Arc::new) {
            add(&program.pe, Content::Compiled(Arc::clone(&program)));
        }
        if !cores.cores.is_empty() {
            let manifests = cores.manifests()?;
            manifests.iter().try_for_each(|manifest| manifest.for_tapasco().map(drop))?;
            let tools = Tools::find().map_err(Error::Device)?;
            for core in Core::all(manifests, tools, None, &setup.listener()) {
                core.prepare_for_card()?;
                add(&core.manifest.pe, Content::Simulated(Arc::clone(&core), setup.conditions));
            }
        }
        Ok(self.start(slots, report)?)
    }

    fn start(&self, slots: Vec<Slot>, report: fn(&str)) -> Result<Driver, Error> {
        let slots = merged(slots)?;
        let is = |name: &String, slot: &Slot| name.eq_ignore_ascii_case(&slot.name);
        let is_absent = |name: &&String| !slots.iter().any(|slot| is(name, slot));
        if let Some(name) = self.hanging.iter().find(is_absent) {
            let cause = format!("{name:?} cannot hang: the card has no such PE");
            return Err(Error::InvalidCall(cause));
        }
        let card = slots.iter().fold(Card::builder(), |card, slot| {
            slot.add_to(card, self.hanging.iter().any(|name| is(name, slot)))
        });
        Driver::start(card, report)
    }
}

/// The instances with one id.
struct Slot {
    id: u32,
    name: String,
    count: usize,
    content: Content,
}

enum Content {
    BuiltIn(HostedKernel),
    Compiled(Arc<HostProgram>),
    Simulated(Arc<Core>, Conditions),
}

impl Slot {
    fn add_to(&self, card: Builder, hangs: bool) -> Builder {
        let Self { id, count, .. } = *self;
        let name = match &self.content {
            Content::Simulated(core, _) => package::full_name(&ip_name(&core.manifest, None)),
            _ => self.name.clone(),
        };
        match &self.content {
            _ if hangs => card.pe(id, &name, vec![|_: &[u64], _: &Memory| Ok(Ending::Hang); count]),
            Content::BuiltIn(kernel) => card.pe(id, &name, vec![*kernel; count]),
            Content::Compiled(program) => {
                card.pe(id, &name, (0..count).map(|_| CompiledKernel::new(Arc::clone(program))))
            }
            Content::Simulated(core, conditions) => card.core(&name, core, *conditions, count),
        }
    }
}

fn placed(placements: &[Placement]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for placement in placements {
        slots.extend(placement.pes.iter().filter_map(|pe| {
            Some(Slot {
                id: placement.id.unwrap_or(pe.id),
                name: pe.name.clone(),
                count: placement.count.into(),
                content: Content::BuiltIn(HostedKernel::new(pe.id)?),
            })
        }));
    }
    slots
}

/// One slot for each id. Only the placements of one built-in PE may share one.
fn merged(slots: Vec<Slot>) -> Result<Vec<Slot>, Error> {
    let mut merged: Vec<Slot> = Vec::new();
    for slot in slots {
        match merged.iter_mut().find(|first| first.id == slot.id) {
            None => merged.push(slot),
            Some(first)
                if first.name == slot.name && matches!(slot.content, Content::BuiltIn(_)) =>
            {
                first.count += slot.count;
            }
            Some(first) => {
                return Err(Error::InvalidCall(format!(
                    "`{}` and `{}` both have the id {}",
                    first.name, slot.name, slot.id
                )));
            }
        }
    }
    Ok(merged)
}
