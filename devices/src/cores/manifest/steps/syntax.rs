//! Reads the expressions of steps, such as `mlen / 4`, `status[1]` or `prefix ++ m[..32]`.

use std::collections::BTreeMap;

use super::expression::{Expression, Operator, PinName, Place, Span};
use super::names::{NUMBER_BYTES, Names, Term};
use crate::cores::sources::VerilogNumber;

/// The operators between two numbers, from those that bind least to those that bind most.
const PRECEDENCE: [&[(&str, Operator)]; 9] = [
    &[("||", Operator::Or)],
    &[("&&", Operator::And)],
    &[
        ("==", Operator::Equal),
        ("!=", Operator::Unequal),
        ("<", Operator::Less),
        ("<=", Operator::AtMost),
        (">", Operator::Greater),
        (">=", Operator::AtLeast),
    ],
    &[("|", Operator::BitOr)],
    &[("^", Operator::BitXor)],
    &[("&", Operator::BitAnd)],
    &[("<<", Operator::ShiftLeft), (">>", Operator::ShiftRight)],
    &[("+", Operator::Plus), ("-", Operator::Minus)],
    &[("*", Operator::Times), ("/", Operator::Quotient), ("%", Operator::Remainder)],
];

impl Operator {
    /// Returns how it is written, in a step as in Verilog.
    pub fn symbol(self) -> &'static str {
        let mut operators = PRECEDENCE.into_iter().flatten();
        operators.find(|(_, operator)| *operator == self).map_or("", |(symbol, _)| symbol)
    }
}

const SIGNS_OF_TWO_CHARACTERS: [&str; 10] =
    ["||", "&&", "==", "!=", "<=", ">=", "<<", ">>", "++", ".."];

/// No expression has more tokens, which also bounds how deep it is nested.
const MOST_TOKENS: usize = 200;

/// Reads all of `text`.
pub(super) fn parse(text: &str, names: &mut Names<'_>) -> Result<Term, String> {
    // `pqcha core init` writes this for what it cannot know.
    if text == "?" {
        return Err("replace the \"?\" with what the core needs here".into());
    }
    let tokens = tokens(text);
    if tokens.len() > MOST_TOKENS {
        return Err(format!("an expression has at most {MOST_TOKENS} names, numbers and signs"));
    }
    let mut parser = Parser { tokens: &tokens, names };
    let term = parser.choice().and_then(|term| match parser.tokens.first() {
        None => Ok(term),
        Some(token) => Err(format!("`{token}` is out of place")),
    });
    term.map_err(|cause| if tokens.len() > 1 { format!("in `{text}`, {cause}") } else { cause })
}

/// Takes `term` as a number.
pub(super) fn to_number(term: Term, names: &mut Names<'_>) -> Result<Expression, String> {
    match term {
        Term::Number(number) => Ok(number),
        Term::Pin(pin) => {
            names.note_pin(&pin, false, true);
            Ok(Expression::Pin(pin))
        }
        bytes => match to_span(bytes)? {
            Span { length: Expression::Constant(length), .. } if length > NUMBER_BYTES => {
                Err(format!("{length} bytes are too many for a number"))
            }
            span => Ok(Expression::Value(span.into())),
        },
    }
}

/// Takes `term` as byte strings.
pub(super) fn to_spans(term: Term) -> Result<Vec<Span>, String> {
    match term {
        Term::Bytes(spans) => Ok(spans),
        Term::Vector(span, _) => Ok(vec![span]),
        Term::Number(_) => Err("a number stands where bytes are needed".into()),
        Term::Pin(pin) => Err(format!("`{pin}` is no argument of the function, nor a variable")),
    }
}

/// Takes `term` as one byte string.
pub(super) fn to_span(term: Term) -> Result<Span, String> {
    match <[Span; 1]>::try_from(to_spans(term)?) {
        Ok([span]) => Ok(span),
        Err(_) => Err("`++` cannot stand here".into()),
    }
}

/// Returns `text` with its value in place of each of `constants`.
pub(super) fn with_values(text: &str, constants: &BTreeMap<String, u64>) -> String {
    let written = |token: &str| constants.get(token).map_or(token.into(), u64::to_string);
    tokens(text).into_iter().map(written).collect::<Vec<_>>().join(" ")
}

