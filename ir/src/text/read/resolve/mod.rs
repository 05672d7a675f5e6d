//! From written types to interned ones. A declaration is laid out when it is first used.
//!
//! A generic parameter becomes one opaque scalar, or a reference if it is bound to classes. A
//! library type whose layout is unknown becomes one integer, so its references are not counted.

mod functions;
mod nominals;

use super::cursor::{Cursor, Read, Stop, invalid, unsupported};
use super::declarations::{Declarations, Nominal};
use super::outline::Outline;
use super::type_syntax::{Generics, Shape, TypeExpr};
use crate::text::MAX_NESTING;
use crate::{Decls, Type, TypeKind, TypeTooLarge, Types};
pub(super) use functions::Callable;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// The longest spelling of a type with its aliases and generic arguments written out.
const MAX_SPELLING: usize = 1 << 20;

/// How deeply a type may nest with its declarations written out.
const MAX_EXPANDED_NESTING: usize = 2 * MAX_NESTING;

/// How many characters all the types of a file may expand to, counted each time that one is written
/// out: so many, and so many more for each byte of the file. This bounds both time and memory.
const EXPANSION_ALLOWED: usize = 1 << 25;
const EXPANSION_PER_BYTE: usize = 32;

/// What each level of a type counts as besides its spelling, which may be short or missing.
const STEP_EXPANSION: usize = 64;

/// What names mean at some place.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope {
    /// The dotted path of the enclosing declaration.
    path: String,
    /// Generic parameters and their associated types, such as `T.Element`. Later ones shadow.
    generics: Vec<(String, Type)>,
}

impl Scope {
    pub(super) fn is_generic(&self) -> bool {
        !self.generics.is_empty()
    }

    fn generic(&self, path: &str) -> Option<Type> {
        self.generics.iter().rfind(|(name, _)| name == path).map(|(_, ty)| *ty)
    }

    fn bind(&mut self, params: &[&str], arguments: &[Type]) {
        // What was known of the associated types of a shadowed parameter no longer holds.
        self.generics.retain(|(path, _)| {
            !path.split_once('.').is_some_and(|(root, _)| params.contains(&root))
        });
        self.generics
            .extend(params.iter().map(|&name| name.to_owned()).zip(arguments.iter().copied()));
    }
}

/// Fields that may mention their owner, and so are laid out after it.
enum Pending<'d, 's> {
    Class(&'d Nominal<'s>),
    IndirectCase(&'d TypeExpr<'s>),
}

pub(super) struct Resolver<'d, 's> {
    declarations: &'d Declarations<'s>,
    pub(super) decls: Decls,
    /// Whether a name without a declaration is an imported type, rather than a mistake.
    trusts_names: bool,
    /// Superclasses come first.
    pending: VecDeque<(Type, Pending<'d, 's>, Scope)>,
    /// The declarations being laid out.
    open: Vec<String>,
    /// The declaration and generic arguments of each nominal type.
    instances: FxHashMap<Type, Scope>,
    aliases: FxHashMap<String, Type>,
    /// The declarations that could not be laid out, each with the construct in the way.
    outside_subset: FxHashMap<String, String>,
    class_bounds: FxHashMap<String, Option<Type>>,
    lexical: FxHashMap<Type, bool>,
    /// The types that have been written outside generic functions, by their text.
    pub(super) written: FxHashMap<&'s str, Type>,
    expansion: usize,
    max_expansion: usize,
    depth: usize,
    line: u32,
}

impl<'d, 's> Resolver<'d, 's> {
    pub(super) fn new(outline: &'d Outline<'s>, file_size: usize) -> Resolver<'d, 's> {
        Resolver {
            declarations: &outline.declarations,
            decls: Decls::default(),
            trusts_names: outline.is_printed,
            pending: VecDeque::new(),
            open: Vec::new(),
            instances: FxHashMap::default(),
            aliases: FxHashMap::default(),
            outside_subset: FxHashMap::default(),
            class_bounds: FxHashMap::default(),
            lexical: FxHashMap::default(),
            written: FxHashMap::default(),
            expansion: 0,
            max_expansion: EXPANSION_ALLOWED + EXPANSION_PER_BYTE * file_size,
            depth: 0,
            line: 0,
        }
    }

    /// The type written on `line`, with every class that it leads to laid out.
    pub(super) fn resolve(&mut self, expr: &TypeExpr<'s>, scope: &Scope, line: u32) -> Read<Type> {
        self.completely(line, |resolver| resolver.ty(expr, scope))
    }

    /// The scope of the body of a function of this type.
    pub(super) fn body_scope(&mut self, expr: &TypeExpr<'s>, line: u32) -> Read<Scope> {
        let mut scope = Scope::default();
        if let Shape::Function(function) = &expr.shape {
            self.completely(line, |resolver| {
                resolver.bind_archetypes(&function.generics, &mut scope)
            })?;
        }
        Ok(scope)
    }

