//! `predictable-memory`: promotes loads element by element, and removes dead allocations.
//!
//! A load is promoted if on every path each of its elements was last written by a `store`. Those
//! values reach it in [`shadows`]. An allocation is dead if that holds for all its reads and
//! releases: the shadows then own the values, and end them where the memory would have.

mod plan;
mod shadows;

use crate::analysis::barriers::DynamicAccesses;
use crate::analysis::memory_uses::{Flow, Memory, MemoryUses};
use crate::util::{Cursor, Rewriter, Subject, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{Contract, Module, Op, StoreKind, Type, TypeKind, Types, Uses, Value};
use plan::{Access, Action, Plan};
use shadows::Shadows;
use smallvec::SmallVec;
use std::cell::LazyCell;

pub(super) struct PredictableMemory;

impl Pass for PredictableMemory {
    fn name(&self) -> &str {
        "predictable-memory"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(for_each_body(module, promote))
    }
}

fn promote(subject: &mut Subject) {
    let (module, body) = (subject.module, subject.original);
    let allocates = |inst| matches!(body[inst].op, Op::AllocStack { .. } | Op::AllocBox);
    if !body.has_ownership || !body.all_insts().any(allocates) {
        return;
    }
    let (cfg, uses) = (body.cfg(), Uses::new(body));
    let mut flow = Flow::new(body, cfg);
    let reachable = cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block)).copied();
    let plans = reachable.filter(|&inst| allocates(inst)).filter_map(|inst| {
        let memory = Memory::new(&module.decls, body, inst)?;
        let found = MemoryUses::new(module, body, &uses, &memory);
        Plan::new(module.types(), body, &uses, &mut flow, memory, found)
    });
    let accesses = DynamicAccesses::new(body, cfg);
    let spans_blocks =
        LazyCell::new(|| cfg.reverse_postorder().iter().any(|&it| accesses.is_open_on_entry(it)));
    let may_release_in_access = |plan: &Plan| {
        let mut sites = plan.new_releases(module.types(), body, &uses);
        plan.holds_references(module.types())
            && (sites.any(|inst| accesses.is_open_before(inst)) || !plan.is_dead && *spans_blocks)
    };
    let plans: Vec<Plan> = plans.filter(|plan| !may_release_in_access(plan)).collect();
    if plans.is_empty() {
        return;
    }
    let mut rewriter = subject.rewrite();
    let mut shadows = Shadows::new(body, cfg);
    for plan in &plans {
        let parts = shadows.thread(&mut rewriter, plan);
        for (access, parts) in plan.accesses.iter().zip(parts) {
            match access.action {
                Action::Read { .. } => replace_read(&mut rewriter, &uses, plan, access, &parts),
                Action::Store if plan.is_dead => remove_store(&mut rewriter, access),
                Action::Store | Action::Release => {}
            }
        }
        plan.dead_instructions.iter().for_each(|&inst| rewriter.remove(inst));
    }
    rewriter.finish();
}

/// The shadows own copies of a tuple's elements, and any other value itself.
fn remove_store(rewriter: &mut Rewriter, access: &Access) {
    let value = rewriter.body[access.inst].args[0];
    if *rewriter.decls.types.kind(rewriter.body.ty(value)) == TypeKind::Tuple {
        rewriter.before(access.inst).destroy(value);
    }
}

/// Replaces a read by the owned `parts` of what it would find.
fn replace_read(
    rewriter: &mut Rewriter,
    uses: &Uses,
    plan: &Plan,
    access: &Access,
    parts: &[Value],
) {
    let Action::Read { takes, ref member } = access.action else {
        return;
    };
    let (types, data) = (&rewriter.decls.types, rewriter.body[access.inst].clone());
    let (source, mut cursor) = (data.args[0], rewriter.before(access.inst));
    let ty = cursor.body().ty(source).object();
    let value = match member {
        Some(_) => parts[0],
        None => assemble(types, &mut cursor, ty, &mut parts.iter().copied()),
    };
    if takes && !plan.is_dead && !types.is_trivial(ty) {
        cursor.inst(Op::DestroyAddr, &[source]);
    }
    match (&data.op, data.results().next()) {
        (Op::LoadBorrow, Some(result)) => {
            let borrow = cursor.value(Op::BeginBorrow { lexical: false }, &[value]);
            rewriter.replace(result, borrow);
            for user in uses.of(result) {
                if rewriter.body[user.inst].op == Op::EndBorrow {
                    rewriter.after(user.inst).destroy(value);
                }
            }
        }
        (_, Some(result)) => rewriter.replace(result, value),
        (copy, None) => {
            let kind = match copy {
                _ if types.is_trivial(ty) => StoreKind::Trivial,
                Op::CopyAddr { init: true, .. } => StoreKind::Init,
                _ => StoreKind::Assign,
            };
            cursor.inst(Op::Store(kind), &[value, data.args[1]]);
        }
    }
    rewriter.remove(access.inst);
}

/// Builds a `ty` from its flattened elements.
fn assemble(
    types: &Types,
    cursor: &mut Cursor,
    ty: Type,
    elements: &mut impl Iterator<Item = Value>,
) -> Value {
    if *types.kind(ty) != TypeKind::Tuple {
        return elements.next().expect("a value for each element");
    }
    let members =
        types.members(ty).iter().map(|member| assemble(types, cursor, member.ty, elements));
    let members: SmallVec<[Value; 4]> = members.collect();
    cursor.typed(Op::Aggregate, &members, ty)
}
