//! One suite that says what every `Device` must do. The device needs the PEs `mldsa44_sign` and
//! `mlkem512_keygen`.

use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use pqcha_devices::Target;
use pqcha_devices::card::{Card, Ending, Memory};
use pqcha_runtime::spec::register;
use pqcha_runtime::{
    Backend, Bytes, Device, Error, Framing, Instance, Options, RegisterWrite, Request, Scheme,
};
use pqcha_software::{Model, Seeded};

use crate::libraries::{on_every_library, with_library};
use crate::sandbox::{Ran, Sandbox};

/// The id of `mlkem512_keygen`.
const KEYGEN: u32 = 2121;
/// The id of `mldsa44_sign`.
const SIGN: u32 = 1122;
/// The id of `kyber2_dec`, which the tests make hang.
const HUNG: u32 = 2023;

/// Returns a deadline for a wait that is expected to time out.
fn soon() -> Instant {
    Instant::now() + Duration::from_millis(50)
}

/// Returns a deadline for a wait that is expected to succeed.
fn late() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

/// Returns the writes that put `values` into a PE's argument registers, in order.
fn writes(values: &[u64]) -> Vec<RegisterWrite> {
    let write = |(index, &value)| RegisterWrite::new(register(index), value);
    values.iter().enumerate().map(write).collect()
}

fn free_all(device: &dyn Device, addresses: impl IntoIterator<Item = u64>) {
    for address in addresses {
        device.free(address).unwrap();
    }
}

fn allocations_are_aligned_apart_and_reused(device: &dyn Device) {
    let mut blocks = [1, 63, 64, 65, 5000].map(|bytes| {
        let address = device.allocate(bytes).unwrap();
        address..address + bytes as u64
    });
    blocks.sort_by_key(|block| block.start);
    assert!(blocks.iter().all(|block| block.start % 8 == 0));
    assert!(blocks.windows(2).all(|pair| pair[0].end <= pair[1].start));
    free_all(device, blocks.iter().map(|block| block.start));
    assert!(device.free(blocks[0].start).is_err(), "it is free already");
    assert!(device.allocate(0).is_err());
    for requested in [1 << 40, usize::MAX] {
        assert_eq!(device.allocate(requested), Err(Error::OutOfMemory { requested }));
    }
    // Together these are more than any card has, so freed memory must be used again.
    for _ in 0..1000 {
        let address = device.allocate(100 << 20).unwrap();
        device.free(address).unwrap();
    }
}

fn transfers_move_exactly_their_bytes(device: &dyn Device) {
    for length in [0, 1, 63, 4097, 256 << 10, (256 << 10) + 1, (5 << 20) + 3] {
        let address = device.allocate(length + 128).unwrap();
        let data = Seeded::new(1, "transfer").bytes(length);
        device.copy_in(address, &vec![0xEE; length + 128]).unwrap();
        device.copy_in(address + 64, &data).unwrap();
        let mut back = vec![0; length + 128];
        device.copy_out(address, &mut back).unwrap();
        assert!(back == [&[0xEE; 64], &data[..], &[0xEE; 64]].concat(), "{length} bytes");
        device.copy_out(address, &mut []).unwrap();
        device.free(address).unwrap();
    }
}

fn each_instance_has_one_owner(device: &dyn Device) {
    let listed = device.inventory().unwrap().into_iter().find(|pe| pe.id == KEYGEN).unwrap();
    assert!(listed.name.contains("mlkem512_keygen"));
    assert!(listed.instances == device.instances(KEYGEN).unwrap());
    let mut all: Vec<_> =
        (0..listed.instances).map(|_| device.acquire(KEYGEN, soon()).unwrap().unwrap()).collect();
    assert!(device.acquire(KEYGEN, soon()).unwrap().is_none());
    thread::scope(|scope| {
        let waiter = scope.spawn(|| device.acquire(KEYGEN, late()).unwrap().is_some());
        all.pop();
        assert!(waiter.join().unwrap());
    });
    assert_eq!(device.instances(999_999), Ok(0));
    assert!(device.acquire(999_999, soon()).is_err());
}

/// Polls until the job has ended, or a deadline has passed.
fn poll_to_the_end(instance: &mut dyn Instance) {
    let deadline = late();
    while !instance.poll().unwrap() && Instant::now() <= deadline {}
}

fn an_instance_runs_job_after_job(device: &dyn Device) {
    let buffers = [800, 1632, 64].map(|bytes| device.allocate(bytes).unwrap());
    let [pk, _sk, coins] = buffers;
    let mut instance = device.acquire(KEYGEN, late()).unwrap().unwrap();
    assert!(instance.poll().is_err(), "nothing was started");
    for (seed, is_polled) in [([1; 64], false), ([2; 64], true)] {
        device.copy_in(coins, &seed).unwrap();
        instance.start(&writes(&buffers)).unwrap();
        assert!(instance.start(&writes(&buffers)).is_err(), "it is running");
        assert!(instance.return_value().is_err(), "it is running");
        if is_polled {
            poll_to_the_end(&mut *instance);
        } else {
            assert!(instance.wait(late()).unwrap());
        }
        assert_eq!(instance.return_value().unwrap() as u32, 0);
        let mut key = [0; 800];
        device.copy_out(pk, &mut key).unwrap();
        let expected =
            Model::default().perform(Scheme::MlKem512, &Request::Keygen { seed: (&seed).into() });
        assert_eq!(expected.unwrap().field("pk"), Some(&key[..]));
    }
    assert!(instance.start(&[RegisterWrite::new(0x21, 0)]).is_err(), "no argument lies there");
    free_all(device, buffers);
}

