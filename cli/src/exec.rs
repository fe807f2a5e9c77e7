//! `pqcha exec`: serves the virtual card to the user's own program, and passes signals on to that.

use std::ffi::{CString, OsString, c_int};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ExitCode, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;
use std::{io, thread};

use pqcha_devices::cores::manifest::Override;
use pqcha_devices::driver::Driver;
use pqcha_devices::simulation::Conditions;
use pqcha_devices::{Composition, Mapping, Placement, Setup};
use pqcha_system::tool::{Program, start_in_foreground};
use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};
use signal_hook::consts::{SIGCHLD, SIGQUIT};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::device::parameter;
use crate::exit::{Exit, Stop};
use crate::{last_resort, signals, terminal};

/// A program whose card has failed gets this many pauses to tidy up after each signal.
const GRACE_PAUSES: u32 = 150;
const PAUSE: Duration = Duration::from_millis(10);

/// A shell reports a program that a signal has ended by this number plus that of the signal.
const SIGNAL_EXIT_BASE: u8 = 128;

/// The process id of the program while it runs, and otherwise 0.
static PROGRAM: AtomicI32 = AtomicI32::new(0);

#[derive(clap::Args)]
pub struct Args {
    /// A PE or a scheme for the card, such as kyber2_enc:4; may be repeated [default: two of each PE,
    /// or none beside --core]
    #[arg(long = "pe", value_name = "NAME[:COUNT][@ID]", value_delimiter = ',')]
    placements: Vec<Placement>,

    /// A Verilog core for the card, simulated by Verilator, or an HLS kernel's kernel.json; may be repeated
    #[arg(long = "core", value_name = "MANIFEST")]
    cores: Vec<PathBuf>,

    /// How many instances of each core the card has
    #[arg(long, value_name = "N", default_value_t = 2, requires = "cores")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=128))]
    instances: u8,

    /// Take one of the manifest's sets of parameters
    #[arg(long, value_name = "NAME", requires = "cores")]
    preset: Option<String>,

    /// Set a parameter of the top module, to a value as in a manifest; may be repeated
    #[arg(long = "parameter", value_name = "NAME=VALUE", value_parser = parameter, requires = "cores")]
    parameters: Vec<Override>,

    /// Stall every channel of the Verilog cores at random
    #[arg(long, value_name = "SEED", requires = "cores")]
    stalls: Option<u64>,

    /// Take the kernel with this id or name for one of ours, as in kyber2_enc=my_enc; may be repeated
    #[arg(long = "map", value_name = "PE=ID|NAME", requires = "cores")]
    mappings: Vec<Mapping>,

    /// Make this PE never interrupt, to try the program's deadlines; may be repeated
    #[arg(long = "hang", value_name = "PE", value_delimiter = ',')]
    hanging: Vec<String>,

