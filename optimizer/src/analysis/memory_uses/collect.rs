//! Finding and classifying every access to a [`Memory`].

use super::bugs::{
    BOX_NEVER_ESCAPES, COPY_SOURCE_IS_NO_USE, INOUT_IS_READ_ONLY, TUPLE_USE_IS_ONE_ELEMENT,
};
use super::{Container, Memory, Role};
use outlive_ir::{
    Body, Convention, Inst, LoadKind, Module, Op, StoreKind, TypeKind, Use, Uses, Value, ValueDef,
};
use smallvec::SmallVec;
use std::ops::Range;

/// What an instruction does with the elements that it accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UseKind {
    /// Reads them.
    Load,
    /// Writes them, whether they are initialized or not.
    InitOrAssign,
    /// Writes them, and they are not initialized.
    Initialization,
    /// Overwrites them.
    Assign,
    /// Writes a member of a struct, which does not initialize the struct.
    PartialStore,
    /// Passes them `@inout`.
    InOutUse,
    /// Passes them `@in` or `@in_guaranteed`.
    IndirectIn,
    /// Anything else: from here on, unknown code may access them.
    Escape,
    /// Calls `super.init`.
    SuperInit,
    /// Calls `self.init`.
    SelfInit,
}

/// One classified access.
#[derive(Clone, Debug)]
pub(crate) struct MemoryUse {
    pub(crate) inst: Inst,
    /// The address or reference through which it happens.
    pub(crate) operand: Value,
    pub(crate) kind: UseKind,
    pub(crate) elements: Range<usize>,
    /// It accesses only a member of its one element.
    pub(crate) is_partial: bool,
    /// It moves the value out.
    pub(crate) takes: bool,
}

/// What the operand of a [`Release`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Released {
    Address,
    Box,
    /// The object being initialized.
    Object,
}

/// An instruction that destroys whole elements.
#[derive(Clone, Debug)]
pub(crate) struct Release {
    pub(crate) inst: Inst,
    pub(crate) operand: Released,
    pub(crate) elements: Range<usize>,
}

/// Everything that is done with one [`Memory`].
#[derive(Debug, Default)]
pub(crate) struct MemoryUses {
    pub(crate) uses: Vec<MemoryUse>,
    pub(crate) releases: Vec<Release>,
    /// The users that access nothing: projections, scopes, deallocations and debug information.
    pub(crate) scaffolding: Vec<Inst>,
    /// Whether there may be accesses besides those listed.
    pub(crate) escapes: bool,
}

/// A value that leads to the memory.
#[derive(Clone)]
enum Handle {
    Address(Part),
    /// The address of the variable that refers to `self`.
    Holder,
    Box,
    /// A reference to `self`. Destroying a copy does not release the memory.
    Object {
        is_copy: bool,
    },
}

/// The elements behind an address.
#[derive(Clone)]
struct Part {
    elements: Range<usize>,
    /// How many members lead here from the root.
    depth: usize,
    is_partial: bool,
}

struct Collector<'a> {
    module: &'a Module,
    body: &'a Body,
    memory: &'a Memory,
    work: SmallVec<[(Value, Handle); 8]>,
    found: MemoryUses,
}

impl MemoryUses {
    /// Follows the root of `memory` to all its users.
    pub(crate) fn new(module: &Module, body: &Body, uses: &Uses, memory: &Memory) -> MemoryUses {
        let found = MemoryUses::default();
        let mut collector = Collector { module, body, memory, work: SmallVec::new(), found };
        let root = match memory.container {
            Container::Address => collector.content(),
            Container::Box => Handle::Box,
            Container::Object => Handle::Object { is_copy: false },
        };
        collector.work.push((memory.root, root));
        while let Some((value, handle)) = collector.work.pop() {
            for &user in uses.of(value) {
                collector.visit(user, &handle);
            }
        }
        collector.hand_back_to_caller();
        collector.found
    }
}

