//! PEs whose manifests state a convention or the lengths that they take, on a virtual card.

use std::sync::Arc;

use pqcha_devices::card::{Card, Ending, Memory};
use pqcha_devices::cores::manifest::Manifest;
use pqcha_kat::{Kind, Plan, Summary, Verdict};
use pqcha_runtime::Op;
use pqcha_runtime::spec::{Meaning, PeSpec};

use crate::broken::{Twist, card_with, pe, target};
use crate::samples::Folder;

const Q: i64 = 3329;

fn described(manifest: &str) -> PeSpec {
    let folder = Folder::new();
    Manifest::find(&folder.write("core.toml", manifest)).unwrap().pe
}

fn run(card: Card, cores: Vec<PeSpec>, set: impl FnOnce(&mut Plan)) -> Summary {
    let mut plan = Plan::default();
    plan.limit = Some(3);
    set(&mut plan);
    pqcha_kat::run(&target(Arc::new(card)).with_cores(cores), &plan, &mut |_, _| ())
}

/// Runs Algorithm 9 of FIPS 203 as C would: with a signed remainder, and with no reduction of sums.
fn lazy_ntt(f: &mut [i64]) {
    let zeta = |i: u8| (0..i.reverse_bits() >> 1).fold(1, |power, _| power * 17 % Q);
    let mut i = 0;
    for len in [128, 64, 32, 16, 8, 4, 2] {
        for start in (0..256).step_by(2 * len) {
            i += 1;
            let zeta = zeta(i);
            for j in start..start + len {
                let t = zeta * f[j + len] % Q;
                f[j + len] = f[j] - t;
                f[j] += t;
            }
        }
    }
}

/// Tests a PE with one pointer to 256 signed numbers of 16 bits, which `compute` changes in place.
fn kat_in_place(compute: fn(&mut [i64]), convention: &str) -> Summary {
    let logic = move |registers: &[u64], memory: &Memory| {
        let mut bytes = [0; 512];
        memory.read(registers[0], &mut bytes)?;
        let words = bytes.as_chunks().0.iter();
        let mut f: Vec<i64> = words.map(|&word| i16::from_le_bytes(word).into()).collect();
        compute(&mut f);
        let words: Vec<_> = f.iter().map(|&value| (value as i16).to_le_bytes()).collect();
        memory.write(registers[0], words.as_flattened()).map(|()| Ending::Return(0))
    };
    let table = "[function.ml-kem-ntt]\ncoefficient_bits = 16\nin_place = true\n0x20 = \"a\"";
    let core = described(&format!("id = 9\n{table}\n{convention}"));
    run(Card::builder().pe(9, "ntt", [logic]).build(), vec![core], |_| ())
}

/// Returns the line that `summary` offers for a block that is right but for its convention.
fn offered_line(summary: &Summary) -> Option<&str> {
    assert_eq!(summary.verdict(), Verdict::Failed, "{summary}");
    let advice = "if that is meant, write under [function.ml-kem-ntt]: ";
    summary.notes.iter().find_map(|note| note.strip_prefix(advice))
}

#[test]
fn a_lazy_ntt_in_place_passes_with_the_range_that_it_is_told_and_not_with_a_narrower_one() {
    let line = "convention = { output_range = [-32768, 32767] }";
    assert_eq!(offered_line(&kat_in_place(lazy_ntt, "")), Some(line));
    assert_eq!(kat_in_place(lazy_ntt, line).verdict(), Verdict::Passed);

    let narrow = kat_in_place(lazy_ntt, "convention.output_range = [-3328, 3328]");
    assert!(narrow.to_string().contains("right modulo q, but outside [-3328, 3328]"), "{narrow}");
}

#[test]
fn a_block_that_takes_signed_inputs_of_12_bits_is_told_so() {
    fn signed(f: &mut [i64]) {
        f.iter_mut().for_each(|value| *value = *value << 52 >> 52);
        lazy_ntt(f);
        f.iter_mut().for_each(|value| *value = value.rem_euclid(Q));
    }
    let line = "convention = { input_range = [-1664, 1664] }";
    assert_eq!(offered_line(&kat_in_place(signed, "")), Some(line));
    assert_eq!(kat_in_place(signed, line).verdict(), Verdict::Passed);
}

