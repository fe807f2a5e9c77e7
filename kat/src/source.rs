//! Turns the paths of a run into sources of records: folders into their vector files, and ACVP
//! prompts into pairs with their results. A file is known by its content, never by its name.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pqcha_runtime::Cancel;
use pqcha_software::functions::StandardFunction;
use pqcha_system::{FileError, is_stdout};
use walkdir::WalkDir;

use crate::checks::functions::{self, Series};
use crate::formats::acvp::{self, Kind, Outline, Tests};
use crate::formats::cavp::{self, Recognised};
use crate::formats::content::Content;
use crate::formats::text;
use crate::generate::official;
use crate::plan::{FileChoices, Plan};
use crate::problem::Problem;
use crate::record::{Records, Subject};

/// In a folder, a file with one of these endings counts even if it cannot be read, so that damage
/// is reported. Any other counts only if it starts like a vector file.
const VECTOR_ENDINGS: [&str; 5] = ["rsp", "req", "kat", "vec", "json"];

#[derive(Clone)]
enum Origin {
    /// The official set of a scheme, or the model's cases for a function.
    BuiltIn(Subject),
    Text(Arc<Content>),
    Acvp {
        content: Arc<Content>,
        outline: Arc<Outline>,
        results: Option<Box<Source>>,
    },
}

#[derive(Clone)]
pub(crate) struct Source {
    pub name: String,
    path: PathBuf,
    /// Its path below the folder that was named, or its file name.
    relative: PathBuf,
    /// The user named the file itself, and not its folder.
    pub is_named: bool,
    origin: Origin,
}

/// All that the paths of a plan stand for.
#[derive(Default)]
pub(crate) struct Sources {
    pub sources: Vec<Source>,
    /// Every vector file, usable or not. No output may replace one.
    pub inputs: Vec<PathBuf>,
    pub errors: Vec<FileError>,
    /// Files in folders that are no vector files.
    pub ignored: Vec<PathBuf>,
}

impl Source {
    /// `folder` is the one that the user named, if they did not name the file.
    fn new(path: &Path, content: Arc<Content>, folder: Option<&Path>) -> Result<Self, Problem> {
        let below = folder.and_then(|folder| path.strip_prefix(folder).ok());
        let (relative, is_named) =
            (below.or(path.file_name().map(Path::new)).unwrap_or(path).into(), folder.is_none());
        let origin = match content.is_json()? {
            true => Origin::Acvp {
                outline: Arc::new(Outline::read(content.open()?)?),
                content,
                results: None,
            },
            false => Origin::Text(content),
        };
        Ok(Self { name: path.display().to_string(), path: path.into(), relative, is_named, origin })
    }

    fn built_in(subject: Subject) -> Self {
        let what = match subject {
            Subject::Scheme(_) => "official",
            Subject::Function(StandardFunction::Hash(_)) => "every length of",
            Subject::Function(_) => "seeded cases of",
        };
        let path = PathBuf::from(format!("{subject}.rsp"));
        Self {
            name: format!("{what} {subject}"),
            relative: path.clone(),
            path,
            is_named: true,
            origin: Origin::BuiltIn(subject),
        }
    }

    pub fn open(&self, plan: &Plan) -> Result<Records, Problem> {
        let choices = FileChoices {
            schemes: plan.schemes.clone(),
            overrides_revision: self.is_named,
            is_hedged: plan.hedged,
        };
        Ok(match &self.origin {
            &Origin::BuiltIn(Subject::Scheme(scheme)) => official::records(scheme)?,
            &Origin::BuiltIn(Subject::Function(function)) => {
                functions::records(function, Series::Vectors)
            }
            Origin::Text(content) => match cavp::recognise(content.open()?)? {
                Recognised::Records(records) => records,
                Recognised::Other(text) => text::records(text, choices),
            },
            Origin::Acvp { outline, .. } if outline.kind == Kind::Results => {
                let problem = Problem::new("these are ACVP results without their inputs");
                return Err(
                    problem.hint("give the prompt with them, or the internal projection instead")
                );
            }
            Origin::Acvp { content, outline, results } => {
                let results = match results.as_deref() {
                    Some(Self { name, origin: Origin::Acvp { content, outline, .. }, .. }) => {
                        Some(Tests::new(content.open()?, Arc::clone(outline), Some(name)))
                    }
                    _ => None,
                };
                acvp::records(Tests::new(content.open()?, Arc::clone(outline), None), results)
            }
        })
    }

    /// The path of its answers, where several sources write to one folder.
    pub fn answers_name(&self) -> PathBuf {
        match &self.origin {
            Origin::Acvp { results: Some(results), .. } => results.relative.clone(),
            _ if self.outline(Kind::Prompt).is_some() => {
                self.relative.with_extension("response.json")
            }
            _ if self.relative.extension() == Some(OsStr::new("req")) => {
                self.relative.with_extension("rsp")
            }
            _ => self.relative.clone(),
        }
    }

