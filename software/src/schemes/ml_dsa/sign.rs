//! Signing (FIPS 204, 6.2).

use std::ops::{Add, Sub};

use pqcha_runtime::Refusal;

use super::encode::{pack, pack_hint};
use super::keys::SecretKey;
use super::message::Message;
use super::params::Params;
use super::poly::{
    Poly, each, high_bits, low_bits, make_hint, matrix_times, multiply, norm, pairwise,
};
use super::sample;
use super::sets::Edition;
use crate::algorithm::Trace;
use crate::primitives::keccak::shake256;

/// The counter kappa of the masks has 16 bits.
const KAPPA_VALUES: usize = 1 << 16;

/// What stays the same over the attempts of one signature.
pub(super) struct Signer<'a> {
    params: &'a Params,
    a_hat: Vec<Poly>,
    s1_hat: Vec<Poly>,
    s2_hat: Vec<Poly>,
    t0_hat: Vec<Poly>,
    mu: Vec<u8>,
}

/// The first half of an attempt: the commitment to a mask.
pub(super) struct Commitment {
    y: Vec<Poly>,
    w: Vec<Poly>,
    pub c_tilde: Vec<u8>,
}

/// The second half of an attempt: the answer to the challenge, before any check of it.
pub(super) struct Response {
    c_tilde: Vec<u8>,
    c_hat: Poly,
    pub z: Vec<Poly>,
    /// This is w - c s2.
    r: Vec<Poly>,
    /// The infinity norm of the low bits of `r`.
    r0_norm: u32,
}

impl Params {
    /// Runs ML-DSA.Sign_internal (Algorithm 7). Without `rnd`, the signature is deterministic.
    pub fn sign(
        &self,
        sk: &[u8],
        message: Message<'_>,
        rnd: Option<&[u8]>,
        trace: &mut Trace,
    ) -> Result<Vec<u8>, Refusal> {
        let key = self.decode_secret_key(sk)?;
        let signer = Signer::new(self, &key, message, trace);
        let mask_seed = self.mask_seed(key.signing_seed, rnd, &signer.mu);
        trace.bytes("rho_double_prime", &mask_seed);

        for attempt in 1..=KAPPA_VALUES / self.l {
            let kappa = (attempt - 1) * self.l;
            trace.attempt(Some(attempt));
            let signature = signer.attempt(&mask_seed, kappa, trace);
            trace.attempt(None);
            if let Some(signature) = signature {
                trace.count("attempts", attempt);
                return Ok(signature);
            }
        }
        // The masks would repeat from here on, so signing with this key would never end.
        Err(Refusal::Key)
    }

    /// Tells whether the first attempt of a deterministic signature is accepted.
    pub fn signs_at_once(&self, key: &SecretKey<'_>, message: Message<'_>) -> bool {
        let trace = &mut Trace::off();
        let signer = Signer::new(self, key, message, trace);
        let mask_seed = self.mask_seed(key.signing_seed, None, &signer.mu);
        signer.attempt(&mask_seed, 0, trace).is_some()
    }

    /// Computes rho'' (Algorithm 7, line 7). A randomised Dilithium takes `rnd` as it is.
    fn mask_seed(&self, signing_seed: &[u8], rnd: Option<&[u8]>, mu: &[u8]) -> Vec<u8> {
        match (self.edition, rnd) {
            (Edition::Dilithium30 | Edition::Round3, Some(rnd)) => rnd.to_vec(),
            (Edition::Dilithium30 | Edition::Round3, None) => {
                shake256(&[signing_seed, mu]).bytes(self.mu_bytes)
            }
            (Edition::Draft | Edition::Final, rnd) => {
                shake256(&[signing_seed, rnd.unwrap_or(&[0; 32]), mu]).bytes(self.mu_bytes)
            }
        }
    }
}

