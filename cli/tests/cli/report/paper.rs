//! The LaTeX tables and the PDF plots of `--files`.

use std::process::Command;

use serde_json::json;

use super::designs::write_two_designs;
use super::kinds::{RELEASED, write_other_kinds};
use super::{released, synthesis, words_of_plot, write_of_core};
use crate::sandbox::Sandbox;

const HOSTILE_NAME: &str = r#"=a_b%&#{}\x" µЖ中"#;

/// An article with LaTeX's own margins, whose columns are narrower than those of any conference.
const PLAIN_ARTICLE: &str = r"\documentclass[twocolumn,a4paper]{article}
\usepackage{booktabs,graphicx}
\begin{document}
";

/// Runs a program in the folder `f`, and returns what it prints.
fn run_in_files(sandbox: &Sandbox, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(sandbox.path("f")).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}{}", String::from_utf8_lossy(&output.stderr));
    printed
}

fn files_ending_in(sandbox: &Sandbox, ending: &str) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path("f")).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(ending)).collect()
}

#[test]
fn each_table_comes_as_latex_and_each_plot_as_pdf_and_the_article_includes_them_all() {
    let sandbox = Sandbox::new();
    let files = write_two_designs(&sandbox, "mlkem");
    sandbox.run(&format!("report {files} --files f")).exits(0);
    let article = sandbox.read("f/pqcha-report.tex");
    for table in files_ending_in(&sandbox, ".csv") {
        let name = table.replace(".csv", ".tex");
        assert!(sandbox.read(&format!("f/{name}")).contains(r"\toprule"));
        assert!(article.contains(&format!(r"\input{{./{name}}}")), "{name}");
    }
    for plot in files_ending_in(&sandbox, ".svg") {
        let name = plot.replace(".svg", ".pdf");
        let pdf = String::from_utf8_lossy(&sandbox.bytes(&format!("f/{name}"))).into_owned();
        // A width of 238 points is 84 mm.
        assert!(pdf.contains("/MediaBox [0 0 238 ") && pdf.contains("/FontFile2"), "{name}");
        assert!(article.contains(&format!("{{{name}}}")), "{name}");
    }
    let caption = r"\caption{Area and logic delay (mlkem fast). Source: estimated.}";
    assert!(sandbox.read("f/synth.tex").contains(caption));

    sandbox.run(&format!("report {files} --files again")).exits(0);
    assert_eq!(sandbox.bytes("f/schemes-time.pdf"), sandbox.bytes("again/schemes-time.pdf"));
}

#[test]
fn the_name_of_a_core_stays_text_in_latex_csv_and_svg() {
    let sandbox = Sandbox::new();
    let files = write_two_designs(&sandbox, HOSTILE_NAME);
    sandbox.run(&format!("report {files} --files f")).exits(0);
    assert!(sandbox.read("f/schemes.tex").contains(r"=a\_b\%\&\#\{\}\textbackslash{}x"));
    assert!(sandbox.read("f/verdicts.csv").contains(r#""'=a_b%&#{}\x"" µЖ中 small""#));
    assert!(words_of_plot(&sandbox, "schemes-time").contains(HOSTILE_NAME));
}

#[test]
#[ignore = "needs pdflatex with booktabs, and Poppler's pdftotext and pdffonts"]
fn every_file_fits_a_two_column_article_with_pdflatex() {
    let sandbox = Sandbox::new();
    let mut files =
        format!("{} {}", write_two_designs(&sandbox, HOSTILE_NAME), write_other_kinds(&sandbox));
    for name in RELEASED {
        sandbox.write(&format!("{name}.json"), released(name).to_string());
        files += &format!(" {name}.json");
    }
    // This core is named with every character up to the end of Greek, and with one endless word.
    let alphabet: String = (' '..='ω').filter(|character| !character.is_control()).collect();
    let mut every_letter = synthesis(1);
    every_letter["core"] = json!(alphabet);
    sandbox.write("letters.json", every_letter.to_string());
    write_of_core(&sandbox, "long.json", synthesis(1), (&"W".repeat(120), "small", 2));
    sandbox.run(&format!("report {files} letters.json long.json --files f")).exits(0);

    let tables =
        files_ending_in(&sandbox, ".csv").into_iter().map(|name| name.replace(".csv", ".tex"));
    let inputs: String = tables.map(|name| format!("\\input{{./{name}}}\\clearpage\n")).collect();
    sandbox.write("f/plain.tex", format!("{PLAIN_ARTICLE}{inputs}\\end{{document}}\n"));
    for article in ["pqcha-report", "plain"] {
        run_in_files(
            &sandbox,
            "pdflatex",
            &["-interaction=nonstopmode", "-halt-on-error", article],
        );
        let log = String::from_utf8_lossy(&sandbox.bytes(&format!("f/{article}.log"))).into_owned();
        let flaws = ["Overfull", "too large", "Missing character", "pdfTeX warning"];
        let complaints: Vec<_> =
            log.lines().filter(|line| flaws.iter().any(|flaw| line.contains(flaw))).collect();
        assert!(complaints.is_empty(), "{article}: {complaints:#?}");
    }

    let text = run_in_files(&sandbox, "pdftotext", &["schemes-time.pdf", "-"]);
    assert!(text.contains(r#"=a_b%&#{}\x" µЖ[U+4E2D] small"#), "{text}");
    // Below two lines of heads, each line ends with `emb`, `sub`, `uni` and the object's two numbers.
    let fonts = run_in_files(&sandbox, "pdffonts", &["schemes-time.pdf"]);
    let fonts: Vec<_> = fonts.lines().skip(2).collect();
    assert_eq!(fonts.len(), 2);
    assert!(fonts.iter().all(|font| font.contains("TrueType") && font.contains("yes yes yes")));
}
