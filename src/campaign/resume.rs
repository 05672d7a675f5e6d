//! Decides whether a folder's campaign is continued, and refuses to overwrite another one.

use super::Out;
use super::plan::Shard;
use super::record::{Record, Settings};
use crate::compiler::Compiler;
use crate::error::{Error, Result};
use crate::folder::Folder;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// The record to continue, which is `fresh` unless the folder holds the same campaign.
pub(super) fn open(out: &Out, fresh: Record, has_seed: bool) -> Result<(Record, Option<Folder>)> {
    let (record, folder) = match out {
        Out::Nowhere => return Ok((fresh, None)),
        Out::At(path) => open_at(path, fresh, has_seed)?,
        Out::Under(parent) => open_under(parent, fresh)?,
    };
    Ok((record, Some(folder)))
}

fn open_at(path: &Path, mut fresh: Record, has_seed: bool) -> Result<(Record, Folder)> {
    let (folder, stored) = Folder::open(path)?;
    let Some(stored) = stored else {
        return Ok((fresh, folder));
    };
    let Ok([record]) = <[Record; 1]>::try_from(stored.campaigns) else {
        return Err(refusal(path, "a report of several campaigns"));
    };
    if !has_seed {
        fresh.settings.seed = record.settings.seed;
    }
    match difference(&record.settings, &fresh.settings) {
        Some(what) => Err(refusal(path, &format!("another campaign ({what})"))),
        None if record.build != fresh.build => {
            Err(refusal(path, "a campaign on another build of the compiler"))
        }
        None => Ok((record, folder)),
    }
}

/// Takes the first name that is free, or that holds this very campaign unfinished.
fn open_under(parent: &Path, fresh: Record) -> Result<(Record, Folder)> {
    std::fs::create_dir_all(parent).map_err(Error::io("create", parent))?;
    let Settings { target, seed, shard, .. } = &fresh.settings;
    let mut name = format!("{target}-{seed}");
    if *shard != Shard::WHOLE {
        name += &format!("-shard-{}-of-{}", shard.index, shard.count);
    }
    let mut path = parent.join(&name);
    for attempt in 2.. {
        match std::fs::create_dir(&path) {
            Ok(()) => break,
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
            Err(cause) => return Err(Error::io("create", &path)(cause)),
        }
        if let Ok((record, folder)) = open_at(&path, fresh.clone(), true)
            && !record.complete
            && record.tally.programs > 0
        {
            return Ok((record, folder));
        }
        path = parent.join(format!("{name}-{attempt}"));
    }
    open_at(&path, fresh, true)
}

/// A campaign can be extended, but not cut back.
pub(super) fn check_limit(record: &Record, end: u64, path: &Path) -> Result<()> {
    match record.tally.programs {
        done if done > end => Err(refusal(path, &format!("a longer campaign ({done} programs)"))),
        _ => Ok(()),
    }
}

fn refusal(path: &Path, content: &str) -> Error {
    Error::new(format!("{} holds {content}; choose another --out, or remove it", path.display()))
}

/// The first setting in which two campaigns differ, in words.
fn difference(stored: &Settings, wanted: &Settings) -> Option<String> {
    let fields = |settings: &Settings| serde_json::json!(settings);
    let (stored, wanted) = (fields(stored), fields(wanted));
    let (key, value) = stored.as_object()?.iter().find(|(key, value)| wanted[key] != **value)?;
    Some(format!("{}: {value}, not {}", key.replace('_', " "), wanted[key]))
}

/// Changes when the compiler is rebuilt. An installed tool is told by its version alone.
pub(super) fn build_of(compiler: &Compiler) -> String {
    let program = match compiler.target() {
        Some(_) => compiler.tool().map(PathBuf::from).filter(|path| path.is_absolute()),
        None => std::env::current_exe().ok(),
    };
    let stamp = |path: PathBuf| {
        let file = path.metadata().ok()?;
        let modified = file.modified().ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(format!("{} bytes, modified {}", file.len(), modified.as_secs()))
    };
    program.and_then(stamp).unwrap_or_default()
}
