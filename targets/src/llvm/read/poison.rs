//! Flags such as `nsw`, which make a result undefined for some operands.
//!
//! An optimizer may rely on them, so a program that ignored them would hold it to results that it
//! need not keep.

use super::function::FunctionLifter;
use super::{Problem, Read};
use outlive_ir::IntOp::{self, *};
use outlive_ir::{Op, Type, Value};

impl FunctionLifter<'_, '_, '_, '_> {
    /// `result`, or `undef` where the operands break what a flag promises.
    pub(super) fn apply_flags(
        &mut self,
        op: IntOp,
        flags: &[&str],
        operands: &[Value],
        result: Value,
    ) -> Read<Value> {
        let undef = (!flags.is_empty()).then(|| self.body.undef(self.body.ty(result)));
        flags.iter().zip(undef.into_iter().cycle()).try_fold(result, |guarded, (flag, undef)| {
            let broken = self.is_broken(op, flag, operands, result)?;
            self.int(Select, &[broken, undef, guarded])
        })
    }

    fn int(&mut self, op: IntOp, operands: &[Value]) -> Read<Value> {
        self.compute(Op::Int(op), operands, None)
    }

    fn is_broken(
        &mut self,
        op: IntOp,
        flag: &str,
        operands: &[Value],
        result: Value,
    ) -> Read<Value> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let ty = self.body.ty(a);
        let zero = self.constant(Op::IntegerLiteral(0), ty);
        let signed = flag == "nsw";
        // Most flags promise that some other computation gives a known value.
        let (computed, promised) = match (op, flag) {
            (Add | Sub | Mul, "nsw" | "nuw") => return self.overflows(op, signed, a, b),
            (ZExt, "nneg") => return self.int(Slt, &[a, zero]),
            (_, "samesign") if op.is_comparison() => {
                let difference = self.int(Xor, &[a, b])?;
                return self.int(Slt, &[difference, zero]);
            }
            (Shl, "nsw" | "nuw") => (self.int(if signed { AShr } else { LShr }, &[result, b])?, a),
            (LShr | AShr, "exact") => (self.int(Shl, &[result, b])?, a),
            (SDiv | UDiv, "exact") => (self.int(Mul, &[result, b])?, a),
            (Or, "disjoint") => (self.int(And, &[a, b])?, zero),
            (Trunc, "nsw" | "nuw") => {
                (self.compute(Op::Int(if signed { SExt } else { ZExt }), &[result], Some(ty))?, a)
            }
            _ => return Err(Problem::syntax(self.line, format!("`{flag}` is not allowed here"))),
        };
        self.int(Ne, &[computed, promised])
    }

    fn overflows(&mut self, op: IntOp, signed: bool, a: Value, b: Value) -> Read<Value> {
        let [if_signed, if_unsigned] = match op {
            Add => [SAddOverflow, UAddOverflow],
            Sub => [SSubOverflow, USubOverflow],
            _ => [SMulOverflow, UMulOverflow],
        };
        let pair = self.lifter.decls_mut().types.tuple(&[self.body.ty(a), Type::I1]).ok();
        let traps = self.constant(Op::IntegerLiteral(0), Type::I1);
        let op = Op::Int(if signed { if_signed } else { if_unsigned });
        let checked = self.compute(op, &[a, b, traps], pair)?;
        self.compute(Op::Extract(1), &[checked], None)
    }
}
