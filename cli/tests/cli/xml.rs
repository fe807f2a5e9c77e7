//! Reads the XML that pqcha writes: JUnit reports, plots, the HTML page, and the descriptions of IP.

use roxmltree::{Document, Node, ParsingOptions};

/// Parses `text`, which may have a document type, as the HTML page has.
pub fn parse(text: &str) -> Document<'_> {
    let options = ParsingOptions { allow_dtd: true, ..Default::default() };
    Document::parse_with_options(text, options).unwrap()
}

/// Lists the elements called `tag` below `node`, in any namespace.
pub fn elements<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |element| element.tag_name().name() == tag)
}

/// Returns the first element called `tag`, which must exist.
#[track_caller]
pub fn first<'a>(document: &'a Document<'a>, tag: &'a str) -> Node<'a, 'a> {
    elements(document.root(), tag).next().unwrap()
}

/// Parses `text`, and returns the text of each element called `tag`.
pub fn texts(text: &str, tag: &str) -> Vec<String> {
    let document = parse(text);
    let found = elements(document.root(), tag);
    found.map(|element| element.text().unwrap_or_default().trim().to_owned()).collect()
}
