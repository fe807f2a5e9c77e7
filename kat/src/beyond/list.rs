//! A list of checks in the making.

use pqcha_runtime::{Bytes, Refusal, Request, Scheme};
use pqcha_software::{Model, Seeded};

use super::hard;
use crate::error::Problem;
use crate::record::{Pending, Record, Records, Step};

/// What a check is made to get. The model must agree, or the check does not test what it says.
pub(super) type Intent = Option<Refusal>;

pub(super) const ACCEPTED: Intent = None;

pub(super) struct List {
    pub scheme: Scheme,
    pub random: Seeded,
    checks: Vec<(String, Vec<(Request, Intent)>)>,
}

impl List {
    pub fn new(scheme: Scheme, seed: u64) -> Self {
        Self { scheme, random: Seeded::new(seed, &format!("checks {scheme}")), checks: Vec::new() }
    }

    pub fn len(&self) -> u64 {
        self.checks.len() as u64
    }

    pub fn bytes(&mut self, len: usize) -> Bytes {
        self.random.bytes(len).into()
    }

    /// The model's answer, to make further inputs from.
    pub fn model(&self, request: Request) -> Result<Step, Problem> {
        Step::answered_by(&Model::default(), self.scheme, request)
    }

    /// The public and secret key of `keygen`, or of a random seed.
    pub fn keys(&mut self, keygen: Option<Request>) -> Result<(Bytes, Bytes), Problem> {
        let keygen = keygen.unwrap_or_else(|| self.random_keygen());
        self.model(keygen).map(|keys| (keys.expects("pk"), keys.expects("sk")))
    }

    pub fn accept(&mut self, title: impl Into<String>, request: Request) {
        self.sequence(title, [(request, ACCEPTED)]);
    }

    pub fn refuse(&mut self, title: impl Into<String>, request: Request, refusal: Refusal) {
        self.sequence(title, [(request, Some(refusal))]);
    }

    /// Calls of one operation, which run back to back on one PE instance.
    pub fn sequence(
        &mut self,
        title: impl Into<String>,
        calls: impl IntoIterator<Item = (Request, Intent)>,
    ) {
        self.checks.push((title.into(), calls.into_iter().collect()));
    }

    /// Shows state that an invalid input leaves behind.
    pub fn valid_invalid_valid(&mut self, what: &str, valid: &Request, invalid: (Request, Intent)) {
        let calls = [(valid.clone(), ACCEPTED), invalid, (valid.clone(), ACCEPTED)];
        self.sequence(format!("valid, {what}, valid on one instance"), calls);
    }

    pub fn add_key_generation(&mut self) {
        let bytes = self.scheme.family().seed_bytes();
        self.accept("a seed of zeros", Request::Keygen { seed: Bytes::zeroed(bytes) });
        self.accept("a seed of ones", Request::Keygen { seed: vec![0xFF; bytes].into() });
        self.accept(
            "a seed that needs an unusually long sampling",
            hard::long_sampling(self.scheme),
        );
        let two = [(); 2].map(|()| (self.random_keygen(), ACCEPTED));
        self.sequence("two seeds on one instance", two);
    }

    fn random_keygen(&mut self) -> Request {
        Request::Keygen { seed: self.bytes(self.scheme.family().seed_bytes()) }
    }

    pub fn into_records(self, seed: u64) -> Records {
        let scheme = self.scheme;
        Box::new(self.checks.into_iter().zip(0..).map(move |((title, calls), id)| {
            let build = Box::new(move || {
                let step = |(request, intent)| match Step::answered_by(
                    &Model::default(),
                    scheme,
                    request,
                )? {
                    step if step.refusal == intent => Ok(step),
                    _ => Err(Problem::new(format!(
                        "the model contradicts the check `{title}`: a fault in pqcha"
                    ))),
                };
                let steps = calls.into_iter().map(step).collect::<Result<_, _>>()?;
                Ok(Record { id, steps, title: Some(title), is_sequence: true, ..Record::default() })
            });
            Ok(Pending {
                scheme,
                format: format!("seed {seed}"),
                weight: 1 << 14,
                is_request: false,
                number: None,
                build,
            })
        }))
    }
}

/// `bytes` with one bit flipped.
pub(crate) fn flipped(bytes: &[u8], bit: usize) -> Bytes {
    let mut bytes = Bytes::from(bytes);
    bytes[bit / 8] ^= 1 << (bit % 8);
    bytes
}
