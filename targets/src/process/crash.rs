//! Describing a tool's death so that equal crashes read the same.

use super::{Ending, Finished};
use crate::Outcome;
use rustix::process::Signal;

/// What begins the statement of a cause, in the words of the C library, LLVM, Swift and Rust.
const CAUSES: &[&str] = &[
    "Assertion ",
    "UNREACHABLE",
    "LLVM ERROR",
    "Fatal error",
    "fatal error",
    "what():",
    "terminate called",
    "panicked at",
];

/// How much of standard error a message quotes.
const QUOTED_LINES: usize = 30;
const QUOTED_WIDTH: usize = 400;

impl Finished {
    /// The outcome of a run that failed for no reason that its target understands.
    pub(crate) fn failure(&self) -> Outcome {
        match self.ending {
            Ending::TimedOut => Outcome::Timeout,
            _ => Outcome::Crash(self.complaint()),
        }
    }

    /// The cause of a failure on one line, then the start of standard error.
    pub(crate) fn complaint(&self) -> String {
        format!("{}\n{}", self.cause(), self.excerpt()).trim_end().to_owned()
    }

    /// The start of standard error, without stack frames, whose addresses differ between runs.
    pub(crate) fn excerpt(&self) -> String {
        let lines = self.stderr.lines().take_while(|line| !line.contains("without symbol names"));
        let lines = lines.filter(|line| !line.contains("Program arguments:")).take(QUOTED_LINES);
        let lines: Vec<String> = lines.map(|l| l.chars().take(QUOTED_WIDTH).collect()).collect();
        lines.join("\n")
    }

    fn cause(&self) -> String {
        let stated = CAUSES.iter().find_map(|marker| {
            let rest = &self.stderr[self.stderr.find(marker)?..];
            rest.lines().next()
        });
        match (self.ending, stated) {
            (Ending::Flooded, _) => "printed without end".into(),
            (Ending::TimedOut, _) => "did not finish in time".into(),
            // An assertion quotes the compiler's source, which has nothing of the program.
            (_, Some(cause)) if cause.starts_with("Assertion ") => {
                cause.chars().take(QUOTED_WIDTH).collect()
            }
            (_, Some(cause)) => anonymize(cause),
            (Ending::Exited(status), None) => format!("exited with status {status}"),
            (Ending::Signalled(number), None) => match Signal::from_named_raw(number) {
                Some(Signal::SEGV) => "killed by SIGSEGV".into(),
                Some(Signal::ABORT) => "killed by SIGABRT".into(),
                Some(Signal::ILL) => "killed by SIGILL".into(),
                Some(Signal::FPE) => "killed by SIGFPE".into(),
                _ => format!("killed by signal {number}"),
            },
        }
    }
}

/// One line of a message, with `_` for what depends on the program: `%values`, `@names`, and
/// words with a digit in them.
pub(crate) fn anonymize(line: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '%' | '@');
    let line: String = line.trim().chars().take(QUOTED_WIDTH).collect();
    let mut anonymous = String::new();
    for piece in line.split_inclusive(|c| !is_word(c)) {
        let word = piece.trim_end_matches(|c| !is_word(c));
        let varies = word.contains(|c: char| c.is_ascii_digit() || c == '%' || c == '@');
        anonymous += if varies { "_" } else { word };
        anonymous += &piece[word.len()..];
    }
    anonymous
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(ending: Ending, stderr: &str) -> String {
        Finished { ending, stdout: Vec::new(), stderr: stderr.into() }.cause()
    }

    #[test]
    fn a_cause_does_not_mention_the_program() {
        let aborted = Ending::Signalled(6);
        let assertion = "opt: /build/a.cpp:12: void f(): Assertion `x != 0' failed.\nStack dump:";
        assert_eq!(cause(aborted, assertion), "Assertion `x != 0' failed.");
        let error = "LLVM ERROR: bad use of %tmp in @test_17, bb3.";
        assert_eq!(cause(aborted, error), "LLVM ERROR: bad use of _ in _, _.");
        assert_eq!(cause(Ending::Signalled(11), "Stack dump:\n0. @f"), "killed by SIGSEGV");
    }
}
