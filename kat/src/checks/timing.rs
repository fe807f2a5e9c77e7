//! The checks that a simulated core's timing depends on no secret. There is one for each secret.

use pqcha_software::algorithm::Scope;

use crate::problem::Problem;
use crate::record::{FunctionId, Manner, Pending, Record, Stated, Step, Subject};
use crate::secrets;
use crate::secrets::timing::Effort;

/// Makes the checks of `subject`, and numbers them from `first_id` on. `label` stands for their format.
pub(super) fn records(
    subject: Subject,
    scope: &Scope,
    stated: &Stated,
    label: &str,
    first_id: u64,
) -> Result<Vec<(u64, Pending)>, Problem> {
    let functions = match subject {
        Subject::Scheme(scheme) => scheme.ops().map(|op| FunctionId::Nist(scheme, op)).into(),
        Subject::Function(function) => vec![FunctionId::Standard(function)],
    };
    let mut all_secrets = Vec::new();
    for function in functions {
        all_secrets.extend(secrets::of(function, stated, scope.seed)?);
    }
    let effort = if scope.is_thorough { Effort::LONG } else { Effort::SHORT };
    let numbered = (first_id..).zip(all_secrets).map(|(id, secret)| {
        let build = move || {
            let (varied, questions) =
                secret.calls(&effort.choices(secret.description.variation))?;
            Ok(Record {
                id,
                title: Some(format!("timing, with other values of `{}`", varied.secret.name)),
                steps: questions.into_iter().map(Step::with_any_outputs).collect(),
                manner: Manner::Sequence,
                timing: Some(varied),
                ..Record::default()
            })
        };
        (id, Pending { weight: 0, ..Pending::generated(subject, label, build) })
    });
    Ok(numbered.collect())
}
