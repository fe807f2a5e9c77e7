//! The one rule by which an output replaces a file, and the modes of files with secrets.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::sandbox::{Ran, Sandbox};

const BENCH: &str = "bench --scheme ml-kem-512 --op encaps --samples 1";

/// Returns a sandbox with keys, a message, two vector files, two results and two Verilog cores.
fn with_inputs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("keygen ml-kem-1024 --pk kem.pk --sk kem.sk").exits(0);
    sandbox.run("encaps ml-kem-1024 --pk kem.pk --ct kem.ct").exits(0);
    sandbox.run("keygen ml-dsa-44 --pk dsa.pk --sk dsa.sk").exits(0);
    sandbox.write("message", "to be signed");
    for (name, count) in [("one", 1), ("two", 2)] {
        sandbox.write(
            &format!("{name}.rsp"),
            sandbox.generate(&format!("ml-kem-512 --count {count}")),
        );
        let result = sandbox.run(&format!("kat {name}.rsp --vectors-only --json")).exits(0);
        sandbox.write(&format!("{name}.json"), result.out);
    }
    sandbox.write("core/top.v", "module top(input s_axi_awvalid); endmodule");
    sandbox.write("other/next.v", "module next(input s_axi_awvalid); endmodule");
    sandbox
}

/// An output file, and two commands that write it.
struct Writer {
    file: &'static str,
    command: &'static str,
    /// A command that writes another content, if there is one, and otherwise the same command.
    other_command: &'static str,
}

const WRITERS: [Writer; 12] = [
    Writer {
        file: "out.xml",
        command: "kat one.rsp --vectors-only --junit out.xml",
        other_command: "kat two.rsp --vectors-only --junit out.xml",
    },
    Writer {
        file: "out.rsp",
        command: "kat one.rsp --vectors-only -o out.rsp",
        other_command: "kat two.rsp --vectors-only -o out.rsp",
    },
    Writer {
        file: "made.rsp",
        command: "generate kyber512 --count 1 -o made.rsp",
        other_command: "generate kyber768 --count 1 -o made.rsp",
    },
    Writer {
        file: "t.json",
        command: "trace one.rsp -o t.json",
        other_command: "trace two.rsp --record 1 -o t.json",
    },
    Writer {
        file: "mem/keygen_rho.hex",
        command: "trace one.rsp --format hex -o mem",
        other_command: "trace two.rsp --record 1 --format hex -o mem",
    },
    Writer {
        file: "ct",
        command: "encaps ml-kem-1024 --pk kem.pk --ct ct --format hex",
        other_command: "encaps ml-kem-1024 --pk kem.pk --ct ct",
    },
    Writer {
        file: "ss",
        command: "decaps ml-kem-1024 --sk kem.sk --ct kem.ct --ss ss",
        other_command: "encaps ml-kem-1024 --pk kem.pk --ct - --ss ss",
    },
    Writer {
        file: "sig",
        command: "sign ml-dsa-44 --sk dsa.sk message --signature sig",
        other_command: "sign ml-dsa-44 --sk dsa.sk message --signature sig --format hex",
    },
    Writer {
        file: "page.html",
        command: "report one.json -o page.html",
        other_command: "report two.json -o page.html",
    },
    Writer {
        file: "tables/kat.md",
        command: "report one.json --files tables",
        other_command: "report two.json --files tables",
    },
    Writer { file: "core.toml", command: "core init core", other_command: "core init other" },
    Writer { file: "ws/jobs/first.toml", command: "export ws", other_command: "export ws" },
];

#[test]
fn no_command_replaces_a_users_file_without_force() {
    let sandbox = with_inputs();
    let bench = format!("{BENCH} -o result.json");
    let mut cases = WRITERS.map(|writer| (writer.file, writer.command)).to_vec();
    cases.push(("new.pk", "keygen ml-kem-512 --pk new.pk --sk -"));
    cases.push(("new.sk", "keygen ml-kem-512 --pk - --sk new.sk"));
    cases.push(("result.json", &bench));
    for (file, command) in cases {
        sandbox.write(file, "a week of work\n");
        let before = sandbox.list();
        sandbox.run(command).exits(2).says(file).says("--force");
        assert_eq!(sandbox.read(file), "a week of work\n");
        assert_eq!(sandbox.list(), before);
        sandbox.run(&format!("{command} --force")).exits(0);
        assert_ne!(sandbox.bytes(file), b"a week of work\n", "{command}");
    }
}

