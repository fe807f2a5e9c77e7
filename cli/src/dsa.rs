//! `pqcha sign` and `pqcha verify`.

use std::path::PathBuf;

use pqcha_kat::Operand;
use pqcha_runtime::{Bytes, Framing, Op, Reply, Request, Scheme};
use pqcha_software::functions::PreHash;

use crate::call::{Call, CallArgs, FormatArgs};
use crate::call_outputs::SIGNATURE;
use crate::exit::{Exit, Stop};
use crate::terminal;

#[derive(clap::Args)]
pub struct Message {
    #[command(flatten)]
    call: CallArgs,

    /// The message; `-` is standard input
    #[arg(value_name = "MESSAGE", default_value = "-")]
    path: PathBuf,

    /// The message file holds hex
    #[arg(long)]
    hex_message: bool,

    /// ML-DSA's context, of at most 255 bytes
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,

    /// The context, as hex
    #[arg(long, value_name = "HEX", conflicts_with = "context")]
    #[arg(value_parser = Operand::from_hex_argument)]
    context_hex: Option<Bytes>,

    /// HashML-DSA with this function, such as SHA2-512 or SHAKE-256
    #[arg(long, value_name = "HASH", value_parser = pre_hash)]
    pre_hash: Option<PreHash>,
}

fn pre_hash(name: &str) -> Result<PreHash, String> {
    let known = || PreHash::ALL.iter().map(PreHash::name).collect::<Vec<_>>().join(", ");
    PreHash::named(name).ok_or_else(|| format!("expected one of {}", known()))
}

/// ACVP tests such pairs too, so they are not refused.
fn note_weak_pre_hash(hash: PreHash, scheme: Scheme) {
    let needed_bits = scheme.shape().security_bits;
    if hash.collision_bits() < needed_bits {
        terminal::note(&format!(
            "{} has {} bits of collision strength, and FIPS 204, 5.4 asks for {needed_bits} \
             with {scheme}",
            hash.name(),
            hash.collision_bits()
        ));
    }
}

impl Message {
    /// The prefix, and `head` with the message or its digest after it.
    fn read(&self, call: &mut Call<'_>, head: &[u8]) -> Result<(Framing, Bytes), Stop> {
        let context = self.context.as_ref().map(String::as_bytes).or(self.context_hex.as_deref());
        let framing = match (self.pre_hash, context) {
            (None, None) => Framing::standard(call.scheme),
            _ if !call.scheme.shape().has_contexts => {
                return Err(Stop::usage(format!(
                    "{} has no contexts and no pre-hashes",
                    call.scheme
                )));
            }
            (Some(hash), context) => {
                note_weak_pre_hash(hash, call.scheme);
                hash.framing(context.unwrap_or_default())?
            }
            (None, Some(context)) => Framing::pure(context)?,
        };
        let content = call.input(&self.path, |operand| match self.pre_hash {
            Some(hash) => {
                let hasher = operand.stream(self.hex_message, || hash.hasher())?;
                Ok(Bytes::concat(&[head, &hasher.finish()]))
            }
            None => operand.message_after(head, self.hex_message),
        })?;
        Ok((framing, content))
    }
}

#[derive(clap::Args)]
pub struct Sign {
    /// The secret key, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    sk: PathBuf,

    /// Where the signature goes; `-` is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    signature: PathBuf,

    /// Sign without randomness, as Dilithium always does
    #[arg(long)]
    deterministic: bool,

    /// ML-DSA's 32 random bytes, raw or hex [default: from the system]
    #[arg(long, value_name = "FILE", conflicts_with = "deterministic")]
    coins: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,

    #[command(flatten)]
    message: Message,
}

#[derive(clap::Args)]
pub struct Verify {
    /// The public key, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pk: PathBuf,

    /// The signature, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    signature: PathBuf,

    #[command(flatten)]
    message: Message,
}

pub fn sign(args: &Sign) -> Result<Exit, Stop> {
    let mut call = args.message.call.begin(Op::Sign)?;
    let shape = call.scheme.shape();
    if args.coins.is_some() && !shape.is_hedged {
        return Err(Stop::usage(format!(
            "{} signs deterministically, and takes no --coins",
            call.scheme
        )));
    }
    let sk = call.read(&args.sk, call.scheme.secret_key_bytes(), "secret key")?;
    let is_hedged = shape.is_hedged && !args.deterministic;
    let rnd = is_hedged
        .then(|| call.randomness(args.coins.as_deref(), shape.coin_bytes()))
        .transpose()?;
    let (framing, message) = args.message.read(&mut call, &[])?;
    call.finish(
        Request::Sign { sk, message, framing, rnd },
        &args.format,
        &[("sm", &args.signature, SIGNATURE)],
    )
}

pub fn verify(args: &Verify) -> Result<Exit, Stop> {
    let mut call = args.message.call.begin(Op::Verify)?;
    let pk = call.read(&args.pk, call.scheme.public_key_bytes(), "public key")?;
    let signature = call.read(&args.signature, call.scheme.output_bytes(), "signature")?;
    let (framing, sm) = args.message.read(&mut call, &signature)?;
    let (reply, title) = call.perform(Request::Verify { pk, sm, framing })?;
    let (verdict, exit) = match reply {
        Reply::Opened { .. } => ("valid", Exit::Success),
        _ => ("invalid", Exit::Disagreement),
    };
    terminal::print(&format!("{verdict} signature ({title})\n"))?;
    Ok(exit)
}
