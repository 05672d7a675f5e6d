//! Hashes of what the printer would write, at a small part of its cost.
//!
//! Like the text, they depend on names and on the order of the code, and not on how a module
//! happens to number its types, functions, blocks and values.

use super::used_types;
use crate::{Body, Definition, Function, Module, Op, ResultConvention, Type, Value, ValueDef};
use rustc_hash::FxBuildHasher;
use std::hash::{BuildHasher, DefaultHasher, Hash, Hasher};

/// A hash of a module's defined functions, whatever their order.
#[doc(hidden)]
pub fn code_digest(module: &Module) -> u64 {
    let is_defined = |function: &&Function| {
        matches!(function.definition, Definition::Body(_) | Definition::Unsupported(_))
    };
    let defined = module.functions.values().map(|function| &**function).filter(is_defined);
    let digests = defined.map(|function| {
        let mut digest = Digest { module, hasher: DefaultHasher::new() };
        digest.function(function);
        digest.hasher.finish()
    });
    digests.fold(0, u64::wrapping_add)
}

/// A hash of all of a module's text.
#[doc(hidden)]
pub fn digest(module: &Module) -> u64 {
    let (types, mut digest) = (module.types(), Digest { module, hasher: DefaultHasher::new() });
    digest.add((module.stage, module.dialect));
    for ty in used_types(types, std::iter::once(module)) {
        types.lineage(ty).for_each(|ancestor| digest.ty(ancestor));
        for member in types.members(ty) {
            digest.add((&member.name, member.is_let, member.has_payload));
            digest.ty(member.ty);
        }
    }
    module.functions.values().for_each(|function| digest.function(function));
    digest.hasher.finish()
}

struct Digest<'m> {
    module: &'m Module,
    /// A weaker one would not do: equal digests are taken for equal code.
    hasher: DefaultHasher,
}

impl Digest<'_> {
    fn add(&mut self, item: impl Hash) {
        item.hash(&mut self.hasher);
    }

    fn ty(&mut self, ty: Type) {
        self.add(FxBuildHasher.hash_one((ty.is_address(), self.module.types().name(ty))));
    }

    fn function(&mut self, function: &Function) {
        let Function { name, signature, effects, definition, .. } = function;
        let owns_result = signature.result_convention == ResultConvention::Owned
            && !self.module.types().is_trivial(signature.result);
        self.add((name, effects, owns_result, signature.params.len()));
        signature.params.iter().for_each(|param| self.add(param.convention));
        signature.types().for_each(|ty| self.ty(ty));
        match definition {
            Definition::Body(body) => self.body(body),
            Definition::Unsupported(unsupported) => self.add(unsupported.digest),
            Definition::External | Definition::Runtime(_) => {}
        }
    }

    fn body(&mut self, body: &Body) {
        let (mut blocks, mut values) = (vec![0; body.block_slots()], vec![0; body.value_slots()]);
        let mut defined = 0u32;
        for (&block, number) in body.blocks().iter().zip(1u32..) {
            blocks[block.as_u32() as usize] = number;
            let results = body.insts(block).iter().flat_map(|&inst| body[inst].results());
            body.params(block).iter().copied().chain(results).for_each(|value| {
                defined += 1;
                values[value.as_u32() as usize] = defined;
            });
        }
        self.add(body.has_ownership);
        for &block in body.blocks() {
            self.add((body.params(block).len(), body.insts(block).len()));
            body.params(block).iter().for_each(|&param| self.param(body, param));
            for data in body.insts(block).iter().map(|&inst| &body[inst]) {
                self.op(&data.op, &blocks);
                self.add(data.args.len());
                for &arg in &data.args {
                    match body.def(arg) {
                        ValueDef::Undef => self.ty(body.ty(arg)),
                        _ => self.add(values[arg.as_u32() as usize]),
                    }
                }
                data.results().for_each(|result| self.ty(body.ty(result)));
            }
        }
    }

    fn param(&mut self, body: &Body, param: Value) {
        let ownership = body.has_ownership.then(|| body.declared_ownership(param));
        self.add((ownership, body.is_eager_move(param)));
        self.ty(body.ty(param));
    }

    /// `blocks` has the position of each block.
    fn op(&mut self, op: &Op, blocks: &[u32]) {
        let module = self.module;
        self.add(std::mem::discriminant(op));
        match op {
            Op::FunctionRef(id) => self.add(module.functions.get(*id).map(|callee| &callee.name)),
            Op::GlobalAddr(id) => {
                let global = module.decls.globals.get(*id);
                self.add(global.map(|global| (&global.name, global.is_let, global.is_private)));
            }
            Op::AllocRefWithTail(element) => self.ty(*element),
            Op::SwitchEnum(switch) => switch.cases().for_each(|(case, _)| self.add(case)),
            _ if op.successors().is_empty() => self.add(op),
            _ => {}
        }
        op.successors().iter().for_each(|target| self.add(blocks[target.as_u32() as usize]));
    }
}
