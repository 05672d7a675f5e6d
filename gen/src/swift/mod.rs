//! Canonical SIL, with ownership or lowered.

use crate::Choices;
use outlive_ir::{Body, Builder, Function, Module, Op, Signature, Type};

pub(crate) fn generate(choices: &mut Choices, _size: usize, has_ownership: bool) -> Module {
    let mut module = Module::default();
    let mut body = Body::new(has_ownership);
    let entry = body.entry();
    let mut builder = Builder::at_end(&module.decls, &mut body, entry);
    let result = builder.int(Type::I64, choices.integer(64));
    builder.inst(Op::Return, &[result]);
    module.add(Function::defined("test", Signature::new(Vec::new(), Type::I64), body));
    module
}
