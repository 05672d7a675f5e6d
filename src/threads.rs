//! Worker threads.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

/// Passes may recurse over a large program's blocks.
const STACK_SIZE: usize = 16 << 20;

pub(crate) fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) fn worker() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_SIZE)
}

/// A panic is reported where its thread is joined, so the others need not repeat it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does `work` on each item, on up to `jobs` threads that each get their own state from `start`.
pub(crate) fn for_each<T: Send, S>(
    items: &mut [T],
    jobs: usize,
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &mut T) + Sync,
) {
    let helpers = jobs.min(items.len()).saturating_sub(1);
    let queue = Mutex::new(items.iter_mut());
    let drain = || {
        let mut state = start();
        for item in std::iter::from_fn(|| lock(&queue).next()) {
            work(&mut state, item);
        }
    };
    thread::scope(|scope| {
        // If the system grants no more threads, this one does the rest.
        for _ in 0..helpers {
            let _ = worker().spawn_scoped(scope, drain);
        }
        drain();
    });
}
