//! What rule files need to know about a target's registers. The target's description supplies it as data.

use crate::{Features, Kind, Type};
use cranelift_entity::{PrimaryMap, entity_impl};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClassId(u32);
entity_impl!(ClassId);

/// One register of one bank. It may overlap registers of other banks, but none of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Register {
    pub bank: u8,
    pub index: u8,
}

/// A way to use the registers of a bank, or a piece of machine state such as the condition flags.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Class {
    pub name: String,
    pub bits: u32,
    /// `None` for machine state, which is never allocated, copied or spilled.
    pub bank: Option<u8>,
    /// The types whose values live in this class, given all features. The first is the one a rule means when it names none.
    pub types: Vec<Type>,
    /// The assembler's name for each register of the bank.
    pub names: Vec<String>,
    /// Other names for the same registers, which a template asks for as `{operand.view}`. A register whose name
    /// is empty lacks the view.
    pub views: Vec<(String, Vec<String>)>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Machine {
    pub address_bits: u32,
    pub classes: PrimaryMap<ClassId, Class>,
    /// The names that rule files may give registers by. One name may stand for a set.
    pub registers: Vec<(String, Vec<Register>)>,
    /// For each register of each bank, a number that just those registers share that have the same lowest bit.
    pub starts: Vec<Vec<u8>>,
    /// The size in bytes of one line of assembly, unless its instruction says otherwise.
    pub instruction_bytes: u32,
    /// The form of the condition that `{?}` prints in a predicated instruction.
    pub predicate: Option<String>,
    pub features: Features,
}

impl Machine {
    /// A machine with no registers, for rules that only rewrite IR.
    pub fn abstract_machine(address_bits: u32) -> Machine {
        Machine {
            address_bits,
            classes: PrimaryMap::new(),
            registers: Vec::new(),
            starts: Vec::new(),
            instruction_bytes: 4,
            predicate: None,
            features: Features::default(),
        }
    }

    /// The name that the target's description gives a register.
    pub fn register_name(&self, register: Register) -> &str {
        self.registers.iter().find(|(_, members)| *members == [register]).map_or("", |(name, _)| name)
    }

    /// The register of a bank that starts where another one starts: its lowest part, or one whose lowest part it is.
    pub fn aligned(&self, register: Register, bank: u8) -> Option<Register> {
        let start = self.starts[usize::from(register.bank)][usize::from(register.index)];
        let index = self.starts[usize::from(bank)].iter().position(|&other| other == start)?;
        Some(Register { bank, index: index as u8 })
    }

    pub fn banks_overlap(&self, first: u8, second: u8) -> bool {
        self.starts[usize::from(first)].iter().any(|start| self.starts[usize::from(second)].contains(start))
    }

    /// The class that holds values of a type. Types without one are illegal, and must be taken apart or widened.
    pub fn home(&self, ty: Type) -> Option<ClassId> {
        self.classes.iter().find(|(id, class)| class.types.contains(&ty) && self.holds(*id, ty)).map(|(id, _)| id)
    }

    /// Each type that a class holds with the enabled features, and that class.
    pub fn legal_types(&self) -> impl Iterator<Item = (Type, ClassId)> {
        let all = self.classes.iter().flat_map(|(id, class)| class.types.iter().map(move |ty| (*ty, id)));
        all.filter(|&(ty, class)| self.holds(class, ty))
    }

    fn holds(&self, class: ClassId, ty: Type) -> bool {
        self.features.needed_by(class, Some(ty)) & !self.features.enabled == 0
    }

    pub fn address(&self) -> Type {
        Type::int(self.address_bits)
    }

    pub fn symbol(&self) -> Type {
        Type::scalar(Kind::Symbol, self.address_bits)
    }

    /// The widest legal integer.
    pub fn word(&self) -> Type {
        self.integers().max().unwrap_or(self.address())
    }

    /// The narrowest legal integer.
    pub fn narrowest(&self) -> Type {
        self.integers().min().unwrap_or(self.address())
    }

    fn integers(&self) -> impl Iterator<Item = Type> {
        self.classes.values().flat_map(|class| &class.types).copied().filter(|ty| ty.kind == Kind::Int && ty.lanes == 1)
    }
}
