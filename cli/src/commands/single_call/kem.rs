//! `pqcha encaps` makes a shared secret and its ciphertext, and `pqcha decaps` recovers the secret.

use std::path::PathBuf;

use pqcha_runtime::{Op, Request};
use pqcha_system::is_stdout;

use super::call::{CallArgs, FormatArgs, OutputFile, SingleCall};
use super::outputs::{CIPHERTEXT, SHARED_SECRET};
use crate::process::exit::{CommandError, Exit};

#[derive(clap::Args)]
pub struct EncapsArgs {
    /// Read the public key from this file, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pk: PathBuf,

    /// Write the ciphertext to this file; `-` is standard output
    #[arg(long, value_name = "FILE")]
    ct: PathBuf,

    /// Read the random bytes from this file, raw or hex. ML-KEM takes 32 [default: from the system]
    #[arg(long, value_name = "FILE")]
    coins: Option<PathBuf>,

    #[command(flatten)]
    kem: KemArgs,
}

#[derive(clap::Args)]
pub struct DecapsArgs {
    /// Read the secret key from this file, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    sk: PathBuf,

    /// Read the ciphertext from this file, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE", default_value = "-")]
    ct: PathBuf,

    #[command(flatten)]
    kem: KemArgs,
}

/// The options that both commands have.
#[derive(clap::Args)]
struct KemArgs {
    /// Write the shared secret to this file, which gets mode 0600; `-` is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    ss: PathBuf,

    #[command(flatten)]
    format: FormatArgs,

    #[command(flatten)]
    call: CallArgs,
}

impl KemArgs {
    fn shared_secret_file(&self) -> OutputFile<'_> {
        OutputFile { field: "ss", path: &self.ss, kind: SHARED_SECRET }
    }
}

pub fn encaps(args: &EncapsArgs) -> Result<Exit, CommandError> {
    if is_stdout(&args.ct) && is_stdout(&args.kem.ss) {
        return Err(CommandError::usage(
            "two outputs would both go to standard output\n  \
             that is where --ss goes by default: name a file for --ss or --ct",
        ));
    }
    let mut call = SingleCall::new(&args.kem.call, Op::Encaps)?;
    let pk = call.read_value(&args.pk, call.scheme.public_key_bytes(), "public key")?;
    let coins = call.randomness(args.coins.as_deref(), call.scheme.shape().coin_bytes())?;
    let ciphertext_file = OutputFile { field: "ct", path: &args.ct, kind: CIPHERTEXT };
    let files = [args.kem.shared_secret_file(), ciphertext_file];
    call.perform_and_write(Request::Encaps { pk, coins }, &files, &args.kem.format)
}

pub fn decaps(args: &DecapsArgs) -> Result<Exit, CommandError> {
    let mut call = SingleCall::new(&args.kem.call, Op::Decaps)?;
    let sk = call.read_value(&args.sk, call.scheme.secret_key_bytes(), "secret key")?;
    let ct = call.read_value(&args.ct, call.scheme.output_bytes(), "ciphertext")?;
    let files = [args.kem.shared_secret_file()];
    call.perform_and_write(Request::Decaps { sk, ct }, &files, &args.kem.format)
}
