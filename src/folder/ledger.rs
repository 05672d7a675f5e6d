//! Which files of a folder outlive wrote, so that it never replaces or deletes any other.
//!
//! `checksums.txt` has a line for each, as `sha256sum` writes it. A line is added before its file is
//! written, so after a kill at any point the file matches the new line or an earlier one.

use crate::error::{Error, Result};
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

pub(super) const CHECKSUMS: &str = "checksums.txt";

pub(super) struct Ledger {
    root: PathBuf,
    /// By path inside the folder, the checksums of what outlive has put there, the latest last.
    written: BTreeMap<String, Vec<String>>,
    /// The files that were left as they are, each with the name that the new content got.
    pub spared: BTreeSet<(String, String)>,
}

impl Ledger {
    /// Gives also whether the folder has a ledger.
    pub fn open(root: &Path) -> Result<(Ledger, bool)> {
        let mut ledger =
            Ledger { root: root.to_owned(), written: BTreeMap::new(), spared: BTreeSet::new() };
        let path = root.join(CHECKSUMS);
        let exists = path.exists();
        let text = if exists { crate::input::read_text(&path)? } else { String::new() };
        let lines = text.lines().filter_map(|line| line.split_once("  "));
        for (checksum, name) in lines.filter(|(_, name)| is_inside(name)) {
            ledger.written.entry(name.to_owned()).or_default().push(checksum.to_owned());
        }
        Ok((ledger, exists))
    }

    /// Takes the file for outlive's own for as long as it holds `text`.
    pub fn adopt(&mut self, name: &str, text: &[u8]) {
        if is_inside(name) {
            self.written.entry(name.to_owned()).or_default().push(checksum(text));
        }
    }

    /// Writes a file, or else `NAME.new.EXTENSION` if it holds something that outlive did not put
    /// there. Gives the names that are now in use for it.
    pub fn write(&mut self, name: &str, text: &str) -> Result<Vec<String>> {
        // The names come from a file that may have been edited.
        if !is_inside(name) {
            return Ok(Vec::new());
        }
        let (path, new) = (self.root.join(name), checksum(text.as_bytes()));
        let is_news = self.written.get(name).and_then(|all| all.last()) != Some(&new);
        let (mut names, old) = (vec![name.to_owned()], checksum_of(&path)?);
        if old.as_ref().is_some_and(|old| *old != new && !self.owns(name, old)) {
            if is_news {
                let (stem, extension) = name.rsplit_once('.').unwrap_or((name, "txt"));
                let beside = format!("{stem}.new.{extension}");
                names.extend(self.write(&beside, text)?);
                self.spared.insert((name.to_owned(), beside));
            }
            return Ok(names);
        }
        if is_news {
            let ledger = self.root.join(CHECKSUMS);
            let line = format!("{new}  {name}\n");
            let file = File::options().append(true).create(true).open(&ledger);
            file.and_then(|mut file| file.write_all(line.as_bytes()))
                .map_err(Error::io("write", &ledger))?;
            self.written.entry(name.to_owned()).or_default().push(new.clone());
        }
        if old != Some(new) {
            replace(&path, text, false)?;
        }
        Ok(names)
    }

    /// Deletes outlive's own files that are `stale` and unedited, and the folders that this empties.
    pub fn remove(&mut self, stale: impl Fn(&str) -> bool) -> Result<()> {
        for name in Vec::from_iter(self.written.keys().filter(|name| stale(name)).cloned()) {
            let path = self.root.join(&name);
            if checksum_of(&path)?.is_some_and(|old| self.owns(&name, &old)) {
                fs::remove_file(&path).map_err(Error::io("remove", &path))?;
                // That fails unless it is empty.
                _ = path.parent().filter(|&parent| parent != self.root).map(fs::remove_dir);
            }
            self.written.remove(&name);
        }
        Ok(())
    }

    /// Leaves one line for each file.
    pub fn compact(&mut self) -> Result<()> {
        self.written.values_mut().for_each(|all| drop(all.drain(..all.len() - 1)));
        let lines = self.written.iter().map(|(name, all)| format!("{}  {name}\n", all[0]));
        replace(&self.root.join(CHECKSUMS), &String::from_iter(lines), false)
    }

    fn owns(&self, name: &str, checksum: &String) -> bool {
        self.written.get(name).is_some_and(|all| all.contains(checksum))
    }
}

fn is_inside(name: &str) -> bool {
    !name.contains(char::is_control)
        && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

/// None if there is nothing at `path`. What is no plain file matches no checksum.
fn checksum_of(path: &Path) -> Result<Option<String>> {
    match path.symlink_metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Ok(metadata) if !metadata.is_file() => Ok(Some(String::new())),
        _ => Ok(Some(checksum(&fs::read(path).map_err(Error::io("read", path))?))),
    }
}

/// After a kill at any point, and if `is_durable` after a power loss, `path` holds either its old
/// content or all of `text`.
pub(crate) fn replace(path: &Path, text: &str, is_durable: bool) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new()
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(folder)?;
        file.as_file_mut().write_all(text.as_bytes())?;
        if is_durable {
            file.as_file().sync_data()?;
        }
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(Error::io("write", path))
}
