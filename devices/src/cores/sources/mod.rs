//! Reads sources as text, where Verilator is not at hand or is not needed. It goes by words, and is
//! no parser. Of the other modules it uses only the tokens of `declared`.
//!
//! | Module | Job |
//! |---|---|
//! | `search` | Finding the files below a folder |
//! | `comments` | Removing comments and strings |
//! | `number` | The value of a number |
//! | `strings` | Finding and replacing the strings that name files |
//! | `source` | What one file declares and uses, and the order in which files are compiled |
//! | `vhdl` | The same for a file of VHDL |
//! | `parameters`, `ports` | The parameters and the ports that a module declares |

mod comments;
mod number;
mod parameters;
mod ports;
mod search;
mod source;
mod strings;
mod vhdl;

pub(super) use comments::without_comments;
pub(super) use number::VerilogNumber;
pub(super) use parameters::declared_parameters;
pub(super) use ports::listed_ports;
pub(super) use search::{VERILOG_ENDINGS, VHDL_ENDINGS, files_below, is_vhdl};
pub(crate) use source::read_text;
pub(super) use source::{Source, in_compile_order, read_decoded};
pub(super) use strings::{includes_by_macro, quoted_strings, replace_strings};
pub(super) use vhdl::without_vhdl_comments;
