//! The section of a search for leaks: its findings, and t over time for each test of power.

use pqcha_results::Document;
use pqcha_results::leak::{Curve, CurvePoint, LeakResult, THRESHOLD, TTestRun};
use pqcha_system::printable;

use crate::chart::{CurveChart, Frame, colour};
use crate::section::{Exhibit, Group, Section};

pub(super) fn section(name: &str, result: &LeakResult) -> Section {
    let mut facts = vec![("Core", result.subject()), ("Conditions", result.conditions())];
    facts.extend(result.notes.iter().map(|note| ("Note", note.clone())));
    facts.push(("Limits", result.limits.clone()));

    let mut plots = Vec::new();
    for test in &result.t_tests {
        plots.extend(test.curves.iter().filter_map(|curve| plot(test, curve)));
    }
    Section {
        title: format!("Leaks of {}: {name}", result.core),
        answers: [vec![result.verdict()], result.answers()].concat(),
        facts,
        groups: vec![
            Group::open("t over time").with_plots(plots),
            Group::open_if("Findings and tests", result.has_findings())
                .with_tables(result.tables()),
        ],
    }
}

fn plot(test: &TTestRun, curve: &Curve) -> Option<Exhibit> {
    let TTestRun { operation, secret, traces, .. } = test;
    let order = curve.order;
    let other_class = if test.is_control { "the same" } else { "random" };
    let of_set = |t: fn(&CurvePoint) -> f64| {
        curve.points.iter().map(|point| (point.cycle as f64, t(point))).collect()
    };
    let chart = CurveChart {
        frame: Frame {
            title: printable(&format!("{operation}: t of order {order}")),
            legend: vec![
                ("first set", colour::BLUE),
                ("second set", colour::ORANGE),
                ("threshold", colour::INK),
            ],
            sources: vec![printable(&format!(
                "simulated toggles of the whole core, without glitches; fixed against {other_class} \
                 {secret}, {traces} traces in two sets"
            ))],
        },
        x_unit: "cycle",
        y_unit: "t",
        curves: vec![
            (colour::ORANGE, of_set(|point| point.second)),
            (colour::BLUE, of_set(|point| point.first)),
        ],
        threshold: (colour::INK, THRESHOLD),
    };
    let caption = "A cycle counts only if both sets pass the threshold on the same side. \
                   In a long call, each point is the peak of several cycles.";
    Some(Exhibit::plot(&format!("t-{operation}-order-{order}"), caption, chart.to_svg()?))
}
