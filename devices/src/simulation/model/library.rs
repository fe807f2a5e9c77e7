//! Builds a core's shared library, and loads the functions that `cores/verilator/shim.cpp` exports.

use std::ffi::{c_char, c_int, c_void};
use std::path::Path;

use crate::cores::BuildError;
use crate::cores::manifest::Manifest;
use crate::cores::verilator::{self, Built, Features, Tools};

/// The shim's pointer to one model.
pub(super) type Handle = *mut c_void;

/// The callback to which the shim gives the next bytes of a waveform.
pub(super) type Append = unsafe extern "C" fn(sink: *const c_void, bytes: *const u8, count: usize);

/// The callback to which the shim gives one variable of a model.
pub(super) type AddVariable = unsafe extern "C" fn(
    list: *mut c_void,
    scope: *const c_char,
    name: *const c_char,
    offset: usize,
    bytes: usize,
);

/// The functions of the shim. `shim.cpp` says what each does.
#[derive(Clone, Copy)]
pub(super) struct Shim {
    pub create: unsafe extern "C" fn(
        power_up: c_int,
        seed: c_int,
        folders: *const c_char,
        plusarg: *const c_char,
        append: Append,
        sink: *const c_void,
        ports: *mut *mut u8,
    ) -> Handle,
    pub end_reset: unsafe extern "C" fn(Handle),
    pub settle: unsafe extern "C" fn(Handle),
    pub evaluate: unsafe extern "C" fn(Handle) -> *const c_char,
    pub state: unsafe extern "C" fn(Handle, bytes: *mut usize) -> *const u8,
    pub variables: unsafe extern "C" fn(Handle, add: AddVariable, list: *mut c_void),
    pub open_saif: unsafe extern "C" fn(Handle, path: *const c_char, half_cycle_ps: c_int),
    pub close_saif: unsafe extern "C" fn(Handle),
    pub flush: unsafe extern "C" fn(Handle),
    pub write_coverage: unsafe extern "C" fn(Handle, path: *const c_char),
    pub destroy: unsafe extern "C" fn(Handle),
}

impl Shim {
    /// Loads the library at `path`. It is never unloaded, because every thread that has used it runs
    /// the library's destructors when it ends.
    ///
    /// # Safety
    /// The library must have been compiled from `shim.cpp`.
    unsafe fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: `shim.cpp` defines these functions with the signatures of our fields. The library
        // is leaked, so the pointers stay valid.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(path)?));
            Ok(Self {
                create: *library.get("pqcha_create")?,
                end_reset: *library.get("pqcha_end_reset")?,
                settle: *library.get("pqcha_settle")?,
                evaluate: *library.get("pqcha_evaluate")?,
                state: *library.get("pqcha_state")?,
                variables: *library.get("pqcha_variables")?,
                open_saif: *library.get("pqcha_open_saif")?,
                close_saif: *library.get("pqcha_close_saif")?,
                flush: *library.get("pqcha_flush")?,
                write_coverage: *library.get("pqcha_write_coverage")?,
                destroy: *library.get("pqcha_destroy")?,
            })
        }
    }
}

/// A Verilated core that is loaded into this process.
///
/// A model trusts the list of ports for the number and the sizes of its variables. So the list
/// comes only from the build that has made the library, and nothing can change it afterwards.
pub(in crate::simulation) struct Library {
    built: Built,
    shim: Shim,
}

impl Library {
    /// Builds the core, unless the cache has it, and loads it. `tell` is told of a build before it
    /// begins.
    pub fn build(
        tools: &Tools,
        manifest: &Manifest,
        features: Features,
        tell: &dyn Fn(&str),
    ) -> Result<Self, BuildError> {
        let built = verilator::build(tools, manifest, features, tell)?;
        // SAFETY: `verilator::build` compiles every library from `shim.cpp`.
        let shim = unsafe { Shim::load(&built.library) }.map_err(|error| {
            BuildError::Tool(format!("{} cannot be loaded: {error}", built.library.display()))
        })?;
        Ok(Self { built, shim })
    }

    /// Returns the core's ports, and what each is for.
    pub fn built(&self) -> &Built {
        &self.built
    }

    pub(super) fn shim(&self) -> Shim {
        self.shim
    }
}
