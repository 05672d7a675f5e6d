//! What reference counting operations depend on, in code with explicit retains and releases.

mod audit;
pub(crate) mod bugs;
mod class;
mod counts;
mod identity;
mod search;

pub(crate) use audit::ArcDependenceAudit;
pub(crate) use class::ArcClass;
pub(crate) use search::Dependence;

use identity::Identities;
use outlive_ir::{Body, Cfg, Function, Inst, Module, Value};

/// The classes, identities and dependences of one function.
pub(crate) struct ArcAnalysis<'a> {
    pub(crate) module: &'a Module,
    pub(crate) function: &'a Function,
    pub(crate) body: &'a Body,
    pub(crate) cfg: Cfg,
    classes: Vec<ArcClass>,
    positions: Vec<u32>,
    identities: Identities,
}

impl<'a> ArcAnalysis<'a> {
    /// None unless the function has a lowered body.
    pub(crate) fn new(module: &'a Module, function: &'a Function) -> Option<ArcAnalysis<'a>> {
        let body = function.body().filter(|body| !body.has_ownership)?;
        let cfg = Cfg::new(body);
        let mut classes = vec![ArcClass::None; body.inst_slots()];
        let mut positions = vec![0; body.inst_slots()];
        for &block in body.blocks() {
            for (position, &inst) in body.insts(block).iter().enumerate() {
                classes[inst.as_u32() as usize] = ArcClass::of(module, body, inst);
                positions[inst.as_u32() as usize] = position as u32;
            }
        }
        let identities = Identities::new(module.types(), body, &cfg, &classes);
        Some(ArcAnalysis { module, function, body, cfg, classes, positions, identities })
    }

    pub(crate) fn class(&self, inst: Inst) -> ArcClass {
        self.classes[inst.as_u32() as usize]
    }

    /// The index of `inst` in its block.
    pub(crate) fn position(&self, inst: Inst) -> usize {
        self.positions[inst.as_u32() as usize] as usize
    }

    /// Changes what later queries take `inst` for: `None` once a pass has deleted it.
    pub(crate) fn reclassify(&mut self, inst: Inst, class: ArcClass) {
        self.classes[inst.as_u32() as usize] = class;
    }

    /// The value that a retain, release or autorelease acts on.
    pub(crate) fn operand(&self, inst: Inst) -> Value {
        *self.body[inst].args.last().expect("a counting operation has an operand")
    }

    /// The RC identity of `value`: the earliest value known to hold exactly the same references.
    pub(crate) fn root(&self, value: Value) -> Value {
        self.identities.root(value)
    }

    /// Whether `value` never references an object.
    pub(crate) fn is_inert(&self, value: Value) -> bool {
        self.identities.is_inert(value)
    }

    /// Whether the two values may reference the same object.
    pub(crate) fn related(&self, a: Value, b: Value) -> bool {
        self.identities.related(a, b)
    }

    /// The instructions of the reachable blocks, definitions before uses.
    pub(crate) fn reachable_insts(&self) -> Vec<Inst> {
        let blocks = self.cfg.reverse_postorder().iter();
        blocks.flat_map(|&block| self.body.insts(block)).copied().collect()
    }
}
