//! `pqcha bench --workload hybrid`.

use crate::json::{figure, string};
use crate::sandbox::Sandbox;

const HYBRID: &str = "bench --workload hybrid --samples 2";

/// Returns a sandbox with a file `data` of this length.
fn with_input(bytes: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let data: Vec<_> = (0..bytes).map(|index| (index % 251) as u8).collect();
    sandbox.write("data", data);
    sandbox
}

#[test]
fn an_input_comes_back_whole_at_every_edge_of_a_chunk_and_in_each_way_to_call() {
    for (bytes, more) in [
        (1, "--scheme kyber512"),
        (65_536, "--transfer separate"),
        (65_537, "--scheme ml-kem-1024"),
        (1_000_003, "--batch 3 --pes 2"),
    ] {
        let json =
            with_input(bytes).run(&format!("{HYBRID} --input data --json {more}")).exits(0).json();
        let result = &json["hybrid"][0];
        assert_eq!(result["bytes"], bytes);
        let sources =
            ["pes", "software", "ceiling"].map(|key| string(&result[key]["bytes_per_s"]["source"]));
        assert_eq!(sources, ["emulated", "measured", "modelled"]);
    }
}

#[test]
fn a_flipped_bit_two_swapped_chunks_and_a_lost_end_fail() {
    let sandbox = with_input(3 * 65_536);
    for (damage, message) in [
        ("flip", "chunk 2 is refused"),
        ("swap", "chunk 0 is refused"),
        ("cut", "chunk 2 is missing"),
    ] {
        sandbox
            .run(&format!("{HYBRID} --input data --damage {damage} -o out.json"))
            .exits(1)
            .says(message);
    }
    assert_eq!(sandbox.list(), ["data"]);
}

#[test]
fn the_built_in_inputs_give_frames_a_second_and_a_report() {
    let sandbox = Sandbox::new();
    let json = sandbox.run(&format!("{HYBRID} --json -o h.json")).exits(0).json();
    let file = &json["hybrid"][0];
    let frames = &json["hybrid"][1];
    assert_eq!(file["bytes"], 327_680);
    assert_eq!(&frames["bytes"], 30 * 921_600);
    // Each byte is read three times, through 64 bits at 200 MHz.
    let ceiling = figure(&frames["ceiling"]["bytes_per_s"]);
    assert!((ceiling - 1.6e9 / 3.0).abs() < 1e3, "{ceiling}");
    let value = |key: &str| figure(&frames["pes"][key]);
    assert!((value("bytes_per_s") / value("frames_per_s") - 921_600.0).abs() < 1e-3);
    let set_up = value("set_up_ns") / 1e9;
    let sending = value("amortised_bytes") / value("bytes_per_s");
    assert!((set_up / (set_up + sending) - 0.1).abs() < 1e-9);
    sandbox.run("report h.json --files f").exits(0).says("a file of 320 KB came back intact");
    assert_eq!(sandbox.read("f/hybrid.csv").lines().count(), 7);
}

#[test]
fn what_cannot_be_run_is_refused() {
    let sandbox = with_input(0);
    for (more, message) in [
        ("--input data", "data: the file is empty"),
        ("--input absent", "absent: cannot be read"),
        ("--input data -o data", "data"),
        ("--scheme ml-dsa-44", "takes one KEM"),
        ("--batch 1,2", "one way to call"),
        ("--device software", "needs a card"),
    ] {
        sandbox.run(&format!("{HYBRID} {more}")).exits(2).says(message);
    }
}
