//! SSA construction for one variable at a time.

use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Cfg, Op, Ownership, SparseCfg, Type, Value};

/// What the variable holds somewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Value(Value),
    /// Whatever it holds on entry to this block.
    EntryOf(Block),
    Undefined,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// The variable that the other fields belong to.
    variable: u32,
    at_exit: Option<Value>,
    /// `EntryOf` the block itself stands for a block argument that is still to be made.
    at_entry: Option<Content>,
}

/// Finds a variable's value on entry to a block, adding block arguments where different values meet.
///
/// Arguments are added only where the variable is live, so an owned value that the caller consumes
/// once on each path stays linear. The cost is that of the blocks in which the variable is live,
/// without the regions that [`SparseCfg`] leaves out.
pub(crate) struct Ssa<'a> {
    cfg: &'a Cfg,
    graph: SparseCfg<'a>,
    /// Blocks from this number on were made here, to split edges.
    first_new_block: usize,
    slots: SecondaryMap<Block, Slot>,
    region: Vec<Block>,
    variable: u32,
    ty: Type,
    ownership: Ownership,
}

impl<'a> Ssa<'a> {
    /// Prepares for any number of variables in `body`, whose graph is `cfg`.
    pub(crate) fn new(body: &Body, cfg: &'a Cfg) -> Ssa<'a> {
        Ssa {
            cfg,
            graph: SparseCfg::new(cfg),
            first_new_block: body.block_slots(),
            slots: SecondaryMap::with_capacity(body.block_slots()),
            region: Vec::new(),
            variable: 0,
            ty: Type::UNIT,
            ownership: Ownership::None,
        }
    }

    /// Starts on a new variable, whose block arguments get this type and ownership.
    ///
    /// Definitions and queries must keep to the blocks that a [`SparseCfg`] with this `focus` shows.
    pub(crate) fn start(
        &mut self,
        ty: Type,
        ownership: Ownership,
        focus: impl IntoIterator<Item = Block>,
    ) {
        self.graph.focus_on(focus);
        self.variable += 1;
        self.ty = ty;
        self.ownership = ownership;
    }

    /// Records what the variable holds at the end of `block`. All definitions come before any query.
    pub(crate) fn define(&mut self, block: Block, value: Value) {
        self.slot(block).at_exit = Some(value);
    }

    /// What the variable holds on entry to `block`: `undef` along paths that never define it.
    ///
    /// An edge that needs an argument and cannot carry one is split, which `cfg` does not learn.
    pub(crate) fn value_on_entry(&mut self, body: &mut Body, block: Block) -> Value {
        if self.slot(block).at_entry.is_none() {
            self.collect_region(block);
            // Nested loops give up their arguments from the inside out, and others in order.
            while self.drop_redundant_arguments() {
                self.region.reverse();
            }
            self.region.sort_unstable_by_key(|&block| self.cfg.rank(block));
            self.add_arguments(body);
        }
        self.materialize(body, Content::EntryOf(block))
    }

    fn slot(&mut self, block: Block) -> &mut Slot {
        let slot = &mut self.slots[block];
        if slot.variable != self.variable {
            *slot = Slot { variable: self.variable, ..Slot::default() };
        }
        slot
    }

    /// Gives a tentative argument to each unsolved block from which the variable flows to `start`.
    fn collect_region(&mut self, start: Block) {
        let cfg = self.cfg;
        self.region.clear();
        self.region.push(start);
        self.slot(start).at_entry = Some(Content::EntryOf(start));
        let mut next = 0;
        while let Some(&block) = self.region.get(next) {
            next += 1;
            for &from in
                self.graph.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from))
            {
                let slot = self.slot(from);
                if slot.at_exit.is_none() && slot.at_entry.is_none() {
                    slot.at_entry = Some(Content::EntryOf(from));
                    self.region.push(from);
                }
            }
        }
        self.region.sort_unstable_by_key(|&block| cfg.rank(block));
    }

    /// Drops each tentative argument that only ever receives itself and one other value.
    fn drop_redundant_arguments(&mut self) -> bool {
        let cfg = self.cfg;
        let mut region = std::mem::take(&mut self.region);
        let before = region.len();
        region.retain(|&block| {
            let mut only = None;
            for &from in
                self.graph.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from))
            {
                let incoming = self.at_exit(from);
                if incoming != Content::EntryOf(block) && *only.get_or_insert(incoming) != incoming
                {
                    return true;
                }
            }
            self.slot(block).at_entry = Some(only.unwrap_or(Content::Undefined));
            false
        });
        self.region = region;
        self.region.len() < before
    }

    fn add_arguments(&mut self, body: &mut Body) {
        let cfg = self.cfg;
        let region = std::mem::take(&mut self.region);
        for &block in &region {
            cfg.predecessors(block).iter().for_each(|&from| split_edges(body, from, block));
            let argument = body.add_param(block, self.ty, self.ownership);
            self.slot(block).at_entry = Some(Content::Value(argument));
        }
        for &block in &region {
            let mut sources = cfg.predecessors(block).iter().copied().peekable();
            while let Some(from) = sources.next() {
                while sources.next_if_eq(&from).is_some() {}
                let content =
                    if cfg.is_reachable(from) { self.at_exit(from) } else { Content::Undefined };
                let value = self.materialize(body, content);
                self.pass(body, from, block, value);
            }
        }
        self.region = region;
    }

    /// Appends `value` to the arguments of each edge from `from` to `to`.
    fn pass(&self, body: &mut Body, from: Block, to: Block, value: Value) {
        for index in 0..body.successors(from).len() {
            let next = body.successors(from)[index];
            let is_new = next.as_u32() as usize >= self.first_new_block;
            let branch = body.terminator(if is_new { next } else { from });
            if let Some(branch) = branch.filter(|&branch| body[branch].op == Op::Br(to)) {
                body[branch].args.push(value);
            }
        }
    }

    fn at_exit(&mut self, block: Block) -> Content {
        let content = self.slot(block).at_exit.map_or(Content::EntryOf(block), Content::Value);
        self.resolve(content)
    }

    fn resolve(&mut self, start: Content) -> Content {
        let mut end = start;
        while let Content::EntryOf(block) = end {
            match self.slot(block).at_entry {
                Some(next) if next != end => end = next,
                _ => break,
            }
        }
        // No later query has to go the same way again.
        let mut content = start;
        while let Content::EntryOf(block) = content
            && content != end
        {
            content = self.slot(block).at_entry.replace(end).unwrap_or(end);
        }
        end
    }

    fn materialize(&mut self, body: &mut Body, content: Content) -> Value {
        match self.resolve(content) {
            Content::Value(value) => value,
            _ => body.undef(self.ty),
        }
    }
}

/// Routes the edges from `from` to `to` through a `br`, the only terminator that takes arguments.
fn split_edges(body: &mut Body, from: Block, to: Block) {
    let Some(branch) = body.terminator(from).filter(|&inst| !matches!(body[inst].op, Op::Br(_)))
    else {
        return;
    };
    while let Some(index) = body.successors(from).iter().position(|&next| next == to) {
        let middle = body.add_block();
        let mut args = body.params(to).to_vec();
        for arg in &mut args {
            *arg = body.add_param(middle, body.ty(*arg), body.declared_ownership(*arg));
        }
        let onward = body.create(Op::Br(to), &args, &[]);
        body.insert(middle, 0, onward);
        body[branch].op.successors_mut()[index] = middle;
    }
}
