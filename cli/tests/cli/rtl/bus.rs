//! The card's memory and control port, and our AXI blocks, on sound cores.

use std::time::{Duration, Instant};

use pqcha_devices::{DeviceName, Setup};
use pqcha_runtime::{Options, RegisterWrite};

use super::workspace::{pattern, set_address_bits, turn_assertions_on, workspace};
use crate::sandbox::Ran;

#[test]
#[ignore = "needs Verilator"]
fn every_bus_width_copies_any_length_with_and_without_stalls() {
    let sandbox = workspace();
    turn_assertions_on(&sandbox, "copier.toml");
    for (data, control) in [(8, 32), (16, 64), (32, 32), (128, 64), (512, 32)] {
        for length in [0, 1, 63, 64, 65, 1000, 9001] {
            sandbox.write("a", pattern(length));
            let widths = format!("--parameter DataWidth={data} --parameter ControlWidth={control}");
            let ran =
                sandbox.run(&format!("core run copier.toml copy a=@a --json {widths}")).exits(0);
            assert_eq!(ran.output("b"), pattern(length), "{widths}");
            assert_eq!(ran.json()["return"], length as u64 * 0x1_0000_0001);
        }
    }
}

#[test]
#[ignore = "needs Verilator and clang++-16"]
fn a_core_also_runs_when_clang_compiles_it() {
    let sandbox = workspace();
    sandbox.write("a", pattern(100));
    let mut command = sandbox.command("core run copier.toml copy a=@a --json");
    let ran = Ran::from(command.env("CXX", "clang++-16")).exits(0);
    assert_eq!(ran.output("b"), pattern(100));
}

