//! Checks a window rule: `(FIRST(…), SECOND(…), …) => JOINED(…)`, `USER(…, FEEDER(…)) => FOLDED(…)`, or the
//! substitution `ONE(…) => OTHER(…)`. Both sides become terms, over a pattern that holds only their variables.

use super::Checked;
use super::names::{Definition, Space};
use super::rule::RuleChecker;
use super::scope::Binding;
use crate::syntax::{self, RuleKeyword, Shape, Syntax};
use crate::{Declared, Form, Input, MAX_WINDOW, Members, Role, Slot, Template, Term};

impl RuleChecker<'_, '_> {
    /// The members of a window, if a pattern is one: a tuple, or one instruction, perhaps with others inside it.
    pub fn window_members<'s>(&self, pattern: &'s Syntax) -> Option<&'s [Syntax]> {
        let is_instruction =
            |name| matches!(self.checker.names.get(Space::Term, name), Some(Definition::Instruction(_)));
        match &pattern.shape {
            Shape::Tuple(members) => Some(members),
            Shape::Call(call) if is_instruction(&call.name.text) => Some(std::slice::from_ref(pattern)),
            _ => None,
        }
    }

    pub fn window_pattern(&mut self, members: &[Syntax]) -> Checked<()> {
        for (position, member) in members.iter().enumerate() {
            let (name, instruction) = named(member);
            self.window_variables(instruction)?;
            if let Some(name) = name {
                self.scope.bind(name, Binding::Member(position));
            }
        }
        Ok(())
    }

    /// Adds the variables of an instruction or a variant to the pattern.
    fn window_variables(&mut self, syntax: &Syntax) -> Checked<()> {
        let Shape::Call(call) = &syntax.shape else { return self.fail(syntax.span, "expected an instruction") };
        let definition = self.checker.term_name(&call.name)?;
        let library = &self.checker.library;
        let inputs = match definition {
            Definition::Instruction(id) => library.instructions[id].inputs.clone(),
            Definition::Operand(class) => {
                let name = call.suffix.as_ref().and_then(Syntax::name).unwrap_or(&call.name.text);
                let mut variants = library.operand_classes[class].variants.iter().map(|&id| &library.variants[id]);
                let named = variants.find(|variant| variant.template.name == name);
                named.map(|variant| variant.template.inputs.clone()).unwrap_or_default()
            }
            _ => return self.fail(call.name.span, "a window rule matches instructions, and this is not one"),
        };
        for (argument, Input { slot, .. }) in call.arguments.iter().zip(inputs) {
            let (name, marked) = match &argument.shape {
                Shape::Prefix('#', inner) => (inner.name(), true),
                _ => (argument.name(), false),
            };
            let is_new = name.is_some_and(|name| self.scope.get(name).is_none());
            let (ty, constant) = match slot {
                Slot::Held(_) if matches!(argument.shape, Shape::Call(_)) => {
                    self.window_variables(argument)?;
                    continue;
                }
                Slot::Held(_) if is_new && !marked => (self.inference.fresh(None), None),
                Slot::Constant(ty) if is_new && marked => (self.inference.fixed(ty), Some(Declared::Fixed(ty))),
                Slot::Enum(id) if is_new && marked => {
                    (self.inference.fixed(crate::Type::ATOM), Some(Declared::Enum(id)))
                }
                _ => continue,
            };
            self.node(argument, ty, None, constant)?;
        }
        Ok(())
    }

    pub fn window(&mut self, rule: &syntax::Rule, members: &[Syntax]) -> Checked<(Role, usize)> {
        let (1..=MAX_WINDOW, RuleKeyword::Rule, false) = (members.len(), rule.keyword, rule.equality) else {
            let message = format!(
                "a window rule is written `rule …: (FIRST(…), SECOND(…)) => …`, with at most {MAX_WINDOW} instructions"
            );
            return self.fail(rule.pattern.span, message);
        };
        let written = members.iter().map(|member| named(member).1).chain([&rule.result]);
        let terms = written.map(|syntax| self.term(syntax)).collect::<Checked<Vec<usize>>>()?;
        let (members, result) = (&terms[..members.len()], terms[members.len()]);
        let library = &self.checker.library;
        let template = |term: usize| match self.terms[term].0 {
            Term::Instruction { instruction, predicate: None, .. } => Some(&library.instructions[instruction]),
            _ => None,
        };
        let feeders = if let &[user] = members { 0..user } else { 0..0 };
        let misfit = self.terms.iter().enumerate().find(|(index, (term, ..))| match term {
            _ if terms.contains(index) => !template(*index).is_some_and(is_plain),
            Term::Instruction { .. } if feeders.contains(index) => {
                !template(*index).is_some_and(|feeder| is_plain(feeder) && feeder.results > 0)
            }
            Term::Inverse(_) if members.iter().any(|member| index < member) => true,
            Term::Held { value, form } => self.forms_of(*value).any(|other| other != *form),
            _ => !matches!(term, Term::Matched(_) | Term::Immediate { .. } | Term::Variant { .. } | Term::Inverse(_)),
        });
        if let Some(&(_, &(.., span))) = misfit.as_ref() {
            let message = "a window rule takes single instructions without temporaries, clobbered registers or fixed inputs, \
                           whose inputs are operands, constants and variables that keep one form";
            return self.fail(span, message);
        }
        let results = |term| template(term).into_iter().flat_map(|found| &found.outputs).map(|output| output.class);
        if !members.iter().copied().flat_map(results).eq(results(result)) {
            return self.fail(rule.result.span, "this must give the results of the instructions, in their order");
        }
        if self.pattern.is_empty() {
            return self.fail(rule.pattern.span, "the instructions must read one register");
        }
        Ok((Role::Window(Members::new(members)), result))
    }

    /// The forms in which the rule uses the variable that a term names.
    fn forms_of(&self, term: usize) -> impl Iterator<Item = Form> {
        let variable = |term: usize| if let Term::Matched(node) = self.terms[term].0 { Some(node) } else { None };
        self.terms.iter().filter_map(move |(other, ..)| match *other {
            Term::Held { value, form } if variable(value) == variable(term) => Some(form),
            _ => None,
        })
    }
}

/// A member, and the name that `name @` gives it.
fn named(member: &Syntax) -> (Option<&str>, &Syntax) {
    match &member.shape {
        Shape::Infix("@", parts) => (parts[0].name(), &parts[1]),
        _ => (None, member),
    }
}

fn is_plain(template: &Template) -> bool {
    template.results == template.outputs.len()
        && template.clobbers.is_empty()
        && template.inputs.iter().all(|input| input.fixed.is_none())
}
