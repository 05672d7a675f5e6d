//! The uses of a piece of memory, element by element.
