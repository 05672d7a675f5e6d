//! The names and declarations of a program's globals and functions.

use super::{Lowered, Spelling, filled, names, separator, spell};
use cranelift_entity::{EntitySet, SecondaryMap};
use outlive_ir::{
    Decls, Definition, Effects, FuncId, Function, GlobalEffects, GlobalId, Module, Op, Types,
};
use rustc_hash::FxHashMap;
use std::rc::Rc;
use std::sync::Arc;

/// What a name is declared as.
#[derive(Clone)]
struct Declaration {
    /// As it is written, `@` included.
    symbol: Rc<str>,
    line: Rc<str>,
}

/// What has been declared.
enum Subject {
    Global(Spelling),
    /// With the table that its types are from.
    Function(Arc<Function>, Arc<Decls>),
}

/// The declarations that the programs of a batch share, by name. The first of each name counts.
#[derive(Default)]
pub(in crate::llvm) struct Shared(FxHashMap<String, (Subject, Declaration)>);

/// The declaration of a symbol. It gets `suffix` unless it can be shared.
fn declare(
    shared: Option<&mut Shared>,
    name: &str,
    suffix: &str,
    subject: Subject,
) -> Lowered<Declaration> {
    let write = |symbol: &str| match &subject {
        Subject::Global(ty) => Ok([symbol, " = external global ", &ty.name(), "\n"].concat()),
        Subject::Function(function, decls) => declare_function(&decls.types, function, symbol),
    };
    let own = |suffix| {
        let symbol = names::symbol(name, suffix);
        Ok(Declaration { line: write(&symbol)?.into(), symbol: symbol.into() })
    };
    let Some(Shared(shared)) = shared else { return own(suffix) };
    match shared.get(name) {
        Some((first, known)) if first.is(&subject) || write(&known.symbol)? == *known.line => {
            Ok(known.clone())
        }
        // What follows a dot would be taken for a suffix.
        None if !name.contains('.') => {
            let declaration = own("")?;
            shared.insert(name.into(), (subject, declaration.clone()));
            Ok(declaration)
        }
        _ => own(suffix),
    }
}

impl Subject {
    /// A quick test, which generated programs pass.
    fn is(&self, other: &Subject) -> bool {
        match (self, other) {
            (Subject::Global(a), Subject::Global(b)) => a == b,
            (Subject::Function(a, x), Subject::Function(b, y)) => {
                Arc::ptr_eq(a, b) && Arc::ptr_eq(x, y)
            }
            _ => false,
        }
    }
}

pub(super) struct Symbols {
    /// Whether the program is one of several in its file.
    pub is_batched: bool,
    /// Of the globals and external functions that the program uses.
    pub declarations: Vec<Rc<str>>,
    globals: SecondaryMap<GlobalId, Option<Rc<str>>>,
    functions: SecondaryMap<FuncId, Option<Rc<str>>>,
}

impl Symbols {
    pub(super) fn new(
        program: &Module,
        suffix: &str,
        mut shared: Option<&mut Shared>,
    ) -> Lowered<Symbols> {
        let (mut called, mut accessed) =
            (EntitySet::with_capacity(program.functions.len()), EntitySet::new());
        for (_, body) in program.bodies() {
            body.all_insts().for_each(|inst| match body[inst].op {
                Op::FunctionRef(id) => _ = called.insert(id),
                Op::GlobalAddr(id) => _ = accessed.insert(id),
                _ => {}
            });
        }
        let (types, globals) = (program.types(), &program.decls.globals);
        let mut symbols = Symbols {
            is_batched: !suffix.is_empty(),
            declarations: Vec::with_capacity(globals.len() + program.functions.len()),
            globals: filled(globals.len()),
            functions: filled(program.functions.len()),
        };
        for (id, global) in globals.iter().filter(|&(id, _)| accessed.contains(id)) {
            let subject = Subject::Global(spell(types, global.ty)?);
            let Declaration { symbol, line } =
                declare(shared.as_deref_mut(), &global.name, suffix, subject)?;
            symbols.globals[id] = Some(symbol);
            symbols.declarations.push(line);
        }
        for (id, function) in program.functions.iter() {
            if function.body().is_some() {
                symbols.functions[id] = Some(names::symbol(&function.name, suffix).into());
            } else if matches!(function.definition, Definition::External) && called.contains(id) {
                let subject = Subject::Function(Arc::clone(function), Arc::clone(&program.decls));
                let Declaration { symbol, line } =
                    declare(shared.as_deref_mut(), &function.name, suffix, subject)?;
                symbols.functions[id] = Some(symbol);
                symbols.declarations.push(line);
            }
        }
        Ok(symbols)
    }

    pub(super) fn global(&self, id: GlobalId) -> &str {
        self.globals[id].as_deref().unwrap_or_default()
    }

    pub(super) fn function(&self, id: FuncId) -> &str {
        self.functions[id].as_deref().unwrap_or_default()
    }
}

fn declare_function(types: &Types, function: &Function, symbol: &str) -> Lowered<String> {
    let (signature, mut line) = (&function.signature, String::with_capacity(64));
    line.extend(["declare ", &spell(types, signature.result)?.name(), " ", symbol, "("]);
    for (index, param) in signature.params.iter().enumerate() {
        line.extend([separator(index), &spell(types, param.ty)?.name()]);
    }
    // LLVM 14 and 15 cannot read `memory(...)`, while later versions still read these.
    let attribute = match &function.effects {
        Effects::ReadNone => " readnone",
        Effects::ReadOnly => " readonly",
        Effects::Listed { global, .. } if *global == GlobalEffects::default() => " argmemonly",
        _ => "",
    };
    line.extend([")", attribute, "\n"]);
    Ok(line)
}
