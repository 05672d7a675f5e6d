//! What a campaign has done so far: all that resuming, merging and reporting need.

use super::plan::Shard;
use crate::finding::example::Example;
use crate::finding::signature::{Edit, Group, Signature};
use crate::pipeline::PassCounts;
use outlive_interp::Verdict;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// All that decides what each program is and how it is judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub outlive_version: String,
    pub target: String,
    pub tool: Option<String>,
    pub tool_version: String,
    /// Empty if pipelines are drawn.
    pub passes: Vec<String>,
    pub lifetimes: Option<String>,
    pub form: Option<String>,
    pub size: usize,
    pub planted: Vec<String>,
    pub seed: u64,
    pub shard: Shard,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub settings: Settings,
    /// The size and age of the program under test, so that two builds never share one record.
    pub build: String,
    /// Whether the latest run reached its limit.
    pub complete: bool,
    pub seconds: f64,
    /// Of `seconds`, those that earlier runs which reached their limits took.
    pub seconds_completed: f64,
    /// Covers exactly the shard's first `tally.programs` programs.
    pub tally: Tally,
    /// In the order of their first programs.
    pub hits: Vec<Hits>,
    /// The faults that `--known` named.
    pub known: BTreeSet<Signature>,
}

impl Record {
    pub fn new(settings: Settings, build: String) -> Record {
        Record {
            settings,
            build,
            complete: false,
            seconds: 0.0,
            seconds_completed: 0.0,
            tally: Tally::default(),
            hits: Vec::new(),
            known: BTreeSet::new(),
        }
    }
}

/// Counts, which add up across batches and shards.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub programs: u64,
    pub instructions: u64,
    pub inconclusive: u64,
    pub unsupported: u64,
    pub refused: u64,
    pub passes: BTreeMap<String, PassCounts>,
    /// Why programs were not judged.
    pub obstacles: BTreeMap<String, Obstacle>,
    /// By kind of instruction, in a sample of the programs.
    pub coverage: BTreeMap<String, Coverage>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Obstacle {
    pub count: u64,
    pub first_program: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Coverage {
    pub generated: u64,
    /// Of those, the ones in a block that some input reached.
    pub executed: u64,
}

impl Tally {
    pub fn add(&mut self, other: &Tally) {
        self.programs += other.programs;
        self.instructions += other.instructions;
        self.inconclusive += other.inconclusive;
        self.unsupported += other.unsupported;
        self.refused += other.refused;
        for (name, &counts) in &other.passes {
            *self.passes.entry(name.clone()).or_default() += counts;
        }
        for (name, more) in &other.coverage {
            let coverage = self.coverage.entry(name.clone()).or_default();
            coverage.generated += more.generated;
            coverage.executed += more.executed;
        }
        for (reason, &obstacle) in &other.obstacles {
            self.add_obstacle(reason, obstacle);
        }
    }

    pub fn add_obstacle(&mut self, reason: &str, new: Obstacle) {
        let known = self.obstacles.entry(reason.to_owned()).or_insert(Obstacle { count: 0, ..new });
        known.count += new.count;
        known.first_program = known.first_program.min(new.first_program);
    }

    pub fn judged(&self) -> u64 {
        self.programs.saturating_sub(self.inconclusive + self.unsupported + self.refused)
    }
}

/// What can be seen of a hit without reducing it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Look {
    pub group: Group,
    /// The kind of fault, or the verifier's rule.
    pub kind: String,
    pub edit: Edit,
}

impl Look {
    /// Whether a hit that looks like this is worth reducing: it is the first of its group to have,
    /// or to lack, some trait.
    ///
    /// That takes a handful of reductions however often a fault is hit, and yet gives a rare fault
    /// its turn behind a frequent one. The first hit of a whole campaign to show a trait is also
    /// the first of its shard, so the shards between them reduce all that a single run would.
    pub fn is_novel<'a>(&self, earlier: impl Iterator<Item = &'a Look>) -> bool {
        let (mut ever, mut always, mut kind_seen) = (0, u32::MAX, false);
        let mut looks = 0;
        for other in earlier.filter(|other| other.group == self.group) {
            looks += 1;
            (ever, always) = (ever | other.edit.0, always & other.edit.0);
            kind_seen |= other.kind == self.kind;
        }
        looks < self.always_reduced()
            || !kind_seen
            || self.edit.0 & !ever != 0
            || always & !self.edit.0 != 0
    }

    /// LLVM's ARC passes make every class of edit in every program, so their traits tell little.
    /// Its cases are cheap to reduce, so a larger sample makes up for that.
    fn always_reduced(&self) -> usize {
        if self.group.target == "llvm" { 24 } else { 0 }
    }
}

/// The hits that look the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Hits {
    pub look: Look,
    pub count: u64,
    pub first_program: u64,
    /// That program, if it was [novel](Look::is_novel).
    pub example: Option<Example>,
}

impl Hits {
    /// Its example, once that is reduced.
    pub fn reduced(&self) -> Option<&Example> {
        self.example.as_ref().filter(|example| example.reduction_seconds.is_some())
    }

    /// Whether its example waits to be reduced. A hang takes too long to be tried again and again.
    pub fn is_reducible(&self) -> bool {
        self.look.group.verdict != Verdict::Timeout
            && self.example.as_ref().is_some_and(|example| example.reduction_seconds.is_none())
    }
}
