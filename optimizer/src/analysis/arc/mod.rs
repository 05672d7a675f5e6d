//! What reference counting operations depend on.
