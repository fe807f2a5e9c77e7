//! What every kind of result has: a name, a schema, a JSON form and tables.

use pqcha_system::FileError;
use pqcha_system::json::Json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Provenance, Table};

/// A result that pqcha writes as one JSON object.
///
/// The object begins with `schema`, `kind` and `provenance`, and the type's own fields follow. So the
/// type must have no field of these names, and must not refuse unknown keys.
pub trait Document: Serialize + DeserializeOwned {
    /// The value of the key `kind`.
    const KIND: &'static str;

    /// The version of the format that is written, which is also the newest that is read.
    const SCHEMA: u32;

    /// Lays the result out as tables, for a page or a paper. A table may have no rows.
    fn tables(&self) -> Vec<TitledTable>;

    /// Writes the result as indented JSON that ends with a newline.
    fn to_json(&self, provenance: &Provenance) -> String {
        format!("{:#}\n", labelled(self, provenance))
    }

    /// Writes the result as one line of JSON, which suits long lists of numbers.
    fn to_json_line(&self, provenance: &Provenance) -> String {
        format!("{}\n", labelled(self, provenance))
    }

    /// Checks the schema of `json`, and reads the result from it.
    fn from_json(json: &Json) -> Result<Self, FileError> {
        json.check_schema(Self::SCHEMA)?;
        json.parse()
    }
}

/// Puts `schema`, `kind` and `provenance` before the document's own keys.
fn labelled<D: Document>(document: &D, provenance: &Provenance) -> Value {
    #[derive(Serialize)]
    struct Labelled<'a, D> {
        schema: u32,
        kind: &'static str,
        provenance: &'a Provenance,
        #[serde(flatten)]
        document: &'a D,
    }
    json!(Labelled { schema: D::SCHEMA, kind: D::KIND, provenance, document })
}

/// One table of a [`Document`], with the words that go around it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TitledTable {
    /// The name of the table's files, without an ending.
    pub name: &'static str,
    /// The heading above the table.
    pub title: &'static str,
    /// The remark below the table. It may be empty.
    pub caption: &'static str,
    /// The heads and rows.
    pub table: Table,
}

impl TitledTable {
    /// Gives `table` a name and a title, and no caption.
    pub fn new(name: &'static str, title: &'static str, table: Table) -> Self {
        Self { name, title, caption: "", table }
    }

    /// Adds a caption.
    pub fn with_caption(self, caption: &'static str) -> Self {
        Self { caption, ..self }
    }
}
