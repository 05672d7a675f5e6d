//! Local variables that can become SSA values.
