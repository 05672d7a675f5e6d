//! Appending instructions, and checking their types.
//!
//! The reader's picture of a compiled program's types is partial: it knows no conformances, and one
//! Swift type has several SIL spellings. In such code, types need agree only in layout, and an
//! instruction that still does not fit is unsupported, not wrong.

use super::body::{BodyReader, Values};
use super::cursor::{Read, invalid, unsupported};
use crate::{Block, Inst, LoadKind, Op, Signature, StoreKind, Type, TypeKind, Value, result_types};
use smallvec::SmallVec;

type Operands = SmallVec<[Type; 8]>;

impl BodyReader<'_, '_, '_> {
    /// Appends an instruction, if it is well typed.
    pub(super) fn emit(
        &mut self,
        mut op: Op,
        args: &[Value],
        mut declared: Option<Type>,
    ) -> Read<Inst> {
        let operands: Operands = args.iter().map(|&arg| self.body.ty(arg)).collect();
        let is_inexact = operands.iter().chain(&declared).any(|&ty| !self.types().is_exact(ty));
        self.body.is_approximate |= is_inexact || op.is_approximate();
        let mut results = result_types(&self.resolver.decls, &op, &operands, declared);
        if results.is_err() && self.is_lenient() {
            self.body.is_approximate = true;
            let expected = self.expected_operands(&op, &operands, declared);
            (op, declared) = self.relaxed(op, &operands, declared);
            results = result_types(&self.resolver.decls, &op, &expected, declared);
        }
        let mut results = results.or_else(|error| self.ill_typed(&operands, &error.to_string()))?;
        if let (Some(declared), Some(actual)) = (declared, results.first_mut()) {
            self.check_type(std::mem::replace(actual, declared), declared)?;
        }
        self.body.is_approximate |= results.iter().any(|&ty| !self.types().is_exact(ty));
        let inst = self.body.create(op, args, &results);
        self.body[inst].line = self.line;
        self.body.insert(self.block, self.body.insts(self.block).len(), inst);
        Ok(inst)
    }

    pub(super) fn plain(&mut self, op: Op, args: &[Value]) -> Read<Values> {
        let inst = self.emit(op, args, None)?;
        Ok(self.body[inst].results().collect())
    }

    pub(super) fn typed(&mut self, op: Op, args: &[Value], result: Type) -> Read<Values> {
        let inst = self.emit(op, args, Some(result))?;
        Ok(self.body[inst].results().collect())
    }

    /// Appends one of several instructions that stand for one in the text, and gives its result.
    pub(super) fn step(&mut self, op: Op, args: &[Value], result: Option<Type>) -> Read<Value> {
        self.body.is_approximate = true;
        let inst = self.emit(op, args, result)?;
        Ok(self.body.result(inst).expect("the reader asks only for results that exist"))
    }

    pub(super) fn constant(&mut self, ty: Type, bits: u64) -> Read<Value> {
        let width = self.types().int_bits(ty).unwrap_or(64);
        self.step(Op::IntegerLiteral(crate::sign_extend(bits, width)), &[], Some(ty))
    }

    /// Checks a type that the text states against the one that follows from the rest.
    pub(super) fn check_type(&mut self, actual: Type, written: Type) -> Read<()> {
        if actual == written {
            return Ok(());
        }
        self.body.is_approximate |=
            !self.types().is_exact(actual) || !self.types().is_exact(written);
        if self.is_lenient() && self.types().have_same_layout(actual, written) {
            self.body.is_approximate = true;
            return Ok(());
        }
        let cause = format!("the text says {}", self.types().annotation(written));
        self.ill_typed(&[actual], &cause)
    }

    pub(super) fn ill_typed<T>(&self, found: &[Type], cause: &str) -> Read<T> {
        if self.is_lenient() || found.iter().any(|&ty| !self.types().is_exact(ty)) {
            return unsupported(self.line, format!("{} at these types", self.opcode));
        }
        let names: Vec<String> = found.iter().map(|&ty| self.types().annotation(ty)).collect();
        let found = if names.is_empty() { "no operand".to_owned() } else { names.join(", ") };
        invalid(self.line, format!("ill-typed `{}`: {cause} (found {found})", self.opcode))
    }

    /// Checks what terminators pass on. In an exact body that is the verifier's job.
    pub(super) fn check_edges(&mut self, signature: &mut Signature) -> Read<()> {
        if !self.is_lenient() {
            return Ok(());
        }
        let entry = self.param_types(self.body.entry());
        // Only the body knows what stands behind an opaque result type.
        for (param, &ty) in signature.params.iter_mut().zip(&entry) {
            if ty.is_address()
                && param.ty.is_address()
                && *self.types().kind(param.ty) == TypeKind::Opaque
            {
                param.ty = ty;
            }
        }
        self.check_all(
            &entry,
            &signature.params.iter().map(|param| param.ty).collect::<Operands>(),
        )?;
        for block in self.body.blocks().to_vec() {
            let Some(inst) = self.body.terminator(block) else { continue };
            let data = self.body[inst].clone();
            (self.line, self.opcode) =
                (data.line, crate::text::mnemonic(self.types(), &self.body, inst));
            let args: Operands = data.args.iter().map(|&arg| self.body.ty(arg)).collect();
            let mut payloads: SmallVec<[(Block, Type); 4]> = SmallVec::new();
            match data.op {
                Op::Br(target) => self.check_all(&args, &self.param_types(target))?,
                Op::Return => self.check_all(&args, &[signature.result])?,
                Op::Throw => self.check_all(&args, signature.error.as_slice())?,
                Op::CheckedCastBr(targets) => payloads.extend(targets.map(|to| (to, args[0]))),
                Op::TryApply(targets) => {
                    let callee = self.types().signature(args[0]).into_iter();
                    payloads.extend(
                        targets
                            .into_iter()
                            .zip(callee.flat_map(|s| [s.result].into_iter().chain(s.error))),
                    );
                }
                Op::SwitchEnum(switch) => {
                    let cases = self.types().members(args[0]);
                    payloads.extend(switch.cases().map(|(case, to)| (to, cases[case as usize].ty)));
                    payloads.extend(switch.default().map(|to| (to, args[0])));
                }
                Op::CondBr(_) | Op::SwitchValue(_) => {
                    payloads.extend(data.op.successors().iter().map(|&to| (to, Type::UNIT)));
                }
                _ => {}
            }
            for (target, payload) in payloads {
                if !self.body.params(target).is_empty() {
                    self.check_all(&[payload], &self.param_types(target))?;
                }
            }
        }
        Ok(())
    }

    fn is_lenient(&self) -> bool {
        self.is_compiled || self.body.is_approximate
    }

    fn param_types(&self, block: Block) -> Operands {
        self.body.params(block).iter().map(|&param| self.body.ty(param)).collect()
    }

    fn check_all(&mut self, actual: &[Type], expected: &[Type]) -> Read<()> {
        if actual.len() != expected.len() {
            return self.ill_typed(actual, "the number of values is wrong");
        }
        actual
            .iter()
            .zip(expected)
            .try_for_each(|(&actual, &expected)| self.check_type(actual, expected))
    }

    /// The operand types, each replaced by the type that its place wants if the layouts agree.
    fn expected_operands(&self, op: &Op, operands: &[Type], declared: Option<Type>) -> Operands {
        let types = self.types();
        let members = declared.map_or(&[][..], |ty| types.members(ty));
        let wanted = |index: usize| match (op, operands) {
            (Op::Aggregate, _) => members.get(index).map(|member| member.ty),
            (Op::Enum(case), _) => members.get(*case as usize).map(|case| case.ty),
            (Op::Store(_) | Op::StoreBorrow | Op::Assign, &[_, to]) if index == 0 => {
                Some(to.object())
            }
            (Op::CopyAddr { .. }, &[_, to]) => Some(to),
            (Op::Int(_), &[first, ..]) => Some(first),
            (Op::Apply | Op::TryApply(_) | Op::PartialApply { .. }, &[callee, ..]) if index > 0 => {
                let params = &types.signature(callee)?.params;
                params.get(params.len().checked_sub(operands.len() - index)?).map(|param| param.ty)
            }
            _ => None,
        };
        let fit = |(index, &ty)| {
            wanted(index).filter(|&wanted| types.have_same_layout(ty, wanted)).unwrap_or(ty)
        };
        operands.iter().enumerate().map(fit).collect()
    }

    /// What `op` comes to where the reader takes a type for trivial and Swift does not, or the
    /// other way round.
    fn relaxed(&self, op: Op, operands: &[Type], declared: Option<Type>) -> (Op, Option<Type>) {
        let Some(&subject) = operands.first() else { return (op, declared) };
        let is_trivial = self.types().is_trivial(subject.object());
        let op = match op {
            Op::CopyValue if is_trivial => {
                return (Op::Reinterpret { forwards: false }, Some(subject));
            }
            Op::DestroyValue | Op::Retain(_) | Op::Release(_) | Op::DeallocStack if is_trivial => {
                Op::DebugValue
            }
            Op::Retain(_) => Op::Retain(crate::Counted::Value),
            Op::Release(_) => Op::Release(crate::Counted::Value),
            Op::Load(kind) if is_trivial || kind == LoadKind::Trivial => Op::Load(LoadKind::Plain),
            Op::Store(_) if is_trivial => Op::Store(StoreKind::Plain),
            Op::Upcast | Op::RefCast => Op::Reinterpret { forwards: true },
            Op::RefToRawPointer => Op::Reinterpret { forwards: false },
            op => op,
        };
        (op, declared)
    }
}
