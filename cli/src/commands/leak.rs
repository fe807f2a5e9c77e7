//! `pqcha leak` looks for a core's secrets in its timing, in its registers after a job, and in its toggles.

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use pqcha_devices::cores::manifest::Manifest;
use pqcha_devices::{DeviceName, Setup, Target};
use pqcha_kat::leak::{LeakError, Named, Selection, Settings, leak, write_saif};
use pqcha_results::leak::Test;
use pqcha_runtime::Options;
use pqcha_system::{Hint, Output, OutputKind, Privacy, Protection, Recognition, first_bytes};

use crate::options::force::Force;
use crate::options::heading;
use crate::options::parameters::ParameterArgs;
use crate::options::result::{LEAK_FILE, ResultArgs};
use crate::options::selection::Selection as SchemeArgs;
use crate::options::simulation::CalmArgs;
use crate::options::values::parse_assignment;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::without_values;
use crate::process::signals::cancel_on_interrupt;
use crate::process::terminal::{self, Progress};

const TESTS_HEADING: &str = "The tests of power and residue";

/// With fewer traces, a class of one set can be too small for its variance to mean anything.
const LEAST_TRACES: i64 = 100;

const USUAL_IDLE_CYCLES: u32 = 4096;

/// A SAIF file of Verilator's says so within this many bytes.
const SAIF_HEADER_BYTES: u64 = 1024;

/// The activity may come from a secret that `--argument` has given.
const SAIF_FILE: OutputKind = OutputKind {
    name: "SAIF file of pqcha",
    privacy: Privacy::Private,
    recognition: Recognition::ByContent(is_our_saif),
};

/// Other testbenches under Verilator name their outermost instance `TOP`, and pqcha names it `core`.
fn is_our_saif(path: &Path) -> bool {
    let header = first_bytes(path, SAIF_HEADER_BYTES);
    let header = String::from_utf8_lossy(&header);
    let outermost = header.lines().map(str::trim).find(|line| line.starts_with("(INSTANCE"));
    header.contains("Verilator") && outermost == Some("(INSTANCE core")
}

#[derive(clap::Args)]
pub struct Args {
    /// Test this core: a manifest, a folder with a core.toml, or the name of a built-in core
    #[arg(long, value_name = "MANIFEST", help_heading = heading::DEVICE)]
    core: PathBuf,

    #[command(flatten)]
    parameters: ParameterArgs,

    #[command(flatten)]
    calls: SchemeArgs,

    /// Run only this function, which belongs to no scheme: sha3-256, or one of your own. May be repeated
    #[arg(long = "function", value_name = "F", value_delimiter = ',')]
    #[arg(help_heading = heading::SELECTION)]
    functions: Vec<String>,

    /// Give an argument of a function of your own its value: a number, hex or @FILE. An input that is
    /// left out is random. May be repeated
    #[arg(long = "argument", value_name = "NAME=VALUE", value_parser = parse_assignment)]
    #[arg(help_heading = heading::SELECTION)]
    arguments: Vec<(String, String)>,

    /// Vary only this secret, such as s, m or validity. Without it, the test of power varies the first.
    /// May be repeated
    #[arg(long = "secret", value_name = "NAME", value_delimiter = ',')]
    #[arg(help_heading = heading::SELECTION)]
    secrets: Vec<String>,

    /// Run only this test. May be repeated
    #[arg(long = "test", value_name = "TEST", value_delimiter = ',', value_parser = test_parser())]
    #[arg(help_heading = heading::SELECTION)]
    tests: Vec<Test>,

    /// Make N traces for each test of power. One half must confirm what the other finds [default: from 200
    /// for a long call to 20000 for a short one]
    #[arg(long, value_name = "N", help_heading = TESTS_HEADING)]
    #[arg(value_parser = clap::value_parser!(u32).range(LEAST_TRACES..=i64::from(i32::MAX)))]
    traces: Option<u32>,

    /// Give a masked core zeros in place of its randomness
    #[arg(long, help_heading = TESTS_HEADING)]
    masks_off: bool,

    /// Give both classes of traces the fixed input, as a control: nothing should be found
    #[arg(long, help_heading = TESTS_HEADING)]
    fixed_against_fixed: bool,

    /// Give the core this many cycles after a job to wipe its secrets [default: 4096]
    #[arg(long, value_name = "CYCLES", value_parser = clap::value_parser!(u32).range(1..))]
    #[arg(help_heading = TESTS_HEADING)]
    idle: Option<u32>,

    /// Draw the inputs and the masks from this seed
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = heading::SELECTION)]
    seed: u64,

    /// Run no test, and write the switching activity of one call to this SAIF file
    #[arg(long, value_name = "FILE", help_heading = heading::OUTPUT)]
    #[arg(conflicts_with_all = ["tests", "secrets", "traces", "fixed_against_fixed", "idle", "json", "output"])]
    saif: Option<PathBuf>,

    /// Give the SAIF file's times for this clock
    #[arg(long, value_name = "MHZ", default_value_t = 200.0, requires = "saif", value_parser = parse_mhz)]
    #[arg(help_heading = heading::OUTPUT)]
    mhz: f64,

    #[command(flatten)]
    simulation: CalmArgs,

    #[command(flatten)]
    result: ResultArgs,

    #[command(flatten)]
    force: Force,
}

