//! Makes the tasks that test points on the card, from the file's table `[card]`.

use pqcha_devices::cores::words::{UNQUOTED_IN_TAPASCO, objection};
use pqcha_devices::{DeviceName, Mapping};
use pqcha_results::sweep::Instances;
use pqcha_system::FileError;
use pqcha_system::cache::Digest;
use pqcha_system::settings::Spanned;

use super::axes;
use super::library::Library;
use crate::flows::tapasco::card::{Card, RtlCore};
use crate::flows::tapasco::recipe::Recipe;
use crate::flows::tapasco::workspace::Limits;
use crate::sweep::file::{CardKeys, Positive, SweepFile};
use crate::sweep::task::{Task, TaskKind};

const DEFAULT_DEVICE: &str = "tapasco";

/// Makes a trial for each point among `tasks` that is built for the card's platform.
pub(super) fn plan(
    file: &SweepFile,
    keys: &CardKeys,
    tasks: &[Task],
    library: &Library,
    limits: Limits,
) -> Result<Vec<Task>, FileError> {
    let platform = axes::platform(file, &keys.platform)?;
    check_keys(file, keys)?;
    let mut trials = Vec::new();
    for task in tasks {
        if let TaskKind::Point(design) = &task.kind
            && design.platform == platform.name
        {
            let card = recipe(keys, &design.pes, library, limits);
            trials.push(trial(task, card, library));
        }
    }
    if trials.is_empty() {
        return Err(wrong_value(file, &keys.platform, "is not among `platforms`"));
    }
    Ok(trials)
}

fn check_keys(file: &SweepFile, keys: &CardKeys) -> Result<(), FileError> {
    if let Some(device) = &keys.device
        && !matches!(device.get_ref().parse(), Ok(DeviceName::Tapasco(_)))
    {
        return Err(wrong_value(file, device, "is no card like \"tapasco\" or \"tapasco:1\""));
    }
    if let Some(adapter) = &keys.adapter
        && let Some(objection) = objection(adapter.get_ref(), "/:._-")
    {
        return Err(wrong_value(file, adapter, &objection).advise(UNQUOTED_IN_TAPASCO));
    }
    for mapping in &keys.map {
        if let Err(error) = mapping.get_ref().parse::<Mapping>() {
            return Err(wrong_value(file, mapping, &format!("is wrong: {error}")));
        }
    }
    Ok(())
}

fn wrong_value(file: &SweepFile, value: &Spanned<String>, cause: &str) -> FileError {
    file.error_at(value, format!("`{value}` {cause}"))
}

/// Says how a design of `pes` is tested.
fn recipe(keys: &CardKeys, pes: &[Instances], library: &Library, limits: Limits) -> Card {
    let mut cores = Vec::new();
    for pe in pes {
        if let Some(core) = library.loaded_core(&pe.name) {
            cores.push(RtlCore { name: pe.name.clone(), has_nist_calls: core.has_nist_calls });
        }
    }
    let mappings = keys.map.iter().map(|mapping| mapping.get_ref().clone());
    Card {
        device: keys.device.as_ref().map_or(DEFAULT_DEVICE, |device| device.get_ref()).into(),
        adapter: keys.adapter.as_ref().map(|adapter| adapter.get_ref().clone()),
        samples: keys.samples.map(Positive::get),
        map: mappings.filter(|mapping| leads_to_one_of(mapping, pes)).collect(),
        pes: pes.into(),
        cores,
        limits,
    }
}

/// Tells whether the PE after the `=` of `mapping`, by its name or its id, is among `pes`.
fn leads_to_one_of(mapping: &str, pes: &[Instances]) -> bool {
    let Some((_, target)) = mapping.split_once('=') else { return false };
    pes.iter().any(|pe| pe.name == target || pe.id.to_string() == target)
}

/// Makes the task that runs `card` on `point`, with the manifests of its RTL cores.
fn trial(point: &Task, card: Card, library: &Library) -> Task {
    let digest = Digest::of_json(&(&card.device, card.samples, &card.map)).short();
    let name = format!("{}-{digest}", point.name.replacen("points/", "card/", 1));
    let title = format!("card test of {}", point.title);
    let cores: Vec<_> =
        card.cores.iter().filter_map(|core| library.loaded_core(&core.name)).collect();

    let mut task = Task::new(name, title, TaskKind::Trial, Recipe::Card(card));
    task.needs.push(point.name.clone());
    for core in cores {
        let file_name = format!("{}.toml", core.ip.name);
        task.files.insert(file_name.into(), core.ip.manifest.clone().into());
    }
    task
}
