//! `pqcha leak`: residue by name, the controls of the test of power, SAIF files, and our own cores.

use serde_json::{Value, json};

use super::workspace::workspace;
use crate::json::{array, figure, string};
use crate::sandbox::Sandbox;

const KEEPER: &str = r#"top = "keeper"
sources = ["keeper.sv"]
[function.take]
inputs = { secret = 8 }
outputs = { sum = 8 }
numbers = ["wipes"]
secrets = ["secret"]
steps = [{ set = { wipes_i = "wipes" } }, { put = "secret", to = "secret_i" }, { pulse = "start_i" },
  { wait = "secret[0..1] * 0 + 1" }, { get = "sum", from = "sum_o" }]
"#;

const MASKED: &str = "leak --core masked_and.toml";

/// Lists the orders at which the whole of `masked_and` is found to leak.
fn leaking_orders(result: &Value) -> Vec<u64> {
    let of_core = array(&result["power"]).iter().filter(|leak| leak["module"] == "masked_and");
    of_core.map(|leak| leak["order"].as_u64().unwrap()).collect()
}

fn with_keeper() -> Sandbox {
    let sandbox = workspace();
    sandbox.write("keeper.toml", KEEPER);
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn residue_names_every_kind_of_storage_and_no_wire_or_temporary() {
    let sandbox = with_keeper();
    let residue = |wipes: u8| {
        let leak =
            format!("leak --core keeper.toml --test residue --argument wipes={wipes} --json");
        sandbox.run(&leak).exits(1).json()["residue"].clone()
    };
    let expected = [
        "array[0].kept_q",
        "array[1].kept_q",
        "gen_loop[1].unit.kept_q",
        "keeper_pkg::kept",
        "kept.escaped",
        "kept_by_blocking",
        "kept_if_enabled",
        "kept_latch",
        "kept_of_task",
        "kept_q",
        "kept_ram",
        "kept_struct",
        "kept_unless_left",
        "link.kept",
    ];
    assert_eq!(residue(0), json!(expected));
    assert_eq!(residue(1), json!(["undeclared.kept"]));

    // Of a design with this many wires, the simulation keeps only the registers.
    let wires = (0..20_000).map(|number| format!("wire w{number};")).collect::<Vec<_>>().join("\n");
    sandbox.edit("keeper.sv", "keeper_if link ();", &format!("keeper_if link ();\n{wires}"));
    assert_eq!(residue(0), json!(expected));
    sandbox.run("leak --core keeper.toml --test residue --argument wipes=1").says("and no wires");
}

#[test]
#[ignore = "needs Verilator"]
fn a_wait_that_follows_a_secret_is_found_and_a_counter_that_never_stops_is_no_residue() {
    let sandbox = with_keeper();
    sandbox.edit("keeper.toml", "* 0 + 1", "+ 1");
    let leak = "leak --core keeper.toml --test timing,residue --argument wipes=1 --json";
    let result = sandbox.run(leak).exits(1).json();
    assert_eq!(result["residue"], json!(["undeclared.kept"]));
    assert_eq!(result["timing"][0]["secret"], "secret");
}

#[test]
#[ignore = "needs Verilator"]
fn a_masked_block_leaks_only_at_second_order_unless_its_masks_are_off() {
    let sandbox = workspace();
    let masked = sandbox.run(&format!("{MASKED} --json")).exits(1).json();
    assert_eq!([&masked["timing"], &masked["residue"]], [&json!([]), &json!([])]);
    assert!(array(&masked["power"]).iter().all(|leak| leak["order"] == 2));
    assert_eq!(leaking_orders(&masked), [2]);
    // A domain holds one share, which alone says nothing at any order.
    assert!(array(&masked["power"]).iter().all(|leak| leak["module"] == "masked_and"));

    let power = format!("{MASKED} --test power --traces 2000 --json");
    let unmasked = sandbox.run(&format!("{power} --masks-off")).exits(1).json();
    assert_eq!(leaking_orders(&unmasked)[0], 1);
    assert_eq!(unmasked["masks"], "off");

    for masks in ["", "--masks-off"] {
        let control = sandbox.run(&format!("{power} --fixed-against-fixed {masks}")).exits(0);
        assert_eq!(control.json()["power"], json!([]));
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_random_port_gets_fresh_bits_in_every_command_and_cannot_go_to_a_card() {
    let sandbox = workspace();
    let ran = sandbox.run("core run masked_and.toml and a=6c b=3a --json").exits(0);
    assert_eq!(ran.output("c"), [0x6c & 0x3a]);
    sandbox.edit(
        "masked_and.toml",
        r#"{ xor = "c0", with = "c1", to = "c" }"#,
        r#"{ copy = "c0", to = "c" }"#,
    );
    sandbox.edit("masked_and.toml", r#"copy = "random(1)", to = "a1""#, r#"copy = "a", to = "a1""#);
    // With a0 = 0, the first share of the result is the port's bits alone.
    let shares = ["01", "02", "03"].map(|a| {
        sandbox.run(&format!("core run masked_and.toml and a={a} b=00 --once --json")).output("c")
    });
    assert!(shares[0] != shares[1] || shares[1] != shares[2], "{shares:?}");

    sandbox.edit("masked_and.toml", "name = \"masked_and\"", "id = 9");
    sandbox
        .run("export ws --core masked_and.toml")
        .exits(2)
        .says("masked_and.toml:4: `fresh_i` needs random bits");
    sandbox.edit("masked_and.toml", r#"["fresh_i"]"#, r#"["a0_i"]"#);
    sandbox.run(MASKED).exits(2).says("masked_and.toml:4: `a0_i` cannot be random");
}

#[test]
#[ignore = "needs Verilator"]
fn our_cores_keep_no_secret_and_show_none_in_their_timing() {
    let sandbox = workspace();
    for core in [
        "mlkem --preset small --scheme ml-kem-512",
        "mlkem --preset max --scheme ml-kem-512",
        "mldsa --preset fast --scheme ml-dsa-44",
        "sha3 --function shake128",
        "ring",
    ] {
        let ran = sandbox.run(&format!("leak --core {core} --test timing,residue --json"));
        let result = ran.exits(0).json();
        assert!(result["residue_test"]["registers"].as_u64() > Some(20));
        assert!(array(&result["residue_test"]["after"]).contains(&json!("a bus error")), "{core}");
    }
    // With no time to wipe, the RAMs still hold the key.
    let leak = "leak --core mlkem --preset small --scheme ml-kem-512 --op decaps --secret s";
    let result = sandbox.run(&format!("{leak} --test residue --idle 1 --json")).exits(1).json();
    assert!(array(&result["residue"]).iter().any(|name| string(name).ends_with(".words_q")));
    assert_eq!(
        result["residue_test"]["after"],
        json!(["a job", "stalls", "a batch", "a refusal", "a bus error"])
    );
}

#[test]
#[ignore = "needs Verilator"]
fn our_unmasked_core_leaks_in_its_power_and_the_report_plots_that() {
    let sandbox = workspace();
    let leak = "leak --core mlkem --preset small --scheme ml-kem-512 --op decaps --test power --traces 100";
    sandbox
        .run(&format!("{leak} --fixed-against-fixed"))
        .exits(0)
        .says("does not show that the core is secure");
    sandbox.run(&format!("{leak} -o leak.json")).exits(1).says("modules leak at order 1");

    let result = sandbox.read_json("leak.json");
    let first = &result["power"][0];
    assert_eq!([&first["order"], &first["module"]], [&json!(1), &json!("pqcha_mlkem_pe")]);
    assert!(figure(&first["max_t"]) > 4.5 && first["max_t"]["source"] == "simulated");
    // The key's s comes after 96 bytes of seeds and 768 of ciphertext, at 8 bytes a cycle at best.
    assert!(first["first_cycle"].as_u64() > Some(32 + (96 + 768) / 8));
    let modules: Vec<_> =
        array(&result["power"]).iter().map(|leak| string(&leak["module"])).collect();
    assert!(modules.contains(&"engine.arithmetic.keys"), "{modules:?}");

    sandbox.run("report leak.json -o page.html --files plots").exits(0);
    assert!(sandbox.read("page.html").contains("shows no glitches"));
    assert!(
        sandbox.read("page.html").contains("<h1>Secrets of mlkem show in its power (simulated).")
    );
    let plots =
        std::fs::read_dir(sandbox.path("plots")).unwrap().map(|entry| entry.unwrap().path());
    let plots: Vec<_> =
        plots.filter(|path| path.extension().is_some_and(|end| end == "svg")).collect();
    assert_eq!(plots.len(), 2);
    assert!(std::fs::read_to_string(&plots[0]).unwrap().contains("ml-kem-512 decaps: t of order"));
}

#[test]
#[ignore = "needs Verilator"]
fn a_saif_file_covers_the_calls_cycles_at_the_given_clock() {
    let sandbox = workspace();
    let cycles = sandbox.run("core run masked_and.toml and a=00 b=00 --once --json").cycles();
    for _ in 0..2 {
        sandbox
            .run(&format!("{MASKED} --saif and.saif --mhz 250 --argument a=ff --masks-off"))
            .exits(0);
    }
    let saif = sandbox.read("and.saif");
    assert!(
        saif.contains("(TIMESCALE 1ps)") && saif.contains(&format!("(DURATION {})", 4000 * cycles))
    );
    // With no masks, each bit of the first share is 1 for one cycle.
    let line = saif.lines().find(|line| line.contains(r"a0_q\[3\]")).unwrap();
    assert!(line.contains("(T1 4000)") && line.contains("(TC 2)"), "{line}");
    assert_eq!(sandbox.mode("and.saif"), 0o600);

    sandbox.write("mine.saif", saif.replacen("(INSTANCE core", "(INSTANCE TOP", 1));
    sandbox.run(&format!("{MASKED} --saif mine.saif")).exits(2).says("--force");
}

#[test]
fn what_cannot_be_tested_is_refused_before_any_build() {
    let sandbox = with_keeper();
    for (options, words) in [
        ("--core mlkem --scheme ml-dsa-44", "`mlkem` has no call that fits ml-dsa-44"),
        ("--core mlkem --op encaps --secret s", "there is no secret `s`; there are: m"),
        ("--core mlkem --masks-off", "the manifest gives the core no randomness"),
        ("--core mlkem --saif a.saif", "a SAIF file is of one call, and there are 18"),
        ("--core mlkem --argument n=1", "--argument is for a function of your own"),
        ("--core mlkem --test timing --traces 100", "--traces is for the test of power"),
        ("--core mlkem --traces 10", "10 is not in 100.."),
        ("--core copier.toml", "the manifest marks no input as secret"),
        ("--core keeper.toml", "`wipes` is missing"),
        ("--core kernel/kyber2_dec/kernel.json", "only a Verilog core"),
    ] {
        sandbox.run(&format!("leak {options}")).exits(2).says(words);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_masked_block_with_a_generator_of_its_own_is_clean_at_first_order() {
    let sandbox = workspace();
    let generator = "logic [63:0] state_q = 1, first, second;
        assign first = state_q ^ (state_q << 13);
        assign second = first ^ (first >> 7);
        always_ff @(posedge clk) state_q <= second ^ (second << 17);
        logic [7:0] a0_q,";
    sandbox.edit("masked_and.sv", "logic [7:0] a0_q,", generator);
    let with_generator =
        sandbox.read("masked_and.sv").replace("      .fresh_i,", ".fresh_i(state_q[7:0]),");
    sandbox.write("masked_and.sv", with_generator);
    let leak = format!("{MASKED} --test power --traces 40000 --argument b=ff --json");
    assert_eq!(leaking_orders(&sandbox.run(&leak).exits(1).json()), [2]);
}

#[test]
#[ignore = "needs Verilator"]
fn a_second_secret_is_not_zero_while_the_first_is_varied() {
    let sandbox = workspace();
    sandbox.edit("masked_and.toml", r#"secrets = ["a"]"#, r#"secrets = ["a", "b"]"#);
    sandbox.edit("masked_and.toml", r#"to = "c" },"#, r#"to = "c" }, { wait = "c[0..1]" },"#);
    let result = sandbox.run(&format!("{MASKED} --test timing --json")).exits(1).json();
    assert_eq!([&result["timing"][0]["secret"], &result["timing"][1]["secret"]], ["a", "b"]);
}

#[test]
#[ignore = "needs Verilator"]
fn the_result_records_no_secret_that_it_was_given() {
    let sandbox = with_keeper();
    for given in ["--argument secret=5ec2e75ec2e75ec2", "--argument=secret=5ec2e75ec2e75ec2"] {
        let leak = format!("leak --core keeper.toml --test residue --argument wipes=1 {given}");
        let ran = sandbox.run(&format!("{leak} --json"));
        assert!(ran.json()["provenance"]["command"].to_string().contains("secret=..."));
        assert!(!ran.out.contains("5ec2e7"));
    }
}
