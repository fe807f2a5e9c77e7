//! Signatures that are right but for one thing, and that no honest signer gives out. Damaging an
//! honest signature cannot stand in for them: that changes the whole challenge, which any verifier notices.

use pqcha_runtime::{Bytes, Framing, Request};

use super::dsa::{Message, prefix};
use super::encode::{pack, pack_hint};
use super::params::Params;
use super::poly::{
    Poly, each, high_bits, low_bits, make_hint, matrix_times, multiply, norm, pairwise,
};
use super::sample;
use super::sets::Q;
use crate::algorithm::Trace;

/// The one thing that is special about a signature.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Forgery {
    /// One coefficient of z is extreme.
    Z {
        /// The last coefficient of the last polynomial, or else the first of the first.
        last: bool,
        /// Its sign.
        negative: bool,
        /// It is gamma1 - beta, the first value to be refused, or else one less, which is valid.
        beyond: bool,
    },
    /// c_tilde differs from what the verifier computes in this bit alone.
    Challenge(usize),
}

impl Params {
    /// Makes the verification of a forged signature of `message`, under a key that `seed` gives.
    pub fn forged_verification(
        &self,
        seed: &[u8],
        message: &[u8],
        framing: Framing,
        forgery: Forgery,
    ) -> Option<Request> {
        let framed = Message { prefix: prefix(&framing).ok()?, body: message };
        let (pk, signature) = self.forge(seed, framed, forgery)?;
        Some(Request::Verify { pk: pk.into(), sm: Bytes::concat(&[&signature, message]), framing })
    }

    /// A public key and a signature.
    ///
    /// The key has zeros in one polynomial of s1. So there z equals the mask, which a signer may choose.
    fn forge(
        &self,
        seed: &[u8],
        message: Message<'_>,
        forgery: Forgery,
    ) -> Option<(Vec<u8>, Vec<u8>)> {
        let (gamma2, bound) = (self.gamma2, self.gamma1 - self.beta());
        let ((row, column), chosen) = match forgery {
            Forgery::Z { last, negative, beyond } => {
                let magnitude = bound - u32::from(!beyond);
                (
                    if last { (self.l - 1, 255) } else { (0, 0) },
                    if negative { Q - magnitude } else { magnitude },
                )
            }
            Forgery::Challenge(_) => ((0, 0), 0),
        };
        let mut s = sample::expand_s(self, seed).0;
        s[row] = Poly::ZERO;
        let (pk, sk) = self.keys_from(seed, seed, &s, &mut Trace::off());
        let key = self.decode(&sk).ok()?;
        let (a, mu) = (sample::expand_a(self, seed), self.mu(key.tr, message));

        let signature = (0..1000).find_map(|attempt| {
            let mut y = sample::expand_mask(self, seed, attempt * self.l);
            y[row].0[column] = chosen;
            let w = each(&matrix_times(&a, &each(&y, Poly::ntt)), Poly::inverse_ntt);
            let mut c_tilde = self.commit(&mu, &each(&w, |w| high_bits(w, gamma2)));
            if let Forgery::Challenge(bit) = forgery {
                *c_tilde.get_mut(bit / 8)? ^= 1 << (bit % 8);
            }
            let c_hat = sample::in_ball(self, &c_tilde).ntt();
            let times_c = |poly: Poly| multiply(&c_hat, &poly.ntt()).inverse_ntt();
            let z = pairwise(&y, &s, |y, s1| y + times_c(s1));
            let r = pairwise(&w, &s[self.l..], |w, s2| w - times_c(s2));
            let mut others = z.clone();
            others[row].0[column] = 0;
            if norm(&others) >= bound
                || norm(&each(&r, |r| low_bits(r, gamma2))) >= gamma2 - self.beta()
            {
                return None;
            }
            let ct0 = each(&key.t0, times_c);
            let hint = pairwise(&ct0, &r, |ct0, r| make_hint(Poly::ZERO - ct0, r + ct0, gamma2));
            let fits = norm(&ct0) < gamma2
                && hint.iter().flat_map(|row| &row.0).sum::<u32>() as usize <= self.omega;
            fits.then(|| {
                [c_tilde, pack(&z, self.gamma1, self.z_bits()), pack_hint(self, &hint)].concat()
            })
        })?;
        Some((pk, signature))
    }
}
