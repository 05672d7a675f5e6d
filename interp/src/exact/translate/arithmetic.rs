//! The builtins that compute a number from numbers. Those on vectors do so lane by lane.
//!
//! Where LLVM gives poison, as for a shift by the whole width, these give some number. The
//! optimizer may compute such a value if nothing uses it.

use crate::exact::stop::{Result, undefined, unsupported};

/// One lane of each operand, without sign extension, and the widths of the first and of the result.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    pub operands: [u128; 3],
    pub from: u32,
    pub to: u32,
}

/// The bits of the result above its width do not matter.
pub(super) type Operation = fn(Lanes) -> Result<u128>;

/// Gives the result and whether it overflowed.
pub(super) type CheckedOperation = fn(Lanes) -> (u128, bool);

pub(super) fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

fn signed(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)).cast_signed() >> (128 - bits)
}

impl Lanes {
    fn unsigned(self) -> (u128, u128) {
        (self.operands[0], self.operands[1])
    }

    fn signed(self) -> (i128, i128) {
        (signed(self.operands[0], self.from), signed(self.operands[1], self.from))
    }

    fn float(self, index: usize) -> Result<f64> {
        let bits = self.operands[index];
        match self.from {
            32 => Ok(f32::from_bits(bits as u32).into()),
            64 => Ok(f64::from_bits(bits as u64)),
            other => unsupported(format!("arithmetic on `Float{other}`")),
        }
    }

    /// A `Double` has room enough that rounding a sum, product, quotient or root twice does no harm.
    fn rounded(self, value: f64) -> Result<u128> {
        match self.to {
            32 => Ok((value as f32).to_bits().into()),
            64 => Ok(value.to_bits().into()),
            80 => Ok(extended(value)),
            other => unsupported(format!("arithmetic on `Float{other}`")),
        }
    }

    fn unary(self, compute: fn(f64) -> f64) -> Result<u128> {
        self.rounded(compute(self.float(0)?))
    }

    fn binary(self, compute: fn(f64, f64) -> f64) -> Result<u128> {
        self.rounded(compute(self.float(0)?, self.float(1)?))
    }

    fn compare(self, test: fn(f64, f64) -> bool) -> Result<u128> {
        Ok(test(self.float(0)?, self.float(1)?).into())
    }

    /// The float nearest to an integer.
    pub(super) fn converted(self, is_negative: bool, magnitude: u128) -> Result<u128> {
        let bits = match self.to {
            32 => (magnitude as f32).to_bits().into(),
            80 if magnitude > 0 && magnitude <= u64::MAX.into() => {
                let shift = (magnitude as u64).leading_zeros();
                u128::from(16383 + 63 - shift) << 64 | magnitude << shift
            }
            _ => self.rounded(magnitude as f64)?,
        };
        Ok(bits | u128::from(is_negative) << (self.to - 1))
    }

    fn fits_signed(self, value: Option<i128>) -> bool {
        value.is_some_and(|value| signed(value.cast_unsigned(), self.to) == value)
    }

    fn fits_unsigned(self, value: Option<u128>) -> bool {
        value.is_some_and(|value| value <= mask(self.to))
    }
}

/// `value` in the x87 format, through which generic code passes its literals.
fn extended(value: f64) -> u128 {
    let (bits, sign) = (value.to_bits(), u128::from(value.is_sign_negative()) << 79);
    let (exponent, fraction) = (bits >> 52 & 0x7FF, bits << 12 >> 1);
    let (exponent, significand) = match exponent {
        0 if fraction == 0 => (0, 0),
        0 => (
            16383 - 1022 - u64::from(fraction.leading_zeros()),
            fraction << fraction.leading_zeros(),
        ),
        0x7FF => (0x7FFF, 1 << 63 | fraction),
        _ => (exponent + 16383 - 1023, 1 << 63 | fraction),
    };
    sign | u128::from(exponent) << 64 | u128::from(significand)
}

