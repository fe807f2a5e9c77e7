//! The list to which an algorithm adds its checks beyond the vectors, and the kinds of check that all
//! algorithms share.
//!
//! | File | What is in it |
//! |---|---|
//! | `check` | One check |
//! | `comparison` | The differences that a comparison of two strings must see |
//! | `batches` | The batches for a PE that has a count |
//! | `numbered` | The numbered inputs among which rare paths are sought |

mod batches;
mod check;
mod comparison;
pub(crate) mod numbered;

use pqcha_runtime::spec::Limits;
use pqcha_runtime::{Bytes, Error, Op, Refusal, Request, Scheme};

use crate::Seeded;
pub use batches::{BatchMaker, Flaw};
pub use check::{Aim, Check, CheckCall, Place, Unit};
pub use comparison::{Alteration, Comparison, flipped};

/// A batch of this many calls takes a counter of 8 bits past its end.
const LONG_BATCH: usize = 258;

/// In a series of invalid calls, a valid one stands at every multiple of this position. That puts
/// one at the positions 64 and 256 of a batch.
const VALID_EVERY: usize = 64;

/// Which checks are to be made.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Each seed gives other keys, messages and positions.
    pub seed: u64,
    /// The longer series are made too.
    pub is_thorough: bool,
    /// The operations that run, and whose PE has a count. Only they get batches.
    pub batched: Vec<Op>,
    /// All of those operations are on the same PE.
    pub is_one_pe: bool,
    /// The operations whose PE has no way to refuse an input, and so is given none that it must refuse.
    pub unable_to_refuse: Vec<Op>,
    /// The lengths of messages and contexts that the PEs take.
    pub limits: Limits,
}

/// The checks of one scheme, and the seeded stream from which their inputs are drawn.
pub struct Checks {
    /// The source of keys, messages and positions.
    pub random: Seeded,
    /// The scheme's operations.
    ops: [Op; 3],
    scope: Scope,
    list: Vec<Check>,
    /// How many packs there are so far.
    packs: u64,
}

impl Checks {
    /// Begins the list for `scheme`.
    pub fn new(scheme: Scheme, scope: Scope) -> Self {
        let random = Seeded::new(scope.seed, &format!("checks {scheme}"));
        Self { random, ops: scheme.ops(), scope, list: Vec::new(), packs: 0 }
    }

    /// Returns the checks, in the order in which they were added.
    pub fn into_list(self) -> Vec<Check> {
        self.list
    }

    /// Tells whether the longer series are asked for.
    pub fn is_thorough(&self) -> bool {
        self.scope.is_thorough
    }

    /// Draws `length` bytes.
    pub fn bytes(&mut self, length: usize) -> Bytes {
        self.random.bytes(length).into()
    }

    /// Draws a message of `length` bytes, or of the nearest length that the PEs take.
    pub fn message(&mut self, length: usize) -> Bytes {
        self.bytes(self.scope.limits.message.nearest(length))
    }

    /// Draws a context of `length` bytes, or of the nearest length that the PEs take.
    pub fn context(&mut self, length: usize) -> Bytes {
        self.bytes(self.scope.limits.context.nearest(length))
    }

    /// Repeats or cuts `text` to the nearest length of a message that the PEs take.
    pub fn fitted_message(&self, text: &[u8]) -> Bytes {
        repeated(text, self.scope.limits.message.nearest(text.len()))
    }

    /// Repeats or cuts `text` to the nearest length of a context that the PEs take.
    pub fn fitted_context(&self, text: &[u8]) -> Bytes {
        repeated(text, self.scope.limits.context.nearest(text.len()))
    }

    /// Adds `check`.
    pub fn add(&mut self, check: Check) {
        self.list.push(check);
    }

    /// Adds one call that must be answered.
    pub fn accept(&mut self, title: impl Into<String>, request: Request) {
        self.add(Check::single(title, CheckCall::accepted(request)));
    }

    /// Adds one call that must be refused.
    pub fn refuse(&mut self, title: impl Into<String>, request: Request, refusal: Refusal) {
        self.add(Check::single(title, CheckCall::refused(request, refusal)));
    }

    /// Adds an invalid call between two valid ones, which shows any state that it leaves behind.
    pub fn valid_invalid_valid(&mut self, what: &str, valid: Request, invalid: CheckCall) {
        let valid = CheckCall::accepted(valid);
        let title = format!("valid, {what}, valid on one instance");
        self.add(Check::sequence(title, [valid.clone(), invalid, valid]));
    }

    /// Adds checks of one call each and of one operation, which may all share one start.
    pub fn add_pack(&mut self, checks: impl IntoIterator<Item = Check>) {
        let pack = Some(self.packs);
        self.packs += 1;
        self.list.extend(checks.into_iter().map(|check| Check { pack, ..check }));
    }

    /// Adds a long series of invalid calls, in packs of more than 256 calls if there are that many.
    ///
    /// Each pack begins and ends with a call from `draw_valid`, and has more of them in between. So a
    /// PE that refuses all of a batch does not pass. Their inputs must differ, since only they show
    /// whether the PE reads each call's inputs from the right place.
    pub fn add_series(
        &mut self,
        series: Vec<Check>,
        draw_valid: impl Fn(&mut Self) -> Result<Request, Error>,
    ) -> Result<(), Error> {
        let pack_count = (series.len() / LONG_BATCH).max(1);
        let pack_length = series.len().div_ceil(pack_count);
        let valid_check = |checks: &mut Self| -> Result<Check, Error> {
            let call = CheckCall::accepted(draw_valid(checks)?);
            Ok(Check::single("a valid input among invalid ones", call))
        };
        let mut series = series.into_iter();
        for _ in 0..pack_count {
            let mut pack = Vec::new();
            for check in series.by_ref().take(pack_length) {
                if pack.len().is_multiple_of(VALID_EVERY) {
                    pack.push(valid_check(self)?);
                }
                pack.push(check);
            }
            pack.push(valid_check(self)?);
            self.add_pack(pack);
        }
        Ok(())
    }

    /// Adds the checks of key generation that every algorithm has. Its seed has `length` bytes.
    pub fn add_key_generation(&mut self, length: usize) {
        let keygen = |seed| Request::Keygen { seed };
        self.accept("a seed of zeros", keygen(Bytes::zeroed(length)));
        self.accept("a seed of ones", keygen(vec![0xFF; length].into()));
        let first = CheckCall::accepted(keygen(self.bytes(length)));
        let second = CheckCall::accepted(keygen(self.bytes(length)));
        self.add(Check::sequence("two seeds on one instance", [first, second]));
    }
}

fn repeated(text: &[u8], length: usize) -> Bytes {
    text.iter().copied().cycle().take(length).collect::<Vec<_>>().into()
}
