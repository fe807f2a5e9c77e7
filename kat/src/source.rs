//! Turns the paths of a run into sources of records: folders into their vector files, and ACVP
//! prompts into pairs with their results. A file is known by its content, never by its name.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pqcha_runtime::Scheme;
use walkdir::WalkDir;

use crate::acvp::{self, Kind, Outline, Tests};
use crate::content::Content;
use crate::error::{FileError, Problem};
use crate::plan::{Plan, Wishes};
use crate::record::Records;
use crate::{official, text};

/// In a folder, a file with one of these endings counts even if it cannot be read, so that damage
/// is reported. Any other counts only if it starts like a vector file.
const VECTOR_ENDINGS: [&str; 5] = ["rsp", "req", "kat", "vec", "json"];

enum Origin {
    Official(Scheme),
    Text(Content),
    Acvp { content: Content, outline: Arc<Outline>, results: Option<Box<Source>> },
}

pub(crate) struct Source {
    pub name: String,
    path: PathBuf,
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
    pub fn new(path: &Path, content: Content, is_named: bool) -> Result<Self, Problem> {
        let origin = match content.is_json()? {
            true => Origin::Acvp {
                outline: Arc::new(Outline::read(content.open()?)?),
                content,
                results: None,
            },
            false => Origin::Text(content),
        };
        Ok(Self { name: path.display().to_string(), path: path.into(), is_named, origin })
    }

    fn official(scheme: Scheme) -> Self {
        let path = format!("{scheme}.rsp").into();
        Self {
            name: format!("official {scheme}"),
            path,
            is_named: true,
            origin: Origin::Official(scheme),
        }
    }

    pub fn open(&self, plan: &Plan) -> Result<Records, Problem> {
        let wishes = |schemes| Wishes { schemes, overrides: self.is_named, hedged: plan.hedged };
        Ok(match &self.origin {
            Origin::Official(scheme) => text::records(
                Content::Memory(official::file(*scheme)?.into()).open()?,
                wishes(vec![*scheme]),
            ),
            Origin::Text(content) => text::records(content.open()?, wishes(plan.schemes.clone())),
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

    /// The file name of its answers, where several sources write to one folder.
    pub fn answers_name(&self) -> PathBuf {
        let name = Path::new(self.path.file_name().unwrap_or(OsStr::new("answers")));
        match &self.origin {
            Origin::Acvp { outline, .. } => format!("{}-response.json", outline.title()).into(),
            _ if name.extension() == Some(OsStr::new("req")) => name.with_extension("rsp"),
            _ => name.into(),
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
    pub fn gather(plan: &Plan) -> Self {
        let mut all = Self::default();
        if plan.files.is_empty() {
            all.sources.extend(plan.selected().map(Source::official));
        }
        for path in &plan.files {
            if path.is_dir() { all.add_folder(path) } else { all.add_file(path, true) }
        }
        all.pair();
        all
    }

    fn add_folder(&mut self, folder: &Path) {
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
                Ok(entry) if entry.file_type().is_file() => self.add_file(entry.path(), false),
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

    fn add_file(&mut self, path: &Path, is_named: bool) {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        let counts = is_named || VECTOR_ENDINGS.iter().any(|known| ending == *known);
        let source = Content::at(path).and_then(|content| Source::new(path, content, is_named));
        let is_vectors = match &source {
            Ok(Source { origin: Origin::Text(content), .. }) => {
                counts || content.open().is_ok_and(text::starts_with_record)
            }
            Ok(_) => true,
            Err(problem) => is_named || (counts && !problem.is_foreign),
        };
        if !is_vectors {
            return self.ignored.push(path.into());
        }
        self.inputs.push(path.into());
        match source {
            Ok(source) => self.sources.push(source),
            Err(problem) => self.errors.push(problem.in_file(path.display())),
        }
    }

    /// Gives each file of results to its prompt: the one that fits, or of several the one beside it.
    fn pair(&mut self) {
        let is_results = |source: &mut Source| source.outline(Kind::Results).is_some();
        for results in self.sources.extract_if(.., is_results).collect::<Vec<_>>() {
            let fits = |source: &&mut Source| {
                source
                    .outline(Kind::Prompt)
                    .zip(results.outline(Kind::Results))
                    .is_some_and(|(p, r)| r.answers(p))
            };
            let mut prompts: Vec<_> = self.sources.iter_mut().filter(fits).collect();
            let is_beside = |prompt: &&mut Source| prompt.path.parent() == results.path.parent();
            if prompts.iter().any(is_beside) {
                prompts.retain(is_beside);
            }
            match &mut prompts[..] {
                [Source { origin: Origin::Acvp { results: slot, .. }, .. }] => {
                    *slot = Some(Box::new(results))
                }
                [] => self.sources.push(results),
                [first, second, ..] => {
                    let problem = Problem::new(format!(
                        "these results fit both {} and {}",
                        first.name, second.name
                    ));
                    self.errors
                        .push(problem.hint("run each pair on its own").in_file(results.name));
                }
                [_] => {}
            }
        }
    }
}

/// Decodes every record of files in memory and runs none. Gives their number. For the fuzzer.
#[doc(hidden)]
pub fn decode_all(files: &[&[u8]], plan: &Plan) -> Result<usize, FileError> {
    let mut all = Sources::default();
    for (index, bytes) in files.iter().enumerate() {
        let source =
            Source::new(Path::new(&index.to_string()), Content::Memory((*bytes).into()), true);
        all.sources.push(source.map_err(|problem| problem.in_file(index))?);
    }
    all.pair();
    let count = |source: &Source| {
        source.open(plan)?.map(|pending| (pending?.build)().map(|_| 1)).sum::<Result<usize, _>>()
    };
    all.sources
        .iter()
        .map(|source| count(source).map_err(|problem| problem.in_file(&source.name)))
        .sum()
}
