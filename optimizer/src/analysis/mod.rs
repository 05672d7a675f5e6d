//! Facts about a function that passes consult.