impl<'a> Signer<'a> {
    /// Runs Algorithm 7, lines 2 to 6.
    pub fn new(
        params: &'a Params,
        key: &SecretKey<'_>,
        message: Message<'_>,
        trace: &mut Trace,
    ) -> Self {
        let (s1, s2) = key.s.split_at(params.l);
        let signer = Self {
            params,
            a_hat: sample::expand_a(params, key.rho),
            s1_hat: each(s1, Poly::ntt),
            s2_hat: each(s2, Poly::ntt),
            t0_hat: each(&key.t0, Poly::ntt),
            mu: params.mu(key.tr, message),
        };
        trace.polys("s1_hat", &signer.s1_hat);
        trace.polys("s2_hat", &signer.s2_hat);
        trace.polys("t0_hat", &signer.t0_hat);
        trace.polys("A_hat", &signer.a_hat);
        trace.bytes("mu", &signer.mu);
        signer
    }

    /// Makes one attempt, and returns the signature if it is accepted (lines 11 to 33).
    fn attempt(&self, mask_seed: &[u8], kappa: usize, trace: &mut Trace) -> Option<Vec<u8>> {
        let commitment = self.commit(sample::expand_mask(self.params, mask_seed, kappa), trace);
        let response = self.respond(commitment, trace);
        self.finish(norm(&response.z), response, trace)
    }

    /// Commits to the mask `y` (lines 12 to 15).
    pub fn commit(&self, y: Vec<Poly>, trace: &mut Trace) -> Commitment {
        let y_hat = each(&y, Poly::ntt);
        let w = each(&matrix_times(&self.a_hat, &y_hat), Poly::inverse_ntt);
        let w1 = each(&w, |w| high_bits(w, self.params.gamma2));
        let c_tilde = self.params.commitment_hash(&self.mu, &w1);

        trace.polys("y", &y);
        trace.polys("w", &w);
        trace.polys("w1", &w1);
        trace.bytes("c_tilde", &c_tilde);
        Commitment { y, w, c_tilde }
    }

    /// Answers the challenge that `commitment` gives (lines 16 to 21).
    pub fn respond(&self, commitment: Commitment, trace: &mut Trace) -> Response {
        let Commitment { y, w, c_tilde } = commitment;
        let c = sample::in_ball(self.params, &c_tilde);
        let c_hat = c.ntt();
        let z = pairwise(&y, &times(&c_hat, &self.s1_hat), Poly::add);
        let r = pairwise(&w, &times(&c_hat, &self.s2_hat), Poly::sub);
        let r0 = each(&r, |r| low_bits(r, self.params.gamma2));

        trace.polys("c", &[c]);
        trace.polys("z", &z);
        trace.polys("r0", &r0);
        Response { c_tilde, c_hat, z, r, r0_norm: norm(&r0) }
    }

    /// Makes the hints and encodes the signature, or returns `None` if the attempt is rejected (lines
    /// 23 to 33). `z_norm` is the norm of z that counts, which lets a forger leave a coefficient out.
    pub fn finish(&self, z_norm: u32, response: Response, trace: &mut Trace) -> Option<Vec<u8>> {
        let params = self.params;
        let Response { c_tilde, c_hat, z, r, r0_norm } = response;
        trace.count("z_norm", z_norm as usize);
        trace.count("r0_norm", r0_norm as usize);
        if z_norm >= params.z_bound() || r0_norm >= params.gamma2 - params.beta() {
            return None;
        }

        let ct0 = times(&c_hat, &self.t0_hat);
        let hint = pairwise(&ct0, &r, |ct0, r| make_hint(Poly::ZERO - ct0, r + ct0, params.gamma2));
        let ones = hint.iter().flat_map(|row| &row.0).sum::<u32>() as usize;
        trace.polys("ct0", &ct0);
        trace.polys("h", &hint);
        trace.count("hints", ones);
        if norm(&ct0) >= params.gamma2 || ones > params.omega {
            return None;
        }

        let packed_z = pack(&z, params.gamma1, params.z_bits());
        Some([c_tilde, packed_z, pack_hint(params, &hint)].concat())
    }
}

/// Multiplies each polynomial of a vector by the challenge, and brings it back from the NTT domain.
fn times(c_hat: &Poly, vector_hat: &[Poly]) -> Vec<Poly> {
    each(vector_hat, |poly| multiply(c_hat, &poly).inverse_ntt())
}
