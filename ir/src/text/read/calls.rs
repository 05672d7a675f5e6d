//! Calls. Whatever has no body to run at the call's types becomes a call to a stand-in: a generic
//! function, a method found at run time, and both sides of a coroutine.

use super::body::{BodyReader, Values};
use super::cursor::{Read, Token, unsupported};
use super::resolve::Callable;
use super::type_syntax::TypeExpr;
use crate::{
    Block, Convention, Effects, FuncId, IntOp, Op, Param, Signature, StandIn, StoreKind, Type,
    Value,
};
use smallvec::smallvec;

// The two ends of an array literal, whose meaning passes rely on.
const FINALIZE_ARRAY: &str = "$ss27_finalizeUninitializedArrayySayxGABnlF";
const ALLOCATE_ARRAY: &str = "$ss27_allocateUninitializedArrayySayxG_BptBwlF";

/// A call as it is written, with the callee at the call's types.
struct Call {
    /// The callee, then the arguments.
    operands: Values,
    yields: Vec<Param>,
    /// The generic function that the callee is an instance of, and its type arguments.
    generic: Option<(FuncId, Vec<Type>)>,
}

/// A coroutine that has yielded, and what its caller must hand back.
#[derive(Clone)]
pub(super) struct Coroutine {
    name: String,
    kind: StandIn,
    lent: Vec<(Convention, Value)>,
    /// The boxes that hold what it yielded by address.
    cells: Vec<Value>,
}

