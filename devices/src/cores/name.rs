//! How names of functions and PEs are compared.

/// Returns the form of `name` that is compared: in lower case, and without `-` and `_`.
pub(crate) fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '_'], "")
}
