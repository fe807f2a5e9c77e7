//! `pqcha sign` signs a message, and `pqcha verify` checks a signature.

use std::path::PathBuf;

use pqcha_kat::Operand;
use pqcha_results::Tone;
use pqcha_runtime::{Bytes, Framing, Op, Reply, Request, Scheme};
use pqcha_software::functions::PreHash;

use super::call::{CallArgs, FormatArgs, OutputFile, SingleCall};
use super::outputs::SIGNATURE;
use crate::process::exit::{CommandError, Exit};
use crate::process::terminal;

const MESSAGE_HEADING: &str = "The message";

#[derive(clap::Args)]
pub struct SignArgs {
    /// Read the secret key from this file, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    sk: PathBuf,

    /// Write the signature to this file; `-` is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    signature: PathBuf,

    /// Sign without randomness, as Dilithium always does
    #[arg(long)]
    deterministic: bool,

    /// Read the random bytes from this file, raw or hex. ML-DSA takes 32 [default: from the system]
    #[arg(long, value_name = "FILE", conflicts_with = "deterministic")]
    coins: Option<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,

    #[command(flatten)]
    call: CallArgs,

    #[command(flatten)]
    message: MessageArgs,
}

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// Read the public key from this file, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    pk: PathBuf,

    /// Read the signature from this file, raw or hex; `-` is standard input
    #[arg(long, value_name = "FILE")]
    signature: PathBuf,

    #[command(flatten)]
    call: CallArgs,

    #[command(flatten)]
    message: MessageArgs,
}

/// The message, and how it is framed for signing.
#[derive(clap::Args)]
struct MessageArgs {
    /// Read the message from this file; `-` is standard input
    #[arg(value_name = "MESSAGE", default_value = "-")]
    path: PathBuf,

    /// Read the message as hex
    #[arg(long, help_heading = MESSAGE_HEADING)]
    hex_message: bool,

    /// Use this text as ML-DSA's context, which has at most 255 bytes
    #[arg(long, value_name = "TEXT", help_heading = MESSAGE_HEADING)]
    context: Option<String>,

    /// Give the context as hex
    #[arg(long, value_name = "HEX", conflicts_with = "context", help_heading = MESSAGE_HEADING)]
    #[arg(value_parser = Operand::from_hex_argument)]
    context_hex: Option<Bytes>,

    /// Use HashML-DSA with this function, such as SHA2-512 or SHAKE-256
    #[arg(long, value_name = "HASH", value_parser = parse_pre_hash, help_heading = MESSAGE_HEADING)]
    pre_hash: Option<PreHash>,
}

pub fn sign(args: &SignArgs) -> Result<Exit, CommandError> {
    let mut call = SingleCall::new(&args.call, Op::Sign)?;
    let scheme = call.scheme;
    let shape = scheme.shape();
    if args.coins.is_some() && !shape.is_hedged {
        let message = format!("{scheme} signs deterministically, and takes no --coins");
        return Err(CommandError::usage(message));
    }
    let sk = call.read_value(&args.sk, scheme.secret_key_bytes(), "secret key")?;
    let rnd = if shape.is_hedged && !args.deterministic {
        Some(call.randomness(args.coins.as_deref(), shape.coin_bytes())?)
    } else {
        None
    };
    let framing = args.message.framing(scheme)?;
    let message = args.message.read_after(&[], &mut call)?;
    let files = [OutputFile { field: "sm", path: &args.signature, kind: SIGNATURE }];
    call.perform_and_write(Request::Sign { sk, message, framing, rnd }, &files, &args.format)
}

pub fn verify(args: &VerifyArgs) -> Result<Exit, CommandError> {
    let mut call = SingleCall::new(&args.call, Op::Verify)?;
    let scheme = call.scheme;
    let pk = call.read_value(&args.pk, scheme.public_key_bytes(), "public key")?;
    let signature = call.read_value(&args.signature, scheme.output_bytes(), "signature")?;
    let framing = args.message.framing(scheme)?;
    // NIST's interface takes a signed message, which is the signature followed by the message.
    let sm = args.message.read_after(&signature, &mut call)?;
    let answer = call.perform(Request::Verify { pk, sm, framing })?;
    let (verdict, exit) = match answer.reply {
        Reply::Opened { .. } => (Tone::Pass.mark("valid"), Exit::Success),
        _ => (Tone::Fail.mark("invalid"), Exit::Disagreement),
    };
    terminal::print_marked(&format_args!("{verdict} signature ({})\n", answer.title))?;
    Ok(exit)
}

impl MessageArgs {
    /// Returns the prefix that is signed with the message. Fails if a context or a pre-hash is given
    /// and `scheme` has none.
    fn framing(&self, scheme: Scheme) -> Result<Framing, CommandError> {
        let context = self.context.as_ref().map(String::as_bytes).or(self.context_hex.as_deref());
        if context.is_none() && self.pre_hash.is_none() {
            return Ok(Framing::standard(scheme));
        }
        if !scheme.shape().has_contexts {
            return Err(CommandError::usage(format!("{scheme} has no contexts and no pre-hashes")));
        }
        let context = context.unwrap_or_default();
        match self.pre_hash {
            Some(hash) => {
                note_if_weak(hash, scheme);
                Ok(hash.framing(context)?)
            }
            None => Ok(Framing::pure(context)?),
        }
    }

    /// Returns `head` followed by the message, or by its digest if there is a pre-hash. The message is
    /// read into its place, since it may be too large to copy.
    fn read_after(&self, head: &[u8], call: &mut SingleCall<'_>) -> Result<Bytes, CommandError> {
        call.read_with(&self.path, |operand| match self.pre_hash {
            Some(hash) => {
                let hasher = operand.stream(self.hex_message, || hash.hasher())?;
                Ok(Bytes::concat(&[head, &hasher.finish()]))
            }
            None => operand.message_after(head, self.hex_message),
        })
    }
}

/// Prints a note if `hash` is too weak for `scheme`. Such a pair is not refused, since ACVP tests it.
fn note_if_weak(hash: PreHash, scheme: Scheme) {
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

fn parse_pre_hash(name: &str) -> Result<PreHash, String> {
    PreHash::named(name).ok_or_else(|| {
        let names: Vec<_> = PreHash::ALL.iter().map(PreHash::name).collect();
        format!("expected one of {}", names.join(", "))
    })
}
