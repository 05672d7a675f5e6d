//! Runs saved cases again.

use crate::compiler::{Choice, Compiler, Step};
use crate::error::{Error, Result};
use crate::finding::case::Case;
use crate::finding::example::Example;
use crate::finding::shrink::Failing;
use crate::finding::signature::Signature;
use crate::pipeline::{Checker, Conclusion};
use crate::{folder, fuzzing, input};
use outlive_interp::Effort;
use outlive_targets::is_interrupted;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// What became of a case.
pub(crate) enum Replayed<'a> {
    /// The checker is set up as it was when the fault showed.
    Fails(Box<(Checker<'a>, Failing)>),
    Passes,
    /// It shows neither that the fault is there nor that it is gone.
    Unjudged(String),
}

/// Tries the recorded input first, then all that `check` would.
pub(crate) fn replay<'a>(compiler: &'a Compiler, case: &Case) -> Result<Replayed<'a>> {
    let steps = compiler.pipeline(&case.header.passes)?;
    let pipeline: Vec<&Step> = steps.iter().collect();
    let mut checker = Checker::new(compiler, case.header.lifetimes(&pipeline));
    checker.first_input = Some(case.header.input);
    let mut conclusion = checker.check_one(&case.program, &pipeline)?;
    if matches!(conclusion, Conclusion::Passed | Conclusion::Unjudged(..)) {
        checker.effort = Effort::Thorough;
        conclusion = checker.check_one(&case.program, &pipeline)?;
    }
    Ok(match conclusion {
        Conclusion::Passed => Replayed::Passes,
        Conclusion::Unjudged(verdict, reason) => Replayed::Unjudged(format!("{verdict}: {reason}")),
        Conclusion::Refused(message) => Replayed::Unjudged(format!("refused: {message}")),
        Conclusion::Failed(failure) => {
            let mut failing = Failing::new(case.program.clone(), &pipeline, *failure);
            Failing::blame(std::slice::from_mut(&mut failing), &mut checker)?;
            checker.effort = compiler.effort();
            Replayed::Fails(Box::new((checker, failing)))
        }
    })
}

/// The case reduced, or none if it does not fail. Once `is_late`, it is the smallest so far, and
/// does not count as reduced.
pub(crate) fn reduce(
    compiler: &Compiler,
    case: &Case,
    is_late: &dyn Fn() -> bool,
) -> Result<Option<Example>> {
    let started = Instant::now();
    let Replayed::Fails(failed) = replay(compiler, case)? else {
        return Ok(None);
    };
    let (mut checker, mut failing) = *failed;
    let stopped = Cell::new(false);
    failing.shrink(&mut checker, &|| {
        stopped.set(is_interrupted() || is_late());
        stopped.get()
    })?;
    if is_interrupted() {
        return Err(Error::interrupted());
    }
    let reduction_seconds = (!stopped.get()).then(|| started.elapsed().as_secs_f64());
    Ok(Some(Example { reduction_seconds, ..Example::new(&mut checker, &failing) }))
}

/// The faults that the cases under `paths` show on `compiler` today.
///
/// A case that no longer fails names no fault, so if its fault comes back, that is news.
pub(crate) fn known_signatures(
    paths: &[PathBuf],
    compiler: &Compiler,
    note: &mut dyn FnMut(&str),
) -> Result<BTreeSet<Signature>> {
    let mut known = BTreeSet::new();
    let mut cases = find(paths)?;
    cases.retain(|path| !fuzzing::is_artifact(path));
    if cases.is_empty() && !paths.is_empty() {
        note("--known names no case, so every fault is new");
    }
    for path in cases {
        let case = read(&path)?;
        let has_passes = || compiler.pipeline(&case.header.passes).is_ok();
        if case.header.target != compiler.name() || !has_passes() {
            continue;
        }
        match replay(compiler, &case)? {
            Replayed::Fails(failed) => drop(known.insert(failed.1.signature(&failed.0))),
            _ if case.header.tool_version != compiler.version() => {}
            _ => note(&format!("the known case {} no longer fails", path.display())),
        }
    }
    Ok(known)
}

pub(crate) fn read(path: &Path) -> Result<Case> {
    Case::parse(&input::read_text(path)?, path)
}

/// The files named, and the cases and libFuzzer artifacts in the folders named, in order.
pub(crate) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.metadata().map_err(Error::io("read", path))?.is_dir() {
            found.push(path.clone());
        } else {
            search(path, &mut found)?;
        }
    }
    Ok(found)
}

fn search(folder: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    let entries = folder.read_dir().and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(Error::io("read", folder))?;
    entries.sort_by_key(|entry| entry.file_name());
    // A campaign's unreduced programs repeat its findings.
    if folder.join(folder::STATE).exists() {
        entries.retain(|entry| entry.file_name() == folder::FINDINGS);
    }
    for entry in entries {
        let path = entry.path();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            search(&path, found)?;
        } else if fuzzing::is_artifact(&path)
            || (input::is_sil(&path) && Case::is_marked(&input::read_text(&path)?))
        {
            found.push(path);
        }
    }
    Ok(())
}

/// Opens each compiler once, however many cases name it.
#[derive(Default)]
pub(crate) struct Compilers(Vec<(Choice, Compiler)>);

impl Compilers {
    pub fn open(&mut self, choice: Choice) -> Result<&Compiler> {
        let is_same =
            |(open, _): &(Choice, _)| open.target == choice.target && open.tool == choice.tool;
        let index = self.0.iter().position(is_same).unwrap_or(self.0.len());
        if index == self.0.len() {
            let compiler = Compiler::open(&choice)?;
            self.0.push((choice, compiler));
        }
        Ok(&self.0[index].1)
    }
}
