//! Published hardware for ML-KEM, ML-DSA and their round-3 forms, to set beside a core or a sweep.

use pqcha_runtime::Op::{Decaps, Encaps, Keygen, Sign, Verify};
use pqcha_runtime::Scheme::{
    Dilithium2, Dilithium3, Dilithium5, Kyber512, Kyber768, Kyber1024, MlDsa44, MlDsa65, MlDsa87,
    MlKem768, MlKem1024,
};
use pqcha_runtime::{Op, Scheme};

use super::pqc_ha::{self, stands_beside};
use crate::{Board, Figure, PartialArea};

/// A published design, making one call.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PublishedDesign {
    /// The authors or the paper.
    pub design: &'static str,
    /// The scheme that the paper ran. It may be the other revision of the one that was asked for.
    pub scheme: Scheme,
    /// The cycles of the call. For signing, they are a mean.
    pub cycles: f64,
    /// The cycles of each call in a stream of them. They are fewer if the design overlaps its calls.
    pub cycles_in_a_batch: f64,
    /// The design's clock, if it is known.
    pub mhz: Option<f64>,
    /// The FPGA family or the card, or nothing if it is not known.
    pub part: &'static str,
    /// The design's area, as far as it is known.
    pub area: PartialArea,
    /// Where the figures were read, if that was not in the design's own paper.
    pub quoted_from: Option<&'static str>,
    /// What to know about the cycles, or nothing.
    pub remark: &'static str,
}

impl PublishedDesign {
    /// Returns the calls that one instance makes in a second, with no link before it.
    pub fn ops_per_s(&self) -> Option<f64> {
        Some(self.mhz? * 1e6 / self.cycles_in_a_batch)
    }

    /// Words the source label, with a warning if the figures are not from the design's own paper.
    pub fn source_label(&self) -> &'static str {
        if self.quoted_from.is_some() { "published, second-hand" } else { "published" }
    }
}

struct Row {
    design: &'static str,
    scheme: Scheme,
    /// The cycles of each call that the design makes.
    cycles: &'static [(Op, f64)],
    /// The cycles in a batch, of a design that makes one call and overlaps it.
    in_a_batch: Option<f64>,
    mhz: Option<f64>,
    part: &'static str,
    area: PartialArea,
    quoted_from: Option<&'static str>,
    remark: &'static str,
}

const fn row(design: &'static str, scheme: Scheme, cycles: &'static [(Op, f64)]) -> Row {
    let area = PartialArea { lut: None, ff: None, dsp: None, bram36: None, uram: None };
    Row {
        design,
        scheme,
        cycles,
        in_a_batch: None,
        mhz: None,
        part: "",
        area,
        quoted_from: None,
        remark: "",
    }
}

impl Row {
    const fn at(self, mhz: f64, part: &'static str) -> Self {
        Self { mhz: Some(mhz), part, ..self }
    }

    const fn area(self, lut: f64, ff: f64, dsp: f64, bram36: f64) -> Self {
        let area = PartialArea {
            lut: Some(Figure::published(lut)),
            ff: Some(Figure::published(ff)),
            dsp: Some(Figure::published(dsp)),
            bram36: Some(Figure::published(bram36)),
            uram: None,
        };
        Self { area, ..self }
    }

    const fn in_a_batch(self, cycles: f64) -> Self {
        Self { in_a_batch: Some(cycles), ..self }
    }

    const fn quoted_from(self, source: &'static str) -> Self {
        Self { quoted_from: Some(source), ..self }
    }

    const fn remark(self, remark: &'static str) -> Self {
        Self { remark, ..self }
    }

    fn making(&self, op: &str) -> Option<PublishedDesign> {
        let Self { design, scheme, mhz, part, area, quoted_from, remark, .. } = *self;
        let &(_, cycles) = self.cycles.iter().find(|(made, _)| made.name() == op)?;
        let cycles_in_a_batch = self.in_a_batch.unwrap_or(cycles);
        Some(PublishedDesign {
            design,
            scheme,
            cycles,
            cycles_in_a_batch,
            mhz,
            part,
            area,
            quoted_from,
            remark,
        })
    }
}

const ARTIX: &str = "Artix-7";
const OTHER_TABLES: &str = "other designs' tables";
const LIGHTHD_TABLE: &str = "LightHD's table";
const FROM_TIME: &str = "time × clock";

const HPKA: &str = "HPKA, IEEE TC 2023";
const DANG: &str = "Dang et al., ePrint 2021/1508";
const HOST: &str = "Zhao et al., HOST 2024";
const NGUYEN: &str = "Nguyen and Nguyen, MWSCAS 2025";
const PALS: &str = "PALS, ICTA 2025";
const PERHAPS_NO_MEAN: &str = "signing may not be a mean";

