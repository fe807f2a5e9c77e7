//! Compiles a kernel's C for the host, as a program that runs one job after another.
//!
//! It is a program and no library, so that C which crashes or never returns takes nothing with it.
//!
//! | Module | Job |
//! |---|---|
//! | `function` | Which of our PEs a kernel stands for |
//! | `definition`, `entry` | Finding the top function in the C, and writing the call of it |
//! | `program`, `harness.c` | Compiling the kernel, and the `main` that serves its jobs |
//!
//! This folder may use the kernel's description, and the names, tokens and errors of `cores`.

mod definition;
mod entry;
mod function;
mod program;

pub use definition::FunctionDefinition;
pub use function::describe;
pub use program::{C_COMPILER, HostProgram};
