//! Cores that take only messages of certain lengths, and a hash core in another byte order.

use super::workspace::workspace;
use crate::json::array;
use crate::sandbox::Sandbox;

const SHA3: &str = r#"top = "stream_sha3"
    sources = ["rtl/lib/include/pqcha_assert.svh", "rtl/lib/keccak", "rtl/sha3/pqcha_sha3_padder.sv",
      "rtl/sha3/pqcha_sha3_sponge.sv", "stream_sha3.sv"]
    byte_order = "big64"
    channel.in = { kind = "stream-in", prefix = "in_" }
    channel.out = { kind = "stream-out", prefix = "out_" }
    [function.sha3-256]
    steps = [{ set = { length = "mlen" } }, { pulse = "start" }, { put = "m", to = "in" }, { get = "out", from = "out" }]
    after = [{ reset = 1 }]
    "#;

fn sha3() -> Sandbox {
    let sandbox = workspace();
    sandbox.write("core.toml", SHA3);
    sandbox
}

#[test]
#[ignore = "needs Verilator"]
fn a_hash_core_of_one_length_gets_every_record_check_and_benchmark_in_that_length() {
    let sandbox = sha3();
    sandbox.edit("core.toml", r#"length = "mlen""#, "length = 200");
    sandbox.append("core.toml", r#"only_if = "mlen == 200""#);
    let ran = sandbox.run("kat --core core.toml --random 5 --strict --json").exits(0);
    assert_eq!(ran.counts(), [145, 0, 0]);
    assert_eq!(ran.json()["checks"]["passed"], 12);

    let result = sandbox.run("bench --core core.toml --samples 2 --json").exits(0).json();
    assert_eq!(array(&result["functions"])[0]["message_bytes"], 200);
}

#[test]
#[ignore = "needs Verilator"]
fn a_hash_core_in_another_byte_order_is_told_which() {
    let reversed = "the bytes of each 64-bit word are reversed";
    for (from, to, place) in [
        (r#""big64""#, r#""little""#, "`m` and `out`"),
        (r#"to = "in""#, r#"to = "in", byte_order = "little""#, "`m`"),
        (r#"from = "out""#, r#"from = "out", byte_order = "little""#, "`out`"),
    ] {
        let sandbox = sha3();
        sandbox.edit("core.toml", from, to);
        let ran = sandbox.run("kat --core core.toml --limit 2 --vectors-only").exits(1);
        ran.says(&format!("this PE is right but for byte order: in {place}, {reversed}"));
    }
    let sandbox = sha3();
    sandbox.edit("core.toml", r#"length = "mlen""#, r#"length = "(mlen + 7) / 8 * 8""#);
    let padded = sandbox.run("kat --core core.toml --limit 4 --vectors-only").exits(1);
    assert!(!padded.out.contains("right but for"), "{}", padded.out);
}
