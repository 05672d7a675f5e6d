//! The order of a value's uses and ends where Swift's verifier does not look: in dead ends.
//!
//! Walking back from a value's ends cannot tell a path that leaks it from one that has ended it.
//! So this walks forwards, which is slower, and only [`super::verify_dead_ends_too`] asks for it.

use super::{Context, slot};
use crate::{Block, Inst};

/// An instruction, after its block.
pub(super) type Point = (Block, Inst);

/// The paths within one lifetime of a value.
pub(super) struct Paths<'a> {
    pub(super) cx: &'a Context<'a>,
    /// The block that defines the value. Coming back to it starts a new lifetime.
    pub(super) home: Block,
}

impl Paths<'_> {
    /// One of `targets` that comes before all of `stops` on some path. The paths start after
    /// `start`, or else at the top of `block`.
    pub(super) fn first_reached(
        &self,
        (block, start): (Block, Option<Inst>),
        targets: &[Point],
        stops: &[Point],
    ) -> Option<Inst> {
        let position = |inst| self.cx.dominators.position(inst);
        let mut is_closed = vec![false; self.cx.body.block_slots()];
        is_closed[slot(self.home)] = true;
        let mut work = vec![(block, start.map_or(0, |inst| position(inst) + 1))];
        while let Some((block, first)) = work.pop() {
            let earliest = |points: &[Point]| {
                let here =
                    points.iter().filter(|&&(at, inst)| at == block && position(inst) >= first);
                here.map(|&(_, inst)| inst).min_by_key(|&inst| position(inst))
            };
            let stop = earliest(stops);
            if let Some(target) = earliest(targets)
                && stop.is_none_or(|stop| position(target) < position(stop))
            {
                return Some(target);
            }
            if stop.is_none() {
                let next = self.cx.cfg.successors(block).iter();
                let open = next.filter(|&&to| !std::mem::replace(&mut is_closed[slot(to)], true));
                work.extend(open.map(|&to| (to, 0)));
            }
        }
        None
    }
}
