//! The keywords that the reader must recognize without having a meaning for them.

/// Defines a test for some words. Unlike a search of a list, it compiles to a few comparisons.
macro_rules! word_set {
    ($(#[$doc:meta])* $name:ident: $($word:literal)*) => {
        $(#[$doc])*
        pub(super) fn $name(word: &str) -> bool {
            matches!(word, $($word)|*)
        }
    };
}

word_set! {
    /// The types that are outside the subset.
    is_other_type:
    "half" "bfloat" "float" "double" "fp128" "x86_fp80" "ppc_fp128" "x86_mmx" "x86_amx" "label"
    "token" "metadata" "target"
}

word_set! {
    /// The words that begin a constant, and so end a list of attributes.
    begins_constant:
    "null" "undef" "poison" "true" "false" "zeroinitializer" "none" "asm" "bitcast" "getelementptr"
    "inttoptr" "ptrtoint" "ptrtoaddr" "addrspacecast" "blockaddress" "ptrauth"
    "dso_local_equivalent" "no_cfi" "select" "icmp" "add" "sub" "trunc"
}

word_set! {
    /// The instructions that are outside the subset.
    is_other_opcode:
    "invoke" "resume" "landingpad" "catchswitch" "catchpad" "catchret" "cleanuppad" "cleanupret"
    "callbr" "indirectbr" "getelementptr" "ptrtoint" "ptrtoaddr" "inttoptr" "addrspacecast" "freeze"
    "fence" "cmpxchg" "atomicrmw" "va_arg" "extractvalue" "insertvalue" "extractelement"
    "insertelement" "shufflevector" "fneg" "fadd" "fsub" "fmul" "fdiv" "frem" "fcmp" "fptrunc"
    "fpext" "fptoui" "fptosi" "uitofp" "sitofp"
}

word_set! {
    /// The attributes that may follow a call's arguments without a group.
    is_call_attribute:
    "nounwind" "readonly" "readnone" "writeonly" "argmemonly" "memory" "noreturn"
    "inaccessiblememonly" "inaccessiblemem_or_argmemonly" "nobuiltin" "builtin" "cold" "hot"
    "noinline" "alwaysinline" "willreturn" "nofree" "nosync" "nocallback" "norecurse" "convergent"
    "nomerge" "noduplicate" "optsize" "minsize" "returns_twice" "speculatable" "strictfp"
    "mustprogress" "nonlazybind"
}
