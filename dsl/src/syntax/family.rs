//! Expands `for` families, by substituting each row's entries for the family's variables.

use super::{Call, Clause, Family, Function, Item, Name, Parameter, Shape, Signature, Syntax};
use crate::limits::{MAX_DEPTH, MAX_EXPANSION_BYTES, too_deep};
use crate::{Diagnostic, Span};

/// What a row, and a node of an expression, count as besides their text.
const ROW_BYTES: usize = 16;
const NODE_BYTES: usize = 4;

/// How many bytes of text substitution has written out.
#[derive(Default)]
pub struct Budget(usize);

impl Budget {
    fn spend(&mut self, bytes: usize, span: Span) -> Substituted {
        self.0 += bytes;
        if self.is_exhausted() {
            return Err(span.error(format!("families and patterns expand to more than {MAX_EXPANSION_BYTES} bytes")));
        }
        Ok(())
    }

    pub fn is_exhausted(&self) -> bool {
        self.0 > MAX_EXPANSION_BYTES
    }
}

/// Replaces every family by its members. Once the budget is exhausted, it gives no items.
pub fn expand_families(items: Vec<Item>, budget: &mut Budget, errors: &mut Vec<Diagnostic>) -> Vec<Item> {
    let mut expanded = Vec::new();
    for item in items {
        if !budget.is_exhausted() {
            errors.extend(expand(item, budget, &mut expanded).err());
        }
    }
    if budget.is_exhausted() { Vec::new() } else { expanded }
}

fn expand(item: Item, budget: &mut Budget, expanded: &mut Vec<Item>) -> Substituted {
    let Item::Family(Family { variables, rows, body, body_bytes }) = item else {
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
        budget.spend(ROW_BYTES + body_bytes, row.span)?;
        let entries: Vec<_> = variables.iter().map(|name| name.text.as_str()).zip(entries).collect();
        for mut member in body.iter().cloned() {
            Substitution { entries: &entries, budget }.item(&mut member, &spelling(entries[0].1))?;
            expand(member, budget, expanded)?;
        }
    }
    Ok(())
}

/// An entry as it reads in a rule's name or an assembly template.
fn spelling(entry: &Syntax) -> String {
    match &entry.shape {
        Shape::Name(text) | Shape::Text(text) | Shape::Numeral(text) => text.clone(),
        Shape::Number(number) => number.to_string(),
        Shape::Vector(parts) => format!("{}x{}", spelling(&parts[0]), spelling(&parts[1])),
        Shape::Call(call) => match &call.suffix {
            Some(suffix) => format!("{}.{}", call.name.text, spelling(suffix)),
            None => call.name.text.clone(),
        },
        _ => "_".to_owned(),
    }
}

/// Puts syntax in the place of names.
pub struct Substitution<'a, 'b> {
    pub entries: &'a [(&'a str, &'a Syntax)],
    pub budget: &'b mut Budget,
}

type Substituted = Result<(), Diagnostic>;

