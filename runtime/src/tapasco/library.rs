//! The loaded library: it lists cards and opens them, and says what to do when it cannot.
#![allow(unsafe_code, reason = "calls libtapasco")]

use std::ffi::CStr;
use std::path::{Path, PathBuf};
use std::ptr;

use super::abi::{Abi, Owned, RawInfo};
use super::card::Card;
use super::locate::locate;
use super::turn::Turn;
use crate::{DeviceInfo, Error};

/// The vendor id of the card that `pqcha exec` serves: "pqch". No real one has more than 16 bits.
pub const EMULATED_VENDOR: u32 = 0x7071_6368;

/// A card that the driver knows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CardInfo {
    /// Its number, from 0.
    pub index: u32,
    /// The driver's name for its kind, such as `pcie`.
    pub kind: String,
    /// The PCI vendor id, or [`EMULATED_VENDOR`].
    pub vendor: u32,
    /// The PCI device id.
    pub product: u32,
}

/// libtapasco, of release 2024.1 or later. Once loaded, it stays in the process.
pub struct Library {
    abi: Abi,
    release: &'static str,
}

impl Library {
    /// Loads what `PQCHA_LIBTAPASCO` names; without it, the library of the TaPaSCo workspace
    /// (`TAPASCO_WORK_DIR`), or else the system's.
    pub fn find() -> Result<Self, Error> {
        Self::load(&locate()?)
    }

    /// The file that [`find`](Self::find) loads.
    pub fn locate() -> Result<PathBuf, Error> {
        locate()
    }

    /// Loads a shared object. A static archive is first linked into one, in the user's cache folder.
    pub fn load(path: &Path) -> Result<Self, Error> {
        Abi::load(path).map(|(abi, release)| Self { abi, release })
    }

    /// Its release, as far as its symbols tell.
    pub fn release(&self) -> &'static str {
        self.release
    }

    /// Every card.
    pub fn cards(&self) -> Result<Vec<CardInfo>, Error> {
        self.list(&self.driver()?)
    }

    /// Opens card `index`, for this program alone. A card that is in use is left untouched.
    pub fn open(&self, index: u32) -> Result<Card, Error> {
        let (abi, driver) = (self.abi, self.driver()?);
        let cards = self.list(&driver)?;
        let card = cards
            .iter()
            .find(|card| card.index == index)
            .ok_or_else(|| no_card(index, cards.len()))?;
        let what = format!("card {index}");
        let refused = |error: std::io::Error| advise(&what, &error.to_string());
        let allocate = || {
            // SAFETY: `driver` is live, and the result is a new device or null.
            unsafe {
                Owned::new((abi.tlkm_device_alloc)(driver.handle, index), abi.tlkm_device_destroy)
            }
        };
        let turn = Turn::take().map_err(refused)?;
        let device =
            turn.as_ref().map_or_else(|| Ok(allocate()), |turn| turn.with_card(index, allocate));
        let device = device.map_err(refused)?.ok_or_else(|| advise(&what, &abi.last_error()))?;
        // SAFETY: `device` is live and not shared yet. Mode 0 is exclusive.
        if unsafe { (abi.device_access)(device.handle, 0) } < 0 {
            return Err(advise(&what, &abi.last_error()));
        }

        let name = if index == 0 { "tapasco".into() } else { format!("tapasco:{index}") };
        let mut info = DeviceInfo::new(name, card.vendor != EMULATED_VENDOR && card.kind != "sim");
        // SAFETY: `device` is live.
        info.clock_mhz = Some(unsafe { (abi.device_design_frequency)(device.handle) }.into())
            .filter(|&mhz| mhz > 0.0);
        Card::new(abi, device, driver, info)
    }

    fn driver(&self) -> Result<Owned, Error> {
        // SAFETY: the result is a new driver object or null.
        let driver = unsafe { Owned::new((self.abi.tlkm_new)(), self.abi.tlkm_destroy) };
        driver.ok_or_else(|| advise("the TaPaSCo driver", &self.abi.last_error()))
    }

    fn list(&self, driver: &Owned) -> Result<Vec<CardInfo>, Error> {
        let failure = || self.abi.failure("list the cards");
        // SAFETY: `driver` is live.
        let count = usize::try_from(unsafe { (self.abi.tlkm_device_len)(driver.handle) })
            .map_err(|_| failure())?;
        let mut raw = vec![RawInfo { id: 0, vendor: 0, product: 0, name: ptr::null() }; count];
        // SAFETY: `raw` has `count` entries.
        if unsafe { (self.abi.tlkm_devices)(driver.handle, raw.as_mut_ptr(), count) } < 0 {
            return Err(failure());
        }
        // A card may have gone between the two calls.
        raw.retain(|info| !info.name.is_null());
        let card = |info: &RawInfo| {
            // SAFETY: the library has put a C string there, which lives until it is destroyed below.
            let kind = unsafe { CStr::from_ptr(info.name) }.to_string_lossy().into_owned();
            CardInfo { index: info.id, kind, vendor: info.vendor, product: info.product }
        };
        let cards = raw.iter().map(card).collect();
        // SAFETY: every entry was filled by `tlkm_devices`, and none is used again.
        unsafe { (self.abi.tlkm_devices_destroy)(raw.as_mut_ptr(), raw.len()) };
        Ok(cards)
    }
}

const LOAD: &str =
    "load a bitstream and the driver with `tapasco-load-bitstream FILE --reload-driver`";

fn no_card(index: u32, count: usize) -> Error {
    Error::Device(match count {
        0 => format!("the TaPaSCo driver has found no card\n  {LOAD}"),
        _ => format!(
            "there is no card {index}: the driver has {count}, numbered from 0\n  \
             `pqcha status` lists them"
        ),
    })
}

const BUSY: &str = "is busy";
const FORBIDDEN: &str = "may not be opened by this user";

/// Whether `error`, from opening a card, leaves it possible that someone else is using that card.
pub fn may_be_in_use(error: &Error) -> bool {
    [BUSY, FORBIDDEN].iter().any(|state| error.to_string().contains(&format!(" {state}: ")))
}

/// The library tells its errors only as text, which ends in that of the system's.
fn advise(what: &str, cause: &str) -> Error {
    let says = |words: &[&str]| words.iter().any(|word| cause.contains(word));
    let (state, advice) = if says(&["EBUSY", "os error 16)", "EMFILE", "register eventfd"]) {
        (BUSY, "another program has it; wait for that to end (`fuser /dev/tlkm` names it)")
    } else if says(&["os error 13)", "os error 1)"]) {
        let advice = "/dev/tlkm* belong to whoever loaded the driver: \
                      `sudo chown $USER /dev/tlkm*`, or give them to a group with a udev rule";
        (FORBIDDEN, advice)
    } else if says(&["os error 2)", "os error 6)"]) {
        let without = "without a card, put `pqcha exec --` before this command";
        ("is not there", &*format!("{LOAD}; {without}"))
    } else {
        (
            "cannot be opened",
            "is a TaPaSCo bitstream loaded, with the driver of the library's release?",
        )
    };
    Error::Device(format!("{what} {state}: {cause}\n  {advice}"))
}
