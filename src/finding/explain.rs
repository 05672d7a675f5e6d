//! Explains a fault: the input, the lines that matter in both programs, and their difference.

use crate::pipeline::Symptom;
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use outlive_interp::{self as interp, Options, Oracle, Verdict};
use outlive_ir::verify::verify_module;
use outlive_ir::{Contract, FuncId, Module, text};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use similar::TextDiff;
use std::fmt::Write;

/// Of a compiler's message, which may be a stack dump of any length.
const MAX_MESSAGE_LINES: usize = 40;
/// Callees are shown without being noted as long as there are this few.
const MAX_SHOWN_FUNCTIONS: usize = 4;

/// A module, with the text that its line numbers refer to.
pub(crate) struct Listing {
    name: String,
    text: String,
    line_starts: Vec<usize>,
    module: Module,
}

impl Listing {
    /// `module` was parsed from `text`.
    pub fn read(name: &str, text: String, module: Module) -> Listing {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(later).collect();
        Listing { name: name.to_owned(), text, line_starts, module }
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
            lines.push(Line { number, text: text.trim_end().to_owned(), notes: Vec::new() });
            if text.trim_start().starts_with('}') {
                break;
            }
        }
        lines
    }

    /// The entry point and the callees that it is worth seeing, with `notes` at their lines.
    fn excerpt(&self, entry: &str, notes: &[(u32, Note)]) -> Excerpt {
        let mut ids =
            self.module.find(entry).map_or(Vec::new(), |id| self.module.reachable_from(id));
        ids.retain(|&id| self.module.functions[id].body().is_some());
        let mut lines = Vec::new();
        for (index, &id) in ids.iter().enumerate() {
            let mut function = self.function_lines(id);
            for line in &mut function {
                let here = notes.iter().filter(|(number, _)| *number == line.number);
                line.notes.extend(here.map(|(_, note)| note.clone()));
            }
            let is_noted = function.iter().any(|line| !line.notes.is_empty());
            if index == 0 || is_noted || ids.len() <= MAX_SHOWN_FUNCTIONS {
                lines.extend(function);
            }
        }
        lines.sort_by_key(|line| line.number);
        let is_placed = |number: u32| lines.iter().any(|line| line.number == number);
        let unplaced = notes.iter().filter(|(number, _)| !is_placed(*number));
        let remarks = unplaced.map(|(_, note)| note.text.clone()).collect();
        Excerpt { file: self.name.clone(), lines, remarks }
    }

    /// The code that `entry` runs, printed so that equal code reads the same.
    fn code(&self, entry: &str) -> String {
        let ids = self.module.find(entry).map_or(Vec::new(), |id| self.module.reachable_from(id));
        let defined = ids.into_iter().filter(|&id| self.module.functions[id].body().is_some());
        let code = |id: FuncId| match self.module.functions[id].body() {
            // The compiler's own words say more than our approximation of them.
            Some(body) if body.is_approximate => {
                self.function_lines(id).iter().flat_map(|line| [line.code(), "\n"]).collect()
            }
            _ => text::print_function(&self.module, id),
        };
        defined.take(MAX_SHOWN_FUNCTIONS).map(code).collect()
    }
}

/// A fault as plain data, from which the terminal's and the reports' accounts are drawn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Explanation {
    #[serde(with = "crate::named")]
    pub verdict: Verdict,
    pub message: String,
    /// What else the compiler said.
    pub details: String,
    /// The input in words, a line for each argument.
    pub input: Vec<String>,
    pub before: Excerpt,
    pub after: Option<Excerpt>,
    pub diff: String,
    pub timelines: Vec<Timeline>,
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

/// The reference count of the object at fault, through one run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Timeline {
    pub is_after: bool,
    pub object: String,
    pub moments: Vec<Moment>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Moment {
    pub line: u32,
    pub count: i64,
    pub text: String,
    pub is_fault: bool,
}

/// The two programs between which a fault showed.
pub(crate) struct Scene<'a> {
    pub before: &'a Listing,
    pub after: Option<&'a Listing>,
    pub entry: &'a str,
    pub contract: Contract,
}

