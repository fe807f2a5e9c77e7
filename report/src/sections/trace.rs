//! The section of a trace. Its values include the secret key, so only their names are shown.

use pqcha_results::trace::Trace;
use pqcha_results::{Document, counted};

use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

pub(super) fn section(input: &Input, trace: &Trace) -> (Section, Verdict) {
    let Trace { file, scheme, record, calls } = trace;
    let values = counted(calls.iter().map(|call| call.values.len()).sum(), "value");
    let finding = format!("{values} in {} of {scheme}", counted(calls.len(), "call"));
    let mut answer = format!("For record {record} of {file}, the reference model gives {finding}.");
    let refused = calls.iter().filter(|call| call.refused).count();
    if refused > 0 {
        answer += &format!(" It refuses the inputs of {}.", counted(refused, "call"));
    }
    let section = Section {
        title: input.title("Trace", None),
        answers: vec![answer],
        facts: vec![("Values", "They may be secret, so only the result file has them.".into())],
        groups: vec![Group::closed("Names of the values").with_tables(trace.tables())],
    };
    (section, Verdict::new(Standing::Neutral, "traced", finding, None))
}
