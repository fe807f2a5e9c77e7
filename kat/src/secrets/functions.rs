//! The secrets of the functions that belong to no scheme. A scheme gives such a function secret inputs,
//! so only their lengths may show.

use pqcha_runtime::spec::{Convention, Limits};
use pqcha_software::Seeded;
use pqcha_software::blocks::{Block, BlockCase};
use pqcha_software::functions::{GcmJob, HashFunction, HashJob, Job, RingJob, StandardFunction};
use pqcha_software::secrets::{Choice, Description, Secret, Variation};

use crate::record::Stated;

const ONLY_LENGTHS: &str = "the lengths";
const LENGTHS_AND_VERDICT: &str = "the lengths, and whether the tag is right";

/// GCM's text has whole blocks and the start of another.
const GCM_TEXT_BYTES: usize = 40;
const GCM_AAD_BYTES: usize = 20;
const GCM_IV_BYTES: usize = 12;
const GCM_KEY_BYTES: usize = 32;

/// The greatest coefficient below q whose bits are all 1.
const RING_ALL_ONES: u16 = 0x7ff;

pub(super) fn of(function: StandardFunction, stated: &Stated, seed: u64) -> Vec<Secret<Job>> {
    match function {
        StandardFunction::Hash(function) => vec![message(function, &stated.limits, seed)],
        StandardFunction::Ring | StandardFunction::RingWords => vec![polynomials(seed)],
        StandardFunction::Seal => of_sealing(seed).map(|secret| secret.map(Job::Gcm)).into(),
        StandardFunction::Open => of_opening(seed).map(|secret| secret.map(Job::Gcm)).into(),
        StandardFunction::Block(block) => {
            let convention =
                stated.convention.clone().unwrap_or_else(|| block.default_convention());
            operands(block, &convention, seed)
        }
    }
}

/// The message ends in the sponge's second block, and so does the output of SHAKE.
fn message(function: HashFunction, limits: &Limits, seed: u64) -> Secret<Job> {
    let beyond_a_block = function.rate() + 11;
    let message_bytes = limits.message.nearest(beyond_a_block);
    let length = function.digest_bytes().unwrap_or(limits.output.nearest(beyond_a_block));
    Secret::new(Description::new("message", "the message", ONLY_LENGTHS), move |choice| {
        let message = choice.bytes(&mut choice.stream(seed, "message"), message_bytes);
        Ok(Some(Job::Hash(HashJob { function, message, length })))
    })
}

/// The job is an inner product of two pairs, which has both transforms, products and a sum.
fn polynomials(seed: u64) -> Secret<Job> {
    let description = Description::new("polynomials", "the polynomials", "the commands");
    Secret::new(description, move |choice| {
        let random = &mut choice.stream(seed, "polynomials");
        let bytes = choice.bytes(random, 4 * RingJob::POLYNOMIAL_BYTES);
        let coefficient = |pair: &[u8; 2]| match (choice, u16::from_le_bytes(*pair)) {
            (Choice::Drawn(_), value) => value % RingJob::MODULUS,
            (_, value) => value & RING_ALL_ONES,
        };
        let input = bytes.as_chunks().0.iter().map(coefficient).flat_map(u16::to_le_bytes);
        Ok(Some(Job::Ring(RingJob::inner(input.collect()))))
    })
}

fn operands(block: Block, convention: &Convention, seed: u64) -> Vec<Secret<Job>> {
    let random = &mut Seeded::new(seed, "inputs around a secret");
    let fixed = BlockCase::SEEDED.job(block, convention, random);
    let operand = |(index, &name): (usize, &&'static str)| {
        let fixed = fixed.clone();
        let description = Description::new(name, &format!("the input `{name}`"), "nothing");
        Secret::new(description, move |choice| {
            let case = match choice {
                Choice::Drawn(_) => BlockCase::SEEDED,
                Choice::Zeros => BlockCase::ZEROS,
                Choice::Ones | Choice::Light(_) | Choice::Heavy(_) => return Ok(None),
            };
            let varied = case.job(block, &fixed.convention, &mut choice.stream(seed, name));
            Ok(Some(Job::Block(fixed.with_input_of(&varied, index))))
        })
    };
    fixed.input_names().iter().enumerate().map(operand).collect()
}

