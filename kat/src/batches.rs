//! How many records must be in memory to fill the batches that were asked for.

use pqcha_runtime::Calling;

use crate::limits;

/// Without `--pes`, this many batches of a PE are under way together, so that transfers overlap.
const BATCHES_AT_ONCE: usize = 2;

/// The calls of one PE that keep its instances busy with full batches.
pub(crate) fn calls_at_once(calling: Calling) -> usize {
    if !calling.is_pipelined() {
        return 1;
    }
    calling.batch().saturating_mul(calling.instances.map_or(BATCHES_AT_ONCE, usize::from))
}

/// Whether to read another record, with `records` of `bytes` bytes in memory. Batches get the
/// records that they need. Beyond that, a bounded chunk keeps the host's cores busy.
pub(crate) fn has_room(calling: Calling, records: usize, bytes: usize) -> bool {
    let for_all_cores = calling.batch().max(64).saturating_mul(rayon::current_num_threads());
    records < calls_at_once(calling) || (bytes < limits::CHUNK && records < for_all_cores)
}

/// How many of a PE's `waiting` calls are sent now. Those that fill no batch wait for more records,
/// unless they hold up the oldest record, which has to make room for more.
pub(crate) fn sent_now(calling: Calling, waiting: usize, holds_oldest: bool) -> usize {
    match waiting - waiting % calling.batch() {
        0 if holds_oldest => waiting,
        in_full_batches => in_full_batches,
    }
}
