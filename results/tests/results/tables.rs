//! Each format of a table, and the escapes that keep a user's text as text in it.

use pqcha_results::{Cell, Column, Table};

fn sample() -> Table {
    Table::from_rows([
        [("core", Cell::text("größe")), ("slack", Cell::decimals(-0.3456, 2))],
        [("core", Cell::text("ring")), ("slack", Cell::exact(None).or_dash())],
    ])
}

/// Makes a table that has `text` as its only head and its only cell.
fn holding(text: &str) -> Table {
    Table::from_rows([[(text, Cell::text(text))]])
}

#[test]
fn a_terminal_gets_columns_that_are_aligned_by_characters() {
    assert_eq!(sample().to_string(), "core   slack\ngröße  -0.35\nring       -\n");
}

#[test]
fn a_column_keeps_its_gap_and_its_width_until_a_cell_is_longer() {
    let mut table =
        Table::new([Column::left("name").gap(2).width(6), Column::right("n").gap(1).width(3)]);
    table.push([Cell::text(" a"), Cell::exact(1.0)]);
    assert_eq!(table.lines(), ["  name     n", "   a       1"]);
    table.push([Cell::text("a long name")]);
    assert_eq!(table.lines_without_heads(), ["   a            1", "  a long name"]);
}

#[test]
fn no_format_has_a_control_character_from_a_name() {
    let table = holding("a\u{1b}[2J\n\u{202e}b");
    assert_eq!(table.lines(), [r"a\u{1b}[2J\n\u{202e}b"; 2]);
    for text in [table.to_csv(), table.to_markdown(), table.to_latex(), table.to_html()] {
        assert!(!text.contains(['\u{1b}', '\u{202e}']) && !text.contains("J\n"), "{text}");
    }
}

#[test]
fn csv_has_whole_numbers_and_no_formula() {
    assert_eq!(sample().to_csv(), "core,slack\ngröße,-0.3456\nring,\n");
    for formula in ["=1+1", "+1", "-1", "@A1", " =1"] {
        assert_eq!(holding(formula).to_csv(), format!("'{formula}\n'{formula}\n"));
    }
    assert_eq!(holding("a,\"b\"").to_csv(), "\"a,\"\"b\"\"\"\n".repeat(2));
}

#[test]
fn markdown_escapes_every_sign_of_markup() {
    let expected = "| core | slack |\n| --- | --- |\n| größe | -0.35 |\n| ring | - |\n";
    assert_eq!(sample().to_markdown(), expected);
    let line = r"| a\|\<b\>\*\_\`\[c\](d\:e)\\\&\~\$\!\@\# |";
    let table = holding(r"a|<b>*_`[c](d:e)\&~$!@#");
    assert_eq!(table.to_markdown(), format!("{line}\n| --- |\n{line}\n"));
}

#[test]
fn latex_escapes_every_special_character() {
    let expected = r"\begin{tabular}{lr}
\hline
core & slack \\
\hline
größe & -0.35 \\
ring & - \\
\hline
\end{tabular}
";
    assert_eq!(sample().to_latex(), expected);
    for (text, escaped) in [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("&%$#_", r"\&\%\$\#\_"),
        ("~^^5c", r"\textasciitilde{}\textasciicircum{}\textasciicircum{}5c"),
        ("<|>`", r"\textless{}\textbar{}\textgreater{}\textasciigrave{}"),
        ("[1cm]*", "{[}1cm]{*}"),
        ("--core", "-{}-core"),
    ] {
        let latex = holding(text).to_latex();
        assert_eq!(latex.matches(&format!("\n{escaped} \\\\\n")).count(), 2, "{latex}");
    }
}

#[test]
fn html_gives_a_parser_the_text_back() {
    let name = "</td><script a=\"&amp;\" b='c'>";
    let html = holding(name).to_html();
    let parsed = roxmltree::Document::parse(&html).unwrap();
    let cells =
        parsed.descendants().filter(|node| node.has_tag_name("th") || node.has_tag_name("td"));
    assert_eq!(cells.map(|cell| cell.text().unwrap()).collect::<Vec<_>>(), [name; 2]);
    assert!(sample().to_html().contains("<td>größe</td><td class=\"number\">-0.35</td>"));
}
