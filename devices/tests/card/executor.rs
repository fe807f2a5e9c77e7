//! The executor and the card together, on small PEs made for each test, with separate transfers.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use pqcha_devices::card::{Card, Ending, Logic, Memory};
use pqcha_runtime::spec::{Buffer, Function, Kind, PeSpec, Size};
use pqcha_runtime::*;

/// `copy(output, input, n, length)`: the output is the input, and `length` how much of it counts.
fn copy_spec() -> PeSpec {
    let buffer = || Buffer::new(Size::of("n", 0));
    let arguments = [
        ("output", Kind::Output(buffer())),
        ("input", Kind::Input(buffer().secret())),
        ("n", Kind::Scalar),
        ("length", Kind::LengthOf("output".into())),
    ];
    PeSpec::new("copy", 7, vec![Function::new("copy", arguments)])
}

fn copy(arguments: &[u64], memory: &Memory) -> Result<Ending, Error> {
    let mut data = vec![0; arguments[2] as usize];
    memory.read(arguments[1], &mut data)?;
    memory.write(arguments[0], &data)?;
    memory.write(arguments[3], &arguments[2].to_le_bytes())?;
    Ok(Ending::Return(0))
}

/// Copies, and then writes `bytes` at `offset` from the address in register `index`.
fn copy_then_write(index: usize, offset: i64, bytes: &'static [u8]) -> impl Logic {
    move |arguments: &[u64], memory: &Memory| {
        let ending = copy(arguments, memory);
        memory.write(arguments[index].wrapping_add_signed(offset), bytes).and(ending)
    }
}

struct Rig {
    card: Arc<Card>,
    executor: Executor,
}

impl Rig {
    fn new<L: Logic + 'static>(
        instances: impl IntoIterator<Item = L>,
        set: fn(&mut Options),
    ) -> Self {
        let card = Arc::new(Card::builder().memory(4096).pe(7, "copy", instances).build());
        let mut options = Options::default();
        options.calling.transfer = Transfer::Separate;
        set(&mut options);
        Self { executor: Executor::new(card.clone(), options), card }
    }

    fn run(&self, call: Call<'_>) -> Result<Completed, Error> {
        let pe = copy_spec();
        self.executor.run(&pe, &pe.functions[0], &[call]).remove(0)
    }

    fn copy(&self, data: &[u8]) -> Result<Completed, Error> {
        self.run(Call::new().input("input", data).scalar("n", data.len() as u64))
    }

    fn error(&self, data: &[u8]) -> String {
        self.copy(data).unwrap_err().to_string()
    }
}

#[test]
fn an_empty_buffer_gets_an_address_and_no_transfer() {
    let mut done = Rig::new([copy], |_| ()).copy(&[]).unwrap();
    assert_eq!(done.take("output"), Some(Bytes::default()));
    assert_eq!((done.cost.bus.allocations, done.cost.bus.dma_transfers), (3, 1));
}

#[test]
fn a_secret_is_cleared_from_device_memory_and_a_public_buffer_is_not() {
    let rig = Rig::new([copy], |_| ());
    rig.copy(&[0xA7; 40]).unwrap();
    let mut all = [0; 4096];
    rig.card.memory().read(0, &mut all).unwrap();
    assert_eq!(all.iter().filter(|&&byte| byte == 0xA7).count(), 40);
    assert_eq!(rig.card.allocated(), 0);
}

#[test]
fn a_buffer_can_stay_on_the_card_between_calls() {
    let rig = Rig::new([copy], |_| ());
    let kept = rig.card.allocate(3).unwrap();
    let first = rig.run(Call::new().input("input", b"abc").on_card("output", kept).scalar("n", 3));
    assert!(first.unwrap().outputs.is_empty());
    let mut second = rig.run(Call::new().on_card("input", kept).scalar("n", 3)).unwrap();
    assert_eq!(second.take("output"), Some(b"abc".into()));
}

