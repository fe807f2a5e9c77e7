//! Writes the response files of NIST's harness from the reference model.

use std::io::{self, Write};

use pqcha_runtime::{Family, Scheme};
use pqcha_software::{Model, Revision};
use rayon::prelude::*;

use crate::drbg::Drbg;
use crate::error::Problem;
use crate::harness::{DsaInputs, KemCoins, header};
use crate::limits;

/// The message of record n has n + 1 times this many bytes.
const MESSAGE_STEP: usize = 33;

/// Records that are computed side by side.
const CHUNK: usize = 50;

/// The settings of one response file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generator {
    /// The scheme.
    pub scheme: Scheme,
    /// What the outer generator starts from. The standard is the bytes 0 to 47.
    pub entropy: [u8; 48],
    /// Records. The standard is 100.
    pub count: usize,
    /// Whether signing draws randomness. The published whole-file digests are of deterministic files.
    pub hedged: bool,
}

impl Generator {
    #[doc(hidden)]
    pub fn standard_entropy() -> [u8; 48] {
        std::array::from_fn(|index| index as u8)
    }

    /// The settings that give the published file.
    pub fn new(scheme: Scheme) -> Self {
        Self { scheme, entropy: Self::standard_entropy(), count: 100, hedged: false }
    }

    /// Why these settings give no usable file, if they do not.
    pub fn objection(&self) -> Option<String> {
        let most = limits::MESSAGE / MESSAGE_STEP;
        match self.scheme.family() {
            _ if self.count == 0 => Some("a file needs at least one record".into()),
            Family::Kem if self.hedged => {
                Some(format!("{} signs nothing, so it cannot be hedged", self.scheme))
            }
            Family::Dsa if self.count > most => Some(format!(
                "messages grow with each record, and pass the limit after {most} records"
            )),
            _ => None,
        }
    }

    /// Writes the file, a few records at a time.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(objection) = self.objection() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, objection));
        }
        out.write_all(header(self.scheme).as_bytes())?;
        let mut outer = Drbg::new(&self.entropy);
        for first in (0..self.count).step_by(CHUNK) {
            let mut draw = |count: usize| {
                let seed = outer.draw(48);
                let signs = self.scheme.family() == Family::Dsa;
                let message =
                    if signs { outer.draw(MESSAGE_STEP * (count + 1)) } else { Vec::new() };
                (count, std::array::from_fn(|index| seed[index]), message)
            };
            let drawn: Vec<_> = (first..self.count).take(CHUNK).map(&mut draw).collect();
            let records = drawn
                .into_par_iter()
                .map(|(count, seed, message)| self.record(count, &seed, message));
            for record in records.collect::<Vec<_>>() {
                out.write_all(
                    record.map_err(|problem| io::Error::other(problem.cause))?.as_bytes(),
                )?;
            }
        }
        Ok(())
    }

    fn record(&self, count: usize, seed: &[u8; 48], message: Vec<u8>) -> Result<String, Problem> {
        let (model, revision) = (Model::default(), Revision::of(self.scheme));
        let fields = match self.scheme.family() {
            Family::Kem => {
                let [pk, sk, ct, ss] = KemCoins::draw(seed, revision)
                    .answers(&model, self.scheme)?
                    .map(|v| hex::encode_upper(&*v));
                format!("pk = {pk}\nsk = {sk}\nct = {ct}\nss = {ss}\n")
            }
            Family::Dsa => {
                let (mlen, msg) = (message.len(), hex::encode_upper(&message));
                let inputs = DsaInputs::draw(seed, revision, self.hedged, message.into());
                let [pk, sk, sm] =
                    inputs.answers(&model, self.scheme)?.map(|v| hex::encode_upper(&*v));
                let smlen = sm.len() / 2;
                format!(
                    "mlen = {mlen}\nmsg = {msg}\npk = {pk}\nsk = {sk}\nsmlen = {smlen}\nsm = {sm}\n"
                )
            }
        };
        Ok(format!("count = {count}\nseed = {}\n{fields}\n", hex::encode_upper(seed)))
    }
}
