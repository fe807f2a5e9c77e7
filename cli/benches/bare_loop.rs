//! Holds the software figures of `pqcha bench` against bare loops over the same crates.

use std::error::Error;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use aws_lc_rs::{kem, signature};
use pqcha_results::{Cell, Column, Table};
use serde_json::Value;

/// Nanoseconds a call: the median of seven loops of 1,000 calls.
fn bare<T>(mut call: impl FnMut(u64) -> T) -> f64 {
    let mut loops = [0u64, 1, 2, 3, 4, 5, 6].map(|round| {
        let began = Instant::now();
        (0..1000).for_each(|index| drop(black_box(call(1000 * round + index))));
        began.elapsed().as_nanos() as f64 / 1000.0
    });
    loops.sort_by(f64::total_cmp);
    loops[3]
}

/// Makes a table with no rows. Its columns are so wide that tables below each other line up.
fn table() -> Table {
    let names = ["library", "scheme", "call"].map(|head| Column::left(head).width(11));
    let figures = ["bench", "bare loop", "ratio"].map(|head| Column::right(head).width(9));
    Table::new(names.into_iter().chain(figures))
}

/// Prints a library's three figures for `scheme` beside those of `bare`, and gives their ratios.
///
/// The two sides take three turns each, and the lowest counts: a busy host only adds time.
fn compare(
    (scheme, library): (&str, &str),
    bare: impl Fn() -> [f64; 3],
) -> Result<Vec<f64>, Box<dyn Error>> {
    let mut rows = [(); 3].map(|()| (String::new(), f64::MAX, f64::MAX));
    for _ in 0..3 {
        let output = Command::new(env!("CARGO_BIN_EXE_pqcha"))
            .args(["bench", "--json", "--scheme", scheme])
            .output()?;
        let report: Value = serde_json::from_slice(&output.stdout)?;
        for (index, (row, bare)) in rows.iter_mut().zip(bare()).enumerate() {
            let result = &report["results"][index];
            let mut baselines = result["baselines"].as_array().into_iter().flatten();
            let ours =
                baselines.find(|b| b["library"] == library).and_then(|b| b["ns"]["value"].as_f64());
            let op = result["op"].as_str().unwrap_or_default().to_owned();
            *row = (op, row.1.min(ours.ok_or("no figure")?), row.2.min(bare));
        }
    }
    let mut table = table();
    for (op, ours, bare) in &rows {
        table.push([
            Cell::text(library),
            Cell::text(scheme),
            Cell::text(op),
            Cell::decimals(ours / 1e3, 2),
            Cell::decimals(bare / 1e3, 2),
            Cell::decimals(ours / bare, 3),
        ]);
    }
    println!("{}", table.lines_without_heads().join("\n"));
    Ok(rows.map(|(_, ours, bare)| ours / bare).into())
}

macro_rules! kem {
    ($scheme:literal, $set:path) => {{
        use $set as set;
        let (pk, sk) = set::keypair();
        let ct = set::encapsulate(&pk).1;
        compare(($scheme, "PQClean"), || {
            [
                bare(|_| set::keypair()),
                bare(|_| set::encapsulate(&pk)),
                bare(|_| set::decapsulate(&ct, &sk)),
            ]
        })?
    }};
}

macro_rules! dsa {
    ($scheme:literal, $set:path) => {{
        use $set as set;
        let (pk, sk) = set::keypair();
        let sm = set::sign(b"message", &sk);
        let sign = |index: u64| set::sign(&index.to_le_bytes(), &sk);
        compare(($scheme, "PQClean"), || {
            [bare(|_| set::keypair()), bare(sign), bare(|_| set::open(&sm, &pk))]
        })?
    }};
}

fn aws_kem(scheme: &str, set: &'static kem::Algorithm) -> Result<Vec<f64>, Box<dyn Error>> {
    let sk = kem::DecapsulationKey::generate(set)?;
    let pk = sk.encapsulation_key()?;
    let ct = pk.encapsulate()?.0;
    let keygen = |_| kem::DecapsulationKey::generate(set);
    compare((scheme, "AWS-LC"), || {
        [bare(keygen), bare(|_| pk.encapsulate()), bare(|_| sk.decapsulate(ct.as_ref().into()))]
    })
}

fn aws_dsa(
    scheme: &str,
    set: &'static signature::PqdsaSigningAlgorithm,
) -> Result<Vec<f64>, Box<dyn Error>> {
    let pair = signature::PqdsaKeyPair::generate(set)?;
    let pk = signature::ParsedPublicKey::new(
        set.verification_algorithm(),
        signature::KeyPair::public_key(&pair),
    )?;
    let mut signed = vec![0; set.signature_len()];
    pair.sign(b"message", &mut signed)?;
    let (keygen, sign) = (
        |_| signature::PqdsaKeyPair::generate(set),
        |index: u64| pair.sign(&index.to_le_bytes(), &mut signed.clone()),
    );
    compare((scheme, "AWS-LC"), || {
        [bare(keygen), bare(sign), bare(|_| pk.verify_sig(b"message", &signed))]
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("measured, us\n{}", table());
    let mut ratios = [
        kem!("kyber512", pqcrypto_kyber::kyber512),
        kem!("kyber768", pqcrypto_kyber::kyber768),
        kem!("kyber1024", pqcrypto_kyber::kyber1024),
        dsa!("dilithium2", pqcrypto_dilithium::dilithium2),
        dsa!("dilithium3", pqcrypto_dilithium::dilithium3),
        dsa!("dilithium5", pqcrypto_dilithium::dilithium5),
        kem!("ml-kem-512", pqcrypto_mlkem::mlkem512),
        kem!("ml-kem-768", pqcrypto_mlkem::mlkem768),
        kem!("ml-kem-1024", pqcrypto_mlkem::mlkem1024),
        dsa!("ml-dsa-44", pqcrypto_mldsa::mldsa44),
        dsa!("ml-dsa-65", pqcrypto_mldsa::mldsa65),
        dsa!("ml-dsa-87", pqcrypto_mldsa::mldsa87),
        aws_kem("ml-kem-512", &kem::ML_KEM_512)?,
        aws_kem("ml-kem-768", &kem::ML_KEM_768)?,
        aws_kem("ml-kem-1024", &kem::ML_KEM_1024)?,
        aws_dsa("ml-dsa-44", &signature::ML_DSA_44_SIGNING)?,
        aws_dsa("ml-dsa-65", &signature::ML_DSA_65_SIGNING)?,
        aws_dsa("ml-dsa-87", &signature::ML_DSA_87_SIGNING)?,
    ]
    .concat();
    ratios.sort_by(f64::total_cmp);
    let (lowest, median, highest) = (ratios[0], ratios[ratios.len() / 2], ratios[ratios.len() - 1]);
    let near = ratios.iter().filter(|ratio| (0.9..=1.1).contains(*ratio)).count();
    println!(
        "ratios: lowest {lowest:.3}, median {median:.3}, highest {highest:.3}; {near} of {} within 10%",
        ratios.len()
    );
    Ok(())
}
