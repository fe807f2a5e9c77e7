//! Deliberately broken PEs. Each must be caught, explained, and blamed alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use pqcha_devices::card::{Card, HostedKernel};
use pqcha_kat::{Blame, Kind, Plan, Summary, Verdict};
use pqcha_runtime::{Framing, Op, Request, Scheme};
use sha3::{Digest, Sha3_256};

use crate::broken::{Job, Twist, card_with, pe, target, traced};
use crate::samples::{Folder, generated};

/// What it takes to catch a PE.
#[derive(Clone, Copy, PartialEq)]
enum CaughtBy {
    Vectors,
    /// The official vectors pass.
    Checks,
}
use CaughtBy::{Checks, Vectors};

fn plan(folder: &Folder, scheme: Scheme) -> Plan {
    let mut plan = Plan::default();
    plan.files = vec![folder.write("file.rsp", generated(scheme, 6))];
    plan
}

fn run(card: Card, plan: &Plan) -> Summary {
    pqcha_kat::run(&target(Arc::new(card)), plan, &mut |_, _| ())
}

/// Runs the PE `name` with `twist`, and asserts that all trouble is its own, and that the report has `words`.
#[track_caller]
fn caught(name: &str, twist: Twist, verdict: Verdict, words: &[&str]) -> Summary {
    let function = &pe(name).functions[0];
    let folder = Folder::new();
    let summary = run(card_with(name, twist).build(), &plan(&folder, function.scheme.unwrap()));
    let report = summary.to_string() + &summary.to_json();
    assert_eq!(summary.verdict(), verdict, "{report}");
    assert!(words.iter().all(|words| report.contains(words)), "no {words:?} in\n{report}");

    let failures = || summary.suites.iter().flat_map(|suite| &suite.failures);
    assert!(
        failures().all(|failure| failure.pe.as_deref() == Some(name) && failure.blame == Blame::Pe),
        "{report}"
    );
    let calls = || summary.suites.iter().flat_map(|suite| &suite.calls);
    let troubled: BTreeSet<_> = calls()
        .filter(|(_, calls)| calls.passed < calls.total())
        .map(|(op, _)| op.name())
        .collect();
    assert_eq!(troubled, BTreeSet::from([function.name.as_str()]), "{report}");
    assert_eq!(calls().count(), 6, "the other two PEs ran on vectors and checks:\n{report}");
    summary
}

macro_rules! wrong_pes {
    ($($test:ident: $name:literal, $by:expr, $words:expr, $twist:expr;)*) => {$(
        #[test]
        fn $test() {
            let summary = caught($name, $twist, Verdict::Failed, &$words);
            assert_eq!(summary.count(Kind::Vectors).failed == 0, $by == Checks, "{summary}");
        }
    )*};
}

