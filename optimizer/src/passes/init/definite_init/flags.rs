//! Run-time flags for elements whose initialization depends on the path.
//!
//! A flag is a `Builtin.Int1` carried in block arguments. A stack slot would have to span the whole
//! function, because the lifetime of a box need not nest with those of slots.

use super::Checked;
use crate::analysis::memory_uses::Change;
use crate::passes::init::bugs::FLAG_SURVIVES_LOOP;
use crate::util::{Rewriter, Ssa};
use outlive_ir::{Body, Cfg, Inst, Op, Ownership, Type, Value};

/// A request for the value of an element's flag.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FlagTest {
    /// An index into the function's list of [`Checked`] memories.
    pub(super) memory: usize,
    pub(super) element: usize,
    /// The result of an instruction that stands in for the flag where it is needed.
    pub(super) placeholder: Value,
}

/// Makes the flags that are tested, and puts them in place of the placeholders.
pub(super) fn provide(rewriter: &mut Rewriter, memories: &[Checked], mut tests: Vec<FlagTest>) {
    if tests.is_empty() {
        return;
    }
    let cfg = Cfg::new(rewriter.body);
    let mut ssa = Ssa::new(rewriter.body, &cfg);
    let block_of = |body: &Body, inst| body.block_of(inst).expect("the instruction is in a block");
    tests.sort_unstable();
    for tests in tests.chunk_by(|a, b| a.memory == b.memory) {
        let Checked { memory, events, .. } = &memories[tests[0].memory];
        let first = rewriter.body.insts(rewriter.body.entry())[0];
        let start = if FLAG_SURVIVES_LOOP.is_active() { first } else { memory.inst };
        let [unset, set] =
            [0, -1].map(|bit| rewriter.before(start).typed(Op::IntegerLiteral(bit), &[], Type::I1));
        for tests in tests.chunk_by(|a, b| a.element == b.element) {
            let events = events.iter().filter(|event| event.elements.contains(&tests[0].element));
            let body = &*rewriter.body;
            let tested = tests.iter().filter_map(|test| body.def_inst(test.placeholder));
            let insts = events.clone().map(|event| event.inst).chain(tested).chain([start]);
            ssa.start(Type::I1, Ownership::None, insts.map(|inst| block_of(body, inst)));
            ssa.define(block_of(rewriter.body, start), unset);
            for event in events {
                match event.change {
                    Change::Keep => {}
                    Change::Clear => ssa.define(block_of(rewriter.body, event.inst), unset),
                    Change::Fill => ssa.define(block_of(rewriter.body, event.inst), set),
                }
            }
            for &FlagTest { placeholder, .. } in tests {
                // Had the block changed the element, there would be nothing to test.
                let inst = rewriter.body.def_inst(placeholder).expect("an instruction's result");
                let flag = ssa.value_on_entry(rewriter.body, block_of(rewriter.body, inst));
                rewriter.replace(placeholder, flag);
                rewriter.remove(inst);
            }
        }
        mark_dynamic(rewriter.body, memory.inst);
    }
}

/// Tells the verifier that it cannot know whether the slot under `mark` is initialized.
fn mark_dynamic(body: &mut Body, mark: Inst) {
    if let Some(allocation) = body.def_inst(body[mark].args[0])
        && let Op::AllocStack { dynamic_lifetime, .. } = &mut body[allocation].op
    {
        *dynamic_lifetime = true;
    }
}
