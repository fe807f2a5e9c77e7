//! What the names in the steps of one function stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pqcha_runtime::spec::{Buffer, Function, Kind};
use pqcha_runtime::{Op, Parts, Shape};

use super::expression::{Expression, Operator, PinName, Place, Span};
use super::step::PinUse;
use crate::cores::manifest::function::known_argument;

/// The bytes of M' before the context: the domain, and the context's length (FIPS 204, Algorithm 2).
pub(super) const BYTES_BEFORE_CONTEXT: u64 = 2;

/// The bytes of a variable that holds a number.
pub(crate) const NUMBER_BYTES: u64 = 8;

/// What a name or a whole expression stands for.
pub(super) enum Term {
    Number(Expression),
    /// Byte strings, one after the other. There is at least one.
    Bytes(Vec<Span>),
    /// A vector of this many polynomials.
    Vector(Span, u64),
    Pin(PinName),
}

/// The names that a function's steps can use, and a record of those that they have used.
pub(super) struct Names<'a> {
    /// The function, with every argument that it could have.
    pub function: &'a Function,
    /// The numbers that `sets` gives its parameter set.
    constants: &'a BTreeMap<String, u64>,
    /// The length of each variable that an earlier step has made.
    variables: BTreeMap<String, Expression>,
    /// The variables that hold one word as a number.
    numbers: BTreeSet<String>,
    /// Where the step that is being read stands in the text.
    pub span: Range<usize>,
    pub used_arguments: BTreeSet<String>,
    /// Every name that has been looked up, as it is written.
    pub named: BTreeSet<String>,
    /// The arguments that the core's masters reach by their addresses.
    pub addressed: BTreeSet<String>,
    /// Whether the steps take the context out of the prefix.
    pub uses_context: bool,
    pub pins: Vec<PinUse>,
}

impl<'a> Names<'a> {
    pub fn new(function: &'a Function, constants: &'a BTreeMap<String, u64>) -> Self {
        Self {
            function,
            constants,
            variables: BTreeMap::new(),
            numbers: BTreeSet::new(),
            span: 0..0,
            used_arguments: BTreeSet::new(),
            named: BTreeSet::new(),
            addressed: BTreeSet::new(),
            uses_context: false,
            pins: Vec::new(),
        }
    }

    /// Looks up a name such as `level`, `pk.rho` or `done`. What is nothing else is taken for a pin.
    pub fn look_up(&mut self, name: &str) -> Result<Term, String> {
        let pin =
            |port: &str| Term::Pin(PinName { port: port.into(), bits: None, is_inverted: false });
        if let Some(port) = name.strip_prefix("pins.") {
            return Ok(pin(port));
        }
        if let Some(&value) = self.constants.get(name) {
            return Ok(Term::Number(value.into()));
        }
        if let Some(length) = self.variables.get(name) {
            let span = Span::first(Place::Variable(name.into()), length.clone());
            if self.numbers.contains(name) {
                return Ok(Term::Number(Expression::Value(span.into())));
            }
            return Ok(Term::Bytes(vec![span]));
        }
        self.named.insert(name.into());
        let (value, part) = name.split_once('.').unwrap_or((name, ""));
        match self.value(value) {
            Some(term) if part.is_empty() => Ok(term),
            Some(Term::Bytes(mut spans)) => self.part(spans.remove(0), value, part),
            _ => Ok(pin(name)),
        }
    }

    /// Tells whether a step that keeps something under `name` makes a variable of it.
    pub fn is_free_or_variable(&mut self, name: &str) -> bool {
        let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        is_plain && !self.constants.contains_key(name) && self.value(name).is_none()
    }

    /// Makes a variable of `length` bytes, or with `None` one that holds a number.
    pub fn declare(&mut self, name: &str, length: Option<Expression>) -> Span {
        if length.is_none() {
            self.numbers.insert(name.into());
        } else {
            self.numbers.remove(name);
        }
        let length = length.unwrap_or(NUMBER_BYTES.into());
        self.variables.insert(name.into(), length.clone());
        Span::first(Place::Variable(name.into()), length)
    }

    pub fn note_pin(&mut self, pin: &PinName, is_driven: bool, is_number: bool) {
        self.pins.push(PinUse { pin: pin.clone(), is_driven, is_number, span: self.span.clone() });
    }

