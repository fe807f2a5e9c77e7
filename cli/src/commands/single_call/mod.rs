//! The commands that make one NIST call on the user's own keys and messages.
//!
//! | Module | Job |
//! |---|---|
//! | `keygen` | `pqcha keygen` |
//! | `kem` | `pqcha encaps` and `pqcha decaps` |
//! | `dsa` | `pqcha sign` and `pqcha verify` |
//! | `call` | The steps that all five share: reading inputs, making the call, writing outputs |
//! | `outputs` | The kinds of file that they write |
//!
//! It may use `options`, `process` and the library crates.

mod call;
pub mod dsa;
pub mod kem;
pub mod keygen;
pub mod outputs;
