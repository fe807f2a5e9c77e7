//! Generates each kernel.json from the table of PEs, and fails when a committed one differs.
//!
//! `PQCHA_BLESS=1 cargo test -p pqcha-runtime --test kernel_json` rewrites them. The test lives here
//! because the kernels' crate cannot be built from a stale kernel.json.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Op, builtin_pes};
use serde_json::json;

/// For each algorithm: its folder within `hls/`, and the macro that chooses the parameter set.
const KERNELS: [(&str, &str, &str); 4] = [
    ("Kyber", "kem", "KEM_K"),
    ("ML-KEM", "kem", "KEM_K"),
    ("Dilithium", "dsa", "DSA_LEVEL"),
    ("ML-DSA", "dsa", "DSA_LEVEL"),
];

fn pe_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernels/pe")
}

/// The parts of a kernel.json that depend on the kernel's algorithm.
struct Algorithm {
    /// The folder of the kernel's source, within `hls/`.
    folder: &'static str,
    description: String,
    /// The compiler flags that choose the parameter set.
    flags: Vec<String>,
}

fn algorithm(function: &Function) -> Algorithm {
    let Some(scheme) = function.scheme else {
        let description = function.name.replace("aes-256-gcm-", "AES-256-GCM ");
        return Algorithm { folder: "gcm", description, flags: Vec::new() };
    };
    let row = KERNELS.into_iter().find(|(algorithm, ..)| *algorithm == scheme.shape().algorithm);
    let (_, folder, level_macro) = row.unwrap();
    let name = scheme.name();
    let title =
        if scheme.is_fips() { name.to_uppercase() } else { name[..1].to_uppercase() + &name[1..] };
    let action = match function.name.parse().unwrap() {
        Op::Keygen => "key generation",
        Op::Encaps => "encapsulation",
        Op::Decaps => "decapsulation",
        Op::Sign => "signing",
        _ => "verification",
    };
    let flags = vec![
        format!("-D{level_macro}={}", scheme.level()),
        format!("-DFIPS={}", u8::from(scheme.is_fips())),
    ];
    Algorithm { folder, description: format!("{title} {action}"), flags }
}

/// Returns the text that the kernel.json of `pe` must have.
fn kernel_json(pe: &PeSpec) -> String {
    let function = &pe.functions[0];
    let Algorithm { folder, description, mut flags } = algorithm(function);
    flags.insert(0, format!("-DPE_NAME={}", pe.name));
    // The source of `kyber2_enc` is `enc.c`.
    let (_, source) = pe.name.rsplit_once('_').unwrap();
    let testbench_files = ["bench", "drbg", "rsp", &format!("{folder}_{source}")]
        .map(|stem| format!("../../tb/{stem}.c"));
    let mut arguments = Vec::new();
    for argument in &function.arguments {
        let passing = if argument.kind.buffer().is_some() { "by reference" } else { "by value" };
        arguments.push(json!({"Name": argument.name, "Passing": passing}));
    }
    let kernel = json!({
        "Name": pe.name,
        "Id": pe.id,
        // PQC-HA's runtime looks its PEs up under this version.
        "Version": "0.2.0",
        "Description": description,
        "TopFunction": pe.name,
        "Files": [format!("../../hls/{folder}/{source}.c")],
        "CompilerFlags": flags,
        "TestbenchFiles": testbench_files,
        "TestbenchCompilerFlags": flags,
        "Arguments": arguments,
        "OtherDirectives": "../../hls/directives.tcl",
    });
    format!("{kernel:#}\n")
}

#[test]
fn every_kernel_json_is_what_the_table_gives() {
    for pe in builtin_pes() {
        let path = pe_folder().join(&pe.name).join("kernel.json");
        if env::var_os("PQCHA_BLESS").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, kernel_json(pe)).unwrap();
        }
        let committed = fs::read_to_string(&path).unwrap_or_default();
        assert_eq!(committed, kernel_json(pe), "{} is stale: set PQCHA_BLESS=1", path.display());
    }

    let mut folders = BTreeSet::new();
    for entry in fs::read_dir(pe_folder()).unwrap() {
        let entry = entry.unwrap();
        if entry.file_name() != "README.md" {
            folders.insert(entry.file_name().into_string().unwrap());
        }
    }
    let pe_names: BTreeSet<_> = builtin_pes().iter().map(|pe| pe.name.clone()).collect();
    assert_eq!(folders, pe_names);
}