impl Collector<'_> {
    fn content(&self) -> Handle {
        match self.memory.holds_self() {
            true => Handle::Holder,
            false => Handle::Address(Part::whole(self.memory.stored())),
        }
    }

    fn visit(&mut self, user: Use, handle: &Handle) {
        match (&self.body[user.inst].op, handle) {
            (Op::EndAccess | Op::EndBorrow | Op::DebugValue, _)
            | (Op::DeallocStack | Op::DeallocBox, _) => self.found.scaffolding.push(user.inst),
            (Op::BeginAccess { .. } | Op::BeginBorrow { .. }, _) => {
                self.follow(user.inst, handle.clone());
            }
            (_, Handle::Address(part)) => self.visit_address(user, part),
            (_, Handle::Holder) => self.visit_holder(user),
            (_, Handle::Box) => self.visit_box(user),
            (_, &Handle::Object { is_copy }) => self.visit_object(user, is_copy),
        }
    }

    fn visit_address(&mut self, user: Use, part: &Part) {
        let (types, data) = (self.module.types(), &self.body[user.inst]);
        let content = self.body.ty(data.args[user.index as usize]).object();
        let store = |kind| (if part.is_partial { UseKind::PartialStore } else { kind }, false);
        let (kind, takes) = match (&data.op, user.index) {
            (&Op::ElementAddr(index), _) => {
                let is_self = self.memory.role == Role::RootSelf && part.depth == 0;
                let is_flattened = is_self || *types.kind(content) == TypeKind::Tuple;
                let member = match is_flattened && !part.is_partial {
                    true => self.member(part, index),
                    false => Part { is_partial: true, ..part.clone() },
                };
                return self.follow(user.inst, Handle::Address(member));
            }
            (Op::DestroyAddr, _) if !part.is_partial => {
                return self.release(user, Released::Address, part.elements.clone());
            }
            (Op::CopyAddr { .. }, 0) if COPY_SOURCE_IS_NO_USE.is_active() => return,
            (Op::DestroyAddr | Op::Load(LoadKind::Take), _) => (UseKind::Load, true),
            (Op::Load(_) | Op::LoadBorrow, _) => (UseKind::Load, false),
            (&Op::LoadWeak { take } | &Op::CopyAddr { take, .. }, 0) => (UseKind::Load, take),
            (Op::Store(_), 1) if types.is_trivial(content) => store(UseKind::InitOrAssign),
            (Op::Store(StoreKind::Assign), 1) => store(UseKind::Assign),
            (Op::Store(_) | Op::CopyAddr { init: true, .. } | Op::StoreWeak { init: true }, 1) => {
                store(UseKind::Initialization)
            }
            (Op::Assign | Op::CopyAddr { .. } | Op::StoreWeak { .. }, 1) => {
                store(UseKind::InitOrAssign)
            }
            (Op::Apply | Op::TryApply(_), _) => match self.convention(user) {
                // A call that throws leaves its result uninitialized.
                Some(Convention::Out) if data.op == Op::Apply => store(UseKind::Initialization),
                Some(Convention::In) => (UseKind::IndirectIn, true),
                Some(Convention::InGuaranteed) => (UseKind::IndirectIn, false),
                Some(convention) if convention.is_inout() => (self.inout(part, convention), false),
                _ => (UseKind::Escape, false),
            },
            // It may reach any element of the array, whichever it starts from.
            (Op::IndexAddr, _) => return self.escape(user, self.memory.stored()),
            _ => (UseKind::Escape, false),
        };
        let mut part = part.clone();
        if TUPLE_USE_IS_ONE_ELEMENT.is_active() {
            part.elements.end = part.elements.end.min(part.elements.start + 1);
        }
        self.record(user, kind, part, takes);
    }

    fn inout(&self, part: &Part, convention: Convention) -> UseKind {
        // Closures capture a constant `@inout_aliasable`, but cannot change it.
        let is_constant = || self.memory.elements.iter().all(|element| element.is_let);
        let is_captured_constant = convention == Convention::InoutAliasable && is_constant();
        if is_captured_constant || INOUT_IS_READ_ONLY.is_active() {
            UseKind::IndirectIn
        } else if self.memory.role == Role::RootSelf && part.depth == 0 {
            // A mutating method, which leaves `let` properties alone.
            UseKind::Escape
        } else {
            UseKind::InOutUse
        }
    }

    fn visit_box(&mut self, user: Use) {
        let all = 0..self.memory.elements.len();
        match self.body[user.inst].op {
            Op::ProjectBox => self.follow(user.inst, self.content()),
            Op::DestroyValue => self.release(user, Released::Box, all),
            _ if BOX_NEVER_ESCAPES.is_active() => {}
            _ => self.escape(user, all),
        }
    }

    fn visit_holder(&mut self, user: Use) {
        let count = self.memory.elements.len();
        let holder = Part::whole(count - 1..count);
        match (&self.body[user.inst].op, user.index) {
            (Op::Load(LoadKind::Copy), _) => {
                self.record(user, UseKind::Load, Part::whole(0..count), false);
                self.follow_loaded(user.inst, true);
            }
            (op @ (Op::Load(_) | Op::LoadBorrow), _) => {
                self.record(user, UseKind::Load, holder, *op == Op::Load(LoadKind::Take));
                self.follow_loaded(user.inst, false);
            }
            (Op::Store(StoreKind::Init), 1) => {
                self.record(user, UseKind::Initialization, holder, false);
            }
            (Op::Assign, 1) => self.record(user, UseKind::InitOrAssign, holder, false),
            (Op::DestroyAddr, _) => self.release(user, Released::Address, 0..count),
            _ => self.escape(user, 0..count),
        }
    }

    fn visit_object(&mut self, user: Use, is_copy: bool) {
        let (memory, data) = (self.memory, &self.body[user.inst]);
        let object = 0..memory.holder().unwrap_or(memory.elements.len());
        let has_own_fields = memory.role != Role::DelegatingObject;
        match data.op {
            Op::Upcast | Op::RefCast => self.follow(user.inst, Handle::Object { is_copy }),
            Op::RefElementAddr { field, .. }
                if has_own_fields && self.body.ty(data.args[0]) == memory.ty =>
            {
                let field = self.member(&Part::whole(memory.stored()), field);
                self.follow(user.inst, Handle::Address(field));
            }
            Op::DestroyValue if is_copy => {}
            Op::DestroyValue => self.release(user, Released::Object, object),
            // Putting `self` back, after a call of another initializer was abandoned.
            Op::Store(_) if !is_copy && self.is_holder(data.args[1]) => {}
            Op::Apply if memory.holds_self() && self.calls_initializer(user) => {
                let is_derived = memory.role == Role::DerivedSelf;
                let kind = if is_derived { UseKind::SuperInit } else { UseKind::SelfInit };
                self.found.escapes = true;
                self.record(user, kind, Part::whole(object), false);
            }
            _ => {
                self.escape(user, object);
                if data.op == Op::CopyValue {
                    self.follow_loaded(user.inst, true);
                }
            }
        }
    }

    fn is_holder(&self, address: Value) -> bool {
        let (mut base, _) = super::trace_address(self.body, address);
        while let Some(inst) = self.body.def_inst(base)
            && matches!(self.body[inst].op, Op::ProjectBox | Op::BeginBorrow { .. })
        {
            base = self.body[inst].args[0];
        }
        base == self.memory.root
    }

    /// Whether `user` is the `self` argument of `super.init` or `self.init`. SIL text has no source
    /// locations to tell by, so the callee's name decides, as it does in the real compiler.
    fn calls_initializer(&self, user: Use) -> bool {
        let is_last = user.index as usize == self.body[user.inst].args.len() - 1;
        let name = self.body.callee(user.inst).map(|callee| &self.module.functions[callee].name);
        is_last
            && name
                .is_some_and(|name| name.starts_with("superinit") || name.starts_with("selfinit"))
    }

    fn convention(&self, user: Use) -> Option<Convention> {
        let signature =
            self.module.types().signature(self.body.ty(self.body[user.inst].args[0]))?;
        Some(signature.params.get((user.index as usize).checked_sub(1)?)?.convention)
    }

    /// Memory that an argument points to is the caller's again at the return.
    fn hand_back_to_caller(&mut self) {
        let (body, memory) = (self.body, self.memory);
        let marked = body[memory.inst].args.first().map(|&operand| body.def(operand));
        if memory.container != Container::Address || !matches!(marked, Some(ValueDef::Param(_))) {
            return;
        }
        self.found.escapes = true;
        let terminators = body.blocks().iter().filter_map(|&block| body.terminator(block));
        let returns = terminators.filter(|&inst| body[inst].op == Op::Return);
        self.found.uses.extend(returns.map(|inst| MemoryUse {
            inst,
            operand: memory.root,
            kind: UseKind::Escape,
            elements: 0..memory.elements.len(),
            is_partial: false,
            takes: false,
        }));
    }

    fn member(&self, part: &Part, index: u32) -> Part {
        let elements = self.memory.narrow(part.elements.clone(), part.depth, index);
        Part { elements, depth: part.depth + 1, is_partial: false }
    }

    fn follow(&mut self, inst: Inst, handle: Handle) {
        self.found.scaffolding.push(inst);
        self.work.extend(self.body.result(inst).map(|result| (result, handle)));
    }

    fn follow_loaded(&mut self, inst: Inst, is_copy: bool) {
        self.found.escapes |= is_copy;
        self.work.extend(self.body.result(inst).map(|result| (result, Handle::Object { is_copy })));
    }

    fn escape(&mut self, user: Use, elements: Range<usize>) {
        self.record(user, UseKind::Escape, Part::whole(elements), false);
    }

    fn record(&mut self, Use { inst, index }: Use, kind: UseKind, part: Part, takes: bool) {
        let (operand, Part { elements, is_partial, .. }) =
            (self.body[inst].args[index as usize], part);
        self.found.escapes |= kind == UseKind::Escape;
        self.found.uses.push(MemoryUse { inst, operand, kind, elements, is_partial, takes });
    }

    fn release(&mut self, user: Use, operand: Released, elements: Range<usize>) {
        self.found.releases.push(Release { inst: user.inst, operand, elements });
    }
}

impl Part {
    fn whole(elements: Range<usize>) -> Part {
        Part { elements, depth: 0, is_partial: false }
    }
}
