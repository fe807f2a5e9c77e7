//! What the readers of CAVP's files share.

/// Those keys that `known` knows, of the lines in `start`.
pub(super) fn keys(start: &[u8], known: fn(&str) -> Option<&'static str>) -> Vec<&'static str> {
    let start = String::from_utf8_lossy(start);
    start.lines().filter_map(|line| known(line.split_once('=')?.0.trim())).collect()
}

/// The two sides of a line `[name = bits]`.
pub(super) fn setting(line: &str) -> Option<(&str, &str)> {
    let (name, bits) = line.trim().strip_prefix('[')?.strip_suffix(']')?.split_once('=')?;
    Some((name.trim(), bits.trim()))
}
