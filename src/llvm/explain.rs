//! Shows a fault in the LLVM IR of both versions.

use super::{Fault, Versions, shown};
use crate::finding::diff::{diff, shape, unnumbered};
use crate::finding::explain::{self, Explanation, Timeline};
use crate::finding::listing::{Excerpt, Line, Note};

impl Versions<'_> {
    pub fn explain(&self, fault: &Fault) -> Explanation {
        let [(before, first), (after, second)] = [0, 1].map(|side| self.excerpt(fault, side));
        let [old, new] = [0, 1].map(|side| self.code(fault, side, &fault.function));
        let start = (fault.entry != fault.function)
            .then(|| format!("the runs start at @{}", shown(&fault.entry)));
        Explanation {
            verdict: fault.finding.verdict,
            message: fault.finding.message.clone(),
            details: start.unwrap_or_default(),
            input: fault.finding.input.clone(),
            diff: diff(
                [(&before.file, unnumbered(&old)), (&after.file, unnumbered(&new))],
                essence,
            ),
            before,
            after: Some(after),
            timelines: [first, second].into_iter().filter(|it| !it.moments.is_empty()).collect(),
        }
    }

    /// The lines of a function without their comments, each with its number in the text that it is from.
    fn code(&self, fault: &Fault, side: usize, function: &str) -> Vec<(u32, String)> {
        let revision = self.history.at(fault.moments[side]).revision(function);
        let lines = revision.into_iter().flat_map(|it| (it.line..).zip(it.text.lines()));
        lines
            .map(|(number, it)| {
                (number, it.split("; preds = ").next().unwrap_or(it).trim_end().to_owned())
            })
            .collect()
    }

    /// The user's own file keeps its line numbers. What the compiler printed is numbered as it is shown.
    fn excerpt(&self, fault: &Fault, side: usize) -> (Excerpt, Timeline) {
        let (version, remarks) =
            (self.history.at(fault.moments[side]), &fault.finding.remarks[side]);
        let mut functions = vec![fault.function.as_str()];
        for remark in remarks {
            functions
                .extend((!functions.contains(&&*remark.function)).then_some(&*remark.function));
        }
        let files =
            Vec::from_iter(functions.iter().map(|it| self.own_file(version.revision(it)?.moment)));
        let own = files[0].filter(|_| files.iter().all(|it| *it == files[0]));
        let file = match (own, self.files.get(side).filter(|_| fault.passes.is_empty())) {
            (Some(file), _) => file.display().to_string(),
            (None, Some(file)) => format!("the IR of {}", file.display()),
            (None, None) => format!("{} of {}", ["input", "output"][side], fault.passes.join(", ")),
        };
        let (mut lines, mut numbers) = (Vec::<Line>::new(), vec![0; remarks.len()]);
        for function in functions {
            for (index, (original, text)) in
                self.code(fault, side, function).into_iter().enumerate()
            {
                let (number, mut notes) = (
                    if own.is_some() { original } else { lines.len() as u32 + 1 },
                    Vec::<Note>::new(),
                );
                for (remark, place) in remarks.iter().zip(&mut numbers) {
                    // What the caller does stands at the function's head.
                    if *remark.function == *function
                        && (remark.line == original || (remark.line, index) == (0, 0))
                    {
                        let count =
                            remark.count.filter(|&it| it > 0).map(|it| format!(" (count {it})"));
                        let note = Note {
                            text: remark.text.clone() + &count.unwrap_or_default(),
                            is_primary: remark.is_primary,
                        };
                        notes.extend(notes.iter().all(|it| it.text != note.text).then_some(note));
                        *place = number;
                    }
                }
                lines.push(Line { number, text, notes });
            }
        }
        let moment = |(remark, line): (&outlive_interp::exact::llvm::Remark, u32)| {
            let count = remark.count.unwrap_or(0).into();
            explain::Moment { line, count, text: remark.text.clone(), is_fault: remark.is_primary }
        };
        let story = remarks.iter().zip(numbers).filter(|it| it.0.count.is_some());
        let timeline = Timeline {
            is_after: side == 1,
            object: "the object".into(),
            moments: story.map(moment).collect(),
        };
        (Excerpt::new(file, lines, Vec::new()), timeline)
    }
}

/// A line without what printing renumbers, and without hints.
fn essence(line: &str) -> String {
    let is_noise = |word: &&str| {
        let is_number = word.trim_start_matches(['#', '!']).bytes().all(|it| it.is_ascii_digit());
        ["tail", "notail", "unnamed_addr", "local_unnamed_addr"].contains(word)
            || (word.starts_with(['#', '!']) && is_number)
    };
    let line = shape(line.split(", align ").next().unwrap_or(line));
    let words = line.split([' ', ',']).filter(|it| !it.is_empty() && !is_noise(it));
    Vec::from_iter(words).join(" ")
}
