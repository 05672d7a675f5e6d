//! Writing one function's blocks and instructions.

use super::layout::{Exit, Layout, is_silent};
use super::symbols::Symbols;
use super::text::{Condition, Defining, Piece, Separator, Text, Typed, put};
use super::{Lowered, Part, Spelling, Unlowerable, names, spell};
use crate::process::Traits;
use cranelift_entity::SecondaryMap;
use outlive_ir::{
    Block, Body, Cfg, FuncId, Inst, IntOp, LoadKind, Module, Op, Runtime, StoreKind, Type, Value,
};
use rustc_hash::FxHashSet;

pub(super) fn write(
    part: &mut Part,
    program: &Module,
    symbols: &Symbols,
    id: FuncId,
    body: &Body,
) -> Lowered {
    let cfg = body.cfg();
    let layout = &Layout::new(body, cfg);
    let (text, attached) = (Text::new(program.types(), body, symbols), SecondaryMap::new());
    let called = &mut part.called;
    let mut writer = Writer { text, called, program, symbols, body, layout, attached };
    writer.find_aliases(cfg);
    writer.function(id)?;
    let is_push = |inst| writer.runtime(inst) == Some(Runtime::PoolPush);
    if layout.heads.len() == 1 && body.all_insts().any(is_push) {
        part.constructors.push(symbols.function(id).into());
    }
    writer.text.finish(&mut part.code)
}

struct Writer<'a> {
    text: Text<'a>,
    called: &'a mut Traits,
    program: &'a Module,
    symbols: &'a Symbols,
    body: &'a Body,
    layout: &'a Layout,
    /// For a call, the return-value operation that becomes a bundle on it.
    attached: SecondaryMap<Inst, Option<Inst>>,
}

/// Instructions that are not written.
impl Writer<'_> {
    fn find_aliases(&mut self, cfg: &Cfg) {
        let body = self.body;
        for &block in cfg.reverse_postorder() {
            // The two instructions that were written last.
            let mut latest = [None; 2];
            for &inst in body.insts(block) {
                let data = &body[inst];
                if let Op::SwitchEnum(_) = data.op {
                    let payloads = data.op.successors().iter().flat_map(|&to| body.params(to));
                    payloads.for_each(|&payload| self.text.alias(payload, data.args[0]));
                } else if !is_silent(body, inst) {
                    if let [Some(call), Some(claim)] = latest
                        && self.is_bundle(call, claim, inst)
                    {
                        self.attached[call] = Some(claim);
                        body[claim].results().for_each(|rv| self.text.alias(rv, data.args[1]));
                    }
                    latest = [latest[1], Some(inst)];
                } else if let Some(&first) = data.args.first() {
                    data.results().for_each(|result| self.text.alias(result, first));
                }
            }
        }
    }

    /// Whether three instructions in a row are a call, a return-value operation on its result, and
    /// the no-op use with which Clang marks each bundle.
    fn is_bundle(&self, call: Inst, claim: Inst, marker: Inst) -> bool {
        let body = self.body;
        let on_result = |inst: Inst| body[inst].args.get(1).copied() == body.result(call);
        body[marker].args.len() == 2
            && on_result(marker)
            && self.runtime(marker) == Some(Runtime::NoopUse)
            && matches!(self.runtime(claim), Some(Runtime::RetainRv | Runtime::UnsafeClaimRv))
            && body.callee(call).is_some()
            && self.runtime(call).is_none()
            && on_result(claim)
    }

    fn runtime(&self, inst: Inst) -> Option<Runtime> {
        self.program.functions[self.body.callee(inst)?].runtime()
    }
}

