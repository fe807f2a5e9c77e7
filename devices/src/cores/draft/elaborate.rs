//! Has Verilator list the ports of the top module, as the draft will name them.

use pqcha_system::settings::Settings;

use super::location::Location;
use super::part::quoted;
use super::selection::Selection;
use crate::cores::manifest::Manifest;
use crate::cores::port::Port;
use crate::cores::{BuildError, verilator};

/// Lists the ports of the design. If only the VHDL of 2008 takes its sources, `selection` gets that.
pub(super) fn ports(
    selection: &mut Selection,
    location: &Location,
) -> Result<Vec<Port>, BuildError> {
    let has_vhdl = selection.sources.iter().any(|source| source.is_vhdl);
    match ports_as_selected(selection, location) {
        Err(error_of_1993 @ BuildError::Sources(_)) if has_vhdl => {
            selection.is_vhdl_2008 = true;
            ports_as_selected(selection, location).map_err(|_| error_of_1993)
        }
        result => result,
    }
}

fn ports_as_selected(selection: &Selection, location: &Location) -> Result<Vec<Port>, BuildError> {
    let mut lines = vec![format!("top = {}", quoted(&selection.top))];
    lines.extend(selection.lines(&|path| location.for_now(path)));
    lines.push("function.none.steps = []".into());
    let list_ports = || {
        let manifest = Manifest::parse(Settings::new(location.manifest, lines.join("\n")))?;
        verilator::ports(&manifest, &verilator::prepare(&manifest)?)
    };
    list_ports().map_err(|error| match error {
        // The manifest is not written, so the user could not look its line up.
        BuildError::File(error) if error.file == location.manifest.display().to_string() => {
            let mut of_core = location.error(error.cause);
            of_core.hint = error.hint;
            of_core.into()
        }
        other => other,
    })
}
