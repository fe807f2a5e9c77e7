//! Opens a device, with the built-in PEs or with the cores that `--core` names.

use std::sync::Arc;

use pqcha_results::Provenance;
#[cfg(unix)]
use pqcha_runtime::tapasco::Library;
use pqcha_runtime::{Error, Options};
use pqcha_system::Hint;

use super::error::OpenError;
use super::handle::Target;
use super::name::DeviceName;
use super::rtl;
use super::setup::Setup;
use crate::card::{Card, CompiledKernel};
use crate::kernel::host::{C_COMPILER, HostProgram};

/// A virtual card has at least this many instances of each PE.
const MIN_INSTANCES: usize = 2;

impl Target {
    /// Opens the device with its built-in PEs. It never falls back to another device.
    pub fn open(name: DeviceName, options: Options) -> Result<Self, Error> {
        match name {
            DeviceName::Virtual => {
                let card = Card::builder().builtin(instance_count(&options)).try_build()?;
                Ok(Self::new(Arc::new(card), options))
            }
            DeviceName::Software => Ok(Self::reference_model()),
            DeviceName::Rtl => {
                let result = Setup::default().open_rtl(options);
                result.map_err(|error| Error::Device(error.to_string()))
            }
            #[cfg(unix)]
            DeviceName::Tapasco(index) => {
                let card = Library::find()?.open(index)?;
                Ok(Self::new(Arc::new(card), options))
            }
            #[cfg(not(unix))]
            DeviceName::Tapasco(_) => Err(Error::Device("TaPaSCo runs only on Linux".into())),
        }
    }
}

impl Setup {
    /// Opens the device `name` with the cores and kernels of this setup.
    ///
    /// Verilog cores need `rtl` or `tapasco`, and HLS kernels need `virtual` or `tapasco`. On `rtl`,
    /// the cores are built at once if a core is named or a parameter is set. Otherwise each is built
    /// at its first job.
    pub fn open(&self, name: DeviceName, options: Options) -> Result<Target, OpenError> {
        if self.cores.is_empty() {
            return self.open_built_in(name, options);
        }
        let has_only_verilog = !self.has_kernels();
        if has_only_verilog && !self.mappings.is_empty() {
            let cause = "--map cannot be used with a manifest, which has its own `id`";
            return Err(OpenError::Input(cause.into()));
        }
        match name {
            DeviceName::Tapasco(_) => self.open_card(name, options),
            DeviceName::Rtl if has_only_verilog => self.open_rtl(options),
            DeviceName::Virtual if !self.has_verilog() => self.open_virtual(options),
            _ if has_only_verilog => Err(OpenError::Input(format!(
                "the device `{name}` cannot run a core: --core needs `rtl` or `tapasco`"
            ))),
            _ => Err(OpenError::Input(format!(
                "the device `{name}` cannot run a kernel's C: a kernel.json needs `virtual` or \
                 `tapasco`\n  {} makes Verilog of it, for `rtl`",
                Hint::hls(self.kernel_paths().iter().map(|path| path.display()))
            ))),
        }
    }

    /// Opens the device with its built-in PEs or cores, and applies the mappings.
    fn open_built_in(&self, name: DeviceName, options: Options) -> Result<Target, OpenError> {
        let target = match name {
            DeviceName::Rtl => self.open_rtl(options)?,
            _ => Target::open(name, options)?,
        };
        Ok(target.map_all(&self.mappings)?)
    }

    /// Opens a TaPaSCo card whose bitstream holds the named cores and kernels.
    fn open_card(&self, name: DeviceName, options: Options) -> Result<Target, OpenError> {
        let mut pes = Vec::new();
        let mut verilog_ids = Vec::new();
        let mut provenance = Provenance::of_this_process();
        for manifest in self.verilog_manifests()? {
            let pe = manifest.for_tapasco()?;
            provenance.add_core(manifest.identity());
            verilog_ids.push(pe.id);
            pes.push(pe);
        }
        for (kernel, pe) in self.kernels()? {
            provenance.add_core(kernel.identity());
            pes.push(pe);
        }
        let target = Target::open(name, options)?.with_cores(pes);
        Ok(target.with_verilog_ids(verilog_ids).with_provenance(provenance))
    }

    /// Opens the virtual card with the C of the named kernels, in place of the built-in PEs.
    fn open_virtual(&self, options: Options) -> Result<Target, OpenError> {
        let count = instance_count(&options);
        let kernels = self.kernels()?;
        let mut provenance = Provenance::of_this_process();
        for (kernel, _) in &kernels {
            provenance.add_core(kernel.identity());
        }
        if let Some(version) = compiler_version() {
            provenance.add_tool("cc", &version);
        }

        let mut card = Card::builder();
        let mut pes = Vec::new();
        for program in HostProgram::compile_all(kernels)? {
            let program = Arc::new(program);
            let instances = (0..count).map(|_| CompiledKernel::new(Arc::clone(&program)));
            card = card.pe(program.pe.id, &program.pe.name, instances);
            pes.push(program.pe.clone());
        }
        let target = Target::new(Arc::new(card.try_build()?), options);
        Ok(target.with_cores(pes).with_provenance(provenance))
    }

    fn open_rtl(&self, options: Options) -> Result<Target, OpenError> {
        // One instance writes the waveform, so it must get every job.
        let count = if self.waveform.is_some() { 1 } else { instance_count(&options) };
        rtl::open(self, options, count)
    }
}

/// Asks the compiler of a kernel's C for its version.
fn compiler_version() -> Option<String> {
    let compiler = C_COMPILER.find().ok()?;
    C_COMPILER.version_of(&compiler).ok()?
}

/// Chooses how many instances of each PE a virtual card gets: one for each processor of the host, or
/// more if `options` ask to use more.
fn instance_count(options: &Options) -> usize {
    let processors = std::thread::available_parallelism().map_or(0, usize::from);
    let requested = options.calling.instances.map_or(0, usize::from);
    processors.max(requested).max(MIN_INSTANCES)
}
