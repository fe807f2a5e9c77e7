//! Cards for the tests, and a benchmark of ML-KEM-768's encapsulation on them.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Instant;

use pqcha_bench::{BenchError, Settings};
use pqcha_devices::Target;
use pqcha_devices::card::{Card, Ending, HostedKernel, Logic, Memory};
use pqcha_results::bench::Benchmark;
use pqcha_results::{Figure, Source};
use pqcha_runtime::spec::Kind;
use pqcha_runtime::{
    Calling, Device, DeviceInfo, Error, Instance, Op, Options, Scheme, builtin_pes,
};

/// The id of the built-in PE that encapsulates with ML-KEM-768.
pub const ENCAPS_ID: u32 = 2132;

pub fn target(device: impl Device + 'static) -> Target {
    Target::new(Arc::new(device), Options::default())
}

/// Makes a virtual card with two instances of every built-in PE.
pub fn builtin() -> Card {
    Card::builder().builtin(2).build()
}

/// Makes a card whose PE runs our kernel in a loop, and has the arguments `count` and `same_key`.
pub fn counting() -> Target {
    let mut kernel = HostedKernel::new(ENCAPS_ID).unwrap();
    let logic = move |registers: &[u64], memory: &Memory| {
        let &[ct, ss, pk, coins, count, same_key, ..] = registers else { unreachable!() };
        // In a batch, each buffer of a call begins on a boundary of 64 bytes.
        for call in 0..count {
            let pk = pk + 1216 * call * (1 - same_key);
            kernel.run(&[ct + 1088 * call, ss + 64 * call, pk, coins + 64 * call], memory)?;
        }
        Ok(Ending::Return(0))
    };
    let mut pe = builtin_pes().iter().find(|pe| pe.id == ENCAPS_ID).unwrap().clone();
    let function = pe.functions.remove(0).with("count", 0x60, Kind::Count);
    pe.functions.push(function.with("same_key", 0x70, Kind::SameKey));
    target(Card::builder().pe(ENCAPS_ID, "counting", [logic]).build()).with_cores(vec![pe])
}

pub fn way(batch: usize, pes: usize) -> Calling {
    let mut way = Calling::default();
    way.batch = NonZeroUsize::new(batch).unwrap();
    way.instances = NonZeroUsize::new(pes);
    way
}

/// Times 30 encapsulations on `target`, with the settings that `change` leaves.
///
/// Other tests keep the host busy, so it is not watched, and is given two cores that scale well.
pub fn encapsulations(
    target: Target,
    change: impl FnOnce(&mut Settings),
) -> Result<Benchmark, BenchError> {
    let mut settings = Settings::default();
    settings.schemes = vec![Scheme::MlKem768];
    settings.ops = vec![Op::Encaps];
    settings.method.samples = Some(30);
    settings.watches_host = false;
    change(&mut settings);
    let (mut benchmark, _) = pqcha_bench::run(target, &settings, &mut |_| ())?;
    benchmark.host.cores = 2;
    for way in &mut benchmark.results {
        let all_cores = 2.0 * way.one_core_ops_per_s();
        way.software_all_cores_ops_per_s = Some(Figure::single(all_cores, Source::Measured));
    }
    Ok(benchmark)
}

/// A virtual card that claims to be hardware at 250 MHz.
pub struct Physical(pub Card);

impl Device for Physical {
    fn info(&self) -> DeviceInfo {
        let mut info = DeviceInfo::new("pretend", true);
        info.clock_mhz = Some(250.0);
        info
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
