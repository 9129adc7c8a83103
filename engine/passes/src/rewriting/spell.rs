//! Writes a class back as instructions. They are placed only once the whole class is known to have a spelling.

use super::Terms;
use crate::editor::Editor;
use rulec_dsl::{AccessKind, MAX_PATTERN};
use rulec_ir::{
    Access, Align, AttributeList, CallData, CastOperator, ConstantKind, Instruction, InstructionData, Kind,
};
use rulec_ir::{POISON_LANE, Type, Value};
use rulec_rewrite::{Dictionary, Id, Node, Overloads, Sort, Spelling, path_to_leaves};
use smallvec::{SmallVec, smallvec};
use std::mem::discriminant;

type Operands = SmallVec<[Value; 5]>;

pub(super) struct Speller<'s, 'r, 'a> {
    terms: &'s mut Terms<'r>,
    editor: &'s mut Editor<'a>,
    root: Instruction,
    /// The first class that was added for the root.
    first: usize,
    /// The new instructions in order, each with the class that it computes.
    new: Vec<(Instruction, Option<Id>)>,
    /// The older instructions that get a new user.
    reused: Vec<Instruction>,
}

impl<'s, 'r, 'a> Speller<'s, 'r, 'a> {
    pub fn new(terms: &'s mut Terms<'r>, editor: &'s mut Editor<'a>, root: Instruction, first: usize) -> Self {
        Speller { terms, editor, root, first, new: Vec::new(), reused: Vec::new() }
    }

    /// What the root must become to compute a class, or else the value that has it already.
    pub fn finish(mut self, class: Id) -> Option<Result<InstructionData, Value>> {
        let (placed, ty) = (std::mem::take(&mut self.terms.placed), self.editor.function[self.root].ty);
        // Around a write, the accesses keep the order of the rule. Others are made where they are needed.
        if placed.iter().any(|id| self.terms.graph.has_effect(*id)) {
            for &earlier in placed.iter().filter(|id| **id != class) {
                self.value(earlier, self.type_of(earlier)?)?;
            }
        }
        let result = match self.existing(class, ty) {
            Some(value) => Err(value),
            None => Ok(self.operation(class, ty)?),
        };
        self.inherit_locations();
        for (instruction, class) in std::mem::take(&mut self.new) {
            self.editor.place(self.root, instruction);
            if let Some(class) = class {
                self.terms.define(instruction, class);
            }
            self.terms.recount(self.editor, instruction, &[]);
            self.terms.has_added_access |=
                matches!(self.editor.function[instruction].kind, Kind::Load(_) | Kind::Store(_));
        }
        Some(result)
    }

    /// A new instruction has the root's source location, unless it can take over that of an instruction which only the
    /// root used. One of the same kind is preferred.
    fn inherit_locations(&mut self) {
        let (function, mut replaced) = (&*self.editor.function, vec![self.root]);
        let is_sole =
            |operand: &Instruction| self.terms.uses(*operand) == 1 && self.terms.is_computed_in_this_block(*operand);
        for position in 0..if self.new.is_empty() { 0 } else { MAX_PATTERN } {
            let Some(&user) = replaced.get(position) else { break };
            let operands = function[user].operands.iter().filter_map(|operand| operand.as_instruction());
            replaced.extend(operands.filter(is_sole).filter(|operand| !self.reused.contains(operand)));
        }
        for &(new, _) in &self.new {
            let function = &mut *self.editor.function;
            let is_alike = |old: &Instruction| discriminant(&function[*old].kind) == discriminant(&function[new].kind);
            let located = (1..replaced.len()).filter(|position| function[replaced[*position]].location.is_some());
            if let Some(position) = located.min_by_key(|position| !is_alike(&replaced[*position])) {
                function[new].location = function[replaced.remove(position)].location;
            }
        }
    }

    /// A constant, or a value that is available here.
    fn existing(&mut self, class: Id, ty: Type) -> Option<Value> {
        let (pools, graph) = (&self.editor.module.pools, &self.terms.graph);
        let node = graph.node(class);
        if let Some(constant) = graph.value(class) {
            let is_null = ty == Type::POINTER && constant.bits().is_some_and(|bits| bits.is_zero());
            let fits = is_null || Dictionary::ty(pools, ty) == Some(node.ty);
            return fits.then(|| Dictionary::ir_constant(pools, ty, constant))?.map(Value::from);
        }
        if !node.is_leaf() && graph.rules.dictionary.spelling(node.opcode) == Some(Spelling::Poison) {
            return Some(pools.poison(ty).into());
        }
        let new =
            self.new.iter().find(|(_, own)| *own == Some(class)).map(|(instruction, _)| Value::from(*instruction));
        let value = new.or_else(|| Some(self.editor.resolve(self.terms.available(class)?)))?;
        (self.editor.type_of(value) == ty).then_some(())?;
        self.reused.extend(value.as_instruction().filter(|_| !node.is_leaf() && !graph.is_ordered(class)));
        Some(value)
    }

