//! Sequences of statements, selections and jumps.

use super::function::{FunctionGen, Operand, Place};
use super::loops::MAX_ROUNDS;
use super::profile::Statement;
use outlive_ir::{Block, Op, Ownership, Type, Value};
use smallvec::SmallVec;

const MAX_NESTING: usize = 5;

pub(super) type Arguments = SmallVec<[Value; 4]>;

/// The type of a phi, and whether it takes only defined values.
pub(super) type Phis = SmallVec<[(Type, bool); 2]>;

/// What goes into the body of a construct.
#[derive(Clone, Copy)]
pub(super) enum Filling {
    Any,
    /// A selection, each of whose arms uses this variable.
    Fork(Place),
    /// One way of using this variable.
    Use(Place),
    /// A read of this variable.
    Read(Place),
}

/// A block where paths meet.
#[derive(Clone)]
pub(super) struct Join {
    pub(super) block: Block,
    pub(super) phis: Phis,
}

/// The blocks that may be branched to from any depth of the enclosing selections.
#[derive(Clone, Default)]
pub(super) struct Exits {
    pub(super) loop_merge: Option<Join>,
    pub(super) loop_continue: Option<Join>,
    pub(super) switch_merge: Option<Join>,
}

impl FunctionGen<'_, '_> {
    /// Generates statements until about `budget` instructions are spent.
    pub(super) fn statements(&mut self, budget: usize) {
        self.statements_where(budget, |_| true);
    }

    pub(super) fn statements_where(&mut self, budget: usize, allowed: fn(Statement) -> bool) {
        let end = self.spent() + budget;
        // The attempts are bounded, since a profile may hold only statements that do nothing here.
        for _ in 0..budget {
            let Some(left) = end.checked_sub(self.spent() + 1) else { break };
            let statement = self.choices.weighted(&self.program.profile.statements);
            if allowed(statement) && (statement.is_straight() || self.depth < MAX_NESTING) {
                self.statement(statement, left);
            }
        }
    }

    fn statement(&mut self, statement: Statement, left: usize) {
        // The larger of two draws, since what passes get wrong takes constructs inside constructs.
        let share = self.choices.below(left + 1).max(self.choices.below(left + 1));
        match statement {
            Statement::Publish => self.publish(),
            Statement::Assign => self.assign(),
            Statement::Update => self.update(),
            Statement::Declare => self.declare_and_assign(),
            Statement::Copy => self.copy(),
            Statement::Compute => self.compute(),
            Statement::Point => self.point(),
            Statement::Descend => self.descend(),
            Statement::Snapshot => self.snapshot(),
            // The callee's loops multiply with those around the call.
            Statement::Call if self.repetitions > MAX_ROUNDS * MAX_ROUNDS => {}
            Statement::Call => {
                if let Some(&callee) = self.choices.choose(self.program.callees.iter()) {
                    self.call(callee);
                }
            }
            Statement::Span => {
                if let Some(place) = self.destination() {
                    self.span(place, share);
                }
            }
            Statement::Carry => self.carry(share),
            Statement::If => self.nested(|this| this.if_else(Filling::Any, share)),
            Statement::Switch => self.nested(|this| this.switch(Filling::Any, share)),
            Statement::Loop => self.nested(|this| this.counted_loop(Filling::Any, share)),
            Statement::Leave => self.leave_if(),
            Statement::DeadBlock => self.nested(|this| this.dead_block(share / 4)),
        }
    }

    pub(super) fn fill(&mut self, filling: Filling, budget: usize) {
        match filling {
            Filling::Any => self.statements(budget),
            Filling::Fork(place) if self.choices.chance(80) => {
                self.nested(|this| this.if_else(Filling::Use(place), budget));
            }
            Filling::Fork(place) => self.nested(|this| this.switch(Filling::Use(place), budget)),
            Filling::Read(place) => self.publish_place(place),
            Filling::Use(place) => match self.choices.below(10) {
                0..=3 => self.publish_place(place),
                4..=7 => self.span(place, budget),
                8 => self.update_place(place),
                _ => self.assign_to(place),
            },
        }
    }

    fn span(&mut self, place: Place, budget: usize) {
        self.assign_to(place);
        let filling = if self.choices.chance(60) { Filling::Read(place) } else { Filling::Any };
        let budget = if self.depth < MAX_NESTING { budget / 2 } else { 0 };
        self.nested(|this| match this.choices.below(8) {
            0 => this.switch(filling, budget),
            1 => this.if_else(filling, budget),
            _ => this.counted_loop(filling, budget),
        });
        if self.choices.chance(65) { self.update_place(place) } else { self.publish_place(place) }
    }