fn tokens(text: &str) -> Vec<&str> {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "_$'.".contains(letter);
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if SIGNS_OF_TWO_CHARACTERS.iter().any(|sign| rest.starts_with(sign)) {
            2
        } else if is_in_word(first) {
            let word = rest.split(|letter| !is_in_word(letter)).next().unwrap_or(rest);
            word.find("..").unwrap_or(word.len())
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// Reads a number as TOML or Verilog writes it.
fn parse_number(token: &str) -> Option<u64> {
    let in_verilog = match token.to_ascii_lowercase().split_at_checked(2) {
        Some(("0x", digits)) => format!("'h{digits}"),
        Some(("0b", digits)) => format!("'b{digits}"),
        _ => token.into(),
    };
    VerilogNumber::parse(&in_verilog)?.value.try_into().ok()
}

struct Parser<'a, 'b> {
    /// The tokens that are left.
    tokens: &'a [&'a str],
    names: &'a mut Names<'b>,
}

impl Parser<'_, '_> {
    /// Passes the next token if it is `sign`, and tells whether it was.
    fn skip(&mut self, sign: &str) -> bool {
        let is_there = self.tokens.first() == Some(&sign);
        if is_there {
            self.tokens = &self.tokens[1..];
        }
        is_there
    }

    fn require(&mut self, sign: &str) -> Result<(), String> {
        if self.skip(sign) { Ok(()) } else { Err(format!("a `{sign}` is missing")) }
    }

    fn number(&mut self) -> Result<Expression, String> {
        let term = self.choice()?;
        to_number(term, self.names)
    }

    /// Reads `a ? b : c`, or anything that binds more.
    fn choice(&mut self) -> Result<Term, String> {
        let first = self.binary(0)?;
        if !self.skip("?") {
            return Ok(first);
        }
        let condition = to_number(first, self.names)?;
        let if_true = self.number()?;
        self.require(":")?;
        Ok(Term::Number(Expression::Choice([condition, if_true, self.number()?].into())))
    }

    fn binary(&mut self, level: usize) -> Result<Term, String> {
        let Some(operators) = PRECEDENCE.get(level) else { return self.concatenation() };
        let mut left = self.binary(level + 1)?;
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.skip(sign)) {
            let right = self.binary(level + 1)?;
            left = Term::Number(self.apply(operator, left, right)?);
        }
        Ok(left)
    }

    /// Byte strings of any length can be compared with each other, and with 0.
    fn apply(&mut self, operator: Operator, left: Term, right: Term) -> Result<Expression, String> {
        let is_bytes = |term: &Term| matches!(term, Term::Bytes(_) | Term::Vector(..));
        let is_zero = matches!(right, Term::Number(Expression::Constant(0)));
        let is_equality = matches!(operator, Operator::Equal | Operator::Unequal);
        if is_equality && is_bytes(&left) && (is_zero || is_bytes(&right)) {
            let left = to_span(left)?;
            let right = if is_zero {
                Span::first(Place::Zeros, left.length.clone())
            } else {
                to_span(right)?
            };
            return Ok(Expression::Same([left, right].into()).join(operator, 1));
        }
        Ok(to_number(left, self.names)?.join(operator, to_number(right, self.names)?))
    }

    fn concatenation(&mut self) -> Result<Term, String> {
        let mut term = self.unary()?;
        while self.skip("++") {
            term = Term::Bytes([to_spans(term)?, to_spans(self.unary()?)?].concat());
        }
        Ok(term)
    }

    fn unary(&mut self) -> Result<Term, String> {
        let signs = [
            ("!", 0, Operator::Equal),
            ("-", 0, Operator::Minus),
            ("~", u64::MAX, Operator::BitXor),
        ];
        if let Some((_, left, operator)) = signs.into_iter().find(|(sign, ..)| self.skip(sign)) {
            let operand = self.unary()?;
            return Ok(Term::Number(
                Expression::from(left).join(operator, to_number(operand, self.names)?),
            ));
        }
        let mut term = self.primary()?;
        while self.skip("[") {
            term = self.selection(term)?;
            self.require("]")?;
        }
        Ok(term)
    }

    fn primary(&mut self) -> Result<Term, String> {
        let (&token, rest) = self.tokens.split_first().ok_or("a value is missing at the end")?;
        self.tokens = rest;
        if token == "(" {
            let term = self.choice()?;
            self.require(")")?;
            Ok(term)
        } else if token.starts_with(|first: char| first.is_ascii_digit() || first == '\'') {
            let number = parse_number(token).ok_or(format!("`{token}` is no number of 64 bits"))?;
            Ok(Term::Number(number.into()))
        } else if !token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            Err(format!("`{token}` is out of place"))
        } else if self.skip("(") {
            let operand = self.choice()?;
            self.require(")")?;
            self.call(token, operand)
        } else {
            self.names.look_up(token)
        }
    }

    fn call(&mut self, function: &str, operand: Term) -> Result<Term, String> {
        let place = match function {
            "zeros" => Place::Zeros,
            "random" => Place::Random,
            "len" => return Ok(Term::Number(Span::total_length(&to_spans(operand)?))),
            "address" => {
                let Span { place: Place::Argument(name), offset, .. } = to_span(operand)? else {
                    return Err("only an argument has an address".into());
                };
                self.names.addressed.insert(name.clone());
                return Ok(Term::Number(Expression::Address(name).join(Operator::Plus, offset)));
            }
            _ => return Err(format!("`{function}` is none of len, address, zeros and random")),
        };
        Ok(Term::Bytes(vec![Span::first(place, to_number(operand, self.names)?)]))
    }

    /// Reads what stands in brackets after `term`: bytes `a..b`, a polynomial, a bit, or bits `high:low`.
    fn selection(&mut self, term: Term) -> Result<Term, String> {
        let first = if self.tokens.first() == Some(&"..") { 0.into() } else { self.number()? };
        if self.skip("..") {
            let span = to_span(term)?;
            let end = if self.tokens.first() == Some(&"]") {
                span.length.clone()
            } else {
                self.number()?
            };
            if let (Some(start), Some(end), Some(length)) =
                (first.constant(), end.constant(), span.length.constant())
                && (start > end || end > length)
            {
                return Err(format!("{start}..{end} is not within {length} bytes"));
            }
            return Ok(Term::Bytes(vec![
                span.part(first.clone(), end.join(Operator::Minus, first)),
            ]));
        }
        let second = if self.skip(":") { self.number()? } else { first.clone() };
        let index = |number: Expression| {
            let index = number.constant().and_then(|index| u32::try_from(index).ok());
            index.ok_or("the index of a bit or a polynomial must be a constant")
        };
        self.select(term, index(first)?, index(second)?)
    }

    fn select(&mut self, term: Term, high: u32, low: u32) -> Result<Term, String> {
        match term {
            _ if high < low => {
                Err(format!("bits are written from high to low, and bytes as {high}..{low}"))
            }
            Term::Vector(span, count) => {
                if high != low || u64::from(low) >= count {
                    return Err(format!("the vector has the polynomials 0 to {}", count - 1));
                }
                let bytes = span.length.clone().join(Operator::Quotient, count);
                let offset = bytes.clone().join(Operator::Times, u64::from(low));
                Ok(Term::Bytes(vec![span.part(offset, bytes)]))
            }
            Term::Pin(pin) if pin.bits.is_none() => {
                Ok(Term::Pin(PinName { bits: Some((high, low)), ..pin }))
            }
            _ if high >= u64::BITS => Err(format!("a number has no bit {high}")),
            _ => {
                let shifted =
                    to_number(term, self.names)?.join(Operator::ShiftRight, u64::from(low));
                Ok(Term::Number(
                    shifted.join(Operator::BitAnd, u64::MAX >> (u64::BITS - 1 - (high - low))),
                ))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use pqcha_runtime::builtin_pes;

    use super::*;

    /// Reads `text` as a number among the names of ML-DSA-44's signing.
    fn number(text: &str) -> Result<Expression, String> {
        let pe = builtin_pes().iter().find(|pe| pe.name == "mldsa44_sign").unwrap();
        let constants = BTreeMap::from([("level".into(), 2)]);
        let mut names = Names::new(&pe.functions[0], &constants);
        to_number(parse(text, &mut names)?, &mut names)
    }

    #[test]
    fn operators_bind_as_in_rust() {
        for (text, value) in [
            ("1 + 2 * 3 << 1", 14),
            ("6 & 2 == 2", 1),
            ("10 - 3 - 2", 5),
            ("8'hf0 | 0b11 ^ 0x1", 0xf2),
            ("level * 1_000 % 7", 5),
            ("!0 && ~0 == -1", 1),
            ("0xabc[11:4]", 0xab),
        ] {
            assert_eq!(number(text), Ok(value.into()), "{text}");
        }
    }

    #[test]
    fn the_parts_have_the_sizes_of_fips_204() {
        for (part, bytes) in [
            ("sk.tr", 64),
            ("sk.s1", 4 * 96),
            ("sk.t0[3]", 416),
            ("sig.c ++ sig.z", 32 + 4 * 576),
            ("sig.h", 80 + 4),
            ("sk.K[8..]", 24),
        ] {
            assert_eq!(number(&format!("len({part})")), Ok(bytes.into()), "{part}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, cause) in [
            ("len(sk.rh)", "only rho, K, tr, s1, s2, t0"),
            ("sk.K[30..33]", "30..33 is not within 32 bytes"),
            ("sk.K + 1", "32 bytes are too many"),
            ("len(sk.s1[4])", "the polynomials 0 to 3"),
            ("(1 + 2", "a `)` is missing"),
            ("1 2", "`2` is out of place"),
            ("1 + é", "`é` is out of place"),
            ("", "a value is missing"),
            (&"(".repeat(100_000), "at most 200"),
        ] {
            assert!(number(text).unwrap_err().contains(cause), "{cause}");
        }
    }
}
