//! Says which cores and kernels a device is to hold, and reads their descriptions.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use pqcha_runtime::spec::PeSpec;
use pqcha_system::FileError;

use super::kernels;
use super::mapping::Mapping;
use super::name::DeviceName;
use crate::cores::manifest::{Manifest, Override, title};
use crate::cores::package::{ip_name, variants};
use crate::cores::verilator::Features;
use crate::kernel::{self, KernelFile};
use crate::simulation::coverage::Coverage;
use crate::simulation::{Conditions, Tell, Waveform};

/// Which Verilog cores or HLS kernels a device holds, and how a simulation of them is run.
///
/// The default holds the built-in PEs, and opens the same device as [`Target::open`](crate::Target::open).
///
/// # Example
///
/// This opens the built-in core `mlkem` under Verilator, with random stalls on its bus, and makes a
/// key pair on it. For a core of your own, give the path of its manifest in place of the name.
///
/// ```no_run
/// use pqcha_devices::simulation::Conditions;
/// use pqcha_devices::{DeviceName, Setup};
/// use pqcha_runtime::{Kem, ML_KEM_768, Options, Secret};
///
/// let setup = Setup {
///     cores: vec!["mlkem".into()],
///     preset: Some("small".into()),
///     conditions: Conditions { stalls: Some(1), ..Conditions::default() },
///     ..Setup::default()
/// };
/// let target = setup.open(DeviceName::Rtl, Options::default())?;
///
/// let test_seed = Secret::new(&[7; 64]);
/// let (encapsulation_key, _) = ML_KEM_768.on(target.backend()).generate_keys(&test_seed)?;
/// assert_eq!(encapsulation_key.len(), 1184);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Setup {
    /// The cores and kernels, as `--core` names them. If there are none, `rtl` holds all built-in cores.
    ///
    /// A Verilog core is named by its manifest, by the manifest's folder, or by its name if it is
    /// built in. An HLS kernel is named by its `kernel.json`, or by a folder of kernels.
    pub cores: Vec<PathBuf>,
    /// Which built-in PE a PE of the device, or a kernel among `cores`, stands for.
    pub mappings: Vec<Mapping>,
    /// Whether a simulation also holds the built-in cores, for the functions that the named ones lack.
    pub beside_ours: bool,
    /// Whether each core of a simulation is built only at its first job. That spares the build for a
    /// run that will make no call.
    pub defers_build: bool,
    /// Values for parameters of the top module of every core. They take precedence over the preset.
    pub parameters: Vec<Override>,
    /// The name of a set of parameters in a manifest. It applies to each core that has such a set.
    pub preset: Option<String>,
    /// The memory's behaviour and the power-up state in a simulation.
    pub conditions: Conditions,
    /// The VCD file that a simulation writes. The caller ends it with [`Waveform::finish`].
    pub waveform: Option<Arc<Waveform>>,
    /// The sum of a simulation's coverage. The caller reads it once the target has been dropped.
    pub coverage: Option<Arc<Coverage>>,
    /// Whether a simulation keeps every signal under its name, as instruments need that look inside a core.
    /// It is slower for that.
    pub names_signals: bool,
    /// Whether a simulation can write SAIF files. It then cannot write a waveform.
    pub writes_saif: bool,
    /// The callback for notes to the user. Without one, they are dropped.
    pub tell: Option<Tell>,
}

impl Setup {
    /// Reads the manifest of each of `cores`, or those of all built-in cores if none is named, and
    /// applies the preset and the parameters.
    ///
    /// # Errors
    /// It fails if a manifest is wrong, if two offer the same function, or if none has the preset.
    pub fn manifests(&self) -> Result<Vec<Manifest>, FileError> {
        if self.cores.is_empty() {
            return self.configure(Manifest::built_in()?);
        }
        self.read_manifests(&self.cores)
    }

    /// Lists the cores as they are to be packaged, each with its name as IP. If a preset or a parameter
    /// is set, each core stands once. Otherwise it stands once for each of its presets.
    ///
    /// # Errors
    /// It fails as [`manifests`](Self::manifests) does.
    pub fn ip_variants(&self) -> Result<Vec<(String, Manifest)>, FileError> {
        let is_configured = self.preset.is_some() || !self.parameters.is_empty();
        let mut all = Vec::new();
        for manifest in self.manifests()? {
            if is_configured {
                all.push((ip_name(&manifest, self.preset.as_deref()), manifest));
            } else {
                all.extend(variants(&manifest));
            }
        }
        Ok(all)
    }

