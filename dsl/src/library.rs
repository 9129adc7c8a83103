//! Checked definitions: operations, instructions, the forms that values are held in, and the rules over them.

use crate::{Assumption, Atomicity, Deferred, DeferredMap, Diagnostic, Requirement};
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
/// The flags that `fastmath` gives an operation, after its own. The first three change its meaning.
pub const FAST_MATH_FLAGS: [&str; 7] = ["nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
/// Costs are fixed-point numbers, and this is `cost 1`.
pub const COST_UNIT: u32 = 16;

/// Everything that a set of rule files defines.
#[derive(Serialize, Deserialize)]
pub struct Library {
    pub machine: Machine,
    pub operations: PrimaryMap<Opcode, Operation>,
    pub instructions: DeferredMap<InstructionId, Template>,
    pub operand_classes: PrimaryMap<OperandClassId, OperandClass>,
    pub variants: PrimaryMap<VariantId, Variant>,
    pub properties: PrimaryMap<PropertyId, Property>,
    pub functions: PrimaryMap<FunctionId, Body>,
    pub enums: PrimaryMap<EnumId, Vec<Atom>>,
    pub atoms: PrimaryMap<Atom, String>,
    /// In the order that breaks ties: larger patterns first, then by name. It includes the rules whose requirement is not met.
    pub rules: DeferredMap<RuleId, Rule>,
    pub assumptions: Vec<Assumption>,
    /// A bit for each assumption that the user has granted.
    pub granted: u64,
    /// Marks that mean nothing where they are written.
    pub idle_marks: Vec<Diagnostic>,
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

    /// The machine state that a value in this form may consist of.
    pub fn state_in(&self, form: Form) -> Vec<ClassId> {
        let mut classes = self.classes_in(form);
        classes.retain(|class| self.machine.classes[*class].bank.is_none());
        classes
    }

    /// The classes of the registers and the state that a value in this form may consist of.
    pub fn classes_in(&self, form: Form) -> Vec<ClassId> {
        let (mut classes, mut forms, mut next) = (Vec::new(), vec![form], 0);
        while let Some(&form) = forms.get(next) {
            match form {
                Form::Register(class) => classes.push(class),
                Form::Operand(class) => {
                    let variants = self.operand_classes[class].variants.iter();
                    for input in variants.flat_map(|variant| &self.variants[*variant].template.inputs) {
                        if let Slot::Held(inner) = input.slot
                            && !forms.contains(&inner)
                        {
                            forms.push(inner);
                        }
                    }
                }
                _ => {}
            }
            next += 1;
        }
        classes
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
    /// Its meaning reads or writes memory, or has an event. It may be ordered for another reason.
    pub uses_memory: bool,
    /// Its last flags are the [fast-math ones](FAST_MATH_FLAGS).
    pub fast_math: bool,
    /// Pairs of type parameters that its guard gives one lane type.
    pub same_elements: Vec<[usize; 2]>,
    /// Its accesses are atomic.
    pub indivisible: bool,
    /// It passes control, which the last instruction of its lowering must do.
    pub transfers: bool,
    pub cost: u32,
    /// A condition on the type parameters alone.
    pub guard: Option<Body>,
    pub means: Body,
    pub poison: Option<Body>,
    pub undefined: Option<Body>,
    pub span: Span,
}

impl Operation {
    /// The bit of the named flag, or 0 if the operation has none of that name. `fast` is all the fast-math flags.
    pub fn flag(&self, name: &str) -> u16 {
        let position = self.flags.iter().position(|flag| flag == name);
        position.map_or(if name == "fast" { self.fast_flags() } else { 0 }, |position| 1 << position)
    }

    pub fn fast_flags(&self) -> u16 {
        if self.fast_math { 0x7f << (self.flags.len() - FAST_MATH_FLAGS.len()) } else { 0 }
    }

    pub fn all_flags(&self) -> u16 {
        ((1u32 << self.flags.len()) - 1) as u16
    }

    /// The fast-math flags that change a result: `nnan`, `ninf` and `nsz`.
    fn meaningful_fast_flags(&self) -> u16 {
        let first = self.flags.len().saturating_sub(FAST_MATH_FLAGS.len());
        if self.fast_math { 0b111 << first } else { 0 }
    }

    /// The flags that a rule [need not think of](crate::Rule::is_flagless): the fast-math ones that change a result, and
    /// those that are the poison argument of an intrinsic.
    pub fn tacit_flags(&self) -> u16 {
        self.meaningful_fast_flags() | self.flag("min_poison") | self.flag("zero_poison")
    }

    /// The flag of `ptradd` that only proofs have. It stands for what no term shows: one of the two addresses lies outside
    /// the object.
    pub fn escape_flag(&self) -> Option<usize> {
        let is_step = self.name == "ptradd" && self.operands.len() == 2;
        self.flags.iter().position(|name| is_step && name == "escapes")
    }

    /// The flags that some clause reads.
    pub fn read_flags(&self) -> u16 {
        let (flags, mut read) = (self.generics.len()..self.generics.len() + self.flags.len(), 0);
        for body in [&self.means].into_iter().chain(&self.poison).chain(&self.undefined) {
            body.expression.visit(&mut |part| match part {
                Expression::Local(local) if flags.contains(local) => read |= 1 << (local - flags.start),
                _ => {}
            });
        }
        read
    }

    /// The flags that change no meaning, and only give rules a permission.
    pub fn permissions(&self) -> u16 {
        self.all_flags() & !self.read_flags() & !self.meaningful_fast_flags()
    }

    /// The names of some of its flags, as a pattern lists them.
    pub fn flag_names(&self, flags: u16) -> String {
        let is_fast = self.fast_math && flags & self.fast_flags() == self.fast_flags();
        let listed = if is_fast { flags & !self.fast_flags() } else { flags };
        let names = self.flags.iter().filter(|name| listed & self.flag(name) != 0).map(String::as_str);
        names.chain(is_fast.then_some("fast")).collect::<Vec<_>>().join(", ")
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
    /// The registers of its bank that it may be in, with a bit for each.
    pub within: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Constraint {
    Any,
    Fixed(Register),
    /// The register of this input.
    Tied(usize),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Output {
    pub class: ClassId,
    pub constraint: Constraint,
    /// Written before all inputs are read, so it shares a register with none but the one that its constraint names.
    pub early: bool,
    /// The registers of its bank that it may be in, with a bit for each.
    pub within: u64,
    /// It starts a wider register of this bank, all of which the instruction overwrites.
    pub enclosing: Option<u8>,
}

/// How the registers of a list lie in their bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// Each is the one after the previous.
    Consecutive,
    Ascending,
}

/// An input or an output of an instruction, by its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Port {
    Input(usize),
    Output(usize),
}

/// Operands of one instruction whose registers must lie in an order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RegisterList {
    pub order: Order,
    pub members: Vec<Port>,
}

/// A piece of assembly text.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Piece {
    /// Literal text. Lines are separated by `\n` and the tab that starts the next.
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
    pub lists: Vec<RegisterList>,
    /// It has a list, or a register that is limited to a subset or starts a wider one.
    pub is_restricted: bool,
    /// A result may overlap a part of an input that is in another bank.
    pub crosses_banks: bool,
    pub syntax: Deferred<Vec<Piece>>,
    pub cost: u32,
    /// In bytes.
    pub size: u32,
    pub ordering: Ordering,
    pub atomicity: Atomicity,
    /// One statement of its text at most names a register or an operand, so an access in its meaning is one access of
    /// the machine.
    pub is_single: bool,
    /// Its text has several statements.
    pub is_sequence: bool,
    /// Each line has `{?}`, so a condition can stand in for a branch around it.
    pub is_predicable: bool,
    /// Its own, and that of its register classes.
    pub requires: Requirement,
    /// A condition on the constant inputs.
    pub guard: Option<FunctionId>,
    pub means: Body,
    pub undefined: Option<Body>,
    pub span: Span,
}

impl Template {
    /// Whether a rule may give it a condition.
    pub fn takes_predicate(&self) -> bool {
        let is_free = |output: &Output| output.constraint == Constraint::Any && !output.early;
        self.syntax.iter().any(Piece::is_predicate) && self.outputs.first().is_some_and(is_free)
    }

    /// Whether its free inputs must stay out of the registers that it names for a result, a temporary or a clobber.
    pub fn reads_late(&self) -> bool {
        self.outputs.iter().any(|output| output.early && output.constraint != Constraint::Any)
            || self.is_sequence && (self.crosses_banks || !self.clobbers.is_empty())
    }
}

impl Piece {
    pub(crate) fn is_predicate(&self) -> bool {
        matches!(self, Piece::Predicate)
    }
}

/// Something known about the bits of a value. A fact is one or more parts of the value's width, the first lowest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    pub parts: u32,
    /// Takes the value and a fact.
    pub means: Body,
    /// The fact that says nothing, given the type of a lane, and what two facts say together. Without them a fact is a
    /// mask: zero says nothing, and masks combine by `|`.
    pub lattice: Option<[Body; 2]>,
    pub span: Span,
}

impl Body {
    pub(crate) fn nothing() -> Body {
        Body { locals: 0, expression: Expression::Literal(crate::Value::Nothing).into() }
    }
}
