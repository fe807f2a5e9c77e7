//! What one register of a function holds, as it is written right of the `=`.

use std::num::{NonZeroU16, NonZeroUsize};

use pqcha_system::settings::plain;
use serde::Deserialize;
use toml::Value;

/// The name of the register that holds how many operations a batch has.
pub(super) const COUNT: &str = "count";

/// A register's content in its long form. `"pk"` stands for `{ name = "pk" }`, and `3` for
/// `{ constant = 3 }`. An entry has just one of the first five fields.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    /// The name of a known function's argument, or of a number.
    pub name: Option<String>,
    /// The name of a buffer that the core reads.
    pub input: Option<String>,
    /// The name of a buffer that the core writes.
    pub output: Option<String>,
    /// The name of a buffer that the core changes in place.
    pub inout: Option<String>,
    /// The number that is written in every call.
    pub constant: Option<i64>,
    /// The size of the buffer.
    pub bytes: Option<Value>,
    /// How many bytes of the buffer the core may overwrite.
    pub room: Option<Value>,
    /// The width of the register: 32 or 64.
    pub bits: Option<u32>,
    /// The byte order of the buffer, in place of the core's.
    pub byte_order: Option<String>,
    /// Whether the buffer is cleared before it is freed.
    pub secret: Option<bool>,
    /// Whether the buffer passes through the register word by word.
    pub port: Option<bool>,
    /// The step between the items of a batch's arrays, in bytes.
    pub align: Option<NonZeroU16>,
    /// The greatest count that the core takes.
    pub most: Option<NonZeroUsize>,
}

impl Entry {
    /// Reads a register's content in any of its forms, and checks what needs no other line.
    pub fn parse(value: &Value) -> Result<Self, String> {
        let entry = match value {
            Value::String(name) => Self { name: Some(name.clone()), ..Self::default() },
            Value::Integer(constant) => Self { constant: Some(*constant), ..Self::default() },
            // `pqcha core init` writes this for a number that it cannot know.
            Value::Table(table) if table.get("constant").and_then(Value::as_str) == Some("?") => {
                return Err("replace the \"?\" with the number that the register must hold".into());
            }
            Value::Table(_) => {
                Self::deserialize(value.clone()).map_err(|error| plain(error.message()))?
            }
            _ => return Err("a register holds a \"name\", a whole number or a table in { }".into()),
        };
        entry.check()?;
        Ok(entry)
    }

    /// Tells whether the buffer passes through the register word by word.
    pub fn is_word_port(&self) -> bool {
        self.port == Some(true)
    }

    /// Tells whether the entry has a key that only a buffer can have.
    pub fn describes_a_buffer(&self) -> bool {
        self.bytes.is_some()
            || self.room.is_some()
            || self.byte_order.is_some()
            || self.secret.is_some()
            || self.port.is_some()
    }

    fn check(&self) -> Result<(), String> {
        let names: Vec<&String> =
            [&self.name, &self.input, &self.output, &self.inout].into_iter().flatten().collect();
        if let Some(name) = names.iter().find(|name| !is_argument_name(name)) {
            return Err(format!("`{name}` is no name of letters, digits and `_`"));
        }
        if names.len() + usize::from(self.constant.is_some()) != 1 {
            let cause =
                "a register has just one of `name`, `input`, `output`, `inout` and `constant`";
            return Err(cause.into());
        }
        for (key, is_given) in [("align", self.align.is_some()), ("most", self.most.is_some())] {
            if is_given && self.name.as_deref() != Some(COUNT) {
                return Err(format!("`{key}` belongs to the register that holds \"{COUNT}\""));
            }
        }
        match self.bits {
            None | Some(32 | 64) => Ok(()),
            Some(bits) => Err(format!("a register has 32 or 64 bits, not {bits}")),
        }
    }
}

/// Tells whether `text` is one or more letters, digits and `_`.
pub(super) fn is_argument_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
