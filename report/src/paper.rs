//! Table 1 of Sattel, Spang, Heinz and Koch, "PQC-HA", arXiv 2308.06621.

use pqcha_runtime::builtin_pes;
use pqcha_software::Revision;

/// MHz, LUTs, flip-flops, BRAM36 and DSPs.
pub(crate) type Figures = [f64; 5];

/// A PE, on the VC709 and on the U280.
#[rustfmt::skip]
const TABLE: [(&str, Figures, Figures); 12] = [
    ("kyber2_enc", [265.0, 63_329.0, 68_883.0, 29.5, 143.0], [440.0, 64_900.0, 54_792.0, 26.5, 137.0]),
    ("kyber2_dec", [280.0, 44_488.0, 53_918.0, 27.5, 201.0], [450.0, 45_038.0, 40_858.0, 26.5, 193.0]),
    ("kyber3_enc", [275.0, 55_982.0, 59_783.0, 28.5, 143.0], [450.0, 57_164.0, 48_447.0, 27.0, 137.0]),
    ("kyber3_dec", [274.0, 36_704.0, 43_616.0, 26.5, 201.0], [450.0, 37_307.0, 33_600.0, 25.0, 193.0]),
    ("kyber4_enc", [262.0, 56_166.0, 60_297.0, 28.5, 175.0], [440.0, 57_745.0, 48_585.0, 27.0, 169.0]),
    ("kyber4_dec", [250.0, 37_864.0, 47_445.0, 26.5, 243.0], [430.0, 39_127.0, 35_664.0, 24.5, 285.0]),
    ("dilithium2_sign", [177.0, 81_877.0, 94_875.0, 29.5, 108.0], [320.0, 80_943.0, 77_604.0, 29.0, 108.0]),
    ("dilithium2_verify", [220.0, 64_537.0, 72_207.0, 20.5, 59.0], [300.0, 62_922.0, 56_764.0, 20.0, 59.0]),
    ("dilithium3_sign", [209.0, 82_336.0, 94_028.0, 40.0, 106.0], [365.0, 81_262.0, 75_504.0, 39.0, 106.0]),
    ("dilithium3_verify", [230.0, 64_691.0, 72_448.0, 26.5, 57.0], [300.0, 63_204.0, 56_795.0, 25.5, 57.0]),
    ("dilithium5_sign", [190.0, 86_601.0, 97_852.0, 45.5, 106.0], [310.0, 85_421.0, 79_031.0, 43.0, 106.0]),
    ("dilithium5_verify", [215.0, 64_569.0, 72_445.0, 32.0, 57.0], [300.0, 62_857.0, 56_795.0, 29.5, 57.0]),
];

/// The paper's PE for the same call as our PE `name`, or for the round-3 scheme of its level.
pub(crate) fn beside(platform: &str, name: &str) -> Option<(&'static str, Figures)> {
    let ours = builtin_pes().iter().find(|pe| pe.name == name)?.functions.first()?;
    let call = (Revision::Round3.scheme(ours.scheme?), &ours.name);
    let theirs = builtin_pes()
        .iter()
        .find(|pe| pe.functions.iter().any(|it| (it.scheme, &it.name) == call))?;
    let (name, vc709, au280) = TABLE.into_iter().find(|row| row.0 == theirs.name)?;
    match &*platform.to_lowercase() {
        "vc709" => Some((name, vc709)),
        "au280" => Some((name, au280)),
        _ => None,
    }
}
