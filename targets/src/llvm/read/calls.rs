//! Lifting calls: to the runtime, to other functions, and to intrinsics that do nothing.

use super::cursor::Cursor;
use super::function::FunctionLifter;
use super::items::{Header, ItemKind};
use super::lexer::Kind;
use super::{Problem, Read, Symbol, words};
use crate::llvm::lower::Spelling;
use crate::llvm::names;
use outlive_ir::{FuncId, Op, Param, Runtime, Type, Value};
use smallvec::SmallVec;

/// What the names of intrinsics start with that only inform the optimizer or a debugger.
const HINTS: [&str; 3] = ["dbg.", "lifetime.", "donothing"];

const MARKER_COMMENT: &str = "marker for objc_retainAutorelease";

type Arguments = SmallVec<[Value; 4]>;

/// A call, as far as it can be read without knowing the callee.
struct Call<'t, 's> {
    result: Spelling,
    arguments: Cursor<'t, 's>,
    attached: Option<Runtime>,
    is_imprecise: bool,
}

impl<'t, 's> FunctionLifter<'_, '_, 't, 's> {
    /// Lifts a call whose first word has been taken, and gives its result if it has one.
    pub(super) fn call(&mut self, first: &str) -> Read<Option<Value>> {
        if first != "call" {
            self.cursor.expect("call")?;
        }
        self.cursor.attributes();
        let result = self.cursor.ty()?;
        if self.cursor.peek().text == "(" {
            self.cursor.group();
        }
        let callee = self.cursor.take();
        match (callee.kind, callee.text) {
            (Kind::Global, _) => {}
            (_, "asm") => return self.marker().map(|()| None),
            (Kind::Local | Kind::Word, _) => return Err(self.unsupported("an indirect call")),
            _ => return Err(Problem::syntax(callee.line, "expected a callee")),
        }
        let (call, name) = (self.rest_of_call(result)?, callee.name());
        let intrinsic = name.strip_prefix("llvm.");
        if intrinsic.is_some_and(|name| HINTS.iter().any(|hint| name.starts_with(hint))) {
            return Ok(None);
        }
        // Since LLVM 20, an intrinsic needs no declaration.
        let item = if intrinsic.is_some() { None } else { Some(self.item(callee)?) };
        let items = self.lifter.items;
        let value =
            match (item.map(|index| (index, &items.list[index].kind)), names::runtime(&name)) {
                (None | Some((_, ItemKind::Function { body: None, .. })), Some(runtime)) => {
                    self.call_runtime(runtime, &call)?
                }
                (Some((index, ItemKind::Function { header, body })), _)
                    if body.is_some() || !counts_references(&name) =>
                {
                    let header = header.as_ref().map_err(|problem| self.at_use(problem.clone()))?;
                    if header.returns_argument && body.is_none() {
                        return Err(
                            self.unsupported("an external function that returns its argument")
                        );
                    }
                    self.call_function(index, header, &call)?
                }
                (Some((_, ItemKind::Variable(_))), _) => {
                    return Err(self.unsupported("an indirect call"));
                }
                _ => return Err(self.unsupported(format!("`@{name}`"))),
            };
        if let Some(attached) = call.attached {
            match value.filter(|&value| self.body.ty(value) == self.lifter.object) {
                Some(object) => self.apply_runtime(attached, &[object])?,
                None => return Err(self.unsupported("an attached call without an object")),
            };
        }
        Ok(value.filter(|_| result != Spelling::Void))
    }

    /// Skips the no-op that contraction puts behind a call on some processors.
    fn marker(&mut self) -> Read {
        self.cursor.eat("sideeffect");
        let code = self.cursor.take().text;
        // Without optimization, Clang writes the no-op itself, and no module flag names it.
        if Some(code) != self.lifter.items.marker && !code.contains(MARKER_COMMENT) {
            return Err(self.unsupported("inline assembly"));
        }
        self.cursor.expect(",")?;
        self.cursor.expect_kind(Kind::String, "constraints")?;
        self.rest_of_call(Spelling::Void).map(drop)
    }

    fn rest_of_call(&mut self, result: Spelling) -> Read<Call<'t, 's>> {
        let arguments = self.cursor.bracket("(")?;
        loop {
            let token = self.cursor.peek();
            let is_attribute = match token.kind {
                Kind::Hash => !token.text.starts_with("#dbg_"),
                Kind::Word => words::is_call_attribute(token.text),
                kind => kind == Kind::String,
            };
            if !is_attribute {
                break;
            }
            self.cursor.take();
            if self.cursor.peek().text == "(" || self.cursor.eat("=") {
                self.cursor.group();
            }
        }
        let attached = self.bundles()?;
        Ok(Call { result, arguments, attached, is_imprecise: self.trailer()? })
    }

