//! What `pqcha kat` reads besides a response file: folders, pipes and request files.

use crate::processes::pipe_with;
use crate::sandbox::{Ran, Sandbox};

/// Makes the `.req` file that goes with the `.rsp` file `response`.
fn request(response: &str) -> String {
    let blank = |line: &str| match line.split_once(" = ") {
        Some((key @ ("pk" | "sk" | "ct" | "ss" | "sm" | "smlen"), _)) => format!("{key} =\n"),
        _ => format!("{line}\n"),
    };
    response.lines().skip(2).map(blank).collect()
}

#[test]
fn a_request_is_answered_with_nists_response() {
    let sandbox = Sandbox::new();
    for (scheme, hedged) in
        [("kyber512", ""), ("ml-kem-768", ""), ("dilithium2", ""), ("ml-dsa-44", "--hedged")]
    {
        let response = sandbox.generate(&format!("{scheme} --count 3 {hedged}"));
        let ran = sandbox.kat(request(&response), &format!("--scheme {scheme} {hedged}")).exits(0);
        assert_eq!(ran.out, response);
        assert!(ran.err.contains("records: 3 passed"), "{}", ran.err);
    }
    sandbox.run("kat file.rsp").exits(2).says("does not tell its scheme").says("--scheme");
    sandbox.run("kat file.rsp --scheme ml-dsa-44 --json").exits(0).says("-o writes them");
}

#[test]
fn a_folder_stands_for_the_vector_files_in_it() {
    let sandbox = Sandbox::new();
    let kyber = sandbox.generate("kyber512 --count 2");
    let ml_kem = sandbox.generate("ml-kem-512 --count 3");
    sandbox.write("kats/a.rsp", &kyber);
    sandbox.write("kats/b.req", request(&kyber));
    sandbox.write("kats/deeper/named wrongly.txt", &ml_kem);
    sandbox.write("kats/README.md", "Vectors: see here.\n");
    sandbox.write("kats/.git/broken.rsp", "");
    let ran = sandbox
        .run("kat kats --json")
        .exits(0)
        .says("not vector files: kats/README.md")
        .says("passed over kats/b.req");
    assert_eq!(ran.counts(), [5, 0, 0]);
    // In a folder, --scheme picks files and overrides nothing.
    assert_eq!(
        sandbox.run("kat kats/deeper kats/a.rsp --scheme kyber512 --json").exits(0).counts(),
        [2, 0, 0]
    );
    sandbox.run("kat kats -o kats").exits(2).says("is an input of this run");
    sandbox.run("kat kats --junit kats/a.rsp").exits(2).says("is an input of this run");
    assert_eq!(sandbox.read("kats/a.rsp"), kyber);

    sandbox.run("kat kats -o answers").exits(0);
    assert_eq!(sandbox.read("answers/deeper/named wrongly.txt"), ml_kem);
    let result = std::fs::File::create(sandbox.path("kats/result.json")).unwrap();
    Ran::from(sandbox.command("kat kats --json").stdout(result)).exits(0);

    sandbox.write("cut/b.txt", &kyber[..500]);
    sandbox.run("kat cut --junit cut/b.txt").exits(2).says("is an input of this run");
    sandbox.write("mixed/a.rsp", kyber.clone() + &request(&kyber));
    sandbox.run("kat mixed").exits(2).says("this is a request file");
    sandbox.write("kats/lost.rsp", "");
    sandbox.run("kat kats").exits(2).says("kats/lost.rsp: the file is empty");
    sandbox.write("other/notes.txt", "none");
    sandbox.run("kat other").exits(2).says("other: the folder holds no vector file");
}

#[test]
fn text_and_json_may_come_through_a_pipe() {
    let sandbox = Sandbox::new();
    let seed = "00".repeat(32);
    let prompt = format!(
        r#"{{"testGroups": [{{"tests": [{{"tcId": 1, "seed": "{seed}"}}], "tgId": 1, "parameterSet": "ML-DSA-44"}}]}}"#
    );
    for (input, passed) in [(sandbox.generate("kyber512 --count 30"), 30), (prompt, 1)] {
        let ran = Ran::from(sandbox.command("kat - --vectors-only --json").stdin(pipe_with(input)));
        assert_eq!(ran.exits(0).counts(), [passed, 0, 0]);
    }
}

#[test]
fn an_endless_input_is_refused() {
    Sandbox::new().run("kat /dev/zero").exits(2).says("/dev/zero:1: this is not text");
}
