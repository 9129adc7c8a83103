//! Turns a chosen tile into machine instructions, after the values that it needs.

use super::instruction::{Computation, State};
use cranelift_entity::{EntityRef, PrimaryMap};
use rulec_dsl::{AccessKind, Evaluator, Form, Library, Register, Rule, Term};
use rulec_ir::{BinaryOperator, Dominators, Kind};
use rulec_machine::Cause;
use rulec_machine::condition::invert;
use rulec_machine::{Access, Action, Argument, Footprint, Instruction, Virtual};
use rulec_rewrite::{Graph, Id, Selection, TileId};
use rulec_target::{Error, Target};
use smallvec::SmallVec;
use std::collections::VecDeque;

/// A machine value as an instruction takes it: a register, a constant, or a variant followed by its inputs.
/// It is a range of the emitter's parts.
#[derive(Clone, Copy, Default)]
pub(super) struct Held {
    start: u32,
    end: u32,
}

/// Where a shared tile was last computed.
#[derive(Clone, Copy)]
struct Instance {
    block: u32,
    era: u32,
    value: Held,
}

/// Blocks must be emitted in a preorder of the dominator tree. Then only a tile's latest instance can dominate.
pub(super) struct Emitter<'a> {
    pub target: &'a Target,
    pub library: &'a Library,
    pub graph: &'a Graph<'a>,
    selection: &'a Selection,
    /// `None` if there is one block.
    dominators: Option<&'a Dominators<u32>>,
    pub instructions: Vec<Instruction>,
    pub banks: PrimaryMap<Virtual, Option<u8>>,
    pub state: Vec<State>,
    /// By class.
    opaques: Vec<Option<Argument>>,
    pub parts: Vec<Argument>,
    /// The terms of the tiles that are being built.
    terms: Vec<Made>,
    /// By tile.
    instances: Vec<Option<Instance>>,
    /// The latest instructions of this era that have several results, and no effect but perhaps a trap.
    pub several: VecDeque<Computation>,
    block: u32,
    /// Changes with each block and call. A rematerialisable value is not kept beyond that.
    era: u32,
    /// The position of the graph's record, if it is traced.
    record: Option<u32>,
    /// Every instance of a shared tile, if a debugger is to be told.
    pub built: Option<Vec<(TileId, Held)>>,
    /// The stack pointer, if not every instruction can read it.
    pub special: Option<Register>,
}

/// One tile on its way to instructions.
pub(super) struct Progress<'a> {
    pub rule: &'a Rule,
    pub keep: bool,
    pub access: AccessKind,
    pub alignment: u8,
    pub footprint: Option<Footprint>,
    pub origin: Option<u32>,
    pub cause: Cause,
    /// It only adds an immediate to a register, which may then be any.
    adds_immediate: bool,
    first_term: usize,
}

#[derive(Clone, Copy)]
enum Made {
    Value(Held),
    /// An operand that is built where it is used, so that nothing comes between machine state and its reader.
    Inline(TileId),
}

impl<'a> Emitter<'a> {
    pub fn new(
        target: &'a Target,
        graph: &'a Graph<'a>,
        selection: &'a Selection,
        dominators: Option<&'a Dominators<u32>>,
    ) -> Self {
        Emitter {
            target,
            library: &target.rules.library,
            graph,
            selection,
            dominators,
            instructions: Vec::with_capacity(16),
            banks: PrimaryMap::with_capacity(graph.class_count()),
            state: Vec::new(),
            opaques: vec![None; graph.class_count()],
            parts: Vec::with_capacity(2 * graph.class_count()),
            terms: Vec::with_capacity(32),
            instances: vec![None; selection.tiles.len()],
            several: VecDeque::new(),
            block: 0,
            era: 0,
            record: graph.publish(Some(selection)),
            built: None,
            special: None,
        }
    }

    pub fn start_block(&mut self, block: u32, state: &[State]) {
        self.block = block;
        state.clone_into(&mut self.state);
        self.forget_constants();
    }

    pub fn forget_constants(&mut self) {
        self.era += 1;
        self.several.clear();
    }

    pub fn get(&self, held: Held) -> &[Argument] {
        &self.parts[held.start as usize..held.end as usize]
    }

    /// The parts from a position on.
    pub fn since(&self, start: usize) -> Held {
        Held { start: start as u32, end: self.parts.len() as u32 }
    }

    pub fn hold(&mut self, parts: &[Argument]) -> Held {
        // They are so few that a call of `memcpy` would take longer.
        parts.iter().for_each(|&part| self.parts.push(part));
        self.since(self.parts.len() - parts.len())
    }

    /// Says where a value of the skeleton is.
    pub fn bind(&mut self, id: Id, argument: Argument) {
        self.opaques[usize::from(id)] = Some(argument);
    }

