//! The fast way through the commonest calls: events that cannot throw and take at most one
//! argument, by value. It leaves out the steps of [`World::call`] that do nothing for them.

use super::World;
use super::calls::{ExternalCall, Power};
use super::objc::Role;
use super::observe::Lens;
use super::values::Recipe;
use crate::scalar::Scalar;
use crate::state::{EventKind, Place};
use crate::stop::RunResult;
use outlive_ir::{Convention, Dialect, Effects, ResultConvention, Signature, Type};

#[derive(Clone, Copy, Debug)]
pub(crate) struct PlainCall {
    name_hash: u64,
    result: Type,
    rules: Rules,
}

#[derive(Clone, Copy, Debug)]
enum Rules {
    /// For a callee that declares nothing, with the convention of its argument.
    Swift(Option<Convention>),
    Objc(Role),
}

impl PlainCall {
    pub fn of(call: &ExternalCall, dialect: Dialect) -> Option<PlainCall> {
        let Signature { params, result, result_convention, .. } = call.signature;
        let convention = params.first().map(|param| param.convention);
        let is_plain = matches!(call.effects, Effects::Unknown)
            && !call.may_throw
            && params.len() <= 1
            && !convention.is_some_and(Convention::is_indirect);
        let rules = match dialect {
            _ if !is_plain => return None,
            Dialect::Objc => Rules::Objc(Some(Role::of(call)).filter(|role| !role.is_quiet())?),
            _ if *result_convention == ResultConvention::Unowned => return None,
            _ => Rules::Swift(convention),
        };
        Some(PlainCall { name_hash: call.callee.hash(), result: *result, rules })
    }
}

impl World<'_> {
    /// Plays the callee, and leaves its result in `state.made`.
    #[inline(always)]
    pub fn call_plain(&mut self, call: &PlainCall, argument: &[Scalar]) -> RunResult {
        self.state.made.clear();
        match call.rules {
            Rules::Swift(convention) => self.call_plain_swift(call, convention, argument),
            Rules::Objc(role) => self.call_plain_objc(call, role, argument),
        }
    }

    #[inline(never)]
    fn call_plain_swift(
        &mut self,
        call: &PlainCall,
        convention: Option<Convention>,
        argument: &[Scalar],
    ) -> RunResult {
        self.skip_folded_checks()?;
        self.begin_event(EventKind::Call(call.name_hash));
        self.reach_roots()?;
        self.look_at(&mut Lens::Event, argument, Place::Argument(0), true)?;
        self.look_inside(&mut Lens::Event, 0, true)?;
        self.stop_if_all_compared()?;
        if self.style.overwrite > 0 && !self.state.reached.is_empty() {
            self.overwrite_part(0..self.state.reached.len(), Power::ALL, Recipe::SHARED)?;
        }
        self.drop_kept(true);
        if let Some(convention) = convention {
            let first_dropped = self.state.dropped.len();
            if convention == Convention::Owned {
                self.consume(argument);
            }
            self.maybe_keep(argument, first_dropped)?;
        }
        if call.result != Type::UNIT {
            self.make(call.result, Recipe::SHARED)?;
        }
        self.release_dropped()
    }

    #[inline(never)]
    fn call_plain_objc(&mut self, call: &PlainCall, role: Role, argument: &[Scalar]) -> RunResult {
        self.begin_event(EventKind::Call(call.name_hash));
        // Nothing here looks into the queued objects, but only this look is a fast one.
        self.look_at(&mut Lens::Event, argument, Place::Argument(0), true)?;
        self.finish_objc_event(role, argument, call.result)
    }
}
