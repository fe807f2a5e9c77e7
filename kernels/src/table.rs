//! The table of PEs, through which Rust calls each PE's top function with its exact C signature.

use std::ffi::c_int;

/// What an argument register holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Argument {
    /// The address of a buffer, for an argument passed by reference.
    Pointer(*mut u8),
    /// A number, for an argument passed by value.
    Value(u64),
}

/// One PE, compiled for the host. It keeps no state, so any number of threads may call it at once.
#[derive(Debug, Clone, Copy)]
pub struct Kernel {
    name: &'static str,
    id: u32,
    /// Calls the top function, or returns `None` if the number or the kinds of the arguments are wrong.
    entry: unsafe fn(&[Argument]) -> Option<c_int>,
}

impl Kernel {
    /// Returns the name in the PE's `kernel.json`, such as `kyber2_enc`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Returns the PE's TaPaSCo id.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Runs the PE to its end on this thread, and returns its status. The PE's local memory, at most
    /// 128 KiB, is on the stack.
    ///
    /// # Safety
    ///
    /// Each pointer must be valid for all of its buffer: the size that the scheme fixes, or that
    /// the length arguments imply. Every buffer but `m`, `sm` and `prefix` must be aligned to 8
    /// bytes. No output may overlap another buffer, and during the call nothing else may write an
    /// input or touch an output.
    ///
    /// # Panics
    ///
    /// Panics if the arguments differ in number or kind from those in the PE's `kernel.json`.
    pub unsafe fn call(&self, arguments: &[Argument]) -> i32 {
        // SAFETY: the caller vouches for the buffers, and `entry` checks the rest.
        let status = unsafe { (self.entry)(arguments) };
        status.unwrap_or_else(|| {
            panic!("the arguments for {} are not those of its kernel.json", self.name)
        })
    }
}

/// Returns every PE, in the order of their ids.
pub fn all() -> &'static [Kernel] {
    KERNELS
}

/// Declares a PE's top function, and makes its [`Kernel`]. `build.rs` writes one use of this macro for
/// each `kernel.json`.
macro_rules! kernel {
    ($name:literal, $id:literal, $top:ident $(, $kind:ident($parameter:ident: $type:ty))*) => {{
        unsafe extern "C" {
            fn $top($($parameter: $type),*) -> c_int;
        }
        unsafe fn entry(arguments: &[Argument]) -> Option<c_int> {
            let &[$(Argument::$kind($parameter)),*] = arguments else {
                return None;
            };
            // SAFETY: the signature comes from the kernel.json that the function was compiled
            // from, and the caller of `Kernel::call` vouches for the buffers.
            Some(unsafe { $top($($parameter),*) })
        }
        Kernel { name: $name, id: $id, entry }
    }};
}

static KERNELS: &[Kernel] = &include!(concat!(env!("OUT_DIR"), "/table.rs"));
