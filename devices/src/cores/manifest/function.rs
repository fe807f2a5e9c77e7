//! From a table of registers to a [`Function`].

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pqcha_runtime::spec::{Buffer, ByteOrder, Function, Kind, Meaning, Size};
use pqcha_runtime::{Op, Refusal, Scheme, builtin_pes};
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned, suggestion};
use toml::Value;

use super::keys::Table;
use super::register::{self, Entry};
use super::title;
use crate::cores::standard;

/// Arguments that a core need not have. A record that needs one is then skipped.
const OPTIONAL: [&str; 4] = ["prefix", "prefixlen", "mode", "rnd"];

/// The functions, where each is written, the registers of 32 bits, and the word ports.
type Functions = (Vec<Function>, Vec<Range<usize>>, BTreeSet<u32>, BTreeSet<u32>);

pub(super) struct Reader<'a> {
    text: &'a Settings,
    order: ByteOrder,
    return_register: Option<u32>,
    functions: Vec<(Function, Range<usize>)>,
    /// Each register that is used, its `bits`, and where it is written.
    registers: Vec<(u32, Option<u32>, Range<usize>)>,
    /// Whether each of them is a word port.
    is_port: BTreeMap<u32, bool>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a Settings, order: ByteOrder, return_register: Option<u32>) -> Self {
        let (functions, registers, is_port) = Default::default();
        Self { text, order, return_register, functions, registers, is_port }
    }

    pub fn add_nist(
        &mut self,
        scheme: &Spanned<String>,
        op: &Spanned<String>,
        table: &Table<Value>,
    ) -> Result<(), FileError> {
        let named: Scheme = scheme
            .get_ref()
            .parse()
            .map_err(|it| self.text.error(scheme.span(), format!("{it}")))?;
        let wanted = op.get_ref().parse::<Op>().ok().map(Op::name);
        let mut standards = builtin_pes().iter().map(|pe| &pe.functions[0]);
        let standard = standards
            .find(|it| it.scheme == Some(named) && Some(&*it.name) == wanted)
            .ok_or_else(|| {
            let ops: Vec<_> = named.family().ops().iter().map(|op| op.name()).collect();
            self.text.error(op.span(), format!("{named} has {}, and no `{op}`", ops.join(", ")))
        })?;
        self.read(op, Some(standard), table)
    }

    pub fn add(&mut self, name: &Spanned<String>, table: &Table<Value>) -> Result<(), FileError> {
        self.read(name, standard::find(name.get_ref()).as_ref(), table)
    }

    /// A `standard` function says what each name stands for.
    fn read(
        &mut self,
        name: &Spanned<String>,
        standard: Option<&Function>,
        table: &Table<Value>,
    ) -> Result<(), FileError> {
        let text = self.text;
        let mut function = Function::new(standard.map_or(name.get_ref(), |it| &it.name), []);
        function.scheme = standard.and_then(|it| it.scheme);
        let has_statuses =
            table.values().flat_map(Entry::parse).any(|it| it.name.as_deref() == Some("statuses"));
        let has_status = standard.filter(|_| self.return_register.is_some() || has_statuses);
        function.returns = has_status.map(|it| it.returns.clone()).unwrap_or_default();

        let mut lines = Vec::new();
        for (key, value) in table {
            let wrong = |cause: String| text.error(key.span(), cause);
            match key.get_ref().as_str() {
                "returns" if self.return_register.is_none() && !has_statuses => {
                    return Err(wrong(
                        "the core has no return register: name one with `return`".into(),
                    ));
                }
                "returns" => function.returns = returns(value, &function.name).map_err(wrong)?,
                offset => lines.push((
                    register::offset(offset).map_err(wrong)?,
                    Entry::parse(value).map_err(wrong)?,
                    key.span(),
                )),
            }
        }
        lines.sort_by_key(|line| line.0);
        for (offset, entry, span) in &lines {
            let wrong = |cause: String| text.error(span.clone(), cause);
            let (name, kind) = self.argument(*offset, entry, standard).map_err(wrong)?;
            if function.arguments.iter().any(|it| it.register == *offset)
                || self.return_register == Some(*offset)
            {
                return Err(wrong(format!("the register {offset:#x} is used twice")));
            } else if function.argument(&name).is_some() {
                return Err(wrong(format!("`{name}` is in two registers")));
            }
            let is_port = entry.port == Some(true);
            if *self.is_port.entry(*offset).or_insert(is_port) != is_port {
                return Err(wrong(format!("{offset:#x} is a `port` in only one of two functions")));
            } else if is_port && !matches!(kind, Kind::Input(_) | Kind::Output(_)) {
                return Err(wrong("a `port` carries an input or an output".into()));
            }
            function.alignment = entry.align.unwrap_or(function.alignment);
            function = function.with(&name, *offset, kind);
            self.registers.push((*offset, entry.bits, span.clone()));
        }

        let wrong =
            |cause: String| text.error(name.span(), format!("{} {cause}", title(&function)));
        if let Some(lacking) = standard.and_then(|standard| lacking(&function, standard)) {
            return Err(wrong(format!("needs a register for `{lacking}`")));
        } else if self.functions.iter().any(|(other, _)| title(other) == title(&function)) {
            return Err(wrong("is described twice".into()));
        }
        for (argument, (_, _, span)) in function.arguments.iter().zip(&lines) {
            let sizes =
                argument.kind.buffer().into_iter().flat_map(|it| it.room.iter().chain([&it.size]));
            let is_number =
                |name| function.argument(name).is_some_and(|it| it.kind.buffer().is_none());
            if let Some((name, _)) =
                sizes.filter_map(|size| size.solve(0)).find(|(name, _)| !is_number(name))
            {
                return Err(text.error(
                    span.clone(),
                    format!("the size needs `{name}`, which no register holds as a number"),
                ));
            }
        }
        self.functions.push((function, name.span()));
        Ok(())
    }

    fn argument(
        &self,
        offset: u32,
        entry: &Entry,
        standard: Option<&Function>,
    ) -> Result<(String, Kind), String> {
        let own = || {
            let bytes = entry.bytes.as_ref().ok_or("a buffer needs its size: `bytes = ...`")?;
            register::size(bytes).map(Buffer::new)
        };
        let (name, mut kind) = match (entry.name.as_deref(), standard) {
            (Some("count"), _) => ("count".into(), Kind::Count),
            (Some("statuses"), _) => ("statuses".into(), Kind::Statuses),
            (Some("same_key"), _) => ("same_key".into(), Kind::SameKey),
            (Some(name), Some(standard)) if entry.bytes.is_none() => {
                standard_argument(name, standard)?
            }
            (Some(name), None) => (name.into(), Kind::Scalar),
            (None, None) if entry.inout.is_some() => {
                (entry.inout.clone().unwrap_or_default(), Kind::InOut(own()?))
            }
            _ => match (&entry.input, &entry.output, entry.constant) {
                (_, _, Some(constant)) => (format!("{offset:#x}"), Kind::Constant(constant as u64)),
                (Some(name), ..) if standard.is_none() => (name.clone(), Kind::Input(own()?)),
                // A standard function's own output is memory to work in.
                (_, Some(name), _) if standard.is_none_or(|it| it.argument(name).is_none()) => {
                    let buffer = own()?;
                    let work = Buffer::new(Size::fixed(0)).with_room(buffer.size.clone()).secret();
                    (name.clone(), Kind::Output(if standard.is_some() { work } else { buffer }))
                }
                _ => return Err(
                    "pqcha knows this function's buffers: give only the name, as in 0x20 = \"pk\""
                        .into(),
                ),
            },
        };
        match &mut kind {
            Kind::Input(buffer) | Kind::Output(buffer) | Kind::InOut(buffer) => {
                buffer.order =
                    entry.byte_order.as_deref().map_or(Ok(self.order), register::byte_order)?;
                buffer.room =
                    entry.room.as_ref().map(register::size).transpose()?.or(buffer.room.take());
                buffer.secret = entry.secret.unwrap_or(buffer.secret);
            }
            _ if entry.describes_a_buffer() => {
                return Err(format!("`{name}` is a number; a buffer is an `input` or an `output`"));
            }
            _ => {}
        }
        Ok((name, kind))
    }

    /// A register has 64 bits, unless it says otherwise or another follows it after 4 bytes.
    pub fn finish(self) -> Result<Functions, FileError> {
        if self.functions.is_empty() {
            let error = FileError::new(self.text.path().display(), "describes no function");
            return Err(
                error.advise("add a table such as [scheme.ml-kem-768.encaps] or [function.NAME]")
            );
        }
        let used = self.registers.iter().map(|it| it.0).chain(self.return_register);
        let said = self.registers.iter().filter(|it| it.1 == Some(32)).map(|it| it.0);
        let narrow: BTreeSet<_> = used.map(|offset| offset - 4).chain(said).collect();
        if let Some((offset, _, span)) =
            self.registers.iter().find(|it| it.1 == Some(64) && narrow.contains(&it.0))
        {
            let cause = format!(
                "{offset:#x} cannot have 64 bits: it has 32 elsewhere, or {:#x} is used",
                offset + 4
            );
            return Err(self.text.error(span.clone(), cause));
        }
        let (functions, places) = self.functions.into_iter().unzip();
        let ports = self.is_port.into_iter().filter(|it| it.1).map(|it| it.0).collect();
        Ok((functions, places, narrow, ports))
    }
}

