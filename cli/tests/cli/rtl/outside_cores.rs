//! Cores that others wrote, unmodified, from the folder that `PQCHA_TEST_CORES` names.

use std::path::PathBuf;

use super::workspace::{pattern, workspace};
use crate::sandbox::{Ran, Sandbox};

/// Returns a workspace whose `core.toml` is drafted from the outside core `name`.
fn drafted(name: &str) -> Sandbox {
    let sandbox = workspace();
    let folder = PathBuf::from(std::env::var_os("PQCHA_TEST_CORES").unwrap());
    Ran::from(sandbox.command("core init").arg(folder.join(name))).exits(0);
    sandbox
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_CORES"]
fn tapascos_counter_takes_the_cycles_that_it_is_given() {
    let sandbox = drafted("Counter.zip");
    sandbox.append("core.toml", "[function.count]\n0x20 = 'cycles'");
    let overheads = [10, 1000, 100_000].map(|given| {
        let ran = sandbox.run(&format!("core run core.toml count cycles={given} --json")).exits(0);
        ran.cycles() - given
    });
    assert_eq!(overheads, [overheads[0]; 3]);
    assert!(overheads[0] < 10, "{overheads:?}");
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_CORES"]
fn tapascos_memory_benchmark_measures_the_cards_memory() {
    let sandbox = drafted("MemoryBenchmark.zip");
    let functions = "return_varies = true\nscratch = { at = 0, bytes = 0x40000000 }\n\
                     [function.run]\n0x20 = 'op'\n0x30 = 'cycles'\n0x40 = 'bytes'\n0x50 = 'seed'\n0x60 = 1";
    sandbox.append("core.toml", functions);
    let measured = |call: String| {
        let ran = sandbox.run(&format!("core run core.toml run cycles=0 seed=9 --json {call}"));
        ran.exits(0).json()["return"].as_u64().unwrap()
    };
    // Its own timer sees each cycle of latency, and 64 bytes a cycle when it reads, writes, or does both.
    let [near, far] =
        [32, 132].map(|latency| measured(format!("op=6 bytes=128 --latency {latency}")));
    assert!(far - near == 100, "{near} {far}");
    assert!((32..40).contains(&near), "{near} {far}");
    for op in 0..3 {
        let [short, long] =
            [1 << 16, 1 << 17].map(|bytes| measured(format!("op={op} bytes={bytes}")));
        assert!((1024..1100).contains(&(long - short)), "{op}: {short} {long}");
    }
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_CORES"]
fn vivado_hlss_vadd_adds_with_and_without_an_adapter() {
    let sandbox = drafted("vadd");
    sandbox.write("core.toml", sandbox.read("core.toml").replace("\"?\"", "\"4 * size\""));
    sandbox.write("card.toml", format!("id = 9\n{}", sandbox.read("core.toml")));
    sandbox.run("export out --core card.toml").exits(0).says("has an adapter");
    sandbox.run("core init out/ip/vadd_vadd.zip -o pe/core.toml").exits(0);
    for words in [1, 17, 3000] {
        let a = pattern(4 * words);
        let b = pattern(4 * words + 9).split_off(9);
        sandbox.write("a", &a);
        sandbox.write("b", &b);
        let word = |bytes: &[u8]| u32::from_le_bytes(bytes.try_into().unwrap());
        let sum = a
            .chunks(4)
            .zip(b.chunks(4))
            .flat_map(|(a, b)| word(a).wrapping_add(word(b)).to_le_bytes());
        let sum: Vec<_> = sum.collect();
        for core in ["core.toml", "pe"] {
            let ran = sandbox.run(&format!("core run {core} vadd_vadd in1=@a in2=@b --json"));
            assert_eq!(ran.exits(0).output("out_r"), sum, "{core}");
        }
    }
}
