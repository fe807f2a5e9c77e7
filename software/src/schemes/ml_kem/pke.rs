//! K-PKE (FIPS 203, section 5).

use super::hashes::Hashes;
use super::poly::{compress, decode, decompress, encode, sample_cbd, sample_ntt};
use super::sets::Set;
use super::variant::{Edition, Slip, Variant};
use crate::algorithm::{Trace, Units, Work};
use crate::functions::ring::{from_slots, to_slots};
use crate::functions::{MatrixForm, RingJob};
use crate::primitives::ring_3329::{Poly, dot};

const ETA2: usize = 2;

/// The XOF's bytes for an entry of the matrix. These three blocks are enough in 99 of 100 cases.
const USUAL_XOF_BYTES: usize = 504;

/// The XOF's bytes in the other cases. That is far more than the 840 to which FIPS 203, appendix B,
/// allows sampling to be bounded.
const MOST_XOF_BYTES: usize = 1680;

/// The parameters of Table 2, and the units that do the hashing and the arithmetic.
pub(super) struct Pke<'a> {
    pub k: usize,
    eta1: usize,
    du: usize,
    dv: usize,
    variant: Variant,
    hashes: Hashes<'a>,
    units: &'a dyn Units,
}

impl<'a> Pke<'a> {
    pub fn new(set: &Set, variant: Variant, units: &'a dyn Units) -> Self {
        let &Set { k, eta1, du, dv, .. } = set;
        Self { k, eta1, du, dv, variant, hashes: variant.hashes(units), units }
    }

    /// Runs K-PKE.KeyGen (Algorithm 13). Returns the encryption key and the decryption key.
    pub fn generate_keys(&self, d: &[u8], trace: &mut Trace) -> (Vec<u8>, Vec<u8>) {
        let k = self.k;
        // Only the final standard hashes k along with d.
        let seeds = match (self.variant.edition, self.variant.slip) {
            (_, Some(Slip::RankBeforeSeed)) => self.hashes.g(&[&[k as u8], d]),
            (Edition::Final, _) => self.hashes.g(&[d, &[k as u8]]),
            _ => self.hashes.g(&[d]),
        };
        let (rho, sigma) = seeds.split_at(32);
        trace.bytes("rho", rho);
        trace.bytes("sigma", sigma);
        let a_hat = self.matrix(rho, trace);
        let noise = self.noise(self.eta1, sigma, 0..2 * k);
        let (s, e) = noise.split_at(k);
        trace.polys("s", s);
        trace.polys("e", e);
        let s_and_t = self.ring(MatrixForm::Keys, [s, e, &a_hat], || {
            let s_hat = ntt(s);
            let e_hat = ntt(e);
            trace.polys("s_hat", &s_hat);
            trace.polys("e_hat", &e_hat);
            let t_hat = a_hat.chunks(k).zip(&e_hat).map(|(row, e)| dot(row, &s_hat) + *e);
            s_hat.iter().copied().chain(t_hat).collect()
        });
        let (s_hat, t_hat) = s_and_t.split_at(k);
        trace.polys("t_hat", t_hat);
        let ek = [&encode(t_hat, 12), rho].concat();
        (ek, encode(s_hat, 12))
    }

    /// Runs K-PKE.Encrypt (Algorithm 14).
    pub fn encrypt(&self, ek: &[u8], m: &[u8], r: &[u8], trace: &mut Trace) -> Vec<u8> {
        let k = self.k;
        let (t_bytes, rho) = ek.split_at(384 * k);
        let t_hat = decode(t_bytes, 12);
        trace.polys("t_hat", &t_hat);
        trace.bytes("rho", rho);
        let a_hat = self.matrix(rho, trace);
        let y = self.noise(self.eta1, r, 0..k);
        // These are e1 and then e2. Each is added to one polynomial of u or v.
        let mut addends = self.noise(ETA2, r, k..2 * k + 1);
        trace.polys("y", &y);
        trace.polys("e1", &addends[..k]);
        trace.polys("e2", &addends[k..]);
        let mu = decompress(m, 1);
        addends[k] = addends[k] + mu[0];
        // The rows of A transposed give u, and t gives v.
        let transposed = (0..k * k).map(|index| a_hat[index % k * k + index / k]);
        let rows: Vec<_> = transposed.chain(t_hat).collect();
        let u_and_v = self.ring(MatrixForm::Encrypt, [&y, &addends, &rows], || {
            let y_hat = ntt(&y);
            trace.polys("y_hat", &y_hat);
            rows.chunks(k)
                .zip(&addends)
                .map(|(row, e)| dot(row, &y_hat).inverse_ntt() + *e)
                .collect()
        });
        let (u, v) = u_and_v.split_at(k);
        trace.polys("u", u);
        trace.polys("mu", &mu);
        trace.polys("v", v);
        [compress(u, self.du), compress(v, self.dv)].concat()
    }

