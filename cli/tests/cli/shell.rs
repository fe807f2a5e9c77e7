//! Runs lines in a shell that has pqcha on its `PATH`, and finds the commands that pqcha suggests.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::sandbox::{PQCHA, Ran, SHARED_CACHE, Sandbox};

/// The variables that have a say in colour. A test sets those that it is about.
const COLOUR_VARIABLES: [&str; 4] = ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "CI"];

impl Sandbox {
    /// Prepares a run of `program` in the folder, with pqcha on the `PATH` and a terminal type that has colours.
    pub fn program(&self, program: &str) -> Command {
        let mut folders = vec![Path::new(PQCHA).parent().unwrap().to_owned()];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap()));
        let mut command = Command::new(program);
        command.current_dir(self.path("")).env("PATH", env::join_paths(folders).unwrap());
        command.env("XDG_CACHE_HOME", SHARED_CACHE).env("TERM", "xterm").env("SHELL", "/bin/sh");
        for name in COLOUR_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// Runs `line` as if it were pasted into a shell.
    pub fn paste(&self, line: &str) -> Ran {
        Ran::from(self.program("sh").args(["-c", line]))
    }
}

impl Ran {
    /// Returns the command between backticks that `words` follow.
    #[track_caller]
    pub fn hint_before(&self, words: &str) -> String {
        let printed = format!("{}{}", self.out, self.err);
        let (before, _) = printed.split_once(&format!("` {words}")).expect(&printed);
        before[before.rfind("`pqcha ").unwrap() + 1..].to_owned()
    }
}
