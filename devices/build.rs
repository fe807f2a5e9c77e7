//! Builds the library that `pqcha exec` preloads, so that the command needs no compiler when it runs.

use std::env;
use std::path::PathBuf;

const SOURCE: &str = "src/driver/preload.c";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Ok(());
    }
    let library = PathBuf::from(env::var("OUT_DIR")?).join("preload.so");
    // The crate `cc` makes only static libraries, so this asks it for the compiler and runs that.
    let compiler = cc::Build::new().opt_level(2).debug(false).pic(true).try_get_compiler()?;
    let mut command = compiler.to_command();
    command.args(["-shared", SOURCE, "-ldl", "-lpthread", "-o"]).arg(library);
    let status = command.status()?;
    if !status.success() {
        return Err(format!("compiling {SOURCE} ended with {status}").into());
    }
    Ok(())
}
