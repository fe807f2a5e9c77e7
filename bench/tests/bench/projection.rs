//! What the link model predicts from a benchmark.

use pqcha_results::bench::{Benchmark, Bottleneck, Method, ScalingPoint};
use pqcha_results::{Document, Figure, Source};

use crate::cards::*;

/// Returns the microseconds of a figure, which must be there and be modelled.
fn microseconds(figure: Option<Figure>) -> f64 {
    assert_eq!(figure.unwrap().source, Source::Modelled);
    figure.unwrap().value / 1000.0
}

#[test]
fn a_count_argument_brings_a_batch_of_256_under_a_microsecond_each() {
    let in_batches = |target| {
        let report = encapsulations(target, |settings| {
            settings.ways = vec![way(256, 1)];
            settings.method.cycles = Some(2200);
        });
        report.unwrap().results.remove(0)
    };
    let with = in_batches(counting());
    let without = in_batches(target(builtin()));
    assert_eq!(with.per_op.interrupts, 1.0 / 256.0);
    assert_eq!(without.per_op.interrupts, 1.0);
    // By hand from TaPaSCo's benchmark: 83 us for 320 KiB in, 72 for 288 KiB out, and 60 for a long job.
    let overhead = microseconds(Some(with.projected.overhead_ns));
    assert!((overhead - 215.0 / 256.0).abs() < 0.01 && overhead <= 1.0, "{overhead}");
    // A job of 2,200 cycles costs 19.6 us.
    assert!((microseconds(Some(without.projected.overhead_ns)) - 20.2).abs() < 0.1);

    // Each PE's figure for the other kind is what that one's counted operations give.
    assert_eq!(with.projected.overhead_without_count_ns, Some(without.projected.overhead_ns));
    assert!((microseconds(without.projected.overhead_with_count_ns) - overhead).abs() < 0.002);
}

#[test]
fn without_cycles_only_the_ceiling_is_shown() {
    let report = encapsulations(target(builtin()), |_| ()).unwrap();
    let projected = &report.results[0].projected;
    assert_eq!([projected.ops_per_s, projected.latency_ns, projected.cpu_cores_saved], [None; 3]);
    // In TaPaSCo's benchmark, two transfers at once take 9.3 us with 1 KiB each, and 10.3 with 4 KiB.
    // With 1,120 bytes each they take 9.6 us.
    assert!((projected.ceiling_ops_per_s.unwrap().value - 104_000.0).abs() < 1000.0);
    let scaling = &report.scaling[0];
    assert_eq!(scaling.ceiling[0].bottleneck, Bottleneck::Transfers);
    assert_eq!(scaling.ceiling[10].bottleneck, Bottleneck::Host);
    assert!(scaling.points.is_empty());
    assert!(report.answer(&report.results).contains("has no cycle count"));
}

#[test]
fn the_break_even_points_are_the_first_that_beat_the_cpu() {
    let report = encapsulations(target(builtin()), |settings| {
        settings.method.cycles = Some(4000);
        settings.method.mhz = Some(100.0);
        settings.method.assume_count = true;
    });
    let report = report.unwrap();
    let scaling = &report.scaling[0];
    let one_core = 1e9 / report.results[0].software_ns.value;
    let front = &scaling.break_even.as_ref().unwrap().one_core;
    assert!(front.iter().all(|point| point.ops_per_s.value > one_core));
    assert!(front.is_sorted_by(|a, b| a.batch < b.batch && a.pes > b.pes));
    for point in scaling.points.iter().filter(|point| point.ops_per_s.value > one_core) {
        let is_matched =
            front.iter().any(|first| first.batch <= point.batch && first.pes <= point.pes);
        assert!(is_matched, "{point:?}");
    }
    // A PE makes at most 25,000 calls a second.
    let fewest = front.last().unwrap();
    assert!(fewest.pes.unwrap() as f64 > one_core / 25_000.0);
    let words = format!("from a batch of {} on {} PE", fewest.batch, fewest.pes.unwrap());
    assert!(report.answer(&report.results).contains(&words));
}

#[test]
fn a_pe_that_keeps_its_key_is_not_held_against_software() {
    let report = encapsulations(counting(), |settings| {
        settings.ways = vec![way(16, 1)];
        settings.method.same_key = true;
        settings.method.cycles = Some(900);
    });
    let report = report.unwrap();
    let result = &report.results[0];
    assert!(result.no_software_equal);
    assert_eq!(result.projected.cpu_cores_saved, None);
    assert_eq!(result.per_op.bytes_in, 62.0);
    assert_eq!(report.scaling[0].break_even, None);
    assert!(report.answer(&report.results).contains("no software equal"));
}

