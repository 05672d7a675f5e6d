//! Function types.

use super::{Resolver, Scope};
use crate::text::read::cursor::{Read, invalid, unsupported};
use crate::text::read::type_syntax::{FunctionExpr, Shape, TypeExpr};
use crate::{Convention, Param, ResultConvention, Signature, Type, TypeKind};

/// A function type with its generic parameters bound.
pub(in crate::text::read) struct Callable {
    pub(in crate::text::read) signature: Signature,
    /// What a coroutine lends to its caller.
    pub(in crate::text::read) yields: Vec<Param>,
}

impl<'s> Resolver<'_, 's> {
    /// The function type `expr`, at `arguments` if there are any and else at its archetypes.
    pub(in crate::text::read) fn callable(
        &mut self,
        expr: &TypeExpr<'s>,
        arguments: &[Type],
        scope: &Scope,
        line: u32,
    ) -> Read<Callable> {
        let Shape::Function(function) = &expr.shape else {
            return invalid(line, "expected a function type");
        };
        self.completely(line, |resolver| resolver.bound(function, arguments, scope))
    }

    /// The type of a closure with this signature.
    pub(in crate::text::read) fn closure(&mut self, signature: Signature, escapes: bool) -> Type {
        if escapes {
            return self.types().closure(signature);
        }
        let name = signature.spelled_after("@noescape @callee_guaranteed", &self.decls.types);
        self.types().approximate(name, TypeKind::Closure(Box::new(signature)), true)
    }

    pub(super) fn function_type(
        &mut self,
        expr: &TypeExpr<'s>,
        function: &FunctionExpr<'s>,
        scope: &Scope,
    ) -> Read<Type> {
        const UNMODELLED: &[&str] =
            &["@async", "@callee_owned", "@yield_many", "@yield_once_2", "@convention(block)"];
        if let Some(attribute) = UNMODELLED.iter().find(|attribute| expr.has(attribute)) {
            return unsupported(self.line, format!("{attribute} function"));
        }
        let is_thin = expr.attributes.iter().any(|word| word.starts_with("@convention"));
        if !is_thin && !expr.has("@callee_guaranteed") {
            // A Swift function type has no conventions. Each call states those it needs.
            let kind = TypeKind::Closure(Box::new(Signature::new(Vec::new(), Type::UNIT)));
            return Ok(self.types().approximate("(...) -> ...".into(), kind, false));
        }
        let signature = self.bound(function, &[], scope)?.signature;
        if !is_thin {
            return Ok(self.closure(signature, !expr.has("@noescape")));
        }
        if expr.has("@yield_once") {
            let name = signature.spelled_after("@yield_once @convention(thin)", &self.decls.types);
            return Ok(self.types().approximate(
                name,
                TypeKind::Function(Box::new(signature)),
                true,
            ));
        }
        Ok(self.types().function(signature))
    }

    fn bound(
        &mut self,
        function: &FunctionExpr<'s>,
        arguments: &[Type],
        scope: &Scope,
    ) -> Read<Callable> {
        let mut scope = scope.clone();
        if arguments.is_empty() {
            self.bind_archetypes(&function.generics, &mut scope)?;
        } else {
            scope.bind(&function.generics.params, arguments);
        }
        let substitutions = self.all(&function.substitutions, &scope)?;
        scope.bind(&function.pattern.params, &substitutions);

        let results = match &function.result.shape {
            Shape::Tuple(results)
                if function.result.attributes.iter().all(|word| word.starts_with("@lifetime")) =>
            {
                results.as_slice()
            }
            _ => std::slice::from_ref(&function.result),
        };
        let (mut params, mut yields, mut direct) = (Vec::new(), Vec::new(), Vec::new());
        let (mut error, mut owned, mut unowned) = (None, false, false);
        for (result, ty) in results.iter().zip(self.all(results, &scope)?) {
            match convention(result) {
                convention if result.has("@yields") => yields.push(Param::new(convention, ty)),
                _ if result.has("@error") => error = Some(ty),
                _ if result.has("@error_indirect") => {
                    params.push(Param::new(Convention::ErrorOut, ty));
                    error = Some(Type::UNIT);
                }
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
        let types = self.all(&function.params, &scope)?;
        params.extend(
            function.params.iter().zip(types).map(|(param, ty)| Param::new(convention(param), ty)),
        );
        let result = match direct.as_slice() {
            [only] => *only,
            several => self.tuple(several, self.line)?,
        };
        let result_convention =
            if unowned { ResultConvention::Unowned } else { ResultConvention::Owned };
        Ok(Callable { signature: Signature { params, result, result_convention, error }, yields })
    }
}

fn convention(param: &TypeExpr) -> Convention {
    let mut all = Convention::ALL.iter().copied();
    all.find(|convention| param.has(convention.attribute())).unwrap_or(Convention::Unowned)
}
