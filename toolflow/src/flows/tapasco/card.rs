//! Loads a point's bitstream, and runs `kat` and `bench` on it.
//!
//! Both run as processes of their own, so that nothing holds the driver when the next load removes it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_devices::{DeviceName, Survey};
use pqcha_results::bench::Measurement;
use pqcha_results::kat::Failure;
use pqcha_results::sweep::{CardTimes, Instances, Status, Trial};
use pqcha_results::{AnyDocument, ResultFile};
use pqcha_system::cannot_read;
use serde::{Deserialize, Serialize};

use super::call::{Limits, shortened};
use crate::sweep::outcome::Outcome;
use crate::sweep::schedule::{Ended, Halt, Invocation, TaskDir};

/// `tapasco-load-bitstream` exits 0 whatever happens. It prints this once the FPGA is programmed.
const PROGRAMMED: &str = "bitstream programmed successfully";

#[derive(Serialize, Deserialize)]
pub(super) struct Card {
    pub device: String,
    pub adapter: Option<String>,
    pub samples: Option<u32>,
    pub map: Vec<String>,
    pub pes: Vec<Instances>,
    /// The RTL cores among them, and whether each has a NIST call. Their manifests are in the task's folder.
    pub cores: Vec<(String, bool)>,
    pub limits: Limits,
}

impl Card {
    fn load(&self, bitstream: &Path, folder: &Path) -> Invocation {
        let mut arguments = vec![bitstream.display().to_string(), "--reload-driver".into()];
        arguments.extend(self.adapter.iter().flat_map(|name| ["--adapter".into(), name.clone()]));
        Invocation::new("tapasco-load-bitstream", arguments, folder)
    }

    /// Each call of pqcha, with the name of its result: for the HLS kernels together, and for each RTL core.
    fn calls(&self, folder: &Path) -> Vec<(String, Invocation)> {
        let kernels = (self.pes.len() > self.cores.len()).then_some((None, true));
        let mut calls = Vec::new();
        for (core, is_timed) in
            kernels.into_iter().chain(self.cores.iter().map(|it| (Some(&*it.0), it.1)))
        {
            for command in ["kat"].into_iter().chain(is_timed.then_some("bench")) {
                let name = core.map_or(command.into(), |core| format!("{command}-{core}"));
                calls.push((name, self.pqcha(command, core, folder)));
            }
        }
        calls
    }

    fn pqcha(&self, command: &str, core: Option<&str>, folder: &Path) -> Invocation {
        let mut arguments =
            vec![command.into(), format!("--device={}", self.device), "--json".into()];
        match core {
            Some(core) => arguments.push(format!("--core=../{core}.toml")),
            None => arguments.extend(self.map.iter().map(|mapping| format!("--map={mapping}"))),
        }
        arguments.extend(
            self.samples.filter(|_| command == "bench").map(|it| format!("--samples={it}")),
        );
        Invocation::new(env::current_exe().unwrap_or("pqcha".into()), arguments, folder)
    }