fn truncate_float(lanes: Lanes) -> Result<u128> {
    if lanes.from != 80 {
        return lanes.unary(|value| value);
    }
    let bits = lanes.operands[0];
    let (exponent, significand) = ((bits >> 64 & 0x7FFF) as i32, bits as u64);
    // The significand is rounded to the result's precision. Scaling it is exact, but for subnormals.
    let rounded = if lanes.to == 32 { (significand as f32).into() } else { significand as f64 };
    let scale = (exponent - 16383 - 63).clamp(-2000, 2000);
    let magnitude = match exponent {
        0x7FFF if significand << 1 == 0 => f64::INFINITY,
        0x7FFF => f64::NAN,
        _ => rounded * 2f64.powi(scale / 2) * 2f64.powi(scale - scale / 2),
    };
    lanes.rounded(if bits >> 79 == 1 { -magnitude } else { magnitude })
}

fn divided<T>(quotient: Option<T>) -> Result<T> {
    quotient.map_or_else(|| undefined("a division by zero, or one that overflows"), Ok)
}

/// The builtin of this name, without the types at its end.
pub(super) fn operation(name: &str) -> Option<Operation> {
    Some(match name {
        "add" => |l| Ok(l.operands[0].wrapping_add(l.operands[1])),
        "sub" => |l| Ok(l.operands[0].wrapping_sub(l.operands[1])),
        "mul" => |l| Ok(l.operands[0].wrapping_mul(l.operands[1])),
        "and" => |l| Ok(l.operands[0] & l.operands[1]),
        "or" | "stringObjectOr" => |l| Ok(l.operands[0] | l.operands[1]),
        "xor" => |l| Ok(l.operands[0] ^ l.operands[1]),
        "shl" => |l| Ok(l.operands[0].wrapping_shl(l.operands[1] as u32)),
        "lshr" => |l| Ok(l.operands[0].wrapping_shr(l.operands[1] as u32)),
        "ashr" => |l| Ok(l.signed().0.wrapping_shr(l.operands[1] as u32).cast_unsigned()),
        "udiv" | "udiv_exact" => |l| divided(l.operands[0].checked_div(l.operands[1])),
        "urem" => |l| divided(l.operands[0].checked_rem(l.operands[1])),
        "sdiv" | "sdiv_exact" => {
            |l| divided(l.signed().0.checked_div(l.signed().1)).map(i128::cast_unsigned)
        }
        "srem" => |l| divided(l.signed().0.checked_rem(l.signed().1)).map(i128::cast_unsigned),
        "cmp_eq" => |l| Ok((l.operands[0] == l.operands[1]).into()),
        "cmp_ne" => |l| Ok((l.operands[0] != l.operands[1]).into()),
        "cmp_ult" => |l| Ok((l.operands[0] < l.operands[1]).into()),
        "cmp_ule" => |l| Ok((l.operands[0] <= l.operands[1]).into()),
        "cmp_ugt" => |l| Ok((l.operands[0] > l.operands[1]).into()),
        "cmp_uge" => |l| Ok((l.operands[0] >= l.operands[1]).into()),
        "cmp_slt" => |l| Ok((l.signed().0 < l.signed().1).into()),
        "cmp_sle" => |l| Ok((l.signed().0 <= l.signed().1).into()),
        "cmp_sgt" => |l| Ok((l.signed().0 > l.signed().1).into()),
        "cmp_sge" => |l| Ok((l.signed().0 >= l.signed().1).into()),
        "zext" | "zextOrBitCast" | "trunc" | "truncOrBitCast" | "ptrtoint" | "inttoptr" => {
            |l| Ok(l.operands[0])
        }
        "sext" | "sextOrBitCast" => |l| Ok(l.signed().0.cast_unsigned()),
        "select" => |l| Ok(l.operands[if l.operands[0] & 1 == 1 { 1 } else { 2 }]),
        "int_ctlz" => |l| Ok((l.operands[0].leading_zeros() - (128 - l.from)).into()),
        "int_cttz" => |l| Ok(l.operands[0].trailing_zeros().min(l.from).into()),
        "int_ctpop" => |l| Ok(l.operands[0].count_ones().into()),
        "int_bswap" => |l| Ok(l.operands[0].swap_bytes() >> (128 - l.from)),
        "int_bitreverse" => |l| Ok(l.operands[0].reverse_bits() >> (128 - l.from)),
        "fadd" => |l| l.binary(|a, b| a + b),
        "fsub" => |l| l.binary(|a, b| a - b),
        "fmul" => |l| l.binary(|a, b| a * b),
        "fdiv" => |l| l.binary(|a, b| a / b),
        "frem" => |l| l.binary(|a, b| a % b),
        "fneg" => |l| Ok(l.operands[0] ^ 1 << (l.from - 1)),
        "int_fabs" => |l| Ok(l.operands[0] & mask(l.from) >> 1),
        "int_copysign" => {
            |l| Ok(l.operands[0] & mask(l.from) >> 1 | l.operands[1] & 1 << (l.from - 1))
        }
        "int_fma" => |l| {
            let (a, b, c) = (l.float(0)?, l.float(1)?, l.float(2)?);
            l.rounded(if l.to == 32 {
                (a as f32).mul_add(b as f32, c as f32).into()
            } else {
                a.mul_add(b, c)
            })
        },
        "int_sqrt" => |l| l.unary(f64::sqrt),
        "int_floor" => |l| l.unary(f64::floor),
        "int_ceil" => |l| l.unary(f64::ceil),
        "int_trunc" => |l| l.unary(f64::trunc),
        "int_round" => |l| l.unary(f64::round),
        "int_rint" | "int_nearbyint" => |l| l.unary(f64::round_ties_even),
        "int_sin" => |l| l.unary(f64::sin),
        "int_cos" => |l| l.unary(f64::cos),
        "int_exp" => |l| l.unary(f64::exp),
        "int_exp2" => |l| l.unary(f64::exp2),
        "int_log" => |l| l.unary(f64::ln),
        "int_log2" => |l| l.unary(f64::log2),
        "int_log10" => |l| l.unary(f64::log10),
        "fcmp_oeq" => |l| l.compare(|a, b| a == b),
        "fcmp_une" => |l| l.compare(|a, b| a != b),
        "fcmp_olt" => |l| l.compare(|a, b| a < b),
        "fcmp_ole" => |l| l.compare(|a, b| a <= b),
        "fcmp_ogt" => |l| l.compare(|a, b| a > b),
        "fcmp_oge" => |l| l.compare(|a, b| a >= b),
        "fpext" => |l| l.unary(|value| value),
        "fptrunc" => truncate_float,
        "fptosi" => |l| Ok((l.float(0)? as i128).cast_unsigned()),
        "fptoui" => |l| Ok(l.float(0)? as u128),
        "sitofp" => |l| l.converted(l.signed().0 < 0, l.signed().0.unsigned_abs()),
        "uitofp" => |l| l.converted(false, l.operands[0]),
        _ => return None,
    })
}