    pub(super) fn tuple(&mut self, elements: &[Type], line: u32) -> Read<Type> {
        self.line = line;
        self.check_spelling(elements)?;
        if elements.iter().any(|ty| ty.is_address()) {
            return invalid(line, "a tuple cannot hold an address");
        }
        let tuple = self.types().tuple(elements);
        self.fits(tuple)
    }

    /// Whether a variable of this type has a lexical lifetime. Arrays and strings have none.
    pub(super) fn is_lexical(&mut self, ty: Type) -> bool {
        let ty = ty.object();
        if let Some(&known) = self.lexical.get(&ty) {
            return known;
        }
        let types = &self.decls.types;
        let lexical = if types.is_aggregate(ty) || types.is_enum(ty) {
            let parts: Vec<Type> = types.members(ty).iter().map(|member| member.ty).collect();
            parts.into_iter().any(|part| self.is_lexical(part))
        } else {
            !types.is_trivial(ty)
        };
        self.lexical.insert(ty, lexical);
        lexical
    }

    /// A reference to an object of an unknown class.
    pub(super) fn any_object(&mut self, name: String) -> Type {
        self.types().approximate(name, TypeKind::Class { superclass: None }, false)
    }

    fn completely<T>(&mut self, line: u32, start: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.line = line;
        let result = start(self);
        while let Some((owner, fields, scope)) = self.pending.pop_front() {
            self.define(owner, fields, &scope)?;
        }
        self.line = line;
        result
    }

    fn types(&mut self) -> &mut Types {
        &mut self.decls.types
    }

    fn opaque(&mut self, path: &str) -> Type {
        self.types().approximate(format!("some {path}"), TypeKind::Opaque, false)
    }

    fn uncounted(&mut self, name: String) -> Type {
        self.types().approximate(name, TypeKind::Int(64), true)
    }

    fn fits<T>(&self, result: Result<T, TypeTooLarge>) -> Read<T> {
        result.or_else(|error| invalid(self.line, error.to_string()))
    }

    /// Accounts for writing out `parts`.
    fn check_spelling(&mut self, parts: &[Type]) -> Read<()> {
        let length = parts.iter().map(|&ty| self.decls.types.name(ty).len()).sum();
        if length > MAX_SPELLING {
            let message = format!("a type expands to more than {MAX_SPELLING} characters");
            return invalid(self.line, message);
        }
        self.expand(length)
    }

