//! One change to a manifest: what it does, and how a user would write it.

use std::num::NonZeroU16;

use pqcha_runtime::spec::{Buffer, Function, Kind, Size};

use crate::cores::manifest::Manifest;
use crate::ports::registers::CONTROL;

/// The size of the memory that a register gets if the core takes an address from it.
const WORK_BYTES: usize = 65536;

/// The bytes of one word of the control port.
pub(super) const WORD_BYTES: u32 = 4;

#[derive(Clone)]
pub(super) enum Change {
    /// Each job ends with a write of `ap_continue`.
    Continue,
    /// A further register gets a constant.
    Constant { offset: u32, value: u64 },
    /// A further register gets the address of working memory.
    Memory { offset: u32 },
    /// The items of a batch have another alignment, or those of one buffer lose their room, or both.
    Stride { alignment: NonZeroU16, without_room: Option<String> },
}

impl Change {
    /// Makes the change in `manifest`, to the function at the index `function`.
    pub fn apply(&self, manifest: &mut Manifest, function: usize) {
        match self {
            Self::Continue => manifest.control.continues = true,
            &Self::Constant { offset, value } => {
                add_register(manifest, function, offset, Kind::Constant(value));
            }
            &Self::Memory { offset } => {
                let memory = Buffer::new(Size::fixed(0)).with_room(Size::fixed(WORK_BYTES));
                add_register(manifest, function, offset, Kind::Output(memory));
            }
            Self::Stride { alignment, without_room } => {
                let function = &mut manifest.pe.functions[function];
                function.alignment = *alignment;
                for argument in &mut function.arguments {
                    if let Kind::Input(buffer) | Kind::Output(buffer) = &mut argument.kind
                        && Some(&argument.name) == without_room.as_ref()
                    {
                        buffer.room = None;
                    }
                }
            }
        }
    }

    /// Says what is wrong with `function`, and what a manifest with the change has.
    pub fn describe(&self, function: &Function) -> String {
        let (mistake, remedy) = match self {
            Self::Continue => (
                "the core waits for ap_continue, which is never written".into(),
                "`protocol = \"ap_ctrl_chain\"`".into(),
            ),
            Self::Constant { offset, value } => (
                format!("the core reads the register {offset:#x}, which is never written"),
                format!("`{offset:#x} = {value}`"),
            ),
            Self::Memory { offset } => (
                format!(
                    "the core takes an address from the register {offset:#x}, which is never written"
                ),
                "the address of a buffer there".into(),
            ),
            Self::Stride { alignment, without_room: None } => (
                format!(
                    "the items of a batch lie at multiples of {} bytes, and the core has another stride",
                    function.alignment
                ),
                align_key(*alignment),
            ),
            Self::Stride { alignment, without_room: Some(buffer) } => {
                describe_room(function, buffer, *alignment)
            }
        };
        format!("{mistake}; the call succeeds with {remedy}")
    }
}

/// Gives the function at the index `function` a further register.
fn add_register(manifest: &mut Manifest, function: usize, offset: u32, kind: Kind) {
    let function = &mut manifest.pe.functions[function];
    let has_neighbour =
        function.arguments.iter().any(|argument| argument.register == offset + WORD_BYTES);
    if has_neighbour || offset == CONTROL {
        manifest.control.narrow.insert(offset);
    }
    *function = function.clone().with(&format!("{offset:#x}"), offset, kind);
    // It is written first. In a core that decodes few address bits, it may be one of the others.
    function.arguments.rotate_right(1);
}

/// Returns the mistake and the remedy for a stride that must not hold the room of `buffer`.
fn describe_room(function: &Function, buffer: &str, alignment: NonZeroU16) -> (String, String) {
    let room = function.argument(buffer).and_then(|argument| argument.kind.buffer()?.room.as_ref());
    let bytes = match room.map(Size::terms) {
        Some((Some((_, scalar)), _)) => format!("`{scalar}`"),
        Some((None, bytes)) => bytes.to_string(),
        None => "0".into(),
    };
    // PQC-HA calls the randomness of an encapsulation `buf`.
    let name = if buffer == "buf" { "coins" } else { buffer };
    let mistake = format!(
        "each `{name}` of a batch has a `room` of {bytes} bytes, which the core's stride leaves out"
    );
    let mut remedy = format!("`{{ name = \"{name}\", room = 0 }}`");
    if alignment != function.alignment {
        remedy += &format!(" and {}", align_key(alignment));
    }
    (mistake, remedy)
}

fn align_key(alignment: NonZeroU16) -> String {
    format!("`{{ name = \"count\", align = {alignment} }}`")
}
