//! `pqcha status` shows the devices and the outside tools of this machine.

use std::fmt;

use pqcha_devices::{DeviceName, Found, Mapping, Survey};
use pqcha_results::status::{DeviceStatus, Offer, PeStatus, StatusResult, ToolStatus};
use pqcha_results::{Cell, Column, Document, Provenance, Table, Tone};
use pqcha_runtime::{Error, Op, Scheme};
use pqcha_system::printable;
use pqcha_toolflow::tools::ToolOnPath;

use crate::options::heading;
use crate::process::exit::{CommandError, Exit};
use crate::process::provenance::with_commit;
use crate::process::terminal;

/// The least width of the column that names a scheme or a PE.
const NAME_WIDTH: u16 = 12;

/// The least width of a column that names an operation and its PE.
const OPERATION_WIDTH: u16 = 30;

#[derive(clap::Args)]
pub struct Args {
    /// Show only this device, and exit with 3 if it cannot be opened
    #[arg(long, value_name = "D", help_heading = heading::DEVICE)]
    device: Option<DeviceName>,

    /// Use the card's PE with this id or name in place of a built-in PE. May be repeated
    #[arg(long = "map", value_name = "PE=ID|NAME", help_heading = heading::DEVICE)]
    mappings: Vec<Mapping>,

    /// Print the result as JSON
    #[arg(long, help_heading = heading::OUTPUT)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let survey = Survey::take(args.device, &args.mappings);
    let status = document(&survey, &pqcha_toolflow::tools::find_all());
    if args.json {
        terminal::print(&status.to_json(&with_commit(Provenance::of_this_process())))?;
    } else {
        terminal::print_marked(&Text { survey: &survey, status: &status })?;
    }

    let chosen_device = survey.devices.into_iter().find(|(name, _)| args.device == Some(*name));
    match chosen_device {
        Some((_, Err(error))) => Err(error.into()),
        _ => Ok(Exit::Success),
    }
}

fn document(survey: &Survey, programs: &[ToolOnPath]) -> StatusResult {
    let devices = survey.devices.iter().map(|(name, found)| DeviceStatus {
        name: name.to_string(),
        available: found.is_ok(),
        error: found.as_ref().err().map(Error::to_string),
        offer: found.as_ref().ok().map(offer),
    });
    let mut tools = vec![ToolStatus {
        name: "libtapasco".into(),
        path: survey.library.as_ref().map(|(path, _)| path.display().to_string()),
        version: survey.library.as_ref().map(|(_, release)| release.to_string()),
    }];
    for program in programs {
        tools.push(ToolStatus {
            name: program.name.into(),
            path: program.path.as_ref().map(|path| path.display().to_string()),
            version: program.version.clone(),
        });
    }
    StatusResult {
        devices: devices.collect(),
        tools,
        warnings: pqcha_toolflow::tools::warnings(programs),
    }
}

/// Describes what one device offers, for the document.
fn offer(found: &Found) -> Offer {
    let mut operations = Vec::new();
    for scheme in Scheme::ALL {
        let calls = found.calls.iter().filter(|(scheme_of_call, _)| scheme_of_call == scheme);
        let ops: Vec<_> = calls.map(|(_, op)| op.to_string()).collect();
        if !ops.is_empty() {
            operations.push((scheme.to_string(), ops));
        }
    }
    let mut pes = Vec::new();
    for pe in &found.pes {
        pes.push(PeStatus { name: pe.name.clone(), id: pe.id, instances: pe.instances });
    }
    Offer {
        physical: found.info.as_ref().is_some_and(|info| info.physical),
        clock_mhz: found.info.as_ref().and_then(|info| info.clock_mhz),
        operations,
        functions: found.others.iter().flat_map(|(_, functions)| functions.clone()).collect(),
        pes,
    }
}

/// A paragraph for each device, one for the tools, and one for each warning.
struct Text<'a> {
    survey: &'a Survey,
    status: &'a StatusResult,
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, found) in &self.survey.devices {
            match found {
                Ok(found) => writeln!(f, "{}\n", device_lines(*name, found).join("\n"))?,
                Err(error) => {
                    writeln!(f, "{name}: {}\n  {error}\n", Tone::Fail.mark("not available"))?
                }
            }
        }
        writeln!(f, "tools:")?;
        for line in self.status.tool_table().lines_without_heads() {
            writeln!(f, "{line}")?;
        }
        for warning in &self.status.warnings {
            writeln!(f, "\n{} {}", Tone::Warning.mark("warning:"), printable(warning))?;
        }
        Ok(())
    }
}

/// Describes a device that could be opened, and lists its PEs.
fn device_lines(name: DeviceName, found: &Found) -> Vec<String> {
    let Some(info) = &found.info else {
        return vec![format!(
            "{}: the reference model, with every operation",
            Tone::Pass.mark(name)
        )];
    };
    let kind = if info.physical {
        "a physical card"
    } else if info.name == DeviceName::Rtl.to_string() {
        "simulated"
    } else {
        "emulated"
    };
    let clock = info.clock_mhz.map_or("no clock".into(), |mhz| format!("{mhz} MHz"));
    let operations = format!("{} of {} operations", found.calls.len(), Scheme::calls().count());

    let mut lines = vec![format!("{}: {kind}, {clock}, {operations}", Tone::Pass.mark(name))];
    lines.extend(call_table(found).lines_without_heads());
    lines.extend(function_table(found).lines_without_heads());
    for pe in &found.pes {
        let is_known = found.used_ids.contains(&pe.id) || functions_of(found, pe.id).is_some();
        if !is_known {
            lines.push(format!(
                "  not ours: {} x{}, id {}; --map can use it",
                printable(&pe.name),
                pe.instances,
                pe.id
            ));
        }
    }
    lines
}

fn name_column() -> Column {
    Column::left("").gap(2).width(NAME_WIDTH)
}

/// Makes a row for each scheme, with the PE that runs each of its operations.
fn call_table(found: &Found) -> Table {
    let mut columns = vec![name_column()];
    columns.extend(Op::ALL.iter().map(|_| Column::left("").gap(1).width(OPERATION_WIDTH)));
    let mut table = Table::new(columns);
    for scheme in Scheme::ALL {
        let mut cells = Vec::new();
        for ((scheme_of_call, op), &id) in found.calls.iter().zip(&found.used_ids) {
            if scheme_of_call == scheme {
                cells.push(Cell::text(format!("{op}: {}", pe_label(found, id))));
            }
        }
        if !cells.is_empty() {
            cells.insert(0, Cell::text(scheme));
            table.push(cells);
        }
    }
    table
}

/// Names the PE `id` with its number of instances, as in `kyber2_enc x2`.
fn pe_label(found: &Found, id: u32) -> String {
    let Some(pe) = found.pes.iter().find(|pe| pe.id == id) else { return format!("id {id}") };
    format!("{} x{}", pe.kernel_name(), pe.instances)
}

/// Makes a row for each PE that has functions which belong to no scheme.
fn function_table(found: &Found) -> Table {
    let mut table = Table::new([name_column(), Column::left("").gap(1)]);
    for pe in &found.pes {
        if let Some(functions) = functions_of(found, pe.id) {
            table.push([Cell::text(&pe.name), Cell::text(functions.join(", "))]);
        }
    }
    table
}

/// Returns the functions of the PE `id` that belong to no scheme, if it has any.
fn functions_of(found: &Found, id: u32) -> Option<&[String]> {
    let (_, functions) = found.others.iter().find(|(id_of_pe, _)| *id_of_pe == id)?;
    Some(functions)
}
