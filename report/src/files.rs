//! Writes each exhibit as files, and a two-column LaTeX article that includes them all.

use pqcha_results::{LatexCaption, latex_prose};
use pqcha_system::FileError;

use crate::exhibit::{Content, Exhibit, source_labels};
use crate::section::Section;

const ARTICLE_NAME: &str = "pqcha-report.tex";

/// The start of the article. Its columns are 84 mm wide, as the plots are.
const PREAMBLE: &str = r"% Every plot and table of this folder. Run `pdflatex pqcha-report` here, and copy what your paper needs.
\documentclass[twocolumn]{article}
\usepackage[textwidth=176mm, textheight=235mm, columnsep=8mm]{geometry}
\usepackage{booktabs,flafter,graphicx}
\setlength{\belowcaptionskip}{4pt}
\extrafloats{200}
\renewcommand{\topfraction}{0.95}
\renewcommand{\dbltopfraction}{0.95}
\renewcommand{\textfraction}{0.05}
\sloppy
\raggedbottom
\begin{document}
";

/// LaTeX holds back only so many floats, so a page is cleared after this many exhibits.
const EXHIBITS_BEFORE_CLEARING: usize = 16;

/// A page is also cleared between two sections if so many may be waiting, so that they stay near their text.
const EXHIBITS_BEFORE_NEXT_SECTION: usize = 8;

/// The files of `--files`, while they are gathered.
pub(crate) struct Folder {
    files: Vec<(String, Vec<u8>)>,
    article: String,
    exhibits_since_clearing: usize,
}

impl Folder {
    pub fn new() -> Self {
        Self { files: Vec::new(), article: PREAMBLE.into(), exhibits_since_clearing: 0 }
    }

    pub fn add_section(&mut self, section: &Section) -> Result<(), FileError> {
        self.article += &format!("\n\\section*{{{}}}\n", latex_prose(&section.title));
        for answer in &section.answers {
            self.article += &format!("{}\n\n", latex_prose(answer));
        }
        self.article += "{\\footnotesize\\raggedright\\medskip\n";
        for (topic, fact) in &section.facts {
            self.article += &format!("\\textbf{{{topic}:}} {}\\par\n", latex_prose(fact));
        }
        self.article += "}\n";
        section.exhibits().try_for_each(|exhibit| self.add_exhibit(exhibit))?;
        if self.exhibits_since_clearing >= EXHIBITS_BEFORE_NEXT_SECTION {
            self.clear_page();
        }
        Ok(())
    }

    pub fn add_exhibit(&mut self, exhibit: &Exhibit) -> Result<(), FileError> {
        let Exhibit { name, caption, content } = exhibit;
        match content {
            Content::Plot(chart) => {
                let pdf = chart.to_pdf().map_err(|error| {
                    FileError::new(format!("{name}.pdf"), format!("cannot embed the font: {error}"))
                })?;
                let words = latex_prose(&format!("{}. {caption}", chart.frame().title));
                for page in 1..=pdf.pages {
                    self.article += &figure(name, page, &words);
                }
                self.add_file(name, "svg", chart.to_svg());
                self.add_file(name, "pdf", pdf.bytes);
            }
            Content::Table { title, table, sources } => {
                let mut title = format!("{title}.");
                if !sources.is_empty() {
                    title += &format!(" Source: {}.", source_labels(sources));
                }
                let words =
                    LatexCaption { label: &format!("tab:{name}"), title: &title, note: caption };
                self.article += &format!("\\input{{./{name}.tex}}\n");
                self.add_file(name, "csv", table.to_csv());
                self.add_file(name, "md", table.to_markdown());
                self.add_file(name, "tex", table.to_latex(words));
            }
        }
        self.exhibits_since_clearing += 1;
        if self.exhibits_since_clearing == EXHIBITS_BEFORE_CLEARING {
            self.clear_page();
        }
        Ok(())
    }

    /// Lists the name and the content of each file.
    pub fn finish(mut self) -> Vec<(String, Vec<u8>)> {
        self.article += "\\end{document}\n";
        self.files.push((ARTICLE_NAME.into(), self.article.into_bytes()));
        self.files
    }

    fn add_file(&mut self, name: &str, ending: &str, content: impl Into<Vec<u8>>) {
        self.files.push((format!("{name}.{ending}"), content.into()));
    }

    fn clear_page(&mut self) {
        self.article += "\\clearpage\n";
        self.exhibits_since_clearing = 0;
    }
}

/// Writes the float for one page of a plot. `caption` is LaTeX already.
fn figure(name: &str, page: usize, caption: &str) -> String {
    let (label, continued) = match page {
        1 => (name.to_owned(), ""),
        _ => (format!("{name}-part-{page}"), " (Continued.)"),
    };
    format!(
        "\\begin{{figure}}[tbp]\n\\centering\n\
         \\includegraphics[page={page}, width=\\linewidth, height=0.8\\textheight, keepaspectratio]\
         {{{name}.pdf}}\n\\caption{{{caption}{continued}}}\n\\label{{fig:{label}}}\n\\end{{figure}}\n"
    )
}
