//! Sweeps on a real Slurm: `toolflow/slurm.sh` starts one, and runs a command beside it.

use std::process::Command;

use serde_json::{Value, json};

use super::lab::{Lab, Toolflow, eventually, on_every_toolflow};
use crate::json::{column, string};
use crate::sandbox::Ran;
use crate::stand_ins;

on_every_toolflow!(
    #[ignore = "needs toolflow/slurm.sh"]
    [
        slurm_gives_the_results_of_a_local_run,
        a_cancelled_sweep_resumes_where_it_was,
        a_retry_reaches_points_that_are_still_queued,
        a_job_past_its_time_limit_is_a_timeout,
        a_refusal_by_slurm_is_shown_and_loses_nothing,
    ]
);

fn lab(toolflow: &Toolflow, text: &str) -> Lab {
    stand_ins::assert_slurm_is_private();
    Lab::with(toolflow, text)
}

/// All that a sweep has done, as far as it must not depend on where the sweep has run.
#[derive(Debug, PartialEq)]
struct Outcome {
    points: Value,
    csv: String,
    sorted_calls: Vec<String>,
}

const ONE_PE: &str = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\nhls_mhz = 200\n";

fn slurm_gives_the_results_of_a_local_run(toolflow: &Toolflow) {
    let text = "platforms = ['vc709']\ncompositions = ['kyber2_enc', 'kyber2_dec', 'kyber3_dec']\n\
                counts = [1, 2]\nclocks = { min = 200, max = 245 }\n[slurm]\nparallel = 2";
    let outcome = |options: &str| {
        let lab = lab(toolflow, text);
        lab.set_rules("hls * kyber3_dec: fail");
        let result = lab.sweep(options).exits(3).json();
        let mut collected = lab.sweep("--collect --json").exits(3).json();
        // Each result records its own command, and is the same in all else.
        collected["provenance"]["command"] = result["provenance"]["command"].clone();
        assert_eq!(collected, result);
        assert_eq!(column(&result, "/mhz"), json!([240, 235, 240, 235, null, null]));
        let mut sorted_calls = lab.take_calls();
        sorted_calls.sort();
        let csv = lab.sandbox.read("s.sweep/results.csv");
        Outcome { points: result["points"].clone(), csv, sorted_calls }
    };
    assert_eq!(outcome("--json"), outcome("--json --slurm --wait"));
}

fn a_cancelled_sweep_resumes_where_it_was(toolflow: &Toolflow) {
    let settings = "[slurm]\npartition = 'long'\naccount = 'pqc'\nmemory = '3 GB'\ntime = '36h'\n\
                    parallel = 1\noptions = ['--comment=$(touch x); two words']";
    let lab = lab(toolflow, &format!("{ONE_PE}clocks = [100, 150, 200]\nthreads = 2\n{settings}"));
    lab.set_rules("compose * 150: hang");
    lab.sweep("--slurm").exits(0).says("of size 3");
    lab.await_call("compose vc709 kyber2_enc_1 150");
    let result = lab.sweep("--collect --json").exits(4).json();
    assert_eq!(column(&result, "/status"), json!(["ok", "running", "queued"]));
    let job = string(&result["points"][1]["cause"]).strip_prefix("job ").unwrap();
    let asked =
        Ran::from(Command::new("squeue").args(["-h", "-o", "%P %a %m %l %C %k", "-j", job]));
    assert_eq!(asked.exits(0).out, "long pqc 3G 1-12:00:00 2 $(touch x); two words\n");

    assert!(!lab.sweep("--slurm").exits(0).err.contains("submitted"));
    lab.sweep("").exits(3).says("has jobs on Slurm");
    lab.sweep("--cancel").exits(0).says("jobs cancelled: 2");
    eventually(|| lab.running() == 0);
    lab.sweep("--collect").exits(4).says("1 ok, 2 pending");

    lab.set_rules("");
    assert_eq!(lab.take_calls().len(), 3);
    lab.sweep("--slurm --wait").exits(0).says("3 ok");
    assert_eq!(
        lab.take_calls(),
        ["compose vc709 kyber2_enc_1 150", "compose vc709 kyber2_enc_1 200"]
    );
}

fn a_retry_reaches_points_that_are_still_queued(toolflow: &Toolflow) {
    let text = "platforms = ['vc709']\ncompositions = ['kyber2_enc', 'kyber2_dec']\nclocks = [100]\n\
                [slurm]\noptions = ['--mem-per-cpu=1G']";
    let lab = lab(toolflow, text);
    lab.set_rules("hls * kyber2_enc: fail\nhls *: hang");
    lab.sweep("--slurm").exits(0);
    eventually(|| lab.sweep("--collect").out.contains("1 failed"));
    lab.set_rules("hls *: hang");
    lab.sweep("--slurm --retry").exits(0);
    lab.set_rules("hls * kyber2_enc: hang");
    eventually(|| lab.sweep("--collect").out.contains("1 ok"));
    lab.set_rules("");
    lab.sweep("--collect --wait").exits(0).says("2 ok");
}

fn a_job_past_its_time_limit_is_a_timeout(toolflow: &Toolflow) {
    let lab = lab(toolflow, &format!("{ONE_PE}clocks = [100, 150]\n[slurm]\ntime = '1m'"));
    lab.set_rules("compose * 100: hang");
    let result = lab.sweep("--slurm --wait --json").exits(3).says("raise `time` in [slurm]").json();
    assert_eq!(column(&result, "/status"), json!(["timeout", "ok"]));
    lab.set_rules("");
    lab.sweep("--slurm --wait --retry").exits(0);
}

fn a_refusal_by_slurm_is_shown_and_loses_nothing(toolflow: &Toolflow) {
    let lab = lab(toolflow, &format!("{ONE_PE}clocks = [100]\n[slurm]\npartition = 'gpu'"));
    lab.sweep("--slurm --dry-run").exits(0).says("sbatch").says("--partition=gpu");
    lab.sweep("--slurm").exits(3).says("invalid partition");
    lab.sweep("--collect").exits(4).says("1 pending");
    lab.sandbox.edit("s.toml", "gpu", "main");
    lab.sweep("--slurm --wait").exits(0);
}