    /// The program and its arguments
    #[arg(value_name = "PROGRAM", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// The signals that this process has caught, each with its sender.
type CaughtSignals = SignalsInfo<WithRawSiginfo>;

/// Runs the program, and gives its exit code, or 128 plus the signal that ended it.
pub fn run(args: Args) -> Result<ExitCode, Stop> {
    let program = &args.command[0];
    let failed = |error: io::Error| {
        Stop(Exit::DeviceFailed, format!("{} cannot be run: {error}", program.display()))
    };
    // From here on no signal ends us before the card's folder is removed.
    let mut caught = CaughtSignals::new([SIGCHLD, SIGQUIT]).map_err(failed)?;
    for signal in signals::ending() {
        caught.add_signal(signal).map_err(failed)?;
    }

    let driver = signals::interruptibly(|| serve(&args)).map_err(failed)?;
    // A signal during a core's build is meant for pqcha, since the user's program does not run yet.
    if let Some(signal) = caught.pending().find(|signal| signal.si_signo != SIGCHLD) {
        return Ok(exit_code_after(signal.si_signo));
    }
    let driver = driver?;
    clean_up_as_last_resort(driver.paths());
    // Closing the handle wakes the wait for the next signal.
    let handle = caught.handle();
    driver.on_failure(move || handle.close());

    let mut command = Program::at(program).command();
    command.args(&args.command[1..]);
    driver.attach(&mut command);
    let mut child = start_in_foreground(command).map_err(failed)?;
    PROGRAM.store(child.id() as i32, Ordering::Relaxed);

    loop {
        let status = child.try_wait().map_err(failed)?;
        if status.is_some() {
            PROGRAM.store(0, Ordering::Relaxed);
        }
        if let Some(failure) = driver.failure() {
            end_program();
            return Err(failure.into());
        }
        match status {
            Some(status) => return Ok(exit_code(status)),
            None => pass_on_next_signals(&mut caught, &child),
        }
    }
}

/// Waits for signals, and passes on those that a process has sent. The terminal signals the program
/// itself.
fn pass_on_next_signals(caught: &mut CaughtSignals, child: &Child) {
    for info in caught.wait() {
        let is_from_a_process = info.si_code <= libc::SI_USER;
        if is_from_a_process
            && info.si_signo != SIGCHLD
            && let Some(signal) = Signal::from_named_raw(info.si_signo)
        {
            // It fails only if the program has just ended.
            let _ = kill_process(Pid::from_child(child), signal);
        }
    }
}

fn exit_code(status: ExitStatus) -> ExitCode {
    match status.code() {
        Some(code) => ExitCode::from(code as u8),
        None => exit_code_after(status.signal().unwrap_or(0)),
    }
}

fn exit_code_after(signal: c_int) -> ExitCode {
    ExitCode::from(SIGNAL_EXIT_BASE + signal as u8)
}

/// Builds the card that `args` ask for, and starts the driver that serves it.
fn serve(args: &Args) -> Result<Driver, Stop> {
    let report = |fault: &str| terminal::log(&format!("pqcha exec: {fault}\n"));
    let mut composition = Composition::default();
    composition.placements = args.placements.clone();
    composition.hanging = args.hanging.clone();
    if args.cores.is_empty() {
        return Ok(composition.serve(report)?);
    }
    let setup = Setup {
        cores: args.cores.clone(),
        mappings: args.mappings.clone(),
        preset: args.preset.clone(),
        parameters: args.parameters.clone(),
        conditions: Conditions { stalls: args.stalls, ..Conditions::default() },
        tell: Some(Arc::new(terminal::note)),
        ..Setup::default()
    };
    Ok(composition.serve_with(&setup, args.instances.into(), report)?)
}

/// Arranges that the program is ended and the card's files are removed, if this process has to give up.
fn clean_up_as_last_resort(paths: [PathBuf; 3]) {
    let [library, socket, folder] =
        paths.map(|path| CString::new(path.into_os_string().into_vec()).unwrap_or_default());
    last_resort::before_giving_up(move || {
        end_program();
        // Nothing more can be done about a file that stays.
        let _ = rustix::fs::unlink(library.as_c_str());
        let _ = rustix::fs::unlink(socket.as_c_str());
        let _ = rustix::fs::rmdir(folder.as_c_str());
    });
}

/// Ends the program, which could wait for ever on a card that has failed. It allocates nothing.
fn end_program() {
    let Some(program) = Pid::from_raw(PROGRAM.swap(0, Ordering::Relaxed)) else { return };
    // Like pqcha, a program may leave a stuck transfer only at the second signal.
    for signal in [Signal::TERM, Signal::TERM, Signal::KILL] {
        // It fails only if the program has just ended.
        let _ = kill_process(program, signal);
        for _ in 0..GRACE_PAUSES {
            let still_runs = matches!(waitpid(Some(program), WaitOptions::NOHANG), Ok(None));
            if !still_runs {
                return;
            }
            thread::sleep(PAUSE);
        }
    }
}
