//! Which blocks a run executes.

use outlive_ir::{Block, FuncId};

/// The blocks of one run, in every function that it calls.
#[derive(Debug, Default)]
pub(crate) struct Blocks {
    /// Those that it ran to their end, each once.
    pub finished: Vec<(FuncId, Block)>,
    /// The one that each open call is in.
    pub open: Vec<(FuncId, Block)>,
    /// For each function and block, the latest run that finished it. That spares a run from
    /// clearing a table as large as the module.
    finished_by: Vec<Vec<u64>>,
    run: u64,
}

impl Blocks {
    pub fn start_run(&mut self) {
        self.run += 1;
        self.finished.clear();
        self.open.clear();
    }

    pub(super) fn call(&mut self, function: FuncId, entry: Block, block_slots: usize) {
        let index = function.as_u32() as usize;
        if self.finished_by.len() <= index {
            self.finished_by.resize(index + 1, Vec::new());
        }
        if self.finished_by[index].len() < block_slots {
            self.finished_by[index].resize(block_slots, 0);
        }
        self.open.push((function, entry));
    }

    #[inline]
    pub(super) fn jump(&mut self, target: Block) {
        if let Some((function, block)) = self.open.last_mut() {
            let left = (*function, std::mem::replace(block, target));
            self.finish(left);
        }
    }

    pub(super) fn leave(&mut self) {
        if let Some(left) = self.open.pop() {
            self.finish(left);
        }
    }

    #[inline]
    fn finish(&mut self, (function, block): (FuncId, Block)) {
        let latest = &mut self.finished_by[function.as_u32() as usize][block.as_u32() as usize];
        if std::mem::replace(latest, self.run) != self.run {
            self.finished.push((function, block));
        }
    }
}
