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
