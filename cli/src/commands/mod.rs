//! The commands. Each has a module with its options (`Args`) and a function that runs it.
//!
//! | Module | Commands |
//! |---|---|
//! | `kat`, `generate`, `trace` | Test PEs, and make vectors and intermediate values for them |
//! | `mutate` | Find out how good that test is for a core |
//! | `leak` | Look for a core's secrets in its timing, registers and toggles |
//! | `bench`, `partition`, `report` | Measure PEs, and turn the results into a page |
//! | `single_call` | `keygen`, `encaps`, `decaps`, `sign` and `verify` |
//! | `status`, `exec` | Show the devices; run the user's program against the virtual card |
//! | `core` | `core init` and `core run` |
//! | `hls`, `synth`, `export`, `sweep` | Take kernels and cores through the FPGA tools |
//!
//! To add a command, write its module, and add a variant to [`Command`] and a line to [`Command::run`].
//! The doc comments of the variants and of the options are the help texts.
//!
//! A command may use `options`, `process` and the library crates. Only `core run` uses another
//! command's module, to write a secret key as `keygen` does.

mod bench;
mod core;
#[cfg(target_os = "linux")]
mod exec;
mod export;
mod generate;
mod hls;
mod kat;
mod leak;
mod mutate;
mod partition;
mod report;
mod single_call;
mod status;
mod sweep;
mod synth;
mod trace;

use std::path::PathBuf;

pub use kat::report_bad_usage;
use single_call::{dsa, kem, keygen};

use crate::process::exit::{CommandError, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run known-answer tests on the PEs
    Kat(kat::Args),
    /// Write a NIST response file, or the checks beyond the vectors, from the reference model
    Generate(generate::Args),
    /// Plant faults in a Verilog core, and list those that `kat` does not catch
    Mutate(mutate::Args),
    /// Look for a Verilog core's secrets in its timing, in what it keeps, and in its power
    Leak(leak::Args),
    /// Time PE start, wait and release beside AVX2 software, and project them onto a card
    Bench(bench::Args),
    /// Run ML-KEM in five cuts between software and hardware, and name the best for each bus
    Partition(partition::Args),
    /// Turn result files into one HTML page with plots
    Report(report::Args),
    /// Print the reference model's intermediate values for a record
    Trace(trace::Args),
    /// Show the devices, their PEs, and the outside tools
    Status(status::Args),
    /// Make a key pair
    Keygen(keygen::Args),
    /// Make a shared secret and its ciphertext
    Encaps(kem::EncapsArgs),
    /// Recover a shared secret
    Decaps(kem::DecapsArgs),
    /// Sign a message
    Sign(dsa::SignArgs),
    /// Check a signature
    Verify(dsa::VerifyArgs),
    /// Run any TaPaSCo host program against the virtual card
    #[cfg(target_os = "linux")]
    Exec(exec::Args),
    /// Draft a manifest for a Verilog core, or call one of its functions
    #[command(subcommand)]
    Core(core::Command),
    /// Synthesise HLS kernels into Verilog cores, with Bambu or Vitis
    Hls(hls::Args),
    /// Estimate a core's area and logic delay with Yosys
    Synth(synth::Args),
    /// Write a TaPaSCo workspace with the kernels, the RTL cores as IP, and job files
    Export(export::Args),
    /// Take many designs through TaPaSCo or through open tools, here or on Slurm, and list the results
    #[command(after_help = sweep::HELP)]
    Sweep(sweep::Args),
    /// Run one task of a sweep's Slurm job array. Only `pqcha sweep` starts this
    #[command(name = pqcha_toolflow::sweep::WORKER, hide = true)]
    SweepWorker { folder: PathBuf, array: usize },
    /// Time calls in a process of their own. Only `pqcha bench` starts this
    #[command(name = bench::WORKER, hide = true)]
    BenchWorker {
        #[command(flatten)]
        args: bench::Args,
        job: String,
    },
}

impl Command {
    /// Runs the command to its end.
    pub fn run(self) -> Result<Exit, CommandError> {
        match self {
            Self::Kat(args) => kat::run(args),
            Self::Generate(args) => generate::run(&args),
            Self::Mutate(args) => mutate::run(args),
            Self::Leak(args) => leak::run(&args),
            Self::Bench(args) => bench::run(&args),
            Self::Partition(args) => partition::run(args),
            Self::Report(args) => report::run(&args),
            Self::Trace(args) => trace::run(args),
            Self::Status(args) => status::run(&args),
            Self::Keygen(args) => keygen::run(&args),
            Self::Encaps(args) => kem::encaps(&args),
            Self::Decaps(args) => kem::decaps(&args),
            Self::Sign(args) => dsa::sign(&args),
            Self::Verify(args) => dsa::verify(&args),
            #[cfg(target_os = "linux")]
            Self::Exec(args) => exec::run(&args),
            Self::Core(command) => command.run(),
            Self::Hls(args) => hls::run(&args),
            Self::Synth(args) => synth::run(args),
            Self::Export(args) => export::run(&args),
            Self::Sweep(args) => sweep::run(&args),
            Self::SweepWorker { folder, array } => sweep::run_worker(&folder, array),
            Self::BenchWorker { args, job } => bench::run_worker(&args, &job),
        }
    }

    /// Tells whether the command works on rayon's global pool.
    pub fn needs_thread_pool(&self) -> bool {
        matches!(
            self,
            Self::Kat(_)
                | Self::Generate(_)
                | Self::Mutate(_)
                | Self::Leak(_)
                | Self::Trace(_)
                | Self::Bench(_)
                | Self::BenchWorker { .. }
        )
    }

    /// Tells whether the command catches signals in a way of its own.
    pub fn handles_signals_itself(&self) -> bool {
        match self {
            #[cfg(target_os = "linux")]
            Self::Exec(_) => true,
            _ => false,
        }
    }

    /// Writes why the command cannot start into its JUnit report, if it has one.
    pub fn report_start_error(&self, message: &str) {
        if let Self::Kat(args) = self {
            kat::report_start_error(args, message);
        }
    }
}
