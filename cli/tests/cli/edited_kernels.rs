//! `--core kernel.json`: the C of an exported kernel, with edits, on the virtual card.

use serde_json::{Value, json};

use crate::libraries::{DOUBLE, cc, with_library};
use crate::sandbox::{Ran, Sandbox};

const KERNEL: &str = "kernel/mlkem512_dec/kernel.json";
const SOURCE: &str = "hls/kem/dec.c";

struct Workspace(Sandbox);

impl Workspace {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.run("export .").exits(0);
        Self(sandbox)
    }

    #[track_caller]
    fn edit(&self, file: &str, from: &str, to: &str) {
        let text = self.0.read(file);
        assert!(text.contains(from), "no {from:?} in {file}");
        self.0.write(file, text.replacen(from, to, 1));
    }

    /// With `statement` at the start of the decapsulation.
    fn planted(statement: &str) -> Self {
        let workspace = Self::new();
        let first = "HLS_ONE_INSTANCE(keccak_permute)";
        workspace.edit(SOURCE, first, &format!("{first} {statement}"));
        workspace
    }

    fn describe(&self, change: impl FnOnce(&mut Value)) {
        let mut kernel = serde_json::from_str(&self.0.read(KERNEL)).unwrap();
        change(&mut kernel);
        self.0.write(KERNEL, format!("{kernel:#}"));
    }

    fn kat(&self, more: &str) -> Ran {
        self.0.run(&format!("kat --core {KERNEL} --limit 3 {more}"))
    }
}

#[test]
fn the_harness_compiles_without_warnings() {
    cc("../devices/src/kernel/host/harness.c", &["-c"], &Sandbox::new().path("harness.o"));
}

#[test]
fn unedited_kernels_pass_the_vectors_and_the_checks() {
    let workspace = Workspace::new();
    for name in ["mlkem512_dec", "kyber2_enc", "mldsa44_sign", "aes256gcm_open"] {
        let kat = format!("kat --core kernel/{name} --limit 3 --json");
        let result = workspace.0.run(&kat).exits(0).json();
        assert_eq!(result["device"], "virtual");
        assert!(
            result["passed"].as_u64() >= Some(3) && result["checks"]["passed"] != 0,
            "{result}"
        );
    }
}

#[test]
fn a_fault_in_a_header_fails_until_it_is_mended() {
    let workspace = Workspace::new();
    let good = workspace.0.read("hls/keccak/permutation.h");
    workspace.edit("hls/keccak/permutation.h", "(~moved[", "(moved[");
    workspace.kat("").exits(1).says("`mlkem512_dec` is wrong");
    workspace.0.write("hls/keccak/permutation.h", good);
    workspace.kat("").exits(0);
}

#[test]
fn a_fault_that_only_the_checks_reach_or_only_hls_sees_fails_too() {
    let workspace = Workspace::new();
    workspace.edit("hls/status.h", "(-2)", "0");
    workspace.kat("--vectors-only").exits(0);
    workspace.kat("").exits(1);
    Workspace::planted("\n#ifdef __SYNTHESIS__\nreturn 0;\n#endif\n").kat("").exits(1);
}

#[test]
fn c_that_crashes_is_a_fault_with_its_cause() {
    for (statement, cause) in [
        ("ss[4] = 1;", "port ss: it touches byte 32 of `ss`, which has 32"),
        ("ss[-1] = 1;", "it touches byte -8 of `ss`"),
        ("if (ct[96]) return 1;", "it touches byte 768 of `ct`, which has 768"),
        ("*(uint64_t *)sk = 0;", "it writes byte 0 of `sk`, which is an input"),
        ("volatile int few[2] = {0}, at = 2; few[at] = 1;", "beyond the bounds of an array"),
        ("*(volatile int *)8 = 1;", "far from its buffers"),
    ] {
        let ran = Workspace::planted(statement).kat("--json").exits(3).says(cause);
        assert_eq!(ran.json()["faults"][0]["fault"], "crash");
    }
}

#[test]
fn a_local_array_that_is_too_short_for_a_helper_is_a_fault() {
    for array in ["message[SEED_WORDS", "reencrypted[CT_WORDS"] {
        let workspace = Workspace::new();
        let declared = format!(" {array}]");
        let text = workspace.0.read(SOURCE);
        let (helpers, top) = text.split_once("int PE_NAME").unwrap();
        let top = top.replacen(&declared, &format!(" {array} - 1]"), 1);
        workspace.0.write(SOURCE, format!("{helpers}int PE_NAME{top}"));
        workspace.kat("").exits(3).says("beyond the bounds of an array");
    }
}

#[test]
fn a_local_variable_does_not_start_as_zero() {
    Workspace::planted("uint64_t unset; if (unset) return 0;").kat("").exits(1);
}

