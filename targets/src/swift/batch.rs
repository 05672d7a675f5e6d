//! Optimizing generated programs, and reading them back.

use super::file::code_lines;
use super::runner::Runner;
use super::{Swift, assumptions, failure, passes};
use crate::prefixes::{Prepared, is_large};
use crate::process::{Attempt, find_failure};
use crate::sil_text::read_output;
use crate::{Outcome, Source, TargetError};
use outlive_ir::Module;
use outlive_ir::text::same_code;

/// Options that save time when several programs are optimized. A program that fails is run again
/// alone and without them, which tells bad input from bad output.
const SHORTCUTS: [&str; 2] = ["dont-abort-on-memory-lifetime-errors", "sil-print-no-uses"];

pub(super) struct Programs<'a> {
    swift: &'a Swift,
    programs: &'a [Module],
    /// What the tool printed for each program in its latest run.
    previous: Vec<Option<String>>,
}

impl<'a> Programs<'a> {
    pub(super) fn new(swift: &'a Swift, programs: &'a [Module]) -> Programs<'a> {
        Programs { swift, programs, previous: vec![None; programs.len()] }
    }

    /// The outcome of a run that printed `text` for a program, or why that is unreadable.
    fn read_back(&mut self, position: usize, text: String) -> Result<Outcome, String> {
        let (program, previous) = (&self.programs[position], &mut self.previous[position]);
        if self.programs.len() > 1 && previous.as_ref() == Some(&text) {
            return Ok(Outcome::Unchanged);
        }
        let module = read_output(&text, program)?;
        let changed = match previous.replace(text.clone()) {
            None => !same_code(&module, program),
            Some(previous) => !code_lines(&previous).eq(code_lines(&text)),
        };
        Ok(Outcome::Optimized { module, changed, output: Some(Source::new("sil", text)) })
    }

    fn shortcuts(&self, positions: &[usize], passes: &[&str]) -> Vec<&'static str> {
        let toolchain = &self.swift.toolchain;
        let is_large = is_large(self.programs, positions) && !passes.is_empty();
        let options = SHORTCUTS.into_iter().chain(is_large.then_some("sil-disable-input-verify"));
        let mut shortcuts: Vec<&str> = options.filter(|it| toolchain.has_option(it)).collect();
        if is_large && passes.iter().all(|pass| passes::is_verified_only_afterwards(pass)) {
            shortcuts.extend(toolchain.flags_to_verify_once());
        }
        shortcuts
    }
}

impl Prepared for Programs<'_> {
    fn optimize(
        &mut self,
        positions: &[usize],
        passes: &[&str],
        receive: &mut dyn FnMut(usize, Outcome),
    ) -> Result<(), TargetError> {
        self.swift.check_names(passes)?;
        let runner = Runner {
            toolchain: &self.swift.toolchain,
            programs: self.programs,
            flags: &passes::flags(passes),
            shortcuts: &self.shortcuts(positions, passes),
            read: &|batch, _, output| batch.split_text(output).map_err(|error| error.to_string()),
        };
        // Each is read just before it is judged, so that its module never leaves the cache.
        for (&position, printed) in positions.iter().zip(runner.run(positions)?) {
            let mut read = |printed: Result<String, Outcome>| {
                printed.map_or_else(Ok, |text| self.read_back(position, text))
            };
            let outcome = match read(printed) {
                Err(_) if positions.len() > 1 => read(runner.run(&[position])?.remove(0)),
                outcome => outcome,
            };
            receive(position, outcome.unwrap_or_else(Outcome::unreadable));
        }
        Ok(())
    }

    fn find_failing(
        &mut self,
        passes: &[&str],
        wanted: &dyn Fn(&Outcome) -> bool,
    ) -> Result<Option<(usize, Outcome)>, TargetError> {
        self.swift.check_names(passes)?;
        let (toolchain, programs) = (&self.swift.toolchain, self.programs);
        let is_admitted = |&at: &usize| assumptions::check(&programs[at]).is_ok();
        let admitted: Vec<usize> = (0..programs.len()).filter(is_admitted).collect();
        let attempt = |group: &[&usize]| {
            let batch = toolchain.print(group.iter().map(|&&at| &programs[at]));
            let command = toolchain.optimizer(&passes::flags(passes));
            let mut run = toolchain.tool.run(command, batch.text().as_bytes())?;
            if run.succeeded() {
                return Ok(Attempt::Done(Vec::new()));
            }
            let refusals = failure::refusals(&batch, &run, group.len());
            let refused = (0..group.len()).filter(|&at| refusals[at].is_some());
            let suspects = refused.chain(failure::suspect(&batch, &run)).collect();
            run.stderr = batch.without_suffixes(&run.stderr);
            Ok(Attempt::Failed { result: failure::outcome(&run), suspects })
        };
        Ok(find_failure(&admitted, attempt, wanted)?
            .map(|(index, outcome)| (admitted[index], outcome)))
    }
}
