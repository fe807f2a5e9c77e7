//! Random cases against the model, and the files that replay those that fail.

use std::fs;
use std::path::{Path, PathBuf};

use pqcha_runtime::{Bytes, Family, Framing, Request, Scheme};
use pqcha_software::{Model, Seeded};
use pqcha_system::{FileError, Output, Protection, cannot_write};

use crate::beyond::flipped;
use crate::error::Problem;
use crate::harness::{DsaInputs, KemCoins};
use crate::outputs::SAVED_FAILURE;
use crate::record::{Form, Pending, Record, Records, Step};
use crate::text::own_record;

/// Longer than three blocks of the sponge.
const LONGEST_MESSAGE: usize = 500;

/// `count` cases. Each runs all three operations, and the last again on a damaged input.
pub(crate) fn records(scheme: Scheme, seed: u64, count: u64) -> Records {
    Box::new((0..count).map(move |id| {
        let build = Box::new(move || case(scheme, seed, id));
        Ok(Pending {
            scheme,
            format: format!("seed {seed}"),
            weight: 1 << 15,
            is_request: false,
            number: None,
            build,
        })
    }))
}

pub(crate) fn case(scheme: Scheme, seed: u64, id: u64) -> Result<Record, Problem> {
    let random = &mut Seeded::new(seed, &format!("random {scheme} {id}"));
    match scheme.family() {
        Family::Kem => kem(scheme, id, random),
        Family::Dsa => dsa(scheme, id, random),
    }
}

fn kem(scheme: Scheme, id: u64, random: &mut Seeded) -> Result<Record, Problem> {
    let inputs = KemCoins { seed: random.bytes(64).into(), coins: random.bytes(32).into() };
    let [pk, sk, ct, ss] = inputs.answers(&Model::default(), scheme)?;
    let ct_n = flipped(&ct, random.below(8 * ct.len()));
    let rejected = Step::answered_by(
        &Model::default(),
        scheme,
        Request::Decaps { sk: sk.clone(), ct: ct_n.clone() },
    )?;
    let (d, z) = inputs.seed.split_at(32);
    let fields: [(_, &[u8]); _] = [
        ("d", d),
        ("z", z),
        ("msg", &inputs.coins),
        ("pk", &pk),
        ("sk", &sk),
        // The optional fields do not stand last, or a saved case could lose them unnoticed.
        ("ct_n", &ct_n),
        ("ss_n", &rejected.expects("ss")),
        ("ct", &ct),
        ("ss", &ss),
    ];
    own_record(scheme, id, &fields)
}

fn dsa(scheme: Scheme, id: u64, random: &mut Seeded) -> Result<Record, Problem> {
    let (length, context_length, hedged) =
        (random.below(LONGEST_MESSAGE), random.below(256), random.below(2) == 1);
    let context = scheme.is_fips().then(|| random.bytes(context_length));
    let framing = context.as_deref().map_or(Ok(Framing::raw()), Framing::pure);
    let inputs = DsaInputs {
        seed: random.bytes(32).into(),
        rnd: (hedged && scheme.is_fips()).then(|| Bytes::from(random.bytes(32))),
        message: random.bytes(length).into(),
        framing: framing.map_err(|error| Problem::new(error.to_string()))?,
    };
    let [pk, sk, sm] = inputs.answers(&Model::default(), scheme)?;
    let sm_n = flipped(&sm, random.below(8 * sm.len()));
    let mut fields: Vec<(_, &[u8])> = vec![("xi", &inputs.seed), ("msg", &inputs.message)];
    fields.extend(inputs.rnd.as_deref().map(|rnd| ("rng", rnd)));
    fields.extend(context.as_deref().map(|context| ("ctx", context)));
    fields.extend([("pk", &pk[..]), ("sk", &sk), ("sm_n", &sm_n), ("sm", &sm)]);
    own_record(scheme, id, &fields)
}

/// Writes `record`, with the model's answers, as a file of its own in `folder`.
pub(crate) fn save(
    record: &Record,
    (scheme, seed): (Scheme, u64),
    folder: &Path,
    protection: &Protection,
) -> Result<PathBuf, FileError> {
    fs::create_dir_all(folder).map_err(|error| cannot_write(folder, &error))?;
    let path = folder.join(format!("failure-{scheme}-{seed}-{}.rsp", record.id));
    let mut output = Output::create(&path, &SAVED_FAILURE, protection)?;
    if let Form::Text(lines) = &record.form {
        output.write(|out| {
            writeln!(
                out,
                "# {scheme}: random case {} of seed {seed}. `pqcha kat` replays this file.\n",
                record.id
            )?;
            lines.iter().try_for_each(|(line, _)| writeln!(out, "{line}"))
        })?;
    }
    output.finish().map(|()| path)
}
