//! Table 2 of Sattel, Spang, Heinz and Koch, "PQC-HA", arXiv 2308.06621.

use pqcha_runtime::{Op, Scheme};
use pqcha_software::Revision;
use serde::{Deserialize, Serialize};

use crate::{Figure, Source};

pub(crate) const REFERENCE: &str = "PQC-HA (arXiv 2308.06621), Table 2";

/// Card, scheme, operation, MHz, [start, wait, release] and the total in microseconds, and a caveat.
type Row = (&'static str, Scheme, Op, u32, Option<[f64; 3]>, f64, Option<&'static str>);

const DEADLOCK: Option<&str> = Some("Table 1 lists this PE as deadlocking");
const LOST: Option<&str> = Some("its phases cannot be read from the table");
const DOUBTFUL: Option<&str> =
    Some("doubtful: the phases add up to this, but the printed total is 2438.4");

/// Some cells of the printed table are shifted. They are realigned so that the phases add up.
#[rustfmt::skip]
const TABLE: [Row; 24] = [
    ("vc709", Scheme::Kyber512, Op::Encaps, 265, Some([33.9, 625.7, 24.3]), 683.9, None),
    ("vc709", Scheme::Kyber512, Op::Decaps, 280, Some([38.9, 927.2, 17.3]), 983.4, None),
    ("vc709", Scheme::Kyber768, Op::Encaps, 275, Some([39.1, 908.7, 24.0]), 971.8, None),
    ("vc709", Scheme::Kyber768, Op::Decaps, 275, Some([36.8, 1353.1, 14.9]), 1404.8, None),
    ("vc709", Scheme::Kyber1024, Op::Encaps, 262, Some([33.4, 1300.1, 21.8]), 1355.3, None),
    ("vc709", Scheme::Kyber1024, Op::Decaps, 250, Some([40.4, 2036.7, 16.9]), 2094.0, None),
    ("au280", Scheme::Kyber512, Op::Encaps, 440, Some([43.3, 320.9, 42.8]), 407.0, None),
    ("au280", Scheme::Kyber512, Op::Decaps, 450, Some([38.1, 505.2, 19.3]), 562.6, None),
    ("au280", Scheme::Kyber768, Op::Encaps, 450, Some([46.6, 463.6, 46.4]), 556.6, None),
    ("au280", Scheme::Kyber768, Op::Decaps, 450, Some([44.8, 717.2, 20.2]), 782.2, None),
    ("au280", Scheme::Kyber1024, Op::Encaps, 440, Some([47.2, 635.5, 45.3]), 728.0, None),
    ("au280", Scheme::Kyber1024, Op::Decaps, 430, Some([46.8, 1036.9, 20.1]), 1103.8, None),
    ("vc709", Scheme::Dilithium2, Op::Sign, 177, Some([49.8, 29582.4, 43.2]), 29675.4, DEADLOCK),
    ("vc709", Scheme::Dilithium2, Op::Verify, 220, Some([37.3, 2728.6, 29.3]), 2795.2, None),
    ("vc709", Scheme::Dilithium3, Op::Sign, 209, Some([45.7, 25517.6, 38.9]), 25602.2, None),
    ("vc709", Scheme::Dilithium3, Op::Verify, 230, Some([40.7, 3705.5, 27.5]), 3773.7, None),
    ("vc709", Scheme::Dilithium5, Op::Sign, 190, Some([44.9, 33771.6, 42.3]), 33858.8, None),
    ("vc709", Scheme::Dilithium5, Op::Verify, 215, Some([40.4, 5532.2, 27.1]), 5599.7, None),
    ("au280", Scheme::Dilithium2, Op::Sign, 320, Some([56.6, 23444.0, 64.1]), 23564.7, DEADLOCK),
    ("au280", Scheme::Dilithium2, Op::Verify, 300, Some([50.0, 1660.3, 51.0]), 1761.3, None),
    ("au280", Scheme::Dilithium3, Op::Sign, 365, None, 13047.2, LOST),
    ("au280", Scheme::Dilithium3, Op::Verify, 300, Some([52.8, 2384.5, 60.0]), 2497.3, DOUBTFUL),
    ("au280", Scheme::Dilithium5, Op::Sign, 310, Some([57.1, 17644.3, 61.8]), 17763.2, None),
    ("au280", Scheme::Dilithium5, Op::Verify, 300, Some([52.1, 3220.9, 52.4]), 3325.4, None),
];

/// The paper's times for one PE on one card: means of 1,000 calls, each the first of its process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Published {
    /// `vc709` or `au280`.
    pub platform: String,
    /// What the paper ran. For a FIPS set it is the round-3 scheme of the same level.
    pub scheme: String,
    /// The PE's clock.
    pub mhz: u32,
    /// The start phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_ns: Option<Figure>,
    /// The wait for the interrupt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_ns: Option<Figure>,
    /// The release phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release_ns: Option<Figure>,
    /// All three.
    pub total_ns: Figure,
    /// The paper and the table.
    pub reference: String,
    /// A reason to doubt the row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
}

/// One for each card; none for key generation, which the paper leaves out.
pub(crate) fn beside(scheme: Scheme, op: Op) -> Vec<Published> {
    let figure =
        |microseconds: f64| Figure::single((microseconds * 1000.0).round(), Source::Published);
    let rows = TABLE
        .into_iter()
        .filter(|row| Some(row.1) == Revision::Round3.scheme(scheme) && row.2 == op);
    rows.map(|(platform, scheme, _, mhz, phases, total, caveat)| {
        let [start_ns, wait_ns, release_ns] =
            phases.map_or([None; 3], |phases| phases.map(|us| Some(figure(us))));
        let (scheme, total_ns, reference) = (scheme.to_string(), figure(total), REFERENCE.into());
        let (platform, caveat) = (platform.into(), caveat.map(Into::into));
        Published {
            platform,
            scheme,
            mhz,
            start_ns,
            wait_ns,
            release_ns,
            total_ns,
            reference,
            caveat,
        }
    })
    .collect()
}

/// The start, wait and release of one card's rows in microseconds, unless they are lost or in doubt.
pub(crate) fn sound_rows(platform: &str) -> Vec<(Scheme, Op, [f64; 3])> {
    let rows = TABLE.into_iter().filter(|row| row.0 == platform && row.6 != DOUBTFUL);
    rows.filter_map(|row| Some((row.1, row.2, row.4?))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_phases_of_every_row_add_up_to_its_total() {
        for (platform, scheme, op, _, phases, total, _) in TABLE {
            let sum = phases.map_or(total, |phases| phases.iter().sum());
            assert!((sum - total).abs() < 0.25, "{platform} {scheme} {op}");
        }
    }
}
