//! The reference-counting interpreter and the oracle of outlive.
//!
//! An [`Oracle`] runs a function before and after a pass on the same inputs, against the same
//! adversarial outside world, and says whether the second run refines the first. It shares no
//! reasoning with any optimizer: all it knows about aliasing and effects is what happens at run
//! time.

pub mod exact;
mod fields;
mod heap;
mod locks;
mod log;
mod machine;
mod oracle;
mod scalar;
mod setup;
mod state;
mod stop;
mod verdict;
mod world;

pub use oracle::{
    Effort, Explanation, Fault, Judgement, Moment, Note, Options, Oracle, Run, Side, Timeline,
};
pub use verdict::{UnknownVerdict, Verdict};
pub use world::Input;
