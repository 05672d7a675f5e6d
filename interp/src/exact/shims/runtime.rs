//! Swift's runtime: its objects, key paths and reports of failure.

use super::{Arguments, Shim, unicode};
use crate::exact::machine::{Machine, Step};
use crate::exact::memory::{ADDRESS_BITS, Storage};
use crate::exact::stop::{Result, trap, undefined};
use crate::exact::types::{Kind, Ty};

const MAIN_ACTOR: &str = "outlive_main_actor";
const HASHING: &str = "_swift_stdlib_Hashing_parameters";

/// The storage of each empty collection: its symbol, its class, and its words after the header.
const EMPTY: [(&str, &str, &[u64]); 3] = [
    ("_swiftEmptyArrayStorage", "__EmptyArrayStorage", &[0, 1]),
    ("_swiftEmptyDictionarySingleton", "__EmptyDictionarySingleton", &[0, 0, 0, 0, 1, 1, !1]),
    ("_swiftEmptySetSingleton", "__EmptySetSingleton", &[0, 0, 0, 0, 1, !1]),
];

/// The runtime's global that the embedded library defines for itself under `symbol`.
pub(in crate::exact) fn runtime_global(symbol: &str) -> Option<&'static str> {
    let name = symbol
        .strip_prefix("$es")
        .or(symbol.strip_prefix("$ss"))?
        .strip_suffix("vp")?
        .trim_start_matches(|c: char| c.is_ascii_digit());
    EMPTY.iter().map(|(own, ..)| *own).chain([HASHING]).find(|own| name.starts_with(own))
}

/// The address of a new global, if the runtime defines `symbol`.
pub(in crate::exact) fn create_global(m: &mut Machine<'_>, symbol: &str) -> Result<Option<u64>> {
    let (storage, ty, words) = match EMPTY.iter().find(|(own, ..)| *own == symbol) {
        Some((_, class, words)) => {
            (Storage::StaticObject, m.types.library_type(class, &[])?, [&[0, 0], *words].concat())
        }
        None if symbol == MAIN_ACTOR => {
            (Storage::StaticObject, m.types.library_type("MainActor", &[])?, vec![0, 0])
        }
        // As under SWIFT_DETERMINISTIC_HASHING, so that the order of a set is the same in all runs.
        None if symbol == HASHING => (Storage::Static, Ty::UNIT, vec![0, 0, 1]),
        None if symbol == "_swift_stdlib_nfd_decompositions" => {
            (Storage::Static, Ty::UNIT, vec![unicode::decompositions(m)?])
        }
        None => return Ok(None),
    };
    let address = m.allocate(8 * words.len() as u64, storage, ty)?;
    let bytes: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
    m.memory.write(address, &bytes).map(|()| Some(address))
}

pub(super) fn find(symbol: &str) -> Option<Shim> {
    Some(match symbol {
        "$ss32_swift_stdlib_Hashing_parameters_WZ" | "swift_willThrowTypedImpl" => |_, _| Ok(0),
        "swift_stdlib_isStackAllocationSafe" => |_, _| Ok(0),
        "$sScM6sharedScMvgZ" => |m, _| m.global(MAIN_ACTOR).map(u128::from),
        "swift_task_isCurrentExecutor" | "_swift_stdlib_has_malloc_size" => |_, _| Ok(1),
        "_swift_stdlib_malloc_size" => |m, a| Ok(m.memory.at(a.words[0])?.size.into()),
        "swift_retainCount" => |m, a| Ok(m.memory.at(a.words[0] & ADDRESS_BITS)?.count.into()),
        "swift_bufferAllocate" => |m, a| {
            let class = m.types.of_bits(a.words[0])?;
            m.allocate(a.words[1], Storage::Object, class).map(u128::from)
        },
        "_swift_getSwiftClassInstanceExtents" => |m, a| {
            let class = m.types.of_bits(a.words[0])?;
            Ok(u128::from(m.types.instance_layout(class)?.size) << 64)
        },
        "_swift_class_getSuperclass" => |m, a| {
            let class = m.types.of_bits(a.words[0])?;
            Ok(m.types.superclass(class)?.map_or(0, Ty::bits).into())
        },
        "_swift_isClassOrObjCExistentialType" => {
            |m, a| Ok((m.types.is_class(a.ty(0)?) || a.ty(0)? == Ty::ANY_OBJECT).into())
        }
        "outlive_trap" => {
            |m, a| trap(String::from_utf8_lossy(m.memory.read(a.words[0], a.words[1] as usize)?))
        }
        "_swift_stdlib_reportUnimplementedInitializer"
        | "_swift_stdlib_reportUnimplementedInitializerInFile" => {
            |_, _| trap("Use of unimplemented initializer")
        }
        "swift_getAtKeyPath" => |m, a| {
            let [result, root, path, ..] = a.words;
            m.read_key_path(path, (root, a.ty(0)?), (result, a.ty(1)?)).map(|()| 0)
        },
        "swift_setAtWritableKeyPath" | "swift_setAtReferenceWritableKeyPath" => |m, a| {
            let [root, path, value, ..] = a.words;
            m.write_key_path(path, (root, a.ty(0)?), (value, a.ty(1)?)).map(|()| 0)
        },
        "$ss18_appendingKeyPaths4root4leafq1_s0B4PathCyxq_G_AEyq_q0_GtAEyxq0_GRb1_r2_lF"
        | "outlive_appendKeyPaths" => append_key_paths,
        "$ss10AnyKeyPathC2eeoiySbAB_ABtFZ" => {
            |m, a| m.key_paths_are_equal(a.words[0], a.words[1]).map(u128::from)
        }
        "$ss10AnyKeyPathC19_storedInlineOffsetSiSgvg" => |m, a| {
            let inline = |step| {
                if let Step::Inline(offset) = step { Some(u128::from(offset)) } else { None }
            };
            let offset: Option<u128> =
                m.components(a.words[0])?.iter().map(|it| inline(it.step)).sum();
            Ok(offset.unwrap_or(1 << 64))
        },
        _ => return None,
    })
}

/// The root and the value of a key path, and how it can be written.
fn key_path_class<'a>(m: &mut Machine<'a>, path: u64) -> Result<(&'a str, Ty, Ty)> {
    let class = m.class_of(path)?;
    match m.types.kind(class) {
        Kind::Nominal(nominal, &[root, value]) => Ok((nominal.path, root, value)),
        _ => undefined("what is no key path is used as one"),
    }
}

fn append_key_paths<'a>(m: &mut Machine<'a>, a: &Arguments<'a>) -> Result<u128> {
    let ((first, root, _), (second, _, value)) =
        (key_path_class(m, a.words[0])?, key_path_class(m, a.words[1])?);
    let name = match (first, second) {
        (_, "ReferenceWritableKeyPath") => second,
        (_, "WritableKeyPath") => first,
        _ => "KeyPath",
    };
    let components = [m.components(a.words[0])?, m.components(a.words[1])?].concat();
    components.iter().filter_map(|it| it.indices).try_for_each(|indices| m.retain(indices))?;
    let class = m.types.library_type(name, &[root, value])?;
    m.new_key_path(class, components).map(u128::from)
}
