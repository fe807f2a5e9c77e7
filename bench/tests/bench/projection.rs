use pqcha_results::bench::{Benchmark, Bottleneck, Method};
use pqcha_results::{Document, Figure, Source};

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
    assert_eq!(serde_json::from_str::<Benchmark>(&report.to_json()).unwrap(), report);
    let assumptions = "vc709 at 250 MHz, assuming masters of 64 bits";
    assert_eq!((report.projected_mhz, &*report.assumptions()), (250.0, assumptions));
    assert!(report.answer(&report.results).ends_with("(measured)."));
}

fn what_if(pes: usize, set: impl FnOnce(&mut Method)) -> Benchmark {
    let report = encapsulations(target(builtin()), |settings| {
        settings.ways = vec![way(256, pes)];
        settings.method.samples = Some(256);
        settings.method.cycles = Some(100);
        settings.method.assume_count = true;
        set(&mut settings.method);
    });
    report.unwrap()
}

#[test]
fn no_number_of_pes_passes_the_path_to_memory() {
    // An encapsulation reads 1,216 bytes, which are 152 beats of 64 bits.
    for mhz in [200.0, 125.0] {
        let report = what_if(2, |method| method.mhz = Some(mhz));
        let projected = &report.results[0].projected;
        let most = mhz * 1e6 / 152.0;
        assert!((projected.ops_per_s.unwrap().value - most).abs() < 1.0, "{projected:?}");
        assert_eq!(projected.bottleneck, Bottleneck::Memory);
        let scaling = &report.scaling[0];
        let mut points = scaling.points.iter().chain(&scaling.ceiling);
        assert!(points.all(|point| point.ops_per_s.value < most + 1.0));
    }
    let wide = what_if(2, |method| method.master_bits = Some(128));
    assert_eq!(wide.results[0].projected.bottleneck, Bottleneck::Transfers);
    assert!(wide.assumptions().ends_with("masters of 128 bits"));
}

#[test]
fn the_cores_of_a_projection_are_net_of_those_that_spin_and_pack() {
    let report = what_if(2, |_| ());
    let result = &report.results[0];
    let projected = &result.projected;
    let rate = projected.ops_per_s.unwrap().value;
    let packing = result.packing_ns.unwrap();
    assert_eq!(packing.source, Source::Measured);
    let busy = 2.0 + rate * (packing.value + projected.transfer_ns.value) / 1e9;
    assert!((projected.host_cores.unwrap().value - busy).abs() < 1e-6);
    let work = rate * result.software_ns.value / 1e9;
    assert!((projected.cores.unwrap().value - (work - busy)).abs() < 1e-6);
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
