//! How the executor packs calls into transfers and batches.

use std::num::NonZeroUsize;
use std::sync::Arc;

use pqcha_devices::card::{Card, Ending, Memory};
use pqcha_runtime::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::toy::*;

/// Runs two batches of Kyber768 encapsulations with alternating keys, and sums up the bus operations
/// of the second. The first pays for memory that the executor keeps.
fn cost_of_second_batch(card: &Arc<Card>, transfer: Transfer, batch: usize) -> BusCounts {
    let mut options = Options::default();
    options.calling.transfer = transfer;
    options.calling.batch = NonZeroUsize::new(batch).unwrap();
    let executor = Executor::new(card.clone(), options);

    let mut requests = Vec::new();
    for index in 0..2 * batch {
        let pk = vec![index as u8 % 2; 1184].into();
        requests.push(Request::Encaps { pk, coins: Bytes::zeroed(32) });
    }
    let requests: Vec<_> = requests.iter().collect();
    let mut sum = BusCounts::default();
    for result in executor.measure_all(Scheme::Kyber768, &requests).into_iter().skip(batch) {
        let (_reply, cost) = result.unwrap();
        sum += cost.bus;
    }
    sum
}

#[test]
fn an_encapsulation_takes_four_transfers_or_two_or_a_share_of_two() {
    let card = Arc::new(Card::builder().builtin(1).build());

    let separate = cost_of_second_batch(&card, Transfer::Separate, 1);
    assert_eq!(separate.dma_transfers, 4);
    assert_eq!(separate.allocations, 4);
    assert_eq!(separate.interrupts, 1);
    assert_eq!(separate.bytes, 2336);
    assert_eq!(separate.register_writes, 5);
    assert_eq!(separate.clearing_transfers, 2);

    let packed = cost_of_second_batch(&card, Transfer::Packed, 1);
    assert_eq!(packed.dma_transfers, 2);
    assert_eq!(packed.allocations, 0);
    assert_eq!(packed.bytes, 1216 + 32 + 1088 + 32);

    let batched = cost_of_second_batch(&card, Transfer::Packed, 256);
    assert_eq!(batched.dma_transfers, 2);
    assert_eq!(batched.allocations, 0);
    assert_eq!(batched.interrupts, 256);

    assert_eq!(card.allocated(), 0);
}

#[test]
fn buffers_are_aligned_and_have_the_room_that_the_papers_pes_write_to() {
    let overwrites_coins = |registers: &[u64], memory: &Memory| {
        assert!(registers[..4].iter().all(|address| address % 64 == 0), "{registers:x?}");
        let &[ct, ss, _pk, coins, ..] = registers else { unreachable!() };
        memory.write(ct, &[1; 768])?;
        memory.write(ss, &[2; 32])?;
        let mut given_coins = [0; 32];
        memory.read(coins, &mut given_coins)?;
        assert_eq!(given_coins, [3; 32]);
        memory.write(coins, &[9; 64])?;
        Ok(Ending::Return(0))
    };
    let card = Arc::new(Card::builder().pe(2022, "kyber2_enc", [overwrites_coins]).build());
    let mut options = Options::default();
    options.calling.batch = NonZeroUsize::new(5).unwrap();
    let executor = Executor::new(card, options);

    let request = Request::Encaps { pk: Bytes::zeroed(800), coins: (&[3; 32]).into() };
    let expected = Reply::Encapsulated { ct: (&[1; 768]).into(), ss: (&[2; 32]).into() };
    assert_eq!(executor.perform_all(SCHEME, &[&request; 10]), vec![Ok(expected); 10]);
}

#[test]
fn a_key_is_sent_again_only_when_it_has_changed() {
    let card = ToyCard::new(BatchRegisters::None, [toy], batches_of(1));
    let calls = [(1, 7), (2, 7), (3, 8), (4, 8)];
    let bytes_sent = calls.map(|call| card.run(&[call]).bytes_in);
    assert_eq!(bytes_sent, [1664 + 768, 768, 1664 + 768, 768]);
}

