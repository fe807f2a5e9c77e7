//! The whole page, and its plots and tables as files.

use std::collections::HashSet;
use std::path::PathBuf;

use minijinja::{AutoEscape, Environment, context};
use pqcha_system::{FileError, printable};

use crate::input::Inputs;
use crate::part::Section;
use crate::{area, checks, codesign, other, pareto, run};

/// What some result files say.
pub struct Page {
    sections: Vec<Section>,
    paths: Vec<PathBuf>,
}

impl Page {
    /// Reads result files, or folders of sweeps.
    pub fn read(paths: &[PathBuf]) -> Result<Self, FileError> {
        let mut inputs = Inputs::default();
        paths.iter().try_for_each(|path| inputs.add(path))?;
        inputs.runs.sort_by_key(|it| run::rank(&it.1));
        // A failed test comes before any figure.
        let kats = |failed: bool| {
            let some = inputs.kats.iter().filter(move |it| it.1.has_failed() == failed);
            some.map(|(name, kat)| checks::section(name, kat))
        };
        let mut sections: Vec<_> = kats(true)
            .chain(inputs.runs.iter().map(|(name, it)| run::section(name, it)))
            .chain(inputs.sweeps.iter().map(|(name, it)| {
                if it.is_projected() { pareto::section(name, it) } else { area::section(name, it) }
            }))
            .chain(inputs.partitions.iter().map(|(name, it)| codesign::partition(name, it)))
            .chain(inputs.hybrids.iter().map(|(name, it)| codesign::hybrid(name, it)))
            .chain(kats(false))
            .chain(inputs.others.iter().map(|(name, document)| other::section(name, document)))
            .collect();
        for section in &mut sections {
            let facts = section.facts.iter_mut().map(|fact| &mut fact.1);
            let texts = facts.chain(&mut section.answers).chain([&mut section.title]);
            texts.for_each(|text| *text = printable(text));
        }
        Ok(Self { sections, paths: inputs.paths })
    }

    /// The files that were read.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The sentence with which it begins.
    pub fn answer(&self) -> &str {
        let first = self.sections.iter().find_map(|section| section.answers.first());
        first.map_or("The files hold no result.", String::as_str)
    }

    /// It has no script, and loads nothing.
    pub fn to_html(&self) -> Result<String, FileError> {
        let mut templates = Environment::new();
        templates.set_auto_escape_callback(|_| AutoEscape::Html);
        templates.set_trim_blocks(true);
        let values = context!(answer => self.answer(), sections => self.sections);
        let html = templates.render_str(include_str!("page.html"), values);
        html.map_err(|error| FileError::new("the page", error.to_string()))
    }

    /// The name and the text of a file for each plot, and of two for each table. A name that comes again
    /// gets a number.
    pub fn files(&self) -> Vec<(String, String)> {
        let (mut files, mut taken) = (Vec::new(), HashSet::new());
        let groups = self.sections.iter().flat_map(|section| &section.groups);
        for it in groups.flat_map(|group| &group.exhibits) {
            let tables =
                it.table.iter().flat_map(|it| [("csv", it.to_csv()), ("md", it.to_markdown())]);
            for (ending, text) in it.svg.iter().map(|svg| ("svg", svg.clone())).chain(tables) {
                let numbers =
                    [String::new()].into_iter().chain((2..).map(|n: u32| format!("-{n}")));
                let mut names = numbers.map(|number| format!("{}{number}.{ending}", it.name));
                files
                    .extend(names.find(|name| taken.insert(name.clone())).map(|name| (name, text)));
            }
        }
        files
    }
}
