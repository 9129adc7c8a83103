//! Names a claim by its content: all of it and of the definitions that it reaches, but not where they are written.
//!
//! It reads the derived debug text, so that a field which is added to the rule language cannot be overlooked. An index
//! in that text is replaced by the order in which it is met, and what it names is read in turn. Costs, features and
//! assembly text take no part in a proof, so they are blanked first.

use super::Claim;
use cranelift_entity::EntityRef;
use rulec_dsl::{Class, Library, Operation, Requirement, Rule, Template, Variant};
use rustc_hash::FxHashMap;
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

fn blanked(template: &Template) -> Template {
    Template { syntax: Default::default(), cost: 0, size: 0, requires: Requirement::default(), ..template.clone() }
}

impl<'a> Fingerprints<'a> {
    pub fn new(library: &'a Library) -> Fingerprints<'a> {
        Fingerprints { library, definitions: FxHashMap::default() }
    }

    fn definition(library: &Library, (table, index): Reference) -> Digest {
        fn key<K: EntityRef>(index: usize) -> K {
            K::new(index)
        }
        digest(&match table {
            "Opcode" => format!("{:?}", Operation { cost: 0, ..library.operations[key(index)].clone() }),
            "InstructionId" => format!("{:?}", blanked(&library.instructions[key(index)])),
            "OperandClassId" => format!("{:?}", library.operand_classes[key(index)]),
            "VariantId" => {
                let variant = &library.variants[key(index)];
                format!("{:?}", Variant { template: blanked(&variant.template), ..variant.clone() })
            }
            "FunctionId" => format!("{:?}", library.functions[key(index)]),
            "PropertyId" => format!("{:?}", library.properties[key(index)]),
            "EnumId" => format!("{:?}", library.enums[key(index)]),
            "ClassId" => {
                let Class { name, bits, bank, .. } = &library.machine.classes[key(index)];
                format!("{name} {bits} {bank:?}")
            }
            _ => return Digest { hash: xxh3_128(library.atoms[key(index)].as_bytes()), references: Vec::new() },
        })
    }

    pub fn of(&mut self, claim: Claim) -> u128 {
        let library = self.library;
        let root = digest(&match claim {
            Claim::Rule(rule) => {
                let assumed: Vec<_> = library.assumed(rule.requires).map(|each| (&each.name, &each.test)).collect();
                let word = rule.is_atomic(library).then(|| library.machine.word());
                let requires = Requirement { present: 0, absent: 0, ..rule.requires };
                format!(
                    "{:?} {assumed:?} {word:?}",
                    Rule { name: String::new(), layer: 0, requires, excuse: None, ..rule.clone() }
                )
            }
            Claim::Assumption(index) => format!("{:?}", library.assumptions[index].test),
            other => format!("{other:?}"),
        });
        let (mut hasher, mut order, mut pending) = (Xxh3::new(), FxHashMap::default(), Vec::new());
        let mut next = Some(&root);
        while let Some(Digest { hash, references }) = next {
            hasher.update(&hash.to_le_bytes());
            for reference in references {
                let count = order.len() as u64;
                let position = order.entry(*reference).or_insert_with(|| {
                    pending.push(*reference);
                    count
                });
                hasher.update(&position.to_le_bytes());
            }
            let Some(reference) = pending.pop() else { break };
            next = Some(self.definitions.entry(reference).or_insert_with(|| Self::definition(library, reference)));
        }
        hasher.digest128()
    }
}
