//! The result of one or more campaigns, and its forms: JSON, JUnit XML, Markdown and HTML.

mod findings;
mod html;
mod junit;
pub(crate) mod markdown;
pub(crate) mod merge;

use crate::campaign::record::{Coverage, Obstacle, Record, Settings, Tally};
use crate::finding::signature::Signature;
use crate::pipeline::PassCounts;
pub use findings::Finding;
pub(crate) use findings::{Earlier, Status};
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The version of `report.json`, and of all else that `--json` prints.
pub(crate) const JSON_FORMAT: u32 = 1;

/// What a campaign found. It serializes as `report.json` does.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    format: u32,
    pub(crate) programs: u64,
    pub(crate) mean_instructions: f64,
    pub(crate) judged: u64,
    pub(crate) inconclusive: u64,
    pub(crate) unsupported: u64,
    pub(crate) refused: u64,
    /// By name, or by `target/name` if there are several targets.
    pub(crate) passes: BTreeMap<String, PassCounts>,
    pub(crate) findings: Vec<Finding>,
    /// The baseline's faults that were not hit again.
    pub(crate) baseline: Vec<Finding>,
    pub(crate) obstacles: BTreeMap<String, Obstacle>,
    pub(crate) coverage: BTreeMap<String, Coverage>,
    /// Whether every campaign reached its limit.
    pub(crate) complete: bool,
    /// Summed over the campaigns.
    pub(crate) seconds: f64,
    pub(crate) programs_per_second: f64,
    pub(crate) campaigns: Vec<Part>,
    #[serde(skip)]
    pub(crate) folder: Option<PathBuf>,
}

/// One campaign or shard.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Part {
    #[serde(flatten)]
    pub settings: Settings,
    pub programs: u64,
    pub seconds: f64,
    pub complete: bool,
}

impl Report {
    /// How many programs were generated.
    pub fn programs(&self) -> u64 {
        self.programs
    }

    /// How many of them were judged. The others prove nothing.
    pub fn judged(&self) -> u64 {
        self.judged
    }

    /// How many programs a pass changed. One that changes few has hardly been tested.
    pub fn changed(&self, pass: &str) -> u64 {
        self.passes.get(pass).map_or(0, |counts| counts.changed)
    }

    /// One for each distinct fault.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    pub(crate) fn new(records: &[Record], baseline: &[Earlier]) -> Report {
        let is_known = |signature: &Signature| {
            records.iter().any(|record| record.known.contains(signature))
                || baseline.iter().any(|earlier| earlier.example.signature == *signature)
        };
        let findings = findings::collect(records, is_known);
        let was_hit =
            |e: &Earlier| findings.iter().any(|f| f.example.signature == e.example.signature);
        let not_hit = baseline.iter().filter(|earlier| !was_hit(earlier));
        let mut baseline: Vec<Finding> =
            not_hit.map(|e| Finding::new(e.example.clone(), Vec::new(), e.status)).collect();
        baseline.sort_by_key(|finding| finding.status);

        let mut tally = Tally::default();
        records.iter().for_each(|record| tally.add(&record.tally));
        let seconds = records.iter().map(|record| record.seconds).sum();
        Report {
            format: JSON_FORMAT,
            programs: tally.programs,
            mean_instructions: ratio(tally.instructions, tally.programs as f64),
            judged: tally.judged(),
            inconclusive: tally.inconclusive,
            unsupported: tally.unsupported,
            refused: tally.refused,
            passes: passes_by_target(records).unwrap_or(tally.passes),
            findings,
            baseline,
            obstacles: tally.obstacles,
            coverage: tally.coverage,
            complete: records.iter().all(|record| record.complete),
            seconds,
            programs_per_second: ratio(tally.programs, seconds),
            campaigns: records.iter().map(Part::of).collect(),
            folder: None,
        }
    }

    /// The findings, then the baseline's other faults.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().chain(&self.baseline)
    }

    pub(crate) fn into_all(self) -> impl Iterator<Item = Finding> {
        self.findings.into_iter().chain(self.baseline)
    }

    pub(crate) fn count(&self, status: Status) -> usize {
        self.all().filter(|finding| finding.status == status).count()
    }

    /// Makes the paths, which were relative to the report's folder, start with `folder`.
    pub(crate) fn locate(&mut self, folder: &Path) {
        for finding in self.findings.iter_mut().chain(&mut self.baseline) {
            finding.path = folder.join(&finding.path).to_string_lossy().into_owned();
        }
        self.folder = Some(folder.to_owned());
    }

    pub(crate) fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report is plain data") + "\n"
    }

    /// The result in one sentence.
    pub(crate) fn headline(&self) -> String {
        let mut faults = vec![plural(self.count(Status::New) as u64, "new fault")];
        for status in [Status::Known, Status::NotReplayed, Status::Fixed] {
            let count = self.count(status);
            faults.extend((count > 0).then(|| format!("{count} {status}")));
        }
        let unfinished = if self.complete { "" } else { " (unfinished)" };
        format!("{} in {}{unfinished}", faults.join(", "), plural(self.programs, "program"))
    }

    /// The counts that say how much was really tested, in one sentence.
    pub(crate) fn totals(&self) -> String {
        format!(
            "{} judged, {} inconclusive, {} unsupported, {} refused; {:.0} instructions on average; \
             {} programs a second",
            grouped(self.judged),
            grouped(self.inconclusive),
            grouped(self.unsupported),
            grouped(self.refused),
            self.mean_instructions,
            grouped(self.programs_per_second.round() as u64),
        )
    }

    /// The most frequent first.
    pub(crate) fn top_obstacles(&self, limit: usize) -> Vec<(&String, &Obstacle)> {
        let mut obstacles: Vec<_> = self.obstacles.iter().collect();
        obstacles.sort_by_key(|(_, obstacle)| std::cmp::Reverse(obstacle.count));
        obstacles.truncate(limit);
        obstacles
    }
}

impl Part {
    fn of(record: &Record) -> Part {
        let Record { seconds, complete, .. } = *record;
        Part {
            settings: record.settings.clone(),
            programs: record.tally.programs,
            seconds,
            complete,
        }
    }

    pub fn programs_per_second(&self) -> u64 {
        ratio(self.programs, self.seconds).round() as u64
    }
}

impl Coverage {
    pub fn percent_executed(&self) -> f64 {
        100.0 * ratio(self.executed, self.generated as f64)
    }
}

impl PassCounts {
    pub(crate) fn percent_changed(&self) -> f64 {
        100.0 * ratio(self.changed, self.runs as f64)
    }
}

/// Several compilers have a `mem2reg`. None if there is only one compiler.
fn passes_by_target(records: &[Record]) -> Option<BTreeMap<String, PassCounts>> {
    records.iter().find(|record| record.settings.target != records[0].settings.target)?;
    let mut passes: BTreeMap<String, PassCounts> = BTreeMap::new();
    for record in records {
        for (name, &counts) in &record.tally.passes {
            *passes.entry(format!("{}/{name}", record.settings.target)).or_default() += counts;
        }
    }
    Some(passes)
}

fn ratio(part: u64, whole: f64) -> f64 {
    if whole > 0.0 { part as f64 / whole } else { 0.0 }
}

/// With thousands separators.
pub(crate) fn grouped(number: impl std::borrow::Borrow<u64>) -> String {
    indicatif::HumanCount(*number.borrow()).to_string()
}

pub(crate) fn plural(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}