impl Scene<'_> {
    pub fn explain(&self, oracle: &mut Oracle, symptom: &Symptom) -> Explanation {
        let (before, after) = (&self.before.module, &self.after.unwrap_or(self.before).module);
        let options = Options::new(self.contract);
        let mut explanation = self.blank(symptom.verdict());
        let (mut before_notes, mut after_notes) = (Vec::new(), Vec::new());
        let mut retell = |told: interp::Explanation, explanation: &mut Explanation| {
            for note in told.notes {
                let is_after = note.side == interp::Side::After && self.after.is_some();
                let notes = if is_after { &mut after_notes } else { &mut before_notes };
                notes.push((note.line, Note { text: note.text, is_primary: note.primary }));
            }
            explanation.timelines = told.timelines.into_iter().map(Timeline::from).collect();
            (explanation.message, explanation.input) = (told.message, told.input);
        };
        match symptom {
            Symptom::Execution(fault) => {
                let told = oracle.explain(before, after, self.entry, &options, fault);
                retell(told, &mut explanation);
            }
            Symptom::Claim(fault, claims) => {
                let told = oracle.explain_audit(before, self.entry, claims, &options, fault);
                retell(told, &mut explanation);
            }
            Symptom::Verifier(error) => {
                let body = after.find(&error.function).and_then(|id| after.functions[id].body());
                let line = body.zip(error.inst).map(|(body, inst)| body[inst].line);
                let line = line.or_else(|| verify_module(after).err().map(|error| error.line));
                explanation.message = format!("the output is ill formed: {}", error.message);
                let text = format!("breaks the rule `{}`", error.rule);
                after_notes.push((line.unwrap_or(0), Note { text, is_primary: true }));
            }
            Symptom::Compiler(_, message) => {
                let mut lines = message.lines();
                explanation.message = lines.next().unwrap_or_default().to_owned();
                explanation.details = lines.take(MAX_MESSAGE_LINES).collect::<Vec<_>>().join("\n");
            }
        }
        explanation.before = self.before.excerpt(self.entry, &before_notes);
        explanation.after = self.after.map(|after| after.excerpt(self.entry, &after_notes));
        explanation
    }

    fn blank(&self, verdict: Verdict) -> Explanation {
        let diff = self.after.map(|after| {
            let (old, new) = (self.before.code(self.entry), after.code(self.entry));
            let diff = TextDiff::from_lines(&old, &new);
            diff.unified_diff().context_radius(6).header(&self.before.name, &after.name).to_string()
        });
        Explanation {
            verdict,
            message: String::new(),
            details: String::new(),
            input: Vec::new(),
            before: Excerpt { file: String::new(), lines: Vec::new(), remarks: Vec::new() },
            after: None,
            diff: diff.unwrap_or_default(),
            timelines: Vec::new(),
        }
    }
}

impl From<interp::Timeline> for Timeline {
    fn from(timeline: interp::Timeline) -> Timeline {
        let moment = |moment: interp::Moment| Moment {
            line: moment.line,
            count: moment.count.into(),
            text: moment.text,
            is_fault: moment.is_fault,
        };
        let is_after = timeline.side == interp::Side::After;
        let moments = timeline.moments.into_iter().map(moment).collect();
        Timeline { is_after, object: timeline.object, moments }
    }
}

impl Explanation {
    /// For a terminal, or with `styled` off for a file. `context` says which pass or function.
    pub fn render(&self, context: &str, styled: bool) -> String {
        let title = Level::ERROR.primary_title(self.message.as_str()).id(self.verdict.name());
        let mut group = Group::with_title(title);
        for excerpt in self.after.iter().chain([&self.before]) {
            group = excerpt.annotate(group);
        }
        let input = format!("on this input:\n{}", self.input.join("\n"));
        let notes = [context, if self.input.is_empty() { "" } else { &input }, &self.details];
        let notes = notes.into_iter().filter(|note| !note.is_empty());
        group = group.elements(notes.map(|note| Level::NOTE.message(without_escapes(note))));
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        let mut out = renderer.term_width(200).render(&[group]);
        out.push('\n');
        for line in without_escapes(&self.diff).lines() {
            let colour = match line.chars().next() {
                Some('-') if styled => Some(annotate_snippets::renderer::AnsiColor::Red),
                Some('+') if styled => Some(annotate_snippets::renderer::AnsiColor::Green),
                _ => None,
            };
            let style = colour.map(|colour| colour.on_default()).unwrap_or_default();
            writeln!(out, "{style}{line}{style:#}").expect("a string takes any text");
        }
        out
    }
}

impl Line {
    /// Without its comment.
    fn code(&self) -> &str {
        self.text.split(" //").next().unwrap_or_default().trim_end()
    }
}

impl Excerpt {
    fn annotate<'a>(&'a self, mut group: Group<'a>) -> Group<'a> {
        let runs = self.lines.chunk_by(|line, next| line.number + 1 == next.number);
        for run in runs.filter(|run| run.iter().any(|line| !line.notes.is_empty())) {
            let (mut source, mut annotations) = (String::new(), Vec::new());
            for line in run {
                let code = line.code();
                let span =
                    source.len() + code.len() - code.trim_start().len()..source.len() + code.len();
                annotations.extend(line.notes.iter().map(|note| {
                    let kind = if note.is_primary {
                        AnnotationKind::Primary
                    } else {
                        AnnotationKind::Context
                    };
                    kind.span(span.clone()).label(note.text.as_str())
                }));
                source.extend([code, "\n"]);
            }
            let snippet = Snippet::source(source).path(self.file.as_str());
            group =
                group.element(snippet.line_start(run[0].number as usize).annotations(annotations));
        }
        let remark = |text: &String| Level::NOTE.message(format!("in {}: {text}", self.file));
        group.elements(self.remarks.iter().map(remark))
    }
}

fn without_type(header: &str) -> &str {
    header.split_once(" : ").map_or(header, |(start, _)| start)
}

/// A compiler's message must not drive the user's terminal.
fn without_escapes(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}
