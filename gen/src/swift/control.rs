//! Branches that meet again.
//!
//! Each arm starts from the same state and does what it likes. Afterwards every arm is brought
//! to a common state: what one of them ended is ended in all, and memory is filled or emptied.

use super::function::Generator;
use super::pool::{Entry, Hold, Id, Role, Set, State};
use outlive_ir::{Block, IntOp, Op, Ownership, Switch, Type, Types, Value};
use smallvec::SmallVec;

/// Writes the code of one arm or loop body.
pub(super) type Code<'f, G> = &'f mut dyn FnMut(&mut G);

/// An argument of the block where arms meet.
#[derive(Clone, Copy)]
enum Phi {
    Owned(Type),
    /// An owned value, followed by a reborrow of it.
    OwnedAndBorrowed(Type),
    /// A borrow that each arm begins on one of these values.
    Reborrow(Set),
    /// This scope, which every arm passes on.
    Continued(Id),
    /// One of these guaranteed values, which begin no scope.
    Forwarded(Set),
}

/// An arm whose last block is still open.
struct Arm {
    end: Block,
    state: State,
    arguments: SmallVec<[Value; 4]>,
}

/// What a terminator passes to an arm.
#[derive(Clone, Copy)]
pub(super) struct Payload {
    pub value: Value,
    pub role: Role,
    pub needs: Set,
}

type Starts = SmallVec<[(Block, Option<Payload>); 4]>;

impl Generator<'_, '_> {
    /// A few random statements, or none.
    pub(super) fn random_arm(&mut self) {
        let most = self.limit.saturating_sub(self.spent()) / 3;
        if self.choices.chance(80) {
            self.random_statement();
            let budget = self.choices.below(most.min(32));
            self.fill(budget);
        }
    }

    /// Ends the current block with a `cond_br` to two new blocks.
    pub(super) fn fork(&mut self, condition: Value) -> [Block; 2] {
        let blocks = [self.builder.body.add_block(), self.builder.body.add_block()];
        self.emit(Op::CondBr(blocks), &[condition]);
        blocks
    }

    pub(super) fn if_else(&mut self, arm: Code<Self>) -> Option<()> {
        self.nested(|g| {
            let condition = g.condition();
            let starts = g.fork(condition).map(|block| (block, None));
            g.branch(&starts, arm);
            Some(())
        })
    }

    pub(super) fn switch_value(&mut self) -> Option<()> {
        self.nested(|g| {
            let value = g.integer();
            let mut operands = vec![g.with_literal(IntOp::And, value, 3)];
            operands.extend((0..2).map(|case| g.literal(case)));
            let blocks = [(); 3].map(|()| g.builder.body.add_block());
            g.emit(Op::SwitchValue(blocks.into()), &operands);
            g.branch(&blocks.map(|block| (block, None)), &mut Self::random_arm);
            Some(())
        })
    }

    pub(super) fn switch_enum(&mut self) -> Option<()> {
        let id = self.pick(self.values_where(Types::is_enum)).unwrap_or_else(|| {
            let ty = Some(self.random_type()).filter(|&ty| self.types.is_enum(ty));
            let ty = ty.unwrap_or(self.prelude.named.optional_node);
            let place = self.destination(ty, Set::EMPTY);
            place.and_then(|place| self.read(place)).unwrap_or_else(|| self.new_value(ty))
        });
        self.switch_on(id, &mut Self::random_arm)
    }

    pub(super) fn switch_on(&mut self, id: Id, arm: Code<Self>) -> Option<()> {
        let ty = Some(self.pool[id].ty).filter(|&ty| self.types.is_enum(ty))?;
        self.nested(|g| {
            let whole = g.forwarded(id);
            let cases = g.types.members(ty);
            // A default that stands for a single case would receive its payload, not the enum.
            let listed = g.choices.between(1, cases.len());
            let listed = if listed + 1 == cases.len() { cases.len() } else { listed };
            let first = g.choices.below(cases.len());
            let indices = (first..first + listed).map(|index| index % cases.len());
            let mut starts = Starts::new();
            for case in indices.clone().map(|index| &cases[index]) {
                let block = g.builder.body.add_block();
                starts.push((block, case.has_payload.then(|| g.receive(block, case.ty, whole))));
            }
            let named: SmallVec<[_; 4]> =
                indices.zip(&starts).map(|(case, start)| (case as u32, start.0)).collect();
            let default = (starts.len() < cases.len()).then(|| {
                let block = g.builder.body.add_block();
                starts.push((block, Some(g.receive_again(block, whole))));
                block
            });
            g.emit(Op::SwitchEnum(Box::new(Switch::new(named, default))), &[whole.value]);
            g.branch(&starts, arm);
            Some(())
        })
    }

