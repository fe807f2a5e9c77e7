//! Writes a table as CSV, Markdown and HTML, each with the escapes that keep text as text.

use minijinja::HtmlEscape;
use pqcha_system::csv_text;

use super::cell::Content;
use super::{Cell, Table};

/// The characters that start markup in GitHub's Markdown, or a link, a mention or an emoji.
const MARKDOWN_SPECIALS: &str = "\\`*_[]<>|&~$!:@#";

impl Table {
    /// Writes the table as CSV. Numbers have all their digits, and no text is taken for a formula by a
    /// spreadsheet.
    pub fn to_csv(&self) -> String {
        if self.columns.is_empty() {
            return String::new();
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        // No write can fail: memory takes every one, and all rows are of one length.
        let _ = writer.write_record(self.heads().map(csv_text));
        for row in &self.rows {
            let _ = writer.write_record(row.iter().map(csv_field));
        }
        String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
    }

    /// Writes the table as GitHub's Markdown.
    pub fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let mut text = line(self.heads().map(markdown_text).collect());
        text += &line(vec!["---".into(); self.columns.len()]);
        for row in &self.rows {
            text += &line(row.iter().map(|cell| markdown_text(&cell.text)).collect());
        }
        text
    }

    /// Writes the table as an HTML `table` that is well-formed XML too. A number's cell, and the head
    /// above it, have the class `number`.
    pub fn to_html(&self) -> String {
        let mut html = String::from("<table>\n<thead><tr>");
        for column in &self.columns {
            let class = if column.is_flush_right { " class=\"number\"" } else { "" };
            html += &format!("<th{class}>{}</th>", HtmlEscape(&column.head));
        }
        html += "</tr></thead>\n<tbody>\n";
        for row in &self.rows {
            html += "<tr>";
            for cell in row {
                let is_number = matches!(cell.content, Content::Number(_));
                let class = if is_number { " class=\"number\"" } else { "" };
                html += &format!("<td{class}>{}</td>", HtmlEscape(&cell.text));
            }
            html += "</tr>\n";
        }
        html + "</tbody>\n</table>"
    }
}

fn csv_field(cell: &Cell) -> String {
    match cell.content {
        Content::Text => csv_text(&cell.text),
        Content::Number(number) => number.to_string(),
        Content::MissingNumber => String::new(),
    }
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if MARKDOWN_SPECIALS.contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
