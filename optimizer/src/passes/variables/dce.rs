//! `dce`: removes instructions whose results nothing needs, and then what only they needed.
//!
//! When a variable's last load goes, so do its stores, and with them perhaps the last load of
//! another. A needless copy goes too, which may shorten a lifetime that is not lexical.

use crate::analysis::barriers::DynamicAccesses;
use crate::analysis::variables::{Access, Action, Cell, Variable, target_variables};
use crate::util::{Subject, for_each_body};
use crate::{Diagnostic, Pass};
use cranelift_entity::{EntitySet, SecondaryMap};
use outlive_ir::{
    Body, Cfg, Contract, Form, Inst, LoadKind, Module, Op, Ownership, Ownerships, StoreKind, Types,
    Uses, Value, operand_use,
};

crate::planted::bugs! {
    reference: "mem_pass.cpp", passes: ["dce"];
    CHAIN_LOADS_UNSEEN "access-chain-loads-unseen":
        "a load through an access chain keeps nothing live",
    ANY_LOAD_IS_LAST "any-dead-load-kills-stores": "any dead load kills the variable's stores",
    LEXICAL_IS_DEAD "unread-lexical-variable-is-dead":
        "an unread lexical variable need not hold its content",
}

pub(super) struct Dce;

impl Pass for Dce {
    fn name(&self) -> &str {
        "dce"
    }

    fn contract(&self) -> Contract {
        Contract::Lexical
    }

    fn forms(&self) -> &[Form] {
        super::FORMS
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(for_each_body(module, eliminate))
    }
}

fn eliminate(subject: &mut Subject) {
    let (types, body) = (subject.module.types(), subject.original);
    let cfg = body.cfg();
    let mut variables = target_variables(types, body, cfg);
    // A store that becomes a destroy must not bring a deinit into an access.
    let accesses = DynamicAccesses::new(body, cfg);
    let is_stored_in_access = |access: &Access| {
        matches!(access.action, Action::Store(StoreKind::Init | StoreKind::Assign))
            && accesses.is_open_before(access.inst)
    };
    variables.retain(|it| can_die(types, body, it) && !it.accesses.iter().any(is_stored_in_access));
    let mut sweep = Sweep::new(types, body, cfg, &variables);
    sweep.run();
    let Sweep { removed, dropped_stores, .. } = sweep;
    if removed.is_empty() && dropped_stores.is_empty() {
        return;
    }
    let body = subject.edit();
    for store in dropped_stores {
        body[store].op = Op::DestroyValue;
        body[store].args.truncate(1);
    }
    body.retain_insts(|inst, _| !removed.contains(inst));
}

/// Whether the variable matters to nothing but its loads.
fn can_die(types: &Types, body: &Body, variable: &Variable) -> bool {
    if types.is_trivial(variable.cells.ty(Cell::WHOLE)) {
        true
    } else if variable.is_lexical {
        LEXICAL_IS_DEAD.is_active()
    } else {
        // Without ownership a store does not say that it hands over the count that a destroy drops.
        body.has_ownership || variable.accesses.iter().all(|a| a.action != Action::Destroy)
    }
}

/// Whether the instruction only names or ends its operand, and so goes when that does.
fn is_incidental(op: &Op) -> bool {
    matches!(
        op,
        Op::DebugValue | Op::DestroyValue | Op::EndBorrow | Op::EndAccess | Op::DeallocStack
    )
}

struct Sweep<'a> {
    types: &'a Types,
    body: &'a Body,
    uses: Uses,
    ownerships: Ownerships,
    variables: &'a [Variable],
    /// For each value, how many remaining uses need it.
    demand: SecondaryMap<Value, u32>,
    /// For each variable, how many of its loads remain.
    loads: Vec<usize>,
    /// The variable that a load or an access scope refers to.
    variable_of: SecondaryMap<Inst, Option<u32>>,
    pending: Vec<Inst>,
    removed: EntitySet<Inst>,
    /// Stores of owned values to dead variables, which become destroys.
    dropped_stores: Vec<Inst>,
}

