//! The temporary folder, which holds what tools read and write.
//!
//! A tool that cannot write may die, complain, or exit with 0 and half of its output, so its
//! behaviour does not tell a full folder from a fault. The folder is examined instead, after each
//! run and while the run's files still take up their space.

use super::{Ending, Finished, io_error};
use crate::TargetError;
use rustix::io::Errno;
use rustix::process::{Resource, Signal, getrlimit};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::{PoisonError, RwLock};
use tempfile::TempDir;

/// A write that finds no space ends at a multiple of this.
const SECTOR: usize = 512;

/// Too large to be stored in an inode, so that writing it takes space.
const PAGE: u64 = 4096;

/// The most that a file system leaves unused when it refuses a write.
const MAX_SLACK: u64 = 4 << 20;

/// Held for reading while files are deleted or may be, and for writing by a run that must find
/// the folder as it left it.
static IN_USE: RwLock<()> = RwLock::new(());

/// A folder for a tool's files, which is deleted with the value.
pub(crate) fn scratch_folder() -> Result<TempDir, TargetError> {
    tempfile::tempdir().map_err(unwritable)
}

/// The file `name` that a tool has written, if it has. Deletes `folder`.
pub(crate) fn take_output(folder: TempDir, name: &str) -> Result<Option<Vec<u8>>, TargetError> {
    let output = std::fs::read(folder.path().join(name)).ok();
    let _shared = IN_USE.read().unwrap_or_else(PoisonError::into_inner);
    drop(folder);
    check_length(output.as_ref().map_or(0, Vec::len) as u64).map_err(unwritable)?;
    Ok(output)
}

/// Calls `run` with files for the three standard streams, and fails if the folder was too small
/// for it. `most_output` is how much a tool may print.
pub(super) fn with_streams(
    stdin: &[u8],
    most_output: u64,
    mut run: impl FnMut(&[File; 3]) -> Result<Finished, TargetError>,
) -> Result<Finished, TargetError> {
    let mut attempt = |needed_room: u64| {
        let streams = streams(stdin).map_err(unwritable)?;
        let finished = run(&streams)?;
        let space = Space::around(&streams[0]).filter(|space| space.available < most_output);
        // Endless output is the tool's fault wherever it goes.
        if finished.ending != Ending::Flooded {
            check(&finished, &streams, space.is_some(), needed_room).map_err(unwritable)?;
        }
        Ok::<_, TargetError>((finished, space))
    };
    let shared = IN_USE.read().unwrap_or_else(PoisonError::into_inner);
    let (finished, scarce_space) = attempt(PAGE)?;
    drop(shared);
    match scarce_space {
        // Another thread may have made room between a failed write and the check.
        Some(space) if may_be_cut_short(&finished) => {
            let _alone = IN_USE.write().unwrap_or_else(PoisonError::into_inner);
            Ok(attempt((space.capacity / 100).clamp(PAGE, MAX_SLACK))?.0)
        }
        _ => Ok(finished),
    }
}

/// The bytes of a file system.
struct Space {
    capacity: u64,
    available: u64,
}

impl Space {
    fn around(file: &File) -> Option<Space> {
        // Some file systems do not count their blocks.
        let counts = rustix::fs::fstatvfs(file).ok().filter(|counts| counts.f_blocks > 0)?;
        let bytes = |blocks: u64| blocks.saturating_mul(counts.f_frsize);
        Some(Space { capacity: bytes(counts.f_blocks), available: bytes(counts.f_bavail) })
    }
}

fn streams(stdin: &[u8]) -> io::Result<[File; 3]> {
    check_length(stdin.len() as u64)?;
    let mut input = tempfile::tempfile()?;
    input.write_all(stdin)?;
    input.rewind()?;
    let stderr = tempfile::tempfile()?;
    // A tool that fills the folder with a file of its own must still have room to say so. Not
    // every file system can reserve it.
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fallocate(
        &stderr,
        rustix::fs::FallocateFlags::KEEP_SIZE,
        0,
        within_limit(PAGE),
    );
    Ok([input, tempfile::tempfile()?, stderr])
}

fn may_be_cut_short(finished: &Finished) -> bool {
    match finished.ending {
        Ending::Exited(0) => finished.stdout.len().is_multiple_of(SECTOR),
        Ending::Exited(_) | Ending::Signalled(_) => true,
        Ending::TimedOut | Ending::Flooded => false,
    }
}

fn check(
    finished: &Finished,
    [_, stdout, stderr]: &[File; 3],
    is_scarce: bool,
    needed_room: u64,
) -> io::Result<()> {
    check_length(stdout.metadata()?.len().max(stderr.metadata()?.len()))?;
    if let Some(error) = failed_write(finished, is_scarce) {
        return Err(error);
    }
    // Only a write reveals a quota, or that there are no inodes left.
    tempfile::tempfile()?.write_all(&vec![1; within_limit(needed_room) as usize])
}

/// What a tool shows of a failed write to a file of its own, which it may have deleted since.
fn failed_write(finished: &Finished, is_scarce: bool) -> Option<io::Error> {
    let (signal, says) = (Signal::XFSZ.as_raw(), |words| finished.stderr.contains(words));
    // A shell reports its child's death as a status of 128 and the signal.
    let suggests_limit = finished.ending == Ending::Exited(128 + signal) || says("File too large");
    if finished.ending == Ending::Signalled(signal) || (suggests_limit && size_limit().is_some()) {
        return Some(too_large());
    }
    if says("Disk quota exceeded") {
        return Some(Errno::DQUOT.into());
    }
    let folder = std::env::temp_dir();
    let mut complaints = finished.stderr.lines().filter(|line| line.contains("No space left on"));
    let is_here = |line: &str| is_scarce || line.contains(&*folder.to_string_lossy());
    complaints.any(is_here).then(|| Errno::NOSPC.into())
}

/// What `ulimit -f` allows, in bytes. A write past it kills the writer.
fn size_limit() -> Option<u64> {
    getrlimit(Resource::Fsize).current
}

fn within_limit(length: u64) -> u64 {
    size_limit().map_or(length, |limit| limit.min(length))
}

fn check_length(length: u64) -> io::Result<()> {
    if size_limit().is_some_and(|limit| length >= limit) { Err(too_large()) } else { Ok(()) }
}

fn too_large() -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, "a file has reached the limit of `ulimit -f`")
}

fn unwritable(source: io::Error) -> TargetError {
    let folder = std::env::temp_dir();
    io_error(format!("cannot write in the temporary folder {} (TMPDIR)", folder.display()))(source)
}

#[cfg(test)]
mod tests {
    use super::super::mock::Mock;

    fn error(script: &str) -> Option<String> {
        Mock::new(script).tool.ask(&[]).err().map(|error| error.to_string())
    }

    #[test]
    fn a_failed_write_to_a_file_of_the_tool_is_an_error() {
        let folder = std::env::temp_dir().display().to_string();
        for script in [
            "echo 'cat: write error: Disk quota exceeded' >&2; exit 1".into(),
            format!("echo 'cannot write {folder}/x.o: No space left on device' >&2; exit 1"),
            "ulimit -f 1; exec yes".into(),
        ] {
            assert!(error(&script).is_some_and(|error| error.contains(&folder)), "{script}");
        }
    }

    #[test]
    fn a_crash_is_not_excused_by_its_words() {
        assert_eq!(error("echo 'No space left on device' >&2; kill -SEGV $$"), None);
        assert_eq!(error("echo 'File too large' >&2; exit 153"), None);
    }
}
