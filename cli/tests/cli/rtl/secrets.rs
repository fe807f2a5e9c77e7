//! The files of a simulation that hold secrets.

use std::fs::File;
use std::os::unix::fs::symlink;

use super::workspace::workspace;
use crate::sandbox::Ran;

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
