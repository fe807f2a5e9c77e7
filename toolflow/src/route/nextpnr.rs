//! Runs nextpnr on a netlist. Each run has a folder of its own in the cache, with its log and its report.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use pqcha_runtime::Cancel;
use pqcha_system::cache::{Cache, Digest};
use pqcha_system::tool::BUILD_DEADLINE;
use pqcha_system::{cannot_read, write_whole};

use super::netlist::Netlist;
use super::part::Part;
use super::report::Report;
use super::settings::Settings;
use crate::error::ToolError;
use crate::tools::version::VersionedProgram;
use crate::tools::work_folder::{WorkFolder, open_cache};

/// The options of every run. Each size comes in this package. The placer and the router aim at
/// 200 MHz, and a route that misses that still gives its Fmax.
const OPTIONS: [&str; 5] = ["--package", "CABGA381", "--freq", "200", "--timing-allow-fail"];

/// The placer `static` is tried first: on the ML-KEM core it gives shorter wires than nextpnr's default, and
/// so a faster clock. It ends after some 600 iterations, or on a few small designs never. Once it has taken
/// this many, the default `heap` places the design instead.
const MOST_STATIC_ITERATIONS: u32 = 1500;

/// The files in a run's folder. The YoWASP build cannot see all paths, but always sees that folder.
const NETLIST_FILE: &str = "netlist.json";
const REPORT_FILE: &str = "report.json";

pub(super) struct Nextpnr<'a> {
    program: &'a VersionedProgram,
    netlist: &'a Netlist,
    netlist_digest: Digest,
    part: Part,
    time_limit: Duration,
    cache: Cache,
    cancel: &'a Cancel,
}

/// A run that has ended well.
pub(super) struct Finished {
    pub report: Report,
    pub folder: PathBuf,
    pub cached: bool,
}

impl<'a> Nextpnr<'a> {
    pub fn new(
        program: &'a VersionedProgram,
        netlist: &'a Netlist,
        settings: &Settings,
        cancel: &'a Cancel,
    ) -> Result<Self, ToolError> {
        Ok(Self {
            program,
            netlist,
            netlist_digest: Digest::of_bytes(&netlist.json),
            part: settings.part,
            time_limit: settings.time_limit.unwrap_or(BUILD_DEADLINE),
            cache: open_cache("route")?,
            cancel,
        })
    }

    /// Packs the cells into the part's resources, which tells in seconds how many it takes of each.
    pub fn pack(&self, on_progress: &dyn Fn(&str)) -> Result<Finished, ToolError> {
        self.run("packed", &["--pack-only"], BUILD_DEADLINE, on_progress)
    }

    pub fn place_and_route(
        &self,
        seed: u32,
        on_progress: &dyn Fn(&str),
    ) -> Result<Finished, ToolError> {
        let seed = seed.to_string();
        self.run(&format!("seed{seed}"), &["--seed", &seed], self.time_limit, on_progress)
    }

    fn run(
        &self,
        label: &str,
        options: &[&str],
        deadline: Duration,
        on_progress: &dyn Fn(&str),
    ) -> Result<Finished, ToolError> {
        let size = format!("--{}k", self.part.size);
        let speed = self.part.speed.to_string();
        let part = [size.as_str(), "--speed", &speed];
        let files = ["--json", NETLIST_FILE, "--report", REPORT_FILE];
        let arguments = [&part[..], &OPTIONS, options, &files].concat();

        let key = (&self.program.version, &self.netlist_digest, &arguments, MOST_STATIC_ITERATIONS);
        let label = format!("{}-{label}", self.netlist.top);
        let work = WorkFolder::lock(&self.cache, &label, &key, self.cancel, on_progress)?
            .with_deadline(deadline)
            .describing_progress(stage);
        let folder = work.path().to_owned();
        if let Some(report) = work.entry.read_json(REPORT_FILE) {
            return Ok(Finished { report, folder, cached: true });
        }

        work.clear()?;
        let netlist_path = folder.join(NETLIST_FILE);
        write_whole(&netlist_path, &self.netlist.json)?;
        let with_placer = |placer: &str| {
            let mut command = self.program.program.command();
            // The YoWASP build leaves a temporary folder behind if it is stopped.
            command.args(&arguments).args(["--placer", placer]).env("TMPDIR", &folder);
            command
        };
        let outcome = match work.run_unless_stuck(with_placer("static"), does_not_converge) {
            Ok(false) => work.run(with_placer("heap")),
            other => other.map(drop),
        };
        // The netlist is large, and Yosys's folder has it too.
        let _ = fs::remove_file(netlist_path);
        outcome?;

        let report_path = folder.join(REPORT_FILE);
        let json = fs::read(&report_path)
            .map_err(|error| work.failure(&cannot_read(&report_path, &error).to_string()))?;
        let report = serde_json::from_slice(&json).map_err(|error| {
            ToolError::Tool(format!("nextpnr's {} cannot be read: {error}", report_path.display()))
        })?;
        work.entry.seal(REPORT_FILE)?;
        Ok(Finished { report, folder, cached: false })
    }
}

fn does_not_converge(log: &str) -> bool {
    log.contains(&format!("Info: iter={MOST_STATIC_ITERATIONS} "))
}

/// Tells from its `log` what nextpnr is doing.
fn stage(log: &str) -> String {
    if let Some((_, routing)) = log.split_once("Info: Routing..") {
        // The fourth column of the router's table counts the arcs that are left.
        let arcs_left = |line: &str| line.split('|').nth(3)?.trim().parse::<u64>().ok();
        return match routing.lines().rev().find_map(arcs_left) {
            Some(arcs) => format!("routing, {arcs} arcs left"),
            None => "routing".into(),
        };
    }
    let stage = if log.contains("simulated annealing") {
        "refining the placement"
    } else if log.contains("Device utilisation") {
        "placing"
    } else {
        "reading the netlist"
    };
    stage.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_tells_the_stage_and_the_arcs_that_are_left() {
        let mut log = String::new();
        for (lines, expected) in [
            ("Info: Packing IOs..\n", "reading the netlist"),
            ("Info: Device utilisation:\n", "placing"),
            (
                "Info: Running simulated annealing placer for refinement.\n",
                "refining the placement",
            ),
            (
                "Info: Routing..\nInfo:  IterCnt |  w/ripup   wo/ripup |  w/r  wo/r |  arcs|\n",
                "routing",
            ),
            (
                "Info:   1000 |   11   989 |   11   989 |   4210|   0.19   0.19|\n",
                "routing, 4210 arcs left",
            ),
        ] {
            log += lines;
            assert_eq!(stage(&log), expected);
        }
    }
}
