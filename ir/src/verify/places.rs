//! Which memory each address certainly names, and what each instruction does to it.

use super::{Context, slot};
use crate::{Convention, Inst, LoadKind, Op, StoreKind, Value};
use smallvec::SmallVec;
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

/// The root of each projected address, and its offset there.
pub(super) struct Places(Vec<Option<(Value, u32)>>);

impl Places {
    pub(super) fn new(cx: &Context) -> Places {
        let body = cx.body;
        let mut places = Places(vec![None; body.value_slots()]);
        for inst in cx.reachable_insts() {
            let data = &body[inst];
            let (base, member) = match data.op {
                Op::ElementAddr(field) | Op::RefElementAddr { field, .. } => {
                    (data.args[0], Some(field))
                }
                Op::BeginAccess { .. } => (data.args[0], None),
                Op::StoreBorrow => (data.args[1], None),
                _ => continue,
            };
            let members = cx.types.members(body.ty(base));
            let offset = member.map_or(0, |index| members[index as usize].offset);
            let (root, start) = places.origin(base);
            data.results().for_each(|result| places.0[slot(result)] = Some((root, start + offset)));
        }
        places
    }

    #[inline]
    pub(super) fn of(&self, cx: &Context, address: Value) -> Place {
        let (root, start) = self.origin(address);
        Place { root, start, end: start + cx.types.size(cx.body.ty(address).object()) }
    }

    #[inline]
    pub(super) fn root(&self, address: Value) -> Value {
        self.origin(address).0
    }

    #[inline]
    fn origin(&self, address: Value) -> (Value, u32) {
        self.0[slot(address)].unwrap_or((address, 0))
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

/// Each address operand that `inst` does more with than derive another address from, in the order
/// in which it acts on them.
#[inline]
pub(super) fn accesses(cx: &Context, inst: Inst) -> SmallVec<[(Value, Access); 4]> {
    let data = &cx.body[inst];
    let mut found = SmallVec::new();
    let mut add = |index: usize, access| found.push((data.args[index], access));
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
    found
}
