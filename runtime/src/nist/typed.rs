//! The NIST calls with their sizes in the types: thin wrappers over a [`Backend`].

use crate::{Backend, Bytes, Error, Family, Framing, Reply, Request, Scheme, Secret};

/// A key encapsulation mechanism with keys of `PK` and `SK` bytes and ciphertexts of `CT`.
///
/// `SEED`, `COINS` and `SS` are the bytes of key generation's seed, of an encapsulation's randomness
/// and of the shared secret. Their defaults are those of ML-KEM.
///
/// A key of another parameter set does not compile:
/// ```compile_fail,E0308
/// # use pqcha_runtime::*;
/// fn send(card: &dyn Backend, public_key: &[u8; 800], coins: &Secret<32>) {
///     let _ = ML_KEM_768.on(card).encapsulate(public_key, coins);
/// }
/// ```
pub trait Kem<
    const PK: usize,
    const SK: usize,
    const CT: usize,
    const SEED: usize = 64,
    const COINS: usize = 32,
    const SS: usize = 32,
>
{
    /// Returns the public and secret key for `seed`. In ML-KEM, that is d || z.
    fn generate_keys(&self, seed: &Secret<SEED>) -> Result<([u8; PK], Secret<SK>), Error>;

    /// Returns a ciphertext and its shared secret. The PE has no random source, so the caller
    /// brings `coins`.
    fn encapsulate(
        &self,
        public_key: &[u8; PK],
        coins: &Secret<COINS>,
    ) -> Result<([u8; CT], Secret<SS>), Error>;

    /// Returns the shared secret. A wrong ciphertext gives an unrelated one.
    fn decapsulate(
        &self,
        secret_key: &Secret<SK>,
        ciphertext: &[u8; CT],
    ) -> Result<Secret<SS>, Error>;
}

/// A signature scheme with keys of `PK` and `SK` bytes and signatures of `SIG`.
///
/// `SEED` and `RND` are the bytes of key generation's seed and of a hedged signature's randomness. Their
/// defaults are those of ML-DSA.
pub trait Dsa<
    const PK: usize,
    const SK: usize,
    const SIG: usize,
    const SEED: usize = 32,
    const RND: usize = 32,
