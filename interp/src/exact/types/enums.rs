//! How an enum tells its cases apart.
//!
//! The strategies are Swift's, so the sizes agree. An optional also has Swift's bits. For other
//! enums, which spare bit means what is our own choice.

use super::{Kind, Layout, Nominal, Owner, Shape, Ty, Types};
use crate::exact::stop::{Result, unsupported};
use bumpalo::Bump;
use outlive_ir::syntax::{DeclarationKind, Relation};

/// Where in a value a number is kept.
#[derive(Clone, Copy)]
pub(super) enum Bits<'a> {
    Bytes {
        offset: u32,
        len: u32,
    },
    /// The position of each bit, from the least significant.
    Scattered(&'a [u32]),
}

/// Bit patterns that are no value of a type, which Swift calls extra inhabitants.
#[derive(Clone, Copy)]
pub(super) struct Niche<'a> {
    pub bits: Bits<'a>,
    pub first: u64,
    pub count: u32,
}

#[derive(Clone, Copy)]
pub(in crate::exact) struct Case<'a> {
    pub name: &'a str,
    /// The empty tuple if there is no payload, and a box if the case is indirect.
    pub ty: Ty,
    pub layout: &'a Layout<'a>,
    /// Whether the encoding gives it room for a payload.
    is_full: bool,
    /// Its position among the cases that agree with it in that.
    rank: u32,
}

pub(in crate::exact) struct Cases<'a> {
    pub all: &'a [Case<'a>],
    pub size: u32,
    /// The numbers of the full cases, and those of the others.
    full: &'a [u32],
    empty: &'a [u32],
    encoding: Encoding<'a>,
}

#[derive(Clone, Copy)]
enum Encoding<'a> {
    /// The empty cases are the first values in the niche of the one payload.
    Niche(Niche<'a>),
    /// Each full case has a tag. Empty cases share the later tags, and differ in `index`.
    Tagged { tag: Bits<'a>, index: Bits<'a>, spare: &'a [u8] },
}

impl Bits<'_> {
    fn len(self) -> u32 {
        match self {
            Bits::Bytes { len, .. } => 8 * len,
            Bits::Scattered(positions) => positions.len() as u32,
        }
    }

    #[inline]
    fn read(self, bytes: &[u8]) -> u64 {
        match self {
            Bits::Bytes { offset, len } => {
                let bytes = &bytes[offset as usize..][..len as usize];
                match bytes.first_chunk() {
                    Some(word) => u64::from_le_bytes(*word),
                    None => {
                        bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
                    }
                }
            }
            Bits::Scattered(positions) => {
                let bit = |at: u32| u64::from(bytes[at as usize / 8] >> (at % 8) & 1);
                positions.iter().rev().fold(0, |number, &at| number << 1 | bit(at))
            }
        }
    }

    /// The bits must be clear.
    #[inline]
    fn write(self, bytes: &mut [u8], number: u64) {
        match self {
            Bits::Bytes { offset, len } => {
                bytes[offset as usize..][..len as usize]
                    .copy_from_slice(&number.to_le_bytes()[..len as usize]);
            }
            Bits::Scattered(positions) => {
                for (bit, &at) in positions.iter().enumerate() {
                    bytes[at as usize / 8] |= ((number >> bit & 1) as u8) << (at % 8);
                }
            }
        }
    }

    /// The greatest of the bytes that hold the bits.
    #[inline]
    fn greatest_byte(self, bytes: &[u8]) -> u8 {
        match self {
            Bits::Bytes { offset, len } => {
                bytes[offset as usize..][..len as usize].iter().copied().max()
            }
            Bits::Scattered(positions) => positions.iter().map(|&at| bytes[at as usize / 8]).max(),
        }
        .unwrap_or(0)
    }
}

impl<'a> Niche<'a> {
    pub const NONE: Niche<'a> = Niche { bits: Bits::Scattered(&[]), first: 0, count: 0 };
    pub const MAX_COUNT: u32 = i32::MAX as u32;

    pub fn shifted(self, by: u32, arena: &'a Bump) -> Niche<'a> {
        let bits = match self.bits {
            Bits::Bytes { offset, len } => Bits::Bytes { offset: offset + by, len },
            Bits::Scattered(positions) => {
                Bits::Scattered(arena.alloc_slice_fill_iter(positions.iter().map(|at| at + 8 * by)))
            }
        };
        Niche { bits, ..self }
    }
}

impl<'a> Cases<'a> {
    pub fn number(&self, name: &str) -> Result<usize> {
        let number = self.all.iter().position(|case| case.name == name);
        number.map_or_else(|| unsupported(format!("the case `{name}`, which is not declared")), Ok)
    }

