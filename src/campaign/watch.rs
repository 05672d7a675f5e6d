//! Notices a worker that is stuck.

use crate::heartbeat::{Activity, Heartbeat};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

/// What a worker never came back from.
#[derive(Clone, Copy)]
pub(super) struct Hang {
    pub activity: Activity,
    pub program: u64,
}

pub(super) struct Worker {
    thread: JoinHandle<()>,
    heartbeat: Arc<Heartbeat>,
    doing: Option<(Activity, u64)>,
    /// For how long it has been doing that. The intervals between looks are added up, rather than
    /// read from a clock, so that a machine that was suspended does not seem to hang.
    waited: Duration,
    hang: Option<Hang>,
}

impl Worker {
    pub fn new(thread: JoinHandle<()>, heartbeat: Arc<Heartbeat>) -> Worker {
        Worker { thread, heartbeat, doing: None, waited: Duration::ZERO, hang: None }
    }

    /// Looks again after `interval`, at a worker whose programs have about `size` instructions.
    pub fn look(&mut self, interval: Duration, size: usize) {
        let doing = self.heartbeat.current();
        self.waited = if doing == self.doing { self.waited + interval } else { Duration::ZERO };
        self.doing = doing;
        if let Some((activity, _)) = doing
            && self.waited >= activity.time_limit(size)
        {
            self.hang = Some(Hang { activity, program: self.heartbeat.program() });
        }
    }

    pub fn hang(&self) -> Option<Hang> {
        self.hang
    }

    pub fn is_over(&self) -> bool {
        self.hang.is_some() || self.thread.is_finished()
    }

    /// A worker that hangs is left behind.
    pub fn panicked(self) -> bool {
        self.hang.is_none() && self.thread.join().is_err()
    }
}
