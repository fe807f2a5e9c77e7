//! An ML-KEM-768 key exchange whose ciphertext is signed with ML-DSA-65, all on the virtual card.

use pqcha_devices::{DeviceName, Target};
use pqcha_runtime::{Dsa, Framing, Kem, ML_DSA_65, ML_KEM_768, Options, Secret};

/// Draws `N` random bytes on the host, since no PE has a random source.
fn random<const N: usize>() -> Result<Secret<N>, String> {
    Secret::try_fill(getrandom::fill).map_err(|error| error.to_string())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let target = Target::open(DeviceName::Virtual, Options::default())?;
    let kem = ML_KEM_768.on(target.backend());
    let dsa = ML_DSA_65.on(target.backend());
    let framing = Framing::pure(b"key exchange example")?;

    // The receiver has the key pair of the KEM, and the sender that of the signature.
    let (encapsulation_key, decapsulation_key) = kem.generate_keys(&random()?)?;
    let (verifying_key, signing_key) = dsa.generate_keys(&random()?)?;

    // The sender makes a secret for the receiver, and signs its ciphertext.
    let (ciphertext, sender_secret) = kem.encapsulate(&encapsulation_key, &random()?)?;
    let signature = dsa.sign(&signing_key, &ciphertext, &framing, Some(&random()?))?;

    // The receiver checks the signature, and recovers the secret.
    dsa.verify(&verifying_key, &ciphertext, &framing, &signature)?;
    let receiver_secret = kem.decapsulate(&decapsulation_key, &ciphertext)?;
    assert_eq!(sender_secret, receiver_secret);

    println!("both sides hold {receiver_secret:?}, computed on `{}`", target.name());
    Ok(())
}
