//! What a tool has said of a core's registers: in `kernel.xml`, in its `*_s_axi.v`, or in `component.xml`.

use std::fs;
use std::path::Path;

use pqcha_system::{FileError, cannot_read};
use roxmltree::{Document, Node};

use crate::cores::sources::{Source, files_below};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Register {
    pub name: String,
    pub offset: u32,
    pub bits: u32,
    /// Known only from `kernel.xml`, like the next.
    pub is_pointer: Option<bool>,
    pub is_const: bool,
}

#[derive(Default)]
pub(super) struct Exported {
    pub name: Option<String>,
    pub top: Option<String>,
    pub registers: Vec<Register>,
    /// The file that they are from.
    pub origin: String,
    pub continues: bool,
}

impl Exported {
    /// From the description files below `folder`.
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let mut exported = Self::default();
        // The later one knows more.
        for (name, read) in [
            ("component.xml", Self::component as fn(&mut Self, Node)),
            ("kernel.xml", Self::kernel),
        ] {
            let found = files_below(folder, &[name]);
            let Some(path) = found.iter().min_by_key(|path| path.components().count()) else {
                continue;
            };
            let bytes = fs::read(path).map_err(|error| cannot_read(path, &error))?;
            let text = String::from_utf8_lossy(&bytes);
            let document = Document::parse(&text).map_err(|error| {
                FileError::new(path.display(), format!("is no whole XML file: {error}"))
                    .at(error.pos().row.into())
            })?;
            let before = std::mem::take(&mut exported.registers);
            read(&mut exported, document.root_element());
            match exported.registers.is_empty() {
                true => exported.registers = before,
                false => exported.origin = name.into(),
            }
        }
        Ok(exported)
    }

    fn component(&mut self, root: Node) {
        let child = |node: Node, name: &str| {
            Some(node.children().find(|it| it.tag_name().name() == name)?.text()?.trim().to_owned())
        };
        let all =
            |name: &'static str| root.descendants().filter(move |it| it.tag_name().name() == name);
        self.name = child(root, "name");
        self.top = all("view").find_map(|view| child(view, "modelName"));
        self.continues = all("field")
            .any(|it| child(it, "name").is_some_and(|it| it.eq_ignore_ascii_case("ap_continue")));
        for register in all("register") {
            let Some((name, offset)) = child(register, "name")
                .zip(child(register, "addressOffset").and_then(|it| number(&it)))
            else {
                continue;
            };
            // Vitis lists the halves of `a` as `a_1` and `a_2`, each described as a data signal of `a`.
            let described = child(register, "description")
                .and_then(|it| Some(it.strip_prefix("Data signal of ")?.to_owned()));
            let bits = child(register, "size").and_then(|it| number(&it)).unwrap_or(32);
            self.add(described.as_deref().unwrap_or(&name), offset, bits);
        }
    }

    fn kernel(&mut self, root: Node) {
        let Some(kernel) = root.descendants().find(|it| it.has_tag_name("kernel")) else { return };
        self.name = kernel.attribute("name").map(String::from);
        self.continues |= kernel.attribute("hwControlProtocol") == Some("ap_ctrl_chain");
        let register = |argument: Node| {
            // 0 is a scalar, 1 and 2 are memory, and 4 is a stream, which has no register.
            let qualifier = argument.attribute("addressQualifier").filter(|it| *it != "4")?;
            Some(Register {
                name: argument.attribute("name")?.into(),
                offset: number(argument.attribute("offset")?)?,
                bits: number(argument.attribute("size")?)?.saturating_mul(8),
                is_pointer: Some(qualifier != "0"),
                is_const: argument.attribute("type").is_some_and(|it| it.contains("const")),
            })
        };
        self.registers =
            kernel.descendants().filter(|it| it.has_tag_name("arg")).filter_map(register).collect();
    }

    /// Vitis heads its register block with lines like `// 0x10 : Data signal of a`.
    pub fn add_comments(&mut self, sources: &[Source]) {
        let Some(block) = sources.iter().find(|it| it.text.contains("bit 0  - ap_start")) else {
            return;
        };
        self.continues |= block.text.contains("- ap_continue");
        let has_registers = !self.registers.is_empty();
        for line in block.text.lines().filter_map(|line| line.strip_prefix("// ")) {
            if let Some((offset, name)) = line.trim().split_once(" : Data signal of ")
                && let Some(offset) = number(offset)
                && (!has_registers || name == "ap_return" && self.origin == "kernel.xml")
            {
                self.add(name, offset, 32);
            }
        }
        if !has_registers {
            self.origin = block.path.file_name().unwrap_or_default().display().to_string();
        }
    }

    /// A word that goes on from the last register makes it wider.
    fn add(&mut self, name: &str, offset: u32, bits: u32) {
        match self.registers.last_mut().filter(|last| last.name == name) {
            Some(last) => last.bits = last.bits.saturating_add(bits),
            None if offset < 0x10 => {}
            None => self.registers.push(Register {
                name: name.into(),
                offset,
                bits,
                is_pointer: None,
                is_const: false,
            }),
        }
    }
}

fn number(text: &str) -> Option<u32> {
    let hex = ["0x", "0X", "'h"].iter().find_map(|prefix| text.strip_prefix(prefix));
    hex.map_or_else(|| text.parse().ok(), |digits| u32::from_str_radix(digits, 16).ok())
}
