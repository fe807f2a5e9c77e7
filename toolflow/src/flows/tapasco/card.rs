//! The task that loads a point's bitstream, and runs `pqcha kat` and `pqcha bench` on the card.
//!
//! Both run as processes of their own, so that nothing holds the driver when the next load removes it.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_devices::{DeviceName, Survey};
use pqcha_results::bench::Measurement;
use pqcha_results::kat::Failure;
use pqcha_results::sweep::{CardTimes, Instances, Status, Trial};
use pqcha_results::{AnyDocument, ResultFile};
use pqcha_system::cannot_read;
use serde::{Deserialize, Serialize};

use super::failure::quote;
use super::workspace::{Limits, RUN_FOLDER};
use crate::sweep::error::on_one_line;
use crate::sweep::outcome::{Halt, Outcome};
use crate::sweep::task_dir::TaskDir;
use crate::sweep::tool_call::{Ended, ToolCall};
use crate::tools::command_line::CommandLine;
use crate::tools::table::TAPASCO_LOAD_BITSTREAM;

/// What `tapasco-load-bitstream` prints once the FPGA is programmed. It exits with 0 whatever happens.
const PROGRAMMED: &str = "bitstream programmed successfully";

/// The clock that a card reports may differ from its design's by less than this.
const CLOCK_TOLERANCE_MHZ: f64 = 1.0;

#[derive(Serialize, Deserialize)]
pub(super) struct Card {
    /// The value of `--device`.
    pub device: String,
    /// The JTAG adapter, if the machine has several.
    pub adapter: Option<String>,
    /// The value of `bench --samples`.
    pub samples: Option<u32>,
    /// The values of `--map`, for the HLS kernels.
    pub map: Vec<String>,
    /// All PEs of the design.
    pub pes: Vec<Instances>,
    /// The RTL cores among `pes`. Their manifests are in the task's folder.
    pub cores: Vec<RtlCore>,
    pub limits: Limits,
}

/// An RTL core of a design. It is stored as a pair.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "(String, bool)", into = "(String, bool)")]
pub(super) struct RtlCore {
    pub name: String,
    /// Whether `pqcha bench` has anything to time on the core.
    pub has_nist_calls: bool,
}

impl From<(String, bool)> for RtlCore {
    fn from((name, has_nist_calls): (String, bool)) -> Self {
        Self { name, has_nist_calls }
    }
}

impl From<RtlCore> for (String, bool) {
    fn from(core: RtlCore) -> Self {
        (core.name, core.has_nist_calls)
    }
}

/// One run of pqcha on the card.
struct Test {
    /// The name of the run and of its result's file, such as `kat` or `bench-mlkem`.
    name: String,
    line: CommandLine,
}

impl Card {
    pub fn commands(&self, folder: &Path) -> Vec<String> {
        let folder = folder.join(RUN_FOLDER);
        let mut lines = vec![self.load_line(Path::new("BITSTREAM"), &folder).to_string()];
        for test in self.tests(&folder) {
            lines.push(format!("{} > {}.json", test.line, test.name));
        }
        lines
    }

    pub fn run(&self, task_dir: &TaskDir) -> Result<Outcome, Halt> {
        let (bitstream, mhz) = bitstream_of_point(task_dir)?;
        check_no_card_is_in_use()?;
        let folder = task_dir.fresh_folder(RUN_FOLDER)?;
        self.load(task_dir, &bitstream, &folder)?;
        if let Err(cause) = self.check_design(mhz) {
            return Ok(task_dir.failure(format!("after loading, {cause}")));
        }

        let mut trial = Trial::default();
        let mut outcome = Outcome::new(Status::Ok);
        for test in self.tests(&folder) {
            outcome = self.run_test(test, task_dir, &folder, &mut trial)?;
            if outcome.status != Status::Ok {
                break;
            }
        }
        Ok(Outcome { trial: Some(trial), ..outcome })
    }

    fn load_line(&self, bitstream: &Path, folder: &Path) -> CommandLine {
        let line = CommandLine::new(&TAPASCO_LOAD_BITSTREAM, folder)
            .arg(bitstream.display())
            .arg("--reload-driver");
        match &self.adapter {
            Some(adapter) => line.arg("--adapter").arg(adapter),
            None => line,
        }
    }

    /// Programs the FPGA. The task halts if that fails.
    fn load(&self, task_dir: &TaskDir, bitstream: &Path, folder: &Path) -> Result<(), Halt> {
        task_dir.report_progress("loading");
        let call = ToolCall::new("loading", self.load_line(bitstream, folder), self.limits.seconds);
        let printed = call.run(task_dir)?.printed;
        if printed.contains(PROGRAMMED) {
            return Ok(());
        }
        let is_telling = |line: &&str| !line.trim().is_empty() && !line.starts_with("Use --");
        let last_words = quote(printed.lines().rfind(is_telling).unwrap_or_default());
        Err(task_dir.failure(format!("the bitstream was not loaded: {last_words}")).into())
    }

    /// Fails unless the card has the design's PEs, and its clock of `mhz`. With several cards or
    /// adapters, another card than ours may have been programmed.
    fn check_design(&self, mhz: u32) -> Result<(), String> {
        let name: DeviceName = self.device.parse().map_err(|error| format!("{error}"))?;
        let (_, found) = Survey::take(Some(name), &[]).devices.pop().ok_or("there is no card")?;
        let card = found.map_err(|error| on_one_line(error, "; "))?;

        let mut present: Vec<_> = card.pes.iter().map(|pe| (pe.id, pe.instances as u32)).collect();
        let mut expected: Vec<_> = self.pes.iter().map(|pe| (pe.id, pe.count)).collect();
        present.sort_unstable();
        expected.sort_unstable();
        let clock = card.info.and_then(|info| info.clock_mhz);
        let is_our_clock = |clock: f64| (clock - f64::from(mhz)).abs() < CLOCK_TOLERANCE_MHZ;
        if present == expected && clock.is_none_or(is_our_clock) {
            return Ok(());
        }

        let pes: Vec<_> =
            card.pes.iter().map(|pe| format!("{} x{}", pe.name, pe.instances)).collect();
        let at_clock = clock.map(|clock| format!(" at {clock} MHz")).unwrap_or_default();
        Err(format!("{name} holds another design: {}{at_clock}", pes.join(", ")))
    }

