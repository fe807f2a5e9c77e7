//! NIST's ACVP JSON for ML-KEM and ML-DSA: whole, or as a prompt with or without its results.
//!
//! A file is read twice. Its members may come in any order, so the first pass finds what the groups
//! are, and the second streams their tests.

mod case;
mod outline;
mod walk;

use std::collections::HashMap;
use std::sync::Arc;

use crate::formats::content::Text;
use crate::formats::entry::Entry;
use crate::formats::numbering::number_of;
use crate::limits;
use crate::problem::Problem;
use crate::record::{Form, Pending, Record, Records, Subject};
use case::Case;
use outline::{Group, identifier};
pub(crate) use outline::{Kind, Outline};
use walk::{Event, Walker};

/// A file on its second pass.
pub(crate) struct Tests {
    walker: Walker,
    outline: Arc<Outline>,
    group: usize,
}

impl Tests {
    /// `file` is needed for results, whose fields go into the records of their prompt.
    pub fn new(text: Text, outline: Arc<Outline>, file: Option<&str>) -> Self {
        Self { walker: Walker::new(text, file.map(Arc::from)), outline, group: 0 }
    }

    fn next(&mut self) -> Result<Option<(&Group, Entry)>, Problem> {
        while let Some(event) = self.walker.next_event()? {
            match event {
                Event::Test(mut test) => {
                    test.position = identifier(&test, "tcId", self.walker.line())?;
                    let changed = || Problem::new("the file changed while it was read");
                    return Ok(Some((
                        self.outline.groups.get(self.group).ok_or_else(changed)?,
                        test,
                    )));
                }
                Event::Group(_) => self.group += 1,
                Event::Set(_) => {}
            }
        }
        Ok(None)
    }
}

/// `vsId`, `tgId` and `tcId`.
type Key = (Option<String>, u64, u64);

/// Expected results, read alongside their prompt.
struct Results {
    tests: Tests,
    /// Those that came before their turn. In files of the same order there are none.
    early: HashMap<Key, Entry>,
    weight: usize,
    /// Both files state `vsId`.
    by_set: bool,
}

impl Results {
    /// An answer that no test of the prompt took may be one of two, or its test may be lost.
    fn finish(&mut self) -> Result<(), Problem> {
        let early = self.early.drain().map(|(_, result)| result).min_by_key(Entry::line);
        match early.map_or_else(
            || Ok(self.tests.next()?.map(|(_, result)| result)),
            |early| Ok::<_, Problem>(Some(early)),
        )? {
            Some(result) => Err(result
                .problem("tcId", "stands twice, or is not in the prompt")
                .hint("do the two files belong together?")),
            None => Ok(()),
        }
    }

    fn take(&mut self, group: &Group, test: &Entry) -> Result<Entry, Problem> {
        let by_set = self.by_set;
        let key = |group: &Group, test: &Entry| {
            (group.fields.text("vsId").filter(|_| by_set).map(str::to_owned), group.id, test.id())
        };
        let wanted = key(group, test);
        loop {
            if let Some(found) = self.early.remove(&wanted) {
                self.weight -= found.weight;
                return Ok(found);
            }
            let Some((group, result)) = self.tests.next()? else {
                let cause = format!(
                    "the results have no answer to record {} of group {}",
                    wanted.2, wanted.1
                );
                return Err(
                    Problem::at(test.line(), cause).hint("do the two files belong together?")
                );
            };
            self.weight += result.weight;
            if let Some(first) = self.early.insert(key(group, &result), result) {
                return Err(first.problem("tcId", "stands twice in its group"));
            }
            if self.weight > limits::RECORD {
                let cause = format!(
                    "the answer to record {} is more than {} bytes away",
                    wanted.2,
                    limits::RECORD
                );
                return Err(Problem::at(test.line(), cause).hint("sort both files by `tcId`"));
            }
        }
    }
}

pub(crate) fn records(mut tests: Tests, results: Option<Tests>) -> Records {
    let is_prompt = tests.outline.kind == Kind::Prompt && results.is_none();
    let has_set = |tests: &Tests| tests.outline.groups[0].fields.has("vsId");
    let mut results = results.map(|results| Results {
        by_set: has_set(&tests) && has_set(&results),
        tests: results,
        early: HashMap::new(),
        weight: 0,
    });
    let format = match (is_prompt, &results) {
        (true, _) => "ACVP prompt, against the model",
        (_, Some(_)) => "ACVP prompt and results",
        (_, None) => "ACVP",
    };
    let mut last_set = None;
    let mut next = move || {
        let Some((group, mut test)) = tests.next()? else {
            return results.as_mut().map_or(Ok(()), Results::finish).map(|()| None);
        };
        let (scheme, task) = group.task()?;
        if let Some(results) = &mut results {
            test.inherit(&results.take(group, &test)?);
        }
        test.inherit(&group.fields);
        let form = Form::Acvp {
            set: Arc::clone(&group.set),
            group: group.id,
            is_verdict: task.answers() == ["testPassed"],
        };
        let set_before = last_set.replace(Arc::clone(&group.set));
        test.opens_section = set_before.is_none_or(|set| !Arc::ptr_eq(&set, &group.set));
        let number = Some(number_of(&test));
        let weight = test.weight;
        let build = Box::new(move || {
            let steps = vec![Case { test: &test, scheme, is_prompt }.step(task)?];
            let title = test.text("reason").map(|reason| reason.chars().take(80).collect());
            Ok(Record {
                id: test.id(),
                line: Some(test.line()),
                steps,
                form,
                title,
                ..Record::default()
            })
        });
        Ok(Some(Pending {
            subject: Subject::Scheme(scheme),
            format: format.into(),
            weight,
            is_request: is_prompt,
            number,
            build,
        }))
    };
    Box::new(std::iter::from_fn(move || next().transpose()))
}
