//! A diff of code whose values and blocks the compiler numbers anew each time that it prints them.

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use std::collections::HashMap;
use std::iter::zip;
use std::time::{Duration, Instant};

const MAX_LINES: usize = 80;
/// How many unchanged lines are shown around a change.
const CONTEXT: usize = 3;
/// After this long, a diff makes do with larger changes than there are.
const PATIENCE: Duration = Duration::from_secs(2);

/// The name of a text, and its lines.
pub(crate) type Version<'t> = (&'t str, Vec<&'t str>);

/// Lines are matched by their `shape`. Two that match still differ if they use other values, as
/// after a pass has replaced one. Unchanged lines are shown with the old numbers.
pub(crate) fn diff(versions: [Version; 2], shape: fn(&str) -> String) -> String {
    let [old, new] = versions.each_ref().map(|(_, lines)| Code::new(lines, shape));
    let deadline = Some(Instant::now() + PATIENCE);
    let operations =
        capture_diff_slices_deadline(Algorithm::Patience, &old.shapes, &new.shapes, deadline);
    let mut partners = [vec![None; old.lines.len()], vec![None; new.lines.len()]];
    for (tag, was, is) in operations.iter().map(|it| it.as_tag_tuple()) {
        for (was, is) in zip(was, is).filter(|_| tag == DiffTag::Equal) {
            (partners[0][was], partners[1][is]) = (Some(is), Some(was));
        }
    }
    let is_same_value = |(a, b): (Option<Definition>, Option<Definition>)| match (a, b) {
        (Some(a), Some(b)) if a.position != b.position => false,
        (Some(a), Some(b)) => match (partners[0][a.line], partners[1][b.line]) {
            // An instruction that has moved is shown once, and not again at each use.
            (None, None) => old.shapes[a.line] == new.shapes[b.line],
            (partner, _) => partner == Some(b.line),
        },
        _ => a.is_none() && b.is_none(),
    };
    let kept = (0..old.lines.len()).filter_map(|was| Some((was, partners[0][was]?)));
    let kept = kept.filter(|&(was, is)| {
        // A shape that keeps the names has compared them already.
        old.shapes[was] == old.lines[was] || zip(old.uses(was), new.uses(is)).all(is_same_value)
    });

    let (mut rows, mut next) = (Vec::new(), (0, 0));
    for (was, is) in kept.chain([(old.lines.len(), new.lines.len())]) {
        rows.extend(old.lines[next.0..was].iter().map(|&line| ('-', line)));
        rows.extend(new.lines[next.1..is].iter().map(|&line| ('+', line)));
        rows.extend(old.lines.get(was).map(|&line| (' ', line)));
        next = (was + 1, is + 1);
    }
    show(&rows, versions.each_ref().map(|it| it.0))
}

/// A line without its value and block numbers, which all shift when a pass removes one.
pub(crate) fn shape(line: &str) -> String {
    let (mut shape, mut in_name) = (String::with_capacity(line.len()), false);
    for c in line.chars() {
        in_name = c.is_ascii_digit() && (in_name || shape.ends_with('%') || shape.ends_with("bb"));
        shape.extend((!in_name).then_some(c));
    }
    shape
}

pub(crate) fn unnumbered(lines: &[(u32, String)]) -> Vec<&str> {
    lines.iter().map(|(_, text)| text.as_str()).collect()
}

fn show(rows: &[(char, &str)], names: [&str; 2]) -> String {
    let is_shown = |at: usize| {
        rows[at.saturating_sub(CONTEXT)..rows.len().min(at + CONTEXT + 1)]
            .iter()
            .any(|row| row.0 != ' ')
    };
    let mut lines = Vec::new();
    for (at, (sign, text)) in rows.iter().enumerate().filter(|it| is_shown(it.0)) {
        if at == 0 || !is_shown(at - 1) {
            lines.push("@@".to_owned());
        }
        lines.push(format!("{sign}{text}"));
    }
    if lines.len() > MAX_LINES {
        let more = format!("(and {} more lines)", lines.len() - MAX_LINES);
        lines.splice(MAX_LINES.., [more]);
    }
    match lines.is_empty() {
        true => String::new(),
        false => format!("--- {}\n+++ {}\n{}\n", names[0], names[1], lines.join("\n")),
    }
}

