//! A piece of memory and the numbering of its elements.

use super::Path;
use outlive_ir::{Body, Decls, Inst, Op, Type, TypeKind, Types, UninitializedKind, Value};
use std::ops::Range;

/// What the root value of a [`Memory`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Container {
    /// Its address.
    Address,
    /// The box that holds it.
    Box,
    /// The object whose fields it is.
    Object,
}

/// What the memory is to its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Variable,
    /// `self` of a struct or a root class, whose fields are initialized one by one.
    RootSelf,
    /// `self` of a subclass: its own fields, then the call of `super.init`.
    DerivedSelf,
    /// `self` of a value type, assigned whole from the result of `self.init`.
    DelegatingValue,
    /// An allocated `self` that `self.init` initializes.
    DelegatingObject,
}

/// A part that is initialized or not as a whole.
#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub(crate) ty: Type,
    /// The members that lead to it: a field of `self` perhaps, then tuple elements.
    pub(crate) path: Path,
    /// Its scalars, from the start of the value or object.
    pub(crate) scalars: Range<u32>,
    /// It may be written only once.
    pub(crate) is_let: bool,
}

/// An allocation or a `mark_uninitialized`, broken into elements.
///
/// Tuples are flattened in order, so `(A, ((B, ()), C))` has the elements 0, 1 and 2. The fields of
/// `self` are flattened too, one level deep. A class initializer that calls another has two more
/// elements: [`Memory::chained`] and [`Memory::holder`].
#[derive(Clone, Debug)]
pub(crate) struct Memory {
    pub(crate) inst: Inst,
    /// The instruction's result.
    pub(crate) root: Value,
    /// The type of the content, or of `self`.
    pub(crate) ty: Type,
    pub(crate) container: Container,
    pub(crate) role: Role,
    pub(crate) elements: Vec<Element>,
}

impl Memory {
    /// The memory that `inst` introduces, if it is an allocation or a mark.
    pub(crate) fn new(decls: &Decls, body: &Body, inst: Inst) -> Option<Memory> {
        let mark = match body[inst].op {
            Op::AllocStack { .. } | Op::AllocBox => UninitializedKind::Var,
            Op::MarkUninitialized(kind) => kind,
            _ => return None,
        };
        let (types, root) = (&decls.types, body.result(inst)?);
        let (container, ty, is_let) = match body.ty(root) {
            ty if ty.is_address() => {
                (Container::Address, ty.object(), is_constant(decls, body, inst))
            }
            ty if *types.kind(ty) == TypeKind::Box => {
                let content = &types.members(ty)[0];
                (Container::Box, content.ty, content.is_let)
            }
            ty => (Container::Object, ty, false),
        };
        let is_class = matches!(types.kind(ty), TypeKind::Class { .. });
        let role = match mark {
            _ if container == Container::Object => Role::RootSelf,
            UninitializedKind::RootSelf if *types.kind(ty) == TypeKind::Struct => Role::RootSelf,
            UninitializedKind::DerivedSelf if is_class => Role::DerivedSelf,
            UninitializedKind::DelegatingSelfAllocated if is_class => Role::DelegatingObject,
            UninitializedKind::DelegatingSelf => Role::DelegatingValue,
            _ => Role::Variable,
        };
        let mut memory = Memory { inst, root, ty, container, role, elements: Vec::new() };
        match role {
            Role::Variable | Role::DelegatingValue => {
                memory.flatten(types, ty, &mut Path::new(), 0, is_let);
            }
            Role::RootSelf | Role::DerivedSelf => {
                memory.flatten_members(types, ty, &mut Path::new(), 0, false);
            }
            Role::DelegatingObject => {}
        }
        if memory.holds_self() {
            let extra = |ty| Element { ty, path: Path::new(), scalars: 0..0, is_let: false };
            memory.elements.extend([extra(Type::UNIT), extra(ty)]);
        }
        Some(memory)
    }

    fn flatten(&mut self, types: &Types, ty: Type, path: &mut Path, offset: u32, is_let: bool) {
        if *types.kind(ty) == TypeKind::Tuple {
            return self.flatten_members(types, ty, path, offset, is_let);
        }
        let scalars = offset..offset + types.size(ty);
        self.elements.push(Element { ty, path: path.clone(), scalars, is_let });
    }

    fn flatten_members(&mut self, types: &Types, ty: Type, path: &mut Path, at: u32, is_let: bool) {
        for (index, member) in types.members(ty).iter().enumerate() {
            path.push(index as u32);
            self.flatten(types, member.ty, path, at + member.offset, is_let || member.is_let);
            path.pop();
        }
    }

    /// Whether the root is a variable that refers to the object being initialized.
    pub(crate) fn holds_self(&self) -> bool {
        matches!(self.role, Role::DerivedSelf | Role::DelegatingObject)
    }

    /// The elements that are stored properties or parts of a variable.
    pub(crate) fn stored(&self) -> Range<usize> {
        0..self.elements.len() - if self.holds_self() { 2 } else { 0 }
    }

    /// The element that the call of `super.init` or `self.init` initializes.
    pub(crate) fn chained(&self) -> Option<usize> {
        self.holds_self().then(|| self.elements.len() - 2)
    }

    /// The element for the variable that refers to `self`. It is empty while that call runs.
    pub(crate) fn holder(&self) -> Option<usize> {
        self.holds_self().then(|| self.elements.len() - 1)
    }

    /// Those of `elements`, which share their first `depth` members, that are in member `index`.
    pub(crate) fn narrow(&self, elements: Range<usize>, depth: usize, index: u32) -> Range<usize> {
        let candidates = &self.elements[elements.clone()];
        let start = candidates.partition_point(|element| element.path[depth] < index);
        let end = candidates.partition_point(|element| element.path[depth] <= index);
        elements.start + start..elements.start + end
    }

    /// The scalars of some stored elements.
    pub(crate) fn scalars(&self, elements: Range<usize>) -> Range<u32> {
        match &self.elements[elements] {
            [] => 0..0,
            all @ [first, ..] => first.scalars.start..all[all.len() - 1].scalars.end,
        }
    }

    /// An element's name, such as `self.pair.0`.
    pub(crate) fn path_name(&self, types: &Types, element: usize) -> String {
        let mut name = String::from(if self.role == Role::Variable { "variable" } else { "self" });
        let mut ty = self.ty;
        for &index in &self.elements[element].path {
            let member = &types.members(ty)[index as usize];
            name.push('.');
            name += &if member.name.is_empty() { index.to_string() } else { member.name.clone() };
            ty = member.ty;
        }
        name
    }
}

/// Whether `inst` marks a `let` global.
fn is_constant(decls: &Decls, body: &Body, inst: Inst) -> bool {
    let marked = body[inst].args.first().and_then(|&operand| body.def_inst(operand));
    marked.is_some_and(|def| matches!(body[def].op, Op::GlobalAddr(id) if decls.globals[id].is_let))
}
