//! Generated jobs for a ring PE, on seeded and on extreme polynomials.

use pqcha_software::Seeded;
use pqcha_software::functions::{Command, Job, MatrixForm, Opcode, RingJob, StandardFunction};

use super::Case;
use crate::problem::Problem;
use crate::record::{Question, Step};

const Q: u16 = RingJob::MODULUS;

/// Four inner products, nine matrix-vector products, and one job that uses every slot.
pub(super) const KINDS_OF_JOB: u64 = 14;

/// Gives the coefficient at a position, from a drawn number.
type Filling = fn(usize, u16) -> u16;

const SEEDED: (&str, Filling) = ("seeded polynomials", |_, drawn| drawn % Q);

pub(super) const EXTREMES: [(&str, Filling); 6] = [
    ("zeros", |_, _| 0),
    ("q - 1 throughout", |_, _| Q - 1),
    ("0 and q - 1 in turn", |position, _| (Q - 1) * (position % 2) as u16),
    ("the edges of the range", |_, drawn| [0, 1, Q / 2, Q / 2 + 1, Q - 1][usize::from(drawn % 5)]),
    ("only the highest term", |position, _| u16::from(position % 256 == 255)),
    ("unreduced coefficients", |position, drawn| [Q, u16::MAX, drawn, drawn][position % 4]),
];

pub(super) fn case(
    function: StandardFunction,
    random: &mut Seeded,
    id: u64,
    is_edge: bool,
) -> Result<Case, Problem> {
    let extreme = EXTREMES[(id / KINDS_OF_JOB) as usize % EXTREMES.len()];
    let (filling_name, fill) = if is_edge { extreme } else { SEEDED };
    let polynomials = |slots: usize| -> Vec<u8> {
        let coefficient = |position| fill(position, random.below(1 << 16) as u16).to_le_bytes();
        (0..256 * slots).flat_map(coefficient).collect()
    };
    let (job_name, job) = job((id % KINDS_OF_JOB) as usize, polynomials);
    let step = Step::modelled(Question::Job(function, Job::Ring(job)))?;
    Ok(Case::new(format!("{job_name}, on {filling_name}"), step))
}

/// Makes and names a job of the given `kind`. `polynomials` fills a number of slots.
fn job(kind: usize, polynomials: impl FnOnce(usize) -> Vec<u8>) -> (String, RingJob) {
    match kind {
        0..4 => {
            let k = kind + 1;
            (format!("an inner product of {k}"), RingJob::inner(polynomials(2 * k)))
        }
        4..13 => {
            let k = 2 + (kind - 4) % 3;
            let (form, rows) = match (kind - 4) / 3 {
                0 => (MatrixForm::Keys, k),
                1 => (MatrixForm::Encrypt, k + 1),
                _ => (MatrixForm::Decrypt, 1),
            };
            let input = polynomials(k + rows + rows * k);
            (format!("a matrix of {rows} by {k}"), RingJob::matrix(form, rows, k, input))
        }
        _ => {
            let commands = vec![
                Command::new(Opcode::Inverse, 8, [8, 0, 0]),
                Command::new(Opcode::Difference, 8, [16, 0, 8]),
                Command::new(Opcode::Product, 8, [24, 16, 3]),
                Command::new(Opcode::Sum, 1, [0, 31, 31]),
                Command::new(Opcode::Forward, 1, [0, 0, 0]),
                Command { terms: 3, ..Command::new(Opcode::InverseProduct, 2, [1, 24, 8]) },
                Command::new(Opcode::Inverse, 1, [3, 2, 0]),
                Command::new(Opcode::Difference, 2, [4, 4, 5]),
            ];
            let job = RingJob { input: polynomials(8), commands, outputs: 0..32 };
            ("eight commands over all slots".into(), job)
        }
    }
}