    fn carry(&mut self, budget: usize) {
        let ty = self.program.palette.any(self.choices);
        let place = self.variable(ty);
        self.assign_to(place);
        self.nested(|this| this.counted_loop(Filling::Fork(place), budget));
        if self.choices.chance(30) {
            self.publish_place(place);
        }
    }

    fn nested(&mut self, construct: impl FnOnce(&mut Self)) {
        let outer = (self.exits.clone(), self.repetitions, self.counter);
        self.depth += 1;
        construct(self);
        self.depth -= 1;
        (self.exits, self.repetitions, self.counter) = outer;
    }

    pub(super) fn phis(&mut self) -> Phis {
        let wanted = self.choices.chance(self.program.profile.phi_percent);
        let count = if wanted { self.choices.between(1, 2) } else { 0 };
        let phi = |_| {
            let defined = !(self.program.profile.undefined && self.choices.flip());
            (self.program.palette.any(self.choices), defined)
        };
        (0..count).map(phi).collect()
    }

    pub(super) fn join(&mut self, phis: Phis) -> Join {
        let block = self.body.add_block();
        for &(ty, _) in &phis {
            self.body.add_param(block, ty, Ownership::None);
        }
        Join { block, phis }
    }

    /// Moves the cursor to `join`, and brings its phis into scope.
    pub(super) fn enter(&mut self, join: &Join) {
        self.start(join.block);
        let params = self.body.params(join.block).iter().zip(&join.phis);
        self.values.extend(params.map(|(&value, &(_, defined))| Operand { value, defined }));
    }

    pub(super) fn arguments(&mut self, join: &Join) -> Arguments {
        let depth = self.program.profile.expression_depth.min(1);
        join.phis.iter().map(|&(ty, defined)| self.operand(ty, defined, depth).value).collect()
    }

    pub(super) fn jump(&mut self, join: &Join) {
        let args = self.arguments(join);
        self.at_cursor().inst(Op::Br(join.block), &args);
    }

    /// Ends the block with a `cond_br` or `switch_value`. These pass no arguments, so an edge that
    /// needs some gets a block of its own.
    pub(super) fn branch(&mut self, mut op: Op, operands: &[Value], edges: &[(Block, &[Value])]) {
        for (slot, &(target, args)) in op.successors_mut().iter_mut().zip(edges) {
            *slot = if args.is_empty() { target } else { self.body.add_block() };
        }
        let first_steps: SmallVec<[Block; 6]> = op.successors().into();
        self.at_cursor().inst(op, operands);
        for (step, &(target, args)) in first_steps.into_iter().zip(edges) {
            if step != target {
                self.start(step);
                self.at_cursor().inst(Op::Br(target), args);
            }
        }
    }

    pub(super) fn branch_if(&mut self, condition: Value, edges: [(Block, &[Value]); 2]) {
        self.branch(Op::CondBr(edges.map(|edge| edge.0)), &[condition], &edges);
    }

    /// Branches on a new condition. Which edge comes first decides the order in which passes visit
    /// the blocks, so that is drawn too.
    fn fork(&mut self, mut edges: [(Block, &[Value]); 2]) {
        let condition = self.condition(self.program.profile.expression_depth.min(1));
        if self.choices.chance(35) {
            edges.reverse();
        }
        self.branch_if(condition, edges);
    }

    fn some_exit(&mut self) -> Option<Join> {
        let Exits { loop_merge, loop_continue, switch_merge } = &self.exits;
        self.choices
            .choose([loop_merge, loop_continue, switch_merge].into_iter().flatten())
            .cloned()
    }

    /// Fills `block`, and says whether it goes on to `next` rather than jumping away.
    fn arm(
        &mut self,
        block: Block,
        filling: Filling,
        budget: usize,
        next: &Join,
        may_jump: bool,
    ) -> bool {
        let scope = self.scope();
        self.start(block);
        self.fill(filling, budget);
        let jumps =
            may_jump && self.choices.chance(self.program.profile.jump_percent) && self.jump_away();
        let dead_tail = jumps && self.program.profile.unreachable_blocks && self.choices.chance(30);
        if dead_tail {
            let tail = self.body.add_block();
            self.start(tail);
            self.statements_where(4, Statement::is_straight);
        }
        if !jumps || dead_tail {
            self.jump(next);
        }
        self.close(scope);
        !jumps
    }

