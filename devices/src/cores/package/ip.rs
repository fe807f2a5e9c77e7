//! Packs a core into an IP-XACT zip, as `tapasco import` takes it.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use pqcha_system::{FileError, Privacy};
use zip::result::ZipResult;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::component;
use super::flat::Flat;
use super::top::Top;
use crate::cores::error::BuildError;
use crate::cores::files::CoreFiles;
use crate::cores::manifest::{FILE_NAME, MOST_OUTSTANDING, Manifest};
use crate::cores::wiring::{Wiring, check_for_card};
use crate::cores::words::{name_objection, underscored};
use crate::cores::{adapter, verilator};

/// The keys of a manifest that the IP's own top module has settled. It has no parameters, needs no
/// macros, has the usual port names, and leaves the profile's output open.
const SETTLED_KEYS: [&str; 4] = ["parameters", "defines", "ports", "profile"];

/// The mode of each file in the zip.
const FILE_MODE: u32 = 0o644;

/// A core as `tapasco import` takes it.
pub struct Ip {
    /// What TaPaSCo calls the kernel.
    pub name: String,
    /// The id under which the kernel is imported.
    pub id: u32,
    /// How many AXI masters the core has.
    pub masters: u32,
    /// Whether the core stands behind an adapter.
    pub has_adapter: bool,
    /// The content of the zip file.
    pub zip: Vec<u8>,
    /// The text of the manifest in the zip.
    pub manifest: String,
    /// The headers and data files in the zip, as the user would name them.
    pub unlisted: Vec<String>,
    /// How private the zip has to be. It is private if one of the core's files is.
    pub privacy: Privacy,
}

/// Packs the core of `manifest` as IP called `name`, with a plain Verilog top. The same sources give
/// the same bytes.
///
/// That needs Verilator, unless it is one of our cores with no parameter set beyond a preset.
/// A core that libtapasco cannot drive gets an adapter.
pub fn ip(manifest: &Manifest, name: &str) -> Result<Ip, BuildError> {
    if !manifest.needs_adapter() {
        return ip_of_pe(manifest, name);
    }
    let ip = ip_of_pe(&adapter::adapted(manifest)?, name)?;
    // The adapter's own files lie in the cache, whose privacy says nothing of the core.
    let privacy = CoreFiles::find(manifest)?.privacy(manifest);
    Ok(Ip { privacy, has_adapter: true, ..ip })
}

/// Packs a core that libtapasco can drive as it is.
fn ip_of_pe(manifest: &Manifest, name: &str) -> Result<Ip, BuildError> {
    let id = manifest.for_tapasco()?.id;
    let refuse = |cause: String| BuildError::from(FileError::new(manifest.path().display(), cause));
    if name_objection(name, "_").is_some() {
        let rule = "a letter, then letters, digits and `_`";
        return Err(refuse(format!("`{name}` is no name for IP: {rule}")));
    }
    let core = CoreFiles::find(manifest)?;
    let ports = match manifest.known_ports() {
        Some(ports) => ports,
        None => verilator::ports(manifest, &core.design)?,
    };
    let wiring = Wiring::recognise(&ports, manifest)?;
    check_for_card(manifest, &ports, &wiring)?;

    let mut flat = Flat::of(manifest, &core)?;
    flat.define_in_sources()?;
    let top = Top::new(&format!("{name}_ip"), &flat, &ports, &wiring);
    flat.add_source(&format!("{}.v", top.module), top.verilog().into_bytes());

    let manifest_text = manifest_of_ip(manifest, name, &top, &flat)?;
    let outstanding = manifest.outstanding.unwrap_or(MOST_OUTSTANDING);
    let mut files = vec![
        (component::FILE_NAME.into(), component::xml(name, &top, &flat, outstanding)?.into_bytes()),
        (component::dialog_path(name), component::DIALOG.into()),
        (FILE_NAME.into(), manifest_text.clone().into_bytes()),
    ];
    files.extend(flat.files);
    let zip = zip_folder(name, &files).map_err(|error| refuse(error.to_string()))?;

    Ok(Ip {
        name: name.into(),
        id,
        masters: wiring.masters.len() as u32,
        has_adapter: false,
        zip,
        manifest: manifest_text,
        unlisted: headers_and_data(&core),
        privacy: core.privacy(manifest),
    })
}

/// Returns a core's name as IP, with that of its `preset` at the end.
pub fn ip_name(manifest: &Manifest, preset: Option<&str>) -> String {
    let name = match preset {
        Some(preset) => format!("{}_{preset}", manifest.pe.name),
        None => manifest.pe.name.clone(),
    };
    underscored(&name)
}

/// Returns the core in each of its presets, or as it is if it has none. Each comes with its name as IP.
pub fn variants(manifest: &Manifest) -> Vec<(String, Manifest)> {
    let mut variants = Vec::new();
    for preset in manifest.presets() {
        let mut variant = manifest.clone();
        variant.choose_preset(preset);
        variants.push((ip_name(manifest, Some(preset)), variant));
    }
    if variants.is_empty() {
        variants.push((ip_name(manifest, None), manifest.clone()));
    }
    variants
}

/// Returns what a bitstream calls the IP `name`: its vendor, library, name and version.
pub(crate) fn full_name(name: &str) -> String {
    format!("{}:{}:{name}:{}", component::VENDOR, component::LIBRARY, component::VERSION)
}

/// Writes the manifest that the IP carries, with which it can be simulated as it is packed.
fn manifest_of_ip(
    manifest: &Manifest,
    name: &str,
    top: &Top,
    flat: &Flat,
) -> Result<String, FileError> {
    let mut table = manifest.relocated(&flat.sources, &flat.data, &str::to_owned)?;
    table.retain(|key, _| !SETTLED_KEYS.contains(&key));
    table.insert("name".into(), name.into());
    table.insert("top".into(), top.module.as_str().into());
    Ok(table.to_string())
}

/// Zips each path and content of `files` into `folder`. All get the same time and mode, so that the
/// zip depends on nothing else.
fn zip_folder(folder: &str, files: &[(PathBuf, Vec<u8>)]) -> ZipResult<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .last_modified_time(zip::DateTime::DEFAULT)
        .unix_permissions(FILE_MODE);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        zip.start_file(format!("{folder}/{}", path.display()), options)?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Lists the files of `core` that are no sources, as the user would name them.
fn headers_and_data(core: &CoreFiles) -> Vec<String> {
    let mut files = core.all();
    files.retain(|file| !core.design.files.contains(file));
    files.iter().map(|file| core.design.shown(file)).collect()
}
