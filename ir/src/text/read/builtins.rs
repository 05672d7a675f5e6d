//! Literals and builtins.

use super::body::{BodyReader, Values};
use super::cursor::{Read, Token, invalid, unsupported};
use crate::{Convention, Effects, IntOp, Intrinsic, Op, StandIn, Type, sign_extend};
use smallvec::smallvec;
use std::hash::BuildHasher;

impl BodyReader<'_, '_, '_> {
    /// `integer_literal`, or `float_literal`, which is written as its bits.
    pub(super) fn number_literal(&mut self) -> Read<Values> {
        let ty = self.sil_type()?;
        self.cursor.expect(",")?;
        let text = self.cursor.take(Token::Number, "an integer")?.replace('_', "");
        let digits = text.trim_start_matches('-');
        let magnitude = match digits.split_at_checked(2) {
            Some(("0x", digits)) => u128::from_str_radix(digits, 16),
            Some(("0o", digits)) => u128::from_str_radix(digits, 8),
            Some(("0b", digits)) => u128::from_str_radix(digits, 2),
            _ => digits.parse(),
        };
        let value =
            magnitude.map(|value| if text.starts_with('-') { value.wrapping_neg() } else { value });
        let is_unbounded = self.types().name(ty) == "Builtin.IntLiteral";
        let value = match value {
            Ok(value) if !is_unbounded || i64::try_from(value as i128).is_ok() => value,
            _ if is_unbounded => {
                return unsupported(self.line, "integer literal of more than 64 bits");
            }
            _ => return invalid(self.line, format!("`{text}` is no integer of up to 128 bits")),
        };
        if let [low, high] = self.types().members(ty)
            && !self.types().is_exact(ty)
        {
            let (low, high) = (low.ty, high.ty);
            let halves =
                [self.constant(low, value as u64)?, self.constant(high, (value >> 64) as u64)?];
            return self.typed(Op::Aggregate, &halves, ty);
        }
        let bits = self.types().int_bits(ty).unwrap_or(64);
        self.typed(Op::IntegerLiteral(sign_extend(value as u64, bits)), &[], ty)
    }

    /// A pointer that is the same for the same text, and cannot be followed.
    pub(super) fn string_literal(&mut self) -> Read<Values> {
        self.cursor.take(Token::Word, "an encoding")?;
        let text = self.cursor.take(Token::String, "a string")?;
        let address =
            self.constant(Type::WORD, rustc_hash::FxBuildHasher.hash_one(text) >> 24 | 1 << 40)?;
        self.typed(Op::Reinterpret { forwards: false }, &[address], Type::RAW_POINTER)
    }

    pub(super) fn builtin(&mut self) -> Read<Values> {
        let full = self.cursor.take(Token::String, "the builtin's name")?.trim_matches('"');
        // The operand types follow the name, each after an underscore and with a capital.
        let is_type = |at: &usize| full[at + 1..].starts_with(|c: char| c.is_ascii_uppercase());
        let end = full.match_indices('_').map(|(at, _)| at).find(is_type).unwrap_or(full.len());
        let (name, types) = (full[..end].trim_end_matches("OrBitCast"), &full[end..]);
        if let Some(ty) = ["FPIEEE16", "FPIEEE80", "Int128"].iter().find(|&ty| types.contains(ty)) {
            let only_moves = matches!(name, "extractelement" | "insertelement" | "bitcast");
            if !only_moves {
                return unsupported(self.line, format!("arithmetic on Builtin.{ty}"));
            }
        }
        self.cursor.type_arguments(0)?;
        let args = self.operands()?;
        let ty = self.type_after(":")?;

        let int = IntOp::ALL.iter().find(|op| op.name() == name).filter(|_| !types.contains("Vec"));
        if let Some(op) =
            int.map(|&op| Op::Int(op)).or_else(|| Intrinsic::named(name).map(Op::Intrinsic))
        {
            return self.typed(op, &args, ty);
        }
        match (name, args.as_slice()) {
            ("int_expect" | "ptrtoint" | "inttoptr" | "bitcast", &[value, ..]) => {
                return self.typed(Op::Reinterpret { forwards: false }, &[value], ty);
            }
            ("stringObjectOr", _) => return self.typed(Op::Int(IntOp::Or), &args, ty),
            // The debug configuration, which is what `sil-opt` folds it to.
            ("assert_configuration", []) => return Ok(smallvec![self.constant(ty, 0)?]),
            ("assumeNonNegative", &[value]) => {
                let zero = self.constant(ty, 0)?;
                let holds = self.step(Op::Int(IntOp::Sge), &[value, zero], None)?;
                self.emit(Op::Assume, &[holds], None)?;
                return Ok(smallvec![value]);
            }
            ("assume", _) => self.emit(Op::Assume, &args, None).map(drop)?,
            ("conditionallyUnreachable" | "int_trap", []) => {
                let traps = name == "int_trap";
                let condition = self.constant(Type::I1, traps.into())?;
                self.emit(if traps { Op::CondFail } else { Op::Assume }, &[condition], None)?;
            }
            ("once", &[_, initializer]) => {
                let about = (Effects::Unknown, StandIn::Runtime);
                self.call_stand_in(
                    "#once".into(),
                    about,
                    &[(Convention::Unowned, initializer)],
                    Type::UNIT,
                )?;
            }
            ("willThrow" | "onFastPath", _) => {}
            _ => return unsupported(self.line, format!("builtin {name}")),
        }
        self.body.is_approximate = true;
        if ty == Type::UNIT {
            self.typed(Op::Aggregate, &[], ty)
        } else {
            Ok(smallvec![self.body.undef(ty)])
        }
    }
}
