//! The register allocator on made-up machines and functions. Its checker must accept every result.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assert_eq!(rulec_machine::trial::run(bytes), Ok(())));
