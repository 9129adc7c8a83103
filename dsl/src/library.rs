//! Checked definitions: operations, instructions, the forms that values are held in, and the rules over them.

use crate::{Assumption, Requirement};
use crate::{Atom, Body, ClassId, Expression, Machine, Register, Rule, Span, Type};
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

macro_rules! indexes {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}
indexes!(Opcode, InstructionId, OperandClassId, VariantId, RuleId, FunctionId, PropertyId, EnumId);

/// The most operands that an operation may have.
pub const MAX_OPERANDS: usize = 4;
/// Costs are fixed-point numbers, and this is `cost 1`.
pub const COST_UNIT: u32 = 16;

/// Everything that a set of rule files defines.
#[derive(Serialize, Deserialize)]
pub struct Library {
    pub machine: Machine,
    pub operations: PrimaryMap<Opcode, Operation>,
    pub instructions: PrimaryMap<InstructionId, Template>,
    pub operand_classes: PrimaryMap<OperandClassId, OperandClass>,
    pub variants: PrimaryMap<VariantId, Variant>,
    pub properties: PrimaryMap<PropertyId, Property>,
    pub functions: PrimaryMap<FunctionId, Body>,
    pub enums: PrimaryMap<EnumId, Vec<Atom>>,
    pub atoms: PrimaryMap<Atom, String>,
    /// In the order that breaks ties: larger patterns first, then by name. It includes the rules whose requirement is not met.
    pub rules: PrimaryMap<RuleId, Rule>,
    pub assumptions: Vec<Assumption>,
    /// A bit for each assumption that the user has granted.
    pub granted: u64,
    pub(crate) atom_names: FxHashMap<String, Atom>,
}

impl Library {
    /// The first operation that was defined with this name.
    pub fn opcode(&self, name: &str) -> Option<Opcode> {
        self.operations.iter().find(|(_, operation)| operation.name == name).map(|(opcode, _)| opcode)
    }

    pub fn atom(&self, name: &str) -> Option<Atom> {
        self.atom_names.get(name).copied()
    }

    /// Whether a value in this form is computed once and kept in registers, rather than built again for each use.
    pub fn is_shared(&self, form: Form) -> bool {
        match form {
            Form::Effect => true,
            Form::Register(class) => self.machine.classes[class].bank.is_some(),
            Form::Operand(class) => self.operand_classes[class].shared,
        }
    }

    /// The form of the condition in a predicated instruction, if the machine has those.
    pub fn predicate_class(&self) -> Option<OperandClassId> {
        let name = self.machine.predicate.as_ref()?;
        self.operand_classes.iter().find(|(_, class)| class.name == *name).map(|(id, _)| id)
    }

    pub fn form_name(&self, form: Form) -> &str {
        match form {
            Form::Effect => "an effect",
            Form::Register(class) => &self.machine.classes[class].name,
            Form::Operand(class) => &self.operand_classes[class].name,
        }
    }
}

/// A type in an operation's signature. For a lanewise operation it is the type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Declared {
    Fixed(Type),
    /// One of the operation's type parameters.
    Generic(usize),
    Enum(EnumId),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Operand {
    pub ty: Declared,
    /// Written with `#`: the operand is always a constant.
    pub constant: bool,
    /// Written with `?`: poison in this operand does not spread by itself.
    pub tolerant: bool,
    /// Named by `clobbers`: the operation's instructions overwrite it, so keeping its value costs a copy.
    pub overwritten: bool,
}

/// How freely an operation may be moved, merged or dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Ordering {
    Pure,
    /// A function of its operands that can have undefined behaviour, so it keeps its place.
    Trapping,
    /// It reads memory or is marked `ordered`. It keeps its place, and may go if it is unused.
    Reading,
    Writing,
}

/// An IR operation. Its bodies take the type parameters, the flags, the operands, and their poison masks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    pub name: String,
    /// The kind that each type parameter is limited to.
    pub generics: Vec<Option<crate::Kind>>,
    pub flags: Vec<String>,
    pub operands: Vec<Operand>,
    pub result: Declared,
    pub lanewise: bool,
    /// The first two operands may be exchanged.
    pub commutative: bool,
    pub ordering: Ordering,
    pub cost: u32,
    /// A condition on the type parameters alone.
    pub guard: Option<Body>,
    pub means: Body,
    pub poison: Option<Body>,
    pub undefined: Option<Body>,
    pub span: Span,
}

impl Operation {
    /// The bit of the named flag, or 0 if the operation has none of that name.
    pub fn flag(&self, name: &str) -> u16 {
        self.flags.iter().position(|flag| flag == name).map_or(0, |position| 1 << position)
    }
}

/// How the machine holds a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Form {
    /// There is no value.
    Effect,
    Register(ClassId),
    Operand(OperandClassId),
}

/// An `operand`, or a `repr`, which has one variant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OperandClass {
    pub name: String,
    pub ty: Type,
    pub variants: Vec<VariantId>,
    pub representation: bool,
    /// A representation made of allocatable registers only.
    pub shared: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variant {
    pub class: OperandClassId,
    pub template: Template,
    /// For a condition: the field to change, and its new value, which give the opposite condition.
    pub inverse: Option<(usize, Body)>,
}

/// What may fill a parameter of an instruction or a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Slot {
    Held(Form),
    /// Bits or a symbol.
    Constant(Type),
    Enum(EnumId),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Input {
    pub slot: Slot,
    pub fixed: Option<Register>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Constraint {
    Any,
    /// Written before all inputs are read, so it shares a register with none.
    Early,
    Fixed(Register),
    /// The register of this input.
    Tied(usize),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Output {
    pub class: ClassId,
    pub constraint: Constraint,
}

/// A piece of assembly text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Piece {
    /// Literal text. Lines are separated by `\n`.
    Text(String),
    /// An input: a register, an operand, or a constant. `view` indexes the views of a register's class.
    Input {
        index: usize,
        view: Option<usize>,
    },
    Output {
        index: usize,
        view: Option<usize>,
    },
    /// A value computed from the constant inputs.
    Computed(Body),
    /// The registers of the class whose bits are set in a computed mask, separated by commas.
    Registers(Body, ClassId),
    /// The condition, when the instruction is predicated.
    Predicate,
}

/// An instruction or a variant: its syntax, cost and meaning. Each body takes the inputs, in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Template {
    pub name: String,
    pub inputs: Vec<Input>,
    /// The results, then the temporaries.
    pub outputs: Vec<Output>,
    pub results: usize,
    pub clobbers: Vec<Register>,
    pub clobbered_state: Vec<ClassId>,
    pub syntax: Vec<Piece>,
    pub cost: u32,
    /// In bytes.
    pub size: u32,
    pub ordering: Ordering,
    /// Its own, and that of its register classes.
    pub requires: Requirement,
    /// A condition on the constant inputs.
    pub guard: Option<FunctionId>,
    pub means: Body,
    pub undefined: Option<Body>,
    pub span: Span,
}

impl Template {
    pub fn is_predicable(&self) -> bool {
        self.syntax.iter().any(|piece| matches!(piece, Piece::Predicate))
    }
}

/// Something known about the bits of a value, as a mask of its width. Zero says nothing, and masks combine by `|`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    /// Takes the value and the mask.
    pub means: Body,
    pub span: Span,
}

impl Body {
    pub(crate) fn nothing() -> Body {
        Body { locals: 0, expression: Expression::Literal(crate::Value::Nothing) }
    }
}
