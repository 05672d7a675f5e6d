//! What Swift wants stated about guaranteed block arguments: which of them continue a borrow
//! scope (reborrows), and which values keep each of them alive (`borrowed ... from`).

use crate::{Block, Body, Cfg, InstData, Op, Ownership, Ownerships, Value, ValueDef};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(super) struct GuaranteedPhis {
    reborrows: FxHashSet<Value>,
    enclosing: FxHashMap<Value, Vec<Value>>,
}

/// One branch's operand for a guaranteed argument.
struct Edge<'b> {
    branch: &'b InstData,
    target: Block,
    incoming: Value,
    phi: Value,
}

impl GuaranteedPhis {
    pub(super) fn new(body: &Body, cfg: &Cfg, ownerships: &Ownerships) -> GuaranteedPhis {
        let mut edges = Vec::new();
        for branch in body.blocks().iter().filter_map(|&block| Some(&body[body.terminator(block)?]))
        {
            let Op::Br(target) = branch.op else { continue };
            for (&incoming, &phi) in branch.args.iter().zip(body.params(target)) {
                if body.declared_ownership(phi) == Ownership::Guaranteed {
                    edges.push(Edge { branch, target, incoming, phi });
                }
            }
        }
        let enclosing = edges.iter().map(|edge| (edge.phi, Vec::new())).collect();
        let mut phis = GuaranteedPhis { reborrows: FxHashSet::default(), enclosing };
        if !edges.is_empty() {
            phis.find_reborrows(body, cfg, &edges);
            while edges
                .iter()
                .filter(|edge| phis.add_enclosing(body, cfg, ownerships, edge))
                .count()
                > 0
            {}
        }
        phis
    }

    pub(super) fn is_reborrow(&self, param: Value) -> bool {
        self.reborrows.contains(&param)
    }

    /// The values that keep `param` alive, if it is a guaranteed phi.
    pub(super) fn enclosing(&self, param: Value) -> Option<&[Value]> {
        self.enclosing.get(&param).map(Vec::as_slice)
    }

    /// A reborrow shows by its end. On a path that never returns it need not have one.
    fn find_reborrows(&mut self, body: &Body, cfg: &Cfg, edges: &[Edge]) {
        let ends = body.all_insts().filter(|&inst| body[inst].op == Op::EndBorrow);
        let ended: FxHashSet<Value> =
            ends.flat_map(|inst| body[inst].args.iter().copied()).collect();
        self.reborrows.extend(ended.iter().filter(|value| self.enclosing.contains_key(value)));
        loop {
            let known = self.reborrows.len();
            for edge in edges {
                if self.is_reborrow(edge.phi) && self.enclosing.contains_key(&edge.incoming) {
                    self.reborrows.insert(edge.incoming);
                }
                if cfg.is_dead_end(edge.target) && self.opens_scope(body, edge.incoming) {
                    self.reborrows.insert(edge.phi);
                }
            }
            if self.reborrows.len() == known {
                return;
            }
        }
    }

    fn opens_scope(&self, body: &Body, value: Value) -> bool {
        let op = body.def_inst(value).map(|inst| &body[inst].op);
        self.is_reborrow(value) || matches!(op, Some(Op::BeginBorrow { .. } | Op::LoadBorrow))
    }

    /// Adds what encloses the edge's operand to what encloses its phi; false if nothing is new.
    fn add_enclosing(
        &mut self,
        body: &Body,
        cfg: &Cfg,
        ownerships: &Ownerships,
        edge: &Edge,
    ) -> bool {
        let is_argument = |value| body.def(value) == ValueDef::Param(body.entry());
        let inputs = |value: Value| match (self.enclosing(value), body.def(value)) {
            (Some(enclosing), _) => enclosing,
            (None, ValueDef::Result(inst)) => body[inst].args.as_slice(),
            (None, ValueDef::Param(block)) => {
                let switch =
                    cfg.predecessors(block).first().and_then(|&from| body.terminator(from));
                switch.filter(|_| !is_argument(value)).map_or(&[][..], |inst| &body[inst].args)
            }
            (None, ValueDef::Undef) => &[],
        };
        let mut work = match ownerships.of(edge.incoming) {
            Ownership::Guaranteed => inputs(edge.incoming).to_vec(),
            _ => Vec::new(),
        };
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        while let Some(value) = work.pop() {
            match ownerships.of(value) {
                _ if !seen.insert(value) => {}
                Ownership::Guaranteed if !is_argument(value) && !self.opens_scope(body, value) => {
                    work.extend(inputs(value));
                }
                Ownership::Guaranteed | Ownership::Owned => found.push(value),
                Ownership::None | Ownership::Unowned => {}
            }
        }
        if is_argument(edge.incoming)
            || !self.is_reborrow(edge.phi) && self.opens_scope(body, edge.incoming)
        {
            found.push(edge.incoming);
        }
        // A value whose lifetime ends at this branch lives on as the argument that receives it.
        for value in &mut found {
            let mut passed = edge.branch.args.iter().zip(body.params(edge.target));
            let continues = |param| {
                self.is_reborrow(param) || body.declared_ownership(param) == Ownership::Owned
            };
            if let Some((_, &param)) =
                passed.find(|&(arg, &param)| arg == value && continues(param))
            {
                *value = param;
            }
        }
        let enclosing = self.enclosing.entry(edge.phi).or_default();
        let known = enclosing.len();
        for value in found {
            if !enclosing.contains(&value) {
                enclosing.push(value);
            }
        }
        enclosing.len() > known
    }
}
