//! What a program did on the real runtime, and how two such runs differ.

/// What a natively compiled program did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NativeRun {
    /// Its calls, results, deaths and leaks, in order. A line that starts with `input ` begins a
    /// run on another input, `free ` names an object that dies, `leak ` one that never does, and
    /// `died ` says how the run on this input was cut short.
    pub lines: Vec<String>,
    /// How the whole process died, if it did.
    pub died: Option<String>,
}

/// A way in which an optimized program does worse than its original on the real runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symptom {
    /// It crashes or touches a dead object.
    Dies,
    /// Its calls or results differ.
    Differs,
    /// It leaves more objects alive.
    Leaks,
    /// It frees an object before a call that the object outlived.
    FreesEarlier,
}

impl NativeRun {
    /// A run that printed `lines`.
    pub(crate) fn new(lines: Vec<String>, died: Option<String>) -> NativeRun {
        NativeRun { lines, died }
    }

    /// Whether this run of an optimized program shows `symptom` on some input. Inputs on which the
    /// original dies prove nothing.
    pub fn shows(&self, symptom: Symptom, original: &NativeRun) -> bool {
        if original.died.is_some() {
            return false;
        }
        if self.died.is_some() {
            return symptom == Symptom::Dies;
        }
        let mut pairs = original.inputs().zip(self.inputs());
        pairs.any(|(before, after)| {
            let count =
                |lines: &[String], start| lines.iter().filter(|l| l.starts_with(start)).count();
            count(before, "died ") == 0
                && match symptom {
                    Symptom::Dies => count(after, "died ") > 0,
                    Symptom::Differs => !events(before).eq(events(after)),
                    Symptom::Leaks => count(after, "leak ") > count(before, "leak "),
                    Symptom::FreesEarlier => frees_earlier(before, after),
                }
        })
    }

    fn inputs(&self) -> impl Iterator<Item = &[String]> {
        self.lines.chunk_by(|_, next| !next.starts_with("input "))
    }
}

fn is_event(line: &str) -> bool {
    !line.starts_with("free ") && !line.starts_with("leak ")
}

fn events(lines: &[String]) -> impl Iterator<Item = &String> {
    lines.iter().filter(|line| is_event(line))
}

/// Each death, with the number of events before it, sorted.
fn deaths(lines: &[String]) -> Vec<(&str, usize)> {
    let mut clock = 0;
    let timed = lines.iter().map(|line| {
        clock += usize::from(is_event(line));
        (line.as_str(), clock)
    });
    let mut deaths: Vec<_> = timed.filter(|(line, _)| line.starts_with("free ")).collect();
    deaths.sort_unstable();
    deaths
}

/// Objects that share a name are matched in the order of their deaths.
fn frees_earlier(before: &[String], after: &[String]) -> bool {
    // What the original never frees has outlived all but its last line, which is its ending.
    let never = events(before).count().saturating_sub(1);
    let (before, after) = (deaths(before), deaths(after));
    after.chunk_by(|a, b| a.0 == b.0).any(|namesakes| {
        let originals = before.iter().filter(|death| death.0 == namesakes[0].0);
        let originals = originals.map(|death| death.1).chain(std::iter::repeat(never));
        namesakes.iter().zip(originals).any(|(ours, theirs)| ours.1 < theirs)
    })
}

#[cfg(test)]
mod tests {
    use super::Symptom::*;
    use super::*;

    fn symptoms(before: &str, after: &str) -> Vec<Symptom> {
        let run = |text: &str| NativeRun::new(text.split(", ").map(Into::into).collect(), None);
        let shown = |&symptom: &Symptom| run(after).shows(symptom, &run(before));
        [Dies, Differs, Leaks, FreesEarlier].into_iter().filter(shown).collect()
    }

    #[test]
    fn each_fault_has_its_own_symptom() {
        let before = "input 0, call f, free #1, call g";
        assert_eq!(symptoms(before, "input 0, call f, call g, free #1"), []);
        assert_eq!(symptoms(before, "input 0, free #1, call f, call g"), [FreesEarlier]);
        assert_eq!(symptoms(before, "input 0, call f, call g, leak #1"), [Leaks]);
        assert_eq!(symptoms(before, "input 0, call f, free #1, call h"), [Differs]);
        assert_eq!(symptoms(before, "input 0, call f, died early"), [Dies, Differs]);
    }

    #[test]
    fn an_object_that_is_never_freed_has_outlived_every_call() {
        let before = "input 0, call f, unreachable";
        assert_eq!(symptoms(before, "input 0, free #1, call f, unreachable"), [FreesEarlier]);
        assert_eq!(symptoms(before, "input 0, call f, free #1, unreachable"), []);
    }

    #[test]
    fn an_input_that_kills_the_original_proves_nothing() {
        let before = "input 0, call f, died early, input 1, call f";
        assert_eq!(symptoms(before, "input 0, died sooner, input 1, call f"), []);
    }
}