impl<'a> Sweep<'a> {
    fn new(types: &'a Types, body: &'a Body, cfg: &Cfg, variables: &'a [Variable]) -> Sweep<'a> {
        let mut demand = SecondaryMap::with_capacity(body.value_slots());
        for inst in body.all_insts().filter(|&inst| !is_incidental(&body[inst].op)) {
            body[inst].args.iter().for_each(|&operand| demand[operand] += 1);
        }
        let mut variable_of = SecondaryMap::new();
        let mut loads = Vec::with_capacity(variables.len());
        for (index, variable) in (0..).zip(variables) {
            let is_seen = |a: &&Access| a.cell == Cell::WHOLE || !CHAIN_LOADS_UNSEEN.is_active();
            let own_loads = variable.accesses.iter().filter(|a| a.action.loads()).filter(is_seen);
            loads.push(own_loads.clone().count());
            for inst in own_loads.map(|a| a.inst).chain(variable.scaffolding.iter().copied()) {
                variable_of[inst] = Some(index);
            }
        }
        let reachable = cfg.reverse_postorder().iter().flat_map(|&block| body.insts(block));
        let is_unused = |inst: &Inst| body.result(*inst).is_some_and(|value| demand[value] == 0);
        Sweep {
            types,
            body,
            uses: Uses::new(body),
            ownerships: Ownerships::new(types, body, cfg),
            variables,
            pending: reachable.copied().filter(is_unused).collect(),
            demand,
            loads,
            variable_of,
            removed: EntitySet::with_capacity(body.inst_slots()),
            dropped_stores: Vec::new(),
        }
    }

    fn run(&mut self) {
        for index in 0..self.variables.len() {
            if self.loads[index] == 0 {
                self.kill_stores(index);
            }
        }
        while let Some(inst) = self.pending.pop() {
            let is_unused = self.body[inst].results().all(|result| self.demand[result] == 0);
            if is_unused && !self.removed.contains(inst) && self.has_no_effect(inst) {
                self.kill(inst);
            }
        }
    }

    fn has_no_effect(&self, inst: Inst) -> bool {
        let data = &self.body[inst];
        let consumes = |(index, &operand)| {
            self.ownerships.of(operand) == Ownership::Owned
                && operand_use(self.types, self.body, inst, index).consumes_owned()
        };
        match data.op {
            Op::Load(kind) => kind != LoadKind::Take,
            Op::CopyValue | Op::LoadBorrow | Op::AllocStack { .. } => true,
            Op::BeginBorrow { lexical } => !lexical,
            // A scope on shared memory keeps others out, whether or not it is used.
            Op::BeginAccess { .. } => self.variable_of[inst].is_some(),
            ref op => op.is_pure() && !data.args.iter().enumerate().any(consumes),
        }
    }

    fn kill(&mut self, inst: Inst) {
        let data = &self.body[inst];
        self.removed.insert(inst);
        for result in data.results() {
            // A dropped store no longer uses its address, and stays as a destroy of its value.
            let users = self.uses.of(result).iter().filter(|operand| operand.index == 0);
            self.removed.extend(users.map(|operand| operand.inst));
        }
        data.args.iter().for_each(|&operand| self.release(operand));
        if let (Some(index), Op::Load(_) | Op::LoadBorrow) = (self.variable_of[inst], &data.op) {
            let remaining = &mut self.loads[index as usize];
            let was_last = *remaining == 1 || *remaining > 1 && ANY_LOAD_IS_LAST.is_active();
            *remaining = if was_last { 0 } else { remaining.saturating_sub(1) };
            if was_last {
                self.kill_stores(index as usize);
            }
        }
    }

    fn kill_stores(&mut self, variable: usize) {
        for access in &self.variables[variable].accesses {
            match access.action {
                Action::Store(StoreKind::Init | StoreKind::Assign) => {
                    self.dropped_stores.push(access.inst);
                }
                Action::Store(_) | Action::Destroy => _ = self.removed.insert(access.inst),
                Action::Describe => {
                    self.removed.insert(access.inst);
                    continue;
                }
                _ => continue,
            }
            self.body[access.inst].args.iter().for_each(|&operand| self.release(operand));
        }
    }

    fn release(&mut self, value: Value) {
        self.demand[value] -= 1;
        if self.demand[value] == 0 {
            self.pending.extend(self.body.def_inst(value));
        }
    }
}
