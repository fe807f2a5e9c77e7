//! Hashes that are right but for the order of the words, bytes or bits in the message or the output.

use pqcha_runtime::Bytes;
use pqcha_runtime::spec::Limits;
use pqcha_software::Seeded;
use pqcha_software::functions::HashJob;

use super::disorder::Disorder;
use super::order::sentence;

/// A string of this many bytes tells all disorders apart, since it has two of the widest words.
const TELLING_BYTES: usize = 128;

/// The disorder of the message, and that of the output. `None` is the right order.
type Explanation = (Option<Disorder>, Option<Disorder>);

/// Describes the disorder with which `job` gives `output`, if there is one.
///
/// A short message fits many, so `ask` hashes one more on the PE, whose lengths are within `limits`.
pub(crate) fn find(
    job: &HashJob,
    output: &[u8],
    limits: &Limits,
    ask: impl FnOnce(&HashJob) -> Option<Bytes>,
) -> Option<String> {
    let choices = || [None].into_iter().chain(Disorder::all().map(Some));
    let pairs =
        choices().flat_map(|of_message| choices().map(move |of_output| (of_message, of_output)));
    let mut explanations = those_that_give(job, output, pairs.collect());
    if explanations.is_empty() {
        return None;
    }
    let telling = HashJob {
        function: job.function,
        message: Seeded::new(0, "order").bytes(limits.message.nearest(TELLING_BYTES)),
        length: job.function.digest_bytes().unwrap_or(limits.output.nearest(TELLING_BYTES)),
    };
    explanations = those_that_give(&telling, &ask(&telling)?, explanations);

    // One disorder is likelier than two, since a bus does the same in both directions.
    let is_plain = |(of_message, of_output): &&Explanation| {
        of_message == of_output || of_message.is_none() || of_output.is_none()
    };
    let &(of_message, of_output) = explanations.iter().find(is_plain).or(explanations.first())?;
    let findings = [(of_message, "`m`"), (of_output, "`out`")].into_iter();
    let findings = findings.filter_map(|(disorder, name)| Some((disorder?, name.to_owned())));
    sentence("this PE", &findings.collect::<Vec<_>>())
}

/// Keeps those of `explanations` with which `job` gives `output`. Those of one message stand together.
fn those_that_give(
    job: &HashJob,
    output: &[u8],
    explanations: Vec<Explanation>,
) -> Vec<Explanation> {
    let mut kept = Vec::new();
    for alike in explanations.chunk_by(|first, second| first.0 == second.0) {
        let message = disordered(&job.message, alike[0].0);
        let digest = job.function.digest(&message, job.length);
        kept.extend(alike.iter().filter(|(_, of_output)| agrees(&digest, output, *of_output)));
    }
    kept
}

/// Mixes up `bytes` as whole words that are padded with zeros, and cuts them to their length again.
fn disordered(bytes: &[u8], disorder: Option<Disorder>) -> Vec<u8> {
    let mut words = bytes.to_vec();
    if let Some(disorder) = disorder {
        words.resize(bytes.len().next_multiple_of(disorder.word_bytes()), 0);
        disorder.apply(&mut words, &[]);
        words.truncate(bytes.len());
    }
    words
}

/// Tells whether `output` is `digest` in `disorder`. Where a last word takes bits from beyond the
/// digest's end, the PE may have any.
fn agrees(digest: &[u8], output: &[u8], disorder: Option<Disorder>) -> bool {
    let known_bits = disordered(&vec![0xFF; digest.len()], disorder);
    let known_part: Vec<_> =
        output.iter().zip(&known_bits).map(|(byte, mask)| byte & mask).collect();
    // A few bits would agree by chance.
    let known_bytes = known_bits.iter().filter(|&&mask| mask == 0xFF).count();
    2 * known_bytes >= digest.len() && known_part == disordered(digest, disorder)
}
