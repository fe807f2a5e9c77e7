//! Checks the software figures of `pqcha bench` against bare loops over the same crates. A ratio near 1
//! shows that the way in which `bench` times a call adds nothing to it.

use std::error::Error;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

use aws_lc_rs::{kem, signature};
use pqcha_results::{Cell, Column, Table};
use serde_json::Value;

/// The number of loops whose median counts.
const LOOPS: u64 = 7;
const CALLS_PER_LOOP: u64 = 1000;

/// How often `bench` and the bare loops take turns. The lowest time of each counts, since a busy host
/// only adds time.
const TURNS: usize = 3;

/// For each operation of a scheme, the time from `bench` divided by that from the bare loop.
type Ratios = [f64; 3];

/// Returns the nanoseconds that one call takes in a bare loop. Each call gets another number.
fn time_bare<T>(mut call: impl FnMut(u64) -> T) -> f64 {
    let mut times = Vec::new();
    for round in 0..LOOPS {
        let began = Instant::now();
        for index in 0..CALLS_PER_LOOP {
            black_box(call(CALLS_PER_LOOP * round + index));
        }
        times.push(began.elapsed().as_nanos() as f64 / CALLS_PER_LOOP as f64);
    }
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// Runs `pqcha bench`, and returns each operation's name with the nanoseconds of `library`.
fn time_with_bench(scheme: &str, library: &str) -> Result<Vec<(String, f64)>, Box<dyn Error>> {
    let output = Command::new(env!("CARGO_BIN_EXE_pqcha"))
        .args(["bench", "--json", "--scheme", scheme])
        .output()?;
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let mut times = Vec::new();
    for result in report["results"].as_array().ok_or("no results")? {
        let mut baselines = result["baselines"].as_array().into_iter().flatten();
        let baseline = baselines.find(|baseline| baseline["library"] == library);
        let nanoseconds = baseline.and_then(|baseline| baseline["ns"]["value"].as_f64());
        let op = result["op"].as_str().unwrap_or_default();
        times.push((op.to_owned(), nanoseconds.ok_or("no figure")?));
    }
    Ok(times)
}

/// Makes a table with no rows. Its columns are so wide that tables below each other line up.
fn table() -> Table {
    let names = ["library", "scheme", "call"].map(|head| Column::left(head).width(11));
    let figures = ["bench", "bare loop", "ratio"].map(|head| Column::right(head).width(9));
    Table::new(names.into_iter().chain(figures))
}

/// The lowest times of one operation so far, in nanoseconds.
struct Lowest {
    op: String,
    bench: f64,
    bare: f64,
}

/// Prints the figures that `bench` gives for `library` beside those from `time_bare_loops`, and returns
/// their ratios.
fn compare(
    scheme: &str,
    library: &str,
    time_bare_loops: impl Fn() -> [f64; 3],
) -> Result<Ratios, Box<dyn Error>> {
    let mut rows =
        std::array::from_fn(|_| Lowest { op: String::new(), bench: f64::MAX, bare: f64::MAX });
    for _ in 0..TURNS {
        let bench_times = time_with_bench(scheme, library)?;
        let bare_times = time_bare_loops();
        for (index, row) in rows.iter_mut().enumerate() {
            let (op, bench_time) = bench_times.get(index).ok_or("no figure")?;
            row.op.clone_from(op);
            row.bench = row.bench.min(*bench_time);
            row.bare = row.bare.min(bare_times[index]);
        }
    }
    let mut table = table();
    for row in &rows {
        table.push([
            Cell::text(library),
            Cell::text(scheme),
            Cell::text(&row.op),
            Cell::decimals(row.bench / 1e3, 2),
            Cell::decimals(row.bare / 1e3, 2),
            Cell::decimals(row.bench / row.bare, 3),
        ]);
    }
    println!("{}", table.lines_without_heads().join("\n"));
    Ok(rows.map(|row| row.bench / row.bare))
}

/// Compares a KEM of PQClean. This is a macro because each parameter set is a module of its own.
macro_rules! pqclean_kem {
    ($scheme:literal, $set:path) => {{
        use $set as set;
        let (pk, sk) = set::keypair();
        let (_, ct) = set::encapsulate(&pk);
        compare($scheme, "PQClean", || {
            [
                time_bare(|_| set::keypair()),
                time_bare(|_| set::encapsulate(&pk)),
                time_bare(|_| set::decapsulate(&ct, &sk)),
            ]
        })?
    }};
}

/// Compares a signature scheme of PQClean.
macro_rules! pqclean_dsa {
    ($scheme:literal, $set:path) => {{
        use $set as set;
        let (pk, sk) = set::keypair();
        let sm = set::sign(b"message", &sk);
        let sign = |index: u64| set::sign(&index.to_le_bytes(), &sk);
        compare($scheme, "PQClean", || {
            [time_bare(|_| set::keypair()), time_bare(sign), time_bare(|_| set::open(&sm, &pk))]
        })?
    }};
}

/// Compares a parameter set of ML-KEM in AWS-LC.
fn aws_kem(scheme: &str, set: &'static kem::Algorithm) -> Result<Ratios, Box<dyn Error>> {
    let sk = kem::DecapsulationKey::generate(set)?;
    let pk = sk.encapsulation_key()?;
    let (ct, _) = pk.encapsulate()?;
    let keygen = |_| kem::DecapsulationKey::generate(set);
    compare(scheme, "AWS-LC", || {
        [
            time_bare(keygen),
            time_bare(|_| pk.encapsulate()),
            time_bare(|_| sk.decapsulate(ct.as_ref().into())),
        ]
    })
}

/// Compares a parameter set of ML-DSA in AWS-LC.
fn aws_dsa(
    scheme: &str,
    set: &'static signature::PqdsaSigningAlgorithm,
) -> Result<Ratios, Box<dyn Error>> {
    let pair = signature::PqdsaKeyPair::generate(set)?;
    let pk = signature::ParsedPublicKey::new(
        set.verification_algorithm(),
        signature::KeyPair::public_key(&pair),
    )?;
    let mut signed = vec![0; set.signature_len()];
    pair.sign(b"message", &mut signed)?;
    let keygen = |_| signature::PqdsaKeyPair::generate(set);
    let sign = |index: u64| pair.sign(&index.to_le_bytes(), &mut signed.clone());
    compare(scheme, "AWS-LC", || {
        [time_bare(keygen), time_bare(sign), time_bare(|_| pk.verify_sig(b"message", &signed))]
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    print!("measured, us\n{}", table());
    let mut ratios = [
        pqclean_kem!("kyber512", pqcrypto_kyber::kyber512),
        pqclean_kem!("kyber768", pqcrypto_kyber::kyber768),
        pqclean_kem!("kyber1024", pqcrypto_kyber::kyber1024),
        pqclean_dsa!("dilithium2", pqcrypto_dilithium::dilithium2),
        pqclean_dsa!("dilithium3", pqcrypto_dilithium::dilithium3),
        pqclean_dsa!("dilithium5", pqcrypto_dilithium::dilithium5),
        pqclean_kem!("ml-kem-512", pqcrypto_mlkem::mlkem512),
        pqclean_kem!("ml-kem-768", pqcrypto_mlkem::mlkem768),
        pqclean_kem!("ml-kem-1024", pqcrypto_mlkem::mlkem1024),
        pqclean_dsa!("ml-dsa-44", pqcrypto_mldsa::mldsa44),
        pqclean_dsa!("ml-dsa-65", pqcrypto_mldsa::mldsa65),
        pqclean_dsa!("ml-dsa-87", pqcrypto_mldsa::mldsa87),
        aws_kem("ml-kem-512", &kem::ML_KEM_512)?,
        aws_kem("ml-kem-768", &kem::ML_KEM_768)?,
        aws_kem("ml-kem-1024", &kem::ML_KEM_1024)?,
        aws_dsa("ml-dsa-44", &signature::ML_DSA_44_SIGNING)?,
        aws_dsa("ml-dsa-65", &signature::ML_DSA_65_SIGNING)?,
        aws_dsa("ml-dsa-87", &signature::ML_DSA_87_SIGNING)?,
    ]
    .concat();
    ratios.sort_by(f64::total_cmp);
    let lowest = ratios[0];
    let median = ratios[ratios.len() / 2];
    let highest = ratios[ratios.len() - 1];
    let near = ratios.iter().filter(|ratio| (0.9..=1.1).contains(*ratio)).count();
    println!(
        "ratios: lowest {lowest:.3}, median {median:.3}, highest {highest:.3}; {near} of {} within 10%",
        ratios.len()
    );
    Ok(())
}
