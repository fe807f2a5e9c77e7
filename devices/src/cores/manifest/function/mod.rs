//! From a manifest's tables of registers to its [`Function`]s.
//!
//! A *known* function is one whose arguments pqcha knows and can test: a NIST call, or one of the
//! standard functions. Its table only has to name what each register holds. Any other function is
//! the user's own, and its table describes its buffers.
//!
//! | Module | Job |
//! |---|---|
//! | `block` | The keys that state the convention of a lone block |
//! | `known` | Finding a known function, and its arguments by their names |
//! | `entry` | One line of a table, as it is written |
//! | `size` | The size of a buffer, such as `"4 * n + 16"` |
//! | `argument` | From one line to an argument |
//! | `returns` | What the values of the return register mean |
//! | `registers` | What all functions together say of each register |

mod argument;
mod block;
mod entry;
mod known;
mod registers;
mod returns;
mod size;

use std::collections::BTreeSet;
use std::ops::Range;

pub(super) use argument::parse_byte_order;
use argument::{STATUSES, read_argument};
pub(super) use block::BLOCK_KEYS;
use entry::Entry;
pub(crate) use known::known_argument;
pub(super) use known::{OPTIONAL_ARGUMENTS, nist_call, standard_function};
use pqcha_runtime::spec::{ByteOrder, Function, Kind};
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};
use registers::RegisterUses;
use returns::parse_returns;
pub(super) use returns::written_returns;
pub(super) use size::{parse_size, written_size};

use super::control::parse_offset;
use super::keys::{FunctionTable, Keys};

// The keys of a function's table that are no registers, beside those of a block.
pub(super) const RETURNS: &str = "returns";
pub(super) const ONLY_IF: &str = "only_if";

/// Returns what `pqcha core run` and messages call a function: `shake128`, or `ml-kem-768.encaps`.
pub fn title(function: &Function) -> String {
    match function.scheme {
        Some(scheme) => format!("{scheme}.{}", function.name),
        None => function.name.clone(),
    }
}

/// All functions of a manifest, and what they say of the control port.
#[derive(Default)]
pub(super) struct Functions {
    /// The NIST calls, and then the other functions.
    pub functions: Vec<Function>,
    /// Where in the text each of `functions` is named.
    pub spans: Vec<Range<usize>>,
    /// The offsets of the registers that take 32 bits.
    pub narrow_registers: BTreeSet<u32>,
    /// The offsets of the registers through which a buffer passes word by word.
    pub word_ports: BTreeSet<u32>,
}

/// Reads every table `[scheme.S.OP]` and `[function.NAME]`. Fails if there is none.
pub(super) fn read_functions(
    text: &Settings,
    keys: &Keys,
    byte_order: ByteOrder,
    return_register: Option<u32>,
) -> Result<Functions, FileError> {
    let mut reader = FunctionReader {
        text,
        byte_order,
        return_register,
        functions: Vec::new(),
        spans: Vec::new(),
        registers: RegisterUses::default(),
    };
    for (scheme, ops) in &keys.scheme {
        for (op, table) in ops {
            reader.add_function(op, Some(nist_call(text, scheme, op)?), table)?;
        }
    }
    for (name, table) in &keys.function {
        let standard = standard_function(text, name, table)?;
        reader.add_function(name, standard.as_ref(), table)?;
    }

    if reader.functions.is_empty() {
        let advice = "add a table such as [scheme.ml-kem-768.encaps] or [function.NAME]";
        return Err(FileError::new(text.path().display(), "describes no function").advise(advice));
    }
    Ok(Functions {
        narrow_registers: reader.registers.narrow_registers(text, return_register)?,
        word_ports: reader.registers.word_ports(),
        functions: reader.functions,
        spans: reader.spans,
    })
}

/// One line of a function's table that describes a register.
struct RegisterLine {
    offset: u32,
    entry: Entry,
    /// Where the line's key stands in the text.
    span: Range<usize>,
}

/// Reads one function after another, and holds each against those before it.
struct FunctionReader<'a> {
    text: &'a Settings,
    /// The byte order of each buffer that has none of its own.
    byte_order: ByteOrder,
    return_register: Option<u32>,
    functions: Vec<Function>,
    /// Where in the text each of `functions` is named.
    spans: Vec<Range<usize>>,
    registers: RegisterUses,
}

