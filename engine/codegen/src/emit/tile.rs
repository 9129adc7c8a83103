//! Turns a chosen tile into machine instructions, after the values that it needs.

use crate::code::{Access, Action, Argument, Instruction, Virtual};
use crate::condition::invert;
use crate::provenance::Cause;
use crate::{Error, Target};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use rulec_dsl::{ClassId, Constraint, Evaluator, InstructionId, Library, Ordering, Predicate, Rule, Term};
use rulec_ir::Dominators;
use rulec_rewrite::{Graph, Id, Selection, TileId};
use smallvec::{SmallVec, smallvec};
use std::collections::VecDeque;

/// A machine value as an instruction takes it: a register, a constant, or a variant followed by its inputs.
pub(super) type Held = SmallVec<[Argument; 3]>;

/// How many instructions with several results are remembered, for other tiles that want another of their results.
const REMEMBERED: usize = 16;

/// Where a shared tile was last computed.
#[derive(Clone)]
struct Instance {
    block: u32,
    era: u32,
    value: Held,
}

/// What a piece of machine state holds.
#[derive(Clone)]
pub(super) struct State {
    class: ClassId,
    value: Virtual,
    /// The instruction that set it and did nothing else, which need not be repeated.
    test: Option<(InstructionId, Held)>,
    /// The operand that was last built from it alone, which need not be built again either.
    operand: Option<(TileId, Held)>,
}

/// Blocks must be emitted in a preorder of the dominator tree. Then only a tile's latest instance can dominate.
pub(super) struct Emitter<'a> {
    library: &'a Library,
    pub graph: &'a Graph<'a>,
    selection: &'a Selection,
    /// `None` if there is one block.
    dominators: Option<&'a Dominators<u32>>,
    pub instructions: Vec<Instruction>,
    pub banks: PrimaryMap<Virtual, Option<u8>>,
    pub state: Vec<State>,
    pub opaques: rustc_hash::FxHashMap<Id, Argument>,
    instances: SecondaryMap<TileId, Option<Instance>>,
    /// The latest pure instructions of this era that have several results, with their inputs and results.
    several: VecDeque<(InstructionId, Held, Held)>,
    block: u32,
    /// Changes with each block and call. A rematerialisable value is not kept beyond that.
    era: u32,
    /// The position of the graph's record, if it is traced.
    record: Option<u32>,
}

