//! Whether what a lexical value held in the original run is still held in the optimized one.
//!
//! A pass that drops a lexical marker shortens nothing yet, but allows every later pass to. So it
//! is at fault if, at a call, nothing but values and memory that are not lexical keep the object
//! alive. The call's own arguments, the globals and the outside world keep it as well as a marker.

use super::Machine;
use crate::scalar::{ObjectId, Scalar};
use crate::state::State;
use rustc_hash::FxHashSet;
use std::ops::Range;

impl Machine<'_> {
    /// For a call of `callee` whose holders have just been noted. Its arguments are in these
    /// registers, or else in the scratch buffer.
    pub(super) fn compare_holders(&mut self, callee: u64, arguments: Option<Range<usize>>) {
        let (state, buffers) = (&*self.world.state, &*self.buffers);
        let held = state.trace.held_now();
        let labels = self.world.held_in_original(callee).iter();
        let objects = labels.filter_map(|&label| state.heap.labelled.get(label as usize).copied());
        let is_missing = |it: &ObjectId| {
            !held.contains(it) && state.heap[*it].is_alive() && !state.trace.unheld.contains_key(it)
        };
        let missing = Vec::from_iter(objects.filter(is_missing));
        if missing.is_empty() {
            return;
        }
        let kept = kept_alive(
            state,
            arguments.map_or(&buffers.scratch, |range| &buffers.registers[range]),
        );
        let event = state.heap.clock;
        let unheld = missing.into_iter().filter(|object| !kept.contains(object));
        self.world.state.trace.unheld.extend(unheld.map(|object| (object, event)));
    }
}

/// What no later pass can free before the call.
#[cold]
fn kept_alive(state: &State, arguments: &[Scalar]) -> FxHashSet<ObjectId> {
    let given = arguments.iter().filter_map(|&scalar| match scalar {
        Scalar::Address(address) => Some(address.object),
        _ => scalar.strong(),
    });
    let roots = [state.trace.held_now(), &state.globals, &state.held, &state.kept, &state.private];
    let mut work = Vec::from_iter(roots.into_iter().flatten().copied().chain(given));
    let mut kept = FxHashSet::default();
    while let Some(object) = work.pop() {
        if state.heap[object].is_alive() && kept.insert(object) {
            work.extend(
                state.heap.peek(state.heap.whole(object)).iter().filter_map(|it| it.strong()),
            );
        }
    }
    kept
}
