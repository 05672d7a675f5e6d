//! The names and declarations of a program's globals and functions.

use super::{Lowered, names, separator, spell};
use cranelift_entity::{EntitySet, SecondaryMap};
use outlive_ir::{
    Definition, Effects, FuncId, Function, GlobalEffects, GlobalId, Module, Op, Type, Types,
};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What a name is declared as.
#[derive(Clone)]
struct Declaration {
    /// As it is written, `@` included.
    symbol: Rc<str>,
    line: Rc<str>,
}

/// The declarations that the programs of a batch share, by name. The first of each name counts.
#[derive(Default)]
pub(in crate::llvm) struct Shared(FxHashMap<String, Declaration>);

/// The declaration that `write` makes of a symbol. It gets `suffix` unless it can be shared.
fn declare(
    shared: Option<&mut Shared>,
    name: &str,
    suffix: &str,
    write: impl Fn(&str) -> Lowered<String>,
) -> Lowered<Declaration> {
    let own = |suffix| {
        let symbol = names::symbol(name, suffix);
        Ok(Declaration { line: write(&symbol)?.into(), symbol: symbol.into() })
    };
    // What follows a dot would be taken for a suffix.
    let Some(Shared(shared)) = shared.filter(|_| !name.contains('.')) else { return own(suffix) };
    match shared.get(name) {
        Some(known) if write(&known.symbol)? == *known.line => Ok(known.clone()),
        Some(_) => own(suffix),
        None => Ok(shared.entry(name.into()).or_insert(own("")?).clone()),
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
        let (mut called, mut accessed) = (EntitySet::new(), EntitySet::new());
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
            globals: SecondaryMap::with_capacity(globals.len()),
            functions: SecondaryMap::with_capacity(program.functions.len()),
        };
        for (id, global) in globals.iter().filter(|&(id, _)| accessed.contains(id)) {
            let write = |symbol: &str| declare_global(types, global.ty, symbol);
            let Declaration { symbol, line } =
                declare(shared.as_deref_mut(), &global.name, suffix, write)?;
            symbols.globals[id] = Some(symbol);
            symbols.declarations.push(line);
        }
        for (id, function) in program.functions.iter() {
            if function.body().is_some() {
                symbols.functions[id] = Some(names::symbol(&function.name, suffix).into());
            } else if matches!(function.definition, Definition::External) && called.contains(id) {
                let write = |symbol: &str| declare_function(types, function, symbol);
                let Declaration { symbol, line } =
                    declare(shared.as_deref_mut(), &function.name, suffix, write)?;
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

fn declare_global(types: &Types, ty: Type, symbol: &str) -> Lowered<String> {
    Ok([symbol, " = external global ", &spell(types, ty)?.name(), "\n"].concat())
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
