//! Runs a job on new instances under other conditions. A sound core gives the same result on all.

use pqcha_runtime::{Breach, Error};

use super::conditions::{BusError, Conditions, Direction, PowerUp};
use super::simulation::{Job, Run, Setting, Simulation};
use super::{Fault, fault};

const STALL_SEEDS: [u64; 3] = [1, 2, 3];
const POWER_UPS: [PowerUp; 2] = [PowerUp::Ones, PowerUp::Random(1)];

/// A difference is an [`Error::Hardware`].
pub(super) fn cross_check(
    setting: Setting,
    conditions: Conditions,
    job: &Job,
) -> Result<(), Error> {
    let calm = conditions.calm();
    let mut first = Simulation::new(setting, calm, None)?;
    let reference = first.run(job.clone()).map_err(Error::Hardware)?;
    first.linger().map_err(Error::Hardware)?;
    // Far more than stalls can add, and no wait for the whole deadline when one makes it hang.
    let calm = Conditions { max_cycles: Some(100_000 + 40 * reference.cycles.total), ..calm };

    for seed in STALL_SEEDS {
        let simulation = Simulation::new(setting, Conditions { stalls: Some(seed), ..calm }, None)?;
        if let Err(mut fault) = compare(setting, simulation, job.clone(), &reference) {
            fault.message = match fault.breach {
                Breach::Stalls => {
                    format!("the result depends on stalls: with --stalls {seed}, {}", fault.message)
                }
                _ => format!("with --stalls {seed}, {}", fault.message),
            };
            return Err(Error::Hardware(fault));
        }
    }
    for power_up in POWER_UPS {
        let simulation = Simulation::new(setting, Conditions { power_up, ..calm }, None)?;
        if let Err(mut fault) = compare(setting, simulation, job.clone(), &reference) {
            fault.breach = Breach::PowerUp;
            fault.message = format!(
                "a register or memory lacks a reset: with --power-up {power_up}, {}",
                fault.message
            );
            return Err(Error::Hardware(fault));
        }
    }
    match setting.manifest.on_bus_error {
        Some(promised) => check_bus_errors(setting, calm, job, &reference, promised),
        None => Ok(()),
    }
}

/// Fails unless the job returns `promised` when its first or its last read or write is refused.
fn check_bus_errors(
    setting: Setting,
    calm: Conditions,
    job: &Job,
    reference: &Run,
    promised: i32,
) -> Result<(), Error> {
    let cycles = &reference.cycles;
    for (direction, used) in [(Direction::Read, cycles.reads), (Direction::Write, cycles.writes)] {
        let ends = (1..=used.bursts).filter(|&burst| burst == 1 || burst == used.bursts);
        for error in ends.map(|burst| BusError { direction, burst }) {
            let conditions = Conditions { bus_error: Some(error), ..calm };
            let mut fault = match Simulation::new(setting, conditions, None)?.run(job.clone()) {
                Ok(run) if run.value as i32 == promised => continue,
                Ok(run) => {
                    let port = &setting.library.built.wiring.control.name;
                    let value = run.value as i32;
                    let message = format!("it returns {value}, and `on_bus_error` is {promised}");
                    let mut fault = fault(Breach::BusError, port, message);
                    fault.cycle = Some(run.cycles.total);
                    fault
                }
                Err(fault) => fault,
            };
            fault.message = format!("with --bus-error {error}, {}", fault.message);
            return Err(Error::Hardware(fault));
        }
    }
    Ok(())
}

fn compare(
    setting: Setting,
    mut simulation: Simulation,
    mut job: Job,
    reference: &Run,
) -> Result<(), Fault> {
    job.buffers.keep_log();
    let run = simulation.run(job)?;
    // Of a status only the low half counts.
    let is_status = setting.manifest.pe.functions.iter().any(|it| !it.returns.is_empty());
    let [ours, theirs] = [&run, reference]
        .map(|run| if is_status { i64::from(run.value as i32) } else { run.value as i64 });
    let (port, cycle, message) = match run.buffers.difference(&reference.buffers) {
        _ if ours != theirs && !setting.manifest.control.return_varies => {
            let port = &setting.library.built.wiring.control.name;
            (
                port.as_str(),
                None,
                format!(
                    "it returns {ours} in place of {theirs} (a timer needs `return_varies = true`)"
                ),
            )
        }
        Some(it) => match it.writer {
            Some((port, cycle)) => (
                simulation.writer(port),
                Some(cycle),
                format!("it writes another byte {} of `{}`", it.offset, it.name),
            ),
            None => ("", None, format!("it does not write byte {} of `{}`", it.offset, it.name)),
        },
        None => return Ok(()),
    };
    let mut fault = fault(Breach::Stalls, port, message);
    let since_start =
        cycle.zip(simulation.started).map(|(cycle, started)| cycle.saturating_sub(started));
    fault.cycle = since_start.or(Some(run.cycles.total));
    Err(fault)
}
