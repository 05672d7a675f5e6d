//! Merges campaigns and shards, and compares them with a baseline.

use super::{Earlier, Report, Status};
use crate::campaign::record::{Record, Settings};
use crate::compiler::{COMMAND, Choice};
use crate::error::{Error, Result};
use crate::finding::case::Case;
use crate::finding::example::{CASE_FILE, Example};
use crate::finding::native;
use crate::folder::{self, Folder};
use crate::replay::{self, Compilers, Replayed};
use std::path::{Path, PathBuf};

pub(crate) struct Request<'a> {
    pub folders: &'a [PathBuf],
    pub baseline: Option<&'a Path>,
    /// Whether to ask the real runtime about each finding.
    pub native: bool,
    /// It may be one of `folders`.
    pub out: &'a Path,
}

/// Writes one report of all the folders.
pub(crate) fn merge(
    request: &Request,
    choice: &Choice,
    note: &mut dyn FnMut(&str),
) -> Result<Report> {
    let Request { folders, baseline, native, out } = *request;
    let mut records: Vec<(&Path, Record)> = Vec::new();
    for path in folders {
        for record in folder::read(path)?.campaigns {
            if let Some((other, _)) =
                records.iter().find(|(_, r)| overlap(&r.settings, &record.settings))
            {
                let message = format!("it has some of the same programs as {}", other.display());
                return Err(Error::at(path, 0, message));
            }
            records.push((path, record));
        }
    }
    let mut records: Vec<Record> = records.into_iter().map(|(_, record)| record).collect();
    records.sort_by_key(|r| (r.settings.target.clone(), r.settings.seed, r.settings.shard.index));
    missing_shards(&records).iter().for_each(|message| note(message));
    if native {
        confirm_natively(&mut records, choice)?;
    }
    let earlier = match baseline {
        Some(baseline) => replay_baseline(baseline, &records, choice, note)?,
        None => Vec::new(),
    };

    let (mut folder, stored) = Folder::open(out)?;
    let is_kept = |old: &Record| {
        records
            .iter()
            .any(|new| new.settings == old.settings && new.tally.programs >= old.tally.programs)
    };
    if stored.is_some_and(|stored| !stored.campaigns.iter().all(is_kept)) {
        return Err(Error::at(
            out,
            0,
            "it holds another campaign; choose another --out, or remove it",
        ));
    }
    folder.save(&records, &earlier)?;
    let mut report = Report::new(&records, &earlier);
    folder.write_report(&mut report)?;
    Ok(report)
}

/// Shards on several machines may have their tool in different places.
fn same_campaign(a: &Settings, b: &Settings) -> bool {
    let tool = if a.target == COMMAND { a.tool.clone() } else { b.tool.clone() };
    *b == Settings { shard: b.shard, tool, ..a.clone() }
}

fn overlap(a: &Settings, b: &Settings) -> bool {
    let (mut divisor, mut rest) = (a.shard.count, b.shard.count);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    same_campaign(a, b) && a.shard.index.abs_diff(b.shard.index).is_multiple_of(divisor)
}

fn missing_shards(records: &[Record]) -> Vec<String> {
    let mut messages = Vec::new();
    for (index, Record { settings, .. }) in records.iter().enumerate() {
        let is_sibling = |other: &&Record| same_campaign(settings, &other.settings);
        let share = |record: &Record| 1.0 / f64::from(record.settings.shard.count);
        let covered: f64 = records.iter().filter(is_sibling).map(share).sum();
        if covered < 1.0 - 1e-9 && !records[..index].iter().any(|other| is_sibling(&other)) {
            let Settings { target, seed, .. } = settings;
            messages
                .push(format!("some shards of the {target} campaign with seed {seed} are missing"));
        }
    }
    messages
}

/// Runs the case that each finding shows, and keeps the answer with it.
fn confirm_natively(records: &mut [Record], choice: &Choice) -> Result<()> {
    let shown = Report::new(records, &[]).findings;
    let mut compilers = Compilers::default();
    let hits = records.iter_mut().flat_map(|record| &mut record.hits);
    for example in hits.filter_map(|hits| hits.example.as_mut()) {
        if example.native.is_none() && shown.iter().any(|finding| finding.case() == example.case())
        {
            let case = Case::parse(example.case(), Path::new(CASE_FILE))?;
            let compiler = compilers.open(case.header.choice(choice))?;
            if let Replayed::Fails(failed) = replay::replay(compiler, &case)? {
                example.native = Some(native::confirm(compiler, &failed.1)?);
            }
        }
    }
    Ok(())
}

/// The baseline's faults. Those that `records` did not hit are replayed, since missing a fault
/// does not show that it is gone.
fn replay_baseline(
    baseline: &Path,
    records: &[Record],
    choice: &Choice,
    note: &mut dyn FnMut(&str),
) -> Result<Vec<Earlier>> {
    let stored = folder::read(baseline)?;
    let hit = Report::new(records, &[]).findings;
    let mut compilers = Compilers::default();
    let mut earlier = Vec::new();
    let faults = Report::new(&stored.campaigns, &stored.baseline).into_all();
    for finding in faults.filter(|finding| finding.status != Status::Fixed) {
        let status = if hit.iter().any(|new| new.id == finding.id) {
            Status::Known
        } else {
            let examples = [&finding.example].into_iter().chain(&finding.others);
            let statuses =
                examples.map(|example| replay_one(example, records, choice, &mut compilers));
            match statuses.collect::<Result<Vec<Status>>>() {
                Ok(statuses) => statuses.into_iter().min().unwrap_or(Status::NotReplayed),
                Err(error) if error.is_interrupt() => return Err(error),
                Err(error) => {
                    note(&format!("cannot replay {}: {error}", finding.id));
                    Status::NotReplayed
                }
            }
        };
        earlier.push(Earlier { example: finding.example, status });
    }
    Ok(earlier)
}

/// Replays on the compiler that the new campaigns tested, which is the one that may have the fix.
fn replay_one(
    example: &Example,
    records: &[Record],
    choice: &Choice,
    compilers: &mut Compilers,
) -> Result<Status> {
    let case = Case::parse(example.case(), Path::new(CASE_FILE))?;
    let mut choice = case.header.choice(choice);
    let tested = records.iter().map(|r| &r.settings).filter(|s| s.target == case.header.target);
    if let Some(settings) = tested.min_by_key(|settings| settings.tool != case.header.tool) {
        choice.tool = settings.tool.as_ref().map(PathBuf::from);
        choice.planted.clone_from(&settings.planted);
    }
    if !choice.planted.is_empty() && !cfg!(feature = "planted-bugs") {
        return Err(Error::new("this build of outlive has no planted bugs"));
    }
    Ok(match replay::replay(compilers.open(choice)?, &case)? {
        Replayed::Fails(_) => Status::Known,
        Replayed::Passes => Status::Fixed,
        Replayed::Unjudged(_) => Status::NotReplayed,
    })
}
