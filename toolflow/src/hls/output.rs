//! The folder that the user gets for a kernel: Verilog, a manifest, and a record of their origin.
//!
//! Users edit these files, so the record has their digests, and no edit is lost without `--force`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use minijinja::render;
use pqcha_devices::cores::draft;
use pqcha_devices::cores::manifest::FILE_NAME;
use pqcha_devices::kernel::Description;
use pqcha_results::hls::HlsRecord;
use pqcha_system::cache::Digest;
use pqcha_system::{FileError, cannot_write, write_whole};
use serde::{Deserialize, Serialize};

use super::product::Product;
use super::target::HlsTarget;
use crate::stored::{load, save};

const VERILOG_FOLDER: &str = "verilog";
const RECORD_FILE: &str = "hls.json";

/// The content of `hls.json`.
#[derive(Serialize, Deserialize)]
struct StoredRecord {
    #[serde(flatten)]
    record: HlsRecord,
    /// The digest of each file in `verilog/` as it was written. A record that has none cannot tell
    /// whether a file was edited.
    #[serde(default)]
    verilog: BTreeMap<String, Digest>,
}

/// The folder for one kernel, as it is before anything is written.
pub(super) struct OutputFolder {
    pub path: PathBuf,
    /// The record of the earlier result in the folder, if there is one.
    earlier: Option<StoredRecord>,
}

/// What has been written to an [`OutputFolder`].
pub(super) struct Written {
    pub record: HlsRecord,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl OutputFolder {
    pub fn at(path: PathBuf) -> Self {
        let earlier = load(&path.join(RECORD_FILE)).ok().flatten();
        Self { path, earlier }
    }

    /// Fails if the folder holds anything but an earlier result, or Verilog that was edited since.
    pub fn check_replaceable(&self) -> Result<(), FileError> {
        if self.earlier.is_none() && !self.is_vacant() {
            return Err(refusal(&self.path, "holds something else"));
        }
        for (path, digest) in self.earlier_files() {
            if content_to_lose(&path).is_some_and(|content| Digest::of_bytes(&content) != *digest) {
                return Err(refusal(&path, "was edited after `pqcha hls` wrote it"));
            }
        }
        Ok(())
    }

    /// Fails if writing `product` would replace a file that the earlier record has no digest of.
    pub fn check_unrecorded_files(&self, product: &Product) -> Result<(), FileError> {
        let no_digests = BTreeMap::new();
        let recorded = self.earlier.as_ref().map_or(&no_digests, |earlier| &earlier.verilog);
        for (name, new_content) in &product.files {
            let gets_a_backup = recorded.is_empty() && is_part_of_wrapper(name);
            if recorded.contains_key(name) || gets_a_backup {
                continue;
            }
            let path = self.verilog_path(name);
            if content_to_lose(&path).is_some_and(|content| content != *new_content) {
                let cause = "differs from the new Verilog, and may have been edited";
                return Err(refusal(&path, cause));
            }
        }
        Ok(())
    }

    /// Replaces the earlier result by `product`, which `tool` has made. Files that the user has added
    /// stay, and so does a manifest that was edited.
    pub fn write(
        &self,
        product: &Product,
        kernel: &Description,
        tool: &str,
        target: HlsTarget,
    ) -> Result<Written, FileError> {
        let mut notes = Vec::new();
        if let Some(backup) = self.back_up_unrecorded_files(product)? {
            notes.push(format!("the Verilog that is replaced is kept in {}", backup.display()));
        }
        for (path, _) in self.earlier_files() {
            if path.is_file() {
                fs::remove_file(&path).map_err(|error| cannot_write(&path, &error))?;
            }
        }

        let manifest = DraftManifest::new(product, kernel);
        let record = HlsRecord {
            pe: kernel.name.clone(),
            tool: tool.into(),
            board: target.board.name.into(),
            mhz: target.mhz,
            area: product.estimate,
            manifest: Digest::of_bytes(manifest.text.as_bytes()).to_string(),
        };
        // The record comes first, so that the folder is known as ours if the rest is cut short.
        let stored = StoredRecord { record, verilog: product.file_digests() };
        save(&self.path.join(RECORD_FILE), &stored)?;
        for (name, content) in &product.files {
            write_whole(&self.verilog_path(name), content)?;
        }
        notes.extend(self.write_manifest(&manifest)?);
        Ok(Written { record: stored.record, notes })
    }

