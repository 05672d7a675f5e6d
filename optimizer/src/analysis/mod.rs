//! Facts about a function that passes act on. An edit to the body makes them stale.

pub(crate) mod access_path;
pub(crate) mod arc;
pub(crate) mod barriers;
pub(crate) mod facts;
pub(crate) mod interior_uses;
pub(crate) mod lexical;
pub(crate) mod liveness;
pub(crate) mod memory;
pub(crate) mod memory_uses;
pub(crate) mod variables;
