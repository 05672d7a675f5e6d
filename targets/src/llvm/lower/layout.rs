//! Which blocks become LLVM blocks.
//!
//! Our conditional branches carry no arguments, objects have no `select`, and a function has one
//! `return`. So empty blocks stand for what LLVM writes directly, and are folded away here: an
//! empty arm is a plain edge, two empty arms to one join are a `select`, and an empty exit
//! is a `ret` in each predecessor.

use super::filled;
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Cfg, Inst, Op, Type, Value};
use smallvec::SmallVec;

/// Empty blocks may form a cycle, so a search for the `return` behind them gives up here.
const MAX_EMPTY_CHAIN: usize = 32;

/// How a block's terminator is written.
#[derive(Clone, Default)]
pub(super) enum Exit {
    /// The block is unreachable, or folded into an edge.
    #[default]
    Omitted,
    /// As it stands, with these destinations.
    Edges(SmallVec<[Block; 2]>),
    /// As selects between the arguments of two branches, after which `join` follows in place.
    Select { branches: [Inst; 2], join: Block },
    /// As a `ret` of this value.
    Return(Value),
}

pub(super) struct Layout {
    pub exits: SecondaryMap<Block, Exit>,
    /// The blocks that begin an LLVM block.
    pub heads: Vec<Block>,
    /// For each head with arguments, the heads that lead to it, in order, and the branches that
    /// pass them.
    pub incoming: SecondaryMap<Block, SmallVec<[(Block, Inst); 2]>>,
}

/// Whether an instruction needs no LLVM instruction, being a constant or another name for a value.
#[inline]
pub(super) fn is_silent(body: &Body, inst: Inst) -> bool {
    match body[inst].op {
        Op::IntegerLiteral(_) | Op::FunctionRef(_) | Op::GlobalAddr(_) | Op::Enum(_) => true,
        Op::EnumData(_) | Op::RefCast | Op::Upcast | Op::RefToRawPointer => true,
        Op::DeallocStack | Op::DebugValue => true,
        Op::Aggregate => body.result(inst).is_some_and(|result| body.ty(result) == Type::UNIT),
        _ => false,
    }
}

impl Layout {
    pub(super) fn new(body: &Body, cfg: &Cfg) -> Layout {
        let (graph, blocks) = (Graph { body, cfg }, body.block_slots());
        let mut layout = Layout {
            exits: filled(blocks),
            heads: Vec::with_capacity(blocks),
            incoming: filled(blocks),
        };
        // The head of the LLVM block that holds each block; none for those that are omitted.
        let mut homes: SecondaryMap<Block, Option<Block>> = filled(blocks);
        homes[body.entry()] = Some(body.entry());
        for &block in cfg.reverse_postorder() {
            let (Some(home), Some(last)) = (homes[block], body.terminator(block)) else {
                continue;
            };
            layout.exits[block] = if let Some((branches, join)) = graph.select(block) {
                homes[join] = Some(home);
                Exit::Select { branches, join }
            } else if let Some(result) = graph.returned(last) {
                Exit::Return(result)
            } else {
                let mut targets = SmallVec::new();
                for &successor in body.successors(block) {
                    let (target, branch) = match graph.follow(successor) {
                        // A phi cannot tell two edges from one block apart.
                        (target, Some(branch)) if graph.is_free(block, &targets, target) => {
                            (target, branch)
                        }
                        _ => (successor, last),
                    };
                    targets.push(target);
                    homes[target] = Some(target);
                    if matches!(body[branch].op, Op::Br(_)) && !body[branch].args.is_empty() {
                        layout.incoming[target].push((home, branch));
                    }
                }
                Exit::Edges(targets)
            };
        }
        layout.heads.extend(body.blocks().iter().filter(|&&block| homes[block] == Some(block)));
        let mut positions: SecondaryMap<Block, usize> = filled(blocks);
        layout.heads.iter().enumerate().for_each(|(position, &head)| positions[head] = position);
        for edges in layout.incoming.values_mut() {
            edges.sort_by_key(|&(from, _)| positions[from]);
        }
        layout
    }
}

struct Graph<'a> {
    body: &'a Body,
    cfg: &'a Cfg,
}

impl Graph<'_> {
    /// The terminator of a block that holds nothing else to write.
    fn sole_terminator(&self, block: Block) -> Option<Inst> {
        let (&last, others) = self.body.insts(block).split_last()?;
        others.iter().all(|&inst| is_silent(self.body, inst)).then_some(last)
    }

    /// Whether a block's arguments come from branches, rather than being an optional's payload.
    fn has_phis(&self, block: Block) -> bool {
        let branches = |&from: &Block| {
            self.body.terminator(from).is_some_and(|last| matches!(self.body[last].op, Op::Br(_)))
        };
        !self.body.params(block).is_empty() && self.cfg.predecessors(block).iter().any(branches)
    }

    /// Where an edge leads once empty blocks are skipped, and the last branch on the way.
    fn follow(&self, mut block: Block) -> (Block, Option<Inst>) {
        let mut branch = None;
        while self.cfg.predecessors(block).len() == 1
            && !self.has_phis(block)
            && let Some(last) = self.sole_terminator(block)
            && let Op::Br(next) = self.body[last].op
            && self.returned(last).is_none()
        {
            (block, branch) = (next, Some(last));
        }
        (block, branch)
    }

    fn is_free(&self, block: Block, taken: &[Block], target: Block) -> bool {
        !taken.contains(&target) && !self.body.successors(block).contains(&target)
    }

    fn select(&self, block: Block) -> Option<([Inst; 2], Block)> {
        let body = self.body;
        let is_two_way =
            matches!(body[body.terminator(block)?].op, Op::CondBr(_) | Op::SwitchEnum(_));
        let (&[first, second], true) = (body.successors(block), is_two_way) else {
            return None;
        };
        let [first, second] = [first, second].map(|arm| {
            let last =
                self.sole_terminator(arm).filter(|_| self.cfg.predecessors(arm).len() == 1)?;
            let Op::Br(join) = body[last].op else { return None };
            Some((last, join))
        });
        let ((first, join), (second, other)) = (first?, second?);
        let is_diamond = join == other && self.cfg.predecessors(join).len() == 2;
        (is_diamond && !body.params(join).is_empty()).then_some(([first, second], join))
    }

    /// The value that a `return` gives, or a branch that leads to one through empty blocks.
    fn returned(&self, last: Inst) -> Option<Value> {
        self.returned_within(last, MAX_EMPTY_CHAIN)
    }

    fn returned_within(&self, last: Inst, blocks: usize) -> Option<Value> {
        let (body, data) = (self.body, &self.body[last]);
        match data.op {
            Op::Return => Some(data.args[0]),
            Op::Br(exit) if blocks > 0 => {
                let result = self.returned_within(self.sole_terminator(exit)?, blocks - 1)?;
                match body.params(exit).iter().position(|&param| param == result) {
                    Some(position) => Some(data.args[position]),
                    None if body.ty(result) == Type::UNIT => Some(result),
                    None => body.params(exit).is_empty().then_some(result),
                }
            }
            _ => None,
        }
    }
}