    /// Lists the runs of pqcha: those for the HLS kernels together, and then those for each RTL core.
    fn tests(&self, folder: &Path) -> Vec<Test> {
        let mut tests = Vec::new();
        let has_kernels = self.pes.len() > self.cores.len();
        if has_kernels {
            tests.push(self.test("kat", None, folder));
            tests.push(self.test("bench", None, folder));
        }
        for core in &self.cores {
            tests.push(self.test("kat", Some(&core.name), folder));
            if core.has_nist_calls {
                tests.push(self.test("bench", Some(&core.name), folder));
            }
        }
        tests
    }

    /// Makes the run of pqcha's `command` on `core`, or else on the HLS kernels.
    fn test(&self, command: &str, core: Option<&str>, folder: &Path) -> Test {
        let mut name = command.to_owned();
        let mut options = vec![format!("--device={}", self.device), "--json".into()];
        if let Some(core) = core {
            name += &format!("-{core}");
            options.push(format!("--core=../{core}.toml"));
        } else {
            options.extend(self.map.iter().map(|mapping| format!("--map={mapping}")));
        }
        if command == "bench"
            && let Some(samples) = self.samples
        {
            options.push(format!("--samples={samples}"));
        }
        Test { name, line: CommandLine::pqcha(command, folder).args(options) }
    }

    /// Runs `test`, adds its findings to `trial`, and tells how it has ended.
    fn run_test(
        &self,
        test: Test,
        task_dir: &TaskDir,
        folder: &Path,
        trial: &mut Trial,
    ) -> Result<Outcome, Halt> {
        let Test { name, line } = test;
        let file = folder.join(format!("{name}.json"));
        task_dir.report_progress(&name);
        let ended =
            ToolCall::new(&name, line, self.limits.seconds).stdout_to(&file).run(task_dir)?;

        let result = ResultFile::open(&file).and_then(|file| file.document());
        let file = task_dir.relative(&file);
        trial.files.push(file.into());
        let mut first_failure = None;
        if let Ok(AnyDocument::Kat(kat)) = &result {
            trial.passed += kat.vectors.passed + kat.checks.passed;
            trial.failed += kat.vectors.failed + kat.checks.failed;
            first_failure = kat.failures.first();
        }

        Ok(match ended.status_of_pqcha() {
            Status::Ok => {
                trial.times.extend(times(&result?));
                Outcome::new(Status::Ok)
            }
            Status::Wrong if name == "kat" => {
                let cause = describe_wrong_answers(trial, first_failure);
                Outcome::because(Status::Wrong, cause).see(file.display())
            }
            status => {
                let cause = format!("{name}: {}", error_message(&ended));
                Outcome::because(status, cause).see(task_dir.log())
            }
        })
    }
}

/// Returns the bitstream of the point that the task needs, and that point's clock.
fn bitstream_of_point(task_dir: &TaskDir) -> Result<(PathBuf, u32), Halt> {
    if let Some(point) = task_dir.needs.first()
        && let Some(built) = &point.implementation
        && let Some(bitstream) = &built.bitstream
    {
        let path = task_dir.store.path(bitstream);
        fs::metadata(&path).map_err(|error| cannot_read(&path, &error))?;
        return Ok((path, built.mhz));
    }
    Err(Outcome::because(Status::Failed, "the point has no bitstream").into())
}

/// Leaves the task for another run if someone may be using a card. A load removes the driver, and
/// takes every TaPaSCo card of the machine off its bus.
fn check_no_card_is_in_use() -> Result<(), Halt> {
    #[cfg(unix)]
    for (_, found) in Survey::take(None, &[]).devices {
        if let Err(error) = found
            && pqcha_runtime::tapasco::may_be_in_use(&error)
        {
            let cause = format!("nothing was loaded: {}", on_one_line(error, "; "));
            return Err(Outcome::because(Status::Pending, cause).into());
        }
    }
    Ok(())
}

/// Lists the times in `result`. Only a result of `bench` has any.
fn times(result: &AnyDocument) -> Vec<CardTimes> {
    let AnyDocument::Bench(benchmark) = result else { return Vec::new() };
    let times_of = |call: &Measurement| CardTimes {
        scheme: call.scheme.clone(),
        op: call.op.clone(),
        start_ns: call.start_ns,
        wait_ns: call.wait_ns,
        release_ns: call.release_ns,
        total_ns: call.total_ns,
    };
    benchmark.results.iter().map(times_of).collect()
}

fn describe_wrong_answers(trial: &Trial, first_failure: Option<&Failure>) -> String {
    let total = trial.failed + trial.passed;
    let mut cause = format!("{} of {total} records and checks fail", trial.failed);
    if let Some(first) = first_failure {
        cause += &format!(", first `{}` of {}", first.field, first.op);
    }
    cause
}

/// Returns the first error that pqcha has printed, or else its exit status.
fn error_message(ended: &Ended) -> String {
    match ended.printed.lines().find_map(|line| line.strip_prefix("error: ")) {
        Some(message) => quote(message),
        None => ended.status.to_string(),
    }
}
