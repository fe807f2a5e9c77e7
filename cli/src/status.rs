//! `pqcha status`.

use std::fmt::Write;
use std::path::PathBuf;

use pqcha_devices::{DeviceName, Found, Mapping, Survey};
use pqcha_runtime::{Error, Scheme};
use pqcha_system::printable;
use pqcha_toolflow::Tool;
use serde_json::{Value, json};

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
    let tools = pqcha_toolflow::tools();
    let warnings = pqcha_toolflow::warnings(&tools);
    terminal::print(&if args.json {
        format!("{:#}\n", to_json(&survey, &tools, &warnings))
    } else {
        to_text(&survey, &tools) + &warnings_text(&warnings)
    })?;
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
    let given: Vec<_> = found.calls.iter().zip(&found.used_ids).collect();
    for calls in given.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
        let mut line = format!("  {:<12}", calls[0].0.0);
        for ((_, op), id) in calls {
            let pe = found.pes.iter().find(|pe| pe.id == **id);
            let pe = pe.map(|pe| {
                format!("{} x{}", pe.name.split(':').nth(2).unwrap_or(&pe.name), pe.instances)
            });
            let cell = format!("{op}: {}", printable(&pe.unwrap_or_else(|| format!("id {id}"))));
            let _ = write!(line, " {cell:<30}");
        }
        text += line.trim_end();
        text += "\n";
    }
    for pe in &found.pes {
        if let Some((_, functions)) = found.others.iter().find(|it| it.0 == pe.id) {
            let _ = writeln!(text, "  {:<12} {}", pe.name, functions.join(", "));
            continue;
        } else if found.used_ids.contains(&pe.id) {
            continue;
        }
        let _ = writeln!(
            text,
            "  not ours: {} x{}, id {}; --map can use it",
            printable(&pe.name),
            pe.instances,
            pe.id
        );
    }
    text
}

fn to_text(survey: &Survey, tools: &[Tool]) -> String {
    let library = survey.library.as_ref().map(|(path, release)| (path, Some(*release)));
    let programs = tools
        .iter()
        .map(|tool| (tool.name, tool.path.as_ref().map(|path| (path, tool.version.as_deref()))));
    let line = |(name, found): (&str, Option<(&PathBuf, Option<&str>)>)| {
        let found = found.map(|(path, version)| {
            format!("{} ({})", path.display(), version.unwrap_or("version unknown"))
        });
        format!("  {name:<12} {}\n", printable(found.as_deref().unwrap_or("not found")))
    };
    let devices: String =
        survey.devices.iter().map(|(name, found)| device_text(*name, found) + "\n").collect();
    devices
        + "tools:\n"
        + &[("libtapasco", library)].into_iter().chain(programs).map(line).collect::<String>()
}

fn warnings_text(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("\nwarning: {}\n", printable(warning))).collect()
}

fn device_json((name, found): &(DeviceName, Result<Found, Error>)) -> Value {
    let found = match found {
        Ok(found) => found,
        Err(error) => {
            return json!({"name": name.to_string(), "available": false, "error": error.to_string()});
        }
    };
    let operations = |&scheme: &Scheme| {
        let ops: Vec<_> =
            found.calls.iter().filter(|call| call.0 == scheme).map(|call| call.1.name()).collect();
        (!ops.is_empty()).then(|| (scheme.name(), ops))
    };
    let pes =
        found.pes.iter().map(|pe| json!({"name": pe.name, "id": pe.id, "instances": pe.instances}));
    json!({
        "name": name.to_string(),
        "available": true,
        "physical": found.info.as_ref().is_some_and(|info| info.physical),
        "clock_mhz": found.info.as_ref().and_then(|info| info.clock_mhz),
        "operations": Scheme::ALL.iter().filter_map(operations).collect::<Value>(),
        "functions": found.others.iter().flat_map(|it| &it.1).collect::<Vec<_>>(),
        "pes": pes.collect::<Value>(),
    })
}

fn to_json(survey: &Survey, tools: &[Tool], warnings: &[String]) -> Value {
    let tool = |name: &str, path: Option<&PathBuf>, version: Option<&str>| {
        let path = path.map(|path| path.display().to_string());
        json!({"name": name, "path": path, "version": version})
    };
    let library = tool(
        "libtapasco",
        survey.library.as_ref().map(|l| &l.0),
        survey.library.as_ref().map(|l| l.1),
    );
    let programs = tools.iter().map(|t| tool(t.name, t.path.as_ref(), t.version.as_deref()));
    let tools: Value = [library].into_iter().chain(programs).collect();
    let devices: Value = survey.devices.iter().map(device_json).collect();
    json!({"schema": 1, "devices": devices, "tools": tools, "warnings": warnings})
}
