//! Names of devices and of PEs.

use std::fmt;
use std::str::FromStr;

use pqcha_runtime::builtin_pes;
use pqcha_runtime::spec::PeSpec;

/// What `--device` says.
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

/// A text that names no device, PE, mapping or placement.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadName(pub(crate) String);

impl FromStr for DeviceName {
    type Err = BadName;

    fn from_str(text: &str) -> Result<Self, BadName> {
        match text.to_ascii_lowercase().as_str() {
            "virtual" => Some(Self::Virtual),
            "software" => Some(Self::Software),
            "rtl" => Some(Self::Rtl),
            "tapasco" => Some(Self::Tapasco(0)),
            other => other
                .strip_prefix("tapasco:")
                .and_then(|index| index.parse().ok())
                .map(Self::Tapasco),
        }
        .ok_or_else(|| {
            BadName(format!("{text:?} is not one of virtual, rtl, software, tapasco, tapasco:N"))
        })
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

/// The built-in PE called `name`.
pub(crate) fn builtin(name: &str) -> Result<&'static PeSpec, BadName> {
    let unknown = || {
        BadName(format!(
            "{name:?} is no PE of pqcha, such as kyber2_enc or mldsa65_sign; `pqcha status` lists them"
        ))
    };
    builtin_pes().iter().find(|pe| pe.name.eq_ignore_ascii_case(name)).ok_or_else(unknown)
}
