//! Answers that are right but for the order of the words, bytes or bits in an input or an output.

use std::collections::HashSet;
use std::ops::Range;

use pqcha_runtime::{Bytes, Part, Reply, Request, Shape};
use rayon::prelude::*;

use super::disorder::Disorder;
use super::inquiry::Inquiry;
use crate::record::{inputs, inputs_mut};

/// A stretch of one input or output that can be out of order by itself.
struct Region {
    /// The name of the argument.
    argument: &'static str,
    /// What a sentence calls the stretch.
    name: String,
    bytes: Range<usize>,
    parts: Vec<Part>,
}

impl Region {
    /// Lists all of the value `argument`, which has `length` bytes, and then its signature if it is a
    /// signed message.
    fn wholes(shape: &Shape, argument: &'static str, length: usize) -> Vec<Self> {
        let parts = if argument == "coins" { shape.seed.list() } else { shape.parts_of(argument) };
        let name = match argument {
            "coins" => "the seed".into(),
            "buf" => "the randomness m".into(),
            _ => format!("`{argument}`"),
        };
        let signature_bytes = shape.output.bytes();
        let mut regions = vec![Self { argument, name, bytes: 0..length, parts: parts.clone() }];
        if argument == "sm" && length > signature_bytes {
            regions.push(Self {
                argument,
                name: "the signature".into(),
                bytes: 0..signature_bytes,
                parts,
            });
        }
        regions
    }

    fn of_part(&self, part: &Part) -> Self {
        let name = format!("{} of {}", part.name, self.name);
        Self { argument: self.argument, name, bytes: part.bytes.clone(), parts: Vec::new() }
    }

    fn disorder(&self, disorder: Disorder, value: &mut [u8]) {
        if let Some(bytes) = value.get_mut(self.bytes.clone()) {
            disorder.apply(bytes, &self.parts);
        }
    }
}

/// The stretches that may be out of order together, and what a sentence calls them.
struct Stretches {
    name: String,
    regions: Vec<Region>,
}

/// Describes the disorder that turns `right`, the model's answer, into the suspect's, if one does.
pub(super) fn find(inquiry: &Inquiry<'_>, right: &Reply) -> Option<String> {
    let findings = match in_outputs(inquiry, right) {
        Some(findings) if !findings.is_empty() => findings,
        _ => in_inputs_too(inquiry)?,
    };
    sentence(inquiry.suspect_name(), &findings)
}

/// Puts `findings` into words. Each is a disorder, and the name of the stretch that has it.
pub(super) fn sentence(suspect: &str, findings: &[(Disorder, String)]) -> Option<String> {
    let mut clauses = Vec::new();
    for alike in findings.chunk_by(|(first, _), (next, _)| first == next) {
        let (disorder, _) = alike[0];
        let names: Vec<_> = alike.iter().map(|(_, name)| name.as_str()).collect();
        clauses.push(format!("in {}, {}", names.join(" and "), disorder.describe()));
    }
    let (first, _) = findings.first()?;
    Some(format!("{suspect} is right but for {} order: {}", first.kind(), clauses.join("; ")))
}

/// Tries every disorder on the inputs, and looks for disorder in the outputs that they then give.
fn in_inputs_too(inquiry: &Inquiry<'_>) -> Option<Vec<(Disorder, String)>> {
    let misreadings = misreadings(inquiry);
    // Several disorders are the same on a short input. The first of them has the plainest name.
    let fingerprint = |request: &Request| -> Vec<u8> {
        inputs(request).into_iter().flat_map(|(_, bytes)| bytes).copied().collect()
    };
    let mut seen = HashSet::from([fingerprint(inquiry.request)]);
    let mut candidates = Vec::new();
    for misread in &misreadings {
        for disorder in Disorder::all() {
            let mut request = inquiry.request.clone();
            for (argument, value) in inputs_mut(&mut request) {
                let regions = misread.regions.iter().filter(|region| region.argument == argument);
                regions.for_each(|region| region.disorder(disorder, value));
            }
            if seen.insert(fingerprint(&request)) {
                candidates.push((disorder, &misread.name, request));
            }
        }
    }
    let explanations = candidates.par_iter().filter_map(|(disorder, name, request)| {
        let reply = inquiry.model().perform(request).ok()?;
        let mut findings = vec![(*disorder, name.to_string())];
        if !inquiry.gave_reply(&reply) {
            findings.extend(in_outputs(inquiry, &reply).filter(|found| !found.is_empty())?);
        }
        Some(findings)
    });
    // The explanation with the fewest parts is the likeliest.
    explanations.collect::<Vec<_>>().into_iter().min_by_key(Vec::len)
}

/// Lists what may have been misread: all inputs, as a bus does it. A close inquiry also tries each
/// input alone, and each string in one.
fn misreadings(inquiry: &Inquiry<'_>) -> Vec<Stretches> {
    let shape = inquiry.model().shape();
    let mut all_inputs = Stretches { name: "the inputs".into(), regions: Vec::new() };
    let mut alone = Vec::new();
    for (argument, value) in inputs(inquiry.request) {
        let wholes = Region::wholes(shape, argument, value.len());
        let strings = wholes[0].parts.iter().filter(|part| part.coefficient_bits.is_none());
        let strings: Vec<_> = strings.map(|part| wholes[0].of_part(part)).collect();
        alone.extend(wholes.into_iter().chain(strings));
        all_inputs.regions.extend(Region::wholes(shape, argument, value.len()).into_iter().next());
    }
    let mut misreadings = vec![all_inputs];
    if inquiry.is_close {
        let only = |region: Region| Stretches { name: region.name.clone(), regions: vec![region] };
        misreadings.extend(alone.into_iter().map(only));
    }
    misreadings
}

/// Names each output of `reply` that the suspect has in another order, with that order. It returns
/// `None` if an output differs in any other way.
fn in_outputs(inquiry: &Inquiry<'_>, reply: &Reply) -> Option<Vec<(Disorder, String)>> {
    let mut findings = Vec::new();
    for (argument, ours) in reply.fields() {
        let theirs = inquiry.output(argument)?;
        if *theirs != *ours {
            findings.push(in_output(inquiry.model().shape(), argument, ours, &theirs)?);
        }
    }
    Some(findings)
}

fn in_output(
    shape: &Shape,
    argument: &'static str,
    ours: &[u8],
    theirs: &[u8],
) -> Option<(Disorder, String)> {
    // No order changes the number of ones.
    let ones = |bytes: &[u8]| bytes.iter().map(|byte| byte.count_ones()).sum::<u32>();
    if ours.len() != theirs.len() || ones(ours) != ones(theirs) {
        return None;
    }
    let wholes = Region::wholes(shape, argument, ours.len());
    let differs = |part: &&Part| ours.get(part.bytes.clone()) != theirs.get(part.bytes.clone());
    let wrong_parts: Vec<_> = wholes[0].parts.iter().filter(differs).collect();
    let names: Vec<_> = wrong_parts.iter().map(|part| part.name.as_str()).collect();
    let in_parts = Stretches {
        name: format!("{} of {}", names.join(", "), wholes[0].name),
        regions: wrong_parts.iter().map(|part| wholes[0].of_part(part)).collect(),
    };
    let whole = |region: Region| Stretches { name: region.name.clone(), regions: vec![region] };
    for Stretches { name, regions } in wholes.into_iter().map(whole).chain([in_parts]) {
        for disorder in Disorder::all() {
            let mut value = Bytes::from(ours);
            regions.iter().for_each(|region| region.disorder(disorder, &mut value));
            if *value == *theirs {
                return Some((disorder, name));
            }
        }
    }
    None
}
