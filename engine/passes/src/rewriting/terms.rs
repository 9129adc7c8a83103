//! Gives each value of a function its class in the e-graph, and each class the value that holds it.

use super::Surroundings;
use super::conditions::Conditions;
use crate::editor::Editor;
use crate::effects::Callees;
use cranelift_entity::{EntitySet, SecondaryMap};
use rulec_dsl::{RuleId, Type};
use rulec_ir::{
    self as ir, BinaryOperator, Block, CastOperator, ConstantKind, Dominators, Flags, Instruction, Kind, Value,
};
use rulec_rewrite::trace::Label;
use rulec_rewrite::{
    Builder, Dictionary, Graph, Id, Node, Operand, Policy, Reader, Reading, Sort, Spelling, Subnormals,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cmp::Ordering;

/// A value that is a class.
#[derive(Clone, Copy)]
struct Holder {
    value: Value,
    /// It serves the blocks that this one dominates.
    block: Block,
}

pub(crate) struct Terms<'r> {
    pub graph: Graph<'r>,
    pub(super) callees: &'r Callees,
    pub(super) dominators: &'r Dominators<Block>,
    /// The block that the walk is in.
    pub(super) block: Block,
    /// How many classes there were when the walk entered it.
    classes_before_block: usize,
    /// The first rule that was applied to the latest instruction.
    pub rule: Option<RuleId>,
    /// That instruction has new loads or stores before it.
    pub has_added_access: bool,
    /// The ordered operations that were added for it, in order.
    pub(super) placed: Vec<Id>,
    holders: Vec<Option<Holder>>,
    pub(super) classes: SecondaryMap<Instruction, Option<Id>>,
    /// The classes of other values, and with a type those of tokens.
    leaves: FxHashMap<(Value, Option<Type>), Id>,
    /// A number for each set of attributes and metadata that [promises](Node::has_promises) something.
    promises: FxHashMap<(Kind, ir::Attachments), u32>,
    pub(super) uses: SecondaryMap<Instruction, u32>,
    /// The instructions that lost their last user, and so no longer count as users themselves.
    pub(super) unused: EntitySet<Instruction>,
    pub(super) conditions: Conditions,
    /// The [least layer](Graph::least_layer) of the rules that may rewrite each instruction.
    pub claims: SecondaryMap<Instruction, usize>,
}

impl<'r> Builder<'r> for Terms<'r> {
    fn graph(&mut self) -> &mut Graph<'r> {
        &mut self.graph
    }

    fn place(&mut self, id: Id) {
        self.placed.extend(self.graph.is_ordered(id).then_some(id));
    }

    fn applies(&mut self, rule: RuleId) {
        self.rule.get_or_insert(rule);
    }
}

impl<'r> Terms<'r> {
    pub fn new(surroundings: Surroundings<'r>, policy: Policy, function: &ir::Function) -> Terms<'r> {
        let Surroundings { module, rules, callees, dominators } = surroundings;
        let mut graph = Graph::written(rules, policy);
        graph.reserve(function.instructions.len());
        (graph.subnormals, graph.is_big_endian) = (Subnormals::of(module, function), module.layout.is_big_endian());
        let mut classes = SecondaryMap::new();
        classes.resize(function.instructions.len());
        Terms {
            graph,
            callees,
            dominators,
            block: Block::ENTRY,
            classes_before_block: 0,
            rule: None,
            has_added_access: false,
            placed: Vec::new(),
            holders: Vec::new(),
            classes,
            leaves: FxHashMap::default(),
            promises: FxHashMap::default(),
            uses: function.use_counts(),
            unused: EntitySet::new(),
            conditions: Conditions::default(),
            claims: SecondaryMap::new(),
        }
    }

    /// Memory may have changed on the way to a block.
    pub fn enter(&mut self, block: Block) {
        (self.block, self.classes_before_block) = (block, self.graph.class_count());
        self.graph.barrier();
    }

    /// Ends the trace if there is one, and tells of any rule that went wrong.
    pub fn finish(self, function: &ir::Function) -> Result<(), rulec_rewrite::Error> {
        self.graph.note_labels(|| self.labels(function));
        self.graph.publish(None);
        self.graph.status()
    }

    fn labels(&self, function: &ir::Function) -> Vec<(Id, Label)> {
        // An instruction that a pass added has the place of an earlier one, but not its name.
        let mut places = FxHashSet::default();
        let written = function.instructions.iter().filter(|(_, data)| places.insert(data.span.start));
        let written: FxHashSet<Instruction> = written.map(|(id, _)| id).collect();
        let label = |(value, class): (Value, Id)| match value {
            Value::Argument(argument) => Some((class, Label::Argument(argument.as_u32()))),
            Value::Instruction(id) => written.contains(&id).then(|| (class, Label::Origin(function[id].span.start))),
            Value::Constant(_) => None,
        };
        let results = self.classes.iter().filter_map(|(id, class)| Some((id.into(), (*class)?)));
        self.leaves.iter().map(|((value, _), class)| (*value, *class)).chain(results).filter_map(label).collect()
    }

    pub fn reader<'e>(&self, editor: &'e Editor) -> Reader<'e>
    where
        'r: 'e,
    {
        Reader { rules: self.graph.rules, module: editor.module, function: editor.function }
    }

