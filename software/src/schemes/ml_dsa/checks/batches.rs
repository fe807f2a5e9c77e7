//! The calls of which the batches of a signature scheme are made.

use pqcha_runtime::{Error, Framing, Op, Refusal};

use super::{SEED_BYTES, Signer};
use crate::algorithm::{BatchMaker, CheckCall, Checks, Flaw, flipped};

/// A batch with mixed keys goes round this many.
const KEY_PAIRS: usize = 3;

/// The calls of one start must agree in the length of their messages.
const MESSAGE_BYTES: usize = 33;

/// This sets twelve bits of the length from which a core works out the distance between two messages.
const LONG_MESSAGE_BYTES: usize = 4095;

/// With this, a prefix is longer than the usual distance between two items of a batch.
const CONTEXT_BYTES: usize = 70;

/// Signings take very different times, so a core that overlaps them finishes them out of order. So many
/// go twice round a window of sixteen.
const OVERLAPPING_SIGNINGS: usize = 33;

pub(super) fn add(signer: &Signer<'_>, checks: &mut Checks) -> Result<(), Error> {
    let mut signers = Vec::new();
    for _ in 0..KEY_PAIRS {
        signers.push(signer.with_seed(checks.bytes(SEED_BYTES))?);
    }
    checks.add_batches(&Maker { signers }, SEED_BYTES)?;

    let signings = (0..OVERLAPPING_SIGNINGS).map(|_| signer.sign(checks.message(MESSAGE_BYTES)));
    let calls = signings.map(CheckCall::accepted).collect();
    checks.add_further_batch(format!("a batch of {OVERLAPPING_SIGNINGS} under one key"), calls);

    if signer.model.shape().has_contexts {
        add_hedged(signer, checks)?;
    }
    Ok(())
}

/// Adds a batch in which each signing has a context and randomness of its own.
fn add_hedged(signer: &Signer<'_>, checks: &mut Checks) -> Result<(), Error> {
    let mut calls = Vec::new();
    for _ in 0..3 {
        let framing = Framing::pure(&checks.context(CONTEXT_BYTES))?;
        let message = checks.message(LONG_MESSAGE_BYTES);
        let rnd = checks.bytes(SEED_BYTES);
        calls.push(CheckCall::accepted(signer.sign_as(message, framing, Some(rnd))));
    }
    checks.add_further_batch("a batch with several contexts, hedged".into(), calls);
    Ok(())
}

struct Maker<'a> {
    signers: Vec<Signer<'a>>,
}

impl BatchMaker for Maker<'_> {
    fn flaws(&self, op: Op) -> Vec<(Flaw, &'static str)> {
        if op == Op::Verify { vec![(Flaw::Input, "an altered signature")] } else { Vec::new() }
    }

    fn call(
        &self,
        checks: &mut Checks,
        op: Op,
        key: usize,
        flaw: Option<Flaw>,
    ) -> Result<CheckCall, Error> {
        let signer = &self.signers[key % KEY_PAIRS];
        let sign = signer.sign(checks.message(MESSAGE_BYTES));
        if op == Op::Sign {
            return Ok(CheckCall::accepted(sign));
        }
        let sm = signer.model.output(&sign, "sm")?;
        Ok(match flaw {
            None => CheckCall::accepted(signer.verify(sm)),
            Some(_) => CheckCall::refused(signer.verify(flipped(&sm, 0)), Refusal::Signature),
        })
    }
}
