//! Generates the adapter that makes a TaPaSCo PE of a core which libtapasco cannot drive.
//! `docs/reference/adapter.md` describes it.
//!
//! The adapter takes a manifest's steps in hardware. A kernel with registers of its own is first
//! given the steps of its protocol, so there is only one kind of adapter.
//!
//! | Module | Job |
//! |---|---|
//! | `subject`, `registers` | The core with its channels and steps; the steps of a kernel with registers |
//! | `nets` | The net at each port of the core, and what drives it |
//! | `schedule` | From steps to the lines of the adapter's schedule, and its tables of moves |
//! | `channels` | The logic for each kind of channel |
//! | `library` | The adapter's copy of our RTL library |
//! | `top` | Putting these together into the top module, whose text is in `top.sv.j2` |

mod channels;
mod library;
mod nets;
mod registers;
mod schedule;
mod subject;
mod top;

use subject::Subject;
use top::Top;

use crate::cores::error::BuildError;
use crate::cores::files::CoreFiles;
use crate::cores::manifest::{Design, Manifest};
use crate::cores::verilator::{self, cache};
use crate::cores::wiring::{Wiring, check_for_card};

/// Generates the adapter for the core of `manifest`, and returns the manifest of the two together.
/// The adapter's files lie in the cache.
pub(crate) fn adapted(manifest: &Manifest) -> Result<Manifest, BuildError> {
    manifest.check_suits_a_card()?;
    let core = CoreFiles::find(manifest)?;
    if let Some(gap) = core.gap {
        return Err(gap.into());
    }
    let ports = verilator::ports(manifest, &core.design)?;
    let wiring = Wiring::recognise(&ports, manifest)?;
    check_for_card(manifest, &ports, &wiring)?;
    let top = Top::new(&Subject::new(manifest, &ports, &wiring), &core.design)?;

    let mut files = library::files();
    files.push((format!("{}.sv", top.module), top.verilog()?));
    // They come first, so that no directive of the core's sources reaches them.
    let sources = [cache::store(&cache::open()?, "adapter", &files)?, core.design.files].concat();
    let design = Design { top: top.module, files: sources, ..core.design };
    Ok(manifest.adapted(&design, top.masters)?)
}
