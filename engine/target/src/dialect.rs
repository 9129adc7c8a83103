//! What the constraint letters, modifiers and register names of inline assembly mean on a target.

use crate::banks::{Name, Names};
use crate::mistake::DescriptionError;
use crate::wildcard::matches;
use rulec_dsl::{ClassId, Machine, Register};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct DialectTable {
    constant: Option<String>,
    symbol: Option<String>,
    memory: Option<String>,
    condition: Option<String>,
    /// By the bits of an operand.
    views: BTreeMap<u32, String>,
    comment: Option<String>,
    jump: Option<String>,
    set: Option<String>,
    constant_letters: Vec<String>,
    memory_letters: Vec<String>,
    register_letters: BTreeMap<String, LetterTable>,
    modifiers: BTreeMap<String, Modifier>,
    aliases: BTreeMap<String, Vec<Name>>,
    absent: Vec<String>,
    register_prefix: String,
    stack: Vec<String>,
    /// Prefixes that name a register of a class when its index follows.
    numbered: BTreeMap<String, Name>,
    alternate: Option<AlternateSyntax>,
}

/// A second syntax of the assembler, which a statement marked `inteldialect` is written in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AlternateSyntax {
    /// The lines before and after such a statement.
    pub enter: String,
    pub leave: String,
    /// These replace the formats of the same names.
    pub constant: String,
    pub symbol: String,
    pub memory: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LetterTable {
    classes: Vec<Name>,
    #[serde(default)]
    groups: Vec<Vec<Name>>,
    #[serde(default)]
    within: Vec<Name>,
}

/// How an operand prints. In each format, `{}` stands for its register or its number.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Modifier {
    /// Which of the operand's registers is named, from the one with the lowest bits.
    pub part: usize,
    pub view: Option<String>,
    pub register: Option<String>,
    pub memory: Option<String>,
    pub constant: Option<String>,
    /// The format of the constant 0.
    pub zero: Option<String>,
    /// Applied to a constant, in this order.
    pub negate: bool,
    pub invert: bool,
    pub mask: Option<i64>,
}

/// The registers that a constraint letter allows.
pub struct Letter {
    pub classes: Vec<ClassId>,
    /// If there are groups of the size that an operand needs, it takes one. Otherwise it takes any single register.
    pub groups: Vec<Vec<Register>>,
    /// If there are any, a single register is one of these or a part of one.
    pub within: Vec<Register>,
}

/// The target's own table, added to what GCC defines for every machine.
pub struct Dialect {
    /// The formats of a constant, and of memory whose address is in a register.
    pub constant: String,
    pub memory: String,
    /// The format of a constant that is an address.
    pub symbol: String,
    /// For a flag output: text in LLVM's notation that sets operand 0 to whether the condition `{code}` holds.
    pub condition: Option<String>,
    /// The view in which a register prints by default, by the bits of its operand.
    pub views: BTreeMap<u32, String>,
    pub comment: String,
    /// For `asm goto`: the formats of a jump to a label, and of setting a register to a small number. That is the
    /// second field, unless `{value}` stands for it.
    pub jump: Option<String>,
    pub set: Option<String>,
    pub constant_letters: Vec<String>,
    pub memory_letters: Vec<String>,
    pub register_letters: BTreeMap<String, Letter>,
    pub modifiers: BTreeMap<String, Modifier>,
    aliases: BTreeMap<String, Vec<Register>>,
    /// Patterns for the names of registers that the machine may have, but that the target never uses.
    absent: Vec<String>,
    /// What the assembler's names of registers start with, but those in constraints do not.
    pub register_prefix: String,
    /// The names of the registers that `send_extended` pushes to, from the top.
    pub stack: Vec<String>,
    pub alternate: Option<AlternateSyntax>,
}

impl Dialect {
    /// `addresses` is the class that holds pointers.
    pub(crate) fn new(
        table: DialectTable,
        file: &Names,
        addresses: Option<ClassId>,
    ) -> Result<Dialect, DescriptionError> {
        let registers = |names: &Vec<Name>| names.iter().map(|name| file.find(name)).collect::<Result<Vec<_>, _>>();
        let class = |name: &Name| {
            let found = file.classes.iter().find(|(_, class)| class.name == *name.get_ref() && class.bank.is_some());
            found.map(|(id, _)| id).ok_or_else(|| DescriptionError::at(name, format!("no bank has a class `{name}`")))
        };
        let general = Letter { classes: addresses.into_iter().collect(), groups: Vec::new(), within: Vec::new() };
        let mut register_letters = BTreeMap::from([("r".to_owned(), general)]);
        for (name, letter) in table.register_letters {
            let classes = letter.classes.iter().map(class).collect::<Result<_, _>>()?;
            let groups = letter.groups.iter().map(registers).collect::<Result<_, _>>()?;
            register_letters.insert(name, Letter { classes, groups, within: registers(&letter.within)? });
        }
        let mut aliases = BTreeMap::from(["memory", "cc"].map(|name| (name.to_owned(), Vec::new())));
        for (prefix, name) in &table.numbered {
            let class = &file.classes[class(name)?];
            let all = class
                .bank
                .into_iter()
                .flat_map(|bank| (0..class.names.len() as u8).map(move |index| Register { bank, index }));
            aliases.extend(all.map(|register| (format!("{prefix}{}", register.index), vec![register])));
        }
        for (name, members) in table.aliases {
            aliases.insert(name, registers(&members)?);
        }
        let memory = table.memory.unwrap_or("({})".to_owned());
        let bare = Modifier { constant: Some("{}".to_owned()), ..Modifier::default() };
        let standard = [
            ("", Modifier::default()),
            ("a", Modifier { register: Some(memory.clone()), ..bare.clone() }),
            ("n", Modifier { negate: true, ..bare.clone() }),
            ("l", bare.clone()),
            ("c", bare),
        ];
        Ok(Dialect {
            constant: table.constant.unwrap_or("{}".to_owned()),
            memory,
            symbol: table.symbol.unwrap_or("{}".to_owned()),
            condition: table.condition,
            views: table.views,
            comment: table.comment.unwrap_or("#".to_owned()),
            jump: table.jump,
            set: table.set,
            constant_letters: table.constant_letters,
            memory_letters: table.memory_letters,
            register_letters,
            modifiers: standard
                .map(|(name, each)| (name.to_owned(), each))
                .into_iter()
                .chain(table.modifiers)
                .collect(),
            aliases,
            absent: table.absent,
            register_prefix: table.register_prefix,
            stack: table.stack,
            alternate: table.alternate,
        })
    }

    /// The registers that a name covers any part of.
    pub fn registers(&self, machine: &Machine, name: &str) -> Option<Vec<Register>> {
        let own = machine.registers.iter().find(|(known, _)| known == name).map(|(_, members)| members);
        let spelt = machine.classes.values().find_map(|class| {
            let mut lists = class.views.iter().map(|(_, names)| names).chain([&class.names]);
            let is_named = |known: &String| known.strip_prefix(&self.register_prefix) == Some(name);
            let index = lists.find_map(|names| names.iter().position(is_named))?;
            Some(vec![Register { bank: class.bank?, index: index as u8 }])
        });
        self.aliases
            .get(name)
            .or(own)
            .cloned()
            .or(spelt)
            .or_else(|| self.absent.iter().any(|own| matches(own, name)).then(Vec::new))
    }
}
