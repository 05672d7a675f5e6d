//! A fault of a source program, with everything that a report shows of it.

use super::harm::Stage;
use super::judge::{Confirmation, Fault, SourceJudge};
use super::language::{Behaviour, UNOPTIMIZED};
use super::line_count;
use crate::error::Result;
use crate::finding::case::Header;
use crate::finding::diff::{diff, shape};
use crate::finding::example::Example;
use crate::finding::explain::Explanation;
use crate::finding::features::Features;
use crate::finding::listing::{Excerpt, Line, Note};
use crate::finding::native::Native;
use crate::finding::signature::Signature;
use outlive_interp::exact::Place;
use outlive_interp::{Input, Verdict};
use outlive_ir::Contract;
use std::collections::BTreeMap;

/// Of a compiler's message or a program's output.
const MAX_LINES: usize = 80;

impl SourceJudge<'_> {
    /// The text of a case.
    pub fn case(&self, fault: &Fault) -> String {
        format!("{}{}", self.header(fault), fault.text)
    }

    pub fn header(&self, fault: &Fault) -> Header {
        Header {
            target: self.compiler.name().to_owned(),
            tool: self.compiler.named_tool().map(str::to_owned),
            tool_version: self.compiler.version().to_owned(),
            passes: vec![fault.level.clone()],
            guilty: Some(fault.pass.clone()),
            exact: None,
            contract: Contract::Any,
            input: Input::default(),
            verdict: fault.harm.verdict,
        }
    }

    /// What is known of a fault without another compile.
    pub fn sketch(&self, fault: &Fault) -> Example {
        let (case, file, harm) = (self.case(fault), self.kind.case_file(), &fault.harm);
        let (message, said) = harm.message.split_once('\n').unwrap_or((&harm.message, ""));
        let level = if harm.stage == Stage::Unoptimized { UNOPTIMIZED } else { &fault.level };
        let explanation = harm.step.clone().unwrap_or_else(|| Explanation {
            verdict: harm.verdict,
            message: message.to_owned(),
            details: abridged(said),
            input: Vec::new(),
            before: excerpt(&file, &case, fault),
            after: None,
            diff: String::new(),
            timelines: Vec::new(),
        });
        let command = match harm.stage {
            Stage::Steps if !self.is_open() => {
                format!("outlive check {file} --target {} --passes {level}", self.kind.target)
            }
            stage => self.language.command(&fault.text, level, stage == Stage::Verified),
        };
        Example {
            signature: Signature {
                group: self.group(fault),
                edit: harm.edit.parts().next().unwrap_or_default(),
            },
            features: Some(self.features(&fault.text)),
            edit: harm.edit,
            pipeline: vec![fault.level.clone()],
            tool_version: self.compiler.version().to_owned(),
            contract: Contract::Any,
            instructions: line_count(&fault.text),
            reduction_seconds: None,
            is_flaky: false,
            has_incomplete_lifetimes: false,
            files: BTreeMap::from([(file.clone(), case)]),
            command,
            command_is_rust: false,
            input_file: file,
            explanation,
            native: None,
        }
    }

    /// With the guilty pass's diff, and if it `runs_natively`, with what the real runtime says.
    pub fn example(&self, fault: &Fault, runs_natively: bool) -> Result<Example> {
        let mut example = self.sketch(fault);
        if let Some([before, after]) = self.changed_functions(fault)? {
            let [old, new] = ["before", "after"].map(|side| format!("{side} {}", fault.pass));
            let versions = [(&*old, before.lines().collect()), (&*new, after.lines().collect())];
            example.explanation.diff = diff(versions, shape);
            example.files.extend([("before.sil".into(), before), ("after.sil".into(), after)]);
        }
        let is_driven = self.is_open() && fault.harm.step.is_some();
        if fault.harm.runs.is_none() && !is_driven {
            return Ok(example);
        }
        let interpreted = |level: &str, run: &Behaviour| {
            format!("interpreted at -{level}, it {}", printing(&run.output))
        };
        let mut outputs = Vec::new();
        if let Some([right, wrong]) = &fault.harm.runs {
            outputs.push(interpreted(UNOPTIMIZED, right));
            outputs.extend(
                (fault.harm.stage == Stage::Optimized).then(|| interpreted(&fault.level, wrong)),
            );
        }
        if runs_natively {
            let Confirmation { is_confirmed, runs } = self.confirm(fault)?;
            let told = Vec::from_iter(runs.iter().map(|run| match &run.failure {
                Some(failure) if run.output.is_empty() => failure.clone(),
                Some(_) if is_driven => printing(&run.output),
                Some(failure) => format!("{failure} after it {}", printing(&run.output)),
                None => printing(&run.output),
            }));
            if is_confirmed {
                example.command =
                    Vec::from_iter(runs.iter().map(|it| it.command.as_str())).join("\n");
                example
                    .files
                    .extend(self.kind.driver.map(|(name, text)| (name.into(), text.into())));
                let levels = [if is_driven { "O0" } else { UNOPTIMIZED }, &fault.level]
                    .into_iter()
                    .zip(&told);
                outputs =
                    levels.map(|(level, told)| format!("built with -{level}, it {told}")).collect();
            }
            let detail = match (is_confirmed, runs.last()) {
                (_, None) => "the program cannot be built".to_owned(),
                (true, Some(run)) if is_driven && !run.output.is_empty() => {
                    format!("the driver says: {}", run.output.trim())
                }
                (true, Some(run)) => {
                    format!(
                        "the program {}",
                        run.failure.as_deref().unwrap_or("prints something else")
                    )
                }
                (false, _) if fault.harm.verdict == Verdict::Leak => {
                    "nothing that it prints shows the leak".into()
                }
                (false, _) => "the native run survives it".to_owned(),
            };
            example.native = Some(Native { confirmed: is_confirmed, detail });
        }
        example.explanation.details = outputs.join("\n");
        Ok(example)
    }

    /// The functions that the guilty pass changed, before and after it.
    fn changed_functions(&self, fault: &Fault) -> Result<Option<[String; 2]>> {
        let Some(number) = fault.number else { return Ok(None) };
        let after = |runs| self.closed()?.functions(&fault.text, &fault.level, Some(runs));
        let (Ok(old), Ok(new)) = (after(number)?, after(number + 1)?) else { return Ok(None) };
        let only_in = |these: &[(String, String)], those: &[(String, String)]| {
            these.iter().filter(|it| !those.contains(it)).map(|(_, text)| text.as_str()).collect()
        };
        Ok(Some([only_in(&old, &new), only_in(&new, &old)]))
    }

    fn features(&self, text: &str) -> Features {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        let words = Vec::from_iter(code.flat_map(|it| it.split(|c: char| !c.is_alphanumeric())));
        let shown = self
            .kind
            .features
            .iter()
            .filter(|(_, signs)| signs.iter().any(|it| words.contains(it)));
        shown.map(|&(name, _)| name.to_owned()).collect()
    }
}

