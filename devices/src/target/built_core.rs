//! A core that is built once, and then simulated many times from power-up.

use std::slice;
use std::sync::Arc;

use pqcha_runtime::{Error, Options};

use super::handle::Target;
use super::rtl::{make_ids_distinct, open_cores};
use super::setup::Setup;
use crate::cores::BuildError;
use crate::cores::manifest::Manifest;
use crate::cores::verilator::{Features, Tools};
use crate::simulation::coverage::Coverage;
use crate::simulation::{Conditions, Core, Tell};

/// One Verilog core with its build. Opening it starts no outside program.
pub struct BuiltCore(Arc<Core>);

impl BuiltCore {
    /// Builds the core of `manifest`, or takes its build from the cache.
    pub fn new(mut manifest: Manifest, has_coverage: bool) -> Result<Self, BuildError> {
        make_ids_distinct(slice::from_mut(&mut manifest));
        let tools = Tools::find().map_err(BuildError::Tool)?;
        let coverage = has_coverage.then(Arc::default);
        let silence: Tell = Arc::new(|_note| ());
        let core = Core::from_manifests(
            vec![manifest],
            tools,
            None,
            coverage,
            Features::default(),
            &silence,
        )
        .remove(0);
        core.prepare()?;
        Ok(Self(core))
    }

    /// Opens a simulation with one instance of the core. The Verilog finds `plusarg` with
    /// `$value$plusargs`. If the core was built with coverage, that is added to `coverage`.
    pub fn open(
        &self,
        conditions: Conditions,
        plusarg: &str,
        coverage: Option<Arc<Coverage>>,
        options: Options,
    ) -> Result<Target, Error> {
        let mut core = Core::clone(&self.0);
        core.plusarg = plusarg.into();
        core.coverage = coverage;
        open_cores(vec![Arc::new(core)], &Setup { conditions, ..Setup::default() }, options, 1)
    }
}
