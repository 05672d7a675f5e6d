//! Writing programs as LLVM IR text, in a form that LLVM 14 to 22 all read.

mod function;
mod layout;
mod symbols;
mod text;

pub(super) use symbols::Shared;

use super::names;
use crate::process::Traits;
use cranelift_entity::{EntityRef, SecondaryMap};
use outlive_ir::{Definition, Dialect, Module, Runtime, Type, TypeKind, Types};
use rustc_hash::FxHashSet;
use std::borrow::Cow;
use std::fmt;
use std::rc::Rc;
use symbols::Symbols;

/// The type of an entry of `@llvm.global_ctors`.
const ENTRY_TYPE: &str = "{ i32, ptr, ptr }";

/// What a program holds that LLVM IR for ARC has no word for.
#[derive(Debug, thiserror::Error)]
#[error("cannot lower {0} to LLVM IR")]
pub(super) struct Unlowerable(String);

type Lowered<T = ()> = Result<T, Unlowerable>;

/// One program's share of a file.
#[derive(Default)]
pub(super) struct Part {
    /// The defined functions, laid out as `opt` prints them.
    pub(super) code: String,
    /// The lines that declare its globals and external functions.
    declarations: Vec<Rc<str>>,
    /// A bit for each of [`Runtime::ALL`] that it calls.
    pub(super) called: Traits,
    /// Its straight-line functions with a pool.
    constructors: Vec<String>,
}

impl Part {
    /// A program that has its file to itself.
    pub(super) fn alone(program: &Module) -> Lowered<Part> {
        Part::new(program, "", None)
    }

    /// A program with `suffix` on each name that it does not share with others.
    pub(super) fn new(
        program: &Module,
        suffix: &str,
        shared: Option<&mut Shared>,
    ) -> Lowered<Part> {
        if program.dialect != Dialect::Objc {
            return Err(Unlowerable("a program that is not in the objc dialect".into()));
        }
        let (mut part, symbols) = (Part::default(), Symbols::new(program, suffix, shared)?);
        for (id, function) in program.functions.iter() {
            match &function.definition {
                Definition::Body(body) => function::write(&mut part, program, &symbols, id, body)?,
                Definition::Unsupported(why) => return Err(Unlowerable(why.construct.clone())),
                _ => {}
            }
        }
        Ok(Part { declarations: symbols.declarations, ..part })
    }
}

/// A file that holds `parts`. Declarations come first, which `opt` reads faster.
///
/// It may list their straight-line functions with a pool as global constructors, which are all that
/// `objc-arc-apelim` looks at. Nothing runs them as such.
pub(super) fn file(parts: &[&Part], lists_constructors: bool) -> String {
    let mut text = String::with_capacity(parts.iter().map(|part| part.code.len() + 64).sum());
    let mut declared = FxHashSet::default();
    let declarations = parts.iter().flat_map(|part| &part.declarations);
    text.extend(declarations.map(|line| &**line).filter(|&line| declared.insert(line)));
    let called = parts.iter().fold(0, |called, part| called | part.called);
    let is_called = |runtime: Runtime| called & 1 << runtime as u32 != 0;
    let imprecise = is_called(Runtime::ReleaseImprecise);
    let is_needed = |runtime: &Runtime| match runtime {
        Runtime::Release => imprecise || is_called(*runtime),
        Runtime::ReleaseImprecise => false,
        _ => is_called(*runtime),
    };
    text.extend(Runtime::ALL.iter().copied().filter(is_needed).map(declare_intrinsic));
    text.extend((!text.is_empty()).then_some('\n'));
    text.extend(parts.iter().map(|part| part.code.as_str()));

    let entry = |function| format!("{ENTRY_TYPE} {{ i32 0, ptr {function}, ptr null }}");
    let listed = parts.iter().filter(|_| lists_constructors);
    let entries: Vec<String> = listed.flat_map(|part| &part.constructors).map(entry).collect();
    if !entries.is_empty() {
        let ty = format!("[{} x {ENTRY_TYPE}]", entries.len());
        text += &format!("@llvm.global_ctors = appending global {ty} [{}]\n", entries.join(", "));
    }
    if imprecise {
        text += "!0 = !{}\n";
    }
    text
}

fn declare_intrinsic(runtime: Runtime) -> String {
    // Any type but `()` stands for a pointer here.
    let signature = runtime.signature(Type::RAW_POINTER);
    let result = if signature.result == Type::UNIT { "void" } else { "ptr" };
    let params = match runtime {
        Runtime::Use | Runtime::NoopUse => "...".into(),
        _ => vec!["ptr"; signature.params.len()].join(", "),
    };
    format!("declare {result} @{}{}({params})\n", names::INTRINSIC, names::intrinsic(runtime))
}

/// An LLVM type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Void,
    Pointer,
    Int(u8),
}

impl Spelling {
    fn name(self) -> Cow<'static, str> {
        match self {
            Spelling::Void => "void".into(),
            Spelling::Pointer => "ptr".into(),
            Spelling::Int(bits) => format!("i{bits}").into(),
        }
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name())
    }
}

#[inline]
pub(super) fn spell(types: &Types, ty: Type) -> Lowered<Spelling> {
    match types.kind(ty) {
        _ if ty.is_address() => Ok(Spelling::Pointer),
        _ if ty == Type::UNIT => Ok(Spelling::Void),
        TypeKind::Optional(_) if types.is_nullable_reference(ty) => Ok(Spelling::Pointer),
        TypeKind::Int(bits) => Ok(Spelling::Int(*bits)),
        TypeKind::RawPointer | TypeKind::Class { .. } => Ok(Spelling::Pointer),
        _ => Err(no_spelling(types, ty)),
    }
}

#[cold]
fn no_spelling(types: &Types, ty: Type) -> Unlowerable {
    Unlowerable(format!("the type `{}`", types.name(ty)))
}

/// A map that has `count` entries from the start, which costs less than growing them one by one.
fn filled<K: EntityRef, V: Clone + Default>(count: usize) -> SecondaryMap<K, V> {
    let mut map = SecondaryMap::new();
    map.resize(count);
    map
}

fn separator(index: usize) -> &'static str {
    if index == 0 { "" } else { ", " }
}
