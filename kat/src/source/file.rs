//! One source of records: a file, an ACVP prompt with its results, or a built-in set.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pqcha_runtime::Scheme;
use pqcha_runtime::spec::Limits;
use pqcha_software::functions::StandardFunction;

use crate::checks::functions::{self, Series};
use crate::checks::{CASES_FOR_OFFICIAL_SET, cases_within};
use crate::formats::acvp::{self, FileKind, Outline, Tests};
use crate::formats::cavp::{self, Recognised};
use crate::formats::content::Content;
use crate::formats::{checks, text};
use crate::generate::official;
use crate::plan::{FileChoices, Plan};
use crate::problem::Problem;
use crate::record::{Records, Stated, Subject};

/// How the name of a source begins whose inputs and answers are the model's.
const SEEDED_CASES: &str = "seeded cases of";

#[derive(Clone)]
pub(crate) struct Source {
    /// What messages and the summary call it.
    pub name: String,
    pub(super) path: PathBuf,
    /// Its path below the folder that the user named, or else its file name.
    relative: PathBuf,
    /// The user named the file itself, and not its folder.
    pub is_named: bool,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    /// The official set of a scheme, or the model's cases for a function.
    BuiltIn(Subject, Stated),
    /// The model's cases for PEs that sign only messages of certain lengths.
    CasesWithin(Scheme, Limits),
    Text(Arc<Content>),
    Acvp(AcvpFile),
    /// A prompt, and the source that holds its results.
    AcvpPair(AcvpFile, Box<Source>),
}

/// What is known of the length of some records before they are read.
pub(crate) enum Length {
    /// They are this many generated records.
    Records(Subject, u64),
    /// They come from this file or pipe.
    Content(Arc<Content>),
}

/// An ACVP file after its first pass.
#[derive(Clone)]
struct AcvpFile {
    content: Arc<Content>,
    outline: Arc<Outline>,
}

impl AcvpFile {
    fn tests(&self, name_in_errors: Option<&str>) -> Result<Tests, Problem> {
        Ok(Tests::new(self.content.open()?, Arc::clone(&self.outline), name_in_errors))
    }
}

impl Source {
    /// Makes the source of a file. `folder` is the folder that the user named, if they did not name
    /// the file. An ACVP file gets its first pass here.
    pub(super) fn new(
        path: &Path,
        content: Arc<Content>,
        folder: Option<&Path>,
    ) -> Result<Self, Problem> {
        let below_folder = folder.and_then(|folder| path.strip_prefix(folder).ok());
        let relative = below_folder.or(path.file_name().map(Path::new)).unwrap_or(path);
        let origin = if content.is_json()? {
            let outline = Arc::new(Outline::read(content.open()?)?);
            Origin::Acvp(AcvpFile { content, outline })
        } else {
            Origin::Text(content)
        };
        Ok(Self {
            name: path.display().to_string(),
            path: path.into(),
            relative: relative.into(),
            is_named: folder.is_none(),
            origin,
        })
    }

    /// Lists the built-in sources of `subject`, for PEs that have `stated` this of themselves.
    pub(super) fn built_in(subject: Subject, stated: &Stated, plan: &Plan) -> Vec<Self> {
        let is_limited = stated.limits.message.is_limited();
        let what = match subject {
            Subject::Scheme(_) => "official",
            Subject::Function(StandardFunction::Hash(_)) if !is_limited => "every length of",
            Subject::Function(_) => SEEDED_CASES,
        };
        let mut sources =
            vec![Self::generated(what, subject, Origin::BuiltIn(subject, stated.clone()))];
        // Each official record has another length. Answers are written only to those records.
        if let Subject::Scheme(scheme) = subject
            && is_limited
            && plan.answers.is_none()
        {
            let origin = Origin::CasesWithin(scheme, stated.limits.clone());
            sources.push(Self::generated(SEEDED_CASES, subject, origin));
        }
        sources
    }

    fn generated(what: &str, subject: Subject, origin: Origin) -> Self {
        let path = PathBuf::from(format!("{subject}.rsp"));
        Self {
            name: format!("{what} {subject}"),
            relative: path.clone(),
            path,
            is_named: true,
            origin,
        }
    }

