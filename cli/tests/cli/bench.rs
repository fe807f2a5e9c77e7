use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn the_json_has_the_promised_keys_and_labels() {
    let report = Sandbox::new()
        .run("bench --scheme kyber768 --op encaps --samples 7 --json")
        .exits(0)
        .json();
    assert_eq!((&report["schema"], &report["device"]), (&json!(1), &json!("virtual")));
    let [result] = &report["results"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&result["scheme"], &result["op"]), (&json!("kyber768"), &json!("encaps")));
    for phase in ["start_ns", "wait_ns", "release_ns"].map(|key| &result[key]) {
        assert_eq!((&phase["source"], &phase["n"]), (&json!("emulated"), &json!(7)));
        assert!(["p5", "value", "p95"].map(|key| phase[key].as_f64().unwrap()).is_sorted());
    }
    assert_eq!(
        (&result["software_ns"]["source"], &result["software_ns"]["n"]),
        (&json!("measured"), &json!(5))
    );
    let bus = ["allocations", "dma_transfers", "interrupts", "bytes"]
        .map(|key| result["per_op"][key].as_u64());
    assert_eq!(bus, [4, 4, 1, 1184 + 32 + 1088 + 32].map(Some));
    assert!(result.get("cycles").is_none() && result.get("speedup").is_none());
}

#[test]
fn the_table_shows_the_papers_phases_and_names_the_software() {
    let ran = Sandbox::new().run("bench --scheme ml-dsa-44 --op sign --samples 5").exits(0);
    ran.says("device: virtual")
        .says("29582.4")
        .says("deadlocking")
        .says("AWS-LC")
        .says("(fastest)");
}

#[test]
fn nothing_to_time_exits_2() {
    let sandbox = Sandbox::new();
    sandbox.run("bench --scheme kyber512 --op sign").exits(2).says("none of these schemes");
    sandbox.run("bench --samples 0").exits(2).says("from 1 to");
    sandbox.run("bench --device software").exits(2).says("has no PEs to time");
    sandbox.run("bench --device fpga").exits(2).says("is not one of virtual");
}
