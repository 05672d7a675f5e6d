//! How a known fault is recognized: the `// signature:` lines of its case.

use super::features::Features;
use super::signature::{Edit, Group, Signature};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

const NEEDS: &str = "; needs: ";
const NO_NEEDS: &str = "nothing";
const RATE: &str = "; rate: ";

/// One way in which a fault shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Pattern {
    /// A [`Signature`], in words.
    signature: String,
    /// What a reduced program must have. One that fails without these shows another fault.
    pub needs: Features,
    /// How often the signature's pass failed like this, by any cause, when it was recorded.
    pub rate: Option<Rate>,
}

impl Pattern {
    pub fn new(signature: &Signature, needs: Features) -> Pattern {
        Pattern { signature: plain(&signature.to_string()), needs, rate: None }
    }

    pub fn signature(&self) -> &str {
        &self.signature
    }

    /// Whether both recognize the same programs.
    pub fn is_same_fault(&self, other: &Pattern) -> bool {
        self.signature == other.signature && self.needs == other.needs
    }

    pub fn covers(&self, shown: &Shown) -> bool {
        shown.signatures.contains(&self.signature) && self.needs.is_subset(&shown.features)
    }

    /// Few patterns that cover all of `shown`. What only one of two programs needs is taken for
    /// chance if they are otherwise alike.
    pub fn generalize(mut shown: Vec<Pattern>) -> Vec<Pattern> {
        shown.sort_by_key(|pattern| pattern.needs.len());
        let mut general: Vec<Pattern> = Vec::new();
        for next in shown {
            let lacking = |it: &Pattern| {
                (it.signature == next.signature).then(|| it.needs.difference(&next.needs).count())
            };
            let is_close = |it: &&mut Pattern| it.needs.len() > 1 && lacking(it) == Some(1);
            if general.iter().any(|it| lacking(it) == Some(0)) {
                continue;
            }
            match general.iter_mut().find(is_close) {
                Some(close) => close.needs.retain(|feature| next.needs.contains(feature)),
                None => general.push(next),
            }
        }
        general
    }
}

/// What a reduced program shows of its fault, to be held against patterns.
pub(crate) struct Shown {
    /// Its own signature, and those under which the same fault shows in other programs.
    pub signatures: Vec<String>,
    features: Features,
}

impl Shown {
    /// A signature names one `edit`, but the faulty one may be any of those that were made. A fault
    /// that takes several passes may be that of any one, or of the first whatever follows it.
    pub fn new(signature: &Signature, edit: Edit, features: Features) -> Shown {
        let mut edits = Vec::from_iter(edit.parts());
        if !edits.contains(&signature.edit) {
            edits = vec![signature.edit.clone()];
        }
        let mut pipelines = vec![signature.group.passes.clone()];
        if let all @ [first, _, ..] = &signature.group.passes[..] {
            pipelines.push(vec![first.clone(), "*".to_owned()]);
            pipelines.extend(all.iter().map(|pass| vec![pass.clone()]));
        }
        let groups =
            pipelines.into_iter().map(|passes| Group { passes, ..signature.group.clone() });
        let with_edits = |group: Group| {
            edits.iter().map(move |edit| Signature { group: group.clone(), edit: edit.clone() })
        };
        Shown {
            signatures: groups.flat_map(with_edits).map(|it| plain(&it.to_string())).collect(),
            features,
        }
    }
}

/// On one line, and whatever an editor does to its spaces.
fn plain(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    Vec::from_iter(words.filter(|word| !word.is_empty())).join(" ")
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let needs = Vec::from_iter(self.needs.iter().map(String::as_str)).join(" ");
        write!(f, "{}{NEEDS}{}", self.signature, if needs.is_empty() { NO_NEEDS } else { &needs })?;
        self.rate.iter().try_for_each(|rate| write!(f, "{RATE}{rate}"))
    }
}

impl FromStr for Pattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Pattern, Self::Err> {
        let text = plain(text);
        let (signature, rest) = text.rsplit_once(NEEDS).ok_or("it lacks `; needs: FEATURES`")?;
        let (needs, rate) =
            rest.split_once(RATE).map_or((rest, None), |(needs, rate)| (needs, Some(rate)));
        Ok(Pattern {
            signature: signature.to_owned(),
            needs: needs.split(' ').filter(|&word| word != NO_NEEDS).map(str::to_owned).collect(),
            rate: rate.map(str::parse).transpose()?,
        })
    }
}

/// How many of the programs that a pass got straight from the generator made it fail in one way.
/// What other passes made first is not counted, since that depends on the campaign's pipelines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rate {
    pub hits: u64,
    pub programs: u64,
    /// The programs' mean number of instructions.
    pub size: usize,
}

