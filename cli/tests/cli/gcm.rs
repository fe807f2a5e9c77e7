//! AES-256-GCM through `kat` and `generate`.

use crate::sandbox::Sandbox;

/// Test case 14 of McGrew and Viega, "The Galois/Counter Mode of Operation": all inputs are zeros.
const CT: &str = "CT = cea7403d4d606b6e074ec5d3baf39d18\n";
const TAG: &str = "Tag = d0d1c8a799996bf0265b98b5d48ab919\n";
const PT: &str = "PT = 00000000000000000000000000000000\n";

/// Writes a CAVP record with a key and an IV of zeros, no AAD, and then `fields`.
fn record(fields: &[&str]) -> String {
    format!(
        "Count = 0\nKey = {}\nIV = {}\nAAD =\n{}\n",
        "00".repeat(32),
        "00".repeat(12),
        fields.concat()
    )
}

#[test]
fn a_published_case_is_sealed_and_opened_and_its_forgery_refused() {
    let forged = TAG.replace("19", "18");
    let records = [
        &[PT, CT, TAG][..],
        &[CT, TAG, PT],
        &[CT, &forged, "FAIL\n"],
        &[CT, "Tag = d0d1c8a7\n", PT],
    ];
    for device in ["virtual", "software"] {
        let ran =
            Sandbox::new().kat(records.map(record).concat(), &format!("--json --device {device}"));
        assert_eq!(ran.exits(0).counts(), [4, 0, 0]);
    }
}

#[test]
fn a_wrong_record_fails_at_its_field() {
    let forged = TAG.replace("19", "18");
    for (fields, message) in [
        ([PT, CT, &forged], "`Tag` differs at byte 15: expected 18, got 19"),
        ([PT, &CT.replace("a7", "a6"), TAG], "`CT` differs at byte 1: expected A6, got A7"),
        ([CT, &forged, PT], "expected success, got a refused tag"),
        ([CT, TAG, "FAIL\n"], "expected a refused tag, got success"),
    ] {
        Sandbox::new().kat(record(&fields), "").exits(1).says(message);
    }
}

#[test]
fn a_damaged_record_names_its_line_and_other_ciphers_are_skipped() {
    let sandbox = Sandbox::new();
    let good = record(&[CT, TAG, PT]);
    for (text, message) in [
        (
            format!("[Taglen = 120]\n{good}"),
            "file.rsp:7: `tag` of record 0 has 16 bytes; 120 bits are stated",
        ),
        (record(&[CT, TAG]), "file.rsp:1: record 0 has no `pt`"),
        (record(&[CT, TAG, "PT = 00\n"]), "file.rsp:5: `ct` of record 0 has 16 bytes; `pt` has 1"),
        (record(&[CT, TAG, PT, "FAIL\n"]), "file.rsp:7: `pt` of record 0 stands beside `FAIL`"),
    ] {
        sandbox.kat(text, "").exits(2).says(message);
    }
    let aes_128 = good.replacen(&"00".repeat(16), "", 1);
    let stated_short_tag = format!("[Taglen = 16]\n{}", record(&[CT, "Tag = d0d1\n", PT]));
    let text = [aes_128, good, stated_short_tag].concat();
    assert_eq!(sandbox.kat(text, "--json").counts(), [1, 0, 2]);
}

#[test]
fn the_kernels_pass_generated_files_and_every_check_in_each_way_to_call() {
    let sandbox = Sandbox::new();
    let vectors = sandbox.generate("aes-256-gcm --count 30");
    assert_eq!(sandbox.kat(vectors, "--json").exits(0).counts(), [30, 0, 0]);
    sandbox.run("generate aes-256-gcm --hedged").exits(2);
    for transfer in ["packed", "separate"] {
        let functions = "--function aes-256-gcm-seal,aes-256-gcm-open";
        let json = sandbox
            .run(&format!("kat {functions} --random 40 --seed 1 --json --transfer {transfer}"))
            .exits(0)
            .json();
        assert_eq!(json["checks"]["passed"], 2 * 84 + 128 + 8 + 24);
        assert_eq!(json["random"]["passed"], 80);
    }
}
