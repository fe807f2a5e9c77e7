//! Says where the results of a comparison were not taken alike, so that a change may not be the design's.

use pqcha_results::indicators::Repeatability;

use super::design::Design;
use super::rows::by_key;

pub(super) fn all(designs: &[Design<'_>]) -> Vec<String> {
    let mut warnings = Vec::new();
    for design in designs {
        warnings.extend(mixed_sources(design));
        warnings.extend(missing_kinds(design, &designs[0]));
        warnings.extend(disturbed_host(design));
    }
    warnings.extend(other_conditions(designs));
    warnings.extend(other_hosts(designs));
    warnings
}

/// Notes a folder in which one result is older than the sources of another.
fn mixed_sources(design: &Design<'_>) -> Option<String> {
    let core = design.mixed_core()?;
    let files = design.files().join(", ");
    Some(format!("the results in {files} are of different sources or parameters of {core}"))
}

fn missing_kinds(design: &Design<'_>, first: &Design<'_>) -> Option<String> {
    let mut missing: Vec<&str> = first.documents().map(|document| document.kind()).collect();
    missing.retain(|kind| !design.has_kind(kind));
    missing.sort_unstable();
    missing.dedup();
    let kinds = missing.join(" or ");
    (!missing.is_empty()).then(|| format!("{} has no result of {kinds} to compare", design.name))
}

fn disturbed_host(design: &Design<'_>) -> Option<String> {
    let mut figures = design.figures.values();
    let is_disturbed =
        figures.any(|hosted| hosted.indicator.repeatability == Repeatability::Disturbed);
    is_disturbed
        .then(|| format!("{} was timed on a busy host, so its times are not judged", design.name))
}

fn other_conditions(designs: &[Design<'_>]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (key, values) in by_key(designs.iter().map(|design| &design.conditions).collect()) {
        let distinct = distinct(values.into_iter().flatten());
        if distinct.len() > 1 {
            let values = distinct.join(" against ");
            warnings.push(format!(
                "the results of {} differ in their {}: {values}",
                key.result, key.quantity
            ));
        }
    }
    warnings
}

fn other_hosts(designs: &[Design<'_>]) -> Option<String> {
    let figures = designs.iter().flat_map(|design| design.figures.values());
    let timed = figures.filter(|hosted| hosted.indicator.repeatability != Repeatability::Exact);
    let processors = distinct(timed.filter_map(|hosted| hosted.host_cpu.as_ref()));
    (processors.len() > 1).then(|| {
        format!("times from different hosts are not judged: {}", processors.join(" against "))
    })
}

/// Lists each of `values` once, in their order.
fn distinct<'a>(values: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut distinct = Vec::new();
    for value in values {
        if !distinct.contains(&value.as_str()) {
            distinct.push(value);
        }
    }
    distinct
}