    fn bundles(&mut self) -> Read<Option<Runtime>> {
        let mut attached = None;
        if self.cursor.peek().text != "[" {
            return Ok(None);
        }
        let mut list = self.cursor.group();
        while list.list_continues(attached.is_none())? {
            let tag = list.expect_kind(Kind::String, "the tag of an operand bundle")?.name();
            let operands = list.bracket("(")?.rest;
            let function = operands.iter().find(|token| token.kind == Kind::Global);
            attached = function.and_then(|function| names::runtime(&function.name()));
            let claims = matches!(attached, Some(Runtime::RetainRv | Runtime::UnsafeClaimRv));
            if tag != names::ATTACHED_CALL || !claims {
                return Err(self.unsupported(format!("the operand bundle `{tag}`")));
            }
        }
        Ok(attached)
    }

    /// Reads arguments for these parameters, or any number of objects.
    fn arguments(&mut self, call: &Call<'t, 's>, params: Option<&[Param]>) -> Read<Arguments> {
        let after = std::mem::replace(&mut self.cursor, call.arguments);
        let mut values = Arguments::new();
        while self.cursor.list_continues(values.is_empty())? {
            let written = self.cursor.value_type()?;
            self.cursor.attributes();
            let param = |params: &[Param]| Some(params.get(values.len())?.ty);
            let ty = params.map_or(Some(self.lifter.object), param);
            match ty.filter(|&ty| self.spells(written, ty)) {
                Some(ty) => values.push(self.operand(ty)?),
                None => return Err(self.mismatch()),
            }
        }
        self.cursor = after;
        match params {
            Some(params) if params.len() != values.len() => Err(self.mismatch()),
            _ => Ok(values),
        }
    }

    fn spells(&self, written: Spelling, ty: Type) -> bool {
        crate::llvm::lower::spell(&self.lifter.decls.types, ty).is_ok_and(|ty| ty == written)
    }

    /// With opaque pointers such a call is well formed, and undefined.
    fn mismatch(&self) -> Problem {
        self.unsupported("a call whose types differ from the callee's")
    }

    fn apply(&mut self, (callee, ty): (FuncId, Type), arguments: &[Value]) -> Read<Value> {
        let mut operands = Arguments::from_slice(arguments);
        operands.insert(0, self.constant(Op::FunctionRef(callee), ty));
        // The arguments have been checked against the parameters.
        let result = self.lifter.module.functions[callee].signature.result;
        let inst = self.append(Op::Apply, &operands, &[result]);
        Ok(self.body.result(inst).expect("it was created with one"))
    }

    fn apply_runtime(&mut self, runtime: Runtime, arguments: &[Value]) -> Read<Value> {
        let callee = self.lifter.runtime(runtime);
        self.apply(callee, arguments)
    }

    /// The arguments of a call to a function of type `ty`.
    fn checked_arguments(&mut self, ty: Type, call: &Call<'t, 's>) -> Read<Arguments> {
        let signature = self.lifter.decls.types.signature(ty).expect("a function type");
        let params = SmallVec::<[Param; 4]>::from_slice(&signature.params);
        if !self.spells(call.result, signature.result) {
            return Err(self.mismatch());
        }
        self.arguments(call, Some(&params))
    }

    fn call_runtime(&mut self, runtime: Runtime, call: &Call<'t, 's>) -> Read<Option<Value>> {
        use Runtime::*;
        if matches!(runtime, Use | NoopUse) {
            for object in self.arguments(call, None)? {
                self.apply_runtime(runtime, &[object])?;
            }
            return Ok(None);
        }
        let runtime =
            if runtime == Release && call.is_imprecise { ReleaseImprecise } else { runtime };
        let callee = self.lifter.runtime(runtime);
        let arguments = self.checked_arguments(callee.1, call)?;
        if let Some(&slot) = arguments.first().filter(|&&first| self.body.ty(first).is_address()) {
            self.require_strength(slot, runtime != StoreStrong)?;
        }
        self.apply(callee, &arguments).map(Some)
    }

    fn call_function(
        &mut self,
        item: usize,
        header: &Header,
        call: &Call<'t, 's>,
    ) -> Read<Option<Value>> {
        let (Symbol::Function(id), false) = (self.lifter.symbol(item)?, header.is_variadic) else {
            return Err(self.unsupported("a call to a variadic function"));
        };
        let ty = self.lifter.type_of(id);
        let arguments = self.checked_arguments(ty, call)?;
        self.apply((id, ty), &arguments).map(Some)
    }
}

/// Whether a runtime function without a model may change counts, unlike an ordinary external.
fn counts_references(name: &str) -> bool {
    (name.starts_with("objc_") && !name.starts_with("objc_msgSend")) || name.starts_with("_Block_")
}
