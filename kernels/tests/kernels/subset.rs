//! A mechanical check of the C that HLS compilers take, from gcc's call graph and the symbols of an
//! unoptimised object, in which every function and array of the source still exists.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::pe::Pe;
use crate::tools::{find, for_each, run};

#[derive(Debug, PartialEq)]
enum Fault {
    UndefinedSymbol(String),
    ExternalSymbol(String),
    MutableGlobal(String),
    Recursion(String),
    IndirectCall(String),
    VariableFrame(String),
    /// A function between the top and Keccak is not inlined, so Vitis would build it another.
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

/// The functions of one translation unit and their calls, both under gcc's titles.
struct CallGraph {
    functions: BTreeMap<String, Function>,
    calls: Vec<(String, String)>,
}

impl CallGraph {
    /// Reads what `-fcallgraph-info=su` writes. The label of a function with a body is
    /// `name\nfile:line:column\nN bytes (static)`.
    fn parse(text: &str) -> Self {
        let mut graph = Self { functions: BTreeMap::new(), calls: Vec::new() };
        for line in text.lines() {
            let quoted: Vec<&str> = line.split('"').skip(1).step_by(2).collect();
            if line.starts_with("edge:") {
                graph.calls.push((quoted[0].into(), quoted[1].into()));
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

    /// Everything that a call of `title` can lead to.
    fn reach<'a>(&'a self, title: &'a str) -> BTreeSet<&'a str> {
        let mut reached = BTreeSet::new();
        let mut due = vec![title];
        while let Some(caller) = due.pop() {
            let callees = self.calls.iter().filter(|call| call.0 == caller).map(|call| &*call.1);
            due.extend(callees.filter(|callee| reached.insert(*callee)));
        }
        reached
    }

    fn faults(&self, top: &str) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (title, function) in &self.functions {
            let name = || function.name.clone();
            let reached = self.reach(title);
            if reached.contains(&**title) {
                faults.push(Fault::Recursion(name()));
            }
            if self.calls.contains(&(title.clone(), "__indirect_call".into())) {
                faults.push(Fault::IndirectCall(name()));
            }
            if !function.frame_is_fixed {
                faults.push(Fault::VariableFrame(name()));
            }
            let hashes = reached.iter().any(|title| title.ends_with(":keccak_permute"));
            if hashes && function.name != top && !function.is_inlined {
                faults.push(Fault::SecondKeccak(name()));
            }
        }
        faults
    }

    /// All frames together, and not the deepest chain of them: modules do not share their RAMs.
    fn memory(&self) -> usize {
        self.functions.values().map(|function| function.frame_bytes).sum()
    }
}

/// Whether the body of the function at `file:line:column` starts with `word`.
fn body_starts_with(place: &str, word: &str) -> bool {
    let [_, line, file] = place.rsplitn(3, ':').collect::<Vec<_>>()[..] else { panic!("{place}") };
    let text = fs::read_to_string(file).unwrap();
    let rest: String = text.lines().skip(line.parse::<usize>().unwrap() - 1).collect();
    rest.split_once('{').unwrap().1.trim_start().starts_with(word)
}

/// The faults in the output of `nm -P`.
fn symbol_faults(listing: &str, top: &str) -> Vec<Fault> {
    let fault = |line: &str| {
        let mut columns = line.split(' ');
        let name = columns.next().unwrap().to_owned();
        match columns.next().unwrap() {
            "t" | "r" => None,
            "T" if name == top => None,
            "U" => Some(Fault::UndefinedSymbol(name)),
            "T" | "R" | "W" => Some(Fault::ExternalSymbol(name)),
            _ => Some(Fault::MutableGlobal(name)),
        }
    };
    listing.lines().filter_map(fault).collect()
}

/// Every way in which `source` leaves the subset, and its local memory in bytes.
fn examine(source: &Path, flags: &[String], top: &str, kib: usize) -> (Vec<Fault>, usize) {
    let folder = tempfile::tempdir().unwrap();
    let mut gcc = Command::new("gcc");
    gcc.args(["-std=c99", "-O0", "-ffreestanding", "-fno-pic", "-fno-stack-protector"]);
    if cfg!(target_arch = "x86_64") {
        gcc.arg("-mno-red-zone"); // which gcc would leave out of a frame's size
    }
    gcc.args(["-fcallgraph-info=su", "-save-temps=obj", "-c", "-o", "unit.o"]);
    run(gcc.args(flags).arg(source).current_dir(&folder)).success();
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();

    let graph = CallGraph::parse(&read("unit.ci"));
    assert!(graph.functions.contains_key(top), "{top} is not in the call graph");
    let symbols = run(Command::new("nm").args(["-P", "unit.o"]).current_dir(&folder)).success();
    let mut faults = symbol_faults(&symbols, top);
    faults.extend(graph.faults(top));
    if read("unit.i").contains("__asm") {
        faults.push(Fault::InlineAssembly);
    }
    if graph.memory() > 1024 * kib {
        faults.push(Fault::TooMuchMemory);
    }
    (faults, graph.memory())
}

fn has_tools() -> bool {
    let what = "the check of the HLS subset";
    find(&["gcc"], &["-fcallgraph-info=su", "-E", "-xc", "-"], what).is_some()
        && find(&["nm"], &["--version"], what).is_some()
}

/// The bound on a PE's local memory, in KiB, as `docs/kernels.md` states it.
fn memory_bound(pe: &Pe) -> usize {
    let [keygen, second, third] = match pe.family() {
        "kyber2" | "mlkem512" => [8, 9, 12],
        "kyber3" | "mlkem768" => [9, 10, 13],
        "kyber4" | "mlkem1024" => [10, 11, 16],
        "dilithium2" | "mldsa44" => [16, 53, 19],
        "dilithium3" | "mldsa65" => [19, 78, 22],
        "dilithium5" | "mldsa87" => [22, 117, 26],
        "aes256gcm" => [2; 3],
        family => panic!("no memory bound is stated for {family}"),
    };
    match &pe.name[pe.family().len()..] {
        "_keygen" => keygen,
        "_enc" | "_sign" => second,
        _ => third,
    }
}

#[test]
fn every_pe_keeps_to_the_subset_and_to_its_memory_bound() {
    if has_tools() {
        for_each(&Pe::all(), |pe| {
            let (faults, bytes) =
                examine(&pe.source(), &pe.compiler_flags, &pe.top_function, memory_bound(pe));
            println!("{}: {bytes} bytes of local memory", pe.name);
            assert_eq!(faults, [], "{}", pe.name);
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
    // What comes before `int top(int x)`, its body, and the faults.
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
        assert_eq!(examine(&source, &[], "top", 1).0, expected, "{before} {body}");
    }
}
