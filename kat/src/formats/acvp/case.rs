//! Turns one ACVP test into a call with its expected answer.
//!
//! ACVP's older schema keeps some keys in the group, and the newer one in each test. A test has
//! inherited the members of its group by now, so both look the same here.

use pqcha_runtime::{Bytes, Framing, Refusal, Request, Scheme};
use pqcha_software::functions::PreHash;
use pqcha_system::excerpt;

use super::group::Task;
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;
use crate::record::{Expected, Inexpressible, Question, Step, View};

/// A member of a test that holds one output of the call.
struct AnswerMember {
    /// Its name in the file.
    key: &'static str,
    /// The name of the PE's argument.
    output: &'static str,
    bytes: usize,
}

pub(super) struct Case<'a> {
    pub test: &'a Entry,
    pub scheme: Scheme,
    /// The test holds no answers, so the model gives them.
    pub is_prompt: bool,
}

impl Case<'_> {
    pub fn step(&self, task: Task) -> Result<Step, Problem> {
        let shape = self.scheme.shape();
        let pk_bytes = shape.public_key.bytes();
        let sk_bytes = shape.secret_key.bytes();
        let ct_bytes = shape.output.bytes();
        let member = |key, output, bytes| AnswerMember { key, output, bytes };
        let shared_secret = member("k", "ss", shape.shared_secret_bytes);
        match task {
            Task::KemKeys => {
                let keys = [member("ek", "pk", pk_bytes), member("dk", "sk", sk_bytes)];
                self.with_outputs(self.keygen_request()?, &keys)
            }
            Task::DsaKeys => {
                let keys = [member("pk", "pk", pk_bytes), member("sk", "sk", sk_bytes)];
                self.with_outputs(self.keygen_request()?, &keys)
            }
            Task::Encapsulation => {
                let pk = self.sized("ek", pk_bytes)?;
                let coins = self.sized("m", shape.coin_bytes())?;
                let outputs = [member("c", "ct", ct_bytes), shared_secret];
                self.with_outputs(Request::Encaps { pk, coins }, &outputs)
            }
            Task::Decapsulation => {
                let sk = self.secret_key("dk")?;
                let ct = self.sized("c", ct_bytes)?;
                self.with_outputs(Request::Decaps { sk, ct }, &[shared_secret])
            }
            // A PE checks a key only as part of a call, so these two make one with any other input.
            Task::EncapsulationKeyCheck => {
                let pk = self.test.hex("ek")?;
                let request = Request::Encaps { pk, coins: Bytes::zeroed(shape.coin_bytes()) };
                self.with_verdict(request, Refusal::Key, "ek", pk_bytes)
            }
            Task::DecapsulationKeyCheck => {
                let sk = self.test.hex("dk")?;
                let request = Request::Decaps { sk, ct: Bytes::zeroed(ct_bytes) };
                self.with_verdict(request, Refusal::Key, "dk", sk_bytes)
            }
            Task::Signing => Ok(self.with_unhashed_message(self.signing()?)),
            Task::Verification => Ok(self.with_unhashed_message(self.verification()?)),
        }
    }

    /// Keeps the test's own message with `step`, for the diagnosis of a pre-hash.
    fn with_unhashed_message(&self, step: Step) -> Step {
        let unhashed = self.setting("hashAlg").and_then(|_| self.test.hex("message").ok());
        Step { unhashed, ..step }
    }

    fn sized(&self, key: &str, bytes: usize) -> Result<Bytes, Problem> {
        self.test.sized(key, bytes, self.scheme)
    }

    fn modelled(&self, request: Request) -> Result<Step, Problem> {
        Ok(Step::modelled(Question::Nist(self.scheme, request))?)
    }

    /// A test has each part of the seed as a member of its own, or all of it as `seed`.
    fn keygen_request(&self) -> Result<Request, Problem> {
        let layout = &self.scheme.shape().seed;
        let parts = layout.list();
        let is_in_parts =
            parts.len() > 1 && (!self.test.has("seed") || self.test.has(&parts[0].name));
        if !is_in_parts {
            return Ok(Request::Keygen { seed: self.sized("seed", layout.bytes())? });
        }
        let mut seed = Bytes::zeroed(layout.bytes());
        for part in parts {
            let value = self.sized(&part.name, part.bytes.len())?;
            seed[part.bytes].copy_from_slice(&value);
        }
        Ok(Request::Keygen { seed })
    }

    /// Returns the secret key in the member `key`. Where `keyFormat` is `seed`, a test has the seed
    /// in its place, and the model makes the key.
    fn secret_key(&self, key: &str) -> Result<Bytes, Problem> {
        if !self.test.has(key) && (self.test.has("seed") || self.test.has("d")) {
            return Ok(self.modelled(self.keygen_request()?)?.expects("sk"));
        }
        self.sized(key, self.scheme.secret_key_bytes())
    }

    /// Makes the step of a test whose answer is the outputs in `members`.
    fn with_outputs(&self, request: Request, members: &[AnswerMember]) -> Result<Step, Problem> {
        let mut step = if self.is_prompt {
            self.modelled(request)?
        } else {
            Step::nist(self.scheme, request, [])
        };
        if step.refusal.is_some() {
            let cause =
                format!("record {} asks for outputs, but its key is invalid", self.test.id());
            return Err(Problem::at(self.test.line(), cause));
        }
        let mut expected = Vec::new();
        for &AnswerMember { key, output, bytes } in members {
            let value = if self.is_prompt { step.expects(output) } else { self.sized(key, bytes)? };
            expected.push(Expected::new(key, output, View::Whole, value));
        }
        step.expected = expected;
        Ok(step)
    }

    /// Makes the step of a test whose answer is `testPassed`. It tests the member `key`, and that
    /// may be invalid only because it does not have `bytes` bytes.
    fn with_verdict(
        &self,
        request: Request,
        refusal: Refusal,
        key: &str,
        bytes: usize,
    ) -> Result<Step, Problem> {
        let is_valid = self.stated_verdict()?;
        if self.test.size(key) != Some(bytes) {
            if is_valid == Some(true) {
                // The file calls it valid, so its length is a fault of the file.
                self.sized(key, bytes)?;
            }
            let reason = format!("`{key}` has a wrong length, and a PE is never told its length");
            let mut step = Step::refused(Question::Nist(self.scheme, request), refusal);
            step.inexpressible = Some(Inexpressible::new("inputs of a wrong length", reason));
            return Ok(step);
        }
        Ok(match is_valid {
            Some(true) => Step::nist(self.scheme, request, []),
            Some(false) => Step::refused(Question::Nist(self.scheme, request), refusal),
            None => Step { expected: Vec::new(), ..self.modelled(request)? },
        })
    }

    /// Returns `testPassed`, which every test but a prompt's must have.
    fn stated_verdict(&self) -> Result<Option<bool>, Problem> {
        if self.is_prompt {
            return Ok(None);
        }
        self.test.require("testPassed")?;
        self.test.flag("testPassed")
    }

    fn signing(&self) -> Result<Step, Problem> {
        let (framing, message) = self.framed_message()?;
        let is_hedged = match self.test.flag("deterministic")? {
            Some(is_deterministic) => !is_deterministic,
            None => self.test.has("rnd"),
        };
        let coin_bytes = self.scheme.shape().coin_bytes();
        let rnd = if is_hedged { Some(self.sized("rnd", coin_bytes)?) } else { None };
        let sk = self.secret_key("sk")?;
        let request = Request::Sign { sk, message: message.clone(), framing, rnd };

        let bytes = self.scheme.output_bytes();
        let signature = AnswerMember { key: "signature", output: "sm", bytes };
        let mut step = self.with_outputs(request, &[signature])?;
        // The file has the signature alone, and the PE gives it with the message behind it.
        for expected in &mut step.expected {
            expected.value = expected.value[..bytes].into();
            expected.view = View::OtherMessage { ours: message.clone(), theirs: Bytes::default() };
        }
        Ok(step)
    }

    fn verification(&self) -> Result<Step, Problem> {
        let (framing, message) = self.framed_message()?;
        let sm = Bytes::concat(&[&self.test.hex("signature")?, &message]);
        let pk = self.sized("pk", self.scheme.public_key_bytes())?;
        let request = Request::Verify { pk, sm, framing };
        let bytes = self.scheme.output_bytes();
        let mut step = self.with_verdict(request, Refusal::Signature, "signature", bytes)?;
        if step.refusal.is_none() {
            step.expected.push(Expected::new("m", "m", View::Modelled, message));
        }
        Ok(step)
    }

    /// Returns what the PE is given to sign or verify, and how that is framed.
    fn framed_message(&self) -> Result<(Framing, Bytes), Problem> {
        let test = self.test;
        let has_only_mu = test.has("mu") && !test.has("message");
        if test.flag("externalMu")?.unwrap_or(has_only_mu) {
            return Ok((Framing::Mu, self.sized("mu", Framing::MU_BYTES)?));
        }
        let message = test.up_to("message", limits::MESSAGE)?;
        // The older schema names no interface, and has only the internal one.
        let is_external = match self.setting("signatureInterface").as_deref() {
            Some("external") => true,
            Some("internal") => false,
            Some(_) => return Err(self.unknown_setting("signatureInterface")),
            None => self.setting("preHash").is_some(),
        };
        if is_external { self.externally_framed(message) } else { Ok((Framing::raw(), message)) }
    }

    /// Frames `message` as FIPS 204's external interface does: with a context, pure or pre-hashed.
    fn externally_framed(&self, message: Bytes) -> Result<(Framing, Bytes), Problem> {
        let context = match self.setting("context") {
            Some(_) => self.test.up_to("context", limits::CONTEXT)?,
            None => Bytes::default(),
        };
        let is_pre_hashed = match self.setting("preHash").as_deref() {
            Some("pure") => false,
            Some("prehash") => true,
            Some(_) => return Err(self.unknown_setting("preHash")),
            None => self.setting("hashAlg").is_some(),
        };
        let bad_context = |error| self.test.problem("context", error);
        if !is_pre_hashed {
            return Ok((Framing::pure(&context).map_err(bad_context)?, message));
        }
        let hash = PreHash::named(self.test.require("hashAlg")?);
        let hash = hash.ok_or_else(|| self.unknown_setting("hashAlg"))?;
        Ok((hash.framing(&context).map_err(bad_context)?, hash.digest(&message).into()))
    }

    /// Returns the member `key` in lower case. ACVP writes `none` for a setting that is not there.
    fn setting(&self, key: &str) -> Option<String> {
        let text = self.test.text(key)?.to_ascii_lowercase();
        (text != "none").then_some(text)
    }

    fn unknown_setting(&self, key: &str) -> Problem {
        let value = excerpt(self.test.text(key).unwrap_or_default());
        self.test.problem(key, format!("is {value}, which is unknown"))
    }
}
