//! The flows of a sweep. Each plans the tasks of a sweep file, and runs one task at a time.
//!
//! A new flow is a folder here with a type that implements the sweep's `Flow`, a name in the sweep
//! file's `FlowName`, and an arm in `flow_named`. This folder may use all the rest of the crate.
//!
//! | Module | Flow |
//! |---|---|
//! | `open` | Verilator and Yosys for each setting of a core, and the link model for each point |
//! | `tapasco` | HLS, a bitstream for each point, and a test on the card |

mod open;
mod tapasco;

use std::path::Path;

use pqcha_runtime::Cancel;
use pqcha_system::FileError;

use self::open::OpenFlow;
use self::tapasco::TapascoFlow;
use crate::event::Event;
use crate::sweep::file::{FlowName, SweepFile};
use crate::sweep::flow::Flow;
use crate::sweep::task::Task;
use crate::sweep::{Options, Sweep, SweepError, worker};

/// Reads the sweep file at `path`, and gives the sweep the flow that the file names. `tell` hears how
/// the sweep gets on.
pub fn load_sweep<'a>(
    path: &Path,
    options: Options,
    tell: &'a dyn Fn(Event),
) -> Result<Sweep<'a>, FileError> {
    let file = SweepFile::read(path)?;
    let flow = flow_named(file.keys.flow);
    Sweep::new(file, flow, options, tell)
}

/// Does the work of one Slurm job: its task in the job array `array` of the sweep in `folder`. `log`
/// gets the lines for the job's log.
pub fn run_slurm_job(
    folder: &Path,
    array: usize,
    cancel: &Cancel,
    log: &dyn Fn(&str),
) -> Result<(), SweepError> {
    worker::work(folder, array, flow_of_task, cancel, log)
}

fn flow_named(name: FlowName) -> &'static dyn Flow {
    match name {
        FlowName::Tapasco => &TapascoFlow,
        FlowName::Open => &OpenFlow,
    }
}

/// Finds the flow that has planned `task`. If none can read its recipe, the default flow will say why.
fn flow_of_task(task: &Task) -> &'static dyn Flow {
    let mut flows = FlowName::ALL.into_iter().map(flow_named);
    flows.find(|flow| flow.can_read(task)).unwrap_or(flow_named(FlowName::default()))
}
