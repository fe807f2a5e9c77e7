//! Broken PEs of ML-KEM and Kyber.

use pqcha_runtime::Request;
use sha3::{Digest, Sha3_256};

use crate::broken::{Job, traced};

/// Decapsulation that takes the ciphertext for valid if `compared` finds no difference.
pub fn comparing(job: &mut Job<'_>, compared: fn(usize, usize) -> bool) -> Option<i32> {
    let sk = job.get("sk");
    let ct = job.get("ct");
    let trace = job.trace(Request::Decaps { sk: sk.into(), ct: ct.clone().into() });
    let equal = |again: &Vec<u8>| {
        (0..ct.len()).all(|index| !compared(index, ct.len()) || ct[index] == again[index])
    };
    match traced(&trace, "c_prime").filter(equal).and(traced(&trace, "K_prime")) {
        Some(secret) => job.run_then(|job| job.put_at("ss", 0, &secret)),
        None => job.run(),
    }
}

fn reverse_words(bytes: &mut [u8]) {
    bytes.chunks_mut(8).for_each(<[u8]>::reverse);
}

wrong_pes! {
    no_implicit_rejection: "mlkem768_dec", Checks, ["it has no implicit rejection"],
        |job| comparing(job, |_, _| false);
    a_comparison_that_stops_one_byte_early: "kyber2_dec", Checks, ["its comparison misses byte 767"],
        |job| comparing(job, |index, length| index < length - 1);
    a_comparison_that_starts_one_byte_late: "mlkem1024_dec", Checks, ["its comparison misses byte 0"],
        |job| comparing(job, |index, _| index > 0);
    a_comparison_that_lacks_one_lane_of_a_wide_word: "mlkem512_dec", Checks, ["its comparison misses byte"],
        |job| comparing(job, |index, _| index / 8 % 8 != 5);
    a_selection_that_skips_its_last_word: "mlkem512_dec", Checks, ["gives bytes 24 to 31 of the real secret"],
        |job| {
            let request = Request::Decaps { sk: job.get("sk").into(), ct: job.get("ct").into() };
            let trace = job.trace(request);
            job.run_then(|job| if let Some(real) = traced(&trace, "K_prime") { job.put_at("ss", 24, &real[24..]) })
        };
    zeros_in_place_of_the_rejection_secret: "mlkem512_dec", Checks, ["and so rejects it explicitly"],
        |job| {
            let request = Request::Decaps { sk: job.get("sk").into(), ct: job.get("ct").into() };
            let trace = job.trace(request);
            job.run_then(|job| if traced(&trace, "K_bar") == Some(job.get("ss")) { job.put_at("ss", 0, &[0; 32]) })
        };
    a_rejection_that_sticks: "kyber3_dec", Checks, ["valid, an altered ciphertext, valid", "rejection secret for a valid"],
        |job| {
            let sk = job.get("sk");
            let ct = job.get("ct");
            let trace = job.trace(Request::Decaps { sk: sk.into(), ct: ct.clone().into() });
            let stuck = std::mem::replace(job.state, traced(&trace, "c_prime") != Some(ct));
            job.run_then(|job| if stuck { job.put_at("ss", 0, &traced(&trace, "K_bar").unwrap()) })
        };
    no_hash_check: "mlkem512_dec", Checks, ["accepts a key that does not hold its own hash"],
        |job| job.run_then(|job| if job.get("sk")[1568..1600] != Sha3_256::digest(&job.get("sk")[768..1568])[..] { job.put_at("ss", 0, &[0; 32]) }).and(Some(0));
    no_modulus_check: "mlkem768_enc", Checks, ["expected a refused key, got success", "coefficient of q or more"],
        |job| job.run_misreading("pk", |pk| pk[..1152].chunks_mut(3).for_each(|three| {
            let both = u32::from_le_bytes([three[0], three[1], three[2], 0]);
            three.copy_from_slice(&(((both & 0xFFF) % 3329) | (((both >> 12) % 3329) << 12)).to_le_bytes()[..3]);
        }));
    a_modulus_check_that_lets_q_through: "mlkem512_enc", Checks, ["a key with 3329 as coefficient 0 of t[0]"],
        |job| job.run_misreading("pk", |pk| if (pk[0], pk[1] & 15) == (0x01, 0xD) { pk[0] = 0 });
    encapsulation_that_ignores_the_random_buffer: "kyber4_enc", Vectors, ["the random buffer is ignored"],
        |job| job.run_misreading("buf", |buf| buf.fill(0));
    encapsulation_that_reads_half_the_random_buffer: "mlkem512_enc", Vectors, ["valid encapsulation, but of other randomness"],
        |job| job.run_misreading("buf", |buf| buf[16..].fill(0));
    round_3_in_place_of_ml_kem: "mlkem768_enc", Vectors, ["this PE is round 3 Kyber and the file is ML-KEM"],
        |job| job.run_as("kyber3_enc");
    round_3_in_place_of_ml_dsa: "mldsa65_keygen", Vectors, ["this PE is round 3 Dilithium (3.1) and the file is ML-DSA"],
        |job| job.run_as("dilithium3_keygen");
    d_and_z_swapped: "mlkem512_keygen", Vectors, ["in this PE, d and z are swapped"],
        |job| job.run_misreading("coins", |coins| coins.rotate_left(32));
    a_big_endian_output: "mlkem768_enc", Vectors, ["right but for byte order: in `ss`, the bytes of each 64-bit word"],
        |job| job.run_then(|job| job.change("ss", reverse_words));
    a_big_endian_bus: "kyber2_keygen", Vectors, ["right but for byte order: in the inputs and `pk` and `sk`"],
        |job| job.run_misreading("coins", reverse_words).inspect(|_| ["pk", "sk"].into_iter().for_each(|key| job.change(key, reverse_words)));
    one_wrong_coefficient: "kyber3_keygen", Vectors, ["`pk` differs at byte 409", "in t[1], from coefficient 17, and nowhere else"],
        |job| job.run_then(|job| job.change("pk", |pk| pk[384 + 25] ^= 0x10));
    a_wrong_rho: "mlkem1024_keygen", Vectors, ["it differs in rho, and nowhere else (32 of 1568 bytes)"],
        |job| job.run_then(|job| job.change("pk", |pk| pk[1536..].iter_mut().for_each(|byte| *byte ^= 1)));
    sampling_that_stops_after_three_blocks: "mlkem512_keygen", Checks, ["unusually long sampling"],
        |job| {
            let seed = job.get("coins").into();
            let taken = job.trace(Request::Keygen { seed }).number("longest_sampling_bytes").unwrap();
            job.run_then(|job| if taken > 504 { job.change("pk", |pk| pk[0] ^= 1) })
        };
}
