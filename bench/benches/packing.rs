//! Shows what the host's packing costs beyond the copies that no runtime can avoid, as a ratio within
//! one run. The calls are ML-KEM-768 encapsulations under changing keys, on a device that does nothing.

#[path = "../src/phases/idle_device.rs"]
mod idle_device;

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use idle_device::IdleDevice;
use pqcha_runtime::spec::{Kind, PeSpec, register};
use pqcha_runtime::{Bytes, Executor, Op, Options, Request, Scheme};

const SCHEME: Scheme = Scheme::MlKem768;
const BATCHES: [usize; 3] = [64, 256, 1024];

/// The runs of a comparison. Each gives a ratio of its own.
const RUNS: usize = 201;

/// A run is so short that most are not preempted.
const CALLS_IN_RUN: usize = 1024;

const KEY_BYTES: usize = 1184;
const COIN_BYTES: usize = 32;
const CIPHERTEXT_BYTES: usize = 1088;
const SECRET_BYTES: usize = 32;

fn main() -> Result<(), Box<dyn Error>> {
    for batch in BATCHES {
        let executor = executor(batch)?;
        let mut memory =
            vec![0; batch * (KEY_BYTES + COIN_BYTES + CIPHERTEXT_BYTES + SECRET_BYTES)];
        let mut packing_ns = Vec::new();
        let mut ratios = Vec::new();
        for _ in 0..RUNS {
            let packing = time_run(batch, |inputs| pack(&executor, inputs))?;
            let copying = time_run(batch, |inputs| {
                copy(&mut memory, inputs);
                Ok(())
            })?;
            packing_ns.push(packing);
            ratios.push(packing / copying);
        }
        println!(
            "{SCHEME} encaps, batch {batch}: packing {:.0} ns a call, {:.2} times the bare copies (measured)",
            median(packing_ns),
            median(ratios)
        );
    }
    Ok(())
}

/// The inputs of one call.
struct Inputs {
    key: Vec<u8>,
    coins: Vec<u8>,
}

/// Returns the nanoseconds for each call, if `work` takes batches of `batch` calls with new inputs.
fn time_run(
    batch: usize,
    mut work: impl FnMut(Vec<Inputs>) -> Result<(), pqcha_runtime::Error>,
) -> Result<f64, pqcha_runtime::Error> {
    let inputs_of =
        |call: usize| Inputs { key: vec![call as u8; KEY_BYTES], coins: vec![1; COIN_BYTES] };
    let mut elapsed = Duration::ZERO;
    for _ in 0..CALLS_IN_RUN / batch {
        let inputs = (0..batch).map(inputs_of).collect();
        let began = Instant::now();
        work(inputs)?;
        elapsed += began.elapsed();
    }
    Ok(elapsed.as_nanos() as f64 / CALLS_IN_RUN as f64)
}

/// Runs one batch through the executor, and wipes its requests and replies.
fn pack(executor: &Executor, inputs: Vec<Inputs>) -> Result<(), pqcha_runtime::Error> {
    let request =
        |Inputs { key, coins }| Request::Encaps { pk: Bytes::from(key), coins: coins.into() };
    let requests: Vec<_> = inputs.into_iter().map(request).collect();
    for result in executor.measure_all(SCHEME, &Vec::from_iter(&requests)) {
        black_box(result?);
    }
    Ok(())
}

/// Copies the inputs of one batch to `memory`, and each output to an allocation of its own. It checks
/// nothing and wipes nothing.
fn copy(memory: &mut [u8], inputs: Vec<Inputs>) {
    let (going_in, coming_out) = memory.split_at_mut(inputs.len() * (KEY_BYTES + COIN_BYTES));
    for (place, call) in going_in.chunks_mut(KEY_BYTES + COIN_BYTES).zip(&inputs) {
        place[..KEY_BYTES].copy_from_slice(&call.key);
        place[KEY_BYTES..].copy_from_slice(&call.coins);
    }
    black_box(going_in);
    // The idle device fills the outputs too.
    coming_out.fill(0);
    let outputs = black_box(coming_out).chunks(CIPHERTEXT_BYTES + SECRET_BYTES);
    let reply =
        |output: &[u8]| [output[..CIPHERTEXT_BYTES].to_vec(), output[CIPHERTEXT_BYTES..].to_vec()];
    black_box(outputs.map(reply).collect::<Vec<_>>());
}

/// Makes an executor whose PE takes a whole batch in one start, as our ML-KEM core does.
fn executor(batch: usize) -> Result<Executor, Box<dyn Error>> {
    let mut options = Options::default();
    options.calling.batch = batch.try_into()?;
    let executor = Executor::new(Arc::new(IdleDevice), options);
    let (pe, function) = executor.find(SCHEME, Op::Encaps)?;
    let next = function.arguments.len();
    let function = function.clone().with("count", register(next), Kind::Count);
    let function = function.with("statuses", register(next + 1), Kind::Statuses);
    let counting = PeSpec::new(&pe.name, pe.id, vec![function]);
    Ok(executor.with_pes(vec![counting]))
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
