//! Where each address points: a piece of storage, and a run of scalars within it.

use cranelift_entity::SecondaryMap;
use outlive_ir::{Body, Cfg, GlobalId, Inst, Op, Type, TypeKind, Types, Value};
use smallvec::SmallVec;
use std::ops::Range;

/// The storage that an address was projected from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Base {
    /// The result of this `alloc_stack`.
    Stack(Value),
    Global(GlobalId),
    /// This indirect argument of the function.
    Argument(Value),
    /// A stored property of an object, or the content (member 0) of a box.
    Member {
        /// The reference, looking through copies, moves, borrows and casts.
        object: Value,
        /// The class or box type that declares the member.
        owner: Type,
        index: u32,
    },
    /// This address, about which nothing is known.
    Unknown(Value),
}

/// The memory that an address names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AccessPath {
    pub(crate) base: Base,
    /// Scalars from the start of the base.
    pub(crate) offset: u32,
    pub(crate) size: u32,
    /// False behind a dynamic index: the address then names some part of the run.
    pub(crate) is_exact: bool,
}

impl AccessPath {
    pub(crate) fn scalars(&self) -> Range<u32> {
        self.offset..self.offset + self.size
    }

    /// Whether the runs share a scalar, supposing that the bases are the same storage.
    pub(crate) fn overlaps(&self, other: &AccessPath) -> bool {
        self.offset.max(other.offset) < self.scalars().end.min(other.scalars().end)
    }

    /// Whether this certainly covers all of `other`.
    pub(crate) fn contains(&self, other: &AccessPath) -> bool {
        self.base == other.base
            && self.is_exact
            && self.offset <= other.offset
            && other.scalars().end <= self.scalars().end
    }
}

/// The access path of every address in a body's reachable blocks.
pub(crate) struct AccessPaths {
    paths: SecondaryMap<Value, Option<AccessPath>>,
}

impl AccessPaths {
    pub(crate) fn new(types: &Types, body: &Body, cfg: &Cfg) -> AccessPaths {
        let mut table = AccessPaths { paths: SecondaryMap::with_capacity(body.value_slots()) };
        let is_address = |value: &Value| body.ty(*value).is_address();
        for undef in body.undefs().iter().copied().filter(is_address) {
            table.paths[undef] = Some(whole(types, body, undef, Base::Unknown(undef)));
        }
        for &block in cfg.reverse_postorder() {
            let base = if block == body.entry() { Base::Argument } else { Base::Unknown };
            for param in body.params(block).iter().copied().filter(is_address) {
                table.paths[param] = Some(whole(types, body, param, base(param)));
            }
            for &inst in body.insts(block) {
                for result in body[inst].results().filter(is_address) {
                    let unknown = || whole(types, body, result, Base::Unknown(result));
                    let path = table.derive(types, body, inst, result).unwrap_or_else(unknown);
                    table.paths[result] = Some(path);
                }
            }
        }
        table
    }

    /// None unless `address` is an address that is defined in a reachable block.
    #[inline]
    pub(crate) fn of(&self, address: Value) -> Option<&AccessPath> {
        self.paths[address].as_ref()
    }

    fn derive(&self, types: &Types, body: &Body, inst: Inst, result: Value) -> Option<AccessPath> {
        let args = &body[inst].args;
        let member = |index| {
            let object = object_root(body, args[0]);
            Base::Member { object, owner: body.ty(args[0]), index }
        };
        let base = match body[inst].op {
            Op::AllocStack { .. } => Base::Stack(result),
            Op::GlobalAddr(global) => Base::Global(global),
            Op::RefElementAddr { field, .. } => member(field),
            Op::ProjectBox => member(0),
            Op::BeginAccess { .. } | Op::MarkUninitialized(_) => return self.paths[args[0]],
            Op::StoreBorrow => return self.paths[args[1]],
            Op::ElementAddr(index) => {
                let mut path = self.paths[args[0]]?;
                if path.is_exact {
                    let member = &types.members(body.ty(args[0]))[index as usize];
                    path.offset += member.offset;
                    path.size = types.size(member.ty);
                }
                return Some(path);
            }
            Op::IndexAddr => {
                let first = &body[body.def_inst(args[0])?];
                let array = *first.args.first().filter(|_| first.op == Op::ElementAddr(0))?;
                let path =
                    self.paths[array].filter(|_| *types.kind(body.ty(array)) == TypeKind::Tuple);
                return Some(AccessPath { is_exact: false, ..path? });
            }
            _ => return None,
        };
        Some(whole(types, body, result, base))
    }
}

fn whole(types: &Types, body: &Body, address: Value, base: Base) -> AccessPath {
    AccessPath { base, offset: 0, size: types.size(body.ty(address).object()), is_exact: true }
}

/// The value that `reference` is a copy, move, borrow or cast of.
pub(crate) fn object_root(body: &Body, mut reference: Value) -> Value {
    while let Some(def) = body.def_inst(reference) {
        match body[def].op {
            Op::CopyValue | Op::MoveValue { .. } | Op::BeginBorrow { .. } => {}
            Op::Upcast | Op::RefCast | Op::CheckedCast | Op::MarkUninitialized(_) => {}
            _ => break,
        }
        reference = body[def].args[0];
    }
    reference
}

/// Member indices, outermost first.
pub(crate) type MemberPath = SmallVec<[u32; 4]>;

/// The struct and tuple members that lead from `outer` to an `inner` at `offset` scalars.
pub(crate) fn member_path(
    types: &Types,
    mut outer: Type,
    mut offset: u32,
    inner: Type,
) -> Option<MemberPath> {
    let mut path = MemberPath::new();
    while outer != inner || offset != 0 {
        let members = types.is_aggregate(outer).then(|| types.members(outer))?;
        let index = members.partition_point(|member| member.offset <= offset).checked_sub(1)?;
        path.push(index as u32);
        offset -= members[index].offset;
        outer = members[index].ty;
    }
    Some(path)
}
