//! Finds the bytes of a function's outputs that none of its steps gives, before any build.

use std::ops::Range;

use pqcha_runtime::spec::Kind;

use super::expression::{Place, Span};
use super::names::Names;
use super::step::{Action, Item, Move, Step};

/// Lists the places to which `action` puts bytes.
pub(crate) fn targets(action: &Action) -> Vec<&Span> {
    match action {
        Action::Get(read) => spans_of(read).collect(),
        Action::Capture { bytes, .. } => bytes.iter().collect(),
        Action::Copy { to, .. } | Action::Xor { to, .. } | Action::Hash { to, .. } => vec![to],
        _ => Vec::new(),
    }
}

fn spans_of(read: &Move) -> impl Iterator<Item = &Span> {
    read.items.iter().flat_map(|item| match item {
        Item::Bytes(spans) => spans.as_slice(),
        _ => &[],
    })
}

/// Fails if `steps` leave out a whole output, or bytes of one whose size is fixed.
pub(super) fn check_outputs(steps: &[Step], names: &mut Names<'_>) -> Result<(), String> {
    let function = names.function;
    for argument in &function.arguments {
        let name = &argument.name;
        if !matches!(argument.kind, Kind::Output(_)) || names.addressed.contains(name) {
            continue;
        }
        // The host adds the message to a signature, and gives it back after a verification.
        let (shown, whole) = match (name.as_str(), names.signed_message()) {
            ("m", Some(_)) => continue,
            ("sm", Some([signature, _])) => ("sig", Some(signature)),
            _ => (name.as_str(), names.buffer(name)),
        };
        let taken = steps.iter().filter(|step| step.condition.constant() != Some(0));
        let mut given: Vec<_> = taken.flat_map(|step| targets(&step.action)).collect();
        given.retain(|span| span.place == Place::Argument(name.clone()));
        if given.is_empty() {
            return Err(format!("no step gives `{shown}`"));
        }
        let length = whole.and_then(|whole| whole.length.constant());
        if let Some(gap) = length.and_then(|length| first_gap(&given, length)) {
            let parts = names.parts_of(shown).fields();
            let part = parts.iter().find(|part| part.bytes.contains(&(gap.start as usize)));
            let place = part.map(|part| format!(", from within `{shown}.{}`", part.name));
            let Range { start, end } = gap;
            return Err(format!(
                "no step gives `{shown}[{start}..{end}]`{}",
                place.unwrap_or_default()
            ));
        }
    }
    Ok(())
}

/// Finds the first of `length` bytes that lie in none of `spans`, if all those are known by now.
fn first_gap(spans: &[&Span], length: u64) -> Option<Range<u64>> {
    let mut ranges = Vec::new();
    for span in spans {
        let start = span.offset.constant()?;
        ranges.push(start..start.saturating_add(span.length.constant()?));
    }
    ranges.sort_by_key(|range| range.start);
    let mut covered = 0;
    for range in ranges {
        if range.start > covered {
            return Some(covered..range.start);
        }
        covered = covered.max(range.end);
    }
    (covered < length).then_some(covered..length)
}
