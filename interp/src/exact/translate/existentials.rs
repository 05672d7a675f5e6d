//! Existentials, dynamic types and checked casts.

use super::{Translator, Value};
use crate::exact::machine::Machine;
use crate::exact::stop::{Result, trap};
use crate::exact::types::{Container, HEADER, Kind, Ty};
use outlive_ir::syntax::Type;

/// The identity of the opened type in the result of an opening instruction.
fn identity(ty: &Type) -> Option<&str> {
    match ty.bare() {
        Type::Opened(identity, _) => Some(identity),
        Type::Named { base: Some(base), .. } => identity(base),
        Type::Tuple(elements) => identity(&elements.first()?.ty),
        _ => None,
    }
}

fn failed_cast(m: &Machine<'_>, source: Ty, target: Ty) -> Result {
    trap(format!(
        "Could not cast value of type '{}' to '{}'",
        m.types.name(source, true),
        m.types.name(target, true)
    ))
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn existential(&mut self, mnemonic: &str) -> Result<bool> {
        match mnemonic {
            "init_existential_addr" => {
                let (address, ty) = (self.operand()?, self.last_type()?);
                if self.machine.types.container(address.ty)? != Some(Container::Opaque) {
                    return self.malformed("an opaque existential");
                }
                let (size, to) = (self.layout(address.ty)?.size, self.define_address(ty)?);
                self.emit(move |m| {
                    m.init_opaque(m.get(address.at), size, ty).and_then(|it| m.set(to, it))
                })
            }
            "deinit_existential_addr" => {
                let address = self.operand()?.at;
                self.emit(move |m| match m.open_opaque(m.get(address))? {
                    (_, inline) if inline == m.get(address) => Ok(()),
                    (_, content) => m.deallocate(content - u64::from(HEADER)),
                })
            }
            "alloc_existential_box" => {
                let (ty, content) = (self.first_type()?, self.last_type()?);
                let to = self.define_word(ty)?;
                self.emit(move |m| m.new_box(content).and_then(|boxed| m.set(to, boxed)))
            }
            "project_existential_box" => {
                let (boxed, content) = (self.operand()?, self.first_type()?);
                self.offset(boxed, HEADER, content)
            }
            "open_existential_addr"
            | "open_existential_ref"
            | "open_existential_box"
            | "open_existential_metatype" => self.open(mnemonic),
            "value_metatype" | "existential_metatype" => self.dynamic_type(),
            "checked_cast_br" | "unconditional_checked_cast" => self.scalar_cast(),
            "checked_cast_addr_br" | "unconditional_checked_cast_addr" => self.address_cast(),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn open(&mut self, mnemonic: &str) -> Result {
        let (value, (is_address, written)) = (self.operand()?, self.last_written_type()?);
        let (Some(identity), at) = (identity(written), value.at) else {
            return self.malformed("an opened type");
        };
        if !self.is_reopened {
            return match mnemonic {
                "open_existential_addr" => {
                    self.reopen(identity, move |m| m.open_opaque(m.get(at)).map(|(ty, _)| ty))
                }
                "open_existential_metatype" => {
                    self.reopen(identity, move |m| m.types.of_bits(m.get(at)))
                }
                _ => self.reopen(identity, move |m| m.class_of(m.get(at))),
            };
        }
        let ty = self.resolve(written)?;
        match mnemonic {
            "open_existential_box" => self.offset(value, HEADER, ty),
            "open_existential_addr" => {
                let (to, modifies) =
                    (self.define_address(ty)?, self.instruction.has("mutable_access"));
                self.emit(move |m| {
                    let content = if modifies {
                        m.open_opaque_to_modify(m.get(at))?
                    } else {
                        m.open_opaque(m.get(at))?.1
                    };
                    m.set(to, content)
                })
            }
            _ => self.reinterpret(value, ty, is_address),
        }
    }

    /// `type(of:)`, which looks into an existential only for `existential_metatype`.
    fn dynamic_type(&mut self) -> Result {
        let (value, ty) = (self.operand()?, self.first_type()?);
        let (result, opens) =
            (self.define(ty)?, *self.instruction.mnemonic == *"existential_metatype");
        if result.size == 0 {
            return Ok(());
        }
        self.clear(result)?;
        self.emit(move |m| {
            let address = if value.is_address { m.get(value.at) } else { m.scratch(value.ty)? };
            if !value.is_address {
                m.store(value.span(), address)?;
            }
            let content = if opens { m.innermost(address, value.ty)? } else { (value.ty, address) };
            let dynamic = m.dynamic_type(content.1, content.0)?;
            if !value.is_address {
                m.free(address);
            }
            m.set(result.at, dynamic.bits())
        })
    }

    fn scalar_cast(&mut self) -> Result {
        let (value, is_exact) = (self.operand()?, self.instruction.has("exact"));
        let Some(&target) = self.formal_types()?.last() else { return self.malformed("a type") };
        let succeeds =
            move |m: &mut Machine<'a>| m.is_instance(m.get(value.at), value.ty, target, is_exact);
        let [success, failure] = self.successors()[..] else {
            self.emit(
                move |m| if succeeds(m)? { Ok(()) } else { failed_cast(m, value.ty, target) },
            )?;
            return self.thick(value).and_then(|value| self.reinterpret(value, target, false));
        };
        let (converted, thick) = (self.place(None, target, false)?, self.thick(value)?);
        self.widen(Value { size: 8, ..thick }, converted)?;
        let (success, failure) = (self.edge(success, &[converted])?, self.edge(failure, &[value])?);
        self.end(move |m| if succeeds(m)? { success.take(m) } else { failure.take(m) })
    }

    /// `value`, with its bits in registers even if it is a thin metatype.
    fn thick(&mut self, value: Value) -> Result<Value> {
        let Kind::ThinMetatype(instance) = self.machine.types.kind(value.ty) else {
            return Ok(value);
        };
        let thick = self.place(None, Ty::WORD, false)?;
        self.emit(move |m| m.set(thick.at, instance.bits())).map(|()| thick)
    }

    fn address_cast(&mut self) -> Result {
        let [from, to] = self.operands()?;
        let [source, target] = self.formal_types()?[..] else { return self.malformed("two types") };
        let edges = match self.successors()[..] {
            [success, failure] => Some((self.edge(success, &[])?, self.edge(failure, &[])?)),
            _ => None,
        };
        let (takes_on_success, takes_on_failure) =
            (!self.instruction.has("copy_on_success"), self.instruction.has("take_always"));
        let layout = self.layout(source)?;
        self.has_ended = edges.is_some();
        self.emit(move |m| {
            let address = m.get(from.at);
            let succeeds = m.cast((address, source), (m.get(to.at), target))?;
            if !succeeds && edges.is_none() {
                let dynamic = m.open(address, source)?.map_or(source, |(ty, _)| ty);
                return failed_cast(m, dynamic, target);
            }
            if succeeds && takes_on_success || takes_on_failure {
                m.destroy_at(address, layout)?;
            }
            edges.map_or(
                Ok(()),
                |(success, failure)| if succeeds { success.take(m) } else { failure.take(m) },
            )?;
            m.clean_up()
        })
    }
}
