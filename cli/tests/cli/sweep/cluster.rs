//! What a large site does and a one-node Slurm cannot, on stand-ins for Slurm's commands.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use super::lab::{Lab, Toolflow, eventually};
use crate::sandbox::Ran;
use crate::stand_ins;

/// A lab whose Slurm is the stand-in. That only keeps a queue, so the test runs each job itself.
struct Site {
    lab: Lab,
}

/// A job of the stand-in's queue.
struct Job {
    /// The job's line in the file `queue`.
    line: String,
    /// The worker, as Slurm would start it.
    command: Command,
    /// The file that gets the worker's standard error.
    log: PathBuf,
}

impl Site {
    /// Makes a site whose sweep file has one kernel, and then `keys`.
    fn new(keys: &str) -> Self {
        let design = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\nhls_mhz = 100";
        let lab = Lab::with(&Toolflow::double(), &format!("{design}\n{keys}"));
        for name in ["sbatch", "squeue", "scancel"] {
            stand_ins::install(&lab.sandbox, "slurm", name);
        }
        lab.sandbox.write("stand_ins/queue", "");
        Self { lab }
    }

    /// Returns every call of one of Slurm's programs so far, with its arguments.
    fn calls(&self, program: &str) -> Vec<String> {
        let calls = self.lab.sandbox.read("stand_ins/slurm_calls");
        calls.lines().filter(|line| line.starts_with(program)).map(String::from).collect()
    }

    /// Prepares the first job of the queue, and leaves it in the queue.
    fn first_job(&self) -> Job {
        let line = self.lab.sandbox.read("stand_ins/queue").lines().next().unwrap().to_owned();
        let words: Vec<_> = line.split(' ').collect();
        let [_cluster, _name, index, _id, folder, program, worker, sweep, array] = words[..] else {
            panic!("{line}")
        };
        let log = PathBuf::from(format!("{folder}/slurm/{array}-{index}.log"));
        let mut command = Command::new(program);
        command.args([worker, sweep, array]).env("SLURM_ARRAY_TASK_ID", index);
        self.lab.set_up(&mut command).stderr(File::create(&log).unwrap());
        Job { line, command, log }
    }

    /// Takes `job` out of the queue, as Slurm does when a job has ended.
    fn dequeue(&self, job: &Job) {
        let queue =
            self.lab.sandbox.read("stand_ins/queue").replace(&format!("{}\n", job.line), "");
        self.lab.replace_at_once("stand_ins/queue", &queue);
    }

    fn run_first_job(&self) {
        let mut job = self.first_job();
        assert!(job.command.status().unwrap().success());
        self.dequeue(&job);
    }

