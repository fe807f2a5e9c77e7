//! The reference model behind the runtime's [`Backend`] trait.

use pqcha_runtime::{Backend, Error, Reply, Request, Scheme};

use crate::algorithm::KeyPair;
use crate::baselines::BaselineError;
use crate::schemes::algorithm;

/// The reference model, for any scheme.
///
/// ```
/// use pqcha_runtime::{Kem, ML_KEM_512, Secret};
///
/// let model = pqcha_software::Model::default();
/// let (public_key, _) = ML_KEM_512.on(&model).generate_keys(&Secret::new(&[7; 64]))?;
/// assert_eq!(public_key.len(), 800);
/// # Ok::<(), pqcha_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Model {}

impl Backend for Model {
    fn perform(&self, scheme: Scheme, request: &Request) -> Result<Reply, Error> {
        algorithm(scheme).perform(request)
    }
}

impl Model {
    /// Judges a baseline's `reply`, whatever randomness went into it. `keys` is the pair to which
    /// the request's key belongs.
    pub fn judge_baseline(
        scheme: Scheme,
        keys: &KeyPair,
        request: &Request,
        reply: &Reply,
    ) -> Result<(), BaselineError> {
        let model = algorithm(scheme);
        let gives = |request: &Request, reply: &Reply| model.perform(request).as_ref() == Ok(reply);
        let is_right = match (request, reply) {
            (Request::Keygen { .. }, Reply::Keys { pk, sk }) => model.is_key_pair(pk, sk),
            (Request::Encaps { .. }, Reply::Encapsulated { ct, ss }) => {
                let decaps = Request::Decaps { sk: keys.sk.clone(), ct: ct.clone() };
                gives(&decaps, &Reply::Decapsulated { ss: ss.clone() })
            }
            (Request::Sign { message, framing, .. }, Reply::Signed { sm }) => {
                let verify = Request::Verify {
                    pk: keys.pk.clone(),
                    sm: sm.clone(),
                    framing: framing.clone(),
                };
                gives(&verify, &Reply::Opened { m: message.clone() })
            }
            _ => gives(request, reply),
        };
        if is_right {
            return Ok(());
        }
        Err(BaselineError(format!("the model rejects a result of {scheme} {}", request.op())))
    }
}