    fn leaf(&mut self, id: Id) -> Argument {
        let (node, machine) = (self.graph.node(id), &self.library.machine);
        if let Some(register) = node.pinned() {
            return Argument::Real(register, Access::Read);
        }
        let bank = || machine.home(node.ty).and_then(|class| machine.classes[class].bank);
        *self.opaques[usize::from(id)].get_or_insert_with(|| Argument::Virtual(self.banks.push(bank()), Access::Read))
    }

    /// The register of a value that the skeleton defines.
    pub fn opaque(&mut self, id: Id) -> Virtual {
        let leaf = self.leaf(id);
        self.allocatable(leaf)
    }

    /// A register that the allocator may move, which a pinned one is not.
    pub fn allocatable(&mut self, argument: Argument) -> Virtual {
        match argument {
            Argument::Virtual(register, _) => register,
            Argument::Real(real, _) => {
                let copy = self.banks.push(Some(real.bank));
                self.instructions
                    .push(Instruction::new(Action::Copy, [Argument::Virtual(copy, Access::Write), argument]));
                copy
            }
            _ => unreachable!("the rule checker lets only a register fill a register's place"),
        }
    }

    /// A value for an input that only some registers may fill. A pinned register that is none of those is copied, and so
    /// is a special one unless the input's set names it.
    pub fn within(&mut self, progress: &Progress, value: Held, registers: u64) -> Held {
        let is_refused = |register: Register| match registers {
            u64::MAX => self.special == Some(register) && !progress.adds_immediate,
            _ => registers >> register.index & 1 == 0,
        };
        match *self.get(value) {
            [pinned @ Argument::Real(register, _)] if is_refused(register) => {
                let copy = Argument::Virtual(self.allocatable(pinned), Access::Read);
                self.hold(&[copy])
            }
            _ => value,
        }
    }

    /// A value that the skeleton requires, in a register.
    pub fn value(&mut self, id: Id) -> Result<Virtual, Error> {
        let held = self.shared(self.selection.tile(id))?;
        Ok(self.allocatable(self.get(held)[0]))
    }

    /// Emits what belongs at the place where the input computed a value.
    pub fn compute(&mut self, id: Id) -> Result<(), Error> {
        self.selection.placed(id).iter().try_for_each(|tile| self.shared(*tile).map(drop))
    }

    fn available(&self, tile: TileId) -> Option<Held> {
        let instance = self.instances[tile.index()]?;
        let usable = match self.graph.is_rematerialisable(self.selection.tiles[tile].class) {
            // What takes no instruction is made for each use, so that overwriting it needs no copy.
            true => instance.era == self.era && !self.is_free(tile),
            false => self.dominators.is_none_or(|dominators| dominators.dominates(instance.block, self.block)),
        };
        usable.then_some(instance.value)
    }

    fn is_free(&self, tile: TileId) -> bool {
        self.selection.tiles[tile].rule.is_some_and(|rule| self.target.rules.lowering(rule).is_free)
    }

    #[inline]
    pub fn shared(&mut self, tile: TileId) -> Result<Held, Error> {
        self.available(tile).map_or_else(|| self.compute_shared(tile), Ok)
    }

    fn compute_shared(&mut self, tile: TileId) -> Result<Held, Error> {
        self.prepare(tile)?;
        let value = self.build(tile)?;
        self.instances[tile.index()] = Some(Instance { block: self.block, era: self.era, value });
        if let Some(built) = &mut self.built {
            built.push((tile, value));
        }
        Ok(value)
    }

    /// The classes that are in registers of the kind that is usual for their types, each with such a register.
    pub fn registers(&self) -> Vec<(Id, Virtual)> {
        let computed = self.built.iter().flatten().filter_map(|&(tile, value)| {
            let tile = &self.selection.tiles[tile];
            let home = self.library.machine.home(self.graph.ty(tile.class))?;
            (tile.form == Form::Register(home)).then_some((tile.class, *self.get(value).first()?))
        });
        let given = self.opaques.iter().enumerate().filter_map(|(id, &argument)| Some((Id::from(id), argument?)));
        let in_register = |(id, argument)| match argument {
            Argument::Virtual(register, _) => Some((id, register)),
            _ => None,
        };
        given.chain(computed).filter_map(in_register).collect()
    }

    /// Computes the registers that a tile reads, also through its inline operands.
    fn prepare(&mut self, tile: TileId) -> Result<(), Error> {
        for &operand in self.selection.operands(tile) {
            if !self.selection.tiles[operand].is_shared {
                self.prepare(operand)?;
                if self.disturbs_state(operand) {
                    let value = self.build(operand)?;
                    self.instances[operand.index()] = Some(Instance { block: self.block, era: self.era, value });
                }
            } else {
                self.shared(operand)?;
            }
        }
        Ok(())
    }

    /// Whether an inline operand overwrites state that it does not hold. It is then built ahead, like a register, so that
    /// it cannot come between other state and its reader.
    fn disturbs_state(&self, tile: TileId) -> bool {
        let tile = &self.selection.tiles[tile];
        tile.rule.is_some_and(|rule| self.target.rules.lowering(rule).disturbs_state)
    }

