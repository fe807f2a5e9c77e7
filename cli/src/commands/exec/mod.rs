//! `pqcha exec` serves the virtual card to the user's own program.
//!
//! This file has the options and the card, and `program` looks after the user's program. They may use
//! `options`, `process` and the library crates.

mod program;

use std::ffi::{CString, OsString};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;
use std::sync::Arc;

use pqcha_devices::driver::Driver;
use pqcha_devices::simulation::Conditions;
use pqcha_devices::{Composition, Mapping, Placement, Setup};
use pqcha_system::tool::Program;

use crate::options::heading;
use crate::options::parameters::ParameterArgs;
use crate::process::exit::{CommandError, Exit};
use crate::process::{last_resort, signals, terminal};
use program::RunningProgram;

#[derive(clap::Args)]
#[command(mut_arg("preset", |option| option.requires("cores")))]
#[command(mut_arg("parameters", |option| option.requires("cores")))]
pub struct Args {
    /// Put this PE, or the PEs of this scheme, on the card, as in kyber2_enc:4. May be repeated
    /// [default: two of each PE, or none if --core is given]
    #[arg(long = "pe", value_name = "NAME[:COUNT][@ID]", value_delimiter = ',')]
    #[arg(help_heading = heading::DEVICE)]
    placements: Vec<Placement>,

    /// Put this core on the card: a Verilog core, which Verilator simulates, or an HLS kernel's
    /// kernel.json. May be repeated
    #[arg(long = "core", value_name = "MANIFEST", help_heading = heading::DEVICE)]
    cores: Vec<PathBuf>,

    /// Give the card N instances of each core
    #[arg(long, value_name = "N", default_value_t = 2, requires = "cores")]
    #[arg(help_heading = heading::DEVICE)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=128))]
    instances: u8,

    #[command(flatten)]
    parameters: ParameterArgs,

    /// Stall every channel of the Verilog cores at random
    #[arg(long, value_name = "SEED", requires = "cores", help_heading = heading::DEVICE)]
    stalls: Option<u64>,

    /// Use the kernel with this id or name in place of a built-in PE, as in kyber2_enc=my_enc. May be
    /// repeated
    #[arg(long = "map", value_name = "PE=ID|NAME", requires = "cores")]
    #[arg(help_heading = heading::DEVICE)]
    mappings: Vec<Mapping>,

    /// Make this PE never interrupt, to test the program's deadlines. May be repeated
    #[arg(long = "hang", value_name = "PE", value_delimiter = ',', help_heading = heading::DEVICE)]
    hanging: Vec<String>,

    /// Run this program, with the arguments that follow it
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Runs the program, and returns its exit code, or 128 plus the signal that ended it.
pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let program_path = &args.command[0];
    let cannot_run = |error: io::Error| {
        let message = format!("{} cannot be run: {error}", program_path.display());
        CommandError::new(Exit::DeviceFailed, message)
    };
    // From here on, no signal ends this process before the card's folder is removed.
    let mut caught = program::catch_signals().map_err(cannot_run)?;

    let driver = signals::run_interruptibly(|| serve_card(args)).map_err(cannot_run)?;
    // A signal during a core's build is meant for pqcha, since the user's program does not run yet.
    if let Some(signal) = program::pending_termination(&mut caught) {
        return Ok(program::exit_after_signal(signal));
    }
    let driver = driver?;
    clean_up_as_last_resort(&driver);
    // Closing the handle wakes the wait for the next signal in the loop below.
    let handle = caught.handle();
    driver.on_failure(move || handle.close());

    let mut command = Program::at(program_path).command();
    command.args(&args.command[1..]);
    driver.attach(&mut command);
    let mut running = RunningProgram::start(command).map_err(cannot_run)?;
    loop {
        let exit = running.exit().map_err(cannot_run)?;
        if let Some(failure) = driver.failure() {
            program::end();
            return Err(failure.into());
        }
        match exit {
            Some(exit) => return Ok(exit),
            None => running.pass_on_next_signals(&mut caught),
        }
    }
}

/// Builds the card that `args` ask for, and starts the driver that serves it.
fn serve_card(args: &Args) -> Result<Driver, CommandError> {
    let report_fault = |fault: &str| terminal::log_line(&format!("pqcha exec: {fault}"));
    let mut composition = Composition::default();
    composition.placements = args.placements.clone();
    composition.hanging = args.hanging.clone();
    if args.cores.is_empty() {
        return Ok(composition.serve(report_fault)?);
    }
    let setup = Setup {
        mappings: args.mappings.clone(),
        conditions: Conditions { stalls: args.stalls, ..Conditions::default() },
        tell: Some(Arc::new(terminal::note)),
        ..args.parameters.setup(&args.cores)
    };
    Ok(composition.serve_with(&setup, args.instances.into(), report_fault)?)
}

/// Arranges that the program is ended and the card's files are removed, if this process has to give up.
fn clean_up_as_last_resort(driver: &Driver) {
    // The paths are converted now, since the clean-up must not allocate.
    let to_c_string =
        |path: PathBuf| CString::new(path.into_os_string().into_vec()).unwrap_or_default();
    let [library, socket, folder] = driver.paths().map(to_c_string);
    last_resort::before_giving_up(move || {
        program::end();
        // Nothing more can be done about a file that stays.
        let _ = rustix::fs::unlink(library.as_c_str());
        let _ = rustix::fs::unlink(socket.as_c_str());
        let _ = rustix::fs::rmdir(folder.as_c_str());
    });
}
