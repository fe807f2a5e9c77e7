//! Jobs for a ring PE, on seeded and on extreme polynomials.

use pqcha_software::{Command, Form, RingJob, Seeded, Step};

use super::case::{Case, Question};

const Q: u16 = 3329;

/// How many kinds of job there are.
pub(super) const JOBS: u64 = 14;

/// The coefficient at a place, from a drawn one.
type Filling = fn(usize, u16) -> u16;

pub(super) const EXTREMES: [(&str, Filling); 6] = [
    ("zeros", |_, _| 0),
    ("q - 1 throughout", |_, _| Q - 1),
    ("0 and q - 1 in turn", |at, _| (Q - 1) * (at % 2) as u16),
    ("the edges of the range", |_, drawn| [0, 1, Q / 2, Q / 2 + 1, Q - 1][usize::from(drawn % 5)]),
    ("only the highest term", |at, _| u16::from(at % 256 == 255)),
    ("unreduced coefficients", |at, drawn| [Q, u16::MAX, drawn, drawn][at % 4]),
];

pub(super) fn generated(
    function: &'static str,
    random: &mut Seeded,
    id: u64,
    is_edge: bool,
) -> Case {
    let seeded: (&str, Filling) = ("seeded polynomials", |_, drawn| drawn % Q);
    let (filling, fill) =
        if is_edge { EXTREMES[(id / JOBS) as usize % EXTREMES.len()] } else { seeded };
    let mut input = |slots: usize| -> Vec<u8> {
        (0..256 * slots)
            .flat_map(|at| fill(at, random.below(1 << 16) as u16).to_le_bytes())
            .collect()
    };
    let kind = (id % JOBS) as usize;
    let (what, job) = match kind {
        0..4 => (format!("an inner product of {}", kind + 1), RingJob::inner(input(2 * kind + 2))),
        4..13 => {
            let k = 2 + (kind - 4) % 3;
            let (form, rows) =
                [(Form::Keys, k), (Form::Encrypt, k + 1), (Form::Decrypt, 1)][(kind - 4) / 3];
            let job = RingJob::matrix(form, (rows, k), input(k + rows + rows * k));
            (format!("a matrix of {rows} by {k}"), job)
        }
        _ => {
            let commands = vec![
                Command::new(Step::Inverse, 8, [8, 0, 0]),
                Command::new(Step::Difference, 8, [16, 0, 8]),
                Command::new(Step::Product, 8, [24, 16, 3]),
                Command::new(Step::Sum, 1, [0, 31, 31]),
                Command::new(Step::Forward, 1, [0, 0, 0]),
                Command { terms: 3, ..Command::new(Step::InverseProduct, 2, [1, 24, 8]) },
                Command::new(Step::Inverse, 1, [3, 2, 0]),
                Command::new(Step::Difference, 2, [4, 4, 5]),
            ];
            (
                "eight commands over all slots".into(),
                RingJob { input: input(8), commands, outputs: 0..32 },
            )
        }
    };
    Case {
        id,
        title: Some(format!("{what}, on {filling}")),
        function,
        label: "out",
        expected: job.modelled(),
        question: Question::Ring(job),
        ..Case::default()
    }
}
