//! How names of functions and PEs are compared.

/// Without what does not count: its case, `-` and `_`.
pub(crate) fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '_'], "")
}
