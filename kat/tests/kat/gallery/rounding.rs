//! PEs that round one value wrongly.

use pqcha_software::algorithm::Trace;

use crate::broken::{Job, traced};

const KEM_Q: i64 = 3329;
const DSA_Q: i64 = 8_380_417;

/// gamma2 of Dilithium2 and ML-DSA-44, and their bounds on z and r0.
const GAMMA2: i64 = 95_232;
const Z_BOUND: i64 = (1 << 17) - 78;
const R0_BOUND: i64 = GAMMA2 - 78;

fn values(trace: &Trace, name: &str) -> Vec<i64> {
    trace.coefficients(name).iter().map(|&value| value.into()).collect()
}

/// Decapsulation that computes another w by `wrong_w`, and so may get another message.
fn decrypting(job: &mut Job<'_>, wrong_w: fn(&Trace) -> Vec<i64>) -> Option<i32> {
    let trace = job.own_trace();
    let message = |w: Vec<i64>| -> Vec<bool> {
        w.iter().map(|w| (833..=2496).contains(&w.rem_euclid(KEM_Q))).collect()
    };
    match traced(&trace, "K_bar")
        .filter(|_| message(wrong_w(&trace)) != message(values(&trace, "w")))
    {
        Some(rejection) => job.run_then(|job| job.put_at("ss", 0, &rejection)),
        None => job.run(),
    }
}

/// Returns w with `right` taken for `wrong`.
fn w_with(trace: &Trace, right: i64, wrong: i64) -> Vec<i64> {
    values(trace, "w").into_iter().map(|w| if w == right { wrong } else { w }).collect()
}

/// Returns the first polynomial of s, by the definition of the NTT (FIPS 203, 4.3).
fn first_of_s(trace: &Trace) -> Vec<i64> {
    let s_hat = values(trace, "s_hat");
    let powers: Vec<i64> =
        std::iter::successors(Some(1), |power| Some(power * 17 % KEM_Q)).take(256).collect();
    let coefficient = |index: usize| {
        let term = |pair: usize| {
            let root = 2 * usize::from((pair as u8).reverse_bits() >> 1) + 1;
            s_hat[2 * pair + index % 2] * powers[(256 - root) * (index / 2) % 256]
        };
        // 3303 is 1 / 128.
        (0..128).map(term).sum::<i64>() * 3303 % KEM_Q
    };
    (0..256).map(coefficient).collect()
}

/// Returns w as it is if Decompress gives 1 too little for each value of u[0] that `is_wrong` picks.
fn w_with_low_u(trace: &Trace, is_wrong: fn(i64) -> bool) -> Vec<i64> {
    let mut w = values(trace, "w");
    let u = values(trace, "u_prime");
    let wrong_degrees: Vec<_> =
        (0..256.min(u.len())).filter(|&degree| is_wrong(u[degree])).collect();
    let s = if wrong_degrees.is_empty() { Vec::new() } else { first_of_s(trace) };
    for degree in wrong_degrees {
        for (index, s) in s.iter().enumerate() {
            w[(index + degree) % 256] += if index + degree < 256 { *s } else { -s };
        }
    }
    w
}

/// Verification that refuses a signature if `is_wrong` says so of a coefficient of w and its hint.
fn verifying(job: &mut Job<'_>, is_wrong: fn(i64, i64) -> bool) -> Option<i32> {
    let status = job.run()?;
    if status != 0 {
        return Some(status);
    }
    let trace = job.own_trace();
    let mut both = values(&trace, "w_approx").into_iter().zip(values(&trace, "h"));
    Some(if both.any(|(w, hint)| is_wrong(w, hint)) { -1 } else { 0 })
}

/// Returns the coefficients of a value of one signing attempt, between -q/2 and q/2.
fn of_attempt(trace: &Trace, attempt: u64, name: &str) -> Vec<i64> {
    let centre = |value: i64| (value + DSA_Q / 2) % DSA_Q - DSA_Q / 2;
    values(trace, &format!("attempt{attempt}_{name}")).into_iter().map(centre).collect()
}