    fn expand(&mut self, characters: usize) -> Read<()> {
        self.expansion += characters;
        if self.expansion > self.max_expansion {
            let most = self.max_expansion;
            let message = format!("the file's types expand to more than {most} characters");
            return invalid(self.line, message);
        }
        Ok(())
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.depth >= MAX_EXPANDED_NESTING {
            let message = format!("a type nests more than {MAX_EXPANDED_NESTING} deep");
            return invalid(self.line, message);
        }
        self.expand(STEP_EXPANSION)?;
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn ty(&mut self, expr: &TypeExpr<'s>, scope: &Scope) -> Read<Type> {
        let ty = self.nested(|resolver| resolver.shape(expr, scope))?;
        self.check_spelling(&[ty])?;
        let types = &mut self.decls.types;
        if expr.has("@sil_weak") && types.is_nullable_reference(ty) {
            Ok(types.weak(ty))
        } else if expr.has("@sil_unowned")
            && (types.is_reference(ty) || types.is_nullable_reference(ty))
        {
            Ok(types.unowned(ty))
        } else if expr.has("@sil_unmanaged") {
            Ok(types.approximate(
                format!("@sil_unmanaged {}", types.name(ty)),
                TypeKind::RawPointer,
                true,
            ))
        } else if expr.has("@sil_weak") || expr.has("@sil_unowned") {
            unsupported(self.line, "weak or unowned reference to an unknown type")
        } else {
            Ok(ty)
        }
    }

    /// `ty`, with a stand-in for what is outside the subset.
    fn ty_or(
        &mut self,
        expr: &TypeExpr<'s>,
        scope: &Scope,
        stand_in: fn(&mut Self) -> Type,
    ) -> Read<Type> {
        match self.ty(expr, scope) {
            Err(stop) if matches!(*stop, Stop::Unsupported(_)) => Ok(stand_in(self)),
            result => result,
        }
    }

    fn all(&mut self, exprs: &[TypeExpr<'s>], scope: &Scope) -> Read<Vec<Type>> {
        let all = exprs.iter().map(|expr| self.ty(expr, scope)).collect::<Read<Vec<Type>>>()?;
        self.check_spelling(&all)?;
        Ok(all)
    }

    fn shape(&mut self, expr: &TypeExpr<'s>, scope: &Scope) -> Read<Type> {
        match &expr.shape {
            Shape::Named { base: Some(base), name: "Type" | "Protocol", .. } => {
                let instance = self.ty_or(base, scope, |resolver| resolver.opaque("Any"))?;
                Ok(self.types().metatype(instance))
            }
            Shape::Named { .. } => {
                let is_archetype =
                    |word: &&&str| word.starts_with("@opened") || word.starts_with("@_opaque");
                match expr.attributes.iter().find(is_archetype) {
                    Some(attribute) => self.opened(attribute, expr, scope),
                    None => self.named(expr, scope),
                }
            }
            Shape::Tuple(elements) => match self.all(elements, scope)?.as_slice() {
                [only] => Ok(*only),
                elements => self.tuple(elements, self.line),
            },
            Shape::Function(function) => self.function_type(expr, function, scope),
            Shape::Box { generics, fields, arguments } => {
                let [field] = fields.as_slice() else {
                    return unsupported(self.line, "box without exactly one field");
                };
                let mut inner = scope.clone();
                inner.bind(&generics.params, &self.all(arguments, scope)?);
                let content = self.ty(field, &inner)?;
                Ok(self.types().boxed(content))
            }
            Shape::Existential(parts) => self.existential(parts, scope),
            Shape::Other(construct) => unsupported(self.line, *construct),
        }
    }

    /// `@opened("id", any P) Self`. It has the layout of the existential, so opening is free.
    fn opened(&mut self, attribute: &'s str, expr: &TypeExpr<'s>, scope: &Scope) -> Read<Type> {
        let path = expr.path().unwrap_or_default();
        if let ("Self", Some((_, existential))) = (path.as_str(), attribute.split_once(',')) {
            let existential = Cursor::new(existential).type_expr()?;
            let ty = self.ty(&existential, scope)?;
            if self.decls.types.is_reference(ty) && self.decls.types.name(ty) != "any Error" {
                return Ok(ty);
            }
        }
        Ok(self.opaque(&path))
    }

    fn bind_archetypes(&mut self, generics: &Generics<'s>, scope: &mut Scope) -> Read<()> {
        let archetypes: Vec<Type> = generics.params.iter().map(|name| self.opaque(name)).collect();
        scope.bind(&generics.params, &archetypes);
        // Bounds first, since `T == Array<U>` depends on what `U` is.
        let (same, bounds): (Vec<_>, Vec<_>) =
            generics.requirements.iter().partition(|r| r.is_same_type);
        for requirement in bounds.into_iter().chain(same) {
            let Some(subject) = requirement.subject.path() else { continue };
            let bound = &requirement.bound;
            let ty = if requirement.is_same_type {
                Some(self.ty(bound, scope)?)
                    .filter(|&ty| *self.decls.types.kind(ty) != TypeKind::Opaque)
            } else if bound
                .path()
                .is_some_and(|name| name == "BitwiseCopyable" || name.starts_with("_Trivial"))
            {
                Some(self.uncounted(format!("some {subject} & BitwiseCopyable")))
            } else {
                self.class_bound(bound, scope)?
            };
            scope.generics.extend(ty.map(|ty| (subject, ty)));
        }
        Ok(())
    }

    fn builtin(&mut self, name: &str) -> Read<Type> {
        let full = format!("Builtin.{name}");
        if let Some(known) = self.decls.types.find(&full) {
            return Ok(known);
        }
        let vector = name.strip_prefix("Vec").and_then(|rest| rest.split_once('x'));
        let parts = match (name, name.strip_prefix("Int").and_then(|bits| bits.parse().ok())) {
            (_, Some(bits @ 1..=64)) => return Ok(self.types().int(bits)),
            ("SILToken", _) => return Ok(Type::UNIT),
            ("NativeObject" | "BridgeObject" | "AnyObject", _) => return Ok(self.any_object(full)),
            ("IntLiteral" | "FPIEEE64", _) => return Ok(self.uncounted(full)),
            ("FPIEEE32", _) => return Ok(self.types().approximate(full, TypeKind::Int(32), true)),
            ("FPIEEE16", _) => return Ok(self.types().approximate(full, TypeKind::Int(16), true)),
            ("FPIEEE80", _) => vec![Type::I64, Type::I16],
            ("Int128", _) => vec![Type::I64; 2],
            _ => match vector.map(|(count, lane)| (count.parse::<u8>(), lane)) {
                Some((Ok(count @ 1..), lane)) if !lane.starts_with("Vec") => {
                    vec![self.builtin(lane)?; count.into()]
                }
                _ => return unsupported(self.line, format!("type {full}")),
            },
        };
        let wide = self.types().wide(full, &parts);
        self.fits(wide)
    }
}
