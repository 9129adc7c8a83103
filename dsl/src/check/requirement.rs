//! Checks assumptions, and the `requires` and `assumes` clauses that name them and the machine's features.

use super::names::{Definition, Expected, Space};
use super::scope::Scope;
use super::sort::Sort;
use super::{Checked, Checker};
use crate::syntax::{Clause, Item, Needs, Signature};
use crate::{Assumption, Diagnostic, Form, MAX_SWITCHES, Requirement, Slot, Template, Term};

/// Gives the `requires` that opens a file to each of its rules and instructions.
pub(super) fn spread_requirement(mut items: Vec<Item>, errors: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut of_file: Vec<Needs> = Vec::new();
    for (position, item) in items.iter_mut().enumerate() {
        let clauses = || of_file.iter().map(|needs| (needs.span, Clause::Needs(needs.clone())));
        match item {
            Item::Needs(needs) if position == of_file.len() => of_file.push(needs.clone()),
            Item::Needs(needs) => errors.push(needs.span.error("what a whole file needs must come before its items")),
            Item::Rule(rule) => rule.needs.extend(of_file.iter().cloned()),
            Item::Instruction(signature) => signature.clauses.extend(clauses()),
            _ => {}
        }
    }
    items
}

impl<'a> Checker<'a> {
    pub(super) fn declare_assumption(&mut self, signature: &Signature) -> Definition<'a> {
        let (name, index) = (&signature.name, self.library.assumptions.len());
        let message = match index {
            MAX_SWITCHES => format!("there can be at most {MAX_SWITCHES} assumptions"),
            _ if self.library.machine.features.names.contains(&name.text) => "a feature has this name".to_owned(),
            _ => {
                let assumption =
                    Assumption { name: name.text.clone(), about: String::new(), test: None, span: name.span };
                self.library.assumptions.push(assumption);
                return Definition::Assumption(index);
            }
        };
        self.errors.push(name.span.error(message));
        Definition::Broken
    }

    pub(super) fn assumption(&mut self, index: usize, signature: &Signature) -> Checked<()> {
        let (about, test) = match (&signature.parameters[..], &signature.clauses[..]) {
            ([], [(_, Clause::Line(about))]) => (about, None),
            ([lane], [(_, Clause::Line(about)), (_, Clause::Means(test))]) => {
                let (ty, mut scope) = (self.fixed_type(&lane.ty)?.element(), Scope::new());
                scope.local(self.parameter_name(lane)?, Sort::of_type(ty));
                (about, Some((ty, self.body(test, &Sort::CONDITION, &mut scope)?)))
            }
            _ => {
                let expected = r#"expected `assumption name() "text"` or `assumption name(x: type) "text" means …`"#;
                return self.fail(signature.name.span, expected);
            }
        };
        let assumption = &mut self.library.assumptions[index];
        (assumption.about, assumption.test) = (about.clone(), test);
        Ok(())
    }

    pub(super) fn requirement(&mut self, needs: &Needs) -> Checked<Requirement> {
        let mut all = Requirement::default();
        for name in &needs.names {
            let (text, negated) = name.text.strip_prefix('!').map_or((&*name.text, false), |text| (text, true));
            let feature = self.library.machine.features.names.iter().position(|feature| feature == text);
            match (feature, self.names.get(Space::Computation, text)) {
                (Some(bit), _) if !needs.licensed && negated => all.absent |= 1 << bit,
                (Some(bit), _) if !needs.licensed => all.present |= 1 << bit,
                (_, Some(Definition::Assumption(_))) if negated => {
                    return self.fail(name.span, "only a feature can be required to be absent");
                }
                (_, Some(Definition::Assumption(bit))) => {
                    all.assumed |= 1 << bit;
                    all.granted |= u64::from(!needs.licensed) << bit;
                }
                _ if needs.licensed => return self.unknown(name.span, Expected::Assumption, text),
                _ => return self.unknown(name.span, Expected::Switch, text),
            }
        }
        Ok(all)
    }

    fn form_requirement(&self, form: Form) -> Requirement {
        let Form::Register(class) = form else { return Requirement::default() };
        Requirement { present: self.library.machine.features.needed_by(class, None), ..Requirement::default() }
    }

    /// Adds what the register classes of a template need to its own requirement.
    pub(super) fn inherit_from_classes(&self, template: &mut Template) {
        let inputs = template.inputs.iter().filter_map(|input| match input.slot {
            Slot::Held(form) => Some(form),
            _ => None,
        });
        for form in inputs.chain(template.outputs.iter().map(|output| Form::Register(output.class))) {
            template.requires |= self.form_requirement(form);
        }
    }

    /// What a rule needs because of one term of its result.
    pub(super) fn term_requirement(&self, term: &Term) -> Requirement {
        match term {
            Term::Instruction { instruction, .. } => self.library.instructions[*instruction].requires,
            Term::Variant { variant, .. } => self.library.variants[*variant].template.requires,
            Term::Held { form, .. } => self.form_requirement(*form),
            _ => Requirement::default(),
        }
    }
}
