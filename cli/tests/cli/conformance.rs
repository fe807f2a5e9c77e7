//! What every `Device` must do. It needs `mldsa44_sign` and `mlkem512_keygen` on the device.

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

const KEYGEN: u32 = 2121;
const SIGN: u32 = 1122;
/// `kyber2_dec`, which the tests make hang.
const HUNG: u32 = 2023;

fn soon() -> Instant {
    Instant::now() + Duration::from_millis(50)
}

fn late() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

fn writes(values: &[u64]) -> Vec<RegisterWrite> {
    values
        .iter()
        .enumerate()
        .map(|(index, &value)| RegisterWrite::new(register(index), value))
        .collect()
}

fn allocations_are_aligned_apart_and_reused(device: &dyn Device) {
    let mut blocks =
        [1, 63, 64, 65, 5000].map(|bytes| (device.allocate(bytes).unwrap(), bytes as u64));
    blocks.sort();
    assert!(blocks.iter().all(|(address, _)| address % 8 == 0));
    assert!(blocks.windows(2).all(|pair| pair[0].0 + pair[0].1 <= pair[1].0));
    blocks.iter().for_each(|&(address, _)| device.free(address).unwrap());
    assert!(device.free(blocks[0].0).is_err() && device.allocate(0).is_err());
    for requested in [1 << 40, usize::MAX] {
        assert_eq!(device.allocate(requested), Err(Error::OutOfMemory { requested }));
    }
    // Together these are more than any card has.
    (0..1000).for_each(|_| device.free(device.allocate(100 << 20).unwrap()).unwrap());
}

fn transfers_move_exactly_their_bytes(device: &dyn Device) {
    for length in [0, 1, 63, 4097, 256 << 10, (256 << 10) + 1, (5 << 20) + 3] {
        let (address, data) =
            (device.allocate(length + 128).unwrap(), Seeded::new(1, "transfer").bytes(length));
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
    assert!(
        listed.name.contains("mlkem512_keygen")
            && listed.instances == device.instances(KEYGEN).unwrap()
    );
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

fn an_instance_runs_job_after_job(device: &dyn Device) {
    let buffers @ [pk, _, coins] = [800, 1632, 64].map(|bytes| device.allocate(bytes).unwrap());
    let mut instance = device.acquire(KEYGEN, late()).unwrap().unwrap();
    assert!(instance.poll().is_err(), "nothing was started");
    let polled = |instance: &mut dyn Instance, deadline| {
        std::iter::repeat_with(|| instance.poll().unwrap())
            .any(|ended| ended || Instant::now() > deadline)
    };
    for seed in [[1; 64], [2; 64]] {
        device.copy_in(coins, &seed).unwrap();
        instance.start(&writes(&buffers)).unwrap();
        assert!(
            instance.start(&writes(&buffers)).is_err() && instance.return_value().is_err(),
            "it is running"
        );
        assert!(if seed[0] == 1 {
            instance.wait(late()).unwrap()
        } else {
            polled(&mut *instance, late())
        });
        assert_eq!(instance.return_value().unwrap() as u32, 0);
        let mut key = [0; 800];
        device.copy_out(pk, &mut key).unwrap();
        let expected =
            Model::default().perform(Scheme::MlKem512, &Request::Keygen { seed: (&seed).into() });
        assert_eq!(expected.unwrap().field("pk"), Some(&key[..]));
    }
    assert!(instance.start(&[RegisterWrite::new(0x21, 0)]).is_err(), "no argument lies there");
    buffers.into_iter().for_each(|address| device.free(address).unwrap());
}

fn a_return_value_comes_back(device: &dyn Device) {
    let [sm, length, sk] = [2420, 8, 2560].map(|bytes| device.allocate(bytes).unwrap());
    let mut instance = device.acquire(SIGN, late()).unwrap().unwrap();
    // There is no mode 2.
    instance.start(&writes(&[sm, length, sk, 0, sk, sk, 0, 2, sk])).unwrap();
    assert!(instance.wait(late()).unwrap());
    assert_eq!(instance.return_value().unwrap() as i32, -4);
    [sm, length, sk].into_iter().for_each(|address| device.free(address).unwrap());
}

/// Every 25th message takes more than one DMA buffer of 256 KiB, both ways.
fn four_threads_lose_none_of_1000_jobs(target: &Target) {
    let (scheme, model) = (Scheme::MlDsa44, Model::default());
    let keys = model.perform(scheme, &Request::Keygen { seed: Bytes::zeroed(32) }).unwrap();
    let jobs = |worker: u64| {
        let random = &mut Seeded::new(worker, "jobs");
        let is_right = |job: &usize| {
            let length = if job.is_multiple_of(25) {
                (256 << 10) + random.below(600 << 10)
            } else {
                random.below(2000)
            };
            let (sk, message) = (keys.field("sk").unwrap().into(), random.bytes(length).into());
            let request = Request::Sign {
                sk,
                message,
                framing: Framing::raw(),
                rnd: Some(random.bytes(32).into()),
            };
            target.backend().perform(scheme, &request) == model.perform(scheme, &request)
        };
        (0..250).filter(is_right).count()
    };
    let right = thread::scope(|scope| {
        [0, 1, 2, 3].map(|n| scope.spawn(move || jobs(n))).map(|worker| worker.join().unwrap())
    });
    assert_eq!(right, [250; 4]);
}

fn a_hung_instance_is_never_waited_for_or_handed_out(device: &dyn Device) {
    for _ in 0..device.instances(HUNG).unwrap() {
        let mut instance = device.acquire(HUNG, late()).unwrap().unwrap();
        instance.start(&writes(&[0; 3])).unwrap();
        assert_eq!((instance.poll(), instance.wait(soon())), (Ok(false), Ok(false)));
    }
    assert!(device.acquire(HUNG, soon()).unwrap().is_none());
}

fn conforms(target: &Target, has_hung_pe: bool) {
    let device = target.executor().unwrap().device();
    allocations_are_aligned_apart_and_reused(device);
    transfers_move_exactly_their_bytes(device);
    each_instance_has_one_owner(device);
    an_instance_runs_job_after_job(device);
    a_return_value_comes_back(device);
    if has_hung_pe {
        a_hung_instance_is_never_waited_for_or_handed_out(device);
    }
    four_threads_lose_none_of_1000_jobs(target);
}

#[test]
fn the_virtual_card_conforms() {
    let card = Card::builder().builtin(2).pe(
        HUNG,
        "kyber2_dec",
        [|_: &[u64], _: &Memory| Ok(Ending::Hang); 2],
    );
    conforms(&Target::new(Arc::new(card.build()), Options::default()), true);
}

#[test]
#[ignore = "is for the device that PQCHA_DEVICE names"]
fn the_named_device_conforms() {
    let name = std::env::var("PQCHA_DEVICE").expect("PQCHA_DEVICE is set").parse().unwrap();
    conforms(
        &Target::open(name, Options::default()).unwrap(),
        std::env::var_os("PQCHA_TEST_HANGS").is_some(),
    );
}

fn the_tapasco_device_conforms(library: &Path) {
    let sandbox = Sandbox::new();
    let mut command = with_library(&sandbox, library, "exec --hang kyber2_dec --");
    command.arg(std::env::current_exe().unwrap()).args(["--ignored", "the_named_device_conforms"]);
    Ran::from(command.env("PQCHA_DEVICE", "tapasco").env("PQCHA_TEST_HANGS", "1"))
        .exits(0)
        .says(" 1 passed");
}

on_every_library!(the_tapasco_device_conforms);
