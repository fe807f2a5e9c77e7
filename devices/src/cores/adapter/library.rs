//! The adapter's copy of our RTL library. Its names have a prefix of their own, since the core may
//! use the library too, perhaps in another version.

use crate::cores::built_in;

/// The library's files that an adapter may need, in the order of compilation.
const FILES: [&str; 20] = [
    "pqcha_assert.svh",
    "pqcha_axi.svh",
    "pqcha_axi_pkg.sv",
    "pqcha_pe_pkg.sv",
    "pqcha_move_pkg.sv",
    "pqcha_control_registers.sv",
    "pqcha_burst_splitter.sv",
    "pqcha_burst_reader.sv",
    "pqcha_burst_writer.sv",
    "pqcha_status_writer.sv",
    "pqcha_pe_shell.sv",
    "pqcha_wiper.sv",
    "pqcha_ram.sv",
    "pqcha_fifo.sv",
    "pqcha_bit_queue.sv",
    "pqcha_lane_swapper.sv",
    "pqcha_prefetcher.sv",
    "pqcha_burst_collector.sv",
    "pqcha_putter.sv",
    "pqcha_getter.sv",
];

/// Returns the name and the text of each file of the copy.
pub(super) fn files() -> Vec<(String, String)> {
    let mut files = Vec::new();
    for name in FILES {
        let found = built_in::files().filter(|(path, _)| path.rsplit('/').next() == Some(name));
        files.extend(found.map(|(_, text)| (with_own_prefix(name), with_own_prefix(text))));
    }
    files
}

/// Gives the library's names in `text` the adapter's prefix. The macro with which a user turns the
/// assertions on keeps its name.
pub(super) fn with_own_prefix(text: &str) -> String {
    text.replace("pqcha_", "pqcha_adapter_")
        .replace("PQCHA_", "PQCHA_ADAPTER_")
        .replace("PQCHA_ADAPTER_ASSERTIONS", "PQCHA_ASSERTIONS")
}
