//! Tables 1 and 2 of Sattel, Spang, Heinz and Koch, "PQC-HA", arXiv 2308.06621.

use std::fmt;

use Caveat::{Deadlocks, PhasesLost, TotalDiffers};
use pqcha_runtime::Op::{Decaps, Encaps, Sign, Verify};
use pqcha_runtime::Scheme::{Dilithium2, Dilithium3, Dilithium5, Kyber512, Kyber768, Kyber1024};
use pqcha_runtime::{Op, Scheme, builtin_pes};

use crate::{Area, Board};

/// How a result cites [`TIMES`].
pub const TIMES_REFERENCE: &str = "PQC-HA (arXiv 2308.06621), Table 2";

/// Each scheme that the paper ran, and the standard that has come from it. The paper's figures stand
/// beside ours for both.
const SUCCESSORS: [(Scheme, Scheme); 6] = [
    (Kyber512, Scheme::MlKem512),
    (Kyber768, Scheme::MlKem768),
    (Kyber1024, Scheme::MlKem1024),
    (Dilithium2, Scheme::MlDsa44),
    (Dilithium3, Scheme::MlDsa65),
    (Dilithium5, Scheme::MlDsa87),
];

/// Tells whether the paper's figures for `theirs` stand beside ours for `ours`.
pub(super) fn stands_beside(theirs: Scheme, ours: Scheme) -> bool {
    theirs == ours || SUCCESSORS.contains(&(theirs, ours))
}

/// One row of Table 2: the means of 1,000 calls, each the first of its process.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Times {
    /// The board that the PE ran on.
    pub board: &'static Board,
    /// The scheme that the PE implements.
    pub scheme: Scheme,
    /// The operation that the PE implements.
    pub op: Op,
    /// The PE's clock.
    pub mhz: u32,
    /// The microseconds of start, wait and release, where the table shows them.
    pub phases_us: Option<[f64; 3]>,
    /// The microseconds of the whole call.
    pub total_us: f64,
    /// A reason to doubt the row.
    pub caveat: Option<Caveat>,
}

/// A reason to doubt a row of Table 2. It displays as a remark for the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// Table 1 says that the PE deadlocks.
    Deadlocks,
    /// The printed table lacks the phases.
    PhasesLost,
    /// The printed table has this total, which is not the sum of the phases.
    TotalDiffers(&'static str),
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Deadlocks => f.write_str("Table 1 lists this PE as deadlocking"),
            PhasesLost => f.write_str("its phases cannot be read from the table"),
            TotalDiffers(total) => {
                write!(f, "doubtful: the phases add up to this, but the printed total is {total}")
            }
        }
    }
}

const fn times(
    board: &'static Board,
    scheme: Scheme,
    op: Op,
    mhz: u32,
    phases_us: Option<[f64; 3]>,
    total_us: f64,
    caveat: Option<Caveat>,
) -> Times {
    Times { board, scheme, op, mhz, phases_us, total_us, caveat }
}

