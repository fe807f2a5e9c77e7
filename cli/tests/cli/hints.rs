//! A suggested command works when it is pasted. Those that need Verilator are in `rtl::hints`.

use crate::sandbox::Sandbox;

#[test]
fn a_failed_random_case_is_replayed_on_the_users_own_kernel() {
    let sandbox = Sandbox::new();
    sandbox.run("export -- -it's$mine").exits(0);
    sandbox.edit(
        "-it's$mine/hls/kem/keygen.c",
        "const int status = generate",
        "seeds[0] ^= 1; const int status = generate",
    );
    let options = "--core=-it's$mine/kernel/mlkem512_keygen --limit 1 --vectors-only --random 1";
    let ran = sandbox.run(&format!("kat {options} --save-failures a;b")).exits(1);
    // The built-in kernel would pass, so this fails only on the user's own.
    sandbox.paste(&ran.hint_before("replays")).exits(1).says("records: 0 passed, 1 failed");
}

#[test]
fn a_folder_without_a_manifest_gets_the_command_that_drafts_one_there() {
    let sandbox = Sandbox::new();
    sandbox.write("my core/top.v", "module top(input s_axi_awvalid); endmodule");
    let ran = sandbox.paste("pqcha kat --core 'my core'").exits(2);
    sandbox.paste(&ran.hint_before("drafts one")).exits(0);
    assert!(sandbox.read("my core/core.toml").contains("top.v"));
}
