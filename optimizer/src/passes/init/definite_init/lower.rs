//! Spelling out the writes and releases that may meet uninitialized elements.

use super::flags::FlagTest;
use super::{Access, Checked, Incomplete, metatype};
use crate::analysis::memory_uses::{
    Memory, MemoryUse, Presence, Release, Released, Role, State, trace_address,
};
use crate::passes::init::bugs::{
    CONDITIONAL_ASSIGN_INITIALIZES, ESCAPED_BOX_TORN_DOWN, ESCAPED_SELF_TORN_DOWN,
};
use cranelift_entity::{EntitySet, SecondaryMap};
use outlive_ir::{Body, Builder, Decls, Inst, IntOp, LoadKind, Op, StoreKind, Type, Value};
use std::ops::Range;

/// Rewrites the `incomplete` accesses. Gives the flags that the new code tests, and the
/// instructions that it replaces, which are still in place.
pub(super) fn lower(
    decls: &Decls,
    body: &mut Body,
    memories: &[Checked],
    incomplete: Vec<Incomplete>,
) -> (Vec<FlagTest>, Vec<Inst>) {
    let (mut tests, mut replaced) = (Vec::new(), Vec::new());
    let mut by_inst: SecondaryMap<Inst, Option<&Incomplete>> = SecondaryMap::new();
    let mut affected = EntitySet::with_capacity(body.block_slots());
    for access in &incomplete {
        by_inst[access.inst] = Some(access);
        affected.extend(body.block_of(access.inst));
    }
    // Each block is written anew, so that splitting it many times stays linear. Its pieces follow
    // it in the layout, which keeps definitions ahead of their uses in the text.
    let mut layout = Vec::with_capacity(body.blocks().len());
    for block in body.blocks().to_vec() {
        layout.push(block);
        if !affected.contains(block) {
            continue;
        }
        let (insts, first_piece) = (body.insts(block).to_vec(), body.blocks().len());
        body.set_insts(block, Vec::with_capacity(insts.len() + 8));
        let mut current = block;
        for inst in insts {
            if let Some(&Incomplete { memory: index, access, ref state, .. }) = by_inst[inst] {
                let Checked { memory, found, .. } = &memories[index];
                let builder = Builder::at_end(decls, body, current);
                let (tests, unset) = (&mut tests, None);
                let mut lowering = Lowering { builder, tests, memory, index, state, unset };
                match access {
                    Access::Use(used) => lowering.write(&found.uses[used]),
                    Access::Release(release) => {
                        lowering.release(&found.releases[release], found.escapes);
                        replaced.push(inst);
                    }
                }
                current = lowering.builder.block();
            }
            body.insert(current, body.insts(current).len(), inst);
        }
        layout.extend_from_slice(&body.blocks()[first_piece..]);
    }
    body.set_blocks(layout);
    (tests, replaced)
}

/// The code for one access, written in front of it.
struct Lowering<'a> {
    builder: Builder<'a>,
    tests: &'a mut Vec<FlagTest>,
    memory: &'a Memory,
    /// Which of the function's memories it is.
    index: usize,
    state: &'a State,
    /// An element that a failed test has shown to be uninitialized.
    unset: Option<usize>,
}

