//! PEs whose rejection sampler goes wrong on a rare run of candidates.

use shake::{ExtendableOutput, Shake128, Shake256, Update, XofReader};

use crate::broken::{Job, traced};

const KEM_Q: u32 = 3329;
const DSA_Q: u32 = 8_380_417;

/// Lists the candidates below 2^`width` that SHAKE128 gives for an entry, until 256 are below `q`.
fn candidates(rho: &[u8], entry: [u8; 2], width: u32, q: u32) -> Vec<u32> {
    let mut xof = Shake128::default().chain(rho).chain(entry).finalize_xof();
    let mut all = Vec::new();
    let mut accepted = 0;
    while accepted < 256 {
        let mut bytes = [0; 4];
        xof.read(&mut bytes[..3]);
        for lane in 0..24 / width {
            let candidate = u32::from_le_bytes(bytes) >> (lane * width) & ((1 << width) - 1);
            if accepted < 256 {
                accepted += usize::from(candidate < q);
                all.push(candidate);
            }
        }
    }
    all
}

fn entries(rank: u8) -> impl Iterator<Item = [u8; 2]> {
    (0..rank).flat_map(move |row| (0..rank).map(move |column| [column, row]))
}

/// Encapsulation of Kyber512 that goes wrong if `is_wrong` says so of which candidates are rejected.
fn kem_matrix(job: &mut Job<'_>, is_wrong: fn(&[bool]) -> bool) -> Option<i32> {
    let pk = job.get("pk");
    let rejections = |entry| -> Vec<bool> {
        candidates(&pk[768..], entry, 12, KEM_Q)
            .iter()
            .map(|&candidate| candidate >= KEM_Q)
            .collect()
    };
    job.run_spoiling("ct", entries(2).any(|entry| is_wrong(&rejections(entry))))
}

/// Signing with a matrix of 4 by 4, which goes wrong if `is_wrong` says so of an entry's candidates.
fn dsa_matrix(job: &mut Job<'_>, is_wrong: fn(&[u32]) -> bool) -> Option<i32> {
    let sk = job.get("sk");
    job.run_spoiling(
        "sm",
        entries(4).any(|entry| is_wrong(&candidates(&sk[..32], entry, 23, DSA_Q))),
    )
}

/// Key generation of ML-DSA-44 that goes wrong if s1 or s2 rejects five candidates in a row.
fn short_of_coefficients(job: &mut Job<'_>) -> Option<i32> {
    let seed = traced(&job.own_trace(), "rho_prime").unwrap();
    let has_run = |index: u16| {
        let mut bytes = [0; 128];
        Shake256::default().chain(&seed).chain(index.to_le_bytes()).finalize_xof().read(&mut bytes);
        let halves: Vec<u8> = bytes.iter().flat_map(|byte| [byte & 15, byte >> 4]).collect();
        halves.windows(5).any(|run| run == [15; 5])
    };
    job.run_spoiling("pk", (0..8).any(has_run))
}

fn are_all_rejected(rejections: &[bool]) -> bool {
    !rejections.contains(&false)
}

fail_a_check! {
    a_fourth_block_that_is_begun_in_vain: "kyber2_enc", ["with the last candidate of the third block"],
        |job| kem_matrix(job, |taken| taken.len() == 336);
    a_fourth_block_that_is_begun_too_late: "kyber2_enc", ["with the first candidate of the fourth block"],
        |job| kem_matrix(job, |taken| taken.len() == 337);
    a_sampler_that_runs_dry: "kyber2_enc", ["rejects ten candidates in a row"],
        |job| kem_matrix(job, |taken| taken.windows(10).any(are_all_rejected));
    rejections_that_are_lost_between_two_blocks: "kyber2_enc", ["the last three candidates of a block"],
        |job| kem_matrix(job, |taken| [112, 224].iter().any(|end| are_all_rejected(&taken[end - 3..end + 3])));
    a_sampler_that_begins_with_a_stale_group: "kyber2_enc", ["rejects its first four candidates"],
        |job| kem_matrix(job, |taken| are_all_rejected(&taken[..4]));

    a_second_rejection_that_is_lost: "dilithium2_sign", ["rejects two candidates in a row"],
        |job| dsa_matrix(job, |all| all.windows(2).any(|pair| pair[0] >= DSA_Q && pair[1] >= DSA_Q));
    a_rejection_that_is_lost_at_the_end_of_a_block: "dilithium2_sign", ["rejects the last candidate of a block"],
        |job| dsa_matrix(job, |all| all.iter().skip(55).step_by(56).any(|&candidate| candidate >= DSA_Q));
    a_sampler_that_accepts_q: "mldsa44_sign", ["rejects the candidate q"], |job| dsa_matrix(job, |all| all.contains(&DSA_Q));
    a_sampler_that_rejects_q_minus_1: "mldsa44_sign", ["accepts the candidate q - 1"], |job| dsa_matrix(job, |all| all.contains(&(DSA_Q - 1)));
    a_bounded_sampler_that_runs_dry: "mldsa44_keygen", ["unusually many candidates in a row"], short_of_coefficients;
}
