//! Looking names up, and laying out the declarations that they lead to.

use super::{Pending, Resolver, Scope};
use crate::text::read::cursor::{Cursor, Read, Stop, Token, invalid, unsupported};
use crate::text::read::declarations::{Declarations, Nominal, NominalKind};
use crate::text::read::type_syntax::{Shape, TypeExpr};
use crate::{Member, Type, TypeKind};
use std::sync::LazyLock;

/// A class whose fields nest its own generic arguments has infinitely many instances.
const MAX_INSTANCE_SPELLING: usize = 512;

static LIBRARY: LazyLock<Declarations<'static>> = LazyLock::new(|| {
    let (mut library, mut cursor) =
        (Declarations::default(), Cursor::new(include_str!("../library.swift")));
    while cursor.token != Token::End {
        library.read(&mut cursor).expect("the library's declarations are well formed");
    }
    library
});

/// What a dotted name leads to. Finding `A.B` does not lay `A` out, since `A` may contain it.
enum Found<'d, 's> {
    Declared(&'d Nominal<'s>, Scope),
    Type(Type),
    /// A module, or a type that was imported from one.
    Undeclared(String),
}

impl<'d, 's> Resolver<'d, 's> {
    pub(super) fn named(&mut self, expr: &TypeExpr<'s>, scope: &Scope) -> Read<Type> {
        match self.find(expr, scope)? {
            Found::Type(ty) => Ok(ty),
            Found::Declared(nominal, scope) => self.instance(nominal, scope),
            Found::Undeclared(name) => match name.as_str() {
                "Any" | "AnyObject" | "Error" => {
                    self.existential(std::slice::from_ref(expr), scope)
                }
                _ if self.trusts_names => Ok(self.uncounted(name)),
                _ => unsupported(self.line, format!("undeclared type {name}")),
            },
        }
    }