#[test]
fn an_empty_file_and_an_earlier_output_give_way() {
    let sandbox = with_inputs();
    for Writer { file, command, other_command } in WRITERS {
        sandbox.write(file, "");
        sandbox.run(command).exits(0);
        sandbox.run(command).exits(0);
        let earlier = sandbox.bytes(file);
        sandbox.run(other_command).exits(0);
        assert!(!earlier.is_empty(), "{file}");
        assert!((sandbox.bytes(file) != earlier || command == other_command), "{file}");
    }
    for seed in [1, 2] {
        sandbox.run(&format!("{BENCH} --seed {seed} -o result.json")).exits(0);
        assert!(sandbox.read("result.json").contains(&format!("\"seed\": {seed}")));
    }
}

#[test]
fn a_file_that_only_looks_like_an_output_stays() {
    let sandbox = with_inputs();
    sandbox.run("keygen ml-kem-1024 --pk other.pk --sk other.sk").exits(0);
    sandbox.run("keygen ml-kem-1024 --pk other.hex --sk - --format hex").exits(0);
    sandbox.write("seed", &sandbox.bytes("kem.ct")[..32]);
    sandbox.set_mode("seed", 0o600);
    sandbox.write("letter", &"Dear all, ".repeat(200)[..1568]);
    sandbox.write("scan", &sandbox.bytes("dsa.sk")[..2420]);
    let encaps = "encaps ml-kem-1024 --pk kem.pk";
    for (file, command) in [
        // These three have the length of a ciphertext.
        ("other.pk", format!("{encaps} --ct other.pk")),
        ("other.hex", format!("{encaps} --ct other.hex")),
        ("letter", format!("{encaps} --ct letter")),
        ("seed", format!("{encaps} --ct new.ct --ss seed")),
        ("scan", "sign ml-dsa-44 --sk dsa.sk message --signature scan".into()),
        ("other.sk", "keygen ml-kem-1024 --pk new.pk --sk other.sk".into()),
        ("two.rsp", "generate ml-kem-512 --count 1 -o two.rsp".into()),
        ("two.rsp", "kat --vectors-only -o two.rsp one.rsp".into()),
        ("two.rsp", "kat --vectors-only --junit two.rsp one.rsp".into()),
        ("one.json", format!("{BENCH} -o one.json")),
    ] {
        let before = (sandbox.bytes(file), sandbox.list());
        sandbox.run(&command).exits(2).says("--force");
        assert_eq!((sandbox.bytes(file), sandbox.list()), before, "{command}");
    }
}

#[test]
fn an_output_that_was_edited_or_write_protected_stays() {
    let sandbox = with_inputs();
    sandbox.run("report one.json --files tables").exits(0);
    let edited = sandbox.read("tables/kat.md").replace("passed", "PASSED");
    sandbox.write("tables/kat.md", &edited);
    let table = sandbox.read("tables/kat.csv");
    sandbox.run("report two.json --files tables").exits(2).says("nothing was written");
    assert_eq!(sandbox.read("tables/kat.md"), edited);
    assert_eq!(sandbox.read("tables/kat.csv"), table);

    sandbox.set_mode("kem.ct", 0o444);
    sandbox.run("encaps ml-kem-1024 --pk kem.pk --ct kem.ct").exits(2).says("write-protected");
}

