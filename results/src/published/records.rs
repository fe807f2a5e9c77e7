//! Published hardware for security level 3, to mark beside a sweep.

use pqcha_runtime::Op::{Decaps, Encaps, Keygen, Sign, Verify};
use pqcha_runtime::{Op, Scheme};

/// A published design, making one call.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The authors or the paper.
    pub design: &'static str,
    /// The cycles of the call.
    pub cycles: f64,
    /// The design's clock.
    pub mhz: f64,
    /// The design's look-up tables.
    pub lut: f64,
    /// The design's DSP slices.
    pub dsp: f64,
    /// The design's block RAM, in blocks of 36 Kib.
    pub bram36: f64,
}

impl Record {
    /// Returns the calls that one instance makes in a second, with no link before it.
    pub fn ops_per_s(&self) -> f64 {
        self.mhz * 1e6 / self.cycles
    }
}

struct Row {
    design: &'static str,
    /// The schemes whose sweeps show the design.
    schemes: &'static [Scheme],
    /// The cycles of each call that the design makes.
    cycles: &'static [(Op, f64)],
    mhz: f64,
    lut: f64,
    dsp: f64,
    bram36: f64,
}

const KYBER_768: &[Scheme] = &[Scheme::Kyber768, Scheme::MlKem768];
const DILITHIUM_3: &[Scheme] = &[Scheme::Dilithium3, Scheme::MlDsa65];

/// The cycles of signing are means. PQC-HA's cycles are its wait times its clock, on the U280.
#[rustfmt::skip]
const TABLE: &[Row] = &[
    Row { design: "PQC-HA", schemes: KYBER_768,
          cycles: &[(Encaps, 209e3)],
          mhz: 450.0, lut: 57_164.0, dsp: 137.0, bram36: 27.0 },
    Row { design: "PQC-HA", schemes: KYBER_768,
          cycles: &[(Decaps, 323e3)],
          mhz: 450.0, lut: 37_307.0, dsp: 193.0, bram36: 25.0 },
    Row { design: "Carril et al., TRETS 2024", schemes: KYBER_768,
          cycles: &[(Encaps, 3300.0)],
          mhz: 300.0, lut: 52_250.0, dsp: 121.0, bram36: 24.0 },
    Row { design: "Xing and Li, TCHES 2021", schemes: KYBER_768,
          cycles: &[(Keygen, 6316.0), (Encaps, 7925.0), (Decaps, 10_049.0)],
          mhz: 161.0, lut: 7412.0, dsp: 2.0, bram36: 3.0 },
    Row { design: "ePrint 2026/1008", schemes: KYBER_768,
          cycles: &[(Keygen, 3500.0), (Encaps, 4300.0), (Decaps, 5100.0)],
          mhz: 161.0, lut: 22_125.0, dsp: 4.0, bram36: 29.0 },
    Row { design: "Beckwith et al., ePrint 2021/1451", schemes: DILITHIUM_3,
          cycles: &[(Keygen, 8291.0), (Sign, 49_437.0), (Verify, 9724.0)],
          mhz: 116.0, lut: 53_187.0, dsp: 16.0, bram36: 29.0 },
    Row { design: "Zhao et al., TCHES 2022", schemes: DILITHIUM_3,
          cycles: &[(Keygen, 5851.0), (Sign, 44_706.0), (Verify, 6181.0)],
          mhz: 96.9, lut: 29_998.0, dsp: 10.0, bram36: 11.0 },
];

/// Finds the designs that make the call which a result names by `scheme` and `op`.
pub fn beside(scheme: &str, op: &str) -> Vec<Record> {
    let Ok(scheme) = scheme.parse::<Scheme>() else { return Vec::new() };
    let mut records = Vec::new();
    for row in TABLE.iter().filter(|row| row.schemes.contains(&scheme)) {
        let Row { design, mhz, lut, dsp, bram36, .. } = *row;
        if let Some(&(_, cycles)) = row.cycles.iter().find(|(made, _)| made.name() == op) {
            records.push(Record { design, cycles, mhz, lut, dsp, bram36 });
        }
    }
    records
}
