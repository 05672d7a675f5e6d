//! Saying why a program cannot be run.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// What is wrong with `name`, which is no executable, if something of that name exists.
pub(super) fn why_not_found(name: &Path) -> Option<String> {
    if name.as_os_str().as_encoded_bytes().contains(&b'/') {
        return defect(name);
    }
    let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH")?));
    // A folder on PATH that cannot be searched says nothing about this name.
    let paths = folders.iter().map(|folder| folder.join(name));
    paths.filter(|path| path.symlink_metadata().is_ok()).find_map(|path| defect(&path)).or_else(
        || {
            let here = Path::new(".").join(name);
            match which::which(&here) {
                Ok(_) => {
                    Some(format!("`{}` is not on PATH; write `{}`", name.display(), here.display()))
                }
                Err(_) => defect(&here).filter(|_| here.is_file()),
            }
        },
    )
}

fn defect(path: &Path) -> Option<String> {
    let problem = match (path.metadata(), path.read_link()) {
        (Ok(metadata), _) if metadata.is_dir() => "is a folder, not a program".into(),
        (Ok(metadata), _) if !metadata.is_file() => "is not a regular file".into(),
        (Ok(_), _) => "is not executable; try `chmod +x`".into(),
        (Err(_), Ok(target)) => format!("is a broken link to `{}`", target.display()),
        (Err(error), _) if error.kind() == io::ErrorKind::NotFound => return None,
        (Err(error), _) => format!("cannot be reached: {error}"),
    };
    Some(format!("`{}` {problem}", path.display()))
}

/// A better reason than `error` for an executable file that did not start. The system blames the
/// file itself when it is the interpreter that is missing.
pub(super) fn why_not_started(path: &Path, error: io::Error) -> io::Error {
    let mut start = Vec::new();
    if File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_err() {
        return error;
    }
    let start = String::from_utf8_lossy(&start);
    let first_line = start.split('\n').next().unwrap_or_default();
    let interpreter = first_line.strip_prefix("#!").and_then(|rest| rest.split_whitespace().next());
    let reason = match (error.kind(), interpreter.map(PathBuf::from)) {
        (io::ErrorKind::NotFound, Some(path)) if path.exists() && first_line.ends_with('\r') => {
            "its `#!` line ends in CRLF".into()
        }
        (io::ErrorKind::NotFound, Some(path)) => {
            format!("its interpreter `{}` is missing", path.display())
        }
        (io::ErrorKind::NotFound, None) => "its dynamic loader is missing".into(),
        (_, None) if error.raw_os_error() == Some(rustix::io::Errno::NOEXEC.raw_os_error()) => {
            "it is no program for this machine, and does not start with `#!`".into()
        }
        _ => return error,
    };
    io::Error::new(error.kind(), reason)
}
