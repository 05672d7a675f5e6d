//! A program's text, and the parts of it that an explanation shows.

use super::diff::{diff, shape};
use outlive_ir::{FuncId, Module, text};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Callees are shown without being noted as long as there are this few.
const MAX_SHOWN_FUNCTIONS: usize = 4;
/// Of longer code, only the lines around the fault are shown.
const MAX_LINES: usize = 300;
/// How many those are, on each side of a note.
const CONTEXT: usize = 8;

/// A module, with the text that its line numbers refer to.
pub(crate) struct Listing {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    pub(super) module: Module,
    /// The text is in the compiler's own language, where what matters may lie outside functions.
    is_source: bool,
}

impl Listing {
    /// `module` was parsed from `text`.
    pub fn read(name: &str, text: String, module: Module) -> Listing {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(later).collect();
        Listing { name: name.to_owned(), text, line_starts, module, is_source: false }
    }

    /// The source of `module` below `header`, if it has one.
    pub fn of_source(name: &str, header: &str, module: &Module) -> Option<Listing> {
        let (text, mut module) = (format!("{header}{}", module.source.as_ref()?), module.clone());
        let shift = header.lines().count() as u32;
        for id in module.function_ids().filter(|_| shift > 0) {
            let Some((_, body)) = module.edit(id) else { continue };
            Vec::from_iter(body.all_insts()).into_iter().for_each(|inst| body[inst].line += shift);
        }
        Some(Listing { is_source: true, ..Listing::read(name, text, module) })
    }

    /// Prints `module` below `header`. Its instructions keep their identity, which claims rely on.
    pub fn print(name: &str, header: &str, module: &Module) -> Listing {
        let text = format!("{header}{module}");
        let lines: Vec<(u32, &str)> = (1..).zip(text.lines()).collect();
        let headers = lines.iter().filter(|(_, line)| line.starts_with("sil "));
        let headers: FxHashMap<&str, u32> =
            headers.map(|&(number, line)| (without_type(line), number)).collect();
        let mut module = module.clone();
        for id in module.functions.keys() {
            let printed = text::print_function(&module, id);
            let header = printed
                .lines()
                .find_map(|line| headers.get(without_type(line)))
                .copied()
                .unwrap_or(0);
            let function = module.function_mut(id);
            function.line = header;
            // An ill-formed output may not parse, so the lines are counted rather than read back.
            let is_instruction =
                |line: &str| line.starts_with(' ') && !line.contains(" = borrowed ");
            let mut below =
                lines[header as usize..].iter().filter(|(_, line)| is_instruction(line));
            if let Some(body) = function.body_mut() {
                for inst in body.all_insts().collect::<Vec<_>>() {
                    body[inst].line = below.next().map_or(0, |(number, _)| *number);
                }
            }
        }
        Listing::read(name, text, module)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn line(&self, number: u32) -> Option<&str> {
        let start = *self.line_starts.get(number.checked_sub(1)? as usize)?;
        self.text[start..].lines().next()
    }

    fn function_lines(&self, id: FuncId) -> Vec<Line> {
        let mut lines = Vec::new();
        for number in self.module.functions[id].line.. {
            let Some(text) = self.line(number) else { break };
            lines.push(Line::new((number, text)));
            if text.trim_start().starts_with('}') {
                break;
            }
        }
        lines
    }

    /// The entry point and the callees that it is worth seeing, with `notes` at their lines.
    pub(super) fn excerpt(&self, entry: &str, notes: &[(u32, Note)]) -> Excerpt {
        let mut ids =
            self.module.find(entry).map_or(Vec::new(), |id| self.module.reachable_from(id));
        ids.retain(|&id| self.module.functions[id].body().is_some());
        let parts = match self.is_source {
            true => vec![(1..).zip(self.text.lines()).map(Line::new).collect()],
            false => Vec::from_iter(ids.iter().map(|&id| self.function_lines(id))),
        };
        let mut lines = Vec::new();
        for (index, mut function) in parts.into_iter().enumerate() {
            for line in &mut function {
                let here = notes.iter().filter(|(number, _)| *number == line.number);
                line.notes.extend(here.map(|(_, note)| note.clone()));
            }
            let is_noted = function.iter().any(|line| !line.notes.is_empty());
            if index == 0 || is_noted || ids.len() <= MAX_SHOWN_FUNCTIONS {
                lines.extend(function);
            }
        }
        let is_placed = |number: u32| lines.iter().any(|line| line.number == number);
        let unplaced = notes.iter().filter(|(number, _)| !is_placed(*number));
        let remarks = unplaced.map(|(_, note)| note.text.clone()).collect();
        Excerpt::new(self.name.clone(), lines, remarks)
    }

    /// How the code that `entry` runs differs in `after`.
    pub(super) fn diff(&self, after: &Listing, entry: &str) -> String {
        if self.is_source {
            let is_code = |line: &&str| !line.is_empty() && !line.starts_with(';');
            let versions = [self, after]
                .map(|it| (it.name(), it.text.lines().map(str::trim).filter(is_code).collect()));
            // A pass keeps the names of what it leaves.
            return diff(versions, str::to_owned);
        }
        let (old, new) = (self.code(entry), after.code(entry));
        diff([(self.name(), old.lines().collect()), (after.name(), new.lines().collect())], shape)
    }

    /// The code that `entry` runs, printed so that equal code reads the same.
    fn code(&self, entry: &str) -> String {
        let ids = self.module.find(entry).map_or(Vec::new(), |id| self.module.reachable_from(id));
        let defined = ids.into_iter().filter(|&id| self.module.functions[id].body().is_some());
        let code = |id: FuncId| text::print_function(&self.module, id);
        defined.take(MAX_SHOWN_FUNCTIONS).map(code).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Excerpt {
    pub file: String,
    pub lines: Vec<Line>,
    /// Notes that belong to no line.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Line {
    pub number: u32,
    pub text: String,
    pub notes: Vec<Note>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Note {
    pub text: String,
    /// Whether this is where the fault shows.
    pub is_primary: bool,
}

impl Excerpt {
    /// Of long code it keeps only the lines around the notes.
    pub fn new(file: String, mut lines: Vec<Line>, remarks: Vec<String>) -> Excerpt {
        lines.sort_by_key(|line| line.number);
        if lines.len() > MAX_LINES {
            around_notes(&mut lines);
        }
        Excerpt { file, lines, remarks }
    }
}

impl Line {
    fn new((number, text): (u32, &str)) -> Line {
        Line { number, text: text.trim_end().to_owned(), notes: Vec::new() }
    }

    /// Without its comment.
    pub(super) fn code(&self) -> &str {
        self.text.split(" //").next().unwrap_or_default().trim_end()
    }
}

fn without_type(header: &str) -> &str {
    header.split_once(" : ").map_or(header, |(start, _)| start)
}

/// Leaves the lines near a note, or the first ones if there is none.
fn around_notes(lines: &mut Vec<Line>) {
    let noted = Vec::from_iter(lines.iter().filter(|it| !it.notes.is_empty()).map(|it| it.number));
    if noted.is_empty() {
        return lines.truncate(MAX_LINES);
    }
    lines
        .retain(|line| noted.iter().any(|number| number.abs_diff(line.number) as usize <= CONTEXT));
}
