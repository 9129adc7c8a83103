//! One walk down the dominator tree, which simplifies each instruction before its users see it.

use super::blame::Rewrite;
use super::memory::Contents;
use super::numbering::{Key, Numbering, promises_more, weaken};
use super::paths::{Paths, remove_negation};
use super::{merge, symbolic};
use crate::editor::Editor;
use crate::effects::{Callees, Intrinsic, Memory, is_computation, is_plain, may_change_thread};
use crate::phi::{remove_trivial, sole_value};
use crate::rewriting::{Outcome, Terms};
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
        at_ends.resize(self.editor.function.blocks.len());
        let mut phis = Vec::new();
        self.numbering.clear();
        for &block in self.dominators.preorder() {
            let Some(sources) = self.paths.enter(&self.editor, block) else { continue };
            if let Some(terms) = &mut self.terms {
                terms.enter(block);
                if let Some(switch) = self.paths.sole_switch(&self.editor, block, &sources) {
                    terms.learn_cases(&self.editor, switch);
                }
            }
            self.tell_conditions();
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
                    None if self.editor.function[instruction].is_phi() => phis.push(instruction),
                    None => {}
                }
            }
            contents.expose();
            at_ends[block] = contents;
            self.paths.leave(&self.editor, block);
        }
        remove_trivial(&mut self.editor, phis);
    }

    fn tell_conditions(&mut self) {
        for (condition, truth) in self.paths.learnt.drain(..) {
            if let Some(terms) = &mut self.terms {
                terms.learn(condition, truth);
            }
        }
    }

    fn replace(&mut self, instruction: Instruction, value: Value) {
        match &mut self.terms {
            Some(terms) => terms.replace(&mut self.editor, instruction, value),
            None => self.editor.replace(instruction, value),
        }
    }

    /// The value that takes the place of an instruction, if any does.
    fn simplify(&mut self, instruction: Instruction, block: Block, contents: &mut Contents) -> Option<Value> {
        if self.editor.function[instruction].is_phi() {
            return self.phi(instruction, block);
        }
        let before = self.terms.as_ref().map(|terms| terms.resolve_operands(&mut self.editor, instruction));
        self.update_operands(instruction, block);
        if let Kind::CondBr = self.editor.function[instruction].kind {
            remove_negation(&mut self.editor, instruction);
        }
        let outcome = self.rewrite(instruction);
        if let Some((terms, before)) = self.terms.as_mut().zip(before) {
            terms.recount(&self.editor, instruction, &before);
            if terms.has_added_access {
                contents.forget();
            }
        }
        let (editor, has_rules) = (&mut self.editor, self.terms.is_some());
        match (editor.function[instruction].kind, outcome) {
            (_, Outcome::Replaced(value)) => return Some(value),
            (Kind::Load(access), _) if is_plain(access) => return contents.load(editor, instruction, has_rules),
            (Kind::Store(access), _) if is_plain(access) => contents.store(editor, instruction),
            (Kind::Call(_) | Kind::Invoke(_), Outcome::Unknown) => return self.call(instruction, block, contents),
            (Kind::Call(_) | Kind::Br | Kind::CondBr | Kind::Switch | Kind::Alloca { .. }, _) => {}
            (kind, _) if is_computation(kind) || kind == Kind::Freeze => {
                return self.computation(instruction, block, outcome);
            }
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
        let Some([merged, operation]) = sunk.flatten() else {
            self.terms.as_mut()?.introduce(&self.editor, phi);
            return self.number(phi, block);
        };
        let terms = self.terms.as_mut()?;
        [merged, operation].into_iter().for_each(|new| terms.recount(&self.editor, new, &[]));
        match self.number(merged, block) {
            Some(same) => self.editor.edit(operation).operands[0] = same,
            None => self.terms.as_mut()?.introduce(&self.editor, merged),
        }
        Some(self.simplify(operation, block, &mut Contents::default()).unwrap_or(operation.into()))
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
        if behaviour.intrinsic == Some(Intrinsic::Assume) {
            self.paths.assume(&self.editor, data.operands[1], block);
            self.tell_conditions();
            return None;
        }
        let is_free = matches!(data.kind, Kind::Call(own) if module.pools[own].tail != Some(rulec_ir::Tail::MustTail));
        let has_value = data.ty != rulec_ir::Type::VOID && data.ty != rulec_ir::Type::TOKEN;
        if behaviour.memory != Memory::None || behaviour.pinned || !is_free || !has_value {
            return None;
        }
        // On another thread, a function such as that for `errno` gives something else.
        (!may_change_thread(module, self.editor.function)).then(|| self.number(call, block))?
    }

    fn computation(&mut self, instruction: Instruction, block: Block, outcome: Outcome) -> Option<Value> {
        // The graph tells addresses apart by their flags.
        let is_address = matches!(self.editor.function[instruction].kind, Kind::GetElementPtr { .. });
        symbolic::fold(&self.editor, instruction).or_else(|| match outcome {
            Outcome::Kept if !is_address => self.paths.comparison(&self.editor, instruction, block),
            _ => self.number(instruction, block),
        })
    }

    fn rewrite(&mut self, root: Instruction) -> Outcome {
        let Some(terms) = &mut self.terms else { return Outcome::Unknown };
        let operands = self.rewrites.is_some().then(|| self.editor.function[root].operands.to_vec());
        let outcome = terms.rewrite(&mut self.editor, root, &mut Terms::rewrite_here);
        if let (Some(rewrites), Some(operands), Some(rule)) = (&mut self.rewrites, operands, terms.rule) {
            rewrites.push(Rewrite { rule, root, operands });
        }
        outcome
    }

    /// An earlier instruction that is the same, apart from flags and metadata.
    fn number(&mut self, instruction: Instruction, block: Block) -> Option<Value> {
        let earlier =
            self.numbering.find(Key::of(&self.editor, instruction, block), (instruction, block), self.dominators)?;
        let is_address = matches!(self.editor.function[earlier].kind, Kind::GetElementPtr { .. });
        let is_relied_on = self.terms.as_ref().is_some_and(|terms| !is_address || terms.is_read(earlier));
        if is_relied_on && promises_more(&self.editor, earlier, instruction) {
            return None;
        }
        weaken(&mut self.editor, earlier, instruction);
        Some(earlier.into())
    }
}