    /// Returns this prompt together with `results`.
    pub(super) fn with_results(&self, results: &Self) -> Self {
        let mut pair = self.clone();
        if let Some(prompt) = self.acvp_file() {
            pair.origin = Origin::AcvpPair(prompt.clone(), Box::new(results.clone()));
        }
        pair
    }

    /// Begins to read its records.
    pub fn open(&self, plan: &Plan) -> Result<Records, Problem> {
        match &self.origin {
            Origin::BuiltIn(Subject::Scheme(scheme), _) => Ok(official::records(*scheme)?),
            Origin::BuiltIn(Subject::Function(function), stated) => {
                Ok(functions::records(*function, Series::Vectors, stated))
            }
            Origin::CasesWithin(scheme, limits) => Ok(cases_within(*scheme, limits.clone())),
            Origin::Text(content) => {
                let mut text = content.open()?;
                if checks::resembles(text.fill_buf()?) {
                    return Ok(checks::records(text));
                }
                Ok(match cavp::recognise(text)? {
                    Recognised::Records(records) => records,
                    Recognised::Other(text) => text::records(text, self.choices(plan)),
                })
            }
            Origin::Acvp(file) if file.outline.kind == FileKind::Results => {
                let problem = Problem::new("these are ACVP results without their inputs");
                Err(problem.hint("give the prompt with them, or the internal projection instead"))
            }
            Origin::Acvp(file) => Ok(acvp::records(file.tests(None)?, None)),
            Origin::AcvpPair(prompt, results) => {
                let answers = results.acvp_file().map(|file| file.tests(Some(&results.name)));
                Ok(acvp::records(prompt.tests(None)?, answers.transpose()?))
            }
        }
    }

    /// Tells how long it is, and reads nothing for that.
    pub fn length(&self, plan: &Plan) -> Length {
        let generated =
            |subject, count: u64| Length::Records(subject, count.min(plan.limit.unwrap_or(count)));
        match &self.origin {
            Origin::BuiltIn(Subject::Scheme(scheme), _) | Origin::CasesWithin(scheme, _) => {
                generated(Subject::Scheme(*scheme), CASES_FOR_OFFICIAL_SET)
            }
            Origin::BuiltIn(subject @ Subject::Function(function), stated) => {
                let (count, _) = functions::records(*function, Series::Vectors, stated).size_hint();
                generated(*subject, count as u64)
            }
            Origin::Text(content)
            | Origin::Acvp(AcvpFile { content, .. })
            | Origin::AcvpPair(AcvpFile { content, .. }, _) => Length::Content(Arc::clone(content)),
        }
    }

    /// Lists the files that a command must name to run it alone. A built-in source has none.
    pub fn files(&self) -> Vec<&Path> {
        match &self.origin {
            Origin::BuiltIn(..) | Origin::CasesWithin(..) => Vec::new(),
            Origin::Text(_) | Origin::Acvp(_) => vec![&self.path],
            Origin::AcvpPair(_, results) => vec![&self.path, &results.path],
        }
    }

    fn choices(&self, plan: &Plan) -> FileChoices {
        FileChoices {
            schemes: plan.schemes.clone(),
            overrides_revision: self.is_named,
            is_hedged: plan.hedged,
        }
    }

    /// Returns the path that its answers get in a folder of answers.
    pub fn answers_name(&self) -> PathBuf {
        if let Origin::AcvpPair(_, results) = &self.origin {
            results.relative.clone()
        } else if self.outline_of(FileKind::Prompt).is_some() {
            self.relative.with_extension("response.json")
        } else if self.relative.extension() == Some(OsStr::new("req")) {
            self.relative.with_extension("rsp")
        } else {
            self.relative.clone()
        }
    }

    pub(super) fn is_acvp(&self) -> bool {
        self.acvp_file().is_some()
    }

    /// Returns its outline, if it is a single ACVP file of this kind.
    pub(super) fn outline_of(&self, kind: FileKind) -> Option<&Outline> {
        let outline = &*self.acvp_file()?.outline;
        (outline.kind == kind).then_some(outline)
    }

    fn acvp_file(&self) -> Option<&AcvpFile> {
        match &self.origin {
            Origin::Acvp(file) => Some(file),
            _ => None,
        }
    }
}
