//! NIST's ACVP JSON for ML-KEM and ML-DSA: a whole file, or a prompt with or without its results.
//!
//! The members of a JSON object may come in any order, so a group's scheme may stand after its
//! tests. A file is therefore read twice. Each module uses only those above it.
//!
//! | Module | Its job |
//! |---|---|
//! | `walk` | Walks the JSON, and holds one test at a time |
//! | `group` | Tells what the tests of a group ask for |
//! | `outline` | Makes the first pass, which finds the groups |
//! | `second_pass` | Gives the tests one by one |
//! | `results` | Finds the expected result of a prompt's test |
//! | `case` | Turns one test into a call with its expected answer |

mod case;
mod group;
mod outline;
mod results;
mod second_pass;
mod walk;

use std::sync::Arc;

use crate::formats::numbering::number_of;
use crate::problem::Problem;
use crate::record::{Form, Pending, Record, Records, Subject, VectorSet};
use case::Case;
pub(crate) use outline::{FileKind, Outline};
use results::Results;
pub(crate) use second_pass::Tests;

/// How much of a test's `reason` becomes the title of its record.
const TITLE_CHARACTERS: usize = 80;

/// Returns the records of `tests`. A prompt takes its answers from `results`, or else from the model.
pub(crate) fn records(tests: Tests, results: Option<Tests>) -> Records {
    let results = results.map(|results| Results::new(results, &tests));
    let mut reader = Reader { tests, results, last_set: None };
    Box::new(std::iter::from_fn(move || reader.next_record().transpose()))
}

struct Reader {
    tests: Tests,
    results: Option<Results>,
    /// The vector set of the test before.
    last_set: Option<Arc<VectorSet>>,
}

impl Reader {
    fn lacks_answers(&self) -> bool {
        self.tests.outline.kind == FileKind::Prompt && self.results.is_none()
    }

    /// Returns the kind of file as the summary names it.
    fn format(&self) -> &'static str {
        if self.lacks_answers() {
            "ACVP prompt, against the model"
        } else if self.results.is_some() {
            "ACVP prompt and results"
        } else {
            "ACVP"
        }
    }

    fn next_record(&mut self) -> Result<Option<Pending>, Problem> {
        let is_prompt = self.lacks_answers();
        let format = self.format().into();
        let Some((group, mut test)) = self.tests.next_test()? else {
            if let Some(results) = &mut self.results {
                results.check_all_taken()?;
            }
            return Ok(None);
        };
        let (scheme, task) = group.task()?;
        if let Some(results) = &mut self.results {
            test.inherit(&results.take(group, &test)?);
        }
        test.inherit(&group.fields);

        // Each vector set numbers its tests anew.
        let set = Arc::clone(&group.set);
        let last_set = self.last_set.replace(Arc::clone(&set));
        test.opens_section = last_set.is_none_or(|last| !Arc::ptr_eq(&last, &set));

        let form = Form::Acvp { set, group: group.id, is_verdict: task.is_verdict() };
        let number = Some(number_of(&test));
        let weight = test.weight;
        let build = Box::new(move || {
            let step = Case { test: &test, scheme, is_prompt }.step(task)?;
            let reason = test.text("reason");
            Ok(Record {
                id: test.id(),
                line: Some(test.line()),
                steps: vec![step],
                form,
                title: reason.map(|reason| reason.chars().take(TITLE_CHARACTERS).collect()),
                ..Record::default()
            })
        });
        let subject = Subject::Scheme(scheme);
        Ok(Some(Pending {
            subject,
            format,
            weight,
            is_request: is_prompt,
            number,
            pack: None,
            build,
        }))
    }
}
