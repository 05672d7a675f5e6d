//! The oracle: does the optimized function refine the original?
//!
//! Both run on the same inputs. An input on which the original misbehaves proves nothing. On the
//! others, in order of precedence:
//!
//! 1. The optimized run makes no memory error.
//! 2. It has the same calls and return, and the world sees the same values and memory at each.
//!    What was undefined or hidden may be anything.
//! 3. No object survives teardown that did not before.
//! 4. No object dies before an event that the contract says it must outlive, or by a release that
//!    has moved into an access scope.
//! 5. If that is [asked for](Options::keeps_holders), what a lexical value held is still held by one.
//!
//! If the original fails a check, the optimized run must fail one too, after the same calls or
//! fewer. An original that never returns for another reason is compared up to the start of its last
//! call. A weak load whose answer legally differs ends the comparison. Each way through a branch on
//! `undef` must match some way of the original's.
//!
//! It cannot see inputs that it does not try, the order of deaths between two events, or a leak
//! of something that the original leaks too.

mod audit;
mod coverage;
mod describe;
mod explain;
mod inputs;
mod lifetimes;
mod neighbours;
mod refine;
mod run;
mod runner;

pub use explain::{Explanation, Moment, Note, Side, Timeline};
pub use inputs::Effort;
pub use run::Run;

use crate::machine::Program;
use crate::setup::Setup;
use crate::state::{MAX_CHOICES, State};
use crate::stop::Stop;
use crate::{Input, Verdict};
use coverage::Coverage;
use inputs::{AMPLE_FUEL, SHORT_FUEL, Schedule};
use neighbours::Search;
use outlive_ir::{Block, Contract, Definition, FuncId, Module};
use refine::{Defect, Refinement, Runs, SetAside};
use runner::{Job, Runner};

/// The most ways through branches on undefined values that are tried for one input.
const MAX_BEHAVIOURS: usize = 32;

/// How to judge.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    contract: Contract,
    effort: Effort,
    first_input: Option<Input>,
    keeps_holders: bool,
}

impl Options {
    /// A thorough check under `contract`.
    pub fn new(contract: Contract) -> Options {
        Options { contract, effort: Effort::Thorough, first_input: None, keeps_holders: false }
    }

    /// Sets how many inputs to try.
    pub fn effort(self, effort: Effort) -> Options {
        Options { effort, ..self }
    }

    /// Also requires, unless the contract is `any`, that what a lexical value held at a call is
    /// still held by one. That is for a pass after which others will run.
    pub fn keeps_holders(self, keeps_holders: bool) -> Options {
        Options { keeps_holders, ..self }
    }

    /// Tries `input` before the usual ones.
    pub fn first_input(self, input: Input) -> Options {
        Options { first_input: Some(input), ..self }
    }
}

/// A fault, and the input that shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Its verdict.
    pub verdict: Verdict,
    /// A finer class than the verdict, such as `use-after-free`, that holds no name or number.
    pub kind: &'static str,
    /// The first input that shows it.
    pub input: Input,
}

/// The oracle's answer for one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Judgement {
    /// The worst verdict of any input.
    pub verdict: Verdict,
    /// The fault, if the verdict is one.
    pub fault: Option<Fault>,
    /// Why the function is unsupported or inconclusive.
    pub reason: Option<String>,
    /// Why some input proved nothing although the two runs had differed on it.
    pub set_aside: Option<String>,
    /// How many inputs the original ran on.
    pub inputs: u32,
    /// On how many of them the two versions were compared.
    pub judged: u32,
}

impl Judgement {
    pub(crate) fn without_runs(verdict: Verdict, reason: impl Into<String>) -> Judgement {
        let reason = Some(reason.into());
        Judgement { verdict, fault: None, reason, set_aside: None, inputs: 0, judged: 0 }
    }
}

/// Adds up what the inputs of one function showed.
#[derive(Default)]
struct Tally {
    fault: Option<Fault>,
    /// Why the first input that proved nothing did so.
    wasted: Option<Stop>,
    unsupported: Option<&'static str>,
    set_aside: Option<SetAside>,
    /// The first input on which the original needed more steps.
    out_of_fuel: Option<Input>,
    inputs: u32,
    judged: u32,
}

