//! The batches that a device really gets.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use pqcha_devices::Target;
use pqcha_devices::card::Card;
use pqcha_kat::{Kind, Plan, Summary, Verdict};
use pqcha_runtime::{Device, DeviceInfo, Error, Instance, Op, Options, RegisterWrite, Scheme};
use serde_json::{Value, json};

use crate::broken::pe;
use crate::samples::{Folder, acvp, acvp_kem, generated};

/// For each PE's id, the number of starts each time that an instance was held.
type Batches = Arc<Mutex<BTreeMap<u32, Vec<usize>>>>;

/// The virtual card, watched. The executor holds an instance for one batch at a time.
struct WatchedCard {
    card: Card,
    batches: Batches,
}

struct WatchedInstance {
    instance: Box<dyn Instance>,
    id: u32,
    starts: usize,
    batches: Batches,
}

impl Device for WatchedCard {
    fn info(&self) -> DeviceInfo {
        self.card.info()
    }

    fn instances(&self, id: u32) -> Result<usize, Error> {
        self.card.instances(id)
    }

    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        self.card.allocate(bytes)
    }

    fn free(&self, address: u64) -> Result<(), Error> {
        self.card.free(address)
    }

    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        self.card.copy_in(address, data)
    }

    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        self.card.copy_out(address, data)
    }

    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        let watch = |instance| -> Box<dyn Instance> {
            Box::new(WatchedInstance { instance, id, starts: 0, batches: self.batches.clone() })
        };
        Ok(self.card.acquire(id, deadline)?.map(watch))
    }
}

impl Instance for WatchedInstance {
    fn start(&mut self, arguments: &[RegisterWrite]) -> Result<(), Error> {
        self.starts += 1;
        self.instance.start(arguments)
    }

    fn wait(&mut self, deadline: Instant) -> Result<bool, Error> {
        self.instance.wait(deadline)
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        self.instance.return_value()
    }
}

impl Drop for WatchedInstance {
    fn drop(&mut self) {
        self.batches.lock().unwrap().entry(self.id).or_default().push(self.starts);
    }
}

struct Watched {
    summary: Summary,
    batches: Batches,
}

impl Watched {
    /// Runs `plan`, which must pass, with batches of `batch`.
    fn run(plan: &Plan, batch: usize) -> Self {
        let batches = Batches::default();
        let card =
            WatchedCard { card: Card::builder().builtin(2).build(), batches: batches.clone() };
        let mut options = Options::default();
        options.guard = true;
        options.calling.batch = batch.try_into().unwrap();
        let summary = pqcha_kat::run(&Target::new(Arc::new(card), options), plan, &mut |_, _| ());
        assert_eq!(summary.verdict(), Verdict::Passed, "{summary}{:?}", summary.errors);
        Self { summary, batches }
    }

    /// The sizes of the batches of the PE `name`, the largest first.
    fn sizes(&self, name: &str) -> Vec<usize> {
        let mut sizes = self.batches.lock().unwrap()[&pe(name).id].clone();
        sizes.sort_unstable_by(|first, second| second.cmp(first));
        sizes
    }
}

fn vectors_of(folder: &Folder, content: impl AsRef<[u8]>) -> Plan {
    let mut plan = Plan::default();
    plan.files = vec![folder.write("vectors", content)];
    plan.vectors_only = true;
    plan
}

#[test]
fn vectors_and_random_cases_reach_the_device_in_batches_of_1024() {
    let folder = Folder::new();
    let mut plan = vectors_of(&folder, generated(Scheme::MlKem512, 2100));
    plan.random = 1024;
    plan.seed = Some(1);
    let watched = Watched::run(&plan, 1024);
    assert_eq!(watched.sizes("mlkem512_enc"), [1024, 1024, 1024, 52]);
    // A random case decapsulates a valid and a damaged ciphertext.
    assert_eq!(watched.sizes("mlkem512_dec"), [1024, 1024, 1024, 1024, 52]);
    assert!(watched.summary.notes.is_empty(), "{}", watched.summary);
}

#[test]
fn the_single_checks_of_an_operation_share_one_batch() {
    let folder = Folder::new();
    let mut plan = vectors_of(&folder, generated(Scheme::MlDsa87, 1));
    plan.vectors_only = false;
    plan.ops = vec![Op::Verify];
    let watched = Watched::run(&plan, 4096);
    // Three checks are sequences of three calls, and the file has one record.
    let single_checks = watched.summary.count(Kind::Checks).passed as usize - 3;
    assert_eq!(watched.sizes("mldsa87_verify"), [single_checks, 3, 3, 3, 1]);
    let note = format!("the largest batch had {single_checks} calls, not 4096");
    assert!(watched.summary.to_string().contains(&note), "{}", watched.summary);
}

#[test]
fn a_group_that_starts_in_the_middle_of_a_file_still_fills_its_batches() {
    let sample = acvp_kem();
    let group = |index: usize, tests: usize| -> (Value, Vec<Value>) {
        let group = &sample["testGroups"][index];
        (group.clone(), vec![group["tests"][0].clone(); tests])
    };
    let file = acvp("ML-KEM", "encapDecap", vec![group(0, 700), group(1, 1500)]);
    let folder = Folder::new();
    let watched = Watched::run(&vectors_of(&folder, json!(file).to_string()), 500);
    assert_eq!(watched.sizes("mlkem512_enc"), [500, 200]);
    assert_eq!(watched.sizes("mlkem512_dec"), [500, 500, 500]);
}

#[test]
fn cases_of_no_scheme_are_batched_too() {
    let mut file = Vec::new();
    pqcha_kat::write_gcm(&mut file, b"batches", 1100, &|_| ()).unwrap();
    let folder = Folder::new();
    let watched = Watched::run(&vectors_of(&folder, file), 1024);
    let is_for_sealing = |pe: &&pqcha_runtime::spec::PeSpec| pe.functions[0].name.ends_with("seal");
    let seal = pqcha_runtime::builtin_pes().iter().find(is_for_sealing).unwrap();
    assert_eq!(watched.sizes(&seal.name), [1024, 76]);
}

#[test]
fn the_first_records_are_counted_before_more_than_two_batches_have_run() {
    let folder = Folder::new();
    let mut plan = vectors_of(&folder, generated(Scheme::MlKem512, 2000));
    plan.ops = vec![Op::Encaps];
    let batches = Batches::default();
    let card = WatchedCard { card: Card::builder().builtin(2).build(), batches: batches.clone() };
    let mut options = Options::default();
    options.calling.batch = 300.try_into().unwrap();
    let mut most_ahead = 0;
    pqcha_kat::run(&Target::new(Arc::new(card), options), &plan, &mut |_, counted| {
        let started: usize = batches.lock().unwrap().values().flatten().sum();
        most_ahead = most_ahead.max(started + 1 - counted as usize);
    });
    assert_eq!(most_ahead, 600);
}
