//! Small vector files of every dialect, and a way to run them.

use std::fs;
use std::path::PathBuf;

use pqcha_devices::{DeviceName, Target};
use pqcha_kat::{Generator, Plan, Summary};
use pqcha_runtime::{Bytes, Framing, Options, Request, Scheme};
use pqcha_software::schemes::algorithm;
use pqcha_software::{Algorithm, Seeded};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self.path(name)
    }

    pub fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

/// Runs the vectors of `plan` on the virtual card.
pub fn run(mut plan: Plan) -> Summary {
    let mut options = Options::default();
    options.guard = true;
    plan.vectors_only = true;
    pqcha_kat::run(&Target::open(DeviceName::Virtual, options).unwrap(), &plan, &mut |_, _| ())
}

/// Runs the vectors of files with these contents, which are called `0`, `1` and so on.
pub fn run_files(contents: &[&[u8]], set: impl FnOnce(&mut Plan)) -> Summary {
    let folder = Folder::new();
    let mut plan = Plan::default();
    plan.files = contents
        .iter()
        .enumerate()
        .map(|(index, content)| folder.write(&index.to_string(), content))
        .collect();
    set(&mut plan);
    run(plan)
}

pub fn run_file(content: impl AsRef<[u8]>) -> Summary {
    run_files(&[content.as_ref()], |_| ())
}

/// Returns the only error of `summary`, with its file's name but not its folder.
#[track_caller]
pub fn error(summary: &Summary) -> String {
    let [error] = &summary.errors[..] else { panic!("{summary}{:?}", summary.errors) };
    let folder_length = error.file.rfind('/').map_or(0, |slash| slash + 1);
    error.to_string().replacen(&error.file[..folder_length], "", 1)
}

