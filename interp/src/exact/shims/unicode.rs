//! The runtime's Unicode tables, in the encodings that the library expects.

use super::{Arguments, Shim};
use crate::exact::machine::Machine;
use crate::exact::memory::Storage;
use crate::exact::stop::{Result, exhausted, unsupported};
use crate::exact::types::Ty;
use regex_syntax::hir::{Class, HirKind};
use rustc_hash::FxHashMap;
use std::iter::once;
use unicode_normalization::{
    IsNormalized, UnicodeNormalization, char as normalization, is_nfc_quick, is_nfd_quick,
};

/// By the bit that each has in `_swift_stdlib_getBinaryProperties`. We have no table for those left empty.
const PROPERTIES: [&str; 48] = [
    "CWCF", "CWCM", "CWL", "", "CWT", "CWU", "AHex", "Alpha", "Bidi_C", "Bidi_M", "CI", "Cased",
    "Dash", "DI", "Dep", "Dia", "Emoji", "EMod", "EBase", "EPres", "Ext", "", "Gr_Base", "Gr_Ext",
    "Hex", "IDC", "IDSB", "IDST", "IDS", "Ideo", "Join_C", "LOE", "Lower", "Math", "NChar",
    "Pat_Syn", "Pat_WS", "QMark", "Radical", "STerm", "SD", "Term", "UIdeo", "Upper", "VS",
    "WSpace", "XIDC", "XIDS",
];

/// By the number that the library has for each. A `char` is never a surrogate.
const CATEGORIES: [&str; 29] = [
    "Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "No", "Pc", "Pd", "Ps", "Pe", "Pi",
    "Pf", "Po", "Sm", "Sc", "Sk", "So", "Zs", "Zl", "Zp", "Cc", "Cf", "", "Co",
];

const GRAPHEME_BREAKS: [&str; 5] =
    ["gcb=Control", "gcb=Extend", "gcb=Prepend", "gcb=SpacingMark", "ExtPict"];

/// The letters in these ranges have `Indic_Conjunct_Break=Consonant`.
const CONSONANTS: [(u32, u32); 14] = [
    (0x915, 0x939),
    (0x958, 0x95F),
    (0x978, 0x97F),
    (0x995, 0x9B9),
    (0x9DC, 0x9DF),
    (0x9F0, 0x9F1),
    (0xA95, 0xAB9),
    (0xAF9, 0xAF9),
    (0xB15, 0xB39),
    (0xB5C, 0xB5F),
    (0xB71, 0xB71),
    (0xC15, 0xC39),
    (0xC58, 0xC5A),
    (0xD15, 0xD3A),
];

/// An entry has 14 bits for an offset in the table of decompositions.
const DECOMPOSITIONS_SIZE: u64 = 1 << 14;

/// What has been looked up so far.
#[derive(Default)]
pub(super) struct Tables {
    ranges: FxHashMap<&'static str, Vec<(char, char)>>,
    /// The table of decompositions in the run's memory, the bytes used of it, and each one's offset.
    table: Option<u64>,
    used: u64,
    offsets: FxHashMap<char, u64>,
}

impl Tables {
    /// The first character of the range of characters with `property` that holds `character`.
    fn range_start(&mut self, property: &'static str, character: char) -> Option<char> {
        let ranges = self.ranges.entry(property).or_insert_with(|| {
            match regex_syntax::parse(&format!(r"\p{{{property}}}")).map(|it| it.into_kind()) {
                Ok(HirKind::Class(Class::Unicode(class))) => {
                    class.iter().map(|it| (it.start(), it.end())).collect()
                }
                Ok(HirKind::Literal(only)) => {
                    String::from_utf8_lossy(&only.0).chars().map(|it| (it, it)).collect()
                }
                _ => Vec::new(),
            }
        });
        let (start, _) = *ranges.get(ranges.partition_point(|(_, end)| *end < character))?;
        (start <= character).then_some(start)
    }

    fn has(&mut self, property: &'static str, character: char) -> bool {
        self.range_start(property, character).is_some()
    }

