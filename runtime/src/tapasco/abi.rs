//! The C functions of libtapasco that pqcha calls. Releases 2024.1 and 2025.12 agree on their signatures.
#![allow(unsafe_code, reason = "loads a C library")]

use std::ffi::{c_char, c_int, c_void};
use std::path::Path;

use super::dlopen;
use super::link::shared_object;
use crate::Error;

/// A pointer to any of the library's opaque objects.
pub(super) type Handle = *mut c_void;

/// The description of one card, as `tapasco_tlkm_devices` writes it.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct RawCardInfo {
    pub id: u32,
    pub vendor: u32,
    pub product: u32,
    pub name: *const c_char,
}

/// Makes three things from one list of functions: the struct `Abi`, their `SYMBOLS`, and `resolve`.
macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// The functions of a loaded library. Each field is the function `tapasco_<field>`.
        #[derive(Clone, Copy)]
        pub(super) struct Abi {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        const SYMBOLS: &[&str] = &[$(concat!("tapasco_", stringify!($name))),*];

        /// Looks up every function in `library`.
        ///
        /// # Safety
        ///
        /// `library` must be libtapasco, and must never be unloaded.
        unsafe fn resolve(library: &libloading::Library) -> Result<Abi, libloading::Error> {
            $(
                let symbol = concat!("tapasco_", stringify!($name));
                // SAFETY: the type is that of tapasco.h, and the caller keeps the code in memory.
                let $name = *unsafe { library.get(symbol.as_bytes()) }?;
            )*
            Ok(Abi { $($name),* })
        }
    };
}

functions! {
    last_error_length() -> c_int;
    last_error_message(*mut c_char, c_int) -> c_int;
    tlkm_new() -> Handle;
    tlkm_destroy(Handle);
    tlkm_device_len(Handle) -> isize;
    tlkm_devices(Handle, *mut RawCardInfo, usize) -> isize;
    tlkm_devices_destroy(*mut RawCardInfo, usize) -> isize;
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

/// A symbol that is new in release 2025.12. `tapasco_version` says 1.0.0 in every release, so only
/// symbols tell releases apart.
const SYMBOL_SINCE_2025: &str = "tapasco_get_nvme_plugin";

fn has_symbol(library: &libloading::Library, symbol: &str) -> bool {
    // SAFETY: the symbol is only looked up, and never used.
    unsafe { library.get::<Handle>(symbol.as_bytes()) }.is_ok()
}

impl Abi {
    /// Loads the library at `path` for the rest of the process. Returns its functions, and its release in words.
    pub fn load(path: &Path) -> Result<(Self, &'static str), Error> {
        let error = |problem: &str| Error::Device(format!("{} {problem}", path.display()));
        let load_error = |cause: String| error(&format!("cannot be loaded: {cause}"));

        let wanted_symbols = [SYMBOLS, &[SYMBOL_SINCE_2025]].concat();
        let object = shared_object(path, &wanted_symbols)?;
        // SAFETY: the user has named or installed this file as libtapasco, whose initialisers only
        // register its plugins.
        let library = unsafe { dlopen::load(&object.path) }.map_err(load_error)?;
        // The library is never unloaded. Its thread-local errors have destructors, whose code must stay.
        let library: &libloading::Library = Box::leak(Box::new(library));

        if !has_symbol(library, "tapasco_tlkm_new") {
            return Err(error("is not libtapasco: it has no `tapasco_tlkm_new`"));
        }
        let missing: Vec<_> =
            SYMBOLS.iter().copied().filter(|symbol| !has_symbol(library, symbol)).collect();
        if !missing.is_empty() {
            return Err(error(&format!(
                "is older than TaPaSCo 2024.1: it lacks {}, without which no wait has a deadline\n  \
                 build the runtime of 2024.1 or later, and set PQCHA_LIBTAPASCO to its library",
                missing.join(" and ")
            )));
        }
        // SAFETY: the library has libtapasco's symbols, and was leaked above.
        let abi = unsafe { resolve(library) }.map_err(|cause| load_error(cause.to_string()))?;
        let is_since_2025 = has_symbol(library, SYMBOL_SINCE_2025);
        let release = if is_since_2025 { "2025.12 or later" } else { "2024.1" };
        Ok((abi, release))
    }

    /// Takes the message of this thread's last failure out of the library.
    pub fn last_error(&self) -> String {
        // SAFETY: the function takes no argument.
        let capacity = unsafe { (self.last_error_length)() }.max(1);
        let mut text = vec![0u8; capacity as usize];
        // SAFETY: the buffer has `capacity` bytes.
        let length = unsafe { (self.last_error_message)(text.as_mut_ptr().cast(), capacity) };
        text.truncate(length.max(0) as usize);
        if text.is_empty() {
            "libtapasco gives no reason".into()
        } else {
            String::from_utf8_lossy(&text).into_owned()
        }
    }

    /// Returns an error that says that `action` has failed, with the library's last message as the cause.
    pub fn failure(&self, action: &str) -> Error {
        Error::Device(format!("libtapasco failed to {action}: {}", self.last_error()))
    }

    /// Fails if `status`, which the library has returned for `action`, is negative.
    pub fn check(&self, status: isize, action: &str) -> Result<(), Error> {
        if status < 0 { Err(self.failure(action)) } else { Ok(()) }
    }
}

/// An object of the library, with the function that destroys it.
pub(super) struct OwnedHandle {
    pub handle: Handle,
    destroy: unsafe extern "C" fn(Handle),
}

// SAFETY: libtapasco's driver, device and memory objects are `Send` and `Sync` inside the library,
// and its own C++ interface shares them between threads.
unsafe impl Send for OwnedHandle {}
// SAFETY: the reason given for `Send` holds for `Sync` too.
unsafe impl Sync for OwnedHandle {}

impl OwnedHandle {
    /// Takes over `handle`. Returns `None` for the null pointer, by which the library reports a failure.
    ///
    /// # Safety
    ///
    /// `handle` must be null, or a new object of the type that `destroy` destroys.
    pub unsafe fn new(handle: Handle, destroy: unsafe extern "C" fn(Handle)) -> Option<Self> {
        if handle.is_null() { None } else { Some(Self { handle, destroy }) }
    }
}

impl Drop for OwnedHandle {
    fn drop(&mut self) {
        // SAFETY: `destroy` fits the object, as `new` demands, and this is the object's only owner.
        unsafe { (self.destroy)(self.handle) }
    }
}
