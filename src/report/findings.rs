//! Sorts hits into findings, one for each distinct fault.

use crate::campaign::record::{Hits, Look, Record};
use crate::finding::example::{CASE_FILE, Example};
use crate::finding::native::Native;
use crate::finding::signature::{Group, Signature};
use crate::folder::FINDINGS;
use outlive_interp::Verdict;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fmt;

/// How a fault stands against what was known before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    New,
    Known,
    /// It was not hit again, and its case could not be judged.
    NotReplayed,
    /// Its case was replayed, and passed.
    Fixed,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Status::New => "new",
            Status::Known => "known",
            Status::NotReplayed => "not replayed",
            Status::Fixed => "fixed",
        })
    }
}

/// A fault of the baseline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Earlier {
    pub example: Example,
    pub status: Status,
}

/// One distinct fault. It displays as its explanation.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    pub(crate) id: String,
    #[serde(with = "crate::named")]
    pub(crate) verdict: Verdict,
    pub(crate) target: String,
    pub(crate) passes: Vec<String>,
    pub(crate) signature: String,
    pub(crate) message: String,
    pub(crate) instructions: usize,
    pub(crate) reduced: bool,
    pub(crate) count: u64,
    pub(crate) known: bool,
    pub(crate) status: Status,
    pub(crate) native: Option<Native>,
    /// Of the case.
    pub(crate) path: String,
    /// Where it was first hit; none for a fault that only the baseline has.
    pub(crate) first: Option<Origin>,
    #[serde(skip)]
    pub(crate) example: Example,
    /// Further reduced cases with the same signature.
    #[serde(skip)]
    pub(crate) others: Vec<Example>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Origin {
    pub seed: u64,
    pub program: u64,
}

impl Finding {
    /// What kind of fault it is.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// The guilty pass, or all that it takes if the fault shows only end to end.
    pub fn passes(&self) -> &[String] {
        &self.passes
    }

    /// How many programs hit it.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The size of its case.
    pub fn instructions(&self) -> usize {
        self.instructions
    }

    /// The smallest case that shows it, as SIL text.
    pub fn case(&self) -> &str {
        self.example.case()
    }

    /// The number, from 0, of the first program that hit it.
    #[cfg(feature = "planted-bugs")]
    #[doc(hidden)]
    pub fn first_program(&self) -> Option<u64> {
        self.first.map(|first| first.program)
    }

    /// How long each of its examples took to reduce.
    #[cfg(feature = "planted-bugs")]
    #[doc(hidden)]
    pub fn reduction_times(&self) -> impl Iterator<Item = std::time::Duration> {
        let all = [&self.example].into_iter().chain(&self.others);
        all.filter_map(|example| example.reduction_seconds).map(std::time::Duration::from_secs_f64)
    }

    pub(super) fn new(example: Example, others: Vec<Example>, status: Status) -> Finding {
        let (id, group) = (example.signature.id(), &example.signature.group);
        Finding {
            verdict: group.verdict,
            target: group.target.clone(),
            passes: group.passes.clone(),
            signature: example.signature.to_string(),
            message: example.explanation.message.clone(),
            instructions: example.instructions,
            reduced: example.reduction_seconds.is_some(),
            count: 0,
            known: status != Status::New,
            status,
            native: example.native.clone(),
            path: format!("{FINDINGS}/{id}/{CASE_FILE}"),
            id,
            first: None,
            example,
            others,
        }
    }

    /// The content of its folder.
    pub(crate) fn files(&self) -> BTreeMap<String, String> {
        let mut files = self.example.files.clone();
        files.insert("report.md".to_owned(), super::markdown::bug_report(&self.example));
        let others = (1..).zip(&self.others);
        files.extend(others.map(|(n, other)| (format!("other-{n}.sil"), other.case().to_owned())));
        files
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.example.render(false))
    }
}

/// The hits of all records that look the same.
struct Alike<'a> {
    look: &'a Look,
    count: u64,
    first: Origin,
    example: Option<&'a Example>,
}

/// The hits with one signature.
struct Fault<'a> {
    /// Those that were examined, and so have an example.
    examined: Vec<(&'a Look, &'a Example)>,
    count: u64,
    first: Origin,
}