impl<'a> Substitution<'a, '_> {
    fn entry(&self, name: &str) -> Option<&'a Syntax> {
        self.entries.iter().find(|(variable, _)| *variable == name).map(|(_, entry)| *entry)
    }

    fn names<'n>(&mut self, names: impl IntoIterator<Item = &'n mut Name>) -> Substituted {
        for name in names {
            if let Some(entry) = self.entry(&name.text) {
                name.text = spelling(entry);
            }
            self.budget.spend(name.text.len(), name.span)?;
        }
        Ok(())
    }

    fn item(&mut self, item: &mut Item, label: &str) -> Substituted {
        match item {
            Item::Enum(name, members) => self.names(std::iter::once(name).chain(members)),
            Item::Family(Family { rows, body, .. }) => {
                self.all(rows)?;
                body.iter_mut().try_for_each(|member| self.item(member, label))
            }
            Item::Function(Function { name, parameters, body })
            | Item::Pattern(Function { name, parameters, body }) => {
                self.names([name])?;
                self.all(parameters.iter_mut().chain([body]))
            }
            Item::Rule(rule) => {
                rule.name.text += &format!("[{label}]");
                self.budget.spend(rule.name.text.len(), rule.name.span)?;
                self.names(rule.needs.iter_mut().flat_map(|needs| &mut needs.names))?;
                self.all(rule.clauses.iter_mut().map(|(_, clause)| clause).chain([&mut rule.pattern, &mut rule.result]))
            }
            Item::Operation(signature)
            | Item::Instruction(signature)
            | Item::Representation(signature)
            | Item::Assumption(signature)
            | Item::Property(signature) => self.signature(signature),
            Item::Needs(needs) => Err(needs.span.error("what a whole file needs must come before its items")),
            Item::Operand(name, ty, variants) => {
                self.names([name])?;
                self.all([ty])?;
                variants.iter_mut().try_for_each(|variant| self.signature(variant))
            }
        }
    }

    fn parameter(&mut self, parameter: &mut Parameter) -> Substituted {
        self.names(&mut parameter.place)?;
        self.all([&mut parameter.ty])
    }

    fn signature(&mut self, signature: &mut Signature) -> Substituted {
        self.names([&mut signature.name])?;
        let bounds = signature.generics.iter_mut().flat_map(|(_, bound)| bound);
        self.names(bounds.filter(|bound| !matches!(&*bound.text, "int" | "float")))?;
        signature.parameters.iter_mut().chain(&mut signature.results).try_for_each(|part| self.parameter(part))?;
        signature.clauses.iter_mut().try_for_each(|(span, clause)| match clause {
            Clause::Line(line) => self.line(line, *span),
            Clause::Means(part)
            | Clause::Poison(part)
            | Clause::Undefined(part)
            | Clause::Guard(part)
            | Clause::Inverse(_, part) => self.all([part]),
            Clause::Cost(amount) | Clause::Size(amount) => self.names([amount]),
            Clause::Clobbers(names) | Clause::List(_, names) | Clause::Needs(super::Needs { names, .. }) => {
                self.names(names)
            }
            Clause::Temporary(parameter) => self.parameter(parameter),
            Clause::Combine(function, start) => self.names([function]).and_then(|()| self.all([start])),
            Clause::Lanewise
            | Clause::Commutative
            | Clause::Ordered
            | Clause::Atomicity(_)
            | Clause::Transfers
            | Clause::FastMath => Ok(()),
        })
    }

    fn line(&mut self, line: &mut String, span: Span) -> Substituted {
        for (variable, entry) in self.entries {
            let (placeholder, text) = (format!("{{{variable}}}"), spelling(entry));
            self.budget.spend(line.matches(&placeholder).count() * text.len(), span)?;
            *line = line.replace(&placeholder, &text);
        }
        self.budget.spend(line.len(), span)
    }

    pub fn all<'s>(&mut self, expressions: impl IntoIterator<Item = &'s mut Syntax>) -> Substituted {
        expressions.into_iter().try_for_each(|syntax| self.syntax(syntax, 0))
    }

    fn syntax(&mut self, syntax: &mut Syntax, depth: usize) -> Substituted {
        if depth > MAX_DEPTH {
            return Err(too_deep(syntax.span));
        }
        if let Some(entry) = syntax.name().and_then(|name| self.entry(name)) {
            *syntax = entry.clone();
            // With no entries, the copy is only measured.
            return Substitution { entries: &[], budget: self.budget }.syntax(syntax, depth);
        }
        self.budget.spend(NODE_BYTES, syntax.span)?;
        let parts: Vec<&mut Syntax> = match &mut syntax.shape {
            Shape::Name(text) | Shape::Text(text) | Shape::Numeral(text) => {
                return self.budget.spend(text.len(), syntax.span);
            }
            Shape::Number(_) => return Ok(()),
            Shape::Call(call) => {
                self.head(call)?;
                let conditions = call.flags.iter_mut().flat_map(|(_, condition)| condition);
                conditions.chain(&mut call.suffix).chain(&mut call.arguments).collect()
            }
            Shape::Prefix(_, operand) => vec![operand],
            Shape::Vector(parts) | Shape::Infix(_, parts) | Shape::Annotated(parts) => parts.iter_mut().collect(),
            Shape::Choice(parts) => parts.iter_mut().collect(),
            Shape::Cases(subject, arms) => {
                let labels = arms.iter().flat_map(|(labels, _)| labels);
                self.budget.spend(labels.map(|label| label.text.len()).sum(), syntax.span)?;
                arms.iter_mut().map(|(_, arm)| arm).chain([&mut **subject]).collect()
            }
            Shape::Block(steps) => {
                steps.iter_mut().flat_map(|(target, step)| target.iter_mut().chain([step])).collect()
            }
            Shape::Tuple(parts) | Shape::Mask(parts) => parts.iter_mut().collect(),
            Shape::MaskFormula(_, source, range) => range.iter_mut().chain([source]).map(|part| &mut **part).collect(),
        };
        parts.into_iter().try_for_each(|part| self.syntax(part, depth + 1))
    }

    /// The name and flags of a call.
    fn head(&mut self, call: &mut Call) -> Substituted {
        match self.entry(&call.name.text).map(|entry| (&entry.shape, entry.span)) {
            None => {}
            Some((Shape::Name(name), span)) => call.name = Name { text: name.clone(), span },
            Some((Shape::Call(head), _)) if head.arguments.is_empty() && call.suffix.is_none() => {
                (call.name, call.suffix) = (head.name.clone(), head.suffix.clone());
                call.flags.extend(head.flags.iter().cloned());
                call.copied.extend(head.copied.iter().cloned());
            }
            Some((_, span)) => return Err(span.error(format!("`{}` needs a name to call", call.name.text))),
        }
        self.budget.spend(call.name.text.len(), call.name.span)?;
        self.names(call.flags.iter_mut().map(|(flag, _)| flag).chain(&mut call.copied))
    }
}
