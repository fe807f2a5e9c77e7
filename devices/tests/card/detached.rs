//! Long messages, which stay on the card, against the reference model and PEs that misbehave.

use std::sync::Arc;
use std::time::Duration;

use pqcha_devices::card::{Card, Ending, HostedKernel, Logic, Memory};
use pqcha_runtime::*;
use pqcha_software::Model;

/// The PE `dilithium2_verify`. Its registers are `m`, `mlen`, `sm`, `smlen` and `pk`.
const VERIFY: u32 = 1023;

const SHORT: usize = 100;
const LONG: usize = (2 << 20) + 3;

/// A request to sign a message of `length` bytes, the model's signature, and a request to verify that.
fn case(scheme: Scheme, length: usize) -> (Request, Bytes, Request) {
    let model = Model::default();
    let keys = model.perform(scheme, &Request::Keygen { seed: vec![1; 32].into() });
    let Ok(Reply::Keys { pk, sk }) = keys else { panic!("{keys:?}") };
    let message: Vec<u8> = (0..length).map(|index| (index % 251) as u8).collect();
    let framing = Framing::standard(scheme);
    let sign = Request::Sign { sk, message: message.into(), framing: framing.clone(), rnd: None };
    let Ok(Reply::Signed { sm }) = model.perform(scheme, &sign) else { panic!("no signature") };
    (sign, sm[..scheme.output_bytes()].into(), Request::Verify { pk, sm, framing })
}

/// Verifies a valid signature on a card whose PE is `logic`.
fn verify_on(logic: impl Logic + 'static, length: usize, deadline: Duration) -> (Error, Arc<Card>) {
    let card = Arc::new(Card::builder().pe(VERIFY, "dilithium2_verify", [logic]).build());
    let mut options = Options::default();
    options.deadline = deadline;
    let (_, _, verify) = case(Scheme::Dilithium2, length);
    let result = Executor::new(card.clone(), options).perform_detached(Scheme::Dilithium2, verify);
    (result.unwrap_err(), card)
}

/// The real PE, after which `bytes` are written at `offset` from the address in register `index`.
fn verify_then_write(index: usize, offset: u64, bytes: &'static [u8]) -> impl Logic {
    let mut kernel = HostedKernel::new(VERIFY).unwrap();
    move |registers: &[u64], memory: &Memory| {
        let ending = kernel.run(registers, memory);
        memory.write(registers[index] + offset, bytes).and(ending)
    }
}

#[test]
fn short_and_long_messages_get_the_models_answers_and_leave_no_memory() {
    let card = Arc::new(Card::builder().builtin(1).build());
    let executor = Executor::new(card.clone(), Options::default());
    for scheme in [Scheme::Dilithium2, Scheme::MlDsa87] {
        for length in [0, SHORT, LONG] {
            let (sign, sm, mut verify) = case(scheme, length);
            assert_eq!(executor.perform_detached(scheme, sign), Ok(Reply::Signed { sm }));
            let opened = Reply::Opened { m: Bytes::default() };
            assert_eq!(executor.perform_detached(scheme, verify.clone()), Ok(opened));
            if let Request::Verify { sm, .. } = &mut verify {
                sm[length] ^= 1;
            }
            let refused = Reply::Refused(Refusal::Signature);
            assert_eq!(executor.perform_detached(scheme, verify), Ok(refused));
        }
    }
    executor.give_back().unwrap();
    assert_eq!(card.allocated(), 0);
}

#[test]
fn a_pe_that_gives_back_another_message_or_length_is_caught() {
    let patience = Duration::from_secs(60);
    for length in [SHORT, LONG] {
        for (index, offset, bytes, cause) in [
            (0, length as u64 - 1, &[0xFF][..], "gives another message back"),
            (1, 0, &[1], "gives another message back"),
            (1, 7, &[1], "but its buffer holds"),
        ] {
            let (error, card) =
                verify_on(verify_then_write(index, offset, bytes), length, patience);
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(card.allocated(), 0);
        }
    }
}

#[test]
fn a_hung_pe_keeps_both_buffers_of_a_long_message() {
    let hang = |_: &[u64], _: &Memory| Ok(Ending::Hang);
    let (error, card) = verify_on(hang, LONG, Duration::from_millis(10));
    assert!(matches!(error, Error::Hung { .. }), "{error}");
    assert!(card.allocated() > 2 * LONG as u64);
}
