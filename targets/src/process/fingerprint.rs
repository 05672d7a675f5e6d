//! Telling whether a tool is still the same program.
//!
//! The file that the user names may be a link, or a script that starts other scripts, and most of
//! a compiler may be in a shared library. So the fingerprint covers the code that scripts name,
//! the libraries that all of that is linked with, and whatever glibc's loader loads in a trial run.

use super::script::named_code;
use super::{Tool, io_error, scratch_folder};
use crate::TargetError;
use siphasher::sip128::{Hasher128, SipHasher13};
use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::hash::Hasher;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A file up to this size is known by its content. A larger one is known by its size, its time of
/// modification and its start, where linkers put the build id.
const SMALL_FILE: u64 = 4 << 20;
const START: u64 = 64 << 10;

/// How many files are followed from one tool, the nearest first.
const MAX_FILES: usize = 400;

impl Tool {
    /// A text that changes when the code that the tool runs does. The tool is run once, with
    /// `probe_arguments` and an empty input, and may fail.
    pub(crate) fn fingerprint(&self, probe_arguments: &[&str]) -> Result<String, TargetError> {
        let (mut files, binaries) = reachable(&self.path);
        files.extend(self.linked_libraries(&binaries)?);
        files.extend(self.loaded_files(probe_arguments)?);
        self.path.metadata().map_err(io_error(format!("cannot read {}", self.path.display())))?;
        // Folders are left out, since one file may be reached by several paths.
        let digests = files.iter().filter_map(|path| Some((path.file_name()?, digest(path).ok()?)));
        let mut hasher = SipHasher13::new();
        for (name, digest) in BTreeSet::from_iter(digests) {
            hasher.write(name.as_encoded_bytes());
            hasher.write(&digest.to_le_bytes());
        }
        Ok(format!("{:032x}", hasher.finish128().as_u128()))
    }

    /// What `ldd` lists, if it is installed. A trial run need not start each of `binaries`.
    fn linked_libraries(&self, binaries: &[PathBuf]) -> Result<Vec<PathBuf>, TargetError> {
        let Ok(path) = which::which("ldd") else { return Ok(Vec::new()) };
        let ldd = Tool { path, patience: self.patience.max(super::DEFAULT_PATIENCE) };
        let mut command = ldd.command();
        command.args(binaries);
        let listing = ldd.run(command, b"")?.into_printed();
        // `NAME => PATH (ADDRESS)`, or without the name.
        let entries = listing.lines().filter_map(|line| Some(line.rsplit_once(" (0x")?.0.trim()));
        let paths = entries.filter_map(|entry| entry.rsplit(" => ").next()).map(PathBuf::from);
        Ok(paths.filter(|path| path.is_absolute()).collect())
    }

    /// The programs and libraries of a trial run. Other loaders than glibc's name none.
    fn loaded_files(&self, arguments: &[&str]) -> Result<Vec<PathBuf>, TargetError> {
        let folder = scratch_folder()?;
        let mut command = self.command();
        command.args(arguments).env("LD_DEBUG", "files");
        command.env("LD_DEBUG_OUTPUT", folder.path().join("process"));
        self.run(command, b"")?;
        let unreadable = || io_error("cannot read which libraries the tool loads");
        let mut files = Vec::new();
        for entry in folder.path().read_dir().map_err(unreadable())? {
            let log = entry.and_then(|entry| std::fs::read(entry.path())).map_err(unreadable())?;
            for line in String::from_utf8_lossy(&log).lines() {
                if let Some((_, library)) = line.split_once("calling init: ") {
                    files.push(library.into());
                } else if let Some((_, program)) = line.split_once("transferring control: ") {
                    files.extend(which::which(program));
                }
            }
        }
        Ok(files)
    }
}

/// `tool` and the code that it names, directly or not; and the binaries among those.
fn reachable(tool: &Path) -> (BTreeSet<PathBuf>, Vec<PathBuf>) {
    let (mut files, mut seen, mut binaries) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
    let mut work = VecDeque::from([tool.to_owned()]);
    while let Some(path) = work.pop_front().filter(|_| seen.len() < MAX_FILES) {
        let Ok(real) = path.canonicalize() else { continue };
        if seen.insert(real.clone()) {
            let start = read_start(&real, START).unwrap_or_default();
            if start.starts_with(b"\x7fELF") {
                binaries.push(real);
            } else if !start.contains(&0) {
                let text = read_start(&real, SMALL_FILE).unwrap_or_default();
                work.extend(named_code(&path, &String::from_utf8_lossy(&text)));
            }
        }
        files.insert(path);
    }
    (files, binaries)
}

fn digest(path: &Path) -> io::Result<u128> {
    let metadata = path.metadata()?;
    let is_small = metadata.len() <= SMALL_FILE;
    // A program may be executable without being readable.
    let content = read_start(path, if is_small { SMALL_FILE } else { START });
    let mut hasher = SipHasher13::new();
    if !is_small || content.is_err() {
        let stamp = format!("{} {}.{}", metadata.len(), metadata.mtime(), metadata.mtime_nsec());
        hasher.write(stamp.as_bytes());
    }
    hasher.write(&content.unwrap_or_default());
    Ok(hasher.finish128().as_u128())
}

