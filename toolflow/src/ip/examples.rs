//! The example sweep files that come with the job files.

use minijinja::render;
use pqcha_results::published::MOST_QUOTED_CALL;
use pqcha_results::{Board, MOST_MHZ};

use super::pe_names;

/// The name of each example, and its template.
const TEMPLATES: [(&str, &str); 7] = [
    ("first.toml", include_str!("examples/first.toml.j2")),
    ("table1.toml", include_str!("examples/table1.toml.j2")),
    ("mldsa-open.toml", include_str!("examples/mldsa-open.toml.j2")),
    ("mldsa.toml", include_str!("examples/mldsa.toml.j2")),
    ("mlkem-budget.toml", include_str!("examples/mlkem-budget.toml.j2")),
    ("mlkem-open.toml", include_str!("examples/mlkem-open.toml.j2")),
    ("mlkem.toml", include_str!("examples/mlkem.toml.j2")),
];

/// Returns the name and the text of each example. The examples take their kernels from the folder
/// `kernels`, or else from pqcha.
pub(super) fn files(kernels: Option<&str>) -> Vec<(String, String)> {
    let (scheme, op) = MOST_QUOTED_CALL;
    let mut files = Vec::new();
    for (name, template) in TEMPLATES {
        let text = render!(
            template,
            kernels => kernels.map(|folder| format!("{folder:?}")),
            scheme => scheme.name(),
            op => op.name(),
            papers_pes => pe_names::of_paper(),
            vc709 => Board::VC709.platform,
            au280 => Board::AU280.platform,
            modest_mhz => Board::VC709.modest_mhz,
            most_mhz => MOST_MHZ,
        );
        // The template engine drops the last line end.
        files.push((name.into(), text + "\n"));
    }
    files
}