impl Tally {
    fn add(&mut self, input: Input, refinement: &Refinement) {
        match refinement {
            Refinement::Holds => self.judged += 1,
            Refinement::Fails(defect) => self.add_fault(defect.fault(input)),
            Refinement::Unknown(Stop::Unsupported(construct)) => self.unsupported = Some(construct),
            Refinement::Unknown(stop) => self.wasted = self.wasted.or(Some(*stop)),
            Refinement::SetAside(why) => {
                self.set_aside.get_or_insert(*why);
                match *why {
                    SetAside::Unsupported(construct) => self.unsupported = Some(construct),
                    SetAside::TooManyWays => self.wasted = self.wasted.or(Some(Stop::Exhausted)),
                    // All before the check was compared.
                    SetAside::Uniqueness => self.judged += 1,
                    // The values agreed.
                    SetAside::Precision => self.judged += 1,
                    // The invocation was compared on its own.
                    SetAside::Reconvergence | SetAside::NoNeighbours => self.judged += 1,
                    SetAside::Rounding | SetAside::SpecialFloats | SetAside::Views => {}
                }
            }
        }
    }

    fn add_fault(&mut self, fault: Fault) {
        self.judged += 1;
        if self.fault.is_none_or(|worst| fault.verdict < worst.verdict) {
            self.fault = Some(fault);
        }
    }

    fn judgement(self) -> Judgement {
        let (verdict, reason) = match (self.fault, self.unsupported, self.wasted) {
            (Some(fault), ..) => (fault.verdict, None),
            _ if self.judged > 0 => (Verdict::Ok, None),
            (_, Some(construct), _) => (Verdict::Unsupported, Some(construct.to_owned())),
            _ if matches!(self.set_aside, Some(SetAside::SpecialFloats | SetAside::Views)) => {
                (Verdict::Unsupported, self.set_aside.map(|why| why.to_string()))
            }
            _ if matches!(self.set_aside, Some(SetAside::Rounding)) => {
                (Verdict::Inconclusive, Some(SetAside::Rounding.to_string()))
            }
            (.., wasted) => (Verdict::Inconclusive, wasted.map(describe::why_wasted)),
        };
        let Tally { fault, inputs, judged, .. } = self;
        let set_aside = self.set_aside.map(|why| why.to_string());
        Judgement { verdict, fault, reason, set_aside, inputs, judged }
    }
}

/// Runs programs and judges them. It keeps its buffers between calls, so make one per thread.
///
/// Every module given to it must have passed the verifier.
#[derive(Debug, Default)]
pub struct Oracle {
    runner: Runner,
    /// One state for each way that the original can go on the current input.
    originals: Vec<State>,
    optimized: State,
    /// How often any input entered each block of the function, up to twice.
    visits: Vec<u8>,
    coverage: Coverage,
    neighbours: Search,
}

/// Two versions of a function, ready to run.
struct Pair<'a> {
    setup: Setup<'a>,
    before: Program<'a>,
    after: Program<'a>,
}

impl<'a> Pair<'a> {
    fn new(before: &'a Module, after: &'a Module, name: &str) -> Result<Pair<'a>, Judgement> {
        let (original, optimized) = (runnable(before, name)?, runnable(after, name)?);
        let shape = |module: &'a Module, id: FuncId| {
            let signature = &module.functions[id].signature;
            let size = |ty: outlive_ir::Type| module.types().size(ty.object());
            let params = signature.params.iter().map(move |p| (Some(p.convention), size(p.ty)));
            params.chain([(None, size(signature.result))])
        };
        if !shape(before, original).eq(shape(after, optimized)) {
            return Err(Judgement::without_runs(Verdict::Unsupported, "a changed signature"));
        }
        let mut setup = Setup::new(before, original);
        setup.include(after, optimized);
        let before = Program::new(before, original);
        Ok(Pair { after: before.version(after, optimized, &setup.reachable), before, setup })
    }
}

fn runnable(module: &Module, name: &str) -> Result<FuncId, Judgement> {
    let unsupported = |reason: &str| Err(Judgement::without_runs(Verdict::Unsupported, reason));
    match module.find(name).map(|id| (id, &module.functions[id].definition)) {
        Some((id, Definition::Body(_))) => Ok(id),
        Some((_, Definition::Unsupported(cause))) => unsupported(&cause.construct),
        _ => unsupported("a function that one version does not define"),
    }
}

impl Oracle {
    /// An oracle with empty buffers.
    pub fn new() -> Oracle {
        Oracle::default()
    }

