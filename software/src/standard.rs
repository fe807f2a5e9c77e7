//! The table of the functions that belong to no scheme.

use pqcha_runtime::spec::Function;
use pqcha_runtime::{builtin_pes, fold_name};

use crate::blocks::Block;
use crate::functions::{HashFunction, ring};

/// A function beyond the NIST calls whose arguments pqcha knows, and for which it has tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum StandardFunction {
    /// A function of FIPS 202.
    Hash(HashFunction),
    /// Polynomial arithmetic, on a PE that fetches its inputs in bursts.
    Ring,
    /// The same arithmetic, on a PE that is fed word by word.
    RingWords,
    /// Authenticated encryption with AES-256-GCM.
    Seal,
    /// Authenticated decryption with AES-256-GCM.
    Open,
    /// An NTT, an inverse NTT or a product of polynomials.
    Block(Block),
}

impl StandardFunction {
    /// Lists them all.
    pub fn all() -> impl Iterator<Item = Self> {
        let hashes = HashFunction::ALL.into_iter().map(Self::Hash);
        let blocks = Block::all().map(Self::Block);
        hashes.chain([Self::Ring, Self::RingWords, Self::Seal, Self::Open]).chain(blocks)
    }

    /// Finds the function called `name`, in any case, with or without `-` and `_`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|function| fold_name(function.name()) == fold_name(name))
    }

    /// Returns its name in a manifest and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hash(function) => function.name(),
            Self::Ring => "ring",
            Self::RingWords => "ring-words",
            Self::Seal => "aes-256-gcm-seal",
            Self::Open => "aes-256-gcm-open",
            Self::Block(block) => block.name(),
        }
    }

    /// Returns the word that stands for its operation in results, as `encaps` does for a NIST call.
    pub fn operation(self) -> &'static str {
        match self {
            Self::Hash(_) => "hash",
            Self::Ring | Self::RingWords | Self::Block(_) => "run",
            Self::Seal => "seal",
            Self::Open => "open",
        }
    }

    /// Returns the arguments of the built-in HLS PE for it, if there is one.
    pub fn built_in_kernel(self) -> Option<&'static Function> {
        let mut functions = builtin_pes().iter().flat_map(|pe| &pe.functions);
        functions.find(|function| function.name == self.name())
    }

    /// Describes the arguments and return values of a PE for it.
    pub fn interface(self) -> Function {
        match self {
            Self::Hash(function) => function.interface(),
            Self::Ring | Self::RingWords => ring::interface(self.name()),
            Self::Seal | Self::Open => {
                self.built_in_kernel().expect("the runtime describes both GCM PEs").clone()
            }
            Self::Block(block) => block.interface(block.default_convention()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_function_is_found_by_the_name_of_its_interface() {
        for function in StandardFunction::all() {
            let name = function.interface().name.to_uppercase().replace('-', "_");
            assert_eq!(StandardFunction::named(&name), Some(function));
        }
    }
}
