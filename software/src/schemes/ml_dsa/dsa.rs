//! ML-DSA's internal algorithms (FIPS 204, section 6), and where Dilithium differs.

use std::ops::{Add, Sub};

use pqcha_runtime::{Error, Framing, Refusal};

use super::encode::{pack, pack_hint, simple_pack, simple_unpack, unpack, unpack_hint};
use super::params::Params;
use super::poly::{
    self, Poly, each, high_bits, low_bits, make_hint, matrix_times, multiply, norm, pairwise,
};
use super::sample;
use super::sets::{D, Edition};
use crate::algorithm::Trace;
use crate::primitives::keccak::shake256 as h;

/// What is signed.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    /// The bytes before the body, which together are M'. With `None`, the body is mu itself.
    pub prefix: Option<&'a [u8]>,
    pub body: &'a [u8],
}

/// Returns the [`Message::prefix`] that `framing` stands for.
pub(super) fn prefix(framing: &Framing) -> Result<Option<&[u8]>, Error> {
    match framing {
        Framing::Prefix(prefix) => Ok(Some(prefix)),
        Framing::Mu => Ok(None),
        _ => Err(Error::Unsupported("the model does not know this framing".into())),
    }
}

pub(super) struct SecretKey<'a> {
    rho: &'a [u8],
    key: &'a [u8],
    pub tr: &'a [u8],
    /// s1 and then s2.
    s: Vec<Poly>,
    pub t0: Vec<Poly>,
}

/// What stays the same over the attempts of one signature. Polynomials are in the NTT domain.
struct Signer {
    a: Vec<Poly>,
    s1: Vec<Poly>,
    s2: Vec<Poly>,
    t0: Vec<Poly>,
    mu: Vec<u8>,
    mask_seed: Vec<u8>,
}

impl Params {
    /// Whether the last bytes of `signature`, which has the right length, are well-formed hints.
    pub fn ends_in_hints(&self, signature: &[u8]) -> bool {
        unpack_hint(self, &signature[signature.len() - self.omega - self.k..]).is_some()
    }

    /// Algorithm 6. Only the final standard hashes k and l along with the seed.
    pub fn generate_keys(&self, xi: &[u8], trace: &mut Trace) -> (Vec<u8>, Vec<u8>) {
        let shape = [self.k as u8, self.l as u8];
        let mut seeds = h(&[xi, if self.edition == Edition::Final { &shape } else { &[] }]);
        let rho = seeds.bytes(32);
        let rho_prime = seeds.bytes(if self.edition == Edition::Dilithium30 { 32 } else { 64 });
        let key = seeds.bytes(32);
        let (s, longest) = sample::expand_s(self, &rho_prime);
        for (name, value) in [("xi", xi), ("rho", &rho), ("rho_prime", &rho_prime), ("K", &key)] {
            trace.bytes(name, value);
        }
        trace.count("longest_sampling_bytes", longest);
        self.keys_from(&rho, &key, &s, trace)
    }

    /// The rest of Algorithm 6, once s1 and s2 (together `s`) are sampled.
    pub fn keys_from(
        &self,
        rho: &[u8],
        key: &[u8],
        s: &[Poly],
        trace: &mut Trace,
    ) -> (Vec<u8>, Vec<u8>) {
        let a_hat = sample::expand_a(self, rho);
        let (s1, s2) = s.split_at(self.l);
        let s1_hat = each(s1, Poly::ntt);
        let t =
            pairwise(&matrix_times(&a_hat, &s1_hat), s2, |product, s2| product.inverse_ntt() + s2);
        let (t1, t0): (Vec<_>, Vec<_>) = t.iter().copied().map(poly::power2round).unzip();
        let pk = [rho, &simple_pack(&t1, 10)].concat();
        let tr = h(&[&pk]).bytes(self.tr_bytes);

        trace.polys("A_hat", &a_hat);
        for (name, value) in
            [("s1", s1), ("s2", s2), ("s1_hat", &s1_hat), ("t", &t), ("t1", &t1), ("t0", &t0)]
        {
            trace.polys(name, value);
        }
        trace.bytes("tr", &tr);
        let (s, t0) = (pack(s, self.eta, self.eta_bits()), pack(&t0, 1 << (D - 1), D));
        (pk, [rho, key, &tr, &s, &t0].concat())
    }