#[test]
fn a_block_that_overflows_only_on_the_greatest_inputs_gets_no_convention() {
    fn overflowing(f: &mut [i64]) {
        let overflows = f.iter().all(|&value| value == Q - 1);
        lazy_ntt(f);
        f[9] += i64::from(overflows);
    }
    let summary = kat_in_place(overflowing, "");
    assert_eq!(offered_line(&summary), None);
    assert!(summary.to_string().contains("wrong on \"3328 throughout\""), "{summary}");
}

#[test]
fn a_block_that_follows_the_standard_is_told_to_drop_a_wrong_convention() {
    fn reduced(f: &mut [i64]) {
        lazy_ntt(f);
        f.iter_mut().for_each(|value| *value = value.rem_euclid(Q));
    }
    assert_eq!(kat_in_place(reduced, "").verdict(), Verdict::Passed);
    let summary =
        kat_in_place(reduced, "convention = { factor = 5, input_order = \"bit-reversed\" }");
    assert_eq!(summary.verdict(), Verdict::Failed);
    assert!(summary.to_string().contains("remove `convention` from"), "{summary}");
}

/// What the PEs below return for a call whose lengths they do not take.
const NOT_TAKEN: i32 = -9;

/// Tests the built-in PE `name` as a core that takes only messages of 64 bytes with no context. The
/// lengths come from a manifest with steps.
fn kat_of_one_length(name: &str, op: Op, twist: Twist) -> Summary {
    let steps = match op {
        Op::Sign => r#"{ put = ["sk", "ctx", "m"], to = "in" }, { get = "sig", from = "in" }"#,
        _ => r#"{ put = ["pk", "sig", "ctx", "m"], to = "in" }, { refuse_if = "bad" }"#,
    };
    let with_steps = described(&format!(
        "channel.in.kind = \"ram\"\n[scheme.ml-dsa-44.{op}]\n\
         only_if = \"ctxlen == 0 && mlen == 64\"\nsteps = [{steps}]"
    ));
    let mut core = pe(name).clone();
    core.functions[0].limits = with_steps.functions[0].limits.clone();
    core.functions[0].returns.push((NOT_TAKEN, Meaning::Unsupported("takes one length".into())));
    let failed_cases = tempfile::tempdir().unwrap();
    run(card_with(name, twist).build(), vec![core], |plan| {
        plan.random = 4;
        plan.seed = Some(0);
        plan.failed_cases = failed_cases.path().into();
    })
}

#[test]
fn a_signer_of_one_length_gets_vectors_checks_and_random_cases_in_that_length() {
    let summary = kat_of_one_length("mldsa44_sign", Op::Sign, |job| {
        let is_taken = *job.register("mlen") == 64 && *job.register("prefixlen") == 2;
        if is_taken { job.run() } else { Some(NOT_TAKEN) }
    });
    assert_eq!(summary.verdict(), Verdict::Passed, "{summary}");
    assert_eq!(summary.count(Kind::Vectors).passed, 3);
    assert_eq!(summary.count(Kind::Random).passed, 4);
    // Skipped are the 16 rare signings, a pre-hash, the internal interface and an external mu.
    assert_eq!(summary.count(Kind::Checks).skipped, 16 + 3, "{summary}");
}

#[test]
fn the_checks_catch_a_verifier_of_one_length_that_accepts_all() {
    const SIGNED_MESSAGE_BYTES: u64 = 2420 + 64;
    let right = kat_of_one_length("mldsa44_verify", Op::Verify, |job| {
        if *job.register("smlen") == SIGNED_MESSAGE_BYTES { job.run() } else { Some(NOT_TAKEN) }
    });
    assert_eq!(right.verdict(), Verdict::Passed, "{right}");
    // Only three damaged messages, a pre-hash and the internal interface have another length.
    assert_eq!(right.count(Kind::Checks).skipped, 3 + 2, "{right}");

    let lax = kat_of_one_length("mldsa44_verify", Op::Verify, |job| {
        if *job.register("smlen") == SIGNED_MESSAGE_BYTES { job.accept() } else { Some(NOT_TAKEN) }
    });
    assert!(lax.count(Kind::Checks).failed > 1000, "{lax}");
}
