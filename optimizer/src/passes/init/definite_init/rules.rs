//! The rules of definite initialization, and their diagnostics.

use crate::analysis::memory_uses::{Memory, MemoryUse, Presence, Role, State, UseKind};
use crate::passes::init::bugs::{MEMBER_STORE_UNCHECKED, SOMETIMES_IS_ENOUGH};
use outlive_ir::{Body, Types};
use std::ops::Range;

/// A use that breaks a rule, and the element concerned.
pub(super) struct Violation {
    rule: Rule,
    kind: UseKind,
    element: usize,
}

#[derive(Clone, Copy)]
enum Rule {
    /// The element must be initialized on every path.
    Initialized,
    /// The element must be initialized on no path.
    Once,
    /// The element must not be a `let`.
    Mutable,
}

/// Checks one use against the state before it.
pub(super) fn check(memory: &Memory, used: &MemoryUse, state: &State) -> Result<(), Violation> {
    let is_let = |element: usize| memory.elements[element].is_let;
    let require = |rule, mut elements: Range<usize>| {
        let breaks = |&element: &usize| match (rule, state.of(element)) {
            (Rule::Initialized, Presence::Sometimes) => !SOMETIMES_IS_ENOUGH.is_active(),
            (Rule::Initialized, presence) => presence == Presence::Never,
            (Rule::Once, Presence::Never) => false,
            (Rule::Once, _) => is_let(element) || memory.chained() == Some(element),
            (Rule::Mutable, _) => is_let(element),
        };
        elements
            .find(breaks)
            .map_or(Ok(()), |element| Err(Violation { rule, kind: used.kind, element }))
    };
    let elements = || used.elements.clone();
    match used.kind {
        UseKind::Load | UseKind::IndirectIn | UseKind::Escape => {
            require(Rule::Initialized, elements())
        }
        UseKind::InitOrAssign | UseKind::Initialization => require(Rule::Once, elements()),
        UseKind::PartialStore if MEMBER_STORE_UNCHECKED.is_active() => Ok(()),
        UseKind::Assign | UseKind::PartialStore | UseKind::InOutUse => {
            require(Rule::Initialized, elements())?;
            require(Rule::Mutable, elements())
        }
        UseKind::SuperInit | UseKind::SelfInit => {
            require(Rule::Once, memory.stored().end..used.elements.end)?;
            require(Rule::Initialized, memory.stored())
        }
    }
}

impl Violation {
    pub(super) fn message(&self, types: &Types, body: &Body, memory: &Memory) -> String {
        let mut name = format!("`{}`", memory.path_name(types, self.element));
        if let (Role::Variable, line @ 1..) = (memory.role, body[memory.inst].line) {
            name += &format!(" (declared on line {line})");
        }
        let call = if memory.role == Role::DerivedSelf { "`super.init`" } else { "`self.init`" };
        let is_call =
            memory.chained() == Some(self.element) || memory.role == Role::DelegatingValue;
        match (self.rule, self.kind) {
            (Rule::Once, _) if is_call => format!("{call} is called more than once"),
            (Rule::Mutable, UseKind::InOutUse) => format!("{name} is a `let` and is passed inout"),
            (Rule::Once | Rule::Mutable, _) => format!("{name} is a `let` and is written twice"),
            _ if is_call => format!("{call} is not called on every path before `self` is used"),
            _ if memory.holder() == Some(self.element) => {
                "`self` is used while its variable is empty".into()
            }
            (_, UseKind::SuperInit) => format!("{name} is not initialized at the call of {call}"),
            (_, UseKind::PartialStore) => {
                format!("a member of {name} is written before all of it is initialized")
            }
            (_, UseKind::InOutUse) => format!("{name} is passed inout before being initialized"),
            _ => format!("{name} is used before being initialized"),
        }
    }
}