    /// `id` as the operand of an instruction that forwards it: consumed, or else guaranteed.
    pub(super) fn forwarded(&mut self, id: Id) -> Payload {
        if self.pool[id].role == Role::Owned && self.choices.chance(70) {
            return Payload { value: self.consume(id), role: Role::Owned, needs: Set::EMPTY };
        }
        let id = self.guaranteed(id);
        Payload { value: self.pool[id].value, role: Role::Plain, needs: self.pool.with_needs(id) }
    }

    /// Gives `block` an argument for what its predecessor's terminator makes of `operand`.
    pub(super) fn receive(&mut self, block: Block, ty: Type, operand: Payload) -> Payload {
        let ownership =
            if operand.role == Role::Owned { Ownership::Owned } else { Ownership::Guaranteed };
        Payload { value: self.block_argument(block, ty, ownership), ..operand }
    }

    /// [`Generator::receive`] for the operand itself, which only ownership form passes on.
    pub(super) fn receive_again(&mut self, block: Block, operand: Payload) -> Payload {
        if self.has_ownership() {
            self.receive(block, self.type_of(operand.value), operand)
        } else {
            operand
        }
    }

    /// Passes an owned value to the next block, by one path or two.
    pub(super) fn pass_through_branch(&mut self, id: Id) -> Id {
        let (ty, value) = (self.pool[id].ty, self.consume(id));
        let next = if self.choices.flip() {
            let condition = self.condition();
            let arms = self.fork(condition);
            let next = self.builder.body.add_block();
            for arm in arms {
                self.builder.switch_to(arm);
                // A different value on one path means that the result is not always a copy.
                let passed = if self.choices.chance(25) {
                    self.emit_destroy(value);
                    self.keeping_all(Set::ALL, |g| g.produce(ty))
                } else {
                    value
                };
                self.emit(Op::Br(next), &[passed]);
            }
            next
        } else {
            let next = self.builder.body.add_block();
            self.emit(Op::Br(next), &[value]);
            next
        };
        self.builder.switch_to(next);
        let argument = self.block_argument(next, ty, Ownership::Owned);
        self.add_value(argument, Role::Owned, Set::EMPTY)
    }

    /// Writes an arm at each of `starts`, and carries on where they meet.
    pub(super) fn branch(&mut self, starts: &[(Block, Option<Payload>)], code: Code<Self>) {
        let before = self.pool.state;
        self.pool.reserved |= before.live;
        let phis = self.choose_phis();
        let mut arms = SmallVec::<[Arm; 4]>::new();
        for &(block, payload) in starts {
            self.pool.state = before;
            self.builder.switch_to(block);
            let focus = self.focus;
            if let Some(Payload { value, role, needs }) = payload {
                let id = self.add_value(value, role, needs);
                self.focus |= id;
                self.unobserved |= id;
            }
            code(self);
            self.focus = focus;
            let arguments = self.phi_arguments(&phis);
            self.end_all(self.pool.state.live - before.live);
            arms.push(Arm { end: self.builder.block(), state: self.pool.state, arguments });
        }

        let after = self.common_state(&arms);
        let join = self.builder.body.add_block();
        for arm in &arms {
            self.pool.state = arm.state;
            self.builder.switch_to(arm.end);
            self.reach(&after);
            self.emit(Op::Br(join), &arm.arguments);
        }
        if phis.iter().all(|phi| matches!(phi, Phi::Owned(_)))
            && self.choices.chance(self.profile.orphan)
        {
            self.orphan(join, &phis);
        }
        self.pool.state = after;
        self.builder.switch_to(join);
        phis.iter().for_each(|&phi| self.add_phi(join, phi));
    }

    /// What is live in all arms, with each variable as some arm left it.
    fn common_state(&mut self, arms: &[Arm]) -> State {
        let mut common = arms[self.choices.below(arms.len())].state;
        common.live = arms.iter().fold(common.live, |live, arm| live & arm.state.live);
        common
    }

    /// Ends, fills and empties until the pool is in `state`.
    pub(super) fn reach(&mut self, state: &State) {
        self.end_all(self.pool.state.live - state.live);
        for place in self.places_where(|g, id| g.pool[id].memory.tracker == id).iter() {
            self.set_initialized(place, state.initialized(place));
        }
    }

    /// A predecessor of `join` that nothing reaches, which may be a loop.
    fn orphan(&mut self, join: Block, phis: &[Phi]) {
        let first = self.builder.body.add_block();
        self.builder.switch_to(first);
        self.pool.state = State::EMPTY;
        if self.choices.chance(25) {
            let condition = self.condition();
            let [again, onward] = self.fork(condition);
            self.builder.switch_to(again);
            self.emit(Op::Br(first), &[]);
            self.builder.switch_to(onward);
        }
        let arguments = self.phi_arguments(phis);
        self.emit(Op::Br(join), &arguments);
    }

