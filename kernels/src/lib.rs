//! The HLS kernels of pqcha, compiled for the host.
//!
//! Each processing element (PE) is one C function under `hls/`, described by a `kernel.json` under
//! `pe/`. This crate builds exactly those sources with those flags, and offers each function with
//! the arguments that its registers would carry. The virtual card runs its PEs through it.
//!
//! ```
//! use pqcha_kernels::Argument::Pointer;
//!
//! let keygen = pqcha_kernels::all().iter().find(|k| k.name() == "mlkem768_keygen").unwrap();
//! let (mut pk, mut sk, mut coins) = ([0u64; 1184 / 8], [0u64; 2400 / 8], [7u64; 64 / 8]);
//! let arguments = [&mut pk[..], &mut sk, &mut coins].map(|words| Pointer(words.as_mut_ptr().cast()));
//! // SAFETY: the buffers are distinct, aligned, and of ML-KEM-768's sizes.
//! assert_eq!(unsafe { keygen.call(&arguments) }, 0);
//! assert_eq!(sk[144..292], pk); // the secret key embeds the public one
//! ```

#[allow(unsafe_code)]
mod table;

pub use table::{Argument, Kernel, all};

/// Each file of the kernels, as its path in this crate's folder and its text. For `pqcha export`
/// and the `rtl` device.
#[doc(hidden)]
pub static SOURCES: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/sources.rs"));
