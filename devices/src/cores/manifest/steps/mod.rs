//! The channels and the steps of a core that is no TaPaSCo PE. `docs/reference/steps.md` describes them.
//!
//! To the executor such a core looks like any PE, with buffers in TaPaSCo's registers. A further
//! register tells which function is meant, and that function's steps take the buffers to the core's pins.
//!
//! | Module | Job |
//! |---|---|
//! | `read` | From the manifest's tables to a [`Script`] and its functions |
//! | `interface` | The arguments of a function with steps, and what the host adds to its steps |
//! | `limits` | The lengths that `only_if` admits |
//! | `outputs` | Whether the steps give every output |
//! | `remarks` | What else the steps leave out |
//! | `written` | From one step as it is written to a [`Step`] |
//! | `syntax`, `names` | Reading an expression; what the names in it stand for |
//! | `channel` | The tables `[channel.NAME]` |
//! | `step`, `expression` | A step and an expression, as a simulation takes them |

mod channel;
mod expression;
mod interface;
mod limits;
mod names;
mod outputs;
mod read;
mod remarks;
mod step;
mod syntax;
mod written;

pub(crate) use channel::ChannelSpec;
pub(crate) use expression::{Expression, Operator, PinName, Place, Span};
pub(super) use limits::add_limits;
pub(crate) use names::{NUMBER_BYTES, length_of};
pub(crate) use outputs::targets;
pub(super) use read::{has_steps, read_script};
pub(crate) use step::{Action, Item, Move, PinUse, Program, Script, Step, bytes_of_pin};
