//! The official response files: generated when they are needed, and held against published digests.

use pqcha_runtime::{Reply, Request, Scheme};
use pqcha_system::FileError;
use sha2::{Digest, Sha256};

use crate::content::Content;
use crate::error::Problem;
use crate::plan::Wishes;
use crate::record::{Records, Step};
use crate::{Generator, text};

/// SHA-256 of each whole file, signed deterministically, as published in cloudflare/circl 33d33c75
/// (`kem/kyber/kat_test.go` and `sign/dilithium/kat_test.go`).
const DIGESTS: [(Scheme, &str); 12] = [
    (Scheme::Kyber512, "e9c2bd37133fcb40772f81559f14b1f58dccd1c816701be9ba6214d43baf4547"),
    (Scheme::Kyber768, "a1e122cad3c24bc51622e4c242d8b8acbcd3f618fee4220400605ca8f9ea02c2"),
    (Scheme::Kyber1024, "89248f2f33f7f4f7051729111f3049c409a933ec904aedadf035f30fa5646cd5"),
    (Scheme::Dilithium2, "38ed991c5ca11e39ab23945ca37af89e059d16c5474bf8ba96b15cb4e948af2a"),
    (Scheme::Dilithium3, "8196b32212753f525346201ffec1c7a0a852596fa0b57bd4e2746231dab44d55"),
    (Scheme::Dilithium5, "7ded97a6e6c809b43b54c248171d7504fa6a0cab651bf288bb00034782667481"),
    (Scheme::MlKem512, "a30184edee53b3b009356e1e31d7f9e93ce82550e3c622d7192e387b0cc84f2e"),
    (Scheme::MlKem768, "729367b590637f4a93c68d5e4a4d2e2b4454842a52c9eec503e3a0d24cb66471"),
    (Scheme::MlKem1024, "3fba7327d0320cb6134badf2a1bcb963a5b3c0026c7dece8f00d6a6155e47b33"),
    (Scheme::MlDsa44, "14f92c48abc0d63ea263cce3c83183c8360c6ede7cbd5b65bd7c6f31e38f0ea5"),
    (Scheme::MlDsa65, "595a8eff6988159c94eb5398294458c5d27d21c994fb64cadbee339173abcf63"),
    (Scheme::MlDsa87, "35e2ce3d88b3311517bf8d41aa2cd24aa0fbda2bb8052ca8af4ad8d7c7344074"),
];

/// The published file for `scheme`, byte for byte.
fn file(scheme: Scheme) -> Result<Vec<u8>, Problem> {
    let mut text = Vec::new();
    Generator::new(scheme).write(&mut text)?;
    confirm(scheme, &text)?;
    Ok(text)
}

/// The records of that file.
pub(crate) fn records(scheme: Scheme, hedged: bool) -> Result<Records, Problem> {
    let wishes = Wishes { schemes: vec![scheme], overrides: true, hedged };
    Ok(text::records(Content::Memory(file(scheme)?.into()).open()?, wishes))
}

/// One call of an official record.
#[doc(hidden)]
pub struct OfficialCall {
    pub record: u64,
    step: Step,
}

impl OfficialCall {
    pub fn request(&self) -> &Request {
        &self.step.request
    }

    pub fn accepts(&self, reply: &Reply) -> bool {
        self.step.mismatch(reply).is_none()
    }
}

/// Every call of the first `count` records in the published file for `scheme`.
#[doc(hidden)]
pub fn official_calls(scheme: Scheme, count: usize) -> Result<Vec<OfficialCall>, FileError> {
    let read = || {
        let mut calls = Vec::new();
        for pending in records(scheme, false)?.take(count) {
            let record = (pending?.build)()?;
            calls.extend(
                record.steps.into_iter().map(|step| OfficialCall { record: record.id, step }),
            );
        }
        Ok(calls)
    };
    read().map_err(|problem: Problem| problem.in_file(format!("official {scheme}")))
}

fn confirm(scheme: Scheme, text: &[u8]) -> Result<(), Problem> {
    let digest = hex::encode(Sha256::digest(text));
    if DIGESTS.contains(&(scheme, &digest)) {
        return Ok(());
    }
    let problem =
        Problem::new(format!("the generated file has the SHA-256 {digest}, not the published one"));
    Err(problem.hint("this build's reference model is wrong, so no PE is judged by it"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_differs_from_the_published_one_is_refused() {
        let mut text = file(Scheme::Kyber512).unwrap();
        assert!(confirm(Scheme::MlKem512, &text).is_err());
        text[1000] ^= 1;
        assert!(confirm(Scheme::Kyber512, &text).is_err());
    }

    /// liboqs 8979276a, `tests/KATs/sig/kats.json`, key `all`: no header, and no last empty line.
    #[test]
    fn hedged_files_have_the_digests_that_liboqs_publishes() {
        for (scheme, digest) in [
            (Scheme::MlDsa44, "54322d25c05b96941aec73eb3ee27a975d38a34bfb53ef4cb9fd4a8e9cab554c"),
            (Scheme::MlDsa65, "47e1ca6d4a45e9853e381954cf97206eca22993deade3cade45bd9d9457c93f9"),
            (Scheme::MlDsa87, "12382114979d5b64436aebfe6db02d61c07859429233105e936752cb77cc585a"),
        ] {
            let mut text = Vec::new();
            Generator { hedged: true, ..Generator::new(scheme) }.write(&mut text).unwrap();
            let records = &text["# Dilithium2\n\n".len()..text.len() - 1];
            assert_eq!(hex::encode(Sha256::digest(records)), digest);
        }
    }
}
