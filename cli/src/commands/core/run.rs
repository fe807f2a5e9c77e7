//! `pqcha core run` makes one call of any function of a core.

use std::path::PathBuf;
use std::slice;

use pqcha_devices::cores::manifest::{Manifest, title};
use pqcha_devices::{Probe, Started, Target};
use pqcha_kat::Given;
use pqcha_results::core_run::{CoreRun, CycleCount};
use pqcha_results::{Document, Simulation, Source};
use pqcha_runtime::spec::{Function, Kind};
use pqcha_runtime::{Completed, Error, Executor, Op, Options};
use pqcha_system::{
    FileError, Output, OutputKind, Privacy, Protection, Recognition, check_distinct, is_stdout,
};

use crate::commands::single_call::outputs::SECRET_KEY;
use crate::options::device::DeviceArgs;
use crate::options::heading;
use crate::options::values::parse_assignment;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::{with_commit, without_values};
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Use this core: a manifest, a folder with a core.toml, or the name of a built-in core
    #[arg(value_name = "MANIFEST")]
    core: PathBuf,

    /// Call this function, such as shake128 or ml-kem-768.encaps
    function: String,

    /// Give an argument its value: a number, an input as hex or @FILE, or an output as @FILE. An
    /// output with no file is printed as hex
    #[arg(value_name = "NAME=VALUE", value_parser = parse_assignment)]
    values: Vec<(String, String)>,

    /// Do not repeat the call with stalls and from other power-ups
    #[arg(long, help_heading = heading::DEVICE)]
    once: bool,

    /// Print the result as JSON
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,

    #[command(flatten)]
    device: DeviceArgs,
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    // The arguments and the outputs are checked first, since building the core takes long.
    let manifest = Manifest::find(&args.core)?;
    let (function_name, function) =
        manifest.function_named(&args.function).map_err(CommandError::usage)?;
    let given =
        Given::read(function, &args.values, &cancel_on_interrupt()).map_err(CommandError::usage)?;
    check_distinct(given.outputs.iter().map(|(_, path)| path.as_path()))?;
    let setup = args.device.setup(slice::from_ref(&args.core));
    let protection = args.device.protection(&setup).with_inputs(given.read.iter().cloned());
    let files = create_files(function, &given, &protection)?;
    let stdout = open_stdout_if_free(function, &given)?;

    let mut options = Options::default();
    options.guard = true;
    let target = args.device.open(setup, options, &protection)?;
    let mut completed = call(&target, Probe::Plain, &function_name, &given)?;
    let is_simulated = target.conditions().is_some();
    if is_simulated && !args.once {
        call(&target, Probe::CrossChecked, &function_name, &given)?;
    }
    move_outputs_to_files(&mut completed, files)?;

    let result = document(&target, &manifest, function_name, &completed);
    let text = if args.json {
        result.to_json(&with_commit(without_values(target.provenance(), &args.values)))
    } else {
        to_text(&result, &target.label())
    };
    match stdout {
        Some(stdout) => terminal::write_text(stdout, &text)?,
        None => terminal::log(&text),
    }
    match completed.refusal {
        Some(refusal) => Err(Error::from(refusal).into()),
        None => Ok(Exit::Success),
    }
}

/// Calls the function `name` once, under the conditions that `probe` stands for.
fn call(
    target: &Target,
    probe: Probe,
    name: &str,
    given: &Given,
) -> Result<Completed, CommandError> {
    let (Some(executor), Some((pe, function))) =
        (target.executor_for(probe), target.function(name))
    else {
        return Err(CommandError::usage("the manifest has changed: run again"));
    };
    let mut results = executor.run(pe, function, &[given.call()]);
    let mut result = results.remove(0);
    if let Err(Error::Hardware(fault)) = &mut result
        && let Some(finding) = target.examine_manifest(pe, function, Started::Alone, |executor| {
            call_twice(executor, name, given)
        })
    {
        finding.add_to(&mut fault.message);
    }
    Ok(result?)
}

/// Calls the function `name` twice, on an `executor` that has one core.
fn call_twice(executor: &Executor, name: &str, given: &Given) -> Result<(), Error> {
    for pe in executor.pes() {
        for function in pe.functions.iter().filter(|function| title(function) == name) {
            for result in executor.run(pe, function, &[given.call(), given.call()]) {
                result?;
            }
        }
    }
    Ok(())
}

