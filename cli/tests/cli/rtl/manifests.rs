//! Manifests, as far as no Verilator is needed.

use crate::libraries::{DOUBLE, run_with_library};
use crate::sandbox::{Ran, Sandbox};

const GOOD: &str = "id = 77\ntop = \"t\"\nsources = [\"t.v\"]\n[scheme.kyber512.encaps]\n\
                    0x20 = \"ct\"\n0x30 = \"ss\"\n0x40 = \"pk\"\n0x50 = \"coins\"\n";

#[test]
fn a_mistake_gets_its_line_and_cause() {
    let sandbox = Sandbox::new();
    let changed = |from, to| GOOD.replace(from, to);
    let above = |line| format!("{line}\n{GOOD}");
    let below = |line| format!("{GOOD}{line}\n");
    for (text, place, cause) in [
        (above("source = []"), ":1:", "did you mean `sources`?"),
        (above("schema = 2"), ":1:", "schema 2 is unknown"),
        (above("byte_order = 'big'"), ":1:", "\"big16\" to \"big512\""),
        (above("protocol = 'xrt'"), ":1:", "ap_ctrl_chain"),
        (above("return = 0x20"), ":6:", "0x20 is used twice"),
        (changed("\"t\"", "\"--exe\""), ":2:", "is no name"),
        (changed("kyber512", "kyber513"), ":4:", "kyber513"),
        (changed("encaps", "sign"), ":4:", "has keygen, encaps, decaps, and no `sign`"),
        (changed("\"pk\"", "\"pkk\""), ":7:", "did you mean `pk`?"),
        (changed("\"pk\"", "\"ct\""), ":7:", "`ct` is in two registers"),
        (changed("0x40 = \"pk\"\n", ""), ":4:", "needs a register for `pk`"),
        (changed("0x40 = \"pk\"", "pk = 0x40"), ":7:", "the register stands left of the `=`"),
        (changed("0x40", "0x42"), ":7:", "no multiple of 4"),
        (changed("0x40", "0x08"), ":7:", "control registers"),
        (changed("0x40", "48"), ":7:", "0x30 is used twice"),
        (changed("\"pk\"", "{ input = 'pk', bytes = 5 }"), ":7:", "give only the name"),
        (below("0x60 = { constant = 1, bits = 64 }\n0x64 = 2"), ":9:", "cannot have 64 bits"),
        (below("0x60 = 1.5"), ":9:", "a whole number"),
        (below("returns = { 1 = 'refused' }"), ":9:", "`returns` is"),
        (below("[function.f]\n0x20 = { input = 'a' }"), ":10:", "needs its size"),
        (below("[function.f]\n0x20 = { input = 'a', byte = 1 }"), ":10:", "unknown key `byte`"),
        (below("[function.f]\n0x20 = { input = 'a', bytes = 'n' }"), ":10:", "the size needs `n`"),
        (below("[function.f]\n0x20 = { name = 'n', bytes = 4 }"), ":10:", "`n` is a number"),
        (
            below("[function.shake128]\n0x20 = 'out'\n0x30 = 'm'\n0x40 = 'mlen'"),
            ":9:",
            "register for `outlen`",
        ),
        ("top = 't'".into(), ": ", "describes no function"),
    ] {
        sandbox.write("m.toml", text);
        sandbox.run("kat --core m.toml").exits(2).says(&format!("m.toml{place}")).says(cause);
    }
    sandbox.write("m.toml", GOOD);
    sandbox
        .run("kat --core m.toml --core m.toml")
        .exits(2)
        .says("m.toml:4: kyber512.encaps is also in");
    sandbox.run("kat --core m.toml --device virtual").exits(2).says("cannot run a core");
    sandbox.run("kat --core .").exits(2).says("pqcha core init");
    sandbox.run("kat --stalls 1").exits(2).says("need the device `rtl`");
}

#[test]
fn a_mistake_in_a_call_is_found_before_the_build() {
    let sandbox = Sandbox::new();
    for (call, cause) in [
        ("sha3-255", "it has sha3-224,"),
        ("shake128 m=00", "give outlen=NUMBER"),
        ("SHA3_256", "give m=HEX or m=@FILE"),
        ("sha3-256 m=abc", "`m` is no hex"),
        ("sha3-256 m=@lost", "lost: cannot be read"),
        ("sha3-256 m=00 outlen=1", "no argument `outlen`"),
        ("sha3-256 m=00 out=00", "out=@FILE"),
    ] {
        Ran::from(sandbox.command(&format!("core run sha3 {call}")).env("PATH", ""))
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_missing_or_old_verilator_says_how_to_get_one() {
    let sandbox = Sandbox::new();
    let run = || Ran::from(sandbox.command("kat --device rtl").env("PATH", sandbox.path("")));
    run().exits(3).says("none on the PATH").says("conda-forge");
    sandbox.write_script("verilator", "echo Verilator 5.006 2023-01-22");
    run().exits(3).says("5.006").says("or later").says("conda-forge");
}

#[test]
fn the_same_manifest_serves_a_card_if_it_follows_tapascos_map() {
    let sandbox = Sandbox::new();
    let run = |text: String, command: &str| {
        sandbox.write("m.toml", text);
        let arguments = format!(
            "exec --pe kyber2_enc@77 -- PQCHA {command} --core m.toml --device tapasco --json"
        );
        run_with_library(&sandbox, &DOUBLE, &arguments)
    };
    assert_eq!(run(format!("{GOOD}0x80 = 5"), "kat --limit 5").exits(0).counts(), [5, 0, 0]);
    assert_eq!(run(GOOD.into(), "bench --samples 3").exits(0).json()["results"][0]["pe"], "t");
    run(format!("byte_order = 'big32'\n{GOOD}"), "kat --limit 5").exits(1);
    for (text, words) in [
        (GOOD.replace("0x50", "0x4c"), "m.toml:4: kyber512.encaps has `buf` at 0x4c"),
        (
            format!("protocol = 'ap_ctrl_chain'\n{GOOD}"),
            "m.toml:1: libtapasco never writes ap_continue",
        ),
        (
            format!("return = 0x18\n{GOOD}"),
            "m.toml:1: libtapasco reads the return value only at 0x10",
        ),
        (GOOD.replace("id = 77\n", ""), "add `id = N`"),
    ] {
        run(text, "kat").exits(2).says(words);
    }
}
