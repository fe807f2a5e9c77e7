//! The names, ids and arguments of the PEs, on which existing bitstreams and host programs depend.
//!
//! They are those of docs/kernels.md, docs/mlkem.md and docs/ring.md, and of the SHA-3 core's manifest.

use std::fs::File;
use std::io;

use pqcha_runtime::builtin_pes;
use pqcha_runtime::spec::Kind;
use serde_json::{Value, json};

use crate::lab::Lab;
use crate::shape::assert_holds;

/// The three PEs of a parameter set. Each has an operation, the end of its name, and its arguments.
type Operations = [(&'static str, &'static str, &'static str); 3];

// An argument with `=` is a 64-bit value, and any other is an address.
const KEM: Operations = [
    ("keygen", "keygen", "pk sk coins"),
    ("encaps", "enc", "ct ss pk buf"),
    ("decaps", "dec", "ss ct sk"),
];
const DILITHIUM: Operations = [
    ("keygen", "keygen", "pk sk coins"),
    ("sign", "sign", "sm smlen m =mlen sk"),
    ("verify", "verify", "m mlen sm =smlen pk"),
];
const ML_DSA: Operations = [
    ("keygen", "keygen", "pk sk coins"),
    ("sign", "sign", "sm smlen m =mlen sk prefix =prefixlen =mode rnd"),
    ("verify", "verify", "m mlen sm =smlen pk prefix =prefixlen =mode"),
];
const GCM_SEAL: &str = "ct tag pt =len aad =aadlen iv =ivlen key";
const GCM_OPEN: &str = "pt ct =len tag =taglen aad =aadlen iv =ivlen key";

pub struct ParameterSet {
    pub name: &'static str,
    /// How the names of its PEs begin.
    stem: &'static str,
    first_id: u32,
    operations: Operations,
}

pub const SCHEMES: [ParameterSet; 12] = [
    ParameterSet { name: "kyber512", stem: "kyber2", first_id: 2021, operations: KEM },
    ParameterSet { name: "kyber768", stem: "kyber3", first_id: 2031, operations: KEM },
    ParameterSet { name: "kyber1024", stem: "kyber4", first_id: 2041, operations: KEM },
    ParameterSet { name: "ml-kem-512", stem: "mlkem512", first_id: 2121, operations: KEM },
    ParameterSet { name: "ml-kem-768", stem: "mlkem768", first_id: 2131, operations: KEM },
    ParameterSet { name: "ml-kem-1024", stem: "mlkem1024", first_id: 2141, operations: KEM },
    ParameterSet { name: "dilithium2", stem: "dilithium2", first_id: 1021, operations: DILITHIUM },
    ParameterSet { name: "dilithium3", stem: "dilithium3", first_id: 1031, operations: DILITHIUM },
    ParameterSet { name: "dilithium5", stem: "dilithium5", first_id: 1051, operations: DILITHIUM },
    ParameterSet { name: "ml-dsa-44", stem: "mldsa44", first_id: 1121, operations: ML_DSA },
    ParameterSet { name: "ml-dsa-65", stem: "mldsa65", first_id: 1131, operations: ML_DSA },
    ParameterSet { name: "ml-dsa-87", stem: "mldsa87", first_id: 1151, operations: ML_DSA },
];

struct Pe {
    name: String,
    id: u32,
    function: &'static str,
    arguments: &'static str,
}

fn the_38_pes() -> Vec<Pe> {
    let mut pes = vec![
        Pe {
            name: "aes256gcm_seal".into(),
            id: 3011,
            function: "aes-256-gcm-seal",
            arguments: GCM_SEAL,
        },
        Pe {
            name: "aes256gcm_open".into(),
            id: 3012,
            function: "aes-256-gcm-open",
            arguments: GCM_OPEN,
        },
    ];
    for scheme in SCHEMES {
        for (id, (function, suffix, arguments)) in (scheme.first_id..).zip(scheme.operations) {
            pes.push(Pe { name: format!("{}_{suffix}", scheme.stem), id, function, arguments });
        }
    }
    pes
}

#[test]
fn the_runtime_calls_each_pe_by_its_id_with_its_arguments_in_their_registers() {
    for pe in the_38_pes() {
        let spec = builtin_pes().iter().find(|spec| spec.name == pe.name).expect(&pe.name);
        assert_eq!(spec.id, pe.id, "{}", pe.name);

        let function = spec.functions.iter().find(|function| function.name == pe.function);
        let mut registers = Vec::new();
        for argument in &function.expect(pe.function).arguments {
            let mark = if argument.kind == Kind::Scalar { "=" } else { "" };
            registers.push((argument.register, format!("{mark}{}", argument.name)));
        }
        let offsets = (0x20..).step_by(0x10);
        let expected: Vec<_> = offsets.zip(pe.arguments.split(' ').map(String::from)).collect();
        assert_eq!(registers, expected, "{}", pe.name);
    }
}

#[test]
fn each_exported_kernel_has_its_id_and_passes_its_arguments_in_order() {
    let lab = Lab::new();
    lab.run("export workspace").exits(0);
    for pe in the_38_pes() {
        let kernel = lab.read_json(&format!("workspace/kernel/{}/kernel.json", pe.name));
        assert_holds(&kernel, &json!({"Name": pe.name, "TopFunction": pe.name, "Id": pe.id}));

        let mut arguments = Vec::new();
        for argument in kernel["Arguments"].as_array().unwrap() {
            let mark = if argument["Passing"] == "by reference" { "" } else { "=" };
            arguments.push(format!("{mark}{}", argument["Name"].as_str().unwrap()));
        }
        assert_eq!(arguments.join(" "), pe.arguments, "{}", pe.name);
    }
}

#[test]
fn the_virtual_card_and_the_host_build_have_each_pe() {
    let status = Lab::new().json("status --device virtual");
    for pe in the_38_pes() {
        assert_holds(&status, &json!({"devices": [{"pes": [{"name": pe.name, "id": pe.id}]}]}));
        assert!(pqcha_kernels::all().iter().any(|kernel| kernel.name() == pe.name), "{}", pe.name);
    }
}

#[test]
fn bare_kat_runs_the_twelve_sets() {
    let result = Lab::new().json("kat --limit 1 --vectors-only");
    let suites = SCHEMES.map(|scheme| json!({"scheme": scheme.name, "passed": 1}));
    assert_holds(&result, &json!({"suites": suites}));
}

/// The manifest in the zip that `pqcha export` writes for a core. It says how the core is called.
fn exported_manifest(core: &str) -> Value {
    let lab = Lab::new();
    lab.run("export workspace").exits(0);
    let file = File::open(lab.sandbox.path(&format!("workspace/ip/{core}.zip"))).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    let text = io::read_to_string(archive.by_name(&format!("{core}/core.toml")).unwrap()).unwrap();
    json!(text.parse::<toml::Table>().unwrap())
}

#[test]
fn the_sha3_core_has_its_id_and_its_registers() {
    let manifest = exported_manifest("sha3");
    assert_eq!(manifest["id"], 3001);
    let functions = ["sha3-224", "sha3-256", "sha3-384", "sha3-512", "shake128", "shake256"];
    for (mode, function) in functions.into_iter().enumerate() {
        let registers =
            json!({"0x20": "out", "0x30": "outlen", "0x40": "m", "0x50": "mlen", "0x60": mode});
        assert_holds(&manifest, &json!({"function": {function: registers}}));
    }
}

#[test]
fn the_ml_kem_core_has_its_id_and_its_registers() {
    for core in ["mlkem_fast", "mlkem_small"] {
        let manifest = exported_manifest(core);
        assert_eq!(manifest["id"], 3002);
        for (scheme, mode) in [
            ("ml-kem-512", 0x020),
            ("ml-kem-768", 0x030),
            ("ml-kem-1024", 0x040),
            ("kyber512", 0x120),
            ("kyber768", 0x130),
            ("kyber1024", 0x140),
        ] {
            let operations = json!({
                "keygen": {
                    "0x20": "pk", "0x30": "sk", "0x50": "coins", "0x60": mode,
                    "0x70": "count", "0x80": "statuses",
                },
                "encaps": {
                    "0x20": "ct", "0x30": "ss", "0x40": "pk", "0x50": "coins", "0x60": mode + 1,
                    "0x70": "count", "0x80": "statuses", "0x90": "same_key",
                },
                "decaps": {
                    "0x30": "ss", "0x40": "sk", "0x50": "ct", "0x60": mode + 2,
                    "0x70": "count", "0x80": "statuses", "0x90": "same_key",
                },
            });
            assert_holds(&manifest, &json!({"scheme": {scheme: operations}}));
        }
    }
}

#[test]
fn the_ring_pe_has_its_id_and_its_registers() {
    let manifest = exported_manifest("ring");
    assert_eq!(manifest["id"], 3003);
    let shared = json!({
        "0x30": "outputs", "0x50": "inputs", "0x60": "first",
        "0x80": "commands0", "0x90": "commands1", "0xa0": "commands2", "0xb0": "commands3",
    });
    assert_holds(&manifest, &json!({"function": {"ring": shared, "ring-words": shared}}));
    let feeds = json!({
        "ring": {"0x20": "out", "0x40": "in", "0x70": 0},
        "ring-words": {
            "0x70": 1,
            "0xc0": {"name": "in", "port": true},
            "0xd0": {"name": "out", "port": true},
        },
    });
    assert_holds(&manifest, &json!({"function": feeds}));
}
