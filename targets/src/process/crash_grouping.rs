//! Keeping the programs that may stop a tool away from those that will not.
//!
//! A crash loses its whole run. The programs that have stopped a pipeline so far tell how often that
//! happens, and what they all have in common tells to whom. This decides only which programs share
//! a run, so no result depends on it.

use super::bisect::{Attempt, bisect_groups};
use crate::TargetError;
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};

/// How much of its work a run has done by the time that it is lost: it has read all of its input,
/// and optimized half of it.
const LOST_WORK: f64 = 0.6;

/// A bit for each of some features of a program, which its target chooses.
pub(crate) type Traits = u64;

/// What has stopped a tool, for each list of passes.
pub(crate) struct CrashGrouping {
    /// How many programs take as long as starting the tool.
    start: f64,
    histories: Mutex<FxHashMap<String, History>>,
}

#[derive(Clone, Copy)]
struct History {
    programs: usize,
    stops: usize,
    /// What each program that stopped the tool had.
    common: Traits,
}

impl CrashGrouping {
    /// For a tool that takes as long to start as to optimize `start` programs.
    pub(crate) fn new(start: u32) -> CrashGrouping {
        CrashGrouping { start: start.into(), histories: Mutex::default() }
    }

    /// [`super::bisect`], for programs that are a fair sample of those to come.
    pub(crate) fn bisect<'a, I, T>(
        &self,
        passes: &[&str],
        items: &'a [I],
        traits: impl Fn(&I) -> Traits,
        mut attempt: impl FnMut(&[&'a I]) -> Result<Attempt<T>, TargetError>,
    ) -> Result<Vec<T>, TargetError> {
        let history = self.update(passes, |_| {});
        let groups = self.groups(history, &Vec::from_iter(items.iter().map(&traits)));
        let (mut stops, mut common) = (0, Traits::MAX);
        let results = bisect_groups(items, groups, |group| {
            let attempted = attempt(group)?;
            if let (Attempt::Failed { .. }, [guilty]) = (&attempted, group) {
                (stops, common) = (stops + 1, common & traits(guilty));
            }
            Ok(attempted)
        })?;
        self.update(passes, |history| {
            history.programs += items.len();
            history.stops += stops;
            history.common &= common;
        });
        Ok(results)
    }

    fn update(&self, passes: &[&str], change: impl FnOnce(&mut History)) -> History {
        let mut histories = self.histories.lock().unwrap_or_else(PoisonError::into_inner);
        let empty = History { programs: 0, stops: 0, common: Traits::MAX };
        let history = histories.entry(passes.join(" ")).or_insert(empty);
        change(history);
        *history
    }

    /// The positions of the programs for each run, so that starts and losses cost least.
    fn groups(&self, history: History, traits: &[Traits]) -> Vec<Vec<usize>> {
        if history.stops == 0 {
            return vec![(0..traits.len()).collect()];
        }
        let stops = (history.stops * traits.len()) as f64 / history.programs as f64;
        // The best number of runs for programs that have all the stops among them, and its cost.
        let plan = |programs: usize| {
            let lost = stops * LOST_WORK * programs as f64;
            let runs = (lost / self.start).sqrt().round().max(1.0);
            (runs as usize, runs * self.start + lost / runs)
        };
        // The first few stops have much in common by chance, and the rarest of it least so.
        let common = (0..Traits::BITS).map(|bit| 1 << bit).filter(|bit| history.common & bit != 0);
        let rarest = common.min_by_key(|bit| traits.iter().filter(|&it| it & bit != 0).count());
        let is_suspect = |&at: &usize| rarest.is_some_and(|bit| traits[at] & bit != 0);
        let (mut suspects, mut safe): (Vec<_>, Vec<_>) = (0..traits.len()).partition(is_suspect);
        if suspects.is_empty() || self.start + plan(suspects.len()).1 >= plan(traits.len()).1 {
            (suspects, safe) = ((0..traits.len()).collect(), Vec::new());
        }
        let size = suspects.len().div_ceil(plan(suspects.len()).0).max(1);
        suspects.chunks(size).map(<[usize]>::to_vec).chain([safe]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs 0..2000, where one number in 500 fails, and gives the size of each run that was lost.
    fn losses(grouping: &CrashGrouping, pass: &str, traits: fn(&usize) -> Traits) -> Vec<usize> {
        let (items, mut lost) = (Vec::from_iter(0..2000), Vec::new());
        let is_bad = |item: usize| item % 500 == 70;
        let results = grouping.bisect(&[pass], &items, traits, |group| {
            let Some(position) = group.iter().position(|&&item| is_bad(item)) else {
                return Ok(Attempt::Done(group.iter().map(|&&item| Some(item)).collect()));
            };
            lost.push(group.len());
            Ok(Attempt::Failed { result: None, suspects: vec![position] })
        });
        let expected = items.iter().map(|&item| (!is_bad(item)).then_some(item));
        assert_eq!(results.unwrap(), Vec::from_iter(expected));
        lost.retain(|&size| size > 1);
        lost
    }

    #[test]
    fn programs_like_those_that_stopped_the_tool_are_run_apart() {
        let traits = |item: &usize| u64::from(item.is_multiple_of(10)) | 2 << (item / 500);
        let grouping = CrashGrouping::new(60);
        assert_eq!(losses(&grouping, "a", traits)[0], 2000);
        let second = losses(&grouping, "a", traits);
        assert!(second.len() == 4 && second.iter().all(|&size| size <= 100), "{second:?}");
        assert_eq!(losses(&grouping, "b", traits)[0], 2000, "another pass has its own history");
    }

    #[test]
    fn stops_with_nothing_in_common_make_all_runs_smaller() {
        let grouping = CrashGrouping::new(60);
        losses(&grouping, "a", |_| 0);
        assert!(losses(&grouping, "a", |_| 0).iter().all(|size| (100..300).contains(size)));
    }
}
