//! Broken PEs of ML-DSA and Dilithium.

use pqcha_runtime::{Framing, Request};

use crate::broken::{Job, traced};

/// Verification of ML-DSA-44 after `mend` has had its way with the 80 hints and their 4 counts.
fn mending_hints(job: &mut Job<'_>, mend: fn(&mut [u8], &mut [u8])) -> Option<i32> {
    job.run_misreading("sm", |sm| {
        if let Some((hints, counts)) = sm.get_mut(2336..2420).map(|both| both.split_at_mut(80))
            && counts.is_sorted()
            && counts[3] <= 80
        {
            mend(hints, counts);
        }
    })
}

/// Verification of ML-DSA that compares only the first `bytes` of the challenge.
fn comparing_challenges(job: &mut Job<'_>, bytes: usize) -> Option<i32> {
    let sm = job.get("sm");
    let trace = job.own_trace();
    let slips = |again: Vec<u8>| sm.starts_with(&again[..bytes]) && !sm.starts_with(&again);
    if traced(&trace, "c_tilde_prime").is_some_and(slips) { job.accept() } else { job.run() }
}

wrong_pes! {
    accepts_every_signature: "dilithium3_verify", Checks, ["expected a refused signature, got success", "c_tilde does not match"],
        |job| job.accept();
    refuses_every_signature: "mldsa44_verify", Vectors, ["expected success, got a refused signature"],
        |_| Some(-1);
    no_check_of_the_order_of_hints: "mldsa44_verify", Checks, ["hints out of order", "with malformed hints"],
        |job| mending_hints(job, |hints, counts| hints[..counts[0].into()].sort());
    no_check_for_a_repeated_hint: "mldsa44_verify", Checks, ["a hint that is repeated"],
        |job| mending_hints(job, |hints, counts| if counts[3] > 1 && counts.iter().all(|&count| count != 1) && hints[0] == hints[1] {
            hints.rotate_left(1);
            hints[79] = 0;
            counts.iter_mut().for_each(|count| *count = count.saturating_sub(1));
        });
    no_check_of_unused_hints: "mldsa44_verify", Checks, ["unused hint that is not zero"],
        |job| mending_hints(job, |hints, counts| hints[counts[3].into()..].fill(0));
    a_bound_on_z_that_is_one_too_high: "dilithium2_verify", Checks, ["whose z is out of range"],
        |job| {
            let pk = job.get("pk").into();
            let sm = job.get("sm");
            let trace = job.trace(Request::Verify { pk, sm: sm.clone().into(), framing: Framing::raw() });
            let matches = traced(&trace, "c_tilde_prime").is_some_and(|again| sm.starts_with(&again));
            if matches && trace.number("z_norm") <= Some((1 << 17) - 78) { job.accept() } else { job.run() }
        };
    a_challenge_compared_for_32_bytes_as_in_round_3: "mldsa87_verify", Checks, ["wrong only in bit 7 of byte 63"],
        |job| comparing_challenges(job, 32);
    a_challenge_compared_but_for_its_last_byte: "mldsa44_verify", Checks, ["wrong only in bit 7 of byte 31"],
        |job| comparing_challenges(job, 31);
    state_left_from_a_refused_signature: "mldsa65_verify", Checks, ["valid, an altered signature, valid on one instance", "state is left from an earlier"],
        |job| {
            let status = job.run()?;
            Some(if std::mem::replace(job.state, status != 0) { -1 } else { status })
        };
    no_empty_message: "dilithium5_verify", Checks, ["a message of 0 bytes"],
        |job| if job.get("m").is_empty() { Some(-1) } else { job.run() };
    padding_that_fails_at_the_end_of_a_block: "dilithium2_sign", Checks, ["a message of 103 bytes"],
        |job| job.run_misreading("m", |m| if (32 + m.len()) % 136 == 135 { m[0] ^= 1 });
    signing_without_the_prefix: "mldsa87_sign", Vectors, ["in this PE, the context prefix is missing"],
        |job| { *job.register("prefixlen") = 0; job.run() };
    a_prefix_length_of_eight_bits: "mldsa44_sign", Checks, ["a context of 255 bytes"],
        |job| { *job.register("prefixlen") &= 0xFF; job.run() };
    signing_that_ignores_the_random_buffer: "mldsa65_sign", Checks, ["the signature is the deterministic one"],
        |job| job.run_misreading("rnd", |rnd| rnd.fill(0));
    signing_with_randomness_of_its_own: "mldsa44_sign", Vectors, ["valid but randomised signature"],
        |job| job.run_misreading("rnd", |rnd| rnd[0] ^= 1);
    wrong_hints_in_a_signature: "dilithium3_sign", Vectors, ["it differs in the hints, and nowhere else"],
        |job| job.run_then(|job| job.change("sm", |sm| sm[3293 - 61] ^= 1));
    an_attempt_counter_of_eight_bits: "dilithium5_sign", Checks, ["a message that needs many signing rounds"],
        |job| {
            let sk = job.get("sk").into();
            let message = job.get("m").into();
            let attempts = job.trace(Request::Sign { sk, message, framing: Framing::raw(), rnd: None }).number("attempts");
            job.run_then(|job| if 7 * attempts.unwrap() > 256 { job.change("sm", |sm| sm[0] ^= 1) })
        };
    a_length_that_is_too_short: "dilithium2_sign", Vectors, ["`sm` differs at byte 2420", "got the end, after 2420 bytes"],
        |job| job.run_then(|job| job.put_at("smlen", 0, &2420u64.to_le_bytes()));
}
