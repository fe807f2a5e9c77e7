//! A Verilated core in this process. Beside the crate's `ports::pins`, all of the simulation's
//! `unsafe` code is in this folder.
//!
//! | Module | Job |
//! |---|---|
//! | `library` | Builds and loads a core's shared library |
//! | this one | Creates, evaluates and destroys one [`Model`] |
//!
//! No pointer into a model leaves it and its [`Pins`]. A pin is only a number, and every read borrows the
//! model and every write borrows it mutably. So the compiler rules out an access after the model is
//! gone, and a write while its [`state`](Model::state) is borrowed.
//!
//! It may use `conditions`, `coverage`, `waveform` and the crate's `cores` and `ports`.
#![allow(unsafe_code, reason = "the model is C++, and its ports are its own variables")]

mod library;
#[cfg(test)]
mod tests;

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{ptr, slice};

use pqcha_runtime::Error;

use super::conditions::PowerUp;
use super::coverage::{Contribution, Coverage};
use super::waveform::Waveform;
use crate::ports::Pins;
pub(super) use library::Library;
use library::{Handle, Shim};

// The values of Verilator's `randReset`.
const RESET_TO_ZEROS: c_int = 0;
const RESET_TO_ONES: c_int = 1;
const RESET_TO_RANDOM: c_int = 2;

/// What a model is given beside its ports.
#[derive(Clone, Default)]
pub(super) struct Attachments {
    /// The one argument that `$value$plusargs` finds, such as `+name=3`. It may be empty.
    pub plusarg: String,
    /// The waveform that the model writes.
    pub waveform: Option<Arc<Waveform>>,
    /// The sum to which the model adds its coverage when it is dropped.
    pub coverage: Option<Arc<Coverage>>,
}

/// One variable of a model that names its signals.
pub(super) struct Variable {
    /// Its scopes and its name, joined by dots. The first scope is a top module or a package.
    pub path: String,
    /// Where it lies in the model's [`state`](Model::state).
    pub bytes: Range<usize>,
}

/// One instance of a Verilated core. It cannot leave the thread that has made it.
pub(super) struct Model {
    shim: Shim,
    handle: Handle,
    /// The core's ports. Their variables live until the model is dropped.
    pins: Pins,
    /// The waveform, kept alive because the library writes to it until the model is destroyed.
    _waveform: Option<Arc<Waveform>>,
    coverage: Option<Contribution>,
}

impl Model {
    /// Powers up a new instance of the core. Fails if the host has no memory for it.
    pub fn new(
        library: &Library,
        power_up: PowerUp,
        attachments: Attachments,
    ) -> Result<Self, Error> {
        let built = library.built();
        let port_bits: Vec<_> = built.ports.iter().map(|port| port.bits).collect();
        let Attachments { plusarg, waveform, coverage } = attachments;
        // SAFETY: a `Library` holds the ports that its shim was compiled with.
        let mut model = unsafe {
            Self::create(library.shim(), &port_bits, &built.folders, power_up, &plusarg, waveform)
        }?;
        model.coverage =
            coverage.and_then(|coverage| coverage.expect_from(power_up, &built.folder));
        Ok(model)
    }

    /// Has `shim` create a model, which looks for its ROM files in `rom_folders`.
    ///
    /// # Safety
    /// `port_bits` must list the width of every port that `shim` was compiled with, in order.
    unsafe fn create(
        shim: Shim,
        port_bits: &[u32],
        rom_folders: &[PathBuf],
        power_up: PowerUp,
        plusarg: &str,
        waveform: Option<Arc<Waveform>>,
    ) -> Result<Self, Error> {
        let folders = one_per_line(rom_folders);
        let plusarg = CString::new(plusarg).unwrap_or_default();
        let sink = waveform.as_ref().map_or(ptr::null(), Arc::as_ptr).cast();
        // The seed is never 0, for which Verilator would take one from the system.
        let (reset, seed) = match power_up {
            PowerUp::Zeros => (RESET_TO_ZEROS, 1),
            PowerUp::Ones => (RESET_TO_ONES, 1),
            PowerUp::Random(seed) => (RESET_TO_RANDOM, 1 + c_int::from(seed)),
        };
        let mut addresses = vec![ptr::null_mut(); port_bits.len()];
        // SAFETY: the strings outlive the call, the model keeps the waveform alive, and `addresses`
        // has room for every port.
        let handle = unsafe {
            (shim.create)(
                reset,
                seed,
                folders.as_ptr(),
                plusarg.as_ptr(),
                append_to_waveform,
                sink,
                addresses.as_mut_ptr(),
            )
        };
        if handle.is_null() {
            let cause = "the host has no memory for a simulation of the core";
            return Err(Error::Device(cause.into()));
        }
        // SAFETY: the shim has given the variable of each port. They live until the model is dropped,
        // and whatever else uses them takes the model, which a borrow of its pins rules out.
        let pins = unsafe { Pins::new(addresses.into_iter().zip(port_bits.iter().copied())) };
        Ok(Self { shim, handle, pins, _waveform: waveform, coverage: None })
    }