fn fixed_gcm_job(seed: u64) -> GcmJob {
    let mut random = Seeded::new(seed, "inputs around a secret");
    GcmJob {
        key: gcm_key(&random.bytes(GCM_KEY_BYTES)),
        iv: random.bytes(GCM_IV_BYTES),
        aad: random.bytes(GCM_AAD_BYTES),
        text: random.bytes(GCM_TEXT_BYTES),
        tag: None,
    }
}

fn gcm_key(bytes: &[u8]) -> [u8; GCM_KEY_BYTES] {
    bytes.try_into().unwrap_or_default()
}

fn with_key(seed: u64, choice: Choice) -> GcmJob {
    let key = gcm_key(&choice.bytes(&mut choice.stream(seed, "key"), GCM_KEY_BYTES));
    GcmJob { key, ..fixed_gcm_job(seed) }
}

fn with_text(seed: u64, choice: Choice) -> GcmJob {
    let text = choice.bytes(&mut choice.stream(seed, "text"), GCM_TEXT_BYTES);
    GcmJob { text, ..fixed_gcm_job(seed) }
}

fn of_sealing(seed: u64) -> [Secret<GcmJob>; 2] {
    let key = Description::new("key", "the key", ONLY_LENGTHS);
    let text = Description::new("text", "the plaintext", ONLY_LENGTHS);
    [
        Secret::new(key, move |choice| Ok(Some(with_key(seed, choice)))),
        Secret::new(text, move |choice| Ok(Some(with_text(seed, choice)))),
    ]
}

/// A valid message cannot stay the same while its key or its plaintext changes. Under another key only
/// the tag follows, and for another plaintext the ciphertext too.
fn of_opening(seed: u64) -> [Secret<GcmJob>; 3] {
    let key = Description::new("key", "the key", LENGTHS_AND_VERDICT);
    let text = Description::new("text", "the plaintext", LENGTHS_AND_VERDICT);
    let tag = Description::new("comparison", "where a wrong tag differs", LENGTHS_AND_VERDICT)
        .varied_as(Variation::Fact(["a difference in the last byte", "one in the first"]));
    let with_one_ciphertext = move |choice| {
        // In counter mode, sealing a ciphertext gives its plaintext.
        let job = with_key(seed, choice);
        let (text, _) = job.sealed();
        Ok(Some(opening_of(GcmJob { text, ..job })))
    };
    let with_wrong_tag = move |choice| {
        let byte = if choice == Choice::REFERENCE { 15 } else { 0 };
        Ok(Some(with_tag_wrong_in(byte, opening_of(fixed_gcm_job(seed)))))
    };
    let spoil = |job| with_tag_wrong_in(0, job);
    [
        Secret::new(key, with_one_ciphertext).refused_after(spoil),
        Secret::new(text, move |choice| Ok(Some(opening_of(with_text(seed, choice)))))
            .refused_after(spoil),
        Secret::new(tag, with_wrong_tag),
    ]
}

/// Makes the job that opens what `sealing` gives.
fn opening_of(sealing: GcmJob) -> GcmJob {
    let (text, tag) = sealing.sealed();
    GcmJob { text, tag: Some(tag), ..sealing }
}

fn with_tag_wrong_in(byte: usize, mut job: GcmJob) -> GcmJob {
    if let Some(tag) = &mut job.tag {
        tag[byte] ^= 1;
    }
    job
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_ciphertext_opens_under_every_key_and_a_spoilt_one_under_none() {
        let [key, text, tag] = of_opening(0);
        let call = |secret: &Secret<GcmJob>, choice| secret.call(choice).unwrap().unwrap();
        let [first, second] = [Choice::REFERENCE, Choice::Ones].map(|choice| call(&key, choice));
        assert_eq!(first.text, second.text);
        assert_eq!(second.key, [0xff; 32]);
        assert!(first.opened().is_some() && second.opened().is_some());
        assert_eq!(call(&text, Choice::Zeros).opened(), Some(vec![0; 40]));

        assert_eq!(call(&key.in_refused_calls().unwrap(), Choice::Ones).opened(), None);
        assert_eq!(call(&tag, Choice::REFERENCE).opened(), None);
        assert_eq!(call(&tag, Choice::Drawn(1)).opened(), None);
    }
}
