//! What is known of one argument of a core, wherever it passes.

use crate::cores::declared::tokens;

/// A buffer with one of these in its name is taken for an output.
const OUTPUT_HINTS: [&str; 3] = ["out", "res", "dst"];

/// The direction of an argument, as the core sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flow {
    In,
    Out,
    InOut,
}

impl Flow {
    /// Tells the direction from the argument's type in C. Only a pointer to `const` data tells it.
    pub fn of_c_type(c_type: &str) -> Option<Self> {
        let pointed_to = c_type.split(['*', '&']).next().unwrap_or(c_type);
        tokens(pointed_to).contains(&"const").then_some(Self::In)
    }
}

/// What is known of the size of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Bytes {
    Unknown,
    Exactly(u64),
    /// The buffer lies in a RAM whose address has just enough bits for this many bytes.
    Addressed(u64),
}

impl Bytes {
    /// Tells whether the buffer may have `bytes`.
    pub fn admits(self, bytes: u64) -> bool {
        match self {
            Self::Unknown => true,
            Self::Exactly(own) => own == bytes,
            Self::Addressed(most) => bytes <= most && bytes > most / 2,
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    /// The name of its register, its pin or its channel.
    pub name: String,
    /// Its direction, if a port or a tool tells that.
    pub flow: Option<Flow>,
    /// Whether it is a buffer or a number, if that is known.
    pub is_buffer: Option<bool>,
    pub bytes: Bytes,
}

impl Argument {
    /// Describes a number that the core takes.
    pub fn number(name: &str) -> Self {
        Self {
            name: name.into(),
            flow: Some(Flow::In),
            is_buffer: Some(false),
            bytes: Bytes::Unknown,
        }
    }

    pub fn buffer(name: &str, flow: Option<Flow>, bytes: Bytes) -> Self {
        Self { name: name.into(), flow, is_buffer: Some(true), bytes }
    }

    /// Returns the direction, or a guess from the name.
    pub fn likely_flow(&self) -> Flow {
        let lower_case = self.name.to_ascii_lowercase();
        let is_named_as_output = OUTPUT_HINTS.iter().any(|hint| lower_case.contains(hint));
        self.flow.unwrap_or(if is_named_as_output { Flow::Out } else { Flow::In })
    }
}
