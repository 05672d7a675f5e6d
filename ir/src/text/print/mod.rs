//! The printer. It takes ill-formed modules too, so that a verifier error can be shown in place.

mod canonical;
mod function;
mod instructions;
mod mnemonic;
mod names;
mod phis;

use super::spelling::{DIALECT_COMMENT, Spelled};
use crate::{Dialect, FuncId, Member, Module, Op, Stage, Type, TypeKind, Types};
pub use canonical::{Skeleton, digest, same_code, same_function};
use cranelift_entity::EntitySet;
pub use mnemonic::mnemonic;
use names::{Identifier, Names};
use std::fmt::{self, Write};

/// The compiler version to write for. The versions differ only over guaranteed block arguments,
/// which no one spelling gets past both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Syntax {
    /// Swift 6.0, which does not know `borrowed ... from`.
    Swift6_0,
    /// Swift 6.2, which requires it.
    #[default]
    Swift6_2,
}

/// How code is spelled.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    pub(super) syntax: Syntax,
    /// Leaves out the type of an operand that is defined further up, as Swift 6.2 does.
    pub(super) omits_types: bool,
}

/// What a batch appends to the names of one module's functions and globals.
#[derive(Default)]
pub(super) struct Suffixes {
    pub(super) own: String,
    /// For each function, if any: it stands for a declaration that several modules share.
    pub(super) shared: Vec<Option<Shared>>,
}

pub(super) struct Shared {
    pub(super) suffix: String,
    /// An earlier module has declared it.
    pub(super) is_declared: bool,
}

impl Suffixes {
    fn shared(&self, function: FuncId) -> Option<&Shared> {
        self.shared.get(function.as_u32() as usize)?.as_ref()
    }

    fn of(&self, function: FuncId) -> &str {
        self.shared(function).map_or(&self.own, |shared| &shared.suffix)
    }
}

/// A module as SIL text, with only the types and globals that its functions use.
pub fn print(module: &Module) -> String {
    print_as(module, Syntax::default())
}

/// [`print()`], for a given compiler version.
pub fn print_as(module: &Module, syntax: Syntax) -> String {
    let mut out = String::with_capacity(1024 + 64 * module.instruction_count());
    write_header(&mut out, module);
    let style = Style { syntax, omits_types: false };
    write_group(&mut out, &[(module, Suffixes::default())], "", None, style);
    out
}

/// One function, without the declarations that it needs. Equal code gives equal text.
pub fn print_function(module: &Module, function: FuncId) -> String {
    let (mut out, names) = (String::new(), Names::new(module.types(), &[], ""));
    function::write(&mut out, module, function, &names, &Suffixes::default(), Style::default());
    out
}

impl fmt::Display for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&print(self))
    }
}

/// `write!` to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = write!($out, $($format)*);
    }};
}
use put;

pub(super) fn write_header(out: &mut String, module: &Module) {
    if let Some(name) = module.dialect.word().filter(|_| module.dialect != Dialect::Swift) {
        put!(out, "{DIALECT_COMMENT} {name}\n");
    }
    let stage = if module.stage == Stage::Raw { "raw" } else { "canonical" };
    put!(out, "sil_stage {stage}\n\nimport Builtin\nimport Swift\n");
}

/// Writes modules that share their declarations, each with the suffixes for its symbols.
/// Common types get aliases if there is a prefix for them.
pub(super) fn write_group(
    out: &mut String,
    modules: &[(&Module, Suffixes)],
    type_suffix: &str,
    alias_prefix: Option<&str>,
    style: Style,
) {
    let Some((first, _)) = modules.first() else { return };
    let types = first.types();
    let used = used_types(types, modules.iter().map(|(module, _)| *module));
    let mut names = Names::new(types, &used, type_suffix);
    if let Some(prefix) = alias_prefix {
        names.add_aliases(&used, prefix);
    }
    write_declarations(out, types, &used, &names);
    for (alias, spelling) in names.aliases() {
        put!(out, "\ntypealias {alias} = {spelling}\n");
    }
    for (module, suffixes) in modules {
        write_globals(out, module, &names, &suffixes.own);
        let is_new = |&id: &FuncId| !suffixes.shared(id).is_some_and(|shared| shared.is_declared);
        for id in module.functions.keys().filter(is_new) {
            out.push('\n');
            function::write(out, module, id, &names, suffixes, style);
        }
    }
}

