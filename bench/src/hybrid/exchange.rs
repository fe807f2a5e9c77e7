//! The key exchange. Each side's secret stays where its PE has written it.

use std::slice;

use pqcha_runtime::{Backend, Bytes, Call, Cost, Error, Executor, Op, Reply, Request, Scheme};
use pqcha_software::{Model, Seeded};

use crate::BenchError;

/// Two secrets, each on a boundary of 64 bytes.
const BYTES: usize = 128;

/// Device memory for both secrets. It is cleared when this is dropped.
pub(super) struct Secrets<'a> {
    executor: &'a Executor,
    address: u64,
}

pub(super) struct Exchanged {
    pub costs: [Cost; 3],
    /// The model's. The card's never crosses the bus.
    pub secret: Bytes,
}

impl<'a> Secrets<'a> {
    pub fn new(executor: &'a Executor) -> Result<Self, Error> {
        Ok(Self { executor, address: executor.device().allocate(BYTES)? })
    }

    /// The sender's, and the receiver's.
    pub fn addresses(&self) -> [u64; 2] {
        [self.address, self.address + BYTES as u64 / 2]
    }

    pub fn exchange(&self, scheme: Scheme, random: &mut Seeded) -> Result<Exchanged, BenchError> {
        let wrong = |op| BenchError::WrongResult { scheme, op, input: 0 };
        let run = |op, call: Call<'_>| {
            let (pe, function) = self.executor.find(scheme, op)?;
            let completed = self.executor.run(pe, function, slice::from_ref(&call)).remove(0)?;
            completed.refusal.map_or(Ok(completed), |_| Err(wrong(op)))
        };
        let [sender, receiver] = self.addresses();
        let (keygen, coins) = (Request::Keygen { seed: random.bytes(64).into() }, random.bytes(32));
        let (keys, generating) = self.executor.measure(scheme, &keygen)?;
        let is_right = keys == Model::default().perform(scheme, &keygen)?;
        let (Reply::Keys { pk, sk }, true) = (keys, is_right) else {
            return Err(wrong(Op::Keygen));
        };
        let mut sent = run(
            Op::Encaps,
            Call::new().input("pk", &pk).input("buf", &coins).on_card("ss", sender),
        )?;
        let ct = sent.take("ct").unwrap_or_default();
        let received =
            run(Op::Decaps, Call::new().input("sk", &sk).input("ct", &ct).on_card("ss", receiver))?;

        let encaps = Request::Encaps { pk, coins: coins.into() };
        match Model::default().perform(scheme, &encaps)? {
            Reply::Encapsulated { ct: right, ss } if right == ct => {
                Ok(Exchanged { costs: [generating, sent.cost, received.cost], secret: ss })
            }
            _ => Err(wrong(Op::Encaps)),
        }
    }
}

impl Drop for Secrets<'_> {
    fn drop(&mut self) {
        let device = self.executor.device();
        // Memory that could not be cleared is not given back.
        let _ = device.copy_in(self.address, &[0; BYTES]).and_then(|()| device.free(self.address));
    }
}
