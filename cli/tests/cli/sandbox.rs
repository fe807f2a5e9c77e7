//! An empty folder to run `pqcha` in, and the checks on a finished run. The tests in `release` use
//! this file too.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

/// The path of the binary under test.
pub const PQCHA: &str = env!("CARGO_BIN_EXE_pqcha");

/// The cache that all tests share, so that each core is built only once.
pub const SHARED_CACHE: &str = env!("CARGO_TARGET_TMPDIR");

/// A temporary folder, which is removed at the end of the test. Names of files are relative to it.
pub struct Sandbox {
    folder: TempDir,
}

/// A program that has run to its end.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    /// What it has written to standard output.
    pub out: String,
    /// What it has written to standard error.
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes the file, and makes the folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Adds `text` to the end of the file.
    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }

    /// Replaces the first `from` in the file, which must have one.
    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "no {from:?} in {name}");
        self.write(name, text.replacen(from, to, 1));
    }

    /// Writes an executable shell script. A child process does the writing: if this process did,
    /// another test's fork could hold the file open for writing just when it is run.
    pub fn write_script(&self, name: &str, body: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let write = "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\"";
        Ran::from(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(body)).exits(0);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn read_json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Returns the permission bits of the file.
    pub fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().permissions().mode() & 0o777
    }

    pub fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// Gives the file mode 0644, whatever the umask is.
    pub fn share(&self, name: &str) {
        self.set_mode(name, 0o644);
    }

    /// Lists the names in the folder, sorted.
    pub fn list(&self) -> Vec<String> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.folder.path()).unwrap() {
            names.push(entry.unwrap().file_name().into_string().unwrap());
        }
        names.sort();
        names
    }

    /// Prepares a run of `pqcha` in the folder. `arguments` are split at white space.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PQCHA);
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        command.env("XDG_CACHE_HOME", SHARED_CACHE);
        command
    }

    /// Runs `pqcha` with `arguments` to its end.
    pub fn run(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    /// Returns the text that `pqcha generate` prints with `arguments`.
    pub fn generate(&self, arguments: &str) -> String {
        self.run(&format!("generate {arguments}")).exits(0).out
    }

    /// Saves `content` as `file.rsp`, and runs its vectors.
    pub fn kat(&self, content: impl AsRef<[u8]>, options: &str) -> Ran {
        self.write("file.rsp", content);
        self.run(&format!("kat file.rsp --vectors-only {options}"))
    }
}

impl From<&mut Command> for Ran {
    fn from(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Ran {
    /// Fails the test unless the exit code is `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    /// Fails the test unless standard output or standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no {text:?} in\n{}{}",
            self.out,
            self.err
        );
        self
    }

    /// Parses standard output.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// Returns how many records have passed, have failed and were skipped, from `kat --json`.
    pub fn counts(&self) -> [u64; 3] {
        let json = self.json();
        ["passed", "failed", "skipped"].map(|key| json[key].as_u64().unwrap())
    }
}

/// Returns the path of a file of this package, such as `tests/cores`.
pub fn in_package(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Returns the vector file `text` with `change` applied to the value of `key` in one record.
pub fn edited(text: &str, record: usize, key: &str, change: impl FnOnce(&str) -> String) -> String {
    let line_start = format!("\n{key} = ");
    let (line, _) = text.match_indices(&line_start).nth(record).unwrap();
    let start = line + line_start.len();
    let end = start + text[start..].find('\n').unwrap();
    [&text[..start], &change(&text[start..end]), &text[end..]].concat()
}

/// Returns `hex` with the lowest bit of the byte at `offset` flipped.
pub fn flipped(hex: &str, offset: usize) -> String {
    let mut bytes = hex::decode(hex).unwrap();
    bytes[offset] ^= 1;
    hex::encode_upper(bytes)
}
