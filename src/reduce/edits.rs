//! The edits, and the order in which they are tried: those that remove most come first.

use super::erase::{Erasure, is_scope_end};
use super::retype::{self, TypeEdit};
use super::size::without_attributes;
use super::values::{self, Ends};
use super::{blocks, functions};
use outlive_ir::{Block, Body, Convention, Effects, FuncId, Inst, Module, Op, Type, Value};
use outlive_targets::Conventions;

/// Pairs of instructions are tried only in bodies of at most this many, as there are many pairs.
const PAIR_LIMIT: usize = 60;

#[derive(PartialEq)]
pub(super) enum Edit {
    /// Only drops the declarations that nothing references.
    Nothing,
    MakeEntry(FuncId),
    DropBody(FuncId),
    DropEffects(FuncId),
    DropParam(FuncId, usize),
    DropResult(FuncId),
    Inline(FuncId, Inst),
    /// Makes a value of the entry function an argument of it.
    Promote(Value, Convention),
    /// Always takes the successor with this index.
    Fold(FuncId, Inst, usize),
    DropBlocks(FuncId, Vec<Block>),
    /// Removes the `br` that ends each of these blocks.
    Join(FuncId, Vec<Block>),
    Erase(FuncId, Erasure),
    Replace(FuncId, Value, Value, Ends),
    MakeLiteral(FuncId, Value, i64),
    SetOp(FuncId, Inst, Op),
    Retype(TypeEdit),
}

impl Edit {
    pub fn apply(&self, module: &Module, entry: FuncId) -> Option<Module> {
        let mut module = module.clone();
        match *self {
            Edit::Nothing => {}
            Edit::MakeEntry(function) => functions::make_entry(&mut module, entry, function),
            Edit::DropBody(function) => functions::drop_body(&mut module, function),
            Edit::DropEffects(function) => module.function_mut(function).effects = Effects::Unknown,
            Edit::DropParam(function, index) => {
                functions::drop_param(&mut module, function, index)?
            }
            Edit::DropResult(function) => functions::drop_result(&mut module, function)?,
            Edit::Inline(function, call) => blocks::inline(&mut module, function, call)?,
            Edit::Promote(value, convention) => {
                values::promote(&mut module, entry, value, convention)?
            }
            Edit::Fold(function, inst, index) => blocks::fold(&mut module, function, inst, index)?,
            Edit::DropBlocks(function, ref dropped) => {
                blocks::drop_blocks(body_mut(&mut module, function)?, dropped);
            }
            Edit::Join(function, ref joined) => {
                let body = body_mut(&mut module, function)?;
                joined.iter().for_each(|&block| blocks::join(body, block));
            }
            Edit::Erase(function, ref erasure) => erasure.apply(&mut module, function)?,
            Edit::Replace(function, old, new, ends) => {
                values::replace(&mut module, function, old, new, ends)?
            }
            Edit::MakeLiteral(function, value, number) => {
                values::make_literal(&mut module, function, value, number)?;
            }
            Edit::SetOp(function, inst, ref op) => {
                body_mut(&mut module, function)?[inst].op = op.clone()
            }
            Edit::Retype(edit) => return retype::apply(&module, edit),
        }
        Some(module)
    }

    /// This edit of `old` as one that `phase` lists for `new`, which other edits made of `old`.
    pub fn carry(
        mut self,
        old: &Module,
        new: &Module,
        entry: FuncId,
        phase: Phase,
    ) -> Option<Edit> {
        // Instructions, values and blocks keep their numbers, whereas functions do not.
        if let Some(function) = self.function_mut() {
            *function = new.find(&old.functions[*function].name)?;
        }
        match self {
            Edit::Erase(function, erasure) if erasure.is_run() => {
                let left = erasure.within(&removable(new.functions[function].body()?))?;
                Some(Edit::Erase(function, left))
            }
            _ => phase(new, entry).contains(&self).then_some(self),
        }
    }

