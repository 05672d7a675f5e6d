//! The programs that a [`Pass`](crate::Pass) works on: a subset of Swift's SIL.
//!
//! | To | Use |
//! |---|---|
//! | Read a function | [`Module::function_ids`], [`Function::body`], [`Body`], [`Op`] |
//! | Change it | [`Module::edit`], [`Builder`], the edits of [`Body`] |
//! | Learn about it | [`Cfg`], [`Dominators`], [`Uses`], [`Ownerships`], [`Op::memory_effect`] |
//! | Ask about types and callees | [`Types`], [`Signature`], [`Effects`], [`Runtime`] |
//! | Test the pass on text | [`text::parse`], [`text::print`], [`verify::verify_module`] |
//!
//! A body is a set of dense tables indexed by [`Block`], [`Inst`] and [`Value`], whose `as_u32`
//! suits tables of your own; their `cranelift_entity` traits and `*_bits` methods are internal. What
//! is learnt about a body goes stale when it is edited.
//!
//! Later releases add instructions and types, and generate them. A pass should leave alone an
//! [`Op`] that it does not know, or go by [`Op::memory_effect`] and [`operand_use`].

pub use outlive_ir::{
    AccessKind, Block, Body, Builder, Cfg, Contract, Convention, Counted, Decls, Dialect,
    Dominators, Effects, Enforcement, Form, FuncId, Function, Global, GlobalEffects, GlobalId,
    Inst, InstData, IntOp, LoadKind, Member, MemoryEffect, Module, Op, OperandUse, Ownership,
    Ownerships, Param, ParamEffects, Reach, ResultConvention, Runtime, Signature, Stage, StoreKind,
    Switch, Type, TypeKind, TypeTooLarge, Types, UninitializedKind, UnknownContract, Use, Uses,
    Value, ValueDef, ValueRange, operand_use,
};

/// SIL text, in and out.
pub mod text {
    pub use outlive_ir::text::{ParseError, parse, print};
}

/// Whether a program is well formed, by the rules of Swift's own verifier.
pub mod verify {
    pub use outlive_ir::verify::{VerifyError, verify_module};
}
