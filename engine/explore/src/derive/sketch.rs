//! Rules for instructions that are one step of a known algorithm, such as a lookup in its table.
//!
//! No search finds the other steps, since they need a magic number. A *sketch* states them, with a hole `$I` for an
//! instruction that nothing uses and a hole `$K` for a constant that its definition names. The prover tries each filling.

use super::family::{Entry, Topic};
use super::propose::Proposal;
use super::spelling::{Role, Words};
use super::{idiom, proof, unused_instructions};
use rulec_dsl::{Library, Machine, Source};

/// `library` was loaded from `sources`, and perhaps more.
pub fn proved(library: &Library, sources: &[Source], machine: &Machine, first_source: usize) -> Vec<Entry> {
    let (idle, listed) = (unused_instructions(library, first_source), idiom::listed(library));
    let sketches =
        listed.iter().filter(|(section, _)| *section == "sketches").filter_map(|(_, text)| text.split_once('.'));
    let mut proposals = Vec::new();
    for (root, rest) in sketches {
        let mut rules = Vec::new();
        for own in library.instructions.values().filter(|own| own.inputs.len() == 1 && idle.contains(&&*own.name)) {
            let definition = item_at(&sources[own.span.source as usize].text, own.span.start as usize);
            for constant in constants(definition) {
                let rest = rest.replace("$I", &own.name).replace("$K", constant);
                rules.push(Words(vec![(Role::Operation, root.to_owned()), (Role::Text, format!(".{rest}"))]));
            }
        }
        proposals.extend((!rules.is_empty()).then_some(Proposal { rules, cost: 0 }));
    }
    if proposals.is_empty() {
        return Vec::new();
    }
    let found = proof::first_proved(sources, machine, &Vec::from_iter(&proposals)).into_iter().flatten();
    found.map(|words| Entry { words: words.clone(), topic: Topic::Integers, operand: None }).collect()
}

/// The text from a place to the end of the lines that are indented below it.
fn item_at(text: &str, start: usize) -> &str {
    let rest = &text[start..];
    let end = rest.match_indices('\n').find(|(at, _)| !rest[at + 1..].starts_with([' ', '\t']));
    end.map_or(rest, |(at, _)| &rest[..at])
}

/// The hexadecimal numbers in some text, and its calls of functions without arguments.
fn constants(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty());
    words.filter_map(|word| {
        let call = text.find(&format!("{word}()")).map(|at| &text[at..at + word.len() + 2]);
        call.or(word.starts_with("0x").then_some(word))
    })
}
