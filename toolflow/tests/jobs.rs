//! Fails when `tapasco-jobs/` differs from what the table of PEs gives.
//!
//! `PQCHA_BLESS=1 cargo test -p pqcha-toolflow --test jobs` rewrites it.
#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::{env, fs};

#[test]
fn every_job_file_is_what_the_table_gives() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tapasco-jobs");
    let files = pqcha_toolflow::jobs::files(None);
    for (name, text) in &files {
        let path = folder.join(name);
        if env::var_os("PQCHA_BLESS").is_some() {
            pqcha_system::write_whole(&path, text.as_bytes()).unwrap();
        }
        let is_fresh = fs::read_to_string(&path).is_ok_and(|there| there == *text);
        assert!(is_fresh, "{name} is stale: PQCHA_BLESS=1 rewrites it");
    }
    for card in ["vc709", "AU280"] {
        for entry in fs::read_dir(folder.join(card)).unwrap() {
            let name = format!("{card}/{}", entry.unwrap().file_name().display());
            assert!(files.iter().any(|(ours, _)| *ours == name), "{name} is left over");
        }
    }
}
