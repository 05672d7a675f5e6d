//! The passes of the Swift optimizer whose lifetime contract is known.

use crate::PassInfo;
use outlive_ir::Contract::{self, Any, Lexical, Strict};
use outlive_ir::Form::{self, Lowered, Ownership, Raw};

/// Checks the compiler's memory behaviour and alias analyses; it is no pass of `sil-opt`.
pub(super) const AUDIT: &str = "audit-memory-behavior";

const DEFINITE_INIT: &str = "definite-init";
const RAW_LOWERING: &str = "raw-sil-inst-lowering";
const OWNERSHIP_LOWERING: &str = "ownership-model-eliminator";

const KNOWN: &[(&str, Contract, &[Form])] = &[
    ("destroy-hoisting", Strict, &[Ownership]),
    ("copy-to-borrow-optimization", Strict, &[Ownership]),
    ("redundant-load-elimination", Strict, &[Ownership]),
    ("dead-store-elimination", Strict, &[Ownership]),
    ("copy-propagation", Lexical, &[Ownership]),
    ("semantic-arc-opts", Lexical, &[Ownership]),
    ("destroy-addr-hoisting", Lexical, &[Ownership]),
    ("mem2reg", Lexical, &[Ownership]),
    ("temp-rvalue-opt", Lexical, &[Ownership]),
    ("simplify-cfg", Lexical, &[Ownership]),
    ("sil-combine", Lexical, &[Ownership]),
    ("dce", Lexical, &[Ownership]),
    ("sroa", Lexical, &[Ownership]),
    ("allocbox-to-stack", Lexical, &[Ownership]),
    ("copy-forwarding", Lexical, &[Ownership]),
    ("temp-lvalue-opt", Lexical, &[Ownership]),
    ("cse", Lexical, &[Ownership]),
    ("licm", Lexical, &[Ownership, Lowered]),
    ("predictable-deadalloc-elim", Lexical, &[Ownership]),
    (DEFINITE_INIT, Strict, &[Raw]),
    (OWNERSHIP_LOWERING, Strict, &[Ownership]),
    ("arc-sequence-opts", Any, &[Lowered]),
    ("retain-sinking", Any, &[Lowered]),
    ("release-hoisting", Any, &[Lowered]),
];

/// In each, the first pass moves values or lifetimes to where the second has new things to do.
pub(super) const PIPELINES: &[&[&str]] = &[
    &["destroy-hoisting", "copy-propagation"],
    &["destroy-hoisting", "destroy-addr-hoisting"],
    &["destroy-hoisting", "semantic-arc-opts"],
    &["mem2reg", "copy-propagation"],
    &["redundant-load-elimination", "copy-propagation"],
    &["allocbox-to-stack", "mem2reg"],
];

pub(super) fn known() -> impl Iterator<Item = PassInfo> {
    KNOWN.iter().map(|&(name, contract, forms)| {
        let mut pass = PassInfo::new(name, contract, forms);
        pass.output_form = (name == OWNERSHIP_LOWERING).then_some(Lowered);
        pass
    })
}

/// What is assumed of a pass that `sil-opt` lists.
pub(super) fn describe(name: &str) -> PassInfo {
    let known = known().find(|pass| pass.name == name);
    known.unwrap_or_else(|| PassInfo::new(name, Lexical, &[Ownership]))
}

pub(super) fn audit() -> PassInfo {
    PassInfo::new(AUDIT, Strict, &[Ownership, Lowered])
}

/// The passes to give to `sil-opt`. Definite initialization only annotates each `assign`, so the
/// pass that acts on the annotations always follows it, as it does in the compiler.
pub(super) fn flags<'a>(passes: &[&'a str]) -> Vec<&'a str> {
    let mut flags = Vec::new();
    for (index, &pass) in passes.iter().enumerate() {
        flags.push(pass);
        if pass == DEFINITE_INIT && passes.get(index + 1) != Some(&RAW_LOWERING) {
            flags.push(RAW_LOWERING);
        }
    }
    flags
}
