//! The section of a machine's status: its devices and its outside tools.

use pqcha_results::status::StatusResult;
use pqcha_results::{Document, counted};

use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

pub(super) fn section(input: &Input, status: &StatusResult) -> (Section, Verdict) {
    let available = status.devices.iter().filter(|device| device.available);
    let names: Vec<_> = available.map(|device| device.name.as_str()).collect();
    let devices = if names.is_empty() { "none".into() } else { names.join(", ") };
    let found = status.tools.iter().filter(|tool| tool.path.is_some()).count();
    let tools = format!("{found} of {}", counted(status.tools.len(), "tool"));
    let mut answers =
        vec![format!("The machine has {tools}. The devices that can be opened: {devices}.")];
    answers.extend(status.warnings.iter().cloned());
    let section = Section {
        title: input.title("Status", None),
        answers,
        facts: Vec::new(),
        groups: vec![Group::open("Devices and tools").with_tables(status.tables())],
    };
    let (standing, word) = match (names.len(), status.warnings.len()) {
        (0, _) => (Standing::Doubt, "no device"),
        (_, 0) => (Standing::Neutral, "no warning"),
        _ => (Standing::Doubt, "warnings"),
    };
    (section, Verdict::new(standing, word, format!("devices: {devices}; {tools}"), None))
}
