//! The name of each instruction.

use crate::{Body, Counted, Inst, Op, TypeKind, Types, Value};

/// The SIL opcode of `inst`, such as `struct_extract`.
pub fn mnemonic(types: &Types, body: &Body, inst: Inst) -> &'static str {
    let pick = |value: Option<Value>, for_tuple, for_struct| {
        let is_tuple = value.is_some_and(|value| *types.kind(body.ty(value)) == TypeKind::Tuple);
        if is_tuple { for_tuple } else { for_struct }
    };
    let operand = body[inst].args.first().copied();
    match body[inst].op {
        Op::Aggregate => pick(body.result(inst), "tuple", "struct"),
        Op::Extract(_) => pick(operand, "tuple_extract", "struct_extract"),
        Op::Destructure => pick(operand, "destructure_tuple", "destructure_struct"),
        Op::ElementAddr(_) => pick(operand, "tuple_element_addr", "struct_element_addr"),
        Op::CondFail => "cond_fail",
        Op::CopyValue => "copy_value",
        Op::DestroyValue => "destroy_value",
        Op::EndBorrow => "end_borrow",
        Op::EndLifetime => "end_lifetime",
        Op::ExtendLifetime => "extend_lifetime",
        Op::FixLifetime => "fix_lifetime",
        Op::DebugValue => "debug_value",
        Op::Retain(Counted::Reference) => "strong_retain",
        Op::Retain(Counted::Value) => "retain_value",
        Op::Release(Counted::Reference) => "strong_release",
        Op::Release(Counted::Value) => "release_value",
        Op::DeallocStack => "dealloc_stack",
        Op::DeallocRef => "dealloc_ref",
        Op::DeallocPartialRef => "dealloc_partial_ref",
        Op::DeallocBox => "dealloc_box",
        Op::IndexAddr => "index_addr",
        Op::LoadBorrow => "load_borrow",
        Op::DestroyAddr => "destroy_addr",
        Op::EndAccess => "end_access",
        Op::Return => "return",
        Op::IntegerLiteral(_) => "integer_literal",
        Op::FunctionRef(_) => "function_ref",
        Op::GlobalAddr(_) => "global_addr",
        Op::Metatype => "metatype",
        Op::Int(_) => "builtin",
        Op::Enum(_) => "enum",
        Op::EnumData(_) => "unchecked_enum_data",
        Op::SelectEnum(_) => "select_enum",
        Op::RefCast => "unchecked_ref_cast",
        Op::Upcast => "upcast",
        Op::RefToRawPointer => "ref_to_raw_pointer",
        Op::MoveValue { .. } => "move_value",
        Op::BeginBorrow { .. } => "begin_borrow",
        Op::AllocStack { .. } => "alloc_stack",
        Op::AllocRef => "alloc_ref",
        Op::AllocBox => "alloc_box",
        Op::ProjectBox => "project_box",
        Op::RefElementAddr { .. } => "ref_element_addr",
        Op::Load(_) => "load",
        Op::Store(_) => "store",
        Op::StoreBorrow => "store_borrow",
        Op::CopyAddr { .. } => "copy_addr",
        Op::LoadWeak { .. } => "load_weak",
        Op::StoreWeak { .. } => "store_weak",
        Op::BeginAccess { .. } => "begin_access",
        Op::MarkUninitialized(_) => "mark_uninitialized",
        Op::Assign => "assign",
        Op::Apply => "apply",
        Op::Br(_) => "br",
        Op::CondBr(_) => "cond_br",
        Op::SwitchEnum(_) => "switch_enum",
        Op::SwitchValue(_) => "switch_value",
        Op::Unreachable => "unreachable",
    }
}
