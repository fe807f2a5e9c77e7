//! The lengths that a function takes, for a PE that does not take them all.

use std::sync::Arc;

/// The lengths of a function's strings. Whoever makes up inputs for the function keeps to them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// Those of the message that is signed, verified or hashed.
    pub message: Lengths,
    /// Those of a signature's context.
    pub context: Lengths,
    /// Those of the output of SHAKE.
    pub output: Lengths,
}

impl Limits {
    /// Keeps to the limits of `other` too, where some length meets both.
    pub fn and(&self, other: &Self) -> Self {
        Self {
            message: self.message.and(&other.message),
            context: self.context.and(&other.context),
            output: self.output.and(&other.output),
        }
    }
}

/// A set of lengths in bytes, which is never empty. By default it has them all.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lengths {
    /// The lengths in ascending order, or `None` for all.
    listed: Option<Arc<[usize]>>,
}

impl Lengths {
    /// Makes the set of `lengths`, if there are any.
    pub fn only(lengths: impl IntoIterator<Item = usize>) -> Option<Self> {
        let mut lengths: Vec<_> = lengths.into_iter().collect();
        lengths.sort_unstable();
        (!lengths.is_empty()).then(|| Self { listed: Some(lengths.into()) })
    }

    /// Tells whether some length is not in the set.
    pub fn is_limited(&self) -> bool {
        self.listed.is_some()
    }

    /// Returns the length in the set that is nearest to `wanted`. Of two such it is the shorter.
    pub fn nearest(&self, wanted: usize) -> usize {
        let Some(listed) = &self.listed else { return wanted };
        let first_longer = listed.partition_point(|&length| length <= wanted);
        let neighbours = listed.iter().skip(first_longer.saturating_sub(1)).take(2);
        neighbours.copied().min_by_key(|length| length.abs_diff(wanted)).unwrap_or(wanted)
    }

    /// Returns the lengths that are in both sets. If there are none, it returns this set.
    fn and(&self, other: &Self) -> Self {
        let Some(listed) = &self.listed else { return other.clone() };
        let shared = listed.iter().copied().filter(|&length| other.nearest(length) == length);
        Self::only(shared).unwrap_or_else(|| self.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wanted_length_becomes_the_nearest_that_both_functions_take() {
        let words = Lengths::only([32, 8, 16, 24]).unwrap();
        assert_eq!([0, 12, 13, 24, 999].map(|wanted| words.nearest(wanted)), [8, 8, 16, 24, 32]);
        assert_eq!(words.and(&Lengths::only(20..99).unwrap()).nearest(0), 24);
        assert_eq!(Lengths::default().and(&words), words);
        assert_eq!(Lengths::default().nearest(999), 999);
    }
}
