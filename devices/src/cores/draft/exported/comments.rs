//! Reads the comments with which Vitis heads the Verilog of a kernel's registers, such as
//! `// 0x10 : Data signal of a`.

use super::{
    DATA_SIGNAL_OF, Exported, RETURN_VALUE, WORD_BITS, add_word, kernel_xml, parse_number,
};
use crate::cores::sources::Source;

/// The comment by which the file with the registers is known.
const START_BIT: &str = "bit 0  - ap_start";
/// The comment that a kernel with `ap_continue` has.
const CONTINUE_BIT: &str = "- ap_continue";

impl Exported {
    /// Adds what the comments in `sources` tell beyond the XML files: every register if those have
    /// none, and the return value's if they come from `kernel.xml`, which never lists that.
    pub fn add_comments(&mut self, sources: &[Source]) {
        let Some(source) = sources.iter().find(|source| source.text.contains(START_BIT)) else {
            return;
        };
        if source.text.contains(CONTINUE_BIT) {
            self.continues = true;
        }

        let needs_all = self.registers.is_empty();
        let needs_return_value = self.origin == kernel_xml::FILE_NAME;
        for (offset, name) in source.text.lines().filter_map(described_word) {
            if needs_all || (needs_return_value && name == RETURN_VALUE) {
                add_word(&mut self.registers, name, offset, WORD_BITS);
            }
        }
        if needs_all {
            self.origin = source.path.file_name().unwrap_or_default().display().to_string();
        }
    }
}

/// Returns the offset of the word that `line` describes, and the name of the argument in that word.
fn described_word(line: &str) -> Option<(u32, &str)> {
    let (offset, description) = line.strip_prefix("// ")?.trim().split_once(" : ")?;
    Some((parse_number(offset)?, description.strip_prefix(DATA_SIGNAL_OF)?))
}
