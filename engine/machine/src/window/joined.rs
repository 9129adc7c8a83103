//! Matches a window rule on some instructions, and builds the one that replaces them.

use crate::condition;
use crate::instruction::{Access, Action, Argument, Arguments, Instruction};
use crate::note::Note;
use rulec_dsl::{AccessKind, Bits, Constraint, InstructionId, Ordering, Output, Term, Type, Value, World};
use rulec_dsl::{Clause, EvaluationError, Evaluator, Expression, Library, Role, Rule, RuleId};
use rulec_rewrite::{Constant, Constants, Firing, WindowQuestion};
use rulec_target::{Error, Target};
use smallvec::{SmallVec, smallvec};

/// What the variables of a rule stand for.
struct Bindings<'a> {
    target: &'a Target,
    library: &'a Library,
    table: &'a Constants,
    rule: &'a Rule,
    members: &'a [&'a Instruction],
    variables: SmallVec<[&'a [Argument]; 8]>,
    /// Each constant of the members, and the local that must turn out to equal it.
    constants: SmallVec<[(usize, Constant); 4]>,
}

/// The instruction that replaces them, and what to log if it is used.
pub type Joined = (Instruction, Option<Firing>);

/// The instructions that a window rule matches, in the order in which they run, each after its term.
pub fn sequence(rule: &Rule) -> impl Iterator<Item = (usize, InstructionId)> {
    let end = if let Role::Window(members) = rule.role { members.end() } else { 0 };
    rule.terms[..end].iter().enumerate().filter_map(|(index, term)| match term {
        Term::Instruction { instruction, .. } => Some((index, *instruction)),
        _ => None,
    })
}

/// Whether two instructions may touch the same memory, and one of them writes.
pub fn conflict(library: &Library, first: &Instruction, second: &Instruction) -> bool {
    let effect = |instruction: &Instruction| match instruction.action {
        Action::Plain(id) if !instruction.keep => Some(library.instructions[id].ordering),
        Action::Plain(_) => Some(Ordering::Writing),
        _ => None,
    };
    let (Some(one), Some(other)) = (effect(first), effect(second)) else { return true };
    let footprint = |own: &Instruction| own.note.footprint.filter(|_| own.access == AccessKind::Plain);
    let are_apart = footprint(first).zip(footprint(second)).is_some_and(|(one, other)| one.is_apart_from(other));
    [one, other].contains(&Ordering::Writing) && ![one, other].contains(&Ordering::Pure) && !are_apart
}

/// Whether two accesses may be neighbours in memory. Only those are tried for a list.
pub fn may_touch(first: &Instruction, second: &Instruction) -> bool {
    let (Some(one), Some(other)) = (first.note.footprint, second.note.footprint) else { return true };
    let distance = i64::from(other.offset) - i64::from(one.offset);
    one.base == other.base && (distance == one.bytes.get().into() || -distance == other.bytes.get().into())
}

/// Whether an instruction has the kinds of operands that a term of a rule asks for, which is far quicker to see than a match.
pub fn resembles(library: &Library, rule: &Rule, term: usize, member: &Instruction) -> bool {
    let Term::Instruction { instruction, inputs, .. } = &rule.terms[term] else { return false };
    let mut position = library.instructions[*instruction].outputs.len();
    member.action == Action::Plain(*instruction)
        && inputs.iter().all(|&input| {
            let found = member.arguments.get(position);
            position = condition::skip(library, &member.arguments, position);
            match rule.terms[input] {
                Term::Variant { variant, .. } => found == Some(&Argument::Variant(variant)),
                _ => true,
            }
        })
}

/// A quick test of a substitution after allocation: a result that overwrites an input must be in the register of one.
pub fn may_fit(library: &Library, rule: &Rule, old: &Instruction) -> bool {
    let Term::Instruction { instruction, .. } = rule.terms[rule.result] else { return false };
    let is_tied = |output: &Output| matches!(output.constraint, Constraint::Tied(_));
    let is_read = |result| old.reals().any(|(register, access)| register == result && !access.is_write());
    sequence(rule).all(|(term, _)| resembles(library, rule, term, old))
        && (!library.instructions[instruction].outputs.iter().any(is_tied) || old.first_register().is_some_and(is_read))
}

