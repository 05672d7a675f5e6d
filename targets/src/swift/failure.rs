//! What a failed run of the Swift compiler says on standard error.

use crate::process::{Ending, Finished, anonymize};
use crate::{Outcome, TargetError};
use outlive_ir::text::Batch;
use std::path::{Path, PathBuf};

/// The entry of a stack dump that shows that the input was still being read.
const READING: &str = "ParseSILModuleRequest";

/// How every crash report starts, whatever its cause.
const CRASH_NOTICE: &str = "Please submit a bug report";

/// The function's name follows.
const LIFETIME_FAILURE: &str = "SIL memory lifetime failure in";

/// How the verifiers announce an error. The complaint follows on the same line or the next.
const VERIFIER_MARKERS: &[&str] = &[
    "SIL verification failed:",
    LIFETIME_FAILURE,
    "Begin Error in Function:",
    "Found an operand with a value that is not compatible",
    "Load borrow invalidated",
];

/// An error message with a position.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Diagnostic {
    pub(super) path: PathBuf,
    pub(super) line: u32,
    pub(super) message: String,
}

/// The errors of a run that ended by reporting some. Line 0 stands for no position.
pub(super) fn diagnostics(finished: &Finished) -> Vec<Diagnostic> {
    // An error that comes with a crash or a verifier's complaint does not excuse it.
    let fails_verifier = VERIFIER_MARKERS.iter().any(|marker| finished.stderr.contains(marker));
    if finished.ending != Ending::Exited(1) || finished.broke_down() || fails_verifier {
        return Vec::new();
    }
    let diagnostic = |line: &str| {
        let (place, message) = line.split_once(": error: ")?;
        let mut parts = place.rsplitn(3, ':');
        let (line, path) = match (parts.next(), parts.next(), parts.next()) {
            (_, Some(line), Some(path)) => (line.parse().ok()?, path),
            _ => (0, place),
        };
        Some(Diagnostic { path: path.into(), line, message: message.into() })
    };
    finished.stderr.lines().filter_map(diagnostic).collect()
}

/// The outcome for the program that made a run fail.
pub(super) fn outcome(finished: &Finished) -> Outcome {
    if let Some(diagnostic) = diagnostics(finished).into_iter().next() {
        return Outcome::Refused(diagnostic.message);
    }
    let died = matches!(finished.ending, Ending::Exited(_) | Ending::Signalled(_));
    match verifier_complaint(&finished.stderr).filter(|_| died) {
        Some(complaint) if finished.stderr.contains(READING) => {
            Outcome::Refused(format!("the compiler's verifier rejects the input: {complaint}"))
        }
        Some(complaint) => Outcome::InvalidIr(format!("{complaint}\n{}", finished.excerpt())),
        None if died && finished.stderr.contains(READING) => Outcome::Refused(format!(
            "the compiler cannot read the input: {}",
            finished.complaint()
        )),
        None => finished.failure(),
    }
}

/// The output of a run on `original` that had no pass to blame a failure on. The lines of `copy` are
/// the user's own.
pub(super) fn accept(
    finished: Finished,
    original: &Path,
    copy: Option<&PathBuf>,
) -> Result<String, TargetError> {
    if finished.succeeded() {
        return Ok(finished.into_printed());
    }
    if let Some(diagnostic) = diagnostics(&finished).into_iter().next() {
        let line = (copy == Some(&diagnostic.path)).then_some(diagnostic.line);
        return Err(TargetError::bad_input(original, line, diagnostic.message));
    }
    Err(match outcome(&finished) {
        Outcome::Refused(message) | Outcome::InvalidIr(message) => {
            TargetError::Invalid { path: original.into(), message }
        }
        _ => TargetError::bad_input(
            original,
            None,
            format!("the compiler fails on it: {}", finished.complaint()),
        ),
    })
}

