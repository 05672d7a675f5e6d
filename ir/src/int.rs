//! Integer builtins and their arithmetic.

macro_rules! int_ops {
    ($($variant:ident $name:literal,)*) => {
        /// An integer `builtin`, named as in LLVM.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum IntOp {
            $(#[doc = concat!("`", $name, "`.")] $variant,)*
        }

        impl IntOp {
            /// Every builtin.
            pub const ALL: &[IntOp] = &[$(IntOp::$variant,)*];

            /// The builtin's name without its type suffixes.
            pub fn name(self) -> &'static str {
                match self {
                    $(IntOp::$variant => $name,)*
                }
            }
        }
    };
}

int_ops! {
    Add "add", Sub "sub", Mul "mul", SDiv "sdiv", UDiv "udiv", SRem "srem", URem "urem",
    And "and", Or "or", Xor "xor", Shl "shl", LShr "lshr", AShr "ashr",
    Eq "cmp_eq", Ne "cmp_ne", Slt "cmp_slt", Sle "cmp_sle", Sgt "cmp_sgt", Sge "cmp_sge",
    Ult "cmp_ult", Ule "cmp_ule", Ugt "cmp_ugt", Uge "cmp_uge",
    Trunc "trunc", ZExt "zext", SExt "sext", Select "select",
    SAddOverflow "sadd_with_overflow", UAddOverflow "uadd_with_overflow",
    SSubOverflow "ssub_with_overflow", USubOverflow "usub_with_overflow",
    SMulOverflow "smul_with_overflow", UMulOverflow "umul_with_overflow",
}

/// What an integer builtin gives for defined operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IntResult {
    /// The bits of the result, still to be [truncated](truncate) to its width.
    Value(u64),
    /// The wrapped result, and whether it overflowed.
    Checked(u64, bool),
    /// An undefined value: the shift count is too large.
    Undefined,
    /// Undefined behaviour: a division by zero, or one that overflows.
    BadDivision,
}

/// The low `bits` bits of `value`.
#[inline]
pub fn truncate(value: u64, bits: u8) -> u64 {
    value & (u64::MAX >> (64 - u32::from(bits)))
}

/// The low `bits` bits of `value`, as a signed number.
#[inline]
pub fn sign_extend(value: u64, bits: u8) -> i64 {
    let unused = 64 - u32::from(bits);
    (value << unused) as i64 >> unused
}

impl IntOp {
    /// Whether this compares two operands and gives a `Builtin.Int1`.
    pub fn is_comparison(self) -> bool {
        use IntOp::*;
        matches!(self, Eq | Ne | Slt | Sle | Sgt | Sge | Ult | Ule | Ugt | Uge)
    }

    /// Whether this converts one operand to another width.
    pub fn is_conversion(self) -> bool {
        matches!(self, IntOp::Trunc | IntOp::ZExt | IntOp::SExt)
    }

    /// Whether some operands make this undefined behaviour.
    pub fn is_division(self) -> bool {
        matches!(self, IntOp::SDiv | IntOp::UDiv | IntOp::SRem | IntOp::URem)
    }

    /// Whether this takes a third, `Builtin.Int1` operand and gives a result and an overflow flag.
    pub fn reports_overflow(self) -> bool {
        use IntOp::*;
        matches!(
            self,
            SAddOverflow | UAddOverflow | SSubOverflow | USubOverflow | SMulOverflow | UMulOverflow
        )
    }

    /// Applies the builtin to zero-extended operands; `bits` is the width of the first.
    /// Operands that the builtin does not have are ignored.
    #[inline]
    #[doc(hidden)]
    pub fn evaluate(self, bits: u8, [a, b, c]: [u64; 3]) -> IntResult {
        use IntOp::*;
        let (sa, sb) = (sign_extend(a, bits), sign_extend(b, bits));
        let signed = |exact: i128| {
            IntResult::Checked(exact as u64, i128::from(sign_extend(exact as u64, bits)) != exact)
        };
        let unsigned = |exact: u128| IntResult::Checked(exact as u64, exact >> bits != 0);
        IntResult::Value(match self {
            SDiv | UDiv | SRem | URem if b == 0 => return IntResult::BadDivision,
            SDiv | SRem if sb == -1 && a == 1 << (bits - 1) => return IntResult::BadDivision,
            Shl | LShr | AShr if b >= u64::from(bits) => return IntResult::Undefined,
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            SDiv => (sa / sb) as u64,
            UDiv => a / b,
            SRem => (sa % sb) as u64,
            URem => a % b,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << b,
            LShr => a >> b,
            AShr => (sa >> b) as u64,
            Eq => u64::from(a == b),
            Ne => u64::from(a != b),
            Slt => u64::from(sa < sb),
            Sle => u64::from(sa <= sb),
            Sgt => u64::from(sa > sb),
            Sge => u64::from(sa >= sb),
            Ult => u64::from(a < b),
            Ule => u64::from(a <= b),
            Ugt => u64::from(a > b),
            Uge => u64::from(a >= b),
            Trunc | ZExt => a,
            SExt => sa as u64,
            Select if a != 0 => b,
            Select => c,
            SAddOverflow => return signed(i128::from(sa) + i128::from(sb)),
            SSubOverflow => return signed(i128::from(sa) - i128::from(sb)),
            SMulOverflow => return signed(i128::from(sa) * i128::from(sb)),
            UAddOverflow => return unsigned(u128::from(a) + u128::from(b)),
            USubOverflow => return unsigned(u128::from(a).wrapping_sub(u128::from(b))),
            UMulOverflow => return unsigned(u128::from(a) * u128::from(b)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edges_of_the_range() {
        assert_eq!(IntOp::SDiv.evaluate(8, [0x80, 0xff, 0]), IntResult::BadDivision);
        assert_eq!(IntOp::UDiv.evaluate(8, [0x80, 0xff, 0]), IntResult::Value(0));
        assert_eq!(IntOp::Shl.evaluate(32, [1, 32, 0]), IntResult::Undefined);
        assert_eq!(IntOp::Slt.evaluate(8, [0xff, 0, 0]), IntResult::Value(1));
        assert_eq!(IntOp::SAddOverflow.evaluate(8, [127, 1, 0]), IntResult::Checked(128, true));
        assert_eq!(IntOp::USubOverflow.evaluate(64, [0, 1, 0]), IntResult::Checked(u64::MAX, true));
    }
}
