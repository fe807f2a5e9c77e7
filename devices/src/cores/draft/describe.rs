//! Writes the text of a manifest for a core.
//!
//! A draft has comments for the person who completes it, so it is written line by line.

use serde_json::json;

use super::carried::CarriedManifest;
use super::exported::Exported;
use super::interface::Interface;
use super::location::Location;
use super::part::{Part, listed};
use super::selection::Selection;
use super::{Draft, interface};
use crate::cores::BuildError;
use crate::cores::manifest::SCHEMA;

/// Returns the text of a manifest for the core at `location`, and what the user is told about it.
/// The top module is guessed unless `given_top` names it.
pub(super) fn describe(
    location: &Location,
    given_top: Option<&str>,
) -> Result<(String, Draft), BuildError> {
    if given_top.is_none()
        && location.file_list.is_none()
        && let Some(CarriedManifest { text, top }) = CarriedManifest::find(location)?
    {
        return Ok((text, Draft { top, unpacked: None, to_do: Vec::new() }));
    }
    let mut exported = Exported::read(location.on_disk)?;
    let mut selection = Selection::find(location, given_top, exported.top.as_deref())?;
    let top = selection.top.clone();
    exported.add_comments(&selection.sources);
    exported.add_report(location.on_disk, &top)?;

    let name = core_name(&exported, &top);
    let Interface { keys, mut function } =
        interface::draft(&[name, &top], &mut selection, &exported, location)?;
    warn_of_lost_arguments(&exported, &mut function);
    for beside in &selection.beside {
        let module = &beside.module;
        function.to_do.push(format!(
            "see that the parameters of `{module}`, which is put beside the top, suit the top's"
        ));
    }

    let mut lines = vec![
        format!("schema = {SCHEMA}"),
        format!("name = {}", json!(name)),
        format!("top = {}", json!(top)),
        "# id = 1    # for the tapasco device: as given to `tapasco import`".into(),
    ];
    lines.extend(selection.lines(&|path| location.in_manifest(path)));
    lines.extend(keys);
    let text = format!("{}\n\n{}", lines.join("\n"), function.text());
    Ok((text, Draft { top, unpacked: None, to_do: function.to_do }))
}

/// Names each argument that a tool lists, and that `function` does not have.
fn warn_of_lost_arguments(exported: &Exported, function: &mut Part) {
    let lost = exported
        .declared
        .iter()
        .filter(|declared| !function.arguments.iter().any(|name| declared.is_part(name)));
    let lost = listed(lost.map(|declared| &declared.name));
    if !lost.is_empty() {
        function.warn(format!(
            "add the arguments of the C function for which no register or port was found: {lost}"
        ));
    }
}

/// Returns the name that a tool has given the core, if a manifest can have it, or else `top`.
fn core_name<'a>(exported: &'a Exported, top: &'a str) -> &'a str {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    match &exported.name {
        Some(name) if name.chars().all(is_allowed) => name,
        _ => top,
    }
}
