//! Fails when `tapasco-jobs/` differs from what the table of PEs gives.
//!
//! `PQCHA_BLESS=1 cargo test -p pqcha-toolflow --test jobs` rewrites it.
#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::{env, fs};

use pqcha_results::Board;

#[test]
fn every_job_file_is_what_the_table_gives() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tapasco-jobs");
    let files = pqcha_toolflow::ip::job_files(None);
    for (name, text) in &files {
        let path = folder.join(name);
        if env::var_os("PQCHA_BLESS").is_some() {
            pqcha_system::write_whole(&path, text.as_bytes()).unwrap();
        }
        let is_fresh = fs::read_to_string(&path).is_ok_and(|stored| stored == *text);
        assert!(is_fresh, "{name} is stale: PQCHA_BLESS=1 rewrites it");
    }
    for Board { platform, .. } in Board::ALL {
        for entry in fs::read_dir(folder.join(platform)).unwrap() {
            let name = format!("{platform}/{}", entry.unwrap().file_name().display());
            assert!(files.iter().any(|(ours, _)| *ours == name), "{name} is left over");
        }
    }
}
