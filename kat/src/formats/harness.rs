//! The three calls that NIST's test harness makes for one record, in any scheme.

use pqcha_runtime::{Bytes, Error, Framing, Op, Request, Scheme};
use pqcha_software::Algorithm;
use pqcha_software::functions::Outputs;

use crate::record::{Expected, Step};

/// The inputs of one record, apart from what its own calls give.
pub(crate) struct Inputs {
    /// What key generation takes.
    pub seed: Bytes,
    /// The randomness of the encapsulation or signature. A deterministic signature has none.
    pub coins: Option<Bytes>,
    /// What is signed, if anything is.
    pub message: Bytes,
    pub framing: Framing,
}

/// What the calls of one record give, in the order of a response file: `pk` and `sk`, and then `ct`
/// and `ss`, or `sm`.
#[derive(Default)]
pub(crate) struct Values(pub Outputs);

impl Values {
    /// Returns the value called `name`, or no bytes if there is none.
    pub fn get(&self, name: &str) -> Bytes {
        let found = self.0.iter().find(|(known, _)| *known == name);
        found.map(|(_, value)| value.clone()).unwrap_or_default()
    }

    /// Replaces the value called `name`.
    pub fn set(&mut self, name: &'static str, value: Bytes) {
        self.0.retain(|(known, _)| *known != name);
        self.0.push((name, value));
    }
}

impl Inputs {
    pub fn for_encapsulation(seed: Bytes, coins: Bytes) -> Self {
        Self { seed, coins: Some(coins), message: Bytes::default(), framing: Framing::raw() }
    }

    /// Draws the randomness of the record with `seed` as the harness of `model`'s revision does.
    pub fn draw(model: &dyn Algorithm, seed: &[u8; 48], is_hedged: bool, message: Bytes) -> Self {
        let randomness = model.draw(seed);
        let takes_coins = is_hedged || model.shape().has(Op::Encaps);
        Self {
            seed: randomness.seed,
            coins: takes_coins.then_some(randomness.coins),
            message,
            framing: Framing::standard_for(model.shape()),
        }
    }

    /// Has `model` make the record's values. Its last call would only give one of them again.
    pub fn modelled(&self, model: &dyn Algorithm) -> Result<Values, Error> {
        let [keygen, second, _] = model.shape().family.ops();
        let mut values = Values::default();
        for op in [keygen, second] {
            let (request, _) = self.call(op, &values);
            values.0.extend(model.perform(&request)?.into_fields());
        }
        Ok(values)
    }

    /// Makes the three calls of `scheme`, which take their inputs and expected outputs from `values`.
    pub fn steps(&self, scheme: Scheme, values: &Values) -> Vec<Step> {
        let step = |op| {
            let (request, outputs) = self.call(op, values);
            let value = |name| if name == "m" { self.message.clone() } else { values.get(name) };
            let expected = outputs.iter().map(|&name| Expected::whole(name, value(name)));
            Step::nist(scheme, request, expected)
        };
        scheme.ops().into_iter().map(step).collect()
    }

    /// Returns the request for `op`, and the names of its outputs.
    fn call(&self, op: Op, values: &Values) -> (Request, &'static [&'static str]) {
        let framing = self.framing.clone();
        match op {
            Op::Encaps => {
                let coins = self.coins.clone().unwrap_or_default();
                (Request::Encaps { pk: values.get("pk"), coins }, &["ct", "ss"])
            }
            Op::Decaps => (Request::Decaps { sk: values.get("sk"), ct: values.get("ct") }, &["ss"]),
            Op::Sign => {
                let message = self.message.clone();
                let rnd = self.coins.clone();
                (Request::Sign { sk: values.get("sk"), message, framing, rnd }, &["sm"])
            }
            Op::Verify => {
                (Request::Verify { pk: values.get("pk"), sm: values.get("sm"), framing }, &["m"])
            }
            _ => (Request::Keygen { seed: self.seed.clone() }, &["pk", "sk"]),
        }
    }
}

/// Returns the first lines of a response file of `model`'s scheme.
pub(crate) fn header(model: &dyn Algorithm) -> String {
    let title = model.official_file().map_or(model.shape().name, |file| file.title);
    format!("# {title}\n\n")
}
