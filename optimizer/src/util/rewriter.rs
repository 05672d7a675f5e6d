//! Batched edits to a body.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use outlive_ir::{Block, Body, Counted, Decls, Inst, Op, Type, Value, result_types};
use smallvec::SmallVec;

/// Where new instructions go, relative to an old one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    /// At the top of its block, ahead of anything inserted `Before`.
    Top,
    Before,
    After,
}

/// Collects insertions, removals and replacements, and applies them in one sweep.
///
/// Until [`Rewriter::finish`], blocks list what they did at the start, so positions and side tables
/// stay good, and a removed instruction still serves as an anchor.
pub(crate) struct Rewriter<'a> {
    pub(crate) decls: &'a Decls,
    pub(crate) body: &'a mut Body,
    inserted: Vec<(Inst, Side, Inst)>,
    removed: EntitySet<Inst>,
    replacements: SecondaryMap<Value, PackedOption<Value>>,
}

impl<'a> Rewriter<'a> {
    pub(crate) fn new(decls: &'a Decls, body: &'a mut Body) -> Rewriter<'a> {
        let removed = EntitySet::with_capacity(body.inst_slots());
        Rewriter { decls, body, inserted: Vec::new(), removed, replacements: SecondaryMap::new() }
    }

    /// Inserts in front of the old instruction `anchor`, behind earlier insertions there.
    pub(crate) fn before(&mut self, anchor: Inst) -> Cursor<'_, 'a> {
        Cursor { rewriter: self, anchor, side: Side::Before }
    }

    /// Inserts behind the old instruction `anchor`, and behind earlier insertions there.
    pub(crate) fn after(&mut self, anchor: Inst) -> Cursor<'_, 'a> {
        Cursor { rewriter: self, anchor, side: Side::After }
    }

    /// Inserts at the top of `block`, behind earlier insertions there.
    pub(crate) fn at_top(&mut self, block: Block) -> Cursor<'_, 'a> {
        let anchor = self.body.insts(block)[0];
        Cursor { rewriter: self, anchor, side: Side::Top }
    }

    /// Removes an instruction, old or new.
    pub(crate) fn remove(&mut self, inst: Inst) {
        self.removed.insert(inst);
    }

    /// Makes every user of `old` use `new`, or whatever replaces that.
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if old != new {
            self.replacements[old] = new.into();
        }
    }

    /// What `value` will have become.
    pub(crate) fn resolve(&self, value: Value) -> Value {
        resolve(&self.replacements, value)
    }

    /// Applies the edits.
    pub(crate) fn finish(self) {
        let Rewriter { body, mut inserted, removed, replacements, .. } = self;
        inserted.sort_by_key(|&(anchor, side, _)| (anchor, side));
        let mut first_inserted = vec![inserted.len() as u32; body.inst_slots()];
        let mut touched = EntitySet::with_capacity(body.block_slots());
        for (index, &(anchor, ..)) in inserted.iter().enumerate().rev() {
            first_inserted[anchor.as_u32() as usize] = index as u32;
            touched.extend(body.block_of(anchor));
        }
        for block in touched.iter() {
            let mut insts = Vec::with_capacity(body.insts(block).len() + 8);
            for &old in body.insts(block) {
                let rest = &inserted[first_inserted[old.as_u32() as usize] as usize..];
                let here = &rest[..rest.iter().take_while(|entry| entry.0 == old).count()];
                let (before, after) = here.split_at(here.partition_point(|e| e.1 != Side::After));
                insts.extend(before.iter().map(|entry| entry.2));
                insts.push(old);
                insts.extend(after.iter().map(|entry| entry.2));
            }
            body.set_insts(block, insts);
        }
        if !removed.is_empty() {
            body.retain_insts(|inst, _| !removed.contains(inst));
        }
        if !replacements.is_empty() {
            body.map_operands(|value| resolve(&replacements, value));
        }
    }
}

fn resolve(replacements: &SecondaryMap<Value, PackedOption<Value>>, mut value: Value) -> Value {
    while let Some(next) = replacements[value].expand() {
        value = next;
    }
    value
}

/// A place at which a [`Rewriter`] inserts. Like [`outlive_ir::Builder`], it panics on operands of
/// the wrong type.
pub(crate) struct Cursor<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    anchor: Inst,
    side: Side,
}

impl Cursor<'_, '_> {
    /// The body being edited.
    pub(crate) fn body(&self) -> &Body {
        self.rewriter.body
    }

    /// Inserts an instruction whose result types follow from its operands.
    pub(crate) fn inst(&mut self, op: Op, args: &[Value]) -> Inst {
        self.insert(op, args, None)
    }

    /// [`Cursor::inst`], for an instruction with one result.
    pub(crate) fn value(&mut self, op: Op, args: &[Value]) -> Value {
        let inst = self.insert(op, args, None);
        self.body().result(inst).expect("the instruction has a result")
    }

    /// Inserts an instruction that names its result type.
    pub(crate) fn typed(&mut self, op: Op, args: &[Value], result: Type) -> Value {
        let inst = self.insert(op, args, Some(result));
        self.body().result(inst).expect("the instruction has a result")
    }

    /// A value that owns its own count of `value`, in either form. A trivial value is its own copy.
    pub(crate) fn copy(&mut self, value: Value) -> Value {
        if self.is_trivial(value) {
            return value;
        }
        if self.body().has_ownership {
            return self.value(Op::CopyValue, &[value]);
        }
        self.inst(Op::Retain(Counted::Value), &[value]);
        value
    }

    /// Gives up a count of `value`, in either form. A trivial value needs nothing.
    pub(crate) fn destroy(&mut self, value: Value) {
        if !self.is_trivial(value) {
            let owned = self.body().has_ownership;
            self.inst(if owned { Op::DestroyValue } else { Op::Release(Counted::Value) }, &[value]);
        }
    }

    /// The nested member of `aggregate` at `path`. The aggregate must not be an owned value.
    pub(crate) fn extract(&mut self, aggregate: Value, path: &[u32]) -> Value {
        path.iter().fold(aggregate, |value, &index| self.value(Op::Extract(index), &[value]))
    }

    /// The nested member of `aggregate` at `path`, as `load [copy]`, `load [trivial]` or a lowered
    /// `load` would give it. The aggregate may have any ownership, and keeps it.
    pub(crate) fn read_member(&mut self, aggregate: Value, path: &[u32]) -> Value {
        if !self.body().has_ownership || self.is_trivial(aggregate) {
            return self.extract(aggregate, path);
        }
        if path.is_empty() {
            return self.copy(aggregate);
        }
        let borrowed = self.value(Op::BeginBorrow { lexical: false }, &[aggregate]);
        let member = self.extract(borrowed, path);
        let copy = self.copy(member);
        self.inst(Op::EndBorrow, &[borrowed]);
        copy
    }

    fn is_trivial(&self, value: Value) -> bool {
        self.rewriter.decls.types.is_trivial(self.body().ty(value))
    }

    fn insert(&mut self, op: Op, args: &[Value], declared: Option<Type>) -> Inst {
        let Rewriter { decls, body, inserted, .. } = self.rewriter;
        let operands: SmallVec<[Type; 8]> = args.iter().map(|&arg| body.ty(arg)).collect();
        let results = result_types(decls, &op, &operands, declared)
            .unwrap_or_else(|error| panic!("cannot build {op:?}: {error}"));
        let inst = body.create(op, args, &results);
        inserted.push((self.anchor, self.side, inst));
        inst
    }
}
