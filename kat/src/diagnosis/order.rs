//! Answers that are right but for the order of their bytes or bits.

use pqcha_runtime::{Backend, Bytes, Reply, Request};
use pqcha_software::Model;

use super::inquiry::Inquiry;

#[derive(Clone, Copy)]
enum Disorder {
    /// Bytes reversed within words of this size.
    Words(usize),
    Whole,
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

    /// `request` as a PE with this disorder on its bus would read it.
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

pub(super) fn find(inquiry: &Inquiry<'_>, right: &Reply) -> Option<String> {
    // Some outputs of `reply` are disordered in the suspect's answer, and the rest are the same.
    let disordered = |reply: &Reply, disorder: Disorder| {
        let mut names = Vec::new();
        for (name, value) in reply.fields() {
            match inquiry.output(name)? {
                theirs if *theirs == *value => {}
                theirs if theirs == disorder.apply(value) => names.push(format!("`{name}`")),
                _ => return None,
            }
        }
        (!names.is_empty()).then(|| names.join(" and "))
    };
    let outputs_only =
        |disorder: Disorder| disordered(right, disorder).map(|names| disorder.describe(&names));
    let inputs_too = |disorder: Disorder| {
        let misread = Model::default()
            .perform(inquiry.scheme, &disorder.inputs(&inquiry.step.request))
            .ok()?;
        let what = if inquiry.gave(&misread) {
            "the inputs".into()
        } else {
            format!("the inputs and {}", disordered(&misread, disorder)?)
        };
        Some(disorder.describe(&what))
    };
    let found = Disorder::ALL
        .into_iter()
        .find_map(outputs_only)
        .or_else(|| Disorder::ALL.into_iter().find_map(inputs_too))?;
    Some(format!("{} is {found}", inquiry.subject()))
}
