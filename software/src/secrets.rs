//! The secrets of a call, and how to vary one while all that is public stays the same.
//!
//! The tests of timing, residue and power all compare calls that differ in one [`Secret`].

use std::sync::Arc;

use pqcha_runtime::Error;

use crate::Seeded;

/// A light value is the AND of this many random ones, and a heavy value is their OR.
const DRAWS_FOR_A_WEIGHT: usize = 4;

/// One value for a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    /// The random value with this number. It has the distribution of real secrets.
    Drawn(u64),
    /// Every bit is 0.
    Zeros,
    /// As many bits as possible are 1.
    Ones,
    /// The value with this number among those in which one bit in sixteen is 1.
    Light(u64),
    /// The value with this number among those in which one bit in sixteen is 0.
    Heavy(u64),
}

impl Choice {
    /// The value that all others are compared with.
    pub const REFERENCE: Self = Self::Drawn(0);

    /// Starts the stream from which this value of the secret `label` is drawn.
    pub fn stream(self, seed: u64, label: &str) -> Seeded {
        Seeded::new(seed, &format!("secret {label} {self:?}"))
    }

    /// Makes a string of `length` bytes of this kind, and draws from `random` what that leaves open.
    pub fn bytes(self, random: &mut Seeded, length: usize) -> Vec<u8> {
        let mut light_byte =
            || random.bytes(DRAWS_FOR_A_WEIGHT).into_iter().fold(0xff, |all, byte| all & byte);
        match self {
            Self::Zeros => vec![0; length],
            Self::Ones => vec![0xff; length],
            Self::Light(_) => (0..length).map(|_| light_byte()).collect(),
            Self::Heavy(_) => (0..length).map(|_| !light_byte()).collect(),
            Self::Drawn(_) => random.bytes(length),
        }
    }
}

/// How far a secret can be varied apart from what is public.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variation {
    /// All that may show is the same for each of its values.
    Alone,
    /// It is a fact about the call. It has one case for [`Choice::REFERENCE`], and the other for any
    /// other choice. These are the words for the two.
    Fact([&'static str; 2]),
    /// It is hashed to values that may show. They have one distribution for light and for heavy values, so
    /// only groups of calls can be compared.
    Hashed,
}

/// What is said of a secret.
#[derive(Clone, Debug)]
pub struct Description {
    /// Its name on the command line and in results, such as `m`.
    pub name: String,
    /// Words for it that fit after "depends on".
    pub title: String,
    /// How far it can be varied.
    pub variation: Variation,
    /// What the timing of the call may depend on, in words.
    pub may_show: &'static str,
}

impl Description {
    /// Describes a secret that can be varied [alone](Variation::Alone).
    pub fn new(name: &str, title: &str, may_show: &'static str) -> Self {
        Self { name: name.into(), title: title.into(), variation: Variation::Alone, may_show }
    }

    /// Gives it another way to be varied.
    pub fn varied_as(self, variation: Variation) -> Self {
        Self { variation, ..self }
    }

    /// Says what `choice` stands for, in words that fit after "with".
    pub fn words_for(&self, choice: Choice) -> &'static str {
        match (self.variation, choice) {
            (Variation::Fact([usual, _]), Choice::REFERENCE) => usual,
            (Variation::Fact([_, other]), _) => other,
            (_, Choice::REFERENCE) => "the first value",
            (_, Choice::Drawn(_)) => "a random one",
            (_, Choice::Zeros) => "all zeros",
            (_, Choice::Ones) => "all ones",
            (_, Choice::Light(_)) => "mostly zeros",
            (_, Choice::Heavy(_)) => "mostly ones",
        }
    }
}

/// Some calls that differ in one secret.
pub struct Varied {
    /// The secret.
    pub secret: Description,
    /// Its value in each call.
    pub choices: Vec<Choice>,
}

type Make<Call> = Arc<dyn Fn(Choice) -> Result<Option<Call>, Error> + Send + Sync>;

/// One secret of one operation. `Call` is a call of that operation, with all its inputs.
#[derive(Clone)]
pub struct Secret<Call> {
    /// Its name and its kind.
    pub description: Description,
    make: Make<Call>,
    make_refused: Option<Make<Call>>,
}

impl<Call: 'static> Secret<Call> {
    /// Makes a secret whose calls come from `make`. That must give one for each [`Choice::Drawn`].
    pub fn new(
        description: Description,
        make: impl Fn(Choice) -> Result<Option<Call>, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { description, make: Arc::new(make), make_refused: None }
    }

    /// Adds the way to have a call refused. `spoil` must leave the secret as it is.
    pub fn refused_after(self, spoil: impl Fn(Call) -> Call + Send + Sync + 'static) -> Self {
        Self { make_refused: Some(then(Arc::clone(&self.make), spoil)), ..self }
    }

    /// Makes the call in which the secret has the value `choice`. There is none if the secret has no
    /// such value, or if that would change what may show.
    pub fn call(&self, choice: Choice) -> Result<Option<Call>, Error> {
        (self.make)(choice)
    }

    /// Makes the calls for those of `choices` that have one.
    pub fn calls(&self, choices: &[Choice]) -> Result<(Varied, Vec<Call>), Error> {
        let mut varied = Varied { secret: self.description.clone(), choices: Vec::new() };
        let mut calls = Vec::new();
        for &choice in choices {
            if let Some(call) = self.call(choice)? {
                varied.choices.push(choice);
                calls.push(call);
            }
        }
        Ok((varied, calls))
    }

    /// Returns the same secret in calls that must be refused, if the operation refuses any.
    pub fn in_refused_calls(&self) -> Option<Self> {
        let make = self.make_refused.clone()?;
        Some(Self { description: self.description.clone(), make, make_refused: None })
    }

    /// Turns each of its calls into another type.
    pub fn map<Other: 'static>(
        self,
        convert: impl Fn(Call) -> Other + Clone + Send + Sync + 'static,
    ) -> Secret<Other> {
        Secret {
            description: self.description,
            make_refused: self.make_refused.map(|make| then(make, convert.clone())),
            make: then(self.make, convert),
        }
    }
}

fn then<Call: 'static, Other>(
    make: Make<Call>,
    convert: impl Fn(Call) -> Other + Send + Sync + 'static,
) -> Make<Other> {
    Arc::new(move |choice| Ok(make(choice)?.map(&convert)))
}
