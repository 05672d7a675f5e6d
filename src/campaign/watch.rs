//! Notices a worker that is stuck in a pass of this process.

use crate::compiler::Pulse;
use std::sync::Arc;
use std::thread::JoinHandle;

pub(super) struct Worker {
    thread: JoinHandle<()>,
    pulse: Arc<Pulse>,
    run: Option<u64>,
    /// For how many looks it has been in that run. Looks are counted rather than time, so that a
    /// machine that was suspended does not seem to hang.
    looks: u128,
}

impl Worker {
    pub fn new(thread: JoinHandle<()>, pulse: Arc<Pulse>) -> Worker {
        Worker { thread, pulse, run: None, looks: 0 }
    }

    /// Looks once more, and says whether the worker has ended or has been stuck for `patience` looks.
    pub fn is_over(&mut self, patience: u128) -> bool {
        let run = self.pulse.current_run();
        self.looks = if run.is_some() && run == self.run { self.looks + 1 } else { 0 };
        self.run = run;
        self.is_stuck(patience) || self.thread.is_finished()
    }

    pub fn is_stuck(&self, patience: u128) -> bool {
        self.looks >= patience
    }

    pub fn panicked(self) -> bool {
        self.thread.join().is_err()
    }
}
