//! Points one of our PEs at another id or name in a bitstream.

use std::str::FromStr;

use crate::kernel::Description;
use pqcha_runtime::{Device, Error};

use crate::target::name::{BadName, builtin};

/// `PE=ID` or `PE=NAME`: the device's PE with that id or name stands for the built-in `PE`, and
/// has its arguments. A name is a kernel's, or the whole `vendor:library:kernel:version`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    pub(crate) pe: &'static str,
    pub(crate) to: String,
}

impl FromStr for Mapping {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        let parts = text.split_once('=').filter(|(_, to)| !to.is_empty());
        let (pe, to) = parts
            .ok_or_else(|| BadName("expected PE=ID or PE=NAME, such as kyber2_enc=77".into()))?;
        Ok(Self { pe: &builtin(pe)?.name, to: to.to_owned() })
    }
}

impl Mapping {
    /// Whether `kernel` is what stands for the PE.
    pub(crate) fn names(&self, kernel: &Description) -> bool {
        self.to == kernel.name || self.to == kernel.id.to_string()
    }

    /// The id that it stands for on `device`, which must hold that PE.
    pub(crate) fn id_on(&self, device: &dyn Device) -> Result<u32, Error> {
        if let Ok(id) = self.to.parse()
            && device.instances(id)? > 0
        {
            return Ok(id);
        }
        let pes = device.inventory()?;
        let named: Vec<_> = pes
            .iter()
            .filter(|pe| pe.name == self.to || pe.name.split(':').nth(2) == Some(&self.to))
            .collect();
        let trouble = match named[..] {
            [one] => return Ok(one.id),
            [] => "no PE",
            _ => "several PEs called",
        };
        Err(Error::Device(format!(
            "the device has {trouble} `{}` to stand for `{}`\n  `pqcha status` lists its PEs with their ids",
            self.to, self.pe
        )))
    }
}
