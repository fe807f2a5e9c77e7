//! Cases whose answers come from the model.

use pqcha_devices::Probe;
use pqcha_devices::cores::hashes::hash_named;
use pqcha_devices::cores::standard::RINGS;
use pqcha_software::Seeded;

use super::case::{Case, Cases, model};
use super::{gcm, ring};

/// Cases for a ring PE or for GCM, at the edges or drawn. `None` for a hash function.
fn series(
    function: &'static str,
    (label, seed): (&str, u64),
    count: u64,
    is_edge: bool,
) -> Option<Cases> {
    let label = format!("{label} {function}");
    let case = move |id| {
        let random = &mut Seeded::new(seed, &format!("{label} {id}"));
        Ok(match RINGS.contains(&function) {
            true => ring::generated(function, random, id, is_edge),
            false => gcm::generated(function, random, id, is_edge),
        })
    };
    hash_named(function).is_none().then(|| Box::new((0..count).map(case)) as Cases)
}

/// FIPS 202, section 6: the state's 200 bytes less the capacity.
fn rate(function: &str) -> usize {
    let strength = hash_named(function).and_then(|it| it.1);
    200 - 2 * strength.unwrap_or(if function == "shake128" { 16 } else { 32 })
}

/// A case for each message length, output length and probe.
fn cases(
    function: &'static str,
    label: String,
    seed: u64,
    shapes: impl Iterator<Item = (usize, usize, Probe)> + 'static,
) -> Cases {
    Box::new(shapes.zip(0..).map(move |((bytes, length, probe), id)| {
        let message = Seeded::new(seed, &format!("{label} {function} {id}")).bytes(bytes);
        let expected = model(function, &message, length);
        let more = if probe == Probe::CrossChecked {
            ", with stalls and from other power-ups"
        } else {
            ""
        };
        let title = Some(format!("{bytes} bytes in, {} out{more}", expected.len()));
        Ok(Case { id, title, function, message, expected, label: "out", probe, ..Case::default() })
    }))
}

/// What stands for a vector file: for a hash, every length up to a little more than a block.
pub(crate) fn vectors(function: &'static str) -> Cases {
    if let Some(cases) = series(function, ("vectors", 0), 2 * ring::JOBS, false) {
        return cases;
    }
    cases(
        function,
        "lengths".into(),
        0,
        (0..rate(function) + 9).map(|bytes| (bytes, 32, Probe::Plain)),
    )
}

/// The edges of blocks, words and pages.
pub(crate) fn checks(function: &'static str, seed: u64, is_simulated: bool) -> Cases {
    let count = ring::JOBS * ring::EXTREMES.len() as u64;
    if let Some(cases) = series(function, ("checks", seed), count, true) {
        let is_crossed = move |id| is_simulated && [50, 55].contains(&id);
        let probed = move |case: Case| match is_crossed(case.id) {
            true => Case { probe: Probe::CrossChecked, ..case },
            false => case,
        };
        return Box::new(cases.map(move |case| case.map(probed)));
    }
    let rate = rate(function);
    let edges = [0, 1, 8, rate - 1, rate, rate + 1, 2 * rate - 1, 2 * rate, 4096, 9001];
    let plain = edges
        .into_iter()
        .zip(edges.into_iter().rev())
        .map(|(bytes, length)| (bytes, length.max(1), Probe::Plain));
    let hardware = [(3, 5), (3 * rate + 5, 2 * rate + 3)]
        .map(|(bytes, length)| (bytes, length, Probe::CrossChecked));
    cases(
        function,
        "checks".into(),
        seed,
        plain.chain(hardware.into_iter().filter(move |_| is_simulated)),
    )
}

pub(crate) fn random(function: &'static str, seed: u64, count: u64) -> Cases {
    if let Some(cases) = series(function, ("random", seed), count, false) {
        return cases;
    }
    let mut random = Seeded::new(seed, function);
    cases(
        function,
        "random".into(),
        seed,
        (0..count).map(move |_| (random.below(1000), 1 + random.below(500), Probe::Plain)),
    )
}
