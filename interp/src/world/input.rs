//! Inputs, and the randomness that derives from them.

use std::fmt;

/// One input of a function: its arguments, the globals, and all that external calls do.
///
/// The number is all there is to it; what it stands for depends on the function's signature. Low
/// numbers are the extreme cases: 0 has distinct, solely owned objects and calls that overwrite
/// all they can, and 1 has as much aliasing as the types allow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Input(pub u64);

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The habits of one input's world. Each is a chance in sixteen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    /// A reference or an aliasable address names something that exists already.
    pub alias: u8,
    /// The world keeps a count of an object that it hands over or is given.
    pub keep: u8,
    /// An optional is `none`.
    pub nil: u8,
    /// A call overwrites a given variable that it can reach, or drops a count that it kept.
    pub overwrite: u8,
}

impl Input {
    /// Its calls overwrite nothing that they are not handed, which makes it the cheapest to run.
    pub(crate) const GENTLE: Input = Input(2);

    pub(super) fn style(self) -> Style {
        let (alias, keep, nil, overwrite) = match self.0 {
            0 => (0, 0, 0, 16),
            1 => (16, 0, 0, 3),
            2 => (0, 6, 8, 0),
            3 => (6, 3, 4, 6),
            _ => {
                let mut dice = self.dice().for_call(u32::MAX);
                let mut pick = |chances: [u8; 4]| chances[dice.below(4)];
                (pick([0, 4, 8, 16]), pick([0, 0, 4, 10]), pick([0, 3, 6, 12]), pick([0, 3, 8, 16]))
            }
        };
        Style { alias, keep, nil, overwrite }
    }

    /// The dice with which the caller prepares it.
    pub(super) fn dice(self) -> Dice {
        Dice(mix(0, self.0))
    }

    /// A Boolean argument. Neighbouring inputs disagree on all of them, and four in a row give
    /// any two neighbouring arguments every combination.
    pub(super) fn flag(self, position: usize) -> bool {
        let varied = mix(self.0 >> 2, position as u64) >> 7;
        (self.0 ^ (self.0 >> 1 & position as u64) ^ varied) & 1 == 0
    }
}

/// Folds `word` into `hash`, with SplitMix64's finalizer. Stored cases name inputs by number, so
/// this must not vary with a dependency's version.
#[inline]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let mut z = (hash.rotate_left(23) ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Dice(pub u64);

impl Dice {
    /// The dice for the external call with this ordinal.
    #[inline]
    pub fn for_call(self, call: u32) -> Dice {
        Dice(self.0.wrapping_add(u64::from(call).wrapping_mul(0xd1b5_4a32_d192_ed03)))
    }

    /// The wyrand generator.
    #[inline]
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        (product >> 64) as u64 ^ product as u64
    }

    /// A number under `bound`.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        (((self.word() >> 32) * bound as u64) >> 32) as usize
    }

    /// True `sixteenths` times in sixteen.
    #[inline]
    pub fn chance(&mut self, sixteenths: u8) -> bool {
        self.word() >> 60 < u64::from(sixteenths)
    }

    /// An integer of `bits` bits: mostly small, else near one of `constants`, or a boundary.
    #[inline]
    pub fn integer(&mut self, bits: u8, constants: &[u64]) -> u64 {
        let word = self.word();
        let (kind, rest) = (word >> 60, word & (u64::MAX >> 4));
        let sign = 1u64 << (bits - 1);
        let constant = || constants[(((rest >> 28) * constants.len() as u64) >> 32) as usize];
        let value = match kind {
            0..=3 if !constants.is_empty() => constant(),
            4 if !constants.is_empty() => constant().wrapping_add(rest & 2).wrapping_sub(1),
            0..=12 => rest & if kind < 10 { 3 } else { 15 },
            13 => [u64::MAX, sign, sign - 1, u64::from(bits)][rest as usize & 3],
            14 => (rest & 127).wrapping_sub(64),
            _ => self.word(),
        };
        outlive_ir::truncate(if bits == 1 { rest } else { value }, bits)
    }
}
