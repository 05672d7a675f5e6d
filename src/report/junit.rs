//! JUnit XML: a test for each pass, and one for each fault.

use super::{Report, Status};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::time::Duration;

impl Report {
    /// A new fault is a failure and a known one is skipped, so the job fails as `outlive` does.
    pub(crate) fn junit(&self) -> String {
        let mut passes = TestSuite::new("passes");
        for (name, counts) in &self.passes {
            let status = if counts.runs > counts.refused && self.judged > 0 {
                TestCaseStatus::success()
            } else {
                TestCaseStatus::skipped()
            };
            let mut case = TestCase::new(format!("{name} ran"), status);
            case.set_classname("outlive.passes");
            case.set_system_out(format!("changed {} of {} programs", counts.changed, counts.runs));
            passes.add_test_case(case);
        }
        let mut faults = TestSuite::new("findings");
        for finding in self.all() {
            let mut status = match finding.status {
                Status::New => TestCaseStatus::non_success(NonSuccessKind::Failure),
                Status::Known | Status::NotReplayed => TestCaseStatus::skipped(),
                Status::Fixed => TestCaseStatus::success(),
            };
            status.set_type(finding.verdict.name());
            status.set_message(format!("{}: {}", finding.status, finding.message));
            status.set_description(format!(
                "{finding}\nhits: {}\ncase: {}",
                finding.count, finding.path
            ));
            let mut case = TestCase::new(finding.signature.as_str(), status);
            case.set_classname(format!("outlive.{}", finding.target));
            faults.add_test_case(case);
        }
        let mut report = quick_junit::Report::new("outlive");
        report.set_time(Duration::try_from_secs_f64(self.seconds).unwrap_or_default());
        report.add_test_suites([faults, passes]);
        report.to_string().expect("a string takes any text")
    }
}
