//! One batch goes to the card while another comes out, and a fault in either leaves the other whole.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use futures_util::{FutureExt, StreamExt, stream};
use pqcha_devices::card::Card;
use pqcha_runtime::*;

use crate::pipeline::eventually;
use crate::toy::*;

const KEY: u8 = 0xA7;
const BATCH: usize = 4;
const CALLS: u8 = 24;

/// What a transfer does once the other direction is under way too.
type AtMeeting = Box<dyn Fn() -> Result<(), Error> + Send + Sync>;

/// A card on which the second copy in and the first copy out wait for each other. Neither can end
/// unless the runtime has both under way at once.
struct MeetingCard {
    card: Arc<Card>,
    copies_in: AtomicUsize,
    copies_out: AtomicUsize,
    arrived: AtomicUsize,
    going_in: AtMeeting,
    coming_out: AtMeeting,
}

impl MeetingCard {
    fn has_met(&self) -> bool {
        self.arrived.load(SeqCst) == 2
    }

    fn meet(&self, then: &AtMeeting) -> Result<(), Error> {
        self.arrived.fetch_add(1, SeqCst);
        eventually(|| self.has_met());
        then()
    }
}

impl Device for MeetingCard {
    fn copy_in(&self, address: u64, data: &[u8]) -> Result<(), Error> {
        if self.copies_in.fetch_add(1, SeqCst) == 1 {
            self.meet(&self.going_in)?;
        }
        self.card.copy_in(address, data)
    }

    fn copy_out(&self, address: u64, data: &mut [u8]) -> Result<(), Error> {
        if self.copies_out.fetch_add(1, SeqCst) == 0 {
            self.meet(&self.coming_out)?;
        }
        self.card.copy_out(address, data)
    }

    fn acquire(&self, id: u32, deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        self.card.acquire(id, deadline)
    }

    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        self.card.allocate(bytes)
    }

    fn free(&self, address: u64) -> Result<(), Error> {
        self.card.free(address)
    }

    fn info(&self) -> DeviceInfo {
        self.card.info()
    }

    fn instances(&self, id: u32) -> Result<usize, Error> {
        self.card.instances(id)
    }
}

/// A pipeline on one instance of the toy PE, whose transfers meet.
struct Rig {
    toy_card: ToyCard,
    device: Arc<MeetingCard>,
    pipeline: Pipeline,
}

impl Rig {
    fn new(going_in: AtMeeting, coming_out: AtMeeting) -> Self {
        let toy_card = ToyCard::new(BatchRegisters::Count, [toy], batches_of(BATCH));
        let device = Arc::new(MeetingCard {
            card: Arc::clone(&toy_card.card),
            copies_in: AtomicUsize::new(0),
            copies_out: AtomicUsize::new(0),
            arrived: AtomicUsize::new(0),
            going_in,
            coming_out,
        });
        let pes = toy_card.executor.pes().to_vec();
        let executor = Executor::new(device.clone(), batches_of(BATCH)).with_pes(pes);
        let pipeline = Pipeline::new(&executor, SCHEME, Op::Decaps).unwrap();
        Self { toy_card, device, pipeline }
    }

    /// Runs some batches and closes the pipeline. Checks that each reply stands at the place of its
    /// request and that nothing stays on the card. Returns the errors.
    fn errors(self) -> Vec<Error> {
        let requests = stream::iter((0..CALLS).map(|text| request(text, KEY)));
        let results: Vec<_> = block_on(self.pipeline.run(requests).collect()).unwrap();
        self.pipeline.close_blocking().unwrap();
        assert!(self.device.has_met());
        assert_eq!(results.len(), usize::from(CALLS));
        assert_left_clean(&self.toy_card);

        let mut errors = Vec::new();
        for (text, result) in (0..CALLS).zip(results) {
            match result {
                Ok(_) => assert_eq!(result, reply(text, KEY)),
                Err(error) => errors.push(error),
            }
        }
        errors
    }
}

fn assert_left_clean(toy_card: &ToyCard) {
    eventually(|| toy_card.card.allocated() == 0);
    assert!(!toy_card.holds(KEY));
    toy_card.run(&[(1, 2)]);
}

fn dma_error() -> Error {
    Error::Device("the transfer has failed".into())
}

fn succeeds() -> AtMeeting {
    Box::new(|| Ok(()))
}

fn fails() -> AtMeeting {
    Box::new(|| Err(dma_error()))
}

fn panics() -> AtMeeting {
    Box::new(|| panic!("the device has a bug"))
}

#[test]
fn one_batch_goes_in_while_another_comes_out() {
    assert_eq!(Rig::new(succeeds(), succeeds()).errors(), []);
}

#[test]
fn a_batch_that_fails_on_its_way_in_is_sent_again_call_by_call() {
    assert_eq!(Rig::new(fails(), succeeds()).errors(), []);
}

#[test]
fn a_batch_that_fails_on_its_way_out_fails_alone() {
    assert_eq!(Rig::new(succeeds(), fails()).errors(), vec![dma_error(); BATCH]);
}

#[test]
fn a_panic_in_either_transfer_costs_only_its_batch() {
    let thread_ended = Error::Device("a thread of the pipeline has ended".into());
    assert_eq!(Rig::new(panics(), succeeds()).errors(), vec![thread_ended.clone(); BATCH]);
    assert_eq!(Rig::new(succeeds(), panics()).errors(), vec![thread_ended; BATCH]);
}

#[test]
fn a_pipeline_that_is_dropped_between_two_transfers_leaves_nothing_on_the_card() {
    // Both transfers stay under way for as long as this test holds the gate.
    static GATE: Mutex<()> = Mutex::new(());
    let waits_at_gate = || GATE.lock().map(drop).map_err(|_| dma_error());
    let closed_gate = GATE.lock().unwrap();
    let Rig { toy_card, device, pipeline } =
        Rig::new(Box::new(waits_at_gate), Box::new(waits_at_gate));
    {
        let mut results = pin!(pipeline.run(stream::repeat(request(1, KEY))));
        eventually(|| {
            assert!(results.next().now_or_never().is_none());
            device.has_met()
        });
    }
    assert!(toy_card.holds(KEY));
    drop(pipeline);
    drop(closed_gate);
    assert_left_clean(&toy_card);
}
