//! A NIST call and its answer as values, and the trait of everything that can answer one.

use crate::{Bytes, Error, Op, Refusal, Scheme, Shape};

/// What is signed: FIPS 204's M' is a prefix and then the message, unless mu is given outright.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// M' is these bytes and then the message.
    Prefix(Vec<u8>),
    /// The message is mu, 64 bytes.
    Mu,
}

impl Framing {
    /// The bytes of an external mu.
    pub const MU_BYTES: usize = 64;

    /// Signs with no prefix. That is all that Dilithium knows, and ML-DSA's internal interface.
    pub fn raw() -> Self {
        Self::Prefix(Vec::new())
    }

    /// Signs as ML-DSA does, with a context of at most 255 bytes (FIPS 204, Algorithm 2).
    pub fn pure(context: &[u8]) -> Result<Self, Error> {
        Self::external(0, context, &[])
    }

    /// Signs as HashML-DSA does (FIPS 204, Algorithm 4). The message is then the digest, and `oid` is
    /// the DER-encoded identifier of its hash function.
    pub fn pre_hash(context: &[u8], oid: &[u8]) -> Result<Self, Error> {
        Self::external(1, context, oid)
    }

    /// Signs as `crypto_sign` does: with an empty context, or with no prefix if the scheme has none.
    pub fn standard(scheme: Scheme) -> Self {
        Self::standard_for(scheme.shape())
    }

    /// Signs like [`standard`](Self::standard), for a shape that need not be any scheme's.
    pub fn standard_for(shape: &Shape) -> Self {
        if shape.has_contexts { Self::Prefix(vec![0, 0]) } else { Self::raw() }
    }

    fn external(domain: u8, context: &[u8], oid: &[u8]) -> Result<Self, Error> {
        let length = u8::try_from(context.len()).map_err(|_| {
            Error::InvalidCall(format!("a context has at most 255 bytes, not {}", context.len()))
        })?;
        Ok(Self::Prefix([&[domain, length], context, oid].concat()))
    }
}

/// One NIST call with all its inputs, randomness included.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields have the names of the NIST interface")]
pub enum Request {
    /// `seed` is d || z for a KEM, and xi for a signature.
    Keygen { seed: Bytes },
    /// `coins` is 32 bytes: m in ML-KEM, and what is hashed to m in Kyber.
    Encaps { pk: Bytes, coins: Bytes },
    /// A wrong ciphertext gives the rejection secret, not an error.
    Decaps { sk: Bytes, ct: Bytes },
    /// Deterministic without `rnd`, which is 32 bytes in ML-DSA and 64 in Dilithium.
    Sign { sk: Bytes, message: Bytes, framing: Framing, rnd: Option<Bytes> },
    /// `sm` is the signature and then the message.
    Verify { pk: Bytes, sm: Bytes, framing: Framing },
}

impl Request {
    /// Returns the operation.
    pub fn op(&self) -> Op {
        match self {
            Self::Keygen { .. } => Op::Keygen,
            Self::Encaps { .. } => Op::Encaps,
            Self::Decaps { .. } => Op::Decaps,
            Self::Sign { .. } => Op::Sign,
            Self::Verify { .. } => Op::Verify,
        }
    }

    /// Returns the key that the call uses. Key generation uses none.
    pub fn key(&self) -> Option<&Bytes> {
        match self {
            Self::Keygen { .. } => None,
            Self::Encaps { pk, .. } | Self::Verify { pk, .. } => Some(pk),
            Self::Decaps { sk, .. } | Self::Sign { sk, .. } => Some(sk),
        }
    }

    /// Returns the framing of a signing or a verification.
    pub fn framing(&self) -> Option<&Framing> {
        match self {
            Self::Sign { framing, .. } | Self::Verify { framing, .. } => Some(framing),
            _ => None,
        }
    }

    /// Replaces the framing of a signing or a verification. Any other request stays as it is.
    pub fn with_framing(mut self, new: Framing) -> Self {
        if let Self::Sign { framing, .. } | Self::Verify { framing, .. } = &mut self {
            *framing = new;
        }
        self
    }

    /// Checks that `scheme` has this operation, and that every input has its length.
    pub fn check(&self, scheme: Scheme) -> Result<(), Error> {
        self.check_shape(scheme.shape())
    }

