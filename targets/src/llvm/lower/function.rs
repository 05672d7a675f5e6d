//! Writing one function's instructions.

use super::layout::{Exit, Layout, is_silent};
use super::{Lowered, Part, Spelling, Symbols, Unlowerable, names, separator, spell};
use cranelift_entity::SecondaryMap;
use outlive_ir::{
    Block, Body, Cfg, FuncId, Inst, IntOp, LoadKind, Module, Op, Runtime, StoreKind, Type, Value,
    ValueDef,
};
use std::fmt::{self, Write};

pub(super) fn write(
    part: &mut Part,
    program: &Module,
    symbols: &Symbols,
    id: FuncId,
    body: &Body,
) -> Lowered {
    let cfg = Cfg::new(body);
    let layout = Layout::new(body, &cfg);
    let mut labels = SecondaryMap::with_capacity(body.block_slots());
    layout.heads.iter().enumerate().for_each(|(index, &head)| labels[head] = index);
    let values = body.value_slots();
    let (numbers, aliases) =
        (SecondaryMap::with_capacity(values), SecondaryMap::with_capacity(values));
    let layout = &layout;
    let mut writer =
        Writer { part, program, symbols, body, layout, labels, numbers, aliases, count: 0 };
    writer.find_aliases(&cfg);
    writer.function(id)
}

struct Writer<'a> {
    part: &'a mut Part,
    program: &'a Module,
    symbols: &'a Symbols,
    body: &'a Body,
    layout: &'a Layout,
    labels: SecondaryMap<Block, usize>,
    /// Values are numbered as they are first mentioned, so that equal programs read the same.
    numbers: SecondaryMap<Value, Option<u32>>,
    count: u32,
    /// The values that are other names for an earlier one.
    aliases: SecondaryMap<Value, Option<Value>>,
}

#[derive(Clone, Copy)]
enum Operand<'a> {
    Local(u32),
    Number(i64),
    Word(&'a str),
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Operand::Local(number) => write!(f, "%v{number}"),
            Operand::Number(number) => number.fmt(f),
            Operand::Word(word) => f.write_str(word),
        }
    }
}

/// An operand with its type in front.
#[derive(Clone, Copy)]
struct Typed<'a>(Spelling, Operand<'a>);

impl fmt::Display for Typed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.0, self.1)
    }
}

/// Operands.
impl<'a> Writer<'a> {
    fn find_aliases(&mut self, cfg: &Cfg) {
        let body = self.body;
        for &block in cfg.reverse_postorder() {
            for &inst in body.insts(block) {
                let data = &body[inst];
                let Some(&first) = data.args.first() else { continue };
                if let Op::SwitchEnum(_) = data.op {
                    let payloads = data.op.successors().iter().flat_map(|&to| body.params(to));
                    payloads.for_each(|&payload| self.alias(payload, first));
                } else if is_silent(body, inst) {
                    data.results().for_each(|result| self.alias(result, first));
                }
            }
        }
        for &block in cfg.reverse_postorder() {
            let insts = body.insts(block);
            for (index, &inst) in insts.iter().enumerate() {
                if let Some(attached) = self.attached_call(inst, &insts[index + 1..]) {
                    body[attached].results().for_each(|rv| self.alias(rv, body[attached].args[1]));
                }
            }
        }
    }

    fn alias(&mut self, value: Value, original: Value) {
        self.aliases[value] = Some(self.resolve(original));
    }

    fn resolve(&self, mut value: Value) -> Value {
        while let Some(original) = self.aliases[value] {
            value = original;
        }
        value
    }