    /// The value that holds a class here.
    pub fn available(&self, class: Id) -> Option<Value> {
        let holder = (*self.holders.get(usize::from(class))?)?;
        self.dominators.dominates(holder.block, self.block).then_some(holder.value)
    }

    pub(super) fn is_computed_in_this_block(&self, instruction: Instruction) -> bool {
        let holder = self.classes[instruction].and_then(|class| *self.holders.get(usize::from(class))?);
        self.is_read(instruction) && holder.is_some_and(|holder| holder.block == self.block)
    }

    fn hold(&mut self, class: Id, value: Value, block: Block) {
        let index = usize::from(class);
        if index >= self.holders.len() {
            self.holders.resize((index + 1).next_multiple_of(64), None);
        }
        self.holders[index] = Some(Holder { value, block });
    }

    /// Says that an instruction of this block computes a class.
    pub fn define(&mut self, instruction: Instruction, class: Id) {
        self.hold(class, instruction.into(), self.block);
        self.classes[instruction] = Some(class);
        self.graph.set_uses(class, self.uses[instruction].max(1));
    }

    /// Whether rules rely on what an instruction's flags say.
    pub fn is_read(&self, instruction: Instruction) -> bool {
        self.classes[instruction].is_some_and(|class| !self.graph.node(class).is_leaf())
    }

    /// Gives a phi or a call its class where it stands. Later, the inputs of a phi may have values of a later iteration.
    pub fn introduce(&mut self, editor: &Editor, instruction: Instruction) {
        let data = &editor.function[instruction];
        let is_told = data.is_phi() || data.kind.as_call().is_some() || data.attachments != ir::Attachments::EMPTY;
        if is_told && let Some(class) = self.number(editor, instruction.into()) {
            self.describe(editor, class, instruction.into());
        }
    }

    pub(super) fn describe(&mut self, editor: &Editor, class: Id, value: Value) {
        let (reader, Terms { graph, classes, leaves, classes_before_block, .. }) = (self.reader(editor), self);
        let known = |input| match editor.resolve(input) {
            // Another phi of the block has its value of the iteration before, of which a later branch says nothing.
            Value::Instruction(phi) if editor.function[phi].is_phi() => {
                classes[phi].filter(|class| usize::from(*class) < *classes_before_block)
            }
            // Its class is zero, but the phi would go on using the `undef`.
            undefined if editor.module.pools.is_undefined(undefined) => None,
            // Their classes are tokens.
            Value::Instruction(moved) if moves_tokens(editor, moved) => leaves.get(&(moved.into(), None)).copied(),
            Value::Instruction(instruction) => classes[instruction],
            other => leaves.get(&(other, None)).copied(),
        };
        graph.describe_value(class, reader, value, &known);
    }

    fn opaque(&mut self, value: Value, ty: Type, sort: Sort) -> Id {
        let class = self.graph.opaque_of_sort(ty, sort);
        self.hold(class, value, Block::ENTRY);
        class
    }

    fn token(&mut self, value: Value, ty: Type) -> Id {
        let computed = value.as_instruction().and_then(|instruction| self.classes[instruction]);
        let computed = computed.filter(|class| self.graph.sort(*class) == Sort::Token && self.graph.ty(*class) == ty);
        let known = computed.or_else(|| self.leaves.get(&(value, Some(ty))).copied());
        known.unwrap_or_else(|| {
            let class = self.opaque(value, ty, Sort::Token);
            *self.leaves.entry((value, Some(ty))).or_insert(class)
        })
    }

