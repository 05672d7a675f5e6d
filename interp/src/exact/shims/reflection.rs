//! What `mirrors.swift` and `printing.swift` need to know about a value in an `Any`.

use super::{Arguments, Shim};
use crate::exact::machine::Machine;
use crate::exact::memory::{UNCOUNTED, word};
use crate::exact::stop::{Result, undefined, unsupported};
use crate::exact::types::{Field, HEADER, Kind, Shape, Ty};

pub(super) fn find(symbol: &str) -> Option<Shim> {
    Some(match symbol {
        "outlive_typeName" => |m, a| {
            let name = m.types.name(m.types.of_bits(a.words[0])?, a.words[1] & 1 == 1);
            m.literal(name.as_bytes()).map(u128::from)
        },
        "outlive_kind" => |m, a| {
            // The cases of `_OutliveKind`.
            let ty = m.types.of_bits(a.words[0])?;
            Ok(match (m.types.kind(ty), m.types.layout(ty)?.shape) {
                _ if m.types.is_class(ty) => 0,
                _ if m.types.wrapped(ty).is_some() => 1,
                (Kind::Nominal(..), Shape::Enum(_)) => 2,
                (Kind::Nominal(..), _) => 3,
                (Kind::Tuple(..), _) => 4,
                (Kind::Metatype(_) | Kind::ThinMetatype(_), _) => 5,
                (Kind::Function { .. } | Kind::Code { .. }, _) => 6,
                _ => 7,
            })
        },
        "outlive_caseName" => |m, a| {
            let (ty, address) = m.innermost(a.words[0], Ty::ANY)?;
            let cases = m.types.layout(ty)?.cases()?;
            m.literal(cases.all[m.case_at(cases, address)?].name.as_bytes()).map(u128::from)
        },
        "outlive_childCount" => |m, a| Ok(children(m, a.words[0], a.words[1])?.1.len() as u128),
        "outlive_childLabel" => |m, a| {
            let field = child(m, a.words[0], a.words[1], a.words[2])?.1;
            m.literal(field.name.as_bytes()).map(u128::from)
        },
        "outlive_child" => copy_child,
        _ => return None,
    })
}

/// The parts of the value in the `Any` at `any`, and the address that their offsets count from. Of
/// an object they are the fields that the class `declarer` adds.
fn children<'a>(m: &mut Machine<'a>, any: u64, declarer: u64) -> Result<(u64, Vec<Field<'a>>)> {
    let (ty, address) = m.innermost(any, Ty::ANY)?;
    if m.types.is_class(ty) {
        let class = m.types.of_bits(declarer)?;
        let inherited =
            m.types.superclass(class)?.map(|it| m.types.instance_layout(it)).transpose()?;
        let fields = &m.types.instance_layout(class)?.fields()
            [inherited.map_or(0, |it| it.fields().len())..];
        return Ok((m.memory.word(address)?, fields.to_vec()));
    }
    let layout = m.types.layout(ty)?;
    let (Shape::Enum(cases), Kind::Nominal(nominal, _)) = (layout.shape, m.types.kind(ty)) else {
        return Ok((address, layout.fields().to_vec()));
    };
    let number = m.case_at(cases, address)?;
    let case = cases.all[number];
    let payload = Field { name: case.name, ty: case.ty, offset: 0, layout: case.layout };
    Ok((
        address,
        Vec::from_iter(nominal.declaration.cases[number].payload.is_some().then_some(payload)),
    ))
}

fn child<'a>(m: &mut Machine<'a>, any: u64, declarer: u64, index: u64) -> Result<(u64, Field<'a>)> {
    let (base, fields) = children(m, any, declarer)?;
    fields
        .get(index as usize)
        .map_or_else(|| undefined("a mirror has no such child"), |field| Ok((base, *field)))
}

fn copy_child<'a>(m: &mut Machine<'a>, a: &Arguments<'a>) -> Result<u128> {
    let [result, any, declarer, index, ..] = a.words;
    let (base, field) = child(m, any, declarer, index)?;
    let address = base + u64::from(field.offset);
    let mut bytes = m.memory.view(address, field.layout.size as usize)?.0.to_vec();
    let (parent, _) = m.innermost(any, Ty::ANY)?;
    if let Shape::Enum(cases) = m.types.layout(parent)?.shape {
        cases.clear_tag(&mut bytes);
    } else {
        m.check(address, field.layout)?;
    }
    // A borrowed copy of the child, as a value of a type that an `Any` can hold.
    let ty = match m.types.kind(field.ty) {
        Kind::Box(content) => {
            let size = m.types.layout(content)?.size as usize;
            bytes = m.memory.view(word(&bytes) + u64::from(HEADER), size)?.0.to_vec();
            content
        }
        Kind::Weak(ty) | Kind::Unowned(ty) | Kind::Unmanaged(ty) => {
            let object = word(&bytes) & !UNCOUNTED;
            let is_gone =
                m.memory.find(object).is_none_or(|it| it.is_dying) && m.types.wrapped(ty).is_some();
            bytes[..8].copy_from_slice(&if is_gone { 0 } else { object }.to_le_bytes());
            ty
        }
        Kind::ThinMetatype(instance) => {
            bytes = instance.bits().to_le_bytes().into();
            m.types.intern(Kind::Metatype(instance))?
        }
        Kind::Literal => return unsupported("the reflection of a literal"),
        _ => field.ty,
    };
    let copy = m.scratch(ty)?;
    m.memory.write(copy, &bytes)?;
    let content = m.innermost(copy, ty)?;
    m.erase(content.1, content.0, result, Ty::ANY)?;
    m.free(copy);
    Ok(0)
}
