//! SHAKE128 and SHAKE256 (FIPS 202) as streams of bytes, each over the concatenation of its `parts`.

use shake::{ExtendableOutput, Shake128, Shake256, Update, XofReader};

/// A squeezing sponge that counts what was taken from it.
pub(crate) struct Xof<R> {
    reader: R,
    pub taken: usize,
}

impl<R: XofReader> Xof<R> {
    pub fn array<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.reader.read(&mut bytes);
        self.taken += N;
        bytes
    }

    pub fn bytes(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.reader.read(&mut bytes);
        self.taken += len;
        bytes
    }
}

fn absorb<H: Update + Default>(parts: &[&[u8]]) -> H {
    parts.iter().fold(H::default(), |hash, part| hash.chain(part))
}

pub(crate) fn shake128(parts: &[&[u8]]) -> Xof<shake::Shake128Reader> {
    Xof { reader: absorb::<Shake128>(parts).finalize_xof(), taken: 0 }
}

pub(crate) fn shake256(parts: &[&[u8]]) -> Xof<shake::Shake256Reader> {
    Xof { reader: absorb::<Shake256>(parts).finalize_xof(), taken: 0 }
}
