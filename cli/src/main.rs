//! The `pqcha` command. This crate parses arguments and prints; the library crates do the work.
//!
//! | Part | What is in it |
//! |---|---|
//! | `commands` | One module for each command, with its options and its printing |
//! | `options` | The groups of options that several commands share |
//! | `process` | Exit codes, the terminal, signals, and the end of a process that has run out of memory |
//!
//! Each part may use those below it.

mod commands;
mod options;
mod process;

use std::io::ErrorKind;
use std::process::ExitCode;

use commands::Command;
use process::exit::{CommandError, Exit};
use process::{last_resort, signals, terminal, waveform};

fn main() -> ExitCode {
    last_resort::install();
    let exit_of_command = print_any_error(run());
    let exit_of_waveform = print_any_error(waveform::finish());
    last_resort::claim_exit();
    exit_of_command.max(exit_of_waveform).code().into()
}

/// Parses the command line, prepares the process, and runs the command.
fn run() -> Result<Exit, CommandError> {
    if commands::answer_shell()? {
        return Ok(Exit::Success);
    }
    let command = match commands::parse() {
        Ok(command) => command,
        Err(usage) => return print_usage(&usage),
    };
    if command.needs_thread_pool() {
        start_thread_pool(&command)?;
    }
    if !command.handles_signals_itself() {
        // A command that needs the listener reports this error in `cancel_on_interrupt`.
        let _ = signals::listen();
    }
    command.run()
}

/// Starts rayon's global pool. Left to itself, rayon does so at its first use, and panics if it cannot.
fn start_thread_pool(command: &Command) -> Result<(), CommandError> {
    let Err(error) = rayon::ThreadPoolBuilder::new().build_global() else { return Ok(()) };
    let message = format!("no thread for each core: {error}");
    command.report_start_error(&message);
    Err(CommandError::new(Exit::DeviceFailed, message))
}

/// Prints the help, the version, or a mistake in the arguments. clap returns all three as errors.
fn print_usage(usage: &clap::Error) -> Result<Exit, CommandError> {
    let is_mistake = usage.use_stderr();
    if is_mistake {
        commands::report_bad_usage(usage);
    }
    match usage.print() {
        _ if is_mistake => Ok(Exit::BadInput),
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(CommandError::usage(format!("standard output cannot be written: {error}")))
        }
        _ => Ok(Exit::Success),
    }
}

/// Prints the error, if `result` is one, and returns the exit code.
fn print_any_error(result: Result<Exit, CommandError>) -> Exit {
    match result {
        Ok(exit) => exit,
        Err(error) => {
            terminal::error(&error.message);
            error.exit
        }
    }
}
