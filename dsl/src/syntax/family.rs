//! Expands `for` families, by substituting each row's entries for the family's variables.

use super::{Clause, Function, Item, Name, Parameter, Shape, Signature, Syntax};
use crate::Diagnostic;

/// The most items that the families of one file may expand to.
const MAX_ITEMS: usize = 100_000;

/// Replaces every family by its members.
pub fn expand_families(items: Vec<Item>, errors: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut expanded = Vec::new();
    for item in items {
        if let Err(error) = expand(item, &mut expanded) {
            errors.push(error);
        }
    }
    expanded
}

fn expand(item: Item, expanded: &mut Vec<Item>) -> Result<(), Diagnostic> {
    let Item::Family(variables, rows, body) = item else {
        expanded.push(item);
        return Ok(());
    };
    for row in &rows {
        let entries = match &row.shape {
            Shape::Tuple(entries) if variables.len() > 1 => entries.as_slice(),
            _ => std::slice::from_ref(row),
        };
        if entries.len() != variables.len() {
            return Err(row.span.error(format!("this row needs {} entries", variables.len())));
        }
        if expanded.len() > MAX_ITEMS {
            return Err(row.span.error(format!("the families of this file expand to more than {MAX_ITEMS} items")));
        }
        let substitution = Substitution(variables.iter().map(|name| name.text.as_str()).zip(entries).collect());
        for mut member in body.iter().cloned() {
            substitution.item(&mut member, &spelling(&entries[0]))?;
            expand(member, expanded)?;
        }
    }
    Ok(())
}

/// An entry as it reads in a rule's name or an assembly template.
fn spelling(entry: &Syntax) -> String {
    match &entry.shape {
        Shape::Name(text) | Shape::Text(text) => text.clone(),
        Shape::Number(number) => number.to_string(),
        Shape::Vector(parts) => format!("{}x{}", spelling(&parts[0]), spelling(&parts[1])),
        Shape::Call(call) => match &call.suffix {
            Some(suffix) => format!("{}.{}", call.name.text, spelling(suffix)),
            None => call.name.text.clone(),
        },
        _ => "_".to_owned(),
    }
}

/// Names, and the syntax that takes their place.
pub struct Substitution<'a>(pub Vec<(&'a str, &'a Syntax)>);

type Substituted = Result<(), Diagnostic>;

impl Substitution<'_> {
    fn entry(&self, name: &str) -> Option<&Syntax> {
        self.0.iter().find(|(variable, _)| *variable == name).map(|(_, entry)| *entry)
    }

    fn name(&self, name: &mut Name) {
        if let Some(entry) = self.entry(&name.text) {
            name.text = spelling(entry);
        }
    }

    fn item(&self, item: &mut Item, label: &str) -> Substituted {
        match item {
            Item::Enum(name, members) => std::iter::once(name).chain(members).for_each(|name| self.name(name)),
            Item::Family(_, rows, body) => {
                rows.iter_mut().try_for_each(|row| self.syntax(row))?;
                body.iter_mut().try_for_each(|member| self.item(member, label))?;
            }
            Item::Function(Function { name, parameters, body })
            | Item::Pattern(Function { name, parameters, body }) => {
                self.name(name);
                parameters.iter_mut().chain([body]).try_for_each(|part| self.syntax(part))?;
            }
            Item::Rule(rule) => {
                rule.name.text += &format!("[{label}]");
                rule.needs.iter_mut().flat_map(|needs| &mut needs.names).for_each(|name| self.name(name));
                let clauses = rule.clauses.iter_mut().map(|(_, clause)| clause);
                clauses.chain([&mut rule.pattern, &mut rule.result]).try_for_each(|part| self.syntax(part))?;
            }
            Item::Operation(signature)
            | Item::Instruction(signature)
            | Item::Representation(signature)
            | Item::Assumption(signature)
            | Item::Property(signature) => self.signature(signature)?,
            Item::Needs(needs) => return Err(needs.span.error("what a whole file needs must come before its items")),
            Item::Operand(name, ty, variants) => {
                self.name(name);
                self.syntax(ty)?;
                variants.iter_mut().try_for_each(|variant| self.signature(variant))?;
            }
        }
        Ok(())
    }

    fn parameter(&self, parameter: &mut Parameter) -> Substituted {
        parameter.place.iter_mut().for_each(|place| self.name(place));
        self.syntax(&mut parameter.ty)
    }

    fn signature(&self, signature: &mut Signature) -> Substituted {
        self.name(&mut signature.name);
        signature.parameters.iter_mut().chain(&mut signature.results).try_for_each(|part| self.parameter(part))?;
        for (_, clause) in &mut signature.clauses {
            match clause {
                Clause::Line(line) => {
                    for (variable, entry) in &self.0 {
                        *line = line.replace(&format!("{{{variable}}}"), &spelling(entry));
                    }
                }
                Clause::Means(part)
                | Clause::Poison(part)
                | Clause::Undefined(part)
                | Clause::Guard(part)
                | Clause::Inverse(_, part) => self.syntax(part)?,
                Clause::Cost(amount) | Clause::Size(amount) => self.name(amount),
                Clause::Clobbers(names) | Clause::Needs(super::Needs { names, .. }) => {
                    names.iter_mut().for_each(|name| self.name(name))
                }
                Clause::Temporary(parameter) => self.parameter(parameter)?,
                Clause::Lanewise | Clause::Commutative | Clause::Ordered => {}
            }
        }
        Ok(())
    }

    pub fn syntax(&self, syntax: &mut Syntax) -> Substituted {
        let parts: Vec<&mut Syntax> = match &mut syntax.shape {
            Shape::Name(name) => {
                if let Some(entry) = self.entry(name) {
                    *syntax = entry.clone();
                }
                return Ok(());
            }
            Shape::Number(_) | Shape::Text(_) => return Ok(()),
            Shape::Call(call) => {
                match self.entry(&call.name.text).map(|entry| (&entry.shape, entry.span)) {
                    None => {}
                    Some((Shape::Name(name), span)) => call.name = Name { text: name.clone(), span },
                    Some((Shape::Call(head), _)) if head.arguments.is_empty() && call.suffix.is_none() => {
                        (call.name, call.suffix) = (head.name.clone(), head.suffix.clone());
                        call.flags.extend(head.flags.iter().cloned());
                    }
                    Some((_, span)) => return Err(span.error(format!("`{}` needs a name to call", call.name.text))),
                }
                call.flags.iter_mut().for_each(|(flag, _)| self.name(flag));
                let conditions = call.flags.iter_mut().flat_map(|(_, condition)| condition);
                conditions.chain(&mut call.suffix).chain(&mut call.arguments).collect()
            }
            Shape::Prefix(_, operand) => vec![operand],
            Shape::Vector(parts) | Shape::Infix(_, parts) | Shape::Annotated(parts) => parts.iter_mut().collect(),
            Shape::Choice(parts) => parts.iter_mut().collect(),
            Shape::Cases(subject, arms) => arms.iter_mut().map(|(_, arm)| arm).chain([&mut **subject]).collect(),
            Shape::Block(steps) => {
                steps.iter_mut().flat_map(|(target, step)| target.iter_mut().chain([step])).collect()
            }
            Shape::Tuple(parts) => parts.iter_mut().collect(),
        };
        parts.into_iter().try_for_each(|part| self.syntax(part))
    }
}
