//! The reference model behind the runtime's [`Backend`] trait.

use pqcha_runtime::{Backend, Bytes, Error, Family, Framing, Reply, Request, Scheme};

use crate::dsa::Dsa;
use crate::kem::{HostAlone, Kem, Units};
use crate::{Forgery, Revision, Trace};

/// The reference model. The default follows the revision of the scheme that it is asked for.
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
pub struct Model {
    revision: Option<Revision>,
}

impl Model {
    /// A model that follows `revision`, and takes only the family and level from a scheme.
    pub fn of(revision: Revision) -> Self {
        Self { revision: Some(revision) }
    }

    /// Like [`Backend::perform`], with every intermediate value.
    pub fn trace(&self, scheme: Scheme, request: &Request) -> Result<(Reply, Trace), Error> {
        let mut trace = Trace::new(true);
        Ok((self.answer(scheme, request, &HostAlone, &mut trace)?, trace))
    }

    /// Like [`Backend::perform`], with parts of a KEM left to `units`.
    #[doc(hidden)]
    pub fn split(
        &self,
        scheme: Scheme,
        request: &Request,
        units: &dyn Units,
    ) -> Result<Reply, Error> {
        self.answer(scheme, request, units, &mut Trace::new(false))
    }

    /// The public key of a signing key, if key generation could have made that key.
    pub fn public_key(scheme: Scheme, sk: &[u8]) -> Option<Bytes> {
        let fits = scheme.family() == Family::Dsa && sk.len() == scheme.secret_key_bytes();
        let (pk, again) =
            fits.then(|| Dsa::new(scheme.level(), Revision::of(scheme)))?.rebuild(sk)?;
        (again == sk).then(|| pk.into())
    }

    /// A verification whose result depends on one check alone. `None` for a KEM.
    pub fn forge(
        scheme: Scheme,
        seed: &[u8; 32],
        message: &[u8],
        forgery: Forgery,
    ) -> Option<Request> {
        let dsa = (scheme.family() == Family::Dsa)
            .then(|| Dsa::new(scheme.level(), Revision::of(scheme)))?;
        let framing = Framing::standard(scheme);
        let (pk, signature) = dsa.forge(seed, (prefix(&framing).ok()?, message), forgery)?;
        Some(Request::Verify { pk: pk.into(), sm: Bytes::concat(&[&signature, message]), framing })
    }

    fn answer(
        &self,
        scheme: Scheme,
        request: &Request,
        units: &dyn Units,
        trace: &mut Trace,
    ) -> Result<Reply, Error> {
        let revision = self.revision.unwrap_or(Revision::of(scheme));
        check(revision, scheme, request)?;
        let kem = || Kem::with(scheme.level(), revision, units);
        let dsa = || Dsa::new(scheme.level(), revision);
        let reply = match request {
            Request::Keygen { seed } => {
                let (pk, sk) = match scheme.family() {
                    Family::Kem => kem().generate_keys(seed, trace),
                    Family::Dsa => dsa().generate_keys(seed, trace),
                };
                Ok(Reply::Keys { pk: pk.into(), sk: sk.into() })
            }
            Request::Encaps { pk, coins } => kem()
                .encapsulate(pk, coins, trace)
                .map(|(ct, ss)| Reply::Encapsulated { ct: ct.into(), ss: ss.into() }),
            Request::Decaps { sk, ct } => {
                kem().decapsulate(sk, ct, trace).map(|ss| Reply::Decapsulated { ss: ss.into() })
            }
            Request::Sign { sk, message, framing, rnd } => dsa()
                .sign(sk, (prefix(framing)?, message), rnd.as_deref(), trace)
                .map(|signature| Reply::Signed { sm: [&signature, &message[..]].concat().into() }),
            Request::Verify { pk, sm, framing } => {
                dsa().open(pk, prefix(framing)?, sm, trace).map(|m| Reply::Opened { m: m.into() })
            }
            _ => return Err(Error::Unsupported(format!("the model has no `{}`", request.op()))),
        };
        Ok(reply.unwrap_or_else(Reply::Refused))
    }
}

impl Backend for Model {
    fn perform(&self, scheme: Scheme, request: &Request) -> Result<Reply, Error> {
        self.split(scheme, request, &HostAlone)
    }
}

/// `None` says that the message is mu.
fn prefix(framing: &Framing) -> Result<Option<&[u8]>, Error> {
    match framing {
        Framing::Prefix(prefix) => Ok(Some(prefix)),
        Framing::Mu => Ok(None),
        _ => Err(Error::Unsupported("the model does not know this framing".into())),
    }
}

/// The algorithms below index freely, so every length is checked here.
fn check(revision: Revision, scheme: Scheme, request: &Request) -> Result<(), Error> {
    let name = revision.name(scheme.family());
    if !Revision::all(scheme.family()).contains(&revision) {
        return Err(Error::Unsupported(format!("{name} is no revision of {scheme}")));
    }
    match (revision, request) {
        (Revision::Dilithium30, Request::Sign { sk, .. }) => {
            let (expected, actual) = (revision.sizes(scheme).0, sk.len());
            let wrong =
                || Error::Length { of: name.into(), argument: "sk".into(), expected, actual };
            if actual == expected { Ok(()) } else { Err(wrong()) }
        }
        (Revision::Dilithium30 | Revision::Round3, _) => {
            request.check(Revision::Round3.scheme(scheme).unwrap_or(scheme))
        }
        _ => request.check(Revision::Final.scheme(scheme).unwrap_or(scheme)),
    }
}
