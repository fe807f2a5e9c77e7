//! Times the hashes and the lone blocks of a user's core, one call at a time.

use std::slice;

use pqcha_devices::Target;
use pqcha_results::bench::FunctionTiming;
use pqcha_results::{Figure, Source};
use pqcha_runtime::Executor;
use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_software::Seeded;
use pqcha_software::blocks::BlockCase;
use pqcha_software::functions::{HashJob, Job, StandardFunction};
use pqcha_system::Hint;

use super::sample::Sample;
use crate::error::BenchError;
use crate::settings::Settings;
use crate::target::{executor_of, source_of_times};
use crate::workload::MESSAGE_BYTES;

/// The bytes of SHAKE's output, if the PE gives that many.
const SHAKE_OUTPUT_BYTES: usize = 32;

/// Lists the functions to time: those that `settings` name, or all of a core's if they name nothing.
pub(super) fn select(
    target: &Target,
    settings: &Settings,
) -> Result<Vec<StandardFunction>, BenchError> {
    let is_offered = |function: &StandardFunction| target.function(function.name()).is_some();
    let can_be_timed = |function: &StandardFunction| {
        matches!(function, StandardFunction::Hash(_) | StandardFunction::Block(_))
    };
    if let Some(other) = settings.functions.iter().find(|function| !can_be_timed(function)) {
        let name = other.name();
        let mut message = format!("--function takes a hash or a lone block, and not `{name}`");
        if is_offered(other) {
            message += &format!("\n  {}", suggest_kat(target, name));
        } else if target.has_cores() {
            message += &format!("\n  {}", target.offer());
        }
        return Err(BenchError::Usage(message));
    }
    if let Some(missing) = settings.functions.iter().find(|function| !is_offered(function)) {
        let hint = if target.has_cores() { target.offer() } else { "name one with --core".into() };
        return Err(BenchError::Usage(format!(
            "the device has no PE for {}\n  {hint}",
            missing.name()
        )));
    }
    let takes_all = settings.names_nothing() && target.has_cores() && !settings.method.cold;
    let is_wanted =
        |function: &StandardFunction| takes_all || settings.functions.contains(function);
    Ok(StandardFunction::all().filter(can_be_timed).filter(is_offered).filter(is_wanted).collect())
}

/// Suggests the `kat` for the function `name`, which `target` must offer.
pub(super) fn suggest_kat(target: &Target, name: &str) -> String {
    let hint = Hint::kat().option("--function", name);
    let does = if target.conditions().is_some() { "gives the cycles of" } else { "tests" };
    format!("{hint} {does} {name}")
}

/// Times `function`, which [`select`] has listed.
pub(super) fn time(
    target: &Target,
    settings: &Settings,
    function: StandardFunction,
) -> Result<FunctionTiming, BenchError> {
    let name = function.name();
    let executor = executor_of(target)?;
    let cannot_be_timed = || BenchError::Usage(format!("{name} cannot be timed on this device"));
    let (pe, interface) = target.function(name).ok_or_else(cannot_be_timed)?;
    let calls = settings.timed_calls(1, target.conditions().is_some());

    let random = &mut Seeded::new(settings.method.seed, &format!("bench {name}"));
    let mut draw = || draw_job(function, interface, random).ok_or_else(cannot_be_timed);
    let warm_up = draw()?;
    time_call(executor, pe, interface, &warm_up)?;
    let mut samples = Vec::with_capacity(calls);
    for _ in 0..calls {
        samples.push(time_call(executor, pe, interface, &draw()?)?);
    }

    let hash = if let Job::Hash(hash) = &warm_up { Some(hash) } else { None };
    let counted = |part: fn(&Sample) -> Option<f64>| {
        Figure::of(samples.iter().filter_map(part), Source::Simulated)
    };
    let source = source_of_times(&executor.device().info());
    Ok(FunctionTiming {
        function: name.into(),
        pe: pe.name.clone(),
        calls,
        message_bytes: hash.map(|hash| hash.message.len()),
        output_bytes: hash.map(|hash| hash.length),
        total_ns: Figure::of(samples.iter().map(Sample::total_ns), source)
            .ok_or_else(cannot_be_timed)?,
        cycles: counted(|sample| sample.cycles),
        memory_wait_cycles: counted(|sample| sample.memory_wait_cycles),
    })
}

/// Draws a call that the PE with `interface` takes.
fn draw_job(function: StandardFunction, interface: &Function, random: &mut Seeded) -> Option<Job> {
    let limits = &interface.limits;
    match function {
        StandardFunction::Hash(function) => Some(Job::Hash(HashJob {
            function,
            message: random.bytes(limits.message.nearest(MESSAGE_BYTES)),
            length: function.digest_bytes().unwrap_or(limits.output.nearest(SHAKE_OUTPUT_BYTES)),
        })),
        StandardFunction::Block(block) => {
            Some(Job::Block(BlockCase::SEEDED.job(block, interface.convention.as_ref()?, random)))
        }
        _ => None,
    }
}

/// Makes one call, and fails unless the model confirms its result.
fn time_call(
    executor: &Executor,
    pe: &PeSpec,
    interface: &Function,
    job: &Job,
) -> Result<Sample, BenchError> {
    let mut completed = executor.run(pe, interface, &[job.call(interface)]).remove(0)?;
    let is_right = match (job, completed.take(job.output_names()[0])) {
        (Job::Hash(hash), Some(output)) => *output == hash.modelled(),
        (Job::Block(block), Some(output)) => block.wrong_coefficients(&output).is_empty(),
        _ => false,
    };
    if !is_right {
        let name = &interface.name;
        return Err(BenchError::Disagreement(format!(
            "{name} differs from the reference model, so its times mean nothing\n  \
             {} locates the fault",
            Hint::kat().option("--function", name)
        )));
    }
    Ok(Sample::of(slice::from_ref(&completed.cost)))
}
