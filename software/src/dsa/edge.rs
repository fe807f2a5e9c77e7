//! Signatures at the very edge of the bound on z, which no honest signer gives out.

use super::encode::{pack, pack_hint};
use super::params::Q;
use super::poly::{
    Poly, each, high_bits, low_bits, make_hint, matrix_times, multiply, norm, pairwise,
};
use super::{Dsa, Message, sample};
use crate::Trace;

/// Which coefficient of z is extreme, and how.
#[derive(Clone, Copy, Debug)]
pub struct EdgeOfZ {
    /// The last coefficient of the last polynomial, or else the first of the first.
    pub last: bool,
    /// Its sign.
    pub negative: bool,
    /// It is gamma1 - beta, the first value to be refused, or else one less.
    pub beyond: bool,
}

impl Dsa {
    /// A public key and a signature that is right in every respect, except perhaps that one coefficient.
    ///
    /// The key has zeros in that polynomial of s1. So there z equals the mask, which a signer may choose.
    pub fn sign_at_edge(
        &self,
        seed: &[u8],
        message: Message<'_>,
        edge: EdgeOfZ,
    ) -> Option<(Vec<u8>, Vec<u8>)> {
        let (row, column) = if edge.last { (self.l - 1, 255) } else { (0, 0) };
        let (gamma2, bound) = (self.gamma2, self.gamma1 - self.beta());
        let magnitude = bound - u32::from(!edge.beyond);
        let mut s = sample::expand_s(self, seed).0;
        s[row] = Poly::ZERO;
        let (pk, sk) = self.keys_from(seed, seed, &s, &mut Trace::new(false));
        let key = self.decode(&sk).ok()?;
        let (a, mu) = (sample::expand_a(self, seed), self.mu(key.tr, message));

        let signature = (0..1000).find_map(|attempt| {
            let mut y = sample::expand_mask(self, seed, attempt * self.l);
            y[row].0[column] = if edge.negative { Q - magnitude } else { magnitude };
            let w = each(&matrix_times(&a, &each(&y, Poly::ntt)), Poly::inverse_ntt);
            let c_tilde = self.commit(&mu, &each(&w, |w| high_bits(w, gamma2)));
            let c_hat = sample::in_ball(self, &c_tilde).ntt();
            let times_c = |poly: Poly| multiply(&c_hat, &poly.ntt()).inverse_ntt();
            let z = pairwise(&y, &s, |y, s1| y + times_c(s1));
            let r = pairwise(&w, &s[self.l..], |w, s2| w - times_c(s2));
            let ct0 = each(&key.t0, times_c);
            let hint = pairwise(&ct0, &r, |ct0, r| make_hint(Poly::ZERO - ct0, r + ct0, gamma2));

            let mut others = z.clone();
            others[row].0[column] = 0;
            let fits = norm(&others) < bound
                && norm(&each(&r, |r| low_bits(r, gamma2))) < gamma2 - self.beta()
                && norm(&ct0) < gamma2
                && hint.iter().flat_map(|row| &row.0).sum::<u32>() as usize <= self.omega;
            fits.then(|| {
                [c_tilde, pack(&z, self.gamma1, self.z_bits()), pack_hint(self, &hint)].concat()
            })
        })?;
        Some((pk, signature))
    }
}
