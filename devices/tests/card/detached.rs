//! Long messages, which stay on the card, against the reference model and PEs that misbehave.

use std::sync::Arc;
use std::time::Duration;

use pqcha_devices::card::{Card, Ending, HostedKernel, Logic, Memory};
use pqcha_runtime::*;
use pqcha_software::Model;

/// The id of the PE `dilithium2_verify`.
const VERIFY_ID: u32 = 1023;

// The indices of the registers with the addresses of its outputs.
const M_REGISTER: usize = 0;
const MLEN_REGISTER: usize = 1;

// The lengths of the messages.
const SHORT: usize = 100;
const LONG: usize = (2 << 20) + 3;

/// A message that the reference model has signed.
struct SignedMessage {
    sign: Request,
    /// The model's signature, without the message.
    signature: Bytes,
    verify: Request,
}

/// Has the reference model sign a message of `length` bytes.
fn signed_message(scheme: Scheme, length: usize) -> SignedMessage {
    let model = Model::default();
    let keys = model.perform(scheme, &Request::Keygen { seed: vec![1; 32].into() });
    let Ok(Reply::Keys { pk, sk }) = keys else { panic!("{keys:?}") };

    let message: Vec<u8> = (0..length).map(|index| (index % 251) as u8).collect();
    let framing = Framing::standard(scheme);
    let sign = Request::Sign { sk, message: message.into(), framing: framing.clone(), rnd: None };
    let Ok(Reply::Signed { sm }) = model.perform(scheme, &sign) else { panic!("no signature") };
    let signature = sm[..scheme.output_bytes()].into();
    SignedMessage { sign, signature, verify: Request::Verify { pk, sm, framing } }
}

/// Makes a card whose `dilithium2_verify` is `logic`.
fn card_with_verify(logic: impl Logic + 'static) -> Arc<Card> {
    Arc::new(Card::builder().pe(VERIFY_ID, "dilithium2_verify", [logic]).build())
}

/// Has `card` verify a valid signature on a message of `length` bytes, which must fail.
fn error_of_verifying(card: &Arc<Card>, length: usize, deadline: Duration) -> Error {
    let mut options = Options::default();
    options.deadline = deadline;
    let request = signed_message(Scheme::Dilithium2, length).verify;
    let executor = Executor::new(card.clone(), options);
    executor.perform_detached(Scheme::Dilithium2, request).unwrap_err()
}

/// Makes a PE that verifies, and then writes `bytes` at `offset` from the address in `register`.
fn verify_then_write(register: usize, offset: u64, bytes: &'static [u8]) -> impl Logic {
    let mut kernel = HostedKernel::new(VERIFY_ID).unwrap();
    move |registers: &[u64], memory: &Memory| {
        let ending = kernel.run(registers, memory)?;
        memory.write(registers[register] + offset, bytes)?;
        Ok(ending)
    }
}

#[test]
fn short_and_long_messages_get_the_models_answers_and_leave_no_memory() {
    let card = Arc::new(Card::builder().builtin(1).build());
    let executor = Executor::new(card.clone(), Options::default());
    for scheme in [Scheme::Dilithium2, Scheme::MlDsa87] {
        for length in [0, SHORT, LONG] {
            let SignedMessage { sign, signature, mut verify } = signed_message(scheme, length);
            let signed = Reply::Signed { sm: signature };
            assert_eq!(executor.perform_detached(scheme, sign), Ok(signed));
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
    for length in [SHORT, LONG] {
        let last_byte = length as u64 - 1;
        for (logic, cause) in [
            (verify_then_write(M_REGISTER, last_byte, &[0xFF]), "gives another message back"),
            (verify_then_write(MLEN_REGISTER, 0, &[1]), "gives another message back"),
            (verify_then_write(MLEN_REGISTER, 7, &[1]), "but its buffer holds"),
        ] {
            let card = card_with_verify(logic);
            let error = error_of_verifying(&card, length, Duration::from_secs(60));
            assert!(error.to_string().contains(cause), "{error}");
            assert_eq!(card.allocated(), 0);
        }
    }
}

#[test]
fn a_hung_pe_keeps_both_buffers_of_a_long_message() {
    let card = card_with_verify(|_: &[u64], _: &Memory| Ok(Ending::Hang));
    let error = error_of_verifying(&card, LONG, Duration::from_millis(10));
    assert!(matches!(error, Error::Hung { .. }), "{error}");
    assert!(card.allocated() > 2 * LONG as u64);
}
