//! Opens a device, with our PEs or with the cores that `--core` names.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::card::{Card, CompiledKernel};
use crate::cores::BuildError;
use crate::cores::manifest::{Manifest, Override, title};
use crate::cores::verilator::Tools;
use crate::kernel::host::HostProgram;
use crate::kernel::{self, Described};
use crate::simulation::{Conditions, Core, Tell, Waveform};
use pqcha_runtime::spec::PeSpec;
#[cfg(unix)]
use pqcha_runtime::tapasco::Library;
use pqcha_runtime::{Error, Executor, Options};
use pqcha_system::FileError;

use crate::target::handle::Simulation;
use crate::target::kernels;
use crate::{DeviceName, Mapping, Target};

/// What a device holds beyond its name, and how a simulation of it is run.
#[doc(hidden)]
#[derive(Clone, Default)]
pub struct Setup {
    /// Manifests, folders with one, or names of our cores. With none, `rtl` holds all of ours. Or
    /// HLS kernels, by their `kernel.json` or a folder of them.
    pub cores: Vec<PathBuf>,
    /// Which of our PEs a PE of the device, or a kernel among `cores`, stands for.
    pub mappings: Vec<Mapping>,
    /// A simulation also holds our cores, for the functions that the named ones lack.
    pub beside_ours: bool,
    /// For the top module of every core.
    pub parameters: Vec<Override>,
    /// A named set of parameters, for the cores that have it.
    pub preset: Option<String>,
    pub conditions: Conditions,
    pub waveform: Option<Arc<Waveform>>,
    pub tell: Option<Tell>,
}

#[doc(hidden)]
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// A manifest, its Verilog or an option is wrong.
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Device(#[from] Error),
}

impl From<FileError> for OpenError {
    fn from(error: FileError) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<BuildError> for OpenError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Tool(cause) => Error::Device(cause).into(),
            _ => Self::Input(error.to_string()),
        }
    }
}

/// One instance of each PE for each core of the host, or as many as are to be used.
fn instances(options: &Options) -> usize {
    let cores = std::thread::available_parallelism().map_or(2, |cores| cores.get().max(2));
    cores.max(options.calling.instances.map_or(0, usize::from))
}

impl Target {
    /// Opens the device. It never falls back to another one.
    pub fn open(name: DeviceName, options: Options) -> Result<Self, Error> {
        Ok(match name {
            DeviceName::Virtual => Self::new(
                Arc::new(Card::builder().builtin(instances(&options)).try_build()?),
                options,
            ),
            DeviceName::Software => Self::of(None),
            DeviceName::Rtl => Setup::default()
                .simulate(options)
                .map_err(|error| Error::Device(error.to_string()))?,
            #[cfg(unix)]
            DeviceName::Tapasco(index) => {
                Self::new(Arc::new(Library::find()?.open(index)?), options)
            }
            #[cfg(not(unix))]
            DeviceName::Tapasco(_) => {
                return Err(Error::Device("TaPaSCo runs only on Linux".into()));
            }
        })
    }
}

impl Setup {
    /// No two of them offer the same function.
    pub fn manifests(&self) -> Result<Vec<Manifest>, FileError> {
        let mut manifests = match self.cores.is_empty() {
            true => Manifest::built_in()?,
            false => {
                self.cores.iter().map(|path| Manifest::find(path)).collect::<Result<_, _>>()?
            }
        };
        for (at, manifest) in manifests.iter().enumerate() {
            for (index, function) in manifest.pe.functions.iter().enumerate() {
                let offers = |other: &&Manifest| {
                    other.pe.functions.iter().any(|it| title(it) == title(function))
                };
                if let Some(other) = manifests[..at].iter().find(offers) {
                    return Err(manifest.error_in(
                        index,
                        format!("{} is also in {}", title(function), other.path().display()),
                    ));
                }
            }
        }
        if let Some(name) = &self.preset
            && manifests.iter_mut().map(|it| it.choose_preset(name)).filter(|&has| has).count() == 0
            && let Some(last) = manifests.last()
        {
            let known: Vec<_> = manifests.iter().flat_map(Manifest::presets).collect();
            let error = FileError::new(last.path().display(), format!("has no preset `{name}`"));
            return Err(if known.is_empty() {
                error
            } else {
                error.advise(format!("there are {}", known.join(", ")))
            });
        }
        for manifest in &mut manifests {
            self.parameters.iter().for_each(|parameter| manifest.set_parameter(parameter.clone()));
        }
        Ok(manifests)
    }

    /// The manifests and kernels, and their files. A mistake in them is left for [`open`](Self::open).
    pub fn input_files(&self) -> Vec<PathBuf> {
        let (kernels, cores) = self.split();
        let mut files = self.cores.clone();
        files.extend(kernels.cores.iter().flat_map(|path| kernels::input_files(path)));
        if !cores.cores.is_empty() {
            files.extend(cores.manifests().iter().flatten().flat_map(crate::cores::input_files));
        }
        files
    }

    /// The device that runs what is named, unless the user chooses another.
    pub fn usual_device(&self) -> DeviceName {
        if self.cores.iter().all(|path| kernel::is_named_by(path)) {
            DeviceName::Virtual
        } else {
            DeviceName::Rtl
        }
    }