/// One tile on its way to instructions.
struct Progress<'a> {
    rule: &'a Rule,
    keep: bool,
    cause: Cause,
    terms: SmallVec<[Made; 8]>,
}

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
            library: &target.rules.library,
            graph,
            selection,
            dominators,
            instructions: Vec::new(),
            banks: PrimaryMap::new(),
            state: Vec::new(),
            opaques: Default::default(),
            instances: SecondaryMap::with_capacity(selection.tiles.len()),
            several: VecDeque::new(),
            block: 0,
            era: 0,
            record: graph.publish(Some(selection)),
        }
    }

    pub fn start_block(&mut self, block: u32, state: Vec<State>) {
        (self.block, self.state) = (block, state);
        self.forget_constants();
    }

    pub fn forget_constants(&mut self) {
        self.era += 1;
        self.several.clear();
    }

    fn leaf(&mut self, id: Id) -> Argument {
        let (node, machine) = (self.graph.node(id), &self.library.machine);
        if let Some(register) = node.pinned() {
            return Argument::Real(register, Access::Read);
        }
        let bank = || machine.home(node.ty).and_then(|class| machine.classes[class].bank);
        self.opaques.entry(id).or_insert_with(|| Argument::Virtual(self.banks.push(bank()), Access::Read)).clone()
    }

    /// The register of a value that the skeleton defines.
    pub fn opaque(&mut self, id: Id) -> Virtual {
        let leaf = self.leaf(id);
        self.allocatable(&leaf)
    }

    /// A register that the allocator may move, which a pinned one is not.
    fn allocatable(&mut self, argument: &Argument) -> Virtual {
        match *argument {
            Argument::Virtual(register, _) => register,
            Argument::Real(real, _) => {
                let copy = self.banks.push(Some(real.bank));
                self.instructions
                    .push(Instruction::new(Action::Copy, [Argument::Virtual(copy, Access::Write), argument.clone()]));
                copy
            }
            _ => unreachable!("the rule checker lets only a register fill a register's place"),
        }
    }

    /// A value that the skeleton requires, in a register.
    pub fn value(&mut self, id: Id) -> Result<Virtual, Error> {
        let held = self.shared(self.selection.tile(id))?;
        Ok(self.allocatable(&held[0]))
    }

    /// Emits what belongs at the place where the input computed a value.
    pub fn compute(&mut self, id: Id) -> Result<(), Error> {
        self.selection.placed(id).iter().try_for_each(|tile| self.shared(*tile).map(drop))
    }

    fn available(&self, tile: TileId) -> Option<&Held> {
        let instance = self.instances[tile].as_ref()?;
        let usable = match self.graph.is_rematerialisable(self.selection.tiles[tile].class) {
            // What takes no instruction is made for each use, so that overwriting it needs no copy.
            true => instance.era == self.era && !self.is_free(tile),
            false => self.dominators.is_none_or(|dominators| dominators.dominates(instance.block, self.block)),
        };
        usable.then_some(&instance.value)
    }

    fn is_free(&self, tile: TileId) -> bool {
        let is_empty = |term: &Term| matches!(term, Term::Instruction { instruction, .. } if self.library.instructions[*instruction].size == 0);
        self.selection.tiles[tile].rule.is_some_and(|rule| self.library.rules[rule].terms.iter().all(is_empty))
    }

    pub fn shared(&mut self, tile: TileId) -> Result<Held, Error> {
        if let Some(value) = self.available(tile) {
            return Ok(value.clone());
        }
        self.prepare(tile)?;
        let value = self.build(tile)?;
        self.instances[tile] = Some(Instance { block: self.block, era: self.era, value: value.clone() });
        Ok(value)
    }

    /// Computes the registers that a tile reads, also through its inline operands.
    fn prepare(&mut self, tile: TileId) -> Result<(), Error> {
        for &operand in &self.selection.tiles[tile].operands {
            if !self.library.is_shared(self.selection.tiles[operand].form) {
                self.prepare(operand)?;
            } else if self.available(operand).is_none() {
                self.shared(operand)?;
            }
        }
        Ok(())
    }

    fn build(&mut self, id: TileId) -> Result<Held, Error> {
        let tile = &self.selection.tiles[id];
        let Some(rule) = tile.rule.map(|rule| &self.library.rules[rule]) else {
            return Ok(smallvec![self.leaf(tile.class)]);
        };
        let cause = Cause(self.record.map(|record| (record, id)));
        let mut progress = Progress { rule, cause, keep: self.graph.has_effect(tile.class), terms: SmallVec::new() };
        let mut operands = tile.operands.iter().copied();
        for term in &rule.terms {
            let value = match term {
                Term::Matched(_) | Term::Constant { .. } | Term::Operation { .. } => Held::new(),
                Term::Held { form, .. } => match operands.next().expect("a tile has an operand for each held term") {
                    operand if self.library.is_shared(*form) => self.shared(operand)?,
                    operand => {
                        progress.terms.push(Made::Inline(operand));
                        continue;
                    }
                },
                Term::Immediate { local, .. } => smallvec![Argument::Constant(tile.locals[*local].clone())],
                Term::Variant { variant, inputs } => {
                    let mut value: Held = smallvec![Argument::Variant(*variant)];
                    for input in inputs {
                        value.extend(self.term(&progress, *input)?);
                    }
                    value
                }
                Term::Instruction { instruction, inputs, predicate } => {
                    self.instruction(&progress, *instruction, inputs, *predicate)?
                }
                Term::Part { of, index } => {
                    let whole = self.term(&progress, *of)?;
                    smallvec![whole[index + usize::from(matches!(whole[0], Argument::Variant(_)))].clone()]
                }
                Term::Inverse(condition) => {
                    let mut value = self.term(&progress, *condition)?;
                    invert(self.library, &mut Evaluator::default(), &mut value)?;
                    value
                }
            };
            progress.terms.push(Made::Value(value));
        }
        self.term(&progress, rule.result)
    }

    fn term(&mut self, progress: &Progress, index: usize) -> Result<Held, Error> {
        match &progress.terms[index] {
            Made::Value(value) => Ok(value.clone()),
            Made::Inline(tile) => self.inline(*tile),
        }
    }

    fn inline(&mut self, tile: TileId) -> Result<Held, Error> {
        if let Some((_, value)) = self.state.iter().filter_map(|state| state.operand.as_ref()).find(|own| own.0 == tile)
        {
            return Ok(value.clone());
        }
        let value = self.build(tile)?;
        let mut registers = value.iter().filter(|part| matches!(part, Argument::Virtual(..) | Argument::Real(..)));
        if let (Some(&Argument::Virtual(only, _)), None) = (registers.next(), registers.next())
            && let Some(state) = self.state.iter_mut().find(|state| state.value == only)
        {
            state.operand = Some((tile, value.clone()));
        }
        Ok(value)
    }

    /// Emits an instruction, and gives its results.
    fn instruction(
        &mut self,
        progress: &Progress,
        id: InstructionId,
        inputs: &[usize],
        predicate: Option<Predicate>,
    ) -> Result<Held, Error> {
        let (template, classes) = (&self.library.instructions[id], &self.library.machine.classes);
        let (mut read, mut positions) = (SmallVec::<[Argument; 8]>::new(), SmallVec::<[u8; 4]>::new());
        for (index, (term, input)) in inputs.iter().zip(&template.inputs).enumerate() {
            positions.push((template.outputs.len() + read.len()) as u8);
            let value = self.term(progress, *term)?;
            if input.fixed.is_some()
                || template.outputs.iter().any(|output| output.constraint == Constraint::Tied(index))
            {
                read.push(Argument::Virtual(
                    self.allocatable(&value[0]),
                    input.fixed.map_or(Access::Read, Access::ReadFrom),
                ));
            } else {
                read.extend(value);
            }
        }
        if template.outputs.iter().any(|output| matches!(output.constraint, Constraint::Tied(_))) {
            self.separate_fixed(&mut read);
        }
        if let Some(Predicate { condition, otherwise }) = predicate {
            read.extend(self.term(progress, condition)?);
            let otherwise = self.term(progress, otherwise)?;
            read.push(Argument::Virtual(self.allocatable(&otherwise[0]), Access::Read));
        }
        self.check_state(progress.rule, &read)?;
        let is_state = |class: ClassId| classes[class].bank.is_none();
        let is_test = template.ordering == Ordering::Pure
            && predicate.is_none()
            && matches!(template.outputs[..], [only] if is_state(only.class));
        let same_test = |state: &&State| {
            state.test.as_ref().is_some_and(|(earlier, inputs)| *earlier == id && inputs[..] == read[..])
        };
        if let Some(state) = self.state.iter().find(same_test).filter(|_| is_test) {
            return Ok(smallvec![Argument::Virtual(state.value, Access::Read)]);
        }
        let has_several = template.ordering == Ordering::Pure
            && template.results > 1
            && !template.outputs.iter().any(|output| is_state(output.class));
        let inputs: Option<Held> = has_several.then(|| read.iter().cloned().collect());
        if let Some((.., results)) =
            self.several.iter().find(|known| known.0 == id && Some(&known.1) == inputs.as_ref())
        {
            return Ok(results.clone());
        }
        self.state.retain(|state| {
            !template.clobbered_state.contains(&state.class)
                && template.outputs.iter().all(|output| output.class != state.class)
        });
        let (mut arguments, mut results) = (SmallVec::new(), Held::new());
        for output in &template.outputs {
            let register = self.banks.push(classes[output.class].bank);
            let access = match output.constraint {
                _ if is_state(output.class) => Access::Write,
                Constraint::Any if predicate.is_some() => {
                    Access::WriteOver((template.outputs.len() + read.len() - 1) as u8)
                }
                Constraint::Any => Access::Write,
                Constraint::Early => Access::WriteEarly,
                Constraint::Fixed(real) => Access::WriteTo(real),
                Constraint::Tied(input) => Access::WriteOver(positions[input]),
            };
            if is_state(output.class) {
                self.state.push(State {
                    class: output.class,
                    value: register,
                    operand: None,
                    test: is_test.then(|| (id, read.iter().cloned().collect())),
                });
            }
            arguments.push(Argument::Virtual(register, access));
            results.push(Argument::Virtual(register, Access::Read));
        }
        arguments.extend(read);
        results.truncate(template.results);
        if let Some(inputs) = inputs {
            self.several.truncate(REMEMBERED - 1);
            self.several.push_front((id, inputs, results.clone()));
        }
        let keep = progress.keep && (template.ordering > Ordering::Trapping || template.results == 0);
        self.instructions.push(Instruction {
            action: Action::Plain(id),
            arguments,
            predicated: predicate.is_some(),
            keep,
            cause: progress.cause,
            note: Default::default(),
        });
        Ok(results)
    }

    /// Copies a value that is wanted in several fixed registers. Beside a tied result, the allocator would copy too late.
    pub fn separate_fixed(&mut self, read: &mut [Argument]) {
        for position in 0..read.len() {
            let Argument::Virtual(value, access @ Access::ReadFrom(_)) = read[position] else { continue };
            let is_same = |earlier: &Argument| matches!(*earlier, Argument::Virtual(other, Access::ReadFrom(_)) if other == value);
            if read[..position].iter().any(is_same) {
                let copy = self.banks.push(self.banks[value]);
                let arguments = [Argument::Virtual(copy, Access::Write), Argument::Virtual(value, Access::Read)];
                self.instructions.push(Instruction::new(Action::Copy, arguments));
                read[position] = Argument::Virtual(copy, access);
            }
        }
    }

    /// State cannot be saved, so a rule must read it before it overwrites it.
    fn check_state(&self, rule: &Rule, read: &[Argument]) -> Result<(), Error> {
        let is_stale = |argument: &Argument| match argument {
            Argument::Virtual(register, _) => {
                self.banks[*register].is_none() && self.state.iter().all(|state| state.value != *register)
            }
            _ => false,
        };
        if read.iter().any(is_stale) {
            let message = format!("rule `{}` overwrites machine state before its last use", rule.name);
            return Err(Error { rule: Some(rule.span), ..Error::new(message) });
        }
        Ok(())
    }
}
