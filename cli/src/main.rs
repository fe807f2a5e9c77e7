//! The `pqcha` command: arguments and printing. The work is done in the library crates.

mod bench;
mod call;
mod call_outputs;
mod calling;
mod core;
mod device;
mod dsa;
#[cfg(target_os = "linux")]
mod exec;
mod exit;
mod export;
mod force;
mod generate;
mod hls;
mod kat;
mod kat_usage;
mod kem;
mod keygen;
mod last_resort;
mod partition;
mod report;
mod results;
mod selection;
mod signals;
mod status;
mod sweep;
mod synth;
mod terminal;
mod trace;
mod waveform;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use exit::{Exit, Stop};

/// Verifies and measures post-quantum cryptography hardware: Kyber, Dilithium, ML-KEM and ML-DSA as
/// TaPaSCo processing elements (PEs).
#[derive(Parser)]
#[command(version, after_help = exit::HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run known-answer tests on the PEs
    Kat(kat::Args),
    /// Write a NIST response file from the reference model
    Generate(generate::Args),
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
    Encaps(kem::Encaps),
    /// Recover a shared secret
    Decaps(kem::Decaps),
    /// Sign a message
    Sign(dsa::Sign),
    /// Check a signature
    Verify(dsa::Verify),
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
    #[command(after_help = sweep::EXITS)]
    Sweep(sweep::Args),
    #[command(name = pqcha_toolflow::sweep::WORKER, hide = true)]
    SweepWorker { folder: PathBuf, array: usize },
    #[command(name = bench::WORKER, hide = true)]
    BenchWorker {
        #[command(flatten)]
        args: bench::Args,
        job: String,
    },
}

impl Command {
    /// Tells whether the command works on rayon's global pool.
    fn needs_thread_pool(&self) -> bool {
        matches!(self, Self::Kat(_) | Self::Generate(_) | Self::Bench(_) | Self::BenchWorker { .. })
    }

    /// Tells whether the command catches signals in a way of its own.
    fn hears_signals_itself(&self) -> bool {
        match self {
            #[cfg(target_os = "linux")]
            Self::Exec(_) => true,
            _ => false,
        }
    }
}

fn main() -> ExitCode {
    last_resort::install();
    let code = run();
    last_resort::claim_the_end();
    code
}

fn run() -> ExitCode {
    let command = match Cli::try_parse().inspect_err(kat_usage::report) {
        Ok(cli) => cli.command,
        Err(usage) => return conclude(show_usage(&usage)).into(),
    };
    if command.needs_thread_pool()
        && let Err(stop) = start_thread_pool(&command)
    {
        return conclude(Err(stop)).into();
    }
    if !command.hears_signals_itself() {
        // A command that cannot do without the listener reports its lack when it asks for it.
        let _ = signals::listen();
    }
    let result = match command {
        Command::Kat(args) => kat::run(args),
        Command::Generate(args) => generate::run(args),
        Command::Bench(args) => bench::run(&args),
        Command::Partition(args) => partition::run(args),
        Command::Report(args) => report::run(&args),
        Command::Trace(args) => trace::run(args),
        Command::Status(args) => status::run(&args),
        Command::Keygen(args) => keygen::run(&args),
        Command::Encaps(args) => kem::encaps(&args),
        Command::Decaps(args) => kem::decaps(&args),
        Command::Sign(args) => dsa::sign(&args),
        Command::Verify(args) => dsa::verify(&args),
        #[cfg(target_os = "linux")]
        Command::Exec(args) => match exec::run(args) {
            Ok(code_of_program) => return code_of_program,
            Err(stop) => Err(stop),
        },
        Command::Core(command) => core::run(command),
        Command::Hls(args) => hls::run(&args),
        Command::Synth(args) => synth::run(args),
        Command::Export(args) => export::run(&args),
        Command::Sweep(args) => sweep::run(&args),
        Command::SweepWorker { folder, array } => sweep::work(&folder, array),
        Command::BenchWorker { args, job } => bench::serve(&args, &job),
    };
    let exit_of_command = conclude(result);
    let exit_of_waveform = match waveform::finish() {
        Ok(()) => Exit::Success,
        Err(error) => conclude(Err(error.into())),
    };
    exit_of_command.max(exit_of_waveform).into()
}

/// Starts rayon's global pool. Left to itself, rayon does so at its first use, and panics if it cannot.
fn start_thread_pool(command: &Command) -> Result<(), Stop> {
    let Err(error) = rayon::ThreadPoolBuilder::new().build_global() else { return Ok(()) };
    let message = format!("no thread for each core: {error}");
    if let Command::Kat(args) = command {
        kat::report_start_error(args, &message);
    }
    Err(Stop(Exit::DeviceFailed, message))
}

/// Prints the help, the version, or a mistake in the arguments.
fn show_usage(usage: &clap::Error) -> Result<Exit, Stop> {
    let printed = usage.print();
    let is_mistake = usage.use_stderr();
    if is_mistake {
        return Ok(Exit::BadInput);
    }
    match printed {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Stop::usage(format!("standard output cannot be written: {error}")))
        }
        _ => Ok(Exit::Success),
    }
}

/// Prints the error, if there is one, and gives the exit code.
fn conclude(result: Result<Exit, Stop>) -> Exit {
    match result {
        Ok(exit) => exit,
        Err(Stop(exit, message)) => {
            terminal::error(&message);
            exit
        }
    }
}
