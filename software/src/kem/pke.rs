//! K-PKE (FIPS 203, section 5).

use super::poly::{Poly, compress, decode, decompress, dot, encode, sample_cbd, sample_ntt};
use crate::hash::sha3_512 as g;
use crate::{Revision, Trace};

const ETA2: usize = 2;

/// Table 2.
pub(super) struct Pke {
    pub k: usize,
    eta1: usize,
    pub du: usize,
    pub dv: usize,
    revision: Revision,
}

impl Pke {
    pub fn new(k: usize, revision: Revision) -> Self {
        let (eta1, du, dv) = match k {
            2 => (3, 10, 4),
            3 => (2, 10, 4),
            _ => (2, 11, 5),
        };
        Self { k, eta1, du, dv, revision }
    }

    /// Algorithm 13. Only the final standard hashes k along with d.
    pub fn generate_keys(&self, d: &[u8], trace: &mut Trace) -> (Vec<u8>, Vec<u8>) {
        let k = self.k;
        let both = if self.revision == Revision::Final { g(&[d, &[k as u8]]) } else { g(&[d]) };
        let (rho, sigma) = both.split_at(32);
        trace.bytes("rho", rho);
        trace.bytes("sigma", sigma);
        let a_hat = self.matrix(rho, trace);
        let s = self.noise(self.eta1, sigma, 0);
        let e = self.noise(self.eta1, sigma, k);
        let (s_hat, e_hat) = (ntt(&s), ntt(&e));
        let t_hat: Vec<_> =
            a_hat.chunks(k).zip(&e_hat).map(|(row, e)| dot(row, &s_hat) + *e).collect();
        for (name, value) in
            [("s", &s), ("e", &e), ("s_hat", &s_hat), ("e_hat", &e_hat), ("t_hat", &t_hat)]
        {
            trace.polys(name, value);
        }
        ([&encode(&t_hat, 12), rho].concat(), encode(&s_hat, 12))
    }

    /// Algorithm 14.
    pub fn encrypt(&self, ek: &[u8], m: &[u8], r: &[u8], trace: &mut Trace) -> Vec<u8> {
        let k = self.k;
        let (t_bytes, rho) = ek.split_at(384 * k);
        let t_hat = decode(t_bytes, 12);
        trace.polys("t_hat", &t_hat);
        trace.bytes("rho", rho);
        let a_hat = self.matrix(rho, trace);
        let y = self.noise(self.eta1, r, 0);
        let e1 = self.noise(ETA2, r, k);
        let e2 = sample_cbd(ETA2, r, 2 * k);
        let y_hat = ntt(&y);
        let column = |j: usize| a_hat[j..].iter().step_by(k);
        let u: Vec<_> = (0..k).map(|j| dot(column(j), &y_hat).inverse_ntt() + e1[j]).collect();
        let mu = decompress(m, 1);
        let v = [dot(&t_hat, &y_hat).inverse_ntt() + e2 + mu[0]];
        let values: [(_, &[Poly]); _] = [
            ("y", &y),
            ("e1", &e1),
            ("e2", &[e2]),
            ("y_hat", &y_hat),
            ("u", &u),
            ("mu", &mu),
            ("v", &v),
        ];
        for (name, value) in values {
            trace.polys(name, value);
        }
        [compress(&u, self.du), compress(&v, self.dv)].concat()
    }

    /// Algorithm 15.
    pub fn decrypt(&self, dk: &[u8], c: &[u8], trace: &mut Trace) -> Vec<u8> {
        let (c1, c2) = c.split_at(32 * self.du * self.k);
        let (u, v, s_hat) = (decompress(c1, self.du), decompress(c2, self.dv), decode(dk, 12));
        let w = [v[0] - dot(&s_hat, &ntt(&u)).inverse_ntt()];
        trace.polys("u_prime", &u);
        trace.polys("v_prime", &v);
        trace.polys("s_hat", &s_hat);
        trace.polys("w", &w);
        compress(&w, 1)
    }

    /// The matrix in the NTT domain, row by row.
    fn matrix(&self, rho: &[u8], trace: &mut Trace) -> Vec<Poly> {
        let k = self.k as u8;
        let swapped = self.revision == Revision::DraftTransposed;
        let entry = |i, j| sample_ntt(rho, if swapped { [i, j] } else { [j, i] });
        let (a_hat, taken): (Vec<_>, Vec<_>) = (0..k * k).map(|n| entry(n / k, n % k)).unzip();
        trace.polys("A_hat", &a_hat);
        trace.count("longest_sampling_bytes", taken.into_iter().max().unwrap_or(0));
        a_hat
    }

    fn noise(&self, eta: usize, seed: &[u8], first_nonce: usize) -> Vec<Poly> {
        (0..self.k).map(|i| sample_cbd(eta, seed, first_nonce + i)).collect()
    }
}

fn ntt(polys: &[Poly]) -> Vec<Poly> {
    polys.iter().map(|poly| poly.ntt()).collect()
}
