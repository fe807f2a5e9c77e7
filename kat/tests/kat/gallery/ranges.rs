//! PEs whose check of a range has a gap: the modulus check, the bound on z, and the rules for hints.

use crate::broken::Job;

/// A coefficient that is out of range: its position in its vector, and its value.
type Outlier = (usize, i32);

/// Reads `bytes` as numbers of `width` bits each.
fn unpack(bytes: &[u8], width: usize) -> impl Iterator<Item = i32> {
    let bit = |position: usize| i32::from(bytes[position / 8] >> (position % 8) & 1);
    (0..8 * bytes.len() / width)
        .map(move |index| (0..width).map(|lane| bit(index * width + lane) << lane).sum())
}

/// Encapsulation of ML-KEM-512 that takes a key for valid if `is_missed` says so of its outliers.
fn modulus(job: &mut Job<'_>, is_missed: fn(&[Outlier]) -> bool) -> Option<i32> {
    job.run_misreading("pk", |pk| {
        let outliers: Vec<_> =
            unpack(&pk[..768], 12).enumerate().filter(|&(_, t)| t >= 3329).collect();
        if !outliers.is_empty() && is_missed(&outliers) {
            pk[..768].fill(0);
        }
    })
}

/// Lists the coefficients of z in a signature of Dilithium2 whose magnitude is `bound` or more.
fn outliers_of_z(job: &mut Job<'_>, bound: i32) -> Vec<Outlier> {
    let sm = job.get("sm");
    let z = unpack(sm.get(32..2336).unwrap_or_default(), 18).map(|packed| (1 << 17) - packed);
    z.enumerate().filter(|&(_, z)| z.abs() >= bound).collect()
}

const Z_BOUND: i32 = (1 << 17) - 78;

/// Verification of Dilithium2 that takes z for valid if `is_missed` says so of its outliers.
fn range_of_z(job: &mut Job<'_>, is_missed: fn(&[Outlier]) -> bool) -> Option<i32> {
    let outliers = outliers_of_z(job, Z_BOUND);
    if outliers.is_empty() || !is_missed(&outliers) {
        return job.run();
    }
    let sm = job.get("sm");
    let trace = job.own_trace();
    let is_right_but_for_z =
        trace.byte_string("c_tilde_prime").is_some_and(|again| sm.starts_with(again));
    if is_right_but_for_z { job.accept() } else { job.run() }
}

/// Verification of Dilithium2 that sees nothing wrong with its 80 hints and 4 counts if `mend` can
/// put them right without changing what they mean.
fn hints(job: &mut Job<'_>, mend: fn(&mut [u8], &mut [u8])) -> Option<i32> {
    job.run_misreading("sm", |sm| {
        if let Some(both) = sm.get_mut(2336..2420) {
            let (positions, counts) = both.split_at_mut(80);
            mend(positions, counts);
        }
    })
}

