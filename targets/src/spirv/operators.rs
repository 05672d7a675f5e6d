//! The binary operators that the IR and SPIR-V share.

use outlive_ir::IntOp;
use rspirv::spirv::Op;

const ON_INTEGERS: &[(IntOp, Op)] = &[
    (IntOp::Add, Op::IAdd),
    (IntOp::Sub, Op::ISub),
    (IntOp::Mul, Op::IMul),
    (IntOp::SDiv, Op::SDiv),
    (IntOp::UDiv, Op::UDiv),
    (IntOp::SRem, Op::SRem),
    (IntOp::URem, Op::UMod),
    (IntOp::And, Op::BitwiseAnd),
    (IntOp::Or, Op::BitwiseOr),
    (IntOp::Xor, Op::BitwiseXor),
    (IntOp::Shl, Op::ShiftLeftLogical),
    (IntOp::LShr, Op::ShiftRightLogical),
    (IntOp::AShr, Op::ShiftRightArithmetic),
    (IntOp::Eq, Op::IEqual),
    (IntOp::Ne, Op::INotEqual),
    (IntOp::Slt, Op::SLessThan),
    (IntOp::Sle, Op::SLessThanEqual),
    (IntOp::Sgt, Op::SGreaterThan),
    (IntOp::Sge, Op::SGreaterThanEqual),
    (IntOp::Ult, Op::ULessThan),
    (IntOp::Ule, Op::ULessThanEqual),
    (IntOp::Ugt, Op::UGreaterThan),
    (IntOp::Uge, Op::UGreaterThanEqual),
];

const ON_BOOLEANS: &[(IntOp, Op)] = &[
    (IntOp::And, Op::LogicalAnd),
    (IntOp::Or, Op::LogicalOr),
    (IntOp::Eq, Op::LogicalEqual),
    (IntOp::Ne, Op::LogicalNotEqual),
    (IntOp::Xor, Op::LogicalNotEqual),
];

pub(super) fn opcode(op: IntOp, on_booleans: bool) -> Option<Op> {
    let table = if on_booleans { ON_BOOLEANS } else { ON_INTEGERS };
    table.iter().find(|row| row.0 == op).map(|row| row.1)
}

pub(super) fn builtin(opcode: Op) -> Option<IntOp> {
    ON_INTEGERS.iter().chain(ON_BOOLEANS).find(|row| row.1 == opcode).map(|row| row.0)
}
