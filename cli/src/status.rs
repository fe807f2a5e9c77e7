//! `pqcha status`.

use std::fmt::Write;

use pqcha_devices::{DeviceName, Found, Mapping, Survey};
use pqcha_results::status::{DeviceStatus, Offer, PeStatus, StatusResult, ToolStatus};
use pqcha_results::{Cell, Column, Document, Table};
use pqcha_runtime::{Error, Op, Scheme};
use pqcha_system::printable;
use pqcha_toolflow::Tool;

use crate::exit::{Exit, Stop};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// Only this device; exit 3 if it cannot be opened
    #[arg(long, value_name = "D")]
    device: Option<DeviceName>,

    /// Take the card's PE with this id or name for one of ours; may be repeated
    #[arg(long = "map", value_name = "PE=ID|NAME")]
    mappings: Vec<Mapping>,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let survey = Survey::take(args.device, &args.mappings);
    let status = document(&survey, &pqcha_toolflow::tools());
    terminal::print(&if args.json { status.to_json() } else { to_text(&survey, &status) })?;
    match survey.devices.into_iter().find(|(name, _)| args.device == Some(*name)) {
        Some((_, Err(error))) => Err(error.into()),
        _ => Ok(Exit::Success),
    }
}

fn kind(found: &Found) -> &'static str {
    match &found.info {
        None => "the reference model",
        Some(info) if info.physical => "a physical card",
        Some(info) if info.name == DeviceName::Rtl.to_string() => "simulated",
        Some(_) => "emulated",
    }
}

fn device_text(name: DeviceName, found: &Result<Found, Error>) -> String {
    let found = match found {
        Ok(found) => found,
        Err(error) => return format!("{name}: not available\n  {error}\n"),
    };
    let Some(info) = &found.info else {
        return format!("{name}: {}, with every operation\n", kind(found));
    };
    let clock = info.clock_mhz.map_or("no clock".into(), |mhz| format!("{mhz} MHz"));
    let mut text = format!(
        "{name}: {}, {clock}, {} of {} operations\n",
        kind(found),
        found.calls.len(),
        Scheme::calls().count()
    );
    for line in call_table(found).lines_without_heads() {
        let _ = writeln!(text, "{line}");
    }
    for line in function_table(found).lines_without_heads() {
        let _ = writeln!(text, "{line}");
    }
    for pe in &found.pes {
        let has_functions = found.others.iter().any(|(id, _)| *id == pe.id);
        if !has_functions && !found.used_ids.contains(&pe.id) {
            let name = printable(&pe.name);
            let _ = writeln!(
                text,
                "  not ours: {name} x{}, id {}; --map can use it",
                pe.instances, pe.id
            );
        }
    }
    text
}

fn name_column() -> Column {
    Column::left("").gap(2).width(12)
}

/// Makes a row for each scheme, with the PE that gives each of its operations.
fn call_table(found: &Found) -> Table {
    let mut columns = vec![name_column()];
    columns.extend(Op::ALL.iter().map(|_| Column::left("").gap(1).width(30)));
    let mut table = Table::new(columns);
    let given: Vec<_> = found.calls.iter().zip(&found.used_ids).collect();
    for calls in given.chunk_by(|((a, _), _), ((b, _), _)| a == b) {
        let ((scheme, _), _) = calls[0];
        let mut row = vec![Cell::text(scheme)];
        for &((_, op), &id) in calls {
            row.push(Cell::text(format!("{op}: {}", pe_label(found, id))));
        }
        table.push(row);
    }
    table
}

fn pe_label(found: &Found, id: u32) -> String {
    let Some(pe) = found.pes.iter().find(|pe| pe.id == id) else { return format!("id {id}") };
    // A TaPaSCo card names a PE `vendor:library:kernel:version`.
    let kernel = pe.name.split(':').nth(2).unwrap_or(&pe.name);
    format!("{kernel} x{}", pe.instances)
}

/// Makes a row for each PE that has functions of no scheme.
fn function_table(found: &Found) -> Table {
    let mut table = Table::new([name_column(), Column::left("").gap(1)]);
    for pe in &found.pes {
        if let Some((_, functions)) = found.others.iter().find(|(id, _)| *id == pe.id) {
            table.push([Cell::text(&pe.name), Cell::text(functions.join(", "))]);
        }
    }
    table
}

fn to_text(survey: &Survey, status: &StatusResult) -> String {
    let mut text = String::new();
    for (name, found) in &survey.devices {
        let _ = writeln!(text, "{}", device_text(*name, found));
    }
    text += "tools:\n";
    for line in status.tool_table().lines_without_heads() {
        let _ = writeln!(text, "{line}");
    }
    for warning in &status.warnings {
        let _ = writeln!(text, "\nwarning: {}", printable(warning));
    }
    text
}

fn offer(found: &Found) -> Offer {
    let mut operations = Vec::new();
    for scheme in Scheme::ALL {
        let calls = found.calls.iter().filter(|(of_scheme, _)| of_scheme == scheme);
        let ops: Vec<_> = calls.map(|(_, op)| op.to_string()).collect();
        if !ops.is_empty() {
            operations.push((scheme.to_string(), ops));
        }
    }
    let pes = found.pes.iter();
    Offer {
        physical: found.info.as_ref().is_some_and(|info| info.physical),
        clock_mhz: found.info.as_ref().and_then(|info| info.clock_mhz),
        operations,
        functions: found.others.iter().flat_map(|(_, functions)| functions.clone()).collect(),
        pes: pes
            .map(|pe| PeStatus { name: pe.name.clone(), id: pe.id, instances: pe.instances })
            .collect(),
    }
}

fn document(survey: &Survey, programs: &[Tool]) -> StatusResult {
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
    tools.extend(programs.iter().map(|program| ToolStatus {
        name: program.name.into(),
        path: program.path.as_ref().map(|path| path.display().to_string()),
        version: program.version.clone(),
    }));
    StatusResult { devices: devices.collect(), tools, warnings: pqcha_toolflow::warnings(programs) }
}
