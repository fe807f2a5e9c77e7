//! The fixed cost of a cold transfer, by least squares from the paper's start and release times.

use pqcha_results::Board;
use pqcha_results::link::{Curve, PerDirection};
use pqcha_results::published::pqc_ha::{Caveat, TIMES, Times};
use pqcha_runtime::Op;

use super::Transfers;

/// The first message of NIST's files. At this size, another length would change nothing.
const MESSAGE_BYTES: usize = 33;

/// One row of the paper's table.
#[derive(Clone, Copy)]
pub(super) struct Call {
    moved: PerDirection<Transfers>,
    /// Its start, and its release.
    ns: PerDirection<f64>,
}

/// The rows of one card, but for those whose phases are lost or in doubt.
pub(super) fn calls(board: &Board) -> Vec<Call> {
    let is_sound = |row: &&Times| !matches!(row.caveat, Some(Caveat::TotalDiffers(_)));
    let rows = TIMES.iter().filter(|row| row.board == board).filter(is_sound);
    rows.filter_map(|&Times { scheme, op, phases_us, .. }| {
        let [start, _, release] = phases_us?;
        let (pk, sk) = (scheme.public_key_bytes(), scheme.secret_key_bytes());
        let (output, m) = (scheme.output_bytes(), MESSAGE_BYTES);
        // PQC-HA's runtime moves each buffer on its own, and a length in 8 bytes.
        let (inputs, outputs): (&[usize], &[usize]) = match op {
            Op::Encaps => (&[pk, 32], &[output, 32]),
            Op::Decaps => (&[output, sk], &[32]),
            Op::Sign => (&[m, sk], &[output + m, 8]),
            _ => (&[output + m, pk], &[m, 8]),
        };
        let [to_card, from_card] = [inputs, outputs].map(|sizes| Transfers {
            count: sizes.len() as f64,
            bytes: sizes.iter().sum::<usize>() as f64,
        });
        let ns = PerDirection { to_card: 1000.0 * start, from_card: 1000.0 * release };
        Some(Call { moved: PerDirection { to_card, from_card }, ns })
    })
    .collect()
}

/// The bandwidth is held at that of `curves`.
pub(super) fn fixed_costs(calls: &[Call], curves: &PerDirection<Curve>) -> PerDirection<f64> {
    let fit = |curve: &Curve, way: fn(&Call) -> (Transfers, f64)| {
        let rows = || calls.iter().map(way);
        let products: f64 = rows().map(|(it, ns)| it.count * (ns - it.streaming(curve))).sum();
        (products / rows().map(|(it, _)| it.count * it.count).sum::<f64>()).round()
    };
    PerDirection {
        to_card: fit(&curves.to_card, |it| (it.moved.to_card, it.ns.to_card)),
        from_card: fit(&curves.from_card, |it| (it.moved.from_card, it.ns.from_card)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::{built_in, transfers_ns};

    /// The mean relative error of start plus release, each predicted from the other rows.
    fn error(board: &Board, fitted_to: &Board, rows: usize) -> f64 {
        let mut link = built_in(board);
        let (all, known) = (calls(board), calls(fitted_to));
        assert_eq!(all.len(), rows);
        let errors = all.iter().enumerate().map(|(index, call)| {
            let others: Vec<_> =
                (0..known.len()).filter(|&at| at != index).map(|at| known[at]).collect();
            link.cold_fixed_ns.value = fixed_costs(&others, &link.transfer_ns.value);
            (transfers_ns(&link, call.moved, true) / (call.ns.to_card + call.ns.from_card) - 1.0)
                .abs()
        });
        errors.sum::<f64>() / rows as f64
    }

    #[test]
    fn fitted_without_a_pe_the_model_gives_its_overhead_within_a_fifth() {
        let errors =
            [error(&Board::VC709, &Board::VC709, 12), error(&Board::AU280, &Board::AU280, 10)];
        println!("mean errors on the VC709 and the U280: {errors:.3?}");
        assert!(errors.iter().all(|&error| error <= 0.2), "{errors:?}");
    }

    #[test]
    fn fitted_to_the_other_card_it_does_not() {
        assert!(error(&Board::VC709, &Board::AU280, 12) > 0.2);
    }
}
