//! The C functions of libtapasco that are used, with their signatures in 2024.1 and 2025.12.
#![allow(unsafe_code, reason = "loads a C library")]

use std::ffi::{c_char, c_int, c_void};
use std::path::Path;

use super::link::loadable;
use super::loader;
use crate::Error;

/// Any of the library's opaque objects.
pub(super) type Handle = *mut c_void;

/// One entry of `tapasco_tlkm_devices`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct RawInfo {
    pub id: u32,
    pub vendor: u32,
    pub product: u32,
    pub name: *const c_char,
}

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// Each field is the function `tapasco_<field>`.
        #[derive(Clone, Copy)]
        pub(super) struct Abi {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        const SYMBOLS: &[&str] = &[$(concat!("tapasco_", stringify!($name))),*];

        /// # Safety
        ///
        /// `library` must be libtapasco, and must never be unloaded.
        unsafe fn resolve(library: &libloading::Library) -> Result<Abi, libloading::Error> {
            // SAFETY: the types are those of tapasco.h, and the caller keeps the code in memory.
            unsafe { Ok(Abi { $($name: *library.get(concat!("tapasco_", stringify!($name)).as_bytes())?,)* }) }
        }
    };
}

functions! {
    last_error_length() -> c_int;
    last_error_message(*mut c_char, c_int) -> c_int;
    tlkm_new() -> Handle;
    tlkm_destroy(Handle);
    tlkm_device_len(Handle) -> isize;
    tlkm_devices(Handle, *mut RawInfo, usize) -> isize;
    tlkm_devices_destroy(*mut RawInfo, usize) -> isize;
    tlkm_device_alloc(Handle, u32) -> Handle;
    tlkm_device_destroy(Handle);
    device_access(Handle, c_int) -> isize;
    device_design_frequency(Handle) -> f32;
    device_num_pes(Handle, usize) -> isize;
    device_get_pe_id(Handle, *const c_char) -> usize;
    device_try_acquire_pe(Handle, usize, *mut Handle) -> bool;
    get_default_memory(Handle) -> Handle;
    memory_destroy(Handle);
    memory_allocate(Handle, usize) -> u64;
    memory_free(Handle, u64) -> isize;
    memory_copy_to(Handle, *const u8, u64, usize) -> isize;
    memory_copy_from(Handle, u64, *mut u8, usize) -> isize;
    job_param_new() -> Handle;
    job_param_single64(u64, Handle) -> Handle;
    job_start(Handle, *mut Handle) -> isize;
    job_try_release(Handle, *mut u64, bool) -> isize;
    job_release(Handle, *mut u64, bool) -> isize;
}

/// New in 2025.12. `tapasco_version` says 1.0.0 in every release, so only symbols tell them apart.
const SINCE_2025: &str = "tapasco_get_nvme_plugin";

impl Abi {
    /// Loads the library for the rest of the process. Gives its functions, and its release in words.
    pub fn load(path: &Path) -> Result<(Self, &'static str), Error> {
        let object = loadable(path, &[SYMBOLS, &[SINCE_2025]].concat())?;
        let failed = |why: String| Error::Device(format!("{} {why}", path.display()));
        let unloadable = |cause: String| failed(format!("cannot be loaded: {cause}"));
        // SAFETY: the user has named or installed this file as libtapasco, whose initialisers only
        // register its plugins.
        let library = unsafe { loader::load(&object.path) }.map_err(unloadable)?;
        // Its thread-local errors have destructors, which must not outlive their code.
        let library = &*Box::leak(Box::new(library));
        // SAFETY: the symbol is only looked up, never used.
        let has = |symbol: &str| unsafe { library.get::<Handle>(symbol.as_bytes()) }.is_ok();

        let missing: Vec<_> = SYMBOLS.iter().copied().filter(|symbol| !has(symbol)).collect();
        if !has("tapasco_tlkm_new") {
            return Err(failed("is not libtapasco: it has no `tapasco_tlkm_new`".into()));
        } else if !missing.is_empty() {
            return Err(failed(format!(
                "is older than TaPaSCo 2024.1: it lacks {}, without which no wait has a deadline\n  \
                 build the runtime of 2024.1 or later, and set PQCHA_LIBTAPASCO to its library",
                missing.join(" and ")
            )));
        }
        // SAFETY: it has libtapasco's symbols, and was leaked above.
        let abi = unsafe { resolve(library) }.map_err(|error| unloadable(error.to_string()))?;
        Ok((abi, if has(SINCE_2025) { "2025.12 or later" } else { "2024.1" }))
    }

    /// Takes the message of this thread's last failure.
    pub fn last_error(&self) -> String {
        // SAFETY: it takes no argument.
        let room = unsafe { (self.last_error_length)() }.max(1);
        let mut text = vec![0u8; room as usize];
        // SAFETY: the buffer has `room` bytes.
        let length = unsafe { (self.last_error_message)(text.as_mut_ptr().cast(), room) };
        text.truncate(length.max(0) as usize);
        if text.is_empty() {
            "libtapasco gives no reason".into()
        } else {
            String::from_utf8_lossy(&text).into_owned()
        }
    }

    /// The last failure, as that of `action`.
    pub fn failure(&self, action: &str) -> Error {
        Error::Device(format!("libtapasco failed to {action}: {}", self.last_error()))
    }
}

/// An object of the library, with the function that destroys it.
pub(super) struct Owned {
    pub handle: Handle,
    destroy: unsafe extern "C" fn(Handle),
}

// SAFETY: libtapasco's driver, device and memory objects are `Send` and `Sync` inside the library,
// and its own C++ interface shares them between threads.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// `None` for the null pointer, which is how the library fails.
    ///
    /// # Safety
    ///
    /// `handle` must be null, or a new object that `destroy` is for.
    pub unsafe fn new(handle: Handle, destroy: unsafe extern "C" fn(Handle)) -> Option<Self> {
        (!handle.is_null()).then(|| Self { handle, destroy })
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: `new` was given a matching pair, and this is the object's only owner.
        unsafe { (self.destroy)(self.handle) }
    }
}