    fn function_mut(&mut self) -> Option<&mut FuncId> {
        match self {
            Edit::Nothing | Edit::Promote(..) | Edit::Retype(_) => None,
            Edit::MakeEntry(function)
            | Edit::DropBody(function)
            | Edit::DropEffects(function)
            | Edit::DropParam(function, _)
            | Edit::DropResult(function)
            | Edit::Inline(function, _)
            | Edit::Fold(function, ..)
            | Edit::DropBlocks(function, _)
            | Edit::Join(function, _)
            | Edit::Erase(function, _)
            | Edit::Replace(function, ..)
            | Edit::MakeLiteral(function, ..)
            | Edit::SetOp(function, ..) => Some(function),
        }
    }
}

pub(super) fn body_mut(module: &mut Module, function: FuncId) -> Option<&mut Body> {
    module.function_mut(function).body_mut()
}

/// Lists some of the edits for a module with this entry function.
pub(super) type Phase = fn(&Module, FuncId) -> Vec<Edit>;

pub(super) const PHASES: &[Phase] = &[
    whole_functions,
    branches,
    runs_of_instructions,
    joins,
    single_instructions,
    promotions,
    replacements,
    signatures,
    pairs,
    details,
    declarations,
];

fn whole_functions(module: &Module, entry: FuncId) -> Vec<Edit> {
    let mut edits = vec![Edit::Nothing];
    let reachable = module.reachable_from(entry);
    for (id, _) in module.bodies().filter(|&(id, _)| id != entry) {
        // Elsewhere the entry function and the external ones have conventions of their own.
        if Conventions::of(module).has_uniform_functions {
            edits.extend([Edit::MakeEntry(id), Edit::DropBody(id)]);
        } else if !reachable.contains(&id) {
            edits.push(Edit::DropBody(id));
        }
    }
    edits
}

fn branches(module: &Module, _: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.bodies() {
        let unreachable = blocks::unreachable(body);
        edits.extend(unreachable.iter().map(|&block| Edit::DropBlocks(id, vec![block])));
        edits.insert(0, Edit::DropBlocks(id, unreachable));
        for inst in body.blocks().iter().filter_map(|&block| body.terminator(block)) {
            if !matches!(body[inst].op, Op::Br(_)) {
                edits.extend(
                    (0..body[inst].op.successors().len()).map(|way| Edit::Fold(id, inst, way)),
                );
            }
        }
    }
    edits
}

fn joins(module: &Module, _: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.bodies() {
        edits.push(Edit::Join(id, body.blocks().iter().rev().copied().collect()));
        edits.extend(body.blocks().iter().map(|&block| Edit::Join(id, vec![block])));
    }
    edits
}

/// The instructions that can go without their scope going too, last first.
fn removable(body: &Body) -> Vec<Inst> {
    let stands_alone = |&inst: &Inst| {
        let op = &body[inst].op;
        !op.is_terminator() && (*op == Op::DebugValue || !is_scope_end(op))
    };
    body.all_insts().rev().filter(stands_alone).collect()
}

fn runs_of_instructions(module: &Module, _: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.bodies() {
        // Pure instructions go with their users, whereas removing one takes its users with it.
        let mut effects = removable(body);
        effects.retain(|&inst| !body[inst].op.is_pure() && body[inst].op != Op::DebugValue);
        let mut length = effects.len() / 2;
        while length >= 3 {
            edits.extend(effects.chunks(length).map(|run| Edit::Erase(id, Erasure::of(run))));
            length /= 2;
        }
    }
    edits
}

fn single_instructions(module: &Module, _: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.bodies() {
        edits.extend(removable(body).iter().map(|&inst| Edit::Erase(id, Erasure::of(&[inst]))));
        let phis = body.blocks()[1..].iter().flat_map(|&block| body.params(block));
        edits.extend(phis.map(|&phi| Edit::Erase(id, Erasure::of_value(phi))));
    }
    edits
}

fn promotions(module: &Module, entry: FuncId) -> Vec<Edit> {
    let Some(body) = module.functions[entry].body() else {
        return Vec::new();
    };
    let mut edits = Vec::new();
    for value in defined_values(body) {
        let conventions = values::conventions_for(module, body, value);
        edits.extend(conventions.iter().map(|&convention| Edit::Promote(value, convention)));
    }
    edits
}

