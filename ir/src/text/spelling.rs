//! The words for qualifiers, shared by the reader and the printer.

use crate::{AccessKind, Dialect, Enforcement, LoadKind, Reach, StoreKind, UninitializedKind};

/// Starts the comment line that names a module's dialect.
pub(super) const DIALECT_COMMENT: &str = "// outlive-dialect:";

/// A qualifier that is written as one word. Values that have no word are left out.
pub(super) trait Spelled: Copy + PartialEq + 'static {
    const WORDS: &[(Self, &str)];

    fn word(self) -> Option<&'static str> {
        Self::WORDS.iter().find(|(value, _)| *value == self).map(|(_, word)| *word)
    }

    fn from_word(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|(_, known)| *known == word).map(|(value, _)| *value)
    }
}

macro_rules! spelled {
    ($($ty:ident { $($variant:ident $word:literal),* })*) => {
        $(impl Spelled for $ty {
            const WORDS: &[(Self, &str)] = &[$(($ty::$variant, $word)),*];
        })*
    };
}

spelled! {
    Dialect { Swift "swift", Objc "objc", Shader "shader" }
    LoadKind { Trivial "trivial", Copy "copy", Take "take" }
    StoreKind { Trivial "trivial", Init "init", Assign "assign" }
    AccessKind { Read "read", Modify "modify", Init "init", Deinit "deinit" }
    Enforcement { Static "static", Dynamic "dynamic", Unsafe "unsafe", Unknown "unknown" }
    UninitializedKind {
        Var "var", RootSelf "rootself", DerivedSelf "derivedself", DelegatingSelf "delegatingself",
        DelegatingSelfAllocated "delegatingselfallocated"
    }
    Reach { Value "v**", Fields "c*.v**", Everything "**", Part "v**.c*.v**" }
}
