//! A variable's memory, divided just as finely as its projections require.

use outlive_ir::{Type, Types};
use smallvec::{SmallVec, smallvec};
use std::ops::Range;

/// A variable, or a nested member of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Cell(u32);

impl Cell {
    pub(crate) const WHOLE: Cell = Cell(0);
}

struct CellData {
    ty: Type,
    parent: Option<Cell>,
    members: Range<u32>,
    leaves: Range<usize>,
}

/// A tree of cells. Its *leaves* are the cells that nothing projects into.
pub(crate) struct Cells {
    cells: SmallVec<[CellData; 1]>,
    leaf_types: SmallVec<[Type; 4]>,
}

impl Cells {
    pub(super) fn new(ty: Type) -> Cells {
        let whole = CellData { ty, parent: None, members: 0..0, leaves: 0..0 };
        Cells { cells: smallvec![whole], leaf_types: SmallVec::new() }
    }

    /// The cell of a member, which divides `cell` if that was a leaf.
    pub(super) fn member(&mut self, types: &Types, cell: Cell, index: u32) -> Cell {
        if self.is_leaf(cell) {
            let (start, parent) = (self.cells.len() as u32, Some(cell));
            let members = types.members(self.ty(cell)).iter();
            self.cells.extend(members.map(|m| CellData {
                ty: m.ty,
                parent,
                members: 0..0,
                leaves: 0..0,
            }));
            self.cells[cell.0 as usize].members = start..self.cells.len() as u32;
        }
        Cell(self.data(cell).members.start + index)
    }

    /// Numbers the leaves in memory order, once the tree is complete.
    pub(super) fn number_leaves(&mut self) {
        self.number(Cell::WHOLE);
    }

    fn number(&mut self, cell: Cell) {
        let start = self.leaf_types.len();
        if self.is_leaf(cell) {
            self.leaf_types.push(self.ty(cell));
        }
        self.members(cell).for_each(|member| self.number(member));
        self.cells[cell.0 as usize].leaves = start..self.leaf_types.len();
    }

    fn data(&self, cell: Cell) -> &CellData {
        &self.cells[cell.0 as usize]
    }

    pub(crate) fn ty(&self, cell: Cell) -> Type {
        self.data(cell).ty
    }

    pub(crate) fn parent(&self, cell: Cell) -> Option<Cell> {
        self.data(cell).parent
    }

    pub(crate) fn is_leaf(&self, cell: Cell) -> bool {
        self.data(cell).members.is_empty()
    }

    pub(crate) fn members(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        self.data(cell).members.clone().map(Cell)
    }

    /// The numbers of the leaves in `cell`.
    pub(crate) fn leaves(&self, cell: Cell) -> Range<usize> {
        self.data(cell).leaves.clone()
    }

    /// The type of each leaf.
    pub(crate) fn leaf_types(&self) -> &[Type] {
        &self.leaf_types
    }

    pub(crate) fn overlap(&self, a: Cell, b: Cell) -> bool {
        let (a, b) = (self.leaves(a), self.leaves(b));
        a.start < b.end && b.start < a.end
    }

    /// The member indices that lead from `outer` to `inner`, if it lies within.
    pub(crate) fn path(&self, outer: Cell, mut inner: Cell) -> Option<SmallVec<[u32; 4]>> {
        let mut path = SmallVec::new();
        while inner != outer {
            let parent = self.parent(inner)?;
            path.insert(0, inner.0 - self.data(parent).members.start);
            inner = parent;
        }
        Some(path)
    }
}
