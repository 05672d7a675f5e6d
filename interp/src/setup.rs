//! What the runs of one comparison have in common.
//!
//! The outside world is described in the terms of the original module alone. The optimized module
//! may have declarations of its own, and is tied to the original by name.

use outlive_ir::{
    Body, Dialect, FuncId, Global, GlobalId, Module, Op, Type, Types, UninitializedKind, Value,
};
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Setup<'a> {
    pub original: &'a Module,
    pub entry: FuncId,
    /// The original's globals that either version mentions and the outside world can see.
    pub globals: Vec<GlobalId>,
    /// Literals that the program compares with, which make promising inputs.
    pub constants: Vec<u64>,
    /// Fields, as class and offset, that the program declares immutable while it borrows them.
    frozen: Vec<(Type, u32)>,
    /// The argument that is the `self` of an initializer, and so arrives uninitialized.
    pub fresh_self: Option<usize>,
}

impl<'a> Setup<'a> {
    pub fn new(original: &'a Module, entry: FuncId) -> Setup<'a> {
        let fresh_self = original.functions[entry].body().and_then(|body| {
            (original.stage == outlive_ir::Stage::Raw).then(|| uninitialized_self(body))?
        });
        let (globals, constants, frozen) = (Vec::new(), Vec::new(), Vec::new());
        let mut setup = Setup { original, entry, globals, constants, frozen, fresh_self };
        for id in original.reachable_from(entry) {
            if let Some(body) = original.functions[id].body() {
                setup.survey(body);
            }
        }
        setup
    }

    /// Adds the globals that only the optimized version mentions.
    pub fn include_globals_of(&mut self, optimized: &Module, entry: FuncId) {
        let functions = optimized.reachable_from(entry);
        for body in functions.iter().filter_map(|&id| optimized.functions[id].body()) {
            for inst in body.all_insts() {
                if let Op::GlobalAddr(id) = body[inst].op
                    && let Some(id) = self.original_global(optimized, id)
                {
                    self.add_global(id);
                }
            }
        }
    }

    #[inline]
    pub fn types(&self) -> &'a Types {
        self.original.types()
    }

    #[inline]
    pub fn dialect(&self) -> Dialect {
        self.original.dialect
    }

    /// The declaration of the global at `index` of [`Setup::globals`].
    #[inline]
    pub fn global(&self, index: usize) -> &'a Global {
        &self.original.decls.globals[self.globals[index]]
    }

    /// Under ARC's conventions a weak slot has the type of a strong one, and is told by its name.
    pub fn is_weak_slot(&self, global: &Global) -> bool {
        self.dialect() == Dialect::Objc && global.name.starts_with('w')
    }

    pub fn is_frozen(&self, class: Type, offset: u32) -> bool {
        self.frozen.iter().any(|&(owner, frozen)| {
            frozen == offset && self.types().lineage(class).any(|ancestor| ancestor == owner)
        })
    }

    /// The original's counterpart of a type of `module`.
    #[inline]
    pub fn original_type(&self, module: &Module, ty: Type) -> Option<Type> {
        if Arc::ptr_eq(&module.decls, &self.original.decls) {
            return Some(ty);
        }
        let (theirs, ours) = (module.types(), self.types());
        let same_layout = |&found: &Type| {
            (ours.size(found), ours.instance_size(found))
                == (theirs.size(ty.object()), theirs.instance_size(ty))
        };
        ours.find(theirs.name(ty)).filter(same_layout)
    }

    pub fn original_global(&self, module: &Module, id: GlobalId) -> Option<GlobalId> {
        if Arc::ptr_eq(&module.decls, &self.original.decls) {
            return Some(id);
        }
        let name = &module.decls.globals[id].name;
        let mut globals = self.original.decls.globals.iter();
        globals.find(|(_, global)| global.name == *name).map(|(id, _)| id)
    }

    #[inline]
    pub fn original_function(&self, module: &Module, id: FuncId) -> Option<FuncId> {
        let function = &module.functions[id];
        match self.original.functions.get(id) {
            Some(same) if Arc::ptr_eq(same, function) || same.name == function.name => Some(id),
            _ => self.original.find(&function.name),
        }
    }

    fn add_global(&mut self, id: GlobalId) {
        let hidden =
            self.dialect() == Dialect::Shader && self.original.decls.globals[id].is_private;
        if !hidden && !self.globals.contains(&id) {
            self.globals.push(id);
        }
    }

    fn survey(&mut self, body: &Body) {
        for inst in body.all_insts() {
            let data = &body[inst];
            match data.op {
                Op::GlobalAddr(id) => self.add_global(id),
                Op::RefElementAddr { field, immutable: true } => {
                    let class = body.ty(data.args[0]);
                    self.frozen.push((class, self.types().members(class)[field as usize].offset));
                }
                Op::Int(op) if !op.is_comparison() => {}
                Op::Int(_) | Op::SwitchValue(_) => {
                    self.constants.extend(data.args.iter().filter_map(|&arg| literal(body, arg)));
                }
                _ => {}
            }
        }
    }
}

fn literal(body: &Body, value: Value) -> Option<u64> {
    match body[body.def_inst(value)?].op {
        Op::IntegerLiteral(bits) => Some(bits as u64),
        _ => None,
    }
}

/// The argument that the entry block marks as an initializer's `self`, directly or by storing it
/// in marked memory.
fn uninitialized_self(body: &Body) -> Option<usize> {
    let marks_self =
        |op: &Op| matches!(op, Op::MarkUninitialized(kind) if *kind != UninitializedKind::Var);
    let is_self_storage = |mut address: Value| {
        while let Some(def) = body.def_inst(address).map(|inst| &body[inst]) {
            match def.op {
                Op::ProjectBox | Op::BeginBorrow { .. } => address = def.args[0],
                _ => return marks_self(&def.op),
            }
        }
        false
    };
    body.insts(body.entry()).iter().find_map(|&inst| {
        let data = &body[inst];
        let stores_self = matches!(data.op, Op::Store(_)) && is_self_storage(data.args[1]);
        (marks_self(&data.op) || stores_self)
            .then(|| body.params(body.entry()).iter().position(|&param| param == data.args[0]))?
    })
}
