//! JUnit XML: a test for each fault and each pass, and one for how much was judged.

use super::Report;
use crate::record::Status;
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
            let remark = finding.remark().map(|remark| format!("; {remark}")).unwrap_or_default();
            status.set_message(format!("{}: {}{remark}", finding.status, finding.message));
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
        report.add_test_suites([faults, passes, self.coverage_suite()]);
        // XML has no way to write these two characters, and the library lets them through.
        report
            .to_string()
            .expect("a string takes any text")
            .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    }

    fn coverage_suite(&self) -> TestSuite {
        let mut status = match self.is_inconclusive {
            true => TestCaseStatus::non_success(NonSuccessKind::Failure),
            false if self.gaps.is_empty() => TestCaseStatus::success(),
            false => TestCaseStatus::skipped(),
        };
        status.set_type("inconclusive").set_message(self.gaps.join("; "));
        let mut case = TestCase::new("enough was judged", status);
        case.set_classname("outlive.coverage").set_system_out(self.totals());
        let mut suite = TestSuite::new("coverage");
        suite.add_test_case(case);
        suite
    }
}