#[test]
fn a_kernel_may_have_its_own_main_and_write() {
    let workspace = Workspace::new();
    let more = "int write(void) { return 0; }\nint main(void) { return write(); }\n";
    workspace.0.write(SOURCE, workspace.0.read(SOURCE) + more);
    workspace.kat("").exits(0);
}

#[test]
fn the_calls_after_a_crash_run_as_usual() {
    let workspace = Workspace::planted("if (ct[0] & 1) ss[4] = 1;");
    let vectors = workspace.0.generate("ml-kem-512 --count 20");
    let first_bytes = vectors.lines().filter_map(|line| line.strip_prefix("ct = "));
    let is_even = |hex: &&str| u8::from_str_radix(&hex[..2], 16).unwrap().is_multiple_of(2);
    let sound = first_bytes.filter(is_even).count();
    let ran = workspace.0.kat(vectors, &format!("--core {KERNEL} --json")).exits(3);
    assert_eq!(ran.json()["suites"][0]["calls"]["decaps"]["passed"], sound);
}

#[test]
fn c_that_never_returns_meets_its_deadline() {
    let workspace = Workspace::planted("for (volatile int ever = 1; ever;) {}");
    workspace.kat("--deadline 0.2 --vectors-only").exits(3).says("raised no interrupt");
}

#[test]
fn what_the_c_prints_stays_out_of_the_result() {
    let workspace = Workspace::planted("int puts(const char *); puts(\"hi\");");
    let ran = workspace.kat("--json --vectors-only").exits(0);
    assert_eq!((ran.counts(), ran.err.matches("hi\n").count()), ([3, 0, 0], 3));
}

#[test]
fn a_mistake_in_the_c_or_its_description_names_the_line() {
    let workspace = Workspace::planted("undeclared = 1;");
    let line = workspace.0.read(SOURCE).lines().position(|line| line.contains("undeclared"));
    let ran = workspace.kat("").exits(2).says(&format!("dec.c:{}:", line.unwrap() + 1));
    assert!(!ran.err.contains("\\n"), "{}", ran.err);
    workspace.0.run(&format!("kat --core {SOURCE}")).exits(2).says("name the kernel.json");

    for (key, value, cause) in [
        ("/TopFunction", json!("other"), "none of `Files` defines `other`"),
        ("/Files/0", json!("lost.c"), "lost.c cannot be read"),
        ("/Arguments/1/Name", json!("text"), "`Arguments` lacks"),
        ("/Arguments/1/Passing", json!("by value"), "are not those of `mlkem512_dec`"),
    ] {
        let workspace = Workspace::new();
        workspace.describe(|kernel| *kernel.pointer_mut(key).unwrap() = value);
        workspace.kat("").exits(2).says("kernel.json:").says(cause);
    }
    workspace.kat("--device rtl").exits(2).says("`pqcha hls` makes Verilog");
}

#[test]
fn arguments_go_to_the_parameters_of_their_names() {
    let workspace = Workspace::new();
    workspace.describe(|kernel| kernel["Arguments"].as_array_mut().unwrap().reverse());
    workspace.kat("").exits(0);
}

#[test]
fn a_kernel_of_another_name_and_id_needs_a_mapping() {
    let workspace = Workspace::new();
    workspace.describe(|kernel| {
        kernel["Name"] = json!("mine");
        kernel["Id"] = json!(7);
    });
    workspace.kat("").exits(2).says("cannot tell which call `mine` makes").says("--map");
    workspace.kat("--map mlkem512_dec=mine").exits(0);
    workspace.kat("--map mlkem512_dec=7").exits(0);
}

#[test]
fn no_output_replaces_a_kernels_source() {
    let workspace = Workspace::new();
    let before = workspace.0.read("hls/bits.h");
    workspace.kat("--junit hls/bits.h --force").exits(2);
    assert_eq!(workspace.0.read("hls/bits.h"), before);
}

#[test]
fn an_edited_kernel_runs_behind_the_driver_too() {
    let workspace = Workspace::new();
    let arguments = format!("exec --core {KERNEL} -- PQCHA kat --device tapasco --limit 3");
    let run = || Ran::from(&mut with_library(&workspace.0, &DOUBLE, &arguments));
    run().exits(0).says("records: 3 passed");
    let bench = format!("bench --device tapasco --core {KERNEL} --samples 1 --json");
    let mut bench = with_library(&workspace.0, &DOUBLE, &format!("exec -- PQCHA {bench}"));
    assert_eq!(Ran::from(&mut bench).exits(0).json()["results"][0]["memory"]["masters"], 3);
    let preset = format!("exec --core {KERNEL} --preset fast -- true");
    workspace.0.run(&preset).exits(2).says("need a Verilog core");
    workspace.edit("hls/keccak/permutation.h", "(~moved[", "(moved[");
    run().exits(1);
}
