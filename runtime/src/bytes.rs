//! Host buffers that wipe themselves and never print their content.

use std::fmt;
use std::ops::{Deref, DerefMut};

use zeroize::Zeroize;

/// A secret of `N` bytes. It is wiped when dropped, hidden from `Debug`, and compared without an early exit.
///
/// The bytes live on the heap, so that moving the secret leaves no copy on the stack.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret<const N: usize>(Bytes);

impl<const N: usize> Secret<N> {
    /// Makes a secret from a copy of `bytes`. The caller must wipe the original.
    pub fn new(bytes: &[u8; N]) -> Self {
        Self(bytes.into())
    }

    /// Makes a secret whose bytes `fill` writes in place. `fill` may be `getrandom::fill`, for example.
    pub fn try_fill<E>(fill: impl FnOnce(&mut [u8]) -> Result<(), E>) -> Result<Self, E> {
        let mut bytes = Bytes::zeroed(N);
        fill(&mut bytes)?;
        Ok(Self(bytes))
    }

    /// Returns the secret's `N` bytes.
    pub fn expose(&self) -> &[u8] {
        &self.0
    }

    /// Takes `bytes` over without a copy, if there are `N` of them.
    pub(crate) fn from_bytes(bytes: Bytes) -> Option<Self> {
        if bytes.len() == N { Some(Self(bytes)) } else { None }
    }
}

impl<const N: usize> fmt::Debug for Secret<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret<{N}>(..)")
    }
}

/// A buffer whose length is known only at run time. Whatever it holds, it is treated like a [`Secret`].
///
/// It cannot grow, so no reallocation leaves a copy behind.
#[derive(Clone, Default, Eq)]
pub struct Bytes(Vec<u8>);

impl Bytes {
    /// Makes a buffer of `len` zero bytes.
    pub fn zeroed(len: usize) -> Self {
        Self(vec![0; len])
    }

    /// Makes a buffer that holds `parts`, one after the other.
    pub fn concat(parts: &[&[u8]]) -> Self {
        Self(parts.concat())
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        // The spare capacity holds what `truncate` has cut off. Each part is wiped as a slice, at the
        // speed of `memset`, because `Vec::zeroize` writes byte by byte.
        self.0.as_mut_slice().zeroize();
        self.0.spare_capacity_mut().zeroize();
    }
}

impl PartialEq for Bytes {
    fn eq(&self, other: &Self) -> bool {
        same_bytes(self, other)
    }
}

/// Says whether `a` and `b` are equal, without stopping at the first difference.
pub(crate) fn same_bytes(a: &[u8], b: &[u8]) -> bool {
    let mut difference = 0;
    for (a_byte, b_byte) in a.iter().zip(b) {
        difference |= a_byte ^ b_byte;
    }
    a.len() == b.len() && std::hint::black_box(difference) == 0
}

impl fmt::Debug for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{} bytes]", self.len())
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl DerefMut for Bytes {
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.to_vec())
    }
}

impl<const N: usize> From<&[u8; N]> for Bytes {
    fn from(bytes: &[u8; N]) -> Self {
        Self(bytes.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_output_shows_no_content() {
        assert_eq!(format!("{:?}", Secret::new(&[171; 4])), "Secret<4>(..)");
        assert_eq!(format!("{:?}", Bytes::from(&[171; 4])), "[4 bytes]");
    }

    #[test]
    fn a_prefix_is_not_equal_to_the_whole() {
        assert_ne!(Bytes::from(&[1, 2]), Bytes::from(&[1, 2, 0]));
        assert_ne!(Bytes::from(&[1, 2]), Bytes::from(&[1, 3]));
        assert_eq!(Bytes::from(&[1, 2]), Bytes::concat(&[&[1], &[2]]));
    }
}
