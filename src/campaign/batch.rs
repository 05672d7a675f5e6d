//! Generates and checks one stretch of a campaign. This is the hot loop: it takes no lock.

use super::plan::{Plan, Schedule};
use super::record::{Look, Obstacle, Tally};
use crate::compiler::panics;
use crate::error::{Error, Result};
use crate::finding::shrink::Failing;
use crate::finding::signature::Edit;
use crate::obstacle::{generalize, without_names};
use crate::pipeline::{Checker, Conclusion, ENTRY, PassCounts};
use crate::pulse::{self, Activity};
use outlive_gen::Config;
use outlive_interp::Verdict;
use outlive_ir::text::mnemonic;
use outlive_ir::verify::verify_module;
use outlive_ir::{Block, Contract, Form, Module, Runtime};
use std::ops::Range;

/// One program in this many is run once more, to see which of its instructions execute.
pub(crate) const COVERAGE_SAMPLE: u64 = 128;

/// Where a campaign's programs come from.
pub(super) struct Source {
    pub schedule: Schedule,
    pub seed: u64,
    pub size: usize,
    /// From the seed and a program's number.
    pub generate: fn(u64, u64, &Config) -> Module,
}

#[derive(Default)]
pub(super) struct Batch {
    pub tally: Tally,
    pub hits: Vec<Hit>,
}

/// The first of a batch's programs to fail with some look.
pub(super) struct Hit {
    pub index: u64,
    pub look: Look,
    /// How many did.
    pub count: u64,
    pub failing: Failing,
}

/// Checks the programs at `positions` of the shard.
pub(super) fn run(checker: &mut Checker, source: &Source, positions: Range<u64>) -> Result<Batch> {
    let (schedule, mut batch) = (&source.schedule, Batch::default());
    let mut counts = vec![PassCounts::default(); schedule.menu.steps.len()];
    let indices = positions.map(|position| schedule.index(position));
    let planned: Vec<(u64, Plan)> = indices.map(|index| (index, schedule.plan(index))).collect();
    let batch_size = checker.compiler.largest_batch();
    let mut programs = Vec::new();
    for together in planned.chunk_by(|a, b| a.1 == b.1).flat_map(|run| run.chunks(batch_size)) {
        let (first, plan) = &together[0];
        let pipeline = schedule.menu.pipeline(plan);
        for (index, _) in together {
            let program = source.program(*index, plan.form)?;
            batch.tally.instructions += program.instruction_count() as u64;
            programs.push(program);
        }
        pulse::at_program(*first);
        let conclusions = panics::catch(|| checker.check(&programs, &pipeline))
            .map_err(|message| source.own_bug(*first, &format!("checking it {message}")))??;
        for (&step, &step_counts) in plan.steps.iter().zip(&checker.counts) {
            counts[step] += step_counts;
        }
        let (mut failed, mut cases) = (Vec::new(), Vec::new());
        for (((index, _), program), conclusion) in
            together.iter().zip(programs.drain(..)).zip(conclusions)
        {
            batch.count(*index, &conclusion);
            if index.is_multiple_of(COVERAGE_SAMPLE) {
                batch.cover(checker, &program);
            }
            if let Some(failure) = conclusion.failure() {
                failed.push(*index);
                cases.push(Failing::new(program, &pipeline, failure));
            }
        }
        Failing::blame(&mut cases, checker)?;
        failed.into_iter().zip(cases).for_each(|(index, case)| batch.add_hit(checker, index, case));
    }
    for (step, counts) in schedule.menu.steps.iter().zip(counts) {
        *batch.tally.passes.entry(step.name.clone()).or_default() += counts;
    }
    Ok(batch)
}

impl Batch {
    fn add_hit(&mut self, checker: &Checker, index: u64, failing: Failing) {
        let kind = failing.failure.symptom.kind().to_owned();
        let look = Look { group: failing.group(checker), kind, edit: Edit::of(&failing.failure) };
        match self.hits.iter_mut().find(|hit| hit.look == look) {
            Some(same) => same.count += 1,
            None => self.hits.push(Hit { index, look, count: 1, failing }),
        }
    }

    fn cover(&mut self, checker: &mut Checker, program: &Module) {
        let Some(body) = program.find(ENTRY).and_then(|id| program.functions[id].body()) else {
            return;
        };
        checker.compare(program, program, Contract::Any);
        let reached: Vec<Block> = checker.oracle.reached_blocks().collect();
        for &block in body.blocks() {
            let executed = u64::from(reached.binary_search(&block).is_ok());
            for &inst in body.insts(block) {
                let runtime = body.callee(inst).and_then(|id| program.functions[id].runtime());
                let name =
                    runtime.map_or_else(|| mnemonic(program.types(), body, inst), Runtime::name);
                let coverage = self.tally.coverage.entry(name.to_owned()).or_default();
                coverage.generated += 1;
                coverage.executed += executed;
            }
        }
    }

    fn count(&mut self, index: u64, conclusion: &Conclusion) {
        let tally = &mut self.tally;
        tally.programs += 1;
        let (counter, label, reason) = match conclusion {
            Conclusion::Passed | Conclusion::Failed(_) => return,
            Conclusion::Refused(message) => {
                (&mut tally.refused, "refused", &without_names(message))
            }
            Conclusion::Unjudged(Verdict::Unsupported, reason) => {
                (&mut tally.unsupported, "unsupported", reason)
            }
            Conclusion::Unjudged(_, reason) => (&mut tally.inconclusive, "inconclusive", reason),
        };
        *counter += 1;
        let obstacle = Obstacle { count: 1, first_program: index };
        tally.add_obstacle(&format!("{label}: {}", generalize(reason)), obstacle);
    }
}

impl Source {
    fn program(&self, index: u64, form: Form) -> Result<Module> {
        let config = Config::new(form).size(self.size);
        let generate = || {
            let program = (self.generate)(self.seed, index, &config);
            verify_module(&program).map(|()| program).map_err(|error| format!("failed {error}"))
        };
        pulse::at_program(index);
        let generated = pulse::during(Activity::Generating, || panics::catch(generate));
        let failed = |message| self.own_bug(index, &format!("generating it {message}"));
        generated.flatten().map_err(failed)
    }

    /// Blaming a pass for it would be a false alarm, and skipping it would hide it.
    pub fn own_bug(&self, index: u64, what: &str) -> Error {
        let (Source { seed, size, .. }, form) = (self, self.schedule.plan(index).form.name());
        Error::new(format!(
            "a bug in outlive itself stopped the campaign at program {index}: {what}\n\
             `outlive gen --form {form} --seed {seed} --size {size} --skip {index}` generates it"
        ))
    }
}
