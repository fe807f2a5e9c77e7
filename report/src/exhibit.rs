//! One plot or table, with its caption. It is shown on the page, and also comes as files.

use pqcha_results::{Source, Table, TitledTable};
use pqcha_system::printable;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::chart::Chart;

/// The most characters in the name of an exhibit's files.
const LONGEST_NAME: usize = 80;

/// The source labels, in the order in which a caption lists them.
const SOURCES: [Source; 7] = [
    Source::Measured,
    Source::Emulated,
    Source::Simulated,
    Source::Estimated,
    Source::Routed,
    Source::Modelled,
    Source::Published,
];

pub(crate) struct Exhibit {
    /// The name of its files, without an ending. It has only small letters, digits and hyphens.
    pub name: String,
    pub caption: String,
    pub content: Content,
}

pub(crate) enum Content {
    /// A plot, which has its title and its sources inside.
    Plot(Chart),
    Table {
        title: String,
        table: Table,
        sources: Vec<Source>,
    },
}

impl Exhibit {
    /// Makes the exhibit of `chart`, unless that has nothing to show.
    pub fn plot(name: &str, caption: &str, chart: impl Into<Chart>) -> Option<Self> {
        let chart = chart.into();
        (!chart.is_empty()).then(|| Self::new(name, caption, Content::Plot(chart)))
    }

    /// Makes the exhibit of `table`, unless that has no rows.
    pub fn table(name: &str, title: &str, caption: &str, table: Table) -> Option<Self> {
        if table.is_empty() {
            return None;
        }
        let texts: Vec<&str> = table.source_texts().chain([title]).collect();
        let is_named = |source: &Source| {
            let label = source.to_string();
            texts.iter().any(|text| text.contains(&label))
        };
        let sources = SOURCES.into_iter().filter(is_named).collect();
        Some(Self::new(name, caption, Content::Table { title: printable(title), table, sources }))
    }

    pub fn titled_table(titled: TitledTable) -> Option<Self> {
        Self::table(titled.name, titled.title, titled.caption, titled.table)
    }

    fn new(name: &str, caption: &str, content: Content) -> Self {
        Self { name: file_stem(name), caption: printable(caption), content }
    }

    /// Adds the name of the `design` to the title, since the exhibit may be copied without its section.
    pub fn name_design(&mut self, design: &str) {
        let title = match &mut self.content {
            Content::Plot(chart) => &mut chart.frame_mut().title,
            Content::Table { title, .. } => title,
        };
        *title += &format!(" ({})", printable(design));
    }

    /// Gives a table that names no source those of its whole result.
    pub fn assume_sources(&mut self, of_result: &[Source]) {
        if let Content::Table { sources, .. } = &mut self.content
            && sources.is_empty()
        {
            sources.extend(of_result);
        }
    }
}

/// Writes the fields that the template `page.html` reads.
impl Serialize for Exhibit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Exhibit", 4)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("caption", &self.caption)?;
        match &self.content {
            Content::Plot(chart) => fields.serialize_field("svg", &chart.to_svg())?,
            Content::Table { title, table, .. } => {
                fields.serialize_field("title", title)?;
                fields.serialize_field("table", &table.to_html())?;
            }
        }
        fields.end()
    }
}

/// Lists `sources` in their usual order, each once, as in `simulated, modelled`.
pub(crate) fn source_labels(sources: &[Source]) -> String {
    let named = SOURCES.iter().filter(|source| sources.contains(source));
    named.map(Source::to_string).collect::<Vec<_>>().join(", ")
}

/// Makes `name` safe as the name of a file, since parts of it may come from a result.
fn file_stem(name: &str) -> String {
    let safe = |character: char| {
        if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { '-' }
    };
    name.chars().map(safe).take(LONGEST_NAME).collect()
}