    pub fn commands(&self, folder: &Path) -> Vec<String> {
        let folder = folder.join("run");
        let saved =
            self.calls(&folder).into_iter().map(|(name, call)| format!("{call} > {name}.json"));
        [self.load(Path::new("BITSTREAM"), &folder).to_string()].into_iter().chain(saved).collect()
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let built = task_dir.needs.first().and_then(|point| point.implementation.as_ref());
        let (mhz, bitstream) = built
            .and_then(|built| Some((built.mhz, task_dir.store.path(built.bitstream.as_ref()?))))
            .ok_or_else(|| Outcome::because(Status::Failed, "the point has no bitstream"))?;
        fs::metadata(&bitstream).map_err(|error| cannot_read(&bitstream, &error))?;
        spare_other_users()?;
        let folder = task_dir.fresh_folder("run")?;
        let call = |what: &str, invocation, output: Option<&Path>| {
            task_dir.doing(what);
            let ended = task_dir.run(&invocation, self.limits.time(), output)?;
            match ended.status {
                Some(_) => Ok(ended),
                None => Err(Halt::from(self.limits.timed_out(what).see(task_dir.log()))),
            }
        };
        let failed = |cause: String| Outcome::because(Status::Failed, cause).see(task_dir.log());

        let loaded = call("loading", self.load(&bitstream, &folder), None)?;
        if !loaded.said.contains(PROGRAMMED) {
            let last =
                loaded.said.lines().rfind(|it| !it.trim().is_empty() && !it.starts_with("Use --"));
            return Ok(failed(format!(
                "the bitstream was not loaded: {}",
                shortened(last.unwrap_or_default())
            )));
        }
        self.check_design(mhz).map_err(|cause| failed(format!("after loading, {cause}")))?;

        let mut trial = Trial::default();
        for (command, invocation) in self.calls(&folder) {
            let file = folder.join(format!("{command}.json"));
            let ended = call(&command, invocation, Some(&file))?;
            let result = ResultFile::open(&file).and_then(|file| file.document());
            trial.files.push(task_dir.relative(&file));
            let mut first_failure = None;
            if let Ok(AnyDocument::Kat(kat)) = &result {
                trial.passed += kat.vectors.passed + kat.checks.passed;
                trial.failed += kat.vectors.failed + kat.checks.failed;
                first_failure = kat.failures.first();
            }
            let mut outcome = match ended.status.and_then(|status| status.code()) {
                Some(0) => {
                    trial.times = times(&result?);
                    continue;
                }
                Some(1) if command == "kat" => {
                    wrong(first_failure, &trial, task_dir.relative(&file))
                }
                code => {
                    let status = if code == Some(1) { Status::Wrong } else { Status::Failed };
                    Outcome { status, ..failed(format!("{command}: {}", complaint(&ended))) }
                }
            };
            outcome.trial = Some(trial);
            return Ok(outcome);
        }
        Ok(Outcome { trial: Some(trial), ..Outcome::new(Status::Ok) })
    }

    /// With several cards or adapters, another card than ours may have been programmed.
    fn check_design(&self, mhz: u32) -> Result<(), String> {
        let name: DeviceName = self.device.parse().map_err(|error| format!("{error}"))?;
        let found = Survey::take(Some(name), &[]).devices.pop().ok_or("there is no card")?.1;
        let found = found.map_err(|error| error.to_string().replace("\n  ", "; "))?;
        let mut there: Vec<_> = found.pes.iter().map(|pe| (pe.id, pe.instances as u32)).collect();
        let mut wanted: Vec<_> = self.pes.iter().map(|pe| (pe.id, pe.count)).collect();
        there.sort_unstable();
        wanted.sort_unstable();
        let clock = found.info.and_then(|info| info.clock_mhz);
        if there == wanted && clock.is_none_or(|clock| (clock - f64::from(mhz)).abs() < 1.0) {
            return Ok(());
        }
        let pes: Vec<_> =
            found.pes.iter().map(|pe| format!("{} x{}", pe.name, pe.instances)).collect();
        let clock = clock.map(|clock| format!(" at {clock} MHz")).unwrap_or_default();
        Err(format!("{name} holds another design: {}{clock}", pes.join(", ")))
    }
}

/// A load removes the driver, and every TaPaSCo card of the machine from its bus.
fn spare_other_users() -> Result<(), Halt> {
    #[cfg(unix)]
    for (_, found) in Survey::take(None, &[]).devices {
        if let Some(error) = found.err().filter(pqcha_runtime::tapasco::may_be_in_use) {
            let reason = error.to_string().replace("\n  ", "; ");
            return Err(
                Outcome::because(Status::Pending, format!("nothing was loaded: {reason}")).into()
            );
        }
    }
    Ok(())
}

/// `bench` has times, and `kat` none.
fn times(result: &AnyDocument) -> Vec<CardTimes> {
    let AnyDocument::Bench(run) = result else { return Vec::new() };
    let times = |call: &Measurement| CardTimes {
        scheme: call.scheme.clone(),
        op: call.op.clone(),
        start_ns: call.start_ns,
        wait_ns: call.wait_ns,
        release_ns: call.release_ns,
        total_ns: call.total_ns,
    };
    run.results.iter().map(times).collect()
}

fn wrong(first: Option<&Failure>, trial: &Trial, file: PathBuf) -> Outcome {
    let place = first.map(|first| format!(", first `{}` of {}", first.field, first.op));
    let place = place.unwrap_or_default();
    let cause = format!(
        "{} of {} records and checks fail{place}",
        trial.failed,
        trial.failed + trial.passed
    );
    Outcome::because(Status::Wrong, cause).see(file.display())
}

fn complaint(ended: &Ended) -> String {
    let error = ended.said.lines().find_map(|line| line.strip_prefix("error: "));
    error.map_or_else(|| ended.status.map(|it| it.to_string()).unwrap_or_default(), shortened)
}