    /// The class of a number or a pointer. `undef` and `poison` become zero, so that every rule sees the same value.
    pub(super) fn number(&mut self, editor: &Editor, value: Value) -> Option<Id> {
        let value = editor.resolve(value);
        let computed = value.as_instruction().and_then(|instruction| self.classes[instruction]);
        let known = computed.filter(|class| self.graph.sort(*class) != Sort::Token);
        if let Some(class) = known.or_else(|| self.leaves.get(&(value, None)).copied()) {
            return Some(class);
        }
        let (reader, pools, own) = (self.reader(editor), &editor.module.pools, editor.type_of(value));
        let (ty, sort) = (reader.ty(own)?, if own == ir::Type::POINTER { Sort::Pointer } else { Sort::Number });
        let class = match value.as_constant().map(|constant| (constant, &pools[constant].kind)) {
            Some((_, ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Null)) => self.graph.number(ty, 0),
            Some((constant, _)) if let Some(known) = Dictionary::value(pools, constant) => {
                self.graph.constant(ty, known)
            }
            Some((constant, _)) if let Some(reading) = reader.read_constant(constant) => {
                let node = self.node(editor, &reading)?;
                let class = self.graph.add_implicit(node);
                self.hold(class, value, Block::ENTRY);
                class
            }
            _ => self.opaque(value, ty, sort),
        };
        match value {
            Value::Instruction(instruction) => {
                let reason = || {
                    reader.read(&editor.function[instruction]).err().or(computed.and(Some("rules can only move it")))
                };
                self.graph.note_hidden(class, reason);
                if computed.is_none() {
                    self.classes[instruction] = Some(class);
                    self.graph.set_uses(class, self.uses[instruction]);
                    return Some(class);
                }
            }
            Value::Argument(_) => self.describe(editor, class, value),
            Value::Constant(_) => {}
        }
        Some(*self.leaves.entry((value, None)).or_insert(class))
    }

    /// The offset that an index adds, with the flags that those of its `getelementptr` stand for.
    fn scaled(&mut self, editor: &Editor, index: Value, scale: u64, flags: Flags) -> Option<Id> {
        let (rules, mut offset) =
            (self.graph.rules, self.number(editor, index).filter(|_| !editor.module.pools.is_undefined(index))?);
        let (address, dictionary) = (rules.library.machine.address(), &rules.dictionary);
        let flags = flags & Flags::NUW
            | if flags.intersects(Flags::INBOUNDS | Flags::NUSW) { Flags::NSW } else { Flags::empty() };
        let apply = |graph: &mut Graph, kind, operands: &[Id]| {
            let opcode = dictionary.opcode(kind)?;
            Some(graph.add_implicit(Node::new(opcode, address, operands).with_flags(dictionary.flags(opcode, flags))))
        };
        match self.graph.ty(offset).bits.cmp(&address.bits) {
            Ordering::Less => offset = apply(&mut self.graph, Kind::Cast(CastOperator::SExt), &[offset])?,
            Ordering::Greater => offset = apply(&mut self.graph, Kind::Cast(CastOperator::Trunc), &[offset])?,
            Ordering::Equal => {}
        }
        if scale == 1 {
            return Some(offset);
        }
        let scale = self.graph.number(address, scale.cast_signed());
        apply(&mut self.graph, Kind::Binary(BinaryOperator::Mul), &[offset, scale])
    }

    /// Tells the node of an instruction from those that promise something else.
    pub(super) fn with_promises(&mut self, node: Node, data: &ir::InstructionData) -> Node {
        if !node.has_promises() {
            return node;
        }
        let next = self.promises.len() as u32 + 1;
        node.promising(*self.promises.entry((data.kind, data.attachments)).or_insert(next))
    }

    pub(super) fn node(&mut self, editor: &Editor, reading: &Reading) -> Option<Node> {
        let (pools, rules) = (&editor.module.pools, self.graph.rules);
        let sets_lane = rules.dictionary.spelling(reading.opcode) == Some(Spelling::Instruction(Kind::InsertElement));
        let is_variable = |operand: &Operand| matches!(operand, Operand::Value(value) if value.as_constant().is_none());
        let mut classes = SmallVec::<[Id; 4]>::new();
        for (position, operand) in reading.operands.iter().enumerate() {
            classes.push(match *operand {
                // A vector that is built lane by lane need not be cleared first.
                Operand::Value(value)
                    if sets_lane
                        && position == 0
                        && pools.is_undefined(value)
                        && reading.operands.iter().any(is_variable) =>
                {
                    self.opaque(value, reading.ty, Sort::Number)
                }
                Operand::Value(value) => self.number(editor, value)?,
                Operand::Token(value, ty) => self.token(editor.resolve(value), ty),
                Operand::Constant(ty, ref value) => self.graph.constant(ty, value.clone()),
                Operand::Scaled { index, scale, flags } => self.scaled(editor, index, scale, flags)?,
                Operand::Poison(ty) => self.add(Node::new(rules.dictionary.poison()?, ty, &[])),
            });
        }
        let mut node = Node::new(reading.opcode, reading.ty, &classes).with_flags(reading.flags);
        node.access = reading.access;
        Some(node)
    }
}

fn moves_tokens(editor: &Editor, instruction: Instruction) -> bool {
    let data = &editor.function[instruction];
    let is_number = Dictionary::ty(&editor.module.pools, data.ty).is_some_and(|ty| ty.lanes == 1);
    matches!(data.kind, Kind::ExtractValue(_)) || !is_number
}
