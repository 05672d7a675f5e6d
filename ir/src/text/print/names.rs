//! How types, members and symbols are spelled.

use crate::{Type, TypeKind, Types};
use std::borrow::Cow;
use std::fmt::{self, Display};

/// Whether the type needs a Swift declaration.
pub(super) fn is_declared(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Struct | TypeKind::Enum | TypeKind::Class { .. })
        && !["Builtin.", "any ", "some "].iter().any(|prefix| types.name(ty).starts_with(prefix))
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '$' || !c.is_ascii()
}

/// The spelling of types, with a suffix on the name of each declared one.
pub(super) struct Names<'t> {
    types: &'t Types,
    suffix: &'t str,
    suffixed: Vec<Option<String>>,
}

impl<'t> Names<'t> {
    pub(super) fn new(types: &'t Types, used: &[Type], suffix: &'t str) -> Names<'t> {
        let mut names = Names { types, suffix, suffixed: Vec::new() };
        if !suffix.is_empty() {
            names.suffixed.resize(types.iter().len(), None);
            for &ty in used {
                names.suffixed[ty.index()] = Some(names.respell(types.name(ty)).into_owned());
            }
        }
        names
    }

    /// `text` with the suffix on each declared type that it names.
    pub(super) fn respell<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.suffix.is_empty() {
            return text.into();
        }
        let mut respelled = String::new();
        for piece in text.split_inclusive(|c| !is_word_character(c)) {
            let word = piece.trim_end_matches(|c| !is_word_character(c));
            let is_name = !respelled.ends_with(['.', '@'])
                && self.types.find(word).is_some_and(|ty| is_declared(self.types, ty));
            respelled.extend([word, if is_name { self.suffix } else { "" }, &piece[word.len()..]]);
        }
        respelled.into()
    }

    pub(super) fn of(&self, ty: Type) -> &str {
        self.suffixed.get(ty.index()).and_then(Option::as_deref).unwrap_or(self.types.name(ty))
    }

    /// The spelling in a Swift declaration.
    pub(super) fn formal(&self, ty: Type) -> String {
        self.of(ty).replace("@thick ", "")
    }

    /// `$T` or `$*T`.
    pub(super) fn annotation(&self, ty: Type) -> impl Display {
        fmt::from_fn(move |f| {
            f.write_str(if ty.is_address() { "$*" } else { "$" })?;
            f.write_str(self.of(ty))
        })
    }

    /// `#Owner.field`, `#Owner.case!enumelt`, or a tuple element's index.
    pub(super) fn member(&self, owner: Type, index: u32) -> impl Display {
        fmt::from_fn(move |f| match self.types.members(owner).get(index as usize) {
            Some(member) if !member.name.is_empty() => {
                let owner_name = self.of(owner).split('<').next().unwrap_or_default();
                let kind = if self.types.is_enum(owner) { "!enumelt" } else { "" };
                write!(f, "#{owner_name}.{}{kind}", Identifier(&member.name))
            }
            _ => write!(f, "{index}"),
        })
    }
}

/// A member's name, in backticks if Swift reserves it.
pub(super) struct Identifier<'a>(pub(super) &'a str);

const KEYWORDS: &str = "as associatedtype break case catch class continue default defer deinit do \
    else enum extension fallthrough false fileprivate for func guard if import in init inout \
    internal is let nil operator private protocol public repeat rethrows return self static struct \
    subscript super switch throw throws true try typealias var where while";

impl Display for Identifier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let is_plain = self.0.chars().all(is_word_character)
            && !self.0.starts_with(|c: char| c.is_ascii_digit())
            && (self.0.len() < 2 || !KEYWORDS.split(' ').any(|keyword| keyword == self.0));
        if is_plain { f.write_str(self.0) } else { write!(f, "`{}`", self.0) }
    }
}

/// The name of a function or global, and the suffix that a batch gives it.
pub(super) struct Symbol<'a>(pub(super) &'a str, pub(super) &'a str);

impl Display for Symbol<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Symbol(name, suffix) = self;
        let quote = if !name.is_empty() && name.chars().all(is_word_character) { "" } else { "\"" };
        write!(f, "@{quote}{name}{suffix}{quote}")
    }
}
