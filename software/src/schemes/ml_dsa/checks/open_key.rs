//! A public key whose t1 is zero, under which anyone can sign.
//!
//! The verifier computes w = A z - c t1 2^d. With t1 = 0, the challenge c drops out. So any z and any
//! hints make a signature once c_tilde is the hash of the w1 that they give, and a check can choose
//! them freely. FIPS 204 defines verification for such a key as for any other.

use std::array::from_fn;

use pqcha_runtime::{Bytes, Error, Framing, Request};

use super::super::encode::{pack, pack_hint};
use super::super::keys::T1_BITS;
use super::super::message::{Message, prefix};
use super::super::params::Params;
use super::super::poly::{Poly, each, matrix_times, pairwise, use_hint};
use super::super::sample;
use super::super::sets::Q;
use super::SEED_BYTES;
use crate::algorithm::Checks;
use crate::primitives::keccak::shake256;

/// The message of nearly all its signatures, if the PE takes that length.
const MESSAGE: &[u8] = b"a key without t1";

pub(super) struct OpenKey<'a> {
    pub params: &'a Params,
    pk: Bytes,
    framing: Framing,
    /// The hash of the key.
    tr: Vec<u8>,
    message: Bytes,
    /// The hash of the key and the message.
    mu: Vec<u8>,
    a_hat: Vec<Poly>,
    /// The matrix outside the NTT domain, row by row.
    a: Vec<Poly>,
    /// A random z that is within its range.
    pub usual: Response,
}

/// A vector z, and the w = A z that a verifier computes of it.
#[derive(Clone)]
pub(super) struct Response {
    pub z: Vec<Poly>,
    pub w: Vec<Poly>,
}

impl<'a> OpenKey<'a> {
    pub fn draw(params: &'a Params, framing: Framing, checks: &mut Checks) -> Result<Self, Error> {
        let rho = checks.bytes(SEED_BYTES);
        let pk = Bytes::concat(&[&rho, &vec![0; 32 * T1_BITS * params.k]]);
        let tr = shake256(&[&pk]).bytes(params.tr_bytes);
        let message = checks.fitted_message(MESSAGE);
        let mu = params.mu(&tr, Message { prefix: prefix(&framing)?, body: &message });
        let a_hat = sample::expand_a(params, &rho);
        let a = each(&a_hat, Poly::inverse_ntt);

        let greatest = params.z_bound() as i32 - 1;
        let mut draw = |_| checks.random.below(2 * greatest as usize + 1) as i32 - greatest;
        let z = (0..params.l).map(|_| Poly::from_signed(from_fn(&mut draw))).collect();
        let usual = Response::new(&a_hat, z);
        Ok(Self { params, pk, framing, tr, message, mu, a_hat, a, usual })
    }

    /// Returns the response that has `value` in every coefficient of z.
    pub fn constant_response(&self, value: i32) -> Response {
        Response::new(&self.a_hat, vec![Poly::from_signed([value; 256]); self.params.l])
    }

    /// Returns the entry of the matrix by which polynomial `column` of z enters polynomial `row` of w.
    pub fn entry(&self, row: usize, column: usize) -> &Poly {
        &self.a[row * self.params.l + column]
    }

    /// Returns the usual response with `value` at each of `positions`, which count through all of z.
    pub fn response_with(&self, positions: &[usize], value: i32) -> Response {
        let Response { mut z, mut w } = self.usual.clone();
        let value = value.rem_euclid(Q as i32) as u32;
        for &position in positions {
            let column = position / 256;
            let degree = position % 256;
            let change = Poly::minus(value, z[column].0[degree]);
            z[column].0[degree] = value;
            for (row, w) in w.iter_mut().enumerate() {
                *w = *w + times_monomial(self.entry(row, column), change, degree);
            }
        }
        Response { z, w }
    }

    /// Makes the verification of another valid signature. Its message is another one too, so that the
    /// answer shows which call's input was read.
    pub fn draw_valid(&self, checks: &mut Checks) -> Result<Request, Error> {
        let position = checks.random.below(256 * self.params.l);
        let value = checks.random.below(self.params.z_bound() as usize) as i32;
        let response = self.response_with(&[position], value);
        let body = &checks.bytes(self.message.len());
        let mu = self.params.mu(&self.tr, Message { prefix: prefix(&self.framing)?, body });
        let hint = vec![Poly::ZERO; self.params.k];
        let signature = self.signature(&mu, &response, &hint, &pack_hint(self.params, &hint));
        Ok(self.verification(&signature, body))
    }

    /// Makes the verification of `response` with no hints.
    pub fn verify_without_hints(&self, response: &Response) -> Request {
        self.verify(response, &vec![Poly::ZERO; self.params.k])
    }

    /// Makes the verification of `response` with `hint`.
    pub fn verify(&self, response: &Response, hint: &[Poly]) -> Request {
        self.verify_encoded(response, hint, &pack_hint(self.params, hint))
    }

    /// Makes the verification of a signature that ends in `packed_hint`, and whose challenge is
    /// right for a verifier that decodes that to `hint`.
    pub fn verify_encoded(
        &self,
        response: &Response,
        hint: &[Poly],
        packed_hint: &[u8],
    ) -> Request {
        self.verification(&self.signature(&self.mu, response, hint, packed_hint), &self.message)
    }

    fn signature(
        &self,
        mu: &[u8],
        response: &Response,
        hint: &[Poly],
        packed_hint: &[u8],
    ) -> Bytes {
        let params = self.params;
        let w1 = pairwise(hint, &response.w, |hint, w| use_hint(hint, w, params.gamma2));
        let c_tilde = params.commitment_hash(mu, &w1);
        let packed_z = pack(&response.z, params.gamma1, params.z_bits());
        Bytes::concat(&[&c_tilde, &packed_z, packed_hint])
    }

    fn verification(&self, signature: &[u8], message: &[u8]) -> Request {
        let sm = Bytes::concat(&[signature, message]);
        Request::Verify { pk: self.pk.clone(), sm, framing: self.framing.clone() }
    }
}

impl Response {
    fn new(a_hat: &[Poly], z: Vec<Poly>) -> Self {
        let w = each(&matrix_times(a_hat, &each(&z, Poly::ntt)), Poly::inverse_ntt);
        Self { z, w }
    }
}

/// Multiplies `poly` by `factor` X^`degree`. What passes X^256 comes back negated.
fn times_monomial(poly: &Poly, factor: u32, degree: usize) -> Poly {
    let mut product = poly.0.map(|coefficient| Poly::times(coefficient, factor));
    product.rotate_right(degree);
    for wrapped in &mut product[..degree] {
        *wrapped = Poly::minus(0, *wrapped);
    }
    Poly::new(product)
}
