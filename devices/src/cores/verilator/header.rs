//! Reads the ports of the top module from the C++ header that Verilator writes for it.

use crate::cores::wiring::Port;

/// A port, as the header declares it.
pub(super) struct Declaration<'a> {
    /// The member of the C++ class that holds the port's value.
    pub member: &'a str,
    pub port: Port,
}

/// Gives the ports in the order of `header`.
pub(super) fn declarations(header: &str) -> Vec<Declaration<'_>> {
    header.lines().filter_map(declaration).collect()
}

/// Reads a line like `VL_OUT8(&__SYM__interrupt,0,0);`.
fn declaration(line: &str) -> Option<Declaration<'_>> {
    let (direction, rest) = line.trim().strip_prefix("VL_")?.split_once("(&")?;
    let mut arguments = rest.trim_end_matches([')', ';']).split(',');
    let member = arguments.next()?;
    let high = arguments.next()?;
    let low = arguments.next()?;
    let port = Port {
        name: verilog_name(member.trim_start_matches("__SYM__")),
        bits: width(high, low)?,
        is_input: direction.starts_with("IN") && !direction.starts_with("INOUT"),
    };
    Some(Declaration { member, port })
}

/// Counts the bits of the range `[high:low]`, which may ascend or be negative.
pub(super) fn width(high: &str, low: &str) -> Option<u32> {
    let high: i32 = high.parse().ok()?;
    let low: i32 = low.parse().ok()?;
    Some(high.abs_diff(low) + 1)
}

/// Undoes Verilator's escapes: it writes a character that C++ does not allow as `__0` and two hex digits.
pub(super) fn verilog_name(member: &str) -> String {
    let mut pieces = member.split("__0");
    let mut name = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        if let Ok(code) = u8::from_str_radix(digits, 16) {
            name.push(char::from(code));
        }
        name += rest;
    }
    name
}
