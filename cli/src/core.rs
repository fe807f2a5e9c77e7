//! `pqcha core init` and `pqcha core run`.

use std::fmt::Write;
use std::path::PathBuf;
use std::slice;

use pqcha_cores::manifest::{FILE_NAME, Manifest};
use pqcha_devices::Probe;
use pqcha_kat::{Given, Output, Privacy, printable};
use pqcha_runtime::Completed;
use serde_json::{Value, json};

use crate::device::{CardArgs, assignment};
use crate::exit::{Exit, Stop};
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

    /// The manifest to write; it must not exist
    #[arg(short, long, value_name = "FILE", default_value = FILE_NAME)]
    output: PathBuf,

    /// The top module [default: the one with an AXI port that no other uses]
    #[arg(long, value_name = "MODULE")]
    top: Option<String>,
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
    let draft = pqcha_cores::draft::init(&args.path, &args.output, args.top.as_deref())?;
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
    Output::check_distinct(given.outputs.iter().map(|it| it.1.as_path()))?;
    let inputs: Vec<_> = given.read.iter().cloned().chain([manifest.path().into()]).collect();
    let begin = |(name, path): &(String, PathBuf)| {
        let is_secret =
            described.argument(name).and_then(|it| it.kind.buffer()).is_some_and(|it| it.secret);
        Output::create_as(path, &inputs, if is_secret { Privacy::Secret } else { Privacy::Public })
    };
    let files = given.outputs.iter().map(begin).collect::<Result<Vec<_>, _>>()?;

    let (target, _) = args.card.open(slice::from_ref(&args.core), true, Default::default())?;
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
    for ((name, _), mut file) in given.outputs.iter().zip(files) {
        let Some(bytes) = completed.take(name) else { continue };
        file.write(|out| out.write_all(&bytes))?;
        file.finish()?;
    }

    let value = manifest.control.return_register.map(|_| completed.value);
    let text = match args.json {
        true => {
            let mut json =
                json!({"schema": 1, "device": target.name(), "core": pe.name, "function": title});
            target
                .conditions()
                .into_iter()
                .for_each(|conditions| json["simulation"] = json!(conditions));
            format!("{:#}\n", with_result(json, &completed, value))
        }
        false => format!(
            "{} of {} on {}\n{}",
            title,
            pe.name,
            target.name(),
            describe(&completed, value)
        ),
    };
    match given.outputs.iter().any(|it| Output::is_stdout(&it.1)) {
        true => terminal::log(&text),
        false => terminal::print(&text)?,
    }
    completed
        .refusal
        .map_or(Ok(Exit::Success), |refusal| Err(pqcha_runtime::Error::from(refusal).into()))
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

fn with_result(mut json: Value, completed: &Completed, value: Option<u64>) -> Value {
    json["outputs"] = Value::Object(
        completed
            .outputs
            .iter()
            .map(|(name, bytes)| (name.clone(), hex::encode(&**bytes).into()))
            .collect(),
    );
    value.into_iter().for_each(|value| json["return"] = value.into());
    if let Some(it) = completed.cost.cycles {
        json["cycles"] = json!({"value": it.total, "source": "simulated"});
        json["memory_wait_cycles"] = json!({"value": it.waiting, "source": "simulated"});
    }
    json
}
