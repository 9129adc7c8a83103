//! Checks how a body fits together: blocks and their edges, phis, exception pads and dominance.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Checked, Checker, at, fail, require};
use crate::{Block, Cfg, Dominators, ErrorKind, Function, Instruction, InstructionData, Kind, Value};

#[derive(Clone, Copy)]
struct Place {
    block: Block,
    position: u32,
}

struct Flow<'a> {
    checker: Checker<'a>,
    function: &'a Function,
    places: SecondaryMap<Instruction, Option<Place>>,
    cfg: Cfg<Block>,
    dominators: Dominators<Block>,
    /// For each block, the number of edges that enter it from outside what it dominates.
    entering_edges: SecondaryMap<Block, usize>,
}

impl Checker<'_> {
    pub fn body(self, function: &Function) -> Checked {
        let signature = self.pools.signature(self.module.globals[function.global].value_type);
        let has_parameters = function.arguments.values().map(|data| &data.ty).eq(&signature.parameters);
        require(has_parameters, ErrorKind::Type, "the arguments differ from the type of the function")?;
        let mut places = SecondaryMap::with_capacity(function.instructions.len());
        places.resize(function.instructions.len());
        self.place_instructions(function, &mut places)?;
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        let mut entering_edges = SecondaryMap::new();
        entering_edges.resize(function.blocks.len());
        for &block in &function.layout {
            let sources = cfg.predecessors(block).iter();
            entering_edges[block] = sources.filter(|&&source| !dominators.dominates(block, source)).count();
        }
        let flow = Flow { checker: self, function, places, cfg, dominators, entering_edges };
        let mut exception = None;
        for (block, instruction) in function.placed_instructions() {
            let data = &function[instruction];
            at(data.span, flow.instruction(block, instruction, data))?;
            at(data.span, self.exception_handling(function, data, &mut exception))?;
        }
        Ok(())
    }

    fn place_instructions(self, function: &Function, places: &mut SecondaryMap<Instruction, Option<Place>>) -> Checked {
        let structure = |condition, message| require(condition, ErrorKind::Structure, message);
        structure(function.layout.first() == Some(&Block::ENTRY), "the layout must start with the entry block")?;
        let mut is_placed = SecondaryMap::<Block, bool>::new();
        is_placed.resize(function.blocks.len());
        for &block in &function.layout {
            is_placed[block] = true;
            let instructions = &function[block].instructions;
            at(function[block].span, structure(!instructions.is_empty(), "a block cannot be empty"))?;
            let phi_count = function.phis(block).len();
            for (position, &instruction) in instructions.iter().enumerate() {
                let data = &function[instruction];
                let is_new = places[instruction].replace(Place { block, position: position as u32 }).is_none();
                let problem = match data.kind {
                    _ if !is_new => "an instruction is placed twice",
                    kind if kind.is_terminator() != (position + 1 == instructions.len()) => {
                        "a block must have one terminator, at its end"
                    }
                    Kind::Phi if position >= phi_count => "phis must come first in their block",
                    Kind::Phi if !data.records.is_empty() => "a debug record cannot come before a phi",
                    kind if kind.is_exception_pad() && position != phi_count => {
                        "only phis can come before an exception pad"
                    }
                    kind if kind.is_exception_pad() && block == Block::ENTRY => "nothing can unwind to the entry block",
                    _ if data.blocks.iter().any(|&target| !function.blocks.is_valid(target)) => {
                        "a block does not exist"
                    }
                    _ => continue,
                };
                return at(data.span, fail(ErrorKind::Structure, problem));
            }
        }
        for (_, data) in function.blocks.iter().filter(|(block, _)| !is_placed[*block]) {
            structure(!data.address_taken, "a `blockaddress` names the entry block, or one that does not exist")?;
            structure(data.instructions.is_empty(), "a block that is not in the layout must be empty")?;
        }
        Ok(())
    }
}

