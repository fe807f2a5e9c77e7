//! What Vivado or Vitis has said of a core and its registers. Each kind of file has its own reader.
//!
//! | Module | Reads |
//! |---|---|
//! | `component_xml` | The `component.xml` of any IP |
//! | `kernel_xml` | The `kernel.xml` of an `.xo` |
//! | `comments` | The comments at the head of Vitis's `*_s_axi.v` |

mod comments;
mod component_xml;
mod kernel_xml;

use std::path::Path;

use pqcha_system::FileError;
use roxmltree::{Document, Node};

use crate::cores::manifest::FIRST_FREE_OFFSET;
use crate::cores::sources::{files_below, read_text};

/// What Vitis calls the register with the return value.
const RETURN_VALUE: &str = "ap_return";

/// The width of one word of the control port.
const WORD_BITS: u32 = 32;

/// What Vitis writes before an argument's name where it describes one word of that argument.
const DATA_SIGNAL_OF: &str = "Data signal of ";

/// One argument of a core, or its return value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Register {
    pub name: String,
    /// The offset of the first word in the control port.
    pub offset: u32,
    /// The width of all its words together.
    pub bits: u32,
    /// Whether the argument is a pointer. Of the tools' files, only `kernel.xml` tells that.
    pub is_pointer: Option<bool>,
    /// Whether `kernel.xml` gives the argument a `const` type.
    pub is_const: bool,
}

impl Register {
    /// Tells whether the register holds the return value, and no argument.
    pub fn is_return_value(&self) -> bool {
        self.name == RETURN_VALUE
    }
}

/// All that the tools' files tell of one core.
#[derive(Default)]
pub(super) struct Exported {
    /// The name of the IP or the kernel.
    pub name: Option<String>,
    /// The name of the top module.
    pub top: Option<String>,
    pub registers: Vec<Register>,
    /// The name of the file that `registers` come from.
    pub origin: String,
    /// Whether the core has `ap_continue`.
    pub continues: bool,
}

impl Exported {
    /// Reads the XML files below `folder`. `kernel.xml` knows more, so it is read last.
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let mut exported = Self::default();
        exported.add_xml(folder, component_xml::FILE_NAME, component_xml::read)?;
        exported.add_xml(folder, kernel_xml::FILE_NAME, kernel_xml::read)?;
        Ok(exported)
    }

    /// Has `read` take what it can from the least deep file called `file_name`, if there is one. The
    /// registers that it returns replace those known so far, unless there are none.
    fn add_xml(
        &mut self,
        folder: &Path,
        file_name: &str,
        read: fn(Node, &mut Self) -> Vec<Register>,
    ) -> Result<(), FileError> {
        let found = files_below(folder, &[file_name]);
        let Some(path) = found.iter().min_by_key(|path| path.components().count()) else {
            return Ok(());
        };
        let text = read_text(path)?;
        let document = Document::parse(&text).map_err(|error| {
            let line = error.pos().row;
            FileError::new(path.display(), format!("is no whole XML file: {error}")).at(line.into())
        })?;
        let registers = read(document.root_element(), self);
        if !registers.is_empty() {
            self.registers = registers;
            self.origin = file_name.into();
        }
        Ok(())
    }
}

/// Adds one word of the control port to `registers`. A word with the name of the last register
/// makes that one wider. The words that start the core and handle its interrupt are left out.
fn add_word(registers: &mut Vec<Register>, name: &str, offset: u32, bits: u32) {
    if let Some(last) = registers.last_mut()
        && last.name == name
    {
        last.bits = last.bits.saturating_add(bits);
    } else if offset >= FIRST_FREE_OFFSET {
        let name = name.into();
        registers.push(Register { name, offset, bits, is_pointer: None, is_const: false });
    }
}

/// Reads a number as the tools write it: in decimal, or in hex as in C or Verilog.
fn parse_number(text: &str) -> Option<u32> {
    for prefix in ["0x", "0X", "'h"] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return u32::from_str_radix(digits, 16).ok();
        }
    }
    text.parse().ok()
}