    fn outline(&self, kind: Kind) -> Option<&Outline> {
        match &self.origin {
            Origin::Acvp { outline, results: None, .. } if outline.kind == kind => Some(outline),
            _ => None,
        }
    }
}

impl Sources {
    /// Finds the sources that the paths of `plan` stand for. Without paths, they are the built-in
    /// vectors of `subjects`.
    pub fn gather(plan: &Plan, subjects: &[Subject]) -> Self {
        let mut all = Self::default();
        if plan.files.is_empty() {
            all.sources.extend(subjects.iter().copied().map(Source::built_in));
        }
        for path in &plan.files {
            if path.is_dir() {
                all.add_folder(path, &plan.cancel)
            } else {
                all.add_file(path, None, &plan.cancel)
            }
        }
        all.pair();
        all
    }

    fn add_folder(&mut self, folder: &Path, cancel: &Cancel) {
        let before = (self.sources.len(), self.errors.len());
        let is_hidden = |entry: &walkdir::DirEntry| {
            entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|e| !is_hidden(e))
        {
            match entry {
                // The shell has already made the file that this run's output goes to.
                Ok(entry) if entry.file_type().is_file() && !is_stdout(entry.path()) => {
                    self.add_file(entry.path(), Some(folder), cancel)
                }
                Ok(_) => {}
                Err(error) => {
                    let cause = error
                        .io_error()
                        .map_or("its links form a loop".into(), ToString::to_string);
                    let problem = Problem::new(format!("cannot be read: {cause}"));
                    self.errors.push(problem.in_file(error.path().unwrap_or(folder).display()));
                }
            }
        }
        if before == (self.sources.len(), self.errors.len()) {
            self.errors
                .push(Problem::new("the folder holds no vector file").in_file(folder.display()));
        }
    }

    fn add_file(&mut self, path: &Path, folder: Option<&Path>, cancel: &Cancel) {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let content = Content::at(path, cancel).map(Arc::new);
        let source = content.clone().and_then(|content| Source::new(path, content, folder));
        let is_vectors = folder.is_none()
            || matches!(source, Ok(Source { origin: Origin::Acvp { .. }, .. }))
            || (VECTOR_ENDINGS.iter().any(|known| ending == *known)
                && !source.as_ref().is_err_and(|p| p.is_foreign))
            || content.is_ok_and(|content| content.resembles_vectors(text::key_of_value));
        if !is_vectors {
            return self.ignored.push(path.into());
        }
        self.inputs.push(path.into());
        match source {
            Ok(source) => self.sources.push(source),
            Err(problem) => self.errors.push(problem.in_file(path.display())),
        }
    }

    /// Gives each file of results its prompt: the one that fits, or of several the one beside it.
    /// A prompt with several such files runs once for each.
    fn pair(&mut self) {
        let (mut paired, mut taken) = (Vec::new(), Vec::new());
        for (index, results) in self.sources.iter().enumerate() {
            let Some(outline) = results.outline(Kind::Results) else { continue };
            let fits = |(_, source): &(usize, &Source)| {
                source.outline(Kind::Prompt).is_some_and(|prompt| outline.answers(prompt))
            };
            let mut prompts: Vec<_> = self.sources.iter().enumerate().filter(fits).collect();
            let is_beside =
                |(_, prompt): &(usize, &Source)| prompt.path.parent() == results.path.parent();
            if prompts.iter().any(is_beside) {
                prompts.retain(is_beside);
            }
            match prompts[..] {
                [] => continue,
                [(place, prompt)] => {
                    let mut pair = prompt.clone();
                    if let Origin::Acvp { results: slot, .. } = &mut pair.origin {
                        *slot = Some(Box::new(results.clone()));
                    }
                    paired.push((place, pair));
                    taken.push(place);
                }
                [(_, first), (_, second), ..] => {
                    let problem = Problem::new(format!(
                        "these results fit both {} and {}",
                        first.name, second.name
                    ));
                    self.errors
                        .push(problem.hint("run each pair on its own").in_file(&results.name));
                }
            }
            taken.push(index);
        }
        paired
            .extend(self.sources.drain(..).enumerate().filter(|(index, _)| !taken.contains(index)));
        paired.sort_by_key(|(index, _)| *index);
        self.sources = paired.into_iter().map(|(_, source)| source).collect();
    }
}

/// Decodes every record of files in memory and runs none. Gives their number. For the fuzzer.
pub fn decode_all(files: &[&[u8]], plan: &Plan) -> Result<usize, FileError> {
    let mut all = Sources::default();
    for (index, bytes) in files.iter().enumerate() {
        let source = Source::new(
            Path::new(&index.to_string()),
            Content::Memory((*bytes).into()).into(),
            None,
        );
        all.sources.push(source.map_err(|problem| problem.in_file(index))?);
    }
    all.pair();
    let count = |source: &Source| -> Result<usize, Problem> {
        source.open(plan)?.map(|pending| (pending?.build)().map(|_| 1)).sum()
    };
    all.sources
        .iter()
        .map(|source| count(source).map_err(|problem| problem.in_file(&source.name)))
        .sum()
}
