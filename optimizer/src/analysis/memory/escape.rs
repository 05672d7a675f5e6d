//! Which storage code outside the function can reach.
//!
//! Values and stack slots between which a reference may flow are merged into one class, in a
//! single sweep and regardless of order. One class stands for everything outside. An object whose
//! class stays apart from it is referenced only by the members of its own class.

use super::{bugs, calls};
use crate::analysis::access_path::{AccessPaths, Base};
use crate::util::BitSet;
use outlive_ir::{Body, Cfg, Inst, Module, Op, Types, Value};

/// A set of values and stack slots that may hold the same reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Class(u32);

const OUTSIDE: Class = Class(0);

/// Who can reach a piece of storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exposure {
    /// Only an instruction that is given its address.
    Private,
    /// Also an instruction that is given a member of this class.
    Local(Class),
    /// Also any callee or deinit.
    Escaped,
}

pub(super) struct Escapes {
    /// A union-find forest over [`OUTSIDE`] and the values. A parent's number is the lower one.
    parents: Vec<u32>,
    /// Stack slots and arguments whose address went where it is not followed.
    leaked: BitSet,
}

impl Escapes {
    pub(super) fn new(module: &Module, body: &Body, cfg: &Cfg, paths: &AccessPaths) -> Escapes {
        let escapes = Escapes {
            parents: (0..=body.value_slots() as u32).collect(),
            leaked: BitSet::empty(body.value_slots()),
        };
        let mut sweep = Sweep { module, types: module.types(), body, paths, escapes };
        body.params(body.entry()).iter().for_each(|&argument| sweep.escape(argument));
        for &block in cfg.reverse_postorder() {
            body.insts(block).iter().for_each(|&inst| sweep.visit(inst));
        }
        let mut escapes = sweep.escapes;
        for node in 0..escapes.parents.len() {
            escapes.parents[node] = escapes.parents[escapes.parents[node] as usize];
        }
        escapes
    }

    /// The class of a reference, or of the content of a stack slot.
    pub(super) fn class(&self, value: Value) -> Class {
        Class(self.parents[node(value) as usize])
    }

    pub(super) fn exposure_of_object(&self, object: Value) -> Exposure {
        match self.class(object) {
            OUTSIDE => Exposure::Escaped,
            class => Exposure::Local(class),
        }
    }

    pub(super) fn is_leaked(&self, address: Value) -> bool {
        self.leaked.contains(address.as_u32() as usize)
    }

    fn find(&mut self, mut node: u32) -> u32 {
        while self.parents[node as usize] != node {
            let grandparent = self.parents[self.parents[node as usize] as usize];
            self.parents[node as usize] = grandparent;
            node = grandparent;
        }
        node
    }

    fn merge(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}

fn node(value: Value) -> u32 {
    value.as_u32() + 1
}

struct Sweep<'a> {
    module: &'a Module,
    types: &'a Types,
    body: &'a Body,
    paths: &'a AccessPaths,
    escapes: Escapes,
}

impl Sweep<'_> {
    fn visit(&mut self, inst: Inst) {
        let body = self.body;
        let data = &body[inst];
        let args = &data.args[..];
        let outputs = || {
            let params = data.op.successors().iter().flat_map(|&next| body.params(next));
            data.results().chain(params.copied())
        };
        match data.op {
            Op::IntegerLiteral(_) | Op::FunctionRef(_) | Op::Int(_) | Op::GlobalAddr(_) => {}
            Op::AllocStack { .. } | Op::AllocRef | Op::AllocBox => {}
            Op::DeallocStack | Op::DeallocRef | Op::DeallocPartialRef | Op::DeallocBox => {}
            Op::DestroyValue | Op::DestroyAddr | Op::Retain(_) | Op::Release(_) => {}
            Op::EndBorrow | Op::EndLifetime | Op::ExtendLifetime | Op::FixLifetime => {}
            Op::BeginAccess { .. } | Op::EndAccess | Op::DebugValue | Op::SelectEnum(_) => {}
            Op::RefElementAddr { .. } | Op::ProjectBox | Op::ElementAddr(_) => {}
            // Nothing in the function runs after it.
            Op::Return | Op::Throw => {}
            Op::IndexAddr if data.results().all(|result| !self.is_unknown(result)) => {}

            Op::CopyValue | Op::MoveValue { .. } | Op::BeginBorrow { .. } => self.forward(inst),
            Op::Aggregate | Op::Extract(_) | Op::Destructure => self.forward(inst),
            Op::Enum(_) | Op::EnumData(_) | Op::RefCast | Op::Upcast => self.forward(inst),
            Op::CheckedCast | Op::MarkUninitialized(_) | Op::Load(_) | Op::LoadBorrow => {
                self.forward(inst)
            }
            Op::Store(_) if bugs::STORE_IS_NO_ESCAPE.is_active() => {}
            Op::Store(_) | Op::StoreBorrow | Op::Assign | Op::CopyAddr { .. } => {
                self.flow(args[0], args[1]);
            }
            Op::LoadWeak { .. } => data.results().for_each(|result| self.escape(result)),
            Op::StoreWeak { .. } => self.escape(args[0]),

            Op::Br(target) => {
                for (&arg, &param) in args.iter().zip(body.params(target)) {
                    self.leak(arg);
                    self.flow(arg, param);
                }
            }
            Op::SwitchEnum(_) | Op::CheckedCastBr(_) => {
                outputs().for_each(|payload| self.flow(args[0], payload));
            }
            Op::Apply | Op::TryApply(_) => {
                self.escape(args[0]);
                for argument in calls::arguments(self.module, body, inst) {
                    if argument.escapes() {
                        self.escape(argument.value);
                    }
                }
                outputs().for_each(|result| self.escape(result));
            }
            _ => {
                for value in args.iter().copied().chain(outputs()) {
                    self.leak(value);
                    self.escape(value);
                }
            }
        }
    }

    fn forward(&mut self, inst: Inst) {
        let data = &self.body[inst];
        for result in data.results() {
            data.args.iter().for_each(|&arg| self.flow(arg, result));
        }
    }

    /// References pass between two values, or the memory at them.
    fn flow(&mut self, from: Value, to: Value) {
        if let (Some(from), Some(to)) = (self.holder(from), self.holder(to)) {
            self.escapes.merge(from, to);
        }
    }

    /// References pass between the outside and a value, or the memory at it.
    fn escape(&mut self, value: Value) {
        if let Some(holder) = self.holder(value) {
            self.escapes.merge(holder, OUTSIDE.0);
        }
    }

    /// If `value` is an address, anyone may have it from here on.
    fn leak(&mut self, value: Value) {
        match self.paths.of(value).map(|path| path.base) {
            Some(Base::Stack(storage) | Base::Argument(storage)) => {
                self.escapes.leaked.insert(storage.as_u32() as usize);
                self.escapes.merge(node(storage), OUTSIDE.0);
            }
            Some(Base::Member { object, .. }) => self.escape(object),
            _ => {}
        }
    }

    /// The node for the references in a value, or in the memory at it, if it can hold any.
    fn holder(&self, value: Value) -> Option<u32> {
        if self.types.is_trivial(self.body.ty(value).object()) {
            return None;
        }
        Some(match self.paths.of(value).map(|path| path.base) {
            None => node(value),
            Some(Base::Stack(slot)) => node(slot),
            Some(_) => OUTSIDE.0,
        })
    }

    fn is_unknown(&self, address: Value) -> bool {
        self.paths.of(address).is_none_or(|path| path.base == Base::Unknown(address))
    }
}
