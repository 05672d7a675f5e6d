//! The users of each value.

use crate::{Body, Inst, Value};

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    /// The user.
    pub inst: Inst,
    /// The operand's position in the user.
    pub index: u32,
}

/// Every value's uses, in print order.
#[derive(Clone, Debug)]
pub struct Uses {
    starts: Vec<u32>,
    uses: Vec<Use>,
}

impl Uses {
    /// Collects the uses in all blocks, reachable or not.
    pub fn new(body: &Body) -> Uses {
        let mut starts = vec![0u32; body.value_slots() + 1];
        // One walk over the instructions, since flat loops cost far less than a second one.
        let mut operands = Vec::with_capacity(2 * body.inst_slots());
        body.all_insts().for_each(|inst| {
            for (index, arg) in (0..).zip(&body[inst].args) {
                starts[arg.as_u32() as usize] += 1;
                operands.push((*arg, Use { inst, index }));
            }
        });
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut uses = vec![Use { inst: Inst::from_u32(0), index: 0 }; operands.len()];
        for (value, operand) in operands.into_iter().rev() {
            let start = &mut starts[value.as_u32() as usize];
            *start -= 1;
            uses[*start as usize] = operand;
        }
        Uses { starts, uses }
    }

    /// The uses of `value`; none for one created after this table.
    #[inline]
    pub fn of(&self, value: Value) -> &[Use] {
        let index = value.as_u32() as usize;
        match self.starts.get(index..index + 2) {
            Some(&[start, end]) => &self.uses[start as usize..end as usize],
            _ => &[],
        }
    }
}
