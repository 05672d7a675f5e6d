//! The types, globals and runtime functions that a lifted module starts with.

use outlive_ir::{Decls, Function, GlobalId, Runtime, Signature, Type, TypeKind};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The class of every object.
const CLASS: &str = "Object";

/// Making these costs more than reading a program does, so the programs of a batch share them.
pub(super) struct Declarations {
    /// What they were made from.
    pub source: Arc<Decls>,
    pub decls: Arc<Decls>,
    /// The type of an object pointer, which may be null.
    pub object: Type,
    pub globals: FxHashMap<String, GlobalId>,
    pub function_types: FxHashMap<Signature, Type>,
    /// By position in [`Runtime::ALL`], each with its type.
    pub runtime: Vec<(Arc<Function>, Type)>,
}

impl Declarations {
    /// Those of `source`, and what else every module needs.
    pub(super) fn new(source: &Arc<Decls>) -> Declarations {
        let is_class = |ty| matches!(source.types.kind(ty), TypeKind::Class { .. });
        let is_usable = source.types.find(CLASS).is_none_or(is_class);
        let mut decls = if is_usable { Decls::clone(source) } else { Decls::default() };
        let types = &mut decls.types;
        let class = types.class(CLASS, None);
        let object = types.optional(class).expect("one scalar");
        let declare = |runtime: &Runtime| {
            let signature = runtime.signature(object);
            let ty = types.function(signature.clone());
            (Arc::new(Function::external(runtime.name(), signature, types)), ty)
        };
        let runtime = Runtime::ALL.iter().map(declare).collect();
        let function_type = |ty| match types.kind(ty) {
            TypeKind::Function(signature) => Some((Signature::clone(signature), ty)),
            _ => None,
        };
        let function_types = types.iter().filter_map(function_type).collect();
        let globals = decls.globals.iter().map(|(id, global)| (global.name.clone(), id)).collect();
        // The oracle is faster on modules that share their declarations.
        let is_same = is_usable && decls.types.iter().len() == source.types.iter().len();
        let decls = if is_same { Arc::clone(source) } else { Arc::new(decls) };
        let source = Arc::clone(source);
        Declarations { source, decls, object, globals, function_types, runtime }
    }
}
