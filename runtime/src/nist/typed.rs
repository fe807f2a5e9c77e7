//! The NIST calls with their sizes in the types: thin wrappers over a [`Backend`].

use crate::{Backend, Bytes, Error, Framing, Reply, Request, Scheme, Secret};

/// A key encapsulation mechanism with keys of `PK` and `SK` bytes and ciphertexts of `CT`.
///
/// A key of another parameter set does not compile:
/// ```compile_fail,E0308
/// # use pqcha_runtime::*;
/// fn send(card: &dyn Backend, public_key: &[u8; 800], coins: &Secret<32>) {
///     let _ = ML_KEM_768.on(card).encapsulate(public_key, coins);
/// }
/// ```
pub trait Kem<const PK: usize, const SK: usize, const CT: usize> {
    /// Returns the public and secret key for `seed`, which is d || z.
    fn generate_keys(&self, seed: &Secret<64>) -> Result<([u8; PK], Secret<SK>), Error>;

    /// Returns a ciphertext and its shared secret. The PE has no random source, so the caller
    /// brings `coins`.
    fn encapsulate(
        &self,
        public_key: &[u8; PK],
        coins: &Secret<32>,
    ) -> Result<([u8; CT], Secret<32>), Error>;

    /// Returns the shared secret. A wrong ciphertext gives an unrelated one.
    fn decapsulate(
        &self,
        secret_key: &Secret<SK>,
        ciphertext: &[u8; CT],
    ) -> Result<Secret<32>, Error>;
}

/// A signature scheme with keys of `PK` and `SK` bytes and signatures of `SIG`.
pub trait Dsa<const PK: usize, const SK: usize, const SIG: usize> {
    /// Returns the public and secret key for `seed`.
    fn generate_keys(&self, seed: &Secret<32>) -> Result<([u8; PK], Secret<SK>), Error>;

    /// Signs `message`: hedged with `rnd` (ML-DSA only), deterministically without.
    fn sign(
        &self,
        secret_key: &Secret<SK>,
        message: &[u8],
        framing: &Framing,
        rnd: Option<&Secret<32>>,
    ) -> Result<[u8; SIG], Error>;

    /// Succeeds for a valid signature, and gives [`Error::Refused`] for any other.
    fn verify(
        &self,
        public_key: &[u8; PK],
        message: &[u8],
        framing: &Framing,
        signature: &[u8; SIG],
    ) -> Result<(), Error>;
}

/// Declares a type that is a scheme of one family, with its three sizes as const parameters.
macro_rules! sized_scheme {
    ($(#[$doc:meta])* $type:ident, $family:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $type<const PK: usize, const SK: usize, const OUT: usize>(Scheme);

        impl<const PK: usize, const SK: usize, const OUT: usize> $type<PK, SK, OUT> {
            /// Returns `scheme` as this type, if it is of this family and has these sizes.
            pub fn of(scheme: Scheme) -> Option<Self> {
                let sizes = (scheme.public_key_bytes(), scheme.secret_key_bytes(), scheme.output_bytes());
                let fits = scheme.family() == crate::Family::$family && sizes == (PK, SK, OUT);
                fits.then_some(Self(scheme))
            }

            /// Returns the scheme's operations, answered by `backend`.
            pub fn on(self, backend: &dyn Backend) -> impl $family<PK, SK, OUT> {
                Bound { scheme: self.0, backend }
            }
        }
    };
}

sized_scheme! {
    /// A KEM with the sizes of its keys and ciphertext in its type.
    KemScheme, Kem
}

sized_scheme! {
    /// A signature scheme with the sizes of its keys and signature in its type.
    DsaScheme, Dsa
}

/// Declares a constant such as `ML_KEM_768` for each row of the table of schemes.
macro_rules! declare_constants {
    ($($variant:ident, $constant:ident: $sized:ident = $shape:expr;)*) => {$(
        #[doc = concat!("[`Scheme::", stringify!($variant), "`] with its sizes.")]
        pub const $constant: $sized<
            { Scheme::$variant.public_key_bytes() },
            { Scheme::$variant.secret_key_bytes() },
            { Scheme::$variant.output_bytes() },
        > = $sized(Scheme::$variant);
    )*};
}

crate::scheme::table::with_all_rows!(declare_constants);

/// A scheme and the backend that answers its calls.
struct Bound<'a> {
    scheme: Scheme,
    backend: &'a dyn Backend,
}

impl Bound<'_> {
    /// Performs `request`, and picks the result out of the reply.
    fn ask<T>(&self, request: Request, pick: impl FnOnce(Reply) -> Option<T>) -> Result<T, Error> {
        match self.backend.perform(self.scheme, &request)? {
            Reply::Refused(refusal) => Err(refusal.into()),
            reply => pick(reply).ok_or_else(|| {
                let scheme = self.scheme;
                let op = request.op();
                Error::Device(format!("the answer to {scheme} {op} does not fit the call"))
            }),
        }
    }

    fn keys<const PK: usize, const SK: usize>(
        &self,
        seed: &[u8],
    ) -> Result<([u8; PK], Secret<SK>), Error> {
        self.ask(Request::Keygen { seed: seed.into() }, |reply| match reply {
            Reply::Keys { pk, sk } => Some(((*pk).try_into().ok()?, Secret::from_bytes(sk)?)),
            _ => None,
        })
    }
}

impl<const PK: usize, const SK: usize, const CT: usize> Kem<PK, SK, CT> for Bound<'_> {
    fn generate_keys(&self, seed: &Secret<64>) -> Result<([u8; PK], Secret<SK>), Error> {
        self.keys(seed.expose())
    }

    fn encapsulate(
        &self,
        pk: &[u8; PK],
        coins: &Secret<32>,
    ) -> Result<([u8; CT], Secret<32>), Error> {
        let request = Request::Encaps { pk: pk.into(), coins: coins.expose().into() };
        self.ask(request, |reply| match reply {
            Reply::Encapsulated { ct, ss } => {
                Some(((*ct).try_into().ok()?, Secret::from_bytes(ss)?))
            }
            _ => None,
        })
    }

    fn decapsulate(&self, sk: &Secret<SK>, ct: &[u8; CT]) -> Result<Secret<32>, Error> {
        self.ask(Request::Decaps { sk: sk.expose().into(), ct: ct.into() }, |reply| match reply {
            Reply::Decapsulated { ss } => Secret::from_bytes(ss),
            _ => None,
        })
    }
}

impl<const PK: usize, const SK: usize, const SIG: usize> Dsa<PK, SK, SIG> for Bound<'_> {
    fn generate_keys(&self, seed: &Secret<32>) -> Result<([u8; PK], Secret<SK>), Error> {
        self.keys(seed.expose())
    }

    fn sign(
        &self,
        sk: &Secret<SK>,
        message: &[u8],
        framing: &Framing,
        rnd: Option<&Secret<32>>,
    ) -> Result<[u8; SIG], Error> {
        let request = Request::Sign {
            sk: sk.expose().into(),
            message: message.into(),
            framing: framing.clone(),
            rnd: rnd.map(|rnd| rnd.expose().into()),
        };
        self.ask(request, |reply| reply.field("sm")?.strip_suffix(message)?.try_into().ok())
    }

    fn verify(
        &self,
        pk: &[u8; PK],
        message: &[u8],
        framing: &Framing,
        signature: &[u8; SIG],
    ) -> Result<(), Error> {
        let sm = Bytes::concat(&[signature, message]);
        let request = Request::Verify { pk: pk.into(), sm, framing: framing.clone() };
        self.ask(request, |reply| (reply.field("m")? == message).then_some(()))
    }
}
