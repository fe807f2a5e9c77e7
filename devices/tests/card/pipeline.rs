use std::cell::Cell;
use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::{Duration, Instant};

use futures_util::{FutureExt, StreamExt, stream};
use pqcha_devices::card::{Ending, Memory};
use pqcha_runtime::*;

use crate::rig::*;

fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(future)
}

fn pipeline(rig: &Rig) -> Pipeline {
    Pipeline::new(&rig.executor, SCHEME, Op::Decaps).unwrap()
}

fn replies(rig: &Rig, requests: impl IntoIterator<Item = Request>) -> Vec<Result<Reply, Error>> {
    let pipeline = pipeline(rig);
    let replies = block_on(pipeline.run(stream::iter(requests)).collect());
    pipeline.close_blocking().unwrap();
    replies
}

/// Fails if `condition` never comes true.
fn eventually(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline);
        std::thread::sleep(Duration::from_millis(2));
    }
}

fn first_byte(memory: &Memory, address: u64) -> u8 {
    let mut byte = [0];
    memory.read(address, &mut byte).unwrap();
    byte[0]
}

#[test]
fn results_keep_their_order_when_a_later_call_ends_first() {
    let ended = Arc::new(AtomicUsize::new(0));
    let first_waits = move |registers: &[u64], memory: &Memory| {
        if first_byte(memory, registers[1]) == 0 {
            eventually(|| ended.load(SeqCst) >= 2);
        }
        toy(registers, memory).inspect(|_| _ = ended.fetch_add(1, SeqCst))
    };
    let rig = Rig::new(0, 1, [first_waits.clone(), first_waits], |_| ());
    let expected: Vec<_> = (0..200).map(|text| reply(text, 7)).collect();
    assert_eq!(replies(&rig, (0..200).map(|text| request(text, 7))), expected);
}

#[test]
fn all_instances_work_at_once_unless_fewer_are_asked_for() {
    let all = Arc::new(Barrier::new(3));
    let meets = move |registers: &[u64], memory: &Memory| {
        all.wait();
        toy(registers, memory)
    };
    assert_eq!(replies(&Rig::new(0, 1, vec![meets; 3], |_| ()), vec![request(1, 2); 3]).len(), 3);

    let (now, most) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let seen = Arc::clone(&most);
    let counts = move |registers: &[u64], memory: &Memory| {
        most.fetch_max(now.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(1));
        now.fetch_sub(1, SeqCst);
        toy(registers, memory)
    };
    let rig = Rig::new(0, 1, vec![counts; 4], |it| it.calling.instances = NonZeroUsize::new(2));
    replies(&rig, vec![request(1, 2); 50]);
    assert!(seen.load(SeqCst) <= 2);
}

#[test]
fn the_next_batch_reaches_the_card_while_one_computes() {
    let awaits_next = |registers: &[u64], memory: &Memory| {
        if first_byte(memory, registers[1]) == 0x31 {
            let has = |at| first_byte(memory, at) == 0x32;
            eventually(|| (0..1 << 16).step_by(64).any(has));
        }
        toy(registers, memory)
    };
    let requests = [0x31, 0x31, 0x32, 0x32].map(|text| request(text, 7));
    let results = replies(&Rig::new(1, 2, [awaits_next], |_| ()), requests);
    assert_eq!(results, [0x31, 0x31, 0x32, 0x32].map(|text| reply(text, 7)));
}

#[test]
fn an_endless_stream_is_read_only_a_few_batches_ahead() {
    let (rig, read) = (Rig::new(1, 10, [toy, toy], |_| ()), Cell::new(0));
    let pipeline = pipeline(&rig);
    let endless = stream::repeat(request(1, 2)).inspect(|_| read.set(read.get() + 1));
    let mut results = pin!(pipeline.run(endless));
    for taken in 1..=500 {
        assert_eq!(block_on(results.next()), Some(reply(1, 2)));
        assert!(read.get() < taken + 3 * 2 * 10, "{} for {taken}", read.get());
    }
}

#[test]
fn a_request_does_not_wait_for_its_batch_to_fill() {
    let rig = Rig::new(1, 100, [toy], |_| ());
    let pipeline = pipeline(&rig);
    let trickle = stream::iter([request(1, 2)]).chain(stream::pending());
    assert_eq!(block_on(pin!(pipeline.run(trickle)).next()), Some(reply(1, 2)));
}

#[test]
fn a_bad_request_fails_alone() {
    let short = Request::Decaps { sk: Bytes::zeroed(1632), ct: Bytes::zeroed(767) };
    let other = Request::Keygen { seed: Bytes::zeroed(64) };
    let requests = [request(1, 2), short, request(3, BAD_KEY), other, request(5, 6)];
    let results = replies(&Rig::new(1, 5, [toy], |_| ()), requests);
    assert!(matches!(results[1], Err(Error::Length { actual: 767, .. })));
    assert!(matches!(results[3], Err(Error::InvalidCall(_))));
    let good = [0, 2, 4].map(|at| results[at].clone());
    assert_eq!(good, [reply(1, 2), reply(3, BAD_KEY), reply(5, 6)]);
}

#[test]
fn a_dropped_future_leaves_no_memory_no_secret_and_no_busy_instance() {
    let ((began, has_begun), (go, may_go)) = (mpsc::channel(), mpsc::channel::<()>());
    let may_go = Mutex::new(may_go);
    let held = move |registers: &[u64], memory: &Memory| {
        let _ = began.send(());
        let _ = may_go.lock().unwrap().recv();
        toy(registers, memory)
    };
    let rig = Rig::new(1, 4, [held], |_| ());
    let pipeline = pipeline(&rig);
    let all = pipeline.run(stream::repeat(request(1, 0xA7))).collect::<Vec<_>>();
    let mut all = Box::pin(all);
    while has_begun.recv_timeout(Duration::from_millis(5)).is_err() {
        assert!(all.as_mut().now_or_never().is_none());
    }
    assert!(rig.holds(0xA7));
    drop(all);
    drop(pipeline);
    drop(go);
    eventually(|| rig.card.allocated() == 0);
    assert!(!rig.holds(0xA7));
    rig.run(&[(1, 2)]);
}

#[test]
fn a_hung_instance_costs_only_the_call_that_it_was_running() {
    let hangs_on_13 = |registers: &[u64], memory: &Memory| match first_byte(memory, registers[1]) {
        13 => Ok(Ending::Hang),
        _ => toy(registers, memory),
    };
    let rig = Rig::new(0, 8, [hangs_on_13; 2], |it| it.deadline = Duration::from_secs(2));
    let mut results = replies(&rig, (0..100).map(|text| request(text, 7)));
    assert!(matches!(results.remove(13), Err(Error::Hung { .. })));
    let others = (0..100).filter(|&text| text != 13).map(|text| reply(text, 7));
    assert_eq!(results, others.collect::<Vec<_>>());
}

#[test]
fn when_every_instance_has_hung_the_rest_fail_at_once() {
    let hangs = |_: &[u64], _: &Memory| Ok(Ending::Hang);
    let rig = Rig::new(0, 2, [hangs], |it| it.deadline = Duration::from_millis(50));
    let results = replies(&rig, vec![request(1, 2); 1000]);
    let set_aside = results.iter().filter(|it| matches!(it, Err(Error::SetAside { .. })));
    assert_eq!((results.len(), set_aside.count()), (1000, 999));
}