#[test]
fn a_count_makes_a_batch_one_start_and_same_key_one_key() {
    let calls: Vec<_> = (0..10).map(|text| (text, 7)).collect();
    for (registers, interrupts, bytes_sent) in [
        (BatchRegisters::None, 10, 1664 + 7680),
        (BatchRegisters::Count, 1, 16_640 + 7680),
        (BatchRegisters::CountStatusesAndSameKey, 1, 1664 + 7680),
    ] {
        let bus = ToyCard::new(registers, [toy], batches_of(10)).run(&calls);
        assert_eq!(bus.dma_transfers, 2, "{registers:?}");
        assert_eq!(bus.interrupts, interrupts, "{registers:?}");
        assert_eq!(bus.bytes_in, bytes_sent, "{registers:?}");
    }
}

#[test]
fn a_refused_call_of_a_batch_is_refused_alone() {
    let calls = [(1, 2), (3, BAD_KEY), (5, 6)];
    for (registers, transfers) in [
        (BatchRegisters::None, 2),
        // Without statuses, each call is run again to find the one that was refused.
        (BatchRegisters::Count, 5),
        (BatchRegisters::CountAndStatuses, 2),
    ] {
        let bus = ToyCard::new(registers, [toy], batches_of(3)).run(&calls);
        assert_eq!(bus.dma_transfers, transfers, "{registers:?}");
    }
}

#[test]
fn guard_bytes_blame_the_call_of_an_array_that_overruns() {
    let overruns_second_secret = |registers: &[u64], memory: &Memory| {
        memory.write(registers[SS_REGISTER] + SS_STRIDE + 32, &[0])?;
        toy(registers, memory)
    };
    let mut options = batches_of(3);
    options.guard = true;
    let card = ToyCard::new(BatchRegisters::CountAndStatuses, [overruns_second_secret], options);

    let results = card.executor.perform_all(SCHEME, &[&request(1, 2); 3]);
    assert_eq!(results[0], reply(1, 2));
    assert_eq!(results[2], reply(1, 2));
    let error = results[1].as_ref().unwrap_err().to_string();
    assert!(error.ends_with("outside `ss`, at byte 32"), "{error}");
}

#[test]
fn a_batch_that_the_card_cannot_hold_goes_call_by_call() {
    let card = ToyCard::new(BatchRegisters::Count, [toy], batches_of(2000));
    assert_eq!(card.run(&[(1, 2); 2000]).interrupts, 2000);
}

#[test]
fn secrets_are_cleared_before_the_memory_is_given_back() {
    let first_key = 0xA7;
    let second_key = 0x5C;
    let second_secret = 0x22 ^ second_key;
    let toy_card = ToyCard::new(BatchRegisters::CountAndStatuses, [toy], batches_of(4));

    // The second batch outgrows the memory of the first.
    toy_card.run(&[(0x11, first_key)]);
    toy_card.run(&[(0x22, second_key); 4]);
    assert!(!toy_card.holds(first_key));
    assert!(toy_card.holds(second_key));
    assert!(toy_card.holds(second_secret));

    assert_eq!(toy_card.executor.give_back().unwrap().bus.clearing_transfers, 1);
    assert!(!toy_card.holds(second_key));
    assert!(!toy_card.holds(second_secret));
    assert_eq!(toy_card.card.allocated(), 0);
}

fn any_batch_registers() -> impl Strategy<Value = BatchRegisters> {
    select(vec![
        BatchRegisters::None,
        BatchRegisters::Count,
        BatchRegisters::CountAndStatuses,
        BatchRegisters::CountStatusesAndSameKey,
    ])
}

/// Draws pairs of a text byte and a key byte. Most share one key, and some have the bad one.
fn any_calls() -> impl Strategy<Value = Vec<(u8, u8)>> {
    let key = select(vec![7, 7, 7, 8, BAD_KEY]);
    prop::collection::vec((any::<u8>(), key), 0..40)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_way_gives_each_call_its_own_answer(
        registers in any_batch_registers(),
        batch in 1..9usize,
        guard: bool,
        is_separate: bool,
        calls in any_calls(),
    ) {
        let mut options = batches_of(batch);
        options.guard = guard;
        options.calling.transfer = if is_separate { Transfer::Separate } else { Transfer::Packed };
        let toy_card = ToyCard::new(registers, [toy], options);

        toy_card.run(&calls);
        toy_card.executor.give_back().unwrap();
        prop_assert_eq!(toy_card.card.allocated(), 0);
    }
}
