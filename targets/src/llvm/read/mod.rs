//! Reading LLVM IR text and lifting it into the objc dialect.
//!
//! A `ptr` is a slot if it is a global or an `alloca`, a pool token if a push made it, and
//! otherwise an object or null. A function that uses one as another, or holds anything else
//! outside the subset, is kept as unsupported.

mod calls;
mod cursor;
mod function;
mod instructions;
mod items;
mod lexer;
mod poison;

use super::lower::Spelling;
use crate::TargetError;
use items::{Header, ItemKind, Items};
use outlive_ir::{
    Convention, Decls, Definition, Dialect, FuncId, Function, Global, GlobalId, Module, Param,
    ResultConvention, Runtime, Signature, Type, Unsupported,
};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

/// Why text cannot be lifted.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Problem {
    /// LLVM's parser would reject it.
    #[error("line {line}: {message}")]
    Syntax { line: u32, message: String },
    /// LLVM's verifier would reject it, for a reason that our IR cannot express.
    #[error("line {line}: {message}")]
    Invalid { line: u32, message: String },
    /// It costs only the function that holds it, so it never leaves this module.
    #[error("line {}: {} is not supported", .0.line, .0.construct)]
    Unsupported(Unsupported),
}

type Read<T = ()> = Result<T, Problem>;

impl Problem {
    fn syntax(line: u32, message: impl Into<String>) -> Problem {
        Problem::Syntax { line, message: message.into() }
    }

    fn invalid(line: u32, message: impl Into<String>) -> Problem {
        Problem::Invalid { line, message: message.into() }
    }

    fn unsupported(line: u32, construct: impl Into<String>) -> Problem {
        Problem::Unsupported(Unsupported::new(construct, line))
    }

    /// This problem as one of a user's file.
    pub(super) fn in_file(self, path: &Path) -> TargetError {
        match self {
            Problem::Syntax { line, message } => {
                TargetError::BadInput { path: path.into(), line: Some(line), message }
            }
            other => TargetError::Invalid { path: path.into(), message: other.to_string() },
        }
    }
}

/// The program in a file's text.
pub(crate) fn read(text: &str) -> Read<Module> {
    let tokens = lexer::tokenize(text)?;
    let items = Items::new(&tokens)?;
    Lifter::new(&items, "").lift(0..items.list.len())
}

/// The programs of a file in which each name ends in one of `suffixes`, which start with a dot
/// and hold no other.
pub(super) fn read_batch(text: &str, suffixes: &[&str]) -> Read<Vec<Module>> {
    let tokens = lexer::tokenize(text)?;
    let items = Items::new(&tokens)?;
    let mut members: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, item) in items.list.iter().enumerate() {
        if let Some(dot) = item.name.rfind('.') {
            members.entry(&item.name[dot..]).or_default().push(index);
        }
    }
    let lift =
        |suffix| Lifter::new(&items, suffix).lift(members.remove(suffix).unwrap_or_default());
    suffixes.iter().copied().map(lift).collect()
}

/// Whether a file is written with `ptr`, which LLVM 14 reads only on request.
pub(super) fn has_opaque_pointers(text: &str) -> bool {
    lexer::tokenize(text).is_ok_and(|tokens| tokens.iter().any(|token| token.text == "ptr"))
}

/// What a global name stands for.
#[derive(Clone, Copy)]
enum Symbol {
    Slot(GlobalId),
    Function(FuncId, Type),
}

/// Builds one module.
struct Lifter<'a, 't, 's> {
    items: &'a Items<'t, 's>,
    suffix: &'a str,
    module: Module,
    decls: Decls,
    object: Type,
    /// By position in the list of items.
    symbols: FxHashMap<usize, Symbol>,
    runtime: [Option<(FuncId, Type)>; Runtime::ALL.len()],
}

impl<'a, 't, 's> Lifter<'a, 't, 's> {
    fn new(items: &'a Items<'t, 's>, suffix: &'a str) -> Self {
        let mut decls = Decls::default();
        let class = decls.types.class("Object", None);
        let object = decls.types.optional(class).expect("one scalar");
        let (module, symbols, runtime) = Default::default();
        Lifter { items, suffix, module, decls, object, symbols, runtime }
    }

