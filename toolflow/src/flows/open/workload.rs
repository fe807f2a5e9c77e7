//! Finds the calls that a sweep times: the one that `scheme` and `op` name, or those of its `mix`.

use std::fmt::Display;
use std::str::FromStr;

use pqcha_results::published::MOST_QUOTED_CALL;
use pqcha_runtime::spec::PeSpec;
use pqcha_runtime::{Op, Scheme};
use pqcha_system::FileError;
use pqcha_system::settings::{Spanned, suggestion};

use crate::ip::pe_names::runs_call;
use crate::sweep::file::{MixEntry, MixKeys, SweepFile};

/// A call, and how often it comes relative to the others.
#[derive(Clone, Copy)]
pub(super) struct WeightedCall {
    pub scheme: Scheme,
    pub op: Op,
    pub weight: f64,
}

type Key = Spanned<String>;

/// Lists the calls of `pe` that `file` asks for, in the order of the schemes and of their operations.
pub(super) fn read(file: &SweepFile, pe: &PeSpec) -> Result<Vec<WeightedCall>, FileError> {
    let named_scheme = file.keys.scheme.as_ref().map(|key| parse(file, key)).transpose()?;
    let Some(mix) = &file.keys.mix else {
        return Ok(vec![only_call(file, pe, named_scheme)?]);
    };
    if let Some(op) = &file.keys.op {
        let error = file.error_at(op, "`op` and `mix` both say what is timed");
        return Err(error.advise("remove one of them"));
    }

    let plain_scheme = named_scheme.unwrap_or_else(|| scheme_of_plain_keys(mix, pe));
    let mut reader = MixReader { file, pe, calls: Vec::new() };
    for (key, entry) in &mix.0 {
        reader.add_entry(key, entry, plain_scheme)?;
    }
    let mut calls = reader.calls;
    if let Some(key) = &file.keys.scheme
        && !calls.iter().any(|call| call.scheme == plain_scheme)
    {
        let error = file.error_at(key, format!("`mix` has no call of {plain_scheme}"));
        return Err(error.advise("remove `scheme`, which is for the operations that name none"));
    }
    calls.sort_by_key(|call| Scheme::calls().position(|known| known == (call.scheme, call.op)));
    Ok(calls)
}

/// Chooses the call that is timed, among those of `pe` that fit the file's `scheme` and `op`. It prefers
/// the scheme that papers quote most, and then the operation that they do.
fn only_call(
    file: &SweepFile,
    pe: &PeSpec,
    wanted_scheme: Option<Scheme>,
) -> Result<WeightedCall, FileError> {
    let wanted_op: Option<Op> = file.keys.op.as_ref().map(|key| parse(file, key)).transpose()?;
    let (preferred_scheme, preferred_op) = MOST_QUOTED_CALL;
    calls_of(pe)
        .filter(|&(scheme, _)| wanted_scheme.is_none_or(|wanted| wanted == scheme))
        .filter(|&(_, op)| wanted_op.is_none_or(|wanted| wanted == op))
        .min_by_key(|&(scheme, op)| (scheme != preferred_scheme, op != preferred_op))
        .map(|(scheme, op)| WeightedCall { scheme, op, weight: 1.0 })
        .ok_or_else(|| no_call_to_time(file, &pe.name))
}

fn no_call_to_time(file: &SweepFile, core_name: &str) -> FileError {
    let keys = &file.keys;
    if let Some(narrowing_key) = keys.op.as_ref().or(keys.scheme.as_ref()) {
        return file
            .error_at(narrowing_key, format!("`{core_name}` has no such NIST call to time"));
    }
    let span = keys.core.as_ref().map(Spanned::span).unwrap_or_default();
    file.text.error(span, format!("`{core_name}` has no NIST call to time"))
}

fn calls_of(pe: &PeSpec) -> impl Iterator<Item = (Scheme, Op)> {
    Scheme::calls().filter(|&(scheme, op)| runs_call(pe, scheme, op))
}

