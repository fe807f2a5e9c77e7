//! A NIST call and its answer as values, and the trait of everything that can answer one.

use crate::detached::perform_and_detach;
use crate::{Bytes, Error, Op, Refusal, Scheme};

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
    /// No prefix: all that Dilithium knows, and ML-DSA's internal interface.
    pub fn raw() -> Self {
        Self::Prefix(Vec::new())
    }

    /// ML-DSA with a context of at most 255 bytes (FIPS 204, Algorithm 2).
    pub fn pure(context: &[u8]) -> Result<Self, Error> {
        Self::external(0, context, &[])
    }

    /// HashML-DSA (FIPS 204, Algorithm 4). The message is then the digest, and `oid` the
    /// DER-encoded identifier of its hash function.
    pub fn pre_hash(context: &[u8], oid: &[u8]) -> Result<Self, Error> {
        Self::external(1, context, oid)
    }

    /// What `crypto_sign` does: no prefix in round 3, an empty context in ML-DSA.
    pub fn standard(scheme: Scheme) -> Self {
        if scheme.is_fips() { Self::Prefix(vec![0, 0]) } else { Self::raw() }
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
    /// The operation.
    pub fn op(&self) -> Op {
        match self {
            Self::Keygen { .. } => Op::Keygen,
            Self::Encaps { .. } => Op::Encaps,
            Self::Decaps { .. } => Op::Decaps,
            Self::Sign { .. } => Op::Sign,
            Self::Verify { .. } => Op::Verify,
        }
    }

    /// Checks that `scheme` has this operation, and every length.
    pub fn check(&self, scheme: Scheme) -> Result<(), Error> {
        if !scheme.family().ops().contains(&self.op()) {
            return Err(Error::InvalidCall(format!("{scheme} has no `{}`", self.op())));
        }
        let need = |argument: &str, actual: usize, expected: usize| {
            let (of, argument) = (|| scheme.to_string(), || argument.to_owned());
            let wrong = || Error::Length { of: of(), argument: argument(), expected, actual };
            if actual == expected { Ok(()) } else { Err(wrong()) }
        };
        let (pk_bytes, sk_bytes) = (scheme.public_key_bytes(), scheme.secret_key_bytes());
        match self {
            Self::Keygen { seed } => need("seed", seed.len(), scheme.family().seed_bytes()),
            Self::Encaps { pk, coins } => {
                need("pk", pk.len(), pk_bytes).and(need("coins", coins.len(), 32))
            }
            Self::Decaps { sk, ct } => {
                need("sk", sk.len(), sk_bytes).and(need("ct", ct.len(), scheme.output_bytes()))
            }
            Self::Sign { sk, message, framing, rnd } => {
                if let Some(rnd) = rnd {
                    need("rnd", rnd.len(), if scheme.is_fips() { 32 } else { 64 })?;
                }
                if *framing == Framing::Mu {
                    need("mu", message.len(), 64)?;
                }
                need("sk", sk.len(), sk_bytes)
            }
            Self::Verify { pk, sm, framing } => {
                if *framing == Framing::Mu {
                    need("sm", sm.len(), scheme.output_bytes() + 64)?;
                }
                need("pk", pk.len(), pk_bytes)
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
    /// The outputs with their names, in the order of a NIST file.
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

    /// The output called `name`.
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

    /// Like [`perform`](Self::perform), but leaves the message out of the reply: [`Reply::Signed`]
    /// holds the signature alone, and [`Reply::Opened`] holds nothing. It is an error if a
    /// verification accepts, but gives another message back.
    ///
    /// It takes the request, so that an [`Executor`](crate::Executor) can drop a long message as soon
    /// as the card has it.
    fn perform_detached(&self, scheme: Scheme, request: Request) -> Result<Reply, Error> {
        perform_and_detach(self, scheme, &request)
    }
}
