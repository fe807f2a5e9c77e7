//! Whole runs on broken cards: PEs that hang or are missing, a cancelled run, and saved failures.

use std::sync::Arc;

use pqcha_devices::card::{Card, HostedKernel};
use pqcha_kat::{Kind, Plan, Verdict};
use pqcha_runtime::{Op, Scheme};

use super::kem::comparing;
use super::{caught, plan, run};
use crate::broken::{Twist, card_with, pe, target};
use crate::samples::{Folder, generated};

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
