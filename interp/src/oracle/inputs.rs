//! Which inputs to try.

use super::Options;
use super::runner::Runner;
use crate::Input;
use crate::setup::Setup;
use outlive_ir::Body;

/// How many inputs to try. Each level but the first goes on beyond its minimum while some block
/// has not been reached, or some loop has not gone round twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// Until one can be judged, for a function that nothing changed.
    Least,
    /// At least 4 inputs, for campaigns in which programs are cheap.
    Quick,
    /// At least 12, for campaigns in which each program costs a compiler's time.
    Careful,
    /// Up to 1,024, for a single pair of files.
    Thorough,
}

struct Limits {
    /// Inputs to judge in any case.
    judged: u32,
    /// Further inputs are judged until the runs have taken this many steps in all.
    plain_steps: u64,
    /// Inputs that reach something new are looked for until either of these runs out.
    inputs: u32,
    steps: u64,
}

impl Effort {
    /// The most steps for one run of the original.
    pub(super) fn fuel(self) -> u64 {
        match self {
            Effort::Least | Effort::Quick | Effort::Careful => 50_000,
            Effort::Thorough => 1_000_000,
        }
    }

    fn limits(self) -> Limits {
        match self {
            Effort::Least => Limits { judged: 1, ..Effort::Quick.limits() },
            Effort::Quick => Limits { judged: 4, plain_steps: 0, inputs: 6, steps: 50_000 },
            Effort::Careful => Limits { judged: 12, plain_steps: 0, inputs: 24, steps: 100_000 },
            Effort::Thorough => {
                Limits { judged: 32, plain_steps: 150_000, inputs: 1024, steps: 1_000_000 }
            }
        }
    }
}

/// The most steps for a run that stands alone, or that is the last hope for a verdict. Enough to
/// fill the heap with a list.
pub(super) const AMPLE_FUEL: u64 = 16_000_000;

/// The most steps for each of the inputs that are left when endless runs have used up the rest.
pub(super) const SHORT_FUEL: u64 = 2_000;

/// What preparing an input costs, in steps.
const INPUT_COST: u64 = 64;

/// While nothing can be judged, the search goes on for this many times the usual limits.
const PATIENCE: u32 = 4;

pub(super) struct Schedule<'a> {
    limits: Limits,
    first: Option<Input>,
    body: Option<&'a Body>,
    /// How often each block should be entered; worked out only if the minimum is not enough.
    goal: Vec<u8>,
    tried: u32,
    steps: u64,
}

impl<'a> Schedule<'a> {
    pub fn new(options: &Options, setup: &Setup<'a>) -> Schedule<'a> {
        let seeks_coverage = options.effort != Effort::Least;
        let first = options.first_input.or((!seeks_coverage).then_some(Input::GENTLE));
        let limits = options.effort.limits();
        let body = setup.original.functions[setup.entry].body().filter(|_| seeks_coverage);
        Schedule { limits, first, body, goal: Vec::new(), tried: 0, steps: 0 }
    }

    pub fn next(&mut self, judged: u32, coverage: &[u8]) -> Option<Input> {
        if let Some(first) = self.first.take() {
            return Some(first);
        }
        let patience = if judged < self.limits.judged { PATIENCE } else { 1 };
        let affordable = self.tried < self.limits.inputs * patience
            && self.steps < self.limits.steps * u64::from(patience);
        let wanted = affordable && (self.wants_every_input(judged) || !self.is_covered(coverage));
        self.tried += 1;
        wanted.then(|| Input(u64::from(self.tried - 1)))
    }

    /// The inputs that there were no steps left for.
    pub fn untried(&self) -> impl Iterator<Item = Input> + use<> {
        (self.tried.saturating_sub(1)..self.limits.inputs).map(|number| Input(u64::from(number)))
    }

    /// Whether inputs are compared even if they reach nothing new.
    pub fn wants_every_input(&self, judged: u32) -> bool {
        judged < self.limits.judged || self.steps < self.limits.plain_steps
    }

    /// Accounts for all runs since the last call, and says whether the latest, which must be one of
    /// the original, reached anything new.
    pub fn note(&mut self, runner: &mut Runner, coverage: &mut Vec<u8>) -> bool {
        self.steps += std::mem::take(&mut runner.steps) + INPUT_COST;
        coverage.resize(coverage.len().max(runner.visits().len()), 0);
        let mut novel = false;
        for (known, &visits) in coverage.iter_mut().zip(runner.visits()) {
            novel |= visits > *known;
            *known = visits.max(*known);
        }
        novel
    }

    fn is_covered(&mut self, coverage: &[u8]) -> bool {
        if let Some(body) = self.body.take() {
            self.goal = goal(body);
        }
        self.goal.iter().zip(coverage).all(|(goal, visits)| visits >= goal)
    }
}

/// Once for each reachable block, and twice for the target of a back edge.
fn goal(body: &Body) -> Vec<u8> {
    let cfg = body.cfg();
    let mut goal = vec![0; body.block_slots()];
    for &block in cfg.reverse_postorder() {
        let loops = cfg.predecessors(block).iter().any(|&from| cfg.rank(from) >= cfg.rank(block));
        goal[block.as_u32() as usize] = 1 + u8::from(loops);
    }
    goal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_untried_inputs_are_those_never_handed_out() {
        let limits = Effort::Thorough.limits();
        let (all, steps) = (limits.inputs as usize, limits.steps * u64::from(PATIENCE));
        let mut schedule =
            Schedule { limits, first: None, body: None, goal: Vec::new(), tried: 0, steps: 0 };
        assert_eq!(schedule.untried().count(), all);
        assert_eq!(schedule.next(0, &[]), Some(Input(0)));
        schedule.steps = steps;
        assert_eq!(schedule.next(0, &[]), None);
        assert_eq!(schedule.untried().next(), Some(Input(1)));
    }
}
