//! Writing programs as LLVM IR text, in a form that LLVM 14 to 22 all read.

mod function;
mod layout;

use super::names;
use outlive_ir::{
    Definition, Dialect, Effects, Function, GlobalEffects, GlobalId, Module, Op, Runtime, Type,
    TypeKind, Types,
};
use std::fmt::{self, Write};
use std::ops::Range;

/// A little more than generated programs need.
const BYTES_PER_INSTRUCTION: usize = 44;

/// The type of an entry of `@llvm.global_ctors`.
const ENTRY_TYPE: &str = "{ i32, ptr, ptr }";

/// What a program holds that LLVM IR for ARC has no word for.
#[derive(Debug, thiserror::Error)]
#[error("cannot lower {0} to LLVM IR")]
pub(super) struct Unlowerable(String);

impl From<fmt::Error> for Unlowerable {
    fn from(_: fmt::Error) -> Unlowerable {
        unreachable!("writing to a string cannot fail")
    }
}

type Lowered<T = ()> = Result<T, Unlowerable>;

/// One program as a file.
#[cfg(test)]
pub(super) fn lower(program: &Module) -> Lowered<String> {
    Ok(file([&part(program, "")?], false))
}

/// A program with `suffix` on the name of each of its globals and functions.
pub(super) fn part(program: &Module, suffix: &str) -> Lowered<Part> {
    let text = String::with_capacity(BYTES_PER_INSTRUCTION * program.instruction_count());
    let mut part = Part { text, ..Part::default() };
    part.write(program, suffix).map(|()| part)
}

/// A file that holds `parts`, and the declarations of the intrinsics that they call.
///
/// It may list their straight-line functions with a pool as global constructors, which are all that
/// `objc-arc-apelim` looks at. Nothing runs them as such.
pub(super) fn file<'a>(
    parts: impl IntoIterator<Item = &'a Part>,
    lists_constructors: bool,
) -> String {
    let parts: Vec<&Part> = parts.into_iter().collect();
    let is_called = |runtime: Runtime| parts.iter().any(|part| part.called[runtime as usize]);
    let (mut end, imprecise) = (String::new(), is_called(Runtime::ReleaseImprecise));
    for &runtime in Runtime::ALL {
        let is_needed = match runtime {
            Runtime::Release => imprecise || is_called(runtime),
            Runtime::ReleaseImprecise => false,
            _ => is_called(runtime),
        };
        if is_needed {
            end += &intrinsic_declaration(runtime);
        }
    }
    let entry = |function| format!("{ENTRY_TYPE} {{ i32 0, ptr {function}, ptr null }}");
    let listed = parts.iter().filter(|_| lists_constructors);
    let entries: Vec<String> = listed.flat_map(|part| &part.constructors).map(entry).collect();
    if !entries.is_empty() {
        let ty = format!("[{} x {ENTRY_TYPE}]", entries.len());
        end += &format!("\n@llvm.global_ctors = appending global {ty} [{}]\n", entries.join(", "));
    }
    if imprecise {
        end += "\n!0 = !{}\n";
    }
    let texts: Vec<&str> = parts.iter().map(|part| part.text.as_str()).chain([&*end]).collect();
    texts.concat()
}

fn intrinsic_declaration(runtime: Runtime) -> String {
    // Any type but `()` stands for a pointer here.
    let signature = runtime.signature(Type::RAW_POINTER);
    let result = if signature.result == Type::UNIT { "void" } else { "ptr" };
    let params = match runtime {
        Runtime::Use | Runtime::NoopUse => "...".into(),
        _ => vec!["ptr"; signature.params.len()].join(", "),
    };
    format!("declare {result} @{}{}({params})\n", names::INTRINSIC, names::intrinsic(runtime))
}

/// One program's share of a file.
#[derive(Default)]
pub(super) struct Part {
    text: String,
    /// Where the defined functions are in the text.
    code: Range<usize>,
    /// By position in [`Runtime::ALL`].
    called: [bool; Runtime::ALL.len()],
    /// Its straight-line functions with a pool.
    constructors: Vec<String>,
}

impl Part {
    /// The defined functions, laid out as `opt` prints them.
    pub(super) fn code(&self) -> &str {
        &self.text[self.code.clone()]
    }

