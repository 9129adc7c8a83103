//! Finds what makes a machine one that the engine cannot describe, although its description loads.

use rulec_dsl::{Constraint, Form, Order, Port, Slot, Template};
use rulec_ir::DataLayout;
use rulec_target::{Error, Target};

/// With fewer, a store with an index has no room once the frame pointer and the scratch register are set aside.
const FEWEST_GENERAL: u32 = 5;

pub fn refused(target: &Target) -> Vec<Error> {
    let mut errors = Vec::new();
    if DataLayout::parse(&target.data_layout).is_ok_and(|layout| layout.is_big_endian()) {
        errors.push(Error::new("`data-layout` is big-endian, and rulec describes only little-endian machines"));
    }
    let general = target.registers.bank(target.stack_pointer.bank).allocatable.count_ones();
    if general < FEWEST_GENERAL {
        let message =
            format!("the bank of the stack pointer has {general} allocatable registers, and needs {FEWEST_GENERAL}");
        errors.push(Error::new(message));
    }
    let library = &target.rules.library;
    for template in
        library.instructions.values().filter(|own| library.meets(own.requires) && !has_registers(target, own))
    {
        let message = format!("no choice of allocatable registers suits the operands of `{}`", template.name);
        errors.push(Error { rule: Some(template.span), ..Error::new(message) });
    }
    errors
}

/// Whether each operand, each list, and the inputs and the outputs of each bank have enough registers to choose from.
fn has_registers(target: &Target, template: &Template) -> bool {
    let choices = |port: Port| {
        let (class, within) = match port {
            Port::Input(index) => match template.inputs[index] {
                input @ rulec_dsl::Input { slot: Slot::Held(Form::Register(class)), fixed: None, .. } => {
                    (class, input.within)
                }
                _ => return None,
            },
            Port::Output(index) if matches!(template.outputs[index].constraint, Constraint::Fixed(_)) => return None,
            Port::Output(index) => (template.outputs[index].class, template.outputs[index].within),
        };
        let bank = target.machine().classes[class].bank?;
        Some((bank, target.registers.bank(bank).allocatable & within))
    };
    let fit = |operands: Vec<(u8, u64)>| {
        let inside = |bank: u8, set: u64| operands.iter().filter(|own| own.0 == bank && own.1 & !set == 0).count();
        operands.iter().all(|&(bank, set)| inside(bank, set) <= set.count_ones() as usize)
    };
    let has_place = |list: &rulec_dsl::RegisterList| {
        let after =
            |set: u64| if list.order == Order::Consecutive { set << 1 } else { (set | set.wrapping_neg()) << 1 };
        let mut members = list.members.iter().filter_map(|&member| choices(member));
        members
            .try_fold(u64::MAX, |possible, (_, set)| Some(possible & set).filter(|&set| set != 0).map(after))
            .is_some()
    };
    let early = (0..template.outputs.len())
        .filter(|&index| template.outputs[index].early && template.outputs[index].constraint == Constraint::Any);
    fit((0..template.inputs.len()).map(Port::Input).chain(early.map(Port::Output)).filter_map(choices).collect())
        && fit((0..template.outputs.len()).map(Port::Output).filter_map(choices).collect())
        && template.lists.iter().all(has_place)
}
