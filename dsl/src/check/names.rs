//! The names that rule files define, and the names of types.

use super::call::SPECIAL_FORMS;
use super::scope::Scope;
use super::{Checked, Checker, Progress, Reported};
use crate::expression::BUILTINS;
use crate::limits::MAX_ERRORS;
use crate::syntax::{self, Item, Name, Shape, Syntax};
use crate::text::nearest;
use crate::{Body, ClassId, EnumId, FunctionId, InstructionId, Machine, Opcode, OperandClass, OperandClassId};
use crate::{Property, PropertyId, Span, Type, Variant};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Function(FunctionId),
    Property(PropertyId),
    Operation(Opcode),
    Pattern(&'a syntax::Function),
    Instruction(InstructionId),
    Operand(OperandClassId),
    Class(ClassId),
    Enum(EnumId),
    /// An index of the library's assumptions.
    Assumption(usize),
    /// Its definition has an error, so its uses report none.
    Broken,
}

/// Computations and terms have separate names: `zext` is both a function and an operation.
#[derive(Clone, Copy)]
pub(super) enum Space {
    Computation,
    Term,
}

/// The kind of name that was looked for.
pub(super) enum Expected<'s> {
    Term,
    Variable(&'s Scope),
    Member,
    Type,
    Variant,
    Function,
    Property,
    Assumption,
    /// A feature or an assumption.
    Switch,
}

