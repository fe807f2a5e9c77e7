//! `pqcha trace`.

use serde_json::Value;

use crate::json::{array, string};
use crate::sandbox::Sandbox;

/// The modulus of ML-KEM.
const Q: u64 = 3329;

fn numbers(value: &Value) -> Vec<u64> {
    value.as_array().unwrap().iter().map(|number| number.as_u64().unwrap()).collect()
}

#[test]
fn the_values_of_a_record_fit_its_published_key_and_each_other() {
    let trace = Sandbox::new().run("trace --scheme ml-kem-768").exits(0).json();
    let ops: Vec<_> = array(&trace["calls"]).iter().map(|call| string(&call["op"])).collect();
    assert_eq!(ops, ["keygen", "encaps", "decaps"]);
    let keygen = &trace["calls"][0]["values"];
    // The published key of record 0 starts A8 E6 51, which is two coefficients of 12 bits.
    assert_eq!(numbers(&keygen["t_hat"][0])[..2], [0x6A8, 0x51E]);
    assert!(string(&keygen["pk"]).ends_with(string(&keygen["rho"])));
    assert_eq!(array(&keygen["A_hat"]).len(), 9);
    assert!(numbers(&keygen["s"][2]).iter().all(|&s| s <= 2 || s >= Q - 2));
    // The NTT's first coefficient is the sum of the even ones times powers of 17 (FIPS 203, 4.3).
    let even_coefficients = numbers(&keygen["s"][1]).into_iter().step_by(2);
    let at_17 = even_coefficients.rev().fold(0, |sum, coefficient| (17 * sum + coefficient) % Q);
    assert_eq!(keygen["s_hat"][1][0], at_17);
    assert!(string(&trace["calls"][2]["values"]["ss"]).starts_with("ac865f83"));
}

#[test]
fn hex_has_one_word_a_line_and_a_file_for_each_value() {
    let sandbox = Sandbox::new();
    sandbox.write("file.rsp", sandbox.generate("dilithium2 --count 3"));
    let json = sandbox.run("trace file.rsp --record 2 --op sign").exits(0).json();
    sandbox.run("trace file.rsp --record 2 --format hex -o mem").exits(0);
    let file = sandbox.read("mem/sign_attempt1_y.hex");
    let (comment, words) = file.split_once('\n').unwrap();
    assert_eq!(
        comment,
        "// pqcha trace: dilithium2 record 2, sign attempt1_y: 1024 words of 23 bits"
    );
    let expected = array(&json["calls"][0]["values"]["attempt1_y"]).iter().flat_map(numbers);
    assert_eq!(words, expected.map(|word| format!("{word:06x}\n")).collect::<String>());
    let printed =
        sandbox.run("trace file.rsp --record 2 --op sign --value attempt1_y --format hex").exits(0);
    assert_eq!(printed.out, file);

    sandbox.write("mem/mine.hex", "00");
    sandbox.run("trace file.rsp --op keygen --format hex -o mem").exits(0);
    assert!(!sandbox.path("mem/sign_attempt1_y.hex").exists());
    assert!(sandbox.path("mem/mine.hex").exists());
}

#[test]
fn a_check_can_be_traced_by_its_number() {
    let trace = Sandbox::new().run("trace --scheme ml-kem-512 --check 1 --value d").exits(0).json();
    assert_eq!(trace["calls"][0]["values"]["d"], "ff".repeat(32));
}

#[test]
fn what_is_not_there_exits_2() {
    let sandbox = Sandbox::new();
    sandbox.run("trace").exits(2);
    sandbox.run("trace nowhere.rsp").exits(2).says("nowhere.rsp: cannot be read");
    sandbox.run("trace --scheme kyber512 --record 100").exits(2).says("there is no record 100");
    sandbox
        .run("trace --scheme kyber512 --value tau")
        .exits(2)
        .says("\"tau\" is not one of coins, d, z, rho");
    sandbox.write("file.rsp", sandbox.generate("kyber512 --count 1"));
    sandbox.run("trace file.rsp -o file.rsp").exits(2).says("is an input of this run");
}
