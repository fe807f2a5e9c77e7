//! The single calls: `keygen`, `encaps`, `decaps`, `sign` and `verify`.

use std::fs::File;

use std::path::Path;

use pqcha_runtime::{Op, Scheme};
use serde_json::Value;

use crate::json::{array, string};
use crate::libraries::{on_every_library, run_with_library, with_library};
use crate::sandbox::{PQCHA, Ran, Sandbox};

/// Runs pqcha with the file `input` as its standard input.
fn piped(sandbox: &Sandbox, input: &str, arguments: &str) -> Ran {
    Ran::from(sandbox.command(arguments).stdin(File::open(sandbox.path(input)).unwrap()))
}

/// The values of record 0 of an official set.
struct OfficialRecord {
    trace: Value,
}

impl OfficialRecord {
    fn of(scheme: &str) -> Self {
        Self { trace: Sandbox::new().run(&format!("trace --scheme {scheme}")).json() }
    }

    /// Returns the value `name` of the operation `op`, as a line of hex.
    fn value(&self, op: &str, name: &str) -> String {
        let call = array(&self.trace["calls"]).iter().find(|call| call["op"] == op).unwrap();
        format!("{}\n", string(&call["values"][name]))
    }
}

/// Encapsulates on the model and decapsulates on the card, with the keys `pk` and `sk`.
fn exchange_a_secret(sandbox: &Sandbox, scheme: Scheme, format: &str) {
    let encaps = format!("encaps {scheme} --pk pk --ct ct {format} --device software");
    let sent = sandbox.run(&encaps).exits(0).out;
    let received = piped(sandbox, "ct", &format!("decaps {scheme} --sk sk")).exits(0).out;
    assert_eq!(received, sent);
    assert_eq!(sent.len(), 2 * 32 + 1);
}

/// Signs on the card and verifies on the model, with the keys `pk` and `sk`.
fn sign_and_verify(sandbox: &Sandbox, scheme: Scheme) {
    sandbox.write("message", "text\n");
    let signature = piped(sandbox, "message", &format!("sign {scheme} --sk sk")).exits(0).out;
    sandbox.write("signature", signature);
    let verify = format!("verify {scheme} --pk pk --signature signature --device software");
    let same_message = sandbox.run(&format!("{verify} message")).exits(0);
    assert!(same_message.out.starts_with("valid signature"));
    let other_message = sandbox.run(&format!("{verify} pk")).exits(1);
    assert!(other_message.out.starts_with("invalid signature"));
}

#[test]
fn what_one_command_writes_the_next_reads_on_any_device() {
    let formats_in_turn = ["", "--format hex"].into_iter().cycle();
    for (&scheme, format) in Scheme::ALL.iter().zip(formats_in_turn) {
        let sandbox = Sandbox::new();
        let keygen = format!("keygen {scheme} --pk pk --sk sk {format}");
        sandbox.run(&keygen).exits(0).says("keygen on virtual");
        if scheme.has(Op::Encaps) {
            exchange_a_secret(&sandbox, scheme, format);
        } else {
            sign_and_verify(&sandbox, scheme);
        }
    }
}

#[test]
fn given_randomness_gives_the_published_values() {
    let sandbox = Sandbox::new();
    let record = OfficialRecord::of("ml-kem-768");
    sandbox.write("seed", record.value("keygen", "coins"));
    sandbox.write("m", hex::decode(record.value("encaps", "buf").trim()).unwrap());
    let keygen = sandbox.run("keygen ml-kem-768 --coins seed --sk sk --pk - --format hex");
    assert!(keygen.exits(0).out.starts_with("a8e651a1"));
    sandbox.write("pk", record.value("keygen", "pk"));
    let encaps = sandbox.run("encaps ml-kem-768 --pk pk --ct ct --coins m");
    assert!(encaps.exits(0).out.starts_with("ac865f83"));

    let record = OfficialRecord::of("ml-dsa-44");
    sandbox.write("key", record.value("keygen", "sk"));
    sandbox.write("message", record.value("sign", "m"));
    let sign = sandbox.run("sign ml-dsa-44 --sk key message --hex-message --deterministic");
    assert!(sign.exits(0).out.starts_with("237c7b88"));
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
    assert_eq!(sandbox.mode("sk"), 0o600);
    assert_eq!(sandbox.mode("ss"), 0o600);

    let before = ["pk", "sk"].map(|name| sandbox.bytes(name));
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
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Ran::from(sandbox.command("keygen kyber512 --pk new --sk -").stdout(writer))
        .exits(2)
        .says("Broken pipe");
    sandbox.run("keygen kyber512 --pk nowhere/pk --sk new").exits(2).says("cannot be written");
    sandbox.run("keygen kyber512 --pk new --sk ./new").exits(2).says("two outputs");
    sandbox.run("decaps kyber512 --sk sk --ct ct --ss sk").exits(2).says("is an input of this run");
    assert_eq!(["pk", "sk"].map(|name| sandbox.bytes(name)), before);
    assert_eq!(sandbox.list(), ["ct", "link", "pk", "sk", "ss"]);
}

#[test]
fn a_file_that_the_shell_made_for_a_secret_becomes_private() {
    let sandbox = Sandbox::new();
    let file = File::create(sandbox.path("sk")).unwrap();
    Ran::from(sandbox.command("keygen kyber512 --pk pk --sk -").stdout(file)).exits(0);
    assert_eq!(sandbox.mode("sk"), 0o600);
    assert_eq!(sandbox.read("sk").len(), 2 * 1632 + 1);
}

#[test]
fn hex_is_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let record = OfficialRecord::of("kyber512");
    sandbox.write("sk", record.value("decaps", "sk"));
    let ct = record.value("decaps", "ct");
    let mut wrapped = String::new();
    for line in ct.as_bytes().chunks(60) {
        wrapped += &format!("  {}\r\n", String::from_utf8_lossy(line));
    }
    let upper_case = wrapped.to_uppercase().into_bytes();
    let prefixed = format!("\u{feff}0x{}", ct.trim()).into_bytes();
    let utf_16 = format!("\u{feff}{wrapped}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [upper_case, prefixed, utf_16] {
        sandbox.write("ct", saved);
        let decaps = sandbox.run("decaps kyber512 --sk sk --ct ct").exits(0);
        assert_eq!(decaps.out, record.value("decaps", "ss"));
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
        let arguments = format!("exec --pe ml-dsa-87 -- PQCHA {call} --device tapasco");
        run_with_library(&sandbox, library, &arguments)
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

    let pipeline = "$0 sign ml-dsa-87 --sk sk pk --device tapasco | \
                    $0 verify ml-dsa-87 --pk pk pk --signature - --device tapasco";
    Ran::from(with_library(&sandbox, library, "exec -- sh -c").args([pipeline, PQCHA])).exits(0);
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
