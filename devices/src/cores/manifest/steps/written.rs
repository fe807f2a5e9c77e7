//! From a step as it is written, such as `{ put = "pk.rho", to = "in" }`, to a [`Step`].

use pqcha_runtime::spec::{ByteOrder, Kind};
use pqcha_software::functions::HashFunction;
use pqcha_system::settings::suggestion;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::channel::{ChannelSpec, typed};
use super::expression::{Expression, PinName, Place, Span};
use super::names::{NUMBER_BYTES, Names, Term};
use super::step::{Action, Item, Move, Step};
use super::syntax::{parse, to_number, to_span, to_spans};
use crate::cores::manifest::function::parse_byte_order;
use crate::ports::Addressing;

/// The key that names each kind of step, with the further keys that it takes beside `if`.
const STEP_KEYS: [(&str, &[&str]); 14] = [
    ("set", &[]),
    ("pulse", &[]),
    ("reset", &[]),
    ("wait", &[]),
    ("poll", &["from", "at", "until"]),
    ("until", &[]),
    ("put", &["to", "at", "fixed", "bytes", "byte_order", "pad", "last", "background"]),
    ("get", &["from", "at", "fixed", "bytes", "byte_order", "last", "background"]),
    ("copy", &["to"]),
    ("xor", &["with", "to"]),
    ("hash", &["of", "to", "bytes"]),
    ("refuse_if", &[]),
    ("return", &[]),
    ("do", &[]),
];

/// Returns the key that names the kind of `step`. Fails if the step has a key that its kind lacks.
pub(super) fn kind_of(step: &Table) -> Result<&'static str, String> {
    let Some((kind, further)) = STEP_KEYS.into_iter().find(|(kind, _)| step.contains_key(*kind))
    else {
        let kinds = STEP_KEYS.map(|(kind, _)| kind);
        return Err(format!("a step has one of the keys {}", kinds.join(", ")));
    };
    let keys = [further, &["if"]].concat();
    match step.keys().find(|key| *key != kind && !keys.contains(&key.as_str())) {
        Some(key) => Err(format!("`{kind}` takes no `{key}`, only {}", keys.join(", "))),
        None => Ok(kind),
    }
}

/// Reads a number or an expression.
pub(super) fn number(value: &Value, names: &mut Names<'_>) -> Result<Expression, String> {
    to_number(term(value, names)?, names)
}

/// Reads an `only_if`, which can name only the call's arguments.
pub(super) fn requirement(value: &Value, names: &mut Names<'_>) -> Result<Expression, String> {
    let condition = number(value, names)?;
    match names.pins.first() {
        Some(used) => Err(format!("`{}` is no argument of the function", used.pin)),
        None => Ok(condition),
    }
}

fn term(value: &Value, names: &mut Names<'_>) -> Result<Term, String> {
    match value {
        Value::Integer(number) => Ok(Term::Number((*number as u64).into())),
        Value::Boolean(level) => Ok(Term::Number(u64::from(*level).into())),
        Value::String(text) => parse(text, names),
        _ => Err("expected a whole number, or an expression in quotes".into()),
    }
}

/// Lists the entries of `table`. TOML takes the unquoted name of a struct's field for a table.
fn with_dotted_names(table: Table) -> Vec<(String, Value)> {
    let mut entries = Vec::new();
    for (name, value) in table {
        match value {
            Value::Table(fields) => {
                let fields = with_dotted_names(fields).into_iter();
                entries.extend(fields.map(|(field, value)| (format!("{name}.{field}"), value)));
            }
            _ => entries.push((name, value)),
        }
    }
    entries
}

/// Reads one step.
pub(super) struct StepReader<'a, 'b> {
    pub step: &'a Table,
    /// The key that names its kind.
    pub kind: &'static str,
    pub channels: &'a [ChannelSpec],
    /// The byte order of a wide pin.
    pub default_order: ByteOrder,
    pub names: &'a mut Names<'b>,
}

