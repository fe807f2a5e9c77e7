//! `pqcha core init` and `pqcha core run`.

use std::fmt::Write;
use std::path::PathBuf;
use std::slice;

use pqcha_devices::Probe;
use pqcha_devices::cores::manifest::{FILE_NAME, Manifest};
use pqcha_kat::Given;
use pqcha_results::core_run::{CoreRun, CycleCount};
use pqcha_results::{Document, Simulation, Source};
use pqcha_runtime::spec::{Function, Kind};
use pqcha_runtime::{Completed, Op};
use pqcha_system::{
    Output, OutputKind, Privacy, Recognition, check_distinct, is_stdout, printable,
};

use crate::call_outputs::SECRET_KEY;
use crate::device::{CardArgs, assignment};
use crate::exit::{Exit, Stop};
use crate::force::Force;
use crate::signals::cancel_on_interrupt;
use crate::terminal;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draft a manifest from a folder of Verilog, an IP zip or a Vitis .xo
    Init(Init),
    /// Make one call of any function of a core
    Run(Run),
}

#[derive(clap::Args)]
pub struct Init {
    /// A folder, or an archive, which is unpacked beside the manifest
    #[arg(value_name = "PATH")]
    path: PathBuf,

    /// The manifest to write
    #[arg(short, long, value_name = "FILE", default_value = FILE_NAME)]
    output: PathBuf,

    /// The top module [default: the one with an AXI port that no other uses]
    #[arg(long, value_name = "MODULE")]
    top: Option<String>,

    #[command(flatten)]
    force: Force,
}

#[derive(clap::Args)]
pub struct Run {
    /// A manifest, a folder with a core.toml, or one of our cores
    #[arg(value_name = "MANIFEST")]
    core: PathBuf,

    /// Such as shake128 or ml-kem-768.encaps
    function: String,

    /// A number; an input as hex or @FILE; an output as @FILE [default: printed as hex]
    #[arg(value_name = "NAME=VALUE", value_parser = assignment)]
    values: Vec<(String, String)>,

    /// Do not repeat the call with stalls and from other power-ups
    #[arg(long)]
    once: bool,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    card: CardArgs,
}

pub fn run(command: Command) -> Result<Exit, Stop> {
    match command {
        Command::Init(args) => init(&args),
        Command::Run(args) => call(&args),
    }
}

fn init(args: &Init) -> Result<Exit, Stop> {
    let protection = args.force.protection([args.path.clone()]);
    let draft = pqcha_devices::cores::draft::init(
        &args.path,
        &args.output,
        args.top.as_deref(),
        protection,
    )?;
    let file = args.output.display();
    let unpacked = draft.unpacked.map(|it| format!(", which is unpacked in {}", it.display()));
    let next =
        draft.to_do.map_or("It has no blanks to fill.".into(), |it| format!("Before use, {it}."));
    if draft.has_streams {
        terminal::log("warning: it seems to have AXI4-Stream ports, which pqcha cannot feed\n");
    }
    let done = format!("{file} is drafted for {}{}.", draft.top, unpacked.unwrap_or_default());
    terminal::print(&format!("{}\n{}\n", printable(&done), printable(&next)))?;
    Ok(Exit::Success)
}