impl Lowering<'_> {
    /// Destroys what is there, and turns the write into an initialization.
    fn write(&mut self, used: &MemoryUse) {
        let is_conditional = |element| self.state.of(element) == Presence::Sometimes;
        if !(CONDITIONAL_ASSIGN_INITIALIZES.is_active()
            && used.elements.clone().any(is_conditional))
        {
            self.destroy_elements(used.operand, used.elements.clone());
        }
        let is_trivial =
            self.builder.decls.types.is_trivial(self.builder.body.ty(used.operand).object());
        match &mut self.builder.body[used.inst].op {
            op @ Op::Assign => {
                *op = Op::Store(if is_trivial { StoreKind::Trivial } else { StoreKind::Init });
            }
            Op::CopyAddr { init, .. } | Op::StoreWeak { init } => *init = true,
            _ => {}
        }
    }

    fn release(&mut self, release: &Release, escapes: bool) {
        let original = self.builder.body[release.inst].op.clone();
        let operand = self.builder.body[release.inst].args[0];
        let as_written = |this: &mut Self| {
            this.builder.inst(original.clone(), &[operand]);
        };
        let free = |this: &mut Self| {
            if release.operand == Released::Box {
                this.builder.inst(Op::DeallocBox, &[operand]);
            }
        };
        // Complete memory may have other owners, so it must be released, not torn down.
        let complete = self.memory.chained().map_or(self.memory.stored(), |call| call..call + 1);
        match (release.operand, self.memory.holder()) {
            (Released::Object, _) if ESCAPED_SELF_TORN_DOWN.is_active() => self.tear_down(operand),
            (Released::Object, _) => {
                self.branch(complete, as_written, |this| this.tear_down(operand))
            }
            (_, Some(holder)) => {
                let abandon = |this: &mut Self| {
                    let object = this.with_content(operand, |this, address| {
                        this.builder.value(Op::Load(LoadKind::Take), &[address])
                    });
                    this.tear_down(object);
                    free(this);
                };
                self.branch(
                    holder..holder + 1,
                    |this| this.branch(complete, as_written, abandon),
                    free,
                );
            }
            (Released::Address, None) => self.destroy_elements(operand, release.elements.clone()),
            (Released::Box, None) => {
                let abandon = |this: &mut Self| {
                    if this.memory.stored().any(|element| this.may_own(element)) {
                        this.with_content(operand, |this, address| {
                            this.destroy_elements(address, this.memory.stored());
                        });
                    }
                    free(this);
                };
                match escapes && !ESCAPED_BOX_TORN_DOWN.is_active() {
                    true => self.branch(complete, as_written, abandon),
                    false => abandon(self),
                }
            }
        }
    }

    /// Destroys the initialized fields of an incomplete `self`, and frees it.
    fn tear_down(&mut self, mut object: Value) {
        let (memory, types) = (self.memory, &self.builder.decls.types);
        if self.builder.body.ty(object) != memory.ty {
            object = self.builder.typed(Op::RefCast, &[object], memory.ty);
        }
        if memory.role == Role::DelegatingObject {
            // No initializer has run, not even that of a subclass.
            self.builder.inst(Op::DeallocRef, &[object]);
            return;
        }
        if memory.stored().any(|element| self.may_own(element)) {
            let borrow = self.builder.value(Op::BeginBorrow { lexical: false }, &[object]);
            for element in memory.stored() {
                self.destroy_element(element, |this, path| {
                    let field = Op::RefElementAddr { field: path[0], immutable: false };
                    (this.builder.value(field, &[borrow]), 1)
                });
            }
            self.builder.inst(Op::EndBorrow, &[borrow]);
        }
        let metatype = metatype(types, memory.ty).expect("metatypes are declared first");
        let metatype = self.builder.typed(Op::Metatype, &[], metatype);
        self.builder.inst(Op::DeallocPartialRef, &[object, metatype]);
    }

    /// Runs `emit` on `memory` if that is an address, or else on the content of that box.
    fn with_content<T>(&mut self, memory: Value, emit: impl FnOnce(&mut Self, Value) -> T) -> T {
        if self.builder.body.ty(memory).is_address() {
            return emit(self, memory);
        }
        let borrow = self.builder.value(Op::BeginBorrow { lexical: false }, &[memory]);
        let content = self.builder.value(Op::ProjectBox, &[borrow]);
        let result = emit(self, content);
        self.builder.inst(Op::EndBorrow, &[borrow]);
        result
    }

    /// Destroys the initialized ones of `elements`, which are all that `address` points to.
    fn destroy_elements(&mut self, address: Value, elements: Range<usize>) {
        let body = &*self.builder.body;
        let (base, path) = trace_address(body, address);
        let in_field = body
            .def_inst(base)
            .is_some_and(|def| matches!(body[def].op, Op::RefElementAddr { .. }));
        let depth = path.len() + usize::from(in_field);
        elements.for_each(|element| self.destroy_element(element, |_, _| (address, depth)));
    }

    /// Destroys an element if it is initialized. Given its path, `start` gives an address that
    /// holds it, and how much of the path that address covers.
    fn destroy_element(
        &mut self,
        element: usize,
        start: impl FnOnce(&mut Self, &[u32]) -> (Value, usize),
    ) {
        if !self.may_own(element) {
            return;
        }
        let path = &self.memory.elements[element].path;
        let destroy = |this: &mut Self| {
            let (mut address, depth) = start(this, path);
            for &index in &path[depth..] {
                address = this.builder.value(Op::ElementAddr(index), &[address]);
            }
            this.builder.inst(Op::DestroyAddr, &[address]);
        };
        self.branch(element..element + 1, destroy, |_| {});
    }

    fn may_own(&self, element: usize) -> bool {
        self.state.of(element) != Presence::Never
            && self.unset != Some(element)
            && !self.builder.decls.types.is_trivial(self.memory.elements[element].ty)
    }

    /// Emits `then` for when all of `elements` are initialized, and `otherwise` for when not.
    fn branch(
        &mut self,
        elements: Range<usize>,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        let state = self.state;
        if elements.clone().any(|element| state.of(element) == Presence::Never) {
            return otherwise(self);
        }
        let (mut condition, mut only) = (None, None);
        for element in elements.filter(|&element| state.of(element) == Presence::Sometimes) {
            let flag = self.builder.int(Type::I1, 0);
            self.tests.push(FlagTest { memory: self.index, element, placeholder: flag });
            only = condition.is_none().then_some(element);
            let both = |so_far| self.builder.value(Op::Int(IntOp::And), &[so_far, flag]);
            condition = Some(condition.map_or(flag, both));
        }
        let Some(condition) = condition else {
            return then(self);
        };
        let arms = [self.builder.body.add_block(), self.builder.body.add_block()];
        self.builder.inst(Op::CondBr(arms), &[condition]);
        self.builder.switch_to(arms[0]);
        then(self);
        let first_end = self.builder.block();
        self.builder.switch_to(arms[1]);
        let outer = std::mem::replace(&mut self.unset, only);
        otherwise(self);
        self.unset = outer;
        let join = self.builder.body.add_block();
        self.builder.inst(Op::Br(join), &[]);
        self.builder.switch_to(first_end);
        self.builder.inst(Op::Br(join), &[]);
        self.builder.switch_to(join);
    }
}
