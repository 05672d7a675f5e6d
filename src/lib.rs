//! A differential tester for optimizers of reference-counted code.
