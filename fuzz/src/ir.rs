//! Reads and checks a module. One that is accepted must print as text that is accepted, and that prints alike.

#![no_main]

use rulec_ir::{Error, check, read};

fn reprint(text: &str) -> Result<String, Error> {
    let module = read(text)?;
    check(&module)?;
    Ok(module.to_string())
}

libfuzzer_sys::fuzz_target!(
    init: rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("a first pool"),
    |text: &str| match reprint(text) {
        Ok(printed) => assert_eq!(reprint(&printed).expect("what was printed is valid"), printed),
        Err(error) => assert!(text.get(error.span.range()).is_some(), "`{error}` has no place in the text"),
    }
);
