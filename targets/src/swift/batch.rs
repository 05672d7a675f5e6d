//! Optimizing generated programs, and reading them back.

use super::runner::Runner;
use super::{Swift, assumptions, failure, passes};
use crate::sil_text::{is_same_code, read_output};
use crate::{Outcome, Source, Target, TargetError};
use outlive_ir::Module;
use outlive_ir::text::Batch;

/// Options that save time when several programs are optimized. A program that fails is run again
/// alone and without them, which tells bad input from bad output.
const SHORTCUTS: &[&str] =
    &["dont-abort-on-memory-lifetime-errors", "sil-print-no-uses", "sil-disable-input-verify"];

/// With fewer instructions the last shortcut saves next to nothing. Such batches come from the
/// reducer, whose edits may break a rule that only the compiler's verifier knows.
const LARGE_BATCH: usize = 8_000;

pub(super) struct Programs<'a> {
    swift: &'a Swift,
    programs: &'a [Module],
    previous: Vec<Option<Previous>>,
}

/// What the tool gave for a program in its latest run.
#[derive(Clone)]
struct Previous {
    text: String,
    module: Module,
}

/// A program's text, and its module unless the text is that of the previous run.
type ReadBack = (String, Option<Module>);

impl<'a> Programs<'a> {
    pub(super) fn new(swift: &'a Swift, programs: &'a [Module]) -> Programs<'a> {
        Programs { swift, programs, previous: vec![None; programs.len()] }
    }

    fn read_back(
        &self,
        batch: &Batch,
        positions: &[usize],
        output: &str,
    ) -> Result<Vec<ReadBack>, String> {
        let texts = batch.split_text(output).map_err(|error| error.to_string())?;
        let read = |(text, &at): (String, &usize)| {
            let is_old = self.previous[at].as_ref().is_some_and(|previous| previous.text == text);
            let is_needed = !is_old || self.programs.len() == 1;
            let module = is_needed.then(|| read_output(&text, &self.programs[at])).transpose()?;
            Ok((text, module))
        };
        texts.into_iter().zip(positions).map(read).collect()
    }

    fn outcome(&mut self, position: usize, (text, module): ReadBack) -> Outcome {
        let Some(module) = module else { return Outcome::Unchanged };
        let latest = Previous { text: text.clone(), module: module.clone() };
        let previous = self.previous[position].replace(latest).map(|previous| previous.module);
        let changed = !is_same_code(&module, previous.as_ref().unwrap_or(&self.programs[position]));
        Outcome::Optimized { module, changed, output: Some(Source::new("sil", text)) }
    }
}

impl crate::Batch for Programs<'_> {
    fn optimize(
        &mut self,
        positions: &[usize],
        passes: &[&str],
        receive: &mut dyn FnMut(usize, Outcome),
    ) -> Result<(), TargetError> {
        self.swift.check_names(passes)?;
        let size: usize = positions.iter().map(|&at| self.programs[at].instruction_count()).sum();
        let verifies_input = size < LARGE_BATCH || passes.is_empty();
        let runner = Runner {
            toolchain: &self.swift.toolchain,
            programs: self.programs,
            flags: &passes::flags(passes),
            shortcuts: &SHORTCUTS[..SHORTCUTS.len() - usize::from(verifies_input)],
            read: &|batch, positions, output| self.read_back(batch, positions, output),
        };
        for (&position, result) in positions.iter().zip(runner.run(positions)?) {
            let outcome = result.map(|read| self.outcome(position, read));
            receive(position, outcome.unwrap_or_else(|failure| failure));
        }
        Ok(())
    }
}

/// A failed run is taken at its word about the program to blame, and no output is read, so as a
/// rule this takes one run.
pub(super) fn find_failing(
    swift: &Swift,
    programs: &[Module],
    passes: &[&str],
    wanted: &dyn Fn(&Outcome) -> bool,
) -> Result<Option<usize>, TargetError> {
    let (toolchain, flags) = (&swift.toolchain, passes::flags(passes));
    let is_admitted = |&at: &usize| assumptions::check(&programs[at]).is_ok();
    let mut left: Vec<usize> = (0..programs.len()).filter(is_admitted).collect();
    while !left.is_empty() {
        let batch = toolchain.print(left.iter().map(|&at| &programs[at]));
        let mut run = toolchain.tool.run(toolchain.optimizer(&flags), batch.text().as_bytes())?;
        if run.succeeded() && !wanted(&Outcome::unreadable("")) {
            break;
        }
        let mut refusals = failure::refusals(&batch, &run, left.len()).into_iter();
        if refusals.as_slice().iter().any(Option::is_some) {
            left.retain(|_| refusals.next().flatten().is_none());
            continue;
        }
        let Some(suspect) = failure::suspect(&batch, &run) else {
            let rest: Vec<Module> = left.iter().map(|&at| programs[at].clone()).collect();
            let outcomes = swift.optimize(&rest, passes)?;
            return Ok(outcomes.iter().position(wanted).map(|index| left[index]));
        };
        run.stderr = batch.without_suffixes(&run.stderr);
        if wanted(&failure::outcome(&run)) {
            return Ok(Some(left[suspect]));
        }
        left.remove(suspect);
    }
    Ok(None)
}