impl Rate {
    /// Whether this is over twice as high as `recorded`, beyond what chance explains.
    pub fn is_sharply_above(self, recorded: Rate) -> bool {
        // About three standard deviations of a count of rare events.
        let margin = |hits: u64| 3.0 * (hits as f64).sqrt();
        let at_least = (self.hits as f64 - margin(self.hits)) / self.programs as f64;
        let at_most =
            (recorded.hits as f64 + margin(recorded.hits) + 5.0) / recorded.programs as f64;
        // A fault needs a few things to meet, which gets likelier faster than a program grows.
        let growth = (self.size as f64 / recorded.size as f64).max(1.0).powi(2);
        at_least > 2.0 * growth * at_most
    }

    pub fn percent(self) -> f64 {
        100.0 * self.hits as f64 / self.programs.max(1) as f64
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} at size {}", self.hits, self.programs, self.size)
    }
}

impl FromStr for Rate {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Rate, Self::Err> {
        let parse = || {
            let (hits, rest) = text.split_once(" of ")?;
            let (programs, size) = rest.split_once(" at size ")?;
            Some(Rate {
                hits: hits.parse().ok()?,
                programs: programs.parse().ok()?,
                size: size.parse().ok()?,
            })
        };
        parse().ok_or("expected a rate such as `12 of 5000 at size 120`")
    }
}

/// A fault that has been triaged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct KnownFault {
    /// The path of its case.
    pub name: String,
    pub patterns: Vec<Pattern>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(needs: &str) -> Pattern {
        format!("llvm a: leak (removes retain); needs: {needs}").parse().unwrap()
    }

    #[test]
    fn a_pattern_reads_back_whatever_its_signature_holds() {
        let text =
            "command a: crash (x; needs: y; rate: z); needs: loop weak; rate: 3 of 90 at size 30";
        assert_eq!(text.replace(' ', " \t").parse::<Pattern>().unwrap().to_string(), text);
        assert!(pattern("nothing").needs.is_empty());
        assert!("a; needs: b; rate: often".parse::<Pattern>().is_err());
    }

    #[test]
    fn only_a_program_with_all_that_a_fault_needs_has_it() {
        let fault = pattern("loop retain");
        assert!(fault.covers(&shown("a", &["removes retain"], "loop retain weak")));
        assert!(!fault.covers(&shown("a", &["removes retain"], "retain weak")));
        assert!(!fault.covers(&shown("b", &["removes retain"], "loop retain")));
        assert!(!fault.covers(&shown("a", &["removes release"], "loop retain")));
    }

    #[test]
    fn a_fault_is_recognized_beside_other_edits_and_passes() {
        assert!(pattern("loop").covers(&shown("a", &["removes load", "removes retain"], "loop")));
        assert!(pattern("loop").covers(&shown("b,a", &["removes retain"], "loop")));
        let first: Pattern = "llvm a,*: leak (removes retain); needs: loop".parse().unwrap();
        let covers = |passes| first.covers(&shown(passes, &["removes retain"], "loop"));
        assert_eq!(["a,b", "b,a", "a"].map(covers), [true, false, false]);
    }

    fn shown(passes: &str, edits: &[&str], features: &str) -> Shown {
        let (target, passes) = ("llvm".to_owned(), passes.split(',').map(str::to_owned).collect());
        let group =
            Group { verdict: outlive_interp::Verdict::Leak, target, passes, cause: String::new() };
        let bits = (0..18).map(|bit| 1 << bit);
        let edit =
            Edit(bits.filter(|&bit| Edit(bit).parts().all(|it| edits.contains(&&*it))).sum());
        Shown::new(&Signature { group, edit: edits[0].to_owned() }, edit, pattern(features).needs)
    }

    #[test]
    fn programs_that_are_nearly_alike_share_a_pattern() {
        let shown =
            ["loop retain pool", "loop retain phi", "weak", "weak pool", "box"].map(pattern);
        assert_eq!(
            Pattern::generalize(shown.to_vec()),
            ["weak", "box", "loop retain"].map(pattern)
        );
    }

    #[test]
    fn a_rise_must_be_more_than_chance_or_size_explains() {
        let rate = |hits, programs, size| Rate { hits, programs, size };
        let recorded = rate(100, 10_000, 120);
        assert!(rate(183, 200, 120).is_sharply_above(recorded));
        assert!(rate(400, 10_000, 120).is_sharply_above(recorded));
        for usual in
            [rate(3, 10, 120), rate(200, 10_000, 120), rate(900, 10_000, 400), rate(0, 0, 120)]
        {
            assert!(!usual.is_sharply_above(recorded), "{usual}");
        }
    }
}