fn used_types<'m>(types: &Types, modules: impl Iterator<Item = &'m Module>) -> Vec<Type> {
    let mut seen = vec![false; types.iter().len()];
    let mut used = Vec::new();
    let mut mark = |used: &mut Vec<Type>, ty: Type| {
        if !std::mem::replace(&mut seen[ty.index()], true) {
            used.push(ty.object());
        }
    };
    for function in modules.flat_map(|module| module.functions.values()) {
        function.signature.types().for_each(|ty| mark(&mut used, ty));
        let Some(body) = function.body() else { continue };
        let params = body.blocks().iter().flat_map(|&block| body.params(block).iter().copied());
        let in_insts = body
            .all_insts()
            .flat_map(|inst| body[inst].results().chain(body[inst].args.iter().copied()));
        params.chain(in_insts).for_each(|value| mark(&mut used, body.ty(value)));
    }
    let mut next = 0;
    while let Some(&ty) = used.get(next) {
        next += 1;
        types.members(ty).iter().for_each(|member| mark(&mut used, member.ty));
        match types.kind(ty) {
            TypeKind::Class { superclass: Some(inner) }
            | TypeKind::Weak(inner)
            | TypeKind::Unowned(inner)
            | TypeKind::Metatype(inner) => mark(&mut used, *inner),
            TypeKind::Function(signature) | TypeKind::Closure(signature) => {
                signature.types().for_each(|ty| mark(&mut used, ty))
            }
            _ => {}
        }
    }
    used
}

fn write_declarations(out: &mut String, types: &Types, used: &[Type], names: &Names) {
    let mut declared: Vec<Type> =
        used.iter().copied().filter(|&ty| names::is_declared(types, ty)).collect();
    declared.sort_by_key(|&ty| types.name(ty));
    let mut is_subclassed = vec![false; types.iter().len()];
    for parent in declared.iter().filter_map(|&ty| types.lineage(ty).nth(1)) {
        is_subclassed[parent.index()] = true;
    }
    for ty in declared {
        let name = names.of(ty);
        match types.kind(ty) {
            TypeKind::Class { superclass } => {
                let modifier = if is_subclassed[ty.index()] { "" } else { "final " };
                put!(out, "\n{modifier}class {name}");
                if let Some(parent) = superclass {
                    put!(out, " : {}", names.of(*parent));
                }
                out.push_str(" {\n");
                types.members(ty).iter().for_each(|field| write_field(out, types, field, names));
                out.push_str(if superclass.is_some() {
                    "  override init()\n"
                } else {
                    "  init()\n"
                });
            }
            TypeKind::Struct => {
                put!(out, "\nstruct {name} {{\n");
                types.members(ty).iter().for_each(|field| write_field(out, types, field, names));
            }
            _ => {
                put!(out, "\nenum {name} {{\n");
                for case in types.members(ty) {
                    put!(out, "  case {}", Identifier(&case.name));
                    if case.has_payload {
                        put!(out, "({})", names.formal(case.ty));
                    }
                    out.push('\n');
                }
            }
        }
        out.push_str("}\n");
    }
}

fn write_field(out: &mut String, types: &Types, field: &Member, names: &Names) {
    let (keyword, accessors) = match types.kind(field.ty) {
        TypeKind::Weak(_) => ("weak var", "get set"),
        TypeKind::Unowned(_) if field.is_let => ("unowned let", "get"),
        TypeKind::Unowned(_) => ("unowned var", "get set"),
        _ if field.is_let => ("let", "get"),
        _ => ("var", "get set"),
    };
    let (name, ty) = (Identifier(&field.name), names.formal(field.ty));
    put!(out, "  @_hasStorage {keyword} {name}: {ty} {{ {accessors} }}\n");
}

fn write_globals(out: &mut String, module: &Module, names: &Names, suffix: &str) {
    let mut used = EntitySet::new();
    for (_, body) in module.bodies() {
        for inst in body.all_insts() {
            if let Op::GlobalAddr(id) = body[inst].op {
                used.insert(id);
            }
        }
    }
    if !used.is_empty() {
        out.push('\n');
    }
    for (_, global) in module.decls.globals.iter().filter(|(id, _)| used.contains(*id)) {
        let linkage = if global.is_private { "private " } else { "" };
        let constant = if global.is_let { "[let] " } else { "" };
        let symbol = names::Symbol(&global.name, suffix);
        put!(out, "sil_global {linkage}{constant}{symbol} : {}\n", names.annotation(global.ty));
    }
}
