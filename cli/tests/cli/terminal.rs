//! Colour and progress, on a pseudo-terminal and off it.

use crate::sandbox::{Ran, Sandbox, edited, flipped};

const ESCAPE: char = '\x1b';
const GREEN_OK: &str = "\x1b[32mok\x1b[0m    kyber512";
const RED_FAIL: &str = "\x1b[1m\x1b[31mFAIL\x1b[0m  kyber512";
const KAT: &str = "pqcha kat good.rsp bad.rsp --vectors-only";

fn with_vectors() -> Sandbox {
    let sandbox = Sandbox::new();
    let good = sandbox.generate("kyber512 --count 2");
    sandbox.write("bad.rsp", edited(&good, 1, "ss", |hex| flipped(hex, 0)));
    sandbox.write("good.rsp", good);
    sandbox
}

/// Runs `line` on a pseudo-terminal. All that the terminal gets is in `out`.
fn on_terminal(sandbox: &Sandbox, line: &str) -> Ran {
    let line = format!("stty cols 120 rows 40; {line}");
    Ran::from(sandbox.program("script").args(["--quiet", "--return", "-c", &line, "/dev/null"]))
}

#[test]
fn pass_and_fail_are_in_colour_on_a_terminal_unless_the_user_declines() {
    let sandbox = with_vectors();
    on_terminal(&sandbox, KAT).exits(1).says(GREEN_OK).says(RED_FAIL);
    on_terminal(&sandbox, &format!("NO_COLOR=1 {KAT} --color always")).says(GREEN_OK);
    for line in
        [format!("NO_COLOR=1 {KAT}"), format!("TERM=dumb {KAT}"), format!("{KAT} --color never")]
    {
        let ran = on_terminal(&sandbox, &format!("{line} 2> /dev/null")).says("ok    kyber512");
        assert!(!ran.out.contains(ESCAPE), "{line}: {}", ran.out);
    }
}

#[test]
fn each_stream_gets_colour_only_if_it_is_the_terminal() {
    let sandbox = with_vectors();
    on_terminal(&sandbox, &format!("{KAT} missing.rsp > out"))
        .says("\x1b[31merror:\x1b[0m missing.rsp");
    on_terminal(&sandbox, &format!("{KAT} missing.rsp 2> err")).says(RED_FAIL);
    assert!(
        sandbox.read("out").contains("FAIL  kyber512") && !sandbox.read("out").contains(ESCAPE)
    );
    assert!(sandbox.read("err").starts_with("error: ") && !sandbox.read("err").contains(ESCAPE));
}

#[test]
fn forced_colour_reaches_a_pipe_but_no_json_and_no_report() {
    let sandbox = with_vectors();
    sandbox.paste(&format!("CLICOLOR_FORCE=1 {KAT}")).says(GREEN_OK);
    sandbox.paste("pqcha --color=always kat good.rsp --vectors-only").says(GREEN_OK);
    sandbox.paste("pqcha --color always kat -h").says("\x1b[1m\x1b[4mExamples:");
    let ran = sandbox.paste(&format!("{KAT} --color always --json --junit kat.xml")).exits(1);
    assert_eq!(ran.counts(), [3, 1, 0]);
    for text in [ran.out, sandbox.read("kat.xml")] {
        assert!(!text.contains(ESCAPE) && !text.contains("[0m"), "{text}");
    }
}

#[test]
fn a_users_words_get_no_colour_and_bring_no_escapes() {
    let sandbox = with_vectors();
    sandbox.write("named/FAIL\x1b[35m.rsp", sandbox.read("good.rsp"));
    sandbox.write("named/ok\x1b[35m.rsp", "count = \x1b[35m\nseed = 00\n");
    let ran = on_terminal(&sandbox, "pqcha kat named --vectors-only").exits(2);
    let ran = ran.says("  named/FAIL\\u{1b}[35m.rsp (");
    assert!(!ran.out.contains("\x1b[35m"), "{}", ran.out);
}

#[test]
fn a_run_shows_its_total_or_else_the_time_so_far() {
    let sandbox = with_vectors();
    let official = on_terminal(&sandbox, "pqcha kat --scheme kyber512 --limit 7 --vectors-only");
    official.exits(0).says("]  0%, ").says("official kyber512: 0 of 7");
    on_terminal(&sandbox, "pqcha generate kyber512 --count 3 -o made.rsp").exits(0).says("] 1/3, ");
    let piped = on_terminal(&sandbox, "cat good.rsp | pqcha kat - --vectors-only");
    assert!(!piped.says("so far  -: 0 records").out.contains('%'));
}

#[test]
fn no_progress_mixes_with_vectors_on_the_terminal() {
    let ran = on_terminal(&Sandbox::new(), "pqcha generate kyber512 --count 1").says("count = 0");
    assert!(!ran.out.contains(ESCAPE));
}