    fn temporary(&mut self) -> Operand<'a> {
        self.count += 1;
        Operand::Local(self.count - 1)
    }

    fn operand(&mut self, value: Value) -> Operand<'a> {
        let (body, value) = (self.body, self.resolve(value));
        match (body.def(value), body.def_inst(value).map(|inst| &body[inst].op)) {
            (ValueDef::Undef, _) => Operand::Word("undef"),
            (_, Some(&Op::IntegerLiteral(bits))) if body.ty(value) == Type::I1 => {
                Operand::Word(if bits == 0 { "false" } else { "true" })
            }
            (_, Some(&Op::IntegerLiteral(number))) => Operand::Number(number),
            (_, Some(&Op::GlobalAddr(id))) => Operand::Word(self.symbols.global(id)),
            (_, Some(Op::Enum(_))) => Operand::Word("null"),
            _ => {
                let number = *self.numbers[value].get_or_insert(self.count);
                self.count = self.count.max(number + 1);
                Operand::Local(number)
            }
        }
    }

    fn ty(&self, value: Value) -> Lowered<Spelling> {
        spell(self.program.types(), self.body.ty(value))
    }

    fn typed(&mut self, value: Value) -> Lowered<Typed<'a>> {
        match self.ty(value)? {
            Spelling::Void => Err(Unlowerable("an operand of type `()`".into())),
            ty => Ok(Typed(ty, self.operand(value))),
        }
    }

    fn line(&mut self, text: fmt::Arguments) -> Lowered {
        Ok(writeln!(self.part.text, "  {text}")?)
    }

    fn list(&mut self, values: &[Value]) -> Lowered {
        for (index, &value) in values.iter().enumerate() {
            let operand = self.typed(value)?;
            write!(self.part.text, "{}{operand}", separator(index))?;
        }
        Ok(())
    }
}

/// Blocks.
impl<'a> Writer<'a> {
    fn function(&mut self, id: FuncId) -> Lowered {
        let (body, layout) = (self.body, self.layout);
        let result = spell(self.program.types(), self.program.functions[id].signature.result)?;
        write!(
            self.part.text,
            "define {result} {}(",
            self.symbols.functions[id.as_u32() as usize]
        )?;
        self.list(body.params(body.entry()))?;
        self.part.text += ") {\n";
        for &head in &layout.heads {
            writeln!(self.part.text, "bb{}:", self.labels[head])?;
            self.phis(head)?;
            let mut next = Some(head);
            while let Some(block) = next {
                next = self.block(block)?;
            }
        }
        self.part.text += "}\n\n";
        let has_pool =
            || body.all_insts().any(|inst| self.runtime(inst) == Some(Runtime::PoolPush));
        if layout.heads.len() == 1 && has_pool() {
            self.part.constructors.push(self.symbols.functions[id.as_u32() as usize].clone());
        }
        Ok(())
    }

    fn phis(&mut self, head: Block) -> Lowered {
        let mut incoming = self.layout.incoming[head].clone();
        incoming.sort_by_key(|&(from, _)| self.labels[from]);
        let params = if incoming.is_empty() { &[] } else { self.body.params(head) };
        for (position, &param) in params.iter().enumerate() {
            let Typed(ty, name) = self.typed(param)?;
            write!(self.part.text, "  {name} = phi {ty} ")?;
            for (index, &(from, branch)) in incoming.iter().enumerate() {
                let value = self.operand(self.body[branch].args[position]);
                write!(
                    self.part.text,
                    "{}[ {value}, %bb{} ]",
                    separator(index),
                    self.labels[from]
                )?;
            }
            self.part.text.push('\n');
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
        for (index, &inst) in insts.iter().enumerate() {
            if body[inst].op == Op::Apply && attached != Some(inst) {
                attached = self.attached_call(inst, &insts[index + 1..]);
                self.call(inst, attached.and_then(|attached| self.runtime(attached)))?;
            } else if body[inst].op != Op::Apply && !is_silent(body, inst) {
                self.instruction(inst)?;
            }
        }
        match &self.layout.exits[block] {
            Exit::Select { branches, join } => {
                let (condition, swapped) = self.condition(last)?;
                for (position, &param) in body.params(*join).iter().enumerate() {
                    let name = self.operand(param);
                    let a = self.typed(body[branches[usize::from(swapped)]].args[position])?;
                    let b = self.typed(body[branches[usize::from(!swapped)]].args[position])?;
                    self.line(format_args!("{name} = select i1 {condition}, {a}, {b}"))?;
                }
                return Ok(Some(*join));
            }
            &Exit::Return(value) if body.ty(value) == Type::UNIT => {
                self.line(format_args!("ret void"))?;
            }
            &Exit::Return(value) => {
                let value = self.typed(value)?;
                self.line(format_args!("ret {value}"))?;
            }
            Exit::Edges(targets) => self.branch(last, targets)?,
            Exit::Omitted => {}
        }
        Ok(None)
    }

    /// The condition of a two-way branch, and whether its second destination is the true one.
    fn condition(&mut self, last: Inst) -> Lowered<(Operand<'a>, bool)> {
        let data = &self.body[last];
        match &data.op {
            Op::SwitchEnum(switch) => {
                let swapped = switch.cases().next().is_some_and(|(case, _)| case != 0);
                Ok((self.null_test(data.args[0])?, swapped))
            }
            _ => Ok((self.operand(data.args[0]), false)),
        }
    }

    fn null_test(&mut self, object: Value) -> Lowered<Operand<'a>> {
        let (name, object) = (self.temporary(), self.typed(object)?);
        self.line(format_args!("{name} = icmp eq {object}, null"))?;
        Ok(name)
    }

