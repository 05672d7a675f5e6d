//! What is known about each tracked scalar at one point.
//!
//! Every block keeps such a state, and neighbours differ in few scalars. So a state is a tree that
//! shares its unchanged parts: a copy costs nothing, and a merge costs only the differences.

use std::rc::Rc;

/// The facts about 64 scalars.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Word {
    pub(super) initialized: u64,
    pub(super) owns: u64,
    pub(super) in_enum: u64,
}

const FANOUT: usize = 8;

/// A list of words, of which there is nearly always one. The last digit of an index, in base
/// `FANOUT`, picks the branch.
#[derive(Clone)]
pub(super) enum State {
    Leaf(Word),
    Branches(Rc<[State; FANOUT]>),
}

impl State {
    /// At least this many empty words.
    pub(super) fn new(words: usize) -> State {
        if words <= 1 {
            return State::Leaf(Word::default());
        }
        let branch = State::new(words.div_ceil(FANOUT));
        State::Branches(Rc::new(std::array::from_fn(|_| branch.clone())))
    }

    #[inline]
    pub(super) fn word(&self, mut index: usize) -> &Word {
        let mut state = self;
        loop {
            match state {
                State::Leaf(word) => return word,
                State::Branches(all) => (state, index) = (&all[index % FANOUT], index / FANOUT),
            }
        }
    }

    #[inline]
    pub(super) fn word_mut(&mut self, mut index: usize) -> &mut Word {
        let mut state = self;
        loop {
            match state {
                State::Leaf(word) => return word,
                State::Branches(all) => {
                    (state, index) = (&mut Rc::make_mut(all)[index % FANOUT], index / FANOUT);
                }
            }
        }
    }

    /// The state in which no enum owns anything, unless that is this one.
    pub(super) fn with_empty_enums(&self) -> Option<State> {
        match self {
            State::Leaf(word) => (word.owns & word.in_enum != 0)
                .then_some(State::Leaf(Word { owns: word.owns & !word.in_enum, ..*word })),
            State::Branches(all) => with_changes(all, |index| all[index].with_empty_enums()),
        }
    }

    /// The state in which this path and `other` meet, unless that is this one. Sets `conflict` if
    /// a scalar then owns something but may be uninitialized.
    pub(super) fn joined(&self, other: &State, conflict: &mut bool) -> Option<State> {
        match (self, other) {
            (State::Leaf(word), State::Leaf(other)) => {
                let joined = Word {
                    initialized: word.initialized & other.initialized,
                    owns: word.owns | other.owns,
                    in_enum: word.in_enum | other.in_enum,
                };
                *conflict |= joined.owns & !joined.initialized != 0;
                (joined != *word).then_some(State::Leaf(joined))
            }
            (State::Branches(all), State::Branches(others)) if !Rc::ptr_eq(all, others) => {
                with_changes(all, |index| all[index].joined(&others[index], conflict))
            }
            _ => None,
        }
    }
}

/// `branches` with those that `change` gives in their place, if it gives any.
fn with_changes(
    branches: &[State; FANOUT],
    change: impl FnMut(usize) -> Option<State>,
) -> Option<State> {
    let mut changes: [Option<State>; FANOUT] = std::array::from_fn(change);
    changes.iter().any(Option::is_some).then(|| {
        let branch =
            |index: usize| changes[index].take().unwrap_or_else(|| branches[index].clone());
        State::Branches(Rc::new(std::array::from_fn(branch)))
    })
}