>
{
    /// Returns the public and secret key for `seed`.
    fn generate_keys(&self, seed: &Secret<SEED>) -> Result<([u8; PK], Secret<SK>), Error>;

    /// Signs `message`: hedged with `rnd` (ML-DSA only), deterministically without.
    fn sign(
        &self,
        secret_key: &Secret<SK>,
        message: &[u8],
        framing: &Framing,
        rnd: Option<&Secret<RND>>,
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

/// A KEM with its sizes in its type. The parameters are those of [`Kem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KemScheme<
    const PK: usize,
    const SK: usize,
    const CT: usize,
    const SEED: usize = 64,
    const COINS: usize = 32,
    const SS: usize = 32,
>(Scheme);

impl<
    const PK: usize,
    const SK: usize,
    const CT: usize,
    const SEED: usize,
    const COINS: usize,
    const SS: usize,
> KemScheme<PK, SK, CT, SEED, COINS, SS>
{
    /// Returns `scheme` as this type, if it is a KEM and has these sizes.
    pub fn of(scheme: Scheme) -> Option<Self> {
        let fits =
            scheme.family() == Family::Kem && kem_sizes(scheme) == [PK, SK, CT, SEED, COINS, SS];
        fits.then_some(Self(scheme))
    }

    /// Returns the scheme's operations, answered by `backend`.
    pub fn on(self, backend: &dyn Backend) -> impl Kem<PK, SK, CT, SEED, COINS, SS> {
        Bound { scheme: self.0, backend }
    }
}

/// A signature scheme with its sizes in its type. The parameters are those of [`Dsa`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DsaScheme<
    const PK: usize,
    const SK: usize,
    const SIG: usize,
    const SEED: usize = 32,
    const RND: usize = 32,
>(Scheme);

impl<const PK: usize, const SK: usize, const SIG: usize, const SEED: usize, const RND: usize>
    DsaScheme<PK, SK, SIG, SEED, RND>
{
    /// Returns `scheme` as this type, if it is a signature scheme and has these sizes.
    pub fn of(scheme: Scheme) -> Option<Self> {
        let fits = scheme.family() == Family::Dsa && dsa_sizes(scheme) == [PK, SK, SIG, SEED, RND];
        fits.then_some(Self(scheme))
    }

    /// Returns the scheme's operations, answered by `backend`.
    pub fn on(self, backend: &dyn Backend) -> impl Dsa<PK, SK, SIG, SEED, RND> {
        Bound { scheme: self.0, backend }
    }
}

/// Lists the const parameters of a KEM, in their order.
const fn kem_sizes(scheme: Scheme) -> [usize; 6] {
    let shape = scheme.shape();
    [
        shape.public_key.bytes(),
        shape.secret_key.bytes(),
        shape.output.bytes(),
        shape.seed.bytes(),
        shape.coin_bytes(),
        shape.shared_secret_bytes,
    ]
}

/// Lists the const parameters of a signature scheme, in their order.
const fn dsa_sizes(scheme: Scheme) -> [usize; 5] {
    let shape = scheme.shape();
    // A scheme that is not hedged refuses any `rnd`, so its type keeps the default.
    let rnd_bytes = if shape.is_hedged { shape.coin_bytes() } else { 32 };
    [
        shape.public_key.bytes(),
        shape.secret_key.bytes(),
        shape.output.bytes(),
        shape.seed.bytes(),
        rnd_bytes,
    ]
}

/// Spells out the type of the constant for `$scheme`.
macro_rules! sized_type {
    (KemScheme, $scheme:expr) => { sized_type!(KemScheme, kem_sizes($scheme), 0 1 2 3 4 5) };
    (DsaScheme, $scheme:expr) => { sized_type!(DsaScheme, dsa_sizes($scheme), 0 1 2 3 4) };
    ($type:ident, $sizes:expr, $($index:literal)*) => { $type<$({ $sizes[$index] }),*> };
}

/// Declares a constant such as `ML_KEM_768` for each row of the table of schemes.
macro_rules! declare_constants {
    ($($variant:ident, $constant:ident: $sized:ident = $shape:expr;)*) => {$(
        #[doc = concat!("[`Scheme::", stringify!($variant), "`] with its sizes.")]
        pub const $constant: sized_type!($sized, Scheme::$variant) = $sized(Scheme::$variant);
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

impl<
    const PK: usize,
    const SK: usize,
    const CT: usize,
    const SEED: usize,
    const COINS: usize,
    const SS: usize,
> Kem<PK, SK, CT, SEED, COINS, SS> for Bound<'_>
{
    fn generate_keys(&self, seed: &Secret<SEED>) -> Result<([u8; PK], Secret<SK>), Error> {
        self.keys(seed.expose())
    }

    fn encapsulate(
        &self,
        pk: &[u8; PK],
        coins: &Secret<COINS>,
    ) -> Result<([u8; CT], Secret<SS>), Error> {
        let request = Request::Encaps { pk: pk.into(), coins: coins.expose().into() };
        self.ask(request, |reply| match reply {
            Reply::Encapsulated { ct, ss } => {
                Some(((*ct).try_into().ok()?, Secret::from_bytes(ss)?))
            }
            _ => None,
        })
    }

    fn decapsulate(&self, sk: &Secret<SK>, ct: &[u8; CT]) -> Result<Secret<SS>, Error> {
        self.ask(Request::Decaps { sk: sk.expose().into(), ct: ct.into() }, |reply| match reply {
            Reply::Decapsulated { ss } => Secret::from_bytes(ss),
            _ => None,
        })
    }
}

impl<const PK: usize, const SK: usize, const SIG: usize, const SEED: usize, const RND: usize>
    Dsa<PK, SK, SIG, SEED, RND> for Bound<'_>
{
    fn generate_keys(&self, seed: &Secret<SEED>) -> Result<([u8; PK], Secret<SK>), Error> {
        self.keys(seed.expose())
    }

    fn sign(
        &self,
        sk: &Secret<SK>,
        message: &[u8],
        framing: &Framing,
        rnd: Option<&Secret<RND>>,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_fits_a_scheme_only_if_its_random_sizes_do_too() {
        assert_eq!(KemScheme::<800, 1632, 768>::of(Scheme::MlKem512), Some(ML_KEM_512));
        assert_eq!(KemScheme::<800, 1632, 768, 32>::of(Scheme::MlKem512), None);
        assert_eq!(KemScheme::<800, 1632, 768, 64, 48>::of(Scheme::MlKem512), None);
        assert_eq!(DsaScheme::<1312, 2528, 2420>::of(Scheme::Dilithium2), Some(DILITHIUM_2));
        assert_eq!(DsaScheme::<1312, 2560, 2420, 32, 64>::of(Scheme::MlDsa44), None);
    }
}
