//! Commands that a message suggests, written so that they work when they are pasted into a shell.

use std::fmt::{self, Display};
use std::sync::OnceLock;

use crate::quoting::shell_word;

/// The options that say what a command runs on, and under which conditions.
const DEVICE_OPTIONS: [&str; 12] = [
    "--device",
    "--core",
    "--preset",
    "--parameter",
    "--map",
    "--deadline",
    "--latency",
    "--max-cycles",
    "--stalls",
    "--addresses",
    "--bus-error",
    "--power-up",
];

/// Each option on this process's command line, with its value as the user has written it.
static TYPED_OPTIONS: OnceLock<Vec<(String, String)>> = OnceLock::new();

/// A command of pqcha for a message. It displays between backticks, with each word quoted for a shell.
///
/// ```
/// let hint = pqcha_system::Hint::new("kat").operand("my file.rsp").option("--record", 7);
/// assert_eq!(hint.to_string(), "`pqcha kat 'my file.rsp' --record 7`");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Hint {
    command: &'static str,
    operands: Vec<String>,
    options: Vec<(&'static str, Option<String>)>,
}

impl Hint {
    /// Keeps the options that the user has typed, as `--name` and value, for all hints of this process.
    /// In a program that never calls this, hints repeat no option.
    pub fn remember(typed_options: Vec<(String, String)>) {
        TYPED_OPTIONS.get_or_init(|| typed_options);
    }

    /// Begins a `command`, such as `core init`.
    pub fn new(command: &'static str) -> Self {
        Self { command, operands: Vec::new(), options: Vec::new() }
    }

    /// Begins a `pqcha kat` on the user's own device and cores, under the user's own conditions.
    pub fn kat() -> Self {
        Self::new("kat").repeating(&DEVICE_OPTIONS)
    }

    /// Makes the `pqcha hls` that turns `kernels` into Verilog, with the compiler that needs no licence.
    pub fn hls(kernels: impl IntoIterator<Item = impl Display>) -> Self {
        kernels.into_iter().fold(Self::new("hls"), Self::operand).option("--tool", "bambu")
    }

    /// Returns the values that the user has given to the option `name`.
    pub fn typed_values(name: &str) -> impl Iterator<Item = &'static str> {
        let options = TYPED_OPTIONS.get().into_iter().flatten();
        options.filter(move |(typed, _)| typed == name).map(|(_, value)| value.as_str())
    }

    /// Adds those of the options `names` that the user has given, each with the user's values.
    pub fn repeating(mut self, names: &[&'static str]) -> Self {
        for &name in names {
            self.options.extend(Self::typed_values(name).map(|value| (name, Some(value.into()))));
        }
        self
    }

    /// Adds a word that is no option, such as a path.
    pub fn operand(mut self, word: impl Display) -> Self {
        let word = word.to_string();
        let looks_like_option = word.starts_with('-') && word != "-";
        self.operands.push(if looks_like_option { format!("./{word}") } else { word });
        self
    }

    /// Gives the option `name` this value, in place of any that it has.
    pub fn option(mut self, name: &'static str, value: impl Display) -> Self {
        self.options.retain(|&(earlier, _)| earlier != name);
        self.options.push((name, Some(value.to_string())));
        self
    }

    /// Adds the option `name`, which takes no value, if it `is_wanted`.
    pub fn flag_if(mut self, name: &'static str, is_wanted: bool) -> Self {
        self.options.extend(is_wanted.then_some((name, None)));
        self
    }
}

impl Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`pqcha {}", self.command)?;
        for operand in &self.operands {
            write!(f, " {}", shell_word(operand))?;
        }
        for (name, value) in &self.options {
            write!(f, " {name}")?;
            if let Some(value) = value {
                // As a word of its own, such a value would be taken for the next option.
                let joint = if value.starts_with('-') { '=' } else { ' ' };
                write!(f, "{joint}{}", shell_word(value))?;
            }
        }
        f.write_str("`")
    }
}
