//! The executor and the card together, mostly on small PEs that are made for each test.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

use pqcha_devices::card::{Card, Ending, Memory};
use pqcha_runtime::spec::{Function, Kind, PeSpec};
use pqcha_runtime::*;

use crate::copier::*;

/// Makes an executor for a card with one instance of each built-in PE.
fn builtin_executor() -> Executor {
    Executor::new(Arc::new(Card::builder().builtin(1).build()), Options::default())
}

#[test]
fn an_empty_buffer_gets_an_address_and_no_transfer() {
    let mut completed = Copier::new(copy).copy(&[]).unwrap();
    assert_eq!(completed.take("output"), Some(Bytes::default()));
    assert_eq!(completed.cost.bus.allocations, 3);
    assert_eq!(completed.cost.bus.dma_transfers, 1);
}

#[test]
fn a_secret_is_cleared_from_device_memory_and_a_public_buffer_is_not() {
    let copier = Copier::new(copy);
    copier.copy(&[0xA7; 40]).unwrap();

    let mut memory = [0; MEMORY_BYTES];
    copier.card.memory().read(0, &mut memory).unwrap();
    assert_eq!(memory.iter().filter(|&&byte| byte == 0xA7).count(), 40);
    assert_eq!(copier.card.allocated(), 0);
}

#[test]
fn a_buffer_can_stay_on_the_card_between_calls() {
    let copier = Copier::new(copy);
    let kept = copier.card.allocate(3).unwrap();

    let to_card = Call::new().input("input", b"abc").on_card("output", kept).scalar("n", 3);
    assert!(copier.run(to_card).unwrap().outputs.is_empty());

    let from_card = Call::new().on_card("input", kept).scalar("n", 3);
    assert_eq!(copier.run(from_card).unwrap().take("output"), Some(b"abc".into()));
}

#[test]
fn constants_and_counts_reach_their_registers() {
    let function = Function::new("f", [("constant", Kind::Constant(40)), ("count", Kind::Count)]);
    let pe = PeSpec::new("sum", COPY_ID, vec![function]);
    let adds = |registers: &[u64], _: &Memory| Ok(Ending::Return(registers[0] + 2 * registers[1]));

    let result = Copier::new(adds).executor.run(&pe, &pe.functions[0], &[Call::new()]).remove(0);
    assert_eq!(result.unwrap_err(), Error::UnknownReturn { pe: "sum".into(), value: 42 });
}

#[test]
fn only_the_low_half_of_the_return_register_counts() {
    let junk_in_high_half = |registers: &[u64], memory: &Memory| {
        copy(registers, memory)?;
        Ok(Ending::Return(0xDEAD << 32))
    };
    assert_eq!(Copier::new(junk_in_high_half).output_of(b"x"), Bytes::from(b"x"));
}

#[test]
fn a_call_that_does_not_fit_names_the_argument() {
    let copier = Copier::new(copy);
    let error_of = |call| copier.run(call).unwrap_err().to_string();
    let with_input = || Call::new().input("input", b"abc");

    let wrong_size = error_of(with_input().scalar("n", 4));
    assert_eq!(wrong_size, "`input` has 3 bytes; copy needs 4");
    let huge_size = error_of(with_input().scalar("n", u64::MAX));
    assert!(huge_size.contains("too large"));
    let unknown = error_of(with_input().scalar("m", 3));
    assert!(unknown.starts_with("`m` in a call of `copy` is not one of"));
    let missing = error_of(Call::new().scalar("n", 3));
    assert!(missing.starts_with("`input` in a call of `copy` is missing"));
}

#[test]
fn guard_bytes_locate_each_kind_of_stray_write() {
    for (logic, expected) in [
        (copy_then_write(OUTPUT, 20, &[0]), "`copy` wrote outside `output`, at byte 20"),
        (copy_then_write(OUTPUT, -1, &[255]), "`copy` wrote outside `output`, at byte -1"),
        (copy_then_write(INPUT, 5, &[2]), "`copy` changed its input `input`, at byte 5"),
    ] {
        assert_eq!(Copier::guarded(logic).error_of(&[1; 20]), expected);
    }
}

#[test]
fn an_output_that_ends_early_shows_by_its_prefill() {
    let error_after_writing = |bytes: usize| {
        let stops_early = move |registers: &[u64], memory: &Memory| {
            memory.write(registers[OUTPUT], &vec![0; bytes])?;
            memory.write(registers[LENGTH], &registers[N].to_le_bytes())?;
            Ok(Ending::Return(0))
        };
        Copier::guarded(stops_early).error_of(&[1; 20])
    };
    assert_eq!(error_after_writing(0), "`copy` left unwritten `output`, at byte 0");
    assert_eq!(error_after_writing(12), "`copy` left unwritten `output`, at byte 12");
}

