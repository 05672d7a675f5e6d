//! Instructions, classified by what they do to reference counts.

use outlive_ir::{Body, Inst, Module, Op, Runtime};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ArcClass {
    Retain,
    RetainRv,
    UnsafeClaimRv,
    /// A release that lexical lifetimes forbid to move up across an event.
    Release,
    ReleaseImprecise,
    Autorelease,
    AutoreleaseRv,
    RetainAutorelease,
    RetainAutoreleaseRv,
    PoolPush,
    PoolPop,
    StoreStrong,
    LoadWeakRetained,
    LoadWeak,
    /// Initializes, overwrites or ends a weak slot.
    StoreWeak,
    /// A marker that keeps its operand alive.
    IntrinsicUser,
    /// Gives its operand another type or wrapper.
    NoopCast,
    /// May change any count, and has operands that may be or lead to objects.
    CallOrUser,
    /// May change any count, but is given no object.
    Call,
    /// May need an object alive, but changes no count.
    User,
    /// Has nothing to do with objects.
    None,
}

impl ArcClass {
    pub(super) fn of(module: &Module, body: &Body, inst: Inst) -> ArcClass {
        let data = &body[inst];
        if let Some(runtime) = body.callee(inst).and_then(|id| module.functions[id].runtime()) {
            return ArcClass::of_runtime(runtime);
        }
        let types = module.types();
        let involves_objects = data.args.iter().any(|&arg| {
            let ty = body.ty(arg);
            ty.is_address() || !types.is_trivial(ty)
        });
        match data.op {
            Op::Retain(_) => ArcClass::Retain,
            // Lowered code no longer says which lifetimes were lexical, so all must be kept.
            Op::Release(_) => ArcClass::Release,
            Op::LoadWeak { .. } => ArcClass::LoadWeakRetained,
            Op::StoreWeak { .. } => ArcClass::StoreWeak,
            Op::FixLifetime => ArcClass::IntrinsicUser,
            Op::RefCast | Op::Upcast | Op::Enum(_) | Op::EnumData(_) => ArcClass::NoopCast,
            Op::Load(_) | Op::Store(_) | Op::BeginAccess { .. } | Op::EndAccess => ArcClass::User,
            Op::Return => ArcClass::User,
            // A dead pointer may be merged, compared and tested for null.
            Op::Br(_) | Op::CondBr(_) | Op::SwitchEnum(_) | Op::SwitchValue(_) => ArcClass::None,
            Op::AllocStack { .. } | Op::DeallocStack | Op::AllocRef | Op::AllocBox => {
                ArcClass::None
            }
            Op::DebugValue | Op::CondFail | Op::Unreachable => ArcClass::None,
            _ if data.op.is_pure() => ArcClass::None,
            _ if involves_objects => ArcClass::CallOrUser,
            _ => ArcClass::Call,
        }
    }

    fn of_runtime(runtime: Runtime) -> ArcClass {
        match runtime {
            Runtime::Retain => ArcClass::Retain,
            Runtime::RetainRv => ArcClass::RetainRv,
            Runtime::UnsafeClaimRv => ArcClass::UnsafeClaimRv,
            Runtime::Release => ArcClass::Release,
            Runtime::ReleaseImprecise => ArcClass::ReleaseImprecise,
            Runtime::Autorelease => ArcClass::Autorelease,
            Runtime::AutoreleaseRv => ArcClass::AutoreleaseRv,
            Runtime::RetainAutorelease => ArcClass::RetainAutorelease,
            Runtime::RetainAutoreleaseRv => ArcClass::RetainAutoreleaseRv,
            Runtime::StoreStrong => ArcClass::StoreStrong,
            Runtime::PoolPush => ArcClass::PoolPush,
            Runtime::PoolPop => ArcClass::PoolPop,
            Runtime::InitWeak | Runtime::StoreWeak | Runtime::DestroyWeak => ArcClass::StoreWeak,
            Runtime::LoadWeakRetained => ArcClass::LoadWeakRetained,
            Runtime::LoadWeak => ArcClass::LoadWeak,
            Runtime::Use | Runtime::NoopUse => ArcClass::IntrinsicUser,
            _ => ArcClass::CallOrUser,
        }
    }

    pub(crate) fn is_retain(self) -> bool {
        matches!(self, ArcClass::Retain | ArcClass::RetainRv)
    }

    pub(crate) fn is_release(self) -> bool {
        matches!(self, ArcClass::Release | ArcClass::ReleaseImprecise)
    }

    pub(crate) fn is_autorelease(self) -> bool {
        matches!(self, ArcClass::Autorelease | ArcClass::AutoreleaseRv)
    }

    pub(crate) fn is_fused(self) -> bool {
        matches!(self, ArcClass::RetainAutorelease | ArcClass::RetainAutoreleaseRv)
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self, ArcClass::Call | ArcClass::CallOrUser)
    }

    pub(crate) fn is_pool_boundary(self) -> bool {
        matches!(self, ArcClass::PoolPush | ArcClass::PoolPop)
    }

    /// Whether its result, if it has one, is its operand.
    pub(crate) fn forwards(self) -> bool {
        self.is_retain()
            || self.is_autorelease()
            || self.is_fused()
            || self == ArcClass::UnsafeClaimRv
    }

    /// Whether it does nothing but count its one operand, and so nothing at all to null.
    pub(crate) fn only_counts(self) -> bool {
        self.forwards() || self.is_release()
    }

    /// Whether it can run code or touch a pool, either of which breaks the hand-over of a returned
    /// object from callee to caller.
    pub(crate) fn interrupts_return_value(self) -> bool {
        self.is_autorelease()
            || self.is_fused()
            || self.is_call()
            || self.is_pool_boundary()
            || self.is_release()
            || matches!(self, ArcClass::StoreStrong | ArcClass::LoadWeak)
    }
}