#[test]
fn a_result_reads_back_whole() {
    let card = target(Physical(builtin()));
    let report = encapsulations(card, |settings| settings.ways = vec![way(4, 2)]).unwrap();
    assert_eq!(
        serde_json::from_str::<Benchmark>(&report.to_json(&Default::default())).unwrap(),
        report
    );
    assert_eq!(report.projected_mhz, 250.0);
    assert_eq!(report.assumptions(), "vc709 at 250 MHz, assuming masters of 64 bits");
    assert!(report.answer(&report.results).ends_with("(measured)."));
}

/// Projects batches of 256 onto an imagined PE that has a count argument and takes 100 cycles, with
/// the method that `change` leaves.
fn what_if(pes: usize, change: impl FnOnce(&mut Method)) -> Benchmark {
    let report = encapsulations(target(builtin()), |settings| {
        settings.ways = vec![way(256, pes)];
        settings.method.samples = Some(256);
        settings.method.cycles = Some(100);
        settings.method.assume_count = true;
        change(&mut settings.method);
    });
    report.unwrap()
}

/// Finds the point with batches of 256 and 16 PEs, whose threads keep up even on a host that packs slowly.
fn on_many_pes(report: &Benchmark) -> &ScalingPoint {
    let points = &report.scaling[0].points;
    points.iter().find(|point| point.batch == 256 && point.pes == Some(16)).unwrap()
}

#[test]
fn no_number_of_pes_passes_the_path_to_memory() {
    // An encapsulation reads 1,216 bytes, which are 152 beats of 64 bits.
    for mhz in [200.0, 125.0] {
        let report = what_if(1, |method| method.mhz = Some(mhz));
        let projected = on_many_pes(&report);
        let most = mhz * 1e6 / 152.0;
        assert!((projected.ops_per_s.value - most).abs() < 1.0, "{projected:?}");
        assert_eq!(projected.bottleneck, Bottleneck::Memory);
        let scaling = &report.scaling[0];
        let mut points = scaling.points.iter().chain(&scaling.ceiling);
        assert!(points.all(|point| point.ops_per_s.value < most + 1.0));
    }
    let wide = what_if(1, |method| method.master_bits = Some(128));
    assert_eq!(on_many_pes(&wide).bottleneck, Bottleneck::Transfers);
    assert!(wide.assumptions().ends_with("masters of 128 bits"));
}

#[test]
fn the_cores_of_a_projection_are_net_of_those_that_spin_and_pack() {
    let report = what_if(2, |method| method.cycles = Some(20_000));
    let result = &report.results[0];
    let projected = &result.projected;
    let rate = projected.ops_per_s.unwrap().value;
    let packing = result.packing_ns.unwrap();
    assert_eq!(packing.source, Source::Measured);
    // One core polls. By hand from TaPaSCo's benchmark, a batch keeps its thread awake for 69 us of launch
    // and 100 of polling, for twice 103 us in which 289 KiB move both ways, and for 6 in which 31 move in.
    let busy = projected.host_cores.unwrap().value;
    let by_hand = 1.0 + rate * (packing.value + 381_000.0 / 256.0) / 1e9;
    assert!((busy - by_hand).abs() < 0.001, "{busy}, {by_hand}");
    let work = rate * result.software_ns.value / 1e9;
    assert!((projected.cpu_cores_saved.unwrap().value - (work - busy)).abs() < 1e-6);
}

#[test]
fn the_best_saving_names_no_pe_that_adds_nothing() {
    // A PE of 2,000 cycles makes some 100,000 calls a second, so 30 of them pass every ceiling of the card.
    let report = what_if(1, |method| method.cycles = Some(2000));
    let best = report.scaling[0].best_saving.as_ref().unwrap();
    assert!(best.pes.unwrap() <= 30, "{best:?}");
}

#[test]
fn an_hls_kernel_with_four_masters_has_at_most_32_instances() {
    let report = what_if(1, |method| {
        method.assume_count = false;
        method.cycles = Some(100_000_000);
    });
    assert_eq!(report.scaling[0].most_pes, Some(32));
    assert!(report.answer(&report.results).contains("with up to 32 PEs"));
}

#[test]
fn both_ways_at_once_the_vc709_carries_2_67_million_encapsulations() {
    // A batch of 1,024 has 1,280 KiB in and 1,156 out. By hand from TaPaSCo's benchmark, the 1,156 take
    // 359 us both ways at once, and the other 124 take 25 us more.
    let report = what_if(1, |method| {
        method.master_bits = Some(512);
        method.mhz = Some(400.0);
    });
    let largest = report.scaling[0].ceiling.last().unwrap();
    assert_eq!((largest.batch, largest.bottleneck), (1024, Bottleneck::Transfers));
    assert!((largest.ops_per_s.value - 1024.0 / 384e-6).abs() < 10_000.0, "{largest:?}");
}
