//! Reads the names of devices and of built-in PEs.

use std::fmt;
use std::str::FromStr;

use pqcha_runtime::builtin_pes;
use pqcha_runtime::spec::PeSpec;

/// A device, as `--device` names it: `virtual`, `software`, `rtl`, `tapasco` or `tapasco:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceName {
    /// The HLS kernels, compiled for the host, on the virtual card.
    #[default]
    Virtual,
    /// The reference model. It has no PEs, so it checks a vector file itself.
    Software,
    /// The card with this number, through libtapasco.
    Tapasco(u32),
    /// Verilog cores under Verilator, on the virtual card.
    Rtl,
}

/// The error for a text that is no device, PE, mapping or placement. It says what was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadName(pub(super) String);

impl FromStr for DeviceName {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        let unknown = || {
            BadName(format!("{text:?} is not one of virtual, rtl, software, tapasco, tapasco:N"))
        };
        match text.to_ascii_lowercase().as_str() {
            "virtual" => Ok(Self::Virtual),
            "software" => Ok(Self::Software),
            "rtl" => Ok(Self::Rtl),
            "tapasco" => Ok(Self::Tapasco(0)),
            other => {
                let index = other.strip_prefix("tapasco:").ok_or_else(unknown)?;
                index.parse().map(Self::Tapasco).map_err(|_| unknown())
            }
        }
    }
}

impl fmt::Display for DeviceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Virtual => f.write_str("virtual"),
            Self::Software => f.write_str("software"),
            Self::Rtl => f.write_str("rtl"),
            Self::Tapasco(0) => f.write_str("tapasco"),
            Self::Tapasco(index) => write!(f, "tapasco:{index}"),
        }
    }
}

/// Finds the built-in PE called `name`, in upper or lower case.
pub(super) fn builtin_pe(name: &str) -> Result<&'static PeSpec, BadName> {
    match builtin_pes().iter().find(|pe| pe.name.eq_ignore_ascii_case(name)) {
        Some(pe) => Ok(pe),
        None => Err(BadName(format!(
            "{name:?} is no PE of pqcha, such as kyber2_enc or mldsa65_sign; \
             `pqcha status` lists them"
        ))),
    }
}
