//! The tables `[channel.NAME]`, each of which describes a group of ports with one protocol.

use std::ops::Range;

use pqcha_runtime::spec::ByteOrder;
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned, plain, suggestion};
use serde::de::DeserializeOwned;
use toml::Value;

use super::expression::PinName;
use crate::cores::manifest::function::parse_byte_order;
use crate::cores::manifest::keys::Table;
use crate::ports::{KINDS, Kind, Options};

/// The keys that a channel of any kind has.
const COMMON_KEYS: [&str; 6] = ["kind", "pins", "prefix", "word_bits", "byte_order", "stalls"];

/// One channel, before the ports of the top module are known.
#[derive(Clone)]
pub(crate) struct ChannelSpec {
    pub name: String,
    pub kind: &'static Kind,
    /// The signals whose pins the manifest names.
    pub pins: Vec<(&'static str, PinName)>,
    /// How the ports of the other signals begin. Without it, the core lacks those signals.
    pub prefix: Option<String>,
    /// The width of a word, if it is not the usual one.
    pub word_bits: Option<u32>,
    pub order: ByteOrder,
    /// Whether the testbench may hold its transfers up.
    pub stalls: bool,
    pub options: Options,
    /// Where it is named in the text.
    pub span: Range<usize>,
}

impl ChannelSpec {
    pub(super) fn read(
        text: &Settings,
        name: &Spanned<String>,
        table: &Table<Value>,
        default_order: ByteOrder,
    ) -> Result<Self, FileError> {
        let mut channel = Self {
            name: name.get_ref().clone(),
            kind: kind_of(text, name, table)?,
            pins: Vec::new(),
            prefix: table.get("pins").is_none().then(String::new),
            word_bits: None,
            order: default_order,
            stalls: true,
            options: Options::new(),
            span: name.span(),
        };
        for (key, value) in table {
            channel
                .take_key(key.get_ref(), value)
                .map_err(|cause| text.error(key.span(), cause))?;
        }
        Ok(channel)
    }

    fn take_key(&mut self, key: &str, value: &Value) -> Result<(), String> {
        match key {
            "kind" => {}
            "prefix" => self.prefix = Some(typed(value)?),
            "word_bits" => self.word_bits = Some(typed(value)?),
            "byte_order" => self.order = parse_byte_order(&typed::<String>(value)?)?,
            "stalls" => self.stalls = typed(value)?,
            "pins" => {
                for (signal, pin) in typed::<toml::Table>(value)? {
                    let signals = self.kind.signals.iter().map(|signal| signal.name());
                    let signal = self.known("signal", &signal, signals.collect())?;
                    self.pins.push((signal, PinName::parse(&typed::<String>(&pin)?)?));
                }
            }
            _ => {
                let option = self.known("key", key, [self.kind.options, &COMMON_KEYS].concat())?;
                let number =
                    value.as_bool().map_or_else(|| typed::<u16>(value), |flag| Ok(flag.into()))?;
                self.options.insert(option.into(), number.into());
            }
        }
        Ok(())
    }

    /// Finds `name` among `names`, which are all of their sort `what` in this kind of channel.
    fn known(
        &self,
        what: &str,
        name: &str,
        names: Vec<&'static str>,
    ) -> Result<&'static str, String> {
        names.iter().copied().find(|known| *known == name).ok_or_else(|| {
            format!("{} has no {what} `{name}`, only {}", self.kind.name, names.join(", "))
        })
    }
}

/// Reads `value` as a `T`.
pub(super) fn typed<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    T::deserialize(value.clone()).map_err(|error| plain(error.message()))
}

fn kind_of(
    text: &Settings,
    name: &Spanned<String>,
    table: &Table<Value>,
) -> Result<&'static Kind, FileError> {
    let given = table.get_key_value("kind");
    let word = given.and_then(|(_, kind)| kind.as_str()).unwrap_or_default();
    if let Some(kind) = KINDS.iter().find(|kind| kind.name == word) {
        return Ok(kind);
    }
    let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
    let span = given.map_or(name.span(), |(key, _)| key.span());
    let mut error = text.error(span, format!("a channel's `kind` is one of {}", names.join(", ")));
    error.hint = suggestion(word, names);
    Err(error)
}
