//! Dynamic casts, by the rules of Swift's runtime.

use super::Machine;
use crate::exact::stop::{Result, exhausted};
use crate::exact::types::{Kind, Ty};

/// How many existentials, optionals and tuples a cast may look into.
const MAX_DEPTH: u32 = 200;

/// The collections whose casts go element by element, and the shims that do so.
const COLLECTIONS: [(&str, &str); 3] = [
    ("Array", "outlive_castArray"),
    ("Set", "outlive_castSet"),
    ("Dictionary", "outlive_castDictionary"),
];

/// A value in memory, or the room for one.
type Place = (u64, Ty);

impl Machine<'_> {
    /// If the value at `from` can be one of the type of `to`, initializes that with a copy.
    pub fn cast(&mut self, from: Place, to: Place) -> Result<bool> {
        self.cast_within(from, to, MAX_DEPTH)
    }

    fn cast_within(
        &mut self,
        (from, source): Place,
        (to, target): Place,
        depth: u32,
    ) -> Result<bool> {
        let Some(depth) = depth.checked_sub(1) else { return exhausted("the nesting of a cast") };
        if source == target {
            let layout = self.types.layout(source)?;
            return self.copy_value(from, to, layout).map(|()| true);
        }
        let container = self.as_existential(source)?;
        let opened = self.open(from, container)?;
        // `AnyHashable` has conformances of its own, besides those of what it holds.
        if (opened.is_none() || container != source)
            && self.cast_directly((from, source), (to, target), depth)?
        {
            return Ok(true);
        }
        if let Some((content, address)) = opened {
            return self.cast_within((address, content), (to, target), depth);
        }
        let wrapped = self.types.wrapped(source);
        let is_none = wrapped.is_some() && !self.is_some(source, from)?;
        if let Some(inner) = self.types.wrapped(target) {
            // A `none` keeps its distance from the innermost type.
            let nests_deeper = self.optional_depth(target) > self.optional_depth(source);
            if is_none && !nests_deeper {
                return self.wrap(target, to, false).map(|()| true);
            }
            let source = wrapped.filter(|_| !is_none).unwrap_or(source);
            if self.cast_within((from, source), (to, inner), depth)? {
                return self.wrap(target, to, true).map(|()| true);
            }
        }
        match wrapped {
            Some(wrapped) if !is_none => self.cast_within((from, wrapped), (to, target), depth),
            _ => Ok(false),
        }
    }

    fn optional_depth(&self, ty: Ty) -> usize {
        std::iter::successors(self.types.wrapped(ty), |&it| self.types.wrapped(it)).count()
    }

    /// The shims lay `AnyHashable` out as `any Hashable`.
    fn as_existential(&mut self, ty: Ty) -> Result<Ty> {
        if self.types.arguments_of(ty, "AnyHashable").is_none() {
            return Ok(ty);
        }
        let protocol = self.types.library_type("Hashable", &[])?;
        self.types.existential(&[protocol])
    }

    /// A cast that looks into neither an existential nor an optional.
    fn cast_directly(
        &mut self,
        (from, source): Place,
        (to, target): Place,
        depth: u32,
    ) -> Result<bool> {
        let (dynamic, bound) = (self.dynamic_type(from, source)?, self.as_existential(target)?);
        if bound != target && self.types.wrapped(source).is_some() && self.is_some(source, from)? {
            return Ok(false);
        }
        if self.types.satisfies(dynamic, bound)? {
            let layout = self.types.layout(source)?;
            match self.types.kind(bound) {
                Kind::Existential(..) | Kind::ExistentialMetatype(_) => {
                    self.erase(from, dynamic, to, bound)?
                }
                _ => self.copy_value(from, to, layout)?,
            }
            return Ok(true);
        }
        if target == Ty::ANY_OBJECT
            && (self.types.wrapped(source).is_none() || !self.is_some(source, from)?)
        {
            let entry = self.entry("outlive_box", &[source])?;
            let object = self.run(entry, &[from])?;
            return self.memory.set_word(to, object).map(|()| true);
        }
        if self.types.arguments_of(dynamic, "_OutliveValue").is_some() {
            let value = self.types.instance_layout(dynamic)?.field("value")?;
            return self.cast_within(
                (self.memory.word(from)? + u64::from(value.offset), value.ty),
                (to, target),
                depth,
            );
        }
        if let (Kind::Tuple(_, labels), Kind::Tuple(_, wanted)) =
            (self.types.kind(source), self.types.kind(target))
        {
            let agree = labels.len() == wanted.len()
                && labels.iter().zip(wanted).all(|(a, b)| a.zip(*b).is_none_or(|(a, b)| a == b));
            return Ok(agree && self.cast_tuple((from, source), (to, target), depth)?);
        }
        for (collection, shim) in COLLECTIONS {
            if let (Some(a), Some(b)) = (
                self.types.arguments_of(source, collection),
                self.types.arguments_of(target, collection),
            ) {
                let entry = self.entry(shim, &[a, b].concat())?;
                return Ok(self.run(entry, &[from, to])? & 1 == 1);
            }
        }
        Ok(false)
    }

    fn cast_tuple(
        &mut self,
        (from, source): Place,
        (to, target): Place,
        depth: u32,
    ) -> Result<bool> {
        let (sources, targets) =
            (self.types.layout(source)?.fields(), self.types.layout(target)?.fields());
        for (done, (a, b)) in sources.iter().zip(targets).enumerate() {
            if !self.cast_within(
                (from + u64::from(a.offset), a.ty),
                (to + u64::from(b.offset), b.ty),
                depth,
            )? {
                self.nested(0, |machine| {
                    targets[..done].iter().try_for_each(|it| {
                        machine.destroy_at(to + u64::from(it.offset), it.layout)
                    })?;
                    machine.clean_up()
                })?;
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a reference or a metatype, perhaps optional or in an existential, is one of `target`.
    /// If `is_exact`, a subclass is not.
    pub fn is_instance(
        &mut self,
        bits: u64,
        source: Ty,
        target: Ty,
        is_exact: bool,
    ) -> Result<bool> {
        let unwrapped = |ty| self.types.wrapped(ty).unwrap_or(ty);
        let (inner, bound) = (unwrapped(source), unwrapped(target));
        let dynamic = match self.types.kind(inner) {
            _ if bits == 0 && inner != source => return Ok(bound != target),
            Kind::ThinMetatype(instance) => self.types.intern(Kind::Metatype(instance))?,
            Kind::Metatype(_) | Kind::ExistentialMetatype(_) => {
                self.types.intern(Kind::Metatype(self.types.of_bits(bits)?))?
            }
            _ => self.class_of(bits)?,
        };
        if is_exact { Ok(dynamic == bound) } else { self.types.satisfies(dynamic, bound) }
    }
}
