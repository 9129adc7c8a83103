//! Adds instructions to the e-graph, where the rules rewrite them.
//!
//! The rules know integers and floats. A pointer reaches them only as the operand of a comparison, and the arms of a
//! `select` of any other type only as tokens. Neither can be written back as a number, so no rule can exchange one
//! pointer for another that has the same address.

use super::Rules;
use super::rules::WITH_POISON_FLAG;
use crate::editor::Editor;
use cranelift_entity::SecondaryMap;
use rulec_dsl::{Opcode, RuleId, Type};
use rulec_ir::{self as ir, Block, CastOperator, ConstantKind, Dominators, Instruction, Kind, TypeKind, Value};
use rulec_rewrite::trace::Label;
use rulec_rewrite::{Builder, Dictionary, Graph, Id, Node, Subnormals};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The type that stands in for one that the rules do not have.
const TOKEN: Type = Type::int(8);

/// A value that is a class.
#[derive(Clone, Copy)]
pub(super) struct Holder {
    pub value: Value,
    /// It serves the blocks that this one dominates.
    pub block: Block,
}

pub(super) struct Terms<'r> {
    pub rules: &'r Rules,
    pub graph: Graph<'r>,
    pub dominators: &'r Dominators<Block>,
    /// The first rule that was applied to the latest instruction.
    pub rule: Option<RuleId>,
    holders: Vec<Option<Holder>>,
    uses: SecondaryMap<Instruction, u32>,
    instructions: SecondaryMap<Instruction, Option<Id>>,
    /// The classes of other values, and with `true` the tokens.
    leaves: FxHashMap<(Value, bool), Id>,
}

impl<'r> Builder<'r> for Terms<'r> {
    fn graph(&mut self) -> &mut Graph<'r> {
        &mut self.graph
    }

    fn place(&mut self, _: Id) {}

    fn applies(&mut self, rule: RuleId) {
        self.rule.get_or_insert(rule);
    }
}

