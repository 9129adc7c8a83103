//! Lowers what the engine needs after allocation (moves, spills, stack adjustments, jumps) with the target's ordinary
//! rules, so that far offsets and large frames need no rules of their own.

use super::tile::Emitter;
use cranelift_entity::PrimaryMap;
use rulec_dsl::{Bits, Register, Type, Value};
use rulec_machine::Symbols;
use rulec_machine::{Access, Argument, Instruction, Lower, Lowered, Note, Request, Virtual};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, Selection, Usage};
use rulec_target::{Error, Target};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Remembers every answer, since most functions ask the same things.
pub struct Requests<'t> {
    target: &'t Target,
    /// By the request with its registers blanked.
    outlines: FxHashMap<Request, Option<Outline>>,
    answers: FxHashMap<Request, Option<Lowered>>,
}

impl<'t> Requests<'t> {
    pub fn new(target: &'t Target) -> Self {
        Requests { target, outlines: FxHashMap::default(), answers: FxHashMap::default() }
    }
}

impl Lower for Requests<'_> {
    fn lower(&mut self, request: Request) -> Result<Option<&Lowered>, Error> {
        let request = match request {
            Request::Add { to, base, offset: 0 } if to != base => Request::Copy { to, from: base },
            _ => request,
        };
        let answer = match self.answers.entry(request) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let (blank, registers) = blanked(request);
                let outline = match self.outlines.entry(blank) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(Outline::new(self.target, blank)?),
                };
                entry.insert(outline.as_ref().map(|outline| outline.fill(self.target, request, registers)).transpose()?)
            }
        };
        Ok(answer.as_ref())
    }
}

/// The register that a request writes, and the two that it may read.
type Roles = [Option<Register>; 3];

/// A request in which the index of each register is that of its role, and the registers that it had.
fn blanked(mut request: Request) -> (Request, Roles) {
    let places = match &mut request {
        Request::Copy { to, from: base } | Request::Load { to, base, .. } | Request::Add { to, base, .. } => {
            [Some(to), Some(base), None]
        }
        Request::Store { from, base, .. } => [None, Some(base), Some(from)],
        Request::JumpIndirect { base } => [None, Some(base), None],
        Request::Address { to } => [Some(to), None, None],
        _ => [None, None, None],
    };
    let mut roles = Roles::default();
    for (index, register) in (0..).zip(places).filter_map(|(index, place)| Some((index, place?))) {
        roles[usize::from(index)] = Some(std::mem::replace(register, Register { index, ..*register }));
    }
    (request, roles)
}

/// A request as a term over real registers.
struct Term<'g, 't> {
    target: &'t Target,
    builder: Detached<'g, 't>,
    inputs: Vec<(Id, Register)>,
}

impl Term<'_, '_> {
    fn input(&mut self, ty: Type, register: Register) -> Id {
        let id = self.builder.graph.opaque(ty);
        self.inputs.push((id, register));
        id
    }

    fn operation(&mut self, name: &str, ty: Type, operands: &[Id]) -> Option<Id> {
        Some(self.builder.add(Node::new(self.target.rules.library.opcode(name)?, ty, operands)))
    }

    fn address(&mut self, base: Register, offset: i32) -> Option<Id> {
        let ty = self.target.machine().address();
        let operands = [self.input(ty, base), self.builder.graph.number(ty, offset.into())];
        self.operation("add", ty, &operands)
    }

    /// The address and alignment of a slot. Slots are aligned to their size, or to a word if that is less.
    fn slot(&mut self, ty: Type, base: Register, offset: i32) -> Option<[Id; 2]> {
        let alignment = ty.bytes().min(self.target.stack_alignment).min(1 << offset.trailing_zeros().min(16));
        Some([self.address(base, offset)?, self.builder.graph.number(Type::int(32), alignment.into())])
    }

    fn register_set(&mut self, name: &str, bank: u8, set: u64) -> Option<Id> {
        let bank = Value::Atom(self.target.rules.library.atom(&format!("bank{bank}"))?);
        let graph = &mut self.builder.graph;
        let operands = [graph.constant(Type::ATOM, bank), graph.constant(Type::int(64), Bits::new(64, set).into())];
        self.operation(name, Type::VOID, &operands)
    }

    fn with_symbol(&mut self, name: &str, result: Type) -> Option<Id> {
        let ty = self.target.machine().symbol();
        let symbol = self.builder.graph.constant(ty, Value::Unknown { id: Symbols::TAKEN, width: ty.bits });
        self.operation(name, result, &[symbol])
    }

    fn build(&mut self, request: Request) -> Option<Id> {
        match request {
            Request::Copy { from, .. } => {
                let ty = self.target.registers.ty(from);
                let from = self.input(ty, from);
                self.operation("copy", ty, &[from])
            }
            Request::Load { ty, base, offset, .. } => {
                self.slot(ty, base, offset).and_then(|slot| self.operation("load", ty, &slot))
            }
            Request::Store { ty, from, base, offset } => {
                let (value, [address, alignment]) = (self.input(ty, from), self.slot(ty, base, offset)?);
                self.operation("store", Type::VOID, &[value, address, alignment])
            }
            Request::Add { base, offset, .. } => self.address(base, offset),
            Request::Jump => self.with_symbol("jump", Type::VOID),
            Request::JumpFar => self.with_symbol("jump_far", Type::VOID),
            Request::Call => self.with_symbol("call", Type::VOID),
            Request::Address { .. } => self.with_symbol("symbol", self.target.machine().address()),
            Request::JumpIndirect { base } => {
                let address = self.input(self.target.machine().address(), base);
                self.operation("jump_indirect", Type::VOID, &[address])
            }
            Request::Return => self.operation("return", Type::VOID, &[]),
            Request::Push { bank, set } => self.register_set("push", bank, set),
            Request::Pop { bank, set } => self.register_set("pop", bank, set),
            Request::PopReturn { bank, set } => self.register_set("pop_return", bank, set),
        }
    }
}