pub fn apply(target: &Target, id: RuleId, members: &[&Instruction]) -> Result<Option<Joined>, Error> {
    let (library, table) = (&target.rules.library, &target.rules.constant_table);
    let rule = &library.rules[id];
    let Role::Window(terms) = rule.role else { return Ok(None) };
    let variables = smallvec![&[][..]; rule.pattern.len()];
    let mut bindings = Bindings { target, library, table, rule, members, variables, constants: SmallVec::new() };
    let mut results = Arguments::new();
    for ((term, instruction), member) in sequence(rule).zip(members) {
        let Term::Instruction { inputs, .. } = &rule.terms[term] else { return Ok(None) };
        let (outputs, mut rest) = member.arguments.split_at(library.instructions[instruction].outputs.len());
        if terms.contains(&term) {
            outputs.iter().for_each(|&output| results.push(output));
        }
        if member.predicated || !inputs.iter().all(|&input| bindings.bind(input, &mut rest)) {
            return Ok(None);
        }
    }
    if bindings.misses_literal() {
        return Ok(None);
    }
    let constant = |variable: &&[Argument]| if let [Argument::Constant(own)] = variable { Some(*own) } else { None };
    let question = WindowQuestion {
        rule: id,
        constants: bindings.variables.iter().map(constant).collect(),
        alignments: members.iter().map(|member| member.alignment).collect(),
    };
    let admit = || Evaluator::default().admit(library, rule, &mut bindings);
    let locals = target.rules.window_memo.answer(question, admit).map_err(|error| Error {
        rule: Some(rule.span),
        ..Error::new(format!("rule `{}` fails: {error}", rule.name))
    })?;
    let agrees =
        |locals: &[Value]| bindings.constants.iter().all(|&(local, constant)| table.intern(&locals[local]) == constant);
    let Some(locals) = locals.filter(|locals| agrees(locals)) else { return Ok(None) };
    let access = members.iter().map(|member| member.access).max().unwrap_or(AccessKind::Plain);
    // No meaning says that a machine makes the accesses of one instruction in order, or that a device takes them.
    let accesses = || members.iter().filter(|member| !is_pure(library, member)).count();
    if access != AccessKind::Plain
        && (accesses() > 1 || Evaluator::default().kept(library, rule, &locals, &mut bindings) < access.needs())
    {
        return Ok(None);
    }
    let Some((action, arguments)) = bindings.instruction(&locals, results) else { return Ok(None) };
    target.check_usable(rule)?;
    let keep = members.iter().any(|member| member.keep);
    let firing = target
        .rules
        .is_watched(id)
        .then(|| Firing::new(id, rule, |node| bindings.type_of(node), |node| bindings.constant(node)));
    let footprints = members.iter().filter(|member| !is_pure(library, member)).map(|member| member.note.footprint);
    let note = Note { footprint: footprints.reduce(|one, other| one?.with(other?)).flatten(), ..members[0].note };
    Ok(Some((Instruction { action, arguments, keep, access, alignment: 0, note, ..*members[0] }, firing)))
}

impl<'a> Bindings<'a> {
    /// Matches a term on the first of some arguments, and takes those off.
    fn bind(&mut self, term: usize, rest: &mut &'a [Argument]) -> bool {
        let whole;
        (whole, *rest) = rest.split_at(condition::skip(self.library, rest, 0));
        match (&self.rule.terms[term], whole) {
            (&Term::Held { value, .. }, _) if let Term::Matched(node) = self.rule.terms[value] => {
                let earlier = std::mem::replace(&mut self.variables[node], whole);
                earlier.is_empty() || earlier == whole
            }
            (&Term::Immediate { local, .. }, &[Argument::Constant(value)]) => {
                for clause in &self.rule.clauses {
                    if let &Clause::Bind(bound, Expression::Matched(node)) = clause
                        && bound == local
                    {
                        self.variables[node] = whole;
                    }
                }
                self.constants.push((local, value));
                true
            }
            (Term::Instruction { .. }, [input]) => {
                let feeder =
                    sequence(self.rule).position(|(own, _)| own == term).map(|position| self.members[position]);
                match (feeder.and_then(|feeder| feeder.arguments.first()), input) {
                    (Some(Argument::Real(result, _)), Argument::Real(input, _)) => result == input,
                    (Some(&Argument::Virtual(result, _)), &Argument::Virtual(input, _)) => result == input,
                    _ => false,
                }
            }
            (Term::Variant { variant, inputs }, [Argument::Variant(found), parts @ ..]) => {
                let mut parts = parts;
                variant == found && inputs.iter().all(|&input| self.bind(input, &mut parts))
            }
            _ => false,
        }
    }

