//! `keygen`, `encaps`, `decaps`, `sign` and `verify`.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use pqcha_runtime::{Family, Scheme};
use serde_json::Value;

use crate::libraries::{on_every_library, with_library};
use crate::sandbox::{Ran, Sandbox};

fn mode(sandbox: &Sandbox, name: &str) -> u32 {
    fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777
}

fn piped(sandbox: &Sandbox, input: &str, arguments: &str) -> Ran {
    Ran::from(sandbox.command(arguments).stdin(File::open(sandbox.path(input)).unwrap()))
}

/// The values of record 0 of an official set, by operation.
fn official(sandbox: &Sandbox, scheme: &str) -> impl Fn(usize, &str) -> String + use<> {
    let trace: Value = sandbox.run(&format!("trace --scheme {scheme}")).json();
    move |call, name| trace["calls"][call]["values"][name].as_str().unwrap().to_owned() + "\n"
}

#[test]
fn what_one_command_writes_the_next_reads_on_any_device() {
    for (scheme, format) in Scheme::ALL.iter().zip(["", "--format hex"].into_iter().cycle()) {
        let sandbox = Sandbox::new();
        sandbox
            .run(&format!("keygen {scheme} --pk pk --sk sk {format}"))
            .exits(0)
            .says("keygen on virtual");
        if scheme.family() == Family::Kem {
            let sent = sandbox
                .run(&format!("encaps {scheme} --pk pk --ct ct {format} --device software"))
                .exits(0)
                .out;
            assert_eq!(
                (piped(&sandbox, "ct", &format!("decaps {scheme} --sk sk")).exits(0).out, 65),
                (sent.clone(), sent.len())
            );
        } else {
            sandbox.write("message", "text\n");
            sandbox.write(
                "signature",
                piped(&sandbox, "message", &format!("sign {scheme} --sk sk")).exits(0).out,
            );
            let verify = format!("verify {scheme} --pk pk --signature signature --device software");
            assert!(
                sandbox
                    .run(&format!("{verify} message"))
                    .exits(0)
                    .out
                    .starts_with("valid signature")
            );
            assert!(
                sandbox.run(&format!("{verify} pk")).exits(1).out.starts_with("invalid signature")
            );
        }
    }
}

#[test]
fn given_randomness_gives_the_published_values() {
    let sandbox = Sandbox::new();
    let value = official(&sandbox, "ml-kem-768");
    sandbox.write("seed", value(0, "coins"));
    sandbox.write("m", hex::decode(value(1, "buf").trim()).unwrap());
    assert!(
        sandbox
            .run("keygen ml-kem-768 --coins seed --sk sk --pk - --format hex")
            .exits(0)
            .out
            .starts_with("a8e651a1")
    );
    sandbox.write("pk", value(0, "pk"));
    assert!(
        sandbox
            .run("encaps ml-kem-768 --pk pk --ct ct --coins m")
            .exits(0)
            .out
            .starts_with("ac865f83")
    );

    let value = official(&sandbox, "ml-dsa-44");
    sandbox.write("key", value(0, "sk"));
    sandbox.write("message", value(1, "m"));
    assert!(
        sandbox
            .run("sign ml-dsa-44 --sk key message --hex-message --deterministic")
            .exits(0)
            .out
            .starts_with("237c7b88")
    );
}

#[test]
fn randomness_is_fresh_unless_it_is_given() {
    let sandbox = Sandbox::new();
    let keygen = |name| sandbox.run(&format!("keygen ml-dsa-44 --pk - --sk {name}")).exits(0).out;
    assert_ne!(keygen("a"), keygen("b"));
    let sign =
        |options| sandbox.run(&format!("sign ml-dsa-44 --sk a /dev/null {options}")).exits(0).out;
    sandbox.write("zeros", [0; 32]);
    assert_ne!(sign(""), sign(""));
    assert_eq!(sign("--deterministic"), sign("--coins zeros"));
}

#[test]
fn a_signature_holds_only_under_its_context_and_pre_hash() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen ml-dsa-65 --pk pk --sk sk").exits(0);
    sandbox
        .run("sign ml-dsa-65 --sk sk pk --signature signature --context ab --pre-hash sha2-512")
        .exits(0);
    for (options, code) in [
        ("--context-hex 6162 --pre-hash SHA2-512", 0),
        ("--context ab", 1),
        ("--pre-hash SHA2-512", 1),
    ] {
        sandbox
            .run(&format!("verify ml-dsa-65 --pk pk pk --signature signature {options}"))
            .exits(code);
    }
}

#[test]
fn secrets_are_private_and_a_secret_key_replaces_no_file() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen kyber512 --pk pk --sk sk").exits(0);
    sandbox.write("ss", "");
    sandbox.run("encaps kyber512 --pk pk --ct ct --ss ss").exits(0);
    assert_eq!((mode(&sandbox, "sk"), mode(&sandbox, "ss")), (0o600, 0o600));

    let before = ["pk", "sk"].map(|name| fs::read(sandbox.path(name)).unwrap());
    std::os::unix::fs::symlink("elsewhere", sandbox.path("link")).unwrap();
    for (pk, sk) in [("new", "sk"), ("new", "link"), ("pk", "new")] {
        sandbox.run(&format!("keygen kyber512 --pk {pk} --sk {sk}")).exits(2).says("--force");
    }
    for outputs in ["--ct ct --ss sk", "--ct sk"] {
        sandbox
            .run(&format!("encaps kyber512 --pk pk {outputs}"))
            .exits(2)
            .says("sk: exists, and is not");
    }
    sandbox.run("keygen kyber512 --pk /dev/full --sk new").exits(2).says("No space left");
    let (gone, writer) = std::io::pipe().unwrap();
    drop(gone);
    Ran::from(sandbox.command("keygen kyber512 --pk new --sk -").stdout(writer))
        .exits(2)
        .says("Broken pipe");
    sandbox.run("keygen kyber512 --pk nowhere/pk --sk new").exits(2).says("cannot be written");
    sandbox.run("keygen kyber512 --pk new --sk ./new").exits(2).says("two outputs");
    sandbox.run("decaps kyber512 --sk sk --ct ct --ss sk").exits(2).says("is an input of this run");
    assert_eq!(["pk", "sk"].map(|name| fs::read(sandbox.path(name)).unwrap()), before);
    assert_eq!(sandbox.list(), ["ct", "link", "pk", "sk", "ss"]);
}

