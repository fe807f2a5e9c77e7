//! Files as they get saved, cut and damaged.

use std::sync::LazyLock;

use pqcha_kat::{Kind, Plan, Summary, Verdict, decode_all};
use pqcha_runtime::Scheme;
use pqcha_software::Seeded;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::samples::{
    Maker, acvp_dsa, acvp_kem, botan_dsa, error, explicit_dsa, explicit_kem, generated, run_file,
    value,
};

/// Each has three records.
static TEXTS: LazyLock<[String; 5]> = LazyLock::new(|| {
    let explicit = explicit_kem(&mut Maker::new(Scheme::MlKem512), 3);
    [
        generated(Scheme::Kyber512, 3),
        generated(Scheme::MlDsa44, 3),
        explicit,
        explicit_dsa(3),
        botan_dsa(Scheme::MlDsa44, 3),
    ]
});

static JSONS: LazyLock<[(Value, u64); 3]> =
    LazyLock::new(|| [(acvp_kem(), 6), (acvp_dsa("sigGen"), 4), (acvp_dsa("sigVer"), 4)]);

#[derive(Clone, Debug)]
struct Saving {
    line_end: &'static str,
    encoding: u8,
    mark: bool,
    last_line_end: bool,
}

fn saving() -> impl Strategy<Value = Saving> {
    (select(&["\n", "\r\n", "\r", "\r\r\n"][..]), 0..4u8, any::<[bool; 2]>()).prop_map(
        |(line_end, encoding, [mark, last_line_end])| Saving {
            line_end,
            encoding,
            mark,
            last_line_end,
        },
    )
}

impl Saving {
    fn save(&self, text: &str) -> Vec<u8> {
        let text =
            if self.last_line_end { text } else { text.trim_end() }.replace('\n', self.line_end);
        // UTF-8 may have a byte-order mark, and UTF-16 must.
        let marked = format!("\u{feff}{text}");
        match self.encoding {
            0 if self.mark => marked.into(),
            0 => text.into(),
            1 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            2 => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            // Latin-1 may stand only in comments and in values that are not read.
            _ => text.replace('\u{a0}', " ").chars().map(|c| c as u8).collect(),
        }
    }
}

fn shuffle<T>(items: &mut [T], random: &mut Seeded) {
    (1..items.len()).for_each(|index| items.swap(index, random.below(index + 1)));
}

/// `text` with its fields in another order, case and spacing, among comments and extra fields.
fn retyped(text: &str, seed: u64) -> String {
    let random = &mut Seeded::new(seed, "retyped");
    let mut fields: Vec<_> = text.lines().filter_map(|line| line.split_once(" = ")).collect();
    let per_record = fields.len() / 3;
    let between = ["", "\n", "\n\n# n\u{e4}chster\n"][random.below(3)];
    let mut out = String::new();
    for record in fields.chunks_mut(per_record) {
        // With nothing between the records, only an order that they share tells where each starts.
        shuffle(
            record,
            &mut Seeded::new(
                if between.is_empty() { seed } else { random.below(999) as u64 },
                "order",
            ),
        );
        for (index, (key, value)) in record.iter_mut().enumerate() {
            let [key, value] = [key, value].map(|text| {
                if random.below(2) == 0 { text.to_uppercase() } else { text.to_lowercase() }
            });
            let equals = ["=", " = ", "\t=  ", ": ", "\u{a0}= "][random.below(5)];
            let before = ["", " ", "\t"][random.below(3)];
            let after = ["", "  ", " # a = b", "\nnote = x", "\n// c", "\n"][random.below(6)];
            // After an empty line, a last `count` could as well be the first field of the next record.
            out.truncate(
                out.len()
                    - usize::from(
                        key.eq_ignore_ascii_case("count") && out.ends_with("\n\n") && index > 0,
                    ),
            );
            out += &format!("{before}{key}{equals}{value}{after}\n");
        }
        out += between;
    }
    out
}

/// `value` with its members in another order, among extra ones.
fn reordered(value: &Value, random: &mut Seeded) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| reordered(item, random)).collect(),
        Value::Object(members) => {
            let mut members: Vec<_> = members
                .iter()
                .map(|(key, value)| (key.clone(), reordered(value, random)))
                .collect();
            members.push(("extra".into(), serde_json::json!({"tests": [null, 1.5, "\u{e4}"]})));
            shuffle(&mut members, random);
            members.into_iter().collect()
        }
        Value::String(text) if text.len() > 30 && random.below(2) == 0 => {
            text.to_lowercase().into()
        }
        other => other.clone(),
    }
}

/// All that a run found, apart from names of files and lines.
fn findings(summary: &Summary) -> impl PartialEq + std::fmt::Debug + use<> {
    let suite = |suite: &pqcha_kat::Suite| {
        let failures: Vec<_> = suite
            .failures
            .iter()
            .map(|failure| (failure.record, failure.message.clone()))
            .collect();
        (suite.subject.scheme().unwrap(), suite.format.clone(), suite.records, failures)
    };
    (summary.suites.iter().map(suite).collect::<Vec<_>>(), summary.errors.clone())
}

