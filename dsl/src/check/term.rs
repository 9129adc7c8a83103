//! Checks the right side of a rule. Its constants and its instructions' guards become clauses of the rule.

use super::Checked;
use super::infer::Inferred;
use super::names::{Definition, Expected};
use super::rule::{RuleChecker, UNRESOLVED};
use super::scope::Binding;
use super::sort::Sort;
use crate::syntax::{Call, Shape, Syntax};
use crate::{Clause, Declared, Expression, Form, FunctionId, Input, InstructionId, Opcode, OperandClassId};
use crate::{Predicate, Slot, Span, Term, Test, Value};
use smallvec::SmallVec;

/// What a term gives.
#[derive(Clone, Copy)]
pub(super) enum Yield {
    /// An IR value.
    Value(Inferred),
    Form(Form),
    /// The several results of an instruction.
    Results(InstructionId),
    Immediate,
}

impl RuleChecker<'_, '_> {
    fn push(&mut self, term: Term, yields: Yield, span: Span) -> usize {
        self.terms.push((term, yields, span));
        self.terms.len() - 1
    }

    pub fn term(&mut self, syntax: &Syntax) -> Checked<usize> {
        let span = syntax.span;
        match &syntax.shape {
            Shape::Name(name) if let Some(&Binding::Term(term)) = self.scope.get(name) => Ok(term),
            Shape::Name(name)
                if let Some(&(Binding::Node(node) | Binding::Constant(node, _))) = self.scope.get(name) =>
            {
                Ok(self.push(Term::Matched(node), Yield::Value(self.pattern[node].1), span))
            }
            Shape::Name(_) | Shape::Number(_) | Shape::Numeral(_) | Shape::Prefix('#', _) => {
                let ty = self.inference.fresh(None);
                self.constant(syntax, ty)
            }
            Shape::Annotated(parts) => {
                let term = self.term(&parts[0])?;
                let ty = self.value_type(term)?;
                self.annotate(ty, &parts[1], None).map(|()| term)
            }
            Shape::Call(call) => self.call(call, span),
            Shape::Choice(parts) => self.predicated(parts),
            Shape::Block(steps) => {
                let outer = self.scope.bindings.len();
                let mut last = 0;
                for (target, step) in steps {
                    last = self.term(step)?;
                    if let Some(target) = target {
                        self.take_apart(target, last)?;
                    }
                }
                self.scope.bindings.truncate(outer);
                Ok(last)
            }
            _ => self.fail(span, "expected a term; a computed constant is written `#(…)`"),
        }
    }

    /// An IR constant.
    pub fn constant(&mut self, syntax: &Syntax, ty: Inferred) -> Checked<usize> {
        let (value, sort) = self.checker.expression(syntax, &mut self.scope)?;
        if sort.join(&Sort::Bits(None), &self.checker.library).is_none() {
            let found = sort.display(&self.checker.library).to_string();
            return self.fail(syntax.span, format!("expected bits, found {found}"));
        }
        self.infer_literal(syntax, ty)?;
        Ok(self.typed_constant(value, ty, syntax.span))
    }

    pub fn typed_constant(&mut self, value: Expression, ty: Inferred, span: Span) -> usize {
        let local = self.scope.fresh();
        self.typed_clauses.push((self.clauses.len(), ty));
        self.clauses.push(Clause::BindTyped(local, value, UNRESOLVED));
        self.push(Term::Constant { local, ty: UNRESOLVED }, Yield::Value(ty), span)
    }

    /// Computes an expression into a new local.
    pub fn compute(&mut self, syntax: &Syntax, sort: &Sort) -> Checked<usize> {
        let (value, local) = (self.checker.expect(syntax, sort, &mut self.scope)?, self.scope.fresh());
        self.clauses.push(Clause::Bind(local, value));
        Ok(local)
    }

    fn value_type(&mut self, term: usize) -> Checked<Inferred> {
        match self.terms[term] {
            (_, Yield::Value(ty), _) => Ok(ty),
            (.., span) => {
                self.fail(span, "expected an IR value; an operation cannot take the result of an instruction")
            }
        }
    }

    /// A term in a form: an IR value is demanded in it, and anything else must have it.
    fn hold(&mut self, term: usize, form: Form, span: Span) -> Checked<usize> {
        let found = match self.terms[term].1 {
            Yield::Value(ty) => {
                self.fit_form(ty, form, span)?;
                return Ok(self.push(Term::Held { value: term, form }, Yield::Form(form), span));
            }
            Yield::Form(found) if found == form => return Ok(term),
            Yield::Form(found) => self.checker.library.form_name(found),
            _ => "several results",
        };
        let message = format!("expected {}, found {found}", self.checker.library.form_name(form));
        self.fail(span, message)
    }

    fn held(&mut self, syntax: &Syntax, form: Form) -> Checked<usize> {
        let term = self.term(syntax)?;
        self.hold(term, form, syntax.span)
    }

