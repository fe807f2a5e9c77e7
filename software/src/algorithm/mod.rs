//! The trait behind which each algorithm stands, and the types in its methods.
//!
//! This folder knows no algorithm. It uses the primitives, the functions, the secrets and the baselines.

mod checks;
mod diagnosis;
mod ring;
mod trace;
mod units;

use pqcha_runtime::spec::Limits;
use pqcha_runtime::{Bytes, Error, Op, Reply, Request, Scheme, Shape};

#[cfg(test)]
pub(crate) use checks::numbered::first_numbers;
pub(crate) use checks::numbered::numbered_seed;
pub use checks::{
    Aim, Alteration, BatchMaker, Check, CheckCall, Checks, Comparison, Flaw, Place, Scope, Unit,
    flipped,
};
pub use diagnosis::{Evidence, Mistake, Symptom};
pub(crate) use ring::{Residues, Ring};
pub use trace::{Trace, Value};
pub(crate) use units::HostAlone;
pub use units::{Units, Work};

use crate::Drbg;
use crate::baselines::Baseline;
use crate::secrets::Secret;

/// Which revision of which parameter set a model is.
///
/// PEs exist only for some revisions. The others serve to name what a file or a core really is.
#[derive(Clone, Copy, Debug)]
pub struct Revision {
    /// Words that fit after "this file is", such as "the FIPS 203 draft".
    pub name: &'static str,
    /// The newest scheme of the same parameter set. All revisions of the set have the same one.
    pub newest: Scheme,
    /// The scheme that this revision is, if PEs exist for it.
    pub scheme: Option<Scheme>,
    /// Its sizes, randomness and interface.
    pub shape: Shape,
}

/// The response file that a scheme's authors have published.
#[derive(Clone, Copy, Debug)]
pub struct OfficialFile {
    /// The name in its first line, such as `Kyber768`.
    pub title: &'static str,
    /// The SHA-256 of the whole file, signed deterministically, in hex.
    pub sha256: &'static str,
}

/// The random bytes of one record of NIST's harness.
pub struct Randomness {
    /// What key generation takes.
    pub seed: Bytes,
    /// What an encapsulation takes, or a signature that is not deterministic.
    pub coins: Bytes,
}

impl Randomness {
    /// Draws as the harness does after it has given a record's `seed` to its generator: first
    /// `seed_draws`, and then `coin_draws`.
    pub fn draw(seed: &[u8; 48], seed_draws: &[usize], coin_draws: &[usize]) -> Self {
        let mut generator = Drbg::new(seed);
        let mut draw_all = |draws: &[usize]| {
            Bytes::from(draws.iter().flat_map(|&bytes| generator.draw(bytes)).collect::<Vec<_>>())
        };
        let seed = draw_all(seed_draws);
        let coins = draw_all(coin_draws);
        Self { seed, coins }
    }
}

/// All that pqcha knows of one parameter set in one revision, beyond its [`Shape`].
pub trait Algorithm: Send + Sync {
    /// Tells which revision of which parameter set this is.
    fn revision(&self) -> &Revision;

    /// Answers `request`, whose lengths have been checked. It notes its intermediate values in
    /// `trace`, and may leave parts of the work to `units`.
    fn answer(
        &self,
        request: &Request,
        units: &dyn Units,
        trace: &mut Trace,
    ) -> Result<Reply, Error>;

    /// Tells whether [`answer`](Self::answer) offers work to its units, as `pqcha partition` needs.
    fn can_be_cut(&self) -> bool {
        false
    }

    /// Tells whether key generation could have made these two keys together.
    fn is_key_pair(&self, pk: &[u8], sk: &[u8]) -> bool;

    /// Tells whether `bytes` look like a ciphertext or signature, and not like a key. They have the
    /// length of one, and look random.
    fn resembles_output(&self, bytes: &[u8]) -> bool;

    /// Describes the published response file. A revision without PEs has none.
    fn official_file(&self) -> Option<OfficialFile>;

