//! Reads a SPIR-V binary. One that is accepted must be written back unchanged, and be accepted after `sroa`.

#![no_main]

use rulec_spirv::{Module, sroa};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match Module::read(bytes) {
    Ok(module) => {
        assert!(module.to_bytes() == bytes);
        for limit in [0, 2] {
            let outcome = sroa::run(&module, sroa::Options { limit, remarks: true });
            Module::read(&outcome.binary).expect("what was written is valid");
        }
    }
    Err(error) => assert!(error.offset <= bytes.len(), "`{error}` has no place in the file"),
});
