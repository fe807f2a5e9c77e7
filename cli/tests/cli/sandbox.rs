//! An empty folder to run `pqcha` in.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// Writes a shell script. A child does it: if this process did, another test's fork could hold
    /// the file open for writing just when it is run.
    pub fn write_script(&self, name: &str, body: &str) {
        let write = "printf '#!/bin/sh\\n%s\\n' \"$1\" > \"$0\" && chmod +x \"$0\"";
        Ran::from(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(body)).exits(0);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().permissions().mode() & 0o777
    }

    /// Gives the file mode 0644, whatever the umask is.
    pub fn share(&self, name: &str) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o644)).unwrap();
    }

    /// The names in the folder, sorted.
    pub fn list(&self) -> Vec<String> {
        let names = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `pqcha` with `arguments`, split at spaces. All tests share one cache, and so their builds.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pqcha"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::from(&mut self.command(arguments))
    }

    /// The text of `pqcha generate` with `arguments`.
    pub fn generate(&self, arguments: &str) -> String {
        self.run(&format!("generate {arguments}")).exits(0).out
    }

    /// Saves `content` as `file.rsp`, and runs its vectors.
    pub fn kat(&self, content: impl AsRef<[u8]>, more: &str) -> Ran {
        self.write("file.rsp", content);
        self.run(&format!("kat file.rsp --vectors-only {more}"))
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
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    /// Either stream holds `text`.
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

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The records that passed, failed and were skipped, from `--json`.
    pub fn counts(&self) -> [u64; 3] {
        let json = self.json();
        ["passed", "failed", "skipped"].map(|key| json[key].as_u64().unwrap())
    }
}

/// `text` with `change` applied to the value of `key` in record `record`.
pub fn edited(text: &str, record: usize, key: &str, change: impl FnOnce(&str) -> String) -> String {
    let start = text.match_indices(&format!("\n{key} = ")).nth(record).unwrap().0 + key.len() + 4;
    let end = start + text[start..].find('\n').unwrap();
    [&text[..start], &change(&text[start..end]), &text[end..]].concat()
}

/// `hex` with the lowest bit of byte `offset` flipped.
pub fn flipped(hex: &str, offset: usize) -> String {
    let mut bytes = hex::decode(hex).unwrap();
    bytes[offset] ^= 1;
    hex::encode_upper(bytes)
}
