//! Tests that every PE keeps to the subset of C that HLS compilers take, and to its memory bound.
//!
//! The test reads gcc's call graph and the symbols of an object. The object is not optimised, so every
//! function and array of the source still exists in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::pe::Pe;
use crate::tools::{check_in_parallel, find_tool, run};

/// A way in which C leaves the subset. A string names the symbol or function that is to blame.
#[derive(Debug, PartialEq)]
enum Fault {
    UndefinedSymbol(String),
    ExternalSymbol(String),
    MutableGlobal(String),
    Recursion(String),
    IndirectCall(String),
    /// The size of a stack frame is not known at compile time.
    VariableFrame(String),
    /// A function between the top and Keccak is not inlined, so Vitis would build a second Keccak.
    SecondKeccak(String),
    InlineAssembly,
    TooMuchMemory,
}

struct Function {
    name: String,
    frame_bytes: usize,
    frame_is_fixed: bool,
    is_inlined: bool,
}

/// A call, by the titles of the two functions.
struct Call {
    caller: String,
    callee: String,
}

/// The functions of one translation unit, and their calls.
///
/// gcc knows each function by a title, which for a static function is `file:name`.
struct CallGraph {
    /// The functions by title.
    functions: BTreeMap<String, Function>,
    calls: Vec<Call>,
}

impl CallGraph {
    /// Reads what `-fcallgraph-info=su` writes. The label of a function with a body is
    /// `name\nfile:line:column\nN bytes (static)`.
    fn parse(text: &str) -> Self {
        let mut graph = Self { functions: BTreeMap::new(), calls: Vec::new() };
        for line in text.lines() {
            let quoted: Vec<&str> = line.split('"').skip(1).step_by(2).collect();
            if line.starts_with("edge:") {
                graph.calls.push(Call { caller: quoted[0].into(), callee: quoted[1].into() });
            } else if line.starts_with("node:")
                && let [name, place, frame] = quoted[1].split("\\n").collect::<Vec<_>>()[..]
            {
                let (bytes, kind) = frame.split_once(" bytes ").unwrap();
                let function = Function {
                    name: name.into(),
                    frame_bytes: bytes.parse().unwrap(),
                    frame_is_fixed: kind != "(dynamic)",
                    is_inlined: body_starts_with(place, "HLS_INLINE"),
                };
                graph.functions.insert(quoted[0].into(), function);
            }
        }
        graph
    }

    /// Returns the titles of the functions that `caller` calls directly.
    fn callees<'a>(&'a self, caller: &'a str) -> impl Iterator<Item = &'a str> {
        self.calls.iter().filter(move |call| call.caller == caller).map(|call| call.callee.as_str())
    }

    /// Returns the titles of all functions that a call of `title` can lead to.
    fn reachable_from<'a>(&'a self, title: &'a str) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::new();
        let mut to_visit = vec![title];
        while let Some(caller) = to_visit.pop() {
            for callee in self.callees(caller) {
                if reached.insert(callee) {
                    to_visit.push(callee);
                }
            }
        }
        reached
    }

    fn faults(&self, top: &str) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (title, function) in &self.functions {
            let name = || function.name.clone();
            let reached = self.reachable_from(title);
            if reached.contains(title.as_str()) {
                faults.push(Fault::Recursion(name()));
            }
            if self.callees(title).any(|callee| callee == "__indirect_call") {
                faults.push(Fault::IndirectCall(name()));
            }
            if !function.frame_is_fixed {
                faults.push(Fault::VariableFrame(name()));
            }
            let uses_keccak = reached.iter().any(|title| title.ends_with(":keccak_permute"));
            if uses_keccak && function.name != top && !function.is_inlined {
                faults.push(Fault::SecondKeccak(name()));
            }
        }
        faults
    }

    /// Returns the bytes of all stack frames together. The deepest chain of frames would be too little,
    /// because hardware modules do not share their RAMs. Hardware lacks the frame that wipes the stack.
    fn memory_bytes(&self) -> usize {
        let in_hardware = self.functions.values().filter(|function| function.name != "wipe_stack");
        in_hardware.map(|function| function.frame_bytes).sum()
    }
}

/// Says whether the body of the function at `place`, which is `file:line:column`, starts with `word`.
fn body_starts_with(place: &str, word: &str) -> bool {
    let (file_and_line, _column) = place.rsplit_once(':').unwrap();
    let (file, line) = file_and_line.rsplit_once(':').unwrap();
    let line: usize = line.parse().unwrap();
    let text = fs::read_to_string(file).unwrap();
    let from_function: String = text.lines().skip(line - 1).collect();
    let (_, body) = from_function.split_once('{').unwrap();
    body.trim_start().starts_with(word)
}

/// Returns the faults in `listing`, the output of `nm -P`.
fn symbol_faults(listing: &str, top: &str) -> Vec<Fault> {
    let mut faults = Vec::new();
    for line in listing.lines() {
        let mut columns = line.split(' ');
        let name = columns.next().unwrap().to_owned();
        let symbol_type = columns.next().unwrap();
        match symbol_type {
            // Static functions, static constants and the top function are allowed.
            "t" | "r" => {}
            "T" if name == top => {}
            "U" => faults.push(Fault::UndefinedSymbol(name)),
            "T" | "R" | "W" => faults.push(Fault::ExternalSymbol(name)),
            _ => faults.push(Fault::MutableGlobal(name)),
        }
    }
    faults
}

