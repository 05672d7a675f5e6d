//! The content of `campaign.json`, from which every other file of a folder is drawn.

use super::Record;
use crate::error::{Error, Result};
use crate::finding::example::Example;
use crate::finding::features::Features;
use crate::finding::pattern::{KnownFault, Pattern};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::path::Path;

const FORMAT: u32 = 1;
pub(crate) const STATE: &str = "campaign.json";

/// The percentage of programs, or of changed functions, that must be judged unless the user says.
pub(crate) const DEFAULT_MIN_JUDGED: f64 = 90.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    format: u32,
    pub campaigns: Vec<Record>,
    /// The faults of earlier reports.
    pub baseline: Vec<Earlier>,
    /// The faults that an earlier report saw fixed, and that none has hit since.
    #[serde(default)]
    pub fixed: Vec<Pattern>,
    /// Whether the campaigns were gathered from other folders, and so should have all their shards.
    #[serde(default)]
    pub is_merged: bool,
    pub min_judged: Option<f64>,
}

impl State {
    pub fn new(campaigns: Vec<Record>) -> State {
        let (baseline, fixed) = (Vec::new(), Vec::new());
        State { format: FORMAT, campaigns, baseline, fixed, is_merged: false, min_judged: None }
    }

    /// Reads the folder of a campaign that may be running, killed or finished.
    pub fn read(folder: &Path) -> Result<State> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }

        let path = folder.join(STATE);
        if folder.is_dir() && !path.exists() {
            return Err(Error::at(
                folder,
                0,
                format!("not a campaign's folder: it has no {STATE}"),
            ));
        }
        let text = crate::input::read_text(&path)?;
        let damaged = |cause| Error::at(&path, 0, format!("not the state of a campaign: {cause}"));
        let Versioned { format } = serde_json::from_str(&text).map_err(damaged)?;
        if format != FORMAT {
            let message = format!("it has format {format}, and this outlive reads {FORMAT}");
            return Err(Error::at(&path, 0, message));
        }
        serde_json::from_str(&text).map(State::migrated).map_err(damaged)
    }

    /// The first release stored faults by their signatures alone.
    fn migrated(mut self) -> State {
        for record in &mut self.campaigns {
            record.known_faults.extend(record.known_signatures.drain(..).map(|signature| {
                KnownFault {
                    name: signature.to_string(),
                    patterns: vec![Pattern::new(&signature, Features::new())],
                }
            }));
        }
        for earlier in self.baseline.iter_mut().filter(|earlier| earlier.patterns.is_empty()) {
            earlier.patterns.push(earlier.example.pattern());
        }
        self.is_merged |= self.campaigns.len() > 1;
        self
    }
}

/// A fault of an earlier report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Earlier {
    pub example: Example,
    #[serde(default)]
    pub patterns: Vec<Pattern>,
    pub status: Status,
}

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
