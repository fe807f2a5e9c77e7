//! The built-in PEs: one for each NIST call of each scheme, and two for AES-256-GCM. Each
//! `kernel.json` is made from these descriptions. They use only the schemes and `spec`.
//!
//! Kyber's `enc` and `dec` and Dilithium's `sign` and `verify` have the names, ids and arguments of
//! PQC-HA (Sattel et al., arXiv 2308.06621), so its bitstreams work with this runtime.

mod gcm;
mod nist;

use std::sync::LazyLock;

use crate::Scheme;
use crate::spec::PeSpec;

/// Lists the PEs that pqcha's kernels implement. The NIST calls come first, as in [`Scheme::calls`].
pub fn builtin_pes() -> &'static [PeSpec] {
    static PES: LazyLock<Vec<PeSpec>> = LazyLock::new(|| {
        let nist_pes = Scheme::calls().map(|(scheme, op)| nist::pe(scheme, op));
        nist_pes.chain([gcm::seal(), gcm::open()]).collect()
    });
    &PES
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_papers_pes_keep_their_names_ids_and_arguments() {
        let paper = [
            ("kyber", "enc", [(2, 2022), (3, 2032), (4, 2042)], "ct ss pk buf"),
            ("kyber", "dec", [(2, 2023), (3, 2033), (4, 2043)], "ss ct sk"),
            ("dilithium", "sign", [(2, 1022), (3, 1032), (5, 1052)], "sm smlen m mlen sk"),
            ("dilithium", "verify", [(2, 1023), (3, 1033), (5, 1053)], "m mlen sm smlen pk"),
        ];
        for (stem, op, levels, arguments) in paper {
            for (level, id) in levels {
                let pe = builtin_pes().iter().find(|pe| pe.id == id).unwrap();
                let names: Vec<_> = pe.functions[0].arguments.iter().map(|a| &*a.name).collect();
                assert_eq!(pe.name, format!("{stem}{level}_{op}"));
                assert_eq!(names.join(" "), arguments);
            }
        }
    }

    #[test]
    fn there_are_38_pes_with_ids_and_names_of_their_own() {
        assert_eq!(builtin_pes().iter().map(|pe| pe.id).collect::<HashSet<_>>().len(), 38);
        assert_eq!(builtin_pes().iter().map(|pe| &pe.name).collect::<HashSet<_>>().len(), 38);
    }
}