    /// The same with only its HLS kernels, and with only its Verilog cores.
    pub(crate) fn split(&self) -> (Self, Self) {
        let (kernels, cores) =
            self.cores.iter().cloned().partition(|path| kernel::is_named_by(path));
        (Self { cores: kernels, ..self.clone() }, Self { cores, ..self.clone() })
    }

    pub(crate) fn listener(&self) -> Tell {
        self.tell.clone().unwrap_or_else(|| Arc::new(|_| ()))
    }

    /// For a setup with only HLS kernels.
    pub(crate) fn kernels(&self) -> Result<Vec<(Described, PeSpec)>, FileError> {
        kernels::describe(&self.cores, &self.mappings, &*self.listener())
    }

    /// Like [`Target::open`]. A core that is named is built at once, and any other at its first job.
    pub fn open(&self, name: DeviceName, options: Options) -> Result<Target, OpenError> {
        let (kernels, cores) = self.split();
        let wrong = |cause: String| Err(OpenError::Input(cause));
        if kernels.cores.is_empty() && !cores.cores.is_empty() && !self.mappings.is_empty() {
            return wrong("--map cannot be used with a manifest, which has its own `id`".into());
        }
        match name {
            _ if self.cores.is_empty() => {
                let target = match name {
                    DeviceName::Rtl => self.simulate(options)?,
                    _ => Target::open(name, options)?,
                };
                Ok(self.mappings.iter().try_fold(target, Target::map)?)
            }
            DeviceName::Tapasco(_) => {
                let mut pes = Vec::new();
                if !cores.cores.is_empty() {
                    for manifest in cores.manifests()? {
                        pes.push(manifest.for_tapasco()?);
                    }
                }
                let verilog_ids = pes.iter().map(|pe| pe.id).collect();
                pes.extend(kernels.kernels()?.into_iter().map(|(_, pe)| pe));
                let mut target = Target::open(name, options)?.with_cores(pes);
                target.verilog_ids = verilog_ids;
                Ok(target)
            }
            DeviceName::Rtl if kernels.cores.is_empty() => self.simulate(options),
            DeviceName::Virtual if cores.cores.is_empty() => self.host(options),
            _ if kernels.cores.is_empty() => wrong(format!(
                "the device `{name}` cannot run a core: --core needs `rtl` or `tapasco`"
            )),
            _ => wrong(format!(
                "the device `{name}` cannot run a kernel's C: a kernel.json needs `virtual` or \
                 `tapasco`\n  `pqcha hls` makes Verilog of it, for `rtl`"
            )),
        }
    }

    /// The virtual card, with the C of these kernels in place of ours.
    fn host(&self, options: Options) -> Result<Target, OpenError> {
        let mut card = Card::builder();
        let mut pes = Vec::new();
        for program in HostProgram::compile_all(self.kernels()?)?.into_iter().map(Arc::new) {
            let logic = (0..instances(&options)).map(|_| CompiledKernel::new(Arc::clone(&program)));
            card = card.pe(program.pe.id, &program.pe.name, logic);
            pes.push(program.pe.clone());
        }
        Ok(Target::new(Arc::new(card.try_build()?), options).with_cores(pes))
    }

    fn simulate(&self, mut options: Options) -> Result<Target, OpenError> {
        let mut manifests = self.manifests()?;
        if self.beside_ours && !self.cores.is_empty() {
            manifests.extend(Manifest::built_in()?);
        }
        // Here an id only has to tell the cores apart.
        for at in 0..manifests.len() {
            while manifests[at].pe.id == 0
                || manifests[..at].iter().any(|it| it.pe.id == manifests[at].pe.id)
            {
                manifests[at].pe.id = manifests[at].pe.id.wrapping_add(1);
            }
        }
        let tools = Tools::find().map_err(Error::Device)?;
        let pes: Vec<_> = manifests.iter().map(|manifest| manifest.pe.clone()).collect();
        let profiles =
            manifests.iter().filter_map(|it| Some((it.pe.id, it.profile.clone()?))).collect();
        let cores = Core::all(manifests, tools, self.waveform.clone(), &self.listener());
        if !self.cores.is_empty() || !self.parameters.is_empty() {
            cores.iter().try_for_each(|core| core.prepare())?;
        }

        // Deadlines are in cycles, and the card keeps them.
        options.deadline = Duration::MAX;
        let is_traced = self.waveform.is_some();
        let executor = |conditions| {
            let card = Card::simulated(
                &cores,
                conditions,
                if is_traced { 1 } else { instances(&options) },
            )?;
            Ok::<_, Error>(Executor::new(Arc::new(card), options.clone()).with_pes(pes.clone()))
        };
        let (conditions, calm) = (self.conditions, self.conditions.calm());
        // A waveform of a cross-checked call shows it under the user's conditions.
        let checked = Conditions { cross_check: true, ..if is_traced { conditions } else { calm } };
        // Their cycles are compared, so each call is a start of its own, at the same addresses.
        let mut singly = options.calling;
        singly.batch = NonZeroUsize::MIN;
        let others =
            [executor(calm)?.with_calling(singly), executor(checked)?.with_calling(singly)];
        Ok(Target::simulated(
            executor(conditions)?,
            Simulation { conditions, others, profiles, cores: cores.clone() },
        ))
    }
}
