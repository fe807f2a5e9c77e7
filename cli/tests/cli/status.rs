use std::os::unix::fs::symlink;

use serde_json::json;

use crate::libraries::with_library;
use crate::sandbox::{Ran, Sandbox};

#[test]
fn tools_are_listed_with_the_line_that_has_their_version() {
    let sandbox = Sandbox::new();
    let cc =
        Ran::from(std::process::Command::new("sh").args(["-c", "command -v cc; cc --version"])).out;
    let (path, version) = (cc.lines().next().unwrap(), cc.lines().nth(1).unwrap());
    symlink(path, sandbox.path("cc")).unwrap();
    symlink("/bin/false", sandbox.path("yosys")).unwrap();
    let mut command = with_library(&sandbox, &sandbox.path("nowhere"), "status --json");
    let status = Ran::from(command.env("PATH", sandbox.path(""))).exits(0).json();

    let tool = |name: &str| {
        status["tools"]
            .as_array()
            .unwrap()
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap()
            .clone()
    };
    assert_eq!(tool("cc"), json!({"name": "cc", "path": sandbox.path("cc"), "version": version}));
    assert_eq!(
        tool("yosys"),
        json!({"name": "yosys", "path": sandbox.path("yosys"), "version": null})
    );
    assert_eq!(tool("vivado"), json!({"name": "vivado", "path": null, "version": null}));

    let devices = status["devices"].as_array().unwrap();
    let names: Vec<_> = devices
        .iter()
        .map(|device| (device["name"].as_str().unwrap(), device["available"] == true))
        .collect();
    assert_eq!(names, [("virtual", true), ("software", true), ("tapasco", false), ("rtl", false)]);
    assert_eq!(
        (devices[0]["pes"].as_array().unwrap().len(), &devices[0]["operations"]["ml-dsa-65"]),
        (38, &json!(["keygen", "sign", "verify"]))
    );
}

#[test]
fn a_named_device_that_is_not_there_exits_3() {
    let sandbox = Sandbox::new();
    Ran::from(&mut with_library(&sandbox, &sandbox.path("nowhere"), "status --device tapasco"))
        .exits(3)
        .says("no libtapasco");
}