    /// The position of the first of `properties` that `character` has, or 255.
    fn first_of(&mut self, properties: &[&'static str], character: char) -> u128 {
        properties.iter().position(|property| self.has(property, character)).unwrap_or(255) as u128
    }
}

fn scalar(a: &Arguments<'_>, index: usize) -> char {
    char::from_u32(a.words[index] as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub(super) fn find(symbol: &str) -> Option<Shim> {
    Some(match symbol {
        "_swift_stdlib_getBinaryProperties" => |m, a| {
            Ok(PROPERTIES
                .iter()
                .rev()
                .fold(0, |bits, it| bits << 1 | u128::from(m.host.unicode.has(it, scalar(a, 0)))))
        },
        "$ss7UnicodeO6ScalarV10PropertiesV25changesWhenNFKCCaseFoldedSbvg"
        | "$ss7UnicodeO6ScalarV10PropertiesV26isFullCompositionExclusionSbvg" => {
            |_, _| unsupported("a Unicode property of normalization")
        }
        "_swift_stdlib_getGeneralCategory" => {
            |m, a| Ok(m.host.unicode.first_of(&CATEGORIES, scalar(a, 0)))
        }
        "_swift_stdlib_getGraphemeBreakProperty" => {
            |m, a| Ok(m.host.unicode.first_of(&GRAPHEME_BREAKS, scalar(a, 0)))
        }
        "_swift_stdlib_isInCB_Consonant" | "_swift_stdlib_isLinkingConsonant" => |m, a| {
            let is_in_range = CONSONANTS
                .iter()
                .any(|&(first, last)| (first..=last).contains(&scalar(a, 0).into()));
            Ok((is_in_range && m.host.unicode.has("Lo", scalar(a, 0))).into())
        },
        "_swift_stdlib_getNumericType" => {
            |m, a| Ok(if digit(m, scalar(a, 0))?.is_some() { 2 } else { 255 })
        }
        "_swift_stdlib_getNumericValue" => {
            |m, a| Ok(f64::from(digit(m, scalar(a, 0))?.unwrap_or(0)).to_bits().into())
        }
        "_swift_stdlib_getNormData" => |_, a| {
            let character = scalar(a, 0);
            let decomposes = is_nfd_quick(once(character)) != IsNormalized::Yes;
            let composes = match is_nfc_quick(once(character)) {
                IsNormalized::Yes => 0,
                IsNormalized::No => 1,
                IsNormalized::Maybe => 2,
            };
            Ok(u128::from(normalization::canonical_combining_class(character)) << 3
                | composes << 1
                | u128::from(decomposes))
        },
        "_swift_stdlib_getComposition" => |_, a| {
            Ok(normalization::compose(scalar(a, 0), scalar(a, 1))
                .map_or(u32::MAX, u32::from)
                .into())
        },
        "_swift_stdlib_getDecompositionEntry" => decomposition_entry,
        "_swift_stdlib_getMapping" => |_, a| {
            let mapped = mapping(a)?.chars().next().map_or(0, u32::from);
            Ok(mapped.wrapping_sub(scalar(a, 0).into()).into())
        },
        "_swift_stdlib_getSpecialMapping" => |m, a| {
            let mapped = Some(mapping(a)?).filter(|it| it.chars().count() > 1).unwrap_or_default();
            m.memory.set_word(a.words[2], mapped.len() as u64)?;
            if mapped.is_empty() { Ok(0) } else { m.literal(mapped.as_bytes()).map(u128::from) }
        },
        _ => return None,
    })
}

/// The value of a decimal digit. They come in runs of ten.
fn digit(m: &mut Machine<'_>, character: char) -> Result<Option<u32>> {
    let tables = &mut m.host.unicode;
    if ["Nl", "No", "UIdeo"].iter().any(|it| tables.has(it, character)) {
        return unsupported(format!("the numeric value of `{character}`"));
    }
    Ok(tables
        .range_start("Nd", character)
        .map(|zero| (u32::from(character) - u32::from(zero)) % 10))
}

fn mapping(a: &Arguments<'_>) -> Result<String> {
    match (a.words[1] as u8, scalar(a, 0)) {
        (0, character) | (2, character @ '\0'..='\x7F') => Ok(character.to_uppercase().collect()),
        (1, character) => Ok(character.to_lowercase().collect()),
        _ => unsupported("title case beyond ASCII"),
    }
}

/// The address of the table of decompositions, which is filled as they are asked for.
pub(super) fn decompositions(m: &mut Machine<'_>) -> Result<u64> {
    match m.host.unicode.table {
        Some(table) => Ok(table),
        None => m
            .allocate(DECOMPOSITIONS_SIZE, Storage::Static, Ty::UNIT)
            .inspect(|&it| m.host.unicode.table = Some(it)),
    }
}

/// The scalar, and above it the offset of its decomposition: a length, then UTF-8.
fn decomposition_entry<'a>(m: &mut Machine<'a>, a: &Arguments<'a>) -> Result<u128> {
    let (character, table) = (scalar(a, 0), decompositions(m)?);
    let tables = &mut m.host.unicode;
    let offset = *tables.offsets.entry(character).or_insert(tables.used);
    if offset == tables.used {
        let text: String = once(character).nfd().collect();
        tables.used += 1 + text.len() as u64;
        if tables.used > DECOMPOSITIONS_SIZE {
            return exhausted("the table of decompositions");
        }
        m.memory.write(table + offset, &[&[text.len() as u8], text.as_bytes()].concat())?;
    }
    Ok(u128::from(offset) << 18 | u128::from(character))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_property_has_a_table() {
        let mut tables = Tables::default();
        for property in
            PROPERTIES.iter().chain(&CATEGORIES).chain(&GRAPHEME_BREAKS).filter(|it| !it.is_empty())
        {
            tables.has(property, 'a');
            assert!(!tables.ranges[property].is_empty(), "{property}");
        }
    }
}
