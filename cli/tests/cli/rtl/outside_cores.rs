//! Cores that others wrote, unmodified, from the folder that `PQCHA_TEST_CORES` names.

use std::path::PathBuf;

use super::bench::{Bench, pattern};
use crate::sandbox::Ran;

/// With a draft of `name` as `core.toml`.
fn drafted(name: &str) -> Bench {
    let bench = Bench::new();
    let folder = PathBuf::from(std::env::var_os("PQCHA_TEST_CORES").unwrap());
    Ran::from(bench.command("core init").arg(folder.join(name))).exits(0);
    bench
}

fn describe(bench: &Bench, text: &str) {
    bench.sandbox.write("core.toml", bench.sandbox.read("core.toml") + text);
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_CORES"]
fn tapascos_counter_takes_the_cycles_that_it_is_given() {
    let bench = drafted("Counter.zip");
    describe(&bench, "[function.count]\n0x20 = 'cycles'");
    let cycles = [10, 1000, 100_000].map(|given| {
        bench.run(&format!("core run core.toml count cycles={given} --json")).exits(0).cycles()
            - given
    });
    assert!(cycles == [cycles[0]; 3] && cycles[0] < 10, "{cycles:?}");
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_CORES"]
fn tapascos_memory_benchmark_measures_the_cards_memory() {
    let bench = drafted("MemoryBenchmark.zip");
    let functions = "return_varies = true\nscratch = { at = 0, bytes = 0x40000000 }\n\
                     [function.run]\n0x20 = 'op'\n0x30 = 'cycles'\n0x40 = 'bytes'\n0x50 = 'seed'\n0x60 = 1";
    describe(&bench, functions);
    let measured = |call: String| {
        let ran = bench.run(&format!("core run core.toml run cycles=0 seed=9 --json {call}"));
        ran.exits(0).json()["return"].as_u64().unwrap()
    };
    // Its own timer sees each cycle of latency, and 64 bytes a cycle when it reads, writes, or does both.
    let [near, far] =
        [32, 132].map(|latency| measured(format!("op=6 bytes=128 --latency {latency}")));
    assert!(far - near == 100 && (32..40).contains(&near), "{near} {far}");
    for op in 0..3 {
        let [short, long] =
            [1 << 16, 1 << 17].map(|bytes| measured(format!("op={op} bytes={bytes}")));
        assert!((1024..1100).contains(&(long - short)), "{op}: {short} {long}");
    }
}

#[test]
#[ignore = "needs Verilator and PQCHA_TEST_CORES"]
fn vivado_hlss_vadd_adds() {
    let bench = drafted("vadd");
    bench
        .sandbox
        .write("core.toml", bench.sandbox.read("core.toml").replace("\"?\"", "\"4 * size\""));
    for words in [1, 17, 3000] {
        let a = pattern(4 * words);
        let b = pattern(4 * words + 9).split_off(9);
        bench.sandbox.write("a", &a);
        bench.sandbox.write("b", &b);
        let word = |bytes: &[u8]| u32::from_le_bytes(bytes.try_into().unwrap());
        let sum = a
            .chunks(4)
            .zip(b.chunks(4))
            .flat_map(|(a, b)| word(a).wrapping_add(word(b)).to_le_bytes());
        let ran = bench.run("core run core.toml vadd_vadd in1=@a in2=@b --json").exits(0);
        assert_eq!(ran.output("out_r"), sum.collect::<Vec<_>>());
    }
}