    /// Algorithm 25. It refuses s1 or s2 out of range, for which the standard promises nothing.
    pub fn decode<'a>(&self, sk: &'a [u8]) -> Result<SecretKey<'a>, Refusal> {
        let (rho, rest) = sk.split_at(32);
        let (key, rest) = rest.split_at(32);
        let (tr, rest) = rest.split_at(self.tr_bytes);
        let (s, t0) = rest.split_at(32 * self.eta_bits() * (self.l + self.k));
        let (s, t0) = (unpack(s, self.eta, self.eta_bits()), unpack(t0, 1 << (D - 1), D));
        if norm(&s) <= self.eta { Ok(SecretKey { rho, key, tr, s, t0 }) } else { Err(Refusal::Key) }
    }

    /// Returns the public key of `sk`, if key generation could have made `sk`.
    pub fn public_key_of(&self, sk: &[u8]) -> Option<Vec<u8>> {
        if sk.len() != self.secret_key_parts().bytes() {
            return None;
        }
        let parts = self.decode(sk).ok()?;
        let (pk, rebuilt) = self.keys_from(parts.rho, parts.key, &parts.s, &mut Trace::off());
        (rebuilt == sk).then_some(pk)
    }

    /// Algorithm 7.
    pub fn sign(
        &self,
        sk: &[u8],
        message: Message<'_>,
        rnd: Option<&[u8]>,
        trace: &mut Trace,
    ) -> Result<Vec<u8>, Refusal> {
        let SecretKey { rho, key, tr, s, t0 } = self.decode(sk)?;
        let mu = self.mu(tr, message);
        let mask_seed = match (self.edition, rnd) {
            (Edition::Dilithium30 | Edition::Round3, Some(rnd)) => rnd.to_vec(),
            (Edition::Dilithium30 | Edition::Round3, None) => h(&[key, &mu]).bytes(self.mu_bytes),
            (_, rnd) => h(&[key, rnd.unwrap_or(&[0; 32]), &mu]).bytes(64),
        };
        let signer = Signer {
            a: sample::expand_a(self, rho),
            s1: each(&s[..self.l], Poly::ntt),
            s2: each(&s[self.l..], Poly::ntt),
            t0: each(&t0, Poly::ntt),
            mu,
            mask_seed,
        };
        trace.polys("s1_hat", &signer.s1);
        trace.polys("s2_hat", &signer.s2);
        trace.polys("t0_hat", &signer.t0);
        trace.polys("A_hat", &signer.a);
        trace.bytes("mu", &signer.mu);
        trace.bytes("rho_double_prime", &signer.mask_seed);

        // kappa has 16 bits. A key that uses them all up would loop for ever, and is refused.
        for attempt in 1..=(1 << 16) / self.l {
            trace.attempt(Some(attempt));
            let signature = self.attempt(&signer, (attempt - 1) * self.l, trace);
            trace.attempt(None);
            if let Some(signature) = signature {
                trace.count("attempts", attempt);
                return Ok(signature);
            }
        }
        Err(Refusal::Key)
    }

    /// Algorithm 7, lines 11 to 33.
    fn attempt(&self, signer: &Signer, kappa: usize, trace: &mut Trace) -> Option<Vec<u8>> {
        let (gamma2, beta) = (self.gamma2, self.beta());
        let y = sample::expand_mask(self, &signer.mask_seed, kappa);
        let w = each(&matrix_times(&signer.a, &each(&y, Poly::ntt)), Poly::inverse_ntt);
        let w1 = each(&w, |w| high_bits(w, gamma2));
        let c_tilde = self.commit(&signer.mu, &w1);
        let c = sample::in_ball(self, &c_tilde);
        let c_hat = c.ntt();
        let times_c = |v: &[Poly]| each(v, |poly| multiply(&c_hat, &poly).inverse_ntt());
        let z = pairwise(&y, &times_c(&signer.s1), Poly::add);
        let r = pairwise(&w, &times_c(&signer.s2), Poly::sub);
        let r0 = each(&r, |r| low_bits(r, gamma2));
        for (name, value) in [("y", &y), ("w", &w), ("w1", &w1)] {
            trace.polys(name, value);
        }
        trace.bytes("c_tilde", &c_tilde);
        trace.polys("c", &[c]);
        trace.polys("z", &z);
        trace.polys("r0", &r0);
        trace.count("z_norm", norm(&z) as usize);
        trace.count("r0_norm", norm(&r0) as usize);
        if norm(&z) >= self.gamma1 - beta || norm(&r0) >= gamma2 - beta {
            return None;
        }

        let ct0 = times_c(&signer.t0);
        let hint = pairwise(&ct0, &r, |ct0, r| make_hint(Poly::ZERO - ct0, r + ct0, gamma2));
        let ones = hint.iter().flat_map(|row| &row.0).sum::<u32>() as usize;
        trace.polys("ct0", &ct0);
        trace.polys("h", &hint);
        trace.count("hints", ones);
        (norm(&ct0) < gamma2 && ones <= self.omega).then(|| {
            [c_tilde, pack(&z, self.gamma1, self.z_bits()), pack_hint(self, &hint)].concat()
        })
    }

    /// Algorithm 8 on signature || message. Gives the message.
    pub fn open<'a>(
        &self,
        pk: &[u8],
        prefix: Option<&[u8]>,
        sm: &'a [u8],
        trace: &mut Trace,
    ) -> Result<&'a [u8], Refusal> {
        let (signature, message) =
            sm.split_at_checked(self.signature_bytes()).ok_or(Refusal::Signature)?;
        let (c_tilde, rest) = signature.split_at(self.c_tilde_bytes);
        let (z, hint) = rest.split_at(32 * self.l * self.z_bits());
        let z = unpack(z, self.gamma1, self.z_bits());
        let hint = unpack_hint(self, hint).ok_or(Refusal::Signature)?;
        let (rho, t1) = pk.split_at(32);
        let t1 = simple_unpack(t1, 10);

        let a_hat = sample::expand_a(self, rho);
        let tr = h(&[pk]).bytes(self.tr_bytes);
        let mu = self.mu(&tr, Message { prefix, body: message });
        let c = sample::in_ball(self, c_tilde);
        let c_hat = c.ntt();
        let ct1 = each(&t1, |t1| multiply(&c_hat, &poly::poly(t1.0.map(|x| x << D)).ntt()));
        let az = matrix_times(&a_hat, &each(&z, Poly::ntt));
        let w_approx = pairwise(&az, &ct1, |az, ct1| (az - ct1).inverse_ntt());
        let w1 = pairwise(&hint, &w_approx, |h, w| poly::use_hint(h, w, self.gamma2));
        let again = self.commit(&mu, &w1);

        for (name, value) in [("t1", &t1), ("z", &z), ("h", &hint), ("A_hat", &a_hat)] {
            trace.polys(name, value);
        }
        trace.bytes("tr", &tr);
        trace.bytes("mu", &mu);
        trace.polys("c", &[c]);
        trace.polys("w_approx", &w_approx);
        trace.polys("w1_prime", &w1);
        trace.bytes("c_tilde_prime", &again);
        trace.count("z_norm", norm(&z) as usize);
        let valid = norm(&z) < self.gamma1 - self.beta() && again == c_tilde;
        if valid { Ok(message) } else { Err(Refusal::Signature) }
    }

    /// Computes the message representative mu (Algorithm 7, line 6).
    pub fn mu(&self, tr: &[u8], message: Message<'_>) -> Vec<u8> {
        match message.prefix {
            Some(prefix) => h(&[tr, prefix, message.body]).bytes(self.mu_bytes),
            None => message.body.to_vec(),
        }
    }

    /// The commitment hash of mu and w1Encode(w1) (Algorithm 28).
    pub fn commit(&self, mu: &[u8], w1: &[Poly]) -> Vec<u8> {
        h(&[mu, &simple_pack(w1, self.w1_bits())]).bytes(self.c_tilde_bytes)
    }
}
