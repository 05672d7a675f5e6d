//! Casts, unowned references and copy-on-write.

use super::control::Payload;
use super::function::Generator;
use super::pool::{Id, Rights, Role, Set};
use outlive_ir::{IntOp, Op, Type, Value};

impl Generator<'_, '_> {
    /// Casts some reference up or down.
    pub(super) fn any_cast(&mut self) -> Option<()> {
        let named = &self.prelude.named;
        let ty = self.choices.pick(&[named.node, named.leaf]);
        let id = self.value_of(ty);
        if ty == named.node && self.choices.chance(70) {
            return self.checked_cast(id);
        }
        self.cast(id).map(drop)
    }

    /// A cast that cannot fail, whose result has the ownership that `id` had.
    pub(super) fn cast(&mut self, id: Id) -> Option<Id> {
        let (named, ty) = (&self.prelude.named, self.pool[id].ty);
        (ty == named.node || ty == named.leaf).then_some(())?;
        let Payload { value, role, needs } = self.forwarded(id);
        let result = if ty == named.node {
            self.emit_typed(Op::RefCast, &[value], named.optional_node)
        } else {
            let base = self.emit_typed(Op::Upcast, &[value], named.node);
            match self.choices.below(4) {
                0 => self.emit_typed(Op::CheckedCast, &[base], ty),
                1 => self.emit_typed(Op::RefCast, &[base], ty),
                _ => base,
            }
        };
        Some(self.add_value(result, role, needs))
    }

    fn checked_cast(&mut self, node: Id) -> Option<()> {
        self.nested(|g| {
            let (named, operand) = (&g.prelude.named, g.forwarded(node));
            let [yes, no] = [(); 2].map(|()| g.builder.body.add_block());
            g.emit(Op::CheckedCastBr([yes, no]), &[operand.value]);
            let starts = [
                (yes, Some(g.receive(yes, named.leaf, operand))),
                (no, Some(g.receive_again(no, operand))),
            ];
            g.branch(&starts, &mut Self::random_arm);
            Some(())
        })
    }

    /// An unowned reference to `node`, at +1.
    pub(super) fn emit_unowned(&mut self, node: Value) -> Value {
        let unowned = self.emit_typed(Op::RefToUnowned, &[node], self.prelude.named.unowned);
        self.emit_copy(unowned)
    }

    /// Traps if the object is dead.
    pub(super) fn load_unowned(&mut self, unowned: Id) -> Option<()> {
        self.pool.is_live(unowned).then_some(())?;
        let strong = self.builder.value(Op::StrongCopyUnowned, &[self.pool[unowned].value]);
        self.add_result(strong);
        Some(())
    }

    pub(super) fn is_unique(&mut self) -> Option<()> {
        let place = self.destination(self.prelude.named.node, Set::EMPTY)?;
        self.pool.allows_on_content(place, Rights::Write).then_some(())?;
        let answer = self.builder.value(Op::IsUnique, &[self.pool[place].value]);
        let answer = self.emit_typed(Op::Int(IntOp::ZExt), &[answer], Type::I64);
        self.add_result(answer);
        Some(())
    }

    /// Writes a field of `buffer` if that is unique, and else of a new one. Gives the one written.
    pub(super) fn copy_on_write(&mut self, buffer: Id, field: u32) -> Id {
        let (ty, value) = (self.pool[buffer].ty, self.consume(buffer));
        let begin = self.builder.inst(Op::BeginCowMutation, &[value]);
        let mut results = self.builder.body[begin].results();
        let [is_unique, mutable] = [(); 2].map(|()| results.next().expect("two results"));
        let [unique, shared] = self.fork(is_unique);
        let join = self.builder.body.add_block();
        self.builder.switch_to(unique);
        self.emit(Op::Br(join), &[mutable]);
        self.builder.switch_to(shared);
        let fresh = self.keeping_all(Set::ALL, |g| g.construct(ty, 0));
        self.emit_destroy(mutable);
        self.emit(Op::Br(join), &[fresh]);

        self.builder.switch_to(join);
        let mutable = self.block_argument(join, ty, outlive_ir::Ownership::Owned);
        let mutable = self.add_value(mutable, Role::Owned, Set::EMPTY);
        let place = self.field(mutable, field);
        self.store(place);
        let mutable = self.consume(mutable);
        let frozen = self.builder.value(Op::EndCowMutation, &[mutable]);
        self.add_value(frozen, Role::Owned, Set::EMPTY)
    }
}