    fn add(&mut self, data: InstructionData, class: Option<Id>) -> Value {
        let instruction = self.editor.create(self.root, data);
        self.new.push((instruction, class));
        instruction.into()
    }

    fn value(&mut self, class: Id, ty: Type) -> Option<Value> {
        self.existing(class, ty).or_else(|| {
            let data = self.operation(class, ty)?;
            Some(self.add(data, Some(class)))
        })
    }

    /// The IR type of a class. That of a token is known only from a value that holds it.
    fn type_of(&self, class: Id) -> Option<Type> {
        let (graph, ty) = (&self.terms.graph, self.terms.graph.ty(class));
        match graph.sort(class) {
            Sort::Number if ty == rulec_dsl::Type::VOID => Some(Type::VOID),
            Sort::Number => Dictionary::ir_type(&self.editor.module.pools, ty),
            Sort::Pointer => Some(Type::POINTER),
            Sort::Token => Some(self.editor.type_of(self.terms.available(class)?)),
        }
    }

    /// The values of some classes, each of the type that is wanted at its position, or else of its own.
    fn values(&mut self, classes: &[Id], wanted: impl Fn(usize) -> Option<Type>) -> Option<Operands> {
        let value =
            |(position, &class): (usize, &Id)| self.value(class, wanted(position).or_else(|| self.type_of(class))?);
        classes.iter().enumerate().map(value).collect()
    }

    fn constant(&self, class: Id) -> Option<u64> {
        self.terms.graph.value(class)?.bits()?.to_u64()
    }

    fn operation(&mut self, class: Id, ty: Type) -> Option<InstructionData> {
        let (graph, pools) = (&self.terms.graph, &self.editor.module.pools);
        let (node, dictionary) = (*graph.node(class), &graph.rules.dictionary);
        // An ordered operation cannot be done again at another place.
        let is_movable = !node.is_leaf() && (!graph.is_ordered(class) || usize::from(class) >= self.first);
        if !is_movable || graph.sort(class) != Sort::Token && self.type_of(class) != Some(ty) {
            return None;
        }
        let (classes, pointer_at) =
            (node.operands(), |address: usize| move |position| (position == address).then_some(Type::POINTER));
        let (kind, operands) = match dictionary.spelling(node.opcode)? {
            Spelling::Instruction(kind @ Kind::Select) => {
                (kind, self.values(classes, |position| (position > 0).then_some(ty))?)
            }
            Spelling::Instruction(kind @ Kind::Cast(CastOperator::PtrToInt)) => {
                (kind, self.values(classes, pointer_at(0))?)
            }
            Spelling::Instruction(kind) => (kind, self.values(classes, |_| None)?),
            Spelling::Comparison => {
                let has_pointer = classes.iter().any(|class| graph.sort(*class) == Sort::Pointer);
                let kind = dictionary.kind(node.opcode, graph.value(classes[0]))?;
                (kind, self.values(&classes[1..], |_| has_pointer.then_some(Type::POINTER))?)
            }
            Spelling::Address => (Kind::GetElementPtr { source: Type::I8 }, self.values(classes, pointer_at(0))?),
            Spelling::Load => (
                Kind::Load(self.access(&node, self.constant(classes[1])?)?),
                self.values(&classes[..1], pointer_at(0))?,
            ),
            Spelling::Store => (
                Kind::Store(self.access(&node, self.constant(classes[2])?)?),
                self.values(&classes[..2], pointer_at(1))?,
            ),
            Spelling::AtomicLoad => {
                (Kind::Load(self.access(&node, node.ty.bytes().into())?), self.values(classes, pointer_at(0))?)
            }
            Spelling::AtomicStore => (
                Kind::Store(self.access(&node, graph.ty(classes[0]).bytes().into())?),
                self.values(classes, pointer_at(1))?,
            ),
            Spelling::Modify(operator) => {
                let access = self.access(&node, node.ty.bytes().into())?;
                (Kind::AtomicRmw { operator, access }, self.values(classes, pointer_at(0))?)
            }
            Spelling::Shuffle => self.shuffle(classes)?,
            Spelling::ExtractValue => {
                let path = path_to_leaves(pools, self.type_of(classes[0])?, self.constant(classes[1])?, ty)?;
                (Kind::ExtractValue(pools.indices(&path)), self.values(&classes[..1], |_| None)?)
            }
            Spelling::InsertValue => {
                let path = path_to_leaves(pools, ty, self.constant(classes[2])?, self.type_of(classes[1])?)?;
                (
                    Kind::InsertValue(pools.indices(&path)),
                    self.values(&classes[..2], |position| (position == 0).then_some(ty))?,
                )
            }
            Spelling::Intrinsic(name, overloads) => self.call(name, overloads, &node, ty)?,
            Spelling::Overflow(name) => {
                let both = pools.struct_type(&[self.type_of(classes[0])?, ty]);
                let (kind, operands) = self.call(name, Overloads::Operand(0), &node, both)?;
                (
                    Kind::ExtractValue(pools.indices(&[1])),
                    smallvec![self.add(InstructionData::new(kind, both, &operands), None)],
                )
            }
            Spelling::Poison | Spelling::Splat => return None,
        };
        let flags = dictionary.ir_flags(node.opcode, node.flags);
        // Only a float can have fast-math flags, although `select` takes any type.
        let has_floats = kind != Kind::Select || matches!(pools[pools.scalar_type(ty)], rulec_ir::TypeKind::Float(_));
        Some(InstructionData {
            flags: if has_floats { flags } else { Default::default() },
            ..InstructionData::new(kind, ty, &operands)
        })
    }

