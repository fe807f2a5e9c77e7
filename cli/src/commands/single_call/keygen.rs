//! `pqcha keygen` makes a key pair of any scheme.

use std::path::PathBuf;

use pqcha_runtime::{Op, Request};

use super::call::{CallArgs, FormatArgs, OutputFile, SingleCall};
use super::outputs::{PUBLIC_KEY, SECRET_KEY};
use crate::process::exit::{CommandError, Exit};

#[derive(clap::Args)]
pub struct Args {
    /// Write the public key to this file; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pk: PathBuf,

    /// Write the secret key to this file, which gets mode 0600
    #[arg(long, value_name = "FILE")]
    sk: PathBuf,

    /// Read the seed from this file, raw or hex. ML-KEM takes the 64 bytes d || z, and ML-DSA takes 32
    /// [default: from the system]
    #[arg(long, value_name = "FILE")]
    coins: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,

    #[command(flatten)]
    call: CallArgs,
}

pub fn run(args: &Args) -> Result<Exit, CommandError> {
    let mut call = SingleCall::new(&args.call, Op::Keygen)?;
    let seed = call.randomness(args.coins.as_deref(), call.scheme.shape().seed.bytes())?;
    let files = [
        OutputFile { field: "sk", path: &args.sk, kind: SECRET_KEY },
        OutputFile { field: "pk", path: &args.pk, kind: PUBLIC_KEY },
    ];
    call.perform_and_write(Request::Keygen { seed }, &files, &args.format)
}