    fn lift(mut self, members: impl IntoIterator<Item = usize>) -> Read<Module> {
        let items = self.items;
        let mut definitions = Vec::new();
        for index in members {
            match &items.list[index].kind {
                ItemKind::Function { header, body: Some(body) } => {
                    definitions.push((self.declare(index, header.as_ref().ok()), header, *body));
                }
                ItemKind::Variable(Ok(_)) => drop(self.symbol(index)?),
                _ => {}
            }
        }
        for ((id, _), header, body) in definitions {
            let lifted = header.as_ref().map_err(Problem::clone);
            let definition = match lifted.and_then(|header| function::lift(&mut self, header, body))
            {
                Ok(body) => Definition::Body(body),
                Err(Problem::Unsupported(mut unsupported)) => {
                    unsupported.digest = digest(body.rest);
                    Definition::Unsupported(unsupported)
                }
                Err(problem) => return Err(problem),
            };
            self.module.function_mut(id).definition = definition;
        }
        self.module.dialect = Dialect::Objc;
        self.module.decls = Arc::new(self.decls);
        Ok(self.module)
    }

    fn ty(&mut self, ty: Spelling) -> Type {
        match ty {
            Spelling::Void => Type::UNIT,
            Spelling::Pointer => self.object,
            Spelling::Int(1) => Type::I1,
            Spelling::Int(64) => Type::I64,
            Spelling::Int(bits) => self.decls.types.int(bits),
        }
    }

    fn name(&self, index: usize) -> &'a str {
        let name = &self.items.list[index].name;
        name.strip_suffix(self.suffix).unwrap_or(name)
    }

    /// The slot or function for an item, which is declared on first use.
    fn symbol(&mut self, index: usize) -> Read<Symbol> {
        if let Some(&known) = self.symbols.get(&index) {
            return Ok(known);
        }
        match &self.items.list[index].kind {
            ItemKind::Variable(ty) => {
                let global = Global::new(self.name(index), self.ty(ty.clone()?));
                let symbol = Symbol::Slot(self.decls.globals.push(global));
                self.symbols.insert(index, symbol);
                Ok(symbol)
            }
            ItemKind::Function { header, .. } => {
                let (id, ty) = self.declare(index, Some(header.as_ref().map_err(Problem::clone)?));
                Ok(Symbol::Function(id, ty))
            }
        }
    }

    /// Adds a function without a body. One whose header is unsupported gets no parameters.
    fn declare(&mut self, index: usize, header: Option<&Header>) -> (FuncId, Type) {
        let (name, item) = (self.name(index), &self.items.list[index]);
        let is_defined = matches!(item.kind, ItemKind::Function { body: Some(_), .. });
        let convention = match (name, is_defined) {
            (crate::ENTRY, true) => Convention::Guaranteed,
            ("consume", false) => Convention::Owned,
            _ => Convention::Unowned,
        };
        let mut signature = Signature::new(Vec::new(), Type::UNIT);
        if let Some(header) = header {
            for &(ty, _) in &header.params {
                let convention =
                    if ty == Spelling::Pointer { convention } else { Convention::Unowned };
                signature.params.push(Param::new(convention, self.ty(ty)));
            }
            signature.result = self.ty(header.result);
            if header.result == Spelling::Pointer && (is_defined || name != "new") {
                signature.result_convention = ResultConvention::Unowned;
            }
        }
        let ty = self.decls.types.function(signature.clone());
        let mut function = Function::external(name, signature, &self.decls.types);
        (function.line, function.definition) = (item.line, Definition::External);
        if let Some(header) = header.filter(|_| !is_defined) {
            function.effects = self.items.effects(header);
        }
        let id = self.module.add(function);
        self.symbols.insert(index, Symbol::Function(id, ty));
        (id, ty)
    }

    fn runtime(&mut self, runtime: Runtime) -> (FuncId, Type) {
        *self.runtime[runtime as usize].get_or_insert_with(|| {
            let signature = runtime.signature(self.object);
            let ty = self.decls.types.function(signature.clone());
            (self.module.add(Function::external(runtime.name(), signature, &self.decls.types)), ty)
        })
    }
}

/// A hash of code that leaves out what printing renumbers or adds.
fn digest(tokens: &[lexer::Token]) -> u64 {
    use lexer::Kind::{Global, Word};
    let mut hasher = FxHasher::default();
    let kept = tokens.iter().filter(|token| matches!(token.kind, Word | Global));
    let kept = kept.filter(|token| !matches!(token.text, "align" | "tail" | "notail" | "nounwind"));
    kept.for_each(|token| token.text.hash(&mut hasher));
    hasher.finish()
}
