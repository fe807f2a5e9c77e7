//! Writes the response files of NIST's harness.

use std::io::{self, Write};

use pqcha_runtime::{Error, Op, Scheme};
use pqcha_software::Drbg;
use pqcha_software::schemes::algorithm;
use rayon::prelude::*;

use crate::formats::harness::{Inputs, header};
use crate::limits;

/// The message of record n has n + 1 times this many bytes.
const MESSAGE_STEP: usize = 33;

/// This many records are computed side by side.
const CHUNK: usize = 50;

/// The settings of one response file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generator {
    /// The scheme.
    pub scheme: Scheme,
    /// What the outer generator starts from.
    pub entropy: [u8; 48],
    /// The number of records. The published files have 100.
    pub count: usize,
    /// Whether signing draws randomness. The published digests are of deterministic files.
    pub hedged: bool,
}

/// What the outer generator draws for one record.
struct Drawn {
    count: usize,
    seed: [u8; 48],
    /// The message, if the scheme signs.
    message: Option<Vec<u8>>,
}

impl Generator {
    /// Returns the entropy of the published files: the bytes 0 to 47.
    pub fn standard_entropy() -> [u8; 48] {
        std::array::from_fn(|index| index as u8)
    }

    /// Returns the settings that give the published file.
    pub fn new(scheme: Scheme) -> Self {
        Self { scheme, entropy: Self::standard_entropy(), count: 100, hedged: false }
    }

    /// Says why these settings give no usable file, if they do not.
    pub fn objection(&self) -> Option<String> {
        let most = limits::MESSAGE / MESSAGE_STEP;
        if self.count == 0 {
            Some("a file needs at least one record".into())
        } else if self.hedged && !self.signs() {
            Some(format!("{} signs nothing, so it cannot be hedged", self.scheme))
        } else if self.count > most && self.signs() {
            Some(format!("messages grow with each record, and pass the limit after {most} records"))
        } else {
            None
        }
    }

    /// Writes the file, a few records at a time.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.write_counted(out, &|_| ())
    }

    /// Writes the file, and tells `on_written` how many records it has after each one.
    pub fn write_counted(&self, out: &mut dyn Write, on_written: &dyn Fn(usize)) -> io::Result<()> {
        if let Some(objection) = self.objection() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, objection));
        }
        out.write_all(header(algorithm(self.scheme)).as_bytes())?;
        let mut outer = Drbg::new(&self.entropy);
        for first in (0..self.count).step_by(CHUNK) {
            let counts = (first..self.count).take(CHUNK);
            let drawn: Vec<_> = counts.map(|count| self.draw(&mut outer, count)).collect();
            let records: Vec<_> = drawn.into_par_iter().map(|drawn| self.record(drawn)).collect();
            for (index, record) in records.into_iter().enumerate() {
                out.write_all(record.map_err(io::Error::other)?.as_bytes())?;
                on_written(first + index + 1);
            }
        }
        Ok(())
    }

    fn signs(&self) -> bool {
        self.scheme.has(Op::Sign)
    }

    fn draw(&self, outer: &mut Drbg, count: usize) -> Drawn {
        let seed = outer.draw(48);
        let message = self.signs().then(|| outer.draw(MESSAGE_STEP * (count + 1)));
        Drawn { count, seed: std::array::from_fn(|index| seed[index]), message }
    }

    /// Returns the text of one record.
    fn record(&self, drawn: Drawn) -> Result<String, Error> {
        let Drawn { count, seed, message } = drawn;
        let mut text = format!("count = {count}\nseed = {}\n", hex::encode_upper(seed));
        if let Some(message) = &message {
            text += &format!("mlen = {}\nmsg = {}\n", message.len(), hex::encode_upper(message));
        }
        let model = algorithm(self.scheme);
        let inputs = Inputs::draw(model, &seed, self.hedged, message.unwrap_or_default().into());
        for (name, value) in inputs.modelled(model)?.0 {
            if name == "sm" {
                text += &format!("smlen = {}\n", value.len());
            }
            text += &format!("{name} = {}\n", hex::encode_upper(&value));
        }
        Ok(text + "\n")
    }
}