    fn write(&mut self, program: &Module, suffix: &str) -> Lowered {
        if program.dialect != Dialect::Objc {
            return Err(Unlowerable("a program that is not in the objc dialect".into()));
        }
        let symbols = Symbols::new(program, suffix);
        let types = program.types();
        let mut is_called = vec![false; program.functions.len()];
        let mut is_accessed = vec![false; program.decls.globals.len()];
        for (_, body) in program.bodies() {
            body.all_insts().for_each(|inst| match body[inst].op {
                Op::FunctionRef(id) => is_called[id.as_u32() as usize] = true,
                Op::GlobalAddr(id) => is_accessed[id.as_u32() as usize] = true,
                _ => {}
            });
        }
        for (id, global) in program.decls.globals.iter() {
            if is_accessed[id.as_u32() as usize] {
                let ty = spell(types, global.ty)?;
                writeln!(self.text, "{} = external global {ty}", symbols.global(id))?;
            }
        }
        if is_accessed.contains(&true) {
            self.text.push('\n');
        }
        self.code.start = self.text.len();
        for (id, function) in program.functions.iter() {
            match &function.definition {
                Definition::Body(body) => function::write(self, program, &symbols, id, body)?,
                Definition::Unsupported(why) => return Err(Unlowerable(why.construct.clone())),
                _ => {}
            }
        }
        self.code.end = self.text.len();
        for (id, function) in program.functions.iter() {
            if matches!(function.definition, Definition::External)
                && is_called[id.as_u32() as usize]
            {
                self.declare(types, function, &symbols.functions[id.as_u32() as usize])?;
            }
        }
        Ok(())
    }

    fn declare(&mut self, types: &Types, function: &Function, symbol: &str) -> Lowered {
        let signature = &function.signature;
        write!(self.text, "declare {} {symbol}(", spell(types, signature.result)?)?;
        for (index, param) in signature.params.iter().enumerate() {
            write!(self.text, "{}{}", separator(index), spell(types, param.ty)?)?;
        }
        // LLVM 14 and 15 cannot read `memory(...)`, while later versions still read these.
        let attribute = match &function.effects {
            Effects::ReadNone => " readnone",
            Effects::ReadOnly => " readonly",
            Effects::Listed { global, .. } if *global == GlobalEffects::default() => " argmemonly",
            _ => "",
        };
        Ok(writeln!(self.text, "){attribute}")?)
    }
}

/// A program's global names as they are written, `@` included.
struct Symbols {
    globals: Vec<String>,
    /// Empty for runtime functions.
    functions: Vec<String>,
}

impl Symbols {
    fn new(program: &Module, suffix: &str) -> Symbols {
        let symbol = |name: &str| names::symbol(name, suffix);
        let function =
            |f: &Function| f.runtime().map_or_else(|| symbol(&f.name), |_| String::new());
        Symbols {
            globals: program.decls.globals.values().map(|global| symbol(&global.name)).collect(),
            functions: program.functions.values().map(|f| function(f)).collect(),
        }
    }

    fn global(&self, id: GlobalId) -> &str {
        &self.globals[id.as_u32() as usize]
    }
}

/// An LLVM type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Void,
    Pointer,
    Int(u8),
}

impl fmt::Display for Spelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Spelling::Void => f.write_str("void"),
            Spelling::Pointer => f.write_str("ptr"),
            Spelling::Int(bits) => write!(f, "i{bits}"),
        }
    }
}

pub(super) fn spell(types: &Types, ty: Type) -> Lowered<Spelling> {
    match types.kind(ty) {
        _ if ty.is_address() || types.is_nullable_reference(ty) => Ok(Spelling::Pointer),
        _ if ty == Type::UNIT => Ok(Spelling::Void),
        TypeKind::Int(bits) => Ok(Spelling::Int(*bits)),
        TypeKind::RawPointer | TypeKind::Class { .. } => Ok(Spelling::Pointer),
        _ => Err(Unlowerable(format!("the type `{}`", types.name(ty)))),
    }
}

fn separator(index: usize) -> &'static str {
    if index == 0 { "" } else { ", " }
}