    /// Lists the manifests and kernels that are named, and the files that they are made of. It skips
    /// what cannot be read, which [`open`](Self::open) reports.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let mut files = self.cores.clone();
        for path in self.kernel_paths() {
            files.extend(kernels::input_files(&path));
        }
        for manifest in self.verilog_manifests().unwrap_or_default() {
            files.extend(crate::cores::input_files(&manifest));
        }
        files
    }

    /// Returns the device that runs what is named, unless the user chooses another: `rtl` if there is
    /// a Verilog core, and otherwise `virtual`.
    pub fn usual_device(&self) -> DeviceName {
        if self.has_verilog() { DeviceName::Rtl } else { DeviceName::Virtual }
    }

    /// Tells whether one of `cores` is a Verilog core.
    pub(super) fn has_verilog(&self) -> bool {
        !self.verilog_paths().is_empty()
    }

    /// Tells whether one of `cores` is an HLS kernel.
    pub(super) fn has_kernels(&self) -> bool {
        !self.kernel_paths().is_empty()
    }

    /// Reads the manifests of the Verilog cores among `cores`. There may be none.
    pub(super) fn verilog_manifests(&self) -> Result<Vec<Manifest>, FileError> {
        self.read_manifests(&self.verilog_paths())
    }

    /// Reads the HLS kernels among `cores`, and pairs each with its PE. There may be none.
    pub(super) fn kernels(&self) -> Result<Vec<(KernelFile, PeSpec)>, FileError> {
        kernels::describe(&self.kernel_paths(), &self.mappings, &*self.tell_or_ignore())
    }

    /// Says what the build of each core must be able to do for instruments.
    pub(super) fn features(&self) -> Features {
        let writes_saif = self.writes_saif && self.waveform.is_none();
        Features { names_signals: self.names_signals, writes_saif, ..Features::default() }
    }

    /// Returns the callback for notes, or one that drops them.
    pub(super) fn tell_or_ignore(&self) -> Tell {
        self.tell.clone().unwrap_or_else(|| Arc::new(|_note| ()))
    }

    fn verilog_paths(&self) -> Vec<PathBuf> {
        self.cores.iter().filter(|path| !kernel::is_named_by(path)).cloned().collect()
    }

    pub(super) fn kernel_paths(&self) -> Vec<PathBuf> {
        self.cores.iter().filter(|path| kernel::is_named_by(path)).cloned().collect()
    }

    fn read_manifests(&self, paths: &[PathBuf]) -> Result<Vec<Manifest>, FileError> {
        let mut manifests = Vec::new();
        for path in paths {
            manifests.push(Manifest::find(path)?);
        }
        self.configure(manifests)
    }

    /// Checks that `manifests` can share a device, and applies the preset and the parameters.
    fn configure(&self, mut manifests: Vec<Manifest>) -> Result<Vec<Manifest>, FileError> {
        check_no_shared_function(&manifests)?;
        if let Some(preset) = &self.preset {
            choose_preset(&mut manifests, preset)?;
        }
        for manifest in &mut manifests {
            for parameter in &self.parameters {
                manifest.set_parameter(parameter.clone());
            }
        }
        Ok(manifests)
    }
}

/// Fails if two of `manifests` offer the same function.
fn check_no_shared_function(manifests: &[Manifest]) -> Result<(), FileError> {
    for (manifest_index, manifest) in manifests.iter().enumerate() {
        let earlier = &manifests[..manifest_index];
        for (function_index, function) in manifest.pe.functions.iter().enumerate() {
            let name = title(function);
            if let Some(other) = earlier.iter().find(|other| offers(other, &name)) {
                let cause = format!("{name} is also in {}", other.path().display());
                return Err(manifest.error_in(function_index, cause));
            }
        }
    }
    Ok(())
}

fn offers(manifest: &Manifest, function_name: &str) -> bool {
    manifest.pe.functions.iter().any(|function| title(function) == function_name)
}

/// Chooses `preset` in each of `manifests` that has it. Fails if there are manifests and none has it.
fn choose_preset(manifests: &mut [Manifest], preset: &str) -> Result<(), FileError> {
    let mut is_found = false;
    for manifest in manifests.iter_mut() {
        is_found |= manifest.choose_preset(preset);
    }
    if !is_found && let Some(last) = manifests.last() {
        let mut error = FileError::new(last.path().display(), format!("has no preset `{preset}`"));
        let known: BTreeSet<_> = manifests.iter().flat_map(Manifest::presets).collect();
        if !known.is_empty() {
            error = error.advise(format!("there are {}", Vec::from_iter(known).join(", ")));
        }
        return Err(error);
    }
    Ok(())
}
