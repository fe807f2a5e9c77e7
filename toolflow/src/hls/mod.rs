//! From a kernel's C to a folder of Verilog with a manifest, through Bambu or Vitis.
//!
//! A compiler works in the cache, on a copy of the sources, in a folder that is named by all that it
//! sees. This folder may use `tools`, `reports` and `ip`.
//!
//! | Module | Job |
//! |---|---|
//! | `target` | The FPGA and the clock that a kernel is synthesised for |
//! | `kernel`, `catalog`, `selection` | A kernel's sources, the kernels that have names, and those that the user means |
//! | `product` | What a compiler has made |
//! | `bambu`, `prepare`, `wrapper` | Running Bambu, the C that it gets, and the PE around its module |
//! | `vitis` | Running Vitis HLS |
//! | `compiler` | The choice between the two. A new compiler is added here |
//! | `output` | The folder that the user gets |
//! | `synthesis` | One run over some kernels |

mod bambu;
pub(crate) mod catalog;
mod compiler;
pub(crate) mod kernel;
mod output;
mod prepare;
mod product;
mod selection;
mod synthesis;
pub(crate) mod target;
mod vitis;
mod wrapper;

pub use compiler::Compiler;
pub use synthesis::{Results, Synthesis};
pub use target::HlsTarget;
