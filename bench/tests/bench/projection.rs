use pqcha_bench::{Bottleneck, Figure, Report, Source};

use crate::cards::*;

fn microseconds(figure: Option<Figure>) -> f64 {
    assert_eq!(figure.unwrap().source, Source::Modelled);
    figure.unwrap().value / 1000.0
}

#[test]
fn a_count_argument_brings_a_batch_of_256_under_a_microsecond_each() {
    let batch_of = |target, cycles| {
        let set = |it: &mut pqcha_bench::Settings| {
            (it.ways, it.method.cycles) = (vec![way(256, 1)], cycles);
        };
        encapsulations(target, set).unwrap().results.remove(0)
    };
    let (with, without) =
        (batch_of(counting(), Some(2200)), batch_of(target(builtin()), Some(2200)));
    assert_eq!((with.per_op.interrupts, without.per_op.interrupts), (1.0 / 256.0, 1.0));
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
    let (projected, scaling) = (&report.results[0].projected, &report.scaling[0]);
    assert_eq!((projected.ops_per_s, projected.latency_ns, projected.cores), (None, None, None));
    // The benchmark's smallest transfers take 9.2 and 9.0 us.
    assert!((projected.ceiling_ops_per_s.unwrap().value - 54_500.0).abs() < 500.0);
    let causes = [0, 10].map(|at| scaling.ceiling[at].bottleneck);
    assert_eq!((causes, scaling.points.len()), ([Bottleneck::Transfers, Bottleneck::Host], 0));
    assert!(report.answer(&report.results).contains("has no cycle count"));
}

#[test]
fn the_break_even_points_are_the_first_that_beat_the_cpu() {
    let report = encapsulations(target(builtin()), |it| {
        (it.method.cycles, it.method.mhz, it.method.assume_count) = (Some(4000), Some(100.0), true);
    });
    let report = report.unwrap();
    let (scaling, core) = (&report.scaling[0], 1e9 / report.results[0].software_ns.value);
    let front = &scaling.break_even.as_ref().unwrap().one_core;
    assert!(front.iter().all(|it| it.ops_per_s.value > core));
    assert!(front.is_sorted_by(|a, b| a.batch < b.batch && a.pes > b.pes));
    for point in scaling.points.iter().filter(|it| it.ops_per_s.value > core) {
        assert!(front.iter().any(|it| it.batch <= point.batch && it.pes <= point.pes), "{point:?}");
    }
    // A PE makes at most 25,000 a second.
    let fewest = front.last().unwrap();
    assert!(fewest.pes.unwrap() as f64 > core / 25_000.0);
    let words = format!("from a batch of {} on {} PE", fewest.batch, fewest.pes.unwrap());
    assert!(report.answer(&report.results).contains(&words));
}

#[test]
fn a_pe_that_keeps_its_key_is_not_held_against_software() {
    let report = encapsulations(counting(), |it| {
        (it.ways, it.method.same_key, it.method.cycles) = (vec![way(16, 1)], true, Some(900));
    });
    let report = report.unwrap();
    let result = &report.results[0];
    assert!(result.no_software_equal && result.projected.cores.is_none());
    assert_eq!((result.per_op.bytes_in, &report.scaling[0].break_even), (62.0, &None));
    assert!(report.answer(&report.results).contains("no software equal"));
}

#[test]
fn a_result_reads_back_whole() {
    let report =
        encapsulations(target(Physical(builtin())), |it| it.ways = vec![way(4, 2)]).unwrap();
    assert_eq!(serde_json::from_str::<Report>(&report.to_json()).unwrap(), report);
    assert_eq!((report.projected_mhz, &*report.assumptions()), (250.0, "vc709 at 250 MHz"));
    assert!(report.answer(&report.results).ends_with("(measured)."));
}
