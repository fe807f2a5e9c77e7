//! A Verilated core in this process: its library, its instances, and their pins.
#![allow(unsafe_code, reason = "the model is C++, and its pins are its own variables")]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use crate::cores::verilator::Built;
use crate::cores::wiring::Bus;
use pqcha_runtime::Error;

use super::conditions::PowerUp;
use super::waveform::Waveform;

type Handle = *mut c_void;

/// Takes the next bytes of a waveform.
type Append = unsafe extern "C" fn(*const c_void, *const u8, usize);

/// # Safety
/// `waveform` points to a live [`Waveform`], and `bytes` to `count` bytes.
unsafe extern "C" fn append(waveform: *const c_void, bytes: *const u8, count: usize) {
    // SAFETY: the caller promises both.
    unsafe { (*waveform.cast::<Waveform>()).append(std::slice::from_raw_parts(bytes, count)) }
}

/// The functions of `shim.cpp`.
pub(super) struct Library {
    pub built: Built,
    create: unsafe extern "C" fn(
        c_int,
        c_int,
        *const c_char,
        Append,
        *const c_void,
        *mut *mut u8,
    ) -> Handle,
    end_reset: unsafe extern "C" fn(Handle),
    evaluate: unsafe extern "C" fn(Handle) -> *const c_char,
    state: unsafe extern "C" fn(Handle, *mut usize) -> *const u8,
    flush: unsafe extern "C" fn(Handle),
    destroy: unsafe extern "C" fn(Handle),
}

impl Library {
    pub fn load(built: Built) -> Result<Self, libloading::Error> {
        // SAFETY: we have built the library, with these signatures. It is never unloaded, because threads
        // that have used it run its destructors when they end.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(&built.library)?));
            Ok(Self {
                built,
                create: *library.get("pqcha_create")?,
                end_reset: *library.get("pqcha_end_reset")?,
                evaluate: *library.get("pqcha_evaluate")?,
                state: *library.get("pqcha_state")?,
                flush: *library.get("pqcha_flush")?,
                destroy: *library.get("pqcha_destroy")?,
            })
        }
    }
}

/// One instance. It stays on the thread that made it, and its [`Pin`]s must not outlive it.
pub(super) struct Model {
    library: Arc<Library>,
    handle: Handle,
    ports: Vec<*mut u8>,
    /// The variables of signals that the core does not have.
    absent: Vec<NonNull<[u64; 8]>>,
    /// The library writes to it until the model is destroyed.
    _waveform: Option<Arc<Waveform>>,
}

impl Model {
    /// It fails if the host has no memory for the core.
    pub fn new(
        library: &Arc<Library>,
        power_up: PowerUp,
        waveform: Option<Arc<Waveform>>,
    ) -> Result<Self, Error> {
        let text = |bytes: &[u8]| CString::new(bytes).unwrap_or_default();
        let folders: Vec<_> =
            library.built.folders.iter().map(|it| it.as_os_str().as_encoded_bytes()).collect();
        let folders = text(&folders.join(&b'\n'));
        let sink = waveform.as_ref().map_or(ptr::null(), Arc::as_ptr).cast();
        // Verilator takes a seed of 0 from the system.
        let (kind, seed) = match power_up {
            PowerUp::Zeros => (0, 1),
            PowerUp::Ones => (1, 1),
            PowerUp::Random(seed) => (2, 1 + c_int::from(seed)),
        };
        let mut ports = vec![ptr::null_mut(); library.built.ports.len()];
        // SAFETY: `folders` outlives the call, the model keeps the waveform alive, and `ports` has room
        // for the list that the library was built with.
        let handle = unsafe {
            (library.create)(kind, seed, folders.as_ptr(), append, sink, ports.as_mut_ptr())
        };
        if handle.is_null() {
            return Err(Error::Device(
                "the host has no memory for a simulation of the core".into(),
            ));
        }
        Ok(Self {
            library: Arc::clone(library),
            handle,
            ports,
            absent: Vec::new(),
            _waveform: waveform,
        })
    }

    pub fn pin(&self, port: usize) -> Pin {
        Pin::new(self.ports[port], self.library.built.ports[port].bits)
    }

    /// A signal of `bus`. One that it lacks stays at `default`.
    pub fn signal(&mut self, bus: &Bus, signal: &str, default: u64) -> Pin {
        bus.signals.get(signal).map_or_else(
            || {
                let variable = NonNull::from(Box::leak(Box::new([default; 8])));
                self.absent.push(variable);
                Pin::new(variable.as_ptr().cast(), 64)
            },
            |&port| Pin::new(self.ports[port], self.library.built.ports[port].bits),
        )
    }

