//! `pqcha status`.

use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use crate::json::{array, string};
use crate::libraries::{run_with_library, with_library};
use crate::sandbox::{Ran, Sandbox};

#[test]
fn tools_are_listed_with_the_line_that_has_their_version() {
    let sandbox = Sandbox::new();
    let cc = Ran::from(Command::new("sh").args(["-c", "command -v cc; cc --version"])).out;
    let mut lines = cc.lines();
    let path = lines.next().unwrap();
    let version = lines.next().unwrap();
    symlink(path, sandbox.path("cc")).unwrap();
    symlink("/bin/false", sandbox.path("yosys")).unwrap();
    let mut command = with_library(&sandbox, &sandbox.path("nowhere"), "status --json");
    let status = Ran::from(command.env("PATH", sandbox.path(""))).exits(0).json();

    let tools = array(&status["tools"]);
    let tool = |name: &str| tools.iter().find(|tool| tool["name"] == name).unwrap().clone();
    assert_eq!(tool("cc"), json!({"name": "cc", "path": sandbox.path("cc"), "version": version}));
    assert_eq!(
        tool("yosys"),
        json!({"name": "yosys", "path": sandbox.path("yosys"), "version": null})
    );
    assert_eq!(tool("vivado"), json!({"name": "vivado", "path": null, "version": null}));

    let devices = array(&status["devices"]);
    let names: Vec<_> = devices
        .iter()
        .map(|device| (string(&device["name"]), device["available"] == true))
        .collect();
    assert_eq!(names, [("virtual", true), ("software", true), ("tapasco", false), ("rtl", false)]);
    assert_eq!(array(&devices[0]["pes"]).len(), 38);
    assert_eq!(devices[0]["operations"]["ml-dsa-65"], json!(["keygen", "sign", "verify"]));
}

#[test]
fn a_named_device_that_is_not_there_exits_3() {
    let sandbox = Sandbox::new();
    run_with_library(&sandbox, &sandbox.path("nowhere"), "status --device tapasco")
        .exits(3)
        .says("no libtapasco");
}
