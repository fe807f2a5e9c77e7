//! One ACVP test as a call and its expected answer. Both schemas end up here: a test has inherited
//! the members of its group, where the older one keeps some keys.

use pqcha_runtime::{Bytes, Framing, Refusal, Request, Scheme};
use pqcha_software::functions::PreHash;
use pqcha_system::excerpt;

use super::outline::Task;
use crate::formats::entry::Entry;
use crate::limits;
use crate::problem::Problem;
use crate::record::{Expected, Inexpressible, Question, Step, View};

pub(super) struct Case<'a> {
    pub test: &'a Entry,
    pub scheme: Scheme,
    /// The test holds no answers, so the model gives them.
    pub is_prompt: bool,
}

impl Case<'_> {
    pub fn step(&self, task: Task) -> Result<Step, Problem> {
        let shape = self.scheme.shape();
        let pk = shape.public_key.bytes();
        let sk = shape.secret_key.bytes();
        let output = shape.output.bytes();
        let ss = shape.shared_secret_bytes;
        let coins = shape.coin_bytes();
        match task {
            Task::KemKeys => self.outputs(self.keygen()?, [("ek", "pk", pk), ("dk", "sk", sk)]),
            Task::DsaKeys => self.outputs(self.keygen()?, [("pk", "pk", pk), ("sk", "sk", sk)]),
            Task::Encapsulation => {
                let request =
                    Request::Encaps { pk: self.sized("ek", pk)?, coins: self.sized("m", coins)? };
                self.outputs(request, [("c", "ct", output), ("k", "ss", ss)])
            }
            Task::Decapsulation => {
                let request =
                    Request::Decaps { sk: self.secret_key("dk")?, ct: self.sized("c", output)? };
                self.outputs(request, [("k", "ss", ss)])
            }
            Task::EncapsulationKeyCheck => {
                let request =
                    Request::Encaps { pk: self.test.hex("ek")?, coins: Bytes::zeroed(coins) };
                self.verdict(request, Refusal::Key, ("ek", pk))
            }
            Task::DecapsulationKeyCheck => {
                let request =
                    Request::Decaps { sk: self.test.hex("dk")?, ct: Bytes::zeroed(output) };
                self.verdict(request, Refusal::Key, ("dk", sk))
            }
            Task::Signing => self.signing(),
            Task::Verification => {
                let (framing, message) = self.message()?;
                let sm = Bytes::concat(&[&self.test.hex("signature")?, &message]);
                let request = Request::Verify { pk: self.sized("pk", pk)?, sm, framing };
                let mut step = self.verdict(request, Refusal::Signature, ("signature", output))?;
                step.expected.extend(
                    step.refusal
                        .is_none()
                        .then(|| Expected::new("m", "m", View::Modelled, message)),
                );
                Ok(step)
            }
        }
    }

    fn sized(&self, key: &str, bytes: usize) -> Result<Bytes, Problem> {
        self.test.sized(key, bytes, self.scheme)
    }

    fn modelled(&self, request: Request) -> Result<Step, Problem> {
        Ok(Step::modelled(Question::Nist(self.scheme, request))?)
    }

    /// A test has each part of the seed as a member of its own, or all of it as `seed`.
    fn keygen(&self) -> Result<Request, Problem> {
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

    /// With `keyFormat` `seed`, a test has the seed in place of the key.
    fn secret_key(&self, key: &str) -> Result<Bytes, Problem> {
        if !self.test.has(key) && (self.test.has("seed") || self.test.has("d")) {
            return Ok(self.modelled(self.keygen()?)?.expects("sk"));
        }
        self.sized(key, self.scheme.secret_key_bytes())
    }

    /// Each of `answers` is a member's name, the output that it holds, and its length.
    fn outputs<const N: usize>(
        &self,
        request: Request,
        answers: [(&'static str, &'static str, usize); N],
    ) -> Result<Step, Problem> {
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
        let wanted = answers.into_iter().map(|(label, output, bytes)| {
            let value =
                if self.is_prompt { step.expects(output) } else { self.sized(label, bytes)? };
            Ok(Expected::new(label, output, View::Whole, value))
        });
        step.expected = wanted.collect::<Result<_, Problem>>()?;
        Ok(step)
    }

    /// A test whose answer is `testPassed`. It may be about the length of the member `key`.
    fn verdict(
        &self,
        request: Request,
        refusal: Refusal,
        (key, bytes): (&str, usize),
    ) -> Result<Step, Problem> {
        let passes = match self.is_prompt {
            true => None,
            false => self.test.require("testPassed").and_then(|_| self.test.flag("testPassed"))?,
        };
        if self.test.size(key) != Some(bytes) {
            if passes == Some(true) {
                self.sized(key, bytes)?;
            }
            let reason = format!("`{key}` has a wrong length, and a PE is never told its length");
            let inexpressible = Some(Inexpressible::new("inputs of a wrong length", reason));
            return Ok(Step {
                refusal: Some(refusal),
                inexpressible,
                ..Step::nist(self.scheme, request, [])
            });
        }
        match passes {
            Some(passes) => Ok(Step {
                refusal: (!passes).then_some(refusal),
                ..Step::nist(self.scheme, request, [])
            }),
            None => Ok(Step { expected: Vec::new(), ..self.modelled(request)? }),
        }
    }

    fn signing(&self) -> Result<Step, Problem> {
        let (framing, message) = self.message()?;
        let hedged = self
            .test
            .flag("deterministic")?
            .map_or(self.test.has("rnd"), |deterministic| !deterministic);
        let rnd =
            hedged.then(|| self.sized("rnd", self.scheme.shape().coin_bytes())).transpose()?;
        let request =
            Request::Sign { sk: self.secret_key("sk")?, message: message.clone(), framing, rnd };
        let bytes = self.scheme.output_bytes();
        let mut step = self.outputs(request, [("signature", "sm", bytes)])?;
        for wanted in &mut step.expected {
            wanted.value = wanted.value[..bytes].into();
            wanted.view = View::OtherMessage { ours: message.clone(), theirs: Bytes::default() };
        }
        Ok(step)
    }

    /// What the PE is given to sign or verify. The older schema has only the internal interface.
    fn message(&self) -> Result<(Framing, Bytes), Problem> {
        let test = self.test;
        let word = |key| {
            test.text(key)
                .filter(|text| !text.eq_ignore_ascii_case("none"))
                .map(str::to_ascii_lowercase)
        };
        let unknown = |key| {
            test.problem(
                key,
                format!("is {}, which is unknown", excerpt(test.text(key).unwrap_or_default())),
            )
        };
        if test.flag("externalMu")?.unwrap_or(!test.has("message") && test.has("mu")) {
            return Ok((Framing::Mu, self.sized("mu", Framing::MU_BYTES)?));
        }
        let message = test.up_to("message", limits::MESSAGE)?;
        match word("signatureInterface").as_deref() {
            Some("external") => {}
            None if word("preHash").is_some() => {}
            Some("internal") | None => return Ok((Framing::raw(), message)),
            Some(_) => return Err(unknown("signatureInterface")),
        }
        let context =
            word("context").map(|_| test.up_to("context", 255)).transpose()?.unwrap_or_default();
        let (framing, message) = match (word("preHash").as_deref(), word("hashAlg")) {
            (Some("pure"), _) | (None, None) => (Framing::pure(&context), message),
            (Some("prehash") | None, _) => {
                let hash =
                    PreHash::named(test.require("hashAlg")?).ok_or_else(|| unknown("hashAlg"))?;
                (hash.framing(&context), hash.digest(&message).into())
            }
            (Some(_), _) => return Err(unknown("preHash")),
        };
        Ok((framing.map_err(|error| test.problem("context", error))?, message))
    }
}
