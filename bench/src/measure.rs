//! CPU time, and the lines that report it.

use crate::Outcome;
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use rustix::time::{ClockId, clock_gettime};
use std::io::Read;
use std::process::{Command, ExitStatus, Stdio};

/// How many times a short measurement is repeated.
pub const ROUNDS: usize = 7;

/// The CPU seconds that this thread spends in `work`, and its result.
pub fn cpu_seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let now = || {
        let time = clock_gettime(ClockId::ThreadCPUTime);
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    };
    let start = now();
    let result = work();
    (now() - start, result)
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// A process that has ended.
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// The CPU seconds of its own threads.
    pub own: f64,
    /// The CPU seconds of the processes that it started.
    pub children: f64,
}

/// Runs a command to its end.
pub fn run_process(command: &mut Command) -> Outcome<Finished> {
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let mut child =
        spawned.map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    let mut stdout = Vec::new();
    child.stdout.take().expect("it is piped").read_to_end(&mut stdout)?;
    // Only /proc tells a process's time from its children's, and only until it is reaped.
    waitid(WaitId::Pid(Pid::from_child(&child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT)?;
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id()))?;
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    let ticks = after_name.split_whitespace().skip(11).take(4).map(str::parse);
    let ticks: Vec<f64> = ticks.collect::<Result<_, _>>()?;
    let seconds =
        |ticks: &[f64]| ticks.iter().sum::<f64>() / rustix::param::clock_ticks_per_second() as f64;
    Ok(Finished {
        status: child.wait()?,
        stdout,
        own: seconds(&ticks[..2]),
        children: seconds(&ticks[2..]),
    })
}

/// What a figure should be.
#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

/// Prints a figure beside its goal.
pub fn report(name: &str, figure: f64, unit: &str, goal: Goal) {
    let (relation, bound, is_met) = match goal {
        Goal::AtLeast(bound) => ("at least", bound, figure >= bound),
        Goal::AtMost(bound) => ("at most", bound, figure <= bound),
    };
    let verdict = if is_met { "met" } else { "MISSED" };
    println!("  {name:<52} {figure:>7.2}{unit:<3}  goal {relation} {bound}{unit}: {verdict}");
}