fn read_start(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::super::mock::Mock;
    use std::process::Command;

    /// Runs a shell command in the folder of the tool.
    fn shell(mock: &Mock, script: &str) {
        let folder = mock.tool.path.parent().unwrap();
        let status = Command::new("sh").args(["-ec", script]).current_dir(folder).status();
        assert!(status.unwrap().success(), "{script}");
    }

    /// The fingerprint of `wrapper` after `setup` survives a run of the tool, but not `change`.
    fn assert_notices(wrapper: &str, setup: &str, change: &str) {
        let mut mock = Mock::new(wrapper);
        mock.tool.patience = super::super::DEFAULT_PATIENCE;
        shell(&mock, setup);
        let fingerprint = || mock.tool.fingerprint(&["--version"]).unwrap();
        let first = fingerprint();
        mock.tool.ask(&["work"]).unwrap();
        assert_eq!(fingerprint(), first, "`{wrapper}` is as it was");
        shell(&mock, change);
        assert_ne!(fingerprint(), first, "`{wrapper}` has changed");
    }

    const REAL: &str = r"mkdir bin; printf '#!/bin/sh\ncat\n' > bin/real; chmod +x bin/real";

    #[test]
    fn a_script_behind_a_wrapper_counts() {
        for wrapper in [
            r#"exec "$(dirname "$0")/bin/real" "$@""#,
            r#"exec "${0%/*}"/bin/real "$@""#,
            "here=$(dirname \"$0\")\nbin=$here/bin\nexec \"${bin}/real\"",
            r#"cd "$(dirname "$0")" && ./bin/real"#,
            r#"PATH="$(dirname "$0")/bin:$PATH"; exec real"#,
            r#"exec "${UNSET_TOOL:-$(dirname "$0")/bin/real}""#,
        ] {
            assert_notices(wrapper, REAL, "echo : >> bin/real");
        }
    }

    #[test]
    fn links_and_chains_of_wrappers_are_followed() {
        let chain = format!(
            r#"{REAL}; cp -p bin/real bin/other; echo : >> bin/other; ln -s real 'bin/a link'
            printf '#!/bin/sh\nexec "%s/bin/a link"\n' "$PWD" > 'mock tool.1'; chmod +x mock*"#
        );
        assert_notices(r#"exec "$0.1""#, &chain, "echo : >> bin/real");
        assert_notices(r#"exec "$0.1""#, &chain, "ln -sf other 'bin/a link'");
    }

    #[test]
    fn source_that_is_not_executable_counts() {
        for (command, file) in
            [(". ./rules", "rules"), ("awk -f rules", "rules"), ("x a.py", "b.py")]
        {
            let wrapper = format!("cd \"$(dirname \"$0\")\"; {command}");
            let setup = "touch rules b.py; echo 'import b' > a.py";
            assert_notices(&wrapper, setup, &format!("echo '#' >> {file}"));
        }
    }

    #[test]
    fn a_log_or_counter_does_not_count() {
        let wrapper = r#"cd "$(dirname "$0")"; log=calls.sh; echo "$@" >> "$log"; date | tee -a seen
            [ -f count ] && n=$(cat count); [ $1 = work ] && echo $((n + 1)) > count
            [ -d made ] || mkdir made; exec bin/real"#;
        assert_notices(wrapper, REAL, "echo : >> bin/real");
    }

    #[test]
    #[ignore = "needs the compilers of tools/install-compilers"]
    fn real_compilers_are_stable_and_their_libraries_are_seen() {
        for (name, library) in
            [("opt", "libLLVM"), ("sil-opt", "libswiftCore"), ("spirv-opt-new", "libstdc++")]
        {
            let tool = super::Tool::find(None, &[name], "").unwrap();
            let loaded = tool.loaded_files(&["--version"]).unwrap();
            assert!(loaded.iter().any(|path| path.to_string_lossy().contains(library)), "{name}");
            assert_eq!(
                tool.fingerprint(&["--version"]).unwrap(),
                tool.fingerprint(&["--version"]).unwrap()
            );
        }
    }

    #[test]
    fn a_large_file_is_known_by_its_time() {
        let setup = "truncate -s 5M real; chmod +x real; touch -d @1000.1 real";
        assert_notices("./real", setup, "touch -d @1000.2 real");
    }

    #[test]
    fn a_rebuilt_library_counts() {
        let library =
            |n| format!("echo 'int f() {{ return {n}; }}' | cc -shared -xc - -o lib/libf.so");
        let program = "echo 'int f(); int main() { return f(); }' | cc -xc - -o real -Llib -lf";
        let setup = format!("mkdir lib; {}; {program}", library(0));
        // Only the trial run knows where the library is.
        let wrapper = r#"cd "$(dirname "$0")"; LD_LIBRARY_PATH=$PWD/lib exec ./real"#;
        assert_notices(wrapper, &setup, &library(1));
        // The trial run does not get as far as the program.
        let wrapper = r#"[ $1 = --version ] || exec "$(dirname "$0")/real""#;
        assert_notices(wrapper, &format!("{setup} -Wl,-rpath,\"$PWD/lib\""), &library(1));
    }
}
