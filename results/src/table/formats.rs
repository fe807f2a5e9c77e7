//! Writes a table as CSV, Markdown, LaTeX and HTML, each with the escapes that keep text as text.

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

    /// Writes the table as a LaTeX `tabular` that needs no package.
    pub fn to_latex(&self) -> String {
        let line = |cells: Vec<String>| format!("{} \\\\\n", cells.join(" & "));
        let alignments: String = self
            .columns
            .iter()
            .map(|column| if column.is_flush_right { 'r' } else { 'l' })
            .collect();
        let mut text = format!("\\begin{{tabular}}{{{alignments}}}\n\\hline\n");
        text += &line(self.heads().map(latex_text).collect());
        text += "\\hline\n";
        for row in &self.rows {
            text += &line(row.iter().map(|cell| latex_text(&cell.text)).collect());
        }
        text + "\\hline\n\\end{tabular}\n"
    }

    /// Writes the table as an HTML `table` that is well-formed XML too. A number's cell has the class
    /// `number`.
    pub fn to_html(&self) -> String {
        let mut html = String::from("<table>\n<thead><tr>");
        for head in self.heads() {
            html += &format!("<th>{}</th>", HtmlEscape(head));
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

fn latex_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            '\\' => escaped += "\\textbackslash{}",
            '~' => escaped += "\\textasciitilde{}",
            '^' => escaped += "\\textasciicircum{}",
            // LaTeX's default font encoding has other signs in the places of these four.
            '<' => escaped += "\\textless{}",
            '>' => escaped += "\\textgreater{}",
            '|' => escaped += "\\textbar{}",
            '`' => escaped += "\\textasciigrave{}",
            // At the start of a row, these would be read as options of the `\\` before them.
            '[' | '*' => escaped.extend(['{', character, '}']),
            // Two hyphens in a row would become a dash.
            '-' if escaped.ends_with('-') => escaped += "{}-",
            _ => escaped.push(character),
        }
    }
    escaped
}
