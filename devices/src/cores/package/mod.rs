//! A core with all that it needs, away from where it was written: as a folder, or as IP for Vivado.

mod component;
mod flat;
pub mod masters;
mod top;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use flat::Flat;
use pqcha_system::{FileError, Privacy};
use top::Top;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::cores::error::BuildError;
use crate::cores::files::CoreFiles;
use crate::cores::manifest::{FILE_NAME, MOST_OUTSTANDING, Manifest};
use crate::cores::verilator;
use crate::cores::wiring::Wiring;

/// Contents by their paths.
pub type Files = BTreeMap<PathBuf, Vec<u8>>;

/// A core as `tapasco import` takes it.
pub struct Ip {
    /// What TaPaSCo calls the kernel.
    pub name: String,
    pub id: u32,
    /// How many masters it has.
    pub masters: u32,
    pub zip: Vec<u8>,
    /// The manifest in it.
    pub manifest: String,
    /// The headers and data files in it, as the user would name them.
    pub unlisted: Vec<String>,
    /// It is private if one of its files is.
    pub privacy: Privacy,
}

/// A folder that `--core` takes, with the files of `core` and the parameters that `manifest` has now.
pub fn snapshot(manifest: &Manifest, core: &CoreFiles) -> Result<Files, BuildError> {
    let flat = Flat::of(manifest, core)?;
    let text = manifest.moved(&flat.sources, &flat.data, &|name| flat.renamed(name))?.to_string();
    Ok(flat.files.into_iter().chain([(FILE_NAME.into(), text.into_bytes())]).collect())
}

/// An IP-XACT zip called `name`, with a plain Verilog top. The same sources give the same bytes.
///
/// Verilator finds the ports, unless it is one of our cores as it comes.
pub fn ip(manifest: &Manifest, name: &str) -> Result<Ip, BuildError> {
    let id = manifest.for_tapasco()?.id;
    let wrong = |cause: String| FileError::new(manifest.path().display(), cause);
    if !name.starts_with(|c: char| c.is_ascii_alphabetic())
        || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    {
        return Err(wrong(format!(
            "`{name}` is no name for IP: a letter, then letters, digits and `_`"
        ))
        .into());
    }
    let core = CoreFiles::find(manifest)?;
    let ports = match manifest.known_ports() {
        Some(ports) => ports,
        None => verilator::ports(manifest, &core.design)?,
    };
    let wiring = Wiring::recognise(&ports, manifest)?;
    masters::check(manifest, &ports, &wiring)?;
    let mut flat = Flat::of(manifest, &core)?;
    flat.define_in_sources();
    let top = Top::new(&format!("{name}_ip"), &flat, &ports, &wiring);
    flat.add_source(&format!("{}.v", top.module), top.verilog().into_bytes());

    let mut table = manifest.moved(&flat.sources, &flat.data, &str::to_owned)?;
    table.retain(|key, _| !["parameters", "defines", "ports", "profile"].contains(&key));
    table.extend(
        [("name", name), ("top", &top.module)].map(|(key, text)| (key.into(), text.into())),
    );
    let text = table.to_string();
    let outstanding = manifest.outstanding.unwrap_or(MOST_OUTSTANDING);
    let described = [
        ("component.xml".into(), component::xml(name, &top, &flat, outstanding).into_bytes()),
        (component::dialog_path(name), component::DIALOG.into()),
        (FILE_NAME.into(), text.clone().into_bytes()),
    ];

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default()
        .last_modified_time(zip::DateTime::DEFAULT)
        .unix_permissions(0o644);
    for (path, content) in described.into_iter().chain(flat.files) {
        let started = zip.start_file(format!("{name}/{}", path.display()), options);
        started
            .and_then(|()| Ok(zip.write_all(&content)?))
            .map_err(|error| wrong(error.to_string()))?;
    }
    let zip = zip.finish().map_err(|error| wrong(error.to_string()))?.into_inner();
    let others = core.all().into_iter().filter(|file| !core.design.files.contains(file));
    let unlisted = others.map(|file| core.design.shown(&file)).collect();
    let masters = wiring.masters.len() as u32;
    Ok(Ip {
        name: name.into(),
        id,
        masters,
        zip,
        manifest: text,
        unlisted,
        privacy: core.privacy(manifest),
    })
}

/// A core's name as IP, with that of its preset.
pub fn ip_name(manifest: &Manifest, preset: Option<&str>) -> String {
    let preset = preset.map(|it| format!("_{it}")).unwrap_or_default();
    format!("{}{preset}", manifest.pe.name).replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

/// The core in each of its presets, or else as it is; each with its name as IP.
pub fn variants(manifest: &Manifest) -> Vec<(String, Manifest)> {
    let with = |preset| {
        let mut chosen = manifest.clone();
        chosen.choose_preset(preset);
        (ip_name(manifest, Some(preset)), chosen)
    };
    let all: Vec<_> = manifest.presets().map(with).collect();
    if all.is_empty() { vec![(ip_name(manifest, None), manifest.clone())] } else { all }
}

/// What a bitstream calls the IP `name`.
pub fn full_name(name: &str) -> String {
    format!("{}:{}:{name}:{}", component::VENDOR, component::LIBRARY, component::VERSION)
}
