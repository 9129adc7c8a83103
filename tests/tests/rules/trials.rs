//! Runs both sides of every built-in rule on edge and random inputs. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for
//! more seeds, or other ones.

use crate::{load, plain_machine, source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rulec_codegen::Description;
use rulec_dsl::trial::{Failure, Trial};
use rulec_dsl::{Library, Source};
use std::collections::BTreeSet;

const SAMPLES: u32 = 200;

fn target(name: &str, others: impl IntoIterator<Item = Source>) -> Library {
    let builtin = rulec_targets::all().into_iter().find(|builtin| builtin.name == name).expect("a built-in target");
    let own = builtin.rules.iter().map(|(path, text)| source(name, path, text));
    load(Description::parse(builtin.description).expect("a valid description").machine(), own.chain(others))
}

fn configuration() -> ProptestConfig {
    let mut config = ProptestConfig { failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = 1;
    }
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

proptest! {
    #![proptest_config(configuration())]

    #[test]
    fn every_rule_passes_its_trial(seed: u64) {
        let (mut failures, mut untested) = (Vec::new(), BTreeSet::new());
        for builtin in rulec_targets::all() {
            let library = target(builtin.name, []);
            let mut trial = Trial::new(&library, seed, SAMPLES);
            for (id, rule) in library.rules.iter() {
                match trial.rule(id) {
                    Ok(_) => {}
                    Err(Failure::Untested) => _ = untested.insert(rule.name.clone()),
                    Err(failure) => failures.push(format!("`{}` {failure}", rule.name)),
                }
            }
            for (id, variant) in library.variants.iter() {
                failures.extend(trial.inverse(id).err().map(|failure| format!("`{}` {failure}", variant.template.name)));
            }
        }
        // Some target-independent rules apply only where a word has another width.
        for word in [64, 16] {
            let library = load(plain_machine(word), []);
            for (id, rule) in library.rules.iter().filter(|(_, rule)| untested.contains(&rule.name)).collect::<Vec<_>>() {
                match Trial::new(&library, seed, SAMPLES).rule(id) {
                    Ok(_) => _ = untested.remove(&rule.name),
                    Err(Failure::Untested) => {}
                    Err(failure) => failures.push(format!("`{}` with words of {word} bits {failure}", rule.name)),
                }
            }
        }
        failures.extend(untested.iter().map(|name| format!("`{name}` {}", Failure::Untested)));
        prop_assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    }
}

#[test]
fn wrong_rules_are_refuted() {
    let text = include_str!("wrong.rules");
    let library = target("arm32", [source("wrong", "wrong.rules", text)]);
    let mut count = 0;
    for (id, rule) in library.rules.iter().filter(|(_, rule)| rule.name.starts_with("wrong::")) {
        let line = text[rule.span.start as usize..].lines().next().unwrap_or_default();
        let (_, expected) = line.split_once("// ").expect("each wrong rule says what its message must contain");
        let message = Trial::new(&library, 1, 2000).rule(id).expect_err(&rule.name).to_string();
        assert!(message.contains(expected), "`{}` {message}", rule.name);
        count += 1;
    }
    assert_eq!(count, text.lines().filter(|line| line.contains(" // ")).count());
}

#[test]
fn a_wrong_inverse_is_refuted() {
    let text = r#"repr Wrong(#code: Code, flags: Flags) -> i1 "{code}" means code_holds(code, flags)
        inverse code = match code { hi => cc, _ => opposite_code(code) }"#;
    let library = target("arm32", [source("wrong", "wrong.rules", text)]);
    let (variant, _) =
        library.variants.iter().find(|(_, variant)| variant.template.name == "Wrong").expect("the variant");
    let message =
        Trial::new(&library, 1, 2000).inverse(variant).expect_err("`hi` is not the opposite of `cc`").to_string();
    assert!(message.starts_with("is wrong with hi, "), "{message}");
}
