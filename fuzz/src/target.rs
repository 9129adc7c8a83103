//! Loads a target. Lines of `---` part the input: descriptions that each extend the one before, and last a rule file.

#![no_main]

use rulec_codegen::{Description, DescriptionError, Target, TargetError};
use rulec_dsl::Source;

fn load(descriptions: &[&str], rules: &str) -> Result<(), DescriptionError> {
    let source = |name: &str, text| Source { path: name.into(), namespace: name.into(), text };
    let sources = [source("prelude", include_str!("prelude.rules").into()), source("own", rules.to_owned().into())];
    match Target::new(Description::layered(descriptions)?, &sources, "", Default::default()) {
        Err(TargetError::Description(error)) => Err(error),
        _ => Ok(()),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (descriptions, rules) = text.rsplit_once("\n---\n").unwrap_or((text, ""));
    let mut descriptions: Vec<_> = descriptions.split("\n---\n").collect();
    if let Ok(Some((name, _))) = Description::base_of(descriptions[0])
        && let Some(base) = rulec_targets::all().iter().find(|builtin| builtin.name == name)
    {
        descriptions.insert(0, base.description);
    }
    if let Err(error) = load(&descriptions, rules) {
        error.locate(&descriptions);
    }
});
