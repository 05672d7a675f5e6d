//! What one instruction can do to the objects that one value references.

use super::bugs::{CALL_NEEDS_ARGUMENT, CALL_USES_NOTHING, DEINIT_IGNORED, POP_DECREMENTS_NOTHING};
use super::{ArcAnalysis, ArcClass};
use outlive_ir::{Convention, Effects, Inst, Op, Reach, Signature, Value};

impl ArcAnalysis<'_> {
    /// Whether `inst` can release an object that `value` references.
    pub(crate) fn can_decrement(&self, inst: Inst, value: Value) -> bool {
        match self.class(inst) {
            _ if self.is_inert(value) => false,
            ArcClass::Release | ArcClass::ReleaseImprecise if DEINIT_IGNORED.is_active() => {
                self.related(self.operand(inst), value)
            }
            // Even an unrelated object's deinit releases its fields.
            ArcClass::Release | ArcClass::ReleaseImprecise => !self.is_inert(self.operand(inst)),
            ArcClass::PoolPop => !POP_DECREMENTS_NOTHING.is_active(),
            ArcClass::StoreStrong => true,
            ArcClass::Call if CALL_NEEDS_ARGUMENT.is_active() => false,
            ArcClass::Call | ArcClass::CallOrUser => {
                self.consumes_an_argument(inst)
                    || match self.effects(inst) {
                        Effects::ReadNone | Effects::ReadOnly | Effects::ReleaseNone => false,
                        Effects::Listed { params, global } => {
                            global.destroy || params.iter().any(|p| p.destroy != Reach::Nothing)
                        }
                        _ => true,
                    }
            }
            _ => false,
        }
    }

    /// Whether `inst` can retain or release an object that `value` references.
    pub(crate) fn can_alter_count(&self, inst: Inst, value: Value) -> bool {
        let class = self.class(inst);
        match class {
            _ if self.is_inert(value) => false,
            _ if self.can_decrement(inst, value) => true,
            _ if class.is_retain() || class.is_fused() => self.related(self.operand(inst), value),
            ArcClass::LoadWeakRetained | ArcClass::LoadWeak => true,
            ArcClass::Call | ArcClass::CallOrUser => {
                self.produces_references(inst)
                    || match self.effects(inst) {
                        Effects::ReadNone | Effects::ReadOnly => false,
                        Effects::Listed { params, global } => {
                            global.copy
                                || params.iter().any(|p| p.copy != Reach::Nothing)
                                || self.is_given(inst, value)
                        }
                        _ => true,
                    }
            }
            _ => false,
        }
    }

    /// Whether `inst` needs an object that `value` references to be alive.
    pub(crate) fn can_use(&self, inst: Inst, value: Value) -> bool {
        let data = &self.body[inst];
        match self.class(inst) {
            ArcClass::None | ArcClass::NoopCast | ArcClass::Call => false,
            ArcClass::PoolPush | ArcClass::PoolPop => false,
            ArcClass::CallOrUser if CALL_USES_NOTHING.is_active() => false,
            // A store copies the bits of its value, and needs only the object that it writes to.
            ArcClass::User if matches!(data.op, Op::Store(_)) => self.leads_to(data.args[1], value),
            _ => self.is_given(inst, value),
        }
    }

    /// Whether an operand of `inst` may be, or point into, an object that `value` references.
    pub(crate) fn is_given(&self, inst: Inst, value: Value) -> bool {
        self.body[inst].args.iter().any(|&operand| self.leads_to(operand, value))
    }

    /// Whether `inst` is a call that takes over a count from its caller.
    pub(crate) fn consumes_an_argument(&self, inst: Inst) -> bool {
        self.has_reference_param(inst, |convention| {
            matches!(convention, Convention::Owned | Convention::In)
        })
    }

    fn produces_references(&self, inst: Inst) -> bool {
        let types = self.module.types();
        self.body[inst].results().any(|result| !types.is_trivial(self.body.ty(result)))
            || self.has_reference_param(inst, |c| c == Convention::Out || c.is_inout())
    }

    fn has_reference_param(&self, inst: Inst, passed: impl Fn(Convention) -> bool) -> bool {
        let types = self.module.types();
        let params = self.signature(inst).map_or(&[][..], |signature| &signature.params);
        params.iter().any(|param| passed(param.convention) && !types.is_trivial(param.ty.object()))
    }

    fn signature(&self, inst: Inst) -> Option<&Signature> {
        let data = &self.body[inst];
        self.module
            .types()
            .signature(self.body.ty(*data.args.first().filter(|_| data.op == Op::Apply)?))
    }

    fn effects(&self, inst: Inst) -> &Effects {
        self.body.callee(inst).map_or(&Effects::Unknown, |id| &self.module.functions[id].effects)
    }

    /// Whether `operand` may be, or be an address inside, an object that `value` references.
    fn leads_to(&self, mut operand: Value, value: Value) -> bool {
        while self.body.ty(operand).is_address() {
            // The caller keeps the memory of an indirect argument alive.
            let Some(def) = self.body.def_inst(operand).map(|def| &self.body[def]) else {
                return false;
            };
            match def.op {
                Op::AllocStack { .. } | Op::GlobalAddr(_) => return false,
                Op::RefElementAddr { .. } | Op::ProjectBox | Op::ElementAddr(_) | Op::IndexAddr => {
                }
                Op::BeginAccess { .. } => {}
                _ => return true,
            }
            operand = def.args[0];
        }
        self.related(operand, value)
    }
}
