//! Tests of the built-in rules: that together they legalise every operation, and that the prover can be believed.

mod cross_check;
mod legalization;
mod mutation;
mod refutation;

use rulec_codegen::Description;
use rulec_dsl::{Class, Library, Machine, Source, Type};

fn source(namespace: &str, path: &str, text: &'static str) -> Source {
    Source { path: path.to_owned(), namespace: namespace.to_owned(), text: text.into() }
}

/// The target-independent rules, followed by others.
fn load(machine: Machine, others: impl IntoIterator<Item = Source>) -> Library {
    let sources: Vec<_> = rulec_rules::files().map(|(path, text)| source("core", path, text)).chain(others).collect();
    rulec_dsl::load(&sources, machine).unwrap_or_else(|errors| {
        let lines = errors.iter().map(|error| {
            let Source { path, text, .. } = &sources[error.span.source as usize];
            format!("{path}:{}: {error}\n", text[..error.span.start as usize].matches('\n').count() + 1)
        });
        panic!("the rules have errors:\n{}", lines.collect::<String>())
    })
}

/// The rules of a built-in target, followed by others.
fn target(name: &str, others: impl IntoIterator<Item = Source>) -> Library {
    let builtin = rulec_targets::all().into_iter().find(|builtin| builtin.name == name).expect("a built-in target");
    let own = builtin.rules.iter().map(|(path, text)| source(name, path, text));
    load(Description::parse(builtin.description).expect("a valid description").machine(), own.chain(others))
}

/// A machine with one legal integer, and single and double floats.
fn plain_machine(word: u32) -> Machine {
    let mut machine = Machine::abstract_machine(word);
    for (name, bank, ty) in
        [("Word", 0, Type::int(word)), ("Single", 1, Type::float(32)), ("Double", 1, Type::float(64))]
    {
        let (name, bank, types) = (name.to_owned(), Some(bank), vec![ty]);
        machine.classes.push(Class { name, bits: ty.bits, bank, types, names: Vec::new(), views: Vec::new() });
    }
    machine
}
