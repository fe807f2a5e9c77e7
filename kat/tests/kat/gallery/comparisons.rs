//! PEs whose comparison of two strings has a gap.

use pqcha_kat::{Kind, Plan, Verdict};
use pqcha_runtime::Scheme;
use pqcha_software::functions::GcmJob;
use sha3::{Digest, Sha3_256};

use super::{fails_a_check, run};
use crate::broken::{Job, card_with, traced};

/// Tells whether a comparison takes two strings for equal.
type Comparison = fn(&[u8], &[u8]) -> bool;

/// Decapsulation that compares the ciphertexts by `is_equal`.
fn ciphertexts(job: &mut Job<'_>, is_equal: Comparison) -> Option<i32> {
    let trace = job.own_trace();
    let ct = job.get("ct");
    match traced(&trace, "c_prime")
        .filter(|again| is_equal(&ct, again))
        .and(traced(&trace, "K_prime"))
    {
        Some(secret) => job.run_then(|job| job.put_at("ss", 0, &secret)),
        None => job.run(),
    }
}

/// Decapsulation of ML-KEM-512 that compares H(pk) by `is_equal`.
fn hashes(job: &mut Job<'_>, is_equal: Comparison) -> Option<i32> {
    job.run_misreading("sk", |sk| {
        let hash = Sha3_256::digest(&sk[768..1568]);
        if is_equal(&sk[1568..1600], &hash) {
            sk[1568..1600].copy_from_slice(&hash);
        }
    })
}

/// Verification that compares the challenges by `is_equal`.
fn challenges(job: &mut Job<'_>, is_equal: Comparison) -> Option<i32> {
    let sm = job.get("sm");
    // This spares the trace for the many signatures that are malformed or out of range.
    let status = job.run()?;
    let slips = |again: Vec<u8>| !sm.starts_with(&again) && is_equal(&sm[..again.len()], &again);
    if status != 0 && traced(&job.own_trace(), "c_tilde_prime").is_some_and(slips) {
        job.accept()
    } else {
        Some(status)
    }
}

/// Opening that compares the tags by `is_equal`.
fn tags(job: &mut Job<'_>, is_equal: Comparison) -> Option<i32> {
    let mut sealing = GcmJob {
        key: job.get("key").try_into().unwrap(),
        iv: job.get("iv"),
        aad: job.get("aad"),
        text: job.get("ct"),
        tag: None,
    };
    // Counter mode is its own inverse, so this gives the plaintext, and sealing that gives the tag.
    (sealing.text, _) = sealing.sealed();
    let (_, right) = sealing.sealed();
    job.run_misreading("tag", |tag| {
        let right = &right[..tag.len()];
        if is_equal(tag, right) {
            tag.copy_from_slice(right);
        }
    })
}

/// Lists the bits in which two strings differ.
fn differing_bits<'a>(a: &'a [u8], b: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
    (0..8 * a.len()).filter(|bit| (a[bit / 8] ^ b[bit / 8]) >> (bit % 8) & 1 == 1)
}

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.chunks_exact(4).map(|word| u32::from_le_bytes(word.try_into().unwrap()))
}

fn has_even_parity_in_each_word(a: &[u8], b: &[u8]) -> bool {
    a.len().is_multiple_of(4) && words(a).zip(words(b)).all(|(a, b)| (a ^ b).count_ones() % 2 == 0)
}

fn has_same_xor(a: &[u8], b: &[u8]) -> bool {
    a.len().is_multiple_of(4) && words(a).chain(words(b)).fold(0, |all, word| all ^ word) == 0
}

fn has_same_sum(a: &[u8], b: &[u8]) -> bool {
    words(a).fold(0, u32::wrapping_add) == words(b).fold(0, u32::wrapping_add)
}

const CANCEL: &str = "differences seem to cancel";

