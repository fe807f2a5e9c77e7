//! A folder to run `pqcha` in, with fixtures and with stand-ins for outside programs.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, fs};

use serde_json::Value;

use crate::sandbox::{Ran, Sandbox};

/// No test may reach one of these that the machine really has.
const VENDOR_PROGRAMS: [&str; 6] =
    ["bambu", "tapasco", "vitis-run", "vitis_hls", "vivado", "vivado_hls"];

pub struct Lab {
    pub sandbox: Sandbox,
    cache: PathBuf,
}

impl Lab {
    /// An empty folder. It shares Verilator's builds with all other tests.
    pub fn new() -> Self {
        Self { sandbox: Sandbox::new(), cache: env!("CARGO_TARGET_TMPDIR").into() }
    }

    /// A folder with a copy of each of these files and folders of `fixtures/`.
    pub fn with(fixtures: &[&str]) -> Self {
        let lab = Self::new();
        for name in fixtures {
            lab.add(name);
        }
        lab
    }

    /// Copies a fixture into the top of the folder. A zip of `fixtures/sweeps` is unpacked there.
    pub fn add(&self, name: &str) {
        let source = fixture(name);
        if name.starts_with("sweeps/") && name.ends_with(".zip") {
            let mut archive = zip::ZipArchive::new(fs::File::open(source).unwrap()).unwrap();
            archive.extract(self.sandbox.path("")).unwrap();
        } else {
            copy(&source, &self.sandbox.path("").join(source.file_name().unwrap()));
        }
    }

    /// Puts copies of these stand-ins on the PATH, and gives the folder a cache of its own.
    pub fn and_stand_ins(mut self, programs: &[&str]) -> Self {
        let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
        copy(&tests.join("stand_ins"), &self.sandbox.path("stand_ins"));
        // The stand-in for Bambu takes its Verilog from there.
        symlink(tests.join("cores"), self.sandbox.path("cores")).unwrap();
        fs::create_dir(self.sandbox.path("bin")).unwrap();
        for program in programs {
            let link = self.sandbox.path("bin").join(program);
            symlink(self.sandbox.path("stand_ins").join(program), link).unwrap();
        }
        for file in ["stand_ins/rules", "stand_ins/calls", "stand_ins/pids"] {
            self.sandbox.write(file, "");
        }
        for platform in ["vc709", "AU280"] {
            let path = format!("home/toolflow/vivado/platform/{platform}/platform.json");
            self.sandbox.write(&path, format!(r#"{{"Name": "{platform}"}}"#));
        }
        self.cache = self.sandbox.path("cache");
        self
    }

    /// `pqcha` with `arguments`, on a machine that has no card.
    pub fn command(&self, arguments: &str) -> Command {
        let is_harmless =
            |folder: &PathBuf| VENDOR_PROGRAMS.iter().all(|program| !folder.join(program).exists());
        let mut folders = vec![self.sandbox.path("bin")];
        folders.extend(env::split_paths(&env::var_os("PATH").unwrap()).filter(is_harmless));

        let mut command = self.sandbox.command(arguments);
        command
            .env("PATH", env::join_paths(folders).unwrap())
            .env("XDG_CACHE_HOME", &self.cache)
            .env("STAND_INS", self.sandbox.path("stand_ins"))
            .env("PQCHA_LIBTAPASCO", self.sandbox.path("no-library"))
            .env("TAPASCO__TLKM__MAIN_DRIVER_FILE", self.sandbox.path("no-driver"))
            .env("TAPASCO_HOME", self.sandbox.path("home"))
            .env("TAPASCO_HOME_TCL", self.sandbox.path("home/toolflow/vivado"))
            .env("TAPASCO_HOME_RUNTIME", self.sandbox.path("home"))
            .env("TAPASCO_WORK_DIR", self.sandbox.path(""));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    /// What a command that must succeed prints with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments} --json")).exits(0).json()
    }

    pub fn read_json(&self, file: &str) -> Value {
        serde_json::from_str(&self.sandbox.read(file)).unwrap()
    }

    /// Replaces the first `from` in a file.
    #[track_caller]
    pub fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.sandbox.read(file);
        assert!(text.contains(from), "no {from:?} in {file}");
        self.sandbox.write(file, text.replacen(from, to, 1));
    }
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/release/fixtures").join(name)
}

pub fn fixture_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(fixture(name)).unwrap()).unwrap()
}

/// Does what Ctrl-C does.
pub fn interrupt(child: &Child) {
    let kill = format!("kill -INT {}", child.id());
    Ran::from(Command::new("sh").args(["-c", &kill])).exits(0);
}

/// A program that this process had written could be busy when it is run, since other threads fork meanwhile.
/// So `cp` does the writing.
fn copy(source: &Path, target: &Path) {
    Ran::from(Command::new("cp").arg("-R").args([source, target])).exits(0);
}