#[test]
fn the_same_bytes_are_no_loss_even_without_the_cache() {
    let sandbox = with_inputs();
    sandbox.write("coins", [7; 64]);
    for command in [
        "generate ml-kem-512 --count 1 -o one.rsp",
        "keygen ml-kem-512 --pk same.pk --sk same.sk --coins coins",
        "export ws",
    ] {
        for cache in ["first", "second"] {
            Ran::from(sandbox.command(command).env("XDG_CACHE_HOME", sandbox.path(cache))).exits(0);
        }
    }
}

#[test]
fn nothing_replaces_an_input_even_by_force() {
    let sandbox = with_inputs();
    symlink("one.rsp", sandbox.path("link.rsp")).unwrap();
    fs::hard_link(sandbox.path("one.json"), sandbox.path("twin.html")).unwrap();
    sandbox.write("vectors/a.rsp", sandbox.read("one.rsp"));
    for (file, command) in [
        ("one.rsp", "kat one.rsp -o link.rsp"),
        ("one.rsp", "kat one.rsp --junit one.rsp"),
        ("vectors/a.rsp", "kat vectors --junit vectors/a.rsp"),
        ("one.rsp", "trace one.rsp -o one.rsp"),
        ("kem.pk", "encaps ml-kem-1024 --pk kem.pk --ct kem.pk"),
        ("kem.sk", "decaps ml-kem-1024 --sk kem.sk --ct kem.ct --ss kem.sk"),
        ("message", "sign ml-dsa-44 --sk dsa.sk message --signature message"),
        ("message", "bench --workload hybrid --input message -o message"),
        ("one.json", "report one.json -o twin.html"),
        ("core/top.v", "core init core -o core/top.v"),
    ] {
        let before = sandbox.bytes(file);
        sandbox.run(&format!("{command} --force")).exits(2).says("is an input");
        assert_eq!(sandbox.bytes(file), before, "{command}");
    }
}

#[test]
fn a_trace_removes_the_older_one_but_no_copy_that_was_renamed() {
    let sandbox = with_inputs();
    sandbox.run("trace one.rsp --format hex -o mem").exits(0);
    fs::copy(sandbox.path("mem/keygen_rho.hex"), sandbox.path("mem/golden.hex")).unwrap();
    sandbox.run("trace one.rsp --format hex -o mem --op decaps").exits(0);
    assert!(sandbox.path("mem/golden.hex").exists());
    assert!(!sandbox.path("mem/keygen_rho.hex").exists());
}

#[test]
fn every_file_with_an_unpublished_secret_key_has_mode_0600() {
    let sandbox = with_inputs();
    let generate = format!("generate kyber512 --count 1 --entropy {} -o own.rsp", "5a".repeat(48));
    for (file, command) in [
        ("answers.rsp", "kat one.rsp --vectors-only -o answers.rsp"),
        ("t.json", "trace one.rsp -o t.json"),
        ("mem/keygen_sk.hex", "trace one.rsp --format hex -o mem"),
        ("own.rsp", &generate),
        ("new.sk", "keygen ml-kem-512 --pk new.pk --sk new.sk"),
    ] {
        // The mode of the file that it replaces does not carry over.
        sandbox.write(file, "");
        sandbox.share(file);
        sandbox.run(command).exits(0);
        assert_eq!(sandbox.mode(file), 0o600, "{command}");
    }
}

#[test]
fn a_log_keeps_its_mode_when_a_secret_is_printed_to_it() {
    let sandbox = with_inputs();
    let decaps = |file: File| {
        Ran::from(
            sandbox.command("decaps ml-kem-1024 --sk kem.sk --ct kem.ct --format hex").stdout(file),
        )
        .exits(0)
    };
    for earlier in ["", "an earlier line\n"] {
        sandbox.write("log", earlier);
        sandbox.share("log");
        decaps(File::options().append(true).open(sandbox.path("log")).unwrap()).says("warning");
        assert_eq!(sandbox.mode("log"), 0o644);
        assert_eq!(sandbox.read("log").len(), earlier.len() + 65);
    }
    // As after `> log`, the file is this command's alone.
    decaps(File::create(sandbox.path("log")).unwrap());
    assert_eq!(sandbox.mode("log"), 0o600);
}
