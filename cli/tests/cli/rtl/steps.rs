//! Cores with channels and steps. `channels.sv` gives each word back inverted, through any of its ports.

use super::workspace::{pattern, workspace};
use crate::sandbox::{Ran, Sandbox};

pub const CHANNELS: &str = r#"top = "channels"
sources = ["channels.sv"]
[channel]
in = { kind = "stream-in", prefix = "in_" }
out = { kind = "stream-out", prefix = "out_", pins = { ready = "!out_full" } }
ram = { kind = "ram", prefix = "ram_" }
mem = { kind = "served-ram", prefix = "mem_" }
ahb = { kind = "ahb-lite" }
apb = { kind = "apb" }
axi = { kind = "axi-lite", prefix = "s_" }
"#;

/// The line of the manifest on which the first step of a test stands.
const FIRST_STEP: &str = "core.toml:17";

pub const STREAMS: &str =
    r#"{ get = "b", from = "out", background = true }, { put = "a", to = "in" }"#;
pub const SERVED_RAM: &str = r#"{ put = "a", to = "mem" }, { pulse = "start" }, { until = "done" },
    { get = "b", from = "mem", at = 8 }"#;

pub const STREAM_SHA3: &str = r#"top = "stream_sha3"
sources = ["rtl/lib/include/pqcha_assert.svh", "rtl/lib/keccak", "rtl/sha3/pqcha_sha3_padder.sv",
  "rtl/sha3/pqcha_sha3_sponge.sv", "stream_sha3.sv"]
byte_order = "big64"
channel.in = { kind = "stream-in", prefix = "in_" }
channel.out = { kind = "stream-out", prefix = "out_" }
[function.sha3-256]
steps = [{ set = { length = "mlen" } }, { pulse = "start" }, { put = "m", to = "in" }, { get = "out", from = "out" }]
after = [{ reset = 1 }]"#;

