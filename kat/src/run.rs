//! One whole run: every source in turn, through the runner, into the summary.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Cursor;
use std::path::PathBuf;

use pqcha_devices::Target;
use pqcha_runtime::Scheme;

use crate::answers::Answers;
use crate::decode::decode;
use crate::error::{FileError, Problem};
use crate::output::{Output, cannot_write};
use crate::plan::{Plan, Wishes};
use crate::record::Records;
use crate::runner::Runner;
use crate::{Summary, official, text};

enum Source {
    Official(Scheme),
    File(PathBuf),
}

/// Runs `plan` on `target`. `progress` hears the name of the current file and its records so far.
pub fn run(target: &Target, plan: &Plan, progress: &mut dyn FnMut(&str, u64)) -> Summary {
    let mut summary = Summary { device: target.name(), ..Summary::default() };
    let runner = Runner::new(target, plan);
    let sources: Vec<_> = match plan.files.is_empty() {
        true => plan.selected().map(Source::Official).collect(),
        false => plan.files.iter().cloned().map(Source::File).collect(),
    };
    for source in &sources {
        let name = match source {
            Source::Official(scheme) => format!("official {scheme}"),
            Source::File(path) => path.display().to_string(),
        };
        let result = (|| -> Result<(), FileError> {
            let mut answers = match &plan.answers {
                Some(path) if sources.len() == 1 => {
                    Some(Answers::new(Output::create(path, &plan.files)?))
                }
                Some(folder) => {
                    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
                    let file = match source {
                        Source::Official(scheme) => format!("{scheme}.rsp").into(),
                        Source::File(path) => path.file_name().unwrap_or_default().to_owned(),
                    };
                    Some(Answers::new(Output::create(&folder.join(file), &plan.files)?))
                }
                None => None,
            };
            let records = open(source, plan).map_err(|problem| problem.in_file(&name))?;
            let (before, mut done) = (summary.suites.len(), 0);
            let mut each = |checked: &_| {
                answers.iter_mut().for_each(|answers| answers.add(checked));
                done += 1;
                progress(&name, done);
            };
            runner
                .run(&name, select(records, plan), &mut summary.suites, &mut each)
                .map_err(|p| p.in_file(&name))?;
            if summary.suites.len() == before {
                return Err(Problem::new(
                    "holds no record for the schemes and operations asked for",
                )
                .in_file(&name));
            }
            answers.map_or(Ok(()), Answers::finish)
        })();
        summary.errors.extend(result.err());
    }
    summary
}

fn open(source: &Source, plan: &Plan) -> Result<Records, Problem> {
    let (input, schemes) = match source {
        Source::Official(scheme) => (decode(Cursor::new(official::file(*scheme)?))?, vec![*scheme]),
        Source::File(path) => (decode(File::open(path)?)?, plan.schemes.clone()),
    };
    Ok(text::records(input, Wishes { schemes, overrides: true, hedged: false }))
}

/// Drops the records of other schemes, and those past the limit.
fn select(records: Records, plan: &Plan) -> Records {
    let (plan, mut seen) = (plan.clone(), HashMap::new());
    Box::new(records.filter(move |pending| {
        let Ok(pending) = pending else { return true };
        let seen: &mut u64 = seen.entry(pending.scheme).or_default();
        *seen += 1;
        plan.has_scheme(pending.scheme) && plan.limit.is_none_or(|limit| *seen <= limit)
    }))
}
