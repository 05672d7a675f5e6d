//! The instructions inside an access or borrow scope.

use crate::util::BitSet;
use outlive_ir::{Body, Cfg, Inst, Op};
use smallvec::SmallVec;

/// The instructions at which the scope that `begin` opens is certainly open. A reborrow ends it.
pub(crate) fn scope_of(body: &Body, cfg: &Cfg, begin: Inst) -> BitSet {
    let mut inside = BitSet::empty(body.inst_slots());
    let ends = |inst: Inst| {
        let data = &body[inst];
        matches!(data.op, Op::EndAccess | Op::EndBorrow | Op::Br(_))
            && body.result(begin).is_some_and(|scope| data.args.contains(&scope))
    };
    let mut work: SmallVec<[_; 8]> =
        body.position(begin).map(|(block, index)| (block, index + 1)).into_iter().collect();
    while let Some((block, start)) = work.pop() {
        let mut insts = body.insts(block)[start..].iter();
        if insts.all(|&inst| !ends(inst) && inside.insert(inst.as_u32() as usize)) {
            // Paths that meet in a dead end need not agree on what is open.
            let agreed = |next| !cfg.is_dead_end(next) || cfg.predecessors(next).len() == 1;
            let successors = body.successors(block).iter().filter(|&&next| agreed(next));
            work.extend(successors.map(|&next| (next, 0)));
        }
    }
    inside
}
