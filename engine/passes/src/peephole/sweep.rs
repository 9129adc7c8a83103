//! One walk down the dominator tree, which simplifies each instruction before its users see it.

use super::blame::Rewrite;
use super::memory::Contents;
use super::numbering::{Key, Numbering, weaken};
use super::paths::Paths;
use super::spell::{Outcome, Speller};
use super::terms::Terms;
use super::{merge, structure};
use crate::editor::Editor;
use crate::effects::{Callees, Memory, is_computation, is_plain, may_change_thread};
use crate::phi::{remove_trivial, sole_value};
use cranelift_entity::SecondaryMap;
use rulec_ir::{Block, Dominators, Instruction, Kind, Value};

pub(super) struct Sweep<'s, 'a> {
    pub editor: Editor<'s>,
    pub callees: &'a Callees,
    pub dominators: &'a Dominators<Block>,
    pub paths: Paths<'a>,
    pub numbering: &'s mut Numbering,
    /// Without these, only what is computed twice goes.
    pub terms: Option<&'s mut Terms<'a>>,
    /// Where the uses of rules are noted, if anyone asks.
    pub rewrites: Option<&'s mut Vec<Rewrite>>,
}

impl Sweep<'_, '_> {
    pub fn run(&mut self) {
        let mut at_ends = SecondaryMap::<Block, Contents>::new();
        let mut phis = Vec::new();
        self.numbering.clear();
        for &block in self.dominators.preorder() {
            let Some(sources) = self.paths.enter(&self.editor, block) else { continue };
            let mut contents = Contents::default();
            if let Some((&first, others)) = sources.split_first()
                && sources.iter().all(|&from| self.paths.is_visited(from))
            {
                contents = at_ends[first].clone();
                others.iter().for_each(|&from| contents.meet(&at_ends[from]));
            }
            for position in 0..self.editor.function[block].instructions.len() {
                let instruction = self.editor.function[block].instructions[position];
                match self.simplify(instruction, block, &mut contents) {
                    Some(value) => self.replace(instruction, value),
                    None if self.editor.function[instruction].kind == Kind::Phi => phis.push(instruction),
                    None => {}
                }
            }
            contents.expose();
            at_ends[block] = contents;
            self.paths.leave(&self.editor, block);
        }
        remove_trivial(&mut self.editor, phis);
    }

    fn replace(&mut self, instruction: Instruction, value: Value) {
        self.editor.replace(instruction, value);
        if let Some(terms) = &mut self.terms {
            // If the value was an operand of the instruction, it loses that one use.
            let is_operand = self.editor.function[instruction].operands.contains(&value);
            terms.move_uses(instruction, value, terms.uses(instruction).saturating_sub(is_operand.into()));
        }
    }

    /// The value that takes the place of an instruction, if any does.
    fn simplify(&mut self, instruction: Instruction, block: Block, contents: &mut Contents) -> Option<Value> {
        let kind = self.editor.function[instruction].kind;
        if kind == Kind::Phi {
            return self.phi(instruction, block);
        }
        self.update_operands(instruction, block);
        let editor = &mut self.editor;
        match kind {
            Kind::Load(access) if is_plain(access) => {
                return contents.load(editor, instruction);
            }
            Kind::Store(access) if is_plain(access) => contents.store(editor, instruction),
            Kind::Call(_) | Kind::Invoke(_) => return self.call(instruction, block, contents),
            Kind::GetElementPtr { .. } => return self.address(instruction, block),
            Kind::CondBr => structure::remove_negation(editor, instruction),
            Kind::Br | Kind::Switch | Kind::Alloca { .. } => {}
            _ if is_computation(kind) || kind == Kind::Freeze => return self.computation(instruction, block),
            _ => contents.forget(),
        }
        None
    }

    fn phi(&mut self, phi: Instruction, block: Block) -> Option<Value> {
        let data = &self.editor.function[phi];
        let edges = data.incoming().filter(|&(_, from)| self.paths.is_live(from, block));
        if let Some(sole) = sole_value(&self.editor, phi, edges.map(|(value, _)| value)) {
            return Some(sole);
        }
        let terms = self.terms.as_deref()?;
        let is_complete = |&from: &Block| self.paths.is_visited(from) && self.paths.is_live(from, block);
        let sunk = data.blocks.iter().all(is_complete).then(|| merge::sink(&mut self.editor, terms, phi, block));
        let Some([merged, operation]) = sunk.flatten() else { return self.number(phi, block, None) };
        self.number(merged, block, None).into_iter().for_each(|same| self.editor.edit(operation).operands[0] = same);
        Some(self.computation(operation, block).unwrap_or(operation.into()))
    }

