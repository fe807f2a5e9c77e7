//! Lone blocks. `ntt_block.sv` computes them all, and its pins choose a convention or a flaw.

use super::workspace::workspace;
use crate::json::{array, figure};
use crate::sandbox::{Ran, Sandbox};

const RAM_PORT: &str = r#"top = "ntt_block"
sources = ["ntt_block.sv"]
channel.ram = { kind = "ram", prefix = "ram_" }
"#;

const OPERATIONS: [&str; 4] = ["ntt", "intt", "pointwise", "product"];

/// Writes the table of `block` behind the RAM port. `pins` sets further inputs, each after a comma.
fn table(block: &str, pins: &str) -> String {
    let is_dsa = u8::from(block.starts_with("ml-dsa"));
    let operation =
        OPERATIONS.iter().position(|name| block.ends_with(&format!("-{name}"))).unwrap();
    let inputs = if operation < 2 { r#""a""# } else { r#"["a", "b"]"# };
    format!(
        r#"[function.{block}]
        coefficient_bits = 32
        steps = [{{ set = {{ is_dsa = {is_dsa}, operation = {operation}{pins} }} }},
          {{ put = {inputs}, to = "ram" }}, {{ pulse = "start" }}, {{ until = "done" }},
          {{ get = "out", from = "ram" }}]
        "#
    )
}

fn kat(sandbox: &Sandbox, block: &str, pins: &str) -> Ran {
    sandbox.write("core.toml", format!("{RAM_PORT}{}", table(block, pins)));
    sandbox.run("kat --core core.toml --limit 3")
}

#[test]
#[ignore = "needs Verilator"]
fn all_blocks_of_both_rings_pass_behind_a_ram_port() {
    let sandbox = workspace();
    let mut manifest = RAM_PORT.to_owned();
    for ring in ["ml-kem", "ml-dsa"] {
        manifest.extend(OPERATIONS.map(|operation| table(&format!("{ring}-{operation}"), "")));
    }
    sandbox.write("core.toml", manifest);
    let ran = sandbox.run("kat --core core.toml --limit 3 --random 2 --strict --json").exits(0);
    assert_eq!(ran.counts(), [8 * 3, 0, 0]);
    assert!(ran.json()["checks"]["passed"].as_u64() > Some(8 * 80));
}

#[test]
#[ignore = "needs Verilator"]
fn a_block_with_streams_of_12_bits_passes_and_bench_counts_its_cycles() {
    let sandbox = workspace();
    let manifest = r#"top = "ntt_block"
        sources = ["ntt_block.sv"]
        channel.in = { kind = "stream-in", prefix = "in_" }
        channel.out = { kind = "stream-out", prefix = "out_" }
        [function.ml-kem-ntt]
        coefficient_bits = 12
        steps = [{ put = "a", to = "in" }, { pulse = "start" }, { get = "out", from = "out" }]"#;
    sandbox.write("core.toml", manifest);
    assert_eq!(sandbox.run("kat --core core.toml --json").exits(0).counts(), [100, 0, 0]);

    let result = sandbox.run("bench --core core.toml --samples 3 -o bench.json").exits(0);
    result.says("ml-kem-ntt").says("simulated");
    let stored = sandbox.read_json("bench.json");
    let [timing] = array(&stored["functions"]) else { panic!("{stored}") };
    // The words in, the start, seven layers of butterflies, one cycle to finish, and the words out.
    assert_eq!(figure(&timing["cycles"]), f64::from(256 + 1 + 7 * 128 + 1 + 256));
    sandbox.run("report bench.json -o bench.html").exits(0);
    assert!(sandbox.read("bench.html").contains("ml-kem-ntt"));

    sandbox.write("card.toml", format!("id = 9\n{manifest}"));
    sandbox.run("export out --core card.toml").exits(0);
    sandbox.run("core init out/ip/ntt_block.zip -o pe/core.toml").exits(0);
    assert_eq!(sandbox.run("kat --core pe --limit 9 --json").exits(0).counts(), [9, 0, 0]);

    sandbox.edit("core.toml", "steps = [", "steps = [{ set = { flaw = 1 } }, ");
    sandbox.run("bench --core core.toml").exits(1).says("differs from the reference model");
}

#[test]
#[ignore = "needs Verilator"]
fn a_block_with_another_convention_is_told_the_line_with_which_it_passes() {
    let sandbox = workspace();
    for (block, pins, words, entries) in [
        (
            "ml-kem-ntt",
            ", is_in_plain_order = 1",
            "its output is in the order",
            r#"output_order = "bit-reversed-pairs""#,
        ),
        (
            "ml-kem-pointwise",
            ", is_montgomery = 1",
            "the Montgomery factor R^-1, with R = 2^16",
            r#"factor = "2^-16""#,
        ),
        (
            "ml-dsa-intt",
            ", is_unscaled = 1, is_montgomery = 1, is_in_plain_order = 1, is_centred = 1",
            "it lacks the scaling by 1/256, and the Montgomery factor R^-1, with R = 2^32",
            r#"factor = "2^-24", output_order = "bit-reversed", output_range = [-4190208, 4190208]"#,
        ),
    ] {
        let line = format!("convention = {{ {entries} }}\n");
        let ran = kat(&sandbox, block, pins).exits(1).says("is right but for its convention");
        ran.says(words).says(&format!("if that is meant, write under [function.{block}]: {line}"));
        sandbox.append("core.toml", &line);
        sandbox.run("kat --core core.toml --limit 3 --seed 5").exits(0);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_block_with_a_fault_is_not_explained_by_a_convention() {
    let sandbox = workspace();
    // Twiddle factor 100 serves two butterflies of the last layer.
    let twiddle = kat(&sandbox, "ml-kem-ntt", ", flaw = 1").exits(1);
    let twiddle = twiddle.says("it differs in 4 of 256 coefficients: 144, 145, 146, 147");
    // No seeded input of ML-DSA meets a sum of exactly q, so a convention fits all of those.
    let rare = kat(&sandbox, "ml-dsa-ntt", ", flaw = 2, is_montgomery = 1").exits(1);
    let rare = rare.says("to see only the faults that remain");
    for ran in [twiddle, rare] {
        let ran = ran.says("no convention explains the failures");
        assert!(!ran.out.contains("is right but for"), "{}", ran.out);
    }
    sandbox.append("core.toml", "convention.factor = \"2^-32\"");
    let ran = sandbox.run("kat --core core.toml --limit 3 --json").exits(1);
    assert_eq!(ran.counts(), [3, 0, 0]);
}

#[test]
fn a_convention_that_makes_no_sense_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    let refusal = |keys: &str| {
        let registers = "0x20 = \"a\"\n0x30 = \"out\"";
        sandbox.write("core.toml", format!("[function.ml-kem-ntt]\n{keys}\n{registers}"));
        Ran::from(sandbox.command("kat --core core.toml").env("PATH", "")).exits(2)
    };
    refusal("").says("core.toml:1").says("ml-kem-ntt needs `coefficient_bits`");
    refusal("coefficient_bits = 11").says("core.toml:2").says("takes 12 to 64 bits, not 11");
    refusal("coefficient_bits = 16\nin_place = true").says("core.toml:5").says("has no `out`");
    for (entry, cause) in [
        ("factor = 3329", "the factor is 0 modulo 3329"),
        ("factor = \"R\"", "`R` is no factor"),
        ("root = 289", "289 is no root of unity of order 256"),
        ("input_order = \"reversed\"", "`input_order` is \"standard\""),
        ("output_order = [0, 0, 1, 2, 3, 4, 5, 6]", "the numbers 0 to 7 in some order"),
        ("first_on_top = 3", "a power of two"),
        ("output_range = [0, 3327]", "must hold 3329 values or more"),
        ("input_range = [-3328, 3328]", "does not fit 12 bits, which hold -2048 to 2047"),
        ("montgomery = true", "montgomery"),
    ] {
        let keys = format!("coefficient_bits = 12\nconvention = {{ {entry} }}");
        refusal(&keys).says("core.toml:3").says(cause);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_multiplier_that_skips_zeros_fails_for_the_operand_that_it_looks_at() {
    let ran = kat(&workspace(), "ml-dsa-pointwise", ", flaw = 3").exits(1).says(" 1 failed");
    ran.says("its timing depends on the input `b`: port done").says("and 1 with all zeros");
}