    pub(super) fn existential(&mut self, parts: &[TypeExpr<'s>], scope: &Scope) -> Read<Type> {
        let mut names: Vec<String> = parts.iter().filter_map(TypeExpr::path).collect();
        names.retain(|name| name != "Sendable");
        if names == ["Error"] {
            return Ok(self.types().error());
        }
        for part in parts {
            if let Some(class) = self.class_bound(part, scope)? {
                return Ok(class);
            }
        }
        let name =
            format!("any {}", if names.is_empty() { "Any".into() } else { names.join(" & ") });
        Ok(self.types().approximate(name, TypeKind::Opaque, false))
    }

    /// The reference type that stands for whatever satisfies `bound`, if only classes do.
    pub(super) fn class_bound(
        &mut self,
        bound: &TypeExpr<'s>,
        scope: &Scope,
    ) -> Read<Option<Type>> {
        let (parents, scope) = match &bound.shape {
            Shape::Existential(parts) => (parts, scope.clone()),
            Shape::Named { name: "AnyObject" | "Actor" | "_NativeClass" | "_Class", .. } => {
                return Ok(Some(self.any_object("any AnyObject".into())));
            }
            Shape::Named { .. } => match self.find(bound, scope)? {
                Found::Declared(class, scope) if class.kind == NominalKind::Class => {
                    return self.instance(class, scope).map(Some);
                }
                Found::Declared(nominal, scope) => {
                    if let Some(&known) = self.class_bounds.get(&scope.path) {
                        return Ok(known);
                    }
                    self.class_bounds.insert(scope.path.clone(), None);
                    (&nominal.inherited, scope)
                }
                _ => return Ok(None),
            },
            _ => return Ok(None),
        };
        for parent in parents {
            if let Some(class) = self.nested(|resolver| resolver.class_bound(parent, &scope))? {
                if matches!(bound.shape, Shape::Named { .. }) {
                    self.class_bounds.insert(scope.path, Some(class));
                }
                return Ok(Some(class));
            }
        }
        Ok(None)
    }

    fn declaration(&self, path: &str) -> Option<&'d Nominal<'s>> {
        self.declarations.nominals.get(path).or_else(|| LIBRARY.nominals.get(path))
    }

    /// The declaration `name` directly inside `outer`.
    fn declared_in(&self, outer: &Scope, name: &str, arguments: &[Type]) -> Option<Found<'d, 's>> {
        let path =
            if outer.path.is_empty() { name.to_owned() } else { format!("{}.{name}", outer.path) };
        let nominal = self.declaration(&path)?;
        let generics = if outer.path.is_empty() { Vec::new() } else { outer.generics.clone() };
        let mut scope = Scope { path, generics };
        scope.bind(&nominal.generics.params, arguments);
        Some(Found::Declared(nominal, scope))
    }

    fn find(&mut self, expr: &TypeExpr<'s>, scope: &Scope) -> Read<Found<'d, 's>> {
        let Shape::Named { base, name, arguments } = &expr.shape else {
            return self.ty(expr, scope).map(Found::Type);
        };
        if scope.is_generic()
            && let Some(ty) = expr.path().and_then(|path| scope.generic(&path))
        {
            return Ok(Found::Type(ty));
        }
        let arguments = self.all(arguments, scope)?;
        let Some(base) = base else { return self.find_unqualified(name, &arguments, scope) };
        let base = match self.nested(|resolver| resolver.find(base, scope))? {
            Found::Declared(alias, scope) if alias.kind == NominalKind::Alias => {
                Found::Type(self.instance(alias, scope)?)
            }
            base => base,
        };
        let outer = match base {
            Found::Declared(_, outer) => outer,
            Found::Undeclared(module) if module == "Builtin" => {
                return self.builtin(name).map(Found::Type);
            }
            Found::Undeclared(outer) => {
                let is_module = outer == "Swift" || self.declarations.nominals.contains_key(*name);
                return match is_module && !outer.contains('.') {
                    true => self.find_unqualified(name, &arguments, &Scope::default()),
                    false => Ok(Found::Undeclared(format!("{outer}.{name}"))),
                };
            }
            Found::Type(ty) => {
                match (self.instances.get(&ty), self.decls.types.name(ty).split_once(' ')) {
                    (_, Some(("some" | "any", root))) => {
                        let path = format!("{root}.{name}");
                        return Ok(Found::Type(self.opaque(&path)));
                    }
                    (Some(outer), _) => outer.clone(),
                    (None, _) => {
                        Scope { path: self.decls.types.name(ty).to_owned(), generics: Vec::new() }
                    }
                }
            }
        };
        let found =
            self.declared_in(&outer, name, &arguments).or(outer.generic(name).map(Found::Type));
        Ok(found.unwrap_or_else(|| Found::Undeclared(format!("{}.{name}", outer.path))))
    }

    fn find_unqualified(
        &mut self,
        name: &str,
        arguments: &[Type],
        scope: &Scope,
    ) -> Read<Found<'d, 's>> {
        if let ("Optional", &[inner]) = (name, arguments) {
            let optional = self.types().optional(inner);
            return self.fits(optional).map(Found::Type);
        }
        let mut outer = scope.clone();
        loop {
            if let Some(found) = self.declared_in(&outer, name, arguments) {
                return Ok(found);
            }
            if outer.path.is_empty() {
                return Ok(Found::Undeclared(name.to_owned()));
            }
            outer.path.truncate(outer.path.rfind('.').unwrap_or(0));
        }
    }

    fn instance(&mut self, nominal: &'d Nominal<'s>, scope: Scope) -> Read<Type> {
        let mut name = scope.path.clone();
        if scope.is_generic() {
            let arguments: Vec<&str> =
                scope.generics.iter().map(|(_, ty)| self.decls.types.name(*ty)).collect();
            name = format!("{name}<{}>", arguments.join(", "));
            if name.len() > MAX_INSTANCE_SPELLING {
                return unsupported(self.line, "deeply nested generic type");
            }
        }
        if let Some(known) =
            self.decls.types.find(&name).or_else(|| self.aliases.get(&name).copied())
        {
            return Ok(known);
        }
        if let Some(construct) = self.outside_subset.get(&name) {
            return unsupported(self.line, construct);
        }
        if self.open.contains(&name) {
            return invalid(nominal.line, format!("type `{name}` contains itself"));
        }
        self.open.push(name.clone());
        let ty = self.lay_out(&name, nominal, &scope);
        self.open.pop();
        // Trying again would cost as much each time, and an indirect case would do so forever.
        if let Err(Stop::Unsupported(what)) = ty.as_ref().map_err(Box::as_ref) {
            self.outside_subset.insert(name.clone(), what.construct.clone());
        }
        let ty = ty?;
        if matches!(nominal.kind, NominalKind::Alias | NominalKind::Protocol) {
            self.aliases.insert(name, ty);
            return Ok(ty);
        }
        let is_noncopyable =
            nominal.inherited.iter().any(|parent| matches!(parent.shape, Shape::Existential(_)));
        if name.contains(['.', '<']) || is_noncopyable || nominal.is_eager_move {
            self.types().mark_inexact(ty);
        }
        if nominal.is_eager_move {
            self.lexical.insert(ty, false);
        }
        self.instances.insert(ty, scope);
        Ok(ty)
    }

    fn lay_out(&mut self, name: &str, nominal: &'d Nominal<'s>, scope: &Scope) -> Read<Type> {
        let laid_out = match (nominal.kind, nominal.inherited.first()) {
            (NominalKind::Alias, Some(target)) => return self.ty(target, scope),
            (NominalKind::Alias | NominalKind::Protocol, _) => {
                if name == "Error" {
                    return Ok(self.types().error());
                }
                let mut bounds = nominal
                    .inherited
                    .iter()
                    .filter_map(|parent| self.class_bound(parent, scope).transpose());
                let class = bounds.next().transpose()?;
                return Ok(class.unwrap_or_else(|| {
                    self.types().approximate(format!("any {name}"), TypeKind::Opaque, false)
                }));
            }
            (NominalKind::Class, first) => {
                let parent = match first.map(|parent| self.find(parent, scope)).transpose()? {
                    Some(Found::Declared(parent, scope)) if parent.kind == NominalKind::Class => {
                        Some(self.nested(|resolver| resolver.instance(parent, scope))?)
                    }
                    _ => None,
                };
                let class = self.types().class(name, parent);
                self.pending.push_back((class, Pending::Class(nominal), scope.clone()));
                return Ok(class);
            }
            (NominalKind::Struct, _) => {
                let fields = self.members(name, nominal, scope)?;
                self.types().structure(name, fields)
            }
            (NominalKind::Enum, _) => {
                let cases = self.members(name, nominal, scope)?;
                self.types().enumeration(name, cases)
            }
        };
        self.fits(laid_out)
    }

    pub(super) fn define(
        &mut self,
        owner: Type,
        fields: Pending<'d, 's>,
        scope: &Scope,
    ) -> Read<()> {
        let fields = match fields {
            Pending::Class(nominal) => {
                self.line = nominal.line;
                self.members("", nominal, scope)?
            }
            Pending::IndirectCase(payload) => {
                vec![Member::constant("", self.field_type(payload, scope)?)]
            }
        };
        let defined = self.types().define_fields(owner, fields);
        self.fits(defined)
    }

    /// A field outside the subset costs only the functions that touch it.
    fn field_type(&mut self, expr: &TypeExpr<'s>, scope: &Scope) -> Read<Type> {
        self.ty_or(expr, scope, |resolver| resolver.uncounted("some Unsupported".into()))
    }

    fn members(
        &mut self,
        owner: &str,
        nominal: &'d Nominal<'s>,
        scope: &Scope,
    ) -> Read<Vec<Member>> {
        let mut members = Vec::new();
        for member in &nominal.members {
            let ty = match &member.ty {
                None => {
                    members.push(Member::empty_case(member.name));
                    continue;
                }
                Some(payload) if member.is_indirect => {
                    let name = format!("{{ indirect {owner}.{} }}", member.name);
                    let cell = self.types().approximate(name, TypeKind::Box, false);
                    self.pending.push_back((cell, Pending::IndirectCase(payload), scope.clone()));
                    cell
                }
                Some(ty) if nominal.kind == NominalKind::Class => self.field_type(ty, scope)?,
                Some(ty) => self.ty(ty, scope)?,
            };
            members.push(Member { is_let: member.is_let, ..Member::new(member.name, ty) });
        }
        Ok(members)
    }
}
