use pqcha_bench::{BenchError, Keys, Workload};
use pqcha_devices::card::{Card, HostedKernel, Logic, Memory};
use pqcha_results::{Document, Source};
use pqcha_runtime::{Op, Scheme};

use crate::cards::*;

#[test]
fn a_virtual_card_gets_emulated_times_and_no_speed_up() {
    let report = encapsulations(target(builtin()), |_| ()).unwrap();
    let result = &report.results[0];
    assert_eq!(
        (result.wait_ns.source, result.software_ns.source),
        (Source::Emulated, Source::Measured)
    );
    assert_eq!((result.wait_ns.spread.unwrap().n, result.speedup), (30, None));
    assert!(!report.to_json().contains("speedup") && !report.to_string().contains("speed-up over"));

    let fastest = result.baselines.iter().min_by(|a, b| a.ns.value.total_cmp(&b.ns.value)).unwrap();
    assert_eq!((result.baselines.len(), result.software_ns), (2, fastest.ns));
    assert!(result.software.starts_with(&fastest.library));

    let paper = &result.published[0];
    assert_eq!(
        (&*paper.platform, &*paper.scheme, paper.wait_ns.unwrap().value),
        ("vc709", "kyber768", 908_700.0)
    );
}

#[test]
fn a_physical_card_gets_measured_times_and_a_speed_up() {
    let report = encapsulations(target(Physical(builtin())), |_| ()).unwrap();
    let result = &report.results[0];
    assert_eq!((report.device.as_str(), result.start_ns.source), ("pretend", Source::Measured));
    assert_eq!(
        result.speedup.unwrap().value,
        result.software_ns.value / result.total_ns.spread.unwrap().mean
    );
}

#[test]
fn one_wrong_result_among_the_timed_ones_gives_no_figures() {
    // Twenty calls warm the phases, and four the pipeline.
    for before in [20, 20 + 30 + 4] {
        let (mut kernel, mut calls) = (HostedKernel::new(ENCAPS).unwrap(), 0);
        let slips_once = move |arguments: &[u64], memory: &Memory| {
            let ending = kernel.run(arguments, memory);
            calls += 1;
            if calls == before + 8 {
                memory.write(arguments[1], &[0; 4]).and(ending)
            } else {
                ending
            }
        };
        let card = Card::builder().pe(ENCAPS, "mlkem768_enc", [slips_once]).build();
        let error = encapsulations(target(card), |_| ()).unwrap_err();
        let BenchError::WrongResult { input, .. } = error else { panic!("{error}") };
        // In the pipeline, two threads race for the instance.
        assert!(input == 7 || before > 20, "{input}");
    }
}

#[test]
fn more_pes_than_the_card_has_are_refused() {
    let error = encapsulations(target(builtin()), |it| it.ways = vec![way(1, 3)]).unwrap_err();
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