impl FunctionReader<'_> {
    /// Reads the function that the manifest calls `name`. `known` is pqcha's own description of it.
    fn add_function(
        &mut self,
        name: &Spanned<String>,
        known: Option<&Function>,
        table: &FunctionTable,
    ) -> Result<(), FileError> {
        let can_return = self.return_register.is_some() || has_statuses(table);
        let mut function = without_arguments(name.get_ref(), known, can_return);

        let mut lines = Vec::new();
        for (key, value) in table {
            if function.convention.is_some() && BLOCK_KEYS.contains(&key.get_ref().as_str()) {
                continue;
            }
            let error = |cause: String| self.text.error(key.span(), cause);
            if key.get_ref() != RETURNS {
                let offset = parse_offset(key.get_ref()).map_err(error)?;
                let entry = Entry::parse(value).map_err(error)?;
                lines.push(RegisterLine { offset, entry, span: key.span() });
            } else if can_return {
                function.returns = parse_returns(value, &function.name).map_err(error)?;
            } else {
                let cause = "the core has no return register: name one with `return`";
                return Err(error(cause.into()));
            }
        }

        lines.sort_by_key(|line| line.offset);
        for line in &lines {
            function = self
                .with_argument(function, line, known)
                .map_err(|cause| self.text.error(line.span.clone(), cause))?;
        }
        self.check_whole(&function, known).map_err(|cause| self.text.error(name.span(), cause))?;
        for (argument, line) in function.arguments.iter().zip(&lines) {
            check_sizes(&argument.kind, &function)
                .map_err(|cause| self.text.error(line.span.clone(), cause))?;
        }

        self.functions.push(function);
        self.spans.push(name.span());
        Ok(())
    }

    /// Adds to `function` the argument that `line` describes.
    fn with_argument(
        &mut self,
        mut function: Function,
        line: &RegisterLine,
        known: Option<&Function>,
    ) -> Result<Function, String> {
        let offset = line.offset;
        let (name, kind) = read_argument(offset, &line.entry, known, self.byte_order)?;
        let is_used = function.arguments.iter().any(|argument| argument.register == offset);
        if is_used || self.return_register == Some(offset) {
            return Err(format!("the register {offset:#x} is used twice"));
        }
        if function.argument(&name).is_some() {
            return Err(format!("`{name}` is in two registers"));
        }
        self.registers.add(offset, &line.entry, line.span.clone())?;
        if line.entry.is_word_port() && !matches!(kind, Kind::Input(_) | Kind::Output(_)) {
            return Err("a `port` carries an input or an output".into());
        }
        if let Some(alignment) = line.entry.align {
            function.alignment = alignment;
        }
        if let Some(most) = line.entry.most {
            function.most_calls = most;
        }
        Ok(function.with(&name, offset, kind))
    }

    /// Fails if `function` lacks an argument that `known` needs, or has been described before.
    fn check_whole(&self, function: &Function, known: Option<&Function>) -> Result<(), String> {
        let own_title = title(function);
        if let Some(known) = known
            && let Some(missing) = known::missing_argument(function, known)
        {
            return Err(format!("{own_title} needs a register for `{missing}`"));
        }
        if self.functions.iter().any(|earlier| title(earlier) == own_title) {
            return Err(format!("{own_title} is described twice"));
        }
        Ok(())
    }
}

/// Starts the function `name`. A known one gets its usual spelling, scheme and convention and, if the core
/// `can_return` a value, the usual meanings of that value. Otherwise any return value is right.
fn without_arguments(name: &str, known: Option<&Function>, can_return: bool) -> Function {
    let mut function = Function::new(name, []);
    function.returns.clear();
    if let Some(known) = known {
        function.name = known.name.clone();
        function.scheme = known.scheme;
        function.convention.clone_from(&known.convention);
        if can_return {
            function.returns = known.returns.clone();
        }
    }
    function
}

/// Tells whether a register of `table` points to the statuses of a batch. Those are return values
/// too, even in a core with no return register.
fn has_statuses(table: &FunctionTable) -> bool {
    let mut entries = table.values().filter_map(|value| Entry::parse(value).ok());
    entries.any(|entry| entry.name.as_deref() == Some(STATUSES))
}

/// Fails if an argument of `kind` is a buffer whose size or room depends on something that is no
/// number among the arguments of `function`.
fn check_sizes(kind: &Kind, function: &Function) -> Result<(), String> {
    let Some(buffer) = kind.buffer() else { return Ok(()) };
    for size in buffer.room.iter().chain([&buffer.size]) {
        // Whatever number of bytes it is asked about, `solve` names the scalar of a size that has one.
        let Some((scalar, _)) = size.solve(0) else { continue };
        let is_number =
            function.argument(scalar).is_some_and(|argument| argument.kind.buffer().is_none());
        if !is_number {
            return Err(format!("the size needs `{scalar}`, which no register holds as a number"));
        }
    }
    Ok(())
}
