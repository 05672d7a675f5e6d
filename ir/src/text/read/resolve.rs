//! From written types to interned ones. A declaration is laid out when it is first used.

use super::cursor::{Read, Stop, invalid, unsupported};
use super::declarations::{Declarations, Nominal, NominalKind, StoredMember};
use super::type_syntax::{FunctionExpr, Shape, TypeExpr};
use crate::text::MAX_NESTING;
use crate::{
    Convention, Decls, Member, Param, ResultConvention, Signature, Type, TypeKind, TypeTooLarge,
};
use std::collections::VecDeque;

/// The longest spelling of a type with its aliases and generic arguments written out.
const MAX_SPELLING: usize = 1 << 20;

/// What names mean at some place.
#[derive(Clone, Debug, Default)]
pub(super) struct Scope<'s> {
    /// The dotted path of the enclosing declaration.
    path: String,
    generics: Vec<(&'s str, Type)>,
}

pub(super) struct Resolver<'d, 's> {
    declarations: &'d Declarations<'s>,
    pub(super) decls: Decls,
    /// Classes whose fields are still to be laid out, superclasses first.
    pending: VecDeque<(Type, &'d Nominal<'s>, Scope<'s>)>,
    /// The declarations being laid out.
    open: Vec<String>,
    depth: usize,
    line: u32,
}

impl<'d, 's> Resolver<'d, 's> {
    pub(super) fn new(declarations: &'d Declarations<'s>) -> Resolver<'d, 's> {
        let (pending, open) = (VecDeque::new(), Vec::new());
        Resolver { declarations, decls: Decls::default(), pending, open, depth: 0, line: 0 }
    }

    /// The type written on `line`, with every class that it leads to laid out.
    pub(super) fn resolve(
        &mut self,
        expr: &TypeExpr<'s>,
        scope: &Scope<'s>,
        line: u32,
    ) -> Read<Type> {
        self.line = line;
        let ty = self.ty(expr, scope);
        while let Some((class, nominal, scope)) = self.pending.pop_front() {
            self.line = nominal.line;
            let fields = self.members(nominal, &scope)?;
            let defined = self.decls.types.define_fields(class, fields);
            self.fits(defined)?;
        }
        ty
    }

    pub(super) fn tuple(&mut self, elements: &[Type], line: u32) -> Read<Type> {
        self.line = line;
        let length: usize = elements.iter().map(|&ty| self.decls.types.name(ty).len()).sum();
        if length > MAX_SPELLING {
            return self.too_long();
        }
        if elements.iter().any(|ty| ty.is_address()) {
            return invalid(line, "a tuple cannot hold an address");
        }
        let tuple = self.decls.types.tuple(elements);
        self.fits(tuple)
    }

    fn fits<T>(&self, result: Result<T, TypeTooLarge>) -> Read<T> {
        result.or_else(|error| invalid(self.line, error.to_string()))
    }

    fn too_long<T>(&self) -> Read<T> {
        invalid(self.line, format!("a type expands to more than {MAX_SPELLING} characters"))
    }

