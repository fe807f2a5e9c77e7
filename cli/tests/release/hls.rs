//! What `pqcha hls` prints, and a folder that the release's has written.

use serde_json::json;

use crate::lab::Lab;
use crate::shape::{TEXT, assert_holds, exactly};

const MANIFEST: &str = "synthesised/tally/core.toml";

fn fill_blanks(lab: &Lab) {
    lab.edit(MANIFEST, r#"input = "bytes", bytes = "?""#, r#"inout = "bytes", bytes = "n""#);
    lab.edit(MANIFEST, r#"input = "total", bytes = "?""#, r#"inout = "total", bytes = 8"#);
}

#[test]
fn hls_has_its_keys_and_its_files() {
    let lab = Lab::with(&["tally"]).and_stand_ins(&["vitis-run"]);
    lab.sandbox.write("stand_ins/rules", "* kyber2_dec: fail");
    let ran = lab.run("hls kyber2_dec tally --tool vitis --board au280 --mhz 250 --json").exits(3);
    let mut kernel = json!({
        "pe": "tally",
        "tool": TEXT,
        "board": "au280",
        "mhz": 250,
        "lut": exactly(1500, "estimated"),
        "ff": exactly(2500, "estimated"),
        "dsp": exactly(4, "estimated"),
        "bram36": exactly(1.5, "estimated"),
    });
    assert_holds(&lab.read_json("synthesised/tally/hls.json"), &kernel);
    assert!(lab.sandbox.path(MANIFEST).is_file());
    assert!(lab.sandbox.path("synthesised/tally/verilog").is_dir());

    kernel["folder"] = json!("synthesised/tally");
    kernel["cached"] = json!(false);
    let failure = json!({"pe": "kyber2_dec", "message": TEXT});
    assert_holds(&ran.json(), &json!({"schema": 1, "kernels": [kernel], "failures": [failure]}));
}

#[test]
#[ignore = "needs Verilator"]
fn a_stored_folder_runs_as_a_core() {
    let lab = Lab::with(&["synthesised"]);
    fill_blanks(&lab);
    let result = lab.json("core run synthesised/tally tally bytes=010203 total=1000000000000000");
    let outputs = json!({"bytes": "020304", "total": "1600000000000000"});
    assert_holds(&result, &json!({"core": "tally", "outputs": outputs, "return": 3}));
}

#[test]
fn a_stored_folder_is_brought_up_to_date() {
    let lab = Lab::with(&["tally", "synthesised"]).and_stand_ins(&["bambu"]);
    lab.edit("tally/kernel.json", r#""Id": 9"#, r#""Id": 10"#);
    lab.run("hls tally --tool bambu").exits(0);
    let manifest: toml::Table = lab.sandbox.read(MANIFEST).parse().unwrap();
    assert_eq!(manifest["id"].as_integer(), Some(10));
}

#[test]
fn an_edited_manifest_in_a_stored_folder_is_kept() {
    let lab = Lab::with(&["tally", "synthesised"]).and_stand_ins(&["bambu"]);
    fill_blanks(&lab);
    let edited = lab.sandbox.read(MANIFEST);
    lab.run("hls tally --tool bambu").exits(0);
    assert_eq!(lab.sandbox.read(MANIFEST), edited);
}

/// The release kept no digests of the Verilog, so an edit cannot be told from its own text.
#[test]
fn verilog_in_a_stored_folder_is_replaced_only_beside_a_copy() {
    let lab = Lab::with(&["tally", "synthesised"]).and_stand_ins(&["bambu"]);
    let edited = lab.sandbox.read("synthesised/tally/verilog/tally_pe.sv") + "// mine\n";
    lab.sandbox.write("synthesised/tally/verilog/tally_pe.sv", &edited);
    lab.run("hls tally --tool bambu").exits(0).says("kept in synthesised/tally/verilog.1");
    assert_eq!(lab.sandbox.read("synthesised/tally/verilog.1/tally_pe.sv"), edited);
}