/// Blocks.
impl Writer<'_> {
    fn function(&mut self, id: FuncId) -> Lowered {
        let result = spell(self.program.types(), self.program.functions[id].signature.result)?;
        let params = self.body.params(self.body.entry());
        params.iter().for_each(|&param| self.text.define(param));
        put!(self.text, "define ", result, " ", self.symbols.function(id));
        self.list(params)?;
        put!(self.text, " {\n");
        for &head in &self.layout.heads {
            self.text.label(head);
            self.phis(head)?;
            let mut next = Some(head);
            while let Some(block) = next {
                next = self.block(block)?;
            }
        }
        put!(self.text, "}\n\n");
        Ok(())
    }

    fn list(&mut self, values: &[Value]) -> Lowered {
        put!(self.text, "(");
        for (index, &value) in values.iter().enumerate() {
            put!(self.text, Separator(index), Typed(value));
        }
        put!(self.text, ")");
        Ok(())
    }

    fn phis(&mut self, head: Block) -> Lowered {
        let incoming = &self.layout.incoming[head];
        let params = if incoming.is_empty() { &[] } else { self.body.params(head) };
        for (position, &param) in params.iter().enumerate() {
            put!(self.text, Defining(param), "phi ", self.value_type(param)?, " ");
            for (index, &(from, branch)) in incoming.iter().enumerate() {
                let value = self.body[branch].args[position];
                put!(self.text, Separator(index), "[ ", value, ", ", from, " ]");
            }
            put!(self.text, "\n");
        }
        Ok(())
    }

    /// Writes a block, and gives the one that continues the same LLVM block.
    fn block(&mut self, block: Block) -> Lowered<Option<Block>> {
        let body = self.body;
        let Some((&last, insts)) = body.insts(block).split_last() else {
            return Ok(None);
        };
        let mut attached = None;
        for &inst in insts {
            if body[inst].op == Op::Apply && attached != Some(inst) {
                attached = self.attached[inst];
                self.call(inst, attached.and_then(|attached| self.runtime(attached)))?;
            } else if body[inst].op != Op::Apply && !is_silent(body, inst) {
                self.instruction(inst)?;
            }
        }
        match &self.layout.exits[block] {
            Exit::Select { branches, join } => {
                let (condition, swapped) = self.condition(last)?;
                for (position, &param) in body.params(*join).iter().enumerate() {
                    let [a, b] = branches.map(|branch| body[branch].args[position]);
                    self.select(param, condition, if swapped { [b, a] } else { [a, b] })?;
                }
                return Ok(Some(*join));
            }
            &Exit::Return(value) if body.ty(value) == Type::UNIT => put!(self.text, "  ret void\n"),
            &Exit::Return(value) => put!(self.text, "  ret ", Typed(value), "\n"),
            Exit::Edges(targets) => self.branch(last, targets)?,
            Exit::Omitted => {}
        }
        Ok(None)
    }

    /// The condition of a two-way branch, and whether its second destination is the true one.
    fn condition(&mut self, last: Inst) -> Lowered<(Condition, bool)> {
        let data = &self.body[last];
        match &data.op {
            Op::SwitchEnum(switch) => {
                let swapped = switch.cases().next().is_some_and(|(case, _)| case != 0);
                Ok((self.null_test(data.args[0])?, swapped))
            }
            _ => Ok((Condition::Value(data.args[0]), false)),
        }
    }

    fn null_test(&mut self, object: Value) -> Lowered<Condition> {
        let name = Condition::Temporary(self.text.temporary());
        put!(self.text, "  ", name, " = icmp eq ", Typed(object), ", null\n");
        Ok(name)
    }

    fn branch(&mut self, last: Inst, targets: &[Block]) -> Lowered {
        let (body, data) = (self.body, &self.body[last]);
        match (&data.op, targets) {
            (_, []) => put!(self.text, "  unreachable\n"),
            (Op::SwitchValue(_), &[ref listed @ .., default]) => {
                put!(self.text, "  switch ", Typed(data.args[0]), ", label ", default, " [\n");
                let mut seen = FxHashSet::default();
                for (&case, &target) in data.args[1..].iter().zip(listed) {
                    let op = body.def_inst(case).map(|inst| &body[inst].op);
                    if !matches!(op, Some(Op::IntegerLiteral(number)) if seen.insert(number)) {
                        return Err(Unlowerable("a case that is no distinct literal".into()));
                    }
                    put!(self.text, "    ", Typed(case), ", label ", target, "\n");
                }
                put!(self.text, "  ]\n");
            }
            (_, &[only]) => put!(self.text, "  br label ", only, "\n"),
            (_, &[first, second]) => {
                let (condition, swapped) = self.condition(last)?;
                let (yes, no) = if swapped { (second, first) } else { (first, second) };
                put!(self.text, "  br i1 ", condition, ", label ", yes, ", label ", no, "\n");
            }
            _ => return Err(self.unlowerable(last)),
        }
        Ok(())
    }
}

