//! The commands, their flags and the values that have names.

use serde_json::json;

use crate::lab::Lab;
use crate::pes::SCHEMES;
use crate::shape::assert_holds;

// Each entry is one use of a flag. `a|b` stands for one use with each value, and a flag that stands twice
// may be repeated.
const SELECTION: &[&str] =
    &["--scheme=kyber512 --scheme=ml-dsa-65", "--op=keygen --op=encaps|decaps|sign|verify"];
const DEVICE: &[&str] = &["--device=virtual|rtl|software|tapasco|tapasco:1", "--deadline=10|0.5"];
const CORES: &[&str] = &[
    "--core=a.toml --core=mlkem|sha3|ring",
    "--map=kyber2_dec=78 --map=kyber2_enc=77|my_enc|vendor:library:kernel:1.0",
];
const PARAMETERS: &[&str] =
    &["--preset=fast|small", "--parameter=Butterflies=4 --parameter=KeccakUnits=2"];
const SIMULATION: &[&str] = &[
    "--latency=32",
    "--stalls=1",
    "--power-up=zeros|ones|random|random:3",
    "--max-cycles=1000",
    "--waveform=w.vcd",
];
const LINK: &[&str] = &["--link=vc709|au280|my-card.json", "--mhz=250|187.5"];
const MESSAGE: &[&str] =
    &["--hex-message", "--context=lab", "--context-hex=00ff", "--pre-hash=SHA2-512"];
const FORMAT: &[&str] = &["--format=raw|hex"];
const JSON: &[&str] = &["--json"];
const OUTPUT: &[&str] = &["--output=file.html", "-o file.html"];
const JOBS: &[&str] = &["--jobs=2", "-j 2"];

const KAT: &[&str] = &[
    "--limit=10",
    "--function=ring --function=shake128",
    "--record=7|checks:10",
    "--vectors-only",
    "--random=100",
    "--seed=1",
    "--save-failures=folder",
    "--hedged",
    "--junit=report.xml",
    "--transfer=packed|separate",
    "--batch=16",
    "--pes=2",
];
const GENERATE: &[&str] = &[
    "--entropy=000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f202122232425262728292a2b2c2d2e2f",
    "--count=10",
    "--hedged",
];
const BENCH: &[&str] = &[
    "--samples=10",
    "--seed=1",
    "--cold",
    "--transfer=packed|separate|separate,packed",
    "--batch=1,256",
    "--pes=1,2",
    "--same-key",
    "--cycles=2200",
    "--assume-count",
    "--calibrate",
    "--workload=hybrid",
    "--input=video.raw",
    "--damage=flip|swap|cut",
];
const PARTITION: &[&str] = &[
    "--limit=10",
    "--cpu-mhz=100",
    "--word-cycles=4,6|11.59,15.34",
    "--ring-cycles=54836,15433,46332",
    "--call-cycles=1270151,1447649,1604701",
    "--keccak-share=69",
];
const TRACE: &[&str] = &[
    "--scheme=ml-dsa-44",
    "--record=7",
    "--check=31",
    "--seed=1",
    "--op=keygen --op=encaps",
    "--value=rho --value=t_hat",
    "--format=json|hex",
];
const STATUS: &[&str] =
    &["--device=virtual|rtl|software|tapasco", "--map=kyber2_enc=77 --map=kyber2_dec=78"];
const KEYGEN: &[&str] = &["--pk=file", "--sk=file", "--coins=file"];
const ENCAPS: &[&str] = &["--pk=file", "--ct=file", "--ss=file", "--coins=file"];
const DECAPS: &[&str] = &["--sk=file", "--ct=file", "--ss=file"];
const SIGN: &[&str] = &["--sk=file", "--signature=file", "--deterministic", "--coins=file"];
const VERIFY: &[&str] = &["--pk=file", "--signature=file"];
const EXEC: &[&str] = &[
    "--pe=ml-dsa-65 --pe=kyber3_enc|kyber3_enc:4|kyber3_enc@77|kyber3_enc:4@77",
    "--hang=kyber3_dec --hang=kyber3_enc",
];
const HLS: &[&str] = &["--tool=bambu|vitis", "--board=vc709|au280", "--mhz=250"];
const EXPORT: &[&str] = &["--core=a.toml --core=mlkem", "--force"];
const SWEEP: &[&str] =
    &["--dry-run", "--slurm", "--collect", "--wait", "--cancel", "--retry", "--no-card", "--csv"];

/// Each command, with its groups of flags.
const COMMANDS: &[(&str, &[&[&str]])] = &[
    ("kat", &[KAT, SELECTION, DEVICE, CORES, PARAMETERS, SIMULATION, JSON, OUTPUT]),
    ("generate", &[GENERATE, OUTPUT]),
    ("bench", &[BENCH, SELECTION, DEVICE, CORES, PARAMETERS, SIMULATION, LINK, JSON, OUTPUT]),
    (
        "partition",
        &[PARTITION, SELECTION, DEVICE, CORES, PARAMETERS, SIMULATION, LINK, JSON, OUTPUT],
    ),
    ("report", &[&["--files=folder"], OUTPUT]),
    ("trace", &[TRACE, JSON, OUTPUT]),
    ("status", &[STATUS, JSON]),
    ("keygen", &[KEYGEN, FORMAT, DEVICE, CORES, PARAMETERS, SIMULATION]),
    ("encaps", &[ENCAPS, FORMAT, DEVICE, CORES, PARAMETERS, SIMULATION]),
    ("decaps", &[DECAPS, FORMAT, DEVICE, CORES, PARAMETERS, SIMULATION]),
    ("sign", &[SIGN, MESSAGE, FORMAT, DEVICE, CORES, PARAMETERS, SIMULATION]),
    ("verify", &[VERIFY, MESSAGE, DEVICE, CORES, PARAMETERS, SIMULATION]),
    ("exec", &[EXEC]),
    ("core init", &[&["--top=module"], OUTPUT]),
    ("core run", &[&["--once"], DEVICE, PARAMETERS, SIMULATION, JSON]),
    ("hls", &[HLS, JOBS, JSON, OUTPUT]),
    ("synth", &[&["--core=mlkem"], PARAMETERS, JSON]),
    ("export", &[EXPORT, PARAMETERS]),
    ("sweep", &[SWEEP, JOBS, JSON]),
];

