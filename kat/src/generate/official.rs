//! The official response files: generated when they are needed, and held against published digests.

use pqcha_runtime::{Reply, Request, Scheme};
use pqcha_software::schemes::algorithm;
use pqcha_system::FileError;
use sha2::{Digest, Sha256};

use super::response::Generator;
use crate::formats::content::Content;
use crate::formats::text;
use crate::plan::FileChoices;
use crate::problem::Problem;
use crate::record::{Records, Step};

/// Makes the published file for `scheme`, byte for byte.
fn file(scheme: Scheme) -> Result<Vec<u8>, Problem> {
    let mut text = Vec::new();
    Generator::new(scheme).write(&mut text)?;
    confirm(scheme, &text)?;
    Ok(text)
}

/// Fails unless `text` has the digest of the published file for `scheme`.
fn confirm(scheme: Scheme, text: &[u8]) -> Result<(), Problem> {
    let digest = hex::encode(Sha256::digest(text));
    if algorithm(scheme).official_file().is_some_and(|file| file.sha256 == digest) {
        return Ok(());
    }
    let cause = format!("the generated file has the SHA-256 {digest}, not the published one");
    Err(Problem::new(cause).hint("this build's reference model is wrong, so no PE is judged by it"))
}

/// Returns the records of the published file for `scheme`.
pub(crate) fn records(scheme: Scheme) -> Result<Records, Problem> {
    let choices = FileChoices { schemes: vec![scheme], overrides_revision: true, is_hedged: false };
    Ok(text::records(Content::Memory(file(scheme)?.into()).open()?, choices))
}

/// One call of an official record, with its expected answer.
pub struct OfficialCall {
    /// The record's `count`.
    pub record: u64,
    request: Request,
    step: Step,
}

impl OfficialCall {
    /// Returns the call.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Tells whether `reply` is the published answer.
    pub fn accepts(&self, reply: &Reply) -> bool {
        self.step.accepts(&reply.clone().into())
    }
}

/// Lists every call of the first `count` records in the published file for `scheme`.
pub fn official_calls(scheme: Scheme, count: usize) -> Result<Vec<OfficialCall>, FileError> {
    read_calls(scheme, count).map_err(|problem| problem.in_file(format!("official {scheme}")))
}

fn read_calls(scheme: Scheme, count: usize) -> Result<Vec<OfficialCall>, Problem> {
    let mut calls = Vec::new();
    for pending in records(scheme)?.take(count) {
        let record = (pending?.build)()?;
        for step in record.steps {
            if let Some(request) = step.question.request().cloned() {
                calls.push(OfficialCall { record: record.id, request, step });
            }
        }
    }
    Ok(calls)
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
