//! A campaign's folder.
//!
//! `campaign.json` holds everything, and is replaced atomically. All other files are drawn from it,
//! so whatever a kill leaves behind, `outlive report` can write them again.

use crate::campaign::record::Record;
use crate::error::{Error, Result};
use crate::report::{Earlier, Finding, Report};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};

const FORMAT: u32 = 1;
pub(crate) const STATE: &str = "campaign.json";
pub(crate) const FINDINGS: &str = "findings";
const UNREDUCED: &str = "unreduced";
const JSON: &str = "report.json";
const JUNIT: &str = "junit.xml";
const SUMMARY: &str = "summary.md";
pub(crate) const PAGE: &str = "index.html";

/// The content of `campaign.json`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Stored<C = Vec<Record>, B = Vec<Earlier>> {
    format: u32,
    pub campaigns: C,
    pub baseline: B,
}

/// Reads the folder of a campaign that may be running, killed or finished.
pub(crate) fn read(folder: &Path) -> Result<Stored> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }

    let path = folder.join(STATE);
    if folder.is_dir() && !path.exists() {
        return Err(Error::at(folder, 0, format!("not a campaign's folder: it has no {STATE}")));
    }
    let text = crate::input::read_text(&path)?;
    let damaged = |cause| Error::at(&path, 0, format!("not the state of a campaign: {cause}"));
    match serde_json::from_str(&text).map_err(damaged)? {
        Versioned { format: FORMAT } => serde_json::from_str(&text).map_err(damaged),
        Versioned { format } => Err(Error::at(
            &path,
            0,
            format!("it has format {format}, and this outlive reads {FORMAT}"),
        )),
    }
}

/// A folder that this process alone may write.
pub(crate) struct Folder {
    path: PathBuf,
    /// The findings that have a folder.
    written: BTreeSet<String>,
    _lock: File,
}

impl Folder {
    /// Creates or locks the folder, and gives what it holds.
    pub fn open(path: &Path) -> Result<(Folder, Option<Stored>)> {
        fs::create_dir_all(path).map_err(Error::io("create", path))?;
        let lock = File::open(path).map_err(Error::io("open", path))?;
        // Some network file systems cannot lock, which is no reason not to run on them.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::at(path, 0, "another outlive is writing to this folder"));
        }
        let stored = path.join(STATE).exists().then(|| read(path)).transpose()?;
        let ours = [FINDINGS, UNREDUCED, JSON, JUNIT, SUMMARY, PAGE];
        if let (None, Some(name)) = (&stored, ours.iter().find(|name| path.join(name).exists())) {
            let message = format!("its {name} is not outlive's, so choose another --out");
            return Err(Error::at(path, 0, message));
        }
        let findings =
            stored.iter().flat_map(|s| Report::new(&s.campaigns, &s.baseline).into_all());
        let written = findings.map(|finding| finding.id).collect();
        Ok((Folder { path: path.to_owned(), written, _lock: lock }, stored))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn finding_count(&self) -> usize {
        self.written.len()
    }

    pub fn save(&self, campaigns: &[Record], baseline: &[Earlier]) -> Result<()> {
        let stored = Stored { format: FORMAT, campaigns, baseline };
        let text = serde_json::to_string(&stored).expect("a record is plain data");
        write(&self.path.join(STATE), &text)
    }

    /// Writes the findings so far, and each failing program before a reduction replaces it.
    pub fn write_cases(&mut self, record: &Record) -> Result<()> {
        for hits in &record.hits {
            if let Some(example) = hits.example.as_ref().filter(|e| e.reduction_seconds.is_none()) {
                let name = format!("program-{}.sil", hits.first_program);
                write(&self.path.join(UNREDUCED).join(name), example.case())?;
            }
        }
        self.write_findings(Report::new(std::slice::from_ref(record), &[]).all())
    }

    fn write_findings<'a>(&mut self, findings: impl Iterator<Item = &'a Finding>) -> Result<()> {
        let (root, mut written) = (self.path.join(FINDINGS), BTreeSet::new());
        for finding in findings {
            let (folder, files) = (root.join(&finding.id), finding.files());
            for (name, text) in &files {
                // The names come from a file that may have been edited.
                let is_plain =
                    Path::new(name).file_name().is_some_and(|plain| plain == name.as_str());
                if is_plain {
                    write(&folder.join(name), text)?;
                }
            }
            let others = (1..).map(|number| format!("other-{number}.sil"));
            let others = others.take_while(|name| folder.join(name).exists());
            let stale =
                others.chain(["before.sil".to_owned()]).filter(|name| !files.contains_key(name));
            for name in stale.collect::<Vec<_>>() {
                let _ = fs::remove_file(folder.join(name));
            }
            written.insert(finding.id.clone());
        }
        // A finding's name is provisional until its first example is reduced.
        for id in self.written.difference(&written) {
            let _ = fs::remove_dir_all(root.join(id));
        }
        self.written = written;
        Ok(())
    }

    /// Writes every form of `report`, whose paths then start with this folder's.
    pub fn write_report(&mut self, report: &mut Report) -> Result<()> {
        self.write_findings(report.all())?;
        write(&self.path.join(JSON), &report.json())?;
        write(&self.path.join(JUNIT), &report.junit())?;
        write(&self.path.join(SUMMARY), &report.markdown())?;
        write(&self.path.join(PAGE), &report.html())?;
        report.locate(&self.path);
        Ok(())
    }
}

/// After a crash at any point, `path` holds either its old content or all of `text`.
fn write(path: &Path, text: &str) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    let partial = path.with_file_name(".partial");
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| {
        let mut file = File::create(&partial)?;
        file.write_all(text.as_bytes())?;
        // The other files can be drawn from this one again.
        if path.ends_with(STATE) {
            file.sync_data()?;
        }
        fs::rename(&partial, path)
    });
    if written.is_err() {
        let _ = fs::remove_file(&partial);
    }
    written.map_err(Error::io("write", path))
}