    fn call(&mut self, call: &Call, span: Span) -> Checked<usize> {
        let definition = self.checker.term_name(&call.name)?;
        let plain = matches!(definition, Definition::Operation(_) | Definition::Pattern(_));
        if !plain && (call.has_flags() || call.suffix.is_some() && !matches!(definition, Definition::Operand(_))) {
            return self.fail(span, "only an operation takes a type or flags");
        }
        match definition {
            Definition::Operation(opcode) => self.operation(opcode, call, span),
            Definition::Pattern(definition) => self.unfold(definition, call, span).and_then(|body| self.term(&body)),
            Definition::Instruction(instruction) => {
                let template = &self.checker.library.instructions[instruction];
                let yields = match template.results {
                    0 => Yield::Form(Form::Effect),
                    1 => Yield::Form(Form::Register(template.outputs[0].class)),
                    _ => Yield::Results(instruction),
                };
                let inputs = self.inputs(call, template.inputs.clone(), template.guard, span)?;
                Ok(self.push(Term::Instruction { instruction, inputs, predicate: None }, yields, span))
            }
            Definition::Operand(class) => self.operand(class, call, span),
            Definition::Class(class) => {
                self.checker.arity(call, 1, span)?;
                self.held(&call.arguments[0], Form::Register(class))
            }
            _ => self.fail(call.name.span, format!("`{}` is not an operation or an instruction", call.name.text)),
        }
    }

    fn operation(&mut self, opcode: Opcode, call: &Call, span: Span) -> Checked<usize> {
        let (operand_types, result) = self.instantiate(opcode);
        self.checker.arity(call, operand_types.len(), span)?;
        if let Some(suffix) = &call.suffix {
            self.annotate(result, suffix, None)?;
        }
        let mut flags = self.copied_flags(opcode, call)?;
        for (flag, condition) in &call.flags {
            let condition =
                condition.as_ref().map(|condition| self.compute(condition, &Sort::CONDITION)).transpose()?;
            flags.push((self.checker.flag(opcode, flag)?, condition));
        }
        let mut operands = SmallVec::new();
        for (position, (argument, ty)) in call.arguments.iter().zip(operand_types).enumerate() {
            let declared = self.checker.library.operations[opcode].operands[position];
            operands.push(match declared.ty {
                Declared::Enum(id) => {
                    let local = self.compute(argument, &Sort::Enum(Some(id)))?;
                    self.push(Term::Constant { local, ty: UNRESOLVED }, Yield::Value(ty), argument.span)
                }
                Declared::Fixed(crate::Type::MASK) => self.as_mask(argument, ty, |rule| rule.constant(argument, ty))?,
                _ if declared.constant => self.constant(argument, ty)?,
                _ => {
                    let term = self.term(argument)?;
                    let found = self.value_type(term)?;
                    self.unify(ty, found, argument.span).map(|()| term)?
                }
            });
        }
        Ok(self.push(Term::Operation { opcode, flags, ty: UNRESOLVED, operands }, Yield::Value(result), span))
    }

    /// `op[..a, ..b]` has each flag that all of those operations have, unless it names that flag itself.
    fn copied_flags(&mut self, opcode: Opcode, call: &Call) -> Checked<Vec<(u16, Option<usize>)>> {
        let sources = call.copied.iter().map(|name| self.checker.named_operation(&name.text, name.span, &self.scope));
        let (sources, mut flags) = (sources.collect::<Checked<Vec<_>>>()?, Vec::new());
        let operations = &self.checker.library.operations;
        for (position, name) in operations[opcode].flags.iter().enumerate() {
            let test = |&(node, source): &(usize, Opcode)| {
                Some(operations[source].flag(name)).filter(|bit| *bit != 0).map(|bit| Expression::Flagged(node, bit))
            };
            let both =
                |first, second| Expression::Choice(Box::new([first, second, Expression::Literal(Value::bool(false))]));
            let tests: Option<Vec<Expression>> = sources.iter().map(test).collect();
            if let Some(test) = tests.and_then(|tests| tests.into_iter().reduce(both))
                && call.flags.iter().all(|(own, _)| own.text != *name)
            {
                let local = self.scope.fresh();
                self.clauses.push(Clause::Bind(local, test));
                flags.push((1 << position, Some(local)));
            }
        }
        Ok(flags)
    }

    fn inputs(
        &mut self,
        call: &Call,
        declared: Vec<Input>,
        guard: Option<FunctionId>,
        span: Span,
    ) -> Checked<SmallVec<[usize; 4]>> {
        self.checker.arity(call, declared.len(), span)?;
        let (mut inputs, mut constants) = (SmallVec::new(), Vec::new());
        for (argument, Input { slot, .. }) in call.arguments.iter().zip(declared) {
            if let Slot::Held(form) = slot {
                inputs.push(self.held(argument, form)?);
                constants.push(Expression::Literal(Value::Nothing));
            } else {
                let local = self.compute(argument, &Sort::of_slot(slot, &self.checker.library))?;
                inputs.push(self.push(Term::Immediate { local, slot }, Yield::Immediate, argument.span));
                constants.push(Expression::Local(local));
            }
        }
        if let Some(guard) = guard {
            self.require(Expression::Call(guard, constants), span);
        }
        Ok(inputs)
    }

