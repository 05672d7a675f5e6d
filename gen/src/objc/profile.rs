//! The features and weights that one program draws for itself.

use crate::Choices;

/// A kind of statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    /// A use that is opaque to the optimizer, which must assume that it releases.
    Use,
    /// A use by a callee that touches nothing but its argument.
    Touch,
    /// A use by a callee that only reads.
    Peek,
    /// `clang.arc.use`.
    Marker,
    Emit,
    Compute,
    Clobber,
    Retain,
    Release,
    /// A retain and its release around other statements.
    Bracket,
    New,
    Consume,
    /// A +0 call result, in one of the ways in which a caller may receive it.
    Get,
    CallHelper,
    /// What inlining leaves of a returned object: `autoreleaseRV`, then `retainRV` or a claim.
    InlinedReturn,
    Autorelease,
    RetainAutorelease,
    /// Loads a strong slot and retains the content.
    Load,
    /// Moves a count out of a strong slot.
    Take,
    /// Retain, load, store and release, in some order.
    Setter,
    StoreStrong,
    PushPool,
    PopPool,
    StoreWeak,
    LoadWeakRetained,
    LoadWeak,
    Select,
    If,
    /// An object that exists on one path only, and is then let go.
    Optional,
    Switch,
    Loop,
    /// A block that [`Action::Leave`] may jump out of.
    Labelled,
    /// A conditional `break`, `continue` or `return`.
    Leave,
}

const ACTIONS: [(Action, u32); 33] = [
    (Action::Use, 8),
    (Action::Touch, 4),
    (Action::Peek, 4),
    (Action::Marker, 2),
    (Action::Emit, 3),
    (Action::Compute, 1),
    (Action::Clobber, 5),
    (Action::Retain, 6),
    (Action::Release, 8),
    (Action::Bracket, 6),
    (Action::New, 4),
    (Action::Consume, 3),
    (Action::Get, 3),
    (Action::CallHelper, 2),
    (Action::InlinedReturn, 2),
    (Action::Autorelease, 3),
    (Action::RetainAutorelease, 2),
    (Action::Load, 6),
    (Action::Take, 3),
    (Action::Setter, 4),
    (Action::StoreStrong, 2),
    (Action::PushPool, 3),
    (Action::PopPool, 3),
    (Action::StoreWeak, 3),
    (Action::LoadWeakRetained, 3),
    (Action::LoadWeak, 2),
    (Action::Select, 2),
    (Action::If, 5),
    (Action::Optional, 3),
    (Action::Switch, 1),
    (Action::Loop, 4),
    (Action::Labelled, 1),
    (Action::Leave, 2),
];

/// The actions that bear on one part of an ARC optimizer. Half of the programs dwell on one part.
const THEMES: [&[Action]; 6] = {
    use Action::*;
    [
        // Pairs around what may free their object.
        &[Bracket, Use, Peek, Clobber, Emit, Loop, If],
        // Counts that rise and fall across control flow.
        &[Retain, Release, Load, Use, Clobber, Consume, Loop, If, Leave],
        &[Setter, Take, Load, StoreStrong, Retain, Release, Use, Emit, Clobber],
        &[StoreWeak, LoadWeak, LoadWeakRetained, New, Release, Use, Take],
        &[PushPool, PopPool, Autorelease, RetainAutorelease, New, Get, StoreWeak, LoadWeakRetained],
        &[Optional, Select, Loop, Release, Autorelease, InlinedReturn, Use],
    ]
};

/// One program's mix. Faults hide behind combinations of a few features, and an opaque call stops
/// most optimizations, so a program that has everything finds next to nothing.
pub(super) struct Profile {
    pub actions: [(Action, u32); ACTIONS.len()],
    /// How many releases in 100 are imprecise.
    pub imprecise: u32,
    /// How many operands in 100 name the result of a retain rather than its operand.
    pub forwarded: u32,
    /// How many joins in 100 merge objects.
    pub phis: u32,
    /// How many merged or stored objects in 100 are null.
    pub nulls: u32,
    /// How many choices of an object in 100 fall on the previous one again.
    pub focus: u32,
    /// How many globals of each kind are in play: 1 or 2.
    pub globals: usize,
    pub strong_local: bool,
    pub weak_local: bool,
    /// Whether counts go uncorrected on a path where their object is known to be null.
    pub skips_null: bool,
    /// Whether return-value operations may be attached to their calls.
    pub bundles: bool,
}

impl Profile {
    pub(super) fn draw(choices: &mut Choices) -> Profile {
        let theme = choices.flip().then(|| choices.pick(&THEMES));
        let keep_percent = choices.pick(if theme.is_some() { &[8, 20] } else { &[25, 35, 50, 75] });
        let mut profile = Profile {
            actions: choices.swarm(&ACTIONS, keep_percent),
            imprecise: choices.pick(&[0, 50, 50, 80, 100, 100]),
            forwarded: choices.pick(&[0, 0, 30, 100]),
            phis: choices.pick(&[0, 30, 70]),
            nulls: choices.pick(&[5, 25, 50]),
            focus: choices.pick(&[0, 40, 75]),
            globals: choices.between(1, 2),
            strong_local: choices.chance(12),
            weak_local: choices.chance(30),
            skips_null: choices.flip(),
            bundles: choices.chance(40),
        };
        for (action, weight) in &mut profile.actions {
            if theme.is_some_and(|theme| theme.contains(action)) && choices.chance(90) {
                *weight = choices.pick(&[8, 16, 32]);
            }
        }
        profile.weak_local &= profile.allows(Action::StoreWeak);
        // The first action is always possible, which guarantees progress.
        profile.actions[0].1 = profile.actions[0].1.max(1);
        profile
    }

    pub(super) fn allows(&self, action: Action) -> bool {
        self.actions.iter().any(|&(other, weight)| other == action && weight > 0)
    }
}
