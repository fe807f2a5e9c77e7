//! What a page is made of.

use pqcha_results::{Table, TitledTable};
use pqcha_system::printable;
use serde::{Serialize, Serializer};

/// A plot or a table, which also comes as files.
#[derive(Serialize)]
pub(crate) struct Exhibit {
    /// Of its files, without an ending. Only small letters, digits and hyphens.
    pub name: String,
    title: String,
    caption: &'static str,
    pub svg: Option<String>,
    #[serde(serialize_with = "as_html")]
    pub table: Option<Table>,
}

fn as_html<S: Serializer>(table: &Option<Table>, serializer: S) -> Result<S::Ok, S::Error> {
    table.as_ref().map(Table::to_html).serialize(serializer)
}

impl Exhibit {
    fn new(name: &str, title: &str, caption: &'static str) -> Self {
        let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' };
        let name = name.chars().map(plain).take(80).collect();
        Self { name, title: printable(title), caption, svg: None, table: None }
    }

    /// `None` if there is nothing to draw.
    pub fn plot(name: &str, caption: &'static str, svg: Option<String>) -> Option<Self> {
        Some(Self { svg: Some(svg?), ..Self::new(name, "", caption) })
    }

    /// `None` without rows.
    pub fn table(TitledTable { name, title, caption, table, .. }: TitledTable) -> Option<Self> {
        (!table.is_empty()).then(|| Self { table: Some(table), ..Self::new(name, title, caption) })
    }
}

/// Exhibits that open and close together.
#[derive(Serialize)]
pub(crate) struct Group {
    title: String,
    is_open: bool,
    pub exhibits: Vec<Exhibit>,
}

impl Group {
    pub fn new(title: &str, is_open: bool, all: impl IntoIterator<Item = Option<Exhibit>>) -> Self {
        Self { title: printable(title), is_open, exhibits: all.into_iter().flatten().collect() }
    }

    /// Adds each of `tables` that has rows.
    pub fn with_tables(mut self, tables: Vec<TitledTable>) -> Self {
        self.exhibits.extend(tables.into_iter().filter_map(Exhibit::table));
        self
    }
}

/// What one result file gives, or several that go together.
#[derive(Serialize)]
pub(crate) struct Section {
    pub title: String,
    /// A sentence each; the most telling comes first.
    pub answers: Vec<String>,
    /// How it was made.
    pub facts: Vec<(&'static str, String)>,
    pub groups: Vec<Group>,
}
