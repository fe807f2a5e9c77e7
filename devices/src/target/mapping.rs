//! Lets a PE with another id or name stand for one of the built-in PEs.

use std::str::FromStr;

use pqcha_runtime::{Device, Error, PeInfo};

use super::name::{BadName, builtin_pe};
use crate::kernel::Description;

/// A `--map` option, whose text is `PE=ID` or `PE=NAME`.
///
/// The device's PE with that id or name stands for the built-in `PE`, and takes the same arguments.
/// A name is either a kernel's or the whole `vendor:library:kernel:version`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    /// The name of the built-in PE.
    pub(super) pe: &'static str,
    /// The id or the name of the PE that stands for it.
    pub(super) to: String,
}

impl FromStr for Mapping {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        match text.split_once('=') {
            Some((pe, to)) if !to.is_empty() => {
                Ok(Self { pe: &builtin_pe(pe)?.name, to: to.to_owned() })
            }
            _ => Err(BadName("expected PE=ID or PE=NAME, such as kyber2_enc=77".into())),
        }
    }
}

impl Mapping {
    /// Tells whether `kernel` is the one that stands for the built-in PE.
    pub(super) fn names_kernel(&self, kernel: &Description) -> bool {
        self.to == kernel.name || self.to == kernel.id.to_string()
    }

    /// Finds the id of the PE on `device` that stands for the built-in PE.
    pub(super) fn id_on(&self, device: &dyn Device) -> Result<u32, Error> {
        if let Ok(id) = self.to.parse()
            && device.instances(id)? > 0
        {
            return Ok(id);
        }
        let mut named = device.inventory()?;
        named.retain(|pe| self.names_pe(pe));
        let problem = match named.as_slice() {
            [only] => return Ok(only.id),
            [] => "no PE",
            _ => "several PEs called",
        };
        Err(Error::Device(format!(
            "the device has {problem} `{}` to stand for `{}`\n  \
             `pqcha status` lists its PEs with their ids",
            self.to, self.pe
        )))
    }

    /// Tells whether the mapping gives the whole name of `pe`, or the kernel's part of it.
    fn names_pe(&self, pe: &PeInfo) -> bool {
        pe.name == self.to || pe.kernel_name() == self.to
    }
}
