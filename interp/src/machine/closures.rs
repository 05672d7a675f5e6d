//! Closures. One is an object that holds its function and then its captures.

use super::{Frame, Machine};
use crate::heap::Kind;
use crate::scalar::{Address, ObjectId, Scalar};
use crate::stop::{RunResult, Stop};
use outlive_ir::{Convention, InstData, Param, Type, Types};

/// How to call a closure that the program made.
#[derive(Clone, Copy, Debug)]
pub(super) struct Context {
    object: ObjectId,
    /// The type of the function inside.
    callee: Type,
    captures: usize,
    on_stack: bool,
}

impl Context {
    fn captured(self, types: &Types) -> &[Param] {
        let params = types.signature(self.callee).map_or(&[][..], |signature| &signature.params);
        &params[params.len().saturating_sub(self.captures)..]
    }

    /// Whether the closure holds the content of this capture, rather than its address.
    fn holds_content(self, param: Param) -> bool {
        !self.on_stack && matches!(param.convention, Convention::In | Convention::InGuaranteed)
    }
}

impl Machine<'_> {
    pub(super) fn partial_apply(
        &mut self,
        frame: &Frame,
        data: &InstData,
        on_stack: bool,
    ) -> RunResult {
        let (callee, captures) = (data.args[0], &data.args[1..]);
        let function = self.get(frame, callee);
        // Passes turn this into `thin_to_thick_function`, so it must look the same.
        if captures.is_empty() && matches!(function, Scalar::Function(_)) {
            self.set(frame, data, function);
            return Ok(());
        }
        let (callee, object) = (frame.body.ty(callee), ObjectId::from_u32(0));
        let mut context = Context { object, callee, captures: captures.len(), on_stack };
        self.buffers.scratch.clear();
        self.buffers.scratch.push(function);
        for (&capture, &param) in captures.iter().zip(context.captured(self.types)) {
            if context.holds_content(param) {
                let span = self.span_of(frame, capture, true)?;
                self.buffers.scratch.extend_from_slice(self.world.state.heap.read(span)?);
                self.world.state.heap.take(span)?;
            } else {
                self.buffers
                    .scratch
                    .extend_from_slice(&self.buffers.registers[frame.range(capture)]);
            }
        }
        let kind = if on_stack { Kind::Slot } else { Kind::Box };
        context.object = self.new_memory(kind, None, self.buffers.scratch.len() as u32)?;
        let heap = &mut self.world.state.heap;
        heap.write(heap.whole(context.object))?.copy_from_slice(&self.buffers.scratch);
        self.buffers.closures.push(context);
        self.set(frame, data, if on_stack { Scalar::Closure } else { Scalar::Ref }(context.object));
        Ok(())
    }

    /// How to call the closure `object`, unless the world made it.
    pub(super) fn context_of(&self, object: ObjectId) -> Option<Context> {
        let closures = &self.buffers.closures;
        closures.binary_search_by_key(&object, |context| context.object).ok().map(|at| closures[at])
    }

    /// Appends a closure's captures to the arguments in the scratch buffer, and gives the function
    /// to pass them to, with its type.
    pub(super) fn open_closure(&mut self, context: Context) -> RunResult<(Scalar, Type)> {
        let heap = &mut self.world.state.heap;
        let mut address = Address::new(context.object, 1);
        for &param in context.captured(self.types) {
            let is_inside = context.holds_content(param);
            let len = self.types.size(if is_inside { param.ty.object() } else { param.ty });
            let first = self.buffers.scratch.len();
            match param.convention {
                Convention::In => {
                    return Err(Stop::Unsupported("a capture that each call consumes"));
                }
                _ if is_inside => self.buffers.scratch.push(Scalar::Address(address)),
                _ => self.buffers.scratch.extend_from_slice(heap.read(address.span(len))?),
            }
            if param.convention == Convention::Owned {
                heap.retain_all(&self.buffers.scratch[first..])?;
            }
            address = address.plus(len);
        }
        Ok((heap.read(Address::new(context.object, 0).span(1))?[0], context.callee))
    }
}