fn call(args: &Run) -> Result<Exit, Stop> {
    // Mistakes in the call come before the build.
    let manifest = Manifest::find(&args.core)?;
    let (title, described) = manifest.function_named(&args.function).map_err(Stop::usage)?;
    let given =
        Given::read(described, &args.values, &cancel_on_interrupt()).map_err(Stop::usage)?;
    check_distinct(given.outputs.iter().map(|(_, path)| path.as_path()))?;
    let cores = slice::from_ref(&args.core);
    let protection = args.card.protection(cores).with_inputs(given.read.iter().cloned());
    let begin = |(name, path): &(String, PathBuf)| {
        Output::create(path, &output_kind(described, name), &protection)
    };
    let files = given.outputs.iter().map(begin).collect::<Result<Vec<_>, _>>()?;
    let is_stdout_free = !given.outputs.iter().any(|(_, path)| is_stdout(path));
    let stdout =
        is_stdout_free.then(|| terminal::open(privacy_of_text(described, &given))).transpose()?;

    let (target, _) = args.card.open(cores, &[], true, Default::default(), &protection)?;
    let found = target.executor().zip(target.function(&title));
    let (executor, (pe, function)) =
        found.ok_or_else(|| Stop::usage("the manifest has changed: run again"))?;
    let mut completed = executor.run(pe, function, &[given.call()]).remove(0)?;
    if let Some(checking) = target
        .executor_for(Probe::CrossChecked)
        .filter(|it| !args.once && !std::ptr::eq(*it, executor))
    {
        checking.run(pe, function, &[given.call()]).remove(0)?;
    }
    let mut written = Vec::new();
    for ((name, _), mut file) in given.outputs.iter().zip(files) {
        let Some(bytes) = completed.take(name) else { continue };
        file.write(|out| out.write_all(&bytes))?;
        written.push(file);
    }
    Output::finish_all(written)?;

    let value = manifest.control.return_register.map(|_| completed.value);
    let text = match args.json {
        true => {
            let cycles = completed.cost.cycles;
            let outputs = completed.outputs.iter();
            let run = CoreRun {
                device: target.name().to_string(),
                core: pe.name.clone(),
                function: title.clone(),
                source: target.is_stand_in().then_some(Source::Emulated),
                simulation: target
                    .conditions()
                    .map(|memory| Simulation::new(memory.latency, memory.stalls)),
                outputs: outputs
                    .map(|(name, bytes)| (name.clone(), hex::encode(&**bytes)))
                    .collect(),
                return_value: value,
                cycles: cycles.map(|cycles| CycleCount::simulated(cycles.total)),
                memory_wait_cycles: cycles.map(|cycles| CycleCount::simulated(cycles.waiting)),
            };
            run.to_json()
        }
        false => format!(
            "{} of {} on {}\n{}",
            title,
            pe.name,
            target.label(),
            describe(&completed, value)
        ),
    };
    match stdout {
        Some(mut stdout) => {
            stdout.write(|out| out.write_all(text.as_bytes()))?;
            stdout.finish()?;
        }
        None => terminal::log(&text),
    }
    completed
        .refusal
        .map_or(Ok(Exit::Success), |refusal| Err(pqcha_runtime::Error::from(refusal).into()))
}

/// What the file for the output `name` of `function` is.
fn output_kind(function: &Function, name: &str) -> OutputKind {
    if function.scheme.is_some() && function.name == Op::Keygen.name() && name == "sk" {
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

/// How private the printed result is. It shows every output that goes to no file.
fn privacy_of_text(function: &Function, given: &Given) -> Privacy {
    let prints_a_secret = function.arguments.iter().any(|argument| {
        let goes_to_a_file = given.outputs.iter().any(|(name, _)| *name == argument.name);
        match &argument.kind {
            Kind::Output(buffer) | Kind::InOut(buffer) => buffer.secret && !goes_to_a_file,
            _ => false,
        }
    });
    if prints_a_secret { Privacy::Private } else { Privacy::Public }
}

fn describe(completed: &Completed, value: Option<u64>) -> String {
    let mut text = String::new();
    for (name, bytes) in completed.outputs.iter().filter(|it| !it.1.is_empty()) {
        let _ = writeln!(text, "{name} = {}", hex::encode(&**bytes));
    }
    if let Some(value) = value {
        let _ = writeln!(text, "return = {} ({value:#x})", value as i64);
    }
    if let Some(it) = completed.cost.cycles {
        let _ = writeln!(
            text,
            "cycles = {}, of which {} waiting on memory (simulated)",
            it.total, it.waiting
        );
    }
    text
}
