//! Lowers what the engine needs after allocation (moves, spills, stack adjustments, jumps) with the target's ordinary
//! rules, so that far offsets and large frames need no rules of their own.

use super::tile::Emitter;
use crate::code::{Access, Argument, Instruction, Request, Virtual};
use crate::symbol::Symbols;
use crate::{Error, Target};
use rulec_dsl::{Bits, Register, Type, Value};
use rulec_rewrite::{Builder, Detached, Graph, Id, Node, Selection, Usage};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Instructions over real registers.
pub struct Lowered {
    pub instructions: Vec<Instruction>,
    pub uses_scratch: bool,
}

/// Remembers every answer, since most functions ask the same things.
pub struct Requests<'t> {
    target: &'t Target,
    answers: FxHashMap<Request, Option<Lowered>>,
}

impl<'t> Requests<'t> {
    pub fn new(target: &'t Target) -> Self {
        Requests { target, answers: FxHashMap::default() }
    }

    /// `None` if no rule matches.
    pub fn lower(&mut self, request: Request) -> Result<Option<&Lowered>, Error> {
        let answer = match self.answers.entry(request) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(lower(self.target, request)?),
        };
        Ok(answer.as_ref())
    }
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

    fn build(&mut self, request: Request) -> Option<Id> {
        match request {
            Request::Copy { from, .. } => {
                let ty = self.target.banks[usize::from(from.bank)].ty;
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
            Request::Jump | Request::JumpFar => {
                let ty = self.target.machine().symbol();
                let to = self.builder.graph.constant(ty, Value::Unknown { id: Symbols::TAKEN, width: ty.bits });
                self.operation(if request == Request::Jump { "jump" } else { "jump_far" }, Type::VOID, &[to])
            }
            Request::Return => self.operation("return", Type::VOID, &[]),
            Request::Push { bank, set } => self.register_set("push", bank, set),
            Request::Pop { bank, set } => self.register_set("pop", bank, set),
            Request::PopReturn { bank, set } => self.register_set("pop_return", bank, set),
        }
    }
}

fn lower(target: &Target, request: Request) -> Result<Option<Lowered>, Error> {
    let to = match request {
        Request::Add { to, base, offset: 0 } if to == base => {
            return Ok(Some(Lowered { instructions: Vec::new(), uses_scratch: false }));
        }
        Request::Add { to, base, offset: 0 } => return lower(target, Request::Copy { to, from: base }),
        Request::Copy { to, .. } | Request::Load { to, .. } | Request::Add { to, .. } => Some(to),
        _ => None,
    };
    let mut graph = Graph::new(&target.rules);
    let mut term = Term { target, builder: Detached::new(&mut graph), inputs: Vec::new() };
    let Some(root) = term.build(request) else { return Ok(None) };
    let (inputs, placed) = (term.inputs, term.builder.placed);
    let mut usage = Usage::default();
    placed.iter().for_each(|id| usage.define(&graph, *id));
    usage.require(root);
    let selection = match Selection::new(&mut graph, &usage) {
        Err(error) if error.rule.is_none() => return Ok(None),
        selection => selection?,
    };
    let mut emitter = Emitter::new(target, &graph, &selection, None);
    emitter.opaques.extend(inputs.iter().map(|(id, register)| (*id, Argument::Real(*register, Access::Read))));
    placed.iter().try_for_each(|id| emitter.compute(*id))?;
    let result = emitter.shared(selection.tile(root))?;
    let result = if let Some(Argument::Virtual(result, _)) = result.first() { Some(*result) } else { None };
    // The register being written is free until the end, unless the request reads it or interrupts depend on it.
    let is_free = |to: &Register| {
        to.bank == target.scratch.bank && *to != target.stack_pointer && inputs.iter().all(|(_, input)| input != to)
    };
    let assignment = Assignment { result: result.zip(to), temporary: to.filter(is_free).unwrap_or(target.scratch) };
    let too_much = || {
        Error::new(format!("the rules for {request:?} need more than one scratch register, or overwrite machine state"))
    };
    if to.is_some() != result.is_some() || !emitter.state.is_empty() {
        return Err(too_much());
    }
    let mut instructions = emitter.instructions;
    let used_temporary =
        assignment.apply(&mut instructions, |register| emitter.banks[register]).ok_or_else(too_much)?;
    let in_place = to.is_some_and(|to| is_free(&to));
    let clash = used_temporary && inputs.iter().any(|(_, input)| *input == assignment.temporary);
    if clash { Err(too_much()) } else { Ok(Some(Lowered { instructions, uses_scratch: used_temporary && !in_place })) }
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
                    Access::WriteOver(_) => real(register) == self.temporary,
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
