//! The program generator of outlive.