#[derive(Clone, Copy)]
struct Definition {
    line: usize,
    /// Among the names that the line defines.
    position: usize,
}

/// Functions in SIL or LLVM IR.
struct Code<'t> {
    lines: &'t [&'t str],
    shapes: Vec<String>,
    /// For each line, the first line of its function.
    functions: Vec<usize>,
    definitions: HashMap<(usize, &'t str), Definition>,
}

impl<'t> Code<'t> {
    fn new(lines: &'t [&'t str], shape: fn(&str) -> String) -> Code<'t> {
        let (mut function, mut functions, mut definitions) = (0, Vec::new(), HashMap::new());
        for (line, text) in lines.iter().enumerate() {
            if text.starts_with("sil ") || text.starts_with("define ") {
                function = line;
            }
            functions.push(function);
            for (position, name) in numbered_names(halves(text).0).enumerate() {
                definitions.insert((function, name), Definition { line, position });
            }
        }
        let shapes = lines.iter().map(|text| shape(text)).collect();
        Code { lines, shapes, functions, definitions }
    }

    fn uses(&self, line: usize) -> impl Iterator<Item = Option<Definition>> {
        numbered_names(halves(self.lines[line]).1)
            .map(move |name| self.definitions.get(&(self.functions[line], name)).copied())
    }
}

/// The part of a line that defines names, and the part that uses them.
fn halves(line: &str) -> (&str, &str) {
    match line.split_once(" = ") {
        _ if line.starts_with("bb") || line.starts_with("define ") => (line, ""),
        // A list of effects counts arguments, and not values.
        _ if line.starts_with('[') => ("", ""),
        Some(halves) if line.trim_start().starts_with(['%', '(']) => halves,
        _ => ("", line),
    }
}

fn numbered_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '%').filter(|word| {
        let number = word.strip_prefix('%').or(word.strip_prefix("bb"));
        number.is_some_and(|it| it.parse::<u32>().is_ok())
    })
}

#[cfg(test)]
mod tests {
    use super::shape;

    /// The lines that are not shown as unchanged.
    fn changes(old: &str, new: &str) -> Vec<String> {
        let versions = [old, new].map(|text| ("", text.lines().collect()));
        let diff = super::diff(versions, shape);
        diff.lines().skip(2).filter(|it| it.starts_with(['-', '+'])).map(Into::into).collect()
    }

    #[test]
    fn a_replaced_operand_is_a_change_and_a_new_number_is_not() {
        let old = "bb0(%0):\n  %1 = enum %0\n  %2 = alloc_ref\n  use %2\n  destroy_value %1";
        let new = "bb0(%0):\n  %1 = alloc_ref\n  use %1\n  destroy_value %0";
        assert_eq!(
            changes(old, new),
            ["-  %1 = enum %0", "-  destroy_value %1", "+  destroy_value %0"]
        );
    }

    #[test]
    fn where_names_last_the_users_of_a_changed_value_are_unchanged() {
        let versions = ["%1 = OpLoad %2\nOpStore %3 %1", "%1 = OpUndef\nOpStore %3 %1"];
        let diff = super::diff(versions.map(|text| ("", text.lines().collect())), str::to_owned);
        assert!(diff.ends_with("-%1 = OpLoad %2\n+%1 = OpUndef\n OpStore %3 %1\n"), "{diff}");
    }

    #[test]
    fn swapped_arguments_and_successors_are_changes() {
        let old = "bb0(%0, %1):\n  cond_br %0, bb1, bb2\nbb1:\n  return %1\nbb2:\n  unreachable";
        assert_eq!(changes(old, &old.replace("return %1", "return %0")).len(), 2);
        assert_eq!(changes(old, &old.replace("bb1, bb2", "bb2, bb1")).len(), 2);
        assert!(changes(old, old).is_empty());
    }
}