impl<'a> StepReader<'a, '_> {
    /// Returns the step, and after a `get` the copies that it asks for. All run under `condition`.
    pub fn read(mut self, condition: &Expression) -> Result<Vec<Step>, String> {
        let mut copies = Vec::new();
        let action = match self.kind {
            "set" => self.set()?,
            "pulse" => Action::Pulse(self.pin("pulse", true, true)?),
            "reset" => Action::Reset(self.number("reset")?),
            "wait" => Action::Wait(self.number("wait")?),
            "until" => Action::Until(self.number("until")?),
            "poll" => self.poll()?,
            "put" => self.put()?,
            "get" => self.get(&mut copies)?,
            "copy" => self.copy()?,
            "xor" => self.xor()?,
            "hash" => self.hash()?,
            "refuse_if" => Action::RefuseIf(self.number("refuse_if")?),
            _ => Action::Return(self.number("return")?),
        };
        let step =
            |action| Step { action, condition: condition.clone(), span: self.names.span.clone() };
        Ok([action].into_iter().chain(copies).map(step).collect())
    }

    fn value(&self, key: &str) -> Result<&'a Value, String> {
        self.step.get(key).ok_or_else(|| format!("`{}` needs `{key}`", self.kind))
    }

    fn optional<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, String> {
        self.step.get(key).map(typed).transpose().map_err(|cause| format!("in `{key}`, {cause}"))
    }

    fn text(&self, key: &str) -> Result<&'a str, String> {
        self.value(key)?.as_str().ok_or_else(|| format!("`{key}` is a name in quotes"))
    }

    /// Returns the values of `key`, which holds one or a list.
    fn list(&self, key: &str) -> Result<&'a [Value], String> {
        let value = self.value(key)?;
        Ok(value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
    }

    fn number(&mut self, key: &str) -> Result<Expression, String> {
        number(self.value(key)?, self.names)
    }

    fn optional_number(&mut self, key: &str) -> Result<Option<Expression>, String> {
        self.step.get(key).map(|value| number(value, self.names)).transpose()
    }

    /// Returns the byte strings of `key`, one after the other.
    fn spans(&mut self, key: &str) -> Result<Vec<Span>, String> {
        let mut spans = Vec::new();
        for value in self.list(key)? {
            spans.extend(to_spans(term(value, self.names)?)?);
        }
        Ok(spans)
    }

    fn pin(&mut self, key: &str, is_driven: bool, is_number: bool) -> Result<PinName, String> {
        let pin = PinName::parse(self.text(key)?)?;
        self.names.note_pin(&pin, is_driven, is_number);
        Ok(pin)
    }

    /// Finds the index of the channel that `key` names, if it names one.
    fn channel(&self, key: &str) -> Result<Option<usize>, String> {
        let name = self.text(key)?;
        Ok(self.channels.iter().position(|channel| channel.name == name))
    }

    fn no_channel(&self, key: &str) -> Result<String, String> {
        let name = self.text(key)?;
        let known = self.channels.iter().map(|channel| channel.name.as_str());
        let advice =
            suggestion(name, known).map(|advice| format!("; {advice}")).unwrap_or_default();
        Ok(format!("there is no channel `{name}`{advice}"))
    }

    /// Takes what `key` names as a wide pin. Fails if the step has a key that only a channel can use.
    fn wide_pin(&mut self, key: &str, is_driven: bool, is_number: bool) -> Result<PinName, String> {
        let keys_of_channels = ["at", "fixed", "pad", "last", "background"];
        if keys_of_channels.iter().any(|key| self.step.contains_key(*key)) {
            return Err(self.no_channel(key)?);
        }
        self.pin(key, is_driven, is_number)
    }

    fn order_or(&self, default: ByteOrder) -> Result<ByteOrder, String> {
        self.optional::<String>("byte_order")?.map_or(Ok(default), |order| parse_byte_order(&order))
    }

    fn set(&mut self) -> Result<Action, String> {
        let mut values = Vec::new();
        for (name, value) in with_dotted_names(typed(self.value("set")?)?) {
            let pin = PinName::parse(&name)?;
            self.names.note_pin(&pin, true, true);
            values.push((pin, number(&value, self.names)?));
        }
        Ok(Action::Set(values))
    }

    fn move_of(&mut self, index: usize, items: Vec<Item>) -> Result<Move, String> {
        let channel = &self.channels[index];
        let address = self.optional_number("at")?;
        match (channel.kind.addressing, &address) {
            (Addressing::None, Some(_)) => {
                return Err(format!("`{}` has no addresses", channel.name));
            }
            (Addressing::Bytes, None) => {
                return Err(format!("the bus `{}` needs `at`", channel.name));
            }
            _ => {}
        }
        Ok(Move {
            channel: index,
            items,
            address: address.unwrap_or(0.into()),
            is_fixed: self.optional("fixed")?.unwrap_or(false),
            order: self.order_or(channel.order)?,
            pad: self.optional("pad")?.unwrap_or(0),
            ends_packet: self.optional("last")?.unwrap_or(true),
            is_background: self.optional("background")?.unwrap_or(false),
        })
    }

    fn poll(&mut self) -> Result<Action, String> {
        let name = self.text("poll")?;
        if !self.names.is_free_or_variable(name) {
            return Err(format!("`poll` gives a new name to the word that it reads, not `{name}`"));
        }
        let channel = self.channel("from")?.ok_or(self.no_channel("from")?)?;
        let read = self.move_of(channel, vec![Item::Word(name.into())])?;
        self.names.declare(name, None);
        Ok(Action::Poll { read, until: self.number("until")? })
    }

    fn put(&mut self) -> Result<Action, String> {
        let Some(channel) = self.channel("to")? else {
            let pin = self.wide_pin("to", true, false)?;
            let order = self.order_or(self.default_order)?;
            return Ok(Action::Drive { pin, bytes: self.spans("put")?, order });
        };
        let bytes = self.optional("bytes")?;
        if bytes.is_some_and(|bytes| !(1..=NUMBER_BYTES).contains(&bytes)) {
            return Err("in `put`, `bytes` is the size of each number, from 1 to 8".into());
        }
        let mut items = Vec::new();
        for value in self.list("put")? {
            items.push(match term(value, self.names)? {
                number @ (Term::Number(_) | Term::Pin(_)) => {
                    Item::Number { value: to_number(number, self.names)?, bytes }
                }
                strings => Item::Bytes(to_spans(strings)?),
            });
        }
        if bytes.is_some() && items.iter().all(|item| matches!(item, Item::Bytes(_))) {
            return Err(
                "`bytes` is the size of a number; some bytes of a string are written like `m[..2]`"
                    .into(),
            );
        }
        Ok(Action::Put(self.move_of(channel, items)?))
    }

    fn get(&mut self, copies: &mut Vec<Action>) -> Result<Action, String> {
        let length = self.optional_number("bytes")?;
        let mut items = Vec::new();
        for value in self.list("get")? {
            let text = value.as_str().ok_or("`get` takes names in quotes")?;
            let mut targets = text.split('=').map(str::trim);
            let first = targets.next().unwrap_or_default();
            let spans = self.target(first, length.clone())?;
            for further in targets {
                copies.push(self.copy_of(spans.clone(), further)?);
            }
            let is_word = length.is_none() && self.names.is_free_or_variable(first);
            items.push(if is_word { Item::Word(first.into()) } else { Item::Bytes(spans) });
        }
        let is_variable = |place: &Place| matches!(place, Place::Variable(_));
        if length.is_some() && !items.iter().flat_map(Item::places).any(|place| is_variable(&place))
        {
            return Err("`bytes` is the size of a variable; some bytes of an output are written like `ct[..2]`".into());
        }
        if length.and_then(|length| length.constant()) == Some(0) {
            return Err("`bytes` must be 1 or more".into());
        }
        if let Some(channel) = self.channel("from")? {
            let read = self.move_of(channel, items)?;
            if read.is_background && !copies.is_empty() {
                return Err("a `get` in the background fills only one place with each item".into());
            }
            return Ok(Action::Get(read));
        }
        if let [Item::Word(name)] = &items[..] {
            let pin = self.wide_pin("from", false, true)?;
            let bytes = vec![self.names.declare(name, None)];
            return Ok(Action::Capture { pin, bytes, order: ByteOrder::Little });
        }
        let mut bytes = Vec::new();
        for item in items {
            let Item::Bytes(spans) = item else { return Err(self.no_channel("from")?) };
            bytes.extend(spans);
        }
        let order = self.order_or(self.default_order)?;
        Ok(Action::Capture { pin: self.wide_pin("from", false, false)?, bytes, order })
    }

    /// Reads a place to which bytes go: outputs, or a variable of `length` bytes.
    fn target(&mut self, text: &str, length: Option<Expression>) -> Result<Vec<Span>, String> {
        if !text.is_empty() && self.names.is_free_or_variable(text) {
            return Ok(vec![self.names.declare(text, length)]);
        }
        let spans = to_spans(parse(text, self.names)?)?;
        let is_output = |span: &Span| match &span.place {
            Place::Argument(name) => {
                self.names.function.argument(name).is_some_and(|argument| {
                    matches!(argument.kind, Kind::Output(_) | Kind::InOut(_))
                })
            }
            _ => false,
        };
        if !spans.iter().all(is_output) {
            return Err(format!("`{text}` is no output of the function"));
        }
        Ok(spans)
    }

    fn copy(&mut self) -> Result<Action, String> {
        let from = self.spans("copy")?;
        self.copy_of(from, self.text("to")?)
    }

    fn copy_of(&mut self, from: Vec<Span>, target: &str) -> Result<Action, String> {
        let to = self.target_for(&from, target)?;
        Ok(Action::Copy { from, to })
    }

    fn xor(&mut self) -> Result<Action, String> {
        let of = self.spans("xor")?;
        let with = self.spans("with")?;
        if let [Some(left), Some(right)] =
            [&of, &with].map(|spans| Span::total_length(spans).constant())
            && left != right
        {
            return Err(format!("`xor` has {left} bytes, and `with` has {right}"));
        }
        let to = self.target_for(&of, self.text("to")?)?;
        Ok(Action::Xor { of, with, to })
    }

    /// Finds the place `target`, which gets as many bytes as `from` has.
    fn target_for(&mut self, from: &[Span], target: &str) -> Result<Span, String> {
        let length = Span::total_length(from);
        let to = to_span(Term::Bytes(self.target(target, Some(length.clone()))?))?;
        if let (Some(given), Some(needed)) = (length.constant(), to.length.constant())
            && given != needed
        {
            return Err(format!("`{target}` has {needed} bytes, and would get {given}"));
        }
        Ok(to)
    }

    fn hash(&mut self) -> Result<Action, String> {
        let name = self.text("hash")?;
        let function = HashFunction::named(name).ok_or_else(|| {
            format!("`{name}` is none of {}", HashFunction::ALL.map(HashFunction::name).join(", "))
        })?;
        let of = self.spans("of")?;
        let digest_bytes = function.digest_bytes().map(|bytes| bytes as u64);
        let length = self.optional_number("bytes")?.or(digest_bytes.map(Expression::from));
        let target = self.text("to")?;
        if length.is_none() && self.names.is_free_or_variable(target) {
            return Err(format!("`{target}` needs its size: `bytes = ...`"));
        }
        let to = to_span(Term::Bytes(self.target(target, length)?))?;
        if let Some(bytes) = digest_bytes.filter(|&bytes| to.length.constant() != Some(bytes)) {
            return Err(format!("{name} gives {bytes} bytes, which is not the size of `{target}`"));
        }
        Ok(Action::Hash { function, of, to })
    }
}