#[test]
fn constants_and_counts_reach_their_registers() {
    let function = Function::new("f", [("constant", Kind::Constant(40)), ("count", Kind::Count)]);
    let pe = PeSpec::new("sum", 7, vec![function]);
    let rig = Rig::new([|a: &[u64], _: &Memory| Ok(Ending::Return(a[0] + 2 * a[1]))], |_| ());
    let result = rig.executor.run(&pe, &pe.functions[0], &[Call::new()]).remove(0);
    assert_eq!(result.unwrap_err(), Error::UnknownReturn { pe: "sum".into(), value: 42 });
}

#[test]
fn only_the_low_half_of_the_return_register_counts() {
    let junk_above = |a: &[u64], m: &Memory| copy(a, m).and(Ok(Ending::Return(0xDEAD << 32)));
    assert_eq!(
        Rig::new([junk_above], |_| ()).copy(b"x").unwrap().take("output"),
        Some(b"x".into())
    );
}

#[test]
fn a_call_that_does_not_fit_names_the_argument() {
    let rig = Rig::new([copy], |_| ());
    let error = |call| rig.run(call).unwrap_err().to_string();
    let call = Call::new().input("input", b"abc");
    assert_eq!(error(call.clone().scalar("n", 4)), "`input` has 3 bytes; copy needs 4");
    assert!(error(call.clone().scalar("n", u64::MAX)).contains("too large"));
    assert!(error(call.scalar("m", 3)).starts_with("`m` in a call of `copy` is not one of"));
    assert!(
        error(Call::new().scalar("n", 3)).starts_with("`input` in a call of `copy` is missing")
    );
}

#[test]
fn guard_bytes_locate_each_kind_of_stray_write() {
    let error = |logic| Rig::new([logic], |options| options.guard = true).error(&[1; 20]);
    assert_eq!(error(copy_then_write(0, 20, &[0])), "`copy` wrote outside `output`, at byte 20");
    assert_eq!(error(copy_then_write(0, -1, &[255])), "`copy` wrote outside `output`, at byte -1");
    assert_eq!(error(copy_then_write(1, 5, &[2])), "`copy` changed its input `input`, at byte 5");
}

#[test]
fn an_output_that_ends_early_shows_by_its_prefill() {
    let stops_at = |n: u64| {
        let logic = move |a: &[u64], memory: &Memory| {
            memory.write(a[0], &vec![0; n as usize])?;
            memory.write(a[3], &a[2].to_le_bytes()).and(Ok(Ending::Return(0)))
        };
        Rig::new([logic], |options| options.guard = true).error(&[1; 20])
    };
    assert_eq!(stops_at(0), "`copy` left unwritten `output`, at byte 0");
    assert_eq!(stops_at(12), "`copy` left unwritten `output`, at byte 12");
}

#[test]
fn a_returned_length_cuts_the_output_and_may_not_exceed_it() {
    let mut short = Rig::new([copy_then_write(3, 0, &[2])], |_| ()).copy(b"abc").unwrap();
    assert_eq!(short.take("output"), Some(b"ab".into()));
    let error = Rig::new([copy_then_write(3, 0, &[4])], |_| ()).error(b"abc");
    assert_eq!(error, "`copy` says that `output` has 4 bytes, but its buffer holds 3");
}

#[test]
fn exhausted_memory_is_reported_and_leaks_nothing() {
    let rig = Rig::new([copy], |_| ());
    assert_eq!(rig.copy(&[0; 3000]).unwrap_err(), Error::OutOfMemory { requested: 3000 });
    assert_eq!(rig.card.allocated(), 0);
    assert!(rig.copy(&[0; 1000]).is_ok());
}

#[test]
fn a_hung_instance_is_started_once_and_keeps_its_buffers() {
    static STARTS: AtomicU64 = AtomicU64::new(0);
    let hangs = |_: &[u64], _: &Memory| {
        STARTS.fetch_add(1, Ordering::SeqCst);
        Ok(Ending::Hang)
    };
    let rig = Rig::new([hangs, hangs], |options| options.deadline = Duration::from_millis(300));
    assert!(matches!(rig.copy(b"abc"), Err(Error::Hung { .. })));
    assert!(matches!(rig.copy(b"abc"), Err(Error::Hung { .. })));
    assert!(matches!(rig.copy(b"abc"), Err(Error::SetAside { .. })));
    assert_eq!((STARTS.load(Ordering::SeqCst), rig.card.allocated()), (2, 2 * (3 + 3 + 8)));
}

