//! A core's Fmax on an ECP5, after nextpnr has placed and routed it with its ports behind registers.
//!
//! This folder may use `tools` and `yosys`. The options of Yosys are in `synthesis.ys.j2`, and those of
//! nextpnr in `nextpnr`.
//!
//! | Module | Job |
//! |---|---|
//! | `part`, `settings` | What the user can choose |
//! | `design` | A design as Yosys writes it in JSON |
//! | `clocks` | Which bits of the core are clocks |
//! | `wrapper` | The registers around the core's ports |
//! | `netlist` | Having Yosys map the wrapped core to the ECP5's cells |
//! | `names` | The RTL's names for those cells |
//! | `report` | Reading nextpnr's report |
//! | `nextpnr` | One run of nextpnr, and its place in the cache |
//! | `fit` | Telling a user that the core is too large |
//! | `seeds` | Routing with several seeds side by side |

mod clocks;
mod design;
mod fit;
mod names;
mod netlist;
mod nextpnr;
mod part;
mod report;
mod seeds;
mod settings;
mod wrapper;

use pqcha_devices::cores::manifest::Manifest;
use pqcha_results::route::Route;
use pqcha_runtime::Cancel;

use self::names::Names;
use self::netlist::Netlist;
use self::nextpnr::Nextpnr;
pub use self::part::Part;
pub use self::settings::{DEFAULT_SEEDS, MOST_SEEDS, Settings};
use crate::error::ToolError;
use crate::event::Event;
use crate::tools::table::{NEXTPNR, YOSYS};
use crate::tools::version::{VersionedProgram, nextpnr_release};
use crate::yosys::Sources;

/// Places and routes the core of `manifest`, once for each seed that the cache has no result for.
///
/// Fails with [`ToolError::TooLarge`] before any seed starts if the core does not fit, and with the
/// first seed's error if none gives a route.
pub fn route(
    manifest: &Manifest,
    settings: &Settings,
    cancel: &Cancel,
    on_event: &(dyn Fn(Event) + Sync),
) -> Result<Route, ToolError> {
    let show = |stage: &str, step: &str| on_event(Event::Progress(format!("{stage}: {step}")));
    let sources = Sources::find(manifest)?;
    let yosys = VersionedProgram::find(&YOSYS)?;
    show("nextpnr", "starting");
    let program = VersionedProgram::find_patiently(&NEXTPNR)?;

    let on_synthesis = |step: &str| show("synthesis for the ECP5", step);
    let netlist = Netlist::make(manifest, &sources, &yosys, cancel, &on_synthesis)?;
    let nextpnr = Nextpnr::new(&program, &netlist, settings, cancel)?;
    let packed = nextpnr.pack(&|step| show("packing", step))?;
    let utilisation = packed.report.utilisation();
    fit::check(&manifest.pe.name, settings.part, &utilisation, netlist.port_registers())?;

    let names = Names::read(&netlist, manifest, &sources)?;
    Ok(Route {
        part: settings.part.to_string(),
        tool: nextpnr_release(&program.version).into(),
        utilisation,
        port_registers: netlist.port_registers(),
        seeds: seeds::route_all(&nextpnr, &names, settings, on_event)?,
        folder: netlist.folder.display().to_string(),
    })
}
