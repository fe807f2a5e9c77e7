//! `--core kernel.json`: the C of an exported kernel, with edits, on the virtual card.

use serde_json::{Value, json};

use crate::libraries::{DOUBLE, cc, run_with_library};
use crate::sandbox::{Ran, Sandbox};

const KERNEL: &str = "kernel/mlkem512_dec/kernel.json";
const SOURCE: &str = "hls/kem/dec.c";

/// Returns a sandbox with an exported workspace.
fn exported() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("export .").exits(0);
    sandbox
}

/// Returns an exported workspace with `statement` at the start of the decapsulation.
fn planted(statement: &str) -> Sandbox {
    let workspace = exported();
    let first_line = "HLS_ONE_INSTANCE(keccak_permute)";
    workspace.edit(SOURCE, first_line, &format!("{first_line} {statement}"));
    workspace
}

/// Applies `change` to the JSON of [`KERNEL`].
fn edit_description(workspace: &Sandbox, change: impl FnOnce(&mut Value)) {
    let mut kernel = workspace.read_json(KERNEL);
    change(&mut kernel);
    workspace.write(KERNEL, format!("{kernel:#}"));
}

/// Tests [`KERNEL`] on three records.
fn kat(workspace: &Sandbox, options: &str) -> Ran {
    workspace.run(&format!("kat --core {KERNEL} --limit 3 {options}"))
}

#[test]
fn the_harness_compiles_without_warnings() {
    cc("../devices/src/kernel/host/harness.c", &["-c"], &Sandbox::new().path("harness.o"));
}

#[test]
fn unedited_kernels_pass_the_vectors_and_the_checks() {
    let workspace = exported();
    for name in ["mlkem512_dec", "kyber2_enc", "mldsa44_sign", "aes256gcm_open"] {
        let kat = format!("kat --core kernel/{name} --limit 3 --json");
        let result = workspace.run(&kat).exits(0).json();
        assert_eq!(result["device"], "virtual");
        assert!(result["passed"].as_u64() >= Some(3), "{result}");
        assert!(result["checks"]["passed"] != 0, "{result}");
    }
}

#[test]
fn a_fault_in_a_header_fails_until_it_is_mended() {
    let workspace = exported();
    let good = workspace.read("hls/keccak/permutation.h");
    workspace.edit("hls/keccak/permutation.h", "(~moved[", "(moved[");
    kat(&workspace, "").exits(1).says("`mlkem512_dec` is wrong");
    workspace.write("hls/keccak/permutation.h", good);
    kat(&workspace, "").exits(0);
}

#[test]
fn a_fault_that_only_the_checks_reach_or_only_hls_sees_fails_too() {
    let workspace = exported();
    workspace.edit("hls/status.h", "(-2)", "0");
    kat(&workspace, "--vectors-only").exits(0);
    kat(&workspace, "").exits(1);
    let workspace = planted("\n#ifdef __SYNTHESIS__\nreturn 0;\n#endif\n");
    kat(&workspace, "").exits(1);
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
        let workspace = planted(statement);
        let ran = kat(&workspace, "--json").exits(3).says(cause);
        assert_eq!(ran.json()["faults"][0]["fault"], "crash");
    }
}

#[test]
fn a_local_array_that_is_too_short_for_a_helper_is_a_fault() {
    for array in ["message[SEED_WORDS", "reencrypted[CT_WORDS"] {
        let workspace = exported();
        let declared = format!(" {array}]");
        let text = workspace.read(SOURCE);
        let (helpers, top) = text.rsplit_once("int PE_NAME").unwrap();
        let top = top.replacen(&declared, &format!(" {array} - 1]"), 1);
        workspace.write(SOURCE, format!("{helpers}int PE_NAME{top}"));
        kat(&workspace, "").exits(3).says("beyond the bounds of an array");
    }
}

#[test]
fn a_local_variable_does_not_start_as_zero() {
    let workspace = planted("uint64_t unset; if (unset) return 0;");
    kat(&workspace, "").exits(1);
}

#[test]
fn a_kernel_may_have_its_own_main_and_write() {
    let workspace = exported();
    let more = "int write(void) { return 0; }\nint main(void) { return write(); }\n";
    workspace.append(SOURCE, more);
    kat(&workspace, "").exits(0);
}