/// The builtin of this name that also says whether it overflowed.
pub(super) fn checked_operation(name: &str) -> Option<CheckedOperation> {
    macro_rules! checked {
        ($operands:ident, $fits:ident, $checked:ident, $wrapping:ident) => {
            |l| {
                (
                    l.operands[0].$wrapping(l.operands[1]),
                    !l.$fits(l.$operands().0.$checked(l.$operands().1)),
                )
            }
        };
    }
    Some(match name {
        "sadd_with_overflow" => checked!(signed, fits_signed, checked_add, wrapping_add),
        "ssub_with_overflow" => checked!(signed, fits_signed, checked_sub, wrapping_sub),
        "smul_with_overflow" => checked!(signed, fits_signed, checked_mul, wrapping_mul),
        "uadd_with_overflow" => checked!(unsigned, fits_unsigned, checked_add, wrapping_add),
        "usub_with_overflow" => checked!(unsigned, fits_unsigned, checked_sub, wrapping_sub),
        "umul_with_overflow" => checked!(unsigned, fits_unsigned, checked_mul, wrapping_mul),
        "s_to_s_checked_trunc" => |l| (l.operands[0], !l.fits_signed(Some(l.signed().0))),
        "s_to_u_checked_trunc" => {
            |l| (l.operands[0], !l.fits_unsigned(l.signed().0.try_into().ok()))
        }
        "u_to_s_checked_trunc" => {
            |l| (l.operands[0], !l.fits_signed(l.operands[0].try_into().ok()))
        }
        "u_to_u_checked_trunc" => |l| (l.operands[0], !l.fits_unsigned(Some(l.operands[0]))),
        _ => return None,
    })
}