    /// Judges whether `function` in `after` refines the one in `before`. The two modules need not
    /// share declarations: types, globals and callees correspond by name.
    pub fn compare(
        &mut self,
        before: &Module,
        after: &Module,
        function: &str,
        options: &Options,
    ) -> Judgement {
        self.visits.clear();
        self.coverage.clear();
        self.runner.steps = 0;
        let pair = match Pair::new(before, after, function) {
            Ok(pair) => pair,
            Err(judgement) => return judgement,
        };
        self.neighbours = Search::new(&pair);
        let mut tally = Tally::default();
        let mut schedule = Schedule::new(options, &pair.setup);
        while let Some(input) = schedule.next(tally.judged, &self.visits) {
            let job = Job::new(&pair.setup, input, options);
            let (job, ways) = self.run_originals(&pair.before, job);
            tally.inputs += 1;
            if ways.count == 1 && self.originals[0].trace.steps > job.fuel {
                tally.out_of_fuel.get_or_insert(input);
            }
            let novel = schedule.note(&mut self.runner, &mut self.visits);
            self.neighbours.is_urgent = novel;
            if options.effort == Effort::Least && std::ptr::eq(before, after) {
                let refinement =
                    self.sort_originals(&pair, ways).err().unwrap_or(Refinement::Holds);
                tally.add(input, &self.discount_early_failure(refinement, ways));
            } else if novel || schedule.wants_every_input(tally.judged) {
                tally.add(input, &self.judge_input(&pair, job, ways));
            }
            if tally.fault.is_some_and(|fault| fault.verdict == Verdict::MemoryError) {
                break;
            }
        }
        if options.effort == Effort::Thorough
            && let Some(input) = tally.out_of_fuel
        {
            if tally.judged == 0 {
                let job = Job { fuel: AMPLE_FUEL, ..Job::new(&pair.setup, input, options) };
                let (job, ways) = self.run_originals(&pair.before, job);
                tally.add(input, &self.judge_input(&pair, job, ways));
            }
            self.judge_short_runs(&pair, &mut schedule, options, &mut tally);
        }
        if self.neighbours.has_failed() {
            tally.set_aside.get_or_insert(SetAside::NoNeighbours);
        }
        tally.judgement()
    }

    /// A few endless runs take all of a schedule's steps, and must not keep the inputs on which the
    /// function ends soon from being tried.
    fn judge_short_runs(
        &mut self,
        pair: &Pair,
        schedule: &mut Schedule,
        options: &Options,
        tally: &mut Tally,
    ) {
        for input in schedule.untried() {
            if tally.fault.is_some() {
                break;
            }
            let job = Job { fuel: SHORT_FUEL, ..Job::new(&pair.setup, input, options) };
            let (job, ways) = self.run_originals(&pair.before, job);
            schedule.note(&mut self.runner, &mut self.visits);
            tally.inputs += 1;
            if self.originals[..ways.count].iter().all(|run| run.trace.steps <= SHORT_FUEL) {
                tally.add(input, &self.judge_input(pair, job, ways));
            }
        }
    }

    /// The blocks of the original function that the latest comparison or audit executed.
    pub fn reached_blocks(&self) -> impl Iterator<Item = Block> {
        let visits = self.visits.iter().enumerate();
        visits.filter(|(_, visits)| **visits > 0).map(|(block, _)| Block::from_u32(block as u32))
    }

    /// Whether the latest comparison ran this block, of any function, on an input that it judged.
    pub fn covered(&self, side: Side, function: FuncId, block: Block) -> bool {
        self.coverage.has(side, function, block)
    }

    fn judge_input(&mut self, pair: &Pair, job: Job, ways: Ways) -> Refinement {
        let refinement = self.run_optimized(pair, job, ways);
        let refinement = self.discount_early_failure(refinement, ways);
        if matches!(refinement, Refinement::Holds | Refinement::SetAside(SetAside::Uniqueness)) {
            self.coverage.accept_input();
        }
        self.among_neighbours(pair, job, refinement)
    }

    /// An input that fails a check before any call can show that the check is gone, and no more. So
    /// it does not take the place of one that gets further.
    fn discount_early_failure(&self, refinement: Refinement, ways: Ways) -> Refinement {
        let fails_early = |run: &State| run.trace.stop == Some(Stop::Trap) && run.trace.calls == 0;
        match refinement {
            Refinement::Holds if self.originals[..ways.count].iter().all(fails_early) => {
                Refinement::Unknown(Stop::Trap)
            }
            other => other,
        }
    }

