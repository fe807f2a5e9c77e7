//! The asynchronous pipeline: its order, its overlap, its back-pressure, and its clean-up.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::{Duration, Instant};

use futures_util::{FutureExt, StreamExt, stream};
use pqcha_devices::card::{Ending, Memory};
use pqcha_runtime::*;

use crate::toy::*;

fn block_on<T>(future: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    runtime.block_on(future)
}

fn pipeline_on(card: &ToyCard) -> Pipeline {
    Pipeline::new(&card.executor, SCHEME, Op::Decaps).unwrap()
}

/// Sends all `requests` through a new pipeline, and closes it.
fn run_all(
    card: &ToyCard,
    requests: impl IntoIterator<Item = Request>,
) -> Vec<Result<Reply, Error>> {
    let pipeline = pipeline_on(card);
    let replies = block_on(pipeline.run(stream::iter(requests)).collect());
    pipeline.close_blocking().unwrap();
    replies
}

/// Waits until `condition` holds. Fails if it does not within a minute.
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn byte_at(memory: &Memory, address: u64) -> u8 {
    let mut byte = [0];
    memory.read(address, &mut byte).unwrap();
    byte[0]
}

/// Reads the text byte of a job's first call.
fn text_of_job(registers: &[u64], memory: &Memory) -> u8 {
    byte_at(memory, registers[CT_REGISTER])
}

#[test]
fn results_keep_their_order_when_a_later_call_ends_first() {
    let jobs_ended = Arc::new(AtomicUsize::new(0));
    let first_waits = move |registers: &[u64], memory: &Memory| {
        if text_of_job(registers, memory) == 0 {
            eventually(|| jobs_ended.load(SeqCst) >= 2);
        }
        let ending = toy(registers, memory)?;
        jobs_ended.fetch_add(1, SeqCst);
        Ok(ending)
    };
    let card = ToyCard::new(BatchRegisters::None, vec![first_waits; 2], batches_of(1));

    let expected: Vec<_> = (0..200).map(|text| reply(text, 7)).collect();
    assert_eq!(run_all(&card, (0..200).map(|text| request(text, 7))), expected);
}

#[test]
fn all_instances_work_at_once() {
    // No job can end until all three have begun.
    let barrier = Arc::new(Barrier::new(3));
    let waits_for_others = move |registers: &[u64], memory: &Memory| {
        barrier.wait();
        toy(registers, memory)
    };
    let card = ToyCard::new(BatchRegisters::None, vec![waits_for_others; 3], batches_of(1));
    assert_eq!(run_all(&card, vec![request(1, 2); 3]).len(), 3);
}

#[test]
fn no_more_instances_work_at_once_than_are_asked_for() {
    let running = Arc::new(AtomicUsize::new(0));
    let most_running = Arc::new(AtomicUsize::new(0));
    let record = Arc::clone(&most_running);
    let counts_jobs = move |registers: &[u64], memory: &Memory| {
        let running_now = running.fetch_add(1, SeqCst) + 1;
        record.fetch_max(running_now, SeqCst);
        std::thread::sleep(Duration::from_millis(1));
        running.fetch_sub(1, SeqCst);
        toy(registers, memory)
    };
    let mut options = batches_of(1);
    options.calling.instances = NonZeroUsize::new(2);
    let card = ToyCard::new(BatchRegisters::None, vec![counts_jobs; 4], options);

    run_all(&card, vec![request(1, 2); 50]);
    assert!(most_running.load(SeqCst) <= 2);
}

#[test]
fn the_next_batch_reaches_the_card_while_one_computes() {
    const FIRST: u8 = 0x31;
    const SECOND: u8 = 0x32;
    let waits_for_second_batch = |registers: &[u64], memory: &Memory| {
        if text_of_job(registers, memory) == FIRST {
            let is_second_text = |address| byte_at(memory, address) == SECOND;
            eventually(|| (0..1 << 16).step_by(64).any(is_second_text));
        }
        toy(registers, memory)
    };
    let card = ToyCard::new(BatchRegisters::Count, [waits_for_second_batch], batches_of(2));

    let texts = [FIRST, FIRST, SECOND, SECOND];
    let results = run_all(&card, texts.map(|text| request(text, 7)));
    assert_eq!(results, texts.map(|text| reply(text, 7)));
}

