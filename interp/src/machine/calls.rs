//! Calls: into the program, into the runtime, and out to the world.

use super::control::Flow;
use super::{Frame, Machine, result};
use crate::locks::LockKind;
use crate::log::Site;
use crate::scalar::{Scalar, copy_scalars};
use crate::stop::{Step, Stop};
use crate::world::{Callee, ExternalCall, is_deinit_barrier};
use outlive_ir::{Definition, Dialect, Effects, FuncId, Inst, InstData, Op, Type, Value};

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn apply(
        &mut self,
        frame: &Frame<'a>,
        inst: Inst,
        data: &InstData,
    ) -> Step<Option<Flow>> {
        self.world.state.heap.log.site = Site::Inst(frame.function, inst);
        let module = self.program.module;
        self.gather(frame, &data.args[1..]);
        let (mut function, mut ty) = (self.get(frame, data.args[0]), frame.body.ty(data.args[0]));
        let (callee, effects, throws) = loop {
            match function {
                Scalar::Function(id) => match &module.functions[id].definition {
                    Definition::Runtime(runtime) if matches!(data.op, Op::Apply) => {
                        let value = self.call_runtime(*runtime)?;
                        self.buffers.registers[frame.range(result(data))].fill(value);
                        return Ok(None);
                    }
                    Definition::Body(_) if !self.was_opaque(id) => {
                        self.lend_arguments(frame, ty)?;
                        if self.settings.track_lexical {
                            self.note_handover(frame, ty);
                        }
                        return Ok(Some(Flow::Call(id)));
                    }
                    _ => {
                        let function = &module.functions[id];
                        let throws = function.signature.error.is_some();
                        let callee = Callee::Named(&function.name, self.program.name_hash(id));
                        break (callee, self.declared_effects(id)?, throws);
                    }
                },
                Scalar::ForeignFunction(number) => {
                    break (Callee::Foreign(number), &Effects::Unknown, number & 1 == 1);
                }
                Scalar::Ref(closure) | Scalar::Closure(closure) => {
                    self.world.state.heap.require_alive(closure)?;
                    match self.context_of(closure) {
                        Some(context) => (function, ty) = self.open_closure(context)?,
                        None => function = self.world.function_of(closure),
                    }
                }
                _ => return Err(Stop::Undefined("an undefined function is called")),
            }
        };
        let threw =
            self.call_out(frame, ty, callee, effects, throws && !matches!(data.op, Op::Apply))?;
        let (receiver, flow) = Self::continuation(frame, data, threw)?;
        if let Some(target) = receiver.map(|value| frame.range(value)) {
            if target.len() != self.world.state.made.len() {
                return Err(Stop::Unsupported("a type whose layout changed"));
            }
            copy_scalars(&mut self.buffers.registers[target], &self.world.state.made);
        }
        Ok(flow)
    }

    /// The value that receives a call's result or error, and the block to go on in if it is another.
    #[inline]
    pub(super) fn continuation(
        frame: &Frame,
        call: &InstData,
        threw: bool,
    ) -> Step<(Option<Value>, Option<Flow>)> {
        match call.op {
            Op::TryApply(targets) => {
                let target = targets[usize::from(threw)];
                Ok((frame.body.params(target).first().copied(), Some(Flow::Jump(target))))
            }
            _ if threw => Err(Stop::Unreachable),
            _ => Ok((Some(result(call)), None)),
        }
    }

    /// Whether the original run had to treat this function as external.
    fn was_opaque(&self, id: FuncId) -> bool {
        let setup = self.world.setup;
        !self.world.is_original()
            && setup
                .original_function(self.program.module, id)
                .is_some_and(|id| setup.original.functions[id].body().is_none())
    }

    /// What the *original* module says about a callee: a pass cannot change what it does.
    fn declared_effects(&self, id: FuncId) -> Step<&'a Effects> {
        let (setup, module) = (self.world.setup, self.program.module);
        let Some(original) = setup.original_function(module, id) else {
            return Ok(&module.functions[id].effects);
        };
        let original = &setup.original.functions[original];
        match original.body() {
            Some(_) => Err(Stop::Unsupported("a callee that left the subset")),
            None => Ok(&original.effects),
        }
    }

    /// Says whether the callee threw.
    fn call_out(
        &mut self,
        frame: &Frame,
        ty: Type,
        callee: Callee,
        effects: &Effects,
        may_throw: bool,
    ) -> Step<bool> {
        let (setup, module) = (self.world.setup, self.program.module);
        let original = setup.original_type(module, ty).and_then(|ty| setup.types().signature(ty));
        self.lend_arguments(frame, ty)?;
        if self.settings.track_lexical && is_deinit_barrier(effects) {
            self.note_holders();
        }
        let Some(signature) = original else {
            return Err(self.world.call_unheard_of(callee, effects));
        };
        let arguments = &self.buffers.scratch;
        let threw = self.world.call(&ExternalCall {
            module,
            callee,
            signature,
            effects,
            arguments,
            may_throw,
        })?;
        self.world.state.locks.close(Self::lender(frame));
        Ok(threw)
    }

    /// Locks the memory of the indirect arguments in the scratch buffer for the call's duration.
    #[inline]
    fn lend_arguments(&mut self, frame: &Frame, callee: Type) -> Step {
        let Some(signature) = self.types.signature(callee) else { return Ok(()) };
        if self.program.module.dialect != Dialect::Swift {
            return Ok(());
        }
        let mut index = 0;
        for param in &signature.params {
            if let Some(kind) = LockKind::of_argument(param.convention)
                && let Scalar::Address(address) = self.buffers.scratch[index]
            {
                let len = self.types.size(param.ty.object());
                self.check_exclusivity(address, len, kind != LockKind::Shared)?;
                let lent = self.world.state.locks.open(address, len, kind, Self::lender(frame));
                self.buffers.scratch[index] = Scalar::Address(lent);
            }
            index += self.types.size(param.ty) as usize;
        }
        Ok(())
    }
}
