//! The whole page, as HTML and as files.

use std::collections::HashSet;
use std::path::PathBuf;

use minijinja::{AutoEscape, Environment, context};
use pqcha_system::{FileError, printable};
use serde::Serialize;

use crate::exhibit::{Content, Exhibit};
use crate::files::Folder;
use crate::input::Inputs;
use crate::section::Section;
use crate::sections::{self, Entry};
use crate::verdicts::{self, VerdictRow};

/// A report on some result files.
pub struct Page {
    answer: String,
    verdicts: Vec<VerdictRow>,
    sections: Vec<PageSection>,
    paths: Vec<PathBuf>,
}

#[derive(Serialize)]
struct PageSection {
    #[serde(flatten)]
    section: Section,
    /// Whether the section sets several results side by side, so that no verdict links to it.
    is_overview: bool,
}

impl Page {
    /// Reads result files, or folders of sweeps.
    pub fn read(paths: &[PathBuf]) -> Result<Self, FileError> {
        let inputs = Inputs::read(paths)?;
        let mut entries = sections::all(&inputs);
        number_repeated_names(entries.iter_mut().flat_map(|entry| entry.section.exhibits_mut()));
        let answer = first_answer(&inputs, &entries);
        let verdicts = verdicts::rows(&entries);
        let on_page =
            |Entry { section, result }| PageSection { section, is_overview: result.is_none() };
        let sections = entries.into_iter().map(on_page).collect();
        Ok(Self { answer, verdicts, sections, paths: inputs.paths })
    }

    /// Lists the files that were read.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Returns the sentence with which the page begins.
    pub fn answer(&self) -> &str {
        &self.answer
    }

    /// Writes the page as HTML that has no script, and loads nothing.
    pub fn to_html(&self) -> Result<String, FileError> {
        let mut templates = Environment::new();
        templates.set_auto_escape_callback(|_| AutoEscape::Html);
        templates.set_trim_blocks(true);
        let values =
            context!(answer => self.answer, verdicts => self.verdicts, sections => self.sections);
        let html = templates.render_str(include_str!("page.html"), values);
        html.map_err(|error| FileError::new("the page", error.to_string()))
    }

    /// Lists the name and the content of each file for a paper: SVG and PDF for each plot; CSV, Markdown
    /// and LaTeX for each table; and an article that includes them all.
    pub fn files(&self) -> Result<Vec<(String, Vec<u8>)>, FileError> {
        let mut folder = Folder::new();
        if let Some(verdicts) = verdicts::exhibit(&self.verdicts) {
            folder.add_exhibit(&verdicts)?;
        }
        for PageSection { section, .. } in &self.sections {
            folder.add_section(section)?;
        }
        Ok(folder.finish())
    }
}

/// Picks the answer of the first failure, or else of the designs side by side, or else of the first result.
/// If the page has several designs, a result's answer gets the name of its own.
fn first_answer(inputs: &Inputs, entries: &[Entry<'_>]) -> String {
    if let Some(answer) = entries.first().and_then(Entry::answer_of_comparison) {
        return answer.clone();
    }
    let first = entries.iter().find_map(|entry| {
        let (input, _) = entry.result.as_ref()?;
        Some((input, entry.section.answers.first()?))
    });
    let Some((input, answer)) = first else { return "The files hold no result.".into() };
    let has_other_design = inputs.results.iter().any(|other| other.design != input.design);
    let design = printable(&input.design);
    if input.has_core() && has_other_design && !answer.contains(&design) {
        format!("{design}: {answer}")
    } else {
        answer.clone()
    }
}

/// Adds `-2`, `-3` and so on to each name that comes again. A plot and a table may share a name, since
/// their files have other endings.
fn number_repeated_names<'a>(exhibits: impl Iterator<Item = &'a mut Exhibit>) {
    let mut taken = HashSet::new();
    for exhibit in exhibits {
        let is_plot = matches!(exhibit.content, Content::Plot(_));
        let stem = exhibit.name.clone();
        let mut number = 1;
        while !taken.insert((is_plot, exhibit.name.clone())) {
            number += 1;
            exhibit.name = format!("{stem}-{number}");
        }
    }
}
