//! Published hardware for security level 3, to mark beside a sweep.

use pqcha_runtime::Op::{Decaps, Encaps, Keygen, Sign, Verify};
use pqcha_runtime::{Op, Scheme};

use crate::{Figure, PartialArea};

/// A published design, making one call.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PublishedDesign {
    /// The authors or the paper.
    pub design: &'static str,
    /// The cycles of the call.
    pub cycles: f64,
    /// The design's clock.
    pub mhz: f64,
    /// The design's LUTs, DSP slices and block RAM.
    pub area: PartialArea,
}

impl PublishedDesign {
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
    area: PartialArea,
}

/// Makes an area from the three counts that all these papers give.
const fn area(lut: f64, dsp: f64, bram36: f64) -> PartialArea {
    PartialArea {
        lut: Some(Figure::published(lut)),
        ff: None,
        dsp: Some(Figure::published(dsp)),
        bram36: Some(Figure::published(bram36)),
        uram: None,
    }
}

const KYBER_768: &[Scheme] = &[Scheme::Kyber768, Scheme::MlKem768];
const DILITHIUM_3: &[Scheme] = &[Scheme::Dilithium3, Scheme::MlDsa65];

/// The cycles of signing are means. PQC-HA's cycles are its wait times its clock, on the U280.
#[rustfmt::skip]
const TABLE: &[Row] = &[
    Row { design: "PQC-HA", schemes: KYBER_768,
          cycles: &[(Encaps, 209e3)],
          mhz: 450.0, area: area(57_164.0, 137.0, 27.0) },
    Row { design: "PQC-HA", schemes: KYBER_768,
          cycles: &[(Decaps, 323e3)],
          mhz: 450.0, area: area(37_307.0, 193.0, 25.0) },
    Row { design: "Carril et al., TRETS 2024", schemes: KYBER_768,
          cycles: &[(Encaps, 3300.0)],
          mhz: 300.0, area: area(52_250.0, 121.0, 24.0) },
    Row { design: "Xing and Li, TCHES 2021", schemes: KYBER_768,
          cycles: &[(Keygen, 6316.0), (Encaps, 7925.0), (Decaps, 10_049.0)],
          mhz: 161.0, area: area(7412.0, 2.0, 3.0) },
    Row { design: "ePrint 2026/1008", schemes: KYBER_768,
          cycles: &[(Keygen, 3500.0), (Encaps, 4300.0), (Decaps, 5100.0)],
          mhz: 161.0, area: area(22_125.0, 4.0, 29.0) },
    Row { design: "Beckwith et al., ePrint 2021/1451", schemes: DILITHIUM_3,
          cycles: &[(Keygen, 8291.0), (Sign, 49_437.0), (Verify, 9724.0)],
          mhz: 116.0, area: area(53_187.0, 16.0, 29.0) },
    Row { design: "Zhao et al., TCHES 2022", schemes: DILITHIUM_3,
          cycles: &[(Keygen, 5851.0), (Sign, 44_706.0), (Verify, 6181.0)],
          mhz: 96.9, area: area(29_998.0, 10.0, 11.0) },
];

/// Finds the designs that make the call which a result names by `scheme` and `op`.
pub fn beside(scheme: &str, op: &str) -> Vec<PublishedDesign> {
    let Ok(scheme) = scheme.parse::<Scheme>() else { return Vec::new() };
    let mut designs = Vec::new();
    for row in TABLE.iter().filter(|row| row.schemes.contains(&scheme)) {
        let Row { design, mhz, area, .. } = *row;
        if let Some(&(_, cycles)) = row.cycles.iter().find(|(made, _)| made.name() == op) {
            designs.push(PublishedDesign { design, cycles, mhz, area });
        }
    }
    designs
}
