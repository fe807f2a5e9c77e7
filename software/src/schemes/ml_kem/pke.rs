//! K-PKE (FIPS 203, section 5).

use super::poly::{compress, decode, decompress, encode, sample_cbd, sample_ntt};
use super::sets::{Edition, Set};
use crate::algorithm::{Trace, Units, Work};
use crate::functions::ring::{from_slots, to_slots};
use crate::functions::{HashFunction, MatrixForm, RingJob};
use crate::primitives::ring_3329::{Poly, dot};

const ETA2: usize = 2;

/// The XOF's bytes for an entry of the matrix: three blocks, which are enough in 99 of 100 cases, and
/// then far more than the 840 to which FIPS 203, appendix B, allows sampling to be bounded.
const XOF_BYTES: [usize; 2] = [504, 1680];

/// Table 2.
pub(super) struct Pke<'a> {
    pub k: usize,
    eta1: usize,
    du: usize,
    dv: usize,
    edition: Edition,
    units: &'a dyn Units,
}

impl<'a> Pke<'a> {
    pub fn new(set: &Set, edition: Edition, units: &'a dyn Units) -> Self {
        let &Set { k, eta1, du, dv, .. } = set;
        Self { k, eta1, du, dv, edition, units }
    }

    /// Computes the function G (equation 4.5).
    pub fn g(&self, parts: &[&[u8]]) -> Vec<u8> {
        self.units.hash_one(HashFunction::Sha3_512, parts, 64)
    }

    /// Algorithm 13. Only the final standard hashes k along with d.
    pub fn generate_keys(&self, d: &[u8], trace: &mut Trace) -> (Vec<u8>, Vec<u8>) {
        let k = self.k;
        let both = match self.edition {
            Edition::Final => self.g(&[d, &[k as u8]]),
            _ => self.g(&[d]),
        };
        let (rho, sigma) = both.split_at(32);
        trace.bytes("rho", rho);
        trace.bytes("sigma", sigma);
        let a_hat = self.matrix(rho, trace);
        let noise = self.noise(self.eta1, sigma, 0..2 * k);
        let (s, e) = noise.split_at(k);
        trace.polys("s", s);
        trace.polys("e", e);
        let both = self.ring(MatrixForm::Keys, [s, e, &a_hat], || {
            let (s_hat, e_hat) = (ntt(s), ntt(e));
            trace.polys("s_hat", &s_hat);
            trace.polys("e_hat", &e_hat);
            let t_hat = a_hat.chunks(k).zip(&e_hat).map(|(row, e)| dot(row, &s_hat) + *e);
            s_hat.iter().copied().chain(t_hat).collect()
        });
        let (s_hat, t_hat) = both.split_at(k);
        trace.polys("t_hat", t_hat);
        ([&encode(t_hat, 12), rho].concat(), encode(s_hat, 12))
    }

    /// Algorithm 14.
    pub fn encrypt(&self, ek: &[u8], m: &[u8], r: &[u8], trace: &mut Trace) -> Vec<u8> {
        let k = self.k;
        let (t_bytes, rho) = ek.split_at(384 * k);
        let t_hat = decode(t_bytes, 12);
        trace.polys("t_hat", &t_hat);
        trace.bytes("rho", rho);
        let a_hat = self.matrix(rho, trace);
        let y = self.noise(self.eta1, r, 0..k);
        let mut addends = self.noise(ETA2, r, k..2 * k + 1);
        trace.polys("y", &y);
        trace.polys("e1", &addends[..k]);
        trace.polys("e2", &addends[k..]);
        let mu = decompress(m, 1);
        addends[k] = addends[k] + mu[0];
        // The rows of A transposed give u, and t gives v.
        let rows: Vec<_> = (0..k * k).map(|n| a_hat[n % k * k + n / k]).chain(t_hat).collect();
        let both = self.ring(MatrixForm::Encrypt, [&y, &addends, &rows], || {
            let y_hat = ntt(&y);
            trace.polys("y_hat", &y_hat);
            rows.chunks(k)
                .zip(&addends)
                .map(|(row, e)| dot(row, &y_hat).inverse_ntt() + *e)
                .collect()
        });
        let (u, v) = both.split_at(k);
        trace.polys("u", u);
        trace.polys("mu", &mu);
        trace.polys("v", v);
        [compress(u, self.du), compress(v, self.dv)].concat()
    }

    /// Algorithm 15.
    pub fn decrypt(&self, dk: &[u8], c: &[u8], trace: &mut Trace) -> Vec<u8> {
        let (c1, c2) = c.split_at(32 * self.du * self.k);
        let (u, v, s_hat) = (decompress(c1, self.du), decompress(c2, self.dv), decode(dk, 12));
        let w = self.ring(MatrixForm::Decrypt, [&u, &v, &s_hat], || {
            vec![v[0] - dot(&s_hat, &ntt(&u)).inverse_ntt()]
        });
        trace.polys("u_prime", &u);
        trace.polys("v_prime", &v);
        trace.polys("s_hat", &s_hat);
        trace.polys("w", &w);
        compress(&w, 1)
    }

    /// The matrix in the NTT domain, row by row.
    fn matrix(&self, rho: &[u8], trace: &mut Trace) -> Vec<Poly> {
        let k = self.k as u8;
        let swapped = self.edition == Edition::DraftTransposed;
        let seed = |n| [rho, &if swapped { [n / k, n % k] } else { [n % k, n / k] }].concat();
        let sample = |stream: &[u8]| self.units.doing(Work::Sampling, || sample_ntt(stream));
        let [usual, most] = XOF_BYTES;
        let streams = self.units.hash_all(HashFunction::Shake128, (0..k * k).map(seed), usual);
        let entry = |(stream, n): (&Vec<u8>, u8)| match sample(stream) {
            (_, taken) if taken == usual => {
                sample(&self.units.hash_all(HashFunction::Shake128, [seed(n)], most).concat())
            }
            sampled => sampled,
        };
        let (a_hat, taken): (Vec<_>, Vec<_>) = streams.iter().zip(0..).map(entry).unzip();
        trace.polys("A_hat", &a_hat);
        trace.count("longest_sampling_bytes", taken.into_iter().max().unwrap_or(0));
        a_hat
    }

    /// Algorithm 8 on PRF_eta(seed, nonce), for each nonce.
    fn noise(&self, eta: usize, seed: &[u8], nonces: std::ops::Range<usize>) -> Vec<Poly> {
        let seeds = nonces.map(|nonce| [seed, &[nonce as u8]].concat());
        let streams = self.units.hash_all(HashFunction::Shake256, seeds, 64 * eta);
        self.units.doing(Work::Sampling, || streams.iter().map(|it| sample_cbd(eta, it)).collect())
    }

    /// What `on_host` computes from a vector, addends and a matrix, unless a unit takes it over.
    fn ring(
        &self,
        form: MatrixForm,
        parts: [&[Poly]; 3],
        on_host: impl FnOnce() -> Vec<Poly>,
    ) -> Vec<Poly> {
        let job = || RingJob::matrix(form, parts[1].len(), self.k, to_slots(&parts.concat()));
        match self.units.ring(&job) {
            Some(bytes) => from_slots(&bytes),
            None => self.units.doing(Work::Ring, on_host),
        }
    }
}

fn ntt(polys: &[Poly]) -> Vec<Poly> {
    polys.iter().map(|poly| poly.ntt()).collect()
}