/// Table 2. Some cells of the printed table are shifted, and are realigned here so that the phases add up.
#[rustfmt::skip]
pub const TIMES: &[Times] = &[
    times(&Board::VC709, Kyber512, Encaps, 265, Some([33.9, 625.7, 24.3]), 683.9, None),
    times(&Board::VC709, Kyber512, Decaps, 280, Some([38.9, 927.2, 17.3]), 983.4, None),
    times(&Board::VC709, Kyber768, Encaps, 275, Some([39.1, 908.7, 24.0]), 971.8, None),
    times(&Board::VC709, Kyber768, Decaps, 275, Some([36.8, 1353.1, 14.9]), 1404.8, None),
    times(&Board::VC709, Kyber1024, Encaps, 262, Some([33.4, 1300.1, 21.8]), 1355.3, None),
    times(&Board::VC709, Kyber1024, Decaps, 250, Some([40.4, 2036.7, 16.9]), 2094.0, None),
    times(&Board::AU280, Kyber512, Encaps, 440, Some([43.3, 320.9, 42.8]), 407.0, None),
    times(&Board::AU280, Kyber512, Decaps, 450, Some([38.1, 505.2, 19.3]), 562.6, None),
    times(&Board::AU280, Kyber768, Encaps, 450, Some([46.6, 463.6, 46.4]), 556.6, None),
    times(&Board::AU280, Kyber768, Decaps, 450, Some([44.8, 717.2, 20.2]), 782.2, None),
    times(&Board::AU280, Kyber1024, Encaps, 440, Some([47.2, 635.5, 45.3]), 728.0, None),
    times(&Board::AU280, Kyber1024, Decaps, 430, Some([46.8, 1036.9, 20.1]), 1103.8, None),
    times(&Board::VC709, Dilithium2, Sign, 177, Some([49.8, 29582.4, 43.2]), 29675.4, Some(Deadlocks)),
    times(&Board::VC709, Dilithium2, Verify, 220, Some([37.3, 2728.6, 29.3]), 2795.2, None),
    times(&Board::VC709, Dilithium3, Sign, 209, Some([45.7, 25517.6, 38.9]), 25602.2, None),
    times(&Board::VC709, Dilithium3, Verify, 230, Some([40.7, 3705.5, 27.5]), 3773.7, None),
    times(&Board::VC709, Dilithium5, Sign, 190, Some([44.9, 33771.6, 42.3]), 33858.8, None),
    times(&Board::VC709, Dilithium5, Verify, 215, Some([40.4, 5532.2, 27.1]), 5599.7, None),
    times(&Board::AU280, Dilithium2, Sign, 320, Some([56.6, 23444.0, 64.1]), 23564.7, Some(Deadlocks)),
    times(&Board::AU280, Dilithium2, Verify, 300, Some([50.0, 1660.3, 51.0]), 1761.3, None),
    times(&Board::AU280, Dilithium3, Sign, 365, None, 13047.2, Some(PhasesLost)),
    times(&Board::AU280, Dilithium3, Verify, 300, Some([52.8, 2384.5, 60.0]), 2497.3, Some(TotalDiffers("2438.4"))),
    times(&Board::AU280, Dilithium5, Sign, 310, Some([57.1, 17644.3, 61.8]), 17763.2, None),
    times(&Board::AU280, Dilithium5, Verify, 300, Some([52.1, 3220.9, 52.4]), 3325.4, None),
];

/// Finds the paper's times for a call, one for each board. The paper has none for key generation.
pub fn times_beside(scheme: Scheme, op: Op) -> impl Iterator<Item = &'static Times> {
    TIMES.iter().filter(move |row| row.op == op && stands_beside(row.scheme, scheme))
}

/// One PE of Table 1, on one board.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Design {
    /// The board that the PE was built for.
    pub board: &'static Board,
    /// The PE's name.
    pub pe: &'static str,
    /// The scheme that the PE implements.
    pub scheme: Scheme,
    /// The operation that the PE implements.
    pub op: Op,
    /// The clock that the PE was built for.
    pub mhz: u32,
    /// The area of the PE alone.
    pub area: Area,
    /// `ok`, or `deadlock` for a PE that hangs.
    pub status: &'static str,
}

const fn design(
    board: &'static Board,
    pe: &'static str,
    scheme: Scheme,
    op: Op,
    mhz: u32,
    counts: [f64; 4],
    status: &'static str,
) -> Design {
    Design { board, pe, scheme, op, mhz, area: Area::published(counts), status }
}