/// Creates the file of each output that has one, and pairs it with the output's name.
fn create_files<'a>(
    function: &Function,
    given: &'a Given,
    protection: &Protection,
) -> Result<Vec<(&'a str, Output)>, FileError> {
    let mut files = Vec::new();
    for (name, path) in &given.outputs {
        let file = Output::create(path, &output_kind(function, name), protection)?;
        files.push((name.as_str(), file));
    }
    Ok(files)
}

/// Describes the file for the output `name` of `function`.
fn output_kind(function: &Function, name: &str) -> OutputKind {
    let is_keygen = function.scheme.is_some() && function.name == Op::Keygen.name();
    if is_keygen && name == "sk" {
        return SECRET_KEY;
    }
    let buffer = function.argument(name).and_then(|argument| argument.kind.buffer());
    let is_secret = buffer.is_some_and(|buffer| buffer.secret);
    OutputKind {
        name: "output of `pqcha core run`",
        privacy: if is_secret { Privacy::Secret } else { Privacy::Public },
        recognition: Recognition::ByLedger,
    }
}

/// Opens standard output for the result, unless one of the function's outputs goes there.
fn open_stdout_if_free(function: &Function, given: &Given) -> Result<Option<Output>, FileError> {
    if given.outputs.iter().any(|(_, path)| is_stdout(path)) {
        return Ok(None);
    }
    let privacy = if prints_a_secret(function, given) { Privacy::Private } else { Privacy::Public };
    terminal::open_stdout(privacy).map(Some)
}

/// Tells whether a secret output goes to no file, so that the printed result shows it.
fn prints_a_secret(function: &Function, given: &Given) -> bool {
    function.arguments.iter().any(|argument| {
        let goes_to_a_file = given.outputs.iter().any(|(name, _)| *name == argument.name);
        match &argument.kind {
            Kind::Output(buffer) | Kind::InOut(buffer) => buffer.secret && !goes_to_a_file,
            _ => false,
        }
    })
}

/// Takes each output that has a file out of `completed`, and writes it. The file of an output that
/// the call has not given is dropped.
fn move_outputs_to_files(
    completed: &mut Completed,
    files: Vec<(&str, Output)>,
) -> Result<(), FileError> {
    let mut written = Vec::new();
    for (name, mut file) in files {
        let Some(bytes) = completed.take(name) else { continue };
        file.write(|writer| writer.write_all(&bytes))?;
        written.push(file);
    }
    Output::finish_all(written)
}

fn document(
    target: &Target,
    manifest: &Manifest,
    function: String,
    completed: &Completed,
) -> CoreRun {
    let outputs = completed.outputs.iter();
    let cycles = completed.cost.cycles;
    CoreRun {
        device: target.name(),
        core: manifest.pe.name.clone(),
        function,
        source: target.is_stand_in().then_some(Source::Emulated),
        simulation: target
            .conditions()
            .map(|conditions| Simulation::new(conditions.latency, conditions.stalls)),
        outputs: outputs.map(|(name, bytes)| (name.clone(), hex::encode(&**bytes))).collect(),
        return_value: manifest.control.return_register.is_some().then_some(completed.value),
        cycles: cycles.map(|cycles| CycleCount::simulated(cycles.total)),
        memory_wait_cycles: cycles.map(|cycles| CycleCount::simulated(cycles.waiting)),
    }
}

/// Writes a line that names the call, and one for each value that has come of it.
fn to_text(result: &CoreRun, device_label: &str) -> String {
    let mut text = format!("{} of {} on {device_label}\n", result.function, result.core);
    for (name, hex) in &result.outputs {
        if !hex.is_empty() {
            text += &format!("{name} = {hex}\n");
        }
    }
    if let Some(value) = result.return_value {
        text += &format!("return = {} ({value:#x})\n", value as i64);
    }
    if let (Some(total), Some(waiting)) = (result.cycles, result.memory_wait_cycles) {
        text += &format!(
            "cycles = {}, of which {} waiting on memory (simulated)\n",
            total.value, waiting.value
        );
    }
    text
}
