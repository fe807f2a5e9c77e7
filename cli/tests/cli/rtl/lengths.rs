//! Cores that take only messages of certain lengths, and a hash core in another byte order.

use super::steps::STREAM_SHA3;
use super::workspace::workspace;
use crate::json::array;
use crate::sandbox::Sandbox;

fn sha3() -> Sandbox {
    let sandbox = workspace();
    sandbox.write("core.toml", format!("{STREAM_SHA3}\n"));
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
    assert_eq!(ran.json()["checks"]["passed"], 13);

    let result = sandbox.run("bench --core core.toml --samples 2 --json").exits(0).json();
    assert_eq!(array(&result["functions"])[0]["message_bytes"], 200);

    // The manifest in a zip keeps the limit. It holds only for a PE that tells of the calls it skips.
    sandbox.write("core.toml", format!("id = 9\n{}", sandbox.read("core.toml")));
    sandbox.run("export out --core core.toml").exits(0);
    sandbox.run("core init out/ip/stream_sha3.zip -o pe/core.toml").exits(0);
    assert_eq!(sandbox.run("kat --core pe --strict --json").exits(0).counts(), [145, 0, 0]);
    sandbox.run("core run pe sha3-256 m=00").says("takes a call only if `mlen == 200`");
    sandbox.write(
        "pe.toml",
        "[function.sha3-256]\n0x20 = 'out'\n0x30 = 'm'\n0x40 = 'mlen'\nonly_if = 'mlen == 8'",
    );
    sandbox.run("kat --core pe.toml").exits(2).says("pe.toml:5: with `only_if`, the PE must tell");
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
