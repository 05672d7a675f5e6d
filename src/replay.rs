//! Runs saved cases again.

use crate::compiler::Compiler;
use crate::error::Result;
use crate::finding::case::Case;
use crate::finding::example::Example;
use crate::finding::shrink::Failing;
use crate::judge::{Conclusion, Judge};
use outlive_interp::Effort;
use outlive_targets::{PassInfo, is_interrupted};
use std::cell::Cell;
use std::time::Instant;

/// What became of a case.
pub(crate) enum Replayed<'a> {
    /// The judge is set up as it was when the fault showed.
    Fails(Box<(Judge<'a>, Failing)>),
    Passes,
    /// It shows neither that the fault is there nor that it is gone.
    Unjudged(String),
}

/// Tries the recorded input first, then all that `check` would.
pub(crate) fn replay<'a>(compiler: &'a Compiler, case: &Case) -> Result<Replayed<'a>> {
    replay_with(Judge::new(compiler, None), case)
}

/// [`replay`], whatever the tool of `--against` does with the case.
pub(crate) fn replay_alone<'a>(compiler: &'a Compiler, case: &Case) -> Result<Replayed<'a>> {
    replay_with(Judge { against: None, ..Judge::new(compiler, None) }, case)
}

fn replay_with<'a>(mut judge: Judge<'a>, case: &Case) -> Result<Replayed<'a>> {
    let compiler = judge.compiler;
    let steps = compiler.pipeline(&case.header.passes)?;
    let pipeline: Vec<&PassInfo> = steps.iter().collect();
    judge.lifetimes = case.header.lifetimes(&pipeline);
    judge.first_input = Some(case.header.input);
    let mut conclusion = judge.check_one(&case.program, &pipeline)?;
    if matches!(conclusion, Conclusion::Passed | Conclusion::Partial(_) | Conclusion::Unjudged(..))
    {
        judge.effort = Effort::Thorough;
        conclusion = judge.check_one(&case.program, &pipeline)?;
    }
    Ok(match conclusion {
        Conclusion::Passed | Conclusion::Partial(_) | Conclusion::Old(_) => Replayed::Passes,
        Conclusion::Unjudged(verdict, reason) => Replayed::Unjudged(format!("{verdict}: {reason}")),
        Conclusion::Refused(_, message) => Replayed::Unjudged(format!("refused: {message}")),
        Conclusion::Failed(failure) => {
            let mut failing = Failing::new(case.program.clone(), &pipeline, *failure);
            Failing::blame(std::slice::from_mut(&mut failing), &mut judge)?;
            judge.effort = compiler.effort();
            Replayed::Fails(Box::new((judge, failing)))
        }
    })
}

/// What became of a case that was to be reduced.
pub(crate) enum Reduced {
    Done(Box<Example>),
    /// The smallest case that there was when the user interrupted.
    Interrupted(Box<Case>),
    NoFault,
}

/// Once `is_late`, the example is the smallest so far, and does not count as reduced.
pub(crate) fn reduce(
    compiler: &Compiler,
    case: &Case,
    is_late: &dyn Fn() -> bool,
) -> Result<Reduced> {
    let started = Instant::now();
    let Replayed::Fails(failed) = replay(compiler, case)? else {
        return Ok(Reduced::NoFault);
    };
    let (mut judge, mut failing) = *failed;
    let stopped = Cell::new(false);
    let shrunk = failing.shrink(&mut judge, &|| {
        stopped.set(is_interrupted() || is_late());
        stopped.get()
    });
    if is_interrupted() {
        return Ok(Reduced::Interrupted(Box::new(failing.case(&judge))));
    }
    shrunk?;
    let reduction_seconds = (!stopped.get()).then(|| started.elapsed().as_secs_f64());
    Ok(Reduced::Done(Box::new(Example { reduction_seconds, ..Example::new(&mut judge, &failing) })))
}
