//! The side tables that reasoning about lifetimes needs, in one bundle.

use outlive_ir::{
    Block, Body, Cfg, Dominators, Inst, Module, OperandUse, Ownership, Ownerships, Use, Uses,
    Value, operand_use,
};

pub(crate) struct Facts<'a> {
    pub(crate) module: &'a Module,
    pub(crate) body: &'a Body,
    pub(crate) cfg: &'a Cfg,
    pub(crate) dominators: &'a Dominators,
    pub(crate) uses: Uses,
    pub(crate) ownerships: Ownerships,
}

impl<'a> Facts<'a> {
    pub(crate) fn new(module: &'a Module, body: &'a Body) -> Facts<'a> {
        let (cfg, dominators) = (body.cfg(), body.dominators());
        let ownerships = Ownerships::new(module.types(), body, cfg);
        Facts { module, body, cfg, dominators, uses: Uses::new(body), ownerships }
    }

    /// The block of an instruction that is in one.
    #[inline]
    pub(crate) fn block(&self, inst: Inst) -> Block {
        self.body.block_of(inst).expect("the instruction is in a block")
    }

    #[inline]
    pub(crate) fn position(&self, inst: Inst) -> usize {
        self.dominators.position(inst)
    }

    #[inline]
    pub(crate) fn is_in_dead_end(&self, inst: Inst) -> bool {
        self.cfg.is_dead_end(self.block(inst))
    }

    #[inline]
    pub(crate) fn is_owned(&self, value: Value) -> bool {
        self.ownerships.of(value) == Ownership::Owned
    }

    #[inline]
    pub(crate) fn operand_use(&self, operand: Use) -> OperandUse {
        operand_use(self.module.types(), self.body, operand.inst, operand.index as usize)
    }

    /// The uses that end the lifetime of the owned `value`.
    pub(crate) fn consuming_uses(&self, value: Value) -> impl Iterator<Item = Use> {
        let uses = self.uses.of(value).iter().copied();
        uses.filter(|&operand| self.operand_use(operand).consumes_owned())
    }

    /// The values that the user of `operand` may derive from it: its results, or the arguments
    /// that it gives to its successors.
    pub(crate) fn derived_values(&self, operand: Use) -> impl Iterator<Item = Value> {
        let data = &self.body[operand.inst];
        let is_branch = matches!(data.op, outlive_ir::Op::Br(_));
        let index = operand.index as usize;
        let params = data.op.successors().iter().flat_map(move |&next| {
            let params = self.body.params(next);
            if is_branch { &params[index..=index] } else { params }
        });
        data.results().chain(params.copied())
    }

    /// Every owned value in a reachable block.
    pub(crate) fn owned_values(&self) -> impl Iterator<Item = Value> {
        (0..self.body.value_slots() as u32)
            .map(Value::from_u32)
            .filter(|&value| self.is_owned(value))
    }
}
