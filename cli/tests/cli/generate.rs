//! `pqcha generate`.

use sha2::{Digest, Sha256};

use crate::sandbox::Sandbox;

#[test]
fn the_standard_entropy_gives_the_published_file() {
    let sandbox = Sandbox::new();
    sandbox.run("generate Kyber_768 -o out.rsp").exits(0);
    // From cloudflare/circl, kem/kyber/kat_test.go.
    let published = "a1e122cad3c24bc51622e4c242d8b8acbcd3f618fee4220400605ca8f9ea02c2";
    assert_eq!(hex::encode(Sha256::digest(sandbox.read("out.rsp"))), published);
    assert_eq!(sandbox.list(), ["out.rsp"]);
}

#[test]
fn a_shorter_file_is_the_start_of_a_longer_one() {
    let sandbox = Sandbox::new();
    let short = sandbox.generate("ml-dsa-44 --count 51");
    assert_eq!(short.matches("count = ").count(), 51);
    assert!(sandbox.generate("ml-dsa-44 --count 52").starts_with(&short));
}

#[test]
fn settings_that_give_no_file_exit_2_and_write_nothing() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("kyber", "is not one of kyber512, kyber768"),
        ("kyber512 --entropy 00ff", "expected 48 bytes (96 hex digits), found 2"),
        ("kyber512 --entropy xy", "not hex"),
        ("kyber512 --count 0", "at least one record"),
        ("kyber512 --hedged", "cannot be hedged"),
        ("dilithium2 --count 999999", "pass the limit"),
    ] {
        sandbox.run(&format!("generate {arguments} -o out.rsp")).exits(2).says(cause);
    }
    sandbox
        .run("generate kyber512 -o missing/out.rsp")
        .exits(2)
        .says("missing/out.rsp: cannot be written");
    assert!(sandbox.list().is_empty());
}

#[test]
fn kat_replays_the_checks_under_the_numbers_that_it_gives_them_itself() {
    let sandbox = Sandbox::new();
    sandbox.run("generate kyber512 --checks --seed 4 -o checks.txt").exits(0);
    let replay = sandbox.run("kat checks.txt --vectors-only --json").exits(0);
    assert_eq!(replay.json()["suites"][0]["format"], "checks of pqcha");

    let from_file = sandbox.run("trace checks.txt --record 100").exits(0).json();
    let own = sandbox.run("trace --scheme kyber512 --check 100 --seed 4").exits(0).json();
    assert_eq!(from_file["calls"], own["calls"]);
    sandbox
        .run("kat checks.txt --vectors-only --limit 1 -o answers")
        .exits(0)
        .says("no answers are written");
}

#[test]
fn the_hex_files_hold_the_values_of_the_text_file() {
    let sandbox = Sandbox::new();
    let text = sandbox.generate("dilithium2 --checks");
    sandbox.run("generate dilithium2 --checks --format hex -o mem").exits(0);
    let words = |name: &str| -> Vec<String> {
        let file = sandbox.read(&format!("mem/{name}.hex"));
        file.lines().skip(1).map(|line| line.split(' ').next().unwrap().to_owned()).collect()
    };
    let calls: Vec<_> = text.split("\n\n").filter(|call| call.contains("op = verify")).collect();
    let field = |call: &str, key: &str| {
        call.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default().to_owned()
    };
    for key in ["pk", "sm", "m"] {
        let values: String = calls.iter().map(|call| field(call, &format!("{key} = "))).collect();
        assert!(words(&format!("verify_{key}")).concat() == values, "{key}");
    }
    let lengths = calls.iter().map(|call| format!("{:08x}", field(call, "sm = ").len() / 2));
    assert_eq!(words("verify_sm_length"), lengths.collect::<Vec<_>>());
    let refusals =
        calls.iter().map(|call| u8::from(field(call, "result = ") != "done").to_string());
    assert_eq!(words("verify_refused"), refusals.collect::<Vec<_>>());
    assert!(sandbox.read("mem/checks.svh").contains(&format!("VERIFY_CALLS = {};", calls.len())));
}

#[test]
fn hex_files_of_another_scheme_are_removed_unless_they_were_renamed() {
    let sandbox = Sandbox::new();
    sandbox.run("generate kyber512 --checks --format hex -o mem").exits(0);
    sandbox.write("mem/kept.hex", sandbox.read("mem/decaps_ss.hex"));
    sandbox.run("generate dilithium2 --checks --format hex -o mem").exits(0);
    assert!(sandbox.path("mem/kept.hex").exists());
    assert!(!sandbox.path("mem/decaps_ss.hex").exists());
}

#[test]
fn options_that_do_not_go_with_the_checks_exit_2_and_write_nothing() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("kyber512 --checks --count 3 -o out", "cannot be used with"),
        ("kyber512 --thorough -o out", "--checks"),
        ("kyber512 --checks --format hex", "name a folder with -o"),
        ("aes-256-gcm --checks -o out", "--checks needs a scheme"),
    ] {
        sandbox.run(&format!("generate {arguments}")).exits(2).says(cause);
    }
    assert!(sandbox.list().is_empty());
}