#[test]
fn a_returned_length_cuts_the_output_and_may_not_exceed_it() {
    let says_two = Copier::new(copy_then_write(LENGTH, 0, &[2]));
    assert_eq!(says_two.output_of(b"abc"), Bytes::from(b"ab"));

    let says_four = Copier::new(copy_then_write(LENGTH, 0, &[4]));
    let expected = "`copy` says that `output` has 4 bytes, but its buffer holds 3";
    assert_eq!(says_four.error_of(b"abc"), expected);
}

#[test]
fn exhausted_memory_is_reported_and_leaks_nothing() {
    let copier = Copier::new(copy);
    assert_eq!(copier.copy(&[0; 3000]).unwrap_err(), Error::OutOfMemory { requested: 3000 });
    assert_eq!(copier.card.allocated(), 0);
    assert!(copier.copy(&[0; 1000]).is_ok());
}

#[test]
fn a_hung_instance_is_started_once_and_keeps_its_buffers() {
    static STARTS: AtomicU64 = AtomicU64::new(0);
    let hangs = |_: &[u64], _: &Memory| {
        STARTS.fetch_add(1, Ordering::SeqCst);
        Ok(Ending::Hang)
    };
    let mut options = Options::default();
    options.deadline = Duration::from_millis(300);
    let copier = Copier::with_options([hangs; 2], options);

    assert!(matches!(copier.copy(b"abc"), Err(Error::Hung { .. })));
    assert!(matches!(copier.copy(b"abc"), Err(Error::Hung { .. })));
    assert!(matches!(copier.copy(b"abc"), Err(Error::SetAside { .. })));
    assert_eq!(STARTS.load(Ordering::SeqCst), 2);
    // Each of the two jobs keeps its output, its input and its length.
    assert_eq!(copier.card.allocated(), 2 * (3 + 3 + 8));
}

#[test]
fn cancelling_ends_the_wait_for_a_hung_pe_and_starts_no_more_jobs() {
    let mut options = Options::default();
    options.deadline = Duration::MAX;
    let cancel = options.cancel.clone();
    let cancels_and_hangs = move |_: &[u64], _: &Memory| {
        cancel.cancel();
        Ok(Ending::Hang)
    };
    let card = Arc::new(Card::builder().pe(COPY_ID, "copy", vec![cancels_and_hangs; 2]).build());
    let copier = Copier { executor: Executor::new(card.clone(), options), card };

    assert_eq!(copier.copy(b"a").unwrap_err(), Error::Cancelled);
    let kept_by_hung_job = copier.card.allocated();
    assert_eq!(copier.copy(b"a").unwrap_err(), Error::Cancelled);
    assert_eq!(copier.card.allocated(), kept_by_hung_job);
}

#[test]
fn two_instances_run_side_by_side() {
    // Neither job can end until the other has begun.
    let barrier = Arc::new(Barrier::new(2));
    let waits_for_other = move |registers: &[u64], memory: &Memory| {
        barrier.wait();
        copy(registers, memory)
    };
    let copier = &Copier::with_options(vec![waits_for_other; 2], Options::default());
    std::thread::scope(|scope| {
        for data in [b"one", b"two"] {
            scope.spawn(move || assert_eq!(copier.output_of(data), Bytes::from(data)));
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
        let call =
            Call::new().on_card("m", 0).on_card("sm", sm).scalar("smlen", smlen).on_card("pk", pk);
        let result = builtin_executor().run(pe, &pe.functions[0], &[call]).remove(0);
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn typed_kem_calls_round_trip_and_refuse() {
    type Kem512 = KemScheme<800, 1632, 768>;
    let executor = builtin_executor();
    let kem = Kem512::of("ML-KEM-512".parse().unwrap()).unwrap().on(&executor);
    let coins = Secret::new(&[2; 32]);

    let (pk, sk) = kem.generate_keys(&Secret::new(&[1; 64])).unwrap();
    let (ct, ss) = kem.encapsulate(&pk, &coins).unwrap();
    assert_eq!(kem.decapsulate(&sk, &ct), Ok(ss));
    assert_eq!(kem.encapsulate(&[255; 800], &coins), Err(Refusal::Key.into()));
    assert_eq!(Kem512::of(Scheme::MlKem768), None);
}

#[test]
fn typed_signature_calls_round_trip_and_refuse() {
    let executor = builtin_executor();
    let dsa = DILITHIUM_3.on(&executor);
    let framing = Framing::raw();

    let (pk, sk) = dsa.generate_keys(&Secret::new(&[1; 32])).unwrap();
    let signature = dsa.sign(&sk, b"text", &framing, None).unwrap();
    assert_eq!(dsa.verify(&pk, b"text", &framing, &signature), Ok(()));
    assert_eq!(dsa.verify(&pk, b"test", &framing, &signature), Err(Refusal::Signature.into()));
    let with_context = dsa.sign(&sk, b"text", &Framing::pure(b"c").unwrap(), None);
    assert!(matches!(with_context, Err(Error::Unsupported(_))));
}
