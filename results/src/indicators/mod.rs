//! Reduces a result of any kind to what a comparison sets side by side: figures, verdicts, and the
//! conditions that they hold under.
//!
//! This file has those parts, and each other file implements [`Comparable`] for some kinds of result. The
//! folder may use every kind.

mod bench;
mod checks;
mod machine;
mod sweep;
mod synthesis;
mod workloads;

use pqcha_runtime::Op;
use serde::{Deserialize, Serialize};

use crate::units::NS_PER_US;
use crate::{Area, AreaFigure, Figure, Simulation};

/// The condition that names the part of a result's routed figures.
pub const ROUTED_PART: &str = "part";

/// A kind of result that `pqcha compare` can set beside another of its kind.
pub trait Comparable {
    /// Lists what a comparison shows of the result.
    fn indicators(&self) -> Indicators;
}

/// All that a comparison shows of one result.
#[derive(Clone, Debug, Default)]
pub struct Indicators {
    /// The numbers.
    pub figures: Vec<Indicator>,
    /// The findings that are no numbers.
    pub verdicts: Vec<Finding>,
    /// The name and the value of each setting that would change the figures of any design.
    pub conditions: Vec<(&'static str, String)>,
    /// The processor on which the host's times were taken, if there are any.
    pub host_cpu: Option<String>,
}

/// One figure of a result, under a name by which it is found in another result.
#[derive(Clone, Debug)]
pub struct Indicator {
    /// What the figure is about, such as `ml-kem-768 encaps`. It is empty for the core as a whole.
    pub subject: String,
    /// What is counted, with its unit, such as `cycles` or `time, us`.
    pub quantity: &'static str,
    /// The number, in that unit.
    pub figure: Figure,
    /// Which way is an improvement.
    pub better: Better,
    /// Whether the same design gives the same number again.
    pub repeatability: Repeatability,
}

/// Which way a figure improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    /// Less is better, as with cycles and area.
    Lower,
    /// More is better, as with a clock or a throughput.
    Higher,
    /// The figure is shown, and is never a regression.
    Neither,
}

/// Whether a second run of the same design gives the same figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeatability {
    /// The figure is counted or computed, so any difference is real.
    Exact,
    /// The figure is read from the host's clock.
    Noisy {
        /// The time of a piece of software in the same run. It shows how fast the host was then.
        yardstick_ns: Option<f64>,
    },
    /// The figure is read from the clock of a host that was busy with other work.
    Disturbed,
    /// The figure is modelled, but a measured time of the host limits it.
    LimitedByHost,
}

/// One verdict of a result, under a name by which it is found in another result.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What was judged, such as `ml-kem-768 vectors`.
    pub subject: String,
    /// The judgement.
    pub verdict: Verdict,
    /// Whether the words of the verdict must not be shown, because they may give a secret away. A
    /// comparison says only whether they differ.
    pub is_private: bool,
}

/// A judgement in a few words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The words, such as `failed (3 of 100)`.
    pub text: String,
    /// Whether that is a pass. It is absent for a statement that is neither a pass nor a failure.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    /// How many records have failed, or how many leaks were found, if the verdict counts them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failures: Option<u64>,
}

impl Verdict {
    /// Makes a statement that is neither a pass nor a failure.
    pub fn statement(text: impl Into<String>) -> Self {
        Self { text: text.into(), passed: None, failures: None }
    }
}

impl Indicators {
    /// Adds a figure that the same design always gives again.
    fn exact(&mut self, subject: &str, quantity: &'static str, figure: Figure, better: Better) {
        self.add(subject, quantity, figure, better, Repeatability::Exact);
    }

    /// Adds the projected throughput of a card. It has a spread where the host's measured packing limits
    /// it, and then says nothing of the design.
    fn projected_rate(&mut self, subject: &str, rate: Figure) {
        let repeatability = match rate.spread {
            None => Repeatability::Exact,
            Some(_) => Repeatability::LimitedByHost,
        };
        self.add(subject, "card's calls/s", rate, Better::Higher, repeatability);
    }

    fn add(
        &mut self,
        subject: &str,
        quantity: &'static str,
        figure: Figure,
        better: Better,
        repeatability: Repeatability,
    ) {
        let subject = subject.to_owned();
        self.figures.push(Indicator { subject, quantity, figure, better, repeatability });
    }

    /// Adds each count of `area` that is known.
    fn area<F: AreaFigure>(&mut self, subject: &str, area: &Area<F>) {
        let counts = [
            ("LUT", area.lut.known()),
            ("FF", area.ff.known()),
            ("DSP", area.dsp.known()),
            ("BRAM36", area.bram36.known()),
            ("URAM", area.uram),
        ];
        for (name, count) in counts {
            if let Some(count) = count {
                self.exact(subject, name, count, Better::Lower);
            }
        }
    }

    /// Adds the Fmax of `subject` on `part`. The part stands in the figure's name, so that it meets only
    /// the clock of the same part.
    fn routed_clock(&mut self, subject: &str, part: &str, fmax_mhz: Figure) {
        let subject = if subject.is_empty() { part.into() } else { format!("{subject} on {part}") };
        self.exact(&subject, "Fmax, MHz", fmax_mhz, Better::Higher);
        self.condition(ROUTED_PART, part);
    }

    /// Adds a pass or a failure.
    fn judge(&mut self, subject: &str, text: impl Into<String>, passed: bool) {
        self.find(subject, Verdict { passed: Some(passed), ..Verdict::statement(text) }, false);
    }

    /// Adds a failure that consists of so many `failures`.
    fn fail(&mut self, subject: &str, text: String, failures: u64) {
        self.find(subject, Verdict { text, passed: Some(false), failures: Some(failures) }, false);
    }

    /// Adds a statement that is neither a pass nor a failure.
    fn state(&mut self, subject: &str, text: impl Into<String>) {
        self.find(subject, Verdict::statement(text), false);
    }

    /// Adds a value of which a comparison may say only whether it differs.
    fn state_privately(&mut self, subject: &str, value: String) {
        self.find(subject, Verdict::statement(value), true);
    }

    fn find(&mut self, subject: &str, verdict: Verdict, is_private: bool) {
        self.verdicts.push(Finding { subject: subject.into(), verdict, is_private });
    }

    fn condition(&mut self, name: &'static str, value: impl ToString) {
        self.conditions.push((name, value.to_string()));
    }

    /// Records the device, and what its cycles depend on if it is simulated.
    fn device(&mut self, name: &str, simulation: Option<&Simulation>) {
        self.condition("device", name);
        if let Some(simulation) = simulation {
            self.condition("simulation", simulation);
        }
    }
}

/// Turns a figure of nanoseconds into one of microseconds.
fn in_microseconds(nanoseconds: Figure) -> Figure {
    nanoseconds.divided_by(NS_PER_US)
}

/// Tells whether the operation `op` is judged by its mean, and not by its median. Signing is, since a few
/// long signatures lift the mean, and the median does not show them.
pub fn is_judged_by_mean(op: &str) -> bool {
    op == Op::Sign.name()
}