#[test]
fn a_file_that_the_shell_made_for_a_secret_becomes_private() {
    let sandbox = Sandbox::new();
    Ran::from(
        sandbox
            .command("keygen kyber512 --pk pk --sk -")
            .stdout(File::create(sandbox.path("sk")).unwrap()),
    )
    .exits(0);
    assert_eq!((mode(&sandbox, "sk"), sandbox.read("sk").len()), (0o600, 2 * 1632 + 1));
}

#[test]
fn hex_is_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let value = official(&sandbox, "kyber512");
    sandbox.write("sk", value(2, "sk"));
    let ct = value(2, "ct");
    let wrapped: String = ct
        .as_bytes()
        .chunks(60)
        .map(|line| format!("  {}\r\n", String::from_utf8_lossy(line)))
        .collect();
    let utf_16 = format!("\u{feff}{wrapped}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [wrapped.to_uppercase().into(), format!("\u{feff}0x{}", ct.trim()).into(), utf_16]
        as [Vec<u8>; 3]
    {
        sandbox.write("ct", saved);
        assert_eq!(sandbox.run("decaps kyber512 --sk sk --ct ct").exits(0).out, value(2, "ss"));
    }
}

#[test]
fn a_wrong_input_names_its_file_and_cause() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen ml-kem-512 --pk pk --sk sk").exits(0);
    for (content, code, cause) in [
        (vec![], 2, "key: is empty; the public key of ml-kem-512 has 800 bytes"),
        (vec![0xF0; 1184], 2, "key: has 1184 bytes; the public key of ml-kem-512 has 800"),
        (vec![b'a'; 800], 2, "key: holds 400 bytes as hex; the public key of ml-kem-512 has 800"),
        (b"00\n0g".to_vec(), 2, "key:2: is not hex: byte 1 has 'g'"),
        (vec![0xFF; 800], 1, "ml-kem-512 encaps on virtual: the key is refused"),
    ] {
        sandbox.write("key", content);
        sandbox.run("encaps ml-kem-512 --pk key --ct ct").exits(code).says(cause);
    }
    sandbox
        .run("encaps ml-kem-512 --pk /dev/zero --ct ct")
        .exits(2)
        .says("is longer than the limit");
    sandbox.run("encaps ml-kem-512 --pk pk --ct -").exits(2).says("two outputs");
    piped(&sandbox, "sk", "decaps ml-kem-512 --sk -")
        .exits(2)
        .says("standard input can give only one");
    sandbox
        .run("sign ml-kem-512 --sk sk")
        .exits(2)
        .says("ml-kem-512 has only keygen, encaps and decaps");
    sandbox.run("keygen dilithium2 --pk - --sk d").exits(0);
    sandbox
        .run("sign dilithium2 --sk d pk --context c")
        .exits(2)
        .says("dilithium2 has no contexts");
    assert_eq!(sandbox.list(), ["d", "key", "pk", "sk"]);
}

fn single_calls_run_on_a_card(library: &Path) {
    let sandbox = Sandbox::new();
    let on_card = |call: &str| {
        Ran::from(&mut with_library(
            &sandbox,
            library,
            &format!("exec --pe ml-dsa-87 -- PQCHA {call} --device tapasco"),
        ))
    };
    sandbox.write("message", vec![7; 1_000_000]);
    on_card("keygen ml-dsa-87 --pk pk --sk sk").exits(0).says("on tapasco");
    on_card("sign ml-dsa-87 --sk sk message --signature signature").exits(0);
    sandbox
        .run("verify ml-dsa-87 --pk pk message --signature signature --device software")
        .exits(0);
    on_card("verify ml-dsa-87 --pk pk sk --signature signature").exits(1);
    on_card("keygen kyber512 --pk a --sk b")
        .exits(3)
        .says("no PE `kyber2_keygen`")
        .says("load a bitstream");

    let pipeline = "$0 sign ml-dsa-87 --sk sk pk --device tapasco | $0 verify ml-dsa-87 --pk pk pk --signature - --device tapasco";
    Ran::from(
        with_library(&sandbox, library, "exec -- sh -c")
            .args([pipeline, env!("CARGO_BIN_EXE_pqcha")]),
    )
    .exits(0);
}

on_every_library!(single_calls_run_on_a_card);

/// FIPS 204, 5.4 and Table 1: ML-DSA-65 has 192 bits of collision strength.
#[test]
fn a_pre_hash_that_is_too_weak_for_the_parameter_set_gets_a_note() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen ml-dsa-65 --pk pk --sk sk").exits(0);
    let sign = |hash: &str| sandbox.run(&format!("sign ml-dsa-65 --sk sk pk --pre-hash {hash}"));
    sign("SHA2-256").exits(0).says("SHA2-256 has 128 bits").says("asks for 192");
    sign("SHAKE-128").exits(0).says("SHAKE-128 has 128 bits");
    assert!(!sign("SHA3-384").exits(0).err.contains("collision"));
}