/// Results and block arguments other than the function's, last first.
fn defined_values(body: &Body) -> Vec<Value> {
    let mut found = Vec::new();
    for &block in body.blocks() {
        found.extend(body.params(block).iter().filter(|_| block != body.entry()));
        found.extend(body.insts(block).iter().flat_map(|&inst| body[inst].results()));
    }
    found.retain(|&value| body.ty(value) != Type::UNIT);
    found.reverse();
    found
}

fn replacements(module: &Module, _: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.bodies() {
        let substitutes = values::Substitutes::new(module, body);
        for value in
            defined_values(body).into_iter().chain(body.params(body.entry()).iter().copied())
        {
            for other in substitutes.of(value) {
                edits.push(Edit::Replace(id, value, other, Ends::DropOld));
                if body.has_ownership && !module.types().is_trivial(body.ty(value)) {
                    edits.extend(
                        [Ends::DropNew, Ends::Keep]
                            .map(|ends| Edit::Replace(id, value, other, ends)),
                    );
                }
            }
            if module.types().int_bits(body.ty(value)).is_some() {
                edits.extend([0, 1, 2].map(|number| Edit::MakeLiteral(id, value, number)));
            }
        }
    }
    edits
}

fn signatures(module: &Module, entry: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, function) in module.functions.iter() {
        if function.body().is_some()
            || (Conventions::of(module).has_uniform_functions && function.runtime().is_none())
        {
            edits.push(Edit::DropResult(id));
            edits.extend(
                (0..function.signature.params.len()).rev().map(|index| Edit::DropParam(id, index)),
            );
        }
        if let Some(body) = function.body() {
            let inlinable = |&call: &Inst| {
                body.callee(call).is_some_and(|callee| callee != id && callee != entry)
            };
            edits.extend(body.all_insts().filter(inlinable).map(|call| Edit::Inline(id, call)));
        }
    }
    edits
}

/// Operations that cancel, such as a retain and a release or an initialization and a destroy, can
/// only go together.
fn pairs(module: &Module, _: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, body) in module.bodies().filter(|(_, body)| body.instruction_count() <= PAIR_LIMIT) {
        let acts = |&inst: &Inst| !body[inst].op.is_pure() && !body[inst].op.is_terminator();
        let insts: Vec<Inst> = body.all_insts().filter(acts).collect();
        let subjects = |inst: Inst| {
            let skip = usize::from(body[inst].op == Op::Apply);
            let touched = body[inst].args[skip..].iter().copied().chain(body[inst].results());
            touched.map(|value| values::origin(module, body, value)).collect::<Vec<_>>()
        };
        for (index, &first) in insts.iter().enumerate() {
            edits.push(Edit::Erase(id, Erasure::exactly(&[first])));
            let ours = subjects(first);
            let related = |&other: &Inst| subjects(other).iter().any(|value| ours.contains(value));
            let later: Vec<Inst> = insts[index + 1..].iter().copied().filter(related).collect();
            for (position, &second) in later.iter().enumerate() {
                edits.push(Edit::Erase(id, Erasure::exactly(&[first, second])));
                // One operation is often undone once on each of two paths.
                let twins = later[position + 1..].iter().filter(|&&third| {
                    body[third].op == body[second].op
                        && body.block_of(third) != body.block_of(second)
                });
                edits.extend(
                    twins.map(|&third| Edit::Erase(id, Erasure::exactly(&[first, second, third]))),
                );
            }
        }
    }
    edits
}

fn details(module: &Module, _: FuncId) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (id, function) in module.functions.iter() {
        if Conventions::of(module).has_uniform_functions {
            edits.push(Edit::DropEffects(id));
        }
        let Some(body) = function.body() else { continue };
        let simpler = |inst| Some(Edit::SetOp(id, inst, without_attributes(&body[inst].op)?));
        edits.extend(body.all_insts().filter_map(simpler));
    }
    edits
}

fn declarations(module: &Module, _: FuncId) -> Vec<Edit> {
    retype::edits(module).into_iter().map(Edit::Retype).collect()
}
