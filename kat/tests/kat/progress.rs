//! What a run tells of its progress.

use std::sync::Mutex;

use pqcha_devices::{DeviceName, Target};
use pqcha_kat::Plan;
use pqcha_runtime::{Options, Scheme};

use crate::samples::{Folder, generated};

/// Runs `plan`, and returns each text of its progress with the share of the run that was done by then.
fn watch(plan: &Plan) -> Vec<(String, f64)> {
    let target = Target::open(DeviceName::Virtual, Options::default()).unwrap();
    let heard = Mutex::new(Vec::new());
    pqcha_kat::run_watched(&target, plan, &|advance| {
        let (done, total) = advance.share.unwrap();
        heard.lock().unwrap().push((advance.text, done as f64 / total as f64));
    });
    heard.into_inner().unwrap()
}

#[track_caller]
fn assert_share(heard: &[(String, f64)], ending: &str, expected: f64) {
    let (_, share) = heard.iter().find(|(text, _)| text.ends_with(ending)).expect(ending);
    assert!((share - expected).abs() < 0.02, "{ending}: {share}");
}

#[test]
fn the_share_of_files_follows_the_records_that_have_run_and_not_those_that_are_read() {
    let folder = Folder::new();
    let mut plan = Plan::default();
    plan.files.push(folder.write("short", generated(Scheme::MlKem512, 100)));
    plan.files.push(folder.write("long", generated(Scheme::MlKem512, 300)));
    plan.vectors_only = true;
    let heard = watch(&plan);
    assert_share(&heard, "short: 50 records", 50.0 / 400.0);
    assert_share(&heard, "long: 20 records", 120.0 / 400.0);
    assert_share(&heard, "long: 300 records", 1.0);
}

#[test]
fn one_total_holds_the_vectors_and_the_random_cases() {
    let mut plan = Plan::default();
    plan.schemes = vec![Scheme::MlKem512];
    plan.limit = Some(10);
    plan.random = 30;
    plan.vectors_only = true;
    let heard = watch(&plan);
    assert_share(&heard, "official ml-kem-512: 10 of 10", 0.25);
    assert_share(&heard, "random cases of ml-kem-512: 30 of 30", 1.0);
}
