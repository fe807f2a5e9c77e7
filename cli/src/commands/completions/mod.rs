//! `pqcha completions` prints the script that lets a shell complete pqcha's words.
//!
//! The script holds no words. At each Tab it asks the program, so it stays right after an update, and
//! can offer names and files for one option. This file has the script and the answer to its question,
//! `values` knows what each option takes, and `adapter.bash` and `adapter.zsh` end the scripts for
//! those shells.

mod values;

use std::env;

use clap_complete::CompleteEnv;
use clap_complete::env::{Bash, EnvCompleter, Fish, Zsh};

use crate::process::exit::{CommandError, Exit};
use crate::process::terminal;

/// The script sets this variable to the name of its shell when it asks for words.
const VARIABLE: &str = "PQCHA_COMPLETE";

const PROGRAM: &str = "pqcha";

#[derive(clap::Args)]
pub struct Args {
    /// Print the script for this shell
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let (completer, ending): (&dyn EnvCompleter, _) = match args.shell {
        Shell::Bash => (&Bash, include_str!("adapter.bash")),
        Shell::Zsh => (&Zsh, include_str!("adapter.zsh")),
        Shell::Fish => (&Fish, ""),
    };
    let mut script = Vec::new();
    completer
        .write_registration(VARIABLE, PROGRAM, PROGRAM, PROGRAM, &mut script)
        .map_err(|error| CommandError::usage(format!("the script cannot be made: {error}")))?;
    terminal::print(&format!("{}{ending}", String::from_utf8_lossy(&script)))?;
    Ok(Exit::Success)
}

/// Prints the words that fit, if a shell's script has started this process, and tells whether one has.
/// Call it before any thread is started, since it changes the environment.
pub fn answer_shell(definition: fn() -> clap::Command) -> Result<bool, CommandError> {
    let completer = CompleteEnv::with_factory(|| values::add_to(definition())).var(VARIABLE);
    let answered = completer.try_complete(env::args_os(), env::current_dir().ok().as_deref());
    answered.map_err(|error| CommandError::usage(format!("{VARIABLE}: {}", error.kind())))
}
