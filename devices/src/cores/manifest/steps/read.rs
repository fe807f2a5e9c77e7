//! From a manifest's tables with steps to its [`Script`] and its functions.

use std::collections::{BTreeMap, BTreeSet};

use pqcha_runtime::spec::{Buffer, ByteOrder, Function, Kind, register};
use pqcha_system::FileError;
use pqcha_system::settings::{Settings, Spanned};
use serde::Deserialize;
use toml::Value;

use super::channel::{ChannelSpec, typed};
use super::expression::{Expression, Operator, Place};
use super::interface::{check_inputs_are_used, complete};
use super::limits::admits_no_length;
use super::names::Names;
use super::outputs::{check_outputs, targets};
use super::remarks::remarks;
use super::step::{Action, Item, Program, Script, Step};
use super::syntax::with_values;
use super::written::{StepReader, kind_of, number, requirement};
use crate::cores::manifest::function::{
    BLOCK_KEYS, Functions, nist_call, parse_size, standard_function, title,
};
use crate::cores::manifest::keys::{FunctionTable, Keys, SCHEMA, StepList, Table};

/// The key of `[scheme.NAME]` that lists the parameter sets which share its steps.
const SETS: &str = "sets";

/// The keys of every function with steps, and the further ones of a function of the user's own.
const FUNCTION_KEYS: [&str; 4] = ["steps", "before", "after", "only_if"];
const OWN_FUNCTION_KEYS: [&str; 4] = ["inputs", "outputs", "numbers", "secrets"];

/// A function has at most this many steps, with each `do` replaced by its steps.
const MOST_STEPS: usize = 10_000;

