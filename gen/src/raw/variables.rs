//! Variables, what is known of their elements, and the places inside them.

use super::Writer;
use outlive_ir::{
    AccessKind, Enforcement, Op, StoreKind, Type, TypeKind, UninitializedKind, Value,
};
use smallvec::SmallVec;

/// A set of a variable's elements, one bit each.
pub(super) type Elements = u32;

/// The `count` elements from `first` on.
pub(super) fn span(first: u32, count: u32) -> Elements {
    ((1 << count) - 1) << first
}

/// Which elements are initialized at some point.
#[derive(Clone, Copy, Default)]
pub(super) struct Known {
    pub(super) always: Elements,
    pub(super) sometimes: Elements,
}

/// What owns a variable's memory.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    Stack {
        slot: Value,
    },
    Box {
        owner: Value,
        borrow: Option<Value>,
    },
    /// `self` of a root class is its own memory.
    Object,
}

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) ty: Type,
    pub(super) kind: UninitializedKind,
    pub(super) storage: Storage,
    /// Its address, or for [`Storage::Object`] the reference.
    pub(super) root: Value,
    pub(super) all: Elements,
    /// The elements that may be initialized only once: `let` properties and `chained`.
    pub(super) once: Elements,
    /// The element that stands for the call of `super.init` or `self.init`, if there is one.
    pub(super) chained: Elements,
    pub(super) known: Known,
    /// How many loops surround its declaration.
    pub(super) loop_depth: usize,
}

/// A part of a variable.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) variable: usize,
    /// For a class's `self`, the class whose field the path starts with.
    pub(super) class: Option<Type>,
    pub(super) path: SmallVec<[u32; 4]>,
    pub(super) ty: Type,
    pub(super) elements: Elements,
    /// It is less than its elements, so that writing it does not initialize them.
    pub(super) is_partial: bool,
    /// It is in a `let` property that is no element. Writing it would be a type error.
    pub(super) is_read_only: bool,
}

/// An address, and the scopes to end after its use.
pub(super) struct Opened {
    pub(super) address: Value,
    access: Option<Value>,
    borrow: Option<Value>,
}

