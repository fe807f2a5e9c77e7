//! The commands. Each has a module with its options (`Args`) and a function that runs it.
//!
//! | Module | Commands |
//! |---|---|
//! | `kat`, `generate`, `trace` | Test PEs, and make vectors and intermediate values for them |
//! | `mutate` | Find out how good that test is for a core |
//! | `leak` | Look for a core's secrets in its timing, registers and toggles |
//! | `bench`, `partition`, `report`, `compare` | Measure PEs; turn results into a page, or set them side by side |
//! | `single_call` | `keygen`, `encaps`, `decaps`, `sign` and `verify` |
//! | `status`, `exec` | Show the devices; run the user's program against the virtual card |
//! | `core` | `core init` and `core run` |
//! | `hls`, `synth`, `export`, `sweep` | Take kernels and cores through the FPGA tools |
//! | `completions`, `man` | Write the scripts for shells, and the manual pages |
//! | `line`, `help` | No commands: the whole command line, and what its help has beside the doc comments |
//!
//! To add a command, write its module, and add a variant to [`Command`] and a line to [`Command::run`].
//! The doc comments of the variants and of the options are the help texts. Give it its examples and its
//! place in the overview, both in `help`.
//!
//! A command may use `options`, `process` and the library crates. `man` also uses `help`, and `core run`
//! uses another command's module to write a secret key as `keygen` does.

mod bench;
mod compare;
mod completions;
mod core;
#[cfg(target_os = "linux")]
mod exec;
mod export;
mod generate;
mod help;
mod hls;
mod kat;
mod leak;
mod line;
mod man;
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
pub use line::parse;
use single_call::{dsa, kem, keygen};

use crate::process::exit::{CommandError, Exit};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run known-answer tests on the PEs
    Kat(kat::Args),
    /// Write the reference model's NIST response file, or its checks beyond the vectors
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
    /// Set results side by side, rank designs, and fail on a regression
    Compare(compare::Args),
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
    /// Estimate a core's area and logic delay with Yosys, or route it for its Fmax
    Synth(synth::Args),
    /// Write a TaPaSCo workspace with the kernels, the RTL cores as IP, and job files
    Export(export::Args),
    /// Take many designs through TaPaSCo or open tools, here or on Slurm, and rank them
    #[command(after_help = sweep::HELP)]
    Sweep(sweep::Args),
    /// Print the script that completes pqcha's words in a shell
    Completions(completions::Args),
    /// Write the manual pages
    Man(man::Args),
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

/// Prints the words that complete a command line, if a shell asks for them, and tells whether one does.
pub fn answer_shell() -> Result<bool, CommandError> {
    completions::answer_shell(line::public_definition)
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
            Self::Compare(args) => compare::run(args),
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
            Self::Completions(args) => completions::run(&args),
            Self::Man(args) => man::run(&args, line::public_definition()),
            Self::SweepWorker { folder, array } => sweep::run_worker(&folder, array),
            Self::BenchWorker { args, job } => bench::run_worker(&args, &job),
        }
    }

    /// Tells whether the command is one that only pqcha itself starts.
    fn is_worker(&self) -> bool {
        matches!(self, Self::SweepWorker { .. } | Self::BenchWorker { .. })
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