    fn branch(&mut self, last: Inst, targets: &[Block]) -> Lowered {
        let data = &self.body[last];
        let labels: smallvec::SmallVec<[usize; 4]> =
            targets.iter().map(|&target| self.labels[target]).collect();
        match (&data.op, labels.as_slice()) {
            (_, []) => self.line(format_args!("unreachable")),
            (Op::SwitchValue(_), [listed @ .., default]) => {
                let value = self.typed(data.args[0])?;
                write!(self.part.text, "  switch {value}, label %bb{default} [")?;
                let mut seen = Vec::new();
                for (&case, label) in data.args[1..].iter().zip(listed) {
                    let op = self.body.def_inst(case).map(|inst| &self.body[inst].op);
                    let Some(literal @ Op::IntegerLiteral(_)) = op.filter(|op| !seen.contains(op))
                    else {
                        return Err(Unlowerable("a case that is no distinct literal".into()));
                    };
                    seen.push(literal);
                    let case = self.typed(case)?;
                    write!(self.part.text, "\n    {case}, label %bb{label}")?;
                }
                Ok(self.part.text.write_str("\n  ]\n")?)
            }
            (_, [only]) => self.line(format_args!("br label %bb{only}")),
            (_, &[first, second]) => {
                let (condition, swapped) = self.condition(last)?;
                let (yes, no) = if swapped { (second, first) } else { (first, second) };
                self.line(format_args!("br i1 {condition}, label %bb{yes}, label %bb{no}"))
            }
            _ => Err(self.unlowerable(last)),
        }
    }
}