    /// Writes `manifest`, unless the one in the folder was edited. Returns what the user should know.
    fn write_manifest(&self, manifest: &DraftManifest) -> Result<Option<String>, FileError> {
        let path = self.path.join(FILE_NAME);
        if let Some(content) = content_to_lose(&path)
            && content != manifest.text.as_bytes()
            && !self.is_earlier_manifest(&content)
        {
            return Ok(Some(format!("{} was edited, and is kept", path.display())));
        }
        write_whole(&path, manifest.text.as_bytes())?;
        Ok(manifest.to_do.as_ref().map(|to_do| format!("in {}, {to_do}", path.display())))
    }

    fn is_earlier_manifest(&self, content: &[u8]) -> bool {
        let digest = Digest::of_bytes(content).to_string();
        self.earlier.as_ref().is_some_and(|earlier| earlier.record.manifest == digest)
    }

    /// Copies the files that are about to change, if the earlier record does not tell whether they
    /// were edited. Returns the folder of the copies, if there are any.
    fn back_up_unrecorded_files(&self, product: &Product) -> Result<Option<PathBuf>, FileError> {
        if self.earlier.as_ref().is_none_or(|earlier| !earlier.verilog.is_empty()) {
            return Ok(None);
        }
        let mut candidates =
            (1..).map(|number| self.path.join(format!("{VERILOG_FOLDER}.{number}")));
        let backup = candidates.find(|path| !path.exists()).unwrap_or_default();
        for (name, new_content) in &product.files {
            if let Ok(content) = fs::read(self.verilog_path(name))
                && content != *new_content
            {
                write_whole(&backup.join(name), &content)?;
            }
        }
        Ok(backup.exists().then_some(backup))
    }

    /// Lists the path and the digest of each file that the earlier record has. A name that leads out
    /// of the folder is none of ours, and is left out.
    fn earlier_files(&self) -> impl Iterator<Item = (PathBuf, &Digest)> {
        self.earlier
            .iter()
            .flat_map(|earlier| &earlier.verilog)
            .filter(|(name, _)| !name.contains('/'))
            .map(|(name, digest)| (self.verilog_path(name), digest))
    }

    /// Tells whether the folder is empty, or nothing has its name.
    fn is_vacant(&self) -> bool {
        match fs::read_dir(&self.path) {
            Ok(mut entries) => entries.next().is_none(),
            Err(_) => !self.path.exists(),
        }
    }

    fn verilog_path(&self, name: &str) -> PathBuf {
        self.path.join(VERILOG_FOLDER).join(name)
    }
}

/// The `core.toml` of a synthesised kernel.
struct DraftManifest {
    text: String,
    /// What the user has yet to fill in.
    to_do: Option<String>,
}

impl DraftManifest {
    fn new(product: &Product, kernel: &Description) -> Self {
        let arguments: Vec<_> = kernel.arguments().collect();
        let (functions, to_do) = draft::at_tapascos_offsets(&kernel.name, &arguments);
        let text = render!(
            include_str!("core.toml.j2"),
            name => format!("{:?}", kernel.name),
            id => kernel.id,
            top => format!("{:?}", product.top),
            sources => VERILOG_FOLDER,
            further_lines => product.manifest_lines,
            functions,
        );
        Self { text, to_do }
    }
}

/// Reads the file at `path`, unless it is absent or empty, and so is no loss.
fn content_to_lose(path: &Path) -> Option<Vec<u8>> {
    fs::read(path).ok().filter(|content| !content.is_empty())
}

/// Tells whether the file `name` is ours, and so changes with pqcha's release. The compilers write
/// plain Verilog, and we write SystemVerilog.
fn is_part_of_wrapper(name: &str) -> bool {
    name.ends_with(".sv")
}

fn refusal(path: &Path, cause: &str) -> FileError {
    FileError::new(path.display(), cause)
        .advise("name another folder with -o, or replace the files with --force")
}