fail_a_check! {
    a_modulus_check_without_one_coefficient: "mlkem512_enc", ["exactly those in coefficient 77 of t[1]"],
        |job| modulus(job, |all| all.iter().all(|&(index, _)| index == 333));
    a_modulus_check_without_one_lane: "mlkem512_enc", ["exactly those in lane 3 of each 4 coefficients"],
        |job| modulus(job, |all| all.iter().all(|&(index, _)| index % 4 == 3));
    a_modulus_check_without_the_last_group: "mlkem512_enc", ["from coefficient 248 of t[1] to coefficient 255 of t[1]"],
        |job| modulus(job, |all| all.iter().all(|&(index, _)| index >= 504));
    a_modulus_check_that_ignores_one_bit: "mlkem512_enc", ["exactly those with the value 3344, at any position"],
        |job| modulus(job, |all| all.iter().all(|&(_, value)| value & !0x10 < 3329));
    a_modulus_check_that_wants_low_bits_too: "mlkem512_enc", ["with the value 3584, 3840"],
        |job| modulus(job, |all| all.iter().all(|&(_, value)| value & 0xFF == 0));
    a_modulus_check_that_toggles: "mlkem512_enc", ["two seem to cancel"],
        |job| modulus(job, |all| all.len() % 2 == 0);
    a_modulus_check_that_counts_in_a_byte: "mlkem512_enc", ["as the first 256 coefficients"],
        |job| modulus(job, |all| all.len() % 256 == 0);
    a_modulus_check_that_refuses_a_run_of_q_minus_2: "mlkem512_enc", ["a key with q - 2 in every coefficient"],
        |job| if unpack(&job.get("pk")[..6], 12).all(|t| t == 3327) { Some(-2) } else { job.run() };

    a_check_of_z_without_one_coefficient: "dilithium2_verify", ["exactly those in coefficient 188 of z[2]"],
        |job| range_of_z(job, |all| all.iter().all(|&(index, _)| index == 700));
    a_check_of_z_without_one_lane: "dilithium2_verify", ["exactly those in lane 5 of each 8 coefficients"],
        |job| range_of_z(job, |all| all.iter().all(|&(index, _)| index % 8 == 5));
    a_check_of_z_whose_magnitude_overflows: "dilithium2_verify", ["exactly those with the value 131072"],
        |job| range_of_z(job, |all| all.iter().all(|&(_, z)| z == 1 << 17));
    a_check_of_z_that_toggles: "dilithium2_verify", ["two seem to cancel"],
        |job| range_of_z(job, |all| all.len() % 2 == 0);
    a_check_of_z_that_is_too_strict_in_one_lane: "dilithium2_verify", ["every coefficient of z just within its"],
        |job| if outliers_of_z(job, Z_BOUND - 1).iter().any(|&(index, _)| index % 8 == 5) { Some(-1) } else { job.run() };

    hints_whose_order_is_unchecked_across_two_words: "dilithium2_verify", ["the check of the hints' order", "byte 0 of each 8 bytes"],
        |job| hints(job, |positions, counts| for index in (8..80).step_by(8) {
            if counts[3] == 80 && positions[index - 1] > positions[index] { positions.swap(index - 1, index) }
        });
    hints_whose_last_may_be_repeated: "dilithium2_verify", ["a hint that is repeated at byte 79"],
        |job| hints(job, |positions, counts| if counts[3] == 80 && positions[78] == positions[79] {
            positions[79] = 0;
            counts.iter_mut().for_each(|count| *count = 79.min(*count));
        });
    hints_that_are_compared_as_signed_bytes: "dilithium2_verify", ["128 and then 127"],
        |job| hints(job, |positions, counts| if counts[3] == 2 && positions[..2] == [128, 127] { positions.swap(0, 1) });
    one_unused_hint_that_is_unchecked: "dilithium2_verify", ["the check of the unused hints", "exactly those in byte 41"],
        |job| hints(job, |positions, counts| if counts[3] <= 41 { positions[41] = 0 });
    unused_hints_that_are_gathered_with_xor: "dilithium2_verify", ["which cancel in an XOR or a sum"],
        |job| hints(job, |positions, counts| if counts[3] == 0 && positions.iter().fold(0, |all, byte| all ^ byte) == 0 { positions.fill(0) });
    a_count_that_may_go_down_in_one_row: "dilithium2_verify", ["a count of hints that goes down in row 2"],
        |job| hints(job, |_, counts| if counts[2] < counts[1] { let earlier = counts[1]; counts[2..].fill(earlier) });
    a_count_that_may_pass_omega_by_one: "dilithium2_verify", ["a count of hints one above omega in row"],
        |job| if job.get("sm").get(2419) == Some(&81) { job.accept() } else { job.run() };
    a_row_that_cannot_hold_omega_hints: "dilithium2_verify", ["as many hints as fit, all in row 0"],
        |job| if job.get("sm").get(2416).is_some_and(|&count| count >= 64) { Some(-1) } else { job.run() };
    an_order_that_does_not_start_anew_at_position_0: "dilithium2_verify", ["hints at the positions 0 and 255 of every row"],
        |job| if job.get("sm").get(2336..2416).is_some_and(|hints| hints.windows(3).any(|three| three == [255, 0, 255])) { Some(-1) } else { job.run() };
}
