//! Builds the library that `pqcha exec` preloads, so that running it needs no compiler.

use std::env;
use std::path::PathBuf;

const SOURCE: &str = "src/driver/preload.c";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let output = PathBuf::from(env::var("OUT_DIR")?).join("preload.so");
    let mut command =
        cc::Build::new().opt_level(2).debug(false).pic(true).try_get_compiler()?.to_command();
    let status =
        command.args(["-shared", SOURCE, "-ldl", "-lpthread", "-o"]).arg(output).status()?;
    if status.success() {
        Ok(())
    } else {
        Err(format!("compiling {SOURCE} ended with {status}").into())
    }
}
