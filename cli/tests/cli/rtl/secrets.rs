//! The files and the memory of a simulation that hold secrets.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::workspace::workspace;
use crate::sandbox::{Ran, in_package};

const CALL: &str = "core run copier.toml copy a=efbeadde --once";

#[test]
#[ignore = "needs Verilator"]
fn a_waveform_is_private_and_replaces_only_an_earlier_one() {
    let sandbox = workspace();
    for _ in 0..2 {
        sandbox.run(&format!("{CALL} --waveform w.vcd")).exits(0);
        assert_eq!(sandbox.mode("w.vcd"), 0o600);
    }
    assert!(sandbox.read("w.vcd").contains(&format!("{:b}", 0xdeadbeef_u32)));

    let of_a_testbench = sandbox.read("w.vcd").replacen("module core", "module TOP", 1);
    sandbox.write("mine.vcd", &of_a_testbench);
    sandbox.run(&format!("{CALL} --waveform mine.vcd")).exits(2).says("--force");
    assert_eq!(sandbox.read("mine.vcd"), of_a_testbench);
    sandbox.run(&format!("{CALL} --waveform mine.vcd --force")).exits(0);
    assert_eq!(sandbox.mode("mine.vcd"), 0o600);

    symlink("/dev/full", sandbox.path("full.vcd")).unwrap();
    sandbox.run(&format!("{CALL} --waveform full.vcd")).exits(2).says("No space left");
}

#[test]
#[ignore = "needs Verilator"]
fn a_secret_output_is_private_in_a_file_and_in_redirected_text() {
    let sandbox = workspace();
    let redirected = |name: &str| {
        let file = File::create(sandbox.path(name)).unwrap();
        sandbox.share(name);
        Ran::from(sandbox.command(CALL).stdout(file)).exits(0);
        sandbox.mode(name)
    };
    assert_eq!(redirected("public.txt"), 0o644);
    sandbox.edit("copier.toml", "output = \"b\",", "output = \"b\", secret = true,");
    assert_eq!(redirected("secret.txt"), 0o600);

    sandbox.run(&format!("{CALL} b=@b.bin")).exits(0);
    sandbox.run("core run copier.toml copy a=0102 --once b=@b.bin").exits(0);
    assert_eq!(sandbox.bytes("b.bin"), vec![1, 2]);
    assert_eq!(sandbox.mode("b.bin"), 0o600);
    sandbox.write("mine.bin", [3, 4, 5, 6]);
    sandbox.run(&format!("{CALL} b=@mine.bin")).exits(2).says("--force");
}

#[test]
#[ignore = "needs Verilator"]
fn a_simulation_frees_no_memory_that_holds_a_secret() {
    let sandbox = workspace();
    sandbox.edit("copier.toml", "input = \"a\",", "input = \"a\", secret = true,");
    sandbox.edit("copier.toml", "output = \"b\",", "output = \"b\", secret = true,");
    // The text fills one beat of the bus, so that the core's registers hold it whole.
    sandbox.write("a.bin", "S3cr3tK3".repeat(40));
    let call = "core run copier.toml copy a=@a.bin b=@b.bin --force";
    sandbox.run(call).exits(0);

    let blocks_with = |text: &str| {
        let mut compile = Command::new("cc");
        compile.args([
            "-shared",
            "-fPIC",
            "-Wall",
            "-Wextra",
            "-Werror",
            &format!("-DSOUGHT={text:?}"),
        ]);
        compile
            .arg(in_package("tests/cli/rtl/freed_memory.c"))
            .arg("-o")
            .arg(sandbox.path("free.so"));
        Ran::from(&mut compile).exits(0);
        let mut command = sandbox.command(call);
        command.env("LD_PRELOAD", sandbox.path("free.so"));
        Ran::from(&mut command).exits(0).err.matches("a freed block holds the text").count()
    };
    assert_eq!(blocks_with("S3cr3tK3"), 0);
    assert_ne!(blocks_with("copier.toml"), 0);
}
