//! Runs a job on new instances under other conditions. A sound core gives the same result on all.

use pqcha_runtime::{Breach, Error};

use super::buffers::Difference;
use super::conditions::{Addresses, BusError, Conditions, PowerUp, Repeats};
use super::job::{FinishedJob, Job};
use super::simulator::{Dut, Simulator};
use crate::ports::{Direction, Fault, fault_in_cycle};

const STALL_SEEDS: [u64; 3] = [1, 2, 3];
const POWER_UPS: [PowerUp; 2] = [PowerUp::Ones, PowerUp::Random(1)];

// Every further run may take this many times the cycles of the calm run, and the extra cycles on top.
// That is far more than stalls can add, and a core that hangs does not use up the whole cycle limit.
const SLOWDOWN_LIMIT: u64 = 40;
const EXTRA_CYCLES: u64 = 100_000;

/// Runs `job` calmly: without stalls or bus errors, on an instance that has powered up with zeros.
/// Then it compares runs at other addresses, with stalls, and from other power-up states with that.
/// If the manifest says how the core answers a bus error, it checks that too. With
/// [`Repeats::WithStalls`], there is only one further run.
///
/// # Errors
/// A difference, like any other fault of the core, is an [`Error::Hardware`].
pub(super) fn cross_check(dut: Dut, conditions: Conditions, job: &Job) -> Result<(), Error> {
    let mut calm = conditions.calm();
    let mut simulator = Simulator::new(dut, calm, None)?;
    let calm_run = simulator.run(job.clone()).map_err(Error::Hardware)?;
    simulator.check_stays_idle().map_err(Error::Hardware)?;
    calm.max_cycles = Some(SLOWDOWN_LIMIT * calm_run.cycles.total + EXTRA_CYCLES);

    let check = CrossCheck { dut, interface: Interface::of(dut), calm, job, calm_run };
    if conditions.repeats == Some(Repeats::WithStalls) {
        return check.with_stalls(STALL_SEEDS[0]);
    }
    if check.interface.takes_addresses {
        for addresses in Addresses::ALL {
            check.with_addresses(addresses)?;
        }
    }
    for seed in STALL_SEEDS {
        check.with_stalls(seed)?;
    }
    for power_up in POWER_UPS {
        check.with_power_up(power_up)?;
    }
    if let Some(promised) = dut.manifest.on_bus_error {
        for bus_error in check.first_and_last_bursts() {
            check.with_bus_error(bus_error, promised)?;
        }
    }
    Ok(())
}

/// All in which the check of a core with steps differs from that of a TaPaSCo PE.
struct Interface<'a> {
    /// Whether the core learns where its buffers lie.
    takes_addresses: bool,
    /// The port that is to blame for a wrong return value.
    control_port: Option<&'a str>,
    /// What a fault under stalls ends with.
    advice_on_stalls: &'static str,
    /// What the core has done about a byte that differs, and that no master has written.
    without_a_write: &'static str,
}

impl<'a> Interface<'a> {
    fn of(dut: Dut<'a>) -> Self {
        let wiring = &dut.library.built().wiring;
        match dut.manifest.script {
            Some(_) => Self {
                takes_addresses: !wiring.masters.is_empty(),
                control_port: None,
                advice_on_stalls: " (a channel that is meant to take no stalls needs `stalls = false`)",
                without_a_write: "gives a different value for",
            },
            None => Self {
                takes_addresses: true,
                control_port: Some(&wiring.control.name),
                advice_on_stalls: "",
                without_a_write: "does not write",
            },
        }
    }
}

struct CrossCheck<'a> {
    dut: Dut<'a>,
    interface: Interface<'a>,
    /// The conditions in which each run changes one thing.
    calm: Conditions,
    job: &'a Job,
    /// The outcome of the job under the calm conditions.
    calm_run: FinishedJob,
}

