//! Opens the device `rtl`: Verilog cores under Verilator, on the virtual card.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use pqcha_runtime::{Error, Executor, Options};

use super::error::OpenError;
use super::handle::{Simulation, Target};
use super::setup::Setup;
use crate::cores::CoreFiles;
use crate::cores::manifest::Manifest;
use crate::cores::verilator::Tools;
use crate::simulation::{Conditions, Core, Repeats, rtl_card};

/// Opens a simulation with `instance_count` instances of each core of `setup`.
pub(super) fn open(
    setup: &Setup,
    options: Options,
    instance_count: usize,
) -> Result<Target, OpenError> {
    Ok(open_cores(cores_of(setup)?, setup, options, instance_count)?)
}

/// Opens a simulation of `cores`, under the conditions and with the waveform of `setup`.
pub(super) fn open_cores(
    cores: Vec<Arc<Core>>,
    setup: &Setup,
    mut options: Options,
    instance_count: usize,
) -> Result<Target, Error> {
    let pes: Vec<_> = cores.iter().map(|core| core.manifest.pe.clone()).collect();
    // A simulation's deadline is in cycles, and the simulator enforces it.
    options.deadline = Duration::MAX;
    // Each executor has a card of its own, since a card's conditions are fixed.
    let executor_under = |conditions: Conditions| -> Result<Executor, Error> {
        let card = rtl_card(&cores, conditions, instance_count)?;
        Ok(Executor::new(Arc::new(card), options.clone()).with_pes(pes.clone()))
    };

    let conditions = setup.conditions;
    // The waveform of a cross-checked call should show it under the user's conditions.
    let checked = if setup.waveform.is_some() { conditions } else { conditions.calm() };
    let repeating = |repeats| executor_under(Conditions { repeats: Some(repeats), ..checked });
    // Each of these calls is a start of its own, so that a difference is that of one call.
    let mut one_by_one = options.calling;
    one_by_one.batch = NonZeroUsize::MIN;

    let cross_checking = repeating(Repeats::All)?.with_calling(one_by_one);
    let stalling = repeating(Repeats::WithStalls)?.with_calling(one_by_one);
    let plain = executor_under(conditions)?;
    let simulation = Simulation { conditions, cross_checking, stalling, cores, options };
    Ok(Target::simulated(plain, simulation))
}

/// Reads the cores of `setup`. If the user has named a core or set a parameter, it builds them too,
/// so that a mistake there shows at once, unless `setup` defers that.
fn cores_of(setup: &Setup) -> Result<Vec<Arc<Core>>, OpenError> {
    let has_named_cores = !setup.cores.is_empty();
    let mut manifests = setup.manifests()?;
    if setup.beside_ours && has_named_cores {
        manifests.extend(Manifest::built_in()?);
    }
    make_ids_distinct(&mut manifests);

    let tools = Tools::find().map_err(Error::Device)?;
    let waveform = setup.waveform.clone();
    let cores = Core::from_manifests(
        manifests,
        tools,
        waveform,
        setup.coverage.clone(),
        setup.features(),
        &setup.tell_or_ignore(),
    );
    let has_parameters = !setup.parameters.is_empty();
    for core in &cores {
        if !setup.defers_build && (has_named_cores || has_parameters) {
            core.prepare()?;
        } else if has_parameters {
            // Elaborating the core finds a misspelt parameter, and takes no build.
            CoreFiles::find(&core.manifest)?;
        }
    }
    Ok(cores)
}

/// Gives the next free id to each core whose id is 0 or taken. In a simulation, an id only has to
/// tell the cores apart.
pub(super) fn make_ids_distinct(manifests: &mut [Manifest]) {
    let mut taken = vec![0];
    for manifest in manifests {
        while taken.contains(&manifest.pe.id) {
            manifest.pe.id = manifest.pe.id.wrapping_add(1);
        }
        taken.push(manifest.pe.id);
    }
}
