//! Reads and writes the ports of a Verilated core.
//!
//! Every access takes both the address and the width from one table of variables, and stays within
//! that width. The variables are live for as long as the table is.
#![allow(unsafe_code, reason = "the ports are variables of a model in C++")]

use std::cell::Cell;
use std::rc::Rc;
use std::slice;

/// The variable behind a pin.
///
/// Verilator keeps a port of up to 64 bits in an aligned integer of 1, 2, 4 or 8 bytes, and a wider
/// one in words of 4 bytes, the lowest first.
#[derive(Clone, Copy)]
struct Variable {
    address: *mut u8,
    bits: u32,
}

/// The pins of one model of a core.
pub(crate) struct Pins {
    /// The variable of each pin: first the core's ports in order, and then the placeholders.
    variables: Vec<Variable>,
    /// The storage for signals that the core does not have. An `Rc` keeps its address when it moves.
    placeholders: Vec<Rc<Cell<u64>>>,
}

/// The bytes of the widest data bus, which has 512 bits.
pub(crate) const MAX_BUS_BYTES: usize = 64;

/// A port of a model, or a placeholder for a signal that its core does not have.
///
/// It is an index into the model's table of variables. Used on another model, it names one of that
/// model's own variables, or the access panics. It cannot reach any other memory.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pin(usize);

impl Pin {
    /// Names the port at `index` in the core's list of ports.
    pub fn of_port(index: usize) -> Self {
        Self(index)
    }

    /// Returns the index of the port that it names.
    pub fn port(self) -> usize {
        self.0
    }
}

impl Variable {
    /// Returns a mask of the variable's bits among the lowest 64.
    #[inline]
    fn mask(self) -> u64 {
        u64::MAX >> u64::BITS.saturating_sub(self.bits)
    }

    /// Counts the bytes that the variable's bits fill completely.
    #[inline]
    fn whole_bytes(self) -> usize {
        self.bits as usize / 8
    }
}

impl Pins {
    /// Takes the address and the width of each port of a model.
    ///
    /// # Safety
    /// Each must be that of a [`Variable`] that outlives the result. Nothing else may use the
    /// variables while the result is borrowed.
    pub unsafe fn new(ports: impl Iterator<Item = (*mut u8, u32)>) -> Self {
        let variables = ports.map(|(address, bits)| Variable { address, bits }).collect();
        Self { variables, placeholders: Vec::new() }
    }

    /// Adds a pin of 64 bits that is connected to nothing. It holds `value` until it is written.
    pub fn add_placeholder(&mut self, value: u64) -> Pin {
        let storage = Rc::new(Cell::new(value));
        let pin = Pin(self.variables.len());
        self.variables.push(Variable { address: storage.as_ptr().cast(), bits: u64::BITS });
        self.placeholders.push(storage);
        pin
    }

    /// Returns the width of `pin`.
    pub fn bits(&self, pin: Pin) -> u32 {
        self.variable(pin).bits
    }

    /// Reads bit 0 of `pin`.
    #[inline]
    pub fn is_high(&self, pin: Pin) -> bool {
        // SAFETY: the variable is live, and every variable has a first byte.
        let first_byte = unsafe { self.variable(pin).address.read() };
        first_byte & 1 == 1
    }

    /// Sets a pin of one bit.
    #[inline]
    pub fn drive(&mut self, pin: Pin, level: bool) {
        // SAFETY: the variable is live and not borrowed, and every variable has a first byte.
        unsafe { self.variable(pin).address.write(level.into()) }
    }

    /// Reads the lowest 64 bits of `pin`.
    #[inline]
    pub fn get(&self, pin: Pin) -> u64 {
        let variable = self.variable(pin);
        let address = variable.address;
        // SAFETY: the variable is live, and has at least the size that its width selects here. A
        // wide one is aligned only to 4 bytes.
        let value = unsafe {
            match variable.bits {
                ..=8 => address.read().into(),
                9..=16 => address.cast::<u16>().read().into(),
                17..=32 => address.cast::<u32>().read().into(),
                _ => address.cast::<u64>().read_unaligned(),
            }
        };
        value & variable.mask()
    }

    /// Sets the lowest 64 bits of `pin`. It drops the bits of `value` above the pin's width, since
    /// Verilator relies on their being 0.
    #[inline]
    pub fn set(&mut self, pin: Pin, value: u64) {
        let variable = self.variable(pin);
        let address = variable.address;
        let value = value & variable.mask();
        // SAFETY: the variable is live and not borrowed, and has at least the size that its width
        // selects here. A wide one is aligned only to 4 bytes.
        unsafe {
            match variable.bits {
                ..=8 => address.write(value as u8),
                9..=16 => address.cast::<u16>().write(value as u16),
                17..=32 => address.cast::<u32>().write(value as u32),
                _ => address.cast::<u64>().write_unaligned(value),
            }
        }
    }

    /// Sets every bit of `pin` to 0, however wide it is.
    pub fn clear(&mut self, pin: Pin) {
        let Variable { address, bits } = self.variable(pin);
        if bits <= u64::BITS {
            return self.set(pin, 0);
        }
        let words = bits.div_ceil(u32::BITS) as usize;
        // SAFETY: the variable is live and not borrowed, and a wide one consists of whole words.
        unsafe { address.cast::<u32>().write_bytes(0, words) }
    }

    /// Sets a data bus from the first of `bytes`, which must be at least as many as the bus has.
    #[inline]
    pub fn set_bytes(&mut self, pin: Pin, bytes: &[u8]) {
        let variable = self.variable(pin);
        let bytes = &bytes[..variable.whole_bytes()];
        // SAFETY: the variable is live and has at least these bytes. They lie elsewhere, since the
        // model is not borrowed.
        unsafe {
            match <[u8; 8]>::try_from(bytes) {
                // A bus of 64 bits is the usual one, and this spares it a call of `memcpy`.
                Ok(word) => variable.address.cast::<[u8; 8]>().write(word),
                Err(_) => variable.address.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()),
            }
        }
    }

    /// Reads the bytes of a data bus. The rest of the result is zeros.
    #[inline]
    pub fn get_bytes(&self, pin: Pin) -> [u8; MAX_BUS_BYTES] {
        let variable = self.variable(pin);
        let count = variable.whole_bytes().min(MAX_BUS_BYTES);
        let mut bytes = [0; MAX_BUS_BYTES];
        // SAFETY: the variable is live, and both it and `bytes` have at least `count` bytes.
        unsafe { variable.address.copy_to_nonoverlapping(bytes.as_mut_ptr(), count) };
        bytes
    }

    /// Returns the bytes that hold the bits of `pin`, the lowest first.
    pub(super) fn bytes(&self, pin: Pin) -> &[u8] {
        let Variable { address, bits } = self.variable(pin);
        // SAFETY: the variable is live and has at least these bytes, and the result borrows the table.
        unsafe { slice::from_raw_parts(address, bits.div_ceil(8) as usize) }
    }

    /// Returns those bytes for a write, which must leave the bits above the pin's width 0.
    pub(super) fn bytes_mut(&mut self, pin: Pin) -> &mut [u8] {
        let Variable { address, bits } = self.variable(pin);
        // SAFETY: as in `bytes`, and the table is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(address, bits.div_ceil(8) as usize) }
    }

    #[inline]
    fn variable(&self, Pin(index): Pin) -> Variable {
        self.variables[index]
    }
}
