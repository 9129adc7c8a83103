//! Damages the built-in rules. Whatever random evaluation tells apart from the original, the prover must refute,
//! unless it first finds a type at which the damaged rule cannot even be evaluated.

use crate::target;
use rulec_dsl::{Clause, Expression, Library, Rule, Term, Test, Value};
use rulec_verify::random::Random;
use rulec_verify::rules::{Claim, Prover, Verdict};

/// For each built-in target and each kind of damage.
const MUTANTS: usize = 40;

type Damage = fn(&Library, &mut Rule, &mut Random) -> Option<()>;

fn choose<T>(random: &mut Random, choices: impl Iterator<Item = T>) -> Option<T> {
    let mut choices: Vec<T> = choices.collect();
    (!choices.is_empty()).then(|| choices.swap_remove(random.below(choices.len() as u32) as usize))
}

fn swap_operands(library: &Library, rule: &mut Rule, random: &mut Random) -> Option<()> {
    let (operands, first) = match choose(random, rule.terms.iter_mut())? {
        Term::Operation { opcode, operands, .. } => {
            let declared = &library.operations[*opcode].operands;
            (operands, declared.windows(2).position(|pair| pair[0].ty == pair[1].ty)?)
        }
        Term::Instruction { instruction, inputs, .. } => {
            let declared = &library.instructions[*instruction].inputs;
            (inputs, declared.windows(2).position(|pair| pair[0].slot == pair[1].slot)?)
        }
        _ => return None,
    };
    operands.swap(first, first + 1);
    Some(())
}

fn change_opcode(library: &Library, rule: &mut Rule, random: &mut Random) -> Option<()> {
    match choose(random, rule.terms.iter_mut())? {
        Term::Operation { opcode, .. } => {
            let signature = |opcode| {
                let operation = &library.operations[opcode];
                let operands: Vec<_> = operation.operands.iter().map(|operand| operand.ty).collect();
                (operands, operation.result, operation.lanewise, &operation.generics)
            };
            *opcode = choose(
                random,
                library.operations.keys().filter(|other| other != opcode && signature(*other) == signature(*opcode)),
            )?;
        }
        Term::Instruction { instruction, .. } => {
            let signature = |instruction| {
                let template = &library.instructions[instruction];
                let classes: Vec<_> = template.outputs[..template.results].iter().map(|output| output.class).collect();
                (template.inputs.iter().map(|input| input.slot).collect::<Vec<_>>(), classes)
            };
            let others = library.instructions.keys().filter(|other| other != instruction);
            *instruction = choose(random, others.filter(|other| signature(*other) == signature(*instruction)))?;
        }
        _ => return None,
    }
    Some(())
}

fn change_constant(_: &Library, rule: &mut Rule, random: &mut Random) -> Option<()> {
    if let Some(Clause::BindTyped(_, value, _)) = choose(random, rule.clauses.iter_mut()) {
        *value = Expression::Literal(Value::Number(random.below(4).into()));
        return Some(());
    }
    let Test::Literal(Value::Number(number)) = &mut choose(random, rule.pattern.iter_mut())?.test else { return None };
    *number = number.wrapping_add(1);
    Some(())
}

fn drop_guard(_: &Library, rule: &mut Rule, random: &mut Random) -> Option<()> {
    *choose(random, rule.clauses.iter_mut().filter(|clause| matches!(clause, Clause::Require(_))))? =
        Clause::Require(Expression::Literal(Value::bool(true)));
    Some(())
}

fn check(damage: Damage) {
    let (prover, mut random) = (Prover::default(), Random(1));
    for builtin in rulec_targets::all() {
        let library = target(builtin.name, []);
        let mutants = std::iter::repeat_with(|| {
            let mut rule = choose(&mut random, library.rules.values())?.clone();
            damage(&library, &mut rule, &mut random).map(|()| rule)
        });
        let mut told_apart = 0;
        // Where the damage seldom matters, as for a guard that an instruction repeats, more are drawn.
        for (drawn, rule) in mutants.flatten().take(4 * MUTANTS).enumerate() {
            if drawn >= MUTANTS && told_apart >= MUTANTS / 8 {
                break;
            }
            if let Verdict::Refuted(example) = prover.test(&library, &rule).expect("no other solver runs").verdict {
                let verdict = prover.judge(&library, Claim::Rule(&rule)).expect("no other solver runs").verdict;
                assert!(
                    matches!(verdict, Verdict::Refuted(_) | Verdict::Faulty(_)),
                    "a mutant of `{}` is {verdict:?}, despite {example:?}",
                    rule.name
                );
                told_apart += 1;
            }
        }
        assert!(told_apart >= MUTANTS / 8, "only {told_apart} mutants of {} differ", builtin.name);
    }
}

#[test]
fn swapped_operands_are_refuted() {
    check(swap_operands);
}

#[test]
fn changed_opcodes_are_refuted() {
    check(change_opcode);
}

#[test]
fn changed_constants_are_refuted() {
    check(change_constant);
}

#[test]
fn dropped_guards_are_refuted() {
    check(drop_guard);
}