    /// What stands for a volatile or atomic access is so in the same way.
    fn access(&self, node: &Node, alignment: u64) -> Option<Access> {
        let access = match self.editor.function[self.root].kind {
            _ if node.access == AccessKind::Plain => Access::default(),
            Kind::Load(access) | Kind::Store(access) | Kind::AtomicRmw { access, .. } => access,
            _ => return None,
        };
        let is_as_atomic = (node.access == AccessKind::Atomic) == access.ordering.is_some();
        is_as_atomic.then_some(Access { align: Some(Align::from_bytes(alignment)?), ..access })
    }

    /// LLVM writes a shuffle of one vector with poison as the second.
    fn shuffle(&mut self, classes: &[Id]) -> Option<(Kind, Operands)> {
        let (pools, lanes) = (&self.editor.module.pools, self.terms.graph.ty(classes[0]).lanes);
        let reach = u32::from(lanes) * if classes[0] == classes[1] { 1 } else { 2 };
        let sources = Dictionary::sources(self.terms.graph.value(classes[2])?, lanes).into_iter();
        let mask: Vec<u32> = sources.map(|source| source.map_or(POISON_LANE, |index| index % reach)).collect();
        let mut operands = self.values(&classes[..2], |_| None)?;
        if classes[0] == classes[1] {
            operands[1] = pools.poison(self.editor.type_of(operands[0])).into();
        }
        Some((Kind::ShuffleVector(pools.indices(&mask)), operands))
    }

    fn call(&mut self, name: &str, overloads: Overloads, node: &Node, ty: Type) -> Option<(Kind, Operands)> {
        let mut operands = self.values(node.operands(), |_| None)?;
        let (pools, graph) = (&self.editor.module.pools, &self.terms.graph);
        if graph.rules.dictionary.has_poison_argument(node.opcode) {
            operands.push(pools.int(Type::I1, node.flags & 1).into());
        }
        let mangled = |ty: rulec_dsl::Type| {
            if ty.lanes > 1 { format!(".v{}{}", ty.lanes, ty.element()) } else { format!(".{ty}") }
        };
        let of_operand = |position: usize| mangled(graph.ty(node.operands()[position]));
        let suffix = match overloads {
            Overloads::Result => mangled(node.ty),
            Overloads::ResultAndOperand => mangled(node.ty) + &of_operand(0),
            Overloads::Operand(position) => of_operand(position),
        };
        let parameters: Vec<_> = operands.iter().map(|&operand| self.editor.type_of(operand)).collect();
        let name = pools.name(format!("llvm.{name}{suffix}"));
        operands.insert(0, pools.constant(Type::POINTER, ConstantKind::Intrinsic(name)).into());
        let (function_type, attributes) = (pools.function_type(ty, &parameters, false), AttributeList::default());
        let call = CallData { function_type, convention: None, tail: None, attributes, bundles: Box::new([]) };
        Some((Kind::Call(pools.call(call)), operands))
    }
}