    /// What a tile's only access touches.
    fn footprint(&self, tile: TileId) -> Option<Footprint> {
        let (base, range) = self.selection.tiles[tile].footprint(self.graph)?;
        let (offset, bytes) = (range.start, range.end - range.start);
        Some(Footprint {
            base: usize::from(base) as u32,
            offset: offset.try_into().ok()?,
            bytes: u16::try_from(bytes).ok()?.try_into().ok()?,
        })
    }

    fn adds_immediate(&self, id: TileId) -> bool {
        let (tiles, node) = (&self.selection.tiles, self.graph.node(self.selection.tiles[id].class));
        let is_immediate = |&tile: &TileId| !tiles[tile].is_shared && self.selection.operands(tile).is_empty();
        matches!(node.operands(), &[base, offset] if self.graph.node(base).pinned().is_some() && self.graph.value(offset).is_some())
            && Some(node.opcode) == self.target.rules.dictionary.opcode(Kind::Binary(BinaryOperator::Add))
            && self.selection.operands(id).iter().filter(|tile| !is_immediate(tile)).count() == 1
    }

    fn build(&mut self, id: TileId) -> Result<Held, Error> {
        let tile = &self.selection.tiles[id];
        let Some((rule, lowering)) = tile.rule.map(|id| (&self.library.rules[id], self.target.rules.lowering(id)))
        else {
            let leaf = self.leaf(tile.class);
            return Ok(self.hold(&[leaf]));
        };
        let cause = Cause::new(self.record, id);
        if lowering.may_be_unusable {
            self.target.check_usable(rule)?;
        }
        let (keep, access) = (self.graph.has_effect(tile.class), self.graph.node(tile.class).access);
        let progress = Progress {
            rule,
            cause,
            keep,
            access,
            alignment: tile.alignment,
            footprint: lowering.has_one_access.then(|| self.footprint(id)).flatten(),
            origin: self.graph.origin(tile.class),
            adds_immediate: self.special.is_some() && self.adds_immediate(id),
            first_term: self.terms.len(),
        };
        let mut operands = self.selection.operands(id).iter().copied();
        for term in &rule.terms {
            let value = match term {
                Term::Matched(_) | Term::Constant { .. } | Term::Operation { .. } => Held::default(),
                Term::Held { .. } => match operands.next().expect("a tile has an operand for each held term") {
                    operand if self.selection.tiles[operand].is_shared => self.shared(operand)?,
                    operand => {
                        self.terms.push(Made::Inline(operand));
                        continue;
                    }
                },
                Term::Immediate { local, .. } => {
                    self.hold(&[Argument::Constant(self.target.rules.constant_table.intern(&tile.locals[*local]))])
                }
                Term::Variant { variant, inputs } => {
                    let mut parts = SmallVec::<[Argument; 8]>::from_slice(&[Argument::Variant(*variant)]);
                    for (input, field) in inputs.iter().zip(&self.library.variants[*variant].template.inputs) {
                        let value = self.term(&progress, *input)?;
                        let value = self.within(&progress, value, field.within);
                        self.get(value).iter().for_each(|&part| parts.push(part));
                    }
                    self.hold(&parts)
                }
                Term::Instruction { instruction, inputs, predicate } => {
                    self.instruction(&progress, *instruction, inputs, *predicate)?
                }
                Term::Part { of, index } => {
                    let whole = self.term(&progress, *of)?;
                    let start =
                        whole.start + *index as u32 + u32::from(matches!(self.get(whole)[0], Argument::Variant(_)));
                    Held { start, end: start + 1 }
                }
                Term::Inverse(condition) => {
                    let (Held { start, end }, copy) = (self.term(&progress, *condition)?, self.parts.len());
                    self.parts.extend_from_within(start as usize..end as usize);
                    invert(self.target, &mut Evaluator::default(), &mut self.parts[copy..])?;
                    self.since(copy)
                }
            };
            self.terms.push(Made::Value(value));
        }
        let result = self.term(&progress, rule.result);
        self.terms.truncate(progress.first_term);
        result
    }

    #[inline]
    pub fn term(&mut self, progress: &Progress, index: usize) -> Result<Held, Error> {
        match self.terms[progress.first_term + index] {
            Made::Value(value) => Ok(value),
            Made::Inline(tile) => self.inline(tile),
        }
    }

    fn inline(&mut self, tile: TileId) -> Result<Held, Error> {
        if let Some(ahead) = self.instances[tile.index()] {
            return Ok(ahead.value);
        }
        if let Some((_, value)) = self.state.iter().filter_map(|state| state.operand).find(|own| own.0 == tile) {
            return Ok(value);
        }
        let value = self.build(tile)?;
        let mut registers =
            self.get(value).iter().filter(|part| matches!(part, Argument::Virtual(..) | Argument::Real(..)));
        if let (Some(&Argument::Virtual(only, _)), None) = (registers.next(), registers.next())
            && let Some(state) = self.state.iter_mut().find(|state| state.value == only)
        {
            state.operand = Some((tile, value));
        }
        Ok(value)
    }
}