fail_a_check! {
    a_ciphertext_compared_without_one_lane: "mlkem768_dec", ["exactly those in bit 63 of each 64-bit word"],
        |job| ciphertexts(job, |a, b| differing_bits(a, b).all(|bit| bit % 64 == 63));
    a_ciphertext_compared_without_one_lane_of_256: "kyber2_dec", ["only in bit 3 of byte"],
        |job| ciphertexts(job, |a, b| differing_bits(a, b).all(|bit| bit % 256 == 131));
    a_ciphertext_compared_without_one_word: "mlkem768_dec", ["exactly those in 64-bit word 39, counted from 0 (bytes 312 to 319)"],
        |job| ciphertexts(job, |a, b| differing_bits(a, b).all(|bit| bit / 64 == 39));
    a_ciphertext_compared_without_one_short_word: "kyber4_dec", ["of 64-bit word 150"],
        |job| ciphertexts(job, |a, b| differing_bits(a, b).all(|bit| bit / 32 == 301));
    a_ciphertext_compared_without_the_top_bit_of_v: "mlkem512_dec", ["and bit 3 of coefficient", "of v"],
        |job| ciphertexts(job, |a, b| differing_bits(a, b).all(|bit| bit >= 5120 && bit % 4 == 3));
    a_ciphertext_compared_by_parity: "kyber3_dec", [CANCEL], |job| ciphertexts(job, has_even_parity_in_each_word);
    a_ciphertext_compared_by_xor: "mlkem512_dec", [CANCEL], |job| ciphertexts(job, has_same_xor);
    a_ciphertext_compared_by_its_sum: "mlkem1024_dec", [CANCEL], |job| ciphertexts(job, has_same_sum);
    differing_bytes_counted_in_a_byte: "kyber2_dec", ["wrong in 256 bytes"],
        |job| ciphertexts(job, |a, b| a.iter().zip(b).filter(|(a, b)| a != b).count() % 256 == 0);

    a_hash_compared_without_one_word: "mlkem512_dec", ["the comparison of H(pk)", "64-bit word 2, counted from 0 (bytes 16 to 23)"],
        |job| hashes(job, |a, b| differing_bits(a, b).all(|bit| bit / 64 == 2));
    a_hash_compared_without_one_lane: "mlkem512_dec", ["bit 41 of 64-bit word"],
        |job| hashes(job, |a, b| differing_bits(a, b).all(|bit| bit % 64 == 41));
    a_hash_compared_without_its_last_bit: "mlkem512_dec", ["only in bit 7 of byte 31"],
        |job| hashes(job, |a, b| differing_bits(a, b).all(|bit| bit == 255));
    a_hash_compared_by_xor: "mlkem512_dec", ["whose H(pk) is wrong", CANCEL], |job| hashes(job, has_same_xor);

    a_challenge_compared_without_one_lane: "mldsa44_verify", ["exactly those in bit 9 of each 32-bit word"],
        |job| challenges(job, |a, b| differing_bits(a, b).all(|bit| bit % 32 == 9));
    a_challenge_compared_without_one_word: "mldsa65_verify", ["the comparison of the challenge", "32-bit word 9"],
        |job| challenges(job, |a, b| differing_bits(a, b).all(|bit| bit / 32 == 9));
    a_challenge_compared_by_its_sum: "dilithium2_verify", [CANCEL], |job| challenges(job, has_same_sum);

    a_tag_compared_without_one_bit: "aes256gcm_open", ["the comparison of the tag", "bit 13 of 64-bit word 1"],
        |job| tags(job, |a, b| differing_bits(a, b).all(|bit| bit == 77));
    a_tag_compared_by_xor: "aes256gcm_open", [CANCEL], |job| tags(job, has_same_xor);
    a_short_tag_under_a_mask_that_is_one_byte_short: "aes256gcm_open", ["a tag of 13 bytes that is wrong only in bit 0 of byte 12"],
        |job| tags(job, |a, b| a.len() == 13 && a[..12] == b[..12] && a[12] ^ b[12] == 1);
}

#[test]
fn a_wrong_rejection_secret_is_not_blamed_on_the_comparison() {
    let wrong_z = |job: &mut Job<'_>| job.run_misreading("sk", |sk| *sk.last_mut().unwrap() ^= 1);
    let words = ["look at what it hashes into the rejection secret"];
    let report = fails_a_check("mlkem512_dec", wrong_z, &words).to_string();
    assert!(!report.contains(" misses ") && !report.contains(CANCEL), "{report}");
}

#[test]
fn one_check_alone_says_nothing_of_the_checks_that_have_not_run() {
    let compares_by_xor = |job: &mut Job<'_>| ciphertexts(job, has_same_xor);
    let whole_run = fails_a_check("kyber2_dec", compares_by_xor, &[CANCEL]);
    let first_failure = whole_run.suites.iter().flat_map(|suite| &suite.failures).next().unwrap();

    let mut plan = Plan::default();
    plan.schemes = vec![Scheme::Kyber512];
    plan.record = Some((Kind::Checks, first_failure.record));
    let alone = run(card_with("kyber2_dec", compares_by_xor).build(), &plan);
    assert_eq!(alone.verdict(), Verdict::Failed, "{alone}");
    assert!(!alone.to_string().contains(CANCEL), "{alone}");

    let skips_a_word = |job: &mut Job<'_>| super::kem::comparing(job, |index, _| index / 4 != 9);
    let whole_run = fails_a_check("kyber2_dec", skips_a_word, &["lone wrong bits"]);
    let mut failures = whole_run.suites.iter().flat_map(|suite| &suite.failures);
    plan.record = failures.next().map(|failure| (Kind::Checks, failure.record));
    let alone = run(card_with("kyber2_dec", skips_a_word).build(), &plan);
    assert_eq!(alone.verdict(), Verdict::Failed, "{alone}");
    assert!(!alone.to_string().contains("lone wrong bits"), "{alone}");
}