#[test]
fn the_calls_after_a_crash_run_as_usual() {
    let workspace = planted("if (ct[0] & 1) ss[4] = 1;");
    let vectors = workspace.generate("ml-kem-512 --count 20");
    let ciphertexts = vectors.lines().filter_map(|line| line.strip_prefix("ct = "));
    let first_bytes = ciphertexts.map(|hex| u8::from_str_radix(&hex[..2], 16).unwrap());
    let without_crash = first_bytes.filter(|byte| byte.is_multiple_of(2)).count();
    let ran = workspace.kat(vectors, &format!("--core {KERNEL} --json")).exits(3);
    assert_eq!(ran.json()["suites"][0]["calls"]["decaps"]["passed"], without_crash);
}

#[test]
fn c_that_never_returns_meets_its_deadline() {
    let workspace = planted("for (volatile int ever = 1; ever;) {}");
    kat(&workspace, "--deadline 0.2 --vectors-only").exits(3).says("raised no interrupt");
}

#[test]
fn what_the_c_prints_stays_out_of_the_result() {
    let workspace = planted("int puts(const char *); puts(\"ahoy\");");
    let ran = kat(&workspace, "--json --vectors-only").exits(0);
    assert_eq!(ran.counts(), [3, 0, 0]);
    // Instances run side by side, so another's text can come before a line's end.
    assert_eq!(ran.err.matches("ahoy").count(), 3);
}

#[test]
fn a_mistake_in_the_c_or_its_description_names_the_line() {
    let workspace = planted("undeclared = 1;");
    let line = workspace.read(SOURCE).lines().position(|line| line.contains("undeclared"));
    let ran = kat(&workspace, "").exits(2).says(&format!("dec.c:{}:", line.unwrap() + 1));
    assert!(!ran.err.contains("\\n"), "{}", ran.err);
    workspace.run(&format!("kat --core {SOURCE}")).exits(2).says("name the kernel.json");

    for (key, value, cause) in [
        ("/TopFunction", json!("other"), "none of `Files` defines `other`"),
        ("/Files/0", json!("lost.c"), "lost.c cannot be read"),
        ("/Arguments/1/Name", json!("text"), "`Arguments` lacks"),
        ("/Arguments/1/Passing", json!("by value"), "are not those of `mlkem512_dec`"),
    ] {
        let workspace = exported();
        edit_description(&workspace, |kernel| *kernel.pointer_mut(key).unwrap() = value);
        kat(&workspace, "").exits(2).says("kernel.json:").says(cause);
    }
    kat(&workspace, "--device rtl").exits(2).says("--tool bambu` makes Verilog");
}

#[test]
fn arguments_go_to_the_parameters_of_their_names() {
    let workspace = exported();
    edit_description(&workspace, |kernel| kernel["Arguments"].as_array_mut().unwrap().reverse());
    kat(&workspace, "").exits(0);
}

#[test]
fn a_kernel_of_another_name_and_id_needs_a_mapping() {
    let workspace = exported();
    edit_description(&workspace, |kernel| {
        kernel["Name"] = json!("mine");
        kernel["Id"] = json!(7);
    });
    kat(&workspace, "").exits(2).says("cannot tell which call `mine` makes").says("--map");
    kat(&workspace, "--map mlkem512_dec=mine").exits(0);
    kat(&workspace, "--map mlkem512_dec=7").exits(0);
}

#[test]
fn no_output_replaces_a_kernels_source() {
    let workspace = exported();
    let before = workspace.read("hls/bits.h");
    kat(&workspace, "--junit hls/bits.h --force").exits(2);
    assert_eq!(workspace.read("hls/bits.h"), before);
}

#[test]
fn an_edited_kernel_runs_behind_the_driver_too() {
    let workspace = exported();
    let arguments = format!("exec --core {KERNEL} -- PQCHA kat --device tapasco --limit 3");
    let run = || run_with_library(&workspace, &DOUBLE, &arguments);
    run().exits(0).says("records: 3 passed");
    let bench = format!("exec -- PQCHA bench --device tapasco --core {KERNEL} --samples 1 --json");
    let report = run_with_library(&workspace, &DOUBLE, &bench).exits(0).json();
    assert_eq!(report["results"][0]["memory"]["masters"], 3);
    let preset = format!("exec --core {KERNEL} --preset fast -- true");
    workspace.run(&preset).exits(2).says("need a Verilog core");
    workspace.edit("hls/keccak/permutation.h", "(~moved[", "(moved[");
    run().exits(1);
}