/// Instructions.
impl Writer<'_> {
    fn unlowerable(&self, inst: Inst) -> Unlowerable {
        let mnemonic = outlive_ir::text::mnemonic(self.program.types(), self.body, inst);
        Unlowerable(format!("`{mnemonic}`"))
    }

    fn runtime(&self, inst: Inst) -> Option<Runtime> {
        self.program.functions[self.body.callee(inst)?].runtime()
    }

    /// The return-value operation that becomes a bundle on `call`: the next instruction, if a
    /// no-op use follows it. Clang marks each such bundle with one.
    fn attached_call(&self, call: Inst, later: &[Inst]) -> Option<Inst> {
        let body = self.body;
        if self.program.functions[body.callee(call)?].runtime().is_some() {
            return None;
        }
        let mut written = later.iter().copied().filter(|&inst| !is_silent(body, inst));
        let (next, marker) = (written.next()?, written.next()?);
        let on_result = |inst: Inst| body[inst].args.get(1).copied() == body.result(call);
        let claims = matches!(self.runtime(next)?, Runtime::RetainRv | Runtime::UnsafeClaimRv);
        let marked = self.runtime(marker)? == Runtime::NoopUse;
        (claims && marked && on_result(next) && on_result(marker)).then_some(next)
    }

    fn call(&mut self, inst: Inst, attached: Option<Runtime>) -> Lowered {
        let body = self.body;
        let (Some(callee), Some(result)) = (body.callee(inst), body.result(inst)) else {
            return Err(Unlowerable("an indirect call".into()));
        };
        match self.ty(result)? {
            Spelling::Void => self.part.text += "  call void ",
            ty => {
                let name = self.operand(result);
                write!(self.part.text, "  {name} = call {ty} ")?;
            }
        }
        let runtime = self.runtime(inst);
        match runtime {
            Some(runtime) => {
                if matches!(runtime, Runtime::Use | Runtime::NoopUse) {
                    self.part.text += "(...) ";
                }
                self.intrinsic(runtime);
            }
            None => self.part.text += &self.symbols.functions[callee.as_u32() as usize],
        }
        self.part.text.push('(');
        self.list(&body[inst].args[1..])?;
        self.part.text.push(')');
        if let Some(attached) = attached {
            write!(self.part.text, " [ \"{}\"(ptr ", names::ATTACHED_CALL)?;
            self.intrinsic(attached);
            self.part.text += ") ]";
        }
        if runtime == Some(Runtime::ReleaseImprecise) {
            write!(self.part.text, ", !{} !0", names::IMPRECISE)?;
        }
        self.part.text.push('\n');
        Ok(())
    }

    fn intrinsic(&mut self, runtime: Runtime) {
        self.part.called[runtime as usize] = true;
        self.part.text.extend(["@", names::INTRINSIC, names::intrinsic(runtime)]);
    }

    fn instruction(&mut self, inst: Inst) -> Lowered {
        let (body, data) = (self.body, &self.body[inst]);
        let Some(result) = body.result(inst) else {
            let (Op::Store(StoreKind::Plain), &[value, slot]) = (&data.op, &*data.args) else {
                return Err(self.unlowerable(inst));
            };
            let (value, slot) = (self.typed(value)?, self.typed(slot)?);
            return self.line(format_args!("store {value}, {slot}"));
        };
        if let (Op::SelectEnum(cases), &[object, first, second]) = (&data.op, &*data.args) {
            let is_null = self.null_test(object)?;
            let (name, first, second) =
                (self.operand(result), self.typed(first)?, self.typed(second)?);
            let (a, b) = if cases.first() == Some(&0) { (first, second) } else { (second, first) };
            return self.line(format_args!("{name} = select i1 {is_null}, {a}, {b}"));
        }
        let Typed(ty, name) = self.typed(result)?;
        match (&data.op, &*data.args) {
            (Op::AllocStack { .. }, []) => {
                let content = spell(self.program.types(), body.ty(result).object())?;
                self.line(format_args!("{name} = alloca {content}"))
            }
            (Op::Load(LoadKind::Plain), &[slot]) => {
                let slot = self.typed(slot)?;
                self.line(format_args!("{name} = load {ty}, {slot}"))
            }
            (Op::Int(IntOp::Select), &[condition, a, b]) => {
                let (condition, a, b) = (self.typed(condition)?, self.typed(a)?, self.typed(b)?);
                self.line(format_args!("{name} = select {condition}, {a}, {b}"))
            }
            (&Op::Int(op), &[from]) => {
                let from = self.typed(from)?;
                let opcode = if from.0 == ty { "bitcast" } else { names::opcode(op) };
                self.line(format_args!("{name} = {opcode} {from} to {ty}"))
            }
            (&Op::Int(op), &[a, b]) => {
                let (a, b) = (self.typed(a)?, self.operand(b));
                let prefix = if op.is_comparison() { "icmp " } else { "" };
                self.line(format_args!("{name} = {prefix}{} {a}, {b}", names::opcode(op)))
            }
            _ => Err(self.unlowerable(inst)),
        }
    }
}
