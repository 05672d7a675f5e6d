//! Statements that an analysis makes about a function, as data that an execution can contradict.

use crate::{Inst, Value};
use std::ops::Range;

/// A statement about every execution of one function.
///
/// An instruction's behaviour includes that of its callees and of the deinits that it runs. A
/// claim about an instruction and a value counts where the value's definition dominates the
/// instruction, and one about two values where one definition dominates the other; each value
/// stands for its latest definition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Claim {
    /// The instruction does not read the memory at the address.
    NoRead(Inst, Value),
    /// The instruction neither writes, takes nor destroys the memory at the address.
    NoWrite(Inst, Value),
    /// [`Claim::NoWrite`], except that the instruction may free the object that holds the memory.
    NoOverwrite(Inst, Value),
    /// The memory at the two addresses does not overlap.
    NoAlias(Value, Value),
    /// Of the memory that the value (an address, box or reference) names, the instruction reads
    /// and writes only these scalars, counted from its start. An empty range says "none of it".
    TouchesOnly(Inst, Value, Range<u32>),
    /// The instruction does not release an object that the value references.
    NoDecrement(Inst, Value),
    /// The instruction neither retains nor releases an object that the value references.
    NoCountChange(Inst, Value),
    /// The instruction is not given, as an operand that must be alive, an object that the value
    /// references.
    NoUse(Inst, Value),
    /// The two values reference the same object, or are both null.
    SameObject(Value, Value),
    /// The two values never reference the same object.
    DistinctObjects(Value, Value),
}
