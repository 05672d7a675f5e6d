//! A function's local variables: which of them passes may reason about, and every reference to each.
//!
//! An address is traced to its variable through access scopes, which copy it, and through chains
//! of projections. A variable is a *target* if its type can be held in a value and all its
//! references are supported, so that nothing else can read or write it.

mod cells;
mod occupancy;

pub(crate) use cells::{Cell, Cells};
pub(crate) use occupancy::Occupancies;

use outlive_ir::{Block, Body, Cfg, Inst, LoadKind, Op, StoreKind, Types, Value};

crate::planted::bugs! {
    reference: "mem_pass.cpp", passes: ["single-block"];
    CALL_IS_SUPPORTED "call-is-supported-reference": "a call counts as a supported reference",
    GLOBAL_IS_LOCAL "global-is-local-variable" ["dce"]: "a global is dead if nothing loads it",
    COPY_HIDES_BASE "copy-hides-base-pointer": "an address is not traced through its copies",
    INDEX_IS_CONSTANT "dynamic-index-is-constant": "a dynamic index names element 0",
}

/// What an instruction does with a variable's memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Load(LoadKind),
    LoadBorrow,
    Store(StoreKind),
    Destroy,
    Deallocate,
    /// `debug_value`, which needs a content but has no effect.
    Describe,
}

impl Action {
    /// Whether it gives the content to somebody.
    pub(crate) fn loads(self) -> bool {
        matches!(self, Action::Load(_) | Action::LoadBorrow)
    }

    /// Whether it depends on the content.
    pub(crate) fn reads(self) -> bool {
        self.loads() || matches!(self, Action::Store(StoreKind::Assign) | Action::Destroy)
    }

    /// Whether it changes the content, or leaves none.
    pub(crate) fn writes(self) -> bool {
        self == Action::Load(LoadKind::Take) || !self.loads() && self != Action::Describe
    }
}

/// One supported reference to a variable.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) inst: Inst,
    pub(crate) block: Block,
    pub(crate) action: Action,
    pub(crate) cell: Cell,
    /// Behind a dynamic index, so that it touches some unknown part of `cell`.
    pub(crate) is_indexed: bool,
}

/// One stack slot.
pub(crate) struct Variable {
    pub(crate) allocation: Inst,
    pub(crate) is_lexical: bool,
    pub(crate) cells: Cells,
    /// Grouped by block, each after those that dominate it.
    pub(crate) accesses: Vec<Access>,
    /// The projections and access scopes, which mean nothing without the accesses.
    pub(crate) scaffolding: Vec<Inst>,
    /// Whether a branch passes on the result of one of its `load_borrow`s.
    pub(crate) is_reborrowed: bool,
    is_target: bool,
}

impl Variable {
    /// Whether its stores consume their values.
    pub(crate) fn owns(&self, types: &Types, body: &Body) -> bool {
        body.has_ownership && !types.is_trivial(self.cells.ty(Cell::WHOLE))
    }
}

/// Where an address points.
#[derive(Clone, Copy)]
struct Pointer {
    variable: u32,
    cell: Cell,
    is_indexed: bool,
}

/// The target variables of `body`, in the order of their allocations.
pub(crate) fn target_variables(types: &Types, body: &Body, cfg: &Cfg) -> Vec<Variable> {
    let pointers = vec![None; body.value_slots()];
    let mut collector = Collector { types, body, pointers, variables: Vec::new() };
    for &block in cfg.reverse_postorder() {
        body.insts(block).iter().for_each(|&inst| collector.visit(block, inst));
    }
    if collector.variables.is_empty() {
        return Vec::new();
    }
    collector.find_reborrows();
    for &block in body.blocks().iter().filter(|&&block| !cfg.is_reachable(block)) {
        for &operand in body.insts(block).iter().flat_map(|&inst| &body[inst].args) {
            if let Some(pointer) = collector.pointer(operand) {
                collector.variables[pointer.variable as usize].is_target = false;
            }
        }
    }
    let mut variables = collector.variables;
    variables.retain(|variable| variable.is_target);
    variables.iter_mut().for_each(|variable| variable.cells.number_leaves());
    variables
}

struct Collector<'a> {
    types: &'a Types,
    body: &'a Body,
    pointers: Vec<Option<Pointer>>,
    variables: Vec<Variable>,
}

