//! Passes from IR to IR, and the manager that runs them.
