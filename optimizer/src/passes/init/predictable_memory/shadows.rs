//! Carrying each element's stored value to the accesses that need it.
//!
//! An element's *shadow* is an owned SSA value equal to its content. It lives from a store to the
//! last accesses that need it, which is within the time that the memory holds that content.

use super::plan::{Access, Action, Plan};
use crate::util::{Cursor, Rewriter, Ssa};
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Cfg, Op, Ownership, SparseCfg, Value};
use smallvec::SmallVec;

/// The owned values that one read finds, element by element.
pub(super) type Parts = SmallVec<[Value; 2]>;

#[derive(Clone, Copy, Default)]
struct Liveness {
    /// The shadow that the other fields belong to.
    shadow: u32,
    has_store: bool,
    live_in: bool,
    live_out: bool,
    /// The shadow that the block's last store makes.
    stored: Option<Value>,
}

pub(super) struct Shadows<'a> {
    original: &'a Body,
    cfg: &'a Cfg,
    graph: SparseCfg<'a>,
    ssa: Ssa<'a>,
    blocks: SecondaryMap<Block, Liveness>,
    shadow: u32,
    /// The blocks that the current shadow is live out of.
    exits: Vec<Block>,
}

impl<'a> Shadows<'a> {
    pub(super) fn new(original: &'a Body, cfg: &'a Cfg) -> Shadows<'a> {
        let (ssa, blocks) = (Ssa::new(original, cfg), SecondaryMap::new());
        Shadows {
            original,
            cfg,
            graph: SparseCfg::new(cfg),
            ssa,
            blocks,
            shadow: 0,
            exits: Vec::new(),
        }
    }

    /// Makes the shadows of all elements, and gives each access's parts.
    pub(super) fn thread(&mut self, rewriter: &mut Rewriter, plan: &Plan) -> Vec<Parts> {
        let mut parts = vec![Parts::new(); plan.accesses.len()];
        let types = &rewriter.decls.types;
        let mut touched: Vec<(usize, usize)> = Vec::new();
        for (index, access) in plan.accesses.iter().enumerate() {
            let releases = matches!(access.action, Action::Release);
            let matters = |&element: &usize| {
                !(releases && types.is_trivial(plan.memory.elements[element].ty))
            };
            touched.extend(access.elements.clone().filter(matters).map(|element| (element, index)));
        }
        touched.sort_unstable();
        for touched in touched.chunk_by(|a, b| a.0 == b.0) {
            let accesses: SmallVec<[usize; 16]> = touched.iter().map(|pair| pair.1).collect();
            self.thread_element(rewriter, plan, touched[0].0, &accesses, &mut parts);
        }
        parts
    }

    fn thread_element(
        &mut self,
        rewriter: &mut Rewriter,
        plan: &Plan,
        element: usize,
        accesses: &[usize],
        parts: &mut [Parts],
    ) {
        let element = &plan.memory.elements[element];
        let owns = !rewriter.decls.types.is_trivial(element.ty);
        let blocks = accesses.iter().map(|&index| plan.accesses[index].block);
        self.graph.focus_on(blocks.clone());
        self.ssa.start(element.ty, if owns { Ownership::Owned } else { Ownership::None }, blocks);
        self.find_liveness(accesses.iter().map(|&index| &plan.accesses[index]));

        // For each access: whether the shadow is live after it, and the one that its block has made.
        let mut shadows: SmallVec<[(bool, Option<Value>); 16]> = SmallVec::new();
        for (position, &index) in accesses.iter().enumerate() {
            let Access { inst, block, ref action, depth, .. } = plan.accesses[index];
            let next = accesses.get(position + 1).map(|&next| &plan.accesses[next]);
            let is_live = match next.filter(|next| next.block == block) {
                Some(next) => !matches!(next.action, Action::Store),
                None => self.block(block).live_out,
            };
            if matches!(action, Action::Store) && (is_live || (plan.is_dead && owns)) {
                let (value, path) = (self.original[inst].args[0], &element.path[depth..]);
                let mut cursor = rewriter.before(inst);
                let takes_over = plan.is_dead && owns && path.is_empty();
                let mut shadow = if takes_over { value } else { cursor.read_member(value, path) };
                if takes_over || (plan.is_dead && owns && plan.is_lexical) {
                    shadow = cursor.value(Op::MoveValue { lexical: plan.is_lexical }, &[shadow]);
                }
                self.block(block).stored = Some(shadow);
                self.ssa.define(block, shadow);
                if !is_live {
                    self.abandon(cursor, plan, block, shadow);
                }
            }
            shadows.push((is_live, self.block(block).stored));
        }

        for (&index, (is_live, stored)) in accesses.iter().zip(shadows) {
            let Access { inst, block, ref action, .. } = plan.accesses[index];
            if matches!(action, Action::Store) {
                continue;
            }
            let shadow = stored.unwrap_or_else(|| self.ssa.value_on_entry(rewriter.body, block));
            let mut cursor = rewriter.before(inst);
            match action {
                Action::Read { takes, member: None } if !is_live && (*takes || !plan.is_dead) => {
                    parts[index].push(shadow);
                }
                Action::Read { member, .. } => {
                    parts[index].push(cursor.read_member(shadow, member.as_deref().unwrap_or(&[])));
                    if !is_live && owns {
                        self.abandon(cursor, plan, block, shadow);
                    }
                }
                _ => cursor.destroy(shadow),
            }
        }
        if owns {
            self.abandon_on_edges(rewriter, plan);
        }
    }

    /// Ends the shadow on each edge to a block that does not need it.
    fn abandon_on_edges(&mut self, rewriter: &mut Rewriter, plan: &Plan) {
        while let Some(block) = self.exits.pop() {
            for &next in self.graph.successors(block) {
                if !self.block(next).live_in {
                    let stored = self.block(block).stored;
                    let shadow =
                        stored.unwrap_or_else(|| self.ssa.value_on_entry(rewriter.body, block));
                    self.abandon(rewriter.at_top(next), plan, next, shadow);
                }
            }
        }
    }

    /// Ends a shadow that no access needs any more.
    fn abandon(&self, mut cursor: Cursor, plan: &Plan, block: Block, shadow: Value) {
        if !plan.is_dead {
            cursor.destroy(shadow);
        } else if !self.cfg.is_dead_end(block) {
            // The memory never released this value, so neither does its shadow.
            cursor.inst(Op::EndLifetime, &[shadow]);
        }
    }

    fn find_liveness<'s>(&mut self, accesses: impl Iterator<Item = &'s Access>) {
        self.shadow += 1;
        self.exits.clear();
        let mut work: SmallVec<[Block; 16]> = SmallVec::new();
        for access in accesses {
            let block = self.block(access.block);
            if matches!(access.action, Action::Store) {
                block.has_store = true;
            } else if !block.has_store && !std::mem::replace(&mut block.live_in, true) {
                work.push(access.block);
            }
        }
        let cfg = self.cfg;
        while let Some(next) = work.pop() {
            for &from in
                self.graph.predecessors(next).iter().filter(|&&from| cfg.is_reachable(from))
            {
                let block = self.block(from);
                if !block.has_store && !std::mem::replace(&mut block.live_in, true) {
                    work.push(from);
                }
                if !std::mem::replace(&mut block.live_out, true) {
                    self.exits.push(from);
                }
            }
        }
    }

    fn block(&mut self, block: Block) -> &mut Liveness {
        let liveness = &mut self.blocks[block];
        if liveness.shadow != self.shadow {
            *liveness = Liveness { shadow: self.shadow, ..Liveness::default() };
        }
        liveness
    }
}
