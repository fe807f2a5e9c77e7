//! What Vivado or Vitis has said of a core and its arguments. Each kind of file has its own reader.
//!
//! | Module | Reads |
//! |---|---|
//! | `component_xml` | The `component.xml` of any IP |
//! | `kernel_xml` | The `kernel.xml` of an `.xo` |
//! | `comments` | The comments at the head of Vitis's `*_s_axi.v` |
//! | `csynth` | The report of Vitis HLS, which has the direction of each argument |

mod comments;
mod component_xml;
mod csynth;
mod kernel_xml;

use std::path::{Path, PathBuf};

use pqcha_system::FileError;
use roxmltree::{Document, Node};

use super::argument::Flow;
use crate::cores::manifest::FIRST_FREE_OFFSET;
use crate::cores::sources::{Source, files_below, read_decoded};

/// What Vitis calls the register with the return value.
pub(super) const RETURN_VALUE: &str = "ap_return";

/// The width of one word of the control port.
const WORD_BITS: u32 = 32;

/// What Vitis writes before an argument's name where it describes one word of that argument.
const DATA_SIGNAL_OF: &str = "Data signal of ";

/// The widest register that a table of registers can describe.
const WIDEST_BITS: u32 = 64;

/// The place of one argument, or of the return value, in an AXI4-Lite slave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Register {
    pub name: String,
    /// The offset of the first word in the slave.
    pub offset: u32,
    /// The width of all its words together.
    pub bits: u32,
    pub access: Access,
}

/// What the host does with a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Written,
    /// It can only read it.
    Read,
    /// It is an array, which the host can write and read.
    Memory,
}

impl Register {
    /// Describes a register that the host writes.
    pub fn new(name: &str, offset: u32, bits: u32) -> Self {
        Self { name: name.into(), offset, bits, access: Access::Written }
    }

    /// Tells whether the register holds the return value, and no argument.
    pub fn is_return_value(&self) -> bool {
        self.name == RETURN_VALUE
    }

    /// Tells whether a table of registers can describe it. Any other register needs steps.
    pub fn fits_a_table(&self) -> bool {
        self.is_return_value() || (self.access == Access::Written && self.bits <= WIDEST_BITS)
    }
}

/// One AXI4-Lite slave, as Vitis's comments describe it.
pub(super) struct Slave {
    /// The name of the source with the comments.
    pub file_name: String,
    /// The module's name without its ending. It ends in the name of the bundle.
    pub module: String,
    /// Whether the slave has the start bit.
    pub starts: bool,
    /// Whether it has `ap_continue`.
    pub continues: bool,
    pub registers: Vec<Register>,
}

/// One argument of the C function that a core was made from.
pub(super) struct Declared {
    pub name: String,
    /// Its direction, if the tool tells that.
    pub flow: Option<Flow>,
    /// Whether its register holds an address, if the tool tells that.
    pub is_pointer: Option<bool>,
}

impl Declared {
    /// Tells whether the register, the port or the channel called `name` is this argument's. Vitis
    /// adds `_r` to a name that Verilog or VHDL has taken, and has further endings for some kinds.
    pub fn is_called(&self, name: &str) -> bool {
        let ending = name.strip_prefix(&self.name);
        ending.is_some_and(|ending| ["", "_r", "_V", "_offset", "_r_offset"].contains(&ending))
    }

    /// Tells whether `name` is this argument's, or that of a part of it, such as a member of a struct.
    pub fn is_part(&self, name: &str) -> bool {
        name.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    }
}

/// All that the tools' files tell of one core.
#[derive(Default)]
pub(super) struct Exported {
    /// The name of the IP or the kernel.
    pub name: Option<String>,
    /// The name of the top module.
    pub top: Option<String>,
    /// The registers of the control port.
    pub registers: Vec<Register>,
    /// The name of the file that `registers` come from.
    pub origin: String,
    /// Whether the core has `ap_continue`.
    pub continues: bool,
    /// Every slave that comments describe, the control port among them.
    pub slaves: Vec<Slave>,
    pub declared: Vec<Declared>,
    /// The name of the report that `declared` come from, if they come from one.
    pub report: Option<String>,
}

