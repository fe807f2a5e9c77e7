//! The folder that a synthesis leaves: Verilog, a manifest, and a record of where they came from.

use std::fs;
use std::path::Path;

use pqcha_bench::Figure;
use pqcha_cores::draft;
use pqcha_cores::manifest::FILE_NAME;
use pqcha_files::{FileError, cannot_write, write_whole};
use serde::{Deserialize, Serialize};

use crate::digest::sha256;
use crate::kernel::Description;
use crate::schedule::{load, save};

const VERILOG: &str = "verilog";
const RECORD: &str = "hls.json";

/// The compiler's own guess, before any logic synthesis. What it does not give is absent.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Estimate {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lut: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ff: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dsp: Option<Figure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bram36: Option<Figure>,
}

pub(super) struct Product {
    pub top: String,
    /// The names and contents of the Verilog and its ROM files.
    pub files: Vec<(String, Vec<u8>)>,
    /// Lines for the manifest.
    pub settings: Vec<String>,
    pub estimate: Estimate,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub pe: String,
    pub tool: String,
    pub board: String,
    pub mhz: u32,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// The SHA-256 of the manifest as it was written.
    manifest: String,
}

/// Fails if `folder` holds anything but an earlier result.
pub(super) fn check_place(folder: &Path) -> Result<(), FileError> {
    let is_used =
        fs::read_dir(folder).map_or(folder.exists(), |mut entries| entries.next().is_some());
    match is_used && !folder.join(RECORD).exists() {
        true => Err(FileError::new(folder.display(), "holds something else")
            .advise("name another folder with -o")),
        false => Ok(()),
    }
}

impl Product {
    /// Replaces the Verilog in `folder`. A manifest that was edited stays. Gives what the user should know.
    pub fn write(
        &self,
        kernel: &Description,
        (tool, board, mhz): (&str, &str, u32),
        folder: &Path,
    ) -> Result<(Record, Option<String>), FileError> {
        let arguments: Vec<_> = kernel.arguments().collect();
        let (functions, to_do) = draft::at_tapascos_offsets(&kernel.name, &arguments);
        let head = format!(
            "schema = 1\nname = {:?}\nid = {}\ntop = {:?}\nsources = [{VERILOG:?}]\n",
            kernel.name, kernel.id, self.top
        );
        let settings: String = self.settings.iter().map(|line| format!("{line}\n")).collect();
        let text = format!("{head}{settings}\n{functions}");

        let (path, before) =
            (folder.join(FILE_NAME), load::<Record>(&folder.join(RECORD)).ok().flatten());
        let is_edited = fs::read(&path).is_ok_and(|there| {
            there != text.as_bytes()
                && before.as_ref().is_none_or(|it| it.manifest != sha256(&there))
        });
        let (pe, manifest) = (kernel.name.clone(), sha256(text.as_bytes()));
        let record = Record {
            pe,
            tool: tool.into(),
            board: board.into(),
            mhz,
            estimate: self.estimate,
            manifest,
        };
        // First, so that the folder is known as ours if the rest is cut short.
        save(&folder.join(RECORD), &record)?;
        let verilog = folder.join(VERILOG);
        if verilog.exists() {
            fs::remove_dir_all(&verilog).map_err(|error| cannot_write(&verilog, &error))?;
        }
        self.files
            .iter()
            .try_for_each(|(name, content)| write_whole(&verilog.join(name), content))?;
        if is_edited {
            return Ok((record, Some(format!("{} was edited, and is kept", path.display()))));
        }
        write_whole(&path, text.as_bytes())?;
        Ok((record, to_do.map(|it| format!("in {}, {it}", path.display()))))
    }
}