fn standard_argument(name: &str, standard: &Function) -> Result<(String, Kind), String> {
    // PQC-HA calls the randomness of an encapsulation `buf`.
    let known = standard.argument(name).or(standard.argument("buf").filter(|_| name == "coins"));
    known.map(|it| (it.name.clone(), it.kind.clone())).ok_or_else(|| {
        let names: Vec<_> = standard
            .arguments
            .iter()
            .map(|it| &*it.name)
            .chain(["count", "statuses", "same_key"])
            .collect();
        let close =
            suggestion(name, names.iter().copied()).map(|it| format!("; {it}")).unwrap_or_default();
        format!("{} has no `{name}`, only {}{close}", title(standard), names.join(", "))
    })
}

/// The first argument of `standard` that `function` cannot do without.
fn lacking<'a>(function: &Function, standard: &'a Function) -> Option<&'a str> {
    let has = |name| function.argument(name).is_some();
    let is_needed = |name, kind: &Kind| match kind {
        Kind::LengthOf(_) | Kind::Constant(_) => false,
        _ if name == "prefix" || name == "prefixlen" => has("prefix") || has("prefixlen"),
        _ => !OPTIONAL.contains(&name),
    };
    let mut arguments = standard.arguments.iter().map(|it| (it.name.as_str(), &it.kind));
    arguments.find(|&(name, kind)| is_needed(name, kind) && !has(name)).map(|(name, _)| name)
}

/// `"any"`, or a table like `{ 0 = "done", 1 = "refused", 2 = "why it failed" }`.
fn returns(value: &Value, function: &str) -> Result<Vec<(i32, Meaning)>, String> {
    let refusal = match function {
        standard::OPEN => Refusal::Tag,
        _ if function == Op::Verify.name() => Refusal::Signature,
        _ => Refusal::Key,
    };
    let meaning = |(number, meaning): (&String, &Value)| {
        let meaning = match meaning.as_str()? {
            "done" => Meaning::Done,
            "refused" => Meaning::Refused(refusal),
            why => Meaning::Failed(why.into()),
        };
        Some((number.parse().ok()?, meaning))
    };
    let listed =
        value.as_table().and_then(|table| table.iter().map(meaning).collect::<Option<Vec<_>>>());
    (listed.filter(|list| list.iter().any(|it| it.1 == Meaning::Done)))
        .or((value.as_str() == Some("any")).then(Vec::new))
        .ok_or_else(|| {
            "`returns` is \"any\", or a table like { 0 = \"done\", -1 = \"refused\" }".into()
        })
}