impl<'r> Terms<'r> {
    pub fn new(
        rules: &'r Rules,
        module: &ir::Module,
        function: &ir::Function,
        dominators: &'r Dominators<Block>,
    ) -> Terms<'r> {
        let (mut graph, uses) = (Graph::new(&rules.set), function.use_counts());
        graph.subnormals = Subnormals::of(module, function);
        let (holders, instructions, leaves) = Default::default();
        Terms { rules, graph, dominators, rule: None, holders, uses, instructions, leaves }
    }

    /// Ends the trace if there is one, and tells of any rule that went wrong.
    pub fn finish(self, function: &ir::Function) -> Result<(), rulec_rewrite::Error> {
        self.graph.note_labels(|| self.labels(function));
        self.graph.publish(None);
        self.graph.status()
    }

    fn labels(&self, function: &ir::Function) -> Vec<(Id, Label)> {
        let arguments = function.arguments.keys().filter_map(|argument| {
            Some((*self.leaves.get(&(Value::Argument(argument), false))?, Label::Argument(argument.as_u32())))
        });
        // An instruction that a pass added has the place of an earlier one, but not its name.
        let mut places = FxHashSet::default();
        let written = function.instructions.iter().filter(|(_, data)| places.insert(data.span.start));
        let results = written.filter_map(|(id, data)| Some((self.instructions[id]?, Label::Origin(data.span.start))));
        arguments.chain(results).collect()
    }

    pub fn uses(&self, instruction: Instruction) -> u32 {
        self.uses[instruction]
    }

    /// Says that the users of one instruction have gone to another value.
    pub fn move_uses(&mut self, from: Instruction, to: Value, count: u32) {
        let Some(to) = to.as_instruction().filter(|&to| to != from) else { return };
        self.uses[to] += count;
        self.instructions[to].into_iter().for_each(|class| self.graph.note_uses(class, count));
    }

    pub fn holder(&self, class: Id) -> Option<Holder> {
        self.holders.get(usize::from(class)).copied().flatten()
    }

    pub fn hold(&mut self, class: Id, value: Value, block: Block) {
        let index = usize::from(class);
        self.holders.resize(self.holders.len().max(index + 1), None);
        self.holders[index] = Some(Holder { value, block });
    }

    /// Says that an instruction computes a class.
    pub fn define(&mut self, editor: &Editor, instruction: Instruction, class: Id, block: Block) {
        self.hold(class, instruction.into(), block);
        self.graph.note_uses(class, self.uses[instruction].max(1));
        if is_token(editor, instruction) {
            self.leaves.insert((instruction.into(), true), class);
        } else {
            self.instructions[instruction] = Some(class);
        }
    }

    fn opaque(&mut self, value: Value, ty: Type) -> Id {
        let class = self.graph.opaque(ty);
        self.hold(class, value, Block::ENTRY);
        class
    }

    fn token(&mut self, value: Value) -> Id {
        let class = self.leaves.get(&(value, true)).copied().unwrap_or_else(|| self.opaque(value, TOKEN));
        *self.leaves.entry((value, true)).or_insert(class)
    }

    /// The class of an operand. `undef` and `poison` become zero, so that every rule sees the same value.
    fn class(&mut self, editor: &Editor, value: Value) -> Option<Id> {
        let known = match value {
            Value::Instruction(instruction) => self.instructions[instruction],
            _ => self.leaves.get(&(value, false)).copied(),
        };
        if known.is_some() {
            return known;
        }
        let (pools, own) = (&editor.module.pools, editor.type_of(value));
        let ty = match own {
            ir::Type::POINTER => self.rules.set.library.machine.address(),
            _ => Dictionary::ty(pools, own)?,
        };
        let class = match value.as_constant().map(|constant| (constant, &pools[constant].kind)) {
            Some((_, ConstantKind::Undef | ConstantKind::Poison | ConstantKind::Null)) => self.graph.number(ty, 0),
            Some((constant, _)) if let Some(bits) = Dictionary::bits(pools, constant) => {
                self.graph.constant(ty, bits.into())
            }
            _ => self.opaque(value, ty),
        };
        match value {
            Value::Instruction(instruction) => self.instructions[instruction] = Some(class),
            _ => _ = self.leaves.insert((value, false), class),
        }
        Some(class)
    }

    /// The node of an instruction, and whether it says all that the instruction does about poison.
    pub fn node(&mut self, editor: &Editor, instruction: Instruction) -> Option<(Node, bool)> {
        let (pools, data) = (&editor.module.pools, &editor.function[instruction]);
        let (opcode, operands, is_exact) = self.operation(editor, data)?;
        let mut classes = SmallVec::<[Id; 4]>::new();
        let is_token = is_token(editor, instruction);
        let ty = if is_token { TOKEN } else { Dictionary::ty(pools, data.ty)? };
        if let Kind::ICmp(_) | Kind::FCmp(_) = data.kind {
            classes.push(self.graph.constant(Type::ATOM, self.rules.dictionary.predicate(data.kind)?));
        }
        for (position, &operand) in operands.iter().enumerate() {
            classes.push(match (data.kind, position) {
                (Kind::Select, 1..) if is_token => self.token(operand),
                (Kind::ExtractElement, 1) | (Kind::InsertElement, 2) => {
                    let lane = u16::try_from(pools.as_u64(operand.as_constant()?)?).ok()?;
                    self.graph.number(Type::int(32), lane.into())
                }
                // A vector that is built lane by lane need not be cleared first.
                (Kind::InsertElement, 0) if pools.is_undefined(operand) => self.opaque(operand, ty),
                _ => self.class(editor, operand)?,
            });
        }
        let mut node = Node::new(opcode, ty, &classes);
        node.flags = self.rules.dictionary.flags(opcode, data.flags);
        Some((node, is_exact && self.rules.dictionary.ir_flags(opcode, node.flags) == data.flags))
    }

    fn operation<'d>(&self, editor: &Editor, data: &'d ir::InstructionData) -> Option<(Opcode, &'d [Value], bool)> {
        let pools = &editor.module.pools;
        let is_vector = |ty| matches!(pools[ty], TypeKind::Vector { .. });
        let first = editor.type_of(*data.operands.first()?);
        match data.kind {
            Kind::Call(call) if pools[call].bundles.is_empty() => {
                let name = ir::intrinsic_base_name(editor.module.callee_name(data)?)?;
                let count = data.operands.len() - usize::from(WITH_POISON_FLAG.contains(&name));
                let (operands, flags) = data.operands.split_at(count);
                let is_plain = |flag: &Value| flag.as_constant().and_then(|flag| pools.as_u64(flag)) == Some(0);
                let is_exact = flags.iter().all(is_plain)
                    && pools[pools[call].attributes.result].is_empty()
                    && pools[call].attributes.parameters.iter().all(|&set| pools[set].is_empty());
                Some((
                    self.rules.intrinsic(name)?,
                    &operands[1..],
                    is_exact && pools.attachment(data.attachments, "range").is_none(),
                ))
            }
            // The rules put the first lane in the lowest bits.
            Kind::Cast(CastOperator::BitCast)
                if editor.module.layout.is_big_endian() && (is_vector(first) || is_vector(data.ty)) =>
            {
                None
            }
            Kind::Select if is_vector(first) && Dictionary::ty(pools, data.ty).is_none() => None,
            kind => Some((self.rules.dictionary.opcode(kind)?, &data.operands, true)),
        }
    }
}

/// Whether an instruction is a `select` whose arms the rules cannot look into.
fn is_token(editor: &Editor, instruction: Instruction) -> bool {
    let data = &editor.function[instruction];
    data.kind == Kind::Select
        && editor.type_of(data.operands[0]) == ir::Type::I1
        && Dictionary::ty(&editor.module.pools, data.ty).is_none_or(|ty| ty.lanes > 1)
}
