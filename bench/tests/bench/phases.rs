//! The timed phases, their sources, and the check of every timed result.

use pqcha_bench::{BenchError, Keys, Settings, Step, Workload};
use pqcha_devices::card::{Card, Ending, HostedKernel, Logic, Memory};
use pqcha_results::bench::Disturbance;
use pqcha_results::{Document, Source};
use pqcha_runtime::spec::Lengths;
use pqcha_runtime::{Op, Scheme, builtin_pes};

use crate::cards::*;

#[test]
fn a_virtual_card_gets_emulated_times_and_no_speed_up() {
    let report = encapsulations(target(builtin()), |_| ()).unwrap();
    let result = &report.results[0];
    assert_eq!(result.wait_ns.source, Source::Emulated);
    assert_eq!(result.software_ns.source, Source::Measured);
    assert_eq!(result.wait_ns.spread.unwrap().n, 30);
    assert_eq!(result.speedup, None);
    assert!(!report.to_json(&Default::default()).contains("speedup"));
    assert!(!report.to_string().contains("Speed-up"));

    let fastest = result.baselines.iter().min_by(|a, b| a.ns.value.total_cmp(&b.ns.value)).unwrap();
    assert_eq!(result.baselines.len(), 2);
    assert_eq!(result.software_ns, fastest.ns);
    assert!(result.software.starts_with(&fastest.library));

    let paper = &result.published[0];
    assert_eq!(paper.platform, "vc709");
    assert_eq!(paper.scheme, "kyber768");
    assert_eq!(paper.wait_ns.unwrap().value, 908_700.0);
}

#[test]
fn a_physical_card_gets_measured_times_and_a_speed_up() {
    let report = encapsulations(target(Physical(builtin())), |_| ()).unwrap();
    let result = &report.results[0];
    assert_eq!(report.device, "pretend");
    assert_eq!(result.start_ns.source, Source::Measured);
    assert_eq!(
        result.speedup.unwrap().value,
        result.software_ns.value / result.total_ns.spread.unwrap().mean
    );
    assert!(report.to_string().contains("Speed-up"));

    let mut disturbed = report.clone();
    disturbed.withhold(&[Some(Disturbance::BusyHost)]);
    assert_eq!(disturbed.results[0].speedup, None);
}

#[test]
fn a_signer_of_one_length_is_timed_on_messages_of_that_length() {
    let mut core = builtin_pes().iter().find(|pe| pe.name == "mldsa44_sign").unwrap().clone();
    let function = &mut core.functions[0];
    function.limits.message = Lengths::only([64]).unwrap();
    let mlen = function.arguments.iter().position(|argument| argument.name == "mlen").unwrap();
    let mut kernel = HostedKernel::new(core.id).unwrap();
    let takes_one_length = move |arguments: &[u64], memory: &Memory| match arguments[mlen] {
        64 => kernel.run(arguments, memory),
        _ => Ok(Ending::Return(99)),
    };
    let card = Card::builder().pe(core.id, "signer", [takes_one_length]).build();
    let report = encapsulations(target(card).with_cores(vec![core]), |settings| {
        settings.schemes = vec![Scheme::MlDsa44];
        settings.ops = vec![Op::Sign];
        settings.method.samples = Some(2);
    });
    assert!(report.unwrap().to_string().contains("ml-dsa-44 sign has messages of 64 bytes"));
}

#[test]
fn one_wrong_result_among_the_timed_ones_gives_no_figures() {
    // Twenty calls warm the phases up, and thirty time them. Then four warm the pipeline up.
    let before_phases = 20;
    let before_pipeline = 20 + 30 + 4;
    for before in [before_phases, before_pipeline] {
        let mut kernel = HostedKernel::new(ENCAPS_ID).unwrap();
        let mut calls = 0;
        let slips_once = move |arguments: &[u64], memory: &Memory| {
            let ending = kernel.run(arguments, memory);
            calls += 1;
            if calls == before + 8 {
                memory.write(arguments[1], &[0; 4]).and(ending)
            } else {
                ending
            }
        };
        let card = Card::builder().pe(ENCAPS_ID, "mlkem768_enc", [slips_once]).build();
        let error = encapsulations(target(card), |_| ()).unwrap_err();
        let BenchError::WrongResult { input, .. } = error else { panic!("{error}") };
        // In the pipeline, two threads race for the instance, so the order of the calls is open.
        if before == before_phases {
            assert_eq!(input, 7);
        }
    }
}

#[test]
fn more_pes_than_the_card_has_are_refused() {
    let outcome = encapsulations(target(builtin()), |settings| settings.ways = vec![way(1, 3)]);
    let error = outcome.unwrap_err();
    assert!(error.to_string().contains("asks for 3 instances, and the device has 2"), "{error}");
}

#[test]
fn inputs_vary_and_follow_from_the_seed() {
    let requests = |seed| {
        Workload::new(Scheme::Dilithium2, Op::Sign, seed, 20, Keys::Changing)
            .unwrap()
            .requests()
            .to_vec()
    };
    let first = requests(1);
    assert_eq!(first, requests(1));
    assert!(requests(2).iter().all(|request| !first.contains(request)));
    assert!((1..20).all(|index| !first[..index].contains(&first[index])));
}

#[test]
fn progress_counts_every_step_up_to_its_total() {
    let mut settings = Settings::default();
    settings.schemes = vec![Scheme::MlKem512];
    settings.method.samples = Some(2);
    settings.watches_host = false;
    let mut heard = Vec::new();
    let mut listen = |step: Step<'_>| heard.push((step.name.to_owned(), step.done, step.total));
    pqcha_bench::run(target(builtin()), &settings, &mut listen).unwrap();

    // Three operations, five processes on one core and three on all, and the projections.
    assert_eq!(heard[0], ("ml-kem-512 keygen".into(), 0, 3 + 5 + 3 + 1));
    assert!(heard.is_sorted_by_key(|&(_, done, _)| done));
    let (_, done, total) = heard.last().unwrap();
    assert_eq!(done + 1, *total);
}
