//! ML-DSA (FIPS 204), its draft, and Dilithium 3.0 and 3.1.
//!
//! | File | What is in it |
//! |---|---|
//! | `sets`, `params` | The table of parameter sets; the lengths that follow from a set and a revision |
//! | `poly`, `encode`, `sample` | The standard's auxiliary functions |
//! | `message`, `keys`, `sign`, `verify` | Its three algorithms |
//! | `secrets` | The secrets of each operation, and what may show of them |
//! | `ring` | The ring, for the tests of lone blocks |
//! | `forge`, `checks` | Signatures with one flaw; the checks beyond the vectors |
//! | `framings`, `mistakes` | Wrong ways to frame a message; other mistakes, and what a wrong answer shows |

mod checks;
mod encode;
mod forge;
mod framings;
mod keys;
mod message;
mod mistakes;
mod params;
mod poly;
mod ring;
mod sample;
mod secrets;
mod sets;
mod sign;
mod verify;

use pqcha_runtime::spec::Limits;
use pqcha_runtime::{Bytes, Error, Framing, Op, Reply, Request, Scheme};

use crate::algorithm::{
    Algorithm, Checks, Evidence, Mistake, OfficialFile, Revision, Symptom, Trace, Units,
    no_such_operation,
};
use crate::baselines::Baseline;
use crate::secrets::Secret;
pub use forge::Forgery;
use message::{Message, prefix};
use params::Params;
pub(super) use ring::RING;
use sets::{Edition, Published, SETS, Set};

/// One parameter set in one revision.
struct MlDsa {
    set: &'static Set,
    params: Params,
    revision: Revision,
}

fn all() -> impl Iterator<Item = MlDsa> {
    SETS.iter().flat_map(|set| Edition::ALL.map(|edition| MlDsa::new(set, edition)))
}

pub(super) fn models() -> super::Models {
    all().map(|model| Box::new(model) as Box<dyn Algorithm>).collect()
}

/// Makes a verification whose result depends on one check alone, for tests of other verifiers.
/// It returns `None` if `scheme` is none of this folder's, or if `seed` leads to no such signature.
pub fn forge(scheme: Scheme, seed: &[u8], message: &[u8], forgery: Forgery) -> Option<Request> {
    let model = all().find(|model| model.revision.scheme == Some(scheme))?;
    model.params.forged_verification(seed, message, Framing::standard(scheme), forgery)
}

impl MlDsa {
    fn new(set: &'static Set, edition: Edition) -> Self {
        let params = Params::new(set, edition);
        let mut shape = match edition {
            Edition::Final | Edition::Draft => *set.standard.scheme.shape(),
            Edition::Round3 | Edition::Dilithium30 => *set.round_3.scheme.shape(),
        };
        // Only the final standard puts a prefix before the message.
        shape.has_contexts = edition == Edition::Final;
        if edition == Edition::Dilithium30 {
            shape.secret_key = params.secret_key_parts();
            shape.coin_draws = &[48];
        }
        let revision = Revision {
            name: edition.name(),
            newest: set.standard.scheme,
            scheme: set.published(edition).map(|published| published.scheme),
            shape,
        };
        Self { set, params, revision }
    }

    fn published(&self) -> Option<&'static Published> {
        self.set.published(self.params.edition)
    }
}

impl Algorithm for MlDsa {
    fn revision(&self) -> &Revision {
        &self.revision
    }

    fn answer(&self, request: &Request, _: &dyn Units, trace: &mut Trace) -> Result<Reply, Error> {
        let result = match request {
            Request::Keygen { seed } => {
                let (pk, sk) = self.params.generate_keys(seed, trace);
                Ok(Reply::Keys { pk: pk.into(), sk: sk.into() })
            }
            Request::Sign { sk, message, framing, rnd } => {
                let framed = Message { prefix: prefix(framing)?, body: message };
                let signature = self.params.sign(sk, framed, rnd.as_deref(), trace);
                signature
                    .map(|signature| Reply::Signed { sm: Bytes::concat(&[&signature, message]) })
            }
            Request::Verify { pk, sm, framing } => {
                let message = self.params.open(pk, prefix(framing)?, sm, trace);
                message.map(|message| Reply::Opened { m: message.into() })
            }
            _ => return Err(no_such_operation(request)),
        };
        Ok(result.unwrap_or_else(Reply::Refused))
    }

    fn is_key_pair(&self, pk: &[u8], sk: &[u8]) -> bool {
        self.params.public_key_of(sk).as_deref() == Some(pk)
    }

    fn resembles_output(&self, bytes: &[u8]) -> bool {
        self.params.ends_in_hints(bytes)
    }

    fn official_file(&self) -> Option<OfficialFile> {
        Some(OfficialFile { title: self.set.title, sha256: self.published()?.sha256 })
    }

    fn add_checks(&self, list: &mut Checks) -> Result<(), Error> {
        match self.published() {
            Some(published) => checks::add(self, &self.params, published, list),
            None => Ok(()),
        }
    }

    fn secrets(&self, op: Op, limits: &Limits, seed: u64) -> Result<Vec<Secret<Request>>, Error> {
        secrets::of(self, op, limits, seed)
    }

    fn mistaken_inputs(&self, request: &Request, unhashed: Option<&[u8]>) -> Vec<Mistake<Request>> {
        framings::mistaken_inputs(&self.params, request, unhashed)
    }

    fn mistaken_models(&self) -> Vec<Mistake<Box<dyn Algorithm>>> {
        let with_slip = |(slip, description)| {
            let params = Params { slip: Some(slip), ..self.params };
            let model: Box<dyn Algorithm> = Box::new(Self { params, ..*self });
            Mistake::new(description, model)
        };
        mistakes::SLIPS.into_iter().map(with_slip).collect()
    }

    fn symptom(&self, evidence: &Evidence<'_>) -> Option<Symptom> {
        mistakes::symptom(self, &self.params, evidence)
    }

    /// BitPack stores the distance from a bound (Algorithm 17).
    fn unpacked_coefficient(&self, part: &str, packed: u32) -> i64 {
        let bound = match part.split('[').next() {
            Some("s1" | "s2") => self.params.eta,
            Some("t0") => keys::T0_BOUND,
            Some("z") => self.params.gamma1,
            _ => return packed.into(),
        };
        i64::from(bound) - i64::from(packed)
    }

    fn baselines(&self) -> Vec<Baseline> {
        let Some(published) = self.published() else { return Vec::new() };
        Baseline::all_of(published.scheme, published.baselines)
    }
}
