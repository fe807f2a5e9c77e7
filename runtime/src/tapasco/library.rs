//! The loaded library, which lists cards and opens them.
#![allow(unsafe_code, reason = "calls libtapasco")]

use std::ffi::{CStr, c_int};
use std::path::{Path, PathBuf};
use std::{io, ptr};

use super::abi::{Abi, OwnedHandle, RawCardInfo};
use super::advice::{cannot_open, no_such_card};
use super::bounce::BounceBuffers;
use super::card::Card;
use super::driver_lock::DriverLock;
use super::handles::CardHandles;
use super::locate::locate;
use crate::{DeviceInfo, Error};

/// The vendor id of the card that `pqcha exec` emulates. It spells "pqch", and cannot be that of a
/// real card, whose vendor id has 16 bits.
pub const EMULATED_VENDOR: u32 = 0x7071_6368;

/// The mode of `tapasco_device_access` that keeps all other programs away.
const EXCLUSIVE_ACCESS: c_int = 0;

/// A card that the driver knows.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CardInfo {
    /// The card's number, counted from 0.
    pub index: u32,
    /// The driver's name for this kind of card, such as `pcie`.
    pub kind: String,
    /// The PCI vendor id, or [`EMULATED_VENDOR`].
    pub vendor: u32,
    /// The PCI device id.
    pub product: u32,
}

/// libtapasco, of release 2024.1 or later. Once it is loaded, it stays in the process.
pub struct Library {
    abi: Abi,
    release: &'static str,
}

impl Library {
    /// Loads the library that `PQCHA_LIBTAPASCO` names. Without that variable, it loads the library of
    /// the TaPaSCo workspace (`TAPASCO_WORK_DIR`), or else the system's.
    pub fn find() -> Result<Self, Error> {
        Self::load(&locate()?)
    }

    /// Returns the path of the file that [`find`](Self::find) loads.
    pub fn locate() -> Result<PathBuf, Error> {
        locate()
    }

    /// Loads the library at `path`. A static archive is first linked into a shared object, which is kept
    /// in the user's [`cache`](super::cache()).
    pub fn load(path: &Path) -> Result<Self, Error> {
        let (abi, release) = Abi::load(path)?;
        Ok(Self { abi, release })
    }

    /// Returns the library's release, as far as its symbols show it.
    pub fn release(&self) -> &'static str {
        self.release
    }

    /// Lists every card that the driver knows.
    pub fn cards(&self) -> Result<Vec<CardInfo>, Error> {
        let driver = self.open_driver()?;
        self.list_cards(&driver)
    }

    /// Opens card `index` for this program alone. If the card is in use, this fails and leaves the card
    /// untouched.
    pub fn open(&self, index: u32) -> Result<Card, Error> {
        let abi = self.abi;
        let driver = self.open_driver()?;
        let cards = self.list_cards(&driver)?;
        let Some(card) = cards.iter().find(|card| card.index == index) else {
            return Err(no_such_card(index, cards.len()));
        };

        let subject = format!("card {index}");
        let driver_error = |error: io::Error| cannot_open(&subject, &error.to_string());
        let library_error = || cannot_open(&subject, &abi.last_error());
        // The lock is held until this function returns.
        let driver_lock = DriverLock::take().map_err(driver_error)?;
        let device = match &driver_lock {
            Some(driver_lock) => driver_lock
                .with_exclusive_access(index, || self.open_device(&driver, index))
                .map_err(driver_error)?,
            None => self.open_device(&driver, index),
        };
        let device = device.ok_or_else(library_error)?;
        // SAFETY: `device` is live, and is not shared yet.
        let status = unsafe { (abi.device_access)(device.handle, EXCLUSIVE_ACCESS) };
        if status < 0 {
            return Err(library_error());
        }

        let info = self.describe(card, &device);
        let handles = CardHandles::new(abi, device, driver)?;
        Ok(Card::new(handles, info, BounceBuffers::new(&card.kind)))
    }

    fn open_driver(&self) -> Result<OwnedHandle, Error> {
        // SAFETY: the result is a new driver object or null.
        let driver = unsafe { OwnedHandle::new((self.abi.tlkm_new)(), self.abi.tlkm_destroy) };
        driver.ok_or_else(|| cannot_open("the TaPaSCo driver", &self.abi.last_error()))
    }

    /// Returns the library's object for card `index`, or `None` if the library fails.
    fn open_device(&self, driver: &OwnedHandle, index: u32) -> Option<OwnedHandle> {
        // SAFETY: `driver` is live, and the result is a new device or null.
        unsafe {
            let handle = (self.abi.tlkm_device_alloc)(driver.handle, index);
            OwnedHandle::new(handle, self.abi.tlkm_device_destroy)
        }
    }

    fn describe(&self, card: &CardInfo, device: &OwnedHandle) -> DeviceInfo {
        let name = match card.index {
            0 => "tapasco".to_owned(),
            index => format!("tapasco:{index}"),
        };
        let is_physical = card.vendor != EMULATED_VENDOR && card.kind != "sim";
        let mut info = DeviceInfo::new(name, is_physical);
        // SAFETY: `device` is live.
        let clock_mhz = unsafe { (self.abi.device_design_frequency)(device.handle) };
        if clock_mhz > 0.0 {
            info.clock_mhz = Some(f64::from(clock_mhz));
        }
        info
    }

    fn list_cards(&self, driver: &OwnedHandle) -> Result<Vec<CardInfo>, Error> {
        const ACTION: &str = "list the cards";
        let abi = &self.abi;
        // SAFETY: `driver` is live.
        let count = unsafe { (abi.tlkm_device_len)(driver.handle) };
        abi.check(count, ACTION)?;

        let blank = RawCardInfo { id: 0, vendor: 0, product: 0, name: ptr::null() };
        let mut entries = vec![blank; count.unsigned_abs()];
        // SAFETY: `driver` is live, and `entries` has the length that is passed.
        let status =
            unsafe { (abi.tlkm_devices)(driver.handle, entries.as_mut_ptr(), entries.len()) };
        abi.check(status, ACTION)?;
        // A card may have gone between the two calls, which leaves its entry blank.
        entries.retain(|entry| !entry.name.is_null());

        let mut cards = Vec::with_capacity(entries.len());
        for entry in &entries {
            // SAFETY: the library has put a C string there, which lives until it is destroyed below.
            let kind = unsafe { CStr::from_ptr(entry.name) };
            cards.push(CardInfo {
                index: entry.id,
                kind: kind.to_string_lossy().into_owned(),
                vendor: entry.vendor,
                product: entry.product,
            });
        }
        // SAFETY: `tlkm_devices` has filled every entry, and none of them is used again.
        unsafe { (abi.tlkm_devices_destroy)(entries.as_mut_ptr(), entries.len()) };
        Ok(cards)
    }
}