/// Decapsulation that takes the ciphertext for valid if `compared` finds no difference.
fn comparing(job: &mut Job<'_>, compared: fn(usize, usize) -> bool) -> Option<i32> {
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
    let framing =
        if *job.register("mode") == 1 { Framing::Mu } else { Framing::Prefix(job.get("prefix")) };
    let pk = job.get("pk").into();
    let sm = job.get("sm");
    let trace = job.trace(Request::Verify { pk, sm: sm.clone().into(), framing });
    let slips = |again: Vec<u8>| sm.starts_with(&again[..bytes]) && !sm.starts_with(&again);
    if traced(&trace, "c_tilde_prime").is_some_and(slips) { job.accept() } else { job.run() }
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
    one_byte_too_far: "kyber2_enc", Vectors, ["`kyber2_enc` wrote outside `ct`, at byte 768"],
        |job| job.run_then(|job| job.put_at("ct", 768, &[0]));
    one_byte_too_early: "dilithium2_sign", Vectors, ["wrote outside `sm`, at byte -1"],
        |job| job.run_then(|job| job.put_at("sm", -1, &[0xFF]));
    a_changed_input: "kyber2_dec", Vectors, ["changed its input `sk`, at byte 3"],
        |job| job.run_then(|job| job.change("sk", |sk| sk[3] ^= 1));
    an_output_left_unwritten: "mlkem768_enc", Vectors, ["`mlkem768_enc` left unwritten `ss`, at byte 0"],
        |job| {
            let before = job.get("ss");
            job.run_then(|job| job.put_at("ss", 0, &before))
        };
    accepts_every_signature: "dilithium3_verify", Checks, ["expected a refused signature, got success", "c_tilde does not match"],
        |job| job.accept();
    refuses_every_signature: "mldsa44_verify", Vectors, ["expected success, got a refused signature"],
        |_| Some(-1);
    no_check_of_the_order_of_hints: "mldsa44_verify", Checks, ["hints out of order", "with malformed hints"],
        |job| mending_hints(job, |hints, counts| hints[..counts[0].into()].sort());
    no_check_for_a_repeated_hint: "mldsa44_verify", Checks, ["a hint that is repeated"],
        |job| mending_hints(job, |hints, counts| if counts[0] > 1 && hints[0] == hints[1] {
            hints.rotate_left(1);
            hints[79] = 0;
            counts.iter_mut().for_each(|count| *count -= 1);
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

#[test]
fn a_pe_that_never_interrupts_is_named_and_not_used_again() {
    let words = ["`kyber3_dec` raised no interrupt within 2s", "has hung, and is not used again"];
    let summary = caught("kyber3_dec", |_| None, Verdict::DeviceFailed, &words);
    assert_eq!((summary.count(Kind::Vectors).passed, summary.count(Kind::Vectors).skipped), (0, 6));
    assert!(summary.suites[1].faults.is_empty(), "the checks did not wait for it again");
}

#[test]
fn each_fault_of_a_pe_has_its_own_message() {
    let fault = |name, twist, words| drop(caught(name, twist, Verdict::DeviceFailed, &[words]));
    fault(
        "mlkem512_enc",
        |job| job.run().and(Some(7)),
        "`mlkem512_enc` returned 7, which its description does not list",
    );
    fault(
        "kyber2_enc",
        |_| Some(-1),
        "`kyber2_enc` returned -1, which its description does not list",
    );
    fault(
        "mldsa44_sign",
        |_| Some(-3),
        "`mldsa44_sign` returned -3: a rejection loop reached its bound",
    );
    let too_long: Twist = |job| job.run_then(|job| job.put_at("mlen", 0, &5000u64.to_le_bytes()));
    fault("dilithium2_verify", too_long, "says that `m` has 5000 bytes, but its buffer holds 33");
}

#[test]
fn a_missing_pe_is_a_fault_unless_its_operation_is_left_out() {
    let folder = Folder::new();
    let missing = pe("kyber2_keygen");
    let card =
        || Card::builder().builtin(1).pe::<HostedKernel>(missing.id, &missing.name, []).build();
    let mut plan = plan(&folder, Scheme::Kyber512);
    let summary = run(card(), &plan);
    assert_eq!(
        (summary.verdict(), summary.count(Kind::Vectors).passed),
        (Verdict::DeviceFailed, 0)
    );
    assert!(summary.to_string().contains("the device has no PE `kyber2_keygen` (id 2021)"));
    plan.ops = vec![Op::Encaps, Op::Decaps];
    assert_eq!(run(card(), &plan).verdict(), Verdict::Passed);
}

#[test]
fn exhausted_device_memory_is_a_fault_and_leaks_nothing() {
    let folder = Folder::new();
    let card = Arc::new(Card::builder().builtin(1).memory(3000).build());
    let summary =
        pqcha_kat::run(&target(card.clone()), &plan(&folder, Scheme::Kyber768), &mut |_, _| ());
    assert_eq!((summary.verdict(), card.allocated()), (Verdict::DeviceFailed, 0));
    assert!(summary.to_string().contains("device memory is exhausted"));
}

#[test]
fn cancelling_frees_the_device_and_leaves_no_output() {
    let folder = Folder::new();
    let card = Arc::new(Card::builder().builtin(2).build());
    let mut plan = Plan::default();
    plan.files = vec![folder.write("file.rsp", generated(Scheme::Kyber512, 2000))];
    plan.answers = Some(folder.path("answers.rsp"));
    plan.junit = Some(folder.path("junit.xml"));
    let summary = pqcha_kat::run(&target(card.clone()), &plan, &mut |_, _| plan.cancel.cancel());
    assert_eq!((summary.verdict(), card.allocated()), (Verdict::Interrupted, 0));
    assert!(summary.count(Kind::Vectors).total() < 2000);
    assert_eq!(folder.files().len(), 1);
}

#[test]
fn a_random_case_that_fails_is_saved_and_replays() {
    let rare_faults: [(_, Twist); 3] = [
        ("kyber2_dec", |job| comparing(job, |index, _| index % 64 > 15)),
        ("mldsa44_sign", |job| job.run_misreading("rnd", |rnd| rnd[0] &= 0x7F)),
        ("dilithium2_verify", |job| job.accept()),
    ];
    for (name, twist) in rare_faults {
        let folder = Folder::new();
        let scheme = pe(name).functions[0].scheme.unwrap();
        let saved = Folder::new();
        let mut plan = plan(&folder, scheme);
        plan.vectors_only = true;
        plan.random = 24;
        plan.seed = Some(5);
        plan.failed_cases = saved.path("");
        let summary = run(card_with(name, twist).build(), &plan);
        let random = summary.count(Kind::Random);
        let failure = &summary.suites[1].failures[0];
        assert_eq!(
            (summary.verdict(), random.total(), random.failed),
            (Verdict::Failed, 24, saved.files().len() as u64)
        );

        let mut replay = Plan::default();
        replay.files = vec![saved.path(&format!("failure-{scheme}-5-{}.rsp", failure.record))];
        replay.vectors_only = true;
        let again = run(card_with(name, twist).build(), &replay);
        let same = &again.suites[0].failures[0];
        assert_eq!(
            (again.count(Kind::Vectors).total(), same.record, &same.message),
            (1, failure.record, &failure.message)
        );
        assert_eq!(run(Card::builder().builtin(1).build(), &replay).verdict(), Verdict::Passed);
    }
}

#[test]
fn sound_pes_pass_the_checks_under_any_seed() {
    for (&scheme, seed) in Scheme::ALL.iter().zip(1..) {
        let folder = Folder::new();
        let mut plan = plan(&folder, scheme);
        plan.seed = Some(seed);
        plan.random = 5;
        let summary = run(Card::builder().builtin(2).build(), &plan);
        let checks = summary.count(Kind::Checks);
        assert!(
            summary.verdict() == Verdict::Passed && checks.passed >= 25 && checks.skipped == 0,
            "{summary}"
        );
    }
}