    /// Whether a constant differs from the number that the rule spells there, which needs no evaluation.
    fn misses_literal(&self) -> bool {
        self.rule.clauses.iter().any(|clause| {
            let (Clause::Bind(local, Expression::Literal(Value::Number(number)))
            | Clause::BindTyped(local, Expression::Literal(Value::Number(number)), _)) = clause
            else {
                return false;
            };
            self.constants.iter().any(|&(own, constant)| {
                own == *local && matches!(constant, Constant::Bits { width: 32.., value } if value != *number as i32)
            })
        })
    }

    fn constant(&self, node: usize) -> Option<Value> {
        let &[Argument::Constant(constant)] = self.variables[node] else { return None };
        Some(self.table.value(constant))
    }

    /// The rule's result, which writes the results of the members.
    fn instruction(&self, locals: &[Value], mut arguments: Arguments) -> Option<(Action, Arguments)> {
        let Term::Instruction { instruction, inputs, .. } = &self.rule.terms[self.rule.result] else { return None };
        let mut positions = SmallVec::<[u8; 4]>::new();
        for &input in inputs {
            positions.push(arguments.len() as u8);
            self.push(input, locals, &mut arguments)?;
        }
        for (output, argument) in self.library.instructions[*instruction].outputs.iter().zip(&mut arguments) {
            let (Argument::Virtual(_, access) | Argument::Real(_, access)) = argument else { return None };
            *access = Access::of_output(output, &positions);
        }
        for (position, register) in condition::fixed_fields(self.library, &arguments) {
            let Argument::Virtual(_, access) = &mut arguments[position] else { return None };
            *access = Access::ReadFrom(register);
        }
        Some((Action::Plain(*instruction), arguments))
    }

    fn push(&self, term: usize, locals: &[Value], arguments: &mut Arguments) -> Option<()> {
        match &self.rule.terms[term] {
            &Term::Held { value, .. } => self.push(value, locals, arguments)?,
            &Term::Inverse(condition) => {
                let start = arguments.len();
                self.push(condition, locals, arguments)?;
                condition::invert(self.target, &mut Evaluator::default(), &mut arguments[start..]).ok()?;
            }
            &Term::Matched(node) => self.variables[node].iter().for_each(|&part| arguments.push(part)),
            &Term::Immediate { local, .. } => arguments.push(Argument::Constant(self.table.intern(&locals[local]))),
            Term::Variant { variant, inputs } => {
                arguments.push(Argument::Variant(*variant));
                inputs.iter().try_for_each(|&input| self.push(input, locals, arguments))?;
            }
            _ => {}
        }
        Some(())
    }
}

impl World for Bindings<'_> {
    fn matched(&mut self, node: usize) -> Result<Value, EvaluationError> {
        self.constant(node).ok_or_else(|| EvaluationError::new("this is not a constant"))
    }

    fn alignment(&mut self, member: usize) -> Result<Value, EvaluationError> {
        let last = if self.rule.folds() { self.members.len() - 1 } else { member };
        Ok(Bits::new(32, 1 << self.members[last].alignment).into())
    }

    fn type_of(&self, node: usize) -> Type {
        self.rule.pattern[node].ty.resolve(|_| Type::VOID, &[])
    }
}

fn is_pure(library: &Library, instruction: &Instruction) -> bool {
    instruction.template().is_some_and(|id| library.instructions[id].ordering == Ordering::Pure)
}