    /// Breaks, continues or returns, if any of them is possible.
    fn jump_away(&mut self) -> bool {
        match self.some_exit() {
            Some(exit) if !self.program.profile.early_returns || self.choices.chance(70) => {
                self.jump(&exit);
            }
            _ if self.program.profile.early_returns => self.leave_function(),
            _ => return false,
        }
        true
    }

    /// Whether a construct may end up with no path to its merge block. What follows is then dead,
    /// which at the top of a function would waste the program.
    fn may_lose_merge(&self) -> bool {
        self.program.profile.unreachable_blocks && self.depth > 1
    }

    fn if_else(&mut self, filling: Filling, budget: usize) {
        let phis = self.phis();
        let (merge, then) = (self.join(phis), self.body.add_block());
        if self.choices.flip() || matches!(filling, Filling::Use(_)) {
            let otherwise = self.body.add_block();
            self.fork([(then, &[]), (otherwise, &[])]);
            let share = self.choices.below(budget + 1);
            let merges = self.arm(then, filling, share + 1, &merge, true);
            self.arm(
                otherwise,
                filling,
                budget - share + 1,
                &merge,
                merges || self.may_lose_merge(),
            );
        } else {
            let args = self.arguments(&merge);
            self.fork([(then, &[]), (merge.block, &args)]);
            self.arm(then, filling, budget + 1, &merge, true);
        }
        self.enter(&merge);
    }

    fn switch(&mut self, filling: Filling, budget: usize) {
        let phis = self.phis();
        let merge = self.join(phis);
        let selector = match self.choices.chance(self.program.profile.constant_condition_percent) {
            true => self.constant(Type::I32, true).value,
            false => self.index(4),
        };
        let cases = self.choices.pick(&[0, 1, 2, 2, 3, 3]);
        let has_default = cases == 0 || self.choices.flip();
        let arms: SmallVec<[Block; 4]> =
            (0..cases + usize::from(has_default)).map(|_| self.body.add_block()).collect();
        let args = if has_default { Arguments::new() } else { self.arguments(&merge) };
        let mut edges: SmallVec<[(Block, &[Value]); 6]> =
            arms.iter().map(|&arm| (arm, &[][..])).collect();
        edges.extend((!has_default).then_some((merge.block, &args[..])));
        let mut merges = !has_default;
        // One more label, for an arm that has one already or for the merge block.
        if self.choices.chance(30) {
            let position = self.choices.below(arms.len());
            edges.insert(position, edges[position]);
        } else if merge.phis.is_empty() && self.choices.chance(30) {
            edges.insert(0, (merge.block, &[]));
            merges = true;
        }
        let first_label = self.choices.below(4);
        let mut operands = Arguments::from_slice(&[selector]);
        let labels = (1..edges.len()).map(|n| ((first_label + n) % 4) as i64);
        operands.extend(labels.map(|label| self.literal(Type::I32, label)));
        self.branch(Op::SwitchValue(edges.iter().map(|edge| edge.0).collect()), &operands, &edges);

        for (number, &arm) in arms.iter().enumerate() {
            let following = arms.get(number + 1).map(|&block| Join { block, phis: Phis::new() });
            // Unless something branches past it, the last case reads as the merge block itself,
            // and so has nothing to break from.
            self.exits.switch_merge = (merges || following.is_some()).then(|| merge.clone());
            let may_jump = merges || following.is_some() || self.may_lose_merge();
            let next = following.filter(|_| self.choices.chance(25));
            let goes_on = self.arm(
                arm,
                filling,
                budget / arms.len() + 1,
                next.as_ref().unwrap_or(&merge),
                may_jump,
            );
            merges |= goes_on && next.is_none();
        }
        self.enter(&merge);
    }

    fn leave_if(&mut self) {
        if let Some(exit) = self.some_exit() {
            let (args, stay) = (self.arguments(&exit), self.body.add_block());
            self.fork([(exit.block, &args), (stay, &[])]);
            self.start(stay);
        }
    }

    fn dead_block(&mut self, budget: usize) {
        let phis = self.phis();
        let (next, dead) = (self.join(phis), self.body.add_block());
        self.jump(&next);
        self.arm(dead, Filling::Any, budget, &next, false);
        self.enter(&next);
    }
}
