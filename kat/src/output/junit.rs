//! A [`Summary`] as JUnit XML.
//!
//! Each file and scheme is a test suite. It has a test case for each operation that passed, and one
//! for each failure, fault and kind of skip.

use std::io::{self, Write};

use pqcha_system::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::terminal::failure_lines;
use crate::summary::{Suite, Summary, Verdict};

/// The name of the suite, and of the class, for errors that belong to no record.
const FILES: &str = "files";

pub(crate) fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report::new(printable(&format!("pqcha kat on {}", summary.label)));
    for suite in &summary.suites {
        report.add_test_suite(test_suite(suite, &summary.label));
    }
    finish(report, errors_of_run(summary), out)
}

/// Writes the report of a run that could not start.
pub(crate) fn write_start_error(message: &str, out: &mut dyn Write) -> io::Result<()> {
    let lines: Vec<_> = message.lines().map(printable).collect();
    let error = error_case(FILES, "start", &lines.join("\n"));
    finish(Report::new("pqcha kat"), vec![error], out)
}

fn finish(mut report: Report, errors: Vec<TestCase>, out: &mut dyn Write) -> io::Result<()> {
    if !errors.is_empty() {
        let mut suite = TestSuite::new(FILES);
        suite.add_test_cases(errors);
        report.add_test_suite(suite);
    }
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

/// Lists the errors that belong to no record. Without them, a CI system would show green for a run
/// that exits 2 or 3.
fn errors_of_run(summary: &Summary) -> Vec<TestCase> {
    let mut errors = Vec::new();
    for error in summary.all_errors() {
        errors.push(error_case(FILES, &error.file, &error.to_string()));
    }
    if let Some(error) = &summary.device_error {
        errors.push(error_case(FILES, "device", &error.to_string()));
    }
    if errors.is_empty() && summary.verdict() == Verdict::BadInput {
        errors.push(error_case(FILES, "run", "nothing was tested in full"));
    }
    errors
}

fn test_suite(suite: &Suite, device: &str) -> TestSuite {
    let mut tests = TestSuite::new(printable(&format!("{}: {}", suite.file, suite.subject)));
    tests.add_properties([
        ("device", &*printable(device)),
        ("kind", suite.kind.name()),
        ("format", &suite.format),
    ]);
    let class = format!("{}.{}", suite.subject, suite.file);
    for (op, calls) in &suite.calls {
        if calls.passed > 0 && calls.failed == 0 {
            let mut passed = test_case(&class, op.name(), TestCaseStatus::success());
            passed.set_assertions(calls.passed as usize);
            tests.add_test_case(passed);
        }
    }
    for failure in &suite.failures {
        let name = format!("{} of record {}", failure.op, failure.record);
        let text = failure_lines(suite, failure).join("\n");
        let status = with_text(TestCaseStatus::non_success(NonSuccessKind::Failure), &text);
        tests.add_test_case(test_case(&class, &name, status));
    }
    for fault in &suite.faults {
        let name = format!("{} of record {}", fault.op, fault.record);
        tests.add_test_case(error_case(&class, &name, &printable(&fault.error.to_string())));
    }
    for ((op, reason), calls) in &suite.skips {
        let status = with_text(TestCaseStatus::skipped(), &printable(reason));
        tests.add_test_case(test_case(&class, &format!("{op}, {calls} calls"), status));
    }
    tests
}

fn test_case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(printable(name), status);
    case.set_classname(printable(class));
    case
}

fn error_case(class: &str, name: &str, text: &str) -> TestCase {
    test_case(class, name, with_text(TestCaseStatus::non_success(NonSuccessKind::Error), text))
}

/// Gives `status` the first line of `text` as its message, and all of it as its description. Each
/// line must be printable already.
fn with_text(mut status: TestCaseStatus, text: &str) -> TestCaseStatus {
    status.set_message(text.lines().next().unwrap_or_default());
    status.set_description(text);
    status
}
