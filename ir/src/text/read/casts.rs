//! Casts, existentials and the other instructions that change only how a value is seen.

use super::body::{BodyReader, Values};
use super::cursor::{Read, unsupported};
use crate::{Block, Convention, Counted, Effects, Op, StandIn, Type, TypeKind, Value};
use smallvec::smallvec;

const FORWARD: Op = Op::Reinterpret { forwards: true };
const VIEW: Op = Op::Reinterpret { forwards: false };
const CAST: (Effects, StandIn) = (Effects::ReadOnly, StandIn::Foldable);

impl BodyReader<'_, '_, '_> {
    /// Reads one of this module's instructions, or else a terminator.
    pub(super) fn cast(&mut self) -> Read<Values> {
        match self.opcode {
            "unchecked_value_cast"
            | "convert_function"
            | "open_existential_ref"
            | "bridge_object_to_ref" => {
                self.skip_flags()?;
                self.conversion(FORWARD)
            }
            "unchecked_bitwise_cast"
            | "unchecked_trivial_bit_cast"
            | "unchecked_addr_cast"
            | "address_to_pointer"
            | "raw_pointer_to_ref"
            | "ref_to_unmanaged"
            | "unmanaged_to_ref"
            | "bridge_object_to_word"
            | "convert_escape_to_noescape"
            | "open_existential_addr"
            | "pointer_to_address" => {
                self.skip_flags()?;
                let _ = self.cursor.eat("immutable_access") || self.cursor.eat("mutable_access");
                self.conversion(VIEW)
            }
            "end_init_let_ref"
            | "drop_deinit"
            | "begin_dealloc_ref"
            | "mark_dependence"
            | "unchecked_ownership_conversion"
            | "mark_unresolved_non_copyable_value"
            | "copyable_to_moveonlywrapper"
            | "moveonlywrapper_to_copyable"
            | "copyable_to_moveonlywrapper_addr"
            | "moveonlywrapper_to_copyable_addr" => {
                let value = self.first_operand()?;
                self.typed(FORWARD, &[value], self.body.ty(value))
            }
            "ref_to_bridge_object" | "value_to_bridge_object" => {
                let value = self.first_operand()?;
                let ty = self.resolver.any_object("Builtin.BridgeObject".into());
                self.typed(FORWARD, &[value], ty)
            }
            "init_existential_ref" => {
                let name = self.value_name()?;
                let value = self.value(name, None)?;
                while self.cursor.eat_pair(":", "$") {
                    self.cursor.type_expr()?;
                }
                let ty = self.type_after(",")?;
                self.typed(FORWARD, &[value], ty)
            }
            // Metatypes carry no information at run time.
            "init_existential_metatype" | "open_existential_metatype" => {
                self.operand()?;
                let ty = self.type_after(if self.cursor.at(",") { "," } else { "to" })?;
                Ok(smallvec![self.step(Op::Metatype, &[], Some(ty))?])
            }
            "value_metatype" | "existential_metatype" => {
                let ty = self.sil_type()?;
                self.operand_after(",")?;
                Ok(smallvec![self.step(Op::Metatype, &[], Some(ty))?])
            }
            "bind_memory" | "rebind_memory" => {
                self.first_operand()?;
                Ok(smallvec![self.constant(Type::WORD, 0)?])
            }
            "mark_dependence_addr"
            | "end_cow_mutation_addr"
            | "dealloc_stack_ref"
            | "alloc_global"
            | "debug_step"
            | "ignored_use"
            | "mark_function_escape" => {
                self.cursor.skip_statement()?;
                self.body.is_approximate = true;
                Ok(Values::new())
            }

            "strong_copy_unmanaged_value" => {
                let unmanaged = self.operand()?;
                let name = self
                    .types()
                    .name(self.body.ty(unmanaged))
                    .trim_start_matches("@sil_unmanaged ");
                let ty = self.types().find(name);
                let object = self.step(VIEW, &[unmanaged], ty)?;
                self.plain(Op::CopyValue, &[object])
            }
            "unmanaged_retain_value" | "unmanaged_release_value" => {
                let retains = self.opcode == "unmanaged_retain_value";
                let value = self.first_operand()?;
                self.body.is_approximate = true;
                self.plain(
                    if retains { Op::Retain(Counted::Value) } else { Op::Release(Counted::Value) },
                    &[value],
                )
            }
            // Only strong references are counted.
            "unowned_retain" | "unowned_release" => self.first_operand().map(|_| Values::new()),

            "init_existential_addr" => {
                let container = self.operand()?;
                let content = self.type_after(",")?;
                self.existential_content(Op::InitExistential, container, content)
            }
            "alloc_existential_box" => {
                let (ty, content) = (self.sil_type()?, self.type_after(",")?);
                let error = self.step(Op::AllocRef, &[], Some(ty))?;
                let container = self.error_container(error)?;
                self.existential_content(Op::InitExistential, container, content)?;
                Ok(smallvec![error])
            }
            "project_existential_box" => {
                let (content, error) = (self.sil_type()?, self.operand_after("in")?);
                let container = self.error_container(error)?;
                self.existential_content(Op::ExistentialContent, container, content)
            }
            "open_existential_box" => {
                let (error, ty) = (self.operand()?, self.type_after("to")?);
                let container = self.error_container(error)?;
                self.typed(VIEW, &[container], ty)
            }

            "unconditional_checked_cast" => {
                self.skip_flags()?;
                let value = self.operand()?;
                self.cursor.expect("to")?;
                let target = self.bare_type()?;
                let is_decided = self.is_decided_by_class(value, target);
                self.typed(if is_decided { Op::CheckedCast } else { FORWARD }, &[value], target)
            }
            "unconditional_checked_cast_addr" => {
                self.skip_flags()?;
                let (from, to) = self.cast_addresses()?;
                self.convert(from, to)?;
                self.plain(Op::DestroyAddr, &[from])
            }
            _ => self.terminator().map(|()| Values::new()),
        }
    }

    pub(super) fn checked_cast_br(&mut self) -> Read<(Op, Values)> {
        self.flags(|flags| flags.take("prohibit_isolated_conformances"))?;
        self.cursor.type_expr()?;
        let value = self.operand_after("in")?;
        self.cursor.expect("to")?;
        let target = self.bare_type()?;
        let [success, failure] = self.two_targets()?;
        if self.is_decided_by_class(value, target) {
            return Ok((Op::CheckedCastBr([success, failure]), smallvec![value]));
        }
        let succeeds = self.ask_whether(Convention::Guaranteed, value, target)?;
        let success = self.new_block(|reader| {
            let cast = reader.step(FORWARD, &[value], Some(target))?;
            reader.emit(Op::Br(success), &[cast], None)
        })?;
        let passed = self.body.has_ownership.then_some(value);
        let failure =
            self.new_block(|reader| reader.emit(Op::Br(failure), passed.as_slice(), None))?;
        Ok((Op::CondBr([success, failure]), smallvec![succeeds]))
    }

    pub(super) fn checked_cast_addr_br(&mut self) -> Read<(Op, Values)> {
        self.skip_flags()?;
        let takes = match self.cursor.advance() {
            "take_always" => [true, true],
            "take_on_success" => [true, false],
            "copy_on_success" => [false, false],
            other => return unsupported(self.line, format!("checked_cast_addr_br {other}")),
        };
        let (from, to) = self.cast_addresses()?;
        let mut targets = self.two_targets()?;
        let succeeds = self.ask_whether(Convention::InGuaranteed, from, self.body.ty(to))?;
        for (index, target) in targets.iter_mut().enumerate() {
            *target = self.new_block(|reader| {
                if index == 0 {
                    reader.convert(from, to)?;
                }
                if takes[index] {
                    reader.emit(Op::DestroyAddr, &[from], None)?;
                }
                reader.emit(Op::Br(*target), &[], None)
            })?;
        }
        Ok((Op::CondBr(targets), smallvec![succeeds]))
    }

    /// The first operand. The rest of the instruction makes no difference to execution.
    fn first_operand(&mut self) -> Read<Value> {
        self.skip_flags()?;
        let value = self.operand()?;
        self.cursor.skip_statement()?;
        Ok(value)
    }

    fn two_targets(&mut self) -> Read<[Block; 2]> {
        let mut next = || self.cursor.expect(",").and_then(|()| self.counted_target());
        Ok([next()?, next()?])
    }

    /// `A in %from to B in %to`.
    fn cast_addresses(&mut self) -> Read<(Value, Value)> {
        self.cursor.type_expr()?;
        let from = self.operand_after("in")?;
        self.cursor.expect("to")?;
        self.cursor.type_expr()?;
        Ok((from, self.operand_after("in")?))
    }

    /// Whether the object's class settles a cast, without conformances or generic arguments.
    fn is_decided_by_class(&self, value: Value, target: Type) -> bool {
        let is_class = |ty| matches!(self.types().kind(ty), TypeKind::Class { .. });
        let source = self.body.ty(value);
        is_class(source) && is_class(target) && self.types().lineage(target).any(|ty| ty == source)
    }

    fn ask_whether(&mut self, passed: Convention, value: Value, target: Type) -> Read<Value> {
        let name = format!("#is {}", self.types().name(target));
        self.call_stand_in(name, CAST, &[(passed, value)], Type::I1)
    }

    fn convert(&mut self, from: Value, to: Value) -> Read<Value> {
        let name = format!("#as {}", self.types().name(self.body.ty(to)));
        self.call_stand_in(
            name,
            CAST,
            &[(Convention::Out, to), (Convention::InGuaranteed, from)],
            Type::UNIT,
        )
    }

    fn error_container(&mut self, error: Value) -> Read<Value> {
        self.step(Op::RefElementAddr { field: 0, immutable: false }, &[error], None)
    }

    /// A value that is opaque already is its own container.
    fn existential_content(&mut self, op: Op, container: Value, content: Type) -> Read<Values> {
        let is_opaque = *self.types().kind(content) == TypeKind::Opaque;
        self.typed(if is_opaque { VIEW } else { op }, &[container], content.address())
    }
}