impl CrossCheck<'_> {
    fn with_addresses(&self, addresses: Addresses) -> Result<(), Error> {
        let conditions = Conditions { addresses: Some(addresses), ..self.calm };
        let simulator = Simulator::new(self.dut, conditions, None)?;
        let Err(mut fault) = self.run_and_compare(simulator, Breach::Addresses) else {
            return Ok(());
        };
        // A burst across a page is wrong wherever the page lies. Any other fault comes from the address.
        let mut advice = "";
        if fault.breach != Breach::Burst {
            fault.breach = Breach::Addresses;
            advice = " (a core that is meant to keep fewer bits than its ports have needs `address_bits`)";
        }
        fault.message = format!("with --addresses {addresses}, {}{advice}", fault.message);
        Err(Error::Hardware(fault))
    }

    fn with_stalls(&self, seed: u64) -> Result<(), Error> {
        let conditions = Conditions { stalls: Some(seed), ..self.calm };
        let simulator = Simulator::new(self.dut, conditions, None)?;
        let Err(mut fault) = self.run_and_compare(simulator, Breach::Stalls) else { return Ok(()) };
        fault.message = format!("with --stalls {seed}, {}", fault.message);
        if fault.breach == Breach::Stalls {
            fault.message = format!("the result depends on stalls: {}", fault.message);
        }
        fault.message += self.interface.advice_on_stalls;
        Err(Error::Hardware(fault))
    }

    fn with_power_up(&self, power_up: PowerUp) -> Result<(), Error> {
        let conditions = Conditions { power_up, ..self.calm };
        let simulator = Simulator::new(self.dut, conditions, None)?;
        let Err(mut fault) = self.run_and_compare(simulator, Breach::PowerUp) else {
            return Ok(());
        };
        // The calm run was sound, so any fault of this run comes from the power-up state.
        fault.breach = Breach::PowerUp;
        fault.message = format!(
            "a register or memory lacks a reset: with --power-up {power_up}, {}",
            fault.message
        );
        Err(Error::Hardware(fault))
    }

    /// Lists an error in the job's first and in its last burst, for each direction.
    fn first_and_last_bursts(&self) -> Vec<BusError> {
        let cycles = &self.calm_run.cycles;
        let mut errors = Vec::new();
        for (direction, used) in
            [(Direction::Read, cycles.reads), (Direction::Write, cycles.writes)]
        {
            if used.bursts >= 1 {
                errors.push(BusError { direction, burst: 1 });
            }
            if used.bursts >= 2 {
                errors.push(BusError { direction, burst: used.bursts });
            }
        }
        errors
    }

    /// Fails unless the job returns `promised` when it meets `bus_error`.
    fn with_bus_error(&self, bus_error: BusError, promised: i32) -> Result<(), Error> {
        let conditions = Conditions { bus_error: Some(bus_error), ..self.calm };
        let mut simulator = Simulator::new(self.dut, conditions, None)?;
        let mut fault = match simulator.run(self.job.clone()) {
            Ok(finished) => {
                let status = finished.return_value as i32;
                if status == promised {
                    return Ok(());
                }
                let message = format!("it returns {status}, and `on_bus_error` is {promised}");
                let port = self.interface.control_port;
                fault_in_cycle(Breach::BusError, port, finished.cycles.total, message)
            }
            Err(fault) => fault,
        };
        fault.message = format!("with --bus-error {bus_error}, {}", fault.message);
        Err(Error::Hardware(fault))
    }

    /// Runs the job on `simulator`. A result other than the calm run's is a fault of the kind `breach`.
    fn run_and_compare(&self, mut simulator: Simulator, breach: Breach) -> Result<(), Fault> {
        let mut job = self.job.clone();
        job.buffers.log_writes();
        let finished = simulator.run(job)?;
        let last_cycle = finished.cycles.total;

        let actual = self.significant_return(&finished);
        let expected = self.significant_return(&self.calm_run);
        if actual != expected && !self.dut.manifest.control.return_varies {
            let message = format!(
                "it returns {actual} in place of {expected} (a timer needs `return_varies = true`)"
            );
            let port = self.interface.control_port;
            return Err(fault_in_cycle(breach, port, last_cycle, message));
        }

        let Some(difference) = finished.buffers.first_difference(&self.calm_run.buffers) else {
            return Ok(());
        };
        let Difference { buffer, offset, last_write } = difference;
        let Some(write) = last_write else {
            let message =
                format!("it {} byte {offset} of `{buffer}`", self.interface.without_a_write);
            return Err(fault_in_cycle(breach, None, last_cycle, message));
        };
        let port = Some(simulator.writer_name(write.writer));
        let cycle = match simulator.start_cycle() {
            Some(start) => write.cycle.saturating_sub(start),
            None => last_cycle,
        };
        let message = format!("it writes a different value to byte {offset} of `{buffer}`");
        Err(fault_in_cycle(breach, port, cycle, message))
    }

    /// Returns the part of the return value that counts. If the manifest gives a meaning to any return
    /// value, the register holds a status. That is a C `int`, so only the low 32 bits count.
    fn significant_return(&self, finished: &FinishedJob) -> i64 {
        let functions = &self.dut.manifest.pe.functions;
        let is_status = functions.iter().any(|function| !function.returns.is_empty());
        if is_status {
            i64::from(finished.return_value as i32)
        } else {
            finished.return_value as i64
        }
    }
}
