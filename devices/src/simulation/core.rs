//! A core that is built when it is first needed, and shared by all its instances.

use std::sync::{Arc, OnceLock};

use crate::cores::BuildError;
use crate::cores::manifest::Manifest;
use crate::cores::package::masters;
use crate::cores::verilator::{Tools, build};

use super::model::Library;
use super::waveform::Waveform;

/// Hears what a user should know: a build that begins, a port that stays unconnected, a waveform.
pub type Tell = Arc<dyn Fn(&str) + Send + Sync>;

pub struct Core {
    pub manifest: Manifest,
    tools: Arc<Tools>,
    /// The first instance to start, of any core that shares this, writes it.
    waveform: Option<Arc<Waveform>>,
    pub(super) tell: Tell,
    library: OnceLock<Result<Arc<Library>, BuildError>>,
}

impl Core {
    /// With `waveform`, the first of them that runs writes it.
    pub fn all(
        manifests: Vec<Manifest>,
        tools: Tools,
        waveform: Option<Arc<Waveform>>,
        tell: &Tell,
    ) -> Vec<Arc<Self>> {
        let tools = Arc::new(tools);
        let core = |manifest| {
            let (tools, waveform, tell) = (Arc::clone(&tools), waveform.clone(), Arc::clone(tell));
            Arc::new(Self { manifest, tools, waveform, tell, library: OnceLock::new() })
        };
        manifests.into_iter().map(core).collect()
    }

    /// Builds it now, and not at its first job.
    pub fn prepare(&self) -> Result<(), BuildError> {
        self.library().map(drop)
    }

    /// Builds it now, and fails if a card could not connect its masters.
    pub fn prepare_for_card(&self) -> Result<(), BuildError> {
        let library = self.library()?;
        Ok(masters::check(&self.manifest, &library.built.ports, &library.built.wiring)?)
    }

    /// How many masters it has. It is built for that.
    pub fn masters(&self) -> Result<usize, BuildError> {
        Ok(self.library()?.built.wiring.masters.len())
    }

    pub(super) fn library(&self) -> Result<Arc<Library>, BuildError> {
        self.library.get_or_init(|| self.load().map(Arc::new)).clone()
    }

    pub(super) fn take_waveform(&self) -> Option<Arc<Waveform>> {
        self.waveform.clone().filter(|waveform| waveform.claim())
    }

    fn load(&self) -> Result<Library, BuildError> {
        let (manifest, name) = (&self.manifest, &self.manifest.pe.name);
        let built = build(&self.tools, manifest, self.waveform.is_some(), &*self.tell)?;
        let (control, unknown) = (&built.wiring.control, &built.wiring.unknown);
        let bits = control.signals.get("awaddr").map_or(32, |&port| built.ports[port].bits.min(32));
        for (index, function) in manifest.pe.functions.iter().enumerate() {
            if let Some(beyond) =
                function.arguments.iter().find(|it| u64::from(it.register) >> bits != 0)
            {
                let cause = format!(
                    "{:#x} is beyond the {bits} address bits of {}",
                    beyond.register, control.name
                );
                return Err(manifest.error_in(index, cause).into());
            }
        }
        if !unknown.is_empty() {
            let inputs = unknown.join(", ");
            (self.tell)(&format!(
                "these inputs of {name} stay 0, unless [ports] ties them: {inputs}"
            ));
        }
        let path = built.library.display().to_string();
        Library::load(built)
            .map_err(|error| BuildError::Tool(format!("{path} cannot be loaded: {error}")))
    }
}
