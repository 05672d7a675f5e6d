//! The reference-counting interpreter and the oracle of outlive.
