//! The arithmetic that several algorithms share. It uses nothing else of the crate.

pub(crate) mod aes_ctr;
pub(crate) mod bits;
pub(crate) mod drbg;
pub(crate) mod keccak;
pub(crate) mod ring;
pub(crate) mod ring_3329;
pub(crate) mod seeded;
