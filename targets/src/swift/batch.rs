//! Optimizing generated programs, and reading them back.

use super::runner::Runner;
use super::toolchain::Toolchain;
use super::{Swift, assumptions, failure, passes};
use crate::batch::{is_large, same_code};
use crate::process::{Attempt, find_failure};
use crate::sil_text::read_output;
use crate::{Outcome, Source, TargetError};
use outlive_ir::Module;
use outlive_ir::text::code_digest;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// Options that save time when several programs are optimized. A program that fails is run again
/// alone and without them, which tells bad input from bad output.
const SHORTCUTS: [&str; 2] = ["dont-abort-on-memory-lifetime-errors", "sil-print-no-uses"];

pub(super) struct Programs<'a> {
    swift: &'a Swift,
    programs: &'a [Module],
    previous: Vec<Option<Previous>>,
}

/// Digests of what the tool gave for a program in its latest run.
#[derive(Clone, Copy)]
struct Previous {
    text: u64,
    code: u64,
}

impl<'a> Programs<'a> {
    pub(super) fn new(swift: &'a Swift, programs: &'a [Module]) -> Programs<'a> {
        Programs { swift, programs, previous: vec![None; programs.len()] }
    }

    /// The outcome of a run that printed `text` for a program, or why that is unreadable.
    fn read_back(&mut self, position: usize, text: String) -> Result<Outcome, String> {
        let (program, previous) = (&self.programs[position], &mut self.previous[position]);
        let text_digest = FxBuildHasher.hash_one(&text);
        if self.programs.len() > 1 && previous.is_some_and(|it| it.text == text_digest) {
            return Ok(Outcome::Unchanged);
        }
        let module = read_output(&text, program)?;
        let code = code_digest(&module);
        let changed = match previous.replace(Previous { text: text_digest, code }) {
            None => !same_code(&module, program),
            Some(previous) => previous.code != code,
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

impl crate::Batch for Programs<'_> {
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
}

pub(super) fn find_failing(
    toolchain: &Toolchain,
    programs: &[Module],
    passes: &[&str],
    wanted: &dyn Fn(&Outcome) -> bool,
) -> Result<Option<usize>, TargetError> {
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
    Ok(find_failure(&admitted, attempt, wanted)?.map(|index| admitted[index]))
}
