//! Deliberately broken PEs. Each must be caught, explained, and blamed alone.
//!
//! `kem` and `signatures` have the plain mistakes. `comparisons`, `ranges`, `rounding`, `samplers` and
//! `batches` have the faults that only one kind of check finds.

use std::collections::BTreeSet;
use std::sync::Arc;

use pqcha_devices::card::Card;
use pqcha_kat::{Blame, Kind, Plan, Summary, Verdict};
use pqcha_runtime::{Op, Scheme};

use crate::broken::{Twist, card_with, pe, target};
use crate::samples::{Folder, generated};

/// What it takes to catch a PE.
#[derive(Clone, Copy, PartialEq)]
enum CaughtBy {
    Vectors,
    /// The official vectors pass.
    Checks,
}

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
    let report = summary.to_string() + &summary.to_json(&Default::default());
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

/// Defines a test for each line `name: PE, what catches it, words of the report, twist;`.
macro_rules! wrong_pes {
    ($($test:ident: $name:literal, $by:ident, $words:expr, $twist:expr;)*) => {$(
        #[test]
        fn $test() {
            use $crate::gallery::{CaughtBy, caught};
            let summary = caught($name, $twist, pqcha_kat::Verdict::Failed, &$words);
            let has_passed_the_vectors = summary.count(pqcha_kat::Kind::Vectors).failed == 0;
            assert_eq!(has_passed_the_vectors, CaughtBy::$by == CaughtBy::Checks, "{summary}");
        }
    )*};
}

/// Runs only the checks of the PE `name` with `twist`. Some must fail, and each of `words` must stand
/// in the report.
#[track_caller]
fn fails_a_check(name: &str, twist: Twist, words: &[&str]) -> Summary {
    let function = &pe(name).functions[0];
    let folder = Folder::new();
    let mut plan = Plan::default();
    match function.scheme {
        Some(scheme) => {
            plan.files = vec![folder.write("file.rsp", generated(scheme, 1))];
            plan.ops = vec![function.name.parse::<Op>().unwrap()];
        }
        None => plan.functions = vec![function.name.clone()],
    }
    let summary = run(card_with(name, twist).build(), &plan);
    let report = summary.to_string();
    assert_eq!(summary.verdict(), Verdict::Failed, "{report}");
    assert_eq!(summary.count(Kind::Vectors).failed, 0, "{report}");
    assert!(words.iter().all(|words| report.contains(words)), "no {words:?} in\n{report}");
    summary
}

/// Defines a test for each line `name: PE, words of the report, twist;`.
macro_rules! fail_a_check {
    ($($test:ident: $name:literal, $words:expr, $twist:expr;)*) => {$(
        #[test]
        fn $test() {
            $crate::gallery::fails_a_check($name, $twist, &$words);
        }
    )*};
}

// These stand below the macros, which they use.
pub mod batches;
mod comparisons;
mod kem;
mod ranges;
mod rounding;
mod runs;
mod samplers;
mod signatures;

wrong_pes! {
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
}
