//! The section of a search for leaks: its findings, and t over time for each test of power.

use pqcha_results::leak::{Curve, CurvePoint, LeakResult, THRESHOLD, TTestRun};
use pqcha_results::{Document, counted};

use crate::chart::style::{self, Dash, Stroke};
use crate::chart::{Axis, Frame, Line, LineChart};
use crate::exhibit::Exhibit;
use crate::input::Input;
use crate::section::{Group, Section, Standing, Verdict};

pub(super) fn section(input: &Input, result: &LeakResult) -> (Section, Verdict) {
    let mut facts = vec![("Conditions", result.conditions())];
    if !input.has_core() {
        facts.insert(0, ("Core", result.subject()));
    }
    facts.extend(result.notes.iter().map(|note| ("Note", note.clone())));
    facts.push(("Limits", result.limits.clone()));

    let mut plots = Vec::new();
    for test in &result.t_tests {
        plots.extend(test.curves.iter().filter_map(|curve| plot(test, curve)));
    }
    let section = Section {
        title: input.title("Leaks", None),
        answers: [vec![result.verdict()], result.answers()].concat(),
        facts,
        groups: vec![
            Group::open("t over time").with(plots),
            Group::open_if("Findings and tests", result.has_findings())
                .with_tables(result.tables()),
        ],
    };
    (section, verdict(result))
}

fn verdict(result: &LeakResult) -> Verdict {
    let tests = [
        ("timing", !result.timing_tests.is_empty(), result.timing.len()),
        ("residue", result.residue_test.is_some(), result.residue.len()),
        ("power", !result.t_tests.is_empty(), result.power.len()),
    ];
    let findings = tests.map(|(name, has_run, count)| match (has_run, count) {
        (false, _) => format!("{name}: not tested"),
        (true, 0) => format!("{name}: none"),
        (true, _) => format!("{name}: {}", counted(count, "finding")),
    });
    let (standing, word) = if result.has_findings() {
        (Standing::Failure, "leaks")
    } else if result.has_tested() {
        (Standing::Pass, "no leak found")
    } else {
        (Standing::Doubt, "not tested")
    };
    Verdict::new(standing, word, findings.join("; "), [result.source])
}

fn plot(test: &TTestRun, curve: &Curve) -> Option<Exhibit> {
    let TTestRun { operation, secret, traces, .. } = test;
    let order = curve.order;
    let other_class = if test.is_control { "the same" } else { "random" };
    let of_set = |t: fn(&CurvePoint) -> f64| {
        curve.points.iter().map(move |point| (point.cycle as f64, t(point)))
    };
    let last_cycle = curve.points.last()?.cycle.max(1) as f64;
    let threshold = |name, t| {
        Line::new(name, Stroke::line(style::RED, Dash::Dashed), [(0.0, t), (last_cycle, t)])
    };
    let chart = LineChart {
        frame: Frame {
            title: format!("{operation}: t of order {order}"),
            sources: vec![format!(
                "simulated: toggles of the whole core, without glitches; fixed against {other_class} \
                 {secret}, {traces} traces in two sets."
            )],
        },
        x_axis: Axis::linear("cycle"),
        y_axis: Axis::linear("t"),
        // Dashes would be lost in so jagged a curve, so the sets are light and dark.
        lines: vec![
            Line::new(
                "first set",
                Stroke::line(style::SKY, Dash::Solid),
                of_set(|point| point.first),
            ),
            Line::new(
                "second set",
                Stroke::line(style::INK, Dash::Solid),
                of_set(|point| point.second),
            ),
            threshold("threshold", THRESHOLD),
            threshold("", -THRESHOLD),
        ],
        names: Vec::new(),
    };
    let caption = "A cycle counts only if both sets pass the threshold on the same side. \
                   In a long call, each point is the peak of several cycles.";
    Exhibit::plot(&format!("t-{operation}-order-{order}"), caption, chart)
}
