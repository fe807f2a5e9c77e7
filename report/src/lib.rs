//! Turns the result files of pqcha into one HTML page and into plots and tables for a paper. It is
//! the library behind `pqcha report`.
//!
//! Programs should read those files themselves. What this crate offers may change with any release.
//!
//! The crate uses only `pqcha-results` and `pqcha-system`. Each module uses only those above it.
//!
//! | Module | What is in it |
//! |---|---|
//! | `chart` | Bar charts and line charts, as SVG and PDF |
//! | `compare` | Designs side by side, for `pqcha compare` and for a section of the page |
//! | `exhibit` | One plot or table, with its caption |
//! | `section` | What a page is made of: sections, with their verdicts and their groups of exhibits |
//! | `input` | Reads the result files, and names their designs |
//! | `sections` | The section for each kind of result, those across results, and their order on the page |
//! | `verdicts` | The table with which the page opens |
//! | `files` | Each exhibit as files, and a LaTeX article that includes them |
//! | `page` | The [`Page`], as HTML from the template `page.html` |

mod chart;
mod compare;
mod exhibit;
mod files;
mod input;
mod page;
mod section;
mod sections;
mod verdicts;

pub use compare::compare;
pub use page::Page;
