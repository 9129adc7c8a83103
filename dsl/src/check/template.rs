//! Checks the definitions of instructions, operands and representations, with their assembly text.

use super::names::{Definition, Space};
use super::scope::{Binding, Scope};
use super::sort::Sort;
use super::{Checked, Checker, Reported};
use crate::limits::MAX_OPERAND_NESTING;
use crate::syntax::{Clause, Name, Parameter, Shape, Signature, Syntax, parse_placeholder};
use crate::text::nearest;
use crate::{Atomicity, Port, Slot, Span, Template, Type, Variant};
use crate::{Body, COST_UNIT, ClassId, Constraint, Declared, Form, Input, OperandClassId, Ordering, Output, Piece};
use rustc_hash::FxHashSet;

/// A template being checked.
struct Draft<'s> {
    template: Template,
    inputs: Vec<&'s str>,
    outputs: Vec<String>,
    /// All inputs, as the meaning sees them.
    values: Scope,
    /// The same locals, but only the constants can be named.
    constants: Scope,
    inverse: Option<(usize, Body)>,
}

impl Checker<'_> {
    pub(super) fn instruction(&mut self, signature: &Signature) -> Checked<Template> {
        let draft = self.template(signature, None)?;
        if draft.inverse.is_some() {
            return self.fail(signature.name.span, "only an operand or a representation has an `inverse`");
        }
        Ok(draft.template)
    }

    pub(super) fn variants(&mut self, class: OperandClassId, signatures: &[Signature]) {
        let ty = self.library.operand_classes[class].ty;
        for signature in signatures {
            let Ok(Draft { template, inverse, .. }) = self.template(signature, Some(ty)) else {
                self.incomplete = true;
                continue;
            };
            let allocatable = |input: &Input| match input.slot {
                Slot::Held(form @ Form::Register(_)) => self.library.is_shared(form),
                _ => false,
            };
            let shared = self.library.operand_classes[class].representation && template.inputs.iter().all(allocatable);
            let mut earlier = self.library.operand_classes[class].variants.iter().map(|id| &self.library.variants[*id]);
            if earlier.any(|variant| variant.template.name == template.name) {
                self.errors.push(template.span.error(format!("`{}` is already defined", template.name)));
            }
            let variant = self.library.variants.push(Variant { class, template, inverse });
            let class = &mut self.library.operand_classes[class];
            class.variants.push(variant);
            class.shared = shared;
        }
    }

    /// Rejects operands that contain themselves, or lie too deep within each other.
    pub(super) fn check_nesting(&mut self) {
        let mut open: Vec<&Variant> = self.library.variants.values().collect();
        for _ in 0..MAX_OPERAND_NESTING {
            let deeper: FxHashSet<Slot> = open.iter().map(|variant| Slot::Held(Form::Operand(variant.class))).collect();
            open.retain(|variant| variant.template.inputs.iter().any(|input| deeper.contains(&input.slot)));
        }
        let message = format!("operands nest at most {MAX_OPERAND_NESTING} deep, and none may contain itself");
        self.errors.extend(open.first().map(|variant| variant.template.span.error(message)));
    }

    /// Checks an instruction, or a variant that stands for a value of the given type.
    fn template<'s>(&mut self, signature: &'s Signature, stands_for: Option<Type>) -> Checked<Draft<'s>> {
        self.check_signature(signature)?;
        if !signature.generics.is_empty() || !signature.flags.is_empty() {
            return self.fail(signature.name.span, "only an operation has type parameters and flags");
        }
        let lines = signature.clauses.iter().filter(|(_, clause)| matches!(clause, Clause::Line(_))).count() as u32;
        let lines = if stands_for.is_some() { 0 } else { lines };
        let template = Template {
            name: signature.name.text.clone(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            results: if stands_for.is_some() { 0 } else { signature.results.len() },
            clobbers: Vec::new(),
            clobbered_state: Vec::new(),
            lists: Vec::new(),
            is_restricted: false,
            crosses_banks: false,
            syntax: Default::default(),
            cost: lines * COST_UNIT,
            size: lines * self.library.machine.instruction_bytes,
            ordering: Ordering::Pure,
            atomicity: Atomicity::Divisible,
            is_sequence: false,
            is_single: true,
            is_predicable: false,
            requires: crate::Requirement::default(),
            guard: None,
            means: Body::nothing(),
            undefined: None,
            span: signature.name.span,
        };
        self.allow_marks(&signature.parameters, &["#", "@"]);
        self.allow_marks(&signature.results, if stands_for.is_some() { &[] } else { &["early", "@"] });
        let (values, constants) = (Scope::new(), Scope::new());
        let mut draft = Draft { template, inputs: Vec::new(), outputs: Vec::new(), values, constants, inverse: None };
        signature.parameters.iter().try_for_each(|parameter| self.input(parameter, &mut draft))?;
        signature.results[..draft.template.results]
            .iter()
            .try_for_each(|result| self.output(result, false, &mut draft))?;
        let result = |output: &Output| Sort::of_slot(Slot::Held(Form::Register(output.class)), &self.library);
        let sort = match &draft.template.outputs[..] {
            [] => stands_for.map_or(Sort::Any, Sort::of_type),
            [only] => result(only),
            several => Sort::Tuple(several.iter().map(result).collect()),
        };
        // The text and the lists come last, as they may name the temporaries.
        let (text, rest): (Vec<_>, Vec<_>) =
            signature.clauses.iter().partition(|(_, clause)| matches!(clause, Clause::Line(_) | Clause::List(..)));
        for (span, clause) in rest.into_iter().chain(text) {
            let of_instruction = matches!(
                clause,
                Clause::Undefined(_)
                    | Clause::Clobbers(_)
                    | Clause::List(..)
                    | Clause::Temporary(_)
                    | Clause::Ordered
                    | Clause::Atomicity(_)
            );
            if of_instruction && stands_for.is_some() {
                return self.fail(*span, "only an instruction can have this clause");
            }
            self.template_clause(clause, *span, &sort, &mut draft)?;
        }
        if stands_for.is_some() && draft.values.ordering > Ordering::Pure {
            return self.fail(signature.name.span, "only an instruction can touch memory or have an event");
        }
        draft.template.ordering = draft.values.ordering;
        self.restrict_to_views(&mut draft.template)?;
        super::statement::examine(&mut draft.template, &self.library.machine);
        self.inherit_from_classes(&mut draft.template);
        Ok(draft)
    }

    fn template_clause(&mut self, clause: &Clause, span: Span, result: &Sort, draft: &mut Draft) -> Checked<()> {
        let template = &mut draft.template;
        match clause {
            Clause::Line(line) => self.line(line, span, draft)?,
            Clause::Means(value) => template.means = self.body(value, result, &mut draft.values)?,
            Clause::Undefined(test) => {
                template.undefined = Some(self.body(test, &Sort::CONDITION, &mut draft.values)?);
                draft.values.ordering = draft.values.ordering.max(Ordering::Trapping);
            }
            Clause::Guard(test) => {
                let guard = self.body(test, &Sort::CONDITION, &mut draft.constants)?;
                template.guard = Some(self.library.functions.push(guard));
            }
            Clause::Needs(needs) => template.requires |= self.requirement(needs)?,
            Clause::Cost(amount) => template.cost = self.amount(amount, COST_UNIT)?,
            Clause::Size(amount) => template.size = self.amount(amount, 1)?,
            Clause::Ordered => draft.values.ordering = draft.values.ordering.max(Ordering::Reading),
            Clause::Atomicity(atomicity) => template.atomicity = *atomicity,
            Clause::Temporary(parameter) => {
                self.allow_marks(std::slice::from_ref(parameter), &["early", "@"]);
                self.output(parameter, true, draft)?;
            }
            Clause::Clobbers(names) => {
                for name in names {
                    match self.names.get(Space::Term, &name.text) {
                        Some(Definition::Class(class)) if self.library.machine.classes[class].bank.is_none() => {
                            template.clobbered_state.push(class);
                        }
                        _ => template.clobbers.extend(self.registers(name)?),
                    }
                }
            }
            Clause::List(order, names) => {
                let port = |name: &Name| {
                    let output = draft.outputs.iter().position(|output| *output == name.text).map(Port::Output);
                    output.or(draft.inputs.iter().position(|input| *input == name.text).map(Port::Input))
                };
                let members: Vec<_> = names.iter().map(|name| (port(name), name.span)).collect();
                self.list(*order, &members, template, span)?;
            }
            Clause::Inverse(field, value) => {
                let Some(Binding::Local(index, sort)) = draft.constants.get(&field.text).cloned() else {
                    return self.fail(field.span, "expected the name of a constant field");
                };
                draft.inverse = Some((index, self.body(value, &sort, &mut draft.constants)?));
            }
            _ => return self.fail(span, "only an operation can have this clause"),
        }
        Ok(())
    }

    fn class(&mut self, syntax: &Syntax) -> Checked<ClassId> {
        match self.names.get(Space::Term, syntax.name().unwrap_or_default()) {
            Some(Definition::Class(class)) => Ok(class),
            _ => self.fail(syntax.span, "expected a register class"),
        }
    }

    fn input<'s>(&mut self, parameter: &'s Parameter, draft: &mut Draft<'s>) -> Checked<()> {
        let name = self.parameter_name(parameter)?;
        let slot = match self.names.get(Space::Term, parameter.ty.name().unwrap_or_default()) {
            _ if parameter.constant => match self.declared(&parameter.ty, &[])? {
                Declared::Enum(id) => Slot::Enum(id),
                Declared::Fixed(ty) => Slot::Constant(ty),
                Declared::Generic(_) => return Err(Reported),
            },
            Some(Definition::Class(class)) => Slot::Held(Form::Register(class)),
            Some(Definition::Operand(class)) => Slot::Held(Form::Operand(class)),
            Some(Definition::Broken) => return Err(Reported),
            _ => {
                let classes = self.library.machine.classes.values().map(|class| class.name.as_str());
                let known = classes.chain(self.library.operand_classes.values().map(|class| class.name.as_str()));
                let near = nearest(parameter.ty.name().unwrap_or_default(), known);
                let hint = near
                    .map_or("a constant's name starts with `#`".to_owned(), |near| format!("did you mean `{near}`?"));
                return self.fail(parameter.ty.span, format!("expected a register class or an operand; {hint}"));
            }
        };
        let (fixed, within) = match &parameter.place {
            Some(place) => self.class(&parameter.ty).and_then(|class| self.placed(place, class))?,
            None => (None, u64::MAX),
        };
        let sort = Sort::of_slot(slot, &self.library);
        draft.values.local(name, sort.clone());
        draft.constants.local(name, sort);
        if !parameter.constant {
            draft.constants.bind(name, Binding::Hidden);
        }
        draft.inputs.push(name);
        draft.template.inputs.push(Input { slot, fixed, within });
        Ok(())
    }

    fn output(&mut self, parameter: &Parameter, temporary: bool, draft: &mut Draft) -> Checked<()> {
        let class = self.class(&parameter.ty)?;
        let early = temporary || parameter.early;
        let mut output = Output { class, constraint: Constraint::Any, early, within: u64::MAX, enclosing: None };
        if let Some(place) = &parameter.place {
            match draft.inputs.iter().position(|input| *input == place.text) {
                Some(input) => self.tie(&mut output, input, &mut draft.template, place.span)?,
                None => match self.placed(place, class)? {
                    (Some(register), _) => {
                        output.constraint = Constraint::Fixed(register);
                        // A result that is named by a wider register may overwrite all of that.
                        draft
                            .template
                            .clobbers
                            .extend(self.registers(place)?.into_iter().filter(|own| *own != register));
                    }
                    (None, within) => output.within = within,
                },
            }
        }
        draft.outputs.push(parameter.name.as_ref().map_or(String::new(), |name| name.text.clone()));
        draft.template.outputs.push(output);
        Ok(())
    }

    fn line(&mut self, line: &str, span: Span, draft: &mut Draft) -> Checked<()> {
        let mut text = if draft.template.syntax.is_empty() { String::new() } else { "\n".to_owned() };
        let mut rest = line;
        while let Some(position) = rest.find(['{', '}']) {
            text += &rest[..position];
            let (brace, after) = rest[position..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                text += brace;
                rest = after;
                continue;
            }
            let Some((inside, after)) = after.split_once('}').filter(|_| brace == "{") else {
                return self.fail(span, "a brace has no partner; write `{{` or `}}` to print one");
            };
            let start = span.start + 1 + (line.len() - rest.len() + position) as u32;
            let inner =
                Span { start: start.min(span.end), end: (start + inside.len() as u32 + 2).min(span.end), ..span };
            let piece = self.placeholder(inside, inner, draft)?;
            let before = (!text.is_empty()).then(|| indented(&std::mem::take(&mut text)));
            draft.template.syntax.extend(before.into_iter().chain([piece]));
            rest = after;
        }
        text += rest;
        draft.template.syntax.extend((!text.is_empty()).then(|| indented(&text)));
        Ok(())
    }

    fn placeholder(&mut self, inside: &str, span: Span, draft: &mut Draft) -> Checked<Piece> {
        if inside == "?" {
            return Ok(Piece::Predicate);
        }
        let (name, view) = inside.split_once('.').map_or((inside, None), |(name, view)| (name, Some(view)));
        if let Some(index) = draft.outputs.iter().position(|output| output == name) {
            let view = self.view(Slot::Held(Form::Register(draft.template.outputs[index].class)), view, span)?;
            return Ok(Piece::Output { index, view });
        }
        if let Some(index) = draft.inputs.iter().position(|input| *input == name) {
            return Ok(Piece::Input { index, view: self.view(draft.template.inputs[index].slot, view, span)? });
        }
        let Some(syntax) = parse_placeholder(inside, span) else {
            return self.fail(span, "expected an operand's name, or an expression");
        };
        match &syntax.shape {
            Shape::Annotated(parts) => Ok(Piece::Registers(
                self.body(&parts[0], &Sort::Bits(None), &mut draft.constants)?,
                self.class(&parts[1])?,
            )),
            _ => self.body(&syntax, &Sort::Any, &mut draft.constants).map(Piece::Computed),
        }
    }

    fn view(&mut self, slot: Slot, view: Option<&str>, span: Span) -> Checked<Option<usize>> {
        let class = if let Slot::Held(Form::Register(class)) = slot {
            Some(&self.library.machine.classes[class])
        } else {
            None
        };
        if class.is_some_and(|class| class.bank.is_none()) {
            return self.fail(span, "machine state has no name to print");
        }
        let Some(view) = view else { return Ok(None) };
        match class.and_then(|class| class.views.iter().position(|(name, _)| name == view)) {
            Some(index) => Ok(Some(index)),
            None => self.fail(span, format!("this operand has no view `{view}`")),
        }
    }
}

/// Each line of assembly starts with a tab.
fn indented(text: &str) -> Piece {
    Piece::Text(text.replace('\n', "\n\t"))
}