/// Chooses the scheme for the operations of `mix` that name none: that of `pe` which lacks the fewest
/// of them, and among equals the one that papers quote most.
fn scheme_of_plain_keys(mix: &MixKeys, pe: &PeSpec) -> Scheme {
    let ops: Vec<Op> = mix.0.keys().filter_map(|key| key.get_ref().parse().ok()).collect();
    let lacking = |scheme| ops.iter().filter(|&&op| !runs_call(pe, scheme, op)).count();
    let (preferred, _) = MOST_QUOTED_CALL;
    let schemes = calls_of(pe).map(|(scheme, _)| scheme);
    schemes.min_by_key(|&scheme| (lacking(scheme), scheme != preferred)).unwrap_or(preferred)
}

fn parse<T: FromStr<Err: Display>>(file: &SweepFile, key: &Key) -> Result<T, FileError> {
    key.get_ref().parse().map_err(|error: T::Err| file.error_at(key, error.to_string()))
}

/// Collects the calls of a mix.
struct MixReader<'a> {
    file: &'a SweepFile,
    pe: &'a PeSpec,
    calls: Vec<WeightedCall>,
}

impl MixReader<'_> {
    /// Adds the calls of one key. An operation is one of `plain_scheme`, and a scheme with a weight stands
    /// for each of its operations.
    fn add_entry(
        &mut self,
        key: &Key,
        entry: &MixEntry,
        plain_scheme: Scheme,
    ) -> Result<(), FileError> {
        if key.get_ref().parse::<Op>().is_ok() {
            return self.add_operation(plain_scheme, key, entry);
        }
        let scheme: Scheme = key.get_ref().parse().map_err(|_| self.unknown_key(key))?;
        match entry {
            MixEntry::Weight(weight) => {
                for op in scheme.ops() {
                    self.add(WeightedCall { scheme, op, weight: *weight }, key)?;
                }
            }
            MixEntry::Table(operations) => {
                for (key, entry) in &operations.0 {
                    self.add_operation(scheme, key, entry)?;
                }
            }
        }
        Ok(())
    }

    fn add_operation(
        &mut self,
        scheme: Scheme,
        key: &Key,
        entry: &MixEntry,
    ) -> Result<(), FileError> {
        let op = parse(self.file, key)?;
        let &MixEntry::Weight(weight) = entry else {
            let error = self.file.error_at(key, format!("`{key}` takes a weight, and no table"));
            return Err(error.advise(format!("a scheme comes first, as in {scheme}.{op} = 1")));
        };
        self.add(WeightedCall { scheme, op, weight }, key)
    }

    fn add(&mut self, call: WeightedCall, key: &Key) -> Result<(), FileError> {
        let WeightedCall { scheme, op, .. } = call;
        if !runs_call(self.pe, scheme, op) {
            let cause = format!("`{}` has no {op} of {scheme}", self.pe.name);
            return Err(self.file.error_at(key, cause).advise(self.offer(scheme)));
        }
        if self.calls.iter().any(|earlier| earlier.scheme == scheme && earlier.op == op) {
            return Err(self.file.error_at(key, format!("`mix` has {scheme} {op} twice")));
        }
        self.calls.push(call);
        Ok(())
    }

    /// Says which operations of `scheme` the core has, or else which schemes.
    fn offer(&self, scheme: Scheme) -> String {
        let of_scheme = calls_of(self.pe).filter(|&(other, _)| other == scheme);
        let ops: Vec<_> = of_scheme.map(|(_, op)| op.name()).collect();
        if !ops.is_empty() {
            return format!("of that scheme it has {}", ops.join(", "));
        }
        let mut schemes: Vec<_> = calls_of(self.pe).map(|(scheme, _)| scheme.name()).collect();
        schemes.dedup();
        if schemes.is_empty() {
            return "it has no NIST call to time".into();
        }
        format!("its schemes are {}", schemes.join(", "))
    }

    fn unknown_key(&self, key: &Key) -> FileError {
        let ops: Vec<_> = Op::ALL.iter().map(|op| op.name()).collect();
        let known = ops.iter().copied().chain(Scheme::ALL.iter().map(|scheme| scheme.name()));
        let advice = suggestion(key.get_ref(), known)
            .unwrap_or_else(|| format!("the operations are {}", ops.join(", ")));
        self.file.error_at(key, format!("`{key}` is no operation and no scheme")).advise(advice)
    }
}