/// The functions' tables once more, now with the line of each step.
#[derive(Deserialize)]
struct Tables {
    #[serde(default)]
    scheme: Table<Table<FunctionKeys>>,
    #[serde(default)]
    function: Table<FunctionKeys>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionKeys {
    steps: StepList,
    before: StepList,
    after: StepList,
    only_if: Option<Spanned<String>>,
    inputs: Table<Value>,
    outputs: Table<Value>,
    numbers: Vec<String>,
    secrets: Vec<Spanned<String>>,
}

/// Tells whether the manifest describes its core by steps, and not by registers.
pub(in crate::cores::manifest) fn has_steps(keys: &Keys) -> bool {
    let calls = keys.scheme.values().flat_map(|calls| calls.values());
    calls.chain(keys.function.values()).any(|table| table.contains_key("steps"))
}

pub(in crate::cores::manifest) fn read_script(
    text: &Settings,
    keys: &Keys,
    order: ByteOrder,
) -> Result<(Script, Functions), FileError> {
    let mut channels = Vec::new();
    for (name, table) in &keys.channel {
        channels.push(ChannelSpec::read(text, name, table, order)?);
    }
    let script = Script {
        channels,
        programs: Vec::new(),
        selector: 0,
        pins: Vec::new(),
        remarks: Vec::new(),
    };
    let mut reader = ScriptReader { text, keys, order, script, functions: Functions::default() };

    let tables: Tables = text.parse(SCHEMA)?;
    for (label, calls) in &keys.scheme {
        for ParameterSet { name, constants } in parameter_sets(text, label, calls.get(SETS))? {
            for (op, table) in calls.iter().filter(|(op, _)| op.get_ref() != SETS) {
                let known = nist_call(text, &name, op)?;
                check_keys(text, table, &FUNCTION_KEYS)?;
                reader.add(op, known, &constants, &tables.scheme[label][op], true)?;
            }
        }
    }
    for (name, table) in &keys.function {
        let written = &tables.function[name];
        let standard = standard_function(text, name, table)?;
        let further_keys: &[&str] = match &standard {
            Some(function) if function.convention.is_some() => &BLOCK_KEYS,
            Some(_) => &[],
            None => &OWN_FUNCTION_KEYS,
        };
        check_keys(text, table, &[&FUNCTION_KEYS, further_keys].concat())?;
        let is_known = standard.is_some();
        let function = standard.map_or_else(|| own_function(text, name, written), Ok)?;
        reader.add(name, &function, &BTreeMap::new(), written, is_known)?;
    }
    Ok(reader.finish())
}

struct ParameterSet {
    name: Spanned<String>,
    constants: BTreeMap<String, u64>,
}

/// Lists the parameter sets of `[scheme.label]`. Without `sets`, the label is the name of the one set.
fn parameter_sets(
    text: &Settings,
    label: &Spanned<String>,
    sets: Option<&FunctionTable>,
) -> Result<Vec<ParameterSet>, FileError> {
    let Some(sets) = sets else {
        return Ok(vec![ParameterSet { name: label.clone(), constants: BTreeMap::new() }]);
    };
    if sets.is_empty() {
        return Err(text.error(label.span(), "`sets` names no parameter set"));
    }
    let mut all = Vec::new();
    for (name, constants) in sets {
        let constants = typed(constants).map_err(|cause| text.error(name.span(), cause))?;
        all.push(ParameterSet { name: name.clone(), constants });
    }
    Ok(all)
}

fn check_keys(text: &Settings, table: &FunctionTable, allowed: &[&str]) -> Result<(), FileError> {
    let Some(key) = table.keys().find(|key| !allowed.contains(&key.get_ref().as_str())) else {
        return Ok(());
    };
    let cause = format!(
        "in a manifest with steps, this function has no `{key}`, only {}",
        allowed.join(", ")
    );
    Err(text.error(key.span(), cause))
}

/// Describes a function of the user's own: first its outputs, then its inputs, then its numbers.
fn own_function(
    text: &Settings,
    name: &Spanned<String>,
    keys: &FunctionKeys,
) -> Result<Function, FileError> {
    let is_buffer = |name: &&Spanned<String>| {
        keys.inputs.contains_key(*name) || keys.outputs.contains_key(*name)
    };
    if let Some(secret) = keys.secrets.iter().find(|secret| !is_buffer(secret)) {
        return Err(text.error(secret.span(), format!("`{secret}` is no input or output")));
    }
    let mut arguments = Vec::new();
    let only_inputs = keys.inputs.iter().filter(|(name, _)| !keys.outputs.contains_key(*name));
    for (name, written_size) in keys.outputs.iter().chain(only_inputs) {
        let error = |cause: String| text.error(name.span(), cause);
        let size = parse_size(written_size).map_err(error)?;
        if let (Some((_, number)), _) = size.terms()
            && !keys.numbers.iter().any(|listed| listed == number)
        {
            return Err(error(format!(
                "the size needs `{number}`, which is not among the `numbers`"
            )));
        }
        let mut buffer = Buffer::new(size);
        buffer.secret = keys.secrets.contains(name);
        let kind = match keys.inputs.get(name) {
            None => Kind::Output(buffer),
            Some(_) if !keys.outputs.contains_key(name) => Kind::Input(buffer),
            Some(size) if size == written_size => Kind::InOut(buffer),
            Some(_) => {
                return Err(error(format!("`{name}` has one size as an input, and another here")));
            }
        };
        arguments.push((name.get_ref().as_str(), kind));
    }
    arguments.extend(keys.numbers.iter().map(|number| (number.as_str(), Kind::Scalar)));
    let mut seen = BTreeSet::new();
    if let Some((twice, _)) = arguments.iter().find(|(name, _)| !seen.insert(*name)) {
        return Err(text.error(name.span(), format!("two arguments are called `{twice}`")));
    }
    Ok(Function::new(name.get_ref(), arguments))
}

struct ScriptReader<'a> {
    text: &'a Settings,
    keys: &'a Keys,
    order: ByteOrder,
    script: Script,
    functions: Functions,
}

