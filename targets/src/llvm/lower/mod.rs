//! Writing programs as LLVM IR text, in a form that LLVM 14 to 22 all read.

mod function;
mod layout;

use super::names;
use outlive_ir::{
    Definition, Dialect, Effects, Function, GlobalEffects, GlobalId, Module, Op, Runtime, Type,
    TypeKind, Types,
};
use std::fmt::{self, Write};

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
pub(super) fn lower(program: &Module) -> Lowered<String> {
    File::default().holding(program)
}

/// A file that holds any number of programs.
#[derive(Default)]
pub(super) struct File {
    text: String,
    /// By position in [`Runtime::ALL`].
    called: [bool; Runtime::ALL.len()],
    /// If wanted, the functions to list as global constructors.
    constructors: Option<Vec<String>>,
}

impl File {
    /// A file that lists its straight-line functions with a pool as global constructors, which are
    /// all that `objc-arc-apelim` looks at. Nothing runs them as such.
    pub(super) fn with_constructors() -> File {
        File { constructors: Some(Vec::new()), ..File::default() }
    }

    /// The text of this file with one program in it.
    pub(super) fn holding(mut self, program: &Module) -> Lowered<String> {
        self.add(program, "")?;
        Ok(self.finish())
    }

    /// Appends a program, with `suffix` on the name of each of its globals and functions.
    pub(super) fn add(&mut self, program: &Module, suffix: &str) -> Lowered {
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
        for (id, function) in program.functions.iter() {
            match &function.definition {
                Definition::Body(body) => function::write(self, program, &symbols, id, body)?,
                Definition::Unsupported(why) => return Err(Unlowerable(why.construct.clone())),
                _ => {}
            }
        }
        for (id, function) in program.functions.iter() {
            if matches!(function.definition, Definition::External)
                && is_called[id.as_u32() as usize]
            {
                self.declare(types, function, &symbols.functions[id.as_u32() as usize])?;
            }
        }
        Ok(())
    }

    /// The text, with the declarations of the intrinsics that the programs call.
    pub(super) fn finish(mut self) -> String {
        let imprecise = std::mem::take(&mut self.called[Runtime::ReleaseImprecise as usize]);
        self.called[Runtime::Release as usize] |= imprecise;
        for &runtime in Runtime::ALL.iter().filter(|&&runtime| self.called[runtime as usize]) {
            // Any type but `()` stands for a pointer here.
            let signature = runtime.signature(Type::RAW_POINTER);
            let result = if signature.result == Type::UNIT { "void" } else { "ptr" };
            let params = match runtime {
                Runtime::Use | Runtime::NoopUse => "...".into(),
                _ => vec!["ptr"; signature.params.len()].join(", "),
            };
            let (prefix, name) = (names::INTRINSIC, names::intrinsic(runtime));
            self.text += &format!("declare {result} @{prefix}{name}({params})\n");
        }
        if let Some(functions) = self.constructors.filter(|functions| !functions.is_empty()) {
            let entry = |function| format!("{ENTRY_TYPE} {{ i32 0, ptr {function}, ptr null }}");
            let entries: Vec<String> = functions.iter().map(entry).collect();
            let ty = format!("[{} x {ENTRY_TYPE}]", entries.len());
            let entries = entries.join(", ");
            self.text += &format!("\n@llvm.global_ctors = appending global {ty} [{entries}]\n");
        }
        if imprecise {
            self.text += "\n!0 = !{}\n";
        }
        self.text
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
        let symbol = |name: &str| format!("@{}", names::quoted(&[name, suffix].concat()));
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
