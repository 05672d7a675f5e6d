//! Function signatures and calling conventions.

use crate::{Ownership, Type, Types};

/// How a parameter is passed, and who owns it during and after the call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Convention {
    /// By value, with no transfer of ownership. Trivial values are passed this way.
    Unowned,
    /// By value; the callee consumes it.
    Owned,
    /// By value; the caller keeps it alive for the whole call.
    Guaranteed,
    /// By address; the callee consumes the content.
    In,
    /// By address; the callee only reads the content.
    InGuaranteed,
    /// By address, exclusively; initialized before and after.
    Inout,
    /// Like `Inout`, but other names may reach the same memory.
    InoutAliasable,
    /// An indirect result: uninitialized before, initialized after.
    Out,
    /// An indirect error: uninitialized before, initialized after a throw.
    ErrorOut,
}

impl Convention {
    /// Every convention of a function that does not throw.
    #[doc(hidden)]
    pub const ALL: &[Convention] = &[
        Convention::Unowned,
        Convention::Owned,
        Convention::Guaranteed,
        Convention::In,
        Convention::InGuaranteed,
        Convention::Inout,
        Convention::InoutAliasable,
        Convention::Out,
    ];

    /// The attribute that spells this convention; empty for `Unowned`.
    #[doc(hidden)]
    pub fn attribute(self) -> &'static str {
        match self {
            Convention::Unowned => "",
            Convention::Owned => "@owned",
            Convention::Guaranteed => "@guaranteed",
            Convention::In => "@in",
            Convention::InGuaranteed => "@in_guaranteed",
            Convention::Inout => "@inout",
            Convention::InoutAliasable => "@inout_aliasable",
            Convention::Out => "@out",
            Convention::ErrorOut => "@error_indirect",
        }
    }

    /// Whether the argument is an address.
    #[inline]
    pub fn is_indirect(self) -> bool {
        !matches!(self, Convention::Unowned | Convention::Owned | Convention::Guaranteed)
    }

    /// Whether the callee may change the content and leaves it initialized.
    #[inline]
    pub fn is_inout(self) -> bool {
        matches!(self, Convention::Inout | Convention::InoutAliasable)
    }
}

/// One argument position of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Param {
    /// How it is passed.
    pub convention: Convention,
    /// The type of the argument value: an address type if the convention is indirect.
    pub ty: Type,
}

impl Param {
    /// A parameter that passes a `ty`, by value or by address as `convention` says.
    pub fn new(convention: Convention, ty: Type) -> Param {
        Param { convention, ty: if convention.is_indirect() { ty.address() } else { ty } }
    }

    /// The ownership of the entry block's argument in ownership form.
    pub fn ownership(self, types: &Types) -> Ownership {
        match self.convention {
            _ if types.is_trivial(self.ty) => Ownership::None,
            Convention::Owned => Ownership::Owned,
            Convention::Guaranteed => Ownership::Guaranteed,
            _ => Ownership::Unowned,
        }
    }
}

/// Who owns a direct result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResultConvention {
    /// The caller does (+1). Trivial results count as owned.
    Owned,
    /// Somebody else does (+0).
    Unowned,
}

/// The parameters and result of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// In argument order, so [`Convention::Out`] parameters come first.
    pub params: Vec<Param>,
    /// The direct result; several results are one tuple.
    pub result: Type,
    /// Who owns the direct result.
    pub result_convention: ResultConvention,
    /// What it may throw, which the caller then owns; `()` if that is passed indirectly.
    pub error: Option<Type>,
}

impl Signature {
    /// A signature whose result, unless trivial, is `@owned`.
    pub fn new(params: Vec<Param>, result: Type) -> Signature {
        Signature { params, result, result_convention: ResultConvention::Owned, error: None }
    }

    /// Every type that it mentions.
    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.params.iter().map(|param| param.ty).chain([self.result]).chain(self.error)
    }

    /// The function type as SIL spells it, without `$`.
    #[doc(hidden)]
    pub fn spelling(&self, types: &Types) -> String {
        self.spelled_after("@convention(thin)", types)
    }

    /// What is left to pass once a closure has captured the last `captures` arguments.
    #[doc(hidden)]
    pub fn partially_applied(&self, captures: usize) -> Signature {
        let params = self.params[..self.params.len().saturating_sub(captures)].to_vec();
        Signature { params, ..*self }
    }

    /// Types are interned by spelling, and a trivial result spells both conventions alike.
    pub(crate) fn is_spelled_like(&self, other: &Signature, types: &Types) -> bool {
        self == other || self.spelling(types) == other.spelling(types)
    }

    pub(crate) fn spelled_after(&self, attributes: &str, types: &Types) -> String {
        let spell = |convention: Convention, ty| match convention {
            Convention::Unowned => types.name(ty).to_owned(),
            _ => format!("{} {}", convention.attribute(), types.name(ty)),
        };
        let (outs, params): (Vec<Param>, Vec<Param>) =
            self.params.iter().partition(|param| param.convention == Convention::Out);
        let params: Vec<String> = params.iter().map(|p| spell(p.convention, p.ty)).collect();
        let mut results: Vec<String> = outs.iter().map(|p| spell(p.convention, p.ty)).collect();
        let direct = match types.kind(self.result) {
            crate::TypeKind::Tuple => types.members(self.result).iter().map(|m| m.ty).collect(),
            _ => vec![self.result],
        };
        results.extend(direct.into_iter().map(|ty| {
            let owned = self.result_convention == ResultConvention::Owned && !types.is_trivial(ty);
            spell(if owned { Convention::Owned } else { Convention::Unowned }, ty)
        }));
        results.extend(self.error.map(|error| format!("@error {}", types.name(error))));
        let results = match results.as_slice() {
            [only] => only.clone(),
            several => format!("({})", several.join(", ")),
        };
        format!("{attributes} ({}) -> {results}", params.join(", "))
    }
}
