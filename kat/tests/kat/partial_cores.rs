//! Cores that lack a scheme, an operation, an argument, or a way to refuse.

use std::sync::Arc;

use pqcha_devices::card::Card;
use pqcha_kat::{Kind, Plan, Summary, Verdict};
use pqcha_runtime::spec::{Meaning, PeSpec};
use pqcha_runtime::{Op, Scheme};
use serde_json::{Value, json};

use crate::broken::{pe, target};
use crate::samples::{Folder, acvp_dsa, acvp_kem, generated};

fn cores(names: &[&str]) -> Vec<PeSpec> {
    names.iter().map(|name| pe(name).clone()).collect()
}

fn unable_to_refuse(mut cores: Vec<PeSpec>) -> Vec<PeSpec> {
    for core in &mut cores {
        core.functions[0].returns.retain(|(_, meaning)| *meaning == Meaning::Done);
    }
    cores
}

fn run(cores: Vec<PeSpec>, set: impl FnOnce(&mut Plan)) -> Summary {
    let mut plan = Plan::default();
    set(&mut plan);
    let target = target(Arc::new(Card::builder().builtin(2).build())).with_cores(cores);
    pqcha_kat::run(&target, &plan, &mut |_, _| ())
}

fn last_line(summary: &Summary) -> String {
    summary.to_string().lines().last().unwrap().to_owned()
}

fn as_json(summary: &Summary) -> Value {
    serde_json::from_str(&summary.to_json(&Default::default())).unwrap()
}

const ML_KEM_512: [&str; 3] = ["mlkem512_keygen", "mlkem512_enc", "mlkem512_dec"];

#[test]
fn a_scheme_operation_or_pair_that_the_core_lacks_is_not_passed() {
    use {Op::*, Scheme::*};
    let cases: [(&[Scheme], &[Op], &str); 4] = [
        (&[Kyber768], &[], "kyber768"),
        (&[MlKem512, Kyber768], &[], "kyber768"),
        (&[], &[Encaps, Keygen], "keygen"),
        (&[MlKem512, MlKem768], &[Encaps, Decaps], "ml-kem-768 decaps"),
    ];
    for (schemes, ops, untested) in cases {
        let summary = run(cores(&["mlkem512_enc", "mlkem512_dec", "mlkem768_enc"]), |plan| {
            plan.schemes = schemes.into();
            plan.ops = ops.into();
            plan.limit = Some(1);
            plan.vectors_only = true;
        });
        assert_eq!(summary.verdict(), Verdict::BadInput, "{summary}");
        assert!(last_line(&summary).ends_with(&format!("but not tested: {untested}")), "{summary}");
    }
}

#[test]
fn a_core_with_one_operation_passes_and_the_others_are_named() {
    let summary = run(cores(&["mlkem512_dec", "mlkem768_dec", "mlkem1024_dec"]), |plan| {
        plan.schemes = vec![Scheme::MlKem512, Scheme::MlKem768, Scheme::MlKem1024];
        plan.limit = Some(1);
        plan.strict = true;
    });
    assert_eq!(summary.verdict(), Verdict::Passed);
    assert_eq!(
        last_line(&summary),
        "records: 3 passed, 0 failed, 0 skipped; not checked: keygen, encaps"
    );
    assert!(summary.to_string().contains("so the other operations were not run"));
}

#[test]
fn a_core_that_cannot_refuse_passes_without_the_key_checks_unless_the_run_is_strict() {
    let run = |strict| {
        run(unable_to_refuse(cores(&ML_KEM_512)), |plan| {
            plan.limit = Some(1);
            plan.strict = strict;
        })
    };
    let summary = run(false);
    assert_eq!(summary.verdict(), Verdict::Passed);
    assert!(last_line(&summary).ends_with("0 skipped; not checked: FIPS 203 key checks"));
    let of = |op| json!({"scheme": "ml-kem-512", "op": op, "check": "FIPS 203 key checks"});
    assert_eq!(as_json(&summary)["not_checked"], json!([of("decaps"), of("encaps")]));

    let strict = run(true);
    assert_eq!(strict.verdict(), Verdict::BadInput);
    assert_eq!(as_json(&strict)["errors"][0]["file"], "--strict");
}

#[test]
fn the_interfaces_for_which_a_core_has_no_argument_are_named() {
    let mut signing = cores(&["mldsa44_sign"]);
    let optional = ["prefix", "prefixlen", "mode", "rnd"];
    signing[0].functions[0].arguments.retain(|argument| !optional.contains(&&*argument.name));
    let folder = Folder::new();
    let summary = run(signing, |plan| {
        plan.files = vec![folder.write("sign.json", acvp_dsa("sigGen").to_string())];
        plan.ops = vec![Op::Sign];
        plan.vectors_only = true;
    });
    assert_eq!(
        last_line(&summary),
        "records: 0 passed, 0 failed, 4 skipped; \
         not checked: contexts, external mu, hedged signing, pre-hashing; \
         asked for, but not tested: sign"
    );
}

#[test]
fn records_for_which_the_core_has_no_pe_are_counted_as_skipped() {
    let folder = Folder::new();
    let two_schemes = generated(Scheme::MlKem512, 2) + &generated(Scheme::MlKem768, 3);
    // Half of the ACVP tests are for encapsulation.
    for (text, passed, skipped) in [(two_schemes, 2, 3), (acvp_kem().to_string(), 3, 3)] {
        let summary = run(cores(&["mlkem512_dec"]), |plan| {
            plan.files = vec![folder.write("vectors", text)];
        });
        let records = summary.count(Kind::Vectors);
        assert_eq!([records.passed, records.skipped], [passed, skipped]);
        assert_eq!(summary.count(Kind::Checks).skipped, 0);
        assert_eq!(summary.verdict(), Verdict::Passed);
    }
}

#[test]
fn a_file_in_a_folder_that_the_core_cannot_run_fails_only_a_strict_run() {
    let folder = Folder::new();
    folder.write("a.rsp", generated(Scheme::MlKem512, 1));
    folder.write("b.rsp", generated(Scheme::Kyber768, 1));
    let verdict = |strict, schemes: &[Scheme]| {
        let summary = run(cores(&ML_KEM_512), |plan| {
            plan.files = vec![folder.path("")];
            plan.schemes = schemes.into();
            plan.strict = strict;
        });
        summary.verdict()
    };
    assert_eq!(verdict(false, &[]), Verdict::Passed);
    assert_eq!(verdict(true, &[]), Verdict::BadInput);
    assert_eq!(verdict(true, &[Scheme::MlKem512]), Verdict::Passed);
}
