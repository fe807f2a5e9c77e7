//! Opens the device and the core that the environment names, for both benches.
//!
//! Criterion takes the command line for itself, so `PQCHA_DEVICE`, `PQCHA_CORE` and `PQCHA_PRESET`
//! stand for `--device`, `--core` and `--preset`.

use std::env;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use pqcha_bench::{Keys, MESSAGE_BYTES, Workload};
use pqcha_devices::{DeviceName, Setup, Target};
use pqcha_runtime::{Executor, Op, Options, Scheme};
use pqcha_system::Hint;

pub type Failure = Box<dyn Error>;

/// The device that is benchmarked.
pub struct Chosen {
    pub target: Target,
    pub executor: Executor,
    /// The NIST calls that the device holds. There is at least one.
    pub calls: Vec<(Scheme, Op)>,
}

impl Chosen {
    pub fn open() -> Result<Self, Failure> {
        let setup = Setup {
            cores: variable("PQCHA_CORE")?.map(locate).into_iter().collect(),
            preset: variable("PQCHA_PRESET")?,
            tell: Some(Arc::new(|note| eprintln!("note: {note}"))),
            ..Setup::default()
        };
        let name = match variable("PQCHA_DEVICE")? {
            Some(name) => name.parse().map_err(|error| format!("PQCHA_DEVICE: {error}"))?,
            None => setup.usual_device(),
        };
        if setup.preset.is_some() && name != DeviceName::Rtl {
            return Err(format!("PQCHA_PRESET needs the device `rtl`, not `{name}`").into());
        }

        // A suggested command is to run on the same core.
        let mut options = vec![("--device".into(), name.to_string())];
        options.extend(variable("PQCHA_CORE")?.map(|core| ("--core".into(), core)));
        options.extend(setup.preset.clone().map(|preset| ("--preset".into(), preset)));
        Hint::remember(options);

        let target = setup.open(name, Options::default())?;
        let executor = target.executor().ok_or("PQCHA_DEVICE: `software` has no PEs to time")?;
        let executor = executor.with_calling(executor.calling());
        let mut calls = Vec::new();
        for (scheme, op) in Scheme::calls() {
            if target.instances(scheme, op)? > 0 {
                calls.push((scheme, op));
            }
        }
        if calls.is_empty() {
            let advice = "`pqcha bench` also times hashes and lone blocks";
            return Err(format!("the device `{name}` holds no NIST call\n  {advice}").into());
        }
        Ok(Self { target, executor, calls })
    }

    pub fn is_simulated(&self) -> bool {
        self.target.conditions().is_some()
    }

    /// Says where a call runs and what its figures are, such as `of mlkem small on rtl (simulated)`.
    pub fn place_of(&self, scheme: Scheme, op: Op) -> String {
        let source = match (self.is_simulated(), self.executor.device().info().physical) {
            (true, _) => "simulated",
            (false, true) => "measured",
            (false, false) => "emulated",
        };
        let on_device = format!("on {} ({source})", self.target.name());
        let pe_name = self.executor.find(scheme, op).ok().map(|(pe, _)| &pe.name);
        match self.target.provenance().cores().find(|core| Some(&core.name) == pe_name) {
            Some(core) => format!("of {} {on_device}", core.label()),
            None => on_device,
        }
    }

    /// Makes the first `count` requests that `pqcha bench` would give the PE of a call.
    pub fn workload(&self, scheme: Scheme, op: Op, count: usize) -> Result<Workload, Failure> {
        let (_, function) = self.executor.find(scheme, op)?;
        let message_bytes = function.limits.message.nearest(MESSAGE_BYTES);
        Ok(Workload::with_messages(scheme, op, 0, count, Keys::Changing, message_bytes)?)
    }
}

/// Prints the error of a bench, if it has one, and returns the exit code.
pub fn exit_code(outcome: Result<(), Failure>) -> ExitCode {
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

/// Reads an environment variable. One that is empty counts as not set.
fn variable(name: &str) -> Result<Option<String>, Failure> {
    match env::var(name) {
        Ok(value) => Ok(Some(value).filter(|value| !value.is_empty())),
        Err(env::VarError::NotPresent) => Ok(None),
        Err(error) => Err(format!("{name}: {error}").into()),
    }
}

/// Finds `core` from the shell's folder, since cargo runs a bench in the folder of its package.
fn locate(core: String) -> PathBuf {
    let from_shell = env::var_os("PWD").map(|folder| Path::new(&folder).join(&core));
    from_shell.filter(|path| path.exists()).unwrap_or(core.into())
}