fn any_file() -> impl Strategy<Value = String> {
    (0..TEXTS.len() + JSONS.len()).prop_map(|i| {
        TEXTS.get(i).cloned().unwrap_or_else(|| format!("{:#}", JSONS[i - TEXTS.len()].0))
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150, max_shrink_iters: 32, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_text_file_gives_the_same_however_it_was_typed_and_saved(which in 0..5usize, seed: u64, saving in saving(), damage: bool) {
        let mut clean = TEXTS[which].clone();
        if damage {
            let pk = value(&clean, 1, if which == 4 { "HashPk" } else { "pk" });
            let [old, new] = [&pk[..], &[&pk[..pk.len() - 1], &[!pk[pk.len() - 1]]].concat()].map(|v| format!("k = {}", hex::encode(v)));
            clean = clean.to_lowercase().replace(&old, &new);
        }
        let summary = run_file(saving.save(&retyped(&clean, seed)));
        prop_assert_eq!(summary.count(Kind::Vectors).passed, 3 - u64::from(damage));
        prop_assert_eq!(findings(&summary), findings(&run_file(clean)));
    }

    #[test]
    fn json_gives_the_same_however_it_was_ordered_and_saved(which in 0..3usize, seed: u64, saving in saving(), pretty: bool) {
        let (clean, tests) = &JSONS[which];
        let json = reordered(clean, &mut Seeded::new(seed, "reordered"));
        let summary = run_file(saving.save(&if pretty { format!("{json:#}\n") } else { format!("{json}\n") }));
        prop_assert_eq!((summary.count(Kind::Vectors).passed, summary.verdict()), (*tests, Verdict::Passed), "{:?}", summary.errors);
    }

    #[test]
    fn a_cut_file_is_refused_unless_the_cut_falls_between_records(text in any_file(), line: Index, from_its_end in 0..80usize) {
        let ends: Vec<_> = text.match_indices('\n').map(|(index, _)| index + 1).collect();
        let (kept, lost) = text.split_at(line.get(&ends).saturating_sub(from_its_end));
        let first_key = text.lines().find_map(|line| line.split_once(" = ")).map(|(key, _)| format!("{key} = "));
        let between = first_key.is_some_and(|key| kept.contains(&key) && (lost.trim().is_empty() || lost.trim_start().starts_with(&key)));
        // A first record that ends in or before its `ctx` is a well-formed record, and a wrong one.
        let lacks_context = text.contains("ctx = ") && kept.contains("\nsm = ") && !kept.contains("\nco");
        match run_file(kept).verdict() {
            Verdict::Failed if lacks_context => {}
            verdict => prop_assert_eq!(verdict, if between { Verdict::Passed } else { Verdict::BadInput }),
        }
    }

    #[test]
    fn damage_gives_records_or_an_error_that_is_safe_to_print(text in any_file(), damage in vec(any::<(Index, Index, u8)>(), 1..4)) {
        let mut bytes = text.into_bytes();
        let structure: Vec<_> = (0..bytes.len()).filter(|&index| !bytes[index].is_ascii_hexdigit()).collect();
        for (near, offset, byte) in damage {
            let index = (near.get(&structure) + offset.index(3)).min(bytes.len() - 1);
            bytes[index] = byte;
        }
        match decode_all(&[&bytes], &Plan::default()) {
            Ok(records) => prop_assert!(records <= 6),
            Err(error) => prop_assert!(!error.to_string().replacen("\n  ", "", 1).chars().any(char::is_control)),
        }
    }
}

#[test]
fn utf_32_and_unmarked_utf_16_are_refused_by_name() {
    let utf_16: Vec<_> = TEXTS[0].encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        error(&run_file(utf_16)),
        "0: cannot be read: it is UTF-16 with no byte-order mark; save it as UTF-8"
    );
    let utf_32: Vec<_> = TEXTS[0].chars().flat_map(|c| u32::from(c).to_be_bytes()).collect();
    assert_eq!(error(&run_file(utf_32)), "0: cannot be read: it is UTF-32; save it as UTF-8");
}

#[test]
fn ambiguous_text_names_the_line_and_the_cause() {
    let text = &TEXTS[0];
    let broken = |old: &str, new: &str| error(&run_file(text.replacen(old, new, 1)));
    assert_eq!(broken("count = 1\n", ""), "0:10: record 1 has no `count`");
    assert_eq!(
        broken("count = 1", "count = one"),
        "0:10: `count` of record 1 is `one`, not a number"
    );
    assert_eq!(
        broken("\nct = ", "\npk = 00\nct = "),
        "0:7: `pk` stands twice in record 0; the first is on line 5"
    );
    assert_eq!(broken("\nss = ", "\nss = O"), "0:8: `ss` of record 0 is not hex: byte 0 has 'O'");
    assert_eq!(
        broken("\npk = ", "\npk = 00"),
        "0:5: `pk` of record 0 has 801 bytes; kyber512 needs 800"
    );
    assert!(
        broken("count = 1", "Cnt = 1\nek = 0\ndk = 0\nc = 0\n\ncount = 1")
            .starts_with("0:14: the record that ends here has no field")
    );
    assert_eq!(
        error(&run_file("Key = 8\nCT = 00\n\nKey = 8\nCT = 01\n")),
        "0:2: these are no records of Kyber, Dilithium, ML-KEM or ML-DSA"
    );
    assert!(
        broken("\nsk = ", "\nsk =\n").ends_with("a value must stand on one line: was it wrapped?")
    );
    assert!(
        error(&run_file(TEXTS[1].replace("mlen = 66", "mlen = 65")))
            .ends_with("`msg` of record 1 has 66 bytes; `mlen` says 65")
    );
    assert!(
        error(&run_file("count = 0\nseed = 00\npk = 00\nsk = 0000\nct = 00\nss = 00\n"))
            .contains("fit none of the 12 schemes")
    );
    assert!(
        error(&run_file(format!("pqcha_format = 2\n{}", TEXTS[2])))
            .ends_with("is 2; this pqcha reads 1")
    );
}

#[test]
fn joined_files_keep_their_own_schemes() {
    let records = |scheme, range: std::ops::Range<usize>| {
        generated(scheme, 4).split_inclusive("\n\n").skip(1).collect::<Vec<_>>()[range].concat()
    };
    for (between, scheme, range) in [
        ("\u{feff}# Kyber512\n\n", Scheme::MlKem512, 3..4),
        ("", Scheme::MlKem512, 1..2),
        ("", Scheme::Kyber768, 3..4),
    ] {
        let summary = run_file(format!("{}{between}{}", TEXTS[0], records(scheme, range)));
        let found: Vec<_> = summary
            .suites
            .iter()
            .map(|suite| (suite.subject.scheme().unwrap(), suite.records.passed))
            .collect();
        assert_eq!(found, [(Scheme::Kyber512, 3), (scheme, 1)]);
    }
}

#[test]
fn extra_fields_and_quotes_do_not_change_the_dialect() {
    let text = TEXTS[0]
        .replace("\nss = ", "\nct_n = 00\nss_n = 00\nss = ")
        .replace(" = ", " = \"")
        .replace('\n', "\"\n");
    assert_eq!(
        findings(&run_file(text.replacen("512\"", "512", 1))),
        findings(&run_file(&TEXTS[0]))
    );
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let long = "0".repeat(17 << 20);
    assert_eq!(
        error(&run_file(format!("count = 0\npk = {long}"))),
        "0:2: the line is longer than the limit of 16777216 bytes"
    );
    assert_eq!(
        error(&run_file(format!("{{\n\"pk\": \"{long}\"}}"))),
        "0:2: a value is longer than the limit of 16777216 bytes"
    );
    assert_eq!(
        error(&run_file("[".repeat(100_000))),
        "0:1: the JSON is nested deeper than the limit of 32"
    );
    assert!(
        error(&run_file("\n".repeat(3 << 20)))
            .ends_with("the record is longer than the limit of 67108864 bytes")
    );
    let message = TEXTS[1].replacen("mlen = 33\nmsg = ", &format!("msg = {}", &long[..8 << 20]), 1);
    assert_eq!(
        error(&run_file(message)),
        "0:5: `msg` of record 0 has 4194337 bytes; the limit is 4194304"
    );
    assert_eq!(
        error(&run_file([0x1F, 0x8B, 8, 0])),
        "0: cannot be read: it is a gzip archive; unpack it first"
    );
}

#[test]
#[ignore = "is for fuzz/run.sh"]
fn write_the_fuzzers_corpus() {
    let request = "count = 0\nseed = ".to_owned() + &"00".repeat(48);
    let requests =
        ["\npk =\nsk =\nct =\nss =\n", "\nmlen = 1\nmsg = 00\npk =\nsk =\nsmlen =\nsm =\n"]
            .map(|rest| request.clone() + rest);
    let jsons = JSONS.iter().flat_map(|(whole, _)| {
        let (prompt, results) = crate::acvp::split(whole);
        [
            format!("{whole:#}"),
            format!("[{{\"acvVersion\": \"1.0\"}}, {prompt}]"),
            format!("{prompt}\x1C{results}"),
        ]
    });
    let utf_16 =
        Saving { line_end: "\r\n", encoding: 1, mark: true, last_line_end: false }.save(&TEXTS[4]);
    let folder = std::path::PathBuf::from(std::env::var_os("PQCHA_CORPUS").unwrap());
    for (index, file) in TEXTS
        .iter()
        .cloned()
        .chain(requests)
        .chain(jsons)
        .map(Vec::from)
        .chain([utf_16])
        .enumerate()
    {
        std::fs::write(folder.join(format!("seed-{index}")), file).unwrap();
    }
}
