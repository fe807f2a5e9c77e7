//! Generates each kernel.json from the table of PEs, and fails when a committed one differs.
//!
//! `PQCHA_BLESS=1 cargo test -p pqcha-runtime --test kernel_json` rewrites them. The test lives here
//! because the kernels' crate cannot be built from a stale kernel.json.
#![allow(clippy::unwrap_used)]

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pqcha_runtime::spec::{Function, PeSpec};
use pqcha_runtime::{Family, Op, builtin_pes};
use serde_json::json;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../kernels/pe")
}

/// The folder of its source, its description, and its flags beyond the name.
fn particulars(function: &Function) -> (&'static str, String, Vec<String>) {
    let Some(scheme) = function.scheme else {
        return ("gcm", function.name.replace("aes-256-gcm-", "AES-256-GCM "), Vec::new());
    };
    let (family, level) = match scheme.family() {
        Family::Kem => ("kem", "KEM_K"),
        Family::Dsa => ("dsa", "DSA_LEVEL"),
    };
    let title = match scheme.name() {
        name if scheme.is_fips() => name.to_uppercase(),
        name => name[..1].to_uppercase() + &name[1..],
    };
    let action = match function.name.parse().unwrap() {
        Op::Keygen => "key generation",
        Op::Encaps => "encapsulation",
        Op::Decaps => "decapsulation",
        Op::Sign => "signing",
        _ => "verification",
    };
    let flags =
        [format!("-D{level}={}", scheme.level()), format!("-DFIPS={}", u8::from(scheme.is_fips()))];
    (family, format!("{title} {action}"), flags.into())
}

fn kernel_json(pe: &PeSpec) -> String {
    let function = &pe.functions[0];
    let (family, description, mut flags) = particulars(function);
    flags.insert(0, format!("-DPE_NAME={}", pe.name));
    let source = pe.name.rsplit('_').next().unwrap();
    let bench =
        ["bench", "drbg", "rsp", &format!("{family}_{source}")].map(|f| format!("../../tb/{f}.c"));
    let arguments = function.arguments.iter().map(|argument| {
        let passing = if argument.kind.buffer().is_some() { "by reference" } else { "by value" };
        json!({"Name": argument.name, "Passing": passing})
    });
    let kernel = json!({
        "Name": pe.name,
        "Id": pe.id,
        // PQC-HA's runtime looks its PEs up under this version.
        "Version": "0.2.0",
        "Description": description,
        "TopFunction": pe.name,
        "Files": [format!("../../hls/{family}/{source}.c")],
        "CompilerFlags": flags,
        "TestbenchFiles": bench,
        "TestbenchCompilerFlags": flags,
        "Arguments": arguments.collect::<Vec<_>>(),
        "OtherDirectives": "../../hls/directives.tcl",
    });
    format!("{kernel:#}\n")
}

#[test]
fn every_kernel_json_is_what_the_table_gives() {
    for pe in builtin_pes() {
        let path = folder().join(&pe.name).join("kernel.json");
        if env::var_os("PQCHA_BLESS").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, kernel_json(pe)).unwrap();
        }
        let committed = fs::read_to_string(&path).unwrap_or_default();
        assert_eq!(committed, kernel_json(pe), "{} is stale: set PQCHA_BLESS=1", path.display());
    }
    let names = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().file_name());
    let table = builtin_pes().iter().map(|pe| pe.name.clone().into());
    assert_eq!(names.collect::<BTreeSet<_>>(), table.collect());
}