impl Collector<'_> {
    fn pointer(&self, value: Value) -> Option<Pointer> {
        self.pointers[value.as_u32() as usize]
    }

    fn visit(&mut self, block: Block, inst: Inst) {
        let data = &self.body[inst];
        match data.op {
            // Only a flag knows whether a slot with a dynamic lifetime is initialized.
            Op::AllocStack { lexical, dynamic_lifetime: false } => self.declare(inst, lexical),
            Op::GlobalAddr(_) if GLOBAL_IS_LOCAL.is_active() => self.declare(inst, false),
            _ => {
                for (index, &operand) in data.args.iter().enumerate() {
                    if let Some(pointer) = self.pointer(operand) {
                        self.refer(block, inst, index, pointer);
                    }
                }
            }
        }
    }

    fn find_reborrows(&mut self) {
        let body = self.body;
        let terminators = body.blocks().iter().filter_map(|&block| body.terminator(block));
        let branches = terminators.filter(|&inst| matches!(body[inst].op, Op::Br(_)));
        let passed = branches.flat_map(|branch| &body[branch].args);
        for load in passed.filter_map(|&value| body.def_inst(value)) {
            if matches!(body[load].op, Op::LoadBorrow)
                && let Some(pointer) = self.pointer(body[load].args[0])
            {
                self.variables[pointer.variable as usize].is_reborrowed = true;
            }
        }
    }

    fn declare(&mut self, allocation: Inst, is_lexical: bool) {
        let Some(address) = self.body.result(allocation) else { return };
        let ty = self.body.ty(address).object();
        let variable = self.variables.len() as u32;
        self.pointers[address.as_u32() as usize] =
            Some(Pointer { variable, cell: Cell::WHOLE, is_indexed: false });
        self.variables.push(Variable {
            allocation,
            is_lexical,
            cells: Cells::new(ty),
            accesses: Vec::new(),
            scaffolding: Vec::new(),
            is_reborrowed: false,
            is_target: self.types.is_loadable(ty),
        });
    }

    /// Records that operand `index` of `inst` is `pointer`.
    fn refer(&mut self, block: Block, inst: Inst, index: usize, pointer: Pointer) {
        let variable = &mut self.variables[pointer.variable as usize];
        let Pointer { cell, is_indexed, .. } = pointer;
        let action = match (&self.body[inst].op, index) {
            (&Op::Load(kind), _) => Action::Load(kind),
            (&Op::Store(kind), 1) => Action::Store(kind),
            (Op::LoadBorrow, _) => Action::LoadBorrow,
            (Op::DestroyAddr, _) => Action::Destroy,
            (Op::DeallocStack, _) => Action::Deallocate,
            (Op::DebugValue, _) => Action::Describe,
            (Op::Apply, _) if CALL_IS_SUPPORTED.is_active() => return,
            (Op::BeginAccess { .. }, _) if COPY_HIDES_BASE.is_active() => return,
            _ => return self.derive(inst, pointer),
        };
        variable.accesses.push(Access { inst, block, action, cell, is_indexed });
    }

    /// Handles a user of `pointer` that is no access: it passes the address on, or is unsupported.
    fn derive(&mut self, inst: Inst, pointer: Pointer) {
        let variable = &mut self.variables[pointer.variable as usize];
        let derived = match self.body[inst].op {
            Op::BeginAccess { .. } | Op::EndAccess => Some(pointer),
            Op::ElementAddr(_) if pointer.is_indexed => Some(pointer),
            Op::ElementAddr(index) => {
                let cell = variable.cells.member(self.types, pointer.cell, index);
                Some(Pointer { cell, ..pointer })
            }
            Op::IndexAddr if INDEX_IS_CONSTANT.is_active() => Some(pointer),
            Op::IndexAddr => Some(Pointer {
                cell: variable.cells.parent(pointer.cell).unwrap_or(Cell::WHOLE),
                is_indexed: true,
                ..pointer
            }),
            _ => None,
        };
        variable.is_target &= derived.is_some();
        variable.scaffolding.push(inst);
        if let Some(result) = self.body.result(inst) {
            self.pointers[result.as_u32() as usize] = derived;
        }
    }
}