impl ScriptReader<'_> {
    /// Reads the function that the manifest calls `name`, and which could have all arguments of `whole`.
    fn add(
        &mut self,
        name: &Spanned<String>,
        whole: &Function,
        constants: &BTreeMap<String, u64>,
        keys: &FunctionKeys,
        is_known: bool,
    ) -> Result<(), FileError> {
        let error =
            |cause: String| self.text.error(name.span(), format!("in {}, {cause}", title(whole)));
        if self.functions.functions.iter().any(|earlier| title(earlier) == title(whole)) {
            return Err(self
                .text
                .error(name.span(), format!("{} is described twice", title(whole))));
        }
        let mut names = Names::new(whole, constants);
        let only_if =
            keys.only_if.as_ref().map(|text| self.only_if(text, &mut names)).transpose()?;
        let mut program = Program {
            only_if: only_if.as_ref().map(|(_, text)| with_values(text, constants)),
            ..Program::default()
        };
        for (written, steps) in [
            (&keys.before, &mut program.before),
            (&keys.steps, &mut program.steps),
            (&keys.after, &mut program.after),
        ] {
            self.read_steps(written, &1.into(), &mut Vec::new(), &mut names, steps)?;
        }
        if let Some(step) =
            program.before.iter().chain(&program.after).find(|step| is_part_of_the_call(step))
        {
            let cause = "this step belongs in `steps`, whose cycles are counted: it moves an argument, or decides the answer";
            return Err(self.text.error(step.span.clone(), cause));
        }
        names.span = name.span();
        check_inputs_are_used(&names).map_err(error)?;
        let mut remarks = remarks(&names);
        if only_if.as_ref().is_some_and(|(condition, _)| admits_no_length(condition, whole)) {
            remarks
                .push(format!("`only_if` admits no length that `kat` would give {}", whole.name));
        }
        for remark in remarks {
            let remark = self.text.error(name.span(), remark).to_string();
            // The parameter sets of one table have the same remarks.
            if !self.script.remarks.contains(&remark) {
                self.script.remarks.push(remark);
            }
        }
        check_outputs(&program.steps, &mut names).map_err(error)?;
        let function = complete(&mut program, &mut names, is_known, only_if).map_err(error)?;

        program.pins.clone_from(&names.pins);
        self.script.pins.extend(names.pins);
        self.script.programs.push(program);
        self.functions.functions.push(function);
        self.functions.spans.push(name.span());
        Ok(())
    }

    fn only_if<'t>(
        &self,
        text: &'t Spanned<String>,
        names: &mut Names<'_>,
    ) -> Result<(Expression, &'t str), FileError> {
        let error = |cause: String| self.text.error(text.span(), cause);
        let condition = requirement(&text.get_ref().as_str().into(), names).map_err(error)?;
        Ok((condition, text.get_ref()))
    }

    /// Adds `written` to `steps`, each under `outer_condition` too. `entered` holds the names of the
    /// shared lists within which they stand.
    fn read_steps(
        &self,
        written: &StepList,
        outer_condition: &Expression,
        entered: &mut Vec<String>,
        names: &mut Names<'_>,
        steps: &mut Vec<Step>,
    ) -> Result<(), FileError> {
        for line in written {
            names.span = line.span();
            let step = line.get_ref();
            let error = |cause: String| self.text.error(line.span(), cause);
            if steps.len() >= MOST_STEPS {
                return Err(error(format!("a function has at most {MOST_STEPS} steps")));
            }
            let kind = kind_of(step).map_err(error)?;
            let mut condition = outer_condition.clone();
            if let Some(own) = step.get("if") {
                condition = condition.join(Operator::And, number(own, names).map_err(error)?);
            }
            if kind == "do" {
                let name: String = typed(&step[kind]).map_err(error)?;
                let shared = self.shared_steps(&name, entered).map_err(error)?;
                entered.push(name);
                self.read_steps(shared, &condition, entered, names, steps)?;
                entered.pop();
            } else {
                let channels = &self.script.channels;
                let reader = StepReader { step, kind, channels, default_order: self.order, names };
                steps.extend(reader.read(&condition).map_err(error)?);
            }
        }
        Ok(())
    }

    fn shared_steps(&self, name: &str, entered: &[String]) -> Result<&StepList, String> {
        match self.keys.steps.get(name) {
            None => Err(format!("[steps] has no `{name}`")),
            Some(steps) if steps.is_empty() => Err(format!("`{name}` has no steps")),
            Some(_) if entered.iter().any(|outer| outer == name) => {
                Err(format!("`{name}` does itself"))
            }
            Some(steps) => Ok(steps),
        }
    }

    /// Gives each function its index as a last argument, in the first register that none of them uses.
    fn finish(mut self) -> (Script, Functions) {
        let functions = std::mem::take(&mut self.functions.functions);
        let most_arguments = functions.iter().map(|function| function.arguments.len()).max();
        let selector = register(most_arguments.unwrap_or(0));
        for (index, function) in (0..).zip(functions) {
            let function =
                function.with(&format!("{selector:#x}"), selector, Kind::Constant(index));
            self.functions.functions.push(function);
        }
        (Script { selector, ..self.script }, self.functions)
    }
}

/// Tells whether `step` moves a buffer of the call, or decides its answer.
fn is_part_of_the_call(step: &Step) -> bool {
    let mut spans = targets(&step.action);
    match &step.action {
        Action::RefuseIf(_) | Action::Return(_) => return true,
        Action::Drive { bytes, .. }
        | Action::Copy { from: bytes, .. }
        | Action::Hash { of: bytes, .. } => spans.extend(bytes),
        Action::Xor { of, with, .. } => spans.extend(of.iter().chain(with)),
        Action::Put(write) => {
            for item in &write.items {
                if let Item::Bytes(bytes) = item {
                    spans.extend(bytes);
                }
            }
        }
        _ => {}
    }
    spans.iter().any(|span| matches!(span.place, Place::Argument(_)))
}