/// Instructions.
impl Writer<'_> {
    fn unlowerable(&self, inst: Inst) -> Unlowerable {
        let mnemonic = outlive_ir::text::mnemonic(self.program.types(), self.body, inst);
        Unlowerable(format!("`{mnemonic}`"))
    }

    fn value_type(&self, value: Value) -> Lowered<Spelling> {
        match self.text.ty(value)? {
            Spelling::Void => Err(Unlowerable("a value of type `()`".into())),
            ty => Ok(ty),
        }
    }

    fn call(&mut self, inst: Inst, attached: Option<Runtime>) -> Lowered {
        let body = self.body;
        let (Some(callee), Some(result)) = (body.callee(inst), body.result(inst)) else {
            return Err(Unlowerable("an indirect call".into()));
        };
        match self.text.ty(result)? {
            Spelling::Void => put!(self.text, "  call void "),
            ty => put!(self.text, Defining(result), "call ", ty, " "),
        }
        let runtime = self.program.functions[callee].runtime();
        match runtime {
            Some(runtime) => {
                if matches!(runtime, Runtime::Use | Runtime::NoopUse) {
                    put!(self.text, "(...) ");
                }
                self.intrinsic(runtime)?;
            }
            None => put!(self.text, self.symbols.function(callee)),
        }
        self.list(&body[inst].args[1..])?;
        if let Some(attached) = attached {
            put!(self.text, " [ \"", names::ATTACHED_CALL, "\"(ptr ");
            self.intrinsic(attached)?;
            put!(self.text, ") ]");
        }
        if runtime == Some(Runtime::ReleaseImprecise) {
            put!(self.text, ", !", names::IMPRECISE, " !0");
        }
        put!(self.text, "\n");
        Ok(())
    }

    fn intrinsic(&mut self, runtime: Runtime) -> Lowered {
        *self.called |= 1 << runtime as u32;
        put!(self.text, "@", names::INTRINSIC, names::intrinsic(runtime));
        Ok(())
    }

    fn select(&mut self, result: Value, condition: Condition, [a, b]: [Value; 2]) -> Lowered {
        put!(self.text, Defining(result), "select i1 ", condition);
        put!(self.text, ", ", Typed(a), ", ", Typed(b), "\n");
        Ok(())
    }

    fn instruction(&mut self, inst: Inst) -> Lowered {
        let (body, data) = (self.body, &self.body[inst]);
        match (&data.op, &*data.args, body.result(inst)) {
            (Op::Store(StoreKind::Plain), &[value, slot], None) => {
                put!(self.text, "  store ", Typed(value), ", ", Typed(slot), "\n");
            }
            (Op::SelectEnum(cases), &[object, a, b], Some(result)) => {
                let is_null = self.null_test(object)?;
                self.select(
                    result,
                    is_null,
                    if cases.first() == Some(&0) { [a, b] } else { [b, a] },
                )?;
            }
            (Op::Int(IntOp::Select), &[condition, a, b], Some(result)) => {
                self.select(result, Condition::Value(condition), [a, b])?;
            }
            (Op::AllocStack { .. }, [], Some(result)) => {
                let content = spell(self.program.types(), body.ty(result).object())?;
                put!(self.text, Defining(result), "alloca ", content, "\n");
            }
            (Op::Load(LoadKind::Plain), &[slot], Some(result)) => {
                let ty = self.value_type(result)?;
                put!(self.text, Defining(result), "load ", ty, ", ", Typed(slot), "\n");
            }
            (&Op::Int(op), &[from], Some(result)) => {
                let ty = self.value_type(result)?;
                let opcode = if self.text.ty(from)? == ty { "bitcast" } else { names::opcode(op) };
                put!(self.text, Defining(result), opcode, " ", Typed(from), " to ", ty, "\n");
            }
            (&Op::Int(op), &[a, b], Some(result)) => {
                put!(self.text, Defining(result), if op.is_comparison() { "icmp " } else { "" });
                put!(self.text, names::opcode(op), " ", Typed(a), ", ", b, "\n");
            }
            _ => return Err(self.unlowerable(inst)),
        }
        Ok(())
    }
}