    /// Draws the random bytes of the record with `seed` as NIST's harness does for this revision.
    fn draw(&self, seed: &[u8; 48]) -> Randomness {
        let shape = &self.revision().shape;
        Randomness::draw(seed, shape.seed_draws, shape.coin_draws)
    }

    /// Adds the checks beyond the vectors: wrong inputs, and inputs that take rare paths.
    fn add_checks(&self, checks: &mut Checks) -> Result<(), Error>;

    /// Lists the secrets of `op`, each with the calls that vary it and with what may show in their time.
    /// The one that matters most comes first. The calls keep within `limits`, and are drawn from `seed`.
    fn secrets(&self, op: Op, limits: &Limits, seed: u64) -> Result<Vec<Secret<Request>>, Error>;

    /// Lists what a faulty implementation may have given to the algorithm in place of `request`. If
    /// its message is a pre-hash, `unhashed` may have what was hashed.
    fn mistaken_inputs(&self, request: &Request, unhashed: Option<&[u8]>) -> Vec<Mistake<Request>>;

    /// Lists models of this revision that each make a known mistake inside the algorithm.
    fn mistaken_models(&self) -> Vec<Mistake<Box<dyn Algorithm>>> {
        Vec::new()
    }

    /// Lists what a faulty harness may have drawn for the record with `seed`.
    fn mistaken_draws(&self, _seed: &[u8; 48]) -> Vec<Mistake<Randomness>> {
        Vec::new()
    }

    /// Says what a wrong answer shows by itself.
    fn symptom(&self, evidence: &Evidence<'_>) -> Option<Symptom>;

    /// Returns the coefficient that the bits `packed` stand for, in the part of a key or an output
    /// with the name `part`.
    fn unpacked_coefficient(&self, _part: &str, packed: u32) -> i64 {
        packed.into()
    }

    /// Lists the optimised libraries that offer it.
    fn baselines(&self) -> Vec<Baseline>;
}

impl dyn Algorithm + '_ {
    /// Returns its sizes, randomness and interface.
    pub fn shape(&self) -> &Shape {
        &self.revision().shape
    }

    /// Answers `request`.
    pub fn perform(&self, request: &Request) -> Result<Reply, Error> {
        self.perform_with(request, &HostAlone)
    }

    /// Answers `request`, and leaves to `units` whatever work they take.
    pub fn perform_with(&self, request: &Request, units: &dyn Units) -> Result<Reply, Error> {
        request.check_shape(self.shape())?;
        self.answer(request, units, &mut Trace::off())
    }

    /// Answers `request`, and also returns every intermediate value.
    pub fn trace(&self, request: &Request) -> Result<(Reply, Trace), Error> {
        request.check_shape(self.shape())?;
        let mut trace = Trace::on();
        let reply = self.answer(request, &HostAlone, &mut trace)?;
        Ok((reply, trace))
    }

    /// Returns the output `name` of the answer to `request`. It is an error if there is none.
    pub fn output(&self, request: &Request, name: &str) -> Result<Bytes, Error> {
        output_of(&self.perform(request)?, name)
    }

    /// Generates the public and the secret key for `seed`.
    pub fn generate_keys(&self, seed: Bytes) -> Result<KeyPair, Error> {
        let reply = self.perform(&Request::Keygen { seed })?;
        Ok(KeyPair { pk: output_of(&reply, "pk")?, sk: output_of(&reply, "sk")? })
    }
}

/// A public key and its secret key.
#[derive(Clone, Debug)]
pub struct KeyPair {
    /// The public key.
    pub pk: Bytes,
    /// The secret key.
    pub sk: Bytes,
}

fn output_of(reply: &Reply, name: &str) -> Result<Bytes, Error> {
    let missing = || Error::InvalidCall(format!("the model's answer has no `{name}`"));
    reply.field(name).map(Bytes::from).ok_or_else(missing)
}

/// Returns the error for a request of an operation that an algorithm does not have.
pub(crate) fn no_such_operation(request: &Request) -> Error {
    Error::Unsupported(format!("the model has no `{}`", request.op()))
}
