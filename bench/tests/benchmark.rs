//! What a benchmark reports and refuses. Nothing here looks at how long anything takes.
#![allow(clippy::unwrap_used)]

use std::sync::Arc;
use std::time::Instant;

use pqcha_bench::{BenchError, Report, Settings, Source, Workload};
use pqcha_card::{Card, HostedKernel, Logic, Memory};
use pqcha_devices::Target;
use pqcha_runtime::{Device, DeviceInfo, Error, Instance, Op, Options, Scheme};

fn encapsulations(device: impl Device + 'static) -> Result<Report, BenchError> {
    let mut settings = Settings::default();
    (settings.schemes, settings.ops, settings.samples) =
        (vec![Scheme::MlKem768], vec![Op::Encaps], 30);
    pqcha_bench::run(&Target::new(Arc::new(device), Options::default()), &settings, &mut |_| ())
}

#[test]
fn a_virtual_card_gets_emulated_times_and_no_speed_up() {
    let report = encapsulations(Card::builder().builtin(1).build()).unwrap();
    let result = &report.results[0];
    assert_eq!(
        (result.wait_ns.source, result.software_ns.source),
        (Source::Emulated, Source::Measured)
    );
    assert_eq!((result.wait_ns.spread.unwrap().n, result.speedup), (30, None));
    assert!(!report.to_json().contains("speedup") && !report.to_string().contains("speed-up over"));

    let fastest = result.baselines.iter().min_by(|a, b| a.ns.value.total_cmp(&b.ns.value)).unwrap();
    assert_eq!((result.baselines.len(), result.software_ns), (2, fastest.ns));
    assert!(result.software.starts_with(fastest.library));

    let paper = &result.published[0];
    assert_eq!(
        (paper.platform, paper.scheme, paper.wait_ns.unwrap().value),
        ("vc709", "kyber768", 908_700.0)
    );
}

/// The virtual card, claiming to be hardware.
struct Physical(Card);

impl Device for Physical {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::new("pretend", true)
    }
    fn instances(&self, id: u32) -> Result<usize, Error> {
        self.0.instances(id)
    }
    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        self.0.allocate(bytes)
    }
    fn free(&self, address: u64) -> Result<(), Error> {
        self.0.free(address)
    }
    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        self.0.copy_in(address, data)
    }
    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        self.0.copy_out(address, data)
    }
    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        self.0.acquire(id, deadline)
    }
}

#[test]
fn a_physical_card_gets_measured_times_and_a_speed_up() {
    let report = encapsulations(Physical(Card::builder().builtin(1).build())).unwrap();
    let result = &report.results[0];
    assert_eq!((report.device.as_str(), result.start_ns.source), ("pretend", Source::Measured));
    assert_eq!(
        result.speedup.unwrap().value,
        result.software_ns.value / result.total_ns.spread.unwrap().mean
    );
}

#[test]
fn one_wrong_result_among_the_timed_ones_gives_no_figures() {
    let (mut kernel, mut calls) = (HostedKernel::new(2132).unwrap(), 0);
    let slips_once = move |arguments: &[u64], memory: &Memory| {
        let ending = kernel.run(arguments, memory);
        calls += 1;
        if calls == 20 + 8 { memory.write(arguments[1], &[0; 4]).and(ending) } else { ending }
    };
    let error =
        encapsulations(Card::builder().pe(2132, "mlkem768_enc", [slips_once]).build()).unwrap_err();
    assert_eq!(
        error,
        BenchError::WrongResult { scheme: Scheme::MlKem768, op: Op::Encaps, input: 7 }
    );
}

#[test]
fn inputs_vary_and_follow_from_the_seed() {
    let requests =
        |seed| Workload::new(Scheme::Dilithium2, Op::Sign, seed, 20).unwrap().requests().to_vec();
    let first = requests(1);
    assert_eq!(first, requests(1));
    assert!(requests(2).iter().all(|request| !first.contains(request)));
    assert!((1..20).all(|index| !first[..index].contains(&first[index])));
}
