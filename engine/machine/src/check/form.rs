//! Checks that code has the form that its phase promises.

use crate::analysis::Flow;
use crate::code::{Block, Code, MachineBlock, Phase};
use crate::instruction::{Action, Virtual};
use cranelift_entity::SecondaryMap;

/// Says what is wrong, and in which block.
pub fn form(code: &Code) -> Result<(), String> {
    let flow = Flow::of(&code.blocks);
    for (id, block) in &code.blocks {
        edges(code, &flow, id, block).map_err(|fault| format!("{id} {fault}"))?;
    }
    if code.phase == Phase::Ssa { single_assignment(code, &flow) } else { Ok(()) }
}

fn edges(code: &Code, flow: &Flow, id: Block, block: &MachineBlock) -> Result<(), &'static str> {
    let require = |holds: bool, fault| if holds { Ok(()) } else { Err(fault) };
    let ends_block = |action: Action| {
        action.falls_through() || matches!(action, Action::Indirect(_) | Action::Return | Action::Unreachable)
    };
    if !flow.cfg.is_reachable(id.as_u32()) {
        return require(code.phase >= Phase::Threaded, "cannot be reached");
    }
    require(block.instructions.last().is_some_and(|last| ends_block(last.action)), "does not end in control flow")?;
    require(!block.body().iter().any(|each| ends_block(each.action)), "has control flow in its middle")?;
    let has_its_successors = match block.exit() {
        Action::Jump => block.successors.len() == 1,
        Action::Branch(_) | Action::Call { .. } => block.successors.len() == 2,
        Action::Indirect(_) => true,
        _ => block.successors.is_empty(),
    };
    require(has_its_successors, "has the wrong number of successors")?;
    let mut entries = block.table.iter().flat_map(|table| &table.entries);
    require(entries.all(|&entry| (entry as usize) < block.successors.len()), "has a table with a stray entry")?;
    for &to in &block.successors {
        let banks = |values: &[Virtual]| values.iter().map(|&value| code.banks[value]).collect::<Vec<_>>();
        require(banks(&block.arguments) == banks(&code.blocks[to].parameters), "passes the wrong arguments")?;
        let is_critical = block.exit() != Action::Jump && flow.cfg.predecessors(to.as_u32()).len() > 1;
        require(!is_critical || code.phase >= Phase::Threaded, "has a critical edge")?;
    }
    let is_abstract =
        |action| matches!(action, Action::Copy | Action::Spill(_) | Action::Reload(_) | Action::Incoming { .. });
    let is_lowered = code.phase < Phase::Framed || !block.instructions.iter().any(|each| is_abstract(each.action));
    require(is_lowered, "has a move that was not lowered")
}

fn single_assignment(code: &Code, flow: &Flow) -> Result<(), String> {
    // Parameters are at position 0, and instructions count from 1.
    let mut definitions = SecondaryMap::<Virtual, Option<(Block, usize)>>::new();
    for (id, block) in &code.blocks {
        let results =
            (1..).zip(&block.instructions).flat_map(|(position, own)| own.writes().map(move |it| (position, it)));
        for (position, value) in block.parameters.iter().map(|&parameter| (0, parameter)).chain(results) {
            if definitions[value].replace((id, position)).is_some() {
                return Err(format!("{id} defines {value} a second time"));
            }
        }
    }
    for (id, block) in &code.blocks {
        let inputs =
            (1..).zip(&block.instructions).flat_map(|(position, own)| own.reads().map(move |it| (position, it)));
        for (position, value) in inputs.chain(block.arguments.iter().map(|&argument| (usize::MAX, argument))) {
            let dominates = |(home, defined): (Block, usize)| match home == id {
                true => defined < position,
                false => flow.dominators.dominates(home.as_u32(), id.as_u32()),
            };
            if !definitions[value].is_some_and(dominates) {
                return Err(format!("{id} uses {value} where its definition does not dominate"));
            }
        }
    }
    Ok(())
}
