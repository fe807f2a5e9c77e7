//! Each format of a table, and the escapes that keep a user's text as text in it.

use pqcha_results::{Cell, Column, LatexCaption, Table, latex_prose, wrap_text};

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

fn latex(table: &Table) -> String {
    table.to_latex(LatexCaption { label: "tab:slack", title: "Slack of a_b.", note: "" })
}

/// Makes a table with a name and `columns` numbers in each of its `rows`.
fn numbers(rows: u32, columns: u32) -> Table {
    Table::from_rows((0..rows).map(|row| {
        let number = move |column| (format!("c{column}"), Cell::exact(f64::from(100_000 + column)));
        [("name".into(), Cell::text(format!("row{row}")))]
            .into_iter()
            .chain((0..columns).map(number))
    }))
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
    for text in [table.to_csv(), table.to_markdown(), latex(&table), table.to_html()] {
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
fn latex_has_the_rules_of_booktabs_and_numbers_that_line_up() {
    let table = Table::from_rows([(-0.35, 57_164.0), (12.0, 7.5)].map(|(slack, time)| {
        [
            ("core", Cell::text("größe")),
            ("unused", Cell::exact(None)),
            ("slack", Cell::exact(slack)),
            ("time, us", Cell::exact(time)),
        ]
    }));
    let expected = r"\begin{tabular}{@{}lrr@{}}
\toprule
core & slack & time, \ensuremath{\mu}s \\
\midrule
größe & \ensuremath{-}0.35 & 57,164\hphantom{.0} \\
größe & 12\hphantom{.00} & 7.5 \\
\bottomrule
\end{tabular}";
    let latex = latex(&table);
    for part in [expected, r"\begin{table}", r"\caption{Slack of a\_b.}", r"\label{tab:slack}"] {
        assert!(latex.contains(part), "no {part} in\n{latex}");
    }
}

#[test]
fn a_wide_table_takes_both_columns_and_a_wider_one_is_split() {
    assert_eq!(latex(&numbers(2, 4)).matches(r"\begin{table}").count(), 1);
    assert_eq!(latex(&numbers(2, 10)).matches(r"\begin{table*}").count(), 1);
    let split = latex(&numbers(2, 20));
    assert_eq!(split.matches(r"\begin{table*}").count(), 2);
    // Each part names the rows, and each number is in one part.
    assert_eq!(split.matches("row1 &").count(), 2);
    assert!((0..20).all(|column| split.matches(&format!("100,0{column:02}")).count() == 2));
}

#[test]
fn remarks_become_footnotes_where_that_spares_a_split() {
    let table = Table::from_rows(["counted in a batch", "", "quoted", "quoted"].map(|remark| {
        let numbers = (0..12).map(|_| ("n", Cell::exact(100_000.0)));
        numbers.chain([("Remark", Cell::text(remark))])
    }));
    let latex = latex(&table);
    assert_eq!(latex.matches(r"\begin{table*}").count(), 1);
    assert_eq!(latex.matches(r"& (b) \\").count(), 2);
    assert!(latex.contains("(a) counted in a batch. (b) quoted."), "{latex}");
}

#[test]
fn a_long_table_becomes_several_floats_that_each_have_the_heads() {
    let latex = latex(&numbers(100, 1));
    assert_eq!(latex.matches("name & c0").count(), 3);
    assert_eq!(latex.matches(r"\label{tab:slack}").count(), 1);
    assert!((0..100).all(|row| latex.matches(&format!("\nrow{row} &")).count() == 1));
}

#[test]
fn lines_end_at_spaces_and_within_a_word_only_if_they_must() {
    let wrapped = |text| wrap_text(text, 8.0, |_| 1.0);
    assert_eq!(wrapped("one two  three four"), ["one two", "three", "four"]);
    assert_eq!(wrapped("rtl/lib/fifo.sv"), ["rtl/lib/", "fifo.sv"]);
    assert_eq!(wrapped("größenordnung"), ["größenor", "dnung"]);
    assert!(latex_prose(&"x".repeat(64)).contains(r"x\allowbreak{}x"));
}

#[test]
fn latex_escapes_every_special_character() {
    for (text, escaped) in [
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("&%$#_", r"\&\%\$\#\_"),
        ("~^^5c", r"\textasciitilde{}\textasciicircum{}\textasciicircum{}5c"),
        ("<|>`", r"\textless{}\textbar{}\textgreater{}\textasciigrave{}"),
        ("[1cm]*", "{[}1cm]{*}"),
        ("--core", "-{}-core"),
        ("\"a''", r"\texttt{\char34}a'{}'"),
        ("µ×ζ", r"\ensuremath{\mu}\ensuremath{\times}\ensuremath{\zeta}"),
        ("中ą", "{[}U+4E2D]{[}U+0105]"),
    ] {
        let latex = latex(&holding(text));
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
