//! Keys, seals and locks.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use std::{fs, thread};

use pqcha_runtime::Cancel;
use pqcha_system::cache::{Cache, CacheError, Digest};
use tempfile::TempDir;

fn cache_in(folder: &TempDir) -> Cache {
    Cache::in_folder(folder.path().join("section")).unwrap()
}

#[test]
fn a_digest_is_the_sha_256_of_fips_180() {
    let of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(Digest::of_bytes(b"abc").to_string(), of_abc);
    assert_eq!(Digest::of_bytes(b"abc").abbreviated(12), "ba7816bf8f01");
    assert_eq!(Digest::of_json(&("a", 1)), Digest::of_bytes(br#"["a",1]"#));
}

#[test]
fn an_entry_is_found_again_only_under_its_key() {
    let folder = TempDir::new().unwrap();
    let entry = |version| cache_in(&folder).lock_entry("core", &("source", version)).unwrap();
    entry(1).write_json("luts.json", &32).unwrap();
    assert_eq!(entry(1).read_json("luts.json"), Some(32));
    assert_eq!(entry(2).read_json::<u32>("luts.json"), None);
}

#[test]
fn a_file_that_is_cut_changed_or_unsealed_counts_as_absent() {
    let folder = TempDir::new().unwrap();
    let cache = cache_in(&folder);
    let entry = cache.lock_entry("core", &"key").unwrap();
    let scratch = cache.scratch_folder().unwrap();
    let built = scratch.path().join("built");
    fs::write(&built, "1234").unwrap();
    let path = entry.move_in(&built, "luts.json").unwrap();
    assert_eq!(entry.intact_file("luts.json").as_ref(), Some(&path));

    // Each of these is still valid JSON.
    for damaged in ["12", "1235"] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(entry.intact_file("luts.json"), None);
        assert_eq!(entry.read_json::<u32>("luts.json"), None);
    }

    fs::write(entry.folder().join("netlist.v"), "module").unwrap();
    assert_eq!(entry.read("netlist.v"), None);
    entry.seal("netlist.v").unwrap();
    assert_eq!(entry.read("netlist.v").unwrap(), b"module");
}

#[test]
fn of_many_that_want_one_entry_only_one_makes_it() {
    let folder = TempDir::new().unwrap();
    let builds = AtomicUsize::new(0);
    let want = || {
        let entry = cache_in(&folder).lock_entry("core", &"key").unwrap();
        if entry.read("luts.json").is_none() {
            builds.fetch_add(1, Ordering::Relaxed);
            thread::sleep(Duration::from_millis(100));
            entry.write_json("luts.json", &32).unwrap();
        }
    };
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(want);
        }
    });
    assert_eq!(builds.into_inner(), 1);
}

#[test]
fn the_wait_for_an_entry_can_be_cancelled() {
    let folder = TempDir::new().unwrap();
    let cache = cache_in(&folder);
    let _held = cache.lock_entry("core", &"key").unwrap();
    let cancel = Cancel::default();
    let has_waited = Cell::new(false);
    let on_wait = || {
        has_waited.set(true);
        cancel.cancel();
    };
    let second = cache.lock_entry_with("core", &"key", &cancel, &on_wait);
    assert!(matches!(second, Err(CacheError::Interrupted)) && has_waited.get());
}