impl Writer<'_, '_, '_> {
    /// Brings a local variable into scope.
    pub(super) fn declare(&mut self) {
        let ty = self.program.choices.pick(&self.catalog.variables);
        // Few variables lack a mark. They are initialized at once.
        let marked = self.choices().chance(92);
        let (storage, root) = self.allocate(ty, marked.then_some(UninitializedKind::Var));
        let all = span(0, self.catalog.element_count(ty));
        let mut known = Known::default();
        if !marked {
            self.fill(Op::Store(StoreKind::Init), root);
            known = Known { always: all, sometimes: all };
        }
        let (kind, loop_depth) = (UninitializedKind::Var, self.loops.len());
        let (once, chained) = (0, 0);
        let variable = Variable { ty, kind, storage, root, all, once, chained, known, loop_depth };
        self.variables.push(variable);
    }

    /// A stack slot or a box for a `ty`, and the address of its content.
    pub(super) fn allocate(
        &mut self,
        ty: Type,
        mark: Option<UninitializedKind>,
    ) -> (Storage, Value) {
        let marked = |writer: &mut Self, memory| match mark {
            Some(kind) => writer.emit().value(Op::MarkUninitialized(kind), &[memory]),
            None => memory,
        };
        let lexical = self.choices().flip() && !self.catalog.types().is_trivial(ty);
        let is_self = mark.is_some_and(|kind| kind != UninitializedKind::Var);
        let may_box = !is_self || self.program.may_box_self;
        if !may_box || !self.program.choices.chance(self.program.box_percent) {
            let slot = self.stack_slot(ty, lexical);
            return (Storage::Stack { slot }, marked(self, slot));
        }
        let boxed = self.catalog.related(ty).boxed;
        let owner = self.emit().typed(Op::AllocBox, &[], boxed);
        let owner = marked(self, owner);
        // The real pass asserts that the box of a class's `self` is projected without a borrow.
        let lexical = lexical && !(is_self && self.catalog.types().is_reference(ty));
        let borrow = lexical.then(|| self.emit().value(Op::BeginBorrow { lexical }, &[owner]));
        let content = self.emit().value(Op::ProjectBox, &[borrow.unwrap_or(owner)]);
        (Storage::Box { owner, borrow }, content)
    }

    /// Destroys the variables from index `first` on, innermost first. They stay in the list,
    /// because other paths may go on using them.
    pub(super) fn destroy_from(&mut self, first: usize) {
        (first..self.variables.len()).rev().for_each(|variable| self.destroy(variable));
    }

    pub(super) fn destroy(&mut self, variable: usize) {
        let Variable { storage, root, .. } = self.variables[variable];
        match storage {
            Storage::Stack { slot } => {
                if !self.is_trivial(root) {
                    self.emit().inst(Op::DestroyAddr, &[root]);
                }
                self.emit().inst(Op::DeallocStack, &[slot]);
            }
            Storage::Box { owner, borrow } => {
                if let Some(borrow) = borrow {
                    self.emit().inst(Op::EndBorrow, &[borrow]);
                }
                self.discard(owner);
            }
            Storage::Object => self.discard(root),
        }
    }

    /// All of a variable that is not a class's `self`.
    pub(super) fn whole(&self, variable: usize) -> Place {
        let Variable { ty, all: elements, .. } = self.variables[variable];
        let (class, path, is_partial, is_read_only) = (None, SmallVec::new(), false, false);
        Place { variable, class, path, ty, elements, is_partial, is_read_only }
    }

    /// Whether the variable is `self` in the initializer of a class.
    pub(super) fn is_class_self(&self, variable: usize) -> bool {
        let Variable { kind, ty, .. } = self.variables[variable];
        kind != UninitializedKind::Var && self.catalog.types().is_reference(ty)
    }

    /// Any place in a variable.
    pub(super) fn place_in(&mut self, variable: usize) -> Place {
        let types = self.catalog.types();
        let mut place = self.whole(variable);
        if self.is_class_self(variable) {
            let classes: SmallVec<[Type; 4]> =
                types.lineage(place.ty).filter(|&ty| !types.members(ty).is_empty()).collect();
            let any = self.choices().chance(25);
            place.ty = if any { self.choices().pick(&classes) } else { classes[0] };
            let field = self.choices().below(types.members(place.ty).len());
            self.descend(&mut place, field);
        }
        while types.is_aggregate(place.ty) && self.choices().chance(65) {
            let members = types.members(place.ty);
            let index = self.choices().below(members.len());
            if members[index].ty != Type::UNIT {
                self.descend(&mut place, index);
            }
        }
        place
    }

    /// Narrows a place to its member at `index`.
    pub(super) fn descend(&self, place: &mut Place, index: usize) {
        let types = self.catalog.types();
        let variable = &self.variables[place.variable];
        let members = types.members(place.ty);
        let has_own_fields =
            matches!(variable.kind, UninitializedKind::RootSelf | UninitializedKind::DerivedSelf);
        let is_flattened = *types.kind(place.ty) == TypeKind::Tuple
            || (has_own_fields && place.path.is_empty() && place.ty == variable.ty);
        if is_flattened && !place.is_partial {
            let first =
                place.elements.trailing_zeros() + self.catalog.member_elements(&members[..index]);
            place.elements = span(first, self.catalog.element_count(members[index].ty));
        } else {
            place.is_partial = true;
            place.is_read_only |= members[index].is_let;
        }
        if types.is_reference(place.ty) {
            place.class = Some(place.ty);
        }
        place.path.push(index as u32);
        place.ty = members[index].ty;
    }

    /// Borrows a class's `self`.
    pub(super) fn borrow_self(&mut self, variable: usize) -> Value {
        let Variable { storage, root, .. } = self.variables[variable];
        match storage {
            Storage::Object => self.emit().value(Op::BeginBorrow { lexical: false }, &[root]),
            _ => self.emit().value(Op::LoadBorrow, &[root]),
        }
    }

    /// Computes the address of a place, for an access of this kind.
    pub(super) fn open(&mut self, place: &Place, kind: AccessKind) -> Opened {
        let Variable { root: mut address, ty, .. } = self.variables[place.variable];
        let (mut path, mut borrow, mut enforcement) = (&place.path[..], None, Enforcement::Unknown);
        if let Some(class) = place.class {
            let mut object = *borrow.insert(self.borrow_self(place.variable));
            if class != ty {
                object = self.emit().typed(Op::Upcast, &[object], class);
            }
            let field = Op::RefElementAddr { field: path[0], immutable: false };
            address = self.emit().value(field, &[object]);
            (path, enforcement) = (&path[1..], Enforcement::Dynamic);
        }
        let mut access = None;
        if self.program.choices.chance(self.program.scope_percent) {
            address = self.emit().value(Op::BeginAccess { kind, enforcement }, &[address]);
            access = Some(address);
        }
        for &index in path {
            address = self.emit().value(Op::ElementAddr(index), &[address]);
        }
        Opened { address, access, borrow }
    }

    pub(super) fn close(&mut self, opened: Opened) {
        if let Some(access) = opened.access {
            self.emit().inst(Op::EndAccess, &[access]);
        }
        if let Some(borrow) = opened.borrow {
            self.emit().inst(Op::EndBorrow, &[borrow]);
        }
    }

    /// Whether the elements are initialized on every path.
    pub(super) fn is_set(&self, variable: usize, elements: Elements) -> bool {
        elements & !self.variables[variable].known.always == 0
    }

    /// Whether the elements are initialized on no path, even if this one runs again.
    pub(super) fn is_fresh(&self, variable: usize, elements: Elements) -> bool {
        let Variable { known, loop_depth, .. } = self.variables[variable];
        elements == 0 || (known.sometimes & elements == 0 && loop_depth == self.loops.len())
    }

    pub(super) fn set(&mut self, variable: usize, elements: Elements) {
        let known = &mut self.variables[variable].known;
        known.always |= elements;
        known.sometimes |= elements;
    }
}
