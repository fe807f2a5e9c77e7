//! Fills the virtual card that stands in for a bitstream under `pqcha exec`.

use std::sync::Arc;

use pqcha_runtime::{Error, builtin_pes};

use super::error::OpenError;
use super::placement::Placement;
use super::setup::Setup;
use crate::card::{Builder, Card, CompiledKernel, Ending, HostedKernel, Memory};
use crate::cores::verilator::Tools;
use crate::cores::{adapter, package};
use crate::driver::Driver;
use crate::kernel::host::HostProgram;
use crate::simulation::{self, Conditions, Core};

/// A card for which nothing is placed has this many instances of each built-in PE.
const DEFAULT_INSTANCES: u16 = 2;

/// The built-in PEs on a card that is served behind TaPaSCo's driver calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Composition {
    /// The built-in PEs that the card holds.
    pub placements: Vec<Placement>,
    /// The names of PEs that never interrupt. They let a user try a program's deadlines.
    pub hanging: Vec<String>,
}

impl Composition {
    /// Serves the card. If nothing is placed, it holds two instances of each built-in PE. `report` is
    /// told of faults, which a host program sees only as a hang.
    pub fn serve(&self, report: fn(&str)) -> Result<Driver, Error> {
        if self.placements.is_empty() {
            let pes = builtin_pes().iter().collect();
            let all = Placement { pes, count: DEFAULT_INSTANCES, id: None };
            return self.start(builtin_slots(&[all]), report);
        }
        self.start(builtin_slots(&self.placements), report)
    }

    /// Serves a card with `instances` instances of each core and kernel of `setup`. Of the built-in
    /// PEs, it holds only those that are placed. `report` is told of faults.
    pub fn serve_with(
        &self,
        setup: &Setup,
        instances: usize,
        report: fn(&str),
    ) -> Result<Driver, OpenError> {
        let has_verilog_options = setup.preset.is_some()
            || !setup.parameters.is_empty()
            || setup.conditions != Conditions::default();
        if has_verilog_options && !setup.has_verilog() {
            let cause = "--preset, --parameter and --stalls need a Verilog core";
            return Err(OpenError::Input(cause.into()));
        }
        let mut slots = builtin_slots(&self.placements);
        slots.extend(kernel_slots(setup, instances)?);
        if setup.has_verilog() {
            slots.extend(verilog_slots(setup, instances)?);
        }
        Ok(self.start(slots, report)?)
    }

    fn start(&self, slots: Vec<Slot>, report: fn(&str)) -> Result<Driver, Error> {
        let slots = merge_by_id(slots)?;
        for name in &self.hanging {
            if !slots.iter().any(|slot| slot.is_called(name)) {
                let cause = format!("{name:?} cannot hang: the card has no such PE");
                return Err(Error::InvalidCall(cause));
            }
        }
        let mut card = Card::builder();
        for slot in &slots {
            let hangs = self.hanging.iter().any(|name| slot.is_called(name));
            card = if hangs { slot.add_hanging_to(card) } else { slot.add_to(card) };
        }
        Driver::start(card, report)
    }
}

/// The instances of one PE.
struct Slot {
    id: u32,
    /// The name by which the user knows the PE.
    name: String,
    count: usize,
    content: Content,
}

/// What the instances of a PE run.
enum Content {
    BuiltIn(HostedKernel),
    UserKernel(Arc<HostProgram>),
    Verilog(Arc<Core>, Conditions),
}

impl Slot {
    fn is_called(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Returns the name that the card states for the PE. A Verilog core has that of its packaged IP.
    fn name_on_card(&self) -> String {
        match &self.content {
            Content::Verilog(core, _) => {
                package::full_name(&package::ip_name(&core.manifest, None))
            }
            _ => self.name.clone(),
        }
    }

    fn add_to(&self, card: Builder) -> Builder {
        let name = self.name_on_card();
        match &self.content {
            Content::BuiltIn(kernel) => card.pe(self.id, &name, vec![*kernel; self.count]),
            Content::UserKernel(program) => {
                let instances = (0..self.count).map(|_| CompiledKernel::new(Arc::clone(program)));
                card.pe(self.id, &name, instances)
            }
            Content::Verilog(core, conditions) => {
                let factories = simulation::logic_factories(core, *conditions, self.count);
                card.pe_from_factories(self.id, &name, factories)
            }
        }
    }

    /// Adds instances that have the PE's id and name, and never end a job.
    fn add_hanging_to(&self, card: Builder) -> Builder {
        let hang = |_arguments: &[u64], _memory: &Memory| Ok(Ending::Hang);
        card.pe(self.id, &self.name_on_card(), vec![hang; self.count])
    }
}

fn builtin_slots(placements: &[Placement]) -> Vec<Slot> {
    let mut slots = Vec::new();
    for placement in placements {
        for pe in &placement.pes {
            let Some(kernel) = HostedKernel::new(pe.id) else { continue };
            slots.push(Slot {
                id: placement.id.unwrap_or(pe.id),
                name: pe.name.clone(),
                count: placement.count.into(),
                content: Content::BuiltIn(kernel),
            });
        }
    }
    slots
}

/// Compiles the HLS kernels of `setup`, and makes a slot of `count` instances for each.
fn kernel_slots(setup: &Setup, count: usize) -> Result<Vec<Slot>, OpenError> {
    let mut slots = Vec::new();
    for program in HostProgram::compile_all(setup.kernels()?)? {
        let id = program.pe.id;
        let name = program.pe.name.clone();
        slots.push(Slot { id, name, count, content: Content::UserKernel(Arc::new(program)) });
    }
    Ok(slots)
}

/// Builds the Verilog cores of `setup`, and makes a slot of `count` instances for each. It refuses a
/// core that a real card could not hold.
fn verilog_slots(setup: &Setup, count: usize) -> Result<Vec<Slot>, OpenError> {
    let mut manifests = setup.verilog_manifests()?;
    for manifest in &mut manifests {
        if manifest.needs_adapter() {
            *manifest = adapter::adapted(manifest)?;
            let name = &manifest.pe.name;
            setup.tell_or_ignore()(&format!(
                "{name} stands behind the adapter that `export` gives it"
            ));
        }
        manifest.for_tapasco()?;
    }
    let tools = Tools::find().map_err(Error::Device)?;
    let mut slots = Vec::new();
    for core in Core::from_manifests(
        manifests,
        tools,
        None,
        None,
        setup.features(),
        &setup.tell_or_ignore(),
    ) {
        core.prepare_for_card()?;
        let id = core.manifest.pe.id;
        let name = core.manifest.pe.name.clone();
        slots.push(Slot { id, name, count, content: Content::Verilog(core, setup.conditions) });
    }
    Ok(slots)
}

/// Leaves one slot for each id. Only placements of the same built-in PE may share an id, and their
/// counts add up.
fn merge_by_id(slots: Vec<Slot>) -> Result<Vec<Slot>, Error> {
    let mut merged: Vec<Slot> = Vec::new();
    for slot in slots {
        let Some(earlier) = merged.iter_mut().find(|earlier| earlier.id == slot.id) else {
            merged.push(slot);
            continue;
        };
        let is_same_builtin =
            earlier.name == slot.name && matches!(slot.content, Content::BuiltIn(_));
        if !is_same_builtin {
            let cause =
                format!("`{}` and `{}` both have the id {}", earlier.name, slot.name, slot.id);
            return Err(Error::InvalidCall(cause));
        }
        earlier.count += slot.count;
    }
    Ok(merged)
}
