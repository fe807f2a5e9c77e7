//! The outside tools: which are installed, which work together, and where they work.
//!
//! [`pqcha_system::tool`] starts and ends them all. This folder may use only the crate's error.
//!
//! | Module | Job |
//! |---|---|
//! | `tapasco_home` | What the scripts of the installed TaPaSCo tell about it |
//! | `table` | One constant for each tool. A new tool gets its row here |
//! | `version` | Asking a tool for its version, and reading the answer |
//! | `installed` | The list of tools that `pqcha status` shows |
//! | `compatibility` | Which versions work together |
//! | `log` | Reading a tool's log |
//! | `work_folder` | A folder of the cache in which an HLS compiler or Yosys works |
//! | `command_line` | A call of a tool that can also be printed for a shell |

pub(crate) mod command_line;
pub(crate) mod compatibility;
mod installed;
pub(crate) mod log;
pub(crate) mod table;
pub(crate) mod tapasco_home;
pub(crate) mod version;
pub(crate) mod work_folder;

pub use compatibility::warnings;
pub use installed::{ToolOnPath, find_all};
