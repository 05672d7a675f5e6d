//! Which memory each address certainly names, and what each instruction does to it.

use super::Context;
use super::values::Values;
use crate::{Convention, InstData, LoadKind, Op, StoreKind, Value};
use std::ops::Range;

/// A run of scalars inside the memory that `root` names.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// An address that is no projection of another, or a reference whose fields are meant.
    pub(super) root: Value,
    start: u32,
    end: u32,
}

impl Place {
    pub(super) fn overlaps(self, other: Place) -> bool {
        self.root == other.root && self.start < other.end && other.start < self.end
    }

    /// The scalars, if the root's are numbered from `base`.
    pub(super) fn scalars(self, base: usize) -> Range<usize> {
        base + self.start as usize..base + self.end as usize
    }
}

/// Which memory an address names. One that is no projection is its own root.
impl Values {
    /// Enters an instruction's result if it is a projection, after its base.
    #[inline]
    pub(super) fn define_place(&mut self, cx: &Context, data: &InstData, result: Value) {
        let (base, member) = match data.op {
            Op::ElementAddr(field) | Op::RefElementAddr { field, .. } => {
                (data.args[0], Some(field))
            }
            Op::BeginAccess { .. } => (data.args[0], None),
            Op::StoreBorrow => (data.args[1], None),
            _ => return,
        };
        let members = cx.types.members(cx.body.ty(base));
        let offset = self[base].offset + member.map_or(0, |index| members[index as usize].offset);
        (self[result].root, self[result].offset) = (self.root(base).into(), offset);
    }

    #[inline]
    pub(super) fn place(&self, cx: &Context, address: Value) -> Place {
        let (root, start) = (self.root(address), self[address].offset);
        Place { root, start, end: start + cx.types.size(cx.body.ty(address).object()) }
    }

    #[inline]
    pub(super) fn root(&self, address: Value) -> Value {
        self[address].root.expand().unwrap_or(address)
    }
}

/// Whether the result is usable only as long as the memory at the address operand is.
pub(super) fn depends_on_address(op: &Op) -> bool {
    matches!(op, Op::ElementAddr(_) | Op::IndexAddr | Op::BeginAccess { .. } | Op::LoadBorrow)
}

/// What an instruction does to the memory at one of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    /// Needs a value there, and leaves it.
    Read,
    /// Needs a value there, and may replace it.
    Modify,
    /// Needs a value there, and leaves none.
    Take,
    /// Like `Take`, but trivial parts may be missing.
    Destroy,
    /// Needs no value to be there, and leaves one.
    Initialize,
    /// `Destroy`, then `Initialize`.
    Assign,
    /// Leaves a value, whatever was there.
    Overwrite,
    /// Ends the memory, which must hold nothing.
    Deallocate,
    /// Writes in a way that initialization checks do not follow.
    OpaqueWrite,
    /// Reads or keeps the address in a way that initialization checks do not follow.
    Opaque,
}

impl Access {
    pub(super) fn writes(self) -> bool {
        !matches!(self, Access::Read | Access::Opaque)
    }
}

/// Visits each address operand that an instruction does more with than derive another address from, in
/// the order in which it acts on them.
#[inline]
pub(super) fn for_each_access(cx: &Context, data: &InstData, mut visit: impl FnMut(Value, Access)) {
    let mut add = |index: usize, access| visit(data.args[index], access);
    match data.op {
        Op::Load(LoadKind::Take) => add(0, Access::Take),
        Op::Load(_) | Op::LoadBorrow => add(0, Access::Read),
        Op::Store(StoreKind::Init) | Op::StoreBorrow => add(1, Access::Initialize),
        Op::Store(StoreKind::Assign) | Op::Assign => add(1, Access::Assign),
        Op::Store(_) => add(1, Access::Overwrite),
        Op::CopyAddr { take, init } => {
            add(0, if take { Access::Take } else { Access::Read });
            add(1, if init { Access::Initialize } else { Access::Assign });
        }
        Op::DestroyAddr => add(0, Access::Destroy),
        Op::DeallocStack => add(0, Access::Deallocate),
        Op::LoadWeak { take: true } => add(0, Access::OpaqueWrite),
        Op::StoreWeak { .. } => add(1, Access::OpaqueWrite),
        Op::IsUnique => add(0, Access::Modify),
        Op::Apply | Op::TryApply(_) => {
            let signature = cx.types.signature(cx.body.ty(data.args[0]));
            let params = signature.map_or(&[][..], |signature| &signature.params);
            for (index, param) in params.iter().enumerate() {
                match param.convention {
                    Convention::In => add(index + 1, Access::Take),
                    // An aliasable argument may be memory that its callee only reads.
                    Convention::InGuaranteed | Convention::InoutAliasable => {
                        add(index + 1, Access::Read)
                    }
                    Convention::Inout => add(index + 1, Access::Modify),
                    Convention::Out => add(index + 1, Access::Initialize),
                    Convention::ErrorOut => add(index + 1, Access::OpaqueWrite),
                    _ => {}
                }
            }
        }
        Op::ElementAddr(_) | Op::BeginAccess { .. } | Op::EndAccess | Op::DebugValue => {}
        _ => {
            let addresses = data.args.iter().enumerate();
            for (index, _) in addresses.filter(|&(_, &arg)| cx.body.ty(arg).is_address()) {
                match data.op {
                    Op::FixLifetime => add(index, Access::Read),
                    Op::EndBorrow => add(index, Access::Take),
                    _ => add(index, Access::Opaque),
                }
            }
        }
    }
}
