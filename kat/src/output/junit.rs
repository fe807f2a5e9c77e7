//! A [`Summary`] as JUnit XML: a test case for each PE and source, and one for each failure.

use std::io::{self, Write};

use pqcha_system::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::terminal::failure_lines;
use crate::summary::{Suite, Summary, Verdict};

pub(crate) fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report::new(printable(&format!("pqcha kat on {}", summary.label)));
    report.add_test_suites(summary.suites.iter().map(|suite| test_suite(suite, &summary.label)));

    // A CI system must not show green for a run that exits 2.
    let error = |name: &str, text: &str| {
        case("files", name, with(TestCaseStatus::non_success(NonSuccessKind::Error), text))
    };
    let mut errors: Vec<_> =
        summary.all_errors().iter().map(|cause| error(&cause.file, &cause.to_string())).collect();
    errors.extend(summary.device_error.iter().map(|cause| error("device", &cause.to_string())));
    if errors.is_empty() && summary.verdict() == Verdict::BadInput {
        errors.push(error("run", "nothing was tested in full"));
    }
    if !errors.is_empty() {
        let mut suite = TestSuite::new("files");
        suite.add_test_cases(errors);
        report.add_test_suite(suite);
    }
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

/// The report of a run that could not start.
pub(crate) fn write_start_error(message: &str, out: &mut dyn Write) -> io::Result<()> {
    let lines: Vec<_> = message.lines().map(printable).collect();
    let status = with(TestCaseStatus::non_success(NonSuccessKind::Error), &lines.join("\n"));
    let mut suite = TestSuite::new("files");
    suite.add_test_case(case("files", "start", status));
    let mut report = Report::new("pqcha kat");
    report.add_test_suite(suite);
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn test_suite(suite: &Suite, device: &str) -> TestSuite {
    let mut tests = TestSuite::new(printable(&format!("{}: {}", suite.file, suite.subject)));
    tests.add_properties([
        ("device", &*printable(device)),
        ("kind", suite.kind.name()),
        ("format", &suite.format),
    ]);
    let class = format!("{}.{}", suite.subject, suite.file);
    for (op, calls) in suite.calls.iter().filter(|(_, calls)| calls.passed > 0 && calls.failed == 0)
    {
        let mut passed = case(&class, op.name(), TestCaseStatus::success());
        passed.set_assertions(calls.passed as usize);
        tests.add_test_case(passed);
    }
    tests.add_test_cases(suite.failures.iter().map(|failure| {
        let status = with(
            TestCaseStatus::non_success(NonSuccessKind::Failure),
            &failure_lines(suite, failure).join("\n"),
        );
        case(&class, &format!("{} of record {}", failure.op, failure.record), status)
    }));
    tests.add_test_cases(suite.faults.iter().map(|fault| {
        let status = with(
            TestCaseStatus::non_success(NonSuccessKind::Error),
            &printable(&fault.error.to_string()),
        );
        case(&class, &format!("{} of record {}", fault.op, fault.record), status)
    }));
    tests.add_test_cases(suite.skips.iter().map(|((op, why), calls)| {
        case(
            &class,
            &format!("{op}, {calls} calls"),
            with(TestCaseStatus::skipped(), &printable(why)),
        )
    }));
    tests
}

fn case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(printable(name), status);
    case.set_classname(printable(class));
    case
}

/// Each line of `text` is printable already.
fn with(mut status: TestCaseStatus, text: &str) -> TestCaseStatus {
    status.set_message(text.lines().next().unwrap_or_default()).set_description(text);
    status
}
