//! Which values a block may still use.

use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Cfg, Op, Uses, Value, ValueDef};
use smallvec::SmallVec;

/// Some objects that are live together.
pub(super) type Live = SmallVec<[Value; 8]>;

pub(super) fn is_null(body: &Body, value: Value) -> bool {
    body.def_inst(value).is_some_and(|inst| body[inst].op == Op::Enum(0))
}

/// For each block, the `wanted` values other than null that are defined before its first
/// instruction and used after that.
pub(super) fn live_in(
    body: &Body,
    cfg: &Cfg,
    wanted: impl Fn(Value) -> bool,
) -> SecondaryMap<Block, Live> {
    let uses = Uses::new(body);
    let mut live: SecondaryMap<Block, Live> = SecondaryMap::with_capacity(body.block_slots());
    let mut work = Vec::with_capacity(32);
    let values = (0..body.value_slots() as u32).map(Value::from_u32);
    for value in values.filter(|&value| wanted(value) && !is_null(body, value)) {
        let (home, is_param) =
            (body.def_block(value), matches!(body.def(value), ValueDef::Param(_)));
        work.extend(uses.of(value).iter().filter_map(|user| body.block_of(user.inst)));
        while let Some(block) = work.pop() {
            let is_home = home == Some(block);
            if (is_home && !is_param) || live[block].last() == Some(&value) {
                continue;
            }
            live[block].push(value);
            if !is_home {
                work.extend_from_slice(cfg.predecessors(block));
            }
        }
    }
    live
}
