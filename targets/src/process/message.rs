//! Finding a failed tool's own message on its standard error, whatever language it is written in.

use super::anonymize;
use memchr::memmem;
use std::path::Path;

/// How the lines of a crash report start. They say where the tool was, and not what went wrong.
const REPORT_STARTS: &[&str] =
    &["Stack dump", "PLEASE submit a bug report", "Please submit a bug report", "*** Signal "];

/// In lower case, what marks a line that is not about the failure. The last few are a shell's
/// notices of its child's death.
const ASIDES: &[&str] = &[
    "warning:",
    "note:",
    "remark:",
    "info:",
    "debug:",
    "segmentation fault",
    "illegal instruction",
    "(core dumped)",
    " aborted  ",
];

/// In lower case, what marks the statement of a failure, the surest first.
const ANNOUNCEMENTS: &[&str] = &["error:", "error[", "panic:", "fatal:", "exception", "failed"];

/// What precedes a name that a program declares.
const DECLARATIONS: &[&str] = &["@", "class ", "struct ", "enum ", "case ", "var ", "let "];

/// The message in `stderr`, without what depends on `input`.
pub(super) fn message(stderr: &str, input: &[u8]) -> Option<String> {
    let line = python_exception(stderr).or_else(|| {
        let summary = stderr.lines().find_map(|line| line.strip_prefix("SUMMARY: "));
        summary.or_else(|| plain_message(stderr)).map(str::to_owned)
    })?;
    Some(without_program(&line, input))
}

/// `panicked at FILE:LINE: MESSAGE`, for `report` that starts with Rust's `panicked at`.
pub(super) fn rust_panic(report: &str, input: &[u8]) -> Option<String> {
    let mut lines = report.lines();
    let (place, _column) = lines.next()?.strip_suffix(':')?.rsplit_once(':')?;
    Some(format!("{place}: {}", without_program(lines.next()?, input)))
}

/// The exception of the last traceback. One without a message is known by its statement.
fn python_exception(stderr: &str) -> Option<String> {
    let (_, traceback) = stderr.rsplit_once("Traceback (most recent call last):")?;
    let mut statement = None;
    for line in traceback.lines().filter(|line| has_words(line)) {
        if !line.starts_with(' ') {
            let statement = statement.filter(|_| !line.contains(':'));
            return Some(statement.map_or(line.into(), |it| format!("{line} in {it}")));
        }
        statement = Some(line.trim());
    }
    None
}

fn plain_message(stderr: &str) -> Option<&str> {
    let is_report = |line: &str| REPORT_STARTS.iter().any(|start| line.starts_with(start));
    let lines = stderr.lines().take_while(|line| !is_report(line)).filter(|line| has_words(line));
    let lines = Vec::from_iter(lines.map(|line| (line, line.to_ascii_lowercase())));
    let position = |marks: &[&str], line: &str| marks.iter().filter_map(|it| line.find(it)).min();
    let announced = ANNOUNCEMENTS.iter().find_map(|announcement| {
        lines.iter().find_map(|(line, lower)| {
            let at = lower.find(announcement)?;
            // What precedes an `error:` is the tool's path or a place in the program.
            let place = line[..at].rfind(": ").filter(|_| announcement.ends_with([':', '[']));
            let is_aside = position(ASIDES, lower).is_some_and(|aside| aside < at);
            (!is_aside).then(|| &line[place.map_or(0, |place| place + 2)..])
        })
    });
    // An indented line continues the one above it.
    let is_own = |lower: &str| {
        !lower.starts_with([' ', '\t']) && lower != "aborted" && position(ASIDES, lower).is_none()
    };
    announced.or_else(|| lines.iter().find(|(_, lower)| is_own(lower)).map(|(line, _)| *line))
}

fn has_words(line: &str) -> bool {
    line.contains(char::is_alphabetic)
}

/// [`anonymize`], and also without types, quoted names, operands and temporary paths. Unlike the
/// fixed texts of an assertion, a free message may quote any part of the program.
fn without_program(line: &str, input: &[u8]) -> String {
    let line: String = line.chars().take(super::crash::QUOTED_WIDTH).collect();
    let temporary = std::env::temp_dir();
    let is_temporary = |word: &str| word.contains('/') && Path::new(word).starts_with(&temporary);
    let mut words: Vec<String> = Vec::new();
    for word in line.split_whitespace() {
        let bare = word.trim_start_matches(['\'', '"', '`', '(', '[']);
        let quoted = word.split(['\'', '"', '`']).nth(1).filter(|name| is_declared(name, input));
        let word = match quoted {
            _ if is_temporary(bare) => "_".into(),
            // Two builds of one tool are in different folders.
            _ if bare.starts_with('/') => anonymize(bare.rsplit('/').next().unwrap_or_default()),
            Some(name) => anonymize(&word.replace(name, "_")),
            None => anonymize(word).replace("-_", "_"),
        };
        // A type may have spaces in it, and an instruction any operands, so these end the message.
        let starts_type = bare.strip_prefix(['$', '#']).is_some_and(has_words);
        let follows_mnemonic = matches!(&words[..], [.., a, b, _] if a.ends_with('_') && b == "=");
        if starts_type || follows_mnemonic {
            words.push("_".into());
            break;
        }
        // Lists differ in length.
        if word.trim_end_matches(',') == "_" && words.last().is_some_and(|last| last == "_,") {
            words.pop();
        }
        words.push(word);
    }
    words.join(" ")
}

fn is_declared(name: &str, input: &[u8]) -> bool {
    let continues = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    has_words(name)
        && DECLARATIONS.iter().any(|prefix| {
            let declaration = format!("{prefix}{name}");
            let mut places = memmem::find_iter(input, &declaration);
            places.any(|at| !input.get(at + declaration.len()).is_some_and(continues))
        })
}
