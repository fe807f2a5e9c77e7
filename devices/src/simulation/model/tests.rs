//! Tests the pins on a stand-in for the shim, which needs no Verilator.

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use super::Model;
use super::library::{AddVariable, Append, Handle, Shim};
use crate::ports::Pin;
use crate::simulation::conditions::PowerUp;

const PORT_BITS: [u32; 6] = [1, 12, 32, 64, 65, 512];

/// The bytes that Verilator gives a port of each of these widths.
const PORT_BYTES: [usize; 6] = [1, 2, 4, 8, 12, 64];

/// Each port lies at the start of a slot of this size, and must leave the rest of the slot alone.
const SLOT_BYTES: usize = 128;

/// Every byte of the stand-in holds this until it is written.
const UNTOUCHED: u8 = 0xee;

#[repr(align(8))]
struct FakeCore([[u8; SLOT_BYTES]; PORT_BITS.len()]);

unsafe extern "C" fn create(
    _power_up: c_int,
    _seed: c_int,
    _folders: *const c_char,
    _plusarg: *const c_char,
    _append: Append,
    _sink: *const c_void,
    ports: *mut *mut u8,
) -> Handle {
    let core = Box::into_raw(Box::new(FakeCore([[UNTOUCHED; SLOT_BYTES]; PORT_BITS.len()])));
    for index in 0..PORT_BITS.len() {
        // SAFETY: `core` is live, and the caller gives room for every port.
        unsafe { ports.add(index).write((&raw mut (*core).0[index]).cast()) };
    }
    core.cast()
}

unsafe extern "C" fn do_nothing(_core: Handle) {}

unsafe extern "C" fn write_coverage(_core: Handle, _path: *const c_char) {}

unsafe extern "C" fn variables(_core: Handle, _add: AddVariable, _list: *mut c_void) {}

unsafe extern "C" fn open_saif(_core: Handle, _path: *const c_char, _half_cycle_ps: c_int) {}

unsafe extern "C" fn evaluate(_core: Handle) -> *const c_char {
    ptr::null()
}

unsafe extern "C" fn state(core: Handle, bytes: *mut usize) -> *const u8 {
    // SAFETY: the caller gives a place for the size.
    unsafe { bytes.write(size_of::<FakeCore>()) };
    core.cast()
}

unsafe extern "C" fn destroy(core: Handle) {
    // SAFETY: `create` has made the handle from a box.
    drop(unsafe { Box::from_raw(core.cast::<FakeCore>()) });
}

fn fake_model() -> Model {
    let shim = Shim {
        create,
        end_reset: do_nothing,
        settle: do_nothing,
        evaluate,
        state,
        variables,
        open_saif,
        close_saif: do_nothing,
        flush: do_nothing,
        write_coverage,
        destroy,
    };
    // SAFETY: `create` gives one variable for each of `PORT_BITS`.
    unsafe { Model::create(shim, &PORT_BITS, &[], PowerUp::Zeros, "", None) }.unwrap()
}

#[test]
fn clearing_a_pin_writes_its_variable_and_nothing_else() {
    for (port, bytes) in PORT_BYTES.into_iter().enumerate() {
        let mut model = fake_model();
        model.pins_mut().clear(Pin::of_port(port));

        let mut expected = [UNTOUCHED; size_of::<FakeCore>()];
        expected[port * SLOT_BYTES..][..bytes].fill(0);
        assert_eq!(model.state(), expected, "port {port}");
    }
}

#[test]
fn a_pin_keeps_only_the_bits_of_its_width() {
    let mut model = fake_model();
    let pin = Pin::of_port(1);
    model.pins_mut().set(pin, 0xabcd);
    assert_eq!(model.pins().get(pin), 0xbcd);
    assert_eq!(model.state()[SLOT_BYTES..][..3], [0xcd, 0x0b, UNTOUCHED]);
}

#[test]
fn a_data_bus_takes_as_many_bytes_as_it_is_wide() {
    let data: Vec<u8> = (1..=100).collect();
    for (port, bytes) in [(2, 4), (3, 8), (5, 64)] {
        let mut model = fake_model();
        model.pins_mut().set_bytes(Pin::of_port(port), &data);

        let mut expected = [0; 64];
        expected[..bytes].copy_from_slice(&data[..bytes]);
        assert_eq!(model.pins().get_bytes(Pin::of_port(port)), expected);
        assert_eq!(model.state()[port * SLOT_BYTES + bytes], UNTOUCHED);
    }
}

#[test]
fn a_pin_of_another_model_reaches_only_the_model_that_it_is_used_on() {
    let mut first = fake_model();
    let mut second = fake_model();
    let pin_of_first = first.pins_mut().add_placeholder(1);
    let pin_of_second = second.pins_mut().add_placeholder(2);

    second.pins_mut().set(pin_of_first, 3);
    assert_eq!(first.pins().get(pin_of_first), 1);
    assert_eq!(second.pins().get(pin_of_second), 3);
}

#[test]
#[should_panic(expected = "index out of bounds")]
fn a_pin_that_outlives_its_model_cannot_reach_its_old_variable() {
    let stale_pin = fake_model().pins_mut().add_placeholder(1);
    fake_model().pins_mut().set(stale_pin, 2);
}
