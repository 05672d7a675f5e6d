//! Which blocks of both versions ran on the inputs that were judged.

use super::Side;
use crate::machine::Blocks;
use crate::stop::Stop;
use outlive_ir::{Block, FuncId};
use rustc_hash::FxHashSet;

#[derive(Debug, Default)]
pub(super) struct Coverage {
    /// On the current input, which may yet prove nothing.
    pending: Vec<(Side, FuncId, Block)>,
    judged: FxHashSet<(Side, FuncId, Block)>,
}

impl Coverage {
    pub fn clear(&mut self) {
        self.judged.clear();
    }

    pub fn start_input(&mut self) {
        self.pending.clear();
    }

    /// Notes a run on an input on which the original ended with `stop`. A block that it stopped in
    /// counts only in a dead end, where no other input could get further.
    pub fn note(&mut self, side: Side, blocks: &Blocks, stop: Option<Stop>) {
        let open = blocks.open.iter().filter(|_| stop == Some(Stop::Unreachable));
        let ran = blocks.finished.iter().chain(open);
        self.pending.extend(ran.map(|&(function, block)| (side, function, block)));
    }

    pub fn accept_input(&mut self) {
        self.judged.extend(self.pending.drain(..));
    }

    pub fn has(&self, side: Side, function: FuncId, block: Block) -> bool {
        self.judged.contains(&(side, function, block))
    }
}
