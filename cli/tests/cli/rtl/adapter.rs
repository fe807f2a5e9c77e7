//! The adapter that `export` puts around a core with steps, or around a kernel with registers of its
//! own. `core run` repeats each call with stalls and from other power-ups.

use std::process::Command;

use super::kernel::{rom, with_kernel, xor};
use super::steps::{CHANNELS, SERVED_RAM, STREAM_SHA3, STREAMS, inverted, through};
use super::workspace::{pattern, turn_assertions_on, workspace};
use crate::libraries::{DOUBLE, run_with_library};
use crate::sandbox::{Ran, Sandbox};

/// Writes a function that has `steps`, and `n` bytes in each of `a` and `b`.
fn function(name: &str, steps: &str) -> String {
    format!(
        "[function.{name}]\ninputs.a = \"n\"\noutputs.b = \"n\"\nnumbers = [\"n\"]\nsteps = [\n{steps}]\n"
    )
}

fn sources_of_zip(sandbox: &Sandbox) -> Vec<String> {
    let manifest: toml::Table = sandbox.read("pe/core.toml").parse().unwrap();
    manifest["sources"].clone().try_into().unwrap()
}

/// Exports the core of `manifest` as the IP `name`, and leaves the zip's manifest as `pe/core.toml`.
/// The adapter's own files must have none of Verilator's warnings.
fn wrap(sandbox: &Sandbox, manifest: &str, name: &str) {
    sandbox.run(&format!("export out --core {manifest}")).exits(0).says("has an adapter");
    sandbox.run(&format!("core init out/ip/{name}.zip -o pe/core.toml")).exits(0);

    let mut lint = Command::new("verilator");
    lint.args(["--lint-only", "-Wall", "-Wno-fatal", "-DPQCHA_ASSERTIONS", "--top-module"]);
    lint.arg(format!("{name}_ip"))
        .arg(format!("-I{name}/{name}/src"))
        .args(sources_of_zip(sandbox));
    let warnings = Ran::from(lint.current_dir(sandbox.path("pe"))).exits(0).err;
    let is_ours = |line: &&str| line.starts_with('%') && line.contains("adapter");
    assert_eq!(warnings.lines().find(is_ours), None, "{warnings}");
    turn_assertions_on(sandbox, "pe/core.toml");
}

fn call(sandbox: &Sandbox, name: &str, a: &[u8]) -> Ran {
    sandbox.write("a", a);
    sandbox.run(&format!("core run pe {name} a=@a --json"))
}

#[test]
#[ignore = "needs Verilator"]
fn an_adapter_keeps_no_secret_in_its_queues_or_its_served_ram() {
    let sandbox = workspace();
    let functions = function("streams", STREAMS) + &function("served", SERVED_RAM);
    let functions = functions.replace("numbers =", "secrets = [\"a\"]\nnumbers =");
    sandbox.write("core.toml", format!("id = 9\n{CHANNELS}{functions}"));
    wrap(&sandbox, "core.toml", "channels");

    let result = sandbox.run("leak --core pe --test residue --json").exits(1).json();
    // The wrapped core wipes nothing, which shows that the secret has reached it.
    let is_the_cores = |name: &serde_json::Value| name.as_str().unwrap().contains("core.core.");
    assert!(
        result["residue"].as_array().unwrap().iter().all(is_the_cores),
        "{}",
        result["residue"]
    );
}