#[test]
fn an_endless_stream_is_read_only_a_few_batches_ahead() {
    const INSTANCES: usize = 2;
    const BATCH: usize = 10;
    let card = ToyCard::new(BatchRegisters::Count, [toy; INSTANCES], batches_of(BATCH));
    let pipeline = pipeline_on(&card);
    let requests_read = Cell::new(0);
    let endless =
        stream::repeat(request(1, 2)).inspect(|_| requests_read.set(requests_read.get() + 1));

    let mut results = pin!(pipeline.run(endless));
    for taken in 1..=500 {
        assert_eq!(block_on(results.next()), Some(reply(1, 2)));
        let read = requests_read.get();
        assert!(read < taken + 3 * INSTANCES * BATCH, "{read} for {taken}");
    }
}

#[test]
fn a_request_does_not_wait_for_its_batch_to_fill() {
    let card = ToyCard::new(BatchRegisters::Count, [toy], batches_of(100));
    let pipeline = pipeline_on(&card);
    let one_and_then_silence = stream::iter([request(1, 2)]).chain(stream::pending());

    let mut results = pin!(pipeline.run(one_and_then_silence));
    assert_eq!(block_on(results.next()), Some(reply(1, 2)));
}

#[test]
fn a_bad_request_fails_alone() {
    let too_short = Request::Decaps { sk: Bytes::zeroed(1632), ct: Bytes::zeroed(767) };
    let other_op = Request::Keygen { seed: Bytes::zeroed(64) };
    let requests = [request(1, 2), too_short, request(3, BAD_KEY), other_op, request(5, 6)];
    let card = ToyCard::new(BatchRegisters::Count, [toy], batches_of(5));

    let results = run_all(&card, requests);
    assert_eq!(results[0], reply(1, 2));
    assert!(matches!(results[1], Err(Error::Length { actual: 767, .. })));
    assert_eq!(results[2], reply(3, BAD_KEY));
    assert!(matches!(results[3], Err(Error::InvalidCall(_))));
    assert_eq!(results[4], reply(5, 6));
}

#[test]
fn a_dropped_future_leaves_no_memory_no_secret_and_no_busy_instance() {
    const KEY: u8 = 0xA7;
    let (began_sender, began_receiver) = mpsc::channel();
    // Every job waits until `gate` is dropped.
    let (gate, gate_receiver) = mpsc::channel::<()>();
    let gate_receiver = Mutex::new(gate_receiver);
    let waits_at_gate = move |registers: &[u64], memory: &Memory| {
        let _ = began_sender.send(());
        let _ = gate_receiver.lock().unwrap().recv();
        toy(registers, memory)
    };
    let toy_card = ToyCard::new(BatchRegisters::Count, [waits_at_gate], batches_of(4));
    let pipeline = pipeline_on(&toy_card);

    let endless = stream::repeat(request(1, KEY));
    let mut future = Box::pin(pipeline.run(endless).collect::<Vec<_>>());
    while began_receiver.recv_timeout(Duration::from_millis(5)).is_err() {
        assert!(future.as_mut().now_or_never().is_none());
    }
    assert!(toy_card.holds(KEY));

    drop(future);
    drop(pipeline);
    drop(gate);
    eventually(|| toy_card.card.allocated() == 0);
    assert!(!toy_card.holds(KEY));
    toy_card.run(&[(1, 2)]);
}

#[test]
fn a_hung_instance_costs_only_the_call_that_it_was_running() {
    let hangs_on_13 = |registers: &[u64], memory: &Memory| match text_of_job(registers, memory) {
        13 => Ok(Ending::Hang),
        _ => toy(registers, memory),
    };
    let mut options = batches_of(8);
    options.deadline = Duration::from_secs(2);
    let card = ToyCard::new(BatchRegisters::None, [hangs_on_13; 2], options);

    let mut results = run_all(&card, (0..100).map(|text| request(text, 7)));
    assert!(matches!(results.remove(13), Err(Error::Hung { .. })));
    let expected: Vec<_> = (0..100).filter(|&text| text != 13).map(|text| reply(text, 7)).collect();
    assert_eq!(results, expected);
}

#[test]
fn when_every_instance_has_hung_the_rest_fail_at_once() {
    let hangs = |_: &[u64], _: &Memory| Ok(Ending::Hang);
    let mut options = batches_of(2);
    options.deadline = Duration::from_millis(50);
    let card = ToyCard::new(BatchRegisters::None, [hangs], options);

    let results = run_all(&card, vec![request(1, 2); 1000]);
    let set_aside = results.iter().filter(|result| matches!(result, Err(Error::SetAside { .. })));
    assert_eq!(results.len(), 1000);
    assert_eq!(set_aside.count(), 999);
}