    /// Decides on the join's arguments, and pins what the borrowed ones will need.
    fn choose_phis(&mut self) -> SmallVec<[Phi; 2]> {
        let mut phis = SmallVec::new();
        for _ in 0..self.choices.pick(&[0, 0, 0, 1, 1, 2]) {
            let counted = self.values_where(|types, ty| !types.is_trivial(ty));
            let model = self.pick(counted).filter(|_| self.choices.chance(70));
            let Some(Entry { ty, role, .. }) = model.map(|id| self.pool[id]) else {
                phis.push(Phi::Owned(self.random_type()));
                continue;
            };
            if !self.choices.chance(self.profile.reborrow) {
                phis.push(Phi::Owned(ty));
            } else if let Some(scope) =
                model.filter(|&id| self.can_pass_on(id) && self.choices.flip())
            {
                self.pool.pin(scope);
                phis.push(Phi::Continued(scope));
                // A later argument could come to need the scope.
                break;
            } else if self.choices.chance(25) {
                phis.push(Phi::OwnedAndBorrowed(ty));
            } else {
                let forwards = role == Role::Plain && self.choices.flip();
                let others =
                    self.pool.values_of(ty).filter(|id| !forwards || self.pool[id].role == role);
                let bases =
                    model.into_iter().chain(self.pick(others)).fold(Set::EMPTY, |s, id| s | id);
                bases.iter().for_each(|base| self.pool.pin(base));
                phis.push(if forwards { Phi::Forwarded(bases) } else { Phi::Reborrow(bases) });
            }
        }
        phis
    }

    /// Whether `id` is a borrow scope that a branch may end by reborrowing it. A scope that makes
    /// an object immutable is its own root, and keeps its name.
    fn can_pass_on(&self, id: Id) -> bool {
        let Entry { role, memory, .. } = self.pool[id];
        let is_own_root = memory.hold != Hold::Nothing && memory.root == id;
        role == Role::Borrow && self.pool.unpinned().has(id) && !is_own_root
    }

    fn phi_arguments(&mut self, phis: &[Phi]) -> SmallVec<[Value; 4]> {
        let borrow = Op::BeginBorrow { lexical: false };
        let mut arguments = SmallVec::new();
        for &phi in phis {
            match phi {
                Phi::Owned(ty) => arguments.push(self.produce(ty)),
                Phi::Continued(scope) => {
                    self.end_all(self.pool.dependents(scope));
                    arguments.push(self.pool[scope].value);
                }
                Phi::OwnedAndBorrowed(ty) => {
                    let owned = self.value_of(ty);
                    let owned = self.consume(owned);
                    arguments.extend([owned, self.emit_marker(borrow.clone(), owned)]);
                }
                Phi::Reborrow(bases) | Phi::Forwarded(bases) => {
                    let base = self.pick(bases).expect("a phi has a base");
                    let value = self.pool[base].value;
                    let begins = matches!(phi, Phi::Reborrow(_));
                    arguments.push(if begins {
                        self.emit_marker(borrow.clone(), value)
                    } else {
                        value
                    });
                }
            }
        }
        arguments
    }

    fn add_phi(&mut self, join: Block, phi: Phi) {
        let (ty, role, needs) = match phi {
            Phi::Continued(scope) => {
                let Entry { ty, role, needs, memory, .. } = self.pool[scope];
                let value = self.block_argument(join, ty, Ownership::Guaranteed);
                self.pool.remove(scope);
                self.add(value, role, needs, memory);
                return;
            }
            Phi::Owned(ty) | Phi::OwnedAndBorrowed(ty) => {
                let value = self.block_argument(join, ty, Ownership::Owned);
                let id = self.add_value(value, Role::Owned, Set::EMPTY);
                self.unobserved |= id;
                if matches!(phi, Phi::Owned(_)) {
                    return;
                }
                (ty, Role::Borrow, id.into())
            }
            Phi::Reborrow(bases) | Phi::Forwarded(bases) => {
                let needs = bases.iter().fold(Set::EMPTY, |set, id| set | self.pool.with_needs(id));
                let role = if matches!(phi, Phi::Reborrow(_)) { Role::Borrow } else { Role::Plain };
                (self.pool[bases.iter().next().expect("a phi has a base")].ty, role, needs)
            }
        };
        let value = self.block_argument(join, ty, Ownership::Guaranteed);
        let id = self.add_value(value, role, needs);
        self.unobserved |= id;
    }
}
