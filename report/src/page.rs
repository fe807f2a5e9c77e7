//! The whole page, and its plots and tables as files.

use std::collections::HashSet;
use std::path::PathBuf;

use minijinja::{AutoEscape, Environment, context};
use pqcha_system::FileError;

use crate::input::Inputs;
use crate::section::Section;
use crate::sections;

/// A report on some result files.
pub struct Page {
    sections: Vec<Section>,
    paths: Vec<PathBuf>,
}

impl Page {
    /// Reads result files, or folders of sweeps.
    pub fn read(paths: &[PathBuf]) -> Result<Self, FileError> {
        let mut inputs = Inputs::default();
        for path in paths {
            inputs.add(path)?;
        }
        Ok(Self { sections: sections::all(&inputs), paths: inputs.paths })
    }

    /// Lists the files that were read.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Returns the sentence with which the page begins.
    pub fn answer(&self) -> &str {
        let first = self.sections.iter().find_map(|section| section.answers.first());
        first.map_or("The files hold no result.", String::as_str)
    }

    /// Writes the page as HTML that has no script, and loads nothing.
    pub fn to_html(&self) -> Result<String, FileError> {
        let mut templates = Environment::new();
        templates.set_auto_escape_callback(|_| AutoEscape::Html);
        templates.set_trim_blocks(true);
        let values = context!(answer => self.answer(), sections => self.sections);
        let html = templates.render_str(include_str!("page.html"), values);
        html.map_err(|error| FileError::new("the page", error.to_string()))
    }

    /// Lists the name and the text of an SVG file for each plot, and of a CSV and a Markdown file for
    /// each table. A name that comes again gets a number.
    pub fn files(&self) -> Vec<(String, String)> {
        let mut files = Vec::new();
        let mut taken = HashSet::new();
        let groups = self.sections.iter().flat_map(|section| &section.groups);
        for exhibit in groups.flat_map(|group| &group.exhibits) {
            for (ending, text) in exhibit.formats() {
                files.push((take_free_name(&mut taken, &exhibit.name, ending), text));
            }
        }
        files
    }
}

/// Returns the first of `stem.ending`, `stem-2.ending` and so on that is not `taken`, and adds it to those.
fn take_free_name(taken: &mut HashSet<String>, stem: &str, ending: &str) -> String {
    let mut name = format!("{stem}.{ending}");
    let mut number = 1;
    while taken.contains(&name) {
        number += 1;
        name = format!("{stem}-{number}.{ending}");
    }
    taken.insert(name.clone());
    name
}
