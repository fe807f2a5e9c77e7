//! What a page is made of: a section has groups, and a group has exhibits.
//!
//! The template `page.html` reads the fields of these types by their names.

use pqcha_results::{Table, TitledTable};
use pqcha_system::printable;
use serde::{Serialize, Serializer};

/// The most characters in the name of an exhibit's files.
const LONGEST_NAME: usize = 80;

/// The part of the page that is about one result.
#[derive(Serialize)]
pub(crate) struct Section {
    pub title: String,
    /// What the result says, in one sentence each. The most telling comes first.
    pub answers: Vec<String>,
    /// How the result was made.
    pub facts: Vec<Fact>,
    pub groups: Vec<Group>,
}

/// A topic, such as `Host`, and what is known about it.
pub(crate) type Fact = (&'static str, String);

impl Section {
    /// Replaces the control characters that a result file may have brought into the section's texts.
    pub fn make_printable(&mut self) {
        self.title = printable(&self.title);
        for answer in &mut self.answers {
            *answer = printable(answer);
        }
        for (_, text) in &mut self.facts {
            *text = printable(text);
        }
    }
}

/// Exhibits that the reader opens and closes together. The page leaves out a group that has none.
#[derive(Serialize)]
pub(crate) struct Group {
    title: String,
    /// Whether the group is open when the page is loaded.
    is_open: bool,
    pub exhibits: Vec<Exhibit>,
}

impl Group {
    /// Makes a group that is open at first.
    pub fn open(title: &str) -> Self {
        Self::open_if(title, true)
    }

    /// Makes a group that is closed at first.
    pub fn closed(title: &str) -> Self {
        Self::open_if(title, false)
    }

    pub fn open_if(title: &str, is_open: bool) -> Self {
        Self { title: printable(title), is_open, exhibits: Vec::new() }
    }

    pub fn with_plots(mut self, plots: impl IntoIterator<Item = Exhibit>) -> Self {
        self.exhibits.extend(plots);
        self
    }

    /// Adds each of `tables` that has rows.
    pub fn with_tables(mut self, tables: Vec<TitledTable>) -> Self {
        let with_rows = tables.into_iter().filter(|titled| !titled.table.is_empty());
        self.exhibits.extend(with_rows.map(Exhibit::table));
        self
    }
}

/// A plot or a table. It is shown on the page, and also comes as files.
#[derive(Serialize)]
pub(crate) struct Exhibit {
    /// The name of its files, without an ending. It has only small letters, digits and hyphens.
    pub name: String,
    /// The heading of a table. A plot has its title inside.
    title: String,
    caption: &'static str,
    svg: Option<String>,
    #[serde(serialize_with = "as_html")]
    table: Option<Table>,
}

impl Exhibit {
    pub fn plot(name: &str, caption: &'static str, svg: String) -> Self {
        Self { name: file_stem(name), title: String::new(), caption, svg: Some(svg), table: None }
    }

    fn table(titled: TitledTable) -> Self {
        Self {
            name: file_stem(titled.name),
            title: printable(titled.title),
            caption: titled.caption,
            svg: None,
            table: Some(titled.table),
        }
    }

    /// Lists the ending and the text of each of the exhibit's files.
    pub fn formats(&self) -> Vec<(&'static str, String)> {
        let mut formats = Vec::new();
        if let Some(svg) = &self.svg {
            formats.push(("svg", svg.clone()));
        }
        if let Some(table) = &self.table {
            formats.push(("csv", table.to_csv()));
            formats.push(("md", table.to_markdown()));
        }
        formats
    }
}

/// Makes `name` safe as the name of a file, since parts of it may come from a result.
fn file_stem(name: &str) -> String {
    let safe = |character: char| {
        if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { '-' }
    };
    name.chars().map(safe).take(LONGEST_NAME).collect()
}

fn as_html<S: Serializer>(table: &Option<Table>, serializer: S) -> Result<S::Ok, S::Error> {
    table.as_ref().map(Table::to_html).serialize(serializer)
}
