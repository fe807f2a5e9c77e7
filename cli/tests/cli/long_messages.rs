//! Messages that are streamed, or that stay on the card.

use std::fs::File;
use std::process::Command;

use pqcha_runtime::{Backend, Framing, Request, Scheme};
use pqcha_software::Model;
use sha2::{Digest, Sha256};

use crate::sandbox::{PQCHA, Ran, Sandbox};

/// The DER encoding of 2.16.840.1.101.3.4.2.1, from FIPS 204, Algorithm 4.
const SHA_256: [u8; 11] = [6, 9, 0x60, 0x86, 0x48, 1, 0x65, 3, 4, 2, 1];

/// Runs `script`, in which `$0` is pqcha. One arena keeps glibc from reserving memory for each thread.
fn shell(sandbox: &Sandbox, script: &str) -> Ran {
    let mut command = Command::new("sh");
    command.args(["-ec", script, PQCHA]).current_dir(sandbox.path(""));
    Ran::from(command.env("MALLOC_ARENA_MAX", "1"))
}

/// Returns the model's HashML-DSA-44 signature of `count` zero bytes under the key `sk`, as a line of
/// hex.
fn signature_of_zeros(sandbox: &Sandbox, count: usize) -> String {
    let mut hasher = Sha256::new();
    for _ in 0..count / 1000 {
        hasher.update([0; 1000]);
    }
    let request = Request::Sign {
        sk: sandbox.bytes("sk").into(),
        message: hasher.finalize().to_vec().into(),
        framing: Framing::pre_hash(&[], &SHA_256).unwrap(),
        rnd: None,
    };
    let reply = Model::default().perform(Scheme::MlDsa44, &request).unwrap();
    hex::encode(&reply.field("sm").unwrap()[..2420]) + "\n"
}

#[test]
fn a_pre_hashed_message_may_be_longer_than_the_limit_and_than_memory() {
    let sandbox = Sandbox::new();
    sandbox.run("keygen ml-dsa-44 --pk pk --sk sk").exits(0);
    File::create(sandbox.path("zeros")).unwrap().set_len(270_000_000).unwrap();
    let run = |call: &str| shell(&sandbox, &format!("ulimit -d 30000; {call} --device software"));
    let sign = "$0 sign ml-dsa-44 --sk sk --deterministic --pre-hash SHA2-256";

    let expected = signature_of_zeros(&sandbox, 270_000_000);
    assert_eq!(run(&format!("{sign} zeros")).exits(0).out, expected);
    sandbox.write("signature", expected);
    run("cat zeros | $0 verify ml-dsa-44 --pk pk --signature signature --pre-hash SHA2-256")
        .exits(0);
    assert_eq!(
        run(&format!("yes 00 | head -n 40000000 | {sign} --hex-message")).exits(0).out,
        signature_of_zeros(&sandbox, 40_000_000)
    );
    run("$0 sign ml-dsa-44 --sk sk zeros").exits(2).says("longer than the limit of 268435456");
}

#[test]
#[cfg(target_os = "linux")]
fn the_host_holds_a_message_once_beside_device_memory() {
    const DEVICE_KIB: usize = 1 << 20;
    const MESSAGE_KIB: usize = 40 << 10;
    let limit = format!("ulimit -d {}", DEVICE_KIB + MESSAGE_KIB * 3 / 2);
    for scheme in ["ml-dsa-44", "dilithium2"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("keygen {scheme} --pk pk --sk sk")).exits(0);
        File::create(sandbox.path("zeros")).unwrap().set_len(1024 * MESSAGE_KIB as u64).unwrap();
        let sign = format!("sign {scheme} --sk sk --deterministic --deadline 600");
        let verify = format!("verify {scheme} --pk pk --signature signature --deadline 600");
        let expected = sandbox.run(&format!("{sign} zeros --device software")).exits(0).out;
        sandbox.write("signature", &expected);
        for command in ["$0 CALL zeros", "cat zeros | $0 CALL"] {
            let run =
                |call| shell(&sandbox, &format!("{limit}; {}", command.replace("CALL", call)));
            assert_eq!(run(&sign).exits(0).out, expected);
            run(&verify).exits(0);
        }
    }
}
