//! External functions under ARC's conventions, where a few well-known names say what they do.

use super::World;
use super::calls::{Callee, ExternalCall, split_arguments};
use super::input::Dice;
use super::observe::Lens;
use super::values::Recipe;
use crate::scalar::Scalar;
use crate::state::{EventKind, Place};
use crate::stop::Step;
use outlive_ir::{Effects, Type, TypeKind};

const FRESH: Recipe = Recipe { depth: 0, may_share: false, quiet: None };

impl World<'_> {
    pub(super) fn call_objc(&mut self, call: &ExternalCall, arguments: &[Scalar]) -> Step {
        let name = match call.callee {
            Callee::Named(name, _) => name,
            Callee::Foreign(_) => "",
        };
        let result = call.signature.result;
        let quiet = name == "peek" || matches!(call.effects, Effects::ReadNone | Effects::ReadOnly);
        if !quiet {
            self.begin_event(EventKind::Call(call.callee.hash()));
        }
        let mut lens = if quiet { Lens::Quiet(call.callee.hash()) } else { Lens::Event };
        for (position, param, argument) in
            split_arguments(self.setup.types(), call.signature, arguments)
        {
            // Stack slots have no identity across runs.
            if !param.convention.is_indirect() {
                self.look_at(&mut lens, argument, Place::Argument(position as u32), false)?;
            }
        }
        if let Lens::Quiet(hash) = lens {
            return self.finish_quiet_objc(name, call, arguments, hash);
        }
        self.stop_if_all_compared()?;
        match name {
            "new" => return self.make_objc_result(result),
            "consume" => self.state.heap.release_all(arguments)?,
            "clobber" => self.clobber()?,
            "get" | "use" | "touch" | "emit" => {}
            _ if *call.effects == Effects::Unknown && self.dice.chance(self.style.overwrite) => {
                self.clobber()?;
            }
            _ => {}
        }
        self.make_objc_result(result)?;
        let state = &mut *self.state;
        state.pooled.extend(state.made.iter().filter_map(|scalar| scalar.strong()));
        Ok(())
    }

    fn finish_quiet_objc(
        &mut self,
        name: &str,
        call: &ExternalCall,
        arguments: &[Scalar],
        hash: u64,
    ) -> Step {
        let result = call.signature.result;
        if let ("peek", &[argument], Some(bits)) =
            (name, arguments, self.setup.types().int_bits(result))
        {
            let label = argument.strong().and_then(|object| self.state.heap[object].label);
            let number = label.map_or(0, |label| u64::from(label) + 1);
            self.state.made.push(Scalar::Int(outlive_ir::truncate(number, bits)));
            return Ok(());
        }
        self.dice = Dice(super::mix(self.input.0, hash));
        self.make(result, Recipe { quiet: Some(hash), ..FRESH })?;
        let state = &mut *self.state;
        state.private.extend(state.made.iter().filter_map(|scalar| scalar.strong()));
        Ok(())
    }

    /// A pointer result is always a fresh object, at +1.
    fn make_objc_result(&mut self, ty: Type) -> Step {
        match self.setup.types().kind(ty) {
            TypeKind::Optional(class) => self.make(*class, FRESH),
            _ => self.make(ty, FRESH),
        }
    }

    /// Sets every strong global to null and releases the old contents.
    fn clobber(&mut self) -> Step {
        for index in 0..self.state.globals.len() {
            let global = self.setup.global(index);
            if self.setup.types().is_nullable_reference(global.ty)
                && !self.setup.is_weak_slot(global)
            {
                let heap = &mut self.state.heap;
                let slot = heap.whole(self.state.globals[index]);
                let old = std::mem::replace(&mut heap.write(slot)?[0], Scalar::Null);
                heap.release_all(&[old])?;
            }
        }
        Ok(())
    }
}