impl Flow<'_> {
    fn instruction(&self, block: Block, instruction: Instruction, data: &InstructionData) -> Checked {
        let exists = |value| match value {
            Value::Instruction(definition) => self.places[definition].is_some(),
            Value::Argument(argument) => self.function.arguments.is_valid(argument),
            Value::Constant(_) => true,
        };
        let exists = data.operands.iter().copied().all(exists)
            && data.records.iter().all(|record| record.operands().all(exists));
        require(exists, ErrorKind::Structure, "an operand has been deleted")?;
        self.checker.instruction(self.function, data)?;
        if matches!(data.kind, Kind::Phi) {
            return self.phi(block, data);
        }
        let position = self.places[instruction].map_or(0, |place| place.position);
        data.operands.iter().try_for_each(|&operand| self.dominance(operand, Place { block, position }))?;
        data.blocks.iter().enumerate().try_for_each(|(index, &target)| self.edge(data, index, target))
    }

    fn edge(&self, terminator: &InstructionData, index: usize, target: Block) -> Checked {
        require(target != Block::ENTRY, ErrorKind::Structure, "nothing can branch to the entry block")?;
        // A binary search keeps many edges into a block of many phis from being quadratic.
        let instructions = &self.function[target].instructions;
        let phi_count = instructions.partition_point(|&own| matches!(self.function[own].kind, Kind::Phi));
        let Some(&first) = instructions.get(phi_count) else {
            return fail(ErrorKind::Structure, "a target has been deleted");
        };
        let unwinds = match terminator.kind {
            Kind::Invoke(_) => index == 1,
            kind => matches!(kind, Kind::CatchSwitch { .. } | Kind::CleanupRet),
        };
        let message = if unwinds {
            "the unwind target must start with an exception pad such as `landingpad`"
        } else {
            "an exception pad can only be reached by unwinding"
        };
        require(self.function[first].kind.is_exception_pad() == unwinds, ErrorKind::Structure, message)
    }

    fn phi(&self, block: Block, data: &InstructionData) -> Checked {
        let mut incoming: SmallVec<[(Value, Block); 8]> = data.incoming().collect();
        incoming.sort_unstable_by_key(|&(_, source)| source);
        let is_complete = incoming.iter().map(|(_, source)| source).eq(self.cfg.predecessors(block));
        require(is_complete, ErrorKind::Structure, "a phi needs exactly one entry for each edge into its block")?;
        let agree = incoming.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0].0 == pair[1].0);
        require(agree, ErrorKind::Structure, "a phi has different values for the same block")?;
        for (value, source) in incoming {
            let terminator = self.function.terminator(source);
            let is_defined_on_edge = value.as_instruction() == terminator
                && terminator.is_some_and(|invoke| self.function[invoke].blocks[0] == block);
            if !is_defined_on_edge {
                self.dominance(value, Place { block: source, position: u32::MAX })?;
            }
        }
        Ok(())
    }

    #[inline]
    fn dominance(&self, value: Value, user: Place) -> Checked {
        let Some((definition, place)) = value.as_instruction().and_then(|own| Some((own, self.places[own]?))) else {
            return Ok(());
        };
        let data = &self.function[definition];
        let dominates = match (data.kind, data.blocks.first()) {
            // The result exists only on the normal edge.
            (Kind::Invoke(_), Some(&normal)) => {
                self.entering_edges[normal] == 1
                    && self.dominators.immediate_dominator(normal) == Some(place.block)
                    && self.dominators.dominates(normal, user.block)
            }
            _ if place.block == user.block => place.position < user.position,
            _ => self.dominators.dominates(place.block, user.block),
        };
        if dominates || !self.cfg.is_reachable(user.block) {
            return Ok(());
        }
        let text = self.checker.module.display_instruction(self.function, definition);
        let name = text.split(" = ").next().unwrap_or_default();
        fail(ErrorKind::Structure, format!("the definition of `{name}` does not dominate this use"))
    }
}