#[test]
#[ignore = "needs Verilator"]
fn the_words_of_every_kind_of_channel_pass_through_an_adapter() {
    let sandbox = workspace();
    let mut manifest = format!("id = 9\n{CHANNELS}");
    let wide = r#"{ put = "a", to = "wide_i", byte_order = "big32" }, { wait = 2 },
        { get = "b", from = "wide_o", byte_order = "big32" }"#;
    let inverting = [
        ("streams", STREAMS.into()),
        ("ram", through("ram", "ram")),
        ("served", SERVED_RAM.into()),
        ("ahb", through("ahb", "ram")),
        ("apb", through("apb", "ahb")),
        ("axi", through("axi", "apb")),
        ("back", through("ram", "axi")),
        ("wide", wide.into()),
    ];
    for (name, steps) in &inverting {
        manifest += &function(name, steps);
    }
    manifest += &function(
        "items",
        r#"{ put = ["a[..3]", "n", "a[3..5] ++ a[..2]", "a[n..]"], to = "ram", byte_order = "big32", pad = 0xee },
        { put = "a[..3]", to = "axi", at = 12 },
        { poll = "word", from = "apb", at = 4, until = "word[7:0] == 0xff - n" },
        { get = "b", from = "ram" }"#,
    );
    manifest += &function(
        "uneven",
        r#"{ get = ["b[3..n]", "b[..3]"], from = "out", background = true },
        { put = ["a[1..n - 2]", "a[n - 3..]"], to = "in" }, { copy = "b[5..7]", to = "b[1..3]" }"#,
    );
    manifest += &function(
        "choose",
        r#"{ put = "a[..4]", to = "ram" }, { get = "first", from = "ram", bytes = 4 },
        { refuse_if = "first == a[4..8]" },
        { copy = "first ++ a[4..]", to = "b", if = "first[..1] & 1" },
        { copy = "zeros(n)", to = "b", if = "!(first[..1] & 1)" }"#,
    );
    manifest += "only_if = \"a[8..9] != 0\"\n";
    manifest += &function(
        "again",
        r#"{ put = "a", to = "ram" }, { get = "c", from = "ram" }, { get = "b", from = "out", background = true },
        { put = "c", to = "in" }"#,
    );
    manifest += "outputs.c = \"n\"\n";
    manifest += &function(
        "guarded",
        r#"{ refuse_if = "n > 64" }, { put = "a", to = "ram" }, { refuse_if = "n != 2 && a[n - 2..n] == 0" },
        { get = "b", from = "ram" }, { refuse_if = "a[1..3] == 0" }"#,
    );
    manifest += &function(
        "compared",
        r#"{ put = "a", to = "wide_i" }, { wait = 2 }, { get = "b", from = "wide_o" },
        { refuse_if = "b[..1] + a[..1] != 255" }"#,
    );
    manifest += "[function.count]\nnumbers = [\"n\"]\nsteps = [{ set = { flaw = \"n\" } }, \
                 { wait = \"100 * n\" }, { return = \"flaw + 1\" }, { set = { flaw = 0 } }]";
    sandbox.write("core.toml", manifest);
    wrap(&sandbox, "core.toml", "channels");

    for (name, _) in &inverting {
        let ran = call(&sandbox, name, &pattern(30)).exits(0);
        assert_eq!(ran.output("b"), inverted(&pattern(30)), "{name}");
    }
    // This is many bursts, and more than the queues hold. A word has four bytes.
    let ran = call(&sandbox, "streams", &pattern(5001)).exits(0);
    assert_eq!(ran.output("b"), inverted(&pattern(5001)));
    assert!((1251..1251 + 200).contains(&ran.cycles()), "{}", ran.cycles());
    assert_eq!(call(&sandbox, "streams", &[]).exits(0).output("b"), [0u8; 0]);

    let a = pattern(16);
    let words =
        [[0xee, a[2], a[1], a[0]], [16, 0, 0, 0], [a[1], a[0], a[4], a[3]], [a[0], a[1], a[2], 0]];
    assert_eq!(call(&sandbox, "items", &a).exits(0).output("b"), inverted(words.as_flattened()));
    for n in [8, 13, 700] {
        let a = pattern(n);
        let expected = [&a[n - 3..n - 2], &a[3..5], &a[1..n - 2]].concat();
        assert_eq!(call(&sandbox, "uneven", &a).exits(0).output("b"), inverted(&expected), "{n}");
    }

    assert_eq!(call(&sandbox, "again", &a).exits(0).output("b"), a);
    assert_eq!(call(&sandbox, "compared", &a).exits(0).output("b"), inverted(&a));
    assert_eq!(call(&sandbox, "guarded", &a).exits(0).output("b"), inverted(&a));
    assert_eq!(call(&sandbox, "guarded", &pattern(65)).exits(1).json()["return"], -2i64 as u64);

    let chosen = |a: [u8; 9]| call(&sandbox, "choose", &a);
    assert_eq!(
        chosen([0, 1, 2, 3, 4, 5, 6, 7, 8]).exits(0).output("b"),
        [255, 254, 253, 252, 4, 5, 6, 7, 8]
    );
    assert_eq!(chosen([1; 9]).exits(0).output("b"), [0; 9]);
    assert_eq!(chosen([0, 0, 0, 0, 255, 255, 255, 255, 1]).exits(1).json()["return"], -2i64 as u64);
    chosen([1, 1, 1, 1, 1, 1, 1, 1, 0]).says("takes a call only if `a[8..9] != 0`");

    let count = |n: u32| sandbox.run(&format!("core run pe count n={n} --json")).exits(0);
    assert_eq!(count(3).json()["return"], 4);
    assert_eq!(count(3).cycles() - count(0).cycles(), 300);

    // Where a simulation of the steps would stop, the adapter fails the call.
    assert_eq!(count(16).json()["return"], -4i64 as u64);
    for (name, bytes) in [("ram", 65), ("wide", 33), ("uneven", 2), ("guarded", 1), ("guarded", 2)]
    {
        call(&sandbox, name, &pattern(bytes)).says("the arguments do not fit the core's pins");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn an_adapter_has_words_of_any_width_slow_rams_and_room_for_a_stream_that_cannot_wait() {
    let sandbox = workspace();
    let manifest = r#"id = 9
        top = "channels"
        sources = ["channels.sv"]
        [channel]
        in = { kind = "stream-in", prefix = "in_", word_bits = 12 }
        out = { kind = "stream-out", pins = { data = "out_tdata", valid = "out_tvalid" }, word_bits = 12 }
        ram = { kind = "ram", prefix = "ram_", latency = 2, hold = 4 }
        apb = { kind = "apb" }
        [function.narrow]
        inputs.a = 385
        outputs.b = 385
        steps = [{ put = "a", to = "in" }, { get = "b", from = "out" }]
        [function.reversed]
        inputs.a = 20
        outputs.b = 20
        steps = [{ put = "a", to = "wide_i", byte_order = "reversed" }, { wait = 2 }, { get = "b", from = "wide_o" }]
        "#;
    let slow = function("slow", &format!("{{ set = {{ flaw = 3 }} }}, {}", through("ram", "ram")));
    let refusing =
        function("refusing", &format!("{{ set = {{ flaw = 6 }} }}, {}", through("apb", "apb")));
    sandbox.write("core.toml", format!("{manifest}{slow}{refusing}"));
    wrap(&sandbox, "core.toml", "channels");

    for (name, bytes) in [("narrow", 385), ("slow", 61)] {
        let ran = call(&sandbox, name, &pattern(bytes)).exits(0);
        assert_eq!(ran.output("b"), inverted(&pattern(bytes)), "{name}");
    }
    let backwards: Vec<_> = pattern(20).into_iter().rev().collect();
    assert_eq!(call(&sandbox, "reversed", &pattern(20)).exits(0).output("b"), inverted(&backwards));
    call(&sandbox, "refusing", &pattern(32)).says("has answered with an error");
}

#[test]
#[ignore = "needs Verilator and Yosys"]
fn a_core_that_waits_for_nobody_gives_the_same_answers_behind_its_adapter() {
    let sandbox = workspace();
    let manifest = r#"id = 9
        top = "impatient"
        sources = ["impatient.sv"]
        ports.tie = { output = 2 }
        channel.ram = { kind = "ram", prefix = "ram_" }
        channel.mem = { kind = "served-ram", prefix = "mem_" }
        [steps]
        begin = [{ pulse = "clears" }, { set = { adds = 1 } }]
        end = [{ wait = 3 }, { set = { adds = 0 } }, { wait = 1 }, { get = "b", from = "sum" }]
        "#;
    let eight = 0x0807_0605_0403_0201u64;
    let thrice = |added: u64| (3 * (eight + added + 1)).to_le_bytes().to_vec();
    let cases = [
        ("input", r#"{ do = "begin" }, { put = "a", to = "term" }, { do = "end" }"#, thrice(2)),
        (
            "variable",
            r#"{ copy = "a[..8]", to = "x" }, { do = "begin" }, { put = "x", to = "term" }, { do = "end" }"#,
            thrice(2),
        ),
        (
            "output",
            r#"{ copy = "a", to = "b" }, { do = "begin" }, { put = "b", to = "term" }, { do = "end" }"#,
            thrice(2),
        ),
        (
            "untied",
            r#"{ set = { output = 7 } }, { do = "begin" }, { put = "a", to = "term" }, { do = "end" },
            { set = { output = 2 } }"#,
            thrice(7),
        ),
        (
            "stored",
            r#"{ set = { loads = 1 } }, { put = "a", to = "ram", at = 2 }, { set = { loads = 0 } },
            { get = "b[..1]", from = "ram", at = 2 }, { set = { loads = 1 } }, { put = "a[..1]", to = "ram" },
            { set = { loads = 0 } }, { get = "b", from = "ram", at = 2 }"#,
            eight.to_le_bytes().to_vec(),
        ),
        (
            "polled",
            r#"{ put = "zeros(1) ++ a", to = "mem" }, { pulse = "fills" },
            { poll = "flag", from = "mem", until = "flag == 1" }, { until = "seen == 2" }, { get = "b", from = "mem", at = 8 }"#,
            (8..16).collect(),
        ),
        (
            "fetched",
            r#"{ copy = "a", to = "b" }, { set = { pointer = "address(b)" } }, { pulse = "fetches" },
            { until = "m_axi_rvalid" }, { wait = 1 }, { get = "b", from = "sum" }"#,
            eight.to_le_bytes().to_vec(),
        ),
    ];
    let functions: String = cases.iter().map(|(name, steps, _)| function(name, steps)).collect();
    sandbox.write("core.toml", format!("{manifest}{functions}"));
    wrap(&sandbox, "core.toml", "impatient");
    for (name, _, expected) in &cases {
        for core in ["core.toml", "pe"] {
            let ran = sandbox.run(&format!("core run {core} {name} a=0102030405060708 --json"));
            assert_eq!(ran.exits(0).output("b"), *expected, "{core} {name}");
        }
    }

    // A second front end takes the adapter, and its 24-bit words need no divider.
    let script = format!(
        "read_slang --top impatient_ip {}; proc; opt_clean; check -assert; select -assert-none t:$div t:$mod t:$dlatch",
        sources_of_zip(&sandbox).join(" ")
    );
    Ran::from(Command::new("yosys").args(["-q", "-p", &script]).current_dir(sandbox.path("pe")))
        .exits(0);
}

#[test]
#[ignore = "needs Verilator"]
fn a_stream_core_passes_behind_its_adapter_on_a_card() {
    let sandbox = workspace();
    sandbox.write("core.toml", STREAM_SHA3);
    sandbox.run("export out --core core.toml").exits(2).says("add `id = N`");
    sandbox.write("core.toml", format!("id = 9\n{STREAM_SHA3}"));
    let arguments =
        "exec --core core.toml --stalls 1 -- PQCHA kat --device tapasco --core core.toml --json";
    let ran = run_with_library(&sandbox, &DOUBLE, arguments).exits(0).says("behind the adapter");
    assert_eq!(ran.counts(), [145, 0, 0]);
}

#[test]
#[ignore = "needs Verilator"]
fn a_kernel_for_xrt_gets_tapascos_registers_and_keeps_its_masters_and_its_rom() {
    for polls in [false, true] {
        let sandbox = with_kernel();
        sandbox.edit("k/core.toml", "protocol", &format!("id = 9\npoll = {polls}\nprotocol"));
        sandbox
            .run("kat one.rsp --core k --device tapasco")
            .exits(2)
            .says("`pqcha export workspace --core k/core.toml` puts an adapter");
        sandbox
            .run("export out --core k")
            .exits(2)
            .says("k/core.toml:1: the master m_axi_gmem1 is AXI4-Lite");
        sandbox.edit(
            "xrt_kernel.v",
            "    output interrupt,",
            "    output interrupt,\n    output [7:0] m_axi_gmem1_ARLEN,",
        );
        sandbox.edit(
            "xrt_kernel.v",
            "  assign interrupt",
            "  assign m_axi_gmem1_ARLEN = 0;\n  assign interrupt",
        );
        wrap(&sandbox, "k", "xrt_kernel");
        assert!(
            sandbox.read("pe/core.toml").contains("0x20 = \"ss\"\n0x30 = \"ct\"\n0x40 = \"sk\"\n")
        );

        let ct = pattern(96);
        let sk = inverted(&pattern(200)[104..]);
        let call =
            format!("core run pe mix ct={} sk={} --json", hex::encode(&ct), hex::encode(&sk));
        let expected = xor(&xor(&ct, &sk), &rom(&sandbox).repeat(3));
        assert_eq!(sandbox.run(&call).exits(0).output("ss"), expected);
        let on_a_card =
            "exec --core pe -- PQCHA kat one.rsp --core pe --device tapasco --vectors-only --json";
        assert_eq!(run_with_library(&sandbox, &DOUBLE, on_a_card).exits(0).counts(), [1, 0, 0]);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn what_an_adapter_cannot_do_is_refused_with_its_line() {
    let sandbox = workspace();
    let plain = through("ram", "ram");
    let refused = |channels: &str, steps: &str, line: u32, cause: &str| {
        sandbox.write("core.toml", format!("id = 9\n{channels}{}", function("f", steps)));
        sandbox
            .run("export out --core core.toml")
            .exits(2)
            .says(&format!("core.toml:{line}: "))
            .says(cause);
        assert!(!sandbox.path("out").exists());
    };
    for (step, cause) in [
        (r#"{ hash = "sha3-256", of = "a", to = "h" }"#, "an adapter cannot hash"),
        (r#"{ put = "random(4)", to = "ram" }"#, "no source for `random`"),
        (r#"{ copy = "a", to = "x" }"#, "its length must be fixed"),
        (r#"{ put = "a", to = "ram", byte_order = "big64" }"#, "only within a word"),
        (r#"{ wait = "100 / n" }"#, "divides only by a constant"),
        (r#"{ set = { flaw = 16 } }"#, "does not fit the 4 bits of `flaw`"),
        (r#"{ put = "zeros(68)", to = "ram" }"#, "beyond the channel's addresses"),
        (r#"{ set = { ram_we = 1 } }"#, "belongs to a channel"),
        (r#"{ get = "x", from = "out", background = true }"#, "fills only outputs"),
        (
            r#"{ put = "b", to = "in", background = true }, { get = "b[1..]", from = "out" }"#,
            "may be using `b`",
        ),
        (r#"{ put = "a", to = "in", background = true }"#, "only one put and one get at a time"),
    ] {
        refused(CHANNELS, &format!("{step}, {plain}"), 17, cause);
    }
    refused(
        &CHANNELS.replace("\"ram_\"", "\"ram_\", stalls = false"),
        &plain,
        7,
        "a card's memory may be late",
    );
    refused(
        &CHANNELS.replace("\"out_\",", "\"out_\", stalls = false,"),
        STREAMS,
        6,
        "whose number must be fixed",
    );

    let batch = function("f", &plain).replace("\"n\"", "\"count\"");
    sandbox.write("core.toml", format!("id = 9\n{CHANNELS}{batch}"));
    sandbox
        .run("export out --core core.toml")
        .exits(2)
        .says("core.toml:12: ")
        .says("`count` has a meaning of its own");
}
