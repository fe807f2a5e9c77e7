//! Runs the commands of `docs/guides/compare-and-publish.md`, as a reader would type them.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::sandbox::{PQCHA, Ran, SHARED_CACHE, Sandbox, in_package};

/// One command of the guide, with what the guide shows of it.
struct Step {
    command: String,
    output: Vec<String>,
    /// It is 0, unless `echo $?` follows the command and shows another.
    exit_code: i32,
}

/// Reads the commands of the `console` blocks of `guide`.
fn steps(guide: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    for block in guide.split("```console\n").skip(1) {
        let mut lines = block.lines().take_while(|line| *line != "```");
        while let Some(line) = lines.next() {
            match (line.strip_prefix("$ "), steps.last_mut()) {
                (Some("echo $?"), Some(last)) => {
                    last.exit_code = lines.next().unwrap().parse().unwrap()
                }
                (Some(command), _) => {
                    steps.push(Step { command: command.into(), output: Vec::new(), exit_code: 0 });
                }
                (None, last) => last.unwrap().output.push(line.into()),
            }
        }
    }
    steps
}

fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    let folder_of_pqcha = Path::new(PQCHA).parent().unwrap().display();
    let mut command = Command::new("sh");
    command.args(["-c", script]).current_dir(sandbox.path(""));
    command.env("PATH", format!("{folder_of_pqcha}:{}", env::var("PATH").unwrap()));
    Ran::from(command.env("XDG_CACHE_HOME", SHARED_CACHE))
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

#[test]
#[ignore = "needs Verilator, Yosys and pdflatex"]
fn two_presets_are_measured_compared_and_printed_with_pdflatex() {
    let guide = fs::read_to_string(in_package("../docs/guides/compare-and-publish.md")).unwrap();
    let sandbox = Sandbox::new();
    let mut checked_lines = 0;
    let mut failing_steps = 0;
    for step in steps(&guide) {
        let ran = shell(&sandbox, &step.command).exits(step.exit_code);
        failing_steps += step.exit_code;
        if let Some(shown) = step.output.first().filter(|line| *line != "...") {
            assert_eq!(words(&ran.out)[..3], words(shown)[..3], "{}", step.command);
        }
        // Times depend on the host, and areas on the version of Yosys. Cycles do not.
        let is_exact = |line: &&String| {
            line.contains("cycles") && line.ends_with("simulated") || line.contains("cycles from")
        };
        for shown in step.output.iter().filter(is_exact) {
            let is_printed = ran.out.lines().any(|line| words(line) == words(shown));
            assert!(is_printed, "`{}` does not print\n{shown}\nbut\n{}", step.command, ran.out);
            checked_lines += 1;
        }
    }
    assert!(checked_lines >= 6 && failing_steps == 1, "the guide has lost its examples");

    let page = sandbox.read("report.html");
    assert!(page.contains("mlkem small") && page.contains("mlkem fast"));
    assert!(sandbox.bytes("figures/pqcha-report.pdf").starts_with(b"%PDF"));
    assert!(!sandbox.read("figures/pqcha-report.log").contains("Overfull"));
}
