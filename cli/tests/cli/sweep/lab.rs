//! A machine with TaPaSCo, and with stand-ins for the vendor's programs.

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use crate::processes::{is_alive, wait_until};
use crate::sandbox::{Ran, Sandbox};
use crate::stand_ins;

/// The real programs that no test may reach through the PATH.
const VENDOR_PROGRAMS: [&str; 5] = ["vivado", "vitis_hls", "vivado_hls", "vitis-run", "tapasco"];

/// The TaPaSCo that a test runs on. Vivado and Vitis are stand-ins under either.
pub struct Toolflow {
    /// The program `tapasco`.
    program: PathBuf,
    /// The `TAPASCO_HOME` of a real TaPaSCo.
    home: Option<PathBuf>,
}

impl Toolflow {
    /// Returns the test double, which is `stand_ins/tapasco`.
    pub fn double() -> Self {
        Self { program: stand_ins::path("tapasco"), home: None }
    }

    /// Returns the real TaPaSCo that the environment names.
    pub fn real() -> Self {
        let path = |variable| PathBuf::from(env::var_os(variable).expect(variable));
        Self { program: path("PQCHA_TEST_TAPASCO"), home: Some(path("TAPASCO_HOME")) }
    }
}

/// A sandbox in which sweeps can run. Its sweep file is `s.toml`, so the results are in `s.sweep`.
pub struct Lab {
    pub sandbox: Sandbox,
    tapasco_home: PathBuf,
}

impl Lab {
    /// Makes a lab with no sweep file yet.
    pub fn new(toolflow: &Toolflow) -> Self {
        let sandbox = Sandbox::new();
        stand_ins::prepare(&sandbox);
        for name in ["vitis_hls", "vivado", "tapasco-load-bitstream"] {
            stand_ins::install(&sandbox, name, name);
        }
        symlink(&toolflow.program, sandbox.path("bin/tapasco")).unwrap();
        for platform in ["vc709", "AU280"] {
            let path = format!("home/toolflow/vivado/platform/{platform}/platform.json");
            sandbox.write(&path, format!(r#"{{"Name": "{platform}"}}"#));
        }
        let tapasco_home = toolflow.home.clone().unwrap_or(sandbox.path("home"));
        Self { sandbox, tapasco_home }
    }

    /// Makes a lab with `sweep_file` as the text of `s.toml`.
    pub fn with(toolflow: &Toolflow, sweep_file: &str) -> Self {
        let lab = Self::new(toolflow);
        lab.sandbox.write("s.toml", sweep_file);
        lab
    }

    /// Gives `command` the stand-ins, and the environment that `tapasco-setup.sh` would set.
    pub fn set_up<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        stand_ins::expose(&self.sandbox, command, &VENDOR_PROGRAMS)
            .env("TAPASCO_HOME", &self.tapasco_home)
            .env("TAPASCO_HOME_TCL", self.tapasco_home.join("toolflow/vivado"))
            .env("TAPASCO_HOME_RUNTIME", &self.tapasco_home)
            .env("TAPASCO_WORK_DIR", self.sandbox.path(""))
    }

    /// Prepares `pqcha sweep s.toml` with `options`.
    pub fn command(&self, options: &str) -> Command {
        let mut command = self.sandbox.command(&format!("sweep s.toml {options}"));
        self.set_up(&mut command);
        command
    }

    /// Runs `pqcha sweep s.toml` with `options` to its end.
    pub fn sweep(&self, options: &str) -> Ran {
        Ran::from(&mut self.command(options))
    }

    /// Runs `tapasco` itself in the sandbox, with more `variables` in its environment.
    pub fn tapasco(&self, arguments: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = Command::new(self.sandbox.path("bin/tapasco"));
        command.args(arguments.split(' ')).current_dir(self.sandbox.path(""));
        command.envs(variables.iter().copied());
        Ran::from(self.set_up(&mut command))
    }

    /// Starts a sweep, and returns the running process once a stand-in has noted `call`.
    pub fn run_until(&self, options: &str, call: &str) -> Child {
        let child = self.command(options).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.await_call(call);
        child.unwrap()
    }

    /// Waits until a stand-in has noted `call`.
    pub fn await_call(&self, call: &str) {
        eventually(|| self.sandbox.read("stand_ins/calls").lines().any(|line| line == call));
    }

    /// Replaces the stand-ins' rules, which are lines such as `compose * 150: hang`.
    pub fn set_rules(&self, rules: &str) {
        self.replace_at_once("stand_ins/rules", rules);
    }

    /// Replaces a file in one step, so that a running stand-in never reads half of it.
    pub fn replace_at_once(&self, name: &str, text: &str) {
        let draft = format!("{name}.new");
        self.sandbox.write(&draft, text);
        fs::rename(self.sandbox.path(&draft), self.sandbox.path(name)).unwrap();
    }

    /// Returns the calls that the stand-ins have noted, in order, and empties their list.
    pub fn take_calls(&self) -> Vec<String> {
        let calls = self.sandbox.read("stand_ins/calls");
        self.sandbox.write("stand_ins/calls", "");
        calls.lines().map(String::from).collect()
    }

    /// Does as [`take_calls`](Self::take_calls), but returns only the calls of one kind, such as `hls`.
    pub fn take_calls_of(&self, kind: &str) -> Vec<String> {
        let mut calls = self.take_calls();
        calls.retain(|call| call.starts_with(kind));
        calls
    }

    /// Fails the test if a stand-in has noted a call since the calls were last taken.
    #[track_caller]
    pub fn assert_no_calls(&self) {
        assert_eq!(self.take_calls(), Vec::<String>::new());
    }

    /// Counts the stand-ins that are still running.
    pub fn running(&self) -> usize {
        self.sandbox.read("stand_ins/pids").lines().filter(|id| is_alive(id)).count()
    }
}

/// Waits for something that is bound to happen. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(has_happened: impl FnMut() -> bool) {
    wait_until(Duration::from_secs(300), has_happened);
}

/// Turns each function that takes a [`Toolflow`] into two tests: one on the double, and an ignored
/// one on the real TaPaSCo. An attribute before the list goes on the tests on the double.
///
/// The rules `@each` and `@one` are inner steps. They exist because a macro cannot repeat one optional
/// attribute for every name of a list, unless that attribute is first packed into one token tree.
macro_rules! on_every_toolflow {
    ($(#[$attribute:meta])? [$($test:ident),* $(,)?]) => {
        on_every_toolflow!(@each ($(#[$attribute])?) $($test)*);
    };
    (@each $attributes:tt $($test:ident)*) => {
        mod on_the_double {
            $(crate::sweep::lab::on_every_toolflow!(@one $attributes $test double);)*
        }

        mod on_real_tapasco {
            $(crate::sweep::lab::on_every_toolflow!(
                @one (#[ignore = "needs TaPaSCo: set PQCHA_TEST_TAPASCO and TAPASCO_HOME"]) $test real
            );)*
        }
    };
    (@one ($(#[$attribute:meta])?) $test:ident $toolflow:ident) => {
        #[test]
        $(#[$attribute])?
        fn $test() {
            super::$test(&crate::sweep::lab::Toolflow::$toolflow());
        }
    };
}
pub(crate) use on_every_toolflow;
