//! The built-in PEs: one for each NIST call of each scheme, and two for AES-256-GCM. Each kernel.json is made from this table.
//!
//! Kyber's `enc` and `dec` and Dilithium's `sign` and `verify` have the names, ids and arguments of
//! PQC-HA (Sattel et al., arXiv 2308.06621), so its bitstreams work with this runtime.

use std::sync::LazyLock;

use crate::spec::Kind::{Input, LengthOf, Output, Scalar};
use crate::spec::{Buffer, Function, Kind, Meaning, PeSpec, Size};
use crate::{Family, Op, Refusal, Scheme};

/// The 38 PEs that pqcha's kernels implement. The NIST calls come first, as in [`Scheme::calls`].
pub fn builtin_pes() -> &'static [PeSpec] {
    static TABLE: LazyLock<Vec<PeSpec>> =
        LazyLock::new(|| Scheme::calls().map(|(scheme, op)| pe(scheme, op)).chain(gcm()).collect());
    &TABLE
}

fn gcm() -> [PeSpec; 2] {
    let words = |length| Buffer { whole_words: true, ..Buffer::new(Size::of(length, 0)) };
    let (plain, cipher) = (words("len").secret(), words("len"));
    let seal = vec![
        ("ct", Output(cipher.clone())),
        ("tag", Output(Buffer::new(Size::fixed(16)))),
        ("pt", Input(plain.clone())),
        ("len", Scalar),
    ];
    let open = vec![
        ("pt", Output(plain)),
        ("ct", Input(cipher)),
        ("len", Scalar),
        ("tag", Input(words("taglen"))),
        ("taglen", Scalar),
    ];
    [("seal", 3011, seal), ("open", 3012, open)].map(|(name, id, own)| {
        let shared = [
            ("aad", Input(words("aadlen"))),
            ("aadlen", Scalar),
            ("iv", Input(words("ivlen"))),
            ("ivlen", Scalar),
            ("key", Input(Buffer::new(Size::fixed(32)).secret().key())),
        ];
        let mut function =
            Function::new(&format!("aes-256-gcm-{name}"), own.into_iter().chain(shared));
        function
            .returns
            .push((-4, Meaning::Failed("GCM does not allow one of the lengths".into())));
        function.returns.extend((name == "open").then_some((-1, Meaning::Refused(Refusal::Tag))));
        PeSpec::new(format!("aes256gcm_{name}"), id, vec![function])
    })
}

fn pe(scheme: Scheme, op: Op) -> PeSpec {
    let stem = match (scheme.family(), scheme.is_fips()) {
        (Family::Kem, false) => format!("kyber{}", scheme.level()),
        _ => scheme.name().replace('-', ""),
    };
    let (suffix, digit) = match op {
        Op::Keygen => ("keygen", 1),
        Op::Encaps => ("enc", 2),
        Op::Decaps => ("dec", 3),
        Op::Sign => ("sign", 2),
        Op::Verify => ("verify", 3),
    };
    let family = match scheme.family() {
        Family::Dsa => 1000,
        Family::Kem => 2000,
    };
    let id = family + 100 * u32::from(scheme.is_fips()) + 10 * u32::from(scheme.level()) + digit;

    let mut function = Function::new(op.name(), arguments(scheme, op));
    function.scheme = Some(scheme);
    function.returns.extend(returns(scheme, op));
    PeSpec::new(format!("{stem}_{suffix}"), id, vec![function])
}

fn arguments(scheme: Scheme, op: Op) -> Vec<(&'static str, Kind)> {
    let fixed = |bytes| Buffer::new(Size::fixed(bytes));
    let sized = |scalar, constant| Buffer::new(Size::of(scalar, constant));
    let pk = fixed(scheme.public_key_bytes());
    let sk = fixed(scheme.secret_key_bytes()).secret();
    let ct = fixed(scheme.output_bytes());
    let signature = scheme.output_bytes() as i64;

    let mut arguments = match op {
        Op::Keygen => {
            let coins = fixed(scheme.family().seed_bytes()).secret();
            vec![("pk", Output(pk)), ("sk", Output(sk)), ("coins", Input(coins))]
        }
        Op::Encaps => vec![
            ("ct", Output(ct)),
            ("ss", Output(fixed(32).secret())),
            ("pk", Input(pk.key())),
            // PQC-HA's PE works in this buffer, and takes 64 bytes of it.
            ("buf", Input(fixed(32).secret().with_room(Size::fixed(64)))),
        ],
        Op::Decaps => {
            vec![("ss", Output(fixed(32).secret())), ("ct", Input(ct)), ("sk", Input(sk.key()))]
        }
        Op::Sign => vec![
            ("sm", Output(sized("mlen", signature))),
            ("smlen", LengthOf("sm".into())),
            ("m", Input(sized("mlen", 0))),
            ("mlen", Scalar),
            ("sk", Input(sk.key())),
        ],
        Op::Verify => vec![
            // PQC-HA's PE clears `smlen` bytes of `m` when it refuses.
            ("m", Output(sized("smlen", -signature).with_room(Size::of("smlen", 0)))),
            ("mlen", LengthOf("m".into())),
            ("sm", Input(sized("smlen", 0))),
            ("smlen", Scalar),
            ("pk", Input(pk.key())),
        ],
    };
    if scheme.is_fips() && matches!(op, Op::Sign | Op::Verify) {
        let prefix = Input(sized("prefixlen", 0));
        arguments.extend([("prefix", prefix), ("prefixlen", Scalar), ("mode", Scalar)]);
        if op == Op::Sign {
            arguments.push(("rnd", Input(fixed(32).secret())));
        }
    }
    arguments
}

/// Only what this PE has a reason to return, so that anything else shows as a fault.
fn returns(scheme: Scheme, op: Op) -> Vec<(i32, Meaning)> {
    let mut returns = vec![(-3, Meaning::Failed("a rejection loop reached its bound".into()))];
    if op == Op::Verify {
        returns.push((-1, Meaning::Refused(Refusal::Signature)));
    }
    if op == Op::Sign || (scheme.is_fips() && matches!(op, Op::Encaps | Op::Decaps)) {
        returns.push((-2, Meaning::Refused(Refusal::Key)));
    }
    if scheme.is_fips() && matches!(op, Op::Sign | Op::Verify) {
        returns.push((-4, Meaning::Failed("`mode` is unknown, or mu is not 64 bytes".into())));
    }
    returns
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
