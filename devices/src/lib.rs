//! Turns a device's name into an open [`Target`]. This is the only crate that names every device.
//!
//! `cargo run --example key_exchange` shows the typed calls on the virtual card.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::thread::available_parallelism;

use pqcha_card::Card;
use pqcha_runtime::{Backend, Device, Error, Executor, Options};
use pqcha_software::Model;

/// What `--device` says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeviceName {
    /// The HLS kernels, compiled for the host, on the virtual card.
    #[default]
    Virtual,
    /// The reference model. It has no PEs, so it checks a vector file itself.
    Software,
}

/// A text that is no [`DeviceName`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not one of virtual, software")]
pub struct UnknownDevice(String);

impl FromStr for DeviceName {
    type Err = UnknownDevice;

    fn from_str(text: &str) -> Result<Self, UnknownDevice> {
        match text.to_ascii_lowercase().as_str() {
            "virtual" => Ok(Self::Virtual),
            "software" => Ok(Self::Software),
            _ => Err(UnknownDevice(text.to_owned())),
        }
    }
}

impl fmt::Display for DeviceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Virtual => "virtual",
            Self::Software => "software",
        })
    }
}

/// Something to run NIST calls on: a device with its executor, or the reference model.
pub struct Target {
    executor: Option<Executor>,
    model: Model,
}

impl Target {
    /// Opens the device. It never falls back to another one.
    pub fn open(name: DeviceName, options: Options) -> Result<Self, Error> {
        Ok(match name {
            DeviceName::Virtual => {
                let instances = available_parallelism().map_or(2, |cores| cores.get().max(2));
                Self::new(Arc::new(Card::builder().builtin(instances).build()), options)
            }
            DeviceName::Software => Self { executor: None, model: Model::default() },
        })
    }

    /// A target for a device of the caller's own, which holds the built-in PEs or some of them.
    pub fn new(device: Arc<dyn Device>, options: Options) -> Self {
        Self { executor: Some(Executor::new(device, options)), model: Model::default() }
    }

    /// The name that every output carries.
    pub fn name(&self) -> String {
        let device = |executor: &Executor| executor.device().info().name;
        self.executor.as_ref().map_or_else(|| DeviceName::Software.to_string(), device)
    }

    /// What answers the calls.
    pub fn backend(&self) -> &dyn Backend {
        match &self.executor {
            Some(executor) => executor,
            None => &self.model,
        }
    }

    /// The executor, unless the target is the reference model.
    pub fn executor(&self) -> Option<&Executor> {
        self.executor.as_ref()
    }
}
