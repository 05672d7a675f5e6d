//! What "smaller" means. Every accepted edit lowers it, which is why reduction ends.

use super::retype::used_types;
use outlive_ir::{Effects, Enforcement, Module, Op, Type};

/// Compared field by field, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Size {
    instructions: usize,
    blocks: usize,
    functions: usize,
    /// Operands, block arguments, parameters and results.
    connections: usize,
    /// The types in use and their members.
    declarations: usize,
    /// Attributes, effects and the magnitude of literals.
    details: usize,
}

impl Size {
    pub fn of(module: &Module) -> Size {
        let types = module.types();
        let declarations = used_types(module).iter().map(|&ty| 1 + types.members(ty).len()).sum();
        let mut size = Size { functions: module.functions.len(), declarations, ..Size::default() };
        for function in module.functions.values() {
            let signature = &function.signature;
            size.connections += signature.params.len()
                + usize::from(signature.result != Type::UNIT)
                + usize::from(signature.error.is_some());
            size.details += usize::from(function.effects != Effects::Unknown);
            let Some(body) = function.body() else { continue };
            size.blocks += body.blocks().len();
            size.connections += body.blocks().iter().map(|&b| body.params(b).len()).sum::<usize>();
            for inst in body.all_insts() {
                size.instructions += 1;
                size.connections += body[inst].args.len();
                size.details += match body[inst].op {
                    Op::IntegerLiteral(value) => value.unsigned_abs().min(3) as usize,
                    ref op => usize::from(without_attributes(op).is_some()),
                };
            }
        }
        size
    }
}

/// `op` without the attributes that it can do without, if it has any.
pub(super) fn without_attributes(op: &Op) -> Option<Op> {
    let plain = match *op {
        Op::MoveValue { .. } => Op::MoveValue { lexical: false },
        Op::BeginBorrow { .. } => Op::BeginBorrow { lexical: false },
        Op::AllocStack { dynamic_lifetime, .. } => {
            Op::AllocStack { lexical: false, dynamic_lifetime }
        }
        Op::RefElementAddr { field, .. } => Op::RefElementAddr { field, immutable: false },
        Op::BeginAccess { kind, .. } => Op::BeginAccess { kind, enforcement: Enforcement::Static },
        _ => return None,
    };
    (plain != *op).then_some(plain)
}