/// Returns a file in NIST's layout, with `count` records.
pub fn generated(scheme: Scheme, count: usize) -> String {
    let mut generator = Generator::new(scheme);
    let mut text = Vec::new();
    generator.count = count;
    generator.write(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Returns the value of `key` in record `record` of a text file.
pub fn value(text: &str, record: usize, key: &str) -> Vec<u8> {
    let mut values = text.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix(" = "));
    hex::decode(values.nth(record).unwrap()).unwrap()
}

/// Makes keys, ciphertexts and signatures with the model of one revision.
pub struct Maker {
    pub model: &'static dyn Algorithm,
    pub random: Seeded,
}

impl Maker {
    pub fn new(scheme: Scheme) -> Self {
        Self { model: algorithm(scheme), random: Seeded::new(1, "samples") }
    }

    /// Returns the outputs of `request`, in the order of the reply's fields.
    pub fn ask<const N: usize>(&self, request: Request) -> [Vec<u8>; N] {
        let reply = self.model.perform(&request).unwrap();
        std::array::from_fn(|index| reply.fields()[index].1.to_vec())
    }

    /// Returns a fresh record: d, z, m, pk, sk, ct and ss.
    pub fn kem(&mut self) -> [Vec<u8>; 7] {
        let [d, z, m] = [(); 3].map(|()| self.random.bytes(32));
        let [pk, sk] = self.ask(Request::Keygen { seed: Bytes::concat(&[&d, &z]) });
        let [ct, ss] = self.ask(Request::Encaps { pk: pk.clone().into(), coins: m.clone().into() });
        [d, z, m, pk, sk, ct, ss]
    }

    /// Returns a fresh xi, pk and sk.
    pub fn dsa_keys(&mut self) -> [Vec<u8>; 3] {
        let xi = self.random.bytes(32);
        let [pk, sk] = self.ask(Request::Keygen { seed: xi.clone().into() });
        [xi, pk, sk]
    }

    /// Returns the signature alone, of `prefix` and then `message`.
    pub fn sign(&self, sk: &[u8], prefix: &[u8], message: &[u8], rnd: Option<&[u8]>) -> Vec<u8> {
        let message = Bytes::concat(&[prefix, message]);
        let framing = Framing::raw();
        let [sm] = self.ask(Request::Sign {
            sk: sk.into(),
            message: message.clone(),
            framing,
            rnd: rnd.map(Bytes::from),
        });
        sm[..sm.len() - message.len()].to_vec()
    }
}

/// Returns a line `key = hex` for each field.
pub fn lines(fields: &[(&str, &[u8])]) -> String {
    fields.iter().map(|(key, value)| format!("{key} = {}\n", hex::encode(value))).collect()
}

/// Returns a file in itzmeanjan's layout, which has no count and no header.
pub fn explicit_kem(maker: &mut Maker, count: usize) -> String {
    let record = |_| {
        let [d, z, m, pk, sk, ct, ss] = maker.kem();
        lines(&[
            ("d", &d),
            ("z", &z),
            ("pk", &pk),
            ("sk", &sk),
            ("m", &m),
            ("ct", &ct),
            ("ss", &ss),
        ]) + "\n"
    };
    (0..count).map(record).collect()
}

/// Returns the prefix of FIPS 204, Algorithm 4, line 23, for SHA-256.
fn pre_hash_prefix(context: &[u8]) -> Vec<u8> {
    [&[1, context.len() as u8], context, &hex::decode("0609608648016503040201").unwrap()].concat()
}

/// Returns a hedged and pre-hashed file in the layout of post-quantum-cryptography/KAT. It has no
/// empty lines, and `ctx` comes last.
pub fn explicit_dsa(count: usize) -> String {
    let mut maker = Maker::new(Scheme::MlDsa44);
    let record = |count| {
        let [xi, pk, sk] = maker.dsa_keys();
        let [rng, msg, ctx] = [32, 20, 16].map(|len| maker.random.bytes(len));
        let sm = [
            maker.sign(&sk, &pre_hash_prefix(&ctx), &Sha256::digest(&msg), Some(&rng)),
            msg.clone(),
        ]
        .concat();
        let fields = lines(&[
            ("xi", &xi),
            ("rng", &rng),
            ("pk", &pk),
            ("sk", &sk),
            ("msg", &msg),
            ("sm", &sm),
        ]);
        format!("count = {count}\n{fields}mlen = 20\nsmlen = 2440\n{}", lines(&[("ctx", &ctx)]))
    };
    (0..count).map(record).collect()
}

/// Returns a file in Botan's layout, made from the values of NIST's.
pub fn botan_dsa(scheme: Scheme, count: usize) -> String {
    let nist = generated(scheme, count);
    let digest = |bytes: &[u8]| sha3::Sha3_256::digest(bytes).to_vec();
    let record = |index| {
        let [seed, msg, pk, sm] = ["seed", "msg", "pk", "sm"].map(|key| value(&nist, index, key));
        let xi = first_draw(&seed);
        let signature = &sm[..scheme.output_bytes()];
        lines(&[
            ("Seed", &seed),
            ("Msg", &msg),
            ("HashPk", &digest(&pk)),
            ("HashSk", &digest(&xi)),
            ("HashSig", &digest(signature)),
        ]) + "\n"
    };
    format!("[{scheme}]\n") + &(0..count).map(record).collect::<String>()
}

/// Returns the first 32 bytes of NIST's generator. They start the first seed of a file with that entropy.
fn first_draw(entropy: &[u8]) -> Vec<u8> {
    let mut generator = Generator::new(Scheme::Kyber512);
    let mut text = Vec::new();
    generator.entropy = entropy.try_into().unwrap();
    generator.count = 1;
    generator.write(&mut text).unwrap();
    value(&String::from_utf8(text).unwrap(), 0, "seed")[..32].to_vec()
}

/// Returns an ACVP internal projection. Each of `groups` has its members, and its tests without ids.
pub fn acvp(algorithm: &str, mode: &str, groups: Vec<(Value, Vec<Value>)>) -> Value {
    let mut id = 0;
    let group = |((mut group, mut tests), number): ((Value, Vec<Value>), u64)| {
        for test in &mut tests {
            id += 1;
            test["tcId"] = id.into();
        }
        group["tgId"] = number.into();
        group["tests"] = tests.into();
        group
    };
    let groups: Vec<_> = groups.into_iter().zip(1..).map(group).collect();
    json!({"vsId": 42, "algorithm": algorithm, "mode": mode, "revision": "FIPS", "isSample": true, "testGroups": groups})
}

pub fn hex(bytes: &[u8]) -> String {
    hex::encode_upper(bytes)
}

/// Returns six tests, which cover every function. One group holds its key, as in the older schema.
pub fn acvp_kem() -> Value {
    let [_, _, m, ek, dk, c, k] = Maker::new(Scheme::MlKem512).kem().map(|bytes| hex(&bytes));
    let group = |function| json!({"parameterSet": "ML-KEM-512", "function": function});
    let with_key = json!({"parameterSet": "ML-KEM-512", "function": "decapsulation", "dk": dk});
    let bad_ek = format!("FFFF{}", &ek[4..]);
    let bad_dk = format!("{}{}", &dk[..dk.len() - 128], "0".repeat(128));
    acvp(
        "ML-KEM",
        "encapDecap",
        vec![
            (group("encapsulation"), vec![json!({"ek": ek, "m": m, "c": c, "k": k})]),
            (with_key, vec![json!({"c": c, "k": k})]),
            (
                group("encapsulationKeyCheck"),
                vec![
                    json!({"ek": ek, "testPassed": true}),
                    json!({"ek": bad_ek, "testPassed": false}),
                ],
            ),
            (
                group("decapsulationKeyCheck"),
                vec![
                    json!({"dk": bad_dk, "testPassed": false}),
                    json!({"dk": dk, "testPassed": true}),
                ],
            ),
        ],
    )
}

/// Returns four tests, one for each interface. `mode` is `sigGen` or `sigVer`.
pub fn acvp_dsa(mode: &str) -> Value {
    use shake::{ExtendableOutput, Shake256};
    let mut maker = Maker::new(Scheme::MlDsa44);
    let [_, pk, sk] = maker.dsa_keys();
    let [rnd, message, context] = [32, 10, 5].map(|len| maker.random.bytes(len));
    let mut mu = [0; 64];
    Shake256::digest_xof([&sk[64..128], &message].concat(), &mut mu);
    let group = |mut group: Value, prefix: &[u8], signed: &[u8], mut test: Value| {
        group["parameterSet"] = "ML-DSA-44".into();
        group["deterministic"] = false.into();
        test["pk"] = hex(&pk).into();
        test["sk"] = hex(&sk).into();
        test["rnd"] = hex(&rnd).into();
        test["signature"] = hex(&maker.sign(&sk, prefix, signed, Some(&rnd))).into();
        if mode == "sigVer" {
            test["testPassed"] = true.into();
        }
        (group, vec![test])
    };
    let external = |form| json!({"signatureInterface": "external", "preHash": form});
    let internal =
        |mu| json!({"signatureInterface": "internal", "preHash": "none", "externalMu": mu});
    let with_context =
        |hash| json!({"message": hex(&message), "context": hex(&context), "hashAlg": hash});
    acvp(
        "ML-DSA",
        mode,
        vec![
            group(
                external("pure"),
                &[&[0, 5], &context[..]].concat(),
                &message,
                with_context("none"),
            ),
            group(
                external("preHash"),
                &pre_hash_prefix(&context),
                &Sha256::digest(&message),
                with_context("SHA2-256"),
            ),
            group(internal(false), &[], &message, json!({"message": hex(&message)})),
            group(internal(true), &[], &message, json!({"mu": hex(&mu)})),
        ],
    )
}