/// The instructions for a blanked request, whose results and temporaries are still virtual.
#[derive(Default)]
struct Outline {
    instructions: Vec<Instruction>,
    banks: PrimaryMap<Virtual, Option<u8>>,
    result: Option<Virtual>,
    /// It overwrites machine state, or a register that may be in use.
    has_side_effects: bool,
}

impl Outline {
    fn new(target: &Target, request: Request) -> Result<Option<Outline>, Error> {
        if let Request::Add { offset: 0, .. } = request {
            return Ok(Some(Outline::default()));
        }
        let mut graph = Graph::new(&target.rules);
        let mut term = Term { target, builder: Detached::new(&mut graph), inputs: Vec::new() };
        let Some(root) = term.build(request) else { return Ok(None) };
        let (inputs, placed) = (term.inputs, term.builder.placed);
        let mut usage = Usage::default();
        placed.iter().for_each(|id| usage.define(&graph, *id));
        usage.require(root);
        let Some(selection) = Selection::attempt(&mut graph, &usage)? else { return Ok(None) };
        let mut emitter = Emitter::new(target, &graph, &selection, None);
        inputs.iter().for_each(|&(id, register)| emitter.bind(id, Argument::Real(register, Access::Read)));
        placed.iter().try_for_each(|id| emitter.compute(*id))?;
        let result = emitter.shared(selection.tile(root))?;
        let result =
            if let Some(Argument::Virtual(result, _)) = emitter.get(result).first() { Some(*result) } else { None };
        let clobbers = |id| {
            let template = &target.rules.library.instructions[id];
            let is_spare = |&register: &Register| (request, register) == (Request::JumpFar, target.scratch);
            request != Request::Call && !(template.clobbered_state.is_empty() && template.clobbers.iter().all(is_spare))
        };
        let has_side_effects =
            !emitter.state.is_empty() || emitter.instructions.iter().filter_map(Instruction::template).any(clobbers);
        Ok(Some(Outline { instructions: emitter.instructions, banks: emitter.banks, result, has_side_effects }))
    }

    fn fill(&self, target: &Target, request: Request, roles: Roles) -> Result<Lowered, Error> {
        let (to, inputs) = (roles[0], &roles[1..]);
        // The register being written is free until the end, unless the request reads it or interrupts depend on it.
        let free = to
            .filter(|&to| to.bank == target.scratch.bank && to != target.stack_pointer && !inputs.contains(&Some(to)));
        let assignment = Assignment { result: self.result.zip(to), temporary: free.unwrap_or(target.scratch) };
        let mut instructions = self.instructions.clone();
        instructions.iter_mut().for_each(|instruction| instruction.note = Note::default());
        for argument in instructions.iter_mut().flat_map(|instruction| &mut instruction.arguments) {
            if let Argument::Real(register, _) = argument {
                *register = roles[usize::from(register.index)].unwrap_or(*register);
            }
        }
        let is_idle = matches!(request, Request::Add { offset: 0, .. });
        let fits = (to.is_some() == self.result.is_some() || is_idle) && !self.has_side_effects;
        let used =
            assignment.apply(&mut instructions, |register| self.banks[register]).filter(|_| fits).ok_or_else(|| {
                Error::new(format!(
                    "the rules that lower {request} need several temporaries, clobber a register or overwrite machine state"
                ))
            })?;
        // An input can be the scratch register only while that is not reserved, and then this answer is not used.
        Ok(Lowered { instructions, uses_scratch: used && free.is_none() })
    }
}

/// The real registers for the virtual ones of a request.
struct Assignment {
    result: Option<(Virtual, Register)>,
    temporary: Register,
}

impl Assignment {
    /// Says whether the temporary was used. `None` if one is not enough.
    fn apply(&self, instructions: &mut [Instruction], bank: impl Fn(Virtual) -> Option<u8>) -> Option<bool> {
        let real =
            |register| self.result.filter(|(result, _)| *result == register).map_or(self.temporary, |(_, to)| to);
        let mut occupant = None;
        for instruction in instructions {
            instruction.template()?;
            let before = occupant;
            for (register, access) in instruction.virtuals() {
                let fits = match access {
                    Access::Read => Some(register) == before,
                    Access::Write => true,
                    Access::Tied(_) => real(register) == self.temporary,
                    Access::WriteEarly | Access::WriteTo(_) | Access::ReadFrom(_) => false,
                };
                if !fits || bank(register) != Some(real(register).bank) {
                    return None;
                }
                if access.is_write() && self.result.is_none_or(|(result, _)| result != register) {
                    occupant = Some(register);
                }
            }
            for argument in &mut instruction.arguments {
                if let Argument::Virtual(register, access) = *argument {
                    *argument = Argument::Real(real(register), access);
                }
            }
        }
        Some(occupant.is_some())
    }
}
