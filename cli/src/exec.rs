//! `pqcha exec`.

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};
use std::thread;
use std::time::Duration;

use pqcha_devices::cores::manifest::Override;
use pqcha_devices::driver::Driver;
use pqcha_devices::simulation::Conditions;
use pqcha_devices::{Composition, Mapping, Placement, Setup};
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

/// Gives the program's exit code, or 128 plus the signal that ended it.
pub fn run(args: Args) -> Result<ExitCode, Stop> {
    let program = &args.command[0];
    let failed = |error: std::io::Error| {
        Stop(Exit::DeviceFailed, format!("{} cannot be run: {error}", program.display()))
    };
    // From here on no signal ends us before the card's folder is removed.
    let mut signals =
        SignalsInfo::<WithRawSiginfo>::new(signals::ending().chain([SIGCHLD, SIGQUIT]))
            .map_err(failed)?;

    let driver = serve(&args);
    // A signal during a core's build is for this program, since no other runs yet.
    if let Some(sent) = signals.pending().find(|info| info.si_signo != SIGCHLD) {
        return Ok(ExitCode::from(128 + sent.si_signo as u8));
    }
    let driver = driver?;
    clean_up_as_last_resort(driver.paths());
    let waiting = signals.handle();
    driver.on_failure(move || waiting.close());

    let mut command = Command::new(program);
    driver.attach(command.args(&args.command[1..]));
    let mut child = command.spawn().map_err(failed)?;
    PROGRAM.store(child.id() as i32, Ordering::Relaxed);

    let status = loop {
        let status = child.try_wait().map_err(failed)?;
        if status.is_some() {
            PROGRAM.store(0, Ordering::Relaxed);
        }
        if let Some(failure) = driver.failure() {
            end_program();
            return Err(failure.into());
        }
        if let Some(status) = status {
            break status;
        }
        // The terminal signals the program itself. What a process sends to us is passed on.
        for sent in signals.wait().filter(|info| info.si_signo != SIGCHLD && info.si_code <= 0) {
            // It fails only if the program has just ended.
            let _ = Signal::from_named_raw(sent.si_signo)
                .map(|signal| kill_process(Pid::from_child(&child), signal));
        }
    };
    Ok(ExitCode::from(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8))
}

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

/// If this process has to give up, the program is ended, and the card's files and folder are removed.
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
            if !matches!(waitpid(Some(program), WaitOptions::NOHANG), Ok(None)) {
                return;
            }
            thread::sleep(PAUSE);
        }
    }
}
