//! Finding the code that a wrapper script names, without knowing the script's language.
//!
//! Each word and each quoted text is tried as a path. To take a program that is never run does
//! little harm. To take a log would make the tool seem to change with every run, so a file counts
//! only if it is executable, has the extension of source code or is handed to an interpreter.

use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const CODE_EXTENSIONS: &[&str] =
    &["awk", "bash", "jar", "js", "lua", "pl", "pm", "py", "rb", "sed", "sh", "so"];

/// Commands whose first argument is code.
const INTERPRETERS: &[&str] =
    &[".", "source", "sh", "bash", "dash", "python", "python3", "perl", "ruby", "node"];

/// The ways in which a shell script asks for its own folder.
const OWN_FOLDER: &[&str] =
    &[r#"$(dirname "$0")"#, r#"$(dirname -- "$0")"#, "$(dirname $0)", "`dirname $0`", "${0%/*}"];

/// The longest path that the system takes.
const MAX_PATH: usize = 4096;

/// The files of code that `text`, the script at `path`, names.
pub(super) fn named_code(path: &Path, text: &str) -> BTreeSet<PathBuf> {
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let folders = Vec::from_iter([path, &real].into_iter().filter_map(Path::parent));
    let mut script = Script { folders, variables: FxHashMap::default() };
    script.variables.insert("0".into(), path.to_string_lossy().into());
    let own_folder = path.parent().unwrap_or(path).to_string_lossy();
    script.variables.insert("0_folder".into(), own_folder.into());

    let (mut code, mut written) = (BTreeSet::new(), BTreeSet::new());
    let is_comment = |line: &str| line.starts_with('#') && !line.starts_with("#!");
    for line in text.lines().map(str::trim).filter(|line| !is_comment(line)) {
        let line = OWN_FOLDER.iter().fold(line.to_owned(), |l, it| l.replace(it, "${0_folder}"));
        let line = line.trim_start_matches("#!").replace(":-", "} ");
        for command in line.split([';', '|', '&']) {
            script.read_command(command, &mut code, &mut written);
        }
    }
    code.retain(|path| path.canonicalize().is_ok_and(|real| !written.contains(&real)));
    code
}

struct Script<'a> {
    /// Where the script is, before and after following links.
    folders: Vec<&'a Path>,
    /// The latest value of each shell variable, as far as it is plain text.
    variables: FxHashMap<String, String>,
}

impl Script<'_> {
    fn read_command(
        &mut self,
        command: &str,
        code: &mut BTreeSet<PathBuf>,
        written: &mut BTreeSet<PathBuf>,
    ) {
        // A shell's words may hold quoted spaces. Other languages put more around a path.
        let words = shlex::split(&command.replace('>', " > ")).unwrap_or_default();
        let (mut previous, mut takes_program_file) = ("", false);
        for word in &words {
            let value = match word.split_once('=') {
                Some((name, value)) => {
                    let value = self.expand(value);
                    self.variables.insert(name.into(), value.clone());
                    value
                }
                None => self.expand(word),
            };
            let is_source = INTERPRETERS.contains(&previous.rsplit('/').next().unwrap_or_default())
                || (takes_program_file && previous == "-f");
            if previous == ">" {
                written.extend(self.files(&value).flat_map(|path| path.canonicalize()));
            } else if matches!(previous, "import" | "from") {
                code.extend(self.files(&format!("{}.py", value.replace('.', "/"))));
            } else {
                code.extend(self.files(&value).filter(|path| is_source || is_code(path)));
            }
            takes_program_file |= word.ends_with("awk") || word.ends_with("sed");
            previous = word;
        }
        let quoted = command.split(['"', '\'']);
        let bare = command.split(|c: char| c.is_whitespace() || "\"'`()[]<>=,:".contains(c));
        for word in quoted.chain(bare) {
            let word = self.expand(word);
            code.extend(self.files(word.trim_end_matches('}')).filter(|path| is_code(path)));
        }
    }

    /// `word` with the values of its variables. An unknown one counts as empty.
    fn expand(&self, word: &str) -> String {
        let mut pieces = word.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let braced = piece.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let end = piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len());
            let (name, rest) = braced.unwrap_or(piece.split_at(end));
            let value = self.variables.get(name).cloned();
            // The shell sets `_` to the last command, which may be outlive.
            expanded.extend(value.or_else(|| std::env::var(name).ok().filter(|_| name != "_")));
            expanded += rest;
            if expanded.len() > MAX_PATH {
                return String::new();
            }
        }
        expanded
    }

    /// The existing files that `word` may mean. `/x` may be the end of a path that the script
    /// computes, so it is also tried beside the script.
    fn files(&self, word: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let mut paths = vec![PathBuf::from(word)];
        paths.extend(self.folders.iter().map(|folder| folder.join(word.trim_start_matches('/'))));
        if !word.contains('/') {
            let search = self.variables.get("PATH").map(Into::into).or(std::env::var_os("PATH"));
            paths.extend(which::which_in(word, search, "."));
        }
        paths.into_iter().filter(|path| path.is_file())
    }
}

fn is_code(path: &Path) -> bool {
    path.extension().is_some_and(|extension| CODE_EXTENSIONS.iter().any(|it| extension == *it))
        || path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}
