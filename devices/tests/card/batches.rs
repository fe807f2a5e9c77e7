use std::num::NonZeroUsize;
use std::sync::Arc;

use pqcha_devices::card::{Card, Memory};
use pqcha_runtime::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::*;

#[test]
fn an_encapsulation_takes_four_transfers_or_two_or_a_share_of_two() {
    let card = Arc::new(Card::builder().builtin(1).build());
    let second_batch = |transfer, batch: usize| {
        let mut options = Options::default();
        options.calling.transfer = transfer;
        options.calling.batch = NonZeroUsize::new(batch).unwrap();
        let request = |index: usize| Request::Encaps {
            pk: vec![index as u8 % 2; 1184].into(),
            coins: Bytes::zeroed(32),
        };
        let requests: Vec<_> = (0..2 * batch).map(request).collect();
        let executor = Executor::new(card.clone(), options);
        let results = executor.measure_all(Scheme::Kyber768, &requests.iter().collect::<Vec<_>>());
        let mut sum = BusCounts::default();
        results.into_iter().skip(batch).for_each(|result| sum += result.unwrap().1.bus);
        sum
    };
    let bus = second_batch(Transfer::Separate, 1);
    assert_eq!((bus.dma_transfers, bus.allocations, bus.interrupts), (4, 4, 1));
    assert_eq!((bus.bytes, bus.register_writes, bus.clearing_transfers), (2336, 5, 2));
    let bus = second_batch(Transfer::Packed, 1);
    assert_eq!((bus.dma_transfers, bus.allocations, bus.bytes), (2, 0, 1216 + 32 + 1088 + 32));
    let bus = second_batch(Transfer::Packed, 256);
    assert_eq!((bus.dma_transfers, bus.allocations, bus.interrupts), (2, 0, 256));
    assert_eq!(card.allocated(), 0);
}

#[test]
fn buffers_are_aligned_and_have_the_room_that_the_papers_pes_write_to() {
    let scribbles = |registers: &[u64], memory: &Memory| {
        assert!(registers[..4].iter().all(|address| address % 64 == 0), "{registers:x?}");
        memory.write(registers[0], &[1; 768])?;
        memory.write(registers[1], &[2; 32])?;
        let mut coins = [0; 32];
        memory.read(registers[3], &mut coins)?;
        assert_eq!(coins, [3; 32]);
        memory.write(registers[3], &[9; 64]).and(Ok(pqcha_devices::card::Ending::Return(0)))
    };
    let mut options = Options::default();
    options.calling.batch = NonZeroUsize::new(5).unwrap();
    let card = Arc::new(Card::builder().pe(2022, "kyber2_enc", [scribbles]).build());
    let request = Request::Encaps { pk: Bytes::zeroed(800), coins: (&[3; 32]).into() };
    let expected = Reply::Encapsulated { ct: (&[1; 768]).into(), ss: (&[2; 32]).into() };
    assert_eq!(
        Executor::new(card, options).perform_all(SCHEME, &[&request; 10]),
        vec![Ok(expected); 10]
    );
}

#[test]
fn a_key_is_sent_again_only_when_it_has_changed() {
    let rig = Rig::new(0, 1, [toy], |_| ());
    let sent = [(1, 7), (2, 7), (3, 8), (4, 8)].map(|call| rig.run(&[call]).bytes_in);
    assert_eq!(sent, [1664 + 768, 768, 1664 + 768, 768]);
}

#[test]
fn a_count_makes_a_batch_one_start_and_same_key_one_key() {
    let calls: Vec<_> = (0..10).map(|text| (text, 7)).collect();
    let bus = [0, 1, 3].map(|more| Rig::new(more, 10, [toy], |_| ()).run(&calls));
    assert_eq!(bus.map(|it| (it.dma_transfers, it.interrupts)), [(2, 10), (2, 1), (2, 1)]);
    assert_eq!(bus.map(|it| it.bytes_in), [1664 + 7680, 16_640 + 7680, 1664 + 7680]);
}

#[test]
fn a_refused_call_of_a_batch_is_refused_alone() {
    let calls = [(1, 2), (3, BAD_KEY), (5, 6)];
    // Without statuses, each call is run again to find which it was.
    let starts = [0, 1, 2].map(|more| Rig::new(more, 3, [toy], |_| ()).run(&calls).dma_transfers);
    assert_eq!(starts, [2, 5, 2]);
}

#[test]
fn guard_bytes_blame_the_call_of_an_array_that_overruns() {
    let overruns = |registers: &[u64], memory: &Memory| {
        memory.write(registers[0] + 64 + 32, &[0]).and(toy(registers, memory))
    };
    let rig = Rig::new(2, 3, [overruns], |options| options.guard = true);
    let results = rig.executor.perform_all(SCHEME, &[&request(1, 2); 3]);
    assert_eq!([&results[0], &results[2]], [&reply(1, 2); 2]);
    assert!(results[1].as_ref().unwrap_err().to_string().ends_with("outside `ss`, at byte 32"));
}

#[test]
fn a_batch_that_the_card_cannot_hold_goes_call_by_call() {
    let calls = vec![(1, 2); 2000];
    assert_eq!(Rig::new(1, 2000, [toy], |_| ()).run(&calls).interrupts, 2000);
}

#[test]
fn secrets_are_cleared_before_the_memory_is_given_back() {
    let rig = Rig::new(2, 4, [toy], |_| ());
    // The second batch outgrows the memory of the first.
    rig.run(&[(0x11, 0xA7)]);
    rig.run(&[(0x22, 0x5C); 4]);
    assert!(rig.holds(0x5C) && rig.holds(0x5C ^ 0x22) && !rig.holds(0xA7));
    assert_eq!(rig.executor.give_back().unwrap().bus.clearing_transfers, 1);
    assert!(!rig.holds(0x5C) && !rig.holds(0x5C ^ 0x22));
    assert_eq!(rig.card.allocated(), 0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn every_way_gives_each_call_its_own_answer(
        more in 0..=3usize,
        batch in 1..9usize,
        guard: bool,
        separate: bool,
        calls in prop::collection::vec((any::<u8>(), prop::sample::select(&[7, 7, 7, 8, BAD_KEY][..])), 0..40),
    ) {
        let rig = Rig::new(more, batch, [toy], |options| {
            options.guard = guard;
            options.calling.transfer = if separate { Transfer::Separate } else { Transfer::Packed };
        });
        rig.run(&calls);
        rig.executor.give_back().unwrap();
        prop_assert_eq!(rig.card.allocated(), 0);
    }
}
