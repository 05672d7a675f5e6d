//! Describing a tool's death so that equal crashes read the same.

use super::{Ending, Finished, message};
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

/// What only a tool that has broken down prints, whatever status it then exits with.
const BREAKDOWNS: &[&str] = &[
    "Stack dump:",
    "Assertion `",
    "Assertion failed",
    "UNREACHABLE executed",
    "LLVM ERROR",
    "Fatal error: ",
    "fatal error encountered",
    "failed due to signal",
    "terminate called",
    "panicked at",
    "Traceback (most recent call last)",
    "Sanitizer: ",
    ": runtime error: ",
    "Segmentation fault",
];

/// How much of standard error a message quotes.
const QUOTED_LINES: usize = 30;
pub(super) const QUOTED_WIDTH: usize = 400;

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

    /// Whether the tool has crashed, even if its status is that of a diagnostic. Sanitizers exit
    /// with 1, and so may a wrapper.
    pub(crate) fn broke_down(&self) -> bool {
        self.stderr.lines().any(|line| {
            // A diagnostic may quote a string literal of the program, which can say anything.
            let unquoted = line.split('"').next().unwrap_or_default();
            BREAKDOWNS.iter().any(|sign| unquoted.contains(sign))
        })
    }

    fn cause(&self) -> String {
        let ending = match self.ending {
            Ending::Flooded => return "printed without end".into(),
            Ending::TimedOut => return "did not finish in time".into(),
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::Signalled(number) => match Signal::from_named_raw(number) {
                Some(Signal::SEGV) => "killed by SIGSEGV".into(),
                Some(Signal::ABORT) => "killed by SIGABRT".into(),
                Some(Signal::ILL) => "killed by SIGILL".into(),
                Some(Signal::FPE) => "killed by SIGFPE".into(),
                _ => format!("killed by signal {number}"),
            },
        };
        self.stated_cause().unwrap_or_else(|| match message::message(&self.stderr, &self.input) {
            // The line may be one that the tool always prints, so the ending still counts.
            Some(message) => format!("{ending}: {message}"),
            None => ending,
        })
    }

    /// Stored signatures hold these texts, so a change makes known faults look new.
    fn stated_cause(&self) -> Option<String> {
        let start = CAUSES.iter().find_map(|marker| self.stderr.find(marker))?;
        let report = &self.stderr[start..];
        let line = report.lines().next()?;
        if line.starts_with("Assertion ") {
            // An assertion quotes the compiler's source, which has nothing of the program.
            return Some(line.chars().take(QUOTED_WIDTH).collect());
        }
        let panic = Some(report).filter(|_| line.starts_with("panicked at"));
        panic.and_then(|it| message::rust_panic(it, &self.input)).or_else(|| Some(anonymize(line)))
    }
}

/// Whether a cause says only how the process ended, in the words of [`Finished::complaint`].
pub(crate) fn is_bare_ending(cause: &str) -> bool {
    let endings = ["exited with status ", "killed by ", "printed without end", "wrote no module"];
    endings.iter().any(|ending| cause.starts_with(ending)) && !cause.contains(": ")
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

    fn finished(ending: Ending, stderr: &str) -> Finished {
        let input = b"final class Node {}\nsil @helper : $() -> ()".to_vec();
        Finished { ending, stdout: Vec::new(), stderr: stderr.into(), input }
    }

    fn cause(ending: Ending, stderr: &str) -> String {
        finished(ending, stderr).cause()
    }

    #[test]
    fn a_cause_has_the_message_of_the_tool() {
        let traceback = "Traceback (most recent call last):\n  File \"a.py\", line 3, in f\n";
        let temporary = std::env::temp_dir().join(".tmpAbc/x");
        for (stderr, expected) in [
            ("error: cannot split switch_enum edge", "error: cannot split switch_enum edge"),
            ("tool 1.0\n<stdin>:3:7: error: bad %3\r\n  %3 = x", "error: bad _"),
            ("warning: error: none\n\n----\nout of registers\nbye", "out of registers"),
            ("tool 1.0\nhoisting failed in bb3", "hoisting failed in _"),
            (&format!("{traceback}    g()\nKeyError: 'slot'\n"), "KeyError: 'slot'"),
            (&format!("{traceback}    g()\nKeyError: 'helper'\n"), "KeyError: '_'"),
            (&format!("{traceback}    assert x\n    ^^^\nOops"), "Oops in assert x"),
            (&format!("{traceback}KeyError: 1\n\nDuring\n{traceback}OSError: x"), "OSError: x"),
            ("==7==ERROR: ASan: at 0x1\nSUMMARY: ASan: overflow in f", "ASan: overflow in f"),
            ("/head/bin/opt: out of registers", "opt: out of registers"),
            ("error: no layout for `Node`", "error: no layout for `_`"),
            ("error: no layout for $(Node, Leaf)", "error: no layout for _"),
            ("error: cannot move %4 = load [copy] %2 : $*Node", "error: cannot move _ = load _"),
            ("error: live: %1, %2, %7 at -3", "error: live: _ at _"),
            (&format!("cannot open '{}'", temporary.display()), "cannot open _"),
        ] {
            let expected = format!("exited with status 1: {expected}");
            assert_eq!(cause(Ending::Exited(1), stderr), expected);
        }
        let panic = "thread 'main' (71) panicked at src/a.rs:80:5:\nno block 7\nnote: run with";
        assert_eq!(cause(Ending::Exited(101), panic), "panicked at src/a.rs:80: no block _");
    }

    #[test]
    fn a_stack_dump_is_no_message() {
        for stderr in [
            "PLEASE submit a bug report to x\nStack dump:\n0.\tProgram arguments: opt\n",
            "a.ll: warning: odd\n  %1 = x\nPlease submit a bug report (x)\nStack dump:\n1. failed",
            "Segmentation fault (core dumped)\n",
        ] {
            assert_eq!(cause(Ending::Signalled(11), stderr), "killed by SIGSEGV");
        }
        let message = cause(Ending::Signalled(6), "free(): invalid pointer\nStack dump:\n0. @f");
        assert_eq!(message, "killed by SIGABRT: free(): invalid pointer");
    }

    #[test]
    fn quoted_source_is_no_breakdown() {
        let broke_down = |stderr| finished(Ending::Exited(1), stderr).broke_down();
        assert!(!broke_down("a:1:2: error: no\n  %1 = string_literal utf8 \"Assertion failed\""));
        assert!(broke_down("a:1:2: error: no\nopt: a.cpp:1: Assertion `x && \"y\"' failed."));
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
