//! The help and the manual pages. That each example parses is a unit test of the binary.

use crate::sandbox::{Ran, Sandbox};

#[test]
fn the_short_help_leaves_out_what_only_the_long_one_has() {
    let sandbox = Sandbox::new();
    let short = sandbox.run("kat -h").exits(0).says("--preset").says("pqcha kat --core mlkem");
    let long = sandbox.run("kat --help").exits(0).says("Device and cores:").says("Output:");
    for text in ["--bus-error", "May be repeated", "--junit kat.xml"] {
        assert!(long.out.contains(text) && !short.out.contains(text), "{text}");
    }
}

#[test]
fn the_examples_of_single_calls_and_of_vectors_run_one_after_another() {
    let sandbox = Sandbox::new();
    sandbox.write("message", "to be signed");
    sandbox.run("keygen ml-dsa-65 --pk dsa.pk --sk dsa.sk").exits(0);
    for command in ["keygen", "encaps", "decaps", "sign", "verify", "generate", "trace"] {
        let help = sandbox.run(&format!("{command} -h")).out;
        let example = help.lines().find(|line| line.starts_with("    pqcha ")).unwrap();
        sandbox.paste(example).exits(0);
    }
}

#[test]
fn each_public_command_gets_a_page_and_a_users_page_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.run("man .").exits(0);
    let pages = sandbox.list();
    for page in ["pqcha.1", "pqcha-kat.1", "pqcha-core-init.1", "pqcha-man.1"] {
        assert!(pages.contains(&page.to_owned()), "no {page} in {pages:?}");
    }
    assert!(!pages.iter().any(|page| page.contains("worker") || page.contains("help")));

    let page = sandbox.read("pqcha-kat.1");
    sandbox.append("pqcha-kat.1", "of an older release\n");
    sandbox.run("man .").exits(0);
    assert_eq!(sandbox.read("pqcha-kat.1"), page);
    sandbox.write("pqcha-kat.1", ".TH MINE 1\n");
    sandbox.run("man .").exits(2).says("nothing was written");
    sandbox.run("man . --force").exits(0);
    assert_eq!(sandbox.read("pqcha-kat.1"), page);
}

#[test]
#[ignore = "needs man"]
fn real_man_shows_every_page_without_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.run("man .").exits(0);
    let show = |page: &str| Ran::from(sandbox.program("man").args(["--warnings", "-l", page]));
    for page in sandbox.list() {
        assert_eq!(show(&page).exits(0).says("EXAMPLES").says("EXIT STATUS").err, "", "{page}");
    }
    show("pqcha-kat.1").says("--bus-error").says("pqcha kat vectors/ --strict --junit kat.xml");
}
