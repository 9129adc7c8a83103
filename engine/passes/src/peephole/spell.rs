//! Writes what the rules made of an instruction back as instructions.

use super::rules::WITH_POISON_FLAG;
use super::terms::Terms;
use crate::editor::Editor;
use rulec_ir::{Attachments, Block, CallData, ConstantKind, Instruction, InstructionData, Kind, Type, Value};
use rulec_rewrite::{Builder, Dictionary, Id, Node};
use smallvec::SmallVec;

/// What became of an instruction.
pub(super) enum Outcome {
    /// The rules do not know it, or know too little of it to tell whether another instruction is the same.
    Unknown,
    /// It stays, perhaps as another operation.
    Kept,
    Replaced(Value),
}

pub(super) struct Speller<'s, 'r, 'a> {
    pub terms: &'s mut Terms<'r>,
    pub editor: &'s mut Editor<'a>,
    pub block: Block,
    pub root: Instruction,
}

impl Speller<'_, '_, '_> {
    pub fn rewrite(&mut self) -> Outcome {
        self.terms.rule = None;
        self.terms.graph.set_origin(self.editor.function[self.root].span.start);
        let Some((node, is_exact)) = self.terms.node(self.editor, self.root) else { return Outcome::Unknown };
        let class = self.terms.add(node);
        let (ty, found) = (self.editor.function[self.root].ty, *self.terms.graph.node(class));
        if let Some(value) = self.existing(class, ty) {
            return Outcome::Replaced(value);
        }
        let is_same =
            is_same_operation(&node, &found, self.terms.rules.set.library.operations[node.opcode].commutative);
        if is_same && !is_exact {
            return Outcome::Unknown;
        }
        if !is_same || self.has_misplaced_constant(&node, &found) {
            let Some(InstructionData { kind, flags, operands, .. }) = self.operation(&found, ty) else {
                return Outcome::Unknown;
            };
            let data = self.editor.edit(self.root);
            (data.kind, data.flags, data.operands) = (kind, flags, operands);
            data.attachments = if is_same { data.attachments } else { Attachments::EMPTY };
        }
        self.terms.define(self.editor, self.root, class, self.block);
        if self.terms.graph.is_ordered(class) { Outcome::Unknown } else { Outcome::Kept }
    }

    /// Whether the graph moved a constant to the right, or gave an undefined one a value.
    fn has_misplaced_constant(&self, written: &Node, found: &Node) -> bool {
        let pools = &self.editor.module.pools;
        written.operands() != found.operands() && self.terms.graph.value(written.operands()[0]).is_some()
            || self.editor.function[self.root].operands.iter().any(|&operand| pools.is_undefined(operand))
    }

    /// A constant, or a value that is available here.
    fn existing(&self, class: Id, ty: Type) -> Option<Value> {
        let (pools, graph) = (&self.editor.module.pools, &self.terms.graph);
        if let Some(constant) = graph.value(class) {
            let bits = constant.bits()?;
            let fits = Dictionary::ty(pools, ty) == Some(graph.ty(class)) || ty == Type::POINTER && bits.is_zero();
            return fits.then(|| Dictionary::ir_constant(pools, ty, bits))?.map(Value::from);
        }
        let holder = self.terms.holder(class).filter(|it| self.terms.dominators.dominates(it.block, self.block))?;
        Some(self.editor.resolve(holder.value)).filter(|&value| self.editor.type_of(value) == ty)
    }

    fn value(&mut self, class: Id, ty: Type) -> Option<Value> {
        if let Some(value) = self.existing(class, ty) {
            return Some(value);
        }
        let node = *self.terms.graph.node(class);
        let data = self.operation(&node, ty)?;
        let new = self.editor.insert(self.root, data);
        self.terms.define(self.editor, new, class, self.block);
        Some(new.into())
    }

    /// The IR type of a class that is not an arm of a `select`.
    fn type_of(&self, class: Id) -> Option<Type> {
        Dictionary::ir_type(&self.editor.module.pools, self.terms.graph.ty(class))
    }

    fn operation(&mut self, node: &Node, ty: Type) -> Option<InstructionData> {
        let (rules, operands) = (self.terms.rules, node.operands());
        let kind = rules.dictionary.kind(node.opcode, self.terms.graph.value(*operands.first()?));
        if kind != Some(Kind::Select) && Dictionary::ty(&self.editor.module.pools, ty) != Some(node.ty) {
            return None;
        }
        let is_comparison = matches!(kind, Some(Kind::ICmp(_) | Kind::FCmp(_)));
        let operands = &operands[usize::from(is_comparison)..];
        let is_pointer =
            |class: &Id| self.terms.holder(*class).is_some_and(|it| self.editor.type_of(it.value) == Type::POINTER);
        let compares_pointers = is_comparison && operands.iter().any(is_pointer);
        let mut values = SmallVec::<[Value; 5]>::new();
        for (position, &operand) in operands.iter().enumerate() {
            let wanted = match kind {
                Some(Kind::Select) if position > 0 => ty,
                _ if compares_pointers => Type::POINTER,
                _ => self.type_of(operand)?,
            };
            values.push(self.value(operand, wanted)?);
        }
        let data = match kind {
            Some(kind) => InstructionData::new(kind, ty, &values),
            None => self.call(rules.intrinsics[node.opcode]?, node, ty, values),
        };
        Some(InstructionData { flags: rules.dictionary.ir_flags(node.opcode, node.flags), ..data })
    }

    fn call(&self, name: &str, node: &Node, ty: Type, mut operands: SmallVec<[Value; 5]>) -> InstructionData {
        let pools = &self.editor.module.pools;
        operands.extend(WITH_POISON_FLAG.contains(&name).then(|| pools.zero(Type::I1).into()));
        let parameters: Vec<_> = operands.iter().map(|&operand| self.editor.type_of(operand)).collect();
        let lanes = if node.ty.lanes > 1 { format!("v{}", node.ty.lanes) } else { String::new() };
        let name = pools.name(format!("llvm.{name}.{lanes}{}", node.ty.element()));
        operands.insert(0, pools.constant(Type::POINTER, ConstantKind::Intrinsic(name)).into());
        let (function_type, attributes) = (pools.function_type(ty, &parameters, false), Default::default());
        let call = CallData { function_type, convention: None, tail: None, attributes, bundles: Box::new([]) };
        InstructionData::new(Kind::Call(pools.call(call)), ty, &operands)
    }
}

/// Whether two nodes differ at most in the order that the graph gave to commutative operands.
fn is_same_operation(written: &Node, found: &Node, commutes: bool) -> bool {
    let is_exchanged =
        commutes && matches!((written.operands(), found.operands()), ([a, b], [c, d]) if (a, b) == (d, c));
    (written.opcode, written.flags, written.ty) == (found.opcode, found.flags, found.ty)
        && (written.operands() == found.operands() || is_exchanged)
}