#[test]
#[ignore = "needs Verilator"]
fn an_assertion_of_our_blocks_stops_a_core_only_if_its_manifest_asks_for_them() {
    let sandbox = workspace();
    // The reader takes only an address that is a multiple of the bus's width.
    sandbox.edit("copier.toml", r#"{ input = "a", bytes = "n" }"#, "3");
    let call = "core run copier.toml copy n=4 --once";
    let without_assertions = sandbox.run(call).exits(3).says("port mem, cycle ");
    assert!(!without_assertions.err.contains("assertion"));

    // The test of the bus widths has these parameters too, so the two share a build.
    turn_assertions_on(&sandbox, "copier.toml");
    sandbox
        .run(&format!("{call} --parameter DataWidth=32 --parameter ControlWidth=32"))
        .exits(3)
        .says("the simulation stops: an assertion")
        .says("pqcha_burst_splitter.sv:");
}

#[test]
#[ignore = "needs Verilator"]
fn narrow_unaligned_wrapping_and_fixed_bursts_carry_the_right_bytes() {
    let sandbox = workspace();
    let a = pattern(16);
    let moved = |shape: &str| {
        let call = format!("core run breakable.toml move a={} --json {shape}", hex::encode(&a));
        sandbox.run(&call).exits(0).output("b")
    };
    assert_eq!(moved("beats=16 size=0 kind=1 offset=0"), a);
    assert_eq!(moved("beats=7 size=1 kind=1 offset=3")[3..], a[3..]);
    assert_eq!(moved("beats=3 size=2 kind=1 offset=5")[5..], a[5..]);
    assert_ne!(moved("beats=3 size=2 kind=1 offset=5")[4], a[4]);
    assert_eq!(moved("beats=4 size=2 kind=0 offset=0"), a[..4].repeat(4));
    assert_eq!(moved("beats=2 size=2 kind=2 offset=4")[4..12], [&a[4..8], &a[..4]].concat());
}

#[test]
#[ignore = "needs Verilator"]
fn cycles_are_those_that_the_cores_states_add_up_to() {
    let sandbox = workspace();
    for (latency, beats) in [(1, 1), (32, 4), (100, 16)] {
        let a = hex::encode(pattern(4 * beats as usize));
        let call = format!(
            "core run breakable.toml move a={a} beats={beats} size=2 kind=1 offset=0 --json"
        );
        let ran = sandbox.run(&format!("{call} --latency {latency}")).exits(0);
        // The terms are the start pulse, the state Ask, the read from its address to its last beat, the
        // state Tell, the write's beats, its response, and the status register.
        assert_eq!(ran.cycles(), 1 + 1 + (latency + beats - 1) + 1 + beats + latency + 1);
        assert_eq!(ran.json()["memory_wait_cycles"]["value"], 2 * (latency - 1));
    }
}

#[test]
#[ignore = "needs Verilator"]
fn several_outstanding_reads_hide_the_latency() {
    let sandbox = workspace();
    sandbox.write("a", pattern(8000));
    let run = |more| {
        sandbox
            .run(&format!("core run copier.toml copy a=@a --json --once {more}"))
            .exits(0)
            .cycles()
    };
    assert!((1000..1100).contains(&run("")), "{}", run(""));
    let stalled = ["--stalls 1", "--stalls 1", "--stalls 2"].map(run);
    assert!(stalled[0] > 1200, "{stalled:?}");
    assert!(stalled[0] == stalled[1], "{stalled:?}");
    assert!(stalled[0] != stalled[2], "{stalled:?}");
}

#[test]
#[ignore = "needs Verilator"]
fn byte_orders_are_turned_on_the_way_in_and_out() {
    let sandbox = workspace();
    let manifest = sandbox.read("copier.toml");
    let copied = |input_order: &str, output_order: &str, input: &str| {
        let text = manifest
            .replace("\"a\",", &format!("\"a\", byte_order = \"{input_order}\","))
            .replace("\"b\",", &format!("\"b\", byte_order = \"{output_order}\","));
        sandbox.write("copier.toml", text);
        let ran = sandbox.run(&format!("core run copier.toml copy a={input} --json")).exits(0);
        hex::encode(ran.output("b"))
    };
    assert_eq!(copied("big32", "little", "0102030405060708"), "0403020108070605");
    assert_eq!(copied("little", "big64", "0102030405060708"), "0807060504030201");
    assert_eq!(copied("reversed", "little", "010203"), "030201");
    assert_eq!(copied("big32", "little", "010203040506"), "040302010000");
}

#[test]
#[ignore = "needs Verilator"]
fn buffers_are_put_where_few_address_bits_reach_them() {
    let sandbox = workspace();
    set_address_bits(&sandbox, 12);
    sandbox.edit("copier.sv", "module", "// With 12 address bits.\nmodule");
    sandbox.write("a", pattern(1900));
    assert_eq!(
        sandbox.run("core run copier.toml copy a=@a --json").exits(0).output("b"),
        pattern(1900)
    );
    sandbox.write("a", pattern(2100));
    sandbox.run("core run copier.toml copy a=@a").exits(3).says("do not fit 12 address bits");
}

#[test]
#[ignore = "needs Verilator"]
fn a_buffer_can_be_both_input_and_output() {
    let sandbox = workspace();
    sandbox.edit("copier.toml", r#"output = "b", bytes = "n""#, r#"inout = "b", bytes = 4"#);
    sandbox.run("core run copier.toml copy a=0102 b=aabbccdd").exits(0).says("b = 0102ccdd");
}

#[test]
#[ignore = "needs Verilator"]
fn a_build_serves_until_a_source_a_header_or_a_parameter_changes() {
    let sandbox = workspace();
    // The sandbox's path makes a content that no other test has built.
    let mark = format!("// {}\n", sandbox.path("").display());
    let change = |file: &str| sandbox.append(file, &mark);
    let builds = |options| {
        let ran = sandbox.run(&format!("core run copier.toml copy a=00 {options}")).exits(0);
        ran.err.contains("building")
    };
    change("copier.sv");
    assert!(builds(""));
    assert!(!builds("--latency 3"));
    change("control.svh");
    assert!(builds(""));
    assert!(builds("--parameter DataWidth=32"));
    assert!(!builds(""));
}

#[test]
#[ignore = "needs Verilator"]
fn a_host_of_its_own_drives_it_through_the_device_trait() {
    let sandbox = workspace();
    let setup = Setup { cores: vec![sandbox.path("copier.toml")], ..Setup::default() };
    let target = setup.open(DeviceName::Rtl, Options::default()).unwrap();
    let device = target.executor().unwrap().device();
    let deadline = Instant::now() + Duration::from_secs(60);
    let [a, b] = [100, 100].map(|bytes| device.allocate(bytes).unwrap());
    device.copy_in(a, &pattern(100)).unwrap();
    let mut pe = device.acquire(1, deadline).unwrap().unwrap();
    let mut copy = |length| {
        let arguments = [(0x20, a), (0x30, b), (0x40, length)];
        pe.start(&arguments.map(|(register, value)| RegisterWrite::new(register, value)))?;
        pe.wait(deadline)
    };
    assert!(copy(200).unwrap_err().to_string().contains("which has 100"));
    assert_eq!(copy(100), Ok(true));
    let mut copied = [0; 100];
    device.copy_out(b, &mut copied).unwrap();
    assert_eq!(copied[..], pattern(100));
}