/// The four counts of an area are LUTs, flip-flops, DSPs and BRAM36.
#[rustfmt::skip]
const TABLE: &[Row] = &[
    row(HPKA, Kyber512, &[(Keygen, 1100.0), (Encaps, 1500.0), (Decaps, 2100.0)])
        .at(208.0, ARTIX).area(16_147.0, 13_868.0, 2.0, 0.0).quoted_from(OTHER_TABLES).remark(FROM_TIME),
    row(DANG, Kyber512, &[(Keygen, 2200.0), (Encaps, 3200.0), (Decaps, 4500.0)])
        .at(220.0, ARTIX).area(9457.0, 8543.0, 4.0, 4.5).quoted_from(OTHER_TABLES).remark(FROM_TIME),

    row("Carril et al., TRETS 2024", MlKem768, &[(Encaps, 7498.0)])
        .at(300.0, "U280").area(52_250.0, 59_354.0, 121.0, 24.0).in_a_batch(3300.0)
        .remark("3,300 in a batch"),
    row("Xing and Li, TCHES 2021", Kyber768, &[(Keygen, 6316.0), (Encaps, 7925.0), (Decaps, 10_049.0)])
        .at(161.0, ARTIX).area(7412.0, 4644.0, 2.0, 3.0),
    row("ePrint 2026/1008", Kyber768, &[(Keygen, 3500.0), (Encaps, 4300.0), (Decaps, 5100.0)])
        .at(161.0, "").area(22_125.0, 12_531.0, 4.0, 29.0),
    row(HPKA, Kyber768, &[(Keygen, 1700.0), (Encaps, 2400.0), (Decaps, 3000.0)])
        .quoted_from(OTHER_TABLES),
    row("Kim et al., TCAS-II 2024", MlKem768, &[(Keygen, 2600.0), (Encaps, 2700.0), (Decaps, 4100.0)])
        .quoted_from(OTHER_TABLES),
    row("Ni et al., TECS 2025", MlKem768, &[(Keygen, 3300.0), (Encaps, 4200.0), (Decaps, 5400.0)])
        .at(270.0, ARTIX).area(10_781.0, 8299.0, 4.0, 0.0).quoted_from(OTHER_TABLES).remark(FROM_TIME),

    row(HPKA, Kyber1024, &[(Keygen, 2700.0), (Encaps, 3400.0), (Decaps, 4100.0)])
        .at(208.0, ARTIX).quoted_from(OTHER_TABLES).remark(FROM_TIME),
    row(DANG, Kyber1024, &[(Keygen, 3600.0), (Encaps, 4800.0), (Decaps, 5800.0)])
        .at(220.0, ARTIX).quoted_from(OTHER_TABLES).remark(FROM_TIME),
    row("Adams Bridge", MlKem1024, &[(Keygen, 6640.0), (Encaps, 7930.0), (Decaps, 11_054.0)])
        .at(600.0, "ASIC"),

    row(PALS, MlDsa44, &[(Keygen, 2600.0), (Sign, 16_200.0), (Verify, 3400.0)]),
    row(HOST, Dilithium2, &[(Sign, 12_800.0)]).quoted_from(OTHER_TABLES),
    row(NGUYEN, Dilithium2, &[(Sign, 12_700.0)]).remark(PERHAPS_NO_MEAN),

    row("Beckwith et al., ePrint 2021/1451", Dilithium3, &[(Keygen, 8291.0), (Sign, 49_437.0), (Verify, 9724.0)])
        .at(116.0, ARTIX).area(53_187.0, 28_318.0, 16.0, 29.0),
    row("Zhao et al., TCHES 2022", Dilithium3, &[(Keygen, 5851.0), (Sign, 44_706.0), (Verify, 6181.0)])
        .at(96.9, ARTIX).area(29_998.0, 10_366.0, 10.0, 11.0).remark("key loaded; no message or output"),
    row("Wang et al., TVLSI 2022", Dilithium3, &[(Keygen, 13_000.0), (Sign, 89_200.0), (Verify, 11_200.0)])
        .at(159.0, "Zynq-7000").area(19_614.0, 8466.0, 10.0, 21.0).quoted_from(LIGHTHD_TABLE),
    row("Wu et al., ACISP 2024", Dilithium3, &[(Keygen, 7800.0), (Sign, 53_600.0), (Verify, 7600.0)])
        .at(109.0, ARTIX).area(23_378.0, 9079.0, 8.0, 20.0).quoted_from("PALS's table"),
    row(HOST, Dilithium3, &[(Keygen, 6500.0), (Sign, 21_400.0), (Verify, 6900.0)])
        .at(119.0, ARTIX).area(30_304.0, 13_559.0, 16.0, 28.0).quoted_from(LIGHTHD_TABLE),
    row(NGUYEN, Dilithium3, &[(Keygen, 9100.0), (Sign, 19_700.0), (Verify, 9700.0)])
        .at(328.0, "Versal").area(55_600.0, 30_400.0, 8.0, 29.0).remark(PERHAPS_NO_MEAN),
    row(PALS, MlDsa65, &[(Keygen, 4100.0), (Sign, 27_000.0), (Verify, 5000.0)])
        .at(103.0, ARTIX).area(33_799.0, 14_033.0, 40.0, 16.0),
    row("LightHD, IEEE TC 2026", Dilithium3, &[(Keygen, 6400.0), (Sign, 68_600.0), (Verify, 8200.0)])
        .at(212.8, ARTIX).area(20_623.0, 13_854.0, 8.0, 12.0),

    row(PALS, MlDsa87, &[(Keygen, 6500.0), (Sign, 32_100.0), (Verify, 7800.0)]),
    row(HOST, Dilithium5, &[(Sign, 27_600.0)]).quoted_from(OTHER_TABLES),
    row(NGUYEN, Dilithium5, &[(Sign, 31_200.0)]).remark(PERHAPS_NO_MEAN),
    row("Truong et al., IEEE Access 2024", MlDsa87, &[(Sign, 29_000.0)])
        .at(300.0, "").quoted_from(OTHER_TABLES).remark(FROM_TIME),
    row("Adams Bridge", MlDsa87, &[(Keygen, 15_154.0), (Sign, 134_473.0), (Verify, 18_252.0)])
        .at(600.0, "ASIC"),
];