    /// `Class.variant(…)`, `Class.inverse(…)`, `Representation(…)`, or `Class(value)`.
    fn operand(&mut self, class: OperandClassId, call: &Call, span: Span) -> Checked<usize> {
        let (library, form) = (&self.checker.library, Form::Operand(class));
        let (definition, suffix) = (&library.operand_classes[class], call.suffix.as_ref().and_then(Syntax::name));
        let mut variants = definition.variants.iter().map(|id| (*id, &library.variants[*id]));
        let name = suffix.unwrap_or(&definition.name);
        let named = variants.clone().find(|(_, variant)| variant.template.name == name);
        match named {
            Some((variant, found)) if suffix.is_some() || found.template.inputs.len() == call.arguments.len() => {
                let inputs = self.inputs(call, found.template.inputs.clone(), found.template.guard, span)?;
                Ok(self.push(Term::Variant { variant, inputs }, Yield::Form(form), span))
            }
            _ if suffix.is_none() && call.arguments.len() == 1 => self.held(&call.arguments[0], form),
            Some((_, found)) => self.checker.arity(call, found.template.inputs.len(), span).map(|()| 0),
            None if name == "inverse" && variants.all(|(_, variant)| variant.inverse.is_some()) => {
                self.checker.arity(call, 1, span)?;
                let condition = self.held(&call.arguments[0], form)?;
                Ok(self.push(Term::Inverse(condition), Yield::Form(form), span))
            }
            None => {
                let name = format!("{}.{name}", definition.name);
                self.checker.unknown(span, Expected::Variant, &name)
            }
        }
    }

    /// `if condition then INSTRUCTION(…) else value`
    fn predicated(&mut self, [condition, then, otherwise]: &[Syntax; 3]) -> Checked<usize> {
        let Some(form) = self.checker.library.predicate_class().map(Form::Operand) else {
            return self.fail(
                condition.span,
                "this target has no predicated instructions; `select` chooses between IR values",
            );
        };
        let (held, alternative) = (self.held(condition, form)?, self.term(otherwise)?);
        let first = self.terms.len();
        let last = self.term(then)?;
        let (instruction, inputs, result) = match self.terms.pop().filter(|_| last >= first && last == self.terms.len())
        {
            Some((
                Term::Instruction { instruction, inputs, predicate: None },
                Yield::Form(result @ Form::Register(_)),
                _,
            )) => (instruction, inputs, result),
            _ => return self.fail(then.span, "expected an instruction with one result"),
        };
        let template = &self.checker.library.instructions[instruction];
        if !template.takes_predicate() {
            return self
                .fail(then.span, "a predicated instruction needs `{?}` in its text, and a result in any register");
        }
        let predicate = Predicate { condition: held, otherwise: self.hold(alternative, result, otherwise.span)? };
        Ok(self.push(
            Term::Instruction { instruction, inputs, predicate: Some(predicate) },
            Yield::Form(result),
            then.span,
        ))
    }

    /// Binds the target of a `let`.
    fn take_apart(&mut self, target: &Syntax, term: usize) -> Checked<()> {
        let span = target.span;
        let (names, whole, forms): (_, _, Vec<Form>) = match (&target.shape, self.terms[term].1) {
            (Shape::Name(name), _) => {
                self.scope.bind(name, Binding::Term(term));
                return Ok(());
            }
            (Shape::Tuple(names), Yield::Results(instruction)) => {
                let template = &self.checker.library.instructions[instruction];
                (
                    names,
                    term,
                    template.outputs[..template.results].iter().map(|output| Form::Register(output.class)).collect(),
                )
            }
            (Shape::Call(call), _) if let Definition::Operand(class) = self.checker.term_name(&call.name)? => {
                let variable =
                    matches!(self.terms[term].0, Term::Matched(node) if matches!(self.pattern[node].0.test, Test::Any));
                if !variable || !self.checker.library.operand_classes[class].shared {
                    return self
                        .fail(span, "only a variable of the pattern can be taken apart, as a `repr` of registers");
                }
                let whole = self.hold(term, Form::Operand(class), span)?;
                let library = &self.checker.library;
                let fields = library.variants[library.operand_classes[class].variants[0]].template.inputs.iter();
                let forms =
                    fields.filter_map(|input| if let Slot::Held(form) = input.slot { Some(form) } else { None });
                (&call.arguments, whole, forms.collect())
            }
            _ => return self.fail(span, "expected a name, a name for each result of an instruction, or a `repr`"),
        };
        if names.len() != forms.len() || names.iter().any(|name| name.name().is_none()) {
            return self.fail(span, format!("expected {} names", forms.len()));
        }
        for (index, (name, form)) in names.iter().flat_map(Syntax::name).zip(forms).enumerate() {
            let part = self.push(Term::Part { of: whole, index }, Yield::Form(form), span);
            self.scope.bind(name, Binding::Term(part));
        }
        Ok(())
    }
}
