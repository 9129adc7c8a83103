//! The banks, classes, state and register sets of a description.

use crate::features::Catalogue;
use crate::mistake::{DescriptionError, require};
use crate::registers::{BankShape, RegisterFile};
use crate::units::Units;
use cranelift_entity::PrimaryMap;
use rulec_dsl::{Class, ClassId, Gate, Register, Type};
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

/// A set of the registers of one bank is a number of 64 bits.
pub(crate) const MAX_REGISTERS: usize = 64;

pub(crate) type Name = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct BankTable {
    #[serde(rename = "type")]
    ty: Name,
    registers: Spanned<Vec<Name>>,
    #[serde(default)]
    reserved: Vec<Name>,
    #[serde(default)]
    on_request: Vec<Name>,
    #[serde(default)]
    callee_saved: Vec<Name>,
    #[serde(default)]
    push_contiguous: bool,
    #[serde(default)]
    overlaps: BTreeMap<Name, Vec<Name>>,
    class: Vec<ClassTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct ClassTable {
    name: Name,
    types: Vec<Name>,
    /// The features without which the class does not exist.
    #[serde(default)]
    requires: Vec<Name>,
    /// The further types that each feature brings.
    #[serde(default)]
    types_with: BTreeMap<Name, Vec<Name>>,
    /// The bank's own names, unless others are given.
    names: Option<Spanned<Vec<String>>>,
    #[serde(default)]
    views: BTreeMap<String, Spanned<Vec<String>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StateTable {
    name: Name,
    bits: Spanned<u32>,
}

/// What the names of registers and classes stand for.
#[derive(Default)]
pub(crate) struct Names {
    pub banks: Vec<BankShape>,
    pub classes: PrimaryMap<ClassId, Class>,
    pub names: Vec<(String, Vec<Register>)>,
    pub gates: Vec<Gate>,
}

impl Names {
    pub fn new(
        banks: &[Spanned<BankTable>],
        state: &[StateTable],
        sets: &BTreeMap<Name, Vec<Name>>,
        features: &Catalogue,
    ) -> Result<Names, DescriptionError> {
        let mut file = Names::default();
        for bank in banks {
            require(file.banks.len() < usize::from(u8::MAX), bank, &too_many_units())?;
            file.add_bank(bank.get_ref(), features)?;
        }
        for (bank, table) in (0..).zip(banks) {
            table.get_ref().overlaps.iter().try_for_each(|(whole, parts)| file.add_parts(whole, parts, bank))?;
        }
        for StateTable { name, bits } in state {
            require((1..=Type::MAX_BITS).contains(bits.get_ref()), bits, "no value has this many bits")?;
            let (types, names, views) = Default::default();
            file.add_class(
                name,
                Class { name: name.get_ref().clone(), bits: *bits.get_ref(), bank: None, types, names, views },
            )?;
        }
        for (name, members) in sets {
            let members = members.iter().map(|member| file.find(member)).collect::<Result<_, _>>()?;
            file.add_name(name, members)?;
        }
        Ok(file)
    }

    pub fn find(&self, name: &Name) -> Result<Register, DescriptionError> {
        match self.names.iter().find(|(known, _)| known == name.get_ref()).map(|(_, members)| &members[..]) {
            Some(&[register]) => Ok(register),
            _ => Err(DescriptionError::at(name, format!("no bank has a register named `{name}`"))),
        }
    }

    fn add_bank(&mut self, table: &BankTable, features: &Catalogue) -> Result<(), DescriptionError> {
        let bank = self.banks.len() as u8;
        let ty = named_type(&table.ty)?;
        require(
            ty.total_bits().is_power_of_two() && ty.total_bits() >= 8,
            &table.ty,
            "a register's size must be a power of two bytes",
        )?;
        let registers = table.registers.get_ref();
        let fits = (1..=MAX_REGISTERS).contains(&registers.len());
        require(fits, &table.registers, &format!("a bank has from 1 to {MAX_REGISTERS} registers"))?;
        for (index, name) in (0..).zip(registers) {
            self.add_name(name, vec![Register { bank, index }])?;
        }
        self.banks.push(BankShape {
            ty,
            parts: vec![Vec::new(); registers.len()],
            reserved: self.set(&table.reserved, bank)?,
            on_request: self.set(&table.on_request, bank)?,
            callee_saved: self.set(&table.callee_saved, bank)?,
            push_contiguous: table.push_contiguous,
        });
        let spellings = |names: &Spanned<Vec<String>>| {
            let message = format!("expected {} names, one for each register of the bank", registers.len());
            require(names.get_ref().len() == registers.len(), names, &message).map(|()| names.get_ref().clone())
        };
        for class in &table.class {
            let types = self.gated_types(class, features)?;
            let bits = types.first().unwrap_or(&ty).total_bits();
            let fits = bits <= ty.total_bits() && types.iter().all(|ty| ty.total_bits() == bits);
            require(fits, &class.name, &format!("the types of a class must have one width, and fit in {ty}"))?;
            let names = match &class.names {
                Some(names) => spellings(names)?,
                None => registers.iter().map(|name| name.get_ref().clone()).collect(),
            };
            // The registers past the end of a view lack it.
            let views = class.views.iter().map(|(view, names)| {
                let mut padded = names.clone();
                padded.get_mut().resize(registers.len().max(names.get_ref().len()), String::new());
                Ok((view.clone(), spellings(&padded)?))
            });
            let views = views.collect::<Result<_, DescriptionError>>()?;
            let name = class.name.get_ref().clone();
            self.add_class(&class.name, Class { name, bits, bank: Some(bank), types, names, views })?;
        }
        let held = self.classes.values().any(|class| class.bank == Some(bank) && class.types.contains(&ty));
        require(held, &table.ty, "no class of this bank has this type")
    }

    /// All types of the class that is added next, whose gates it records.
    fn gated_types(&mut self, table: &ClassTable, catalogue: &Catalogue) -> Result<Vec<Type>, DescriptionError> {
        let class = self.classes.next_key();
        let mut types = table.types.iter().map(named_type).collect::<Result<Vec<_>, _>>()?;
        if !table.requires.is_empty() {
            self.gates.push(Gate { class, ty: None, features: catalogue.set(&table.requires)? });
        }
        for (feature, names) in &table.types_with {
            for name in names {
                let ty = named_type(name)?;
                types.push(ty);
                self.gates.push(Gate { class, ty: Some(ty), features: catalogue.set([feature])? });
            }
        }
        Ok(types)
    }

    fn add_parts(&mut self, whole: &Name, names: &[Name], bank: u8) -> Result<(), DescriptionError> {
        self.set(std::slice::from_ref(whole), bank)?;
        let parts = names.iter().map(|part| self.find(part)).collect::<Result<Vec<_>, _>>()?;
        let bytes = |bank: u8| self.banks[usize::from(bank)].ty.bytes();
        let Some(narrower) =
            parts.first().map(|first| first.bank).filter(|own| bytes(*own) <= bytes(bank) && *own != bank)
        else {
            return Err(DescriptionError::at(whole, "expected registers of a narrower bank"));
        };
        require(bytes(narrower) < bytes(bank) || narrower < bank, whole, "expected registers of a narrower bank")?;
        let set = self.set(names, narrower)?;
        let fits = set.count_ones() as usize == parts.len() && set.count_ones() * bytes(narrower) <= bytes(bank);
        require(fits, whole, "the parts must all differ, and fit in this register")?;
        let index = usize::from(self.find(whole)?.index);
        self.banks[usize::from(bank)].parts[index] = parts;
        Ok(())
    }

    /// Works out the units. `tables` are those that the names come from.
    pub fn register_file(&self, tables: &[Spanned<BankTable>]) -> Result<RegisterFile, DescriptionError> {
        let Some(file) = RegisterFile::new(&self.banks) else {
            return Err(DescriptionError { message: too_many_units(), span: tables.last().map(Spanned::span) });
        };
        for (bank, table) in (0..).zip(tables) {
            let mut seen = Units::NONE;
            for (index, name) in (0..).zip(table.get_ref().registers.get_ref()) {
                let units = file.units(Register { bank, index });
                require(!seen.meets(units), name, "this overlaps another register of its own bank")?;
                seen |= units;
            }
        }
        Ok(file)
    }

    fn set(&self, names: &[Name], bank: u8) -> Result<u64, DescriptionError> {
        names.iter().try_fold(0, |set, name| {
            let register = self.find(name)?;
            require(register.bank == bank, name, "this register is in another bank")?;
            Ok(set | 1 << register.index)
        })
    }

    fn add_name(&mut self, name: &Name, members: Vec<Register>) -> Result<(), DescriptionError> {
        let fresh = self.names.iter().all(|(known, _)| known != name.get_ref());
        require(fresh, name, "a register has this name already")?;
        self.names.push((name.get_ref().clone(), members));
        Ok(())
    }

    fn add_class(&mut self, name: &Name, class: Class) -> Result<(), DescriptionError> {
        require(self.classes.values().all(|known| known.name != class.name), name, "a class has this name already")?;
        self.classes.push(class);
        Ok(())
    }
}

fn too_many_units() -> String {
    format!("a target has at most {} registers, not counting those that their parts fill", Units::CAPACITY)
}

fn named_type(name: &Name) -> Result<Type, DescriptionError> {
    Type::from_name(name.get_ref()).ok_or_else(|| DescriptionError::at(name, "expected a type such as `i32` or `f64`"))
}