    /// The number of the case that `bytes` hold, if they hold any.
    #[inline]
    pub fn read(&self, bytes: &[u8]) -> Option<usize> {
        let number = match self.encoding {
            Encoding::Niche(niche) => {
                let rank = niche.bits.read(bytes).wrapping_sub(niche.first);
                self.empty.get(rank as usize).or(self.full.first())
            }
            Encoding::Tagged { tag, index, .. } => {
                let tag = tag.read(bytes) as usize;
                self.full.get(tag).or_else(|| {
                    let rank = match self.empty {
                        [_] => tag - self.full.len(),
                        _ => (tag - self.full.len()) << index.len() | index.read(bytes) as usize,
                    };
                    self.empty.get(rank)
                })
            }
        };
        number.map(|&number| number as usize)
    }

    /// The worst of the states of the bytes that tell the case.
    #[inline]
    pub fn tag_state(&self, states: &[u8]) -> u8 {
        match self.encoding {
            Encoding::Niche(_) if self.empty.is_empty() => 0,
            Encoding::Niche(niche) => niche.bits.greatest_byte(states),
            Encoding::Tagged { tag, .. } => tag.greatest_byte(states),
        }
    }

    /// Makes `bytes`, which begin with the payload of case `number`, a value of that case.
    #[inline]
    pub fn write(&self, number: usize, bytes: &mut [u8]) {
        let case = &self.all[number];
        bytes[case.layout.size as usize..].fill(0);
        let rank = u64::from(case.rank);
        match self.encoding {
            Encoding::Niche(_) if case.is_full => {}
            Encoding::Niche(niche) => niche.bits.write(bytes, niche.first + rank),
            Encoding::Tagged { tag, .. } if case.is_full => {
                self.clear_tag(bytes);
                tag.write(bytes, rank);
            }
            Encoding::Tagged { tag, index, .. } => {
                tag.write(bytes, self.full.len() as u64 + (rank >> index.len()));
                index.write(bytes, rank);
            }
        }
    }

    /// The bits of the payloads that the tag may use, by byte.
    #[inline]
    pub fn shared_bits(&self) -> &'a [u8] {
        if let Encoding::Tagged { spare, .. } = self.encoding { spare } else { &[] }
    }

    /// Leaves the payload at the start of `bytes`.
    #[inline]
    pub fn clear_tag(&self, bytes: &mut [u8]) {
        bytes.iter_mut().zip(self.shared_bits()).for_each(|(byte, spare)| *byte &= !spare);
    }
}

/// How many bits tell `count` things apart.
fn bits_for(count: u64) -> u32 {
    count.max(1).next_power_of_two().ilog2()
}

