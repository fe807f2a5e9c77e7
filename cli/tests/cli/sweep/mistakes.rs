//! What stops a sweep before it starts.

use std::fs;

use super::lab::{Lab, Toolflow};
use crate::json::string;
use crate::sandbox::Ran;

const GOOD: &str = "platforms = ['vc709']\ncompositions = ['kyber2_enc']\nclocks = [100]\n";

/// Runs `command`, and checks that it exits with `code`, makes no file and calls no tool.
#[track_caller]
fn starts_nothing(lab: &Lab, command: &mut std::process::Command, code: i32) -> Ran {
    let before = lab.sandbox.list();
    let ran = Ran::from(command).exits(code);
    assert_eq!(lab.sandbox.list(), before);
    lab.assert_no_calls();
    ran
}

#[test]
fn a_mistake_in_the_file_gets_its_line_and_cause() {
    let lab = Lab::new(&Toolflow::double());
    let changed = |from, to| GOOD.replace(from, to);
    let with = |more| format!("{GOOD}{more}");
    for (text, place, cause) in [
        (with("timout = '1h'"), ":4:", "did you mean `timeout`?"),
        (with("[slurm]\n\nmem = '1G'"), ":6:", "unknown key `mem`"),
        (with("schema = 2"), ":4:", "schema 2 is unknown"),
        (with("timeout = 3600"), ":4:", "expected a string"),
        (with("timeout = 'soon'"), ":4:", "no length of time"),
        (with("effort = 'best'"), ":4:", "unknown value `best`"),
        (with("counts = [1,\n0]"), ":5:", "1 or more"),
        (with("counts = [200]"), ":2:", "200 PEs, and vc709 has room for 128"),
        (with("counts = [33]"), ":2:", "132 masters, and TaPaSCo connects at most 128"),
        (with("kernels = ['nowhere']"), ":4:", "nowhere cannot be read"),
        (with("folder = 'a[exec x]'"), ":4:", "has the character `[`"),
        (with("[slurm]\npartition = 'a;b'"), ":5:", "has the character `;`"),
        (with("[slurm]\noptions = ['--qos=a',\n'--array=1']"), ":6:", "--array cannot be set"),
        (with("[card]\nplatform = 'AU280'"), ":5:", "not among `platforms`"),
        (with("[card]\nplatform = 'vc709'\nadapter = '$x'"), ":6:", "has the character `$`"),
        (changed("'vc709'", "'vc707'"), ":1:", "it has AU280, vc709"),
        (changed("'vc709'", "'vc709 --slurm'"), ":1:", "has a space"),
        (changed("_enc", "_encc"), ":2:", "did you mean `kyber2_enc`?"),
        (changed("'kyber2_enc'", "['kyber512', 'kyber2_enc']"), ":2:", "twice"),
        (changed("[100]", "[]"), ":3:", "the list is empty"),
        (changed("[100]", "[100,\n500]"), ":4:", "outside the 50 to 450 MHz"),
        (changed("[100]", "[100.5]"), ":3:", "a whole number"),
        (changed("[100]", "{ min = 300, max = 200 }"), ":3:", "`min` is above `max`"),
        (changed("[100]", "{ min = 100, max = 200, by = 5 }"), ":3:", "unknown key `by`"),
        (changed("clocks = [100]", ""), ": ", "missing key `clocks`"),
        (changed("'kyber2_enc'", "kyber2_enc"), ":2:", "quoted"),
    ] {
        lab.sandbox.write("s.toml", text);
        starts_nothing(&lab, &mut lab.command(""), 2).says(&format!("s.toml{place}")).says(cause);
    }
}

#[test]
fn no_code_in_a_kernel_json_reaches_tcl() {
    let lab = Lab::with(
        &Toolflow::double(),
        &format!("kernels = ['k']\n{}", GOOD.replace("kyber2_enc", "k")),
    );
    let good = "{\"Name\": \"k\", \"Id\": 1,\n\"Version\": \"1.0\",\n\"TopFunction\": \"top\",\n\
                \"Files\": [\"k.c\"],\n\"CompilerFlags\": [\"-DN=1\"],\n\"Arguments\": [{\"Name\": \"arg\"}]}";
    lab.sandbox.write("k/k.c", "");
    lab.sandbox.write("k/[k].c", "");
    for (from, to, line) in [
        ("1.0", "1} [exit] {", 2),
        ("top", "top;exit", 3),
        ("k.c", "[k].c", 4),
        ("k.c", "lost.c", 4),
        ("-DN=1", "-DN=[exit]", 5),
        ("arg", "$arg", 6),
    ] {
        lab.sandbox.write("k/kernel.json", good.replace(from, to));
        starts_nothing(&lab, &mut lab.command(""), 2)
            .says(&format!("kernel.json:{line}: "))
            .says(to);
    }
}

#[test]
fn every_missing_tool_is_named_before_anything_starts() {
    let lab = Lab::with(&Toolflow::double(), GOOD);
    let mut bare = lab.command("--slurm");
    bare.env("PATH", "/nowhere").env_remove("TAPASCO_HOME");
    let ran = starts_nothing(&lab, &mut bare, 3).says("tapasco is not on the PATH");
    let ran = ran.says("TAPASCO_HOME is not set").says("vivado is not on the PATH");
    ran.says("neither vitis_hls nor vivado_hls").says("sbatch is not on the PATH");

    fs::rename(lab.sandbox.path("bin/vitis_hls"), lab.sandbox.path("bin/vitis-run")).unwrap();
    starts_nothing(&lab, &mut lab.command(""), 3)
        .says("vitis-run is on the PATH, but vitis_hls is not");
    starts_nothing(&lab, &mut lab.command("--dry-run"), 0)
        .says("hls kyber2_enc")
        .says("Vitis 2025.1");
}

#[test]
fn a_folder_that_holds_something_else_is_left_alone() {
    let lab = Lab::with(&Toolflow::double(), &format!("{GOOD}folder = '.'"));
    starts_nothing(&lab, &mut lab.command(""), 2).says("is not empty, and holds no sweep");
    starts_nothing(&lab, &mut lab.command("--collect"), 2).says("has not been started");
}

#[test]
fn a_damaged_or_newer_result_is_an_error_and_is_kept() {
    let lab = Lab::with(&Toolflow::double(), GOOD);
    let result = lab.sweep("--json").exits(0).json();
    let path = format!("s.sweep/{}/result.json", string(&result["points"][0]["folder"]));
    let whole = lab.sandbox.read(&path);
    for (text, cause) in [
        (whole[..100].to_owned(), "is damaged"),
        (whole.replace("\"schema\": 1", "\"schema\": 2"), "has schema 2"),
    ] {
        lab.sandbox.write(&path, &text);
        lab.sweep("").exits(2).says("result.json").says(cause);
        assert_eq!(lab.sandbox.read(&path), text);
    }
}
