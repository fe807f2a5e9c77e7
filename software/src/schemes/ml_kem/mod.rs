//! ML-KEM (FIPS 203), its drafts, and round 3 Kyber.
//!
//! | File | What is in it |
//! |---|---|
//! | `variant`, `sets` | The revisions and their known slips; the table of parameter sets |
//! | `hashes`, `poly`, `pke`, `kem` | The model, by the layers of the standard |
//! | `secrets` | The secrets of each operation, and what may show of them |
//! | `ring` | The ring, for the tests of lone blocks |
//! | `checks` | The checks beyond the vectors |
//! | `mistakes` | Known mistakes, and what a wrong answer shows |

mod checks;
mod hashes;
mod kem;
mod mistakes;
mod pke;
mod poly;
mod ring;
mod secrets;
mod sets;
mod variant;

use pqcha_runtime::spec::Limits;
use pqcha_runtime::{Error, Op, Reply, Request};

use crate::algorithm::{
    Algorithm, Checks, Evidence, HostAlone, Mistake, OfficialFile, Randomness, Revision, Symptom,
    Trace, Units, no_such_operation,
};
use crate::baselines::Baseline;
use crate::primitives::bits;
use crate::primitives::ring_3329::Q;
use crate::secrets::Secret;
use kem::Kem;
pub(super) use ring::RING;
use sets::{Published, SETS, Set};
use variant::{Edition, Slip, Variant};

/// One parameter set in one revision.
struct MlKem {
    set: &'static Set,
    variant: Variant,
    revision: Revision,
}

pub(super) fn models() -> super::Models {
    let mut models = super::Models::new();
    for set in &SETS {
        for edition in Edition::ALL {
            let variant = Variant { edition, slip: None };
            models.push(Box::new(MlKem { set, variant, revision: set.revision(edition) }));
        }
    }
    models
}

impl MlKem {
    fn published(&self) -> Option<&'static Published> {
        self.set.published(self.variant.edition)
    }
}

impl Algorithm for MlKem {
    fn revision(&self) -> &Revision {
        &self.revision
    }

    fn answer(
        &self,
        request: &Request,
        units: &dyn Units,
        trace: &mut Trace,
    ) -> Result<Reply, Error> {
        let kem = Kem::new(self.set, self.variant, units);
        let result = match request {
            Request::Keygen { seed } => {
                let (pk, sk) = kem.generate_keys(seed, trace);
                Ok(Reply::Keys { pk: pk.into(), sk: sk.into() })
            }
            Request::Encaps { pk, coins } => kem
                .encapsulate(pk, coins, trace)
                .map(|(ct, ss)| Reply::Encapsulated { ct: ct.into(), ss: ss.into() }),
            Request::Decaps { sk, ct } => {
                kem.decapsulate(sk, ct, trace).map(|ss| Reply::Decapsulated { ss: ss.into() })
            }
            _ => return Err(no_such_operation(request)),
        };
        Ok(result.unwrap_or_else(Reply::Refused))
    }

    fn can_be_cut(&self) -> bool {
        true
    }

    fn is_key_pair(&self, pk: &[u8], sk: &[u8]) -> bool {
        let shape = &self.revision.shape;
        if pk.len() != shape.public_key.bytes() || sk.len() != shape.secret_key.bytes() {
            return false;
        }
        let kem = Kem::new(self.set, self.variant, &HostAlone);
        let Ok((ct, sent)) = kem.encapsulate(pk, &[1; 32], &mut Trace::off()) else {
            return false;
        };
        kem.decapsulate(sk, &ct, &mut Trace::off()) == Ok(sent)
    }

    /// The length alone does not tell: an ML-KEM-1024 public key has that of its ciphertext. But
    /// every key begins with a polynomial of 12-bit coefficients below q, and the bytes of a
    /// ciphertext do so with a chance of (3329 / 4096)^256, which is below 2^-76.
    fn resembles_output(&self, bytes: &[u8]) -> bool {
        let first_polynomial = bits::unpack(bytes, 12).take(1);
        first_polynomial.flatten().any(|coefficient| coefficient >= Q)
    }

    fn official_file(&self) -> Option<OfficialFile> {
        Some(OfficialFile { title: self.set.title, sha256: self.published()?.sha256 })
    }

    fn add_checks(&self, list: &mut Checks) -> Result<(), Error> {
        match self.published() {
            Some(published) => checks::add(self, published, list),
            None => Ok(()),
        }
    }

    fn secrets(&self, op: Op, _: &Limits, seed: u64) -> Result<Vec<Secret<Request>>, Error> {
        secrets::of(self, op, seed)
    }

    fn mistaken_inputs(&self, request: &Request, _: Option<&[u8]>) -> Vec<Mistake<Request>> {
        mistakes::mistaken_inputs(request)
    }

    fn mistaken_models(&self) -> Vec<Mistake<Box<dyn Algorithm>>> {
        let with_slip = |slip: Slip| {
            let variant = Variant { slip: Some(slip), ..self.variant };
            let model: Box<dyn Algorithm> = Box::new(Self { variant, ..*self });
            Mistake::new(slip.description(), model)
        };
        Slip::ALL.into_iter().map(with_slip).collect()
    }

    fn mistaken_draws(&self, seed: &[u8; 48]) -> Vec<Mistake<Randomness>> {
        mistakes::mistaken_draws(seed)
    }

    fn symptom(&self, evidence: &Evidence<'_>) -> Option<Symptom> {
        mistakes::symptom(self, evidence)
    }

    fn baselines(&self) -> Vec<Baseline> {
        let Some(published) = self.published() else { return Vec::new() };
        Baseline::all_of(published.scheme, published.baselines)
    }
}