    /// Lets half a cycle pass. The error says what has stopped the simulation.
    #[inline]
    pub fn evaluate(&mut self) -> Result<(), &CStr> {
        // SAFETY: the handle is live, and the message lives as long as the model.
        unsafe {
            let message = (self.library.evaluate)(self.handle);
            if message.is_null() { Ok(()) } else { Err(CStr::from_ptr(message)) }
        }
    }

    /// From now on assertions count.
    pub fn end_reset(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.library.end_reset)(self.handle) }
    }

    /// Brings the waveform's file up to date.
    pub fn flush(&mut self) {
        // SAFETY: the handle is live.
        unsafe { (self.library.flush)(self.handle) }
    }

    /// Every register, memory and wire.
    pub fn state(&self) -> &[u8] {
        let mut bytes = 0;
        // SAFETY: the model's own object, which changes only in `evaluate` and through pins, and nobody
        // sets a pin while holding this. Its padding is memory from C++, with some fixed value.
        unsafe {
            std::slice::from_raw_parts((self.library.state)(self.handle, &raw mut bytes), bytes)
        }
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the handle and the boxes are ours, and are not used again.
        unsafe {
            (self.library.destroy)(self.handle);
            self.absent.iter().for_each(|variable| drop(Box::from_raw(variable.as_ptr())));
        }
    }
}

/// A port's variable. Verilator keeps it in 1, 2, 4 or 8 bytes, or in words of 4, the lowest first.
#[derive(Clone, Copy)]
pub(super) struct Pin {
    at: *mut u8,
    bits: u32,
}

impl Pin {
    fn new(at: *mut u8, bits: u32) -> Self {
        Self { at, bits }
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    /// Bit 0.
    #[inline]
    pub fn is_high(self) -> bool {
        // SAFETY: every variable has a first byte, and the model is live and not being evaluated.
        unsafe { *self.at & 1 == 1 }
    }

    /// For a pin of one bit.
    #[inline]
    pub fn drive(self, level: bool) {
        // SAFETY: as in `is_high`.
        unsafe { *self.at = level.into() }
    }

    /// The lowest 64 bits.
    #[inline]
    pub fn get(self) -> u64 {
        // SAFETY: as in `is_high`; the variable has at least the size that is read.
        let value = unsafe {
            match self.bits {
                ..=8 => self.at.read().into(),
                9..=16 => self.at.cast::<u16>().read().into(),
                17..=32 => self.at.cast::<u32>().read().into(),
                _ => self.at.cast::<u64>().read_unaligned(),
            }
        };
        value & self.mask()
    }

    /// Sets the lowest 64 bits. Verilator counts on the bits above a port's width being 0.
    #[inline]
    pub fn set(self, value: u64) {
        let value = value & self.mask();
        // SAFETY: as in `get`.
        unsafe {
            match self.bits {
                ..=8 => self.at.write(value as u8),
                9..=16 => self.at.cast::<u16>().write(value as u16),
                17..=32 => self.at.cast::<u32>().write(value as u32),
                _ => self.at.cast::<u64>().write_unaligned(value),
            }
        }
    }

    fn mask(self) -> u64 {
        u64::MAX >> 64u32.saturating_sub(self.bits)
    }

    /// Sets every bit to 0.
    pub fn clear(self) {
        self.set(0);
        if self.bits > 64 {
            // SAFETY: as in `is_high`; a wide variable is whole words.
            unsafe { self.at.write_bytes(0, self.bits.div_ceil(32) as usize * 4) }
        }
    }

    /// Sets a data bus from as many bytes as it has.
    #[inline]
    pub fn put(self, bytes: &[u8]) {
        let bytes = &bytes[..self.bits as usize / 8];
        match <[u8; 8]>::try_from(bytes) {
            Ok(word) => self.set(u64::from_le_bytes(word)),
            // SAFETY: as in `is_high`; no more bytes than the variable has.
            Err(_) => unsafe { self.at.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) },
        }
    }

    /// A data bus's bytes, and zeros after them.
    #[inline]
    pub fn take(self) -> [u8; 64] {
        let mut bytes = [0; 64];
        // SAFETY: as in `put`, and no more than `bytes` holds.
        unsafe {
            self.at.copy_to_nonoverlapping(bytes.as_mut_ptr(), (self.bits as usize / 8).min(64))
        };
        bytes
    }
}