/// Signing that makes a wrong hint if `is_wrong` says so of w0 - c s2 + c t0 and of w1.
fn hinting(job: &mut Job<'_>, is_wrong: fn(i64, i64) -> bool) -> Option<i32> {
    let trace = job.own_trace();
    let last = trace.number("attempts").unwrap();
    let [r0, ct0, w1] = ["r0", "ct0", "w1"].map(|name| of_attempt(&trace, last, name));
    job.run_spoiling("sm", (0..w1.len()).any(|index| is_wrong(r0[index] + ct0[index], w1[index])))
}

/// Signing that judges `value` in z or r0 wrongly. If that alone decides an attempt, it signs with another.
fn judging(job: &mut Job<'_>, name: &str, value: i64) -> Option<i32> {
    let trace = job.own_trace();
    let is_decided_by_it = |attempt| {
        let is_within = |(vector, bound): (&str, i64)| {
            let coefficients = of_attempt(&trace, attempt, vector);
            coefficients
                .iter()
                .all(|&other| other.abs() < bound || (vector, other) == (name, value))
        };
        of_attempt(&trace, attempt, name).contains(&value)
            && [("z", Z_BOUND), ("r0", R0_BOUND)].into_iter().all(is_within)
    };
    job.run_spoiling("sm", (1..=trace.number("attempts").unwrap()).any(is_decided_by_it))
}

/// Key generation that goes wrong if `is_wrong` says so of a coefficient of t and of s2.
fn generating(job: &mut Job<'_>, is_wrong: fn(i64, i64) -> bool) -> Option<i32> {
    let trace = job.own_trace();
    let mut both = values(&trace, "t").into_iter().zip(values(&trace, "s2"));
    job.run_spoiling("pk", both.any(|(t, s2)| is_wrong(t, s2)))
}

