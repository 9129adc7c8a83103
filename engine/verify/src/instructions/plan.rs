//! Decides how an instruction is tested: which statements stand for it, and whether they can be run.

use super::case::leaves;
use super::forms::forms;
use super::layout::Layout;
use super::predict::{Flow, Linked, Probe};
use super::program::{Addresses, DATA_SYMBOLS, LANDING_SYMBOL, THREAD_SYMBOL};
use super::statements::Filler;
use super::{Finding, Tested};
use crate::combinations::MAX_COMBINATIONS;
use crate::random::Random;
use rulec_codegen::{Operand, Speller, Statement, Target};
use rulec_dsl::{Evaluator, InstructionId, Library, Term, Test};
use xxhash_rust::xxh3::xxh3_64;

pub struct Planned {
    pub statement: Statement,
    pub text: String,
    /// Which of the instruction's forms it has.
    pub form: usize,
    /// How many return addresses it pushes, if a call does that.
    pub pushes: i32,
}

pub struct Plan {
    pub tested: Tested,
    pub statements: Vec<Planned>,
    /// Depends only on the instruction's name, so that other instructions do not change its tests.
    pub random: Random,
}

pub fn plan(target: &Target, layout: &Layout, instruction: InstructionId) -> Plan {
    let library = &target.rules.library;
    let template = &library.instructions[instruction];
    let (forms, random) = (forms(library, template), Random(xxh3_64(template.name.as_bytes())));
    let data = DATA_SYMBOLS.map(|(name, _)| name);
    let symbols = if is_thread_local(library, instruction) { &[THREAD_SYMBOL][..] } else { &data };
    let mut filler = Filler { target, instruction, symbols, random };
    let tested = Tested { name: template.name.clone(), span: template.span, forms: 0, runs: 0, finding: None };
    let (mut plan, mut speller) = (Plan { tested, statements: Vec::new(), random: Random(0) }, Speller::new(target));
    if forms.is_none() {
        plan.tested.note(Finding::NotRun(format!("it has more than {MAX_COMBINATIONS} forms")));
    }
    for (form, choices) in forms.iter().flatten().enumerate() {
        let statements = filler.statements(choices);
        plan.tested.forms += usize::from(!statements.is_empty());
        for mut statement in statements {
            let pushes = prepare(target, layout, &mut statement).unwrap_or_else(|reason| {
                plan.tested.note(Finding::NotRun(reason));
                0
            });
            match speller.statement(&statement) {
                Ok(text) => plan.statements.push(Planned { statement, text, form, pushes }),
                Err(error) => plan.tested.note(Finding::Wrong { assembly: String::new(), how: error.message }),
            }
        }
    }
    if plan.tested.forms == 0 {
        plan.tested.note(Finding::NotRun("no constants were found that its guard accepts".to_owned()));
    }
    Plan { random: filler.random, ..plan }
}

/// Whether the lowering of an offset from the thread pointer uses the instruction, whose symbol is then thread-local.
fn is_thread_local(library: &Library, instruction: InstructionId) -> bool {
    let users = |thread_local: bool| {
        library.rules.values().any(|rule| {
            let Test::Operation { opcode, .. } = rule.pattern[0].test else { return false };
            let uses =
                |term: &Term| matches!(term, Term::Instruction { instruction: used, .. } if *used == instruction);
            library.operations[opcode].name.starts_with("thread_") == thread_local && rule.terms.iter().any(uses)
        })
    };
    users(true) && !users(false)
}

/// Points the symbols of a jump at the probe's landing, and gives how many return addresses the statement pushes. Or else it
/// says why the statement cannot be run.
fn prepare(target: &Target, layout: &Layout, statement: &mut Statement) -> Result<i32, String> {
    let addresses = Addresses { entry: 0, size: 0, landing: 0 };
    let always = Statement { predicate: None, ..statement.clone() };
    let probe = Probe { target, layout, linked: Linked::default(), statement: &always, addresses };
    for operand in leaves(statement.outputs.iter().chain(&statement.inputs)) {
        match (operand, probe.slot(operand)) {
            (Operand::Register(..), None) => return Err("it uses a reserved register".to_owned()),
            (Operand::State(class), None) => {
                let name = &target.machine().classes[*class].name;
                return Err(format!("the description has no `toolchain.state.{name}` that fits a register"));
            }
            _ => {}
        }
    }
    let prediction = probe.predict(&vec![0; layout.bytes()], false, &mut Evaluator::default());
    match &prediction {
        Ok(prediction) if let Flow::Other(event) = &prediction.flow => {
            Err(format!("a test cannot observe the event \"{event}\""))
        }
        Ok(prediction) if prediction.has_destination => {
            statement.inputs.iter_mut().for_each(aim);
            Ok(prediction.pushes)
        }
        _ => Ok(prediction.map_or(0, |own| own.pushes)),
    }
}

fn aim(operand: &mut Operand) {
    if let Operand::Symbol(name) = operand {
        *name = LANDING_SYMBOL.to_owned();
    }
}
