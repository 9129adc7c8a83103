//! Random programs of chains, loads, stores, extracts and constructs see the same values after the split as before.

use crate::interpreter::observe;
use crate::tools::{self, assemble, shader, split, validate};
use libtest_mimic::Trial;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The declaration of each type, and its members. They are numbered by their places here.
const TYPES: [(&str, &[usize]); 6] = [
    ("", &[]),
    ("OpTypeVector %uint 2", &[0, 0]),
    ("OpTypeArray %uint %u2", &[0, 0]),
    ("OpTypeStruct %t2 %uint", &[2, 0]),
    ("OpTypeArray %t3 %u3", &[3, 3, 3]),
    ("OpTypeStruct %t4 %t1 %t3 %t2", &[4, 1, 3, 2]),
];

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn trials() -> Vec<Trial> {
    tools::trials("random", &[("values_are_kept", values_are_kept)])
}

fn values_are_kept() {
    let (choices, limits) = (prop::collection::vec(any::<u8>(), 0..600), prop::sample::select(&[0, 0, 2, 3]));
    proptest!(seeded(150), |(choices in choices, limit in limits)| {
        let text = Program::new(choices).text();
        let before = assemble(&text);
        let (after, _) = split(&before, limit);
        validate(&after);
        prop_assert_eq!(observe(&before), observe(&after), "{}", text);
    });
}

#[derive(Default)]
struct Program {
    choices: Vec<u8>,
    globals: String,
    body: String,
    next_id: usize,
    /// Each with its type.
    pointers: Vec<(String, usize)>,
    values: Vec<(String, usize)>,
}

fn type_name(ty: usize) -> String {
    if ty == 0 { "%uint".to_owned() } else { format!("%t{ty}") }
}

impl Program {
    fn new(choices: Vec<u8>) -> Program {
        let mut program =
            Program { choices, globals: "%any = OpSpecConstant %uint 1\n".to_owned(), ..Program::default() };
        for (ty, (declaration, _)) in TYPES.iter().enumerate() {
            if ty != 0 {
                program.globals += &format!("%t{ty} = {declaration}\n");
            }
            program.globals += &format!("%to{ty} = OpTypePointer Function {}\n", type_name(ty));
        }
        for ty in [5, 5, 4, 3, 3] {
            let initialiser = if program.choose(3) == 0 { String::new() } else { program.constant(ty) };
            let variable = program.define(format!("OpVariable %to{ty} Function {initialiser}"));
            program.pointers.push((variable, ty));
        }
        while !program.choices.is_empty() {
            program.step();
        }
        program
    }

    fn text(&self) -> String {
        shader(&self.globals, &self.body)
    }

    fn choose(&mut self, count: usize) -> usize {
        usize::from(self.choices.pop().unwrap_or(1)) % count
    }

    fn define(&mut self, instruction: String) -> String {
        self.next_id += 1;
        self.body += &format!("%v{} = {instruction}\n", self.next_id);
        format!("%v{}", self.next_id)
    }

    /// No two of its numbers are equal, unless they are zero.
    fn constant(&mut self, ty: usize) -> String {
        let (name, members) = (type_name(ty), TYPES[ty].1);
        let instruction = match members {
            [] => format!("OpConstant {name} {}", self.next_id),
            _ if self.choose(12) == 0 => format!("OpConstantNull {name}"),
            _ => {
                let members: Vec<_> = members.iter().map(|&member| self.constant(member)).collect();
                format!("OpConstantComposite {name} {}", members.join(" "))
            }
        };
        self.next_id += 1;
        self.globals += &format!("%c{} = {instruction}\n", self.next_id);
        format!("%c{}", self.next_id)
    }

    fn value(&mut self, ty: usize) -> String {
        let known: Vec<_> = self.values.iter().filter(|(_, own)| *own == ty).map(|(id, _)| id.clone()).collect();
        known.get(self.choose(known.len() + 1)).cloned().unwrap_or_else(|| self.constant(ty))
    }

    /// One or more indexes into a type, and the type that they lead to.
    fn path(&mut self, mut ty: usize, is_chain: bool) -> (String, usize) {
        let mut path = String::new();
        while !TYPES[ty].1.is_empty() && (path.is_empty() || self.choose(2) == 0) {
            let (declaration, members) = TYPES[ty];
            let index = self.choose(members.len());
            path += &match is_chain {
                true if !declaration.contains("Struct") && self.choose(10) == 0 => " %any".to_owned(),
                true => format!(" %u{index}"),
                false => format!(" {index}"),
            };
            ty = members[index];
        }
        (path, ty)
    }

    fn step(&mut self) {
        let which = self.choose(self.pointers.len());
        let (pointer, pointee) = self.pointers[which].clone();
        let which = self.choose(self.values.len().max(1));
        let (instruction, ty) = match (self.choose(8), self.values.get(which).cloned()) {
            (0, _) if pointee != 0 => {
                let (path, ty) = self.path(pointee, true);
                let chain = self.define(format!("OpAccessChain %to{ty} {pointer}{path}"));
                return self.pointers.push((chain, ty));
            }
            (1 | 2, _) => {
                let value = self.value(pointee);
                return self.body.push_str(&format!("OpStore {pointer} {value}\n"));
            }
            (3, Some((value, ty))) if ty != 0 => {
                let (path, ty) = self.path(ty, false);
                (format!("OpCompositeExtract {} {value}{path}", type_name(ty)), ty)
            }
            (4, _) if pointee != 0 => {
                let members: Vec<_> = TYPES[pointee].1.iter().map(|&member| self.value(member)).collect();
                (format!("OpCompositeConstruct %t{pointee} {}", members.join(" ")), pointee)
            }
            (5, Some((value, ty))) => (format!("OpCopyObject {} {value}", type_name(ty)), ty),
            _ => (format!("OpLoad {} {pointer}", type_name(pointee)), pointee),
        };
        let value = self.define(instruction);
        self.values.push((value, ty));
    }
}
