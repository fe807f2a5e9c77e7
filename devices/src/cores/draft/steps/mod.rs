//! Drafts the channels and the steps of a core that TaPaSCo's registers cannot describe.
//!
//! | Module | Job |
//! |---|---|
//! | `call` | From the ports to the way of each argument, the start and the end |
//! | `function` | Writes these as a NIST call, or as a function of the user's own |

mod call;
mod function;

use call::Call;

use super::exported::Exported;
use super::part::{Part, bare_key, quoted};
use crate::cores::port::Port;
use crate::cores::wiring::FoundChannel;

/// Drafts `channels`, and one function of a core with `ports`. The core goes by `names`, of which the
/// first is its own.
pub(super) fn draft(
    names: &[&str],
    ports: &[Port],
    channels: &[FoundChannel],
    exported: &Exported,
) -> Part {
    let mut lines = Vec::new();
    for channel in channels {
        lines.push(format!("[channel.{}]", bare_key(&channel.name)));
        lines.push(format!("kind = \"{}\"", channel.kind.name));
        lines.push(format!("prefix = {}\n", quoted(&channel.prefix)));
    }
    if let Some(report) = &exported.report {
        lines.push(format!("# The directions are from {report}."));
    }
    let mut part = function::draft(names, Call::of(ports, channels, exported));
    part.lines.splice(0..0, lines);
    part
}