    /// Returns all of the buffer of the argument `name`.
    pub fn buffer(&mut self, name: &str) -> Option<Span> {
        let argument = known_argument(self.function, name)?;
        let (Kind::Input(buffer) | Kind::Output(buffer) | Kind::InOut(buffer)) = &argument.kind
        else {
            return None;
        };
        self.used_arguments.insert(argument.name.clone());
        Some(Span::first(Place::Argument(argument.name.clone()), length_of(buffer)))
    }

    /// Returns the signature and the message that make up `sm`.
    pub fn signed_message(&mut self) -> Option<[Span; 2]> {
        let signature_bytes = self.shape()?.output.bytes() as u64;
        let sm = self.buffer("sm")?;
        let message_bytes = sm.length.clone().join(Operator::Minus, signature_bytes);
        Some([sm.clone().part(0, signature_bytes), sm.part(signature_bytes, message_bytes)])
    }

    fn shape(&self) -> Option<&'static Shape> {
        self.function.scheme.map(|scheme| scheme.shape())
    }

    pub fn is_op(&self, op: Op) -> bool {
        self.function.scheme.is_some() && self.function.name == op.name()
    }

    /// Looks up an argument, or one of the names that a NIST call has beside its arguments.
    fn value(&mut self, name: &str) -> Option<Term> {
        let bytes = |span: Span| Term::Bytes(vec![span]);
        let has_contexts = self.shape().is_some() && self.function.argument("prefix").is_some();
        match name {
            "sig" => self.signed_message().map(|[signature, _]| bytes(signature)),
            "m" if self.is_op(Op::Verify) => self.signed_message().map(|[_, m]| bytes(m)),
            "mlen" if self.is_op(Op::Verify) => {
                self.signed_message().map(|[_, m]| Term::Number(m.length))
            }
            "ctx" if has_contexts => self.context().map(bytes),
            "ctxlen" if has_contexts => self.context().map(|context| Term::Number(context.length)),
            // Many a core has a pin called `mode`.
            "mode" if has_contexts => None,
            "external_mu" if has_contexts => self.scalar("mode"),
            _ => self.scalar(name).or_else(|| self.buffer(name).map(bytes)),
        }
    }

    fn scalar(&mut self, name: &str) -> Option<Term> {
        self.function.argument(name).filter(|argument| argument.kind == Kind::Scalar)?;
        self.used_arguments.insert(name.into());
        Some(Term::Number(Expression::Scalar(name.into())))
    }

    fn context(&mut self) -> Option<Span> {
        let prefix = self.buffer("prefix")?;
        self.uses_context = true;
        let length = prefix.length.clone().join(Operator::Minus, BYTES_BEFORE_CONTEXT);
        Some(prefix.part(BYTES_BEFORE_CONTEXT, length))
    }

    /// Returns the layout of what a step calls `value`.
    pub fn parts_of(&self, value: &str) -> Parts {
        match (value, self.shape()) {
            ("pk", Some(shape)) => shape.public_key,
            ("sk", Some(shape)) => shape.secret_key,
            ("ct" | "sig", Some(shape)) => shape.output,
            ("coins", Some(shape)) if self.is_op(Op::Keygen) => shape.seed,
            _ => Parts::NONE,
        }
    }

    /// Finds `part` in `whole`, which a step calls `value`.
    fn part(&self, whole: Span, value: &str, part: &str) -> Result<Term, String> {
        let fields = self.parts_of(value).fields();
        let Some(field) = fields.iter().find(|field| field.name == part) else {
            let names: Vec<_> = fields.iter().map(|field| field.name).collect();
            if names.is_empty() {
                return Err(format!("`{value}` has no parts"));
            }
            return Err(format!("`{value}` has no part `{part}`, only {}", names.join(", ")));
        };
        let span = whole.part(field.bytes.start as u64, field.bytes.len() as u64);
        Ok(match field.polynomials {
            Some(count) => Term::Vector(span, count as u64),
            None => Term::Bytes(vec![span]),
        })
    }
}

/// Returns the bytes that `buffer` has in a call.
pub(crate) fn length_of(buffer: &Buffer) -> Expression {
    let (multiple, constant) = buffer.size.terms();
    let Some((factor, scalar)) = multiple else { return (constant as u64).into() };
    let product = Expression::Scalar(scalar.into()).join(Operator::Times, u64::from(factor));
    product.join(Operator::Plus, constant as u64)
}