/// Each name's latest definition, and the namespace that made it.
pub(super) struct Names<'a> {
    spaces: [FxHashMap<String, (u32, Definition<'a>)>; 2],
    namespace: u32,
}

impl<'a> Names<'a> {
    pub fn new(machine: &Machine) -> Self {
        let classes = machine.classes.iter().map(|(id, class)| (class.name.clone(), (0, Definition::Class(id))));
        Names { spaces: [FxHashMap::default(), classes.collect()], namespace: 0 }
    }

    pub fn open(&mut self) {
        self.namespace += 1;
    }

    pub fn all(&self, space: Space) -> impl Iterator<Item = String> {
        self.spaces[space as usize].keys().cloned()
    }

    pub fn get(&self, space: Space, name: &str) -> Option<Definition<'a>> {
        self.spaces[space as usize].get(name).map(|(_, definition)| *definition)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn define(&mut self, name: &Name, definition: Definition<'a>) -> Definition<'a> {
        let space = match definition {
            Definition::Function(_) | Definition::Property(_) | Definition::Assumption(_) => Space::Computation,
            _ => Space::Term,
        };
        let namespace = self.names.namespace;
        let earlier = self.names.spaces[space as usize].insert(name.text.clone(), (namespace, definition));
        if earlier.is_some_and(|(defined_in, _)| defined_in == namespace) {
            self.errors.push(name.span.error(format!("`{}` is already defined", name.text)));
        }
        definition
    }

    /// Rejects a name that is given twice.
    pub(super) fn distinct<'n>(&mut self, names: impl IntoIterator<Item = &'n Name>) -> Checked<()> {
        let mut seen = FxHashSet::default();
        match names.into_iter().find(|name| name.text != "_" && !seen.insert(&name.text)) {
            Some(name) => self.fail(name.span, format!("`{}` is already defined", name.text)),
            None => Ok(()),
        }
    }

    /// Defines the name of an item that other definitions may refer to.
    pub(super) fn declare(&mut self, item: &'a Item) -> Option<Definition<'a>> {
        let (name, definition) = match item {
            Item::Enum(name, members) => {
                _ = self.distinct(members);
                let atoms = members.iter().map(|member| self.atom(&member.text)).collect();
                (name, Definition::Enum(self.library.enums.push(atoms)))
            }
            Item::Function(function) => {
                let id = self.library.functions.push(Body::nothing());
                self.functions.insert(id, Progress::Waiting(function));
                (&function.name, Definition::Function(id))
            }
            Item::Assumption(signature) => (&signature.name, self.declare_assumption(signature)),
            Item::Pattern(pattern) => (&pattern.name, Definition::Pattern(pattern)),
            Item::Property(signature) => {
                let Name { text, span } = signature.name.clone();
                let property = Property { name: text, parts: 1, means: Body::nothing(), lattice: None, span };
                (&signature.name, Definition::Property(self.library.properties.push(property)))
            }
            Item::Operand(name, ty, _) => (name, self.operand_class(name, Some(ty), false)),
            Item::Representation(signature) => {
                let ty = signature.results.first().filter(|_| signature.results.len() == 1).map(|result| &result.ty);
                (&signature.name, self.operand_class(&signature.name, ty, true))
            }
            _ => return None,
        };
        Some(self.define(name, definition))
    }

    fn operand_class(&mut self, name: &Name, ty: Option<&Syntax>, representation: bool) -> Definition<'a> {
        let ty = match ty {
            Some(ty) => self.fixed_type(ty),
            None => self.fail(name.span, "a representation names the one type that it holds, as in `-> i64`"),
        };
        ty.map_or(Definition::Broken, |ty| {
            let class =
                OperandClass { name: name.text.clone(), ty, variants: Vec::new(), representation, shared: false };
            Definition::Operand(self.library.operand_classes.push(class))
        })
    }

    /// Finds an operation, pattern, instruction or form.
    pub(super) fn term_name(&mut self, name: &Name) -> Checked<Definition<'a>> {
        match self.names.get(Space::Term, &name.text) {
            Some(Definition::Broken) => Err(Reported),
            Some(definition) => Ok(definition),
            None => self.unknown(name.span, Expected::Term, &name.text),
        }
    }

    pub(super) fn named_type(&self, name: &str) -> Option<Type> {
        let machine = &self.library.machine;
        match name {
            "addr" => Some(machine.address()),
            "word" => Some(machine.word()),
            "narrowest" => Some(machine.narrowest()),
            "symbol" => Some(machine.symbol()),
            _ => Type::from_name(name),
        }
    }

    pub(super) fn fixed_type(&mut self, syntax: &Syntax) -> Checked<Type> {
        match &syntax.shape {
            Shape::Name(name) => {
                self.named_type(name).map_or_else(|| self.unknown(syntax.span, Expected::Type, name), Ok)
            }
            Shape::Vector(parts) => match (&parts[0].shape, self.fixed_type(&parts[1])?) {
                (&Shape::Number(lanes @ 2..=1024), element) if element.lanes == 1 => {
                    Ok(Type { lanes: lanes as u16, ..element })
                }
                _ => self.fail(syntax.span, "a vector has from 2 to 1024 scalar lanes"),
            },
            _ => self.fail(syntax.span, "expected a type"),
        }
    }

    pub(super) fn unknown<T>(&mut self, span: Span, expected: Expected, name: &str) -> Checked<T> {
        if self.incomplete || self.unknown_names.len() >= MAX_ERRORS || !self.unknown_names.insert(span) {
            return Err(Reported);
        }
        let library = &self.library;
        let computations = || self.names.all(Space::Computation);
        let members = || library.atoms.values().cloned();
        let (what, known): (_, Vec<String>) = match expected {
            Expected::Term => ("operation or instruction", self.names.all(Space::Term).collect()),
            Expected::Variable(scope) => {
                ("variable", scope.bindings.iter().map(|(bound, _)| bound.clone()).chain(members()).collect())
            }
            Expected::Member => ("member of an enum", members().collect()),
            Expected::Type => ("type", ["addr", "word", "narrowest", "symbol"].map(str::to_owned).into()),
            Expected::Variant => {
                let name = |own: &Variant| format!("{}.{}", library.operand_classes[own.class].name, own.template.name);
                ("variant", library.variants.values().map(name).collect())
            }
            Expected::Function => {
                let builtins = BUILTINS.iter().map(|(name, ..)| *name).chain(SPECIAL_FORMS);
                ("function", computations().chain(builtins.map(str::to_owned)).collect())
            }
            Expected::Property => ("property", computations().collect()),
            Expected::Assumption => ("assumption", computations().collect()),
            Expected::Switch => {
                ("feature or assumption", computations().chain(library.machine.features.names.clone()).collect())
            }
        };
        let hint = nearest(name, known.iter().map(String::as_str)).map(|found| format!("; did you mean `{found}`?"));
        self.fail(span, format!("there is no {what} `{name}`{}", hint.unwrap_or_default()))
    }
}
