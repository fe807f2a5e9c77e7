//! `pqcha exec`.

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use pqcha_devices::{Composition, Placement};
use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGCHLD, SIGQUIT};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithRawSiginfo;

use crate::exit::{Exit, Stop};
use crate::{signals, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A PE or a scheme for the card, such as kyber2_enc:4; may be repeated [default: two of each PE]
    #[arg(long = "pe", value_name = "NAME[:COUNT][@ID]", value_delimiter = ',')]
    placements: Vec<Placement>,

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

    let mut composition = Composition::default();
    (composition.placements, composition.hanging) = (args.placements, args.hanging);
    let driver = composition.serve(|fault| terminal::log(&format!("pqcha exec: {fault}\n")))?;
    let mut command = Command::new(program);
    driver.attach(command.args(&args.command[1..]));
    let mut child = command.spawn().map_err(failed)?;

    let status = loop {
        if let Some(status) = child.try_wait().map_err(failed)? {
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