fn a_return_value_comes_back(device: &dyn Device) {
    let [sm, length, sk] = [2420, 8, 2560].map(|bytes| device.allocate(bytes).unwrap());
    let mut instance = device.acquire(SIGN, late()).unwrap().unwrap();
    // The PE has no mode 2, and returns -4 for it.
    instance.start(&writes(&[sm, length, sk, 0, sk, sk, 0, 2, sk])).unwrap();
    assert!(instance.wait(late()).unwrap());
    assert_eq!(instance.return_value().unwrap() as i32, -4);
    free_all(device, [sm, length, sk]);
}

/// Signs 250 random messages on `target`, and counts the replies that equal the model's. Every 25th
/// message takes more than one DMA buffer of 256 KiB, both ways.
fn count_right_signatures(target: &Target, sk: &[u8], seed: u64) -> usize {
    let model = Model::default();
    let mut random = Seeded::new(seed, "jobs");
    let mut right = 0;
    for job in 0..250 {
        let is_long = job % 25 == 0;
        let length =
            if is_long { (256 << 10) + random.below(600 << 10) } else { random.below(2000) };
        let request = Request::Sign {
            sk: sk.into(),
            message: random.bytes(length).into(),
            framing: Framing::raw(),
            rnd: Some(random.bytes(32).into()),
        };
        let reply = target.backend().perform(Scheme::MlDsa44, &request);
        if reply == model.perform(Scheme::MlDsa44, &request) {
            right += 1;
        }
    }
    right
}

fn four_threads_lose_none_of_1000_jobs(target: &Target) {
    let keygen = Request::Keygen { seed: Bytes::zeroed(32) };
    let keys = Model::default().perform(Scheme::MlDsa44, &keygen).unwrap();
    let sk = keys.field("sk").unwrap();
    let right = thread::scope(|scope| {
        let workers =
            [0, 1, 2, 3].map(|seed| scope.spawn(move || count_right_signatures(target, sk, seed)));
        workers.map(|worker| worker.join().unwrap())
    });
    assert_eq!(right, [250; 4]);
}

fn a_hung_instance_is_never_waited_for_or_handed_out(device: &dyn Device) {
    for _ in 0..device.instances(HUNG).unwrap() {
        let mut instance = device.acquire(HUNG, late()).unwrap().unwrap();
        instance.start(&writes(&[0; 3])).unwrap();
        assert_eq!(instance.poll(), Ok(false));
        assert_eq!(instance.wait(soon()), Ok(false));
    }
    assert!(device.acquire(HUNG, soon()).unwrap().is_none());
}

/// Whether the PE [`HUNG`] of a device has been made to hang.
#[derive(PartialEq)]
enum HungPe {
    Present,
    Absent,
}

/// Runs the whole suite.
fn conforms(target: &Target, hung_pe: HungPe) {
    let device = target.executor().unwrap().device();
    allocations_are_aligned_apart_and_reused(device);
    transfers_move_exactly_their_bytes(device);
    each_instance_has_one_owner(device);
    an_instance_runs_job_after_job(device);
    a_return_value_comes_back(device);
    if hung_pe == HungPe::Present {
        a_hung_instance_is_never_waited_for_or_handed_out(device);
    }
    four_threads_lose_none_of_1000_jobs(target);
}

#[test]
fn the_virtual_card_conforms() {
    let hang = |_: &[u64], _: &Memory| Ok(Ending::Hang);
    let card = Card::builder().builtin(2).pe(HUNG, "kyber2_dec", [hang; 2]).build();
    conforms(&Target::new(Arc::new(card), Options::default()), HungPe::Present);
}

#[test]
#[ignore = "is for the device that PQCHA_DEVICE names"]
fn the_named_device_conforms() {
    let name = std::env::var("PQCHA_DEVICE").expect("PQCHA_DEVICE is set").parse().unwrap();
    let target = Target::open(name, Options::default()).unwrap();
    let hangs = std::env::var_os("PQCHA_TEST_HANGS").is_some();
    conforms(&target, if hangs { HungPe::Present } else { HungPe::Absent });
}

/// Runs this test binary once more under `pqcha exec`, for the test above.
fn the_tapasco_device_conforms(library: &Path) {
    let sandbox = Sandbox::new();
    let mut command = with_library(&sandbox, library, "exec --hang kyber2_dec --");
    command.arg(std::env::current_exe().unwrap()).args(["--ignored", "the_named_device_conforms"]);
    Ran::from(command.env("PQCHA_DEVICE", "tapasco").env("PQCHA_TEST_HANGS", "1"))
        .exits(0)
        .says(" 1 passed");
}

on_every_library!(the_tapasco_device_conforms);
