//! Lets one thread see what another is stuck in.
//!
//! A thread cannot be killed, but it can be given up on. Work that might never end runs
//! [`during`] an [`Activity`], which costs two stores to the thread's own cache line.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

thread_local! {
    static HEARTBEAT: RefCell<Option<Arc<Heartbeat>>> = const { RefCell::new(None) };
}

/// Work that might never end. Waiting for a tool is none, since tools have their own time limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    Pass = 1,
    Generating = 2,
    /// Verifying or interpreting.
    Judging = 3,
}

/// A beat holds an [`Activity`] or 0 in these bits, and a count above them.
const ACTIVITY_BITS: u64 = 3;

impl Activity {
    /// When it counts as hung, on a program of this size. It is thousands of times what is usual.
    pub fn time_limit(self, instructions: usize) -> Duration {
        let limit = Duration::from_secs(5) + Duration::from_millis(instructions as u64);
        // Many inputs may each run until their fuel is spent.
        if self == Activity::Judging { limit * 24 } else { limit }
    }
}

/// What one thread is doing.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Heartbeat {
    beat: AtomicU64,
    program: AtomicU64,
}

impl Heartbeat {
    /// The activity that the thread is in, with a number that differs each time it enters one.
    pub fn current(&self) -> Option<(Activity, u64)> {
        let beat = self.beat.load(Relaxed);
        let all = [Activity::Pass, Activity::Generating, Activity::Judging];
        Some((all.into_iter().find(|&it| it as u64 == beat & ACTIVITY_BITS)?, beat))
    }

    /// What the thread last gave to [`at_program`].
    pub fn program(&self) -> u64 {
        self.program.load(Relaxed)
    }

    fn enter(&self, activity: u64) {
        self.beat.store((self.beat.load(Relaxed) | ACTIVITY_BITS) + 1 + activity, Relaxed);
    }
}

/// From now on this thread's activities show in `heartbeat`, and the caller sees to its hangs.
pub(crate) fn attach(heartbeat: Arc<Heartbeat>) {
    HEARTBEAT.set(Some(heartbeat));
}

pub(crate) fn is_attached() -> bool {
    HEARTBEAT.with_borrow(Option::is_some)
}

/// Says which program of a campaign this thread works on.
pub(crate) fn at_program(index: u64) {
    with_heartbeat(|heartbeat| heartbeat.program.store(index, Relaxed));
}

/// Runs `work`. Activities do not nest.
pub(crate) fn during<T>(activity: Activity, work: impl FnOnce() -> T) -> T {
    with_heartbeat(|heartbeat| heartbeat.enter(activity as u64));
    let result = work();
    with_heartbeat(|heartbeat| heartbeat.enter(0));
    result
}

fn with_heartbeat(update: impl FnOnce(&Heartbeat)) {
    HEARTBEAT.with_borrow(|heartbeat| heartbeat.as_deref().map(update));
}
