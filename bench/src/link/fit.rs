//! Fits the fixed cost of a cold transfer to the paper's start and release times, by least squares.

use pqcha_results::Board;
use pqcha_results::link::{Curve, PerDirection};
use pqcha_results::published::pqc_ha::{Caveat, TIMES};
use pqcha_results::units::NS_PER_US;
use pqcha_runtime::{Op, Scheme};

use super::transfers::Transfers;

/// The bytes of the first message in NIST's files. Another length near it would change nothing.
const MESSAGE_BYTES: usize = 33;

/// The bytes in which PQC-HA's runtime reads a length back from the card.
const LENGTH_BYTES: usize = 8;

/// The transfers of one call in one direction, and the time that the paper gives for them.
#[derive(Clone, Copy)]
pub(super) struct Phase {
    transfers: Transfers,
    ns: f64,
}

/// One row of the paper's table. Its start goes to the card, and its release comes from it.
type PublishedCall = PerDirection<Phase>;

/// Lists the paper's rows for `board`, without those whose phases are lost or in doubt.
pub(super) fn published_calls(board: &Board) -> Vec<PublishedCall> {
    let mut calls = Vec::new();
    for row in TIMES.iter().filter(|row| row.board == board) {
        let Some([start_us, _, release_us]) = row.phases_us else { continue };
        if matches!(row.caveat, Some(Caveat::TotalDiffers(_))) {
            continue;
        }
        let moved = transfers_of(row.scheme, row.op);
        calls.push(PerDirection {
            to_card: Phase { transfers: moved.to_card, ns: NS_PER_US * start_us },
            from_card: Phase { transfers: moved.from_card, ns: NS_PER_US * release_us },
        });
    }
    calls
}

/// Counts the transfers of a call in PQC-HA's runtime, which moves each buffer on its own.
fn transfers_of(scheme: Scheme, op: Op) -> PerDirection<Transfers> {
    let public_key = scheme.public_key_bytes();
    let secret_key = scheme.secret_key_bytes();
    let ciphertext = scheme.output_bytes();
    let signed_message = scheme.output_bytes() + MESSAGE_BYTES;
    let coins = scheme.shape().coin_bytes();
    let shared_secret = scheme.shape().shared_secret_bytes;
    let (inputs, outputs): (&[usize], &[usize]) = match op {
        Op::Encaps => (&[public_key, coins], &[ciphertext, shared_secret]),
        Op::Decaps => (&[ciphertext, secret_key], &[shared_secret]),
        Op::Sign => (&[MESSAGE_BYTES, secret_key], &[signed_message, LENGTH_BYTES]),
        // The paper has no key generation, so this is a verification.
        _ => (&[signed_message, public_key], &[MESSAGE_BYTES, LENGTH_BYTES]),
    };
    let transfers = |buffers: &[usize]| Transfers {
        count: buffers.len() as f64,
        bytes: buffers.iter().sum::<usize>() as f64,
    };
    PerDirection { to_card: transfers(inputs), from_card: transfers(outputs) }
}

/// Fits the nanoseconds of a cold transfer's fixed cost. The bandwidth is held at that of `curves`.
pub(super) fn fixed_costs(
    calls: &[PublishedCall],
    curves: &PerDirection<Curve>,
) -> PerDirection<f64> {
    PerDirection {
        to_card: fixed_cost(calls.iter().map(|call| call.to_card), &curves.to_card),
        from_card: fixed_cost(calls.iter().map(|call| call.from_card), &curves.from_card),
    }
}

/// Fits a line through the origin to the number of transfers and the time that streaming leaves over.
fn fixed_cost(phases: impl Iterator<Item = Phase>, curve: &Curve) -> f64 {
    let mut products = 0.0;
    let mut squares = 0.0;
    for Phase { transfers, ns } in phases {
        products += transfers.count * (ns - transfers.streaming_ns(curve));
        squares += transfers.count * transfers.count;
    }
    (products / squares).round()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::{Temperature, built_in, transfers_ns};

    /// Returns the mean relative error of start plus release on `board`, which has so many `rows`.
    /// Each row is predicted from the other rows of the board `fitted_to`.
    fn mean_error(board: &Board, fitted_to: &Board, rows: usize) -> f64 {
        let calls = published_calls(board);
        assert_eq!(calls.len(), rows);
        let mut link = built_in(board);
        let mut sum = 0.0;
        for (index, call) in calls.iter().enumerate() {
            let mut others = published_calls(fitted_to);
            if index < others.len() {
                others.remove(index);
            }
            link.cold_fixed_ns.value = fixed_costs(&others, &link.transfer_ns.value);
            let moved = PerDirection {
                to_card: call.to_card.transfers,
                from_card: call.from_card.transfers,
            };
            let predicted = transfers_ns(&link, moved, Temperature::Cold);
            let published = call.to_card.ns + call.from_card.ns;
            sum += (predicted / published - 1.0).abs();
        }
        sum / rows as f64
    }

    #[test]
    fn fitted_without_a_pe_the_model_gives_its_overhead_within_a_fifth() {
        let errors = [
            mean_error(&Board::VC709, &Board::VC709, 12),
            mean_error(&Board::AU280, &Board::AU280, 10),
        ];
        println!("mean errors on the VC709 and the U280: {errors:.3?}");
        assert!(errors.iter().all(|&error| error <= 0.2), "{errors:?}");
    }

    #[test]
    fn fitted_to_the_other_card_it_does_not() {
        assert!(mean_error(&Board::VC709, &Board::AU280, 12) > 0.2);
    }
}