pub fn through(to: &str, from: &str) -> String {
    format!(r#"{{ put = "a", to = "{to}", at = 0 }}, {{ get = "b", from = "{from}", at = 0 }}"#)
}

/// Calls a function that has `steps`, `bytes` bytes in `a` and in `b`, and the core's `flaw`.
fn call(sandbox: &Sandbox, steps: &str, bytes: usize, flaw: u8) -> Ran {
    let function = format!(
        "[function.f]\ninputs.a = \"n\"\noutputs.b = \"n\"\nnumbers = [\"n\"]\n\
         before = [{{ set = {{ flaw = {flaw} }} }}]\nsteps = [\n{steps}]"
    );
    sandbox.write("core.toml", format!("{CHANNELS}{function}"));
    sandbox.write("a", pattern(bytes));
    sandbox.run("core run core.toml f a=@a --json")
}

pub fn inverted(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().map(|byte| !byte).collect()
}

#[test]
#[ignore = "needs Verilator"]
fn every_kind_of_channel_moves_its_words_in_the_cycles_of_its_protocol() {
    let sandbox = workspace();
    let wide = r#"{ put = "a", to = "wide_i" }, { wait = 2 }, { get = "b", from = "wide_o" }"#;
    // 30 bytes are 8 words. `core run` repeats each call with stalls and from other power-ups.
    for (steps, cycles) in [
        (STREAMS.into(), 8 + 1),
        (format!(r#"{STREAMS}, {{ refuse_if = "b[..1] + a[..1] != 255" }}"#), 8 + 1),
        (through("ram", "ram"), 8 + 8 + 1),
        (SERVED_RAM.into(), 1 + 1 + 8 * 3),
        (through("ahb", "ahb"), (8 + 1) + (8 * 2 + 1)),
        (through("apb", "apb"), 2 * 8 * 3),
        (through("axi", "axi"), 2 * 8 * 2),
        (through("ahb", "ram"), (8 + 1) + (8 + 1)),
        (through("ram", "axi"), 8 + 8 * 2),
        (wide.into(), 2),
    ] {
        let ran = call(&sandbox, &steps, 30, 0).exits(0);
        assert_eq!(ran.output("b"), inverted(&pattern(30)), "{steps}");
        assert_eq!(ran.cycles(), cycles, "{steps}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_breaks_a_protocol_is_told_the_channel_the_step_and_the_rule() {
    let sandbox = workspace();
    for (flaw, steps, port, rule) in [
        (1, STREAMS.into(), "out", "valid fell before ready was high"),
        (2, STREAMS.into(), "out", "at word 8 of 8, last is low"),
        (8, STREAMS.into(), "out", "keep is high for a byte beyond the packet's end"),
        (9, STREAMS.into(), "out", "keep is low for a byte that the step takes"),
        (10, STREAMS.into(), "out", "last is high before the last word"),
        (4, SERVED_RAM.into(), "mem", "the request fell or changed while it waited"),
        (5, through("ram", "ahb"), "ahb", "the read at 0x0 waits for HREADYOUT"),
        (6, through("apb", "ram"), "apb", "it answers the write at 0x8 with PSLVERR"),
        (7, through("ram", "axi"), "axi", "RVALID fell before RREADY"),
    ] {
        let ran = call(&sandbox, &steps, 30, flaw).exits(3);
        ran.says(&format!("port {port}, cycle "))
            .says(&format!("in the step at {FIRST_STEP}"))
            .says(rule);
    }
    let slow = call(&sandbox, &through("ram", "ram"), 32, 3).exits(3);
    slow.says("changes 2 cycles after its address, and `latency` is 1");
}

#[test]
#[ignore = "needs Verilator"]
fn steps_that_do_not_fit_the_core_or_the_call_name_their_line() {
    let sandbox = workspace();
    for (steps, bytes, code, cause) in [
        (through("in", "out").replace(", at = 0", ""), 32, 3, "a word that no step takes yet"),
        (
            STREAMS
                .replace(r#"put = "a""#, r#"put = ["a", 0], last = false"#)
                .replace("true", "true, last = false"),
            32,
            3,
            "more words than the steps take",
        ),
        (
            through("ram", "ram"),
            68,
            3,
            "needs the address 0x10, and its channel has 4 address bits",
        ),
        (
            through("ram", "ram").replace(r#""a""#, r#""a[..9]""#),
            8,
            3,
            "bytes 0..9 of `a`, which has 8",
        ),
        (
            through("mem", "mem")
                .replace(r#""b", from = "mem", at = 0"#, r#""b", from = "mem", at = 4"#),
            8,
            3,
            "word 4, which the core has not written",
        ),
        (format!(r#"{{ until = "done" }}, {STREAMS}"#), 8, 3, "deadlock"),
        (
            format!(r#"{{ set = {{ flaw = "n" }} }}, {STREAMS}"#),
            16,
            3,
            "sets `flaw` to 16, which does not fit 4 bits",
        ),
        (format!(r#"{{ pulse = "strat" }}, {STREAMS}"#), 8, 2, "did you mean `start`?"),
        (format!(r#"{{ pulse = "done" }}, {STREAMS}"#), 8, 2, "`done` is an output of the core"),
        (through("out", "in").replace(", at = 0", ""), 8, 2, "`out` carries no data into the core"),
    ] {
        let ran = call(&sandbox, &steps, bytes, 0).exits(code).says(cause);
        assert!(ran.err.contains(FIRST_STEP) || cause.contains("more words"), "{}", ran.err);
    }
}

#[test]
#[ignore = "needs Verilator"]
fn items_begin_a_word_each_in_their_byte_order_and_with_their_padding() {
    let sandbox = workspace();
    let steps = r#"{ put = ["a[..3]", "n", "a[3..5] ++ a[..2]"], to = "ram", byte_order = "big32", pad = 0xee },
        { put = "a[..3]", to = "axi", at = 12 },
        { poll = "word", from = "apb", at = 4, until = "word[7:0] == 0xff - n" },
        { get = "b", from = "ram" }"#;
    let a = pattern(16);
    let words =
        [[0xee, a[2], a[1], a[0]], [16, 0, 0, 0], [a[1], a[0], a[4], a[3]], [a[0], a[1], a[2], 0]];
    assert_eq!(call(&sandbox, steps, 16, 0).exits(0).output("b"), inverted(words.as_flattened()));
}

#[test]
#[ignore = "needs Verilator"]
fn a_nist_call_names_its_parts_and_can_refuse_or_skip() {
    let sandbox = workspace();
    let calls = r#"[steps]
        invert = [{ put = "x", to = "wide_i" }, { wait = 2 }]
        [scheme.kem]
        sets = { ml-kem-512 = { k = 2 }, ml-kem-768 = { k = 3 } }
        decaps.only_if = "ct.u[0][..1] != 0"
        decaps.steps = [
          { refuse_if = "sk.rho == sk.z" },
          { copy = "sk.h", to = "x", if = "k == 2" },
          { hash = "sha3-256", of = "zeros(0)", to = "x", if = "k == 3" },
          { do = "invert" },
          { get = "ss", from = "wide_o" },
        ]"#;
    sandbox.write("core.toml", format!("{CHANNELS}{calls}"));
    let run = |set: &str, sk: &[u8], ct: &[u8]| {
        sandbox.write("sk", sk);
        sandbox.write("ct", ct);
        sandbox.run(&format!("core run core.toml {set}.decaps sk=@sk ct=@ct --json"))
    };
    // The secret key ends in rho, H(ek) and z (FIPS 203, Algorithm 16).
    let sk = pattern(1632);
    assert_eq!(run("ml-kem-512", &sk, &[1; 768]).exits(0).output("ss"), inverted(&sk[1568..1600]));
    let of_nothing =
        hex::decode("a7ffc6f8bf1ed76651c14756a061d662f580ff4de43b49fa82d80a4b80f8434a");
    assert_eq!(
        run("ml-kem-768", &pattern(2400), &[1; 1088]).exits(0).output("ss"),
        inverted(&of_nothing.unwrap())
    );
    assert_eq!(run("ml-kem-512", &[7; 1632], &[1; 768]).exits(1).json()["return"], -2i64 as u64);
    run("ml-kem-512", &sk, &[0; 768]).says("takes a call only if `ct.u[0][..1] != 0`");
}

#[test]
#[ignore = "needs Verilator"]
fn kat_passes_a_stream_core_and_fails_it_in_another_byte_order() {
    let sandbox = workspace();
    sandbox.write("core.toml", STREAM_SHA3);
    let ran = sandbox.run("kat --core core.toml --json").exits(0);
    assert_eq!(ran.counts(), [145, 0, 0]);
    assert_eq!(ran.json()["checks"]["skipped"], 0);

    sandbox.edit("core.toml", r#"from = "out""#, r#"from = "out", byte_order = "little""#);
    sandbox
        .run("kat --core core.toml --limit 2 --vectors-only")
        .exits(1)
        .says("at byte 0: expected A7, got 66");
}

#[test]
fn a_manifest_that_could_test_nothing_is_refused_before_any_tool_runs() {
    let sandbox = Sandbox::new();
    let keygen = r#"{ put = "coins.d", to = "in" }, { get = ["pk.t = sk.t", "pk.rho = sk.rho", "sk.s", "sk.h"], from = "out" }"#;
    let verify = r#"{ put = ["pk", "sig", "m"], to = "in" }"#;
    for (call, steps, cause) in [
        ("ml-kem-512.keygen", keygen, "no step gives `sk[1600..1632]`, from within `sk.z`"),
        ("ml-kem-512.encaps", r#"{ put = "pk", to = "in" }"#, "no step uses `coins`"),
        ("ml-kem-512.decaps", r#"{ get = "sk.z", from = "out" }"#, "`sk.z` is no output"),
        ("ml-kem-512.decaps", r#"{ copy = "ct.v", to = "ss" }"#, "has 32 bytes, and would get 128"),
        (
            "ml-kem-512.decaps",
            r#"{ put = ["sk", "ct"], to = "in" }, { get = "ss", from = "out", if = 0 }"#,
            "no step gives `ss`",
        ),
        (
            "ml-kem-512.decaps",
            r#"{ put = "sk", to = "in", bytes = 2 }"#,
            "`bytes` is the size of a number",
        ),
        (
            "ml-kem-512.decaps",
            r#"{ get = "ss", from = "out", bytes = 2 }"#,
            "`bytes` is the size of a variable",
        ),
        ("ml-dsa-44.verify", verify, "it needs a step `refuse_if`"),
        ("ml-dsa-44.verify", r#"{ put = "pk.t", to = "in" }"#, "no part `t`, only rho, t1"),
        ("ml-dsa-44.verify", r#"{ put = "pk", to = "apb" }"#, "the bus `apb` needs `at`"),
        ("ml-dsa-44.verify", r#"{ put = "pk", from = "in" }"#, "`put` takes no `from`"),
        ("ml-dsa-44.verify", r#"{ do = "again" }"#, "`again` does itself"),
    ] {
        let shared = "[steps]\nagain = [{ do = \"again\" }]";
        sandbox
            .write("core.toml", format!("{CHANNELS}{shared}\n[scheme.{call}]\nsteps = [{steps}]"));
        let ran = Ran::from(sandbox.command("kat --core core.toml").env("PATH", ""));
        ran.exits(2).says("core.toml:1").says(cause);
    }
    let uncounted =
        "[function.f]\ninputs.a = 4\nbefore = [{ put = \"a\", to = \"in\" }]\nsteps = []";
    sandbox.write("core.toml", format!("{CHANNELS}{uncounted}"));
    sandbox.run("core run core.toml f").exits(2).says("core.toml:13").says("belongs in `steps`");
}

#[test]
#[ignore = "needs Verilator"]
fn what_the_steps_leave_out_is_told_first() {
    let sandbox = workspace();
    let calls = r#"[scheme.ml-dsa-44.verify]
        only_if = "mlen == 32 && mlen == 64"
        steps = [{ put = ["pk.rho", "sig.c", "m"], to = "ram" }, { refuse_if = "done" }]"#;
    let channels = CHANNELS
        .replace(r#"prefix = "in_""#, r#"pins = { data = "in_tdata", valid = "in_tvalid" }"#);
    sandbox.write("core.toml", format!("{channels}{calls}"));
    sandbox
        .run("kat --core core.toml --limit 1 --vectors-only")
        .exits(2)
        .says("core.toml:11: no step of verify uses `pk.t1`, `sig.z`, `sig.h`")
        .says("`prefix ++ m` gives it the M' of every call")
        .says("`only_if` admits no length")
        .says("the channel `in` has no ready, and never waits; if `in_tready` is that");
}
