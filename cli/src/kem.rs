//! `pqcha encaps` and `pqcha decaps`.

use std::path::PathBuf;

use pqcha_runtime::{Op, Request};
use pqcha_system::is_stdout;

use crate::call::{CallArgs, FormatArgs};
use crate::call_outputs::{CIPHERTEXT, SHARED_SECRET};
use crate::exit::{Exit, Stop};

#[derive(clap::Args)]
pub struct Shared {
    /// Where the shared secret goes, with mode 0600; `-` is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    ss: PathBuf,

    #[command(flatten)]
    format: FormatArgs,

    #[command(flatten)]
    call: CallArgs,
}

#[derive(clap::Args)]
pub struct Encaps {
    /// The public key, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pk: PathBuf,

    /// Where the ciphertext goes; `-` is standard output
    #[arg(long, value_name = "FILE")]
    ct: PathBuf,

    /// 32 random bytes, raw or hex [default: from the system]
    #[arg(long, value_name = "FILE")]
    coins: Option<PathBuf>,

    #[command(flatten)]
    shared: Shared,
}

#[derive(clap::Args)]
pub struct Decaps {
    /// The secret key, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    sk: PathBuf,

    /// The ciphertext, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE", default_value = "-")]
    ct: PathBuf,

    #[command(flatten)]
    shared: Shared,
}

pub fn encaps(args: &Encaps) -> Result<Exit, Stop> {
    if is_stdout(&args.ct) && is_stdout(&args.shared.ss) {
        return Err(Stop::usage(
            "two outputs would both go to standard output\n  \
             that is where --ss goes by default: name a file for --ss or --ct",
        ));
    }
    let mut call = args.shared.call.begin(Op::Encaps)?;
    let pk = call.read(&args.pk, call.scheme.public_key_bytes(), "public key")?;
    let coins = call.randomness(args.coins.as_deref(), call.scheme.shape().coin_bytes())?;
    let request = Request::Encaps { pk, coins };
    let fields = [("ss", &*args.shared.ss, SHARED_SECRET), ("ct", &*args.ct, CIPHERTEXT)];
    call.finish(request, &args.shared.format, &fields)
}

pub fn decaps(args: &Decaps) -> Result<Exit, Stop> {
    let mut call = args.shared.call.begin(Op::Decaps)?;
    let sk = call.read(&args.sk, call.scheme.secret_key_bytes(), "secret key")?;
    let request =
        Request::Decaps { sk, ct: call.read(&args.ct, call.scheme.output_bytes(), "ciphertext")? };
    call.finish(request, &args.shared.format, &[("ss", &args.shared.ss, SHARED_SECRET)])
}