/// Finds the designs that make the call which a result names by `scheme` and `op`, in either revision of
/// that scheme.
pub fn beside(scheme: &str, op: &str) -> Vec<PublishedDesign> {
    let Ok(scheme) = scheme.parse::<Scheme>() else { return Vec::new() };
    let is_alike =
        |row: &&Row| stands_beside(row.scheme, scheme) || stands_beside(scheme, row.scheme);
    let others = TABLE.iter().filter(is_alike).filter_map(|row| row.making(op));
    pqc_ha_design(scheme, op).into_iter().chain(others).collect()
}

/// Finds PQC-HA's PE on the U280. The paper has no cycles, so they are its wait times its clock, in whole
/// thousands. A row that is in doubt gives none.
fn pqc_ha_design(scheme: Scheme, op: &str) -> Option<PublishedDesign> {
    let board = &Board::AU280;
    let op = scheme.ops().into_iter().find(|known| known.name() == op)?;
    let times =
        pqc_ha::times_beside(scheme, op).find(|row| row.board == board && row.caveat.is_none())?;
    let [_, wait_us, _] = times.phases_us?;
    let mut designs = pqc_ha::DESIGNS.iter();
    let pe = designs.find(|pe| pe.board == board && pe.scheme == times.scheme && pe.op == op)?;
    let mhz = f64::from(times.mhz);
    let cycles = (wait_us * mhz / 1000.0).round() * 1000.0;
    Some(PublishedDesign {
        design: "PQC-HA",
        scheme: times.scheme,
        cycles,
        cycles_in_a_batch: cycles,
        mhz: Some(mhz),
        part: board.title,
        area: pe.area.into(),
        quoted_from: None,
        remark: "wait × clock",
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cycles_of_pqc_ha_are_its_wait_times_its_clock() {
        // Table 2 has 463.6 us at 450 MHz, and Table 1 has 57,164 LUTs.
        let theirs = beside("ml-kem-768", "encaps")[0];
        assert_eq!((theirs.design, theirs.cycles), ("PQC-HA", 209_000.0));
        assert_eq!(theirs.area.lut, Some(Figure::published(57_164.0)));
        // This PE deadlocks.
        assert!(beside("dilithium2", "sign").iter().all(|theirs| theirs.design != "PQC-HA"));
    }

    #[test]
    fn a_design_that_overlaps_has_the_cycles_of_one_call_and_the_rate_of_a_batch() {
        let designs = beside("ml-kem-768", "encaps");
        let theirs = designs.iter().find(|theirs| theirs.design.starts_with("Carril")).unwrap();
        assert_eq!(theirs.cycles, 7498.0);
        assert_eq!(theirs.ops_per_s(), Some(300e6 / 3300.0));
    }

    #[test]
    fn both_revisions_of_a_level_have_the_same_designs_and_no_other_level_has() {
        assert_eq!(beside("kyber768", "decaps"), beside("ml-kem-768", "decaps"));
        let levels = beside("ml-dsa-87", "sign").into_iter().map(|theirs| theirs.scheme.level());
        assert_eq!(levels.collect::<Vec<_>>(), [5; 6]);
    }
}