/// The findings of `records`, which are the same however the programs were split among them.
pub(super) fn collect(records: &[Record], is_known: impl Fn(&Signature) -> bool) -> Vec<Finding> {
    let groups = by_group(records).into_values();
    let faults = groups.flat_map(|group| sort_into_faults(&group));
    let finding = |fault: Fault| {
        let mut examples: Vec<Example> = fault.examined.iter().map(|(_, e)| (*e).clone()).collect();
        examples.sort_by_key(|example| (example.pipeline.len(), example.instructions));
        examples.dedup_by(|a, b| a.case() == b.case());
        let smallest = examples.remove(0);
        let status = if is_known(&smallest.signature) { Status::Known } else { Status::New };
        Finding {
            count: fault.count,
            first: Some(fault.first),
            ..Finding::new(smallest, examples, status)
        }
    };
    // Reduction may drop a pass that seemed guilty, so two groups can end in one signature.
    let mut merged: BTreeMap<Signature, Fault> = BTreeMap::new();
    for fault in faults {
        match merged.get_mut(&fault.examined[0].1.signature) {
            Some(same) => {
                (same.count, same.first) = (same.count + fault.count, same.first.min(fault.first));
                same.examined.extend(fault.examined);
            }
            None => drop(merged.insert(fault.examined[0].1.signature.clone(), fault)),
        }
    }
    let mut findings: Vec<Finding> = merged.into_values().map(finding).collect();
    findings.sort_by_key(|finding| finding.status);
    findings
}

/// In the order of their first programs, and with the examples that a single run would have taken.
fn by_group(records: &[Record]) -> BTreeMap<&Group, Vec<Alike<'_>>> {
    let mut all: Vec<(Origin, &Hits)> = Vec::new();
    for Record { settings, hits, .. } in records {
        let origin = |hits: &Hits| Origin { seed: settings.seed, program: hits.first_program };
        all.extend(hits.iter().map(|hits| (origin(hits), hits)));
    }
    all.sort_by_key(|(origin, _)| *origin);
    let mut groups: BTreeMap<&Group, Vec<Alike>> = BTreeMap::new();
    for (first, hits) in all {
        let group = groups.entry(&hits.look.group).or_default();
        if let Some(same) = group.iter_mut().find(|alike| *alike.look == hits.look) {
            same.count += hits.count;
            continue;
        }
        let is_novel = hits.look.is_novel(group.iter().map(|alike| alike.look));
        let example = hits.example.as_ref().filter(|_| is_novel);
        group.push(Alike { look: &hits.look, count: hits.count, first, example });
    }
    groups
}

/// Reduced examples found the faults. Every other hit counts for the fault that it resembles most.
fn sort_into_faults<'a>(group: &[Alike<'a>]) -> Vec<Fault<'a>> {
    let is_reduced = |alike: &Alike| alike.example.is_some_and(|e| e.reduction_seconds.is_some());
    let has_reduced = group.iter().any(is_reduced);
    let mut faults: Vec<Fault> = Vec::new();
    let mut rest = Vec::new();
    for alike in group {
        let founds = if has_reduced { is_reduced(alike) } else { faults.is_empty() };
        let Some(example) = alike.example.filter(|_| founds) else {
            rest.push(alike);
            continue;
        };
        match faults.iter_mut().find(|fault| fault.examined[0].1.signature == example.signature) {
            Some(fault) => {
                fault.examined.push((alike.look, example));
                fault.count += alike.count;
            }
            None => {
                let examined = vec![(alike.look, example)];
                faults.push(Fault { examined, count: alike.count, first: alike.first });
            }
        }
    }
    for alike in rest {
        let distance = |fault: &&mut Fault| {
            let lacks_edit =
                !alike.look.edit.parts().any(|part| part == fault.examined[0].1.signature.edit);
            let to_example = |(look, _): &(&Look, _)| {
                (look.kind != alike.look.kind, (look.edit.0 ^ alike.look.edit.0).count_ones())
            };
            (lacks_edit, fault.examined.iter().map(to_example).min())
        };
        if let Some(fault) = faults.iter_mut().min_by_key(distance) {
            (fault.count, fault.first) = (fault.count + alike.count, fault.first.min(alike.first));
        }
    }
    faults
}