    /// Starts `sweep --collect --wait`.
    fn start_waiting(&self) -> Child {
        let mut command = self.lab.command("--collect --wait");
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Returns when `child` has asked for the queue twice more, and so has acted on one answer.
    fn await_two_looks(&self, child: &mut Child) {
        let before = self.calls("squeue").len();
        eventually(|| {
            assert_eq!(child.try_wait().unwrap(), None, "the wait has ended early");
            self.calls("squeue").len() >= before + 2
        });
    }

    /// Returns the `result.json` of the only step of this `kind`, such as `hls`.
    fn result_of(&self, kind: &str) -> PathBuf {
        let mut steps = fs::read_dir(self.lab.sandbox.path(&format!("s.sweep/{kind}"))).unwrap();
        steps.next().unwrap().unwrap().path().join("result.json")
    }
}

#[test]
fn jobs_on_another_cluster_are_found_and_cancelled_there() {
    let site = Site::new("clocks = [100]");
    let mut submit = site.lab.command("--slurm");
    Ran::from(submit.env("SBATCH_CLUSTERS", "near,far")).exits(0).says("array 101 to far");
    let points = &site.calls("sbatch")[1];
    assert!(points.contains("--dependency=afterany:101 --clusters=far "), "{points}");

    // This shell no longer names the cluster.
    site.lab.sweep("--collect").exits(4).says("1 queued").says("job 102_0 on far");
    site.run_first_job();
    site.lab.sweep("--cancel").exits(0).says("jobs cancelled: 1");
    assert_eq!(site.lab.sandbox.read("stand_ins/queue"), "");

    site.lab.sandbox.append("s.toml", "\n[slurm]\noptions = ['--clusters=near']");
    site.lab.sweep("--slurm").exits(0).says("1 queued");
    site.run_first_job();
    site.lab.sweep("--collect").exits(0).says("1 ok");
}

#[test]
fn a_wait_outlasts_a_controller_that_does_not_answer() {
    let site = Site::new("clocks = [100]");
    site.lab.sweep("--slurm").exits(0);
    site.lab.set_rules("squeue: fail");
    site.lab.sweep("--collect").exits(3).says("Unable to contact").says("submitted go on");

    let mut waiting = site.start_waiting();
    site.await_two_looks(&mut waiting);
    site.run_first_job();
    site.run_first_job();
    site.lab.set_rules("");
    Ran::from(waiting.wait_with_output().unwrap()).exits(0).says("the jobs go on").says("1 ok");
}

#[test]
fn a_tool_that_is_killed_for_memory_gets_that_cause() {
    let site = Site::new("clocks = [100]");
    site.lab.sweep("--slurm").exits(0);
    site.run_first_job();
    site.lab.set_rules("compose *: fail");
    let mut job = site.first_job();
    assert!(job.command.status().unwrap().success());

    // Slurm writes its line only when the job has recorded the tool's failure, and ends.
    let mut waiting = site.start_waiting();
    site.await_two_looks(&mut waiting);
    let mut log = File::options().append(true).open(&job.log).unwrap();
    writeln!(log, "slurmstepd: error: Detected 1 oom_kill event in StepId=102.batch.").unwrap();
    site.dequeue(&job);
    let ran = Ran::from(waiting.wait_with_output().unwrap()).exits(3);
    ran.says("raise `memory` in [slurm]").says("slurm/2-0.log");

    site.lab.set_rules("");
    site.lab.sweep("--slurm --retry").exits(0);
    site.run_first_job();
    site.lab.sweep("--collect").exits(0);
}

#[test]
fn results_that_come_into_sight_late_are_waited_for() {
    let site = Site::new("clocks = [100]");
    site.lab.sweep("--slurm").exits(0);
    let hidden = site.lab.sandbox.path("hidden.json");
    site.run_first_job();
    fs::rename(site.result_of("hls"), &hidden).unwrap();
    let mut job = site.first_job();
    let mut worker = job.command.spawn().unwrap();
    eventually(|| fs::read_to_string(&job.log).unwrap().contains("has started"));
    // These runs leave the worker time to give up, if it would.
    site.lab.sweep("--dry-run").exits(0);
    site.lab.sweep("--dry-run").exits(0);
    fs::rename(&hidden, site.result_of("hls")).unwrap();
    assert!(worker.wait().unwrap().success());

    fs::rename(site.result_of("points"), &hidden).unwrap();
    site.dequeue(&job);
    let waiting = site.start_waiting();
    eventually(|| site.lab.sandbox.read("s.sweep/results.csv").contains("pending"));
    fs::rename(&hidden, site.result_of("points")).unwrap();
    Ran::from(waiting.wait_with_output().unwrap()).exits(0).says("1 ok");
}

#[test]
fn a_second_submission_waits_for_the_first_under_a_limit() {
    for (limit, dependency) in [("parallel = 2", "afterany:101:102 "), ("", "afterany:101 ")] {
        let site = Site::new(&format!("clocks = [100, 110]\n[slurm]\n{limit}"));
        site.lab.sweep("--slurm").exits(0);
        site.lab.sandbox.edit("s.toml", "110]", "110, 120]");
        site.lab.sweep("--slurm").exits(0).says("array 103, of size 1");
        let last = &site.calls("sbatch")[2];
        assert!(last.contains(dependency), "{last}");
    }
}

#[test]
fn no_array_is_sent_away_from_the_jobs_that_it_waits_for() {
    let site = Site::new("clocks = [100]");
    site.lab.sweep("--slurm").exits(0);
    site.lab.sandbox.edit("s.toml", "[100]", "[100, 110]");
    let mut submit = site.lab.command("--slurm");
    Ran::from(submit.env("SBATCH_CLUSTERS", "far")).exits(3).says("jobs on another cluster");
    assert_eq!(site.calls("sbatch").len(), 2);
}

#[test]
fn an_array_whose_reply_is_lost_is_still_found_on_its_cluster() {
    let site = Site::new("clocks = [100]\n[slurm]\noptions = ['--clusters=near,far']");
    site.lab.set_rules("sbatch: no-reply");
    site.lab.sweep("--slurm").exits(3).says("timed out");
    site.lab.sweep("--cancel").exits(0).says("jobs cancelled: 1");
    assert_eq!(site.lab.sandbox.read("stand_ins/queue"), "");
}
