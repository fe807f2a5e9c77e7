//! Turns the result files of pqcha into one HTML page with plots and tables, for `pqcha report`.
//!
//! Programs should read those files themselves. What this crate offers may change with any release.
//!
//! The crate uses only `pqcha-results` and `pqcha-system`. Each module uses only those above it.
//!
//! | Module | What is in it |
//! |---|---|
//! | `chart` | Bar charts and line charts, as SVG |
//! | `section` | What a page is made of: sections, groups and exhibits |
//! | `input` | Reads the result files, and sorts them by kind |
//! | `sections` | The section for each kind of result, and their order on the page |
//! | `page` | The [`Page`], as HTML from the template `page.html` and as single files |

mod chart;
mod input;
mod page;
mod section;
mod sections;

pub use page::Page;
