//! Published hardware for security level 3, to mark beside a sweep.

use pqcha_runtime::{Family, Op, Scheme};

pub(crate) struct Record {
    pub design: &'static str,
    pub lut: f64,
    pub dsp: f64,
    pub bram36: f64,
    pub mhz: f64,
    pub cycles: f64,
}

/// A design, its calls with their cycles, and its MHz, LUTs, DSPs and BRAM36.
type Row = (&'static str, Family, &'static [(Op, f64)], [f64; 4]);

/// The cycles of signing are means. PQC-HA's are its wait times its clock, on the U280.
#[rustfmt::skip]
const TABLE: [Row; 7] = [
    ("PQC-HA", Family::Kem, &[(Op::Encaps, 209e3)], [450.0, 57_164.0, 137.0, 27.0]),
    ("PQC-HA", Family::Kem, &[(Op::Decaps, 323e3)], [450.0, 37_307.0, 193.0, 25.0]),
    ("Carril et al., TRETS 2024", Family::Kem, &[(Op::Encaps, 3300.0)], [300.0, 52_250.0, 121.0, 24.0]),
    ("Xing and Li, TCHES 2021", Family::Kem, &[(Op::Keygen, 6316.0), (Op::Encaps, 7925.0), (Op::Decaps, 10_049.0)], [161.0, 7412.0, 2.0, 3.0]),
    ("ePrint 2026/1008", Family::Kem, &[(Op::Keygen, 3500.0), (Op::Encaps, 4300.0), (Op::Decaps, 5100.0)], [161.0, 22_125.0, 4.0, 29.0]),
    ("Beckwith et al., ePrint 2021/1451", Family::Dsa, &[(Op::Keygen, 8291.0), (Op::Sign, 49_437.0), (Op::Verify, 9724.0)], [116.0, 53_187.0, 16.0, 29.0]),
    ("Zhao et al., TCHES 2022", Family::Dsa, &[(Op::Keygen, 5851.0), (Op::Sign, 44_706.0), (Op::Verify, 6181.0)], [96.9, 29_998.0, 10.0, 11.0]),
];

/// Those for the same call, in either revision.
pub(crate) fn beside(scheme: &str, op: &str) -> Vec<Record> {
    let family = scheme.parse().ok().filter(|it: &Scheme| it.level() == 3).map(Scheme::family);
    let record = |(design, _, calls, [mhz, lut, dsp, bram36]): Row| {
        let cycles = calls.iter().find(|call| call.0.name() == op)?.1;
        Some(Record { design, lut, dsp, bram36, mhz, cycles })
    };
    TABLE.into_iter().filter(|row| Some(row.1) == family).filter_map(record).collect()
}

impl Record {
    /// Of one instance, with no link.
    pub fn ops_per_s(&self) -> f64 {
        self.mhz * 1e6 / self.cycles
    }
}