    /// Checks it like [`check`](Self::check), against a shape that need not be any scheme's.
    pub fn check_shape(&self, shape: &Shape) -> Result<(), Error> {
        if !shape.has(self.op()) {
            return Err(Error::InvalidCall(format!("{} has no `{}`", shape.name, self.op())));
        }
        let need = |argument: &str, input: &[u8], expected: usize| {
            let actual = input.len();
            if actual == expected {
                return Ok(());
            }
            Err(Error::Length {
                of: shape.name.into(),
                argument: argument.into(),
                expected,
                actual,
            })
        };
        match self {
            Self::Keygen { seed } => need("seed", seed, shape.seed.bytes()),
            Self::Encaps { pk, coins } => {
                need("pk", pk, shape.public_key.bytes())?;
                need("coins", coins, shape.coin_bytes())
            }
            Self::Decaps { sk, ct } => {
                need("sk", sk, shape.secret_key.bytes())?;
                need("ct", ct, shape.output.bytes())
            }
            Self::Sign { sk, message, framing, rnd } => {
                if let Some(rnd) = rnd {
                    need("rnd", rnd, shape.coin_bytes())?;
                }
                if *framing == Framing::Mu {
                    need("mu", message, Framing::MU_BYTES)?;
                }
                need("sk", sk, shape.secret_key.bytes())
            }
            Self::Verify { pk, sm, framing } => {
                if *framing == Framing::Mu {
                    need("sm", sm, shape.output.bytes() + Framing::MU_BYTES)?;
                }
                need("pk", pk, shape.public_key.bytes())
            }
        }
    }
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields have the names of the NIST interface")]
pub enum Reply {
    Keys {
        pk: Bytes,
        sk: Bytes,
    },
    Encapsulated {
        ct: Bytes,
        ss: Bytes,
    },
    Decapsulated {
        ss: Bytes,
    },
    /// The signature and then the message.
    Signed {
        sm: Bytes,
    },
    /// The signature is valid, and this is the message.
    Opened {
        m: Bytes,
    },
    Refused(Refusal),
}

impl Reply {
    /// Returns why the input was refused, if it was.
    pub fn refusal(&self) -> Option<Refusal> {
        match self {
            Self::Refused(refusal) => Some(*refusal),
            _ => None,
        }
    }

    /// Takes the outputs out, with the names that [`fields`](Self::fields) gives them.
    pub fn into_fields(self) -> Vec<(&'static str, Bytes)> {
        match self {
            Self::Keys { pk, sk } => vec![("pk", pk), ("sk", sk)],
            Self::Encapsulated { ct, ss } => vec![("ct", ct), ("ss", ss)],
            Self::Decapsulated { ss } => vec![("ss", ss)],
            Self::Signed { sm } => vec![("sm", sm)],
            Self::Opened { m } => vec![("m", m)],
            Self::Refused(_) => Vec::new(),
        }
    }

    /// Lists the outputs with their names, in the order of a NIST file.
    pub fn fields(&self) -> Vec<(&'static str, &[u8])> {
        match self {
            Self::Keys { pk, sk } => vec![("pk", pk), ("sk", sk)],
            Self::Encapsulated { ct, ss } => vec![("ct", ct), ("ss", ss)],
            Self::Decapsulated { ss } => vec![("ss", ss)],
            Self::Signed { sm } => vec![("sm", sm)],
            Self::Opened { m } => vec![("m", m)],
            Self::Refused(_) => Vec::new(),
        }
    }

    /// Returns the output called `name`.
    pub fn field(&self, name: &str) -> Option<&[u8]> {
        self.fields().into_iter().find(|(field, _)| *field == name).map(|(_, bytes)| bytes)
    }
}

/// Something that answers NIST calls: an [`Executor`](crate::Executor), or a software model.
pub trait Backend: Send + Sync {
    /// Answers one request.
    fn perform(&self, scheme: Scheme, request: &Request) -> Result<Reply, Error>;

    /// Answers `requests` in order. On a card, neighbours of one operation run on one PE instance
    /// with no other job between them.
    fn perform_all(&self, scheme: Scheme, requests: &[&Request]) -> Vec<Result<Reply, Error>> {
        requests.iter().map(|request| self.perform(scheme, request)).collect()
    }

    /// Answers like [`perform`](Self::perform), but leaves the message out of the reply: [`Reply::Signed`]
    /// holds the signature alone, and [`Reply::Opened`] holds nothing. It is an error if a
    /// verification accepts, but gives another message back.
    ///
    /// It takes the request, so that an [`Executor`](crate::Executor) can drop a long message as soon
    /// as the card has it.
    fn perform_detached(&self, scheme: Scheme, request: Request) -> Result<Reply, Error> {
        perform_and_detach(self, scheme, &request)
    }
}

/// Answers `request` in the usual way, and then takes the message out of the reply.
pub(super) fn perform_and_detach<B: Backend + ?Sized>(
    backend: &B,
    scheme: Scheme,
    request: &Request,
) -> Result<Reply, Error> {
    let signature_bytes = scheme.output_bytes();
    let reply = backend.perform(scheme, request)?;
    match (reply, request) {
        (Reply::Signed { sm }, _) => {
            let signature = &sm[..signature_bytes.min(sm.len())];
            Ok(Reply::Signed { sm: Bytes::from(signature) })
        }
        (Reply::Opened { m }, Request::Verify { sm, .. }) => {
            let is_same_message = sm.get(signature_bytes..) == Some(&m);
            accepted_reply(scheme, is_same_message)
        }
        (reply, _) => Ok(reply),
    }
}

/// Returns the reply to a signature that the PE has accepted. Fails if the PE gave another message back.
pub(super) fn accepted_reply(scheme: Scheme, is_same_message: bool) -> Result<Reply, Error> {
    if is_same_message {
        Ok(Reply::Opened { m: Bytes::default() })
    } else {
        let cause = format!("{scheme} verify: the PE accepts, but gives another message back");
        Err(Error::Device(cause))
    }
}