impl BodyReader<'_, '_, '_> {
    /// A reference to the stand-in with this name and signature.
    pub(super) fn stand_in(
        &mut self,
        name: String,
        signature: Signature,
        about: (Effects, StandIn),
    ) -> Read<Value> {
        let ty = self.resolver.decls.types.function(signature.clone());
        let id = self.symbols.stand_in(name, signature, about, &self.resolver.decls.types);
        self.step(Op::FunctionRef(id), &[], Some(ty))
    }

    /// Calls the stand-in with this name.
    pub(super) fn call_stand_in(
        &mut self,
        name: String,
        about: (Effects, StandIn),
        args: &[(Convention, Value)],
        result: Type,
    ) -> Read<Value> {
        let params =
            args.iter().map(|&(convention, arg)| Param { convention, ty: self.body.ty(arg) });
        let mut operands: Values =
            smallvec![self.stand_in(name, Signature::new(params.collect(), result), about)?];
        operands.extend(args.iter().map(|&(_, arg)| arg));
        self.step(Op::Apply, &operands, None)
    }

    /// `class_method`, `super_method` or `witness_method`.
    pub(super) fn method(&mut self) -> Read<Values> {
        self.flags(|_| ())?;
        if self.cursor.eat("$") {
            self.cursor.type_expr()?;
        } else {
            self.operand()?;
        }
        self.cursor.expect(",")?;
        let start = self.cursor.offset();
        while !self.cursor.at(":") && !self.cursor.starts_line() {
            self.cursor.advance();
        }
        let prefix = if self.opcode == "super_method" { "super " } else { "" };
        let name = format!("{prefix}{}", self.cursor.since(start));
        // The Swift type and the opened existential come before the SIL type, which is the last.
        let mut expr = None;
        while !self.cursor.starts_line()
            && !self.at_note()
            && (self.cursor.eat(":") || self.cursor.eat(","))
        {
            if self.cursor.token == Token::Value {
                self.cursor.advance();
                continue;
            }
            let _ = self.cursor.eat("$") && self.cursor.eat("*");
            expr = Some(self.cursor.type_expr()?);
        }
        let Some(expr) = expr else { return self.cursor.expected("the method's type") };
        self.resolver.resolve(&expr, self.scope, self.line)?;
        let signature = self.resolver.callable(&expr, &[], self.scope, self.line)?.signature;
        Ok(smallvec![self.stand_in(name, signature, (Effects::Unknown, StandIn::Dispatch))?])
    }

    pub(super) fn apply(&mut self) -> Read<Values> {
        self.flags(|flags| flags.take("nothrow") | flags.take("noasync"))?;
        let Call { operands, generic, .. } = self.call()?;
        if let (Some((callee, arguments)), &[instance, argument]) = (generic, &*operands)
            && let Some(result) = self.types().signature(self.body.ty(instance)).map(|s| s.result)
        {
            match self.symbols.describe(callee, 0).0 {
                ALLOCATE_ARRAY => return self.allocate_array(arguments[0], argument, result),
                FINALIZE_ARRAY => {
                    return self.typed(Op::Reinterpret { forwards: true }, &[argument], result);
                }
                _ => {}
            }
        }
        self.plain(Op::Apply, &operands)
    }

    /// The storage of an array literal, and a pointer for the caller to write the elements through.
    fn allocate_array(&mut self, element: Type, count: Value, result: Type) -> Read<Values> {
        let class = TypeExpr::named("__ContiguousArrayStorageBase", Vec::new());
        let class = self.resolver.resolve(&class, self.scope, self.line)?;
        let storage = self.step(Op::AllocRefWithTail(element), &[count], Some(class))?;
        let capacity_and_flags = self.step(Op::Int(IntOp::Add), &[count, count], None)?;
        let pair = self.resolver.tuple(&[Type::WORD; 2], self.line)?;
        let header = self.step(Op::Aggregate, &[count, capacity_and_flags], Some(pair))?;
        let field =
            self.step(Op::RefElementAddr { field: 0, immutable: false }, &[storage], None)?;
        self.emit(Op::Store(StoreKind::Plain), &[header, field], None)?;
        let first = self.step(Op::RefTailAddr, &[storage], Some(element.address()))?;
        let pointer =
            self.step(Op::Reinterpret { forwards: false }, &[first], Some(Type::RAW_POINTER))?;
        self.typed(Op::Aggregate, &[storage, pointer], result)
    }

    pub(super) fn try_apply(&mut self) -> Read<(Op, Values)> {
        self.flags(|flags| flags.take("noasync"))?;
        let operands = self.call()?.operands;
        let targets = [self.labelled_target("normal")?, self.labelled_target("error")?];
        Ok((Op::TryApply(targets), operands))
    }

    pub(super) fn partial_apply(&mut self) -> Read<Values> {
        let (guaranteed, on_stack) =
            self.flags(|flags| (flags.take("callee_guaranteed"), flags.take("on_stack")))?;
        if !guaranteed {
            return unsupported(self.line, "@callee_owned function");
        }
        let operands = self.call()?.operands;
        let Some(signature) = self.types().signature(self.body.ty(operands[0])) else {
            return self.ill_typed(&[self.body.ty(operands[0])], "the callee is no function");
        };
        let ty = self.resolver.closure(signature.partially_applied(operands.len() - 1), !on_stack);
        self.body.is_approximate |=
            operands.iter().any(|&capture| self.body.ty(capture).is_address());
        self.typed(Op::PartialApply { on_stack }, &operands, ty)
    }

    /// The first half of a coroutine returns what it yields. The second gets that back, together
    /// with the arguments that were only lent.
    pub(super) fn begin_apply(&mut self) -> Read<Values> {
        self.flags(|flags| flags.take("nothrow") | flags.take("noasync"))?;
        let Call { operands, yields, .. } = self.call()?;
        let (name, _, kind) = self.symbols.describe(self.known_callee(operands[0])?, 0);
        let mut coroutine =
            Coroutine { name: name.to_owned(), kind, lent: Vec::new(), cells: Vec::new() };
        let params =
            self.types().signature(self.body.ty(operands[0])).map(|callee| callee.params.clone());
        let given: Vec<_> = params
            .iter()
            .flatten()
            .map(|param| param.convention)
            .zip(operands[1..].iter().copied())
            .collect();

        let (mut args, mut direct) = (Vec::new(), Vec::new());
        for yielded in &yields {
            if yielded.convention.is_indirect() {
                let ty = self.resolver.decls.types.boxed(yielded.ty.object());
                let cell = self.step(Op::AllocBox, &[], Some(ty))?;
                args.push((Convention::Out, self.step(Op::ProjectBox, &[cell], None)?));
                coroutine.cells.push(cell);
            } else {
                direct.push(yielded.ty);
            }
        }
        let mut addresses = args.clone().into_iter().map(|(_, address)| address);
        args.extend(&given);
        let ty = self.resolver.tuple(&direct, self.line)?;
        let token = self.call_stand_in(
            format!("{} begins", coroutine.name),
            (Effects::Unknown, kind),
            &args,
            ty,
        )?;
        let mut values = self.plain(Op::Destructure, &[token])?.into_iter();

        let mut results = Values::new();
        for yielded in &yields {
            let is_indirect = yielded.convention.is_indirect();
            let value = if is_indirect { addresses.next() } else { values.next() };
            results.extend(value);
            if !matches!(yielded.convention, Convention::Owned | Convention::In) {
                let convention = if is_indirect { Convention::In } else { Convention::Owned };
                coroutine.lent.extend(value.map(|value| (convention, value)));
            }
        }
        let is_lent = |passed| {
            matches!(passed, Convention::Guaranteed | Convention::InGuaranteed | Convention::Inout)
        };
        coroutine.lent.extend(given.into_iter().filter(|&(passed, _)| is_lent(passed)));
        self.coroutines.insert(token, coroutine);
        results.push(token);
        Ok(results)
    }

    /// `end_apply` or `abort_apply`.
    pub(super) fn end_apply(&mut self) -> Read<Values> {
        let token = self.value_name()?;
        let token = self.value(token, None)?;
        let result = if self.cursor.eat("as") { self.sil_type()? } else { Type::UNIT };
        let Some(Coroutine { name, kind, lent, cells }) = self.coroutines.get(&token).cloned()
        else {
            return self
                .ill_typed(&[self.body.ty(token)], "the operand is not from a `begin_apply`");
        };
        let how = if self.opcode == "end_apply" { "ends" } else { "aborts" };
        let result =
            self.call_stand_in(format!("{name} {how}"), (Effects::Unknown, kind), &lent, result)?;
        cells
            .into_iter()
            .try_for_each(|cell| self.emit(Op::DeallocBox, &[cell], None).map(drop))?;
        Ok(smallvec![result])
    }

    /// `yield` calls the coroutine's caller, who answers whether to resume.
    pub(super) fn yield_to_caller(&mut self) -> Read<(Op, Values)> {
        let values =
            if self.cursor.at("(") { self.operands()? } else { smallvec![self.operand()?] };
        let targets = [self.labelled_target("resume")?, self.labelled_target("unwind")?];
        if values.len() != self.yields.len() {
            return self.ill_typed(&[], "the function does not yield that many values");
        }
        let args: Vec<_> =
            self.yields.iter().map(|yielded| yielded.convention).zip(values).collect();
        let resumes = self.call_stand_in(
            "#yield".into(),
            (Effects::Unknown, StandIn::Runtime),
            &args,
            Type::I1,
        )?;
        Ok((Op::CondBr(targets), smallvec![resumes]))
    }

    fn labelled_target(&mut self, label: &str) -> Read<Block> {
        self.cursor.expect(",")?;
        self.cursor.expect(label)?;
        self.counted_target()
    }

    fn known_callee(&self, callee: Value) -> Read<FuncId> {
        match self.body.def_inst(callee).map(|inst| &self.body[inst].op) {
            Some(Op::FunctionRef(id)) => Ok(*id),
            _ => unsupported(self.line, "indirect call of a generic function or coroutine"),
        }
    }

    /// `%callee<Types>(%arguments) : $T`.
    fn call(&mut self) -> Read<Call> {
        let callee = self.value_name()?;
        let substitutions = self.cursor.type_arguments(0)?;
        self.cursor.expect("(")?;
        let names = self.cursor.list(")", |cursor| match cursor.at("undef") {
            true => Ok(cursor.advance()),
            false => cursor.take(Token::Value, "a value"),
        })?;
        self.cursor.expect(":")?;
        let mut written = self.cursor.peek();
        let ty = self.sil_type()?;
        let callee = self.value(callee, Some(ty))?;

        let mut arguments = Vec::new();
        for expr in &substitutions {
            arguments.push(self.resolver.resolve(expr, self.scope, self.line)?);
        }
        let Callable { mut signature, yields } = match self.types().signature(ty) {
            Some(signature) if arguments.is_empty() && self.opcode != "begin_apply" => {
                Callable { signature: signature.clone(), yields: Vec::new() }
            }
            _ => {
                self.resolver.callable(&written.type_expr()?, &arguments, self.scope, self.line)?
            }
        };
        let mut operands: Values = smallvec![callee];
        let first = signature.params.len().saturating_sub(names.len());
        for (index, name) in names.into_iter().enumerate() {
            let param = signature.params.get_mut(first + index);
            let arg = self.value(name, param.as_ref().map(|param| param.ty))?;
            // The arguments know their associated types better than the reader does.
            if let Some(param) = param.filter(|param| {
                !arguments.is_empty() && param.ty.is_address() == self.body.ty(arg).is_address()
            }) {
                param.ty = self.body.ty(arg);
            }
            operands.push(arg);
        }

        if !arguments.is_empty() {
            let (name, effects, kind) =
                self.symbols.describe(self.known_callee(callee)?, signature.params.len());
            let arguments: Vec<&str> = arguments.iter().map(|&ty| self.types().name(ty)).collect();
            operands[0] = self.stand_in(
                format!("{name}<{}>", arguments.join(", ")),
                signature,
                (effects, kind),
            )?;
        } else if self.body.ty(callee) != ty && self.opcode != "begin_apply" {
            self.check_type(self.body.ty(callee), ty)?;
            operands[0] = self.step(Op::Reinterpret { forwards: false }, &[callee], Some(ty))?;
        }
        let generic = self
            .known_callee(callee)
            .ok()
            .filter(|_| !arguments.is_empty())
            .map(|id| (id, arguments));
        Ok(Call { operands, yields, generic })
    }
}