fn test_parser() -> impl TypedValueParser<Value = Test> {
    PossibleValuesParser::new(Test::ALL.map(Test::name)).try_map(|name| {
        Test::ALL.into_iter().find(|test| test.name() == name).ok_or("no such test")
    })
}

fn parse_mhz(text: &str) -> Result<f64, &'static str> {
    let mhz = text.parse().ok().filter(|mhz| (1.0..=10_000.0).contains(mhz));
    mhz.ok_or("expected a clock from 1 to 10000 MHz")
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    // All that can be wrong with the options is found first, since building the core takes long.
    let mut setup = args.parameters.setup(slice::from_ref(&args.core));
    if setup.usual_device() != DeviceName::Rtl {
        return Err(CommandError::usage(format!(
            "only a Verilog core can be searched for leaks\n  {} makes one of a kernel",
            Hint::hls([args.core.display()])
        )));
    }
    let manifest = setup.manifests()?.remove(0);
    let settings = args.settings();
    args.check_each_option_has_its_test(&settings)?;
    if !settings.has_masks && !manifest.takes_randomness() {
        return Err(CommandError::usage(
            "--masks-off would change nothing: the manifest gives the core no randomness\n  \
             name its random inputs with `random = [\"...\"]` in [ports]",
        ));
    }
    let selection = Selection::new(&manifest, &args.named(), args.seed, &settings.cancel)?;
    let protection =
        args.force.protection(setup.input_files()).with_inputs(selection.input_files());
    setup.conditions = args.simulation.conditions();
    setup.tell = Some(Arc::new(terminal::note));

    let run = Run { setup, manifest, selection, settings, protection };
    match &args.saif {
        Some(path) => run.write_activity(path, args.mhz),
        None => run.test(args),
    }
}

impl Args {
    fn settings(&self) -> Settings {
        Settings {
            tests: if self.tests.is_empty() { Test::ALL.into() } else { self.tests.clone() },
            traces: self.traces,
            has_masks: !self.masks_off,
            is_control: self.fixed_against_fixed,
            idle_cycles: self.idle.unwrap_or(USUAL_IDLE_CYCLES),
            seed: self.seed,
            cancel: cancel_on_interrupt(),
        }
    }

    fn check_each_option_has_its_test(&self, settings: &Settings) -> Result<(), CommandError> {
        let options = [
            ("--traces", self.traces.is_some(), Test::Power),
            ("--fixed-against-fixed", self.fixed_against_fixed, Test::Power),
            ("--idle", self.idle.is_some(), Test::Residue),
        ];
        for (option, is_given, test) in options {
            if is_given && !settings.tests.contains(&test) {
                let test = test.name();
                return Err(CommandError::usage(format!(
                    "{option} is for the test of {test}, which --test leaves out"
                )));
            }
        }
        Ok(())
    }

    fn named(&self) -> Named {
        Named {
            schemes: self.calls.schemes.clone(),
            ops: self.calls.ops.clone(),
            functions: self.functions.clone(),
            secrets: self.secrets.clone(),
            arguments: self.arguments.clone(),
        }
    }
}

/// All that is known before the core is built.
struct Run {
    setup: Setup,
    manifest: Manifest,
    selection: Selection,
    settings: Settings,
    protection: Protection,
}

impl Run {
    fn test(mut self, args: &Args) -> Result<Exit, CommandError> {
        let destination = args.result.open(&LEAK_FILE, &self.protection)?;
        self.selection.check_has_secrets()?;
        self.setup.names_signals = self.settings.looks_inside();
        let target = self.open()?;

        let progress = Progress::start();
        let show = |advance| progress.advance(advance);
        let result = leak(&target, &self.manifest, &self.selection, &self.settings, &show)?;
        progress.clear();
        let provenance = without_values(target.provenance(), &args.arguments);
        destination.write(&result, provenance, &result)?;
        Ok(if result.has_findings() { Exit::Disagreement } else { Exit::Success })
    }

    fn write_activity(mut self, path: &Path, mhz: f64) -> Result<Exit, CommandError> {
        let function = self.selection.name_of_only_function()?;
        let output = Output::create(path, &SAIF_FILE, &self.protection)?;
        self.setup.writes_saif = true;
        let target = self.open()?;
        write_saif(&target, &self.manifest, &self.selection, &self.settings, mhz, output)?;
        terminal::note(&format!(
            "{} has the activity of {function} at {mhz} MHz (simulated)",
            path.display()
        ));
        Ok(Exit::Success)
    }

    fn open(&self) -> Result<Target, CommandError> {
        let mut options = Options::default();
        options.cancel = self.settings.cancel.clone();
        // Ctrl-C ends Verilator and the compiler too, which must not be reported as their failure.
        self.setup.open(DeviceName::Rtl, options).map_err(|error| {
            let is_interrupted = self.settings.cancel.is_cancelled();
            if is_interrupted { pqcha_runtime::Error::Cancelled.into() } else { error.into() }
        })
    }
}

impl From<LeakError> for CommandError {
    fn from(error: LeakError) -> Self {
        match error {
            LeakError::Usage(message) => Self::usage(message),
            LeakError::WrongAnswer(message) => Self::new(Exit::Disagreement, message),
            LeakError::Device(error) => error.into(),
        }
    }
}
