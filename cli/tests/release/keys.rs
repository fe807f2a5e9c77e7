//! Keys, ciphertexts and signatures that the release has written, raw and as hex.

use std::fs;

use crate::lab::Lab;

const FORMATS: [&str; 2] = ["raw", "hex"];

/// Asserts that the file `name` equals the stored one of that name and format.
#[track_caller]
fn assert_is_as_stored(lab: &Lab, name: &str, format: &str) {
    let written = fs::read(lab.sandbox.path(name)).unwrap();
    let stored = fs::read(lab.sandbox.path(&format!("keys/{name}.{format}"))).unwrap();
    assert!(written == stored, "{name}.{format} differs");
}

#[test]
fn the_same_coins_give_the_stored_keys() {
    for format in FORMATS {
        let lab = Lab::with(&["keys"]);
        let kem = "ml-kem-512 --coins keys/coins-64 --pk kem-pk --sk kem-sk";
        let dsa = "ml-dsa-44 --coins keys/coins-32 --pk dsa-pk --sk dsa-sk";
        lab.run(&format!("keygen {kem} --format {format}")).exits(0);
        lab.run(&format!("keygen {dsa} --format {format}")).exits(0);
        for name in ["kem-pk", "kem-sk", "dsa-pk", "dsa-sk"] {
            assert_is_as_stored(&lab, name, format);
        }
    }
}

#[test]
fn a_stored_public_key_gives_the_stored_ciphertext_and_secret() {
    for format in FORMATS {
        let lab = Lab::with(&["keys"]);
        let inputs = format!("--pk keys/kem-pk.{format} --coins keys/coins-32");
        lab.run(&format!("encaps ml-kem-512 {inputs} --ct ct --ss ss --format {format}")).exits(0);
        assert_is_as_stored(&lab, "ct", format);
        assert_is_as_stored(&lab, "ss", format);
    }
}

#[test]
fn a_stored_secret_key_and_ciphertext_give_the_stored_secret() {
    let lab = Lab::with(&["keys"]);
    for format in FORMATS {
        let inputs = format!("--sk keys/kem-sk.{format} --ct keys/ct.{format}");
        let ran = lab.run(&format!("decaps ml-kem-512 {inputs}")).exits(0);
        assert_eq!(ran.out, lab.sandbox.read("keys/ss.hex"));
    }
}

#[test]
fn a_stored_secret_key_gives_the_stored_signature() {
    for format in FORMATS {
        let lab = Lab::with(&["keys"]);
        let inputs = format!("keys/message --sk keys/dsa-sk.{format} --coins keys/coins-32");
        let output = format!("--signature signature --format {format}");
        lab.run(&format!("sign ml-dsa-44 {inputs} --context lab {output}")).exits(0);
        assert_is_as_stored(&lab, "signature", format);
    }
}

#[test]
fn a_stored_signature_is_valid_for_its_message_alone() {
    let lab = Lab::with(&["keys"]);
    lab.sandbox.write("other", "Another message.");
    for format in FORMATS {
        let signed = format!("--pk keys/dsa-pk.{format} --signature keys/signature.{format}");
        lab.run(&format!("verify ml-dsa-44 keys/message {signed} --context lab")).exits(0);
        lab.run(&format!("verify ml-dsa-44 other {signed} --context lab")).exits(1);
    }
}
