//! A machine with TaPaSCo, and with stand-ins for the vendor's programs.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

/// The `tapasco` program, and `TAPASCO_HOME` if it is a real one.
pub struct Toolflow(PathBuf, Option<PathBuf>);

pub fn stand_in(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stand_ins").join(name)
}

impl Toolflow {
    pub fn double() -> Self {
        Self(stand_in("tapasco"), None)
    }

    pub fn real() -> Self {
        let path = |name| PathBuf::from(env::var_os(name).expect(name));
        Self(path("PQCHA_TEST_TAPASCO"), Some(path("TAPASCO_HOME")))
    }
}

pub struct Lab {
    pub sandbox: Sandbox,
    home: PathBuf,
}

impl Lab {
    pub fn new(Toolflow(program, home): &Toolflow) -> Self {
        let sandbox = Sandbox::new();
        for file in ["stand_ins/rules", "stand_ins/calls", "stand_ins/pids", "bin/.keep"] {
            sandbox.write(file, "");
        }
        for name in ["vitis_hls", "vivado", "tapasco-load-bitstream"] {
            symlink(stand_in(name), sandbox.path("bin").join(name)).unwrap();
        }
        symlink(program, sandbox.path("bin/tapasco")).unwrap();
        for name in ["vc709", "AU280"] {
            let path = format!("home/toolflow/vivado/platform/{name}/platform.json");
            sandbox.write(&path, format!(r#"{{"Name": "{name}"}}"#));
        }
        Self { home: home.clone().unwrap_or(sandbox.path("home")), sandbox }
    }

    /// With `text` as the sweep file `s.toml`.
    pub fn with(toolflow: &Toolflow, text: &str) -> Self {
        let lab = Self::new(toolflow);
        lab.sandbox.write("s.toml", text);
        lab
    }

    /// Gives `command` what `tapasco-setup.sh` would. No real vendor program can be reached.
    pub fn set_up<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        let has_vendor = |folder: &PathBuf| {
            let names = ["vivado", "vitis_hls", "vivado_hls", "vitis-run", "tapasco"];
            names.iter().any(|name| folder.join(name).exists())
        };
        let path = env::var_os("PATH").unwrap();
        let others = env::split_paths(&path).filter(|folder| !has_vendor(folder));
        let path = env::join_paths([self.sandbox.path("bin")].into_iter().chain(others)).unwrap();
        command
            .env("PATH", path)
            .env("STAND_INS", self.sandbox.path("stand_ins"))
            .env("TAPASCO_HOME", &self.home)
            .env("TAPASCO_HOME_TCL", self.home.join("toolflow/vivado"))
            .env("TAPASCO_HOME_RUNTIME", &self.home)
            .env("TAPASCO_WORK_DIR", self.sandbox.path(""))
    }

    pub fn command(&self, options: &str) -> Command {
        let mut command = self.sandbox.command(&format!("sweep s.toml {options}"));
        self.set_up(&mut command);
        command
    }

    pub fn sweep(&self, options: &str) -> Ran {
        Ran::from(&mut self.command(options))
    }

    /// Starts a sweep, and returns once it has made `call`.
    pub fn run_until(&self, options: &str, call: &str) -> Child {
        let child = self.command(options).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.await_call(call);
        child.unwrap()
    }

    pub fn await_call(&self, call: &str) {
        eventually(|| self.sandbox.read("stand_ins/calls").lines().any(|line| line == call));
    }

    pub fn rules(&self, rules: &str) {
        self.sandbox.write("stand_ins/rules.new", rules);
        fs::rename(self.sandbox.path("stand_ins/rules.new"), self.sandbox.path("stand_ins/rules"))
            .unwrap();
    }

    /// What the vendor's programs were asked for since the last look, in order.
    pub fn calls(&self) -> Vec<String> {
        let calls = self.sandbox.read("stand_ins/calls");
        self.sandbox.write("stand_ins/calls", "");
        calls.lines().map(String::from).collect()
    }

    /// How many of the stand-ins are still running.
    pub fn running(&self) -> usize {
        let is_alive =
            |pid: &&str| fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|it| !it.is_empty());
        self.sandbox.read("stand_ins/pids").lines().filter(is_alive).count()
    }
}

/// Waits for something that is bound to happen. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn eventually(mut has_happened: impl FnMut() -> bool) {
    let limit = Instant::now() + Duration::from_secs(300);
    while !has_happened() {
        assert!(Instant::now() < limit, "it never happened");
        thread::sleep(Duration::from_millis(50));
    }
}

/// What `pointer` leads to in each point of a result.
pub fn column(result: &Value, pointer: &str) -> Value {
    let points = result["points"].as_array().unwrap().iter();
    points.map(|point| point.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Defines each test twice: on the double, and on the real toolflow.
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
