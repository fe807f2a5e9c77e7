//! The key exchange. Each side's secret stays in device memory, where its PE has written it.

use std::time::Duration;

use pqcha_runtime::{
    Backend, Bytes, Call, Completed, Cost, Error, Executor, Op, Reply, Request, Scheme,
};
use pqcha_software::{Model, Seeded};

use crate::error::BenchError;

/// Each secret begins on a boundary of so many bytes.
const ALIGNMENT: usize = 64;

/// One key exchange that has succeeded.
pub(super) struct Exchange {
    /// The costs of key generation, encapsulation and decapsulation.
    pub costs: [Cost; 3],
    /// The shared secret as the model has it. The card's never crosses the bus.
    pub secret: Bytes,
}

impl Exchange {
    /// Adds up the start, wait and release of all three calls.
    pub fn total_ns(&self) -> f64 {
        let phases = self.costs.iter().map(|cost| cost.start + cost.wait + cost.release);
        phases.sum::<Duration>().as_nanos() as f64
    }
}

/// Device memory for the secrets of both sides. It is cleared when this is dropped.
pub(super) struct Secrets<'a> {
    executor: &'a Executor,
    scheme: Scheme,
    address: u64,
    /// The bytes that each side has.
    side_bytes: usize,
}

impl<'a> Secrets<'a> {
    pub fn allocate(executor: &'a Executor, scheme: Scheme) -> Result<Self, Error> {
        let side_bytes = scheme.shape().shared_secret_bytes.next_multiple_of(ALIGNMENT);
        let address = executor.device().allocate(2 * side_bytes)?;
        Ok(Self { executor, scheme, address, side_bytes })
    }

    pub fn sender_address(&self) -> u64 {
        self.address
    }

    pub fn receiver_address(&self) -> u64 {
        self.address + self.side_bytes as u64
    }

    /// Agrees on a new secret. Fails if the keys or the ciphertext differ from the model's.
    pub fn exchange(&self, random: &mut Seeded) -> Result<Exchange, BenchError> {
        let shape = self.scheme.shape();
        let keygen = Request::Keygen { seed: random.bytes(shape.seed.bytes()).into() };
        let coins = random.bytes(shape.coin_bytes());

        let (keys, keygen_cost) = self.executor.measure(self.scheme, &keygen)?;
        if keys != Model::default().perform(self.scheme, &keygen)? {
            return Err(self.wrong(Op::Keygen));
        }
        let Reply::Keys { pk, sk } = keys else { return Err(self.wrong(Op::Keygen)) };

        let encaps =
            Call::new().input("pk", &pk).input("buf", &coins).on_card("ss", self.sender_address());
        let mut encapsulated = self.run(Op::Encaps, encaps)?;
        let ct = encapsulated.take("ct").unwrap_or_default();
        let decaps =
            Call::new().input("sk", &sk).input("ct", &ct).on_card("ss", self.receiver_address());
        let decapsulated = self.run(Op::Decaps, decaps)?;

        let request = Request::Encaps { pk, coins: coins.into() };
        match Model::default().perform(self.scheme, &request)? {
            Reply::Encapsulated { ct: expected, ss } if expected == ct => {
                let costs = [keygen_cost, encapsulated.cost, decapsulated.cost];
                Ok(Exchange { costs, secret: ss })
            }
            _ => Err(self.wrong(Op::Encaps)),
        }
    }

    /// Makes one call of the PE for `op`, which must not refuse it.
    fn run(&self, op: Op, call: Call<'_>) -> Result<Completed, BenchError> {
        let (pe, function) = self.executor.find(self.scheme, op)?;
        let completed = self.executor.run(pe, function, &[call]).remove(0)?;
        if completed.refusal.is_some() {
            return Err(self.wrong(op));
        }
        Ok(completed)
    }

    fn wrong(&self, op: Op) -> BenchError {
        BenchError::WrongResult { scheme: self.scheme, op, input: 0 }
    }
}

impl Drop for Secrets<'_> {
    fn drop(&mut self) {
        let device = self.executor.device();
        // Memory that could not be cleared is not given back.
        if device.copy_in(self.address, &vec![0; 2 * self.side_bytes]).is_ok() {
            // A destructor has nobody to report a failure to.
            let _ = device.free(self.address);
        }
    }
}
