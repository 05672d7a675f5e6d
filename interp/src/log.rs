//! A step-by-step record of a run, kept only for explanations and audits.

use crate::scalar::{ObjectId, Scalar, Span};
use outlive_ir::{FuncId, Inst, Value};

/// Where something happened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Site {
    /// While the caller prepared the input.
    #[default]
    Input,
    Inst(FuncId, Inst),
    /// While the caller released what it holds, after the return.
    Teardown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// An instruction starts, this many calls below the entry function.
    Execute {
        depth: u32,
    },
    /// One scalar of a value of the entry function is defined.
    Define {
        value: Value,
        index: u32,
        scalar: Scalar,
    },
    Allocate(ObjectId),
    /// With the new count.
    Retain(ObjectId, u32),
    /// With the new count.
    Release(ObjectId, u32),
    /// With all of the object.
    Free(Span),
    Read(Span),
    Write(Span),
    /// The trace's event with this index starts.
    Event(u32),
}

#[derive(Debug, Default)]
pub(crate) struct Log {
    pub enabled: bool,
    /// Always right at events and at the end of a run; at every step only when `enabled`.
    pub site: Site,
    pub entries: Vec<(Site, Action)>,
}

impl Log {
    #[inline(always)]
    pub fn record(&mut self, action: Action) {
        if self.enabled {
            // Put together here, so that a run without a log does not even store the action.
            self.append((self.site, action));
        }
    }

    #[cold]
    fn append(&mut self, entry: (Site, Action)) {
        self.entries.push(entry);
    }
}