/// For each program, the first error that the compiler reported in it.
pub(super) fn refusals(batch: &Batch, finished: &Finished, programs: usize) -> Vec<Option<String>> {
    let mut refusals = vec![None; programs];
    let lines: Vec<&str> = batch.text().lines().collect();
    for diagnostic in diagnostics(finished) {
        let mut above = lines.get(..diagnostic.line as usize).unwrap_or_default().iter().rev();
        let item = above.find(|line| !line.is_empty() && !line.starts_with([' ', 'b', '}']));
        let function = item.filter(|line| line.starts_with("sil "));
        if let Some(program) = function.and_then(|header| batch.program_named_in(header)) {
            refusals[program].get_or_insert_with(|| batch.without_suffixes(&diagnostic.message));
        }
    }
    refusals
}

/// The program that the tool was working on.
pub(super) fn suspect(batch: &Batch, finished: &Finished) -> Option<usize> {
    lines_naming_functions(finished).find_map(|line| batch.program_named_in(line))
}

/// From the last, which is the most specific.
pub(super) fn lines_naming_functions(finished: &Finished) -> impl Iterator<Item = &str> {
    let markers = ["SILFunction \"@", "SIL function \"@", "Error in Function: '", "failure in @"];
    finished.stderr.lines().rev().filter(move |line| markers.iter().any(|it| line.contains(it)))
}

/// The function pass that was running, under the compiler's own name for it, and its function.
pub(super) fn running_pass(finished: &Finished) -> Option<(&str, &str)> {
    let (_, entry) = finished.stderr.rsplit_once("SILFunctionTransform \"")?;
    let (pass, rest) = entry.lines().next()?.split_once("\" on SILFunction \"@")?;
    Some((pass, rest.split_once('"')?.0))
}

/// Whether the verifier rejected the input of the running pass, so that an earlier one is guilty.
pub(super) fn finds_older_damage(finished: &Finished) -> bool {
    finished.stderr.contains("when verifying before lowering ownership")
}

/// The functions that are kept from the passes which failed on them.
#[derive(Default)]
pub(super) struct Exemptions(Vec<[String; 2]>);

impl Exemptions {
    /// Each costs a run on the whole file.
    const MAX: usize = 10;

    /// The function that stopped `finished`, if exempting it may let another run get further.
    pub(super) fn add<'f>(&mut self, finished: &'f Finished) -> Option<&'f str> {
        let (pass, function) = running_pass(finished)?;
        let flags = [("pass", pass), ("pass-only-function", function)];
        let flags = flags.map(|(option, name)| format!("-sil-disable-{option}={name}"));
        let is_new = self.0.len() < Self::MAX && !self.0.contains(&flags);
        is_new.then(|| self.0.push(flags)).map(|()| function)
    }

    /// For `sil-opt`.
    pub(super) fn flags(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flatten()
    }
}

/// The complaints of a memory lifetime verifier that was told to go on, each naming a function.
pub(super) fn lifetime_failures(finished: &Finished) -> impl Iterator<Item = &str> {
    finished.stderr.lines().filter(|line| line.contains(LIFETIME_FAILURE))
}

fn verifier_complaint(stderr: &str) -> Option<String> {
    let first = VERIFIER_MARKERS.iter().filter_map(|marker| stderr.find(marker)).min();
    let Some(start) = first else {
        let mut said = stderr.lines().take_while(|line| !line.starts_with(CRASH_NOTICE));
        return stderr.contains("While verifying SIL").then(|| {
            said.find(|line| !line.trim().is_empty())
                .map_or("the verifier crashes".into(), anonymize)
        });
    };
    let mut lines = stderr[start..].lines();
    let announcement = lines.next()?;
    let complaint = match announcement.split_once(": ") {
        Some(("Begin Error in Function", _)) => lines.find(|it| !it.starts_with("Function: "))?,
        // Some complaints start with an instruction, and go on with another on the next line.
        Some((_, rest)) if rest.trim_start().starts_with(['%', '(']) => {
            lines.next()?.split(['%', '(']).next()?
        }
        // The failed condition follows, in the compiler's source language.
        Some((_, rest)) => rest.split(": ").next()?,
        None => announcement,
    };
    Some(anonymize(complaint.trim_end_matches(['?', '!', '.'])))
}
