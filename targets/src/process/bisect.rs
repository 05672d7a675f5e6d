//! Finding the programs that make a batch fail.

use crate::TargetError;

/// A batch is run again whole once its suspects are out. If that fails too, one larger than this is
/// halved as well, so that many failures cost a few passes over it rather than one each.
const SMALL_BATCH: usize = 64;

/// The result of running a tool on some of a batch.
pub(crate) enum Attempt<T> {
    /// One result for each program, in order.
    Done(Vec<T>),
    /// The run was lost.
    Failed {
        /// The program's result, should there be only one.
        result: T,
        /// Positions, among the programs of this attempt, that the tool blames. They may be wrong.
        suspects: Vec<usize>,
    },
}

/// One result for each of `items`. A failure counts only if its item fails alone.
pub(crate) fn bisect<'a, I, T>(
    items: &'a [I],
    attempt: impl FnMut(&[&'a I]) -> Result<Attempt<T>, TargetError>,
) -> Result<Vec<T>, TargetError> {
    bisect_groups(items, vec![(0..items.len()).collect()], attempt)
}

/// [`bisect`], starting with one attempt on each of `groups`, which share out the positions.
pub(super) fn bisect_groups<'a, I, T>(
    items: &'a [I],
    groups: Vec<Vec<usize>>,
    mut attempt: impl FnMut(&[&'a I]) -> Result<Attempt<T>, TargetError>,
) -> Result<Vec<T>, TargetError> {
    let mut results: Vec<Option<T>> = items.iter().map(|_| None).collect();
    // Each with whether it has been part of a run that failed.
    let mut work: Vec<(Vec<usize>, bool)> = groups.into_iter().map(|it| (it, false)).collect();
    while let Some((group, has_failed)) = work.pop() {
        if group.is_empty() {
            continue;
        }
        let members: Vec<&I> = group.iter().map(|&index| &items[index]).collect();
        match attempt(&members)? {
            Attempt::Done(done) => {
                assert_eq!(done.len(), group.len(), "one result for each program");
                group.iter().zip(done).for_each(|(&index, result)| results[index] = Some(result));
            }
            Attempt::Failed { result, .. } if group.len() == 1 => results[group[0]] = Some(result),
            Attempt::Failed { suspects, .. } => {
                let mut rest = Vec::new();
                for (position, &index) in group.iter().enumerate() {
                    if suspects.contains(&position) {
                        work.push((vec![index], true));
                    } else {
                        rest.push(index);
                    }
                }
                if rest.len() == group.len() || (has_failed && rest.len() > SMALL_BATCH) {
                    work.push((rest.split_off(rest.len() / 2), true));
                }
                work.push((rest, true));
            }
        }
    }
    Ok(results.into_iter().flatten().collect())
}

/// The position of an early one of `items` that fails with a result that is `wanted`, and that result.
///
/// A failed run is taken at its word about whom to blame, so as a rule this takes one attempt.
/// One that succeeds may leave its results out.
pub(crate) fn find_failure<'a, I, T>(
    items: &'a [I],
    mut attempt: impl FnMut(&[&'a I]) -> Result<Attempt<T>, TargetError>,
    wanted: &dyn Fn(&T) -> bool,
) -> Result<Option<(usize, T)>, TargetError> {
    let mut work: Vec<Vec<usize>> = vec![(0..items.len()).collect()];
    while let Some(mut group) = work.pop() {
        if group.is_empty() {
            continue;
        }
        let members: Vec<&I> = group.iter().map(|&index| &items[index]).collect();
        let (result, suspects) = match attempt(&members)? {
            Attempt::Failed { result, suspects } => (result, suspects),
            Attempt::Done(mut results) => match results.iter().position(wanted) {
                Some(at) => return Ok(Some((group[at], results.swap_remove(at)))),
                None => continue,
            },
        };
        let is_blamed = |position: &usize| group.len() == 1 || suspects.contains(position);
        let (blamed, rest): (Vec<usize>, Vec<usize>) = (0..group.len()).partition(is_blamed);
        match blamed.first() {
            Some(&position) if wanted(&result) => return Ok(Some((group[position], result))),
            Some(_) => work.push(rest.iter().map(|&position| group[position]).collect()),
            None => work.extend([group.split_off(group.len() / 2), group]),
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bisects 0..50, where 7 and 31 fail, and counts the attempts.
    fn attempts(blame: fn(usize) -> Vec<usize>) -> usize {
        let items: Vec<i32> = (0..50).collect();
        let is_bad = |item: i32| item == 7 || item == 31;
        let mut count = 0;
        let results = bisect(&items, |group| {
            count += 1;
            Ok(match group.iter().position(|&&item| is_bad(item)) {
                Some(position) => Attempt::Failed { result: -1, suspects: blame(position) },
                None => Attempt::Done(group.iter().map(|&&item| item).collect()),
            })
        });
        let expected: Vec<i32> = items.iter().map(|&i| if is_bad(i) { -1 } else { i }).collect();
        assert_eq!(results.unwrap(), expected);
        count
    }

    #[test]
    fn only_the_guilty_fail_whatever_the_tool_blames() {
        assert_eq!(attempts(|position| vec![position]), 5);
        assert!(attempts(|_| Vec::new()) < 25);
        attempts(|position| vec![position + 1, 999]);
    }

    #[test]
    fn the_search_for_one_failure_ends_with_it() {
        let items: Vec<usize> = (0..64).collect();
        let search = |names_suspect: bool, wanted: usize| {
            let mut count = 0;
            let attempt = |group: &[&usize]| {
                count += 1;
                let Some(at) = group.iter().position(|&&item| item % 10 == 7) else {
                    return Ok(Attempt::Done(Vec::new()));
                };
                let suspects = Vec::from_iter(names_suspect.then_some(at));
                Ok(Attempt::Failed { result: *group[at], suspects })
            };
            let found = find_failure(&items, attempt, &|&item| item >= wanted).unwrap();
            (found.map(|(position, _)| position), count)
        };
        assert_eq!(
            [0, 20, 60].map(|it| search(true, it)),
            [(Some(7), 1), (Some(27), 3), (None, 7)]
        );
        assert_eq!(search(false, 0), (Some(7), 10));
        assert_eq!(search(false, 20).0, Some(27));
    }
}
