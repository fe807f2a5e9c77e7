//! A run that cannot start or finish leaves no earlier JUnit report, and harms no other file.

use std::io::Write;
use std::process::Stdio;

use crate::libraries::run_with_library;
use crate::processes::send_signal;
use crate::sandbox::{Ran, Sandbox};
use crate::xml;

/// Returns a sandbox with the vectors `file.rsp`, and the `report.xml` of a run that has passed.
fn after_a_pass() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.kat(sandbox.generate("kyber512 --count 1"), "--junit report.xml").exits(0);
    assert!(sandbox.read("report.xml").contains("errors=\"0\""));
    sandbox
}

#[track_caller]
fn assert_report_has_error(sandbox: &Sandbox, words: &str) {
    let junit = sandbox.read("report.xml");
    let report = xml::parse(&junit);
    assert_eq!(report.root_element().attribute("errors"), Some("1"), "{junit}");
    assert!(xml::first(&report, "error").text().unwrap().contains(words), "{junit}");
}

#[test]
fn a_mistake_in_the_options_or_the_manifest_takes_the_place_of_a_green_report() {
    for (arguments, words) in [
        ("kat --scheme kyber513 --junit report.xml", "kyber513"),
        ("kat --junit=report.xml --shceme kyber512", "--shceme"),
        ("kat --record 1 --random 1 --junit report.xml", "cannot be used with"),
        ("kta --junit report.xml", "kta"),
        ("kat --stalls 1 --junit report.xml", "need the device `rtl`"),
        ("kat --transfer separate --batch 2 --junit report.xml", "--batch needs `packed`"),
        ("kat --core broken.toml --junit report.xml", "broken.toml:1"),
    ] {
        let sandbox = after_a_pass();
        sandbox.write("broken.toml", "top = ");
        sandbox.run(arguments).exits(2).says(words);
        assert_report_has_error(&sandbox, words);
        sandbox.run("kat file.rsp --vectors-only --junit report.xml").exits(0);
    }
}

#[test]
fn a_missing_device_or_tool_takes_the_place_of_a_green_report() {
    let sandbox = after_a_pass();
    let arguments = "kat --device tapasco --junit report.xml";
    run_with_library(&sandbox, &sandbox.path("lost.so"), arguments).exits(3);
    assert_report_has_error(&sandbox, "lost.so");

    let sandbox = after_a_pass();
    let mut command = sandbox.command("kat --device rtl --junit report.xml");
    Ran::from(command.env("PATH", sandbox.path(""))).exits(3);
    assert_report_has_error(&sandbox, "erilator");
}

#[test]
fn a_run_that_is_interrupted_or_killed_leaves_no_report() {
    for signal in ["INT", "KILL"] {
        let sandbox = after_a_pass();
        let mut command = sandbox.command("kat - --junit report.xml");
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        // The input is more than a pipe holds, so the run has begun once it is written. The run cannot
        // end while the pipe stays open.
        let mut input = child.stdin.take().unwrap();
        input.write_all(sandbox.generate("kyber512").as_bytes()).unwrap();
        send_signal(&child, signal);
        assert!(!child.wait().unwrap().success());
        assert!(!sandbox.path("report.xml").exists());
    }
}

#[test]
fn help_leaves_a_report_alone() {
    let sandbox = after_a_pass();
    let report = sandbox.read("report.xml");
    sandbox.run("kat --junit report.xml --help").exits(0);
    assert_eq!(sandbox.read("report.xml"), report);
}

#[test]
fn a_file_that_is_no_report_or_is_an_input_is_never_touched() {
    let sandbox = after_a_pass();
    let vectors = sandbox.read("file.rsp");
    let report = sandbox.read("report.xml");
    sandbox.write("kats/a.rsp", &vectors);
    sandbox.run("kat --junit kats/a.rsp file.rsp").exits(2).says("--force");
    for arguments in [
        "--junit kats/a.rsp file.rsp --scheme kyber513",
        "--junit kats/a.rsp file.rsp --stalls 1",
        "kats --junit kats/a.rsp --force",
        "kats --junit kats/a.rsp --force --stalls 1",
        "kats --junit kats/a.rsp --force --scheme kyber513",
        "report.xml --junit report.xml --stalls 1",
        "report.xml --junit report.xml --scheme kyber513",
    ] {
        sandbox.run(&format!("kat {arguments}")).exits(2);
        assert_eq!(sandbox.read("kats/a.rsp"), vectors, "{arguments}");
        assert_eq!(sandbox.read("report.xml"), report, "{arguments}");
    }
}

#[test]
fn a_run_that_is_killed_while_its_core_is_read_leaves_no_report() {
    let sandbox = after_a_pass();
    sandbox.write("core.toml", "top = 'top'\nsources = ['top.v']\n[function.f]\n0x20 = 'n'\n");
    sandbox.write("top.v", "module top; endmodule\n");
    sandbox.write_script("bin/verilator", "kill -KILL $PPID");
    let mut command = sandbox.command("kat file.rsp --core core.toml --junit report.xml");
    let ended = command.env("PATH", sandbox.path("bin")).output().unwrap();
    assert_eq!(ended.status.code(), None, "{ended:?}");
    assert!(!sandbox.path("report.xml").exists());
}
