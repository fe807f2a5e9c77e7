//! The HLS kernels of pqcha, compiled for the host.
//!
//! Each processing element (PE) is one C function under `hls/`, described by a `kernel.json` under
//! `pe/`. This crate builds exactly those sources with those flags, and offers each function with
//! the arguments that its registers would carry. The virtual card runs its PEs through it.
//!
//! ```
//! use pqcha_kernels::Argument::Pointer;
//!
//! let kernels = pqcha_kernels::all();
//! let keygen = kernels.iter().find(|kernel| kernel.name() == "mlkem768_keygen").unwrap();
//!
//! // The buffers are arrays of words, so that they are aligned to 8 bytes.
//! let mut pk = [0u64; 1184 / 8];
//! let mut sk = [0u64; 2400 / 8];
//! let mut coins = [7u64; 64 / 8];
//! let arguments = [
//!     Pointer(pk.as_mut_ptr().cast()),
//!     Pointer(sk.as_mut_ptr().cast()),
//!     Pointer(coins.as_mut_ptr().cast()),
//! ];
//! // SAFETY: the buffers are distinct, aligned, and of ML-KEM-768's sizes.
//! let status = unsafe { keygen.call(&arguments) };
//! assert_eq!(status, 0);
//!
//! // The secret key holds the public key, from byte 1152 on.
//! assert_eq!(sk[1152 / 8..][..pk.len()], pk);
//! ```

#[allow(unsafe_code)]
mod table;

pub use table::{Argument, Kernel, all};

/// The source files of the kernels and of the built-in cores, each as its path and its text.
///
/// A path is relative to this crate's folder, and starts with `hls/`, `pe/`, `rtl/` or `tb/`. With these
/// files a program can synthesise, simulate or export a PE without a checkout of pqcha.
///
/// ```
/// let has_file = |wanted| pqcha_kernels::SOURCES.iter().any(|&(path, _text)| path == wanted);
/// assert!(has_file("pe/kyber2_enc/kernel.json"));
/// assert!(has_file("hls/kem/enc.c"));
/// ```
pub static SOURCES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/sources.rs"));