/// The uses that an entry stands for.
fn uses(entry: &str) -> Vec<String> {
    match entry.rsplit_once('=') {
        Some((flag, values)) => values.split('|').map(|value| format!("{flag}={value}")).collect(),
        None => vec![entry.to_owned()],
    }
}

/// The flags before `--help` are parsed with their values, and then nothing is run.
#[test]
fn every_command_takes_each_of_its_flags() {
    let lab = Lab::new();
    let mut refused = Vec::new();
    for (command, groups) in COMMANDS {
        for flags in groups.concat().into_iter().flat_map(uses) {
            let ran = lab.run(&format!("{command} {flags} --help"));
            if ran.code != 0 {
                refused.push(format!("pqcha {command} {flags}\n{}", ran.err));
            }
        }
    }
    assert!(refused.is_empty(), "{}", refused.join("\n"));
}

#[test]
fn an_unknown_flag_before_help_is_refused_by_every_command() {
    let lab = Lab::new();
    for (command, _) in COMMANDS {
        lab.run(&format!("{command} --no-such-flag --help")).exits(2);
    }
}

#[test]
fn each_short_flag_stands_for_the_same_long_one() {
    let lab = Lab::new();
    for (command, groups) in COMMANDS {
        let mut help = lab.run(&format!("{command} -h")).exits(0).says("-h, --help");
        if groups.contains(&OUTPUT) {
            help = help.says("-o, --output");
        }
        if groups.contains(&JOBS) {
            help.says("-j, --jobs");
        }
    }
}

#[test]
fn the_program_has_help_and_a_version() {
    let lab = Lab::new();
    for arguments in ["-h", "--help", "help", "help kat", "core help run", "-V", "--version"] {
        lab.run(arguments).exits(0).says("pqcha");
    }
}

#[test]
fn each_scheme_runs_under_its_name_in_any_spelling() {
    let lab = Lab::new();
    for scheme in SCHEMES.map(|scheme| scheme.name) {
        let respelled = scheme.to_uppercase().replace('-', "_");
        lab.run(&format!("generate {scheme} --count 1 -o {scheme}.rsp")).exits(0);
        let result = lab.json(&format!("kat {scheme}.rsp --scheme {respelled} --vectors-only"));
        assert_holds(&result, &json!({"passed": 1, "suites": [{"scheme": scheme}]}));
    }
}

#[track_caller]
fn assert_function_runs(device: &str, function: &str, op: &str) {
    let options = format!("{device} --function {function} --limit 1 --vectors-only");
    let suite = json!({"scheme": function, "calls": {op: {"passed": 1}}});
    assert_holds(&Lab::new().json(&format!("kat {options}")), &json!({"suites": [suite]}));
}

#[test]
fn each_function_of_the_cipher_runs_under_its_name() {
    assert_function_runs("--device virtual", "aes-256-gcm-seal", "seal");
    assert_function_runs("--device virtual", "aes-256-gcm-open", "open");
}

#[test]
#[ignore = "needs Verilator"]
fn each_hash_and_each_feed_of_the_ring_pe_runs_under_its_name() {
    for hash in ["sha3-224", "sha3-256", "sha3-384", "sha3-512", "shake128", "shake256"] {
        assert_function_runs("--core sha3", hash, "hash");
    }
    assert_function_runs("--core ring", "ring", "run");
    assert_function_runs("--core ring", "ring-words", "run");
}

#[test]
fn a_file_for_aes_256_gcm_is_generated_under_that_name() {
    let lab = Lab::new();
    lab.run("generate aes-256-gcm --count 2 -o gcm.rsp").exits(0);
    let result = lab.json("kat gcm.rsp --vectors-only");
    assert_holds(&result, &json!({"suites": [{"scheme": "aes-256-gcm-seal"}]}));
}

#[test]
fn each_pre_hash_signs_and_verifies_under_its_name() {
    let lab = Lab::with(&["keys/dsa-pk.raw", "keys/dsa-sk.raw", "keys/message"]);
    let sha2 = ["SHA2-224", "SHA2-256", "SHA2-384", "SHA2-512", "SHA2-512/224", "SHA2-512/256"];
    let sha3 = ["SHA3-224", "SHA3-256", "SHA3-384", "SHA3-512", "SHAKE-128", "SHAKE-256"];
    for (index, hash) in sha2.into_iter().chain(sha3).enumerate() {
        let signed = format!("ml-dsa-44 message --signature {index}.sig");
        lab.run(&format!("sign {signed} --sk dsa-sk.raw --pre-hash {hash}")).exits(0);
        lab.run(&format!("verify {signed} --pk dsa-pk.raw --pre-hash {hash}")).exits(0);
        lab.run(&format!("verify {signed} --pk dsa-pk.raw")).exits(1);
    }
}

#[test]
fn each_link_is_chosen_by_its_name() {
    let lab = Lab::new();
    for link in ["vc709", "au280"] {
        let result =
            lab.json(&format!("bench --scheme kyber512 --op encaps --samples 2 --link {link}"));
        assert_holds(&result, &json!({"link": {"name": link}}));
    }
}
