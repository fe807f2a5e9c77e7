//! Answers that are right but for the order of their bytes or bits.

use pqcha_runtime::{Bytes, Reply, Request};

use super::inquiry::Inquiry;

/// A way in which a bus or a core can mix bytes up.
#[derive(Clone, Copy)]
enum Disorder {
    /// The bytes are reversed within each word of this size.
    Words(usize),
    /// The bytes run from last to first.
    Whole,
    /// The bits of each byte are reversed.
    Bits,
}

impl Disorder {
    const ALL: [Self; 8] = [
        Self::Words(8),
        Self::Words(4),
        Self::Words(2),
        Self::Words(16),
        Self::Words(32),
        Self::Words(64),
        Self::Whole,
        Self::Bits,
    ];

    fn apply(self, bytes: &[u8]) -> Bytes {
        let mut bytes = Bytes::from(bytes);
        match self {
            Self::Words(size) => bytes.chunks_mut(size).for_each(<[u8]>::reverse),
            Self::Whole => bytes.reverse(),
            Self::Bits => bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits()),
        }
        bytes
    }

    fn describe(self, what: &str) -> String {
        match self {
            Self::Words(size) => format!(
                "right but for byte order: in {what}, the bytes of each {}-bit word are reversed",
                8 * size
            ),
            Self::Whole => {
                format!("right but for byte order: in {what}, the bytes run from last to first")
            }
            Self::Bits => {
                format!("right but for bit order: in {what}, the bits of each byte are reversed")
            }
        }
    }

    /// Returns `request` as a PE with this disorder on its bus would read it.
    fn inputs(self, request: &Request) -> Request {
        let mut request = request.clone();
        let buffers = match &mut request {
            Request::Keygen { seed } => vec![seed],
            Request::Encaps { pk, coins } => vec![pk, coins],
            Request::Decaps { sk, ct } => vec![sk, ct],
            Request::Sign { sk, message, rnd, .. } => {
                [sk, message].into_iter().chain(rnd).collect()
            }
            _ => Vec::new(),
        };
        buffers.into_iter().for_each(|buffer| *buffer = self.apply(buffer));
        request
    }
}

/// Describes the disorder that turns `right`, the model's answer, into the suspect's, if one does.
pub(super) fn find(inquiry: &Inquiry<'_>, right: &Reply) -> Option<String> {
    let in_outputs = |disorder: Disorder| {
        disordered_outputs(inquiry, right, disorder).map(|names| disorder.describe(&names))
    };
    let in_inputs_too = |disorder: Disorder| {
        let misread = inquiry.model().perform(&disorder.inputs(inquiry.request)).ok()?;
        let place = if inquiry.gave(&misread.clone().into()) {
            "the inputs".into()
        } else {
            format!("the inputs and {}", disordered_outputs(inquiry, &misread, disorder)?)
        };
        Some(disorder.describe(&place))
    };
    let found = Disorder::ALL
        .into_iter()
        .find_map(in_outputs)
        .or_else(|| Disorder::ALL.into_iter().find_map(in_inputs_too))?;
    Some(format!("{} is {found}", inquiry.suspect_name()))
}

/// Names the outputs of `reply` that the suspect has with `disorder`, if there are some and all the
/// others are the same.
fn disordered_outputs(inquiry: &Inquiry<'_>, reply: &Reply, disorder: Disorder) -> Option<String> {
    let mut names = Vec::new();
    for (name, value) in reply.fields() {
        match inquiry.output(name)? {
            theirs if *theirs == *value => {}
            theirs if theirs == disorder.apply(value) => names.push(format!("`{name}`")),
            _ => return None,
        }
    }
    (!names.is_empty()).then(|| names.join(" and "))
}