fail_a_check! {
    compress_that_rounds_one_value_of_v_wrongly: "kyber3_enc", ["beside the thresholds of Compress", "look at how Compress rounds"],
        |job| { let is_met = job.own_trace().coefficients("v").contains(&3224); job.run_spoiling("ct", is_met) };
    compress_that_rounds_one_value_of_u_wrongly: "kyber2_enc", ["beside the thresholds of Compress"],
        |job| { let is_met = job.own_trace().coefficients("u").contains(&3328); job.run_spoiling("ct", is_met) };
    decompress_that_truncates_u: "kyber2_dec", ["look at how Decompress rounds"],
        |job| decrypting(job, |trace| w_with_low_u(trace, |u| 1024 * u > (1024 * u + 1664) / KEM_Q * KEM_Q));
    decompress_that_rounds_one_half_down: "kyber2_dec", ["further values in u and w"],
        |job| decrypting(job, |trace| {
            let is_met = trace.coefficients("u_prime").contains(&1665);
            if is_met { w_with_low_u(trace, |u| u % 64 == 1) } else { values(trace, "w") }
        });
    decompress_that_rounds_one_value_of_v_down: "kyber2_dec", ["the first for which Compress_1 gives", "how Decompress rounds v"],
        |job| decrypting(job, |trace| {
            let both = values(trace, "w").into_iter().zip(values(trace, "v_prime"));
            both.map(|(w, v)| w - i64::from(v == 1665)).collect()
        });
    compress_1_that_begins_early: "kyber2_dec", ["with 832 in w", "the thresholds of Compress_1"],
        |job| decrypting(job, |trace| w_with(trace, 832, 833));
    compress_1_that_begins_late: "kyber2_dec", ["with 833 in w"], |job| decrypting(job, |trace| w_with(trace, 833, 832));
    compress_1_that_ends_early: "kyber2_dec", ["with 2496 in w"], |job| decrypting(job, |trace| w_with(trace, 2496, 2497));
    compress_1_that_ends_late: "kyber2_dec", ["with 2497 in w"], |job| decrypting(job, |trace| w_with(trace, 2497, 2496));
    compress_1_with_one_wrong_entry: "kyber2_dec", ["further values in u and w"], |job| decrypting(job, |trace| w_with(trace, 1024, 0));

    decompose_with_one_threshold_too_low: "dilithium2_verify", ["= 61 gamma2 in w", "how Decompose rounds"],
        |job| verifying(job, |w, _| w == 61 * GAMMA2);
    decompose_that_wraps_too_late: "dilithium2_verify", ["= 87 gamma2 + 1 in w"], |job| verifying(job, |w, _| w == 87 * GAMMA2 + 1);
    decompose_without_its_case_for_q_minus_1: "dilithium2_verify", ["8380416 = 88 gamma2 in w"], |job| verifying(job, |w, _| w == DSA_Q - 1);
    use_hint_that_moves_a_low_part_of_0_up: "dilithium2_verify", ["and a hint there", "UseHint"],
        |job| verifying(job, |w, hint| hint == 1 && w % (2 * GAMMA2) == 0);

    a_hint_at_minus_gamma2_where_w1_is_0: "mldsa44_sign", ["-gamma2 where w1 is 0, which gets no hint"],
        |job| hinting(job, |a, w1| a == -GAMMA2 && w1 == 0);
    no_hint_at_minus_gamma2: "dilithium2_sign", ["-gamma2 where w1 is not 0"], |job| hinting(job, |a, w1| a == -GAMMA2 && w1 != 0);
    a_hint_just_above_minus_gamma2: "dilithium2_sign", ["= -gamma2 + 1,"], |job| hinting(job, |a, _| a == 1 - GAMMA2);
    a_hint_at_gamma2: "dilithium2_sign", ["= gamma2, which gets no hint"], |job| hinting(job, |a, _| a == GAMMA2);
    no_hint_just_above_gamma2: "dilithium2_sign", ["= gamma2 + 1,"], |job| hinting(job, |a, _| a == GAMMA2 + 1);

    a_signer_that_takes_z_at_its_upper_bound: "dilithium2_sign", ["z is exactly at its upper"], |job| judging(job, "z", Z_BOUND);
    a_signer_that_takes_z_at_its_lower_bound: "dilithium2_sign", ["z is exactly at its lower"], |job| judging(job, "z", -Z_BOUND);
    a_signer_that_rejects_z_within_its_upper_bound: "dilithium2_sign", ["z is just within its upper"], |job| judging(job, "z", Z_BOUND - 1);
    a_signer_that_rejects_z_within_its_lower_bound: "dilithium2_sign", ["z is just within its lower"], |job| judging(job, "z", 1 - Z_BOUND);
    a_signer_that_takes_r0_at_its_upper_bound: "dilithium2_sign", ["r0 is exactly at its upper"], |job| judging(job, "r0", R0_BOUND);
    a_signer_that_takes_r0_at_its_lower_bound: "dilithium2_sign", ["r0 is exactly at its lower"], |job| judging(job, "r0", -R0_BOUND);
    a_signer_that_rejects_r0_within_its_upper_bound: "dilithium2_sign", ["r0 is just within its upper"], |job| judging(job, "r0", R0_BOUND - 1);
    a_signer_that_rejects_r0_within_its_lower_bound: "dilithium2_sign", ["r0 is just within its lower"], |job| judging(job, "r0", 1 - R0_BOUND);

    power2round_that_rounds_one_half_up: "mldsa44_keygen", ["threshold of Power2Round"], |job| generating(job, |t, _| t % 8192 == 4096);
    power2round_that_wraps_at_q_minus_1: "mldsa65_keygen", ["t has the value q - 1"], |job| generating(job, |t, _| t == DSA_Q - 1);
    a_t_that_stays_negative: "dilithium5_keygen", ["below 0 before it is reduced"], |job| generating(job, |t, s2| s2 > DSA_Q / 2 && t >= s2);
    a_t_that_stays_at_q: "mldsa87_keygen", ["exactly q before it is reduced"], |job| generating(job, |t, s2| t == 0 && (1..5).contains(&s2));
}
