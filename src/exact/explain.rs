//! Shows a fault in the code of both versions, with the lines of Swift that it comes from.

use super::{Fault, Versions};
use crate::finding::diff::{diff, shape, unnumbered};
use crate::finding::explain::Explanation;
use crate::finding::listing::{Excerpt, Line, Note};
use crate::input;
use outlive_interp::exact::{Remark, Source};
use outlive_ir::syntax::{Moment, code_of_line};

/// How much of a line of source is quoted.
const MAX_QUOTED: usize = 70;

/// `changed` is the function that the guilty pass changed.
pub(super) fn explain(versions: &Versions, changed: &str, fault: &Fault) -> Explanation {
    let [before, after] = [0, 1].map(|side| excerpt(versions, changed, fault, side));
    let [old, new] = fault.moments.map(|moment| code(versions, changed, moment));
    let finding = &fault.finding;
    let mut details = Vec::from_iter(
        versions
            .first_version(changed)
            .and_then(|it| it.title)
            .filter(|it| **it != *changed)
            .map(|it| format!("that is {it}")),
    );
    details.extend((fault.entry != changed).then(|| format!("the runs start at @{}", fault.entry)));
    Explanation {
        verdict: finding.verdict,
        message: finding.message.clone(),
        details: details.join("\n"),
        input: finding.input.clone(),
        diff: diff([(&before.file, unnumbered(&old)), (&after.file, unnumbered(&new))], shape),
        before,
        after: Some(after),
        timelines: Vec::new(),
    }
}

/// The lines of a function at `moment` that have code, each with its number in the text that it is from.
fn code(versions: &Versions, function: &str, moment: Moment) -> Vec<(u32, String)> {
    let revision =
        versions.history.symbol(function).and_then(|it| it.body_at(moment).or(it.first_body()));
    let (text, first) = revision.and_then(|it| versions.history.text(it).ok()).unwrap_or_default();
    let lines =
        (first..).zip(text.lines()).skip_while(|(_, line)| !line.trim_start().starts_with("sil "));
    let line = |(number, line): (u32, &str)| {
        let (indent, code) =
            (if line.starts_with([' ', '\t']) { "  " } else { "" }, code_of_line(line));
        (!code.is_empty()).then(|| (number, format!("{indent}{code}")))
    };
    lines.filter_map(line).collect()
}

fn quote(versions: &Versions, source: &Source) -> String {
    let text = versions.sources.iter().find(|(path, _)| *path == source.file);
    let line = text.and_then(|(_, text)| text.lines().nth((source.line as usize).checked_sub(1)?));
    let quoted = line.map(|line| String::from_iter(line.trim().chars().take(MAX_QUOTED)));
    let place = format!("{}:{}:{}", source.file, source.line, source.column);
    match (quoted, versions.is_temporary) {
        (Some(quoted), true) => format!(" ({quoted})"),
        (Some(quoted), false) => format!(" ({place}: {quoted})"),
        (None, true) => String::new(),
        (None, false) => format!(" ({place})"),
    }
}

/// The user's own file keeps its line numbers. What the compiler printed is numbered as it is shown.
fn excerpt(versions: &Versions, changed: &str, fault: &Fault, side: usize) -> Excerpt {
    let moment = fault.moments[side];
    let own = versions.files.get(side).filter(|file| input::is_sil(file));
    let file = match (own.or(versions.files.get(side)), versions.pass(moment + 1 - side as Moment))
    {
        (Some(file), _) => {
            format!("{}{}", file.display(), if own.is_some() { "" } else { " (as SIL)" })
        }
        (None, pass) => {
            format!("{} of {}", ["input", "output"][side], pass.unwrap_or("the compiler"))
        }
    };
    let remarks =
        Vec::from_iter(fault.finding.remarks.iter().filter(|it| usize::from(it.is_after) == side));
    let mut functions = vec![changed];
    for place in remarks.iter().filter_map(|it| it.place.as_ref()).filter(|it| it.line.is_some()) {
        functions.extend((!functions.contains(&&*place.symbol)).then_some(&*place.symbol));
    }
    let words = |remark: &Remark| {
        let source = remark.place.as_ref().and_then(|place| place.source.as_ref());
        remark.text.clone() + &source.map(|it| quote(versions, it)).unwrap_or_default()
    };
    let (mut lines, mut unplaced) = (Vec::<Line>::new(), remarks);
    for function in functions {
        for (number, text) in code(versions, function, moment) {
            let is_here = |it: &mut &Remark| {
                it.place.as_ref().is_some_and(|it| it.symbol == function && it.line == Some(number))
            };
            let notes = unplaced
                .extract_if(.., is_here)
                .map(|it| Note { text: words(it), is_primary: it.is_primary });
            // The blank lines keep a function in one piece.
            let gap = lines
                .last()
                .filter(|_| own.is_some() && !text.starts_with("sil "))
                .map_or(number, |it| it.number + 1);
            lines.extend((gap..number).map(|number| Line {
                number,
                text: String::new(),
                notes: Vec::new(),
            }));
            let number = if own.is_some() { number } else { lines.len() as u32 + 1 };
            lines.push(Line { number, text, notes: notes.collect() });
        }
    }
    let inside = |it: &Remark| {
        it.place.as_ref().map(|it| format!(" in {}", it.function)).unwrap_or_default()
    };
    Excerpt::new(file, lines, unplaced.into_iter().map(|it| words(it) + &inside(it)).collect())
}
