//! Initializers of structs and classes: root, derived and delegating.

use super::Writer;
use super::variables::{Elements, Known, Place, Storage, Variable, span};
use outlive_ir::{
    AccessKind, FuncId, LoadKind, Op, StoreKind, Type, TypeKind, UninitializedKind, Value,
};
use smallvec::SmallVec;

/// What is particular to the initializer being written.
#[derive(Clone, Copy)]
pub(super) struct Initializer {
    is_failable: bool,
    /// Both arms of a branch initialize the same `let` properties, so that it can still succeed.
    keeps_constants_in_step: bool,
    /// The initializer that `super.init` or `self.init` calls, and its type of `self`.
    next: Option<(FuncId, Type)>,
}

impl Writer<'_, '_, '_> {
    /// Makes an instance with a new initializer, and shows it to the outside world.
    pub(super) fn construct(&mut self) {
        let ty = self.program.choices.pick(&self.catalog.constructed);
        let (is_failable, delegates) = (self.choices().chance(60), self.choices().chance(25));
        let share = self.choices().between(20, 70);
        let callee = self.define_initializer(ty, is_failable, delegates, share);
        let is_class = self.catalog.types().is_reference(ty);
        let object = is_class.then(|| self.emit().typed(Op::AllocRef, &[], ty));
        let instance = self.call_initializer(callee, ty, is_failable, object);
        self.observe(instance);
    }

    fn call_initializer(
        &mut self,
        callee: FuncId,
        ty: Type,
        is_failable: bool,
        object: Option<Value>,
    ) -> Value {
        let mut arguments: SmallVec<[Value; 5]> =
            (0..4).map(|index| self.argument(index)).collect();
        arguments[1] = self.integer();
        arguments.extend(object);
        let function_type = self.catalog.related(ty).initializers[usize::from(is_failable)];
        self.apply(callee, function_type, &arguments)
    }

    /// Adds an initializer of about `share` instructions, and those that it calls.
    fn define_initializer(
        &mut self,
        ty: Type,
        is_failable: bool,
        delegates: bool,
        share: usize,
    ) -> FuncId {
        let types = self.catalog.types();
        let superclass = types.lineage(ty).nth(1);
        let kind = match (delegates, superclass) {
            (true, _) if types.is_reference(ty) => UninitializedKind::DelegatingSelfAllocated,
            (true, _) => UninitializedKind::DelegatingSelf,
            (false, Some(_)) => UninitializedKind::DerivedSelf,
            (false, None) => UninitializedKind::RootSelf,
        };
        let next = (if delegates { Some(ty) } else { superclass })
            .map(|ty| (self.define_initializer(ty, false, false, share / 8), ty));
        let keeps_constants_in_step = !is_failable || self.choices().flip();
        let function_type = self.catalog.related(ty).initializers[usize::from(is_failable)];
        let signature = types.signature(function_type).expect("a function type");

        let (own, budget) = (self.body.inst_slots(), self.program.budget);
        self.program.emitted += own;
        self.program.budget = self.program.emitted + share;
        let mut writer = Writer::new(self.program, signature);
        writer.initializer = Some(Initializer { is_failable, keeps_constants_in_step, next });
        writer.declare_self(ty, kind);
        if is_failable && types.is_reference(ty) && writer.choices().chance(25) {
            writer.fail_after_publishing();
        }
        writer.spend_budget();
        writer.leave(false);
        // In a SIL file, the real pass knows `self.init` and `super.init` by this prefix. It also
        // takes `superinit`, but only as a whole name, which one function of a batch can have.
        let name = format!("selfinit_{}_{}", types.name(ty), writer.program.module.functions.len());
        let function = writer.finish(name, signature);
        self.program.emitted -= own;
        self.program.budget = budget;
        function
    }

    fn declare_self(&mut self, ty: Type, kind: UninitializedKind) {
        let types = self.catalog.types();
        let object = types.is_reference(ty).then(|| self.argument(4));
        let (storage, root) = match (object, kind) {
            (Some(object), UninitializedKind::RootSelf) => {
                (Storage::Object, self.emit().value(Op::MarkUninitialized(kind), &[object]))
            }
            _ => {
                let (storage, root) = self.allocate(ty, Some(kind));
                if let Some(object) = object {
                    self.emit().inst(Op::Store(StoreKind::Init), &[object, root]);
                }
                (storage, root)
            }
        };
        let (mut count, mut once) = (0, 0);
        if matches!(kind, UninitializedKind::RootSelf | UninitializedKind::DerivedSelf) {
            for member in types.members(ty) {
                let elements = self.catalog.element_count(member.ty);
                once |= if member.is_let { span(count, elements) } else { 0 };
                count += elements;
            }
        }
        let extra = if kind == UninitializedKind::RootSelf { 0 } else { span(count, 1) };
        let chained = if object.is_some() { extra } else { 0 };
        let (all, once) = (span(0, count) | extra, once | chained);
        let (known, loop_depth) = (Known::default(), 0);
        let variable = Variable { ty, kind, storage, root, all, once, chained, known, loop_depth };
        self.variables.push(variable);
    }

    pub(super) fn keeps_constants_in_step(&self) -> bool {
        self.initializer.is_some_and(|initializer| initializer.keeps_constants_in_step)
    }

    /// Initializes the write-once elements that another path has in `other`.
    pub(super) fn catch_up(&mut self, other: Elements) {
        let Variable { once, chained, known, .. } = self.variables[0];
        let missing = other & once & !known.sometimes;
        self.initialize(missing & !chained);
        if missing & chained != 0 {
            self.chain();
        }
    }

    /// Calls the next initializer if there is one and that is permitted.
    pub(super) fn try_chain(&mut self) {
        let Variable { kind, once, known, chained, .. } = self.variables[0];
        let legal = self.is_fresh(0, (once & !known.always) | chained);
        if kind != UninitializedKind::RootSelf && self.permits(legal) {
            self.chain();
        }
    }

    /// Initializes all of a variable or of `self`, if that can be done legally here.
    pub(super) fn try_completing(&mut self, variable: usize) {
        let Variable { kind, all, once, known, .. } = self.variables[variable];
        match kind {
            UninitializedKind::Var => self.write(&self.whole(variable), Op::Assign),
            UninitializedKind::RootSelf if self.is_fresh(0, once & !known.always) => {
                self.complete(all);
            }
            _ => self.try_chain(),
        }
    }

    /// Completes this class's fields, and calls `super.init` or `self.init`.
    fn chain(&mut self) {
        let Some(Initializer { next: Some((callee, next)), .. }) = self.initializer else {
            return;
        };
        let Variable { ty, root, all, chained, .. } = self.variables[0];
        if chained == 0 {
            let value = self.call_initializer(callee, ty, false, None);
            let opened = self.open(&self.whole(0), AccessKind::Modify);
            self.emit().inst(Op::Assign, &[value, opened.address]);
            self.close(opened);
            return self.set(0, all);
        }
        self.complete(all & !chained);
        let mut object = self.load(LoadKind::Take, root);
        if next != ty {
            object = self.emit().typed(Op::Upcast, &[object], next);
        }
        object = self.call_initializer(callee, next, false, Some(object));
        if next != ty {
            object = self.emit().typed(Op::RefCast, &[object], ty);
        }
        self.emit().inst(Op::Store(StoreKind::Init), &[object, root]);
        self.set(0, chained);
    }

    /// Initializes what is missing of some fields of `self`, unless a lapse forgets an element.
    fn complete(&mut self, elements: Elements) {
        let mut missing = elements & !self.variables[0].known.always;
        if missing != 0 && self.permits(false) {
            let bits = (0..Elements::BITS).filter(|bit| missing >> bit & 1 == 1);
            missing &= !self.choices().choose(bits).map_or(0, |bit| 1 << bit);
        }
        self.initialize(missing);
    }

    /// Assigns exactly these elements of `self`.
    fn initialize(&mut self, elements: Elements) {
        if elements != 0 {
            self.initialize_members(&self.whole(0), elements);
        }
    }

    fn initialize_members(&mut self, place: &Place, elements: Elements) {
        let types = self.catalog.types();
        for index in 0..types.members(place.ty).len() {
            let mut member = place.clone();
            self.descend(&mut member, index);
            if member.elements & elements == 0 {
                continue;
            }
            let is_tuple = *types.kind(member.ty) == TypeKind::Tuple;
            if is_tuple && (member.elements & !elements != 0 || self.choices().chance(30)) {
                self.initialize_members(&member, elements);
            } else {
                self.write(&member, Op::Assign);
            }
        }
    }

    /// Gives up or completes `self`, destroys its variable, and gives the result.
    pub(super) fn leave_initializer(&mut self, early: bool) -> Value {
        let Variable { ty, kind, storage, root, all, once, known, .. } = self.variables[0];
        let is_failable = self.initializer.is_some_and(|initializer| initializer.is_failable);
        let optional = self.catalog.related(ty).optional;
        let is_stuck = once & known.sometimes & !known.always != 0;
        if is_failable && (is_stuck || self.choices().chance(if early { 85 } else { 15 })) {
            self.destroy(0);
            return self.emit().typed(Op::Enum(0), &[], optional);
        }
        if kind == UninitializedKind::RootSelf {
            self.complete(all);
        } else if !self.is_set(0, all) && !self.permits(false) {
            self.chain();
        }
        let instance = match storage {
            Storage::Object if self.choices().flip() => root,
            Storage::Object => self.emit().value(Op::CopyValue, &[root]),
            _ => self.load(LoadKind::Copy, root),
        };
        if instance != root {
            self.destroy(0);
        }
        if is_failable { self.emit().typed(Op::Enum(1), &[instance], optional) } else { instance }
    }
}
