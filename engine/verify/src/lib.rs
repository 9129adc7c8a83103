//! Proves rules and IR pairs, and tests the meanings that the proofs rest on.