/// Table 1. The four counts are LUTs, flip-flops, BRAM36 and DSPs.
#[rustfmt::skip]
pub const DESIGNS: &[Design] = &[
    design(&Board::VC709, "kyber2_enc", Kyber512, Encaps, 265, [63_329.0, 68_883.0, 29.5, 143.0], "ok"),
    design(&Board::VC709, "kyber2_dec", Kyber512, Decaps, 280, [44_488.0, 53_918.0, 27.5, 201.0], "ok"),
    design(&Board::VC709, "kyber3_enc", Kyber768, Encaps, 275, [55_982.0, 59_783.0, 28.5, 143.0], "ok"),
    design(&Board::VC709, "kyber3_dec", Kyber768, Decaps, 274, [36_704.0, 43_616.0, 26.5, 201.0], "ok"),
    design(&Board::VC709, "kyber4_enc", Kyber1024, Encaps, 262, [56_166.0, 60_297.0, 28.5, 175.0], "ok"),
    design(&Board::VC709, "kyber4_dec", Kyber1024, Decaps, 250, [37_864.0, 47_445.0, 26.5, 243.0], "ok"),
    design(&Board::VC709, "dilithium2_sign", Dilithium2, Sign, 177, [81_877.0, 94_875.0, 29.5, 108.0], "deadlock"),
    design(&Board::VC709, "dilithium2_verify", Dilithium2, Verify, 220, [64_537.0, 72_207.0, 20.5, 59.0], "ok"),
    design(&Board::VC709, "dilithium3_sign", Dilithium3, Sign, 209, [82_336.0, 94_028.0, 40.0, 106.0], "ok"),
    design(&Board::VC709, "dilithium3_verify", Dilithium3, Verify, 230, [64_691.0, 72_448.0, 26.5, 57.0], "ok"),
    design(&Board::VC709, "dilithium5_sign", Dilithium5, Sign, 190, [86_601.0, 97_852.0, 45.5, 106.0], "ok"),
    design(&Board::VC709, "dilithium5_verify", Dilithium5, Verify, 215, [64_569.0, 72_445.0, 32.0, 57.0], "ok"),
    design(&Board::AU280, "kyber2_enc", Kyber512, Encaps, 440, [64_900.0, 54_792.0, 26.5, 137.0], "ok"),
    design(&Board::AU280, "kyber2_dec", Kyber512, Decaps, 450, [45_038.0, 40_858.0, 26.5, 193.0], "ok"),
    design(&Board::AU280, "kyber3_enc", Kyber768, Encaps, 450, [57_164.0, 48_447.0, 27.0, 137.0], "ok"),
    design(&Board::AU280, "kyber3_dec", Kyber768, Decaps, 450, [37_307.0, 33_600.0, 25.0, 193.0], "ok"),
    design(&Board::AU280, "kyber4_enc", Kyber1024, Encaps, 440, [57_745.0, 48_585.0, 27.0, 169.0], "ok"),
    design(&Board::AU280, "kyber4_dec", Kyber1024, Decaps, 430, [39_127.0, 35_664.0, 24.5, 285.0], "ok"),
    design(&Board::AU280, "dilithium2_sign", Dilithium2, Sign, 320, [80_943.0, 77_604.0, 29.0, 108.0], "deadlock"),
    design(&Board::AU280, "dilithium2_verify", Dilithium2, Verify, 300, [62_922.0, 56_764.0, 20.0, 59.0], "ok"),
    design(&Board::AU280, "dilithium3_sign", Dilithium3, Sign, 365, [81_262.0, 75_504.0, 39.0, 106.0], "ok"),
    design(&Board::AU280, "dilithium3_verify", Dilithium3, Verify, 300, [63_204.0, 56_795.0, 25.5, 57.0], "ok"),
    design(&Board::AU280, "dilithium5_sign", Dilithium5, Sign, 310, [85_421.0, 79_031.0, 43.0, 106.0], "ok"),
    design(&Board::AU280, "dilithium5_verify", Dilithium5, Verify, 300, [62_857.0, 56_795.0, 29.5, 57.0], "ok"),
];

/// Finds the paper's PE on `board` that makes the same call as our built-in PE `pe`.
pub fn design_beside(board: &Board, pe: &str) -> Option<&'static Design> {
    let function = builtin_pes().iter().find(|spec| spec.name == pe)?.functions.first()?;
    let scheme = function.scheme?;
    DESIGNS.iter().find(|row| {
        row.board == board && row.op.name() == function.name && stands_beside(row.scheme, scheme)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_phases_of_every_row_add_up_to_its_total() {
        for row in TIMES {
            let sum = row.phases_us.map_or(row.total_us, |phases| phases.iter().sum());
            assert!((sum - row.total_us).abs() < 0.25, "{row:?}");
        }
    }

    #[test]
    fn a_pe_of_ours_finds_the_papers_for_its_call() {
        for row in DESIGNS {
            assert_eq!(design_beside(row.board, row.pe).unwrap().area, row.area);
        }
        let theirs = design_beside(&Board::AU280, "mlkem768_enc").unwrap();
        assert_eq!(theirs.pe, "kyber3_enc");
        assert_eq!(theirs.area.lut.value, 57_164.0);
        assert!(design_beside(&Board::AU280, "mlkem768_keygen").is_none());
    }
}
