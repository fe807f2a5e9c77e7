//! Tells a user which resources a core lacks on a part.

use pqcha_results::route::Resource;
use pqcha_results::whole;

use super::part::Part;
use crate::error::ToolError;

/// Fails if `core` needs more of any resource than `part` has.
pub(super) fn check(
    core: &str,
    part: Part,
    utilisation: &[Resource],
    port_registers: u64,
) -> Result<(), ToolError> {
    let mut lines = Vec::new();
    for resource in utilisation {
        let used = resource.used.value;
        let available = resource.available as f64;
        if used <= available {
            continue;
        }
        let mut line = format!(
            "it needs {} {}, and the part has {}: {} too many",
            whole(used),
            resource.resource,
            whole(available),
            whole(used - available)
        );
        if resource.resource == Resource::FF {
            line += &format!(" ({} hold its ports)", whole(port_registers as f64));
        }
        lines.push(line);
    }
    if lines.is_empty() {
        return Ok(());
    }
    lines.push(match part.largest() {
        Some(largest) => format!("the largest part is {largest}"),
        None => "no ECP5 is larger".into(),
    });
    Err(ToolError::TooLarge(format!("{core} does not fit an {part}:\n  {}", lines.join("\n  "))))
}