    /// Runs K-PKE.Decrypt (Algorithm 15).
    pub fn decrypt(&self, dk: &[u8], c: &[u8], trace: &mut Trace) -> Vec<u8> {
        let (c1, c2) = c.split_at(32 * self.du * self.k);
        let u = decompress(c1, self.du);
        let v = decompress(c2, self.dv);
        let s_hat = decode(dk, 12);
        let w = self.ring(MatrixForm::Decrypt, [&u, &v, &s_hat], || {
            vec![v[0] - dot(&s_hat, &ntt(&u)).inverse_ntt()]
        });
        trace.polys("u_prime", &u);
        trace.polys("v_prime", &v);
        trace.polys("s_hat", &s_hat);
        trace.polys("w", &w);
        compress(&w, 1)
    }

    /// Samples the matrix in the NTT domain, row by row.
    fn matrix(&self, rho: &[u8], trace: &mut Trace) -> Vec<Poly> {
        let entries = self.k * self.k;
        let seeds = (0..entries).map(|index| self.seed_of_entry(rho, index));
        let streams = self.hashes.xof(seeds, USUAL_XOF_BYTES);
        let sample = |stream: &[u8]| self.units.doing(Work::Sampling, || sample_ntt(stream));

        let mut a_hat = Vec::with_capacity(entries);
        let mut longest = 0;
        for (index, stream) in streams.iter().enumerate() {
            let (mut entry, mut taken) = sample(stream);
            if taken == USUAL_XOF_BYTES {
                let seed = self.seed_of_entry(rho, index);
                let longer = self.hashes.xof([seed], MOST_XOF_BYTES);
                (entry, taken) = sample(&longer[0]);
            }
            a_hat.push(entry);
            longest = longest.max(taken);
        }
        trace.polys("A_hat", &a_hat);
        trace.count("longest_sampling_bytes", longest);
        a_hat
    }

    /// Returns the XOF's input for an entry of the matrix.
    fn seed_of_entry(&self, rho: &[u8], index: usize) -> Vec<u8> {
        let row = (index / self.k) as u8;
        let column = (index % self.k) as u8;
        let indices = if self.variant.is_transposed() { [row, column] } else { [column, row] };
        [rho, &indices].concat()
    }

    /// Samples a polynomial of noise from PRF_eta(seed, nonce), for each nonce.
    fn noise(&self, eta: usize, seed: &[u8], nonces: std::ops::Range<usize>) -> Vec<Poly> {
        let seeds = nonces.map(|nonce| [seed, &[nonce as u8]].concat());
        let streams = self.hashes.prf(seeds, 64 * eta);
        let sample = || streams.iter().map(|stream| sample_cbd(eta, stream)).collect();
        self.units.doing(Work::Sampling, sample)
    }

    /// Does one step of ring arithmetic: on a ring PE if the units have one, or else by `on_host`.
    /// `operands` are the step's vector, its addends and its matrix.
    fn ring(
        &self,
        form: MatrixForm,
        operands: [&[Poly]; 3],
        on_host: impl FnOnce() -> Vec<Poly>,
    ) -> Vec<Poly> {
        let [_, addends, _] = operands;
        let job = || RingJob::matrix(form, addends.len(), self.k, to_slots(&operands.concat()));
        match self.units.ring(&job) {
            Some(bytes) => from_slots(&bytes),
            None => self.units.doing(Work::Ring, on_host),
        }
    }
}

fn ntt(polys: &[Poly]) -> Vec<Poly> {
    polys.iter().map(|poly| poly.ntt()).collect()
}