    #[inline]
    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    #[inline]
    pub fn pins_mut(&mut self) -> &mut Pins {
        &mut self.pins
    }

    /// Lets the core's logic follow its inputs, with no time passing. The next
    /// [`evaluate`](Self::evaluate) reports what has gone wrong in that.
    pub fn settle(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.shim.settle)(self.handle) }
    }

    /// Lets half a cycle pass. The error says what has stopped the simulation.
    #[inline]
    pub fn evaluate(&mut self) -> Result<(), &CStr> {
        // SAFETY: the handle is live.
        let message = unsafe { (self.shim.evaluate)(self.handle) };
        if message.is_null() {
            return Ok(());
        }
        // SAFETY: the shim's message is a C string that stays as it is until the next call into the
        // model, and the result borrows the model.
        Err(unsafe { CStr::from_ptr(message) })
    }

    /// Tells the model that its reset is over. From then on a failed assertion stops it.
    pub fn end_reset(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.shim.end_reset)(self.handle) }
    }

    /// Brings the waveform's file up to date.
    pub fn flush_waveform(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.shim.flush)(self.handle) }
    }

    /// Begins to sum up the switching activity, for a SAIF file at `path`.
    pub fn open_saif(&mut self, path: &Path, half_cycle_ps: u32) {
        let path = CString::new(path.as_os_str().as_encoded_bytes()).unwrap_or_default();
        let half_cycle_ps = c_int::try_from(half_cycle_ps).unwrap_or(c_int::MAX);
        // SAFETY: the handle is live, and `path` outlives the call.
        unsafe { (self.shim.open_saif)(self.handle, path.as_ptr(), half_cycle_ps) }
    }

    /// Writes the SAIF file that is open.
    pub fn close_saif(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.shim.close_saif)(self.handle) }
    }

    /// Lists the variables that lie in its state. There are none unless its library names its signals.
    pub fn variables(&self) -> Vec<Variable> {
        let mut list: Vec<Variable> = Vec::new();
        // SAFETY: the handle is live, and `list` is what `add_variable` expects, and outlives the call.
        unsafe { (self.shim.variables)(self.handle, add_variable, (&raw mut list).cast()) };
        let state_bytes = self.state().len();
        list.retain(|variable| variable.bytes.end <= state_bytes);
        list
    }

    /// Returns the bytes of every register, memory and wire of the core.
    pub fn state(&self) -> &[u8] {
        let mut bytes = 0;
        // SAFETY: the handle is live.
        let start = unsafe { (self.shim.state)(self.handle, &raw mut bytes) };
        // SAFETY: this is one object of the model. Whatever changes or frees it takes `&mut self`,
        // which the result's borrow rules out. Its padding is memory from C++ with some fixed value.
        unsafe { slice::from_raw_parts(start, bytes) }
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        if let Some(coverage) = self.coverage.take() {
            coverage.add(|path| {
                let path = CString::new(path.as_os_str().as_encoded_bytes()).unwrap_or_default();
                // SAFETY: the handle is live, and `path` outlives the call.
                unsafe { (self.shim.write_coverage)(self.handle, path.as_ptr()) }
            });
        }
        // SAFETY: the handle is live, and neither it nor a variable is used again.
        unsafe { (self.shim.destroy)(self.handle) }
    }
}

/// Joins `folders` into the text that the shim takes.
fn one_per_line(folders: &[PathBuf]) -> CString {
    let lines: Vec<_> = folders.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect();
    CString::new(lines.join(&b'\n')).unwrap_or_default()
}

/// Adds one variable from the shim to a list.
///
/// # Safety
/// `list` must point to a `Vec<Variable>` that nothing else uses, and `scope` and `name` to C strings.
unsafe extern "C" fn add_variable(
    list: *mut c_void,
    scope: *const c_char,
    name: *const c_char,
    offset: usize,
    bytes: usize,
) {
    // SAFETY: the caller promises the list.
    let list = unsafe { &mut *list.cast::<Vec<Variable>>() };
    // SAFETY: the caller promises two C strings.
    let [scope, name] = [scope, name].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    // The outermost scope is the shim's name for the model. An escaped name stands between a backslash
    // and a space.
    let scope = scope.split_once('.').map_or("", |(_, inner)| inner);
    let path = format!("{scope}.{name}").replace(['\\', ' '], "");
    list.push(Variable { path, bytes: offset..offset.saturating_add(bytes) });
}

/// Passes the next bytes of a waveform from the shim to the file.
///
/// # Safety
/// `waveform` must point to a live [`Waveform`], and `bytes` to `count` bytes.
unsafe extern "C" fn append_to_waveform(waveform: *const c_void, bytes: *const u8, count: usize) {
    // SAFETY: the caller promises a live waveform.
    let waveform = unsafe { &*waveform.cast::<Waveform>() };
    // SAFETY: the caller promises `count` bytes.
    let bytes = unsafe { slice::from_raw_parts(bytes, count) };
    waveform.append(bytes);
}