struct Findings {
    faults: Vec<Fault>,
    memory_bytes: usize,
}

/// Compiles `source`, whose top function is `top`, and finds every way in which it leaves the subset.
fn examine(source: &Path, flags: &[String], top: &str, memory_bound_kib: usize) -> Findings {
    let folder = tempfile::tempdir().unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=c99", "-O0", "-ffreestanding", "-fno-pic", "-fno-stack-protector"]);
    if cfg!(target_arch = "x86_64") {
        // gcc would leave the red zone out of a frame's size.
        gcc.arg("-mno-red-zone");
    }
    gcc.args(["-fcallgraph-info=su", "-save-temps=obj", "-c", "-o", "unit.o"]);
    run(gcc.args(flags).arg(source).current_dir(&folder)).assert_success();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();

    let graph = CallGraph::parse(&read("unit.ci"));
    assert!(graph.functions.contains_key(top), "{top} is not in the call graph");
    let symbols =
        run(Command::new("nm").args(["-P", "unit.o"]).current_dir(&folder)).assert_success();
    let mut faults = symbol_faults(&symbols, top);
    faults.extend(graph.faults(top));
    if read("unit.i").contains("__asm") {
        faults.push(Fault::InlineAssembly);
    }
    let memory_bytes = graph.memory_bytes();
    if memory_bytes > 1024 * memory_bound_kib {
        faults.push(Fault::TooMuchMemory);
    }
    Findings { faults, memory_bytes }
}

fn has_tools() -> bool {
    let what = "the check of the HLS subset";
    find_tool(&["gcc"], &["-fcallgraph-info=su", "-E", "-xc", "-"], what).is_some()
        && find_tool(&["nm"], &["--version"], what).is_some()
}

/// Returns the bound on a PE's local memory, in KiB, as `docs/reference/kernels.md` states it.
fn memory_bound(pe: &Pe) -> usize {
    let [keygen, enc_or_sign, dec_or_verify] = match pe.scheme() {
        "kyber2" | "mlkem512" => [8, 9, 12],
        "kyber3" | "mlkem768" => [9, 10, 13],
        "kyber4" | "mlkem1024" => [10, 11, 16],
        "dilithium2" | "mldsa44" => [16, 53, 19],
        "dilithium3" | "mldsa65" => [19, 78, 22],
        "dilithium5" | "mldsa87" => [22, 117, 26],
        "aes256gcm" => [2; 3],
        scheme => panic!("no memory bound is stated for {scheme}"),
    };
    match pe.operation() {
        "keygen" => keygen,
        "enc" | "sign" => enc_or_sign,
        _ => dec_or_verify,
    }
}

#[test]
fn every_pe_keeps_to_the_subset_and_to_its_memory_bound() {
    if has_tools() {
        check_in_parallel(&Pe::all(), |pe| {
            let findings =
                examine(&pe.source(), &pe.compiler_flags, &pe.top_function, memory_bound(pe));
            println!("{}: {} bytes of local memory", pe.name, findings.memory_bytes);
            assert_eq!(findings.faults, [], "{}", pe.name);
        });
    }
}

#[test]
fn each_rule_of_the_subset_catches_a_sample_that_breaks_it() {
    use Fault::*;
    if !has_tools() {
        return;
    }
    let hashing = |directive: &str| {
        format!(
            "#define HLS_INLINE\nstatic int keccak_permute(int x) {{ return x; }}\n\
             static int hash(int x) {{ {directive} return keccak_permute(x); }}"
        )
    };
    // Each sample has the code before `int top(int x)`, the body of `top`, and the expected faults.
    let samples = [
        (&*hashing("HLS_INLINE"), "return hash(x);", vec![]),
        (&*hashing(""), "return hash(x);", vec![SecondKeccak("hash".into())]),
        ("int rand(void);", "return rand();", vec![UndefinedSymbol("rand".into())]),
        ("int extra(void) { return 1; }", "return extra();", vec![ExternalSymbol("extra".into())]),
        ("const int table[2] = {1};", "return table[x];", vec![ExternalSymbol("table".into())]),
        ("static int calls;", "return calls++;", vec![MutableGlobal("calls".into())]),
        ("", "static int last = 1; return last += x;", vec![MutableGlobal("last.0".into())]),
        (
            "int top(int);\nstatic int back(int x) { return top(x - 1); }",
            "return x ? back(x) : 0;",
            vec![Recursion("back".into()), Recursion("top".into())],
        ),
        (
            "static int one(void) { return 1; }",
            "int (*f)(void) = one; return f();",
            vec![IndirectCall("top".into())],
        ),
        ("", "int a[x]; a[0] = x; return a[0];", vec![VariableFrame("top".into())]),
        ("", "__asm__(\"\"); return x;", vec![InlineAssembly]),
        ("", "char a[1025]; a[x] = 1; return a[0];", vec![TooMuchMemory]),
    ];
    for (before, body, expected) in samples {
        let folder = tempfile::tempdir().unwrap();
        let source = folder.path().join("sample.c");
        fs::write(&source, format!("{before}\nint top(int x) {{ {body} }}\n")).unwrap();
        assert_eq!(examine(&source, &[], "top", 1).faults, expected, "{before} {body}");
    }
}
