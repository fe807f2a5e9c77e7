//! Builds a core when it is first needed, and shares the build among all its instances.

use std::sync::{Arc, OnceLock};

use pqcha_results::{CoreIdentity, Provenance};
use pqcha_runtime::Error;

use super::conditions::PowerUp;
use super::coverage::Coverage;
use super::instruments::{Observation, Signals};
use super::model::{Attachments, Library, Model};
use super::waveform::Waveform;
use crate::cores::BuildError;
use crate::cores::manifest::Manifest;
use crate::cores::verilator::{Built, Features, Tools};
use crate::cores::vhdl;
use crate::cores::wiring::check_for_card;

/// A callback for notes to the user: a build that begins, an input that stays unconnected, or the
/// place of a job in the waveform.
pub type Tell = Arc<dyn Fn(&str) + Send + Sync>;

/// A Verilog core that can be simulated. Its clones share its build.
#[derive(Clone)]
pub(crate) struct Core {
    pub manifest: Manifest,
    tools: Arc<Tools>,
    /// The waveform that all cores of the device share, if one is asked for.
    waveform: Option<Arc<Waveform>>,
    /// The sum of the coverage of its models, if that is asked for. It decides how the core is built.
    pub coverage: Option<Arc<Coverage>>,
    /// The one argument that `$value$plusargs` finds in its models. It may be empty.
    pub plusarg: String,
    /// The instrument on its instances, if they have one.
    pub observation: Option<Observation>,
    /// What its build can do for instruments.
    features: Features,
    pub(super) tell: Tell,
    /// The outcome of the build, once it has been tried.
    library: Arc<OnceLock<Result<Library, BuildError>>>,
    /// What the sources were as the build began.
    identity: Arc<OnceLock<CoreIdentity>>,
}

impl Core {
    /// Makes a core of each manifest, and builds none yet. The first instance of any of them that
    /// gets a job writes `waveform`. Of `features`, only those for instruments count.
    pub fn from_manifests(
        manifests: Vec<Manifest>,
        tools: Tools,
        waveform: Option<Arc<Waveform>>,
        coverage: Option<Arc<Coverage>>,
        features: Features,
        tell: &Tell,
    ) -> Vec<Arc<Self>> {
        let tools = Arc::new(tools);
        let mut cores = Vec::new();
        for manifest in manifests {
            cores.push(Arc::new(Self {
                manifest,
                tools: Arc::clone(&tools),
                waveform: waveform.clone(),
                coverage: coverage.clone(),
                plusarg: String::new(),
                observation: None,
                features,
                tell: Arc::clone(tell),
                library: Arc::default(),
                identity: Arc::default(),
            }));
        }
        cores
    }

    /// Builds the core at once. Otherwise its first job does that.
    pub fn prepare(&self) -> Result<(), BuildError> {
        self.library()?;
        Ok(())
    }

    /// Builds the core at once, and fails if a card could not connect its masters.
    pub fn prepare_for_card(&self) -> Result<(), BuildError> {
        let built = self.library()?.built();
        check_for_card(&self.manifest, &built.ports, &built.wiring)?;
        Ok(())
    }

    /// Adds the core and its tools to `provenance`, if it has been built.
    pub fn add_to(&self, provenance: &mut Provenance) {
        let Some(identity) = self.identity.get() else { return };
        provenance.add_core(identity.clone());
        self.tools.add_to(provenance);
        if let Some(version) = vhdl::version_if_used() {
            provenance.add_tool("ghdl", &version);
        }
    }

    /// Counts the core's masters. It builds the core to find them.
    pub fn master_count(&self) -> Result<usize, BuildError> {
        Ok(self.library()?.built().wiring.masters.len())
    }

    /// Returns the width of the control port's address. It builds the core to find it.
    pub fn control_address_bits(&self) -> Result<u32, BuildError> {
        Ok(control_address_bits(self.library()?.built()))
    }

    /// Lists the core's signals. It builds the core to find them.
    pub fn signals(&self) -> Result<Signals, Error> {
        let library = self.library().map_err(|error| Error::Device(error.to_string()))?;
        let Some(hierarchy) = &library.built().hierarchy else {
            return Err(Error::InvalidCall("the core is not built to name its signals".into()));
        };
        let model = Model::new(library, PowerUp::Zeros, self.attachments())?;
        Ok(Signals::of(&model, hierarchy))
    }

    /// Returns the core's library. The first call builds it.
    pub(super) fn library(&self) -> Result<&Library, BuildError> {
        self.library.get_or_init(|| self.build()).as_ref().map_err(BuildError::clone)
    }

    /// Returns the waveform if the caller is the first to ask for it, and so is to write it.
    pub(super) fn claim_waveform(&self) -> Option<Arc<Waveform>> {
        let waveform = self.waveform.as_ref()?;
        if waveform.claim() { Some(Arc::clone(waveform)) } else { None }
    }

    /// Returns what every model of the core is given. Only one of them gets the waveform as well.
    pub(super) fn attachments(&self) -> Attachments {
        Attachments {
            plusarg: self.plusarg.clone(),
            waveform: None,
            coverage: self.coverage.clone(),
        }
    }

    fn build(&self) -> Result<Library, BuildError> {
        let features = Features {
            is_traced: self.waveform.is_some(),
            has_coverage: self.coverage.is_some(),
            is_netlist: self.manifest.is_netlist,
            ..self.features
        };
        for remark in self.manifest.script.iter().flat_map(|script| &script.remarks) {
            (self.tell)(remark);
        }
        // A netlist has no provenance of its own. It is made from a core that has one.
        if !self.manifest.is_netlist {
            self.identity.get_or_init(|| self.manifest.identity());
        }
        let library = Library::build(&self.tools, &self.manifest, features, &*self.tell)?;
        self.check_register_offsets(library.built())?;

        let built = library.built();
        if let Some(script) = &self.manifest.script
            && let Some((channel, port)) =
                built.wiring.script.overlooked_ready(script, &built.ports)
        {
            (self.tell)(&format!(
                "the channel `{channel}` has no ready, and never waits; if `{port}` is that, name it in `pins`"
            ));
        }
        let unconnected = &library.built().wiring.unknown;
        if !unconnected.is_empty() {
            (self.tell)(&format!(
                "these inputs of {} stay 0, unless [ports] ties them: {}",
                self.manifest.pe.name,
                unconnected.join(", ")
            ));
        }
        Ok(library)
    }

    /// Fails if the manifest names a register that the control port's address is too narrow for.
    fn check_register_offsets(&self, built: &Built) -> Result<(), BuildError> {
        let control = &built.wiring.control;
        let address_bits = control_address_bits(built);
        for (index, function) in self.manifest.pe.functions.iter().enumerate() {
            for argument in &function.arguments {
                if u64::from(argument.register) >> address_bits != 0 {
                    let cause = format!(
                        "{:#x} is beyond the {address_bits} address bits of {}",
                        argument.register, control.name
                    );
                    return Err(self.manifest.error_in(index, cause).into());
                }
            }
        }
        Ok(())
    }
}

fn control_address_bits(built: &Built) -> u32 {
    match built.wiring.control.signals.get("awaddr") {
        Some(&port) => built.ports[port].bits.min(u32::BITS),
        None => u32::BITS,
    }
}