    /// Runs the original every way that it can go. Gives the job as the optimized run must repeat
    /// it, and the number of ways, unless there are too many.
    fn run_originals<'a>(&mut self, program: &Program, mut job: Job<'a>) -> (Job<'a>, Ways) {
        self.runner.prepare(job);
        self.coverage.start_input();
        let mut choices = Vec::new();
        let mut count = 0;
        loop {
            if self.originals.len() == count {
                self.originals.push(State::default());
            }
            let state = &mut self.originals[count];
            self.runner.run(program, job, state, None, &choices);
            if state.trace.quiet_call_blocked && !job.blind {
                (job.blind, count) = (true, 0);
                choices.clear();
                continue;
            }
            self.coverage.note(Side::Before, self.runner.blocks(), state.trace.stop);
            count += 1;
            let complete = !next_choices(&state.trace.choices, &mut choices);
            if complete || count == MAX_BEHAVIOURS {
                return (job, Ways { count, complete });
            }
        }
    }

    /// Puts the ways that were cut short last, and gives the number of the others. Fails with what
    /// the original runs decide by themselves.
    fn sort_originals(&mut self, pair: &Pair, ways: Ways) -> Result<usize, Refinement> {
        self.originals[..ways.count].sort_by_key(is_cut_short);
        let finished = self.originals[..ways.count].partition_point(|run| !is_cut_short(run));
        for way in 0..finished {
            if let Some(useless) =
                refine::disqualify(&self.originals[way], &pair.setup, pair.after.module)
            {
                self.originals.swap(0, way);
                return Err(useless);
            }
        }
        if finished == 0 { Err(Refinement::Unknown(Stop::Exhausted)) } else { Ok(finished) }
    }

    /// Runs the optimized version every way that it can go. A failing run is left in
    /// `self.optimized`, and the original run that it was held against in `self.originals[0]`.
    fn run_optimized(&mut self, pair: &Pair, job: Job, ways: Ways) -> Refinement {
        let finished = match self.sort_originals(pair, ways) {
            Ok(finished) => finished,
            Err(decided) => return decided,
        };
        let (mut choices, mut overall) = (Vec::new(), Refinement::Holds);
        for _ in 0..MAX_BEHAVIOURS {
            let mut closest: Option<(Verdict, usize)> = None;
            for way in 0..ways.count {
                // A way that was cut short could go on to any events, so it excuses only a mismatch.
                if way >= finished
                    && closest.is_some_and(|(verdict, _)| verdict != Verdict::ResultMismatch)
                {
                    break;
                }
                match self.run_against(pair, job, way, &choices) {
                    Refinement::Fails(defect) if ways.count > 1 => {
                        closest = closest.max(Some((defect.fault(job.input).verdict, way)));
                    }
                    Refinement::Holds => {
                        closest = None;
                        break;
                    }
                    excused @ Refinement::SetAside(SetAside::Uniqueness) => {
                        (closest, overall) = (None, excused);
                        break;
                    }
                    decided => return decided,
                }
            }
            match closest {
                Some(_) if !ways.complete => return Refinement::SetAside(SetAside::TooManyWays),
                Some((_, way)) => {
                    self.originals.swap(0, way);
                    return self.run_against(pair, job, 0, &choices);
                }
                None if next_choices(&self.optimized.trace.choices, &mut choices) => {}
                None => break,
            }
        }
        overall
    }

    /// Runs the optimized version one way, against one way of the original.
    fn run_against(
        &mut self,
        pair: &Pair,
        job: Job,
        way: usize,
        choices: &[(u32, u32)],
    ) -> Refinement {
        let (before, after) = (&self.originals[way], &mut self.optimized);
        self.runner.run(&pair.after, job, after, Some(&before.trace), choices);
        self.coverage.note(Side::After, self.runner.blocks(), before.trace.stop);
        // Where a run was cut short, the other version may still have had choices left.
        if is_cut_short(after) {
            return Refinement::Holds;
        }
        Runs { setup: &pair.setup, before, after }.refinement(job.contract)
    }

    /// Repeats one input with full logs, and gives the defect that it shows.
    fn reproduce(&mut self, pair: &Pair, input: Input, options: &Options) -> Option<Defect> {
        let job = Job { logging: true, ..Job::new(&pair.setup, input, options) };
        let (job, ways) = self.run_originals(&pair.before, job);
        let alone = self.run_optimized(pair, job, ways);
        self.neighbours = Search::new(pair);
        match self.among_neighbours(pair, job, alone) {
            Refinement::Fails(defect) => Some(defect),
            _ => None,
        }
    }
}

/// How many ways the original went on one input, and whether those are all.
#[derive(Clone, Copy)]
struct Ways {
    count: usize,
    complete: bool,
}

fn is_cut_short(run: &State) -> bool {
    run.trace.choices.len() == MAX_CHOICES && run.trace.stop == Some(Stop::Exhausted)
}

/// Sets `next` to the choices that follow `made`, as an odometer would. False after the last.
fn next_choices(made: &[(u32, u32)], next: &mut Vec<(u32, u32)>) -> bool {
    let Some(last) = made.iter().rposition(|&(way, ways)| way + 1 < ways) else { return false };
    next.clear();
    next.extend_from_slice(&made[..=last]);
    next[last].0 += 1;
    true
}
