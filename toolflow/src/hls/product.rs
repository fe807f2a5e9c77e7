//! The folder that a synthesis leaves: Verilog, a manifest, and a record of where they came from.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::cores::draft;
use pqcha_devices::cores::manifest::FILE_NAME;
use pqcha_devices::kernel::Description;
use pqcha_results::PartialArea;
use pqcha_results::hls::HlsRecord;
use pqcha_system::{FileError, cannot_write, write_whole};
use serde::{Deserialize, Serialize};

use crate::digest::{digest, sha256};
use crate::sweep::schedule::{load, save};

const VERILOG: &str = "verilog";
const RECORD: &str = "hls.json";

pub(super) struct Product {
    pub top: String,
    /// The names and contents of the Verilog and its ROM files.
    pub files: Vec<(String, Vec<u8>)>,
    /// Lines for the manifest.
    pub settings: Vec<String>,
    pub estimate: PartialArea,
}

/// `hls.json`.
#[derive(Serialize, Deserialize)]
struct Stored {
    #[serde(flatten)]
    record: HlsRecord,
    /// The SHA-256 of each file in `verilog/` as it was written. Without one, a file may be edited.
    #[serde(default)]
    verilog: BTreeMap<String, String>,
}

impl Stored {
    fn in_folder(folder: &Path) -> Option<Self> {
        load(&folder.join(RECORD)).ok().flatten()
    }

    /// The files that it lists. A name that leads elsewhere is none of ours.
    fn files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.verilog.iter().filter(|(name, _)| !name.contains('/'))
    }
}

/// The compilers write plain Verilog. The SystemVerilog is ours, and changes with pqcha's release.
fn is_of_wrapper(name: &str) -> bool {
    name.ends_with(".sv")
}

fn refusal(path: &Path, cause: &str) -> FileError {
    FileError::new(path.display(), cause)
        .advise("name another folder with -o, or replace the files with --force")
}

/// Fails if `folder` holds anything but an earlier result, or Verilog that was edited since.
pub(super) fn check_place(folder: &Path) -> Result<(), FileError> {
    let is_used =
        fs::read_dir(folder).map_or(folder.exists(), |mut entries| entries.next().is_some());
    let Some(stored) = Stored::in_folder(folder) else {
        return if is_used { Err(refusal(folder, "holds something else")) } else { Ok(()) };
    };
    for (name, written) in stored.files() {
        let path = folder.join(VERILOG).join(name);
        if fs::read(&path).is_ok_and(|there| !there.is_empty() && sha256(&there) != *written) {
            return Err(refusal(&path, "was edited after `pqcha hls` wrote it"));
        }
    }
    Ok(())
}

impl Product {
    /// It changes with any byte that the compiler has given.
    pub fn digest(&self) -> String {
        digest(&(self.file_digests(), self.estimate))
    }

    fn file_digests(&self) -> BTreeMap<String, String> {
        self.files.iter().map(|(name, content)| (name.clone(), sha256(content))).collect()
    }

    /// Fails if writing into `folder` would lose a file that is not known as an earlier result's.
    pub fn check_place(&self, folder: &Path) -> Result<(), FileError> {
        check_place(folder)?;
        let known = Stored::in_folder(folder).map(|stored| stored.verilog).unwrap_or_default();
        let is_copied = |name: &str| known.is_empty() && is_of_wrapper(name);
        let unknown = |(name, _): &&(String, _)| !known.contains_key(name) && !is_copied(name);
        for (name, content) in self.files.iter().filter(unknown) {
            let path = folder.join(VERILOG).join(name);
            if fs::read(&path).is_ok_and(|there| !there.is_empty() && there != *content) {
                return Err(refusal(
                    &path,
                    "differs from the new Verilog, and may have been edited",
                ));
            }
        }
        Ok(())
    }

    /// Copies the files that are about to change in a folder whose record does not tell whether they
    /// were edited. Gives the folder of the copies, if there are any.
    fn keep_copies(&self, folder: &Path) -> Result<Option<PathBuf>, FileError> {
        let mut names = (1..).map(|number| folder.join(format!("{VERILOG}.{number}")));
        let copies = names.find(|path| !path.exists()).unwrap_or_default();
        for (name, content) in &self.files {
            let there = fs::read(folder.join(VERILOG).join(name));
            if let Some(old) = there.ok().filter(|old| old != content) {
                write_whole(&copies.join(name), &old)?;
            }
        }
        Ok(copies.exists().then_some(copies))
    }

    fn manifest(&self, kernel: &Description) -> (String, Option<&'static str>) {
        let arguments: Vec<_> = kernel.arguments().collect();
        let (functions, to_do) = draft::at_tapascos_offsets(&kernel.name, &arguments);
        let head = format!(
            "schema = 1\nname = {:?}\nid = {}\ntop = {:?}\nsources = [{VERILOG:?}]\n",
            kernel.name, kernel.id, self.top
        );
        let settings: String = self.settings.iter().map(|line| format!("{line}\n")).collect();
        (format!("{head}{settings}\n{functions}"), to_do)
    }

    /// Replaces the earlier result's Verilog in `folder`. Files that the user has added stay, and so
    /// does a manifest that was edited. Gives what the user should know.
    pub fn write(
        &self,
        kernel: &Description,
        (tool, board, mhz): (&str, &str, u32),
        folder: &Path,
    ) -> Result<(HlsRecord, Vec<String>), FileError> {
        let (text, to_do) = self.manifest(kernel);
        let path = folder.join(FILE_NAME);
        let before = Stored::in_folder(folder);
        let is_edited = fs::read(&path).is_ok_and(|there| {
            !there.is_empty()
                && there != text.as_bytes()
                && before.as_ref().is_none_or(|before| before.record.manifest != sha256(&there))
        });
        let mut notes = Vec::new();
        if before.as_ref().is_some_and(|before| before.verilog.is_empty())
            && let Some(copies) = self.keep_copies(folder)?
        {
            notes.push(format!("the Verilog that is replaced is kept in {}", copies.display()));
        }
        let verilog = folder.join(VERILOG);
        for (name, _) in before.iter().flat_map(Stored::files) {
            let earlier = verilog.join(name);
            if earlier.is_file() {
                fs::remove_file(&earlier).map_err(|error| cannot_write(&earlier, &error))?;
            }
        }

        let record = HlsRecord {
            pe: kernel.name.clone(),
            tool: tool.into(),
            board: board.into(),
            mhz,
            area: self.estimate,
            manifest: sha256(text.as_bytes()),
        };
        // Before the new files, so that the folder is known as ours if the rest is cut short.
        save(
            &folder.join(RECORD),
            &Stored { record: record.clone(), verilog: self.file_digests() },
        )?;
        for (name, content) in &self.files {
            write_whole(&verilog.join(name), content)?;
        }
        if is_edited {
            notes.push(format!("{} was edited, and is kept", path.display()));
        } else {
            write_whole(&path, text.as_bytes())?;
            notes.extend(to_do.map(|to_do| format!("in {}, {to_do}", path.display())));
        }
        Ok((record, notes))
    }
}
