//! Notices a reset that is active low although its name does not say so.

use super::part::quoted;
use crate::cores::declared::tokens;
use crate::cores::port::Port;
use crate::cores::sources::{Source, without_comments};

/// Writes the key `ports` if the core's one reset has the name of an active high one, and the Verilog
/// tests it mostly for being low.
pub(super) fn line(ports: &[Port], sources: &[Source]) -> Option<String> {
    let mut resets = ports.iter().filter(|port| port.seems_active_high_reset().is_some());
    let (Some(reset), None) = (resets.next(), resets.next()) else { return None };
    if reset.seems_active_high_reset() == Some(false) {
        return None;
    }
    let mut tests_for_low = 0;
    let mut tests_for_high = 0;
    for source in sources.iter().filter(|source| !source.is_vhdl) {
        let code = without_comments(&source.text);
        for window in tokens(&code).windows(4) {
            match *window {
                ["if", "(", "!" | "~", name] if name == reset.name => tests_for_low += 1,
                ["if", "(", name, ")" | "|"] if name == reset.name => tests_for_high += 1,
                _ => {}
            }
        }
    }
    // Code that runs outside an active high reset may test for low too, but less often than that.
    (tests_for_low > 2 * tests_for_high && tests_for_low > 1).then(|| {
        let name = quoted(&reset.name);
        format!(
            "ports = {{ reset = {name}, reset_active = \"low\" }}  # The sources test it for 0."
        )
    })
}
