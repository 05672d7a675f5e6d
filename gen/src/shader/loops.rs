//! Loops, each of which a counter of its own ends within three rounds.

use super::control::{Arguments, Exits, Filling, Join};
use super::function::{FunctionGen, Operand};
use super::profile::{LoopTest, Statement};
use outlive_ir::{Block, IntOp, Op, Ownership, Type, Value};

pub(super) const MAX_ROUNDS: usize = 3;
/// Loops that are nested deeper than this allows go round once, so that no program runs out of fuel.
const MAX_REPETITIONS: usize = MAX_ROUNDS.pow(3);

/// Where the number of finished rounds is kept. Only the latch changes it.
#[derive(Clone, Copy)]
pub(super) enum Counter {
    Phi(Value),
    Variable(Value),
}

/// The parts of a loop. Its header, latch and merge block all have the same phis.
struct Loop {
    header: Join,
    merge: Join,
    counter: Counter,
    rounds: Value,
}

impl FunctionGen<'_, '_> {
    pub(super) fn counted_loop(&mut self, filling: Filling, budget: usize) {
        let test = match (self.choices.weighted(&self.program.profile.loops), filling) {
            (LoopTest::SingleBlock | LoopTest::Never, Filling::Fork(_)) => LoopTest::AfterHeader,
            (test, _) => test,
        };
        let this = self.open_loop();
        let scope = self.scope();
        if test == LoopTest::SingleBlock {
            self.statements_where(budget.min(16), Statement::is_straight);
            self.close_loop(&this, true);
        } else {
            let latch = self.join(this.header.phis.clone());
            self.exits = Exits {
                loop_merge: Some(this.merge.clone()),
                loop_continue: (test != LoopTest::Never).then(|| latch.clone()),
                switch_merge: None,
            };
            if test != LoopTest::InHeader {
                let next = self.body.add_block();
                self.at_cursor().inst(Op::Br(next), &[]);
                self.start(next);
            }
            if matches!(test, LoopTest::InHeader | LoopTest::AfterHeader) {
                let (count, body) = (self.count(this.counter), self.body.add_block());
                let carried = &self.body.params(this.header.block)[..this.header.phis.len()];
                let carried = Arguments::from_slice(carried);
                self.test_count(&this, count, (body, &[]), &carried);
                self.start(body);
            }
            self.fill(filling, budget);
            self.jump(if test == LoopTest::Never { &this.merge } else { &latch });
            self.close(scope);
            self.enter(&latch);
            if self.choices.chance(20) {
                self.statements_where(3, Statement::is_straight);
            }
            self.close_loop(&this, test == LoopTest::InLatch);
        }
        self.close(scope);
        self.enter(&this.merge);
    }

    /// Starts the counter and moves the cursor to the header.
    fn open_loop(&mut self) -> Loop {
        self.repetitions = self.repetitions.saturating_mul(MAX_ROUNDS);
        let rounds = match self.choices.pick(&[0, 0, 1, 2, 2, 3, 3, 3]) {
            _ if self.repetitions > MAX_REPETITIONS => self.literal(Type::I32, 1),
            0 => self.index(MAX_ROUNDS + 1),
            rounds => self.literal(Type::I32, rounds),
        };
        let phis = self.phis();
        let (header, merge) = (self.join(phis.clone()), self.join(phis));
        let mut args = self.arguments(&header);
        let zero = self.literal(Type::I32, 0);
        let counter = if self.choices.chance(40) {
            let address = self.variable(Type::I32).address;
            self.store(zero, address);
            Counter::Variable(address)
        } else {
            args.push(zero);
            let count = self.body.add_param(header.block, Type::I32, Ownership::None);
            self.values.push(Operand::defined(count));
            Counter::Phi(count)
        };
        self.at_cursor().inst(Op::Br(header.block), &args);
        self.enter(&header);
        self.counter = Some(counter);
        Loop { header, merge, counter, rounds }
    }

    /// Counts the round and takes the back edge, if `tests` then only while rounds are left.
    fn close_loop(&mut self, this: &Loop, tests: bool) {
        let carried = match self.choices.flip() || this.header.phis.is_empty() {
            true => self.arguments(&this.header),
            false => self.changed_phis(&this.header),
        };
        let (count, one) = (self.count(this.counter), self.literal(Type::I32, 1));
        let count = self.binary(IntOp::Add, count, one);
        let mut args = carried.clone();
        match this.counter {
            Counter::Phi(_) => args.push(count),
            Counter::Variable(address) => self.store(count, address),
        }
        if tests {
            self.test_count(this, count, (this.header.block, &args), &carried);
        } else {
            self.at_cursor().inst(Op::Br(this.header.block), &args);
        }
    }

    /// The header's phis, each one operation further.
    fn changed_phis(&mut self, header: &Join) -> Arguments {
        let change = |(index, &(_, defined)): (usize, &(Type, bool))| {
            let value = self.body.params(header.block)[index];
            self.change(Operand { value, defined }, defined, 0).value
        };
        header.phis.iter().enumerate().map(change).collect()
    }

    /// A number from 0 to 3.
    pub(super) fn count(&mut self, counter: Counter) -> Value {
        match counter {
            Counter::Phi(count) => count,
            Counter::Variable(address) => self.load(address),
        }
    }

    fn test_count(&mut self, this: &Loop, count: Value, stay: (Block, &[Value]), out: &[Value]) {
        let leave = (this.merge.block, out);
        let (op, edges) = match self.choices.below(4) {
            0 => (IntOp::Sge, [leave, stay]),
            1 => (IntOp::Ult, [stay, leave]),
            _ => (IntOp::Slt, [stay, leave]),
        };
        let condition = self.binary(op, count, this.rounds);
        self.branch_if(condition, edges);
    }
}
