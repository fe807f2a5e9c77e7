//! A failure that comes from the manifest says so first, and one that comes from the core does not.

use super::workspace::{pattern, workspace};
use crate::sandbox::{Ran, Sandbox};

const BLAME: &str = "the manifest is the likely cause";

const SHA3: &str = "rtl/sha3/core.toml";
const KAT_OF_SHA3: &str = "kat --core rtl/sha3 --function sha3-256 --vectors-only --limit 4";

#[track_caller]
fn assert_core_keeps_the_blame(ran: &Ran) {
    assert!(!format!("{}{}", ran.out, ran.err).contains("manifest"), "{}{}", ran.out, ran.err);
}

#[test]
#[ignore = "needs Verilator"]
fn a_register_that_is_never_written_is_named_with_its_value() {
    let sandbox = workspace();
    sandbox.edit(SHA3, r#""mlen", 0x60 = 1 }"#, r#""mlen" }"#);
    let ran = sandbox.run(KAT_OF_SHA3).exits(1).says("the register 0x60, which is never written");
    assert!(!ran.out.contains("is wrong"), "{}", ran.out);
    let result = sandbox.run(&format!("{KAT_OF_SHA3} --json")).exits(1).json();
    let line =
        sandbox.read(SHA3).lines().position(|line| line.starts_with("sha3-256")).unwrap() + 1;
    for index in 0..4 {
        let failure = &result["failures"][index];
        assert_eq!(failure["blame"], "manifest");
        let first = failure["diagnosis"][0].as_str().unwrap();
        assert!(first.starts_with(&format!("{BLAME}: {SHA3}:{line}: ")), "{first}");
        assert!(first.ends_with("`0x60 = 1`"), "{first}");
    }
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_that_is_wrong_keeps_the_blame_even_if_a_register_is_left_out() {
    let sandbox = workspace();
    sandbox.edit("rtl/sha3/pqcha_sha3_pe.sv", "8'h06", "8'h01");
    assert_core_keeps_the_blame(&sandbox.run(KAT_OF_SHA3).exits(1).says("`sha3` is wrong"));

    // SHA3-224 has the mode 0, which needs no write.
    sandbox.edit(SHA3, r#""mlen", 0x60 = 0 }"#, r#""mlen" }"#);
    let ran = sandbox.run(&KAT_OF_SHA3.replace("256", "224")).exits(1).says("`sha3` is wrong");
    assert!(!ran.says("changes with a write to 0x60,").out.contains(BLAME));
}

#[test]
#[ignore = "needs Verilator"]
fn a_pointer_that_is_never_written_is_named_before_its_fault() {
    let sandbox = workspace();
    sandbox.edit("copier.toml", "0x30 = { output = \"b\", bytes = \"n\" }\n", "");
    let call = format!("core run copier.toml copy a={}", hex::encode(pattern(16)));
    let ran = sandbox.run(&call).exits(3).says("takes an address from the register 0x30");
    assert!(ran.err.find(BLAME).unwrap() < ran.err.find("it writes").unwrap(), "{}", ran.err);
}

#[test]
#[ignore = "needs Verilator"]
fn a_core_may_write_its_working_memory() {
    let sandbox = workspace();
    let sources = sandbox.read("copier.toml").split_once("[function").unwrap().0.to_owned();
    let function = r#"[function.sha3-256]
returns = "any"
0x20 = "m"
0x30 = { output = "work", bytes = 16 }
0x40 = "mlen"
0x50 = "out"
"#;
    sandbox.write("work.toml", sources + function);
    let call = |bytes| format!("core run work.toml sha3-256 m={}", hex::encode(pattern(bytes)));
    // The copier is no hash, but all that it does wrong with 16 bytes is to give no digest.
    let ran = sandbox.run(&call(16)).says("left unwritten `out`");
    assert!(!ran.err.contains("`work`"), "{}", ran.err);
    sandbox.run(&call(24)).exits(3).says("`work`, which has 16");
}

#[test]
#[ignore = "needs Verilator"]
fn ap_continue_is_named_first_only_for_a_core_that_goes_on_after_it() {
    let sandbox = workspace();
    let registers = "rtl/lib/axi/pqcha_control_registers.sv";
    let start = "if (strobes[0] && write_data[0] && !busy_q";
    sandbox.edit(registers, start, &format!("{start} && !done_q"));
    let ran = sandbox.run(KAT_OF_SHA3).exits(3).says("deadlock");
    assert!(!ran.out.contains(BLAME), "{}", ran.out);

    sandbox.edit(
        registers,
        start,
        &format!("if (strobes[0] && write_data[4]) done_q <= 1'b0;\n{start}"),
    );
    let ran = sandbox.run(KAT_OF_SHA3).exits(3).says(BLAME);
    let key = ran.out.find("`protocol = \"ap_ctrl_chain\"`").unwrap();
    assert!(key < ran.out.find("deadlock").unwrap(), "{}", ran.out);
}

/// Returns a workspace with `replay.toml`, and with the record that its core knows in `one.rsp`.
///
/// For each item, the core gives the record's shared secret and ciphertext if it has read the record's
/// coins. `strides` are the distances between its items of `ct`, `ss` and `coins`.
fn with_replaying_core(strides: [usize; 3]) -> Sandbox {
    let sandbox = workspace();
    let seed = pattern(96);
    let (d, z, coins) = (&seed[..32], &seed[32..64], &seed[64..]);
    sandbox.write("seed", &seed[..64]);
    sandbox.write("coins", coins);
    sandbox.run("keygen ml-kem-512 --coins seed --pk pk --sk sk").exits(0);
    sandbox.run("encaps ml-kem-512 --pk pk --coins coins --ct ct --ss ss").exits(0);
    let [pk, sk, ct, ss] = ["pk", "sk", "ct", "ss"].map(|name| sandbox.bytes(name));
    let fields =
        [("d", d), ("z", z), ("m", coins), ("pk", &pk), ("sk", &sk), ("ct", &ct), ("ss", &ss)];
    let record = fields.map(|(key, value)| format!("{key} = {}\n", hex::encode(value))).concat();
    let records: String = (0..3).map(|count| format!("count = {count}\n{record}\n")).collect();
    sandbox.write("one.rsp", records);

    let words = [coins, &ss, &ct].concat();
    let word = |bytes: &[u8]| format!("{:08x}\n", u32::from_le_bytes(bytes.try_into().unwrap()));
    sandbox.write("replay.hex", words.chunks(4).map(word).collect::<String>());
    let [ct, ss, coins] = strides;
    sandbox.write(
        "replay.toml",
        format!(
            r#"top = "replay"
sources = ["rtl/lib/include/pqcha_axi.svh", "rtl/lib/axi", "replay.sv"]
parameters = {{ CtStride = {ct}, SsStride = {ss}, CoinsStride = {coins} }}
[scheme.ml-kem-512.encaps]
0x20 = "ct"
0x30 = "ss"
0x40 = "pk"
0x50 = "coins"
0x60 = "count"
"#
        ),
    );
    sandbox
}

const KAT_OF_REPLAY: &str = "kat one.rsp --core replay.toml --vectors-only --batch 3";

#[test]
#[ignore = "needs Verilator"]
fn a_stride_that_another_alignment_gives_is_named() {
    let sandbox = with_replaying_core([768, 128, 128]);
    let remedy = r#"{ name = "count", align = 128 }"#;
    sandbox.run(KAT_OF_REPLAY).exits(3).says(BLAME).says("another stride").says(remedy);
    sandbox.edit("replay.toml", "\"count\"", remedy);
    sandbox.run(KAT_OF_REPLAY).exits(0);
}

#[test]
#[ignore = "needs Verilator"]
fn the_room_of_the_coins_is_named_if_the_stride_leaves_it_out() {
    let sandbox = with_replaying_core([768, 32, 32]);
    sandbox.edit("replay.toml", "\"count\"", r#"{ name = "count", align = 8 }"#);
    let remedy = r#"{ name = "coins", room = 0 }"#;
    let ran = sandbox.run(KAT_OF_REPLAY).exits(1).says(BLAME);
    ran.says("each `coins` of a batch has a `room` of 64 bytes").says(&format!("`{remedy}`\n"));
    sandbox.edit("replay.toml", "\"coins\"", remedy);
    sandbox.run(KAT_OF_REPLAY).exits(0);
}

#[test]
#[ignore = "needs Verilator"]
fn a_stride_that_no_manifest_gives_is_the_fault_of_the_core() {
    let sandbox = with_replaying_core([768, 64, 4]);
    assert_core_keeps_the_blame(&sandbox.run(KAT_OF_REPLAY).exits(1).says("`replay` is wrong"));
}

#[test]
#[ignore = "needs Verilator"]
fn a_manifest_that_can_test_nothing_says_so_with_no_build() {
    let sandbox = workspace();
    for (options, cause) in [
        ("--core copier.toml", "offers copy, for which pqcha has no vectors"),
        ("--core rtl/sha3 --scheme ml-kem-768", "the device offers sha3-224"),
        ("--core rtl/sha3 --function ring", "the device offers sha3-224"),
    ] {
        let mut command = sandbox.command(&format!("kat {options}"));
        let ran = Ran::from(command.env("XDG_CACHE_HOME", sandbox.path("cache")).output().unwrap());
        let ran = ran.exits(2).says(cause);
        assert!(!ran.err.contains("building"), "{}", ran.err);
    }
}