fn printing(output: &str) -> String {
    match output.trim_end() {
        "" => "prints nothing".to_owned(),
        text if text.contains('\n') => format!("prints:\n{}", abridged(text)),
        line => format!("prints: {line}"),
    }
}

fn abridged(text: &str) -> String {
    let mut lines = Vec::from_iter(text.lines());
    let rest = format!("({} more lines)", lines.len().saturating_sub(MAX_LINES));
    if lines.len() > MAX_LINES {
        lines.splice(MAX_LINES.., [rest.as_str()]);
    }
    lines.join("\n")
}

/// The program, with notes where the wrong run says that something happened.
fn excerpt(file: &str, case: &str, fault: &Fault) -> Excerpt {
    let header = case.lines().count() - fault.text.lines().count();
    let numbered = (1..).zip(case.lines()).skip(header);
    let mut lines = Vec::from_iter(numbered.map(|(number, it)| Line {
        number,
        text: it.to_owned(),
        notes: Vec::new(),
    }));
    let mut note = |place: Option<&Place>, text: &str, is_primary| {
        let number =
            place.and_then(|place| place.source.as_ref()).map(|source| source.line as usize);
        let line = number.and_then(|number| lines.get_mut(number.checked_sub(1)?));
        line.into_iter()
            .for_each(|line| line.notes.push(Note { text: text.to_owned(), is_primary }));
    };
    if let Some([_, Behaviour { run, .. }]) = &fault.harm.runs {
        note(run.backtrace.iter().find(|place| place.source.is_some()), "it happens here", true);
        for event in
            run.story.iter().filter(|event| event.count.is_none() || event.what == "allocated")
        {
            note(event.place.as_ref(), &format!("{} here", event.what), false);
        }
        let leak = run.leaks.first().filter(|_| fault.harm.verdict == Verdict::Leak);
        note(leak.and_then(|leak| leak.place.as_ref()), "allocated here", true);
    }
    Excerpt { file: file.to_owned(), lines, remarks: Vec::new() }
}
