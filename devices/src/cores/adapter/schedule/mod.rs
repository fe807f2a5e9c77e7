//! Turns steps into the adapter's schedule, and into its two tables of moves.
//!
//! The schedule is one block of combinational logic, through which a token passes from line to line.
//! It stops at a line that takes time, and goes on in that line's last cycle. So steps that take no time
//! in a simulation take none here, and only a move can last longer than it does there.
//!
//! The modules from `planner` on are parts of one type, and call each other.
//!
//! | Module | Job |
//! |---|---|
//! | `line`, `pieces` | A line of the schedule; the tables of moves |
//! | `simplify` | What can be known of an expression before any call |
//! | `locals` | The adapter's registers for variables |
//! | `formula` | Writing an expression as Verilog |
//! | `planner` | The lines of one function, and those for each kind of step |
//! | `operands` | Bringing the values of a step into registers |
//! | `checks` | Ending a call whose values do not fit |
//! | `moves` | The lines for a `put`, a `get` and a `copy` |
//! | `routes`, `overlap` | The items of a move; keeping moves apart that must not overlap |
//! | `wide_pins` | The lines that move bytes to a pin or from one |

mod checks;
mod formula;
mod line;
mod locals;
mod moves;
mod operands;
mod overlap;
mod pieces;
mod planner;
mod routes;
mod simplify;
mod wide_pins;

pub(super) use line::as_comment;
pub(super) use pieces::Tables;
use planner::{FunctionLines, Planner};
use pqcha_system::FileError;
use serde::Serialize;

use super::nets::Nets;
use super::subject::Subject;

#[derive(Serialize)]
pub(super) struct Schedule {
    /// The lines of each function, in the order of the selector.
    functions: Vec<FunctionLines>,
    /// How many lines take time. They are numbered from 1.
    pub timed_lines: usize,
    /// The words of 64 bits that the variables of any one function take.
    local_words: u64,
    pub tables: Tables,
    /// For each channel, the most words that one call reads from it, if that is known.
    #[serde(skip)]
    pub most_words_read: Vec<Option<u64>>,
}

impl Schedule {
    /// Fails for a step that an adapter cannot take.
    pub fn new(subject: &Subject<'_>, nets: &Nets) -> Result<Self, FileError> {
        let mut schedule = Self {
            functions: Vec::new(),
            timed_lines: 0,
            local_words: 1,
            tables: Tables::new(subject),
            most_words_read: vec![Some(0); subject.channels.len()],
        };
        for (function, program) in &subject.functions {
            let mut planner = Planner::new(subject, nets, function, program, &mut schedule.tables);
            let mut lines = planner.plan(program)?;
            schedule.local_words = schedule.local_words.max(planner.formulas.locals.words());
            for (most, words) in schedule.most_words_read.iter_mut().zip(planner.words_read) {
                *most = most.zip(words).map(|(most, words)| most.max(words));
            }
            for waiting in lines.waits() {
                schedule.timed_lines += 1;
                waiting.number = schedule.timed_lines;
            }
            schedule.functions.push(lines);
        }
        Ok(schedule)
    }
}