    fn ty(&mut self, expr: &TypeExpr<'s>, scope: &Scope<'s>) -> Read<Type> {
        if self.depth >= 2 * MAX_NESTING {
            return invalid(self.line, format!("a type nests more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let ty = self.shape(expr, scope);
        self.depth -= 1;
        let ty = ty?;
        if self.decls.types.name(ty).len() > MAX_SPELLING {
            return self.too_long();
        }
        if expr.has("@sil_weak") {
            if !self.decls.types.is_nullable_reference(ty) {
                return unsupported(self.line, "weak reference to something other than a class");
            }
            return Ok(self.decls.types.weak(ty));
        }
        if expr.has("@sil_unowned") || expr.has("@sil_unmanaged") {
            return unsupported(self.line, "unowned reference");
        }
        Ok(ty)
    }

    fn all(&mut self, exprs: &[TypeExpr<'s>], scope: &Scope<'s>) -> Read<Vec<Type>> {
        exprs.iter().map(|expr| self.ty(expr, scope)).collect()
    }

    fn shape(&mut self, expr: &TypeExpr<'s>, scope: &Scope<'s>) -> Read<Type> {
        match &expr.shape {
            Shape::Named { base: Some(base), name: "Type", .. } => {
                let instance = self.ty(base, scope)?;
                Ok(self.decls.types.metatype(instance))
            }
            Shape::Named { base, name, arguments } => {
                let arguments = self.all(arguments, scope)?;
                match base.as_deref().map(TypeExpr::path) {
                    Some(Some(base)) if base == "Builtin" => self.builtin(name),
                    Some(_) => unsupported(self.line, "nested type"),
                    None => self.named(name, &arguments, scope),
                }
            }
            Shape::Tuple(elements) => match self.all(elements, scope)?.as_slice() {
                [only] => Ok(*only),
                elements => self.tuple(elements, self.line),
            },
            Shape::Function(function) => {
                let is_thin = expr.attributes.iter().any(|word| word.starts_with("@convention"));
                if !is_thin || expr.has("@yield_once") || expr.has("@async") {
                    return unsupported(self.line, "closure or coroutine");
                }
                let signature = self.signature(function, scope)?;
                Ok(self.decls.types.function(signature))
            }
            Shape::Box { generics, fields, arguments } => {
                let [field] = fields.as_slice() else {
                    return unsupported(self.line, "box without exactly one field");
                };
                let mut inner = scope.clone();
                inner
                    .generics
                    .extend(generics.params.iter().copied().zip(self.all(arguments, scope)?));
                let content = self.ty(field, &inner)?;
                Ok(self.decls.types.boxed(content))
            }
            Shape::Existential(_) => unsupported(self.line, "existential"),
            Shape::Other(construct) => unsupported(self.line, *construct),
        }
    }

    fn builtin(&mut self, name: &str) -> Read<Type> {
        match (name, name.strip_prefix("Int").and_then(|bits| bits.parse().ok())) {
            (_, Some(bits @ 1..=64)) => Ok(self.decls.types.int(bits)),
            ("Word", _) => Ok(Type::WORD),
            ("RawPointer", _) => Ok(Type::RAW_POINTER),
            _ => unsupported(self.line, format!("type Builtin.{name}")),
        }
    }

    fn named(&mut self, name: &str, arguments: &[Type], scope: &Scope<'s>) -> Read<Type> {
        if let Some(&(_, ty)) = scope.generics.iter().rfind(|(param, _)| *param == name) {
            return Ok(ty);
        }
        if let ("Optional", &[inner]) = (name, arguments) {
            let optional = self.decls.types.optional(inner);
            return self.fits(optional);
        }
        if let Some(known) = self.decls.types.find(name) {
            return Ok(known);
        }
        let Some(nominal) = self.declarations.nominals.get(name) else {
            return unsupported(self.line, format!("type {name}"));
        };
        if !nominal.generics.params.is_empty() {
            return unsupported(self.line, "generic type");
        }
        if self.open.iter().any(|open| open == name) {
            return invalid(nominal.line, format!("type `{name}` contains itself"));
        }
        self.open.push(name.to_owned());
        let ty = self.lay_out(name, nominal, Scope { path: name.to_owned(), generics: Vec::new() });
        self.open.pop();
        ty
    }

    fn lay_out(&mut self, name: &str, nominal: &'d Nominal<'s>, scope: Scope<'s>) -> Read<Type> {
        let laid_out = match (nominal.kind, nominal.inherited.first()) {
            (NominalKind::Alias, Some(target)) => return self.ty(target, &scope),
            (NominalKind::Alias | NominalKind::Protocol, _) => {
                return unsupported(self.line, "existential");
            }
            (NominalKind::Class, first) => {
                let parent = first.map(|parent| self.ty(parent, &scope)).transpose()?;
                let types = &mut self.decls.types;
                let parent = parent.filter(|&ty| matches!(types.kind(ty), TypeKind::Class { .. }));
                let class = types.class(name, parent);
                self.pending.push_back((class, nominal, scope));
                return Ok(class);
            }
            (NominalKind::Struct, _) => {
                let fields = self.members(nominal, &scope)?;
                self.decls.types.structure(&scope.path, fields)
            }
            (NominalKind::Enum, _) => {
                let cases = self.members(nominal, &scope)?;
                self.decls.types.enumeration(&scope.path, cases)
            }
        };
        self.fits(laid_out)
    }

    fn members(&mut self, nominal: &Nominal<'s>, scope: &Scope<'s>) -> Read<Vec<Member>> {
        let member = |StoredMember { name, line, ty, is_let, is_indirect }: &StoredMember<'s>| {
            let Some(ty) = ty else { return Ok(Member::empty_case(*name)) };
            if *is_indirect {
                return unsupported(*line, "indirect case");
            }
            let ty = match self.ty(ty, scope) {
                Err(stop)
                    if matches!(*stop, Stop::Unsupported(_))
                        && nominal.kind == NominalKind::Class =>
                {
                    self.decls.types.class("Builtin.NativeObject", None)
                }
                ty => ty?,
            };
            Ok(Member { is_let: *is_let, ..Member::new(*name, ty) })
        };
        nominal.members.iter().map(member).collect()
    }

    fn signature(&mut self, function: &FunctionExpr<'s>, scope: &Scope<'s>) -> Read<Signature> {
        let generics = [&function.generics, &function.pattern];
        if generics.iter().any(|g| !g.params.is_empty()) || !function.substitutions.is_empty() {
            return unsupported(self.line, "generic function");
        }
        let results = match &function.result.shape {
            Shape::Tuple(results) if function.result.attributes.is_empty() => results.as_slice(),
            _ => std::slice::from_ref(&function.result),
        };
        let (mut params, mut direct) = (Vec::new(), Vec::new());
        let (mut owned, mut unowned) = (false, false);
        for result in results {
            if result.has("@error") || result.has("@error_indirect") {
                return unsupported(self.line, "throwing function");
            }
            let ty = self.ty(result, scope)?;
            match convention(result) {
                Convention::Out => params.push(Param::new(Convention::Out, ty)),
                convention => {
                    let counted = !self.decls.types.is_trivial(ty);
                    owned |= counted && convention == Convention::Owned;
                    unowned |= counted && convention != Convention::Owned;
                    direct.push(ty);
                }
            }
        }
        if owned && unowned {
            return unsupported(self.line, "owned and unowned results together");
        }
        for param in &function.params {
            params.push(Param::new(convention(param), self.ty(param, scope)?));
        }
        let result = match direct.as_slice() {
            [only] => *only,
            several => self.tuple(several, self.line)?,
        };
        let mut signature = Signature::new(params, result);
        if unowned {
            signature.result_convention = ResultConvention::Unowned;
        }
        Ok(signature)
    }
}

fn convention(param: &TypeExpr) -> Convention {
    let mut all = Convention::ALL.iter().copied();
    all.find(|convention| param.has(convention.attribute())).unwrap_or(Convention::Unowned)
}