    fn update_operands(&mut self, instruction: Instruction, block: Block) {
        for position in 0..self.editor.function[instruction].operands.len() {
            let old = self.editor.function[instruction].operands[position];
            let new = self.editor.resolve(old);
            let new = self.paths.truth(&self.editor, new, block).unwrap_or(new);
            if new != old {
                self.editor.edit(instruction).operands[position] = new;
            }
        }
    }

    fn call(&mut self, call: Instruction, block: Block, contents: &mut Contents) -> Option<Value> {
        let (module, data) = (self.editor.module, &self.editor.function[call]);
        let behaviour = self.callees.behaviour(&module.pools, data)?;
        contents.call(&self.editor, call, behaviour);
        let is_free = matches!(data.kind, Kind::Call(own) if module.pools[own].tail != Some(rulec_ir::Tail::MustTail));
        let has_value = data.ty != rulec_ir::Type::VOID && data.ty != rulec_ir::Type::TOKEN;
        if behaviour.memory != Memory::None || behaviour.pinned || !is_free || !has_value {
            return None;
        }
        // On another thread, a function such as that for `errno` gives something else.
        (!may_change_thread(module, self.editor.function)).then(|| self.computation(call, block))?
    }

    fn address(&mut self, instruction: Instruction, block: Block) -> Option<Value> {
        let Some(offset) = structure::offset_of(&self.editor, &self.editor.function[instruction]) else {
            return self.number(instruction, block, None);
        };
        let offset = structure::join_offsets(&mut self.editor, instruction, offset);
        let base = self.editor.function[instruction].operands[0];
        if offset == 0 {
            return Some(base);
        }
        let is_direct = !structure::makes_detour(&self.editor, &self.editor.function[instruction]);
        let key = is_direct.then_some(Key::Offset(base, offset));
        structure::as_expression(&self.editor, instruction).or_else(|| self.number(instruction, block, key))
    }

    fn computation(&mut self, instruction: Instruction, block: Block) -> Option<Value> {
        let editor = &mut self.editor;
        let pools = &editor.module.pools;
        let simpler = match editor.function[instruction].kind {
            Kind::Cast(_) => structure::pointer_cast(editor, instruction),
            Kind::ExtractValue(indices) => structure::member(editor, instruction, &pools[indices]),
            Kind::InsertValue(_) => structure::rebuilt_aggregate(editor, instruction),
            Kind::ShuffleVector(mask) => structure::unshuffled(editor, instruction, &pools[mask]),
            Kind::ExtractElement => structure::constant_lane(editor, instruction),
            Kind::InsertElement => structure::constant_vector(editor, instruction),
            _ => None,
        };
        if simpler.is_some() {
            return simpler;
        }
        match self.rewrite(instruction, block) {
            Outcome::Replaced(value) => Some(value),
            Outcome::Kept => self.paths.comparison(&self.editor, instruction, block),
            Outcome::Unknown => self.number(instruction, block, None),
        }
    }

    fn rewrite(&mut self, root: Instruction, block: Block) -> Outcome {
        let Some(terms) = &mut self.terms else { return Outcome::Unknown };
        let operands = self.rewrites.is_some().then(|| self.editor.function[root].operands.to_vec());
        let outcome = Speller { terms, editor: &mut self.editor, block, root }.rewrite();
        if let (Some(rewrites), Some(operands), Some(rule)) = (&mut self.rewrites, operands, terms.rule) {
            rewrites.push(Rewrite { rule, root, operands });
        }
        outcome
    }

    /// An earlier instruction that is the same, apart from flags and metadata.
    fn number(&mut self, instruction: Instruction, block: Block, key: Option<Key>) -> Option<Value> {
        let key = key.unwrap_or_else(|| Key::of(&self.editor, instruction, block));
        let earlier = self.numbering.find(key, (instruction, block), self.dominators)?;
        let (kept, own) = (&self.editor.function[earlier], &self.editor.function[instruction]);
        // The graph would go on relying on the flags that the earlier one lost.
        if self.terms.is_some() && !own.flags.contains(kept.flags) && !matches!(own.kind, Kind::GetElementPtr { .. }) {
            return None;
        }
        weaken(&mut self.editor, earlier, instruction);
        Some(earlier.into())
    }
}
