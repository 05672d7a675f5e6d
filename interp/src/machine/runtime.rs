//! The Objective-C runtime's operations.
//!
//! A real runtime may skip the pool when a returned object is claimed at once. This one never
//! does, which changes counts but no verdict.

use super::Machine;
use crate::scalar::{ObjectId, Scalar, Span};
use crate::stop::{MemoryError, RunResult, Stop};
use outlive_ir::Runtime;

impl Machine<'_> {
    /// Runs `runtime`, given its first and last argument, and gives its result if it has one.
    #[inline(always)]
    pub(super) fn call_runtime(
        &mut self,
        runtime: Runtime,
        first: Scalar,
        last: Scalar,
    ) -> RunResult<Scalar> {
        let object = last.strong();
        match runtime {
            Runtime::Retain | Runtime::RetainRv => self.retain(object)?,
            Runtime::Release | Runtime::ReleaseImprecise => {
                // A variable that took the object from a pool since the last event held it at none.
                let heap = &self.world.state.heap;
                if runtime == Runtime::Release
                    && object.is_some_and(|object| heap[object].claimed_at < heap.clock)
                {
                    self.pin(object);
                }
                self.world.state.heap.release_all(&[last])?;
            }
            Runtime::Autorelease | Runtime::AutoreleaseRv => self.autorelease(object)?,
            Runtime::RetainAutorelease | Runtime::RetainAutoreleaseRv => {
                self.retain(object)?;
                self.autorelease(object)?;
            }
            Runtime::StoreStrong => {
                let slot = self.slot(first)?;
                self.retain(object)?;
                let heap = &mut self.world.state.heap;
                let old = heap.read(slot)?[0];
                heap.write(slot)?[0] = last;
                heap.release_all(&[old])?;
            }
            Runtime::PoolPush => {
                let state = &mut *self.world.state;
                let token = state.trace.steps.max(state.pools.last().map_or(0, |pool| pool.0 + 1));
                state.pools.push((token, state.pooled.len()));
                return Ok(Scalar::Int(token));
            }
            Runtime::PoolPop => self.pop_pool(first)?,
            Runtime::InitWeak | Runtime::StoreWeak => self.store_weak(self.slot(first)?, last)?,
            Runtime::LoadWeakRetained | Runtime::LoadWeak => {
                let loaded = self.load_weak(self.slot(first)?)?;
                if runtime == Runtime::LoadWeak {
                    self.autorelease(loaded.strong())?;
                }
                return Ok(loaded);
            }
            Runtime::DestroyWeak => {
                let slot = self.slot(first)?;
                self.world.state.heap.write(slot)?[0] = Scalar::Undef;
            }
            Runtime::Use => self.pin(object),
            Runtime::UnsafeClaimRv | Runtime::NoopUse => {}
            _ => return Err(Stop::Unsupported("a runtime function that has no model")),
        }
        Ok(last)
    }

    fn slot(&self, scalar: Scalar) -> RunResult<Span> {
        self.checked_span(scalar, 1, false)
    }

    fn retain(&mut self, object: Option<ObjectId>) -> RunResult {
        let Some(object) = object else { return Ok(()) };
        let heap = &mut self.world.state.heap;
        if heap[object].count == heap[object].pooled {
            heap[object].claimed_at = heap.clock;
        }
        heap.retain(object)
    }

    /// Requires the object to have outlived every event so far.
    fn pin(&mut self, object: Option<ObjectId>) {
        let heap = &mut self.world.state.heap;
        if let Some(object) = object {
            heap[object].pinned_until = heap.clock.min(heap[object].died_at);
        }
    }

    fn autorelease(&mut self, object: Option<ObjectId>) -> RunResult {
        let state = &mut *self.world.state;
        object.iter().try_for_each(|&object| state.heap.require_alive(object))?;
        state.add_to_pool(object);
        Ok(())
    }

    fn pop_pool(&mut self, token: Scalar) -> RunResult {
        let state = &mut *self.world.state;
        let open = state.pools.iter().rposition(|pool| Scalar::Int(pool.0) == token);
        let open = open.ok_or(Stop::Memory(MemoryError::StalePool, None))?;
        let first = state.pools[open].1;
        state.pools.truncate(open);
        state.pooled.drain(first..).rev().try_for_each(|object| {
            state.heap[object].pooled -= 1;
            state.heap.release(object)
        })
    }
}