impl Exported {
    /// Reads the XML files of the IP below `folder`. `kernel.xml` knows more, so it is read last.
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let mut exported = Self::default();
        exported.add_xml(folder, component_xml::FILE_NAME, component_xml::read)?;
        exported.add_xml(folder, kernel_xml::FILE_NAME, kernel_xml::read)?;
        Ok(exported)
    }

    /// Adds what the comments in `sources` tell beyond the XML files: the slaves, every register if
    /// those files have none, and the return value's if they come from `kernel.xml`, which never
    /// lists that.
    pub fn add_comments(&mut self, sources: &[Source]) {
        self.slaves = sources.iter().filter_map(comments::read).collect();
        let Some(control) = self.slaves.iter().find(|slave| slave.starts) else { return };
        self.continues |= control.continues;
        if self.registers.is_empty() {
            self.registers.clone_from(&control.registers);
            self.origin.clone_from(&control.file_name);
        } else if self.origin == kernel_xml::FILE_NAME {
            let return_value = control.registers.iter().find(|register| register.is_return_value());
            self.registers.extend(return_value.cloned());
        }
    }

    /// Takes the arguments from Vitis HLS's report on the module `top`, if there is one for the core in
    /// `folder`.
    pub fn add_report(&mut self, folder: &Path, top: &str) -> Result<(), FileError> {
        for path in possible_reports(folder) {
            let text = read_decoded(&path)?;
            let report = if path.ends_with(csynth::XML_FILE_NAME) {
                csynth::read_xml(parse_xml(&path, &text)?.root_element())
            } else {
                csynth::read_text(&text)
            };
            // The module of a kernel for XRT may have the kernel's name twice.
            if let Some(report) = report
                && (report.top == top || format!("{0}_{0}", report.top) == top)
                && !report.arguments.is_empty()
            {
                self.declared = report.arguments;
                self.report = path.file_name().map(|name| name.display().to_string());
                break;
            }
        }
        Ok(())
    }

    /// Finds the argument that the register, the port or the channel called `name` belongs to.
    pub fn declaration(&self, name: &str) -> Option<&Declared> {
        let exact = self.declared.iter().find(|declared| declared.name == name);
        exact.or_else(|| self.declared.iter().find(|declared| declared.is_called(name)))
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
        let text = read_decoded(path)?;
        let registers = read(parse_xml(path, &text)?.root_element(), self);
        if !registers.is_empty() {
            self.registers = registers;
            self.origin = file_name.into();
        }
        Ok(())
    }
}

/// Lists the reports below `folder`, and those beside it if it is Vitis's `syn/verilog`. XML is first.
fn possible_reports(folder: &Path) -> Vec<PathBuf> {
    let mut folders = vec![folder.to_owned()];
    if folder.ends_with("verilog") || folder.ends_with("vhdl") {
        folders.push(folder.with_file_name("report"));
    }
    let mut reports = Vec::new();
    for name in [csynth::XML_FILE_NAME].into_iter().chain(csynth::TEXT_FILE_NAMES) {
        let found = folders.iter().flat_map(|folder| files_below(folder, &[name]));
        reports.extend(found.filter(|path| path.ends_with(name)));
    }
    reports
}

fn parse_xml<'a>(path: &Path, text: &'a str) -> Result<Document<'a>, FileError> {
    Document::parse(text).map_err(|error| {
        let line = error.pos().row;
        FileError::new(path.display(), format!("is no whole XML file: {error}")).at(line.into())
    })
}

/// Adds `new` to `registers`. One with the name of the last register makes that one wider. The words
/// that start the core and handle its interrupt are left out.
fn add_register(registers: &mut Vec<Register>, new: Register) {
    if let Some(last) = registers.last_mut()
        && last.name == new.name
    {
        last.bits = last.bits.saturating_add(new.bits);
    } else if new.offset >= FIRST_FREE_OFFSET {
        registers.push(new);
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
