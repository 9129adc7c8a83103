//! Names a claim by its content: all of it and of the definitions that it reaches, but not where they are written.
//!
//! It reads the derived debug text, so that a field which is added to the rule language cannot be overlooked. An index
//! in that text is replaced by the order in which it is met, and what it names is read in turn.

use super::Claim;
use cranelift_entity::{EntityRef, PrimaryMap};
use rulec_dsl::{Library, Rule};
use rustc_hash::FxHashMap;
use std::fmt::Debug;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// The name of an index's type, and its number.
type Reference = (&'static str, usize);

/// A hash of a text without its places and indexes, and those indexes.
struct Digest {
    hash: u128,
    references: Vec<Reference>,
}

pub struct Fingerprints<'a> {
    library: &'a Library,
    definitions: FxHashMap<Reference, Digest>,
}

const INDEXES: [&str; 9] =
    ["Opcode", "InstructionId", "OperandClassId", "VariantId", "FunctionId", "PropertyId", "EnumId", "ClassId", "Atom"];

fn digest(text: &str) -> Digest {
    let (mut hasher, mut references, mut rest) = (Xxh3::new(), Vec::new(), text);
    while let Some(end) = rest.find([')', '}']) {
        let piece = &rest[..end];
        let index = piece.rsplit_once('(').and_then(|(before, number)| {
            let name = before.rsplit(|letter: char| !letter.is_alphanumeric()).next()?;
            Some((before, (*INDEXES.iter().find(|index| **index == name)?, number.parse().ok()?)))
        });
        let place = piece.rsplit_once("Span { source: ").filter(|(_, fields)| !fields.contains(['"', '{', '(']));
        references.extend(index.map(|(_, reference)| reference));
        hasher.update(index.map(|(before, _)| before).or(place.map(|(before, _)| before)).unwrap_or(piece).as_bytes());
        hasher.update(&rest.as_bytes()[end..=end]);
        rest = &rest[end + 1..];
    }
    hasher.update(rest.as_bytes());
    Digest { hash: hasher.digest128(), references }
}

fn digests<'a, K: EntityRef, V: Debug>(
    name: &'static str,
    table: &'a PrimaryMap<K, V>,
) -> impl Iterator<Item = (Reference, Digest)> + 'a {
    table.iter().map(move |(key, definition)| ((name, key.index()), digest(&format!("{definition:?}"))))
}

impl<'a> Fingerprints<'a> {
    pub fn new(library: &'a Library) -> Fingerprints<'a> {
        let [operation, instruction, operand, variant, function, property, members, class, atom] = INDEXES;
        let of_atom = |name: &String| Digest { hash: xxh3_128(name.as_bytes()), references: Vec::new() };
        let definitions = (library.atoms.iter().map(|(key, name)| ((atom, key.index()), of_atom(name))))
            .chain(digests(operation, &library.operations))
            .chain(digests(instruction, &library.instructions))
            .chain(digests(operand, &library.operand_classes))
            .chain(digests(variant, &library.variants))
            .chain(digests(function, &library.functions))
            .chain(digests(property, &library.properties))
            .chain(digests(members, &library.enums))
            .chain(digests(class, &library.machine.classes));
        Fingerprints { library, definitions: definitions.collect() }
    }

    pub fn of(&self, claim: Claim) -> u128 {
        let root = digest(&match claim {
            Claim::Rule(rule) => {
                let assumed: Vec<_> = self.library.assumed(rule.requires).collect();
                format!("{:?} {assumed:?}", Rule { name: String::new(), layer: 0, ..rule.clone() })
            }
            other => format!("{other:?}"),
        });
        let (mut hasher, mut order, mut pending) = (Xxh3::new(), FxHashMap::default(), vec![&root]);
        while let Some(Digest { hash, references }) = pending.pop() {
            hasher.update(&hash.to_le_bytes());
            for reference in references {
                let next = order.len() as u64;
                let position = order.entry(*reference).or_insert_with(|| {
                    pending.extend(self.definitions.get(reference));
                    next
                });
                hasher.update(&position.to_le_bytes());
            }
        }
        hasher.digest128()
    }
}
