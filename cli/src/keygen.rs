//! `pqcha keygen`.

use std::path::PathBuf;

use pqcha_runtime::{Op, Request};

use crate::call::{CallArgs, FormatArgs};
use crate::call_outputs::{PUBLIC_KEY, SECRET_KEY};
use crate::exit::{Exit, Stop};

#[derive(clap::Args)]
pub struct Args {
    /// Where the public key goes; `-` is standard output
    #[arg(long, value_name = "FILE")]
    pk: PathBuf,

    /// Where the secret key goes. It gets mode 0600
    #[arg(long, value_name = "FILE")]
    sk: PathBuf,

    /// The seed: d || z (64 bytes) for a KEM, 32 bytes for signatures [default: from the system]
    #[arg(long, value_name = "FILE")]
    coins: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,

    #[command(flatten)]
    call: CallArgs,
}

pub fn run(args: &Args) -> Result<Exit, Stop> {
    let mut call = args.call.begin(Op::Keygen)?;
    let seed = call.randomness(args.coins.as_deref(), call.scheme.shape().seed.bytes())?;
    let fields = [("sk", &*args.sk, SECRET_KEY), ("pk", &*args.pk, PUBLIC_KEY)];
    call.finish(Request::Keygen { seed }, &args.format, &fields)
}