#[test]
fn cancelling_ends_the_wait_for_a_hung_pe_and_starts_no_more_jobs() {
    let mut options = Options::default();
    options.deadline = Duration::MAX;
    let cancel = options.cancel.clone();
    let cancels = move |_: &[u64], _: &Memory| {
        cancel.cancel();
        Ok(Ending::Hang)
    };
    let card = Arc::new(Card::builder().pe(7, "copy", [cancels.clone(), cancels]).build());
    let rig = Rig { executor: Executor::new(card.clone(), options), card };
    assert_eq!(rig.copy(b"a").unwrap_err(), Error::Cancelled);
    let set_aside = rig.card.allocated();
    assert_eq!(rig.copy(b"a").unwrap_err(), Error::Cancelled);
    assert_eq!(rig.card.allocated(), set_aside);
}

#[test]
fn two_instances_run_side_by_side() {
    // Neither job can end until the other has begun.
    let both = Arc::new(Barrier::new(2));
    let meets = move |arguments: &[u64], memory: &Memory| {
        both.wait();
        copy(arguments, memory)
    };
    let rig = Rig::new([meets.clone(), meets], |_| ());
    std::thread::scope(|scope| {
        for data in [b"one", b"two"] {
            let rig = &rig;
            scope.spawn(move || {
                assert_eq!(rig.copy(data).unwrap().take("output"), Some(data.into()))
            });
        }
    });
}

#[test]
fn a_wild_address_or_length_is_a_bus_fault_and_not_a_crash() {
    let pe = builtin_pes().iter().find(|pe| pe.name == "dilithium2_verify").unwrap();
    for (sm, smlen, pk, cause) in [
        (1 << 40, 2420, 0, "port `sm`: 2420 bytes at 0x10000000000 lie outside"),
        (0, 1 << 50, 0, "lie outside device memory"),
        (64, 2420, 4, "port `pk`: 0x4 is not a multiple of 8"),
        (0, 2420, 0, "port `sm`: an output overlaps another buffer"),
    ] {
        let executor =
            Executor::new(Arc::new(Card::builder().builtin(1).build()), Options::default());
        let call =
            Call::new().on_card("m", 0).on_card("sm", sm).scalar("smlen", smlen).on_card("pk", pk);
        let error = executor.run(pe, &pe.functions[0], &[call]).remove(0).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn typed_calls_round_trip_and_refuse() {
    let card = Executor::new(Arc::new(Card::builder().builtin(1).build()), Options::default());
    let kem = KemScheme::<800, 1632, 768>::of("ML-KEM-512".parse().unwrap()).unwrap().on(&card);
    let (pk, sk) = kem.generate_keys(&Secret::new(&[1; 64])).unwrap();
    let (ct, ss) = kem.encapsulate(&pk, &Secret::new(&[2; 32])).unwrap();
    assert_eq!(kem.decapsulate(&sk, &ct), Ok(ss));
    assert_eq!(kem.encapsulate(&[255; 800], &Secret::new(&[2; 32])), Err(Refusal::Key.into()));
    assert_eq!(KemScheme::<800, 1632, 768>::of(Scheme::MlKem768), None);

    let (dsa, framing) = (DILITHIUM_3.on(&card), Framing::raw());
    let (pk, sk) = dsa.generate_keys(&Secret::new(&[1; 32])).unwrap();
    let signature = dsa.sign(&sk, b"text", &framing, None).unwrap();
    assert_eq!(dsa.verify(&pk, b"text", &framing, &signature), Ok(()));
    assert_eq!(dsa.verify(&pk, b"test", &framing, &signature), Err(Refusal::Signature.into()));
    let with_context = dsa.sign(&sk, b"text", &Framing::pure(b"c").unwrap(), None);
    assert!(matches!(with_context, Err(Error::Unsupported(_))));
}