impl<'a> Types<'a> {
    pub(super) fn enum_layout(&mut self, ty: Ty, nominal: &'a Nominal<'a>) -> Result<Layout<'a>> {
        let dependent = self.dependent_cases(ty, nominal)?;
        let (mut all, mut full, mut empty) = (Vec::new(), Vec::new(), Vec::new());
        let mut result = Layout::plain(0, 1);
        for (stored, &is_dependent) in self.stored(ty)?.iter().zip(&dependent) {
            let layout = self.layout(stored.ty)?;
            let is_full = is_dependent || layout.size > 0 || !layout.owners.is_empty();
            let peers = if is_full { &mut full } else { &mut empty };
            peers.push(all.len() as u32);
            all.push(Case {
                name: stored.name,
                ty: stored.ty,
                layout,
                is_full,
                rank: peers.len() as u32 - 1,
            });
            (result.size, result.align) =
                (result.size.max(layout.size), result.align.max(layout.align));
            result.is_pod &= layout.is_pod;
            result.is_loadable &= layout.is_loadable;
            result.is_movable &= layout.is_movable;
        }
        let payloads: Vec<&Layout<'a>> =
            full.iter().map(|&number| all[number as usize].layout).collect();
        let empties = empty.len() as u32;
        let encoding = match payloads[..] {
            [only] if only.niche.count >= empties => {
                let Niche { bits, first, count } = only.niche;
                result.niche =
                    Niche { bits, first: first + u64::from(empties), count: count - empties };
                result.spare = if empties == 0 { only.spare } else { &[] };
                Encoding::Niche(only.niche)
            }
            _ => self.tagged(&mut result, &payloads, empties, dependent.contains(&true)),
        };
        let cases = self.arena.alloc(Cases {
            all: self.arena.alloc_slice_copy(&all),
            size: result.size,
            full: self.arena.alloc_slice_copy(&full),
            empty: self.arena.alloc_slice_copy(&empty),
            encoding,
        });
        result.shape = Shape::Enum(cases);
        result.owners = match (&payloads[..], encoding) {
            _ if payloads.iter().all(|payload| payload.owners.is_empty()) => &[],
            // An empty case leaves a small number where the reference would be, which counting ignores.
            (
                [only],
                Encoding::Niche(Niche { bits: Bits::Bytes { len: 8, .. }, first: 0..4096, .. }),
            ) if only.owners.iter().all(|(_, owner)| matches!(owner, Owner::Reference))
                && only.size == 8 =>
            {
                only.owners
            }
            _ => self.arena.alloc([(0, Owner::Enum(cases))]),
        };
        Ok(result)
    }

    /// Puts the tag in the bits that all payloads spare, and in added bytes if those are too few.
    fn tagged(
        &self,
        result: &mut Layout<'a>,
        payloads: &[&Layout<'a>],
        empties: u32,
        is_generic: bool,
    ) -> Encoding<'a> {
        let size = result.size;
        // The runtime handles generic and address-only payloads, and knows of no spare bits.
        let shares = payloads.len() > 1 && !is_generic && result.is_loadable;
        let spared = |payload: &Layout<'_>, at: u32| match at < payload.size {
            true => payload.spare.get(at as usize).copied().unwrap_or(0),
            false => 0xFF,
        };
        let common = |at| {
            payloads.iter().fold(if shares { 0xFF } else { 0 }, |bits, it| bits & spared(it, at))
        };
        let mut spare: Vec<u8> = (0..size).map(common).collect();
        let is_spare = |at: &u32| spare[*at as usize / 8] >> (at % 8) & 1 == 1;
        let index: Vec<u32> = (0..8 * size).filter(|at| !is_spare(at)).take(32).collect();
        let mut tag: Vec<u32> = (0..8 * size).rev().filter(is_spare).take(32).collect();
        let shared = if tag.is_empty() { &[][..] } else { self.arena.alloc_slice_copy(&spare) };
        let tags = payloads.len() as u64 + u64::from(empties).div_ceil(1 << index.len());
        let added = match bits_for(tags).saturating_sub(tag.len() as u32) {
            0 => 0,
            bits => bits.div_ceil(8).next_power_of_two(),
        };
        result.size += added;
        tag.extend(8 * size..8 * result.size);
        spare.resize(result.size as usize, 0xFF);
        tag.iter()
            .take(bits_for(tags) as usize)
            .for_each(|&at| spare[at as usize / 8] &= !(1 << (at % 8)));
        result.spare = self.arena.alloc_slice_copy(&spare);
        let tag = match shared {
            [] => Bits::Bytes { offset: size, len: added },
            _ => Bits::Scattered(self.arena.alloc_slice_copy(&tag)),
        };
        if payloads.len() != 1 && tags > 0 {
            let count = ((1u64 << tag.len()) - tags).min(Niche::MAX_COUNT.into()) as u32;
            result.niche = Niche { bits: tag, first: tags, count };
        }
        let index = if empties > 1 { &index[..] } else { &[] };
        Encoding::Tagged {
            tag,
            index: Bits::Scattered(self.arena.alloc_slice_copy(index)),
            spare: shared,
        }
    }

    /// For each case, whether the size of its payload depends on the enum's generic arguments.
    fn dependent_cases(&mut self, ty: Ty, nominal: &'a Nominal<'a>) -> Result<Vec<bool>> {
        if nominal.parameters.is_empty() {
            return Ok(vec![false; nominal.declaration.cases.len()]);
        }
        let environment = self.environment_of(ty);
        let mut arguments = vec![Ty::UNKNOWN; nominal.parameters.len()];
        let around = std::iter::successors(Some(nominal), |it| it.parent);
        for requirement in around.flat_map(|it| &it.declaration.requirements) {
            let subject = requirement.subject.path().unwrap_or_default();
            if let Some(at) = nominal.parameters.iter().position(|it| *it == subject)
                && requirement.relation == Relation::Conforms
            {
                let bound = self.resolve(&requirement.bound, &environment)?;
                if self.is_class_bound(bound)? {
                    arguments[at] = environment.bindings[at].1;
                }
            }
        }
        let generic = self.nominal_type(nominal, &arguments)?;
        self.stored(generic)?.iter().map(|case| self.is_dependent(case.ty)).collect()
    }

    fn is_dependent(&mut self, ty: Ty) -> Result<bool> {
        let parts = match self.kind(ty) {
            Kind::Unknown => return Ok(true),
            Kind::Tuple(elements, _) => elements.to_vec(),
            Kind::FixedArray(_, element) => vec![element],
            Kind::Nominal(nominal, [_, ..])
                if nominal.declaration.kind != DeclarationKind::Class =>
            {
                self.stored(ty)?.iter().map(|member| member.ty).collect()
            }
            _ => Vec::new(),
        };
        for part in parts {
            if self.recurse(|types| types.is_dependent(part))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
