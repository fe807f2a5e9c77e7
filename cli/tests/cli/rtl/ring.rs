//! Our ring PE, and word ports.

use super::bench::Bench;

#[test]
#[ignore = "needs Verilator"]
fn both_feeds_match_the_model_under_all_conditions() {
    let bench = Bench::new();
    bench.turn_assertions_on("rtl/ring/core.toml");
    for core in [
        "ring",
        "ring --stalls 7 --power-up random:3",
        "rtl/ring --parameter Width=4 --stalls 2 --power-up ones",
    ] {
        let ran = bench.run(&format!("kat --core {core} --random 14 --seed 1 --json")).exits(0);
        assert_eq!(ran.counts(), [56, 0, 0]);
        assert_eq!([&ran.json()["checks"]["passed"], &ran.json()["random"]["passed"]], [168, 28]);
    }
}

/// One command on four slots that are full of `byte`.
fn run(
    bench: &Bench,
    function: &str,
    [step, terms, count, to, a, b]: [u32; 6],
    first: u32,
    byte: u8,
) -> crate::sandbox::Ran {
    let command = step | terms << 4 | count << 8 | to << 14 | a << 20 | b << 26;
    bench.sandbox.write("in", [byte; 4 * 512]);
    let rest = "commands1=0 commands2=0 commands3=0 --json";
    bench.run(&format!(
        "core run ring {function} in=@in outputs=1 first={first} commands0={command} {rest}"
    ))
}

#[test]
#[ignore = "needs Verilator"]
fn a_command_or_an_output_beyond_the_jobs_own_slots_is_refused() {
    let bench = Bench::new();
    for function in ["ring", "ring-words"] {
        let doubled = run(&bench, function, [5, 1, 1, 4, 0, 1], 4, 1).exits(0).output("out");
        assert_eq!(doubled, [2; 512]);
        for (command, first) in [
            ([5, 1, 1, 4, 0, 1], 5),
            ([5, 1, 1, 5, 0, 1], 0),
            ([5, 1, 1, 0, 4, 1], 0),
            ([5, 1, 1, 0, 0, 4], 0),
            ([1, 1, 0, 0, 0, 0], 0),
            ([1, 1, 2, 1, 0, 0], 0),
            ([3, 2, 1, 0, 0, 3], 0),
            ([3, 5, 1, 0, 0, 0], 0),
            ([7, 1, 1, 0, 0, 0], 0),
        ] {
            run(&bench, function, command, first, 1)
                .exits(3)
                .says("breaks the rules of the scratchpad");
        }
    }
}

#[test]
#[ignore = "needs Verilator"]
fn its_cycles_do_not_depend_on_the_coefficients() {
    let bench = Bench::new();
    let [zeros, ones, others] =
        [0, 255, 9].map(|byte| run(&bench, "ring", [4, 2, 1, 0, 0, 2], 0, byte).exits(0).cycles());
    assert_eq!([zeros, ones], [others; 2]);
}

#[test]
fn a_port_carries_a_buffer_in_every_function_or_in_none() {
    let bench = Bench::new();
    bench.edit("rtl/ring/core.toml", "0xc0 = {", "0x40 = {");
    bench.run("kat --core rtl/ring").exits(2).says("0x40 is a `port` in only one of two functions");
    bench.edit("copier.toml", "0x40 = \"n\"", "0x40 = { name = \"n\", port = true }");
    bench.run("kat --core copier.toml").exits(2).says("`n` is a number");
}
